//! What the index works out, and how little of it an edit disturbs.

use std::collections::{BTreeMap, BTreeSet};

use super::{Client, item, name, project};
use crate::requirements::graph::LOCAL;
use crate::testing::{for_each_seed, path};

/// Whether each item is a root, and its links by target and type.
type Sketch = BTreeMap<u8, (bool, Vec<(u8, &'static str)>)>;

/// The items that one or more links of these types lead to.
fn reached(sketch: &Sketch, start: u8, kinds: &[&str]) -> BTreeSet<u8> {
    let (mut seen, mut pending) = (BTreeSet::new(), vec![start]);
    while let Some(next) = pending.pop() {
        let links = sketch[&next].1.iter();
        let followed = links.filter(|(to, kind)| kinds.contains(kind) && sketch.contains_key(to));
        pending.extend(followed.map(|&(to, _)| to).filter(|&to| seen.insert(to)));
    }
    seen
}

fn file_of(number: u8) -> String {
    format!("app/sr/SR-{number}.yml")
}

fn check_marked(client: &Client, code: &str, sketch: &Sketch, is_expected: impl Fn(u8) -> bool) {
    let marked =
        client.held.iter().filter(|(_, all)| all.iter().any(|(_, one)| one.rule.code == code));
    let found: Vec<_> = marked.map(|(file, _)| name(file)).collect();
    let expected: Vec<_> =
        sketch.keys().copied().filter(|&n| is_expected(n)).map(file_of).collect();
    assert_eq!(found, expected, "{code} in {sketch:?}");
}

#[test]
fn grounding_and_cycles_equal_a_naive_search_after_every_change() {
    for_each_seed(20, |mut rng| {
        let (mut client, mut sketch) = (Client::new(&[project("app", "", &[])]), Sketch::new());
        for _ in 0..120 {
            let number = rng.u8(10..22);
            let kinds = ["implements", "implements", "implements", "refines", "relates"];
            let links: Vec<_> =
                (0..rng.u8(..4)).map(|_| (rng.u8(10..22), kinds[rng.usize(..5)])).collect();
            let (kind, is_root) = if rng.u8(..8) == 0 { ("intent", true) } else { ("req", false) };
            let written =
                links.iter().map(|(to, kind)| format!("- {{target: SR-{to}, type: {kind}}}\n"));
            let text =
                format!("uid: SR-{number}\ntype: {kind}\nlinks:\n{}", written.collect::<String>());
            client.write(&file_of(number), text);
            sketch.insert(number, (is_root, links));
            if rng.u8(..6) == 0 {
                let gone = rng.u8(10..22);
                client.remove(&file_of(gone));
                sketch.remove(&gone);
            }
            client.refresh();
            check_marked(&client, "orphan", &sketch, |n| {
                !reached(&sketch, n, &["implements"]).iter().chain([&n]).any(|at| sketch[at].0)
            });
            check_marked(&client, "grounding-cycle", &sketch, |n| {
                reached(&sketch, n, &["implements", "refines"]).contains(&n)
            });
        }
    });
}

/// `SR-2` implements `SR-1`, and `SR-3` and then `SR-4` rest on it. `SR-5` cites it with a stamp and
/// `SR-6` without; both, like `SR-7`, are grounded elsewhere.
fn family() -> Client {
    let files = [
        (2, "SR-1", ""),
        (3, "SR-2", ""),
        (4, "SR-3", ""),
        (5, "INT-1", "- {target: SR-2, stamp: old}"),
        (6, "INT-1", "- {target: SR-2}"),
        (7, "INT-1", ""),
    ];
    let written = files.map(|(n, parent, more)| {
        format!("//- {}\n{}{more}\n", file_of(n), item(&format!("SR-{n}"), parent))
    });
    Client::new(&[project("app", "", &[]), written.concat()])
}

/// Requires an edit of `SR-2` to have exactly these items judged again.
#[track_caller]
fn check_rejudged(old: &str, new: &str, expected: &[u8]) {
    let mut client = family();
    client.edit(&file_of(2), old, new);
    let mut stale = client.refresh();
    // Some of the project's own findings rest on which statuses are in use.
    stale.retain(|file| !new.contains("status") || file.contains("SR-"));
    assert_eq!(stale, expected.iter().copied().map(file_of).collect());
}

#[test]
fn an_edit_has_only_those_judged_again_who_can_see_it() {
    // A stamped link's finding would point at the text, wherever that now is.
    check_rejudged("uid", "# Every span moves.\ntitle: New\nuid", &[2, 5]);
    check_rejudged("type: req", "type: req\nstatus: approved", &[2]);
    check_rejudged("type: req", "type: req\ntext: New", &[2, 5]);
    check_rejudged("target: SR-1", "target: SR-7", &[1, 2, 7]);
    check_rejudged("type: req", "type: test", &[2, 3, 5, 6]);
    check_rejudged(
        "type: req",
        "type: req\nstatus: deleted\ndeleted: {outright: true}",
        &[2, 3, 5, 6],
    );
    check_rejudged("type: implements", "type: relates", &[1, 2, 3, 4]);
}

#[test]
fn a_change_of_configuration_judges_the_project_again_without_parsing_its_items() {
    let mut client = family();
    let parsed = |client: &Client| {
        let graph = &client.world.requirements().project(&path("app")).unwrap().graph;
        graph.find(LOCAL, "SR-7").unwrap().item.clone()
    };
    let before = parsed(&client);
    client.edit("app/throughline.toml", "\"draft\"", "\"new\"");
    assert!(client.refresh().contains(&file_of(7)));
    assert!(std::sync::Arc::ptr_eq(&before, &parsed(&client)));
}

#[test]
fn a_comment_in_the_configuration_or_a_plain_folder_disturbs_no_item() {
    let mut client = Client::new(&[project("app", "", &[])]);
    client.edit("app/throughline.toml", "[project]", "# Ours\n[project]");
    client.write("app/build/deep/log", "");
    let stale = Vec::from_iter(client.refresh());
    assert_eq!(stale, ["app/int/.register.yml", "app/sr/.register.yml", "app/throughline.toml"]);
    client.edit("app/throughline.toml", "root_types = [\"intent\"]", "root_types = [\"req\"]");
    assert!(client.refresh().contains("app/sr/SR-1.yml"));
}

#[test]
fn a_register_is_seen_when_it_comes_into_a_plain_folder() {
    let mut client = Client::new(&[project("app", "", &[])]);
    client.write("app/build/deep/log", "");
    client.expect(&[]);
    client.write("app/build/deep/.register.yml", "prefix: TS\n");
    client.write("app/build/deep/TS-1.yml", "uid: TS-1\ntype: req\n");
    client.expect(&["app/build/deep/TS-1.yml error orphan `TS-1`"]);
    client.remove("app/build");
    client.expect(&[]);
}
