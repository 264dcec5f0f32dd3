//! throughline's fingerprints: SHA-256 over the text that Python prints for each value.

use std::borrow::Cow;

use sha2::{Digest, Sha256};
use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::config::Config;
use super::item::Item;
use crate::syntax::{Entry, Value, python};
use crate::text::with_lf;

const SCHEME: &str = "sha256:";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Fingerprint([u8; 32]);

struct Pairs(Sha256);

impl Pairs {
    fn about(uid: &str) -> Self {
        Self(Sha256::new().chain_update("uid\x1f").chain_update(uid))
    }

    fn add(&mut self, key: [&str; 2], value: &str) {
        ["\x1e", key[0], key[1], "\x1f", value].iter().for_each(|part| self.0.update(part));
    }

    fn add_content(&mut self, [kind, text, normative, derived]: [&Value; 4]) {
        self.add(["type", ""], &kind.text());
        self.add(["text", ""], &cleaned(text));
        self.add(["normative", ""], &normative.text());
        self.add(["derived", ""], &derived.text());
    }

    fn finish(self) -> Fingerprint {
        Fingerprint(self.0.finalize().into())
    }
}

/// Drops what editors change unasked: the normal form, line endings and trailing space.
pub(crate) fn cleaned(value: &Value) -> Cow<'_, str> {
    let text = value.text();
    if text.is_ascii()
        && memchr::memchr2(b'\n', b'\r', text.as_bytes()).is_none()
        && python::strip(&text) == text
    {
        return text;
    }
    let composed = if is_nfc(&text) { text } else { text.nfc().collect::<String>().into() };
    let unified = with_lf(&composed);
    let lines: Vec<_> =
        unified.split('\n').map(|line| line.trim_end_matches(python::is_space)).collect();
    python::strip(&lines.join("\n")).to_owned().into()
}

impl Fingerprint {
    /// `config` is that of the item's own project.
    pub(crate) fn of(item: &Item, config: &Config) -> Self {
        Self::with_normative(item, config, item.field("normative"))
    }

    pub(super) fn with_normative(item: &Item, config: &Config, normative: &Value) -> Self {
        let mut pairs = Pairs::about(&item.uid);
        pairs.add_content([
            item.field("type"),
            item.field("text"),
            normative,
            item.field("derived"),
        ]);
        for name in config.item_type(&item.kind).iter().flat_map(|kind| &kind.normative_attributes)
        {
            pairs.add(
                ["attr:", name],
                &item.attribute(name).map(|value| cleaned(value)).unwrap_or_default(),
            );
        }
        pairs.finish()
    }

    pub(super) fn of_deletion(uid: &str, record: &[Entry]) -> Self {
        let mut entries: Vec<_> =
            record.iter().map(|entry| (entry.key.text(), &entry.value)).collect();
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        let mut pairs = Pairs::about(uid);
        pairs.add(["deleted", ""], "");
        entries.iter().for_each(|(key, value)| pairs.add(["deleted:", key], &cleaned(value)));
        pairs.finish()
    }

    /// The fingerprint of the content recorded beside a signature, if that is whole.
    pub(super) fn of_record(uid: &str, content: &Value) -> Option<Self> {
        fn named(map: &Value) -> Option<&[Entry]> {
            map.as_map().filter(|entries| entries.iter().all(|entry| entry.key.as_str().is_some()))
        }
        if let Some(record) = content.get("deleted") {
            return Some(Self::of_deletion(uid, named(record)?));
        }
        let get = |key| content.get(key).map(|node| &node.value);
        let mut pairs = Pairs::about(uid);
        pairs.add_content([get("type")?, get("text")?, get("normative")?, get("derived")?]);
        for entry in named(get("attrs")?)? {
            pairs.add(["attr:", entry.name()], &cleaned(&entry.value));
        }
        Some(pairs.finish())
    }

    /// The fingerprint of a whole source.
    pub(super) fn of_edition<'a>(items: impl Iterator<Item = (&'a str, Self)>) -> Self {
        let mut lines: Vec<_> =
            items.map(|(uid, fingerprint)| format!("{uid}\x1f{fingerprint}")).collect();
        lines.sort_unstable();
        Self(Sha256::digest(lines.join("\x1e")).into())
    }

    /// A share of an edition's identity. Shares are summed, so that one item can be swapped.
    pub(super) fn share(self) -> u128 {
        u128::from_le_bytes(self.0.as_chunks().0[0])
    }

    pub(crate) fn matches(self, stamp: &Value) -> bool {
        stamp.as_str().and_then(|stamp| stamp.strip_prefix(SCHEME)) == Some(&hex::encode(self.0))
    }

    /// Whether these hexadecimal digits, in either case, are its first.
    pub(crate) fn starts_with(self, digits: &str) -> bool {
        hex::encode(self.0).get(..digits.len()).is_some_and(|own| own.eq_ignore_ascii_case(digits))
    }

    /// The twelve digits that tl shows.
    pub(crate) fn short(self) -> String {
        hex::encode(&self.0[..6])
    }
}

impl std::fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{SCHEME}{}", hex::encode(self.0))
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::model::Behaviour;
    use crate::requirements::config::ConfigFile;
    use crate::text::Text;

    fn fingerprint(schema: &str, yaml: &str) -> Fingerprint {
        let config = Config::unformed(
            ConfigFile::parse(Path::new("/c"), &Ok(Text::new(schema))),
            Behaviour::V4,
        );
        let text = Text::new(&format!("uid: RQ-1\ntype: req\n{yaml}"));
        Fingerprint::of(&Item::read(Path::new("/i").into(), Ok(text), Behaviour::V4), &config)
    }

    /// The digits are throughline 4.2.0's.
    #[test]
    fn items_hash_as_in_throughline() {
        let schema = "[types.req.attrs]\nb.normative = true\na.normative = true";
        let vectors = [
            ("", "", "695c52c90834"),
            ("", r#"text: "Cafe\u0301  \r\n  ok\u00a0\n\n""#, "a36f83808416"),
            ("", "text:", "d45daa13c90d"),
            ("", "text: x\nnormative: no\nderived: 1", "ff0070eed2b5"),
            (schema, "attrs: {b: 1.10}", "2fbc8273bdde"),
            (schema, "attrs: {a: 010, b: ~}", "56952d41c538"),
            (schema, "attrs: {a: 2024-01-02T03:04:05Z, b: 1.0e+16}", "0e7ca519387d"),
            (schema, "attrs: {a: [x, yes, 2024-01-02, \"it's\"], b: {k: 1}}", "ccdcc2ddc5d7"),
        ];
        for (schema, yaml, digits) in vectors {
            assert_eq!(fingerprint(schema, yaml).short(), digits, "{yaml}");
        }
    }

    #[test]
    fn deletions_and_editions_hash_as_in_throughline() {
        let record = crate::syntax::yaml::parse("{reason: obsolete, date: 2025-01-02}").root;
        assert_eq!(Fingerprint::of_deletion("RQ-1", record.entries()).short(), "27046bad011d");
        assert_eq!(
            Fingerprint::of_edition([("RQ-1", fingerprint("", ""))].into_iter()).short(),
            "dcf7addbe16e"
        );
    }
}
