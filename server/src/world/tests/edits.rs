//! Every completion, fix and rename, once applied, changes only what it names and leaves the file
//! parsing.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use fastrand::Rng;

use super::fuzz_demo::demo;
use super::generate::{self, UIDS, pick};
use super::restyle::{self, BYSTANDERS};
use super::{CONFIG, Client, source};
use crate::ide;
use crate::model::{
    Action, Applicability, Change, Completion, CompletionKind, Completions, Files, Fix, SymbolKind,
};
use crate::syntax::{Node, json, toml, yaml};
use crate::testing::{Memory, ROOT, for_each_seed, path};
use crate::text::{Span, TextEdit, expanded_snippet, line_at, line_ending, with_lf};
use crate::world::World;

const CURSORS_PER_FILE: usize = 150;
const ITEMS_PER_CURSOR: usize = 4;

/// Names that need quotes or escapes in one style or another.
const AWKWARD: &str = r#""won't do", "nice to have", "no", "1.10", "a, b", "see: #1", "重要""#;
/// Those names, their starts and their misspellings.
const TYPED: [&str; 13] = [
    "won't do",
    "wont do",
    "w",
    "nice to have",
    "nice to hav",
    "no",
    "noo",
    "1.1",
    "a b",
    "see #1",
    "重",
    "draft",
    "implemnts",
];

/// What may be written in prose, with `@` for the text that follows it.
const PROSE: [&str; 14] = [
    "See std:@",
    "旁观std:SR-@",
    "See std:SR-2, std:SR-9 @",
    "<!--tl:item SR-1-->\n<!-- tl:end -->@",
    "<!-- tl:table type == 'req' and attrs['level'] == 'no' -->\n<!--tl:end-->",
    "<!-- tl:matrix outgoing:implements -->\n<!-- tl:end -->",
    "probe: @",
    "probe: refunds-p旁观",
    "<!--beadloom:carries=clean-->@",
    "<!-- beadloom:carries=@",
    "<!-- beadloom:duty=log roles=dev,reveiw-->\n@",
    "<!-- beadloom:duty=log -->@",
    "<!-- beadloom: carries=log --> @",
    "<!-- @\n-->",
];

const COMPOSITION: &str = r#"{"agents": [{"name": "order-finder", "role": "bystander"}, {"name": "reply"}],
 "trigger": {"activation": "旁观", "confirmation": "humn"}, "behaviors": []}"#;

fn prose(rng: &mut Rng) -> String {
    let paragraph = |_| pick(rng, &PROSE).replace('@', pick(rng, &BYSTANDERS)) + "\n\n";
    (0..5).map(paragraph).collect()
}

/// The text with a letter lost from a few words, so that there is something to fix and to complete.
fn with_slips(rng: &mut Rng, text: &str) -> String {
    let mut slip = |word: &str| match word.char_indices().nth(2) {
        Some((at, 'a'..='z')) if rng.u8(..30) == 0 && !word.contains(BYSTANDERS[0]) => {
            [&word[..at], &word[at + 1..]].concat()
        }
        _ => word.to_owned(),
    };
    text.split_inclusive([' ', '\n']).map(&mut slip).collect()
}

fn item(rng: &mut Rng, uid: &str) -> String {
    let [status, level, kind] = [(); 3].map(|()| toml::quoted(pick(rng, &TYPED)));
    let link = format!("- {{target: {}, type: {kind}}}\n", pick(rng, &UIDS));
    let mut text = generate::item(rng, uid, &|_| Some("old".to_owned())) + &link;
    let prose = toml::quoted(&pick(rng, &PROSE[..3]).replace('@', BYSTANDERS[0]));
    for (key, value) in
        [("status", status), ("attrs", format!("{{level: {level}}}")), ("rationale", prose)]
    {
        if !text.contains(&format!("\n{key}:")) {
            text += &format!("{key}: {value}\n");
        }
    }
    text
}

