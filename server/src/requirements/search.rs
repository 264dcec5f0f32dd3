//! Finds items by what people remember of them: a UID, a clause number, or some words.

use regex::{Regex, RegexBuilder};

use super::graph::{Graph, Member};

/// How well an item fits a query, the best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fit {
    Exact,
    /// The query starts its UID or clause number.
    Start,
    /// Its UID or clause number holds the query, as `SR-0006` holds `6`.
    Number,
    TitlePhrase,
    TitleWords,
    TextWords,
}

pub(crate) struct Search<'a> {
    graph: &'a Graph,
    /// The namespace that the query starts with, if it does.
    pub(crate) scope: Option<usize>,
    query: &'a str,
    phrase: Option<Regex>,
    words: Vec<Regex>,
}

impl<'a> Search<'a> {
    /// `viewer` is the scope whose labels the query uses.
    pub(crate) fn new(graph: &'a Graph, viewer: usize, typed: &'a str) -> Self {
        let qualified = typed
            .split_once(':')
            .and_then(|(label, rest)| Some((graph.scope_of_label(viewer, label).ok()??, rest)));
        let query = qualified.map_or(typed, |(_, rest)| rest).trim();
        let literal = |text: &str| {
            RegexBuilder::new(&regex::escape(text)).case_insensitive(true).build().ok()
        };
        let words: Vec<_> = query.split_whitespace().take(12).filter_map(literal).collect();
        let phrase = (words.len() > 1).then(|| literal(query)).flatten();
        Self { graph, scope: qualified.map(|(scope, _)| scope), query, phrase, words }
    }

    /// The items that fit, retired ones aside, in no order.
    pub(crate) fn results(&self) -> impl Iterator<Item = (Fit, &'a Member)> {
        let within = self
            .graph
            .items()
            .filter(|member| self.scope.is_none_or(|scope| member.scope == scope));
        within
            .filter_map(|member| Some((self.fit(member)?, member)))
            .filter(|(_, member)| !self.graph.is_retired(member))
    }

    fn fit(&self, member: &Member) -> Option<Fit> {
        let (item, query) = (&member.item, self.query);
        let starts = |name: &str| {
            name.get(..query.len()).is_some_and(|start| start.eq_ignore_ascii_case(query))
        };
        if starts(&item.uid) {
            return Some(if item.uid.len() == query.len() { Fit::Exact } else { Fit::Start });
        }
        let clause = item.clause().unwrap_or_default();
        let bare_clause = clause.trim_start_matches(char::is_alphabetic);
        if let Some(name) = [&*clause, bare_clause].into_iter().find(|name| starts(name)) {
            return Some(if name.len() == query.len() { Fit::Exact } else { Fit::Start });
        }
        let (title, text) = (item.prose("title"), item.prose("text"));
        let namespace = &self.graph.scopes[member.scope].name;
        let is_in_name = |word: &Regex| word.is_match(&item.uid) || word.is_match(&clause);
        let is_in_title = |word: &Regex| {
            word.is_match(&title)
                || is_in_name(word)
                || self.scope.is_none() && word.is_match(namespace)
        };
        match &self.words[..] {
            [word] if is_in_name(word) => Some(Fit::Number),
            _ if self.phrase.as_ref().is_some_and(|phrase| phrase.is_match(&title)) => {
                Some(Fit::TitlePhrase)
            }
            words if words.iter().all(is_in_title) => Some(Fit::TitleWords),
            words => words
                .iter()
                .all(|word| word.is_match(&text) || is_in_title(word))
                .then_some(Fit::TextWords),
        }
    }
}

/// The first `count` in the order of their keys, without sorting or keeping the rest.
pub(crate) fn best<T, K: Ord>(candidates: impl Iterator<Item = (K, T)>, count: usize) -> Vec<T> {
    let mut ranked: Vec<(K, T)> = Vec::with_capacity(count + 1);
    for (key, candidate) in candidates {
        if ranked.len() < count || ranked.last().is_some_and(|(last, _)| key < *last) {
            ranked.insert(ranked.partition_point(|(other, _)| *other <= key), (key, candidate));
            ranked.truncate(count);
        }
    }
    ranked.into_iter().map(|(_, candidate)| candidate).collect()
}
