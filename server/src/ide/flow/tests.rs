use crate::flow::tests::BASE;
use crate::ide::testing;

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
    let expected = "\
**Duty** `log`, declared in `.beadloom/flow/claude/CLAUDE.md:1`

- Owed by: `dev`, `review`
- Told by `.beadloom/flow/roles/dev.md:2`: `dev`
- **Not told**: `review`
- **No such role**: `qa`

`.beadloom/flow/roles/dev.md:2`
````markdown
Keep a ```log``` <img>.
````";
    assert_eq!(testing::hover(&flow(files)), expected);
}