fn config(rng: &mut Rng) -> String {
    let roots = pick(rng, &["[\"intent\"]", "[\"intent\"]", "\"intent\""]);
    let vocabularies = CONFIG
        .replace("delivery_roots = [\"intent\"]", &format!("delivery_roots = {roots}"))
        .replace("\"relates\"", &format!("\"relates\", {AWKWARD}"))
        .replace("\"approved\"", &format!("\"approved\", {AWKWARD}"));
    format!(
        "{vocabularies}[types.req]\nattrs.level = {{ type = \"enum\", values = [{AWKWARD}, 3] }}\n\
         [transitions]\ndraft = [\"approved\", \"{}\"]\n[docs]\npaths = [\"*.md\"]\n\
         [rules]\norphan = \"warning\"\n\
         [[rules.coverage]]\nfilter = \"{}\"\nneeds = \"incoming:relates\"\n{}",
        if rng.u8(..3) == 0 { pick(rng, &TYPED) } else { "no" },
        pick(rng, &generate::FILTERS),
        source("std", "std"),
    )
}

/// The demo's flow, composition and beads, beside a generated project and its source. Returns the
/// files that were varied.
fn lay_out(rng: &mut Rng, disk: &Memory) -> Vec<PathBuf> {
    let read = |name: &str| disk.read(&path("app").join(name)).unwrap().to_string();
    let mut files = vec![("own/throughline.toml".to_owned(), config(rng))];
    disk.write(&path("app/std/throughline.toml"), CONFIG);
    for project in ["own", "std"] {
        for uid in &UIDS[..5] {
            let prefix = uid.split('-').next().unwrap();
            disk.write(
                &path(&format!("app/{project}/{prefix}/.register.yml")),
                format!("prefix: {prefix}\n"),
            );
            let name = format!("{project}/{prefix}/{uid}.yml");
            match project {
                "own" => files.push((name, item(rng, uid))),
                _ => disk.write(&path("app").join(name), format!("uid: {uid}\ntype: req\n")),
            }
        }
    }
    let suppression = "overlays: {suppress: [{rule: Dev / L, reason: bystander, until: 旁观}]}\n";
    files.push((
        ".beadloom/flow.yml".into(),
        read(".beadloom/flow.yml") + if rng.bool() { suppression } else { "" },
    ));
    files.push(("refunds/answer.idd.yaml".into(), read("refunds/answer.idd.yaml")));
    files.push(("refunds/more.idd.json".into(), COMPOSITION.to_owned()));
    files.push((
        "refunds/more.idd.md".into(),
        "## Agents\n- order-finder bystander\n- reply-writer (旁观)\n\n## Sequence\norder-finder旁观 first\n"
            .into(),
    ));
    files
        .push((".claude/agents/review.md".into(), read(".claude/agents/review.md") + "By hand.\n"));
    for name in ["own/spec.md", "refunds/plan.md", ".beadloom/flow/roles/dev.md"] {
        files.push((name.into(), prose(rng)));
    }
    let write = |(name, text): (String, String)| {
        let file = path("app").join(name);
        let slipped = Some(with_slips(rng, &text)).filter(|_| rng.bool()).unwrap_or(text);
        let text = match extension(&file) {
            "yml" | "yaml" => restyle::as_yaml(rng, &slipped),
            "toml" => restyle::as_toml(rng, &slipped),
            _ => slipped,
        };
        disk.write(&file, restyle::as_saved(rng, &text));
        file
    };
    files.into_iter().map(write).collect()
}

fn extension(file: &Path) -> &str {
    file.extension().and_then(|extension| extension.to_str()).unwrap_or_default()
}

/// The keys and values of a file in order, or why it does not parse. Prose has none.
fn scalars(file: &Path, text: &str) -> Result<Vec<Node>, String> {
    fn collect(node: &Node, found: &mut Vec<Node>) {
        found.extend((!node.is_collection()).then(|| node.clone()));
        let parts = node.entries().iter().flat_map(|entry| [&entry.key, &entry.value]);
        parts.chain(node.items()).for_each(|part| collect(part, found));
    }
    let (root, error) = match extension(file) {
        "yml" | "yaml" => {
            let parsed = yaml::parse(text);
            (parsed.root, parsed.error)
        }
        "toml" => {
            let parsed = toml::parse(text);
            (parsed.root, parsed.error)
        }
        "json" => {
            let parsed = json::parse(text);
            (parsed.root, parsed.error)
        }
        _ => return Ok(Vec::new()),
    };
    let mut found = Vec::new();
    collect(&root, &mut found);
    error.map_or(Ok(found), |error| Err(error.message))
}

/// A file before and after an offer was taken.
struct Outcome<'a> {
    offer: String,
    file: &'a Path,
    old: &'a str,
    new: String,
}

