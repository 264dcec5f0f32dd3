//! The Markdown form in its three dialects.

use serde_json::json;

use super::*;
use crate::idd::recognise::recognise;

pub(super) const HEADINGS: &str = "# Release notes

## Intent
Publish accurate release notes.

### Success Criteria
- Every change is listed

### Scope
- In scope: changes, notes (short, long)
- Out of scope: marketing

## Trigger
A tag is pushed.

### Confirmation
- Wait for a person

## Agents & Sequence
1. Collector and Tester start together
   - Collector: gathers the changes
   - Tester: runs the tests
2. Lead Writer drafts the notes
3. Tester reads them
4. Lead Writer publishes

## Context
- Collector output feeds into Writer input
- Writer output feeds into Tester input

## Behaviors
- cite commits: so that readers can look
";

pub(super) const LABELS: &str = "## Decomposition

### Intent (WHY)
**Goal:** Publish
Success Criteria:
  - Every change is listed
Scope In: changes
**Scope Out**: marketing
Values: (none)

### Trigger (WHEN)
Activation: a tag is pushed
Pre-conditions: (none)

### Agents (WHO)
1. `press:collector` (gatherer)
   Instruction: gather
1. **Tester** (judge)
   - Rationale: it is quick
2. lead-writer (author)

### Context (WHAT)
Data flow: the Collector output -> Lead Writer input, tester output → writer input

### Behaviors (HOW)
- (none)

### Notes
- Goal: not a second one
";

pub(super) const PROSE: &str = "Why
---
Publish.
Success criteria: listed, linked.
Scope: changes.
Out of scope: marketing.

Who
---
- Collector: gathers
- Lead Writer: drafts

When
---
- Activation: a tag is pushed
- Sequence: gather, then draft
";

fn with(text: &str, changes: &[(&str, &str)]) -> String {
    format!("{BUNDLE}//- agents/lead-writer.md\n//- a.md\n{}", changed(text, changes))
}

fn waves(fixture: &str) -> serde_json::Value {
    plan(fixture, &["a.md"])[0]["waves"].take()
}

#[test]
fn each_dialect_is_read() {
    check(&with(HEADINGS, &[]), &[]);
    check(&with(HEADINGS, &[]).replace('\n', "\r\n"), &[]);
    check(&with(LABELS, &[]), &[]);
    check(&with(PROSE, &[]), &["sequence-unchecked Sequence"]);
    assert_eq!(plan(&with(HEADINGS, &[]), &["a.md"])[0]["name"], "Release notes");
    assert_eq!(plan(&with(LABELS, &[]), &["a.md"])[0]["name"], "a");
}

#[test]
fn files_that_only_talk_about_compositions_are_not_ones() {
    let is = |text: &str| recognise(Path::new("a.md"), text).is_some();
    for front in ["meta: {}", "bundle: {}", "mode: x", "name: a\ndescription: b"] {
        assert!(!is(&format!("---\n{front}\n---\n{HEADINGS}")), "{front}");
    }
    assert!(is(&format!("---\nname: a\n---\n{HEADINGS}")));
    assert!(!is(&format!("````\n```\n{HEADINGS}````")) && !is(&format!("<!--\n{HEADINGS}-->")));
    assert!(
        !is("## Intent\n## Agents\n### Trigger") && !is("# A\n## Intent\n# B\n## Agents\n## How")
    );
}

#[test]
fn fenced_code_is_never_checked() {
    check(
        &with(
            HEADINGS,
            &[("## Behaviors", "~~~\n## Intent\n- A output -> B input\n~~~\n## Behaviors")],
        ),
        &[],
    );
}

#[test]
fn numbers_make_steps() {
    assert_eq!(
        waves(&with(HEADINGS, &[])),
        json!([["collector", "tester"], ["lead-writer"], ["tester"], ["lead-writer"]])
    );
    assert_eq!(waves(&with(LABELS, &[])), json!([["collector", "tester"], ["lead-writer"]]));
    assert_eq!(
        waves(&with(LABELS, &[("2. lead", "1. lead")])),
        json!([["collector"], ["tester"], ["lead-writer"]])
    );
}

