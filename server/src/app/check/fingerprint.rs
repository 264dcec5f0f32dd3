//! Names a finding so that it is recognised in another run, wherever its line has moved.

use rustc_hash::FxHashMap;
use sha2::{Digest, Sha256};

use crate::model::Finding;

/// Gives the findings of one file their fingerprints, in order.
pub(super) struct Fingerprints<'a> {
    file: &'a str,
    text: &'a str,
    /// Findings that are alike in all else are told apart by counting.
    seen: FxHashMap<String, usize>,
}

impl<'a> Fingerprints<'a> {
    pub(super) fn new(file: &'a str, text: &'a str) -> Self {
        Self { file, text, seen: FxHashMap::default() }
    }

    pub(super) fn next(&mut self, finding: &Finding) -> String {
        let marked = finding.span.of(self.text).lines().next().unwrap_or_default().trim();
        let role = finding.role.as_deref().unwrap_or_default();
        let what = [self.file, finding.rule.code, finding.severity.name(), &finding.subject, role];
        let gist = gist(&finding.message);
        let parts = [&what[..], &[marked, &gist]].concat();
        let hash = hex::encode(&Sha256::digest(parts.join("\0"))[..16]);
        let count = self.seen.entry(hash.clone()).or_default();
        *count += 1;
        format!("{hash}:{count}")
    }
}

/// A message's first clause, without line numbers and counts.
///
/// The rest lists what is allowed or suggests a name, and changes with edits made elsewhere.
fn gist(message: &str) -> String {
    let mut is_quoted = false;
    let mut gist = String::new();
    for c in message.chars() {
        is_quoted ^= c == '`';
        match c {
            ',' | ';' | '(' | '\n' if !is_quoted => break,
            '0'..='9' if !is_quoted => {}
            _ => gist.push(c),
        }
    }
    gist
}

#[cfg(test)]
mod tests {
    use super::gist;

    #[test]
    fn a_gist_keeps_what_is_wrong_and_drops_what_may_drift() {
        assert_eq!(
            gist("`a, 1` is not a status, only `b`; did you mean `b`?"),
            "`a, 1` is not a status"
        );
        assert_eq!(gist("the key `k` is on line 12 too"), gist("the key `k` is on line 3 too"));
        assert_ne!(gist("this needs the attribute `a`"), gist("this needs the attribute `b`"));
    }
}