impl Outcome<'_> {
    #[track_caller]
    fn require(&self, holds: bool, what: &str) {
        let diff = || similar::TextDiff::from_lines(self.old, &self.new).unified_diff().to_string();
        assert!(holds, "{} in {} {what}:\n{}", self.offer, self.file.display(), diff());
    }

    /// Requires that the file parses, and keeps its line ends and its bystanders from `offset` on.
    #[track_caller]
    fn require_unharmed(&self, offset: usize) {
        let error = scalars(self.file, &self.new).err();
        self.require(error.is_none(), &format!("does not parse ({error:?})"));
        let ends = with_lf(&self.new).replace('\n', line_ending(self.old));
        self.require(ends == self.new, "mixes line ends");
        for word in BYSTANDERS.into_iter().chain(["-->"]) {
            let shared = self.old.bytes().zip(self.new.bytes()).take_while(|(a, b)| a == b).count();
            let kept =
                self.new[self.new.floor_char_boundary(shared.min(offset))..].matches(word).count();
            self.require(
                kept >= self.old[offset..].matches(word).count(),
                &format!("loses `{word}`"),
            );
        }
    }

    /// The keys and values that went, and those that came.
    fn difference(&self) -> [Vec<Node>; 2] {
        let [mut old, mut new] =
            [self.old, &self.new].map(|text| scalars(self.file, text).unwrap());
        let same = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
        (old, new) = (old.split_off(same), new.split_off(same));
        while !old.is_empty() && old.last() == new.last() {
            old.pop();
            new.pop();
        }
        [old, new]
    }

    /// Requires that at most one key or value changed, and that it is `name` now. A longer string
    /// need only hold the name, if `is_part` says that the edit was of a part of it.
    #[track_caller]
    fn require_only(&self, name: &str, is_part: bool) {
        let [went, came] = self.difference();
        self.require(
            went.len() <= 1 && came.len() <= 1 && went.len() <= came.len(),
            "changes more than one value",
        );
        let is_named = |value: &Node| {
            let text = value.as_bool().map_or_else(|| value.text().into(), |flag| flag.to_string());
            text == name || is_part && text.replace('\\', "").contains(name)
        };
        self.require(came.iter().all(is_named), "gives another value");
    }
}

fn check_completion(file: &Path, old: &str, offset: usize, found: &Completions, item: &Completion) {
    let line = line_at(old, offset).of(old);
    let is_new_key =
        item.kind == CompletionKind::Key && item.text().ends_with([' ']) && !found.is_rest_optional;
    let text = match item.kind {
        // These are only beginnings, so the user's next keys are typed too.
        CompletionKind::Namespace if item.text().ends_with(':') => format!("{}SR-1", item.text()),
        CompletionKind::Key if is_new_key => format!("{}0", item.text()),
        CompletionKind::Snippet => expanded_snippet(item.text(), line),
        _ => item.text().to_owned(),
    };
    let new = TextEdit::apply(&[TextEdit::replace(found.span, text)], old);
    let offer = format!("`{}` after {:?}", item.label, &old[line_at(old, offset).start()..offset]);
    let outcome = Outcome { offer, file, old, new };
    // TOML refuses a key that is written twice, and only the user knows which of them is to go.
    if scalars(file, &outcome.new).is_err_and(|error| error.contains("duplicate key")) {
        return;
    }
    outcome.require_unharmed(offset);
    let is_table =
        item.text().starts_with('[') || extension(file) == "toml" && line.starts_with('[');
    let is_repeat =
        item.kind == CompletionKind::Key && extension(file) != "toml" && old.contains(&item.label);
    if item.kind != CompletionKind::Snippet && !is_new_key && !is_table && !is_repeat {
        let is_part = found.is_rest_optional
            || item.kind == CompletionKind::Namespace
            || ["filter", "rule"].iter().any(|key| line.contains(key));
        outcome.require_only(&item.label, is_part);
    }
}

fn outcomes(world: &World, changes: &[Change], check: impl Fn(&Path, &str, String)) {
    let mut by_file = BTreeMap::<_, Vec<_>>::new();
    for change in changes {
        match change {
            Change::Edit { path, edit } => by_file.entry(path).or_default().push(edit.clone()),
            Change::Create { path, text } => assert_eq!(scalars(path, text).err(), None, "{text}"),
            Change::Move { to, .. } => assert_eq!(world.files().kind(to), None),
        }
    }
    for (file, edits) in by_file {
        let old = world.text(file);
        check(file, &old, TextEdit::apply(&edits, &old));
    }
}

