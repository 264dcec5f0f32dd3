//! Load order, and what merging replaces.

use serde_json::json;

use super::*;

const OTHER: [(&str, &str); 2] = [("name: release", "name: other"), ("Publish", "Draft")];

/// `app` includes `base`. Both find their agents in the workspace.
fn bundles(includes: &str, changes: &[(&str, &str)]) -> String {
    let later = changed(SOUND, changes);
    format!(
        "{BUNDLE}//- base/bundle.yaml\n//- base/a.yaml\n{SOUND}//- app/bundle.yaml\nincludes: {includes}\n//- app/a.yaml\n{later}"
    )
}

#[track_caller]
fn check_merge(changes: &[(&str, &str)], expected: &[&str]) {
    let found = findings(&bundles("[../base]", changes));
    let expected: Vec<_> =
        expected.iter().map(|e| ("app/a.yaml".to_owned(), (*e).to_owned())).collect();
    assert_eq!(found, expected);
}

#[test]
fn unrelated_bundles_are_never_merged() {
    check(&bundles("[]", &[]), &[]);
}

#[test]
fn a_replaced_composition_is_reported_once() {
    check_merge(&[("human", "auto"), ("plain", "warm")], &["composition-overridden release"]);
}

#[test]
fn intents_are_the_same_by_name_or_else_by_goal() {
    check_merge(&[OTHER[0]], &["intent-overridden Publish accurate release notes"]);
    check_merge(&[OTHER[0], ("    goal", "    name: notes\n    goal")], &[]);
}

#[test]
fn triggers_and_behaviours_conflict_only_between_bundles() {
    let changes = [OTHER[0], OTHER[1], ("human", "auto"), ("plain", "warm")];
    check_merge(&changes, &["trigger-conflict auto", "behavior-conflict tone: warm"]);
    check(&format!("{}//- b.yaml\n{}", bundle(&[]), changed(SOUND, &changes)), &[]);
    check_merge(&[OTHER[0], OTHER[1], ("human", "auto, condition: on main")], &[]);
}

#[test]
fn a_bundle_without_compositions_still_merges_what_it_includes() {
    let fixture = bundles("[]", &[]).replace("bundle: {name: press}", "includes: [app, base, app]");
    assert_eq!(
        findings(&fixture),
        [("base/a.yaml".into(), "composition-overridden release".into())]
    );
}

#[test]
fn a_warning_links_to_the_entry_that_lost() {
    let found = load(&Fixture::new(&bundles("[../base]", &[]))).findings(&path("app/a.yaml"));
    let (lost, _) = &found[0].related[0];
    assert_eq!((&lost.path, lost.span.of(SOUND)), (&path("base/a.yaml"), "release"));
}

#[test]
fn in_a_plan_the_later_file_wins() {
    let fixture = bundles("[]", &[OTHER[0], OTHER[1], ("human", "auto"), ("plain", "warm")]);
    let first = &plan(&fixture, &["base/a.yaml", "app/a.yaml"])[0];
    assert_eq!(first["triggers"][0]["confirmation"], "auto");
    assert_eq!(
        first["agents"]["tester"]["behaviors"][1],
        json!({"behavior": "tone: warm", "level": "composition"})
    );
    let replaced = plan(&bundles("[]", &[("Publish", "Draft")]), &["app/a.yaml", "base/a.yaml"]);
    assert_eq!(replaced.as_array().unwrap().len(), 1);
    assert_eq!(replaced[0]["goal"], "Publish accurate release notes");
}
