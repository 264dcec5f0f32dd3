//! Writes the same YAML or TOML in many ways: quoted or not, in brackets or indented, with comments.

use fastrand::Rng;

use crate::syntax::{Node, Value, toml, yaml};

/// No edit is meant for these words, wherever they stand.
pub(super) const BYSTANDERS: [&str; 2] = ["bystander", "旁观"];

pub(super) fn as_yaml(rng: &mut Rng, text: &str) -> String {
    let root = yaml::parse(text).root;
    let restyled =
        if rng.u8(..8) == 0 { in_brackets(rng, &root) + "\n" } else { block(rng, &root, 0) };
    assert_eq!(yaml::parse(&restyled).root, root, "{restyled}");
    restyled
}

/// The text must have no escapes, and no quotes but double ones around its strings.
pub(super) fn as_toml(rng: &mut Rng, text: &str) -> String {
    let mut restyled = String::new();
    for line in text.lines() {
        for (index, part) in line.split('"').enumerate() {
            let marks: &[&str] = match index % 2 {
                0 => &[""],
                _ if part.contains('\'') => &["\"", "\"\"\""],
                _ => &["\"", "\"", "'", "'", "'''", "\"\"\""],
            };
            let mark = marks[rng.usize(..marks.len())];
            restyled += &format!("{mark}{part}{mark}");
        }
        restyled += &line_end(rng);
    }
    assert_eq!(toml::parse(&restyled).root, toml::parse(text).root, "{restyled}");
    restyled
}

/// The text as one editor or another would save it.
pub(super) fn as_saved(rng: &mut Rng, text: &str) -> String {
    let text = if rng.u8(..6) == 0 { text.trim_end() } else { text };
    let text = if rng.u8(..3) == 0 { text.replace('\n', "\r\n") } else { text.to_owned() };
    if rng.u8(..6) == 0 { format!("\u{feff}{text}") } else { text }
}

fn line_end(rng: &mut Rng) -> String {
    match rng.u8(..8) {
        0 => format!(" # {}\n", BYSTANDERS[0]),
        1 => format!("  # {}: 'a', [b]\n", BYSTANDERS[1]),
        2 => format!("\n# {}\n", BYSTANDERS[0]),
        _ => "\n".to_owned(),
    }
}

/// The lines of a mapping or a list.
fn block(rng: &mut Rng, node: &Node, indent: usize) -> String {
    let mut text = String::new();
    let is_indented =
        |rng: &mut Rng, node: &Node| node.is_collection() && node.is_truthy() && rng.u8(..3) > 0;
    for entry in node.entries() {
        text += &format!("{:indent$}{}:", "", key(rng, &entry.key));
        text += &if is_indented(rng, &entry.value) {
            let step = rng.usize(usize::from(entry.value.as_list().is_none())..=2) * 2;
            line_end(rng) + &block(rng, &entry.value, indent + step)
        } else if let Some(text) = entry.value.as_str().filter(|_| rng.u8(..12) == 0) {
            format!(" >-\n{:indent$}  {text}\n", "")
        } else if rng.u8(..12) == 0 {
            format!("\n{:indent$}  {}\n", "", in_brackets(rng, &entry.value))
        } else {
            format!(" {}{}", in_brackets(rng, &entry.value), line_end(rng))
        };
    }
    for item in node.items() {
        let dash = if rng.u8(..5) == 0 { "-   " } else { "- " };
        let rest = if is_indented(rng, item) {
            block(rng, item, indent + dash.len()).trim_start().to_owned()
        } else {
            in_brackets(rng, item) + &line_end(rng)
        };
        text += &format!("{:indent$}{dash}{rest}", "");
    }
    text
}

fn in_brackets(rng: &mut Rng, node: &Node) -> String {
    let comma = match rng.u8(..6) {
        0 => format!(",{}{:16}", line_end(rng), ""),
        1 => " , ".to_owned(),
        _ => ", ".to_owned(),
    };
    match &node.value {
        Value::List(items) => {
            let items: Vec<_> = items.iter().map(|item| in_brackets(rng, item)).collect();
            format!("[{}]", items.join(&comma))
        }
        Value::Map(entries) => {
            let entries = entries
                .iter()
                .map(|it| format!("{}: {}", key(rng, &it.key), in_brackets(rng, &it.value)));
            format!("{{{}}}", entries.collect::<Vec<_>>().join(&comma))
        }
        Value::Str(text) => match rng.u8(..4) {
            0 => format!("'{}'", text.replace('\'', "''")),
            1 => toml::quoted(text),
            _ => yaml::quoted_if_needed(text),
        },
        Value::Null => "null".to_owned(),
        other => other.text().into(),
    }
}

fn key(rng: &mut Rng, key: &Node) -> String {
    if rng.u8(..3) == 0 { in_brackets(rng, key) } else { yaml::quoted_if_needed(&key.text()) }
}
