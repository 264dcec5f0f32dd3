//! A fix leaves a sound composition, and changes nothing that it need not.

use super::*;
use crate::model::{Applicability, Change, Fix};
use crate::text::TextEdit;

pub(super) fn applied(fix: &Fix, text: &str) -> String {
    let edit = |change: &Change| match change {
        Change::Edit { edit, .. } => edit.clone(),
        other => panic!("{other:?}"),
    };
    TextEdit::apply(&fix.changes.iter().map(edit).collect::<Vec<_>>(), text)
}

/// Replaces `old` by `broken`, and expects the first fix to make that `mended`.
#[track_caller]
fn check_fix(old: &str, broken: &str, mended: &str) {
    for ending in ["\n", "\r\n"] {
        let with = |new| changed(SOUND, &[(old, new)]).replace('\n', ending);
        let fixture = |text: &str| format!("{BUNDLE}//- a.yaml\n{text}");
        let found = load(&Fixture::new(&fixture(&with(broken)))).findings(&path("a.yaml"));
        let fix = found.iter().flat_map(|finding| &finding.fixes).next().expect("a fix");
        assert_eq!(applied(fix, &with(broken)), with(mended));
        check(&fixture(&with(mended)), &[]);
    }
}

const AFTER: &str = "    - after: \"[collector, tester] -> writer\"\n";
const LEVELS: &str = "    composition: [cite commits, {tone: plain}]\n";

#[test]
fn an_unquoted_after_gets_quotes() {
    check_fix(
        AFTER,
        "    - after: [collector, tester] -> writer # end\n",
        "    - after: \"[collector, tester] -> writer\" # end\n",
    );
}

#[test]
fn the_nearest_name_is_taken() {
    check_fix("-> writer.", "-> wirter.", "-> writer.");
    check_fix(
        "ref: \"@agents/tester\"",
        "{as: tester, ref: press:testr}",
        "{as: tester, ref: press:tester}",
    );
}

#[test]
fn the_missing_after_is_added() {
    let partial = "    - after: tester -> writer # end\n";
    check_fix(AFTER, partial, &format!("{partial}    - after: \"collector -> writer\"\n"));
    let partial = "    - after: collector -> writer\n";
    check_fix(AFTER, partial, &format!("{partial}    - after: \"tester -> writer\"\n"));
    let block = &SOUND[SOUND.find("  sequence:").unwrap()..];
    check_fix(
        block,
        "  sequence: [{after: collector -> tester}, {after: collector -> writer}]\n",
        "  sequence: [{after: collector -> tester}, {after: collector -> writer}, {after: \"tester -> writer\"}]\n",
    );
}

#[test]
fn a_missing_sequence_is_made() {
    let start = "  agents: [collector, tester]\n";
    let rest = &SOUND[SOUND.find("  agents:").unwrap()..];
    check_fix(rest, start, &format!("{start}  sequence:\n    - after: \"collector -> tester\"\n"));
}

#[test]
fn a_flow_between_parallel_agents_splits_them() {
    let block = &SOUND[SOUND.find("  sequence:").unwrap()..];
    check_fix(
        block,
        "  sequence:\n  - parallel: [collector, writer]\n  - after: tester -> collector, writer\n",
        "  sequence:\n  - after: \"collector -> writer\"\n  - after: tester -> collector, writer\n",
    );
    check_fix(
        block,
        "  sequence:\n  - parallel: [collector, tester, writer]\n",
        "  sequence:\n  - parallel: [collector, tester]\n  - parallel: [tester, writer]\n  - after: \"collector -> writer\"\n",
    );
}

#[test]
fn a_behaviour_that_all_have_is_hoisted() {
    check_fix(
        LEVELS,
        "    composition: [a]\n    agent_specific: {collector: [b], tester: [b, c], writer: [d, B]}\n",
        "    composition: [a, b]\n    agent_specific: {tester: [c], writer: [d]}\n",
    );
    check_fix(
        LEVELS,
        "    composition:\n      - a\n    agent_specific:\n      collector:\n        - b, c\n      \
         tester:\n        - b, c # why\n        - d\n      writer: ['b, c']\n",
        "    composition:\n      - a\n      - b, c\n    agent_specific:\n      tester:\n        # why\n        - d\n",
    );
    let copies = "    agent_specific:\n      collector:\n      - tone: warm\n      tester: [{tone: warm}]\n      writer: [tone: warm]\n";
    check_fix(LEVELS, copies, "    composition: [{tone: warm}]\n");
    check_fix(
        LEVELS,
        &format!("{LEVELS}{copies}"),
        "    composition: [cite commits, {tone: warm}]\n",
    );
}

#[test]
fn a_repeated_behaviour_is_removed() {
    check_fix(LEVELS, &format!("{LEVELS}    role_specific: {{author: [cite commits]}}\n"), LEVELS);
}

#[test]
fn a_fix_is_safe_only_if_one_reading_is_meant() {
    use Applicability::{Guess, Safe};
    let cases = [
        ("\"[collector, tester] -> writer\"", "[collector, tester] -> writer", Safe),
        ("values:", "valeus:", Safe),
        ("cite commits,", "cite commits, cite commits,", Safe),
        ("cite commits,", "cite commits, &cite cite commits,", Guess),
        ("confirmation: human", "confirmation: humen", Safe),
        ("confirmation: human", "confirmation: autp", Guess),
        ("parallel: [collector,", "parallel: ['@agents/collector',", Safe),
        ("-> writer.", "-> wirter.", Guess),
        ("[collector, tester] ->", "collector ->", Guess),
    ];
    for (old, new, expected) in cases {
        let found = load(&Fixture::new(&bundle(&[(old, new)]))).findings(&path("a.yaml"));
        assert_eq!(found[0].fixes[0].applicability, expected, "{new}");
    }
}
