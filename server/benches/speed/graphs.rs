//! Generated projects. `app` holds seven tenths of the items, and borrows the rest from `std`.

use sha2::{Digest, Sha256};

use crate::prose::{Prose, folded};
use crate::support::Sandbox;

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    /// Four levels, each item under one of many parents.
    Wide,
    /// The requirements form one chain.
    Deep,
    /// Every requirement is under the same parent.
    Hub,
    /// As wide, with a dangling citation in every requirement.
    Failing,
    /// As wide, saved with CRLF.
    Crlf,
    /// As wide, with a long rationale in every item.
    Long,
}

/// Each register's prefix, type and share in percent. Each is grounded in the one before.
const REGISTERS: [(&str, &str, usize); 4] =
    [("INT", "intent", 1), ("UR", "need", 1), ("SR", "requirement", 55), ("TEST", "test", 43)];

pub const SCHEMA: &str = r#"[project]
format_version = 4
[grounding]
root_types = ["intent"]
ground_link_types = ["implements"]
[links]
types = ["implements", "satisfies"]
[status]
values = ["draft", "approved"]
roles = { initial = "draft" }
"#;

pub fn generate(shape: Shape, size: usize) -> Sandbox {
    let sandbox = Sandbox::new("//- .gitignore\n.*\n!.register.yml\n");
    sandbox.write("std/throughline.toml", SCHEMA);
    sandbox.write(
        "app/throughline.toml",
        format!("{SCHEMA}[[sources]]\nnamespace = \"std\"\npath = \"../std\"\n"),
    );
    let style = if matches!(shape, Shape::Crlf | Shape::Long) { shape } else { Shape::Wide };
    let stamps = write_items(&sandbox, "std", size * 3 / 10, style, &[]);
    write_items(&sandbox, "app", size * 7 / 10, shape, &stamps);
    sandbox
}

/// Every requirement cites one of `stamps`. Gives the stamps of this project's own requirements.
fn write_items(
    sandbox: &Sandbox,
    project: &str,
    size: usize,
    shape: Shape,
    stamps: &[String],
) -> Vec<String> {
    let mut prose = Prose::new(size as u64);
    let (mut own_stamps, mut above) = (Vec::new(), None);
    for (prefix, kind, share) in REGISTERS {
        let (folder, count) = (format!("{project}/{}", prefix.to_lowercase()), size * share / 100);
        sandbox.write(&format!("{folder}/.register.yml"), format!("prefix: {prefix}\n"));
        for index in 0..count {
            let (uid, text) = (format!("{prefix}-{}", index + 1), prose.sentence(40));
            let mut item = format!("uid: {uid}\ntype: {kind}\nstatus: approved\n");
            item += &(folded("title", &prose.sentence(7)) + &folded("text", &text));
            if shape == Shape::Long {
                item += &folded("rationale", &prose.sentence(160));
            }
            let (chapter, section) = (index / 100 + 1, index / 10 % 10 + 1);
            item += &format!(
                "attrs:\n  source_ref: V{chapter}.{section}.{}\n  level: 2\n",
                index % 10 + 1
            );
            let parent =
                above.map(|(parents, parent_count): (&str, usize)| match (prefix, shape) {
                    ("SR", Shape::Deep) if index > 0 => format!("SR-{index}"),
                    ("SR", Shape::Hub) => "UR-1".to_owned(),
                    _ => format!("{parents}-{}", index % parent_count + 1),
                });
            item.extend(
                parent.map(|parent| format!("links:\n- target: {parent}\n  type: implements\n")),
            );
            if prefix == "SR" {
                let cited =
                    index.checked_rem(stamps.len()).map(|cited| (cited + 1, &stamps[cited]));
                let slip = if shape == Shape::Failing { "00000" } else { "" };
                item.extend(cited.map(|(number, stamp)| {
                    format!(
                        "- target: std:SR-{number}{slip}\n  type: satisfies\n  stamp: {stamp}\n"
                    )
                }));
                let pairs = format!(
                    "uid\x1f{uid}\x1etype\x1f{kind}\x1etext\x1f{text}\x1enormative\x1fTrue\x1ederived\x1fFalse"
                );
                own_stamps.push(
                    Sha256::digest(pairs)
                        .iter()
                        .fold("sha256:".to_owned(), |hex, byte| format!("{hex}{byte:02x}")),
                );
            }
            let ending = if shape == Shape::Crlf { "\r\n" } else { "\n" };
            sandbox.write(&format!("{folder}/{uid}.yml"), item.replace('\n', ending));
        }
        above = Some((prefix, count));
    }
    own_stamps
}

/// A project of one intent, and requirements under it that each have these further links.
pub fn write_flat(
    sandbox: &Sandbox,
    project: &str,
    size: usize,
    seed: u64,
    links: impl Fn(usize) -> String,
) {
    let mut prose = Prose::new(seed);
    sandbox.write(&format!("{project}/throughline.toml"), SCHEMA);
    sandbox.write(&format!("{project}/int/.register.yml"), "prefix: INT\n");
    sandbox
        .write(&format!("{project}/int/INT-1.yml"), "uid: INT-1\ntype: intent\nstatus: approved\n");
    sandbox.write(&format!("{project}/sr/.register.yml"), "prefix: SR\n");
    for number in 1..=size {
        let (text, links) = (folded("text", &prose.sentence(40)), links(number));
        let item = format!(
            "uid: SR-{number}\ntype: requirement\nstatus: approved\n{text}links:\n- target: INT-1\n  type: implements\n{links}"
        );
        sandbox.write(&format!("{project}/sr/SR-{number}.yml"), item);
    }
}

/// Changes every item, so that each stamp is spoilt and each test has an unknown status.
pub fn reword_all(sandbox: &Sandbox) {
    for file in ignore::Walk::new(&sandbox.root)
        .flatten()
        .filter(|file| file.path().extension().is_some_and(|kind| kind == "yml"))
    {
        let text = std::fs::read_to_string(file.path()).unwrap();
        std::fs::write(
            file.path(),
            text.replace("text: ", "text: now ")
                .replace("test\nstatus: approved", "test\nstatus: done"),
        )
        .unwrap();
    }
}