fn check_fix(world: &World, fix: &Fix) {
    let starts = |words: &[&str]| words.iter().any(|word| fix.title.starts_with(word));
    if starts(&["Stamp", "Confirm", "Discard", "Remove the link"]) {
        assert_eq!(fix.applicability, Applicability::Judgement, "{}", fix.title);
    }
    outcomes(world, &fix.changes, |file, old, new| {
        let outcome = Outcome { offer: fix.title.clone(), file, old, new };
        // A generated file or region is replaced whole, and a link takes its own comments with it.
        let is_generated =
            file.starts_with(path("app/.claude")) || starts(&["Refresh", "Remove the link"]);
        outcome.require_unharmed(if is_generated { old.len() } else { 0 });
        let [went, came] = outcome.difference();
        if let Some(name) =
            fix.title.strip_prefix("Change to `").and_then(|rest| rest.split('`').next())
        {
            let is_key_repeated =
                came.len() < went.len() && fix.applicability != Applicability::Safe;
            let is_part = went.iter().any(|value| value.text().contains([':', '/', '>']));
            if !is_key_repeated {
                outcome.require_only(name.trim_matches('"'), is_part);
            }
        } else if starts(&["Stamp", "Confirm"]) {
            outcome.require(went.len() <= 1 && came.len() <= 2, "changes more than a stamp");
        } else if starts(&["Make it a list"]) {
            outcome.require(went.is_empty() && came.is_empty(), "changes a value");
        } else if starts(&["Remove"]) {
            outcome.require(
                came.iter().all(|value| value.is_null()) && went.len() <= 7,
                "does more than remove",
            );
        }
    });
}

fn check_rename(world: &World, file: &Path, name: Span, new_name: &str) {
    let Ok(renaming) = ide::rename(world, file, name.start(), new_name) else { return };
    let text = world.text(file);
    let old_name = name.of(&text);
    outcomes(world, &renaming.changes, |file, old, new| {
        let outcome = Outcome { offer: format!("`{old_name}` to `{new_name}`"), file, old, new };
        outcome.require_unharmed(0);
        let without_names =
            |text: &str| text.to_lowercase().replace(old_name, "").replace(new_name, "");
        outcome.require(without_names(old) == without_names(&outcome.new), "changes other text");
        let [went, came] = outcome
            .difference()
            .map(|values| values.iter().map(|value| value.kind()).collect::<Vec<_>>());
        outcome.require(went == came, "changes the type of a value");
    });
}

#[test]
fn every_offer_changes_only_what_it_names_and_leaves_the_file_parsing() {
    for_each_seed(3, |mut rng| {
        let disk = demo();
        let files = lay_out(&mut rng, &disk);
        let world = &Client::over(disk, &["app"]).world;
        let mut taken = 0;
        for file in &files {
            let text = world.text(file);
            assert_eq!(
                scalars(file, &text).err(),
                None,
                "{}",
                file.strip_prefix(ROOT).unwrap().display()
            );
            for _ in 0..CURSORS_PER_FILE {
                let offset = text.floor_char_boundary(rng.usize(..=text.len()));
                let is_in_line_end = text[..offset].ends_with('\r');
                let Some(found) = ide::complete(world, file, offset).filter(|_| !is_in_line_end)
                else {
                    continue;
                };
                for item in rng.choose_multiple(&found.items, ITEMS_PER_CURSOR) {
                    check_completion(file, &text, offset, &found, item);
                    taken += 1;
                }
            }
            let occurrences = world.occurrences(file);
            let spans = occurrences.iter().map(|one| one.span).chain([Span::new(0, text.len())]);
            for (action, _) in spans.flat_map(|span| ide::actions(world, file, span)) {
                if let Action::Fix(fix) = action {
                    check_fix(world, &fix);
                }
            }
            let renamable = [SymbolKind::Namespace, SymbolKind::Duty, SymbolKind::Agent];
            let names = occurrences.iter().filter(|one| {
                renamable.contains(&one.symbol.kind)
                    && !BYSTANDERS.contains(&&*one.symbol.name)
                    && one.span.of(&text) == one.symbol.name
            });
            for name in rng.choose_multiple(names, 2) {
                check_rename(world, file, name.span, pick(&mut rng, &["zed", "null", "x_y"]));
            }
        }
        assert!(taken > 100, "only {taken} completions were offered");
    });
}
