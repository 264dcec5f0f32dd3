//! Ranks the items of a new edition as successors of each item of an old one.
//!
//! The wording counts most. A candidate then gains if the old item's neighbours went to its part of
//! the new edition, and loses if it is plainly the successor of another item.

mod wording;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use self::wording::Match;
use super::item::Item;

const MOST_SUCCESSORS: usize = 6;
/// An item whose best candidate scores less has probably no successor.
const LEAST_LIKELY_SCORE: f32 = 0.22;

/// How much a candidate's odds rise if all the neighbours went to its chapter, or to its section.
const CHAPTER_GAIN: f32 = 1.3;
const SECTION_GAIN: f32 = 0.5;
/// How much the rest of an old item's chapter counts, beside its own section.
const CHAPTER_VOICE: f32 = 0.1;
/// How much a candidate's odds fall if another old item has the same wording as it.
const RIVAL_LOSS: f32 = 0.4;
const OTHER_TYPE_ODDS: f32 = 0.3;

/// By the old item's UID.
pub(crate) struct Successors(FxHashMap<SmolStr, Vec<Successor>>);

pub(crate) struct Successor {
    pub(crate) uid: SmolStr,
    /// From 0 to 1, which is the same wording.
    pub(crate) score: f32,
}

/// A chapter or a section, by its name.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Division {
    Chapter(SmolStr),
    Section(SmolStr),
}

/// Where the items of one old division went.
#[derive(Default)]
struct Votes<'a> {
    total: f32,
    by_division: FxHashMap<&'a Division, f32>,
}

/// Two editions, and what the wording alone says of them.
struct Comparison<'a> {
    old_divisions: &'a [[Division; 2]],
    new_divisions: &'a [[Division; 2]],
    matches: &'a [Vec<Match>],
    votes: FxHashMap<&'a Division, Votes<'a>>,
    /// For each new item, how alike the two old ones are that are most like it.
    claims: Vec<[f32; 2]>,
}

impl Successor {
    pub(crate) fn is_likely(&self) -> bool {
        self.score >= LEAST_LIKELY_SCORE
    }
}

impl Successors {
    pub(crate) fn between(mut old: Vec<&Item>, mut new: Vec<&Item>) -> Self {
        old.sort_by_key(|item| &item.uid);
        new.sort_by_key(|item| &item.uid);
        let matches = wording::matches(&old, &new);
        let [old_divisions, new_divisions] =
            [&old, &new].map(|items| items.iter().map(|item| divisions(item)).collect::<Vec<_>>());
        let comparison = Comparison::new(&old_divisions, &new_divisions, &matches);
        let rank = |(position, item): (usize, &&Item)| {
            let successor = |&found: &Match| {
                let other = new[found.new];
                let of_type = if other.kind == item.kind { 1.0 } else { OTHER_TYPE_ODDS };
                let odds = of_type * comparison.odds(position, found);
                let score = found.likeness * odds / (1.0 + found.likeness * (odds - 1.0));
                Successor { uid: other.uid.clone(), score }
            };
            let mut ranked: Vec<_> = matches[position].iter().map(successor).collect();
            ranked.sort_by(|a, b| b.score.total_cmp(&a.score));
            ranked.truncate(MOST_SUCCESSORS);
            ranked.shrink_to_fit();
            (item.uid.clone(), ranked)
        };
        Self(old.iter().enumerate().map(rank).collect())
    }

    /// The likeliest first.
    pub(crate) fn of(&self, uid: &str) -> &[Successor] {
        self.0.get(uid).map_or(&[], Vec::as_slice)
    }
}

impl<'a> Comparison<'a> {
    fn new(
        old_divisions: &'a [[Division; 2]],
        new_divisions: &'a [[Division; 2]],
        matches: &'a [Vec<Match>],
    ) -> Self {
        let mut votes = FxHashMap::<_, Votes<'_>>::default();
        for (divisions, found) in old_divisions.iter().zip(matches) {
            let Some(best) = found.first() else { continue };
            for division in divisions {
                let votes = votes.entry(division).or_default();
                votes.total += vote(best);
                for target in &new_divisions[best.new] {
                    *votes.by_division.entry(target).or_default() += vote(best);
                }
            }
        }
        let mut claims = vec![[0.0_f32; 2]; new_divisions.len()];
        for &Match { new, likeness } in matches.iter().flatten() {
            let [first, second] = claims[new];
            claims[new] = [first.max(likeness), second.max(first.min(likeness))];
        }
        Self { old_divisions, new_divisions, matches, votes, claims }
    }

