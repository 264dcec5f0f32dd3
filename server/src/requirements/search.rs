//! Finds items by what people remember of them: a UID, a clause number, or some words.

use rayon::prelude::*;
use regex::{Regex, RegexBuilder};

use super::graph::{Graph, Member};

/// How many items one thread searches at a time. For fewer, waking another costs what it saves.
const SHARE: usize = 16_384;

/// How well an item fits a query, the best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fit {
    Exact,
    /// The query starts its UID or clause number.
    Start,
    /// Its UID or clause number holds the query, as `SR-0006` holds `6` and `SR-6`.
    Number,
    TitlePhrase,
    TitleWords,
    TextWords,
}

#[derive(Clone)]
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

    /// The first `count` items that fit, in the order of `rank`. Retired ones are left out.
    pub(crate) fn best<K: Ord + Send>(
        &self,
        count: usize,
        rank: impl Fn(Fit, &'a Member) -> Option<K> + Sync,
    ) -> Vec<(K, &'a Member)> {
        let is_within = |member: &&Member| self.scope.is_none_or(|scope| member.scope == scope);
        let within: Vec<&Member> = self.graph.items().filter(is_within).collect();
        let best_of = |share: &[&'a Member]| {
            // Threads would queue for the scratch space of a shared regex.
            let search = self.clone();
            let ranked = share.iter().filter_map(|&member| {
                let fit = search.fit(member).filter(|_| !self.graph.is_retired(member))?;
                Some((rank(fit, member)?, member))
            });
            first_by_key(ranked, count)
        };
        let finalists: Vec<_> = within.par_chunks(SHARE).flat_map_iter(best_of).collect();
        first_by_key(finalists.into_iter(), count)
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
        let fit_of = |word: &Regex| {
            if word.is_match(&title)
                || is_in_name(word)
                || self.scope.is_none() && word.is_match(namespace)
            {
                Some(Fit::TitleWords)
            } else {
                word.is_match(&text).then_some(Fit::TextWords)
            }
        };
        if matches!(&self.words[..], [word] if is_in_name(word) || is_short_for(query, &item.uid)) {
            return Some(Fit::Number);
        }
        let worst = self
            .words
            .iter()
            .try_fold(Fit::TitleWords, |worst, word| Some(worst.max(fit_of(word)?)))?;
        let is_phrase = || self.phrase.as_ref().is_some_and(|phrase| phrase.is_match(&title));
        Some(if worst == Fit::TitleWords && is_phrase() { Fit::TitlePhrase } else { worst })
    }
}

/// Whether a query is a UID without its zeros or its hyphen, as `sr6` is `SR-0006`.
fn is_short_for(query: &str, uid: &str) -> bool {
    let Some((prefix, number)) = uid.split_once('-') else { return false };
    query.split_at_checked(prefix.len()).is_some_and(|(start, rest)| {
        start.eq_ignore_ascii_case(prefix)
            && rest.trim_start_matches(['-', '0']) == number.trim_start_matches('0')
    })
}

/// The first `count` in the order of their keys.
pub(crate) fn best<T, K: Ord>(candidates: impl Iterator<Item = (K, T)>, count: usize) -> Vec<T> {
    first_by_key(candidates, count).into_iter().map(|(_, candidate)| candidate).collect()
}

/// The rest are neither sorted nor kept.
fn first_by_key<T, K: Ord>(candidates: impl Iterator<Item = (K, T)>, count: usize) -> Vec<(K, T)> {
    let mut ranked: Vec<(K, T)> = Vec::with_capacity(count + 1);
    for (key, candidate) in candidates {
        if ranked.len() < count || ranked.last().is_some_and(|(last, _)| key < *last) {
            ranked.insert(ranked.partition_point(|(other, _)| *other <= key), (key, candidate));
            ranked.truncate(count);
        }
    }
    ranked
}
