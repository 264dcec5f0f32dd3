//! Finds items by what people remember of them: a UID, a clause number, or some words.

use memchr::memmem::Finder;
use rayon::prelude::*;

use super::graph::{Graph, Member, ScopeId};

/// How many items one thread searches at a time. For fewer, waking another costs what it saves.
const CHUNK_SIZE: usize = 16_384;

/// What may stand around a word, and is not searched for.
const PUNCTUATION: [char; 14] =
    ['"', '\'', '“', '”', '‘', '’', ',', ';', '.', ':', '!', '?', '(', ')'];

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

pub(crate) struct Search<'a> {
    graph: &'a Graph,
    /// The namespace that the query starts with, if it does.
    pub(crate) scope: Option<ScopeId>,
    query: String,
    /// These are in lower case.
    phrase: Finder<'static>,
    words: Vec<Finder<'static>>,
}

impl Graph {
    /// The items with a clause number, in order. Without a namespace, it may be of any source.
    pub(crate) fn with_clause(&self, reference: &str) -> Vec<&Member> {
        let (scope, number) = match reference.split_once(':') {
            Some((label, number)) => (Some(self.scope_named(&label.to_lowercase())), number),
            None => (None, reference),
        };
        let has_number = |member: &&Member| {
            scope.is_none_or(|scope| scope == Some(member.scope))
                && member.item.clause().is_some_and(|clause| clause.eq_ignore_ascii_case(number))
                && !self.is_retired(member)
        };
        let mut found: Vec<_> = self.items().filter(has_number).collect();
        found.sort_by_key(|member| member.order());
        found
    }
}

impl<'a> Search<'a> {
    /// `viewer` is the scope whose labels the query uses.
    pub(crate) fn new(graph: &'a Graph, viewer: ScopeId, typed: &str) -> Self {
        let qualified = typed
            .split_once(':')
            .and_then(|(label, rest)| Some((graph.scope_of_label(viewer, label).ok()??, rest)));
        let query = qualified.map_or(typed, |(_, rest)| rest).trim();
        let lowered: String = query.chars().flat_map(char::to_lowercase).collect();
        let finder = |text: &str| Finder::new(text).into_owned();
        let words = words_of(&lowered).take(12).map(finder).collect();
        let phrase = finder(lowered.trim_matches(PUNCTUATION));
        Self {
            graph,
            scope: qualified.map(|(scope, _)| scope),
            query: query.to_owned(),
            phrase,
            words,
        }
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
            let mut scratch = String::new();
            let ranked = share.iter().filter_map(|&member| {
                let fit =
                    self.fit(member, &mut scratch).filter(|_| !self.graph.is_retired(member))?;
                Some((rank(fit, member)?, member))
            });
            first_by_key(ranked, count)
        };
        let finalists: Vec<_> = within.par_chunks(CHUNK_SIZE).flat_map_iter(best_of).collect();
        first_by_key(finalists.into_iter(), count)
    }

    /// Whether an item fits at all, even if it is retired.
    pub(crate) fn fits(&self, member: &Member) -> bool {
        self.scope.is_none_or(|scope| member.scope == scope)
            && self.fit(member, &mut String::new()).is_some()
    }

    fn fit(&self, member: &Member, scratch: &mut String) -> Option<Fit> {
        let (item, query) = (&member.item, self.query.as_str());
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
        if is_short_for(query, &item.uid) {
            return Some(Fit::Number);
        }
        // Laid end to end, so that where a word is first found says how well it fits.
        scratch.clear();
        let namespace =
            if self.scope.is_none() { &self.graph.scopes[member.scope].name } else { "" };
        let names_end = self.append(scratch, &[&item.uid, &clause]);
        let title_end = self.append(scratch, &[namespace, &item.prose("title")]);
        self.append(scratch, &[&item.prose("text")]);
        let lowered = scratch.as_bytes();
        let last =
            self.words.iter().try_fold(0, |last, word| Some(word.find(lowered)?.max(last)))?;
        Some(match self.words.len() {
            _ if last >= title_end => Fit::TextWords,
            1 if last < names_end => Fit::Number,
            2.. if self.phrase.find(&lowered[names_end..title_end]).is_some() => Fit::TitlePhrase,
            _ => Fit::TitleWords,
        })
    }

    /// Adds each part as a line, in lower case as far as the query could tell. Gives the new end.
    fn append(&self, lines: &mut String, parts: &[&str]) -> usize {
        for part in parts {
            let start = lines.len();
            if self.query.is_ascii() {
                lines.push_str(part);
                lines[start..].make_ascii_lowercase();
            } else {
                lines.extend(part.chars().flat_map(char::to_lowercase));
            }
            lines.push('\n');
        }
        lines.len()
    }
}

/// The words of a query. A hyphen parts two words, but not a UID from its number.
fn words_of(query: &str) -> impl Iterator<Item = &str> {
    query.split_whitespace().flat_map(|written| {
        let word = Some(written.trim_matches(PUNCTUATION)).filter(|word| !word.is_empty());
        let is_compound = |word: &str| {
            word.split('-').all(|part| !part.is_empty() && part.chars().all(char::is_alphabetic))
        };
        let word = word.unwrap_or(written);
        word.splitn(if is_compound(word) { usize::MAX } else { 1 }, '-')
    })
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
    let mut ranked: Vec<(K, T)> = Vec::new();
    for (key, candidate) in candidates {
        if ranked.len() < count || ranked.last().is_some_and(|(last, _)| key < *last) {
            ranked.insert(ranked.partition_point(|(other, _)| *other <= key), (key, candidate));
            ranked.truncate(count);
        }
    }
    ranked
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Behaviour;
    use crate::requirements::binding::{Bindings, Store};
    use crate::requirements::graph::LOCAL;
    use crate::testing::{Fixture, path};

    #[test]
    fn a_query_fits_by_where_its_words_stand_in_any_case() {
        let fixture = Fixture::new(
            "//- throughline.toml\n//- sr/.register.yml\nprefix: SR\n//- sr/SR-0012.yml\n\
             {uid: SR-0012, type: req, title: Long Ünique names, text: Keep THEM, \
             attrs: {source_ref: V2.7}}",
        );
        let mut store = Store::new(Behaviour::V4);
        let bindings = Bindings::of_project(&fixture.files, &mut store, &path("").into());
        let graph = &Graph::new(&store, &store.trees[&*path("")], bindings);
        for (query, expected) in [
            ("v2.7", Some(Fit::Exact)),
            ("sr-00", Some(Fit::Start)),
            ("12", Some(Fit::Number)),
            ("sr12", Some(Fit::Number)),
            ("long ünique", Some(Fit::TitlePhrase)),
            ("NAMES 0012", Some(Fit::TitleWords)),
            ("them long", Some(Fit::TextWords)),
            ("\"long ünique\",", Some(Fit::TitlePhrase)),
            ("keep-them", Some(Fit::TextWords)),
            ("them short", None),
            ("?", None),
            ("nameskeep", None),
        ] {
            let found = Search::new(graph, LOCAL, query).best(1, |fit, _| Some(fit));
            assert_eq!(found.first().map(|(fit, _)| *fit), expected, "{query}");
        }
    }
}
