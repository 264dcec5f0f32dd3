//! Occurrences of agents, seen through renaming them.

use super::*;
use crate::model::{Change, Fix, SymbolKind};

/// Renames the agent at the cursor in the fixture's files.
fn rename(fixture: &Fixture, new: &str) -> Result<(), String> {
    let (catalogue, (file, offset)) = (load(fixture), fixture.cursor());
    let mut found = catalogue.occurrences()[file].iter().filter(|found| found.span.touches(offset));
    let symbol = &found.find(|found| found.symbol.kind == SymbolKind::Agent).unwrap().symbol;
    let changes = catalogue.rename(&fixture.files, symbol, new)?;
    for same_file in
        changes.chunk_by(|a, b| a.path() == b.path() && matches!(b, Change::Edit { .. }))
    {
        let text = fixture.files.read(same_file[0].path()).unwrap();
        match &same_file[0] {
            Change::Move { from, to } => {
                fixture.files.remove(from);
                fixture.files.write(to, &*text);
            }
            edit => fixture
                .files
                .write(edit.path(), fixes::applied(&Fix::new("", same_file.into()), &text)),
        }
    }
    Ok(())
}

fn text(fixture: &Fixture, file: &str) -> String {
    fixture.files.read(&path(file)).unwrap().to_string()
}

#[test]
fn an_agent_is_renamed_with_its_file_in_every_form() {
    let others = format!(
        "//- bundle.yaml\nbundle: {{name: press}}\nagents: {{include: [press:tester]}}\n\
         //- agents/tester.md\n---\nmeta: {{name: tester}}\n---\n//- b.md\n{}",
        markdown::HEADINGS
    );
    let fixture =
        Fixture::new(&(bundle(&[("[collector, tester]", "[collector, tes$0ter]")]) + &others));
    rename(&fixture, "test-runner").unwrap();
    assert_eq!(text(&fixture, "a.yaml"), SOUND.replace("tester", "test-runner"));
    let steps =
        markdown::HEADINGS.replace("Tester", "Test Runner").replacen("Test Runner", "Tester", 1);
    assert_eq!(text(&fixture, "b.md"), steps);
    assert!(text(&fixture, "bundle.yaml").contains("[press:test-runner]"));
    assert!(text(&fixture, "agents/test-runner.md").contains("{name: test-runner}"));
}

#[test]
fn an_alias_is_renamed_without_the_file() {
    let aliased = |id: &str| {
        SOUND.replace("writer", id).replace(&format!("/{id}\""), &format!("/writer\", as: {id}"))
    };
    let fixture = Fixture::new(&format!(
        "{BUNDLE}//- a.yaml\n{}",
        aliased("pen").replacen("-> pen", "-> p$0en", 1)
    ));
    rename(&fixture, "quill").unwrap();
    assert_eq!(text(&fixture, "a.yaml"), aliased("quill"));
    assert!(fixture.files.is_file(&path("agents/writer.md")));
}

#[test]
fn a_name_that_is_taken_or_malformed_is_refused() {
    let fixture =
        Fixture::new(&(bundle(&[("agents/tester", "agents/tes$0ter")]) + "//- agents/spare.md\n"));
    for new in ["Writer", "spare", "a b", "../x", "self", ""] {
        assert!(rename(&fixture, new).is_err(), "{new}");
    }
}
