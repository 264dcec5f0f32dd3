//! Compositions in, findings and plans out. Each rule's plain case is on its page in `docs/rules`.

mod agents;
mod fixes;
mod fuzz;
mod markdown;
mod merge;
mod recipes;
mod rename;
mod structured;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Catalogue, Config, Source, is_bundle_file, kind_of};
use crate::model::{Files, Preferences, Settings, slashed};
use crate::testing::{Fixture, ROOT, path};

const SOUND: &str = r#"composition:
  name: release
  intent:
    goal: Publish accurate release notes
    success_criteria: [every change is listed]
    scope_in: [changes, notes]
    scope_out: [marketing]
    values: [accuracy over speed]
  triggers:
    - {activation: a tag is pushed, confirmation: human}
  agents:
    - ref: "@agents/collector"
    - ref: "@agents/tester"
    - {ref: "@agents/writer", role: author}
  context_flows:
    - collector.output.changes -> writer.input.changes
  behaviors:
    composition: [cite commits, {tone: plain}]
  sequence:
    - parallel: [collector, tester]
    - after: "[collector, tester] -> writer"
"#;

const BUNDLE: &str = "
//- bundle.yaml
bundle: {name: press}
//- agents/collector.md
//- agents/tester.md
//- agents/writer.md
";

fn load(fixture: &Fixture) -> Catalogue {
    let files = &fixture.files;
    let config = Arc::new(Config::read(&Preferences::read(files, &path("flowline.toml"), &[])));
    let source = |path: &PathBuf| {
        let kind = kind_of(files, path)?;
        Some(Source { path: path.clone(), kind, workspace: ROOT.into(), config: config.clone() })
    };
    let mut all = files.below(Path::new(ROOT));
    let sources: Vec<_> = all.iter().filter_map(source).collect();
    all.retain(|path| is_bundle_file(path));
    Catalogue::load(files, &Settings::default(), &sources, &all, &[ROOT.into()])
}

/// Each finding as its file, its code and the first line of what it underlines.
fn findings(fixture: &str) -> Vec<(String, String)> {
    let fixture = Fixture::new(fixture);
    let (catalogue, mut found) = (load(&fixture), Vec::new());
    for (path, _) in catalogue.documents() {
        let text = fixture.files.read(path).unwrap_or_default();
        for finding in catalogue.findings(path) {
            let marked = finding.span.of(&text).lines().next().unwrap_or_default();
            found.push((slashed(path, Path::new(ROOT)), format!("{} {marked}", finding.rule.code)));
        }
    }
    found
}

#[track_caller]
fn check(fixture: &str, expected: &[&str]) {
    assert_eq!(findings(fixture).into_iter().map(|(_, found)| found).collect::<Vec<_>>(), expected);
}

#[track_caller]
fn changed(text: &str, changes: &[(&str, &str)]) -> String {
    changes.iter().fold(text.to_owned(), |text, (old, new)| {
        assert!(text.contains(old), "no `{old}` to change");
        text.replacen(old, new, 1)
    })
}

/// The sound bundle, with changes to its composition.
#[track_caller]
fn bundle(changes: &[(&str, &str)]) -> String {
    format!("{BUNDLE}//- a.yaml\n{}", changed(SOUND, changes))
}

#[track_caller]
fn check_change(old: &str, new: &str, expected: &[&str]) {
    check(&bundle(&[(old, new)]), expected);
}

fn plan(fixture: &str, files: &[&str]) -> serde_json::Value {
    let paths: Vec<_> = files.iter().map(|file| path(file)).collect();
    serde_json::to_value(load(&Fixture::new(fixture)).plan(&paths).compositions).unwrap()
}
