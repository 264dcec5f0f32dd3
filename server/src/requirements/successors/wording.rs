//! Finds the new items that are worded most like each old one.
//!
//! An item is a vector of terms with BM25's weights, and two items are as alike as the cosine of
//! their vectors. Only an item's rarer terms are looked up, so the cost grows with the number of
//! items and not with its square.

use std::cmp::Reverse;

use rayon::prelude::*;
use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use crate::requirements::item::Item;

/// How many entries of the index are visited for one old item.
const LOOKUPS: usize = 3000;
/// How many of the items that those lead to are then compared in full.
const SHORTLIST: usize = 30;
/// BM25's `k1`: the lower it is, the less a repeated term adds.
const SATURATION: f32 = 1.2;
/// Below one, a longer item is forgiven some of its length, since editions merge their clauses.
const LENGTH_PENALTY: f32 = 0.7;
/// The first letters of a word join what the stemmer leaves apart, in any language.
const START_LETTERS: usize = 4;
/// A title whose first letters stand in the text only repeats the text.
const TITLE_SAMPLE: usize = 30;

/// A new item, by its position, and how alike it is to an old one, from 0 to 1.
#[derive(Clone, Copy)]
pub(super) struct Match {
    pub(super) new: usize,
    pub(super) likeness: f32,
}

#[derive(PartialEq, Eq, Hash)]
enum Term {
    Stem(SmolStr),
    Start(SmolStr),
    /// Two stems in a row.
    Pair(TermId, TermId),
}

type TermId = u32;

#[derive(Default)]
struct Vocabulary {
    ids: FxHashMap<Term, TermId>,
    /// By id: how much that kind of term counts, and how many items hold it.
    terms: Vec<(f32, u32)>,
    /// The stem and the start of each word that was met.
    words: FxHashMap<SmolStr, [TermId; 2]>,
}

/// In the order of the ids.
struct Vector {
    weights: Vec<(TermId, f32)>,
    length: f32,
}

/// For each old item, the new ones that are most like it, the best first.
pub(super) fn matches(old: &[&Item], new: &[&Item]) -> Vec<Vec<Match>> {
    let mut vocabulary = Vocabulary::default();
    let counts: Vec<_> = old.iter().chain(new).map(|item| vocabulary.count(item)).collect();
    let total = counts.len() as f32;
    let vectors: Vec<_> = counts.into_iter().map(|uses| vocabulary.weigh(uses, total)).collect();
    let (old, new) = vectors.split_at(old.len());
    let mut index = vec![Vec::new(); vocabulary.terms.len()];
    for (position, vector) in new.iter().enumerate() {
        for &(term, weight) in &vector.weights {
            index[term as usize].push((position, weight / vector.length));
        }
    }
    let best_for = |wanted: &Vector| {
        let compare = |position| Match { new: position, likeness: wanted.likeness(&new[position]) };
        let mut found: Vec<_> = shortlist(wanted, &index).map(compare).collect();
        found.sort_by(|a, b| b.likeness.total_cmp(&a.likeness).then(a.new.cmp(&b.new)));
        found
    };
    old.par_iter().map(best_for).collect()
}

/// The new items that share the most with the rarer terms of an old one.
fn shortlist(wanted: &Vector, index: &[Vec<(usize, f32)>]) -> impl Iterator<Item = usize> {
    let mut terms = wanted.weights.clone();
    terms.sort_by_key(|&(term, _)| index[term as usize].len());
    let entries = terms.iter().flat_map(|&(term, weight)| {
        index[term as usize].iter().map(move |&(position, other)| (position, weight * other))
    });
    let mut shared = FxHashMap::<usize, f32>::default();
    for (position, product) in entries.take(LOOKUPS) {
        *shared.entry(position).or_default() += product;
    }
    // Positive floats sort as their bits do.
    let mut ranked: Vec<_> =
        shared.into_iter().map(|(position, sum)| (Reverse(sum.to_bits()), position)).collect();
    if ranked.len() > SHORTLIST {
        ranked.select_nth_unstable(SHORTLIST);
    }
    ranked.into_iter().take(SHORTLIST).map(|(_, position)| position)
}

impl Vocabulary {
    /// How often an item uses each of its terms.
    fn count(&mut self, item: &Item) -> Vec<(TermId, f32)> {
        let prose = prose(item);
        let (mut terms, mut previous) = (Vec::new(), None);
        for word in prose.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()) {
            let [stem, start] = self.word(word);
            terms.extend([stem, start]);
            terms.extend(previous.replace(stem).map(|first| self.id(Term::Pair(first, stem))));
        }
        terms.sort_unstable();
        let runs = terms.chunk_by(|a, b| a == b);
        let uses: Vec<_> = runs.map(|run| (run[0], run.len() as f32)).collect();
        for &(term, _) in &uses {
            self.terms[term as usize].1 += 1;
        }
        uses
    }

    fn word(&mut self, word: &str) -> [TermId; 2] {
        if let Some(&ids) = self.words.get(word) {
            return ids;
        }
        let stem = Term::Stem(Stemmer::create(Algorithm::English).stem(word).into());
        let start = Term::Start(word.chars().take(START_LETTERS).collect());
        let ids = [self.id(stem), self.id(start)];
        self.words.insert(word.into(), ids);
        ids
    }

    fn id(&mut self, term: Term) -> TermId {
        let importance = match term {
            Term::Stem(_) => 1.0,
            Term::Start(_) => 0.7,
            Term::Pair(..) => 0.4,
        };
        *self.ids.entry(term).or_insert_with(|| {
            self.terms.push((importance, 0));
            self.terms.len() as TermId - 1
        })
    }

    /// `total` is the number of items in both editions.
    fn weigh(&self, mut weights: Vec<(TermId, f32)>, total: f32) -> Vector {
        for (term, uses) in &mut weights {
            let (importance, holders) = self.terms[*term as usize];
            let rarity = ((total - holders as f32 + 0.5) / (holders as f32 + 0.5)).ln_1p();
            *uses = importance * rarity * *uses / (*uses + SATURATION);
        }
        let length = weights.iter().map(|(_, weight)| weight * weight).sum::<f32>().sqrt();
        Vector { weights, length }
    }
}

/// The text and the title, in lower case.
fn prose(item: &Item) -> String {
    let [text, title] = ["text", "title"].map(|key| item.prose(key).to_lowercase());
    let sample: String = title.chars().take(TITLE_SAMPLE).collect();
    if text.contains(&sample) { text } else { format!("{text} {title}") }
}

impl Vector {
    fn likeness(&self, new: &Self) -> f32 {
        let (mut others, mut product) = (new.weights.iter().peekable(), 0.0);
        for &(term, weight) in &self.weights {
            while others.next_if(|&&(other, _)| other < term).is_some() {}
            if let Some((_, other)) = others.next_if(|&&(other, _)| other == term) {
                product += weight * other;
            }
        }
        let length = new.length.powf(LENGTH_PENALTY) * self.length.powf(1.0 - LENGTH_PENALTY);
        (product / (self.length * length)).min(1.0)
    }
}
