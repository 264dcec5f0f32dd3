//! Random typing in the demo's flow, composition and beads: no editor feature panics, every span
//! is in its text, and the findings are those of a fresh start.

use std::path::{Path, PathBuf};

use fastrand::Rng;

use super::fuzz::{mangled, with_input};
use super::spans::{check_features, check_findings};
use super::{Client, generate};
use crate::load::Disk;
use crate::model::{FileKind, Files};
use crate::testing::{Memory, for_each_seed, path};

const EDITED: [&str; 11] = [
    ".beadloom/flow.yml",
    ".beadloom/flow/claude/CLAUDE.md",
    ".beadloom/flow/roles/dev.md",
    ".claude/agents/dev.md",
    ".claude/CLAUDE.md",
    "templates/roles/core/_landing.md.txt",
    "refunds/answer.idd.yaml",
    "refunds/bundle.yaml",
    "refunds/agents/reply-writer.md",
    "refunds/.beads/issues.jsonl",
    "refunds/plan.md",
];

/// Pieces that mean something in those files, between bars.
const PIECES: &str = "<!-- beadloom:|<!-- beadloom:duty=|<!-- beadloom:carries=a| roles=|dev,| -->|```\n\
    |<!-- beadloom:auto-start project-info -->\n|<!-- beadloom:auto-end -->|\nlanguage: ru\n\
    |\noverlays:\n  suppress:\n  - {rule: é, reason: b, until: 2020-01-01}\n| -> |→|.output.|.input.\
    |@agents/|after: [|probe: |probe: refunds-";

pub(super) fn demo() -> Memory {
    let (disk, copy) = (Disk::default(), Memory::default());
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("server/demo");
    let mut waiting = vec![PathBuf::new()];
    while let Some(folder) = waiting.pop() {
        for entry in disk.list(&source.join(&folder)).unwrap().0 {
            let name = folder.join(entry.name);
            if entry.kind == FileKind::Folder {
                waiting.push(name);
            } else {
                let text = disk.read(&source.join(&name)).unwrap();
                copy.write(&path("app").join(name), text.as_bytes());
            }
        }
    }
    write_generated_files(&copy);
    copy
}

fn write_generated_files(disk: &Memory) {
    let client = Client::over(disk.clone(), &["app"]);
    let flow = client.world.flows().next().unwrap();
    let plan = flow.repairs().unwrap();
    plan.writes.iter().for_each(|(file, text)| disk.write(&file.path, text.as_str()));
    let (manifest, text) = flow.manifest_with(plan.digests).unwrap();
    disk.write(manifest, text);
}

/// The text with a piece typed into it, and the cursor after that piece.
fn typed(rng: &mut Rng, text: &str) -> (String, usize) {
    let mut text = if rng.bool() { mangled(rng, text) } else { text.to_owned() };
    let at = text.floor_char_boundary(rng.usize(..=text.len()));
    let piece = generate::pick(rng, &PIECES.split('|').collect::<Vec<_>>());
    text.insert_str(at, piece);
    (text, at + piece.len())
}

#[test]
fn typing_in_flows_compositions_and_beads_is_survived() {
    for_each_seed(4, |mut rng| {
        let mut client = Client::over(demo(), &["app"]);
        let mut fresh = Client::unsettled(client.disk.clone(), &["app"]);
        for _ in 0..40 {
            let file = path("app").join(generate::pick(&mut rng, &EDITED));
            let (text, cursor) = typed(&mut rng, &client.world.text(&file));
            let elsewhere = text.floor_char_boundary(rng.usize(..=text.len()));
            fresh.world.set_buffer(&file, Some(text.as_str().into()));
            with_input(&text, || {
                client.world.set_buffer(&file, Some(text.as_str().into()));
                client.refresh();
                check_findings(&client);
                check_features(&client.world, &file, cursor);
                check_features(&client.world, &file, elsewhere);
            });
        }
        fresh.refresh();
        assert_eq!(client.held, fresh.held);
    });
}
