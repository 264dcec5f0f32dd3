//! When any one read fails, the result is unchanged or says so, and nothing is written from it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::fuzz_demo::demo;
use super::{Client, generate, name, project, source};
use crate::model::{Change, RuleKind};
use crate::requirements::codes::STALE_REGION;
use crate::testing::{Fixture, Memory, ROOT, for_each_seed, path};

/// All that a user would see of a workspace, or get written into it.
#[derive(Debug, PartialEq)]
struct Outcome {
    findings: BTreeSet<String>,
    /// The refusals and the notes.
    caveats: BTreeSet<String>,
    /// What `docs` and `compose --write` would write, by file.
    writes: BTreeMap<PathBuf, String>,
}

impl Outcome {
    fn of(disk: Memory) -> Self {
        let Client { world, held, .. } = Client::over(disk, &["app"]);
        let notes = world.notes().into_iter();
        let mut caveats: BTreeSet<_> =
            notes.map(|(root, note)| format!("{root:?} {note}")).collect();
        let (mut findings, mut writes) = (BTreeSet::new(), BTreeMap::<_, String>::new());
        for (file, found) in &held {
            for (_, finding) in found {
                let shown = format!("{} {} {}", name(file), finding.rule.code, finding.message);
                let is_refusal = finding.rule.kind == RuleKind::Refusal;
                if is_refusal { &mut caveats } else { &mut findings }.insert(shown);
                let refresh = finding.fixes.iter().filter(|_| finding.rule == STALE_REGION);
                for change in refresh.flat_map(|fix| &fix.changes) {
                    if let Change::Edit { edit, .. } = change {
                        *writes.entry(file.clone()).or_default() += &edit.text;
                    }
                }
            }
        }
        for plan in world.flows().filter_map(|flow| flow.repairs().ok()) {
            writes.extend(plan.writes.into_iter().map(|(file, text)| (file.path.clone(), text)));
        }
        Self { findings, caveats, writes }
    }
}

/// Takes away the right to read each file and each folder in turn.
fn check_each_failure(disk: &Memory) {
    let sound = Outcome::of(disk.clone());
    let files = disk.below(Path::new(ROOT));
    let is_inside = |above: &&Path| above.starts_with(ROOT) && *above != Path::new(ROOT);
    let paths: BTreeSet<_> =
        files.iter().flat_map(|file| file.ancestors().filter(is_inside)).collect();
    for denied in paths {
        let outcome = Outcome::of(disk.denying(denied));
        let says_so = !outcome.caveats.is_subset(&sound.caveats);
        assert!(says_so || outcome == sound, "without {denied:?}: {outcome:#?}\nis not {sound:#?}");
        for (file, text) in &outcome.writes {
            assert_eq!(Some(text), sound.writes.get(file), "without {denied:?}, in {file:?}");
        }
    }
}

#[test]
fn no_failed_read_goes_unsaid_in_generated_projects() {
    for_each_seed(4, |mut rng| {
        let published = "[docs]\npaths = [\"docs/**/*.md\"]\n";
        let app = project("app", &(source("std", "std") + published), &["std:SR-1"]);
        let disk = Fixture::new(&(app + &project("std", "", &[]))).files;
        disk.write(&path("app/docs/deep/all.md"), "<!-- tl:table -->\n<!-- tl:end -->\n");
        disk.write(&path("app/docs/a.md"), generate::document(&mut rng));
        disk.write(&path("app/notes/b.md"), "See std:SR-9.");
        for file in ["app/sr/SR-2", "app/int/INT-2", "std/sr/SR-3"] {
            let uid = file.rsplit('/').next().unwrap();
            disk.write(&path(&format!("{file}.yml")), generate::item(&mut rng, uid, &|_| None));
        }
        check_each_failure(&disk);
    });
}

#[test]
fn no_failed_read_goes_unsaid_in_the_demo() {
    let disk = demo();
    // With a stale file, there is something to write.
    disk.write(&path("app/.beadloom/flow/roles/dev.md"), "Keep a log.\n");
    check_each_failure(&disk);
}

#[test]
fn a_register_that_cannot_be_read_blames_nothing_else() {
    let disk = Fixture::new(&project("app", "", &["SR-9"])).files;
    let unreadable = "app/throughline.toml error unreadable ``";
    Client::over(disk.denying(&path("app/sr")), &["app"]).expect(&[unreadable]);
    let dangling = "app/sr/SR-1.yml error dangling-link `SR-9`";
    Client::over(disk.denying(&path("app/int")), &["app"]).expect(&[dangling, unreadable]);
}

#[test]
fn a_suppression_expires_while_the_workspace_is_open() {
    let mut client = Client::over(demo(), &["app"]);
    let rule = "\noverlays:\n  suppress:\n  - {rule: a, reason: b, until: 2030-01-01}\n";
    let config = client.world.text(&path("app/.beadloom/flow.yml")).to_string();
    client.write("app/.beadloom/flow.yml", config + rule);
    let mut is_expired_on = |year| {
        client.world.set_today(jiff::civil::date(year, 6, 1));
        client.refresh();
        client.held.values().flatten().any(|(_, finding)| finding.rule.code.contains("expired"))
    };
    assert_eq!([is_expired_on(2029), is_expired_on(2030)], [false, true]);
}
