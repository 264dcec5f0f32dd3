use insta::assert_snapshot;

use crate::flow::tests::BASE;
use crate::ide::testing;
use crate::model::{Completion, Completions};
use crate::testing::{Fixture, path};
use crate::text::{TextEdit, line_at};

/// The sound flow of the domain's tests with these files added. `~/` is its folder of fragments.
fn flow(files: &str) -> String {
    let files = files.trim_start().replace("- ~/", "- app/.beadloom/flow/");
    format!("//- flowline.toml\ntemplates = 'tpl'{BASE}{files}")
}

#[track_caller]
fn check_definition(files: &str) {
    testing::check_definition(&flow(files));
}

#[test]
fn a_carrier_jumps_to_its_declaration_in_a_template_from_anywhere_in_the_marker() {
    for carrier in ["<!-- beadloom:carries=l$0og -->", "<!-- bead$0loom:carries=log -->"] {
        check_definition(&format!(
            "
//- tpl/agentic_flow/commands/coordinator.md.txt
<!-- beadloom:duty=log roles=dev -->
#                  ^^^
//- ~/roles/dev.md
{carrier}"
        ));
    }
}

#[test]
fn a_role_jumps_to_its_own_carrier_of_that_duty() {
    check_definition(
        "
//- ~/claude/CLAUDE.md
<!-- beadloom:duty=log roles=dev,$0review -->
//- ~/roles/dev.md
<!-- beadloom:carries=log -->
//- ~/roles/review.md
<!-- beadloom:carries=other -->
<!-- beadloom:carries=log -->
#                     ^^^
",
    );
}

#[test]
fn a_declaration_that_is_never_composed_defines_nothing() {
    check_definition(
        "
//- ~/roles/qa.md
<!-- beadloom:duty=log roles=dev -->
//- ~/roles/dev.md
<!-- beadloom:carries=$0log -->",
    );
}