#[test]
fn bullets_have_no_order() {
    let bare = ("- Sequence: gather, then draft\n", "");
    check(&with(PROSE, &[bare]), &["agent-unsequenced Collector", "agent-unsequenced Lead Writer"]);
    let listed = (bare.0, "## Sequence\n1. Collector gathers\n2. Writer drafts\n");
    check(&with(PROSE, &[listed]), &[]);
    assert_eq!(waves(&with(PROSE, &[listed])), json!([["collector"], ["lead-writer"]]));
    check(
        &with(PROSE, &[(bare.0, "## Sequence\n1. First gather\n2. Then draft\n")]),
        &["sequence-unchecked Sequence"],
    );
}

#[test]
fn a_flow_needs_one_agent_at_each_end_and_an_earlier_step() {
    check(
        &with(HEADINGS, &[("Tester input", "Collector input")]),
        &["flow-against-sequence Collector"],
    );
    check(&with(HEADINGS, &[("Tester input", "Editor input")]), &["unknown-agent Editor"]);
    check(
        &with(
            HEADINGS,
            &[("- Writer output feeds into Tester", "- collector output -> Lead Writer")],
        ),
        &["duplicate-flow collector output -> Lead Writer input"],
    );
    check(
        &with(LABELS, &[("(author)", "(author)\n3. press:copy-writer")]),
        &["unresolvable-agent press:copy-writer", "unknown-agent writer"],
    );
}

#[test]
fn an_agent_in_several_steps_is_reported_once() {
    check(
        &with(HEADINGS, &[]).replace("//- agents/lead-writer.md\n", ""),
        &["unresolvable-agent Lead Writer"],
    );
}

#[test]
fn fields_are_checked_like_those_of_yaml() {
    check(&with(LABELS, &[("marketing", "Changes")]), &["scope-overlap Changes"]);
    check(&with(LABELS, &[("marketing", "(none)")]), &["missing-scope Intent (WHY)"]);
    check(&with(LABELS, &[("Values: (none)", "Goal: another")]), &["multiple-intents Goal"]);
    check(&with(LABELS, &[("### Notes", "### WHY")]), &["multiple-intents WHY"]);
    check(&with(LABELS, &[(" Publish", "")]), &["missing-intent Intent (WHY)"]);
    check(&with(LABELS, &[(" a tag is pushed", "")]), &["missing-trigger Activation"]);
    check(&with(LABELS, &[("judge", "strict judge")]), &["agent-name-has-behavior strict"]);
    check(
        &with(LABELS, &[("Values: (none)", "Confidence: 70% (fair)")]),
        &["confidence-medium 70%"],
    );
    check(
        &with(LABELS, &[("Values: (none)", "Confidence: quite high")]),
        &["confidence-invalid quite high"],
    );
    check(
        &with(HEADINGS, &[("can look\n", "can look\n- Never cite commits\n")]),
        &["behavior-conflict Never cite commits"],
    );
    check(&with(HEADINGS, &[("readers", "@agents/tester")]), &[]);
}

pub(super) const SUMMARY: &str = "## Intent (WHY)
  Goal: Publish accurate release notes
  Success criteria:
    [x] every change is listed
    [?] no name is misspelt
  In scope:  changes, notes
  Out scope: marketing

## Trigger (WHEN)
  Activation:   a tag is pushed
  Confirmation: auto

## Agents (WHO)
  - press:collector (researcher)
    Gather the changes
  - writer (author)
    Draft the notes

## Context (WHAT)

## Behaviors (HOW)
  cite-commits, plain-tone

## Progress
  Status: executing
  Steps:  1/2
  Confidence: 95%
  Corrections: 1
";

#[test]
fn the_summary_that_idd_prints_is_read_as_its_decomposition() {
    let summary = |changes| format!("{BUNDLE}//- a.md\n{}", changed(SUMMARY, changes));
    let behaviors =
        |changes| plan(&summary(changes), &["a.md"])[0]["agents"]["writer"]["behaviors"].clone();
    check(&summary(&[]), &[]);
    check(&summary(&[("95%", "40%")]), &["confidence-low 40%"]);
    assert_eq!(plan(&summary(&[]), &["a.md"])[0]["waves"], json!([["collector"], ["writer"]]));
    let listing = summary(&[("Gather the changes", "Steps:\n1. Read it\n2. Judge it\n- twice")]);
    assert_eq!(plan(&listing, &["a.md"])[0]["waves"], json!([["collector"], ["writer"]]));
    assert_eq!(behaviors(&[])[1]["behavior"], "plain-tone");
    assert_eq!(behaviors(&[("cite-commits, plain-tone", "(default)")]), json!([]));
}
