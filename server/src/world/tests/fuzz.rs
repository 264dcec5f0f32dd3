//! Mangled files of every kind: nothing panics, every span is in its text, and nothing is hidden.

use std::path::Path;

use fastrand::Rng;

use super::spans::{check_features, check_findings, check_span};
use super::{Client, generate, item, project, source};
use crate::model::RuleKind;
use crate::syntax::{directive, filter, toml, yaml};
use crate::testing::{for_each_seed, path};

/// Pieces that mean something to YAML, TOML, a filter or a directive, between bars.
const PIECES: &str = "\n|\r\n|\r|\t| |: |- |? |,|.|=|#| #|\"|'|\"\"\"|'''|\\|\\u00e9|\\x|[|]|[[|]]|{|}|(|)\
    |&a |*a|<<: |!!int |!!set |!!binary |!|>-\n|---\n|...\n|%YAML 1.1\n|~|é|😀|\u{feff}|\u{85}|\u{2028}|\0\
    |0x|1:30|1e999|-|99999999999999999999|2024-02-30|2024-01-02T03:04:05+01:00|.nan|true|null| not | in | and \
    |b'|r'|.get(|<!--|-->|<!-- tl:end -->|<!-- tl:matrix incoming:a@b(c) |<!-- tl:chart |.inline|std:|SR-1";

pub(super) fn mangled(rng: &mut Rng, text: &str) -> String {
    let (mut text, pieces) = (text.to_owned(), PIECES.split('|').collect::<Vec<_>>());
    for _ in 0..rng.u8(1..5) {
        let [start, other] = [(); 2].map(|()| text.floor_char_boundary(rng.usize(..=text.len())));
        let [end, other_end] =
            [start, other].map(|at| text.floor_char_boundary(at + rng.usize(..12)));
        match rng.u8(..8) {
            0 => text.truncate(start),
            1 => text.replace_range(start..end, ""),
            2 => text.insert_str(start, text.clone().get(other..other_end).unwrap()),
            3 => text.replace_range(start..end, generate::pick(rng, &pieces)),
            _ => text.insert_str(start, generate::pick(rng, &pieces)),
        }
    }
    text
}

fn check_node(text: &str, node: &crate::syntax::Node) {
    check_span(text, node.span);
    let pairs = node.entries().iter().flat_map(|entry| [&entry.key, &entry.value]);
    node.items().iter().chain(pairs).for_each(|child| check_node(text, child));
}

/// Says which text it was if a check panics.
pub(super) fn with_input(text: &str, check: impl FnOnce()) {
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(check)).is_ok(), "on {text:?}");
}

fn check_parsers(text: &str) {
    let (as_yaml, as_toml) = (yaml::parse(text), toml::parse(text));
    [as_yaml.root, as_toml.root].iter().for_each(|root| check_node(text, root));
    for dialect in [filter::Dialect::Python4, filter::Dialect::Python5, filter::Dialect::Gql] {
        match filter::parse(text, dialect).and_then(filter::Expr::checked) {
            Ok(whole) => whole.walk().for_each(|part| check_span(text, part.span)),
            Err(error) => check_span(text, error.span),
        }
    }
    for error in [as_yaml.error, as_toml.error].into_iter().flatten() {
        check_span(text, error.span);
    }
    for region in directive::scan(text).regions {
        [region.opener, region.argument, region.body]
            .into_iter()
            .for_each(|span| check_span(text, span));
    }
}

/// A file of the project below, and sound text for it.
fn sample(rng: &mut Rng) -> (&'static str, String) {
    match rng.u8(..9) {
        0..3 => ("app/sr/SR-2.yml", generate::item(rng, "SR-2", &|_| Some("old".into()))),
        3 => ("app/int/.register.yml", generate::manifest(rng, "int")),
        4 => ("app/flowline.toml", generate::preferences(rng)),
        5..7 => ("app/throughline.toml", generate::config(rng)),
        _ => ("app/docs/a.md", generate::document(rng)),
    }
}

#[test]
fn every_parser_survives_every_kind_of_text() {
    for_each_seed(10, |mut rng| {
        for _ in 0..60 {
            let filter = generate::pick(&mut rng, &generate::FILTERS).to_owned();
            let sound = if rng.bool() { filter } else { sample(&mut rng).1 };
            let text = mangled(&mut rng, &sound);
            with_input(&text, || check_parsers(&text));
        }
    });
}

#[test]
fn a_mangled_file_is_located_and_hides_no_other_finding() {
    for_each_seed(10, |mut rng| {
        let app = project("app", &(source("std", "std") + "[docs]\npaths = [\"docs/*.md\"]"), &[]);
        let witness = format!(
            "//- app/a/.register.yml\nprefix: WIT\n//- app/a/WIT-1.yml\n{}- target: NONE-1\n",
            item("WIT-1", "INT-1")
        );
        let mut client =
            Client::new(&[app, witness, project("std", "", &[]), "//- app/docs/a.md\n".into()]);
        for _ in 0..40 {
            let (name, sound) = sample(&mut rng);
            let (file, text) = (path(name), mangled(&mut rng, &sound));
            let offset = text.floor_char_boundary(rng.usize(..=text.len()));
            with_input(&text, || {
                client.world.set_buffer(&file, Some(text.as_str().into()));
                client.refresh();
                check_findings(&client);
                check_features(&client.world, &file, offset);
                let rules = |file: &Path| {
                    client.held.get(file).into_iter().flatten().map(|(_, found)| found.rule)
                };
                assert!(rules(&file).filter(|rule| rule.code == "syntax").count() <= 1);
                let is_excluded = name == "app/flowline.toml" && text.contains("exclude");
                let mut witnessed = rules(&path("app/a/WIT-1.yml"));
                assert!(is_excluded || witnessed.any(|rule| rule.kind == RuleKind::Verdict));
            });
            client.close(name);
        }
    });
}