#[test]
fn hover_says_who_owes_who_is_told_and_what() {
    let files = "
//- ~/claude/CLAUDE.md
<!-- beadloom:duty=$0log roles=dev,review,qa -->
//- ~/roles/dev.md

<!-- beadloom:carries=log -->
Keep a ```log``` <img>.
";
    assert_snapshot!(testing::hover(&flow(files)), @r"
    **Duty** `log`, declared in `.beadloom/flow/claude/CLAUDE.md:1`

    - Owed by: `dev`, `review`
    - Told by `.beadloom/flow/roles/dev.md:2`: `dev`
    - **Not told**: `review`
    - **No such role**: `qa`

    `.beadloom/flow/roles/dev.md:2`
    ````markdown
    Keep a ```log``` <img>.
    ````
    ");
}

#[test]
fn hover_says_when_beadloom_ignores_the_marker() {
    let files = "//- ~/roles/qa.md\n<!-- beadloom:carries=$0log -->\n";
    assert_snapshot!(testing::hover(&flow(files)), @r"
    **Duty** `log`, **declared nowhere**

    beadloom ignores this marker: no role, command or CLAUDE.md includes this file.
    ");
}

#[test]
fn hover_in_a_generated_file_names_the_layer() {
    let files = "//- app/.claude/agents/dev.md\n---\nname: dev\n---\n# Dev\n## Plain $0words\n";
    assert_snapshot!(testing::hover(&flow(files)), @r"
    **Generated** from `roles/dev`. This part is the layer `core:_writing`, `tpl/roles/core/_writing.md.txt`.

    The project's additions belong in `.beadloom/flow/roles/dev.md`.
    ");
}

/// The text of the cursor's line after each completion is taken, the best first.
fn completed(files: &str) -> Vec<String> {
    let fixture = Fixture::new(&flow(files));
    let (world, (path, offset)) = (testing::world(&fixture), fixture.cursor());
    let Completions { span, items, .. } = super::complete(&world, path, offset).unwrap_or_default();
    let take = |item: Completion| {
        let edit = TextEdit::replace(span, item.text.unwrap_or(item.label));
        let text = TextEdit::apply(&[edit], &world.text(path));
        line_at(&text, span.start()).of(&text).to_owned()
    };
    items.into_iter().map(take).collect()
}

const DECLARED: &str = "
//- ~/claude/CLAUDE.md
<!-- beadloom:duty=audit roles=review --> <!-- beadloom:duty=log roles=dev -->
//- ~/roles/review.md
<!-- beadloom:carries=stray -->
//- ~/roles/dev.md
";

#[track_caller]
fn check_marker(line: &str, expected: &[&str]) {
    assert_eq!(completed(&format!("{DECLARED}{line}\n")), expected);
}

#[track_caller]
fn check_config(text: &str, expected: &[&str]) {
    assert_eq!(completed(&format!("//- app/.beadloom/flow.yml\n{text}\n")), expected);
}

#[test]
fn the_duty_that_this_role_lacks_is_offered_first() {
    check_marker(
        "<!-- beadloom:carries=$0",
        &["<!-- beadloom:carries=log", "<!-- beadloom:carries=audit"],
    );
    check_marker("😀 <!--beadloom:carries=au$0x-->", &["😀 <!--beadloom:carries=audit-->"]);
    check_marker("<!-- beadloom:duty=$0 -->", &["<!-- beadloom:duty=stray -->"]);
}

#[test]
fn roles_that_are_not_listed_yet_are_offered() {
    check_marker("<!-- beadloom:duty=x $0", &["<!-- beadloom:duty=x roles="]);
    check_marker("<!-- beadloom:duty=x\n roles=dev,$0 -->", &[" roles=dev,review -->"]);
}

#[test]
fn a_whole_marker_is_offered_only_where_one_is_begun() {
    check_marker("<!-- carr$0 -->", &["<!-- beadloom:carries=${1:id} -->"]);
    check_marker("duty$0", &["<!-- beadloom:duty=${1:id} roles=${2:dev} -->"]);
    check_marker("Some prose$0", &[]);
    check_marker("<!-- beadloom:carries=log\n\nSome prose$0", &[]);
}

#[test]
fn keys_and_values_of_flow_yml_are_offered_while_it_does_not_parse() {
    check_config("tools: claude\nl$0", &["language: ", "quality: ", "overlays: "]);
    check_config("stack: [python, v$0", &["stack: [python, vuejs", "stack: [python, javascript"]);
    check_config("tools:\n- cu$0", &["- cursor"]);
    check_config("overlays:\n  s$0", &["  suppress: "]);
    check_config("overlays:\n  suppress:\n  - rule: x\n    re$0", &["    reason: "]);
    check_config("tools: claude # c$0", &[]);
}

#[test]
fn guards_and_their_settings_are_offered() {
    check_config("guards:\n  w$0", &["  working-branch: "]);
    let guard = |body: &str| format!("guards:\n  working-branch:\n    {body}");
    check_config(&guard("st$0"), &["    strictness: "]);
    check_config(&guard("strictness: {epic: of$0}"), &["    strictness: {epic: off}"]);
    check_config(&guard("options:\n      $0"), &["      trunk: "]);
    check_config(&guard("exclusions:\n    - pa$0"), &["    - path: "]);
}

#[test]
fn a_rule_is_completed_from_the_composed_headings() {
    let entry = |rule: &str| format!("overlays:\n  suppress:\n  - rule: {rule}");
    check_config(&entry("plain w$0"), &["  - rule: Plain words"]);
    check_config(&entry("'Dev / pl$0' # why"), &["  - rule: 'Dev / Plain words' # why"]);
    let heading = format!(
        "{}\n//- ~/roles/dev.md\n```\n# shell comment\n```\n## Shell: rules",
        entry("shell$0")
    );
    check_config(&heading, &["  - rule: \"Shell: rules\""]);
}

#[test]
fn what_follows_the_cursor_stays() {
    check_marker(
        "<!-- beadloom:carries=l$0Keep a log.",
        &["<!-- beadloom:carries=log Keep a log."],
    );
    check_marker("<!-- beadloom:carries=l$0写日志", &["<!-- beadloom:carries=log 写日志"]);
    check_marker(
        "<!-- beadloom:duty=x roles=$0dev-->",
        &["<!-- beadloom:duty=x roles=review,dev-->"],
    );
    check_marker("<!-- beadloom:duty=x $0roles=dev -->", &[]);
    check_marker("<!-- A note\n$0-->", &[]);
    check_config("tools: [cu$0, 'claude']", &["tools: [cursor, 'claude']"]);
    check_config("tools: [$0claude]", &["tools: [claude, claude]", "tools: [cursor, claude]"]);
    check_config("tools: $0\n- claude", &[]);
    check_config("la$0tools: claude", &[]);
    check_config(
        "overlays: {suppress: [{rule: pl$0 / Rules, until: x}]}",
        &["overlays: {suppress: [{rule: Plain words / Rules, until: x}]}"],
    );
}

#[test]
fn a_lens_names_each_artifact_that_a_fragment_reaches() {
    let world = testing::world(&Fixture::new(&flow("")));
    let lenses = super::lenses(&world, &path("tpl/roles/core/_writing.md.txt"));
    let titles: Vec<_> = lenses.iter().map(|lens| &lens.command.title).collect();
    assert_eq!(titles, ["Show composed roles/dev", "Show composed roles/review"]);
}

/// Renames the duty at `$0`, and gives the names of the files that change or the refusal.
fn renamed(files: &str, name: &str) -> Result<(Vec<String>, Option<String>), String> {
    let fixture = Fixture::new(&flow(files));
    let (file, offset) = fixture.cursor();
    let renaming = crate::ide::rename(&testing::world(&fixture), file, offset, name)?;
    let names = renaming.changes.iter().map(|change| change.path().file_name().unwrap().display());
    Ok((names.map(|name| name.to_string()).collect(), renaming.warning))
}

#[test]
fn a_duty_is_renamed_in_every_fragment_to_an_id_that_beadloom_reads() {
    let files = format!(
        "{DECLARED}<!-- beadloom:carries=$0log -->\n//- ~/roles/qa.md\n<!-- beadloom:carries=log -->"
    );
    let changed = ["CLAUDE.md", "dev.md", "qa.md"].map(String::from).to_vec();
    assert_eq!(renamed(&files, "sec.log"), Ok((changed, None)));
    assert!(renamed(&files, "audit").unwrap().1.unwrap().contains("become one"));
    assert!(renamed(&files, "_log").unwrap_err().contains("cannot be"));
}

#[test]
fn a_duty_that_a_template_has_is_not_renamed() {
    let template = "//- tpl/roles/core/_writing.md.txt\n<!-- beadloom:carries=log -->";
    let files = format!("{DECLARED}<!-- beadloom:carries=$0log -->\n{template}");
    assert!(renamed(&files, "journal").unwrap_err().contains("_writing.md.txt"));
}

#[test]
fn a_rename_warns_of_a_fragment_that_cannot_be_read() {
    let fixture = Fixture::new(&flow(&format!("{DECLARED}<!-- beadloom:carries=$0log -->\n")));
    let too_large = vec![b' '; crate::model::MAX_FILE_BYTES as usize + 1];
    fixture.files.write(&path("app/.beadloom/flow/roles/review.md"), too_large);
    let (file, offset) = fixture.cursor();
    let renaming = crate::ide::rename(&testing::world(&fixture), file, offset, "journal").unwrap();
    assert!(
        renaming.warning.unwrap().starts_with("`.beadloom/flow/roles/review.md` could not be read")
    );
}