    /// How much likelier a match is than its wording says.
    fn odds(&self, old: usize, found: Match) -> f32 {
        let [chapter, section] = &self.new_divisions[found.new];
        let gain =
            CHAPTER_GAIN * self.share(old, chapter) + SECTION_GAIN * self.share(old, section);
        let [first, second] = self.claims[found.new];
        let rival = if found.likeness < first { first } else { second };
        (1.0 + gain) / (1.0 + RIVAL_LOSS * rival)
    }

    /// The share of an old item's neighbours that went to a division of the new edition.
    fn share(&self, old: usize, target: &Division) -> f32 {
        /// Keeps one doubtful neighbour from deciding.
        const ABSTENTIONS: f32 = 0.01;
        let best = &self.matches[old][0];
        let own_vote = if self.new_divisions[best.new].contains(target) { vote(best) } else { 0.0 };
        let (mut in_favour, mut total) = (0.0, ABSTENTIONS);
        for (division, voice) in self.old_divisions[old].iter().zip([CHAPTER_VOICE, 1.0]) {
            let votes = &self.votes[division];
            in_favour += voice * (votes.by_division.get(target).unwrap_or(&0.0) - own_vote);
            total += voice * (votes.total - vote(best));
        }
        in_favour / total
    }
}

/// A sure match says much more than a doubtful one.
fn vote(best: &Match) -> f32 {
    best.likeness * best.likeness
}

/// An item's chapter and section: those of its clause number, or else the item that it links to.
fn divisions(item: &Item) -> [Division; 2] {
    let clause = item.clause().unwrap_or_default();
    let parent = item.links.first().map_or("", |link| &link.target);
    let (chapter, _) = clause.split_once('.').unwrap_or((parent, ""));
    let (section, _) = clause.rsplit_once('.').unwrap_or((parent, ""));
    [Division::Chapter(chapter.into()), Division::Section(section.into())]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Behaviour;
    use crate::testing::path;
    use crate::text::Text;

    /// Each item is a clause number and a text. Its UID is `CL-` and its position, from one.
    fn successors(old: &[(&str, &str)], new: &[(&str, &str)]) -> Successors {
        let item = |((clause, text), number): (&(&str, &str), usize)| {
            let yaml = format!(
                "{{uid: CL-{number}, type: clause, text: {text}, attrs: {{source_ref: V{clause}}}}}"
            );
            Item::read(path("item.yml").into(), Ok(Text::new(&yaml)), Behaviour::V4)
        };
        let [old, new] = [old, new].map(|all| all.iter().zip(1..).map(item).collect::<Vec<_>>());
        Successors::between(old.iter().collect(), new.iter().collect())
    }

    #[test]
    fn other_forms_of_the_same_words_are_found() {
        let new = [("1.1", "Output is encoded"), ("1.2", "Validation of uploading")];
        let found = successors(&[("1.1", "Uploads are validated")], &new);
        assert_eq!(found.of("CL-1")[0].uid, "CL-2");
    }

    #[test]
    fn the_neighbours_decide_between_equal_wordings() {
        let old = [("1.1", "Cookies are signed"), ("1.2", "They expire within a day")];
        for (chapter, expected) in [("3.2", "CL-1"), ("7.2", "CL-2")] {
            let new = [
                ("3.1", "They expire soon"),
                ("7.1", "They expire soon"),
                (chapter, "Cookies are signed"),
            ];
            assert_eq!(successors(&old, &new).of("CL-2")[0].uid, expected);
        }
    }

    #[test]
    fn a_word_in_common_does_not_make_a_likely_successor() {
        let old = [("1.1", "Passwords are long"), ("1.2", "Builds are made from a checklist")];
        let new = [("1.1", "Passwords are long"), ("1.2", "Sessions are ended at logout")];
        let found = successors(&old, &new);
        assert!(found.of("CL-1")[0].score > 0.99);
        assert!(!found.of("CL-2").iter().any(Successor::is_likely));
    }

    #[test]
    fn items_without_words_have_no_successor() {
        assert!(successors(&[("1.1", "''")], &[("1.1", "''")]).of("CL-1").is_empty());
    }
}
