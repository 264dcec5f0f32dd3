//! Finds items by the digits of their UIDs and clause numbers, however the rest is spelt.

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::{Graph, Member, MemberId};

pub(super) type Spellings = FxHashMap<SmolStr, Vec<MemberId>>;

impl Graph {
    /// The items whose UID or clause number may be another spelling of a name, and a few more.
    pub(crate) fn spelt_like<'a>(
        &'a self,
        name: &str,
    ) -> impl Iterator<Item = &'a Member> + use<'a> {
        let spellings = self.spellings.get_or_init(|| {
            let mut spellings = Spellings::default();
            for Member { id, item, .. } in self.items() {
                let (uid, clause) = (digits(&item.uid), item.clause().map(|it| digits(&it)));
                for key in clause.filter(|clause| *clause != uid).into_iter().chain([uid]) {
                    spellings.entry(key).or_default().push(*id);
                }
            }
            spellings
        });
        spellings.get(&digits(name)).into_iter().flatten().filter_map(|&id| self.member(id))
    }
}

/// The digits of a name, without the zeros that lead each number.
fn digits(name: &str) -> SmolStr {
    let numbers = name.split(|c: char| !c.is_ascii_digit());
    numbers.flat_map(|number| number.trim_start_matches('0').chars()).collect()
}
