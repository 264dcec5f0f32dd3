//! Advice on `guards:` in `flow.yml`.
//!
//! One fault anywhere in the block makes beadloom let every edit through unchecked. `config-check`
//! does not read the block, so these findings are advice.

use std::path::Path;

use jiff::civil::Date;

use super::config::passed_deadline;
use crate::flow::config::{EXCLUSION_KEYS, GUARD_KEYS, STRICTNESS_VALUES};
use crate::flow::package::Guard;
use crate::flow::{Project, codes};
use crate::model::Finding;
use crate::model::codes::IGNORED_KEY;
use crate::syntax::{Entry, Node, python};
use crate::text::{Span, listed, nearest, shortened};

pub(super) fn advise(project: &Project, today: Date) -> Vec<Finding> {
    let (document, guards) = (&project.config.document, &project.package.guards);
    let mut checker = Checker { path: &project.config_path(), today, found: Vec::new() };
    // After a syntax error the block may be cut short.
    if let Some(block) = document.root.entry("guards").filter(|_| document.error.is_none()) {
        let names: Vec<_> = guards.iter().map(|guard| guard.name.as_str()).collect();
        checker.expect_mapping(block);
        checker.expect_keys(&block.value, "a guard", &names);
        for entry in block.value.entries() {
            checker.guard(entry, guards.iter().find(|guard| guard.name == entry.name()));
        }
    }
    checker.found
}

struct Checker<'a> {
    path: &'a Path,
    today: Date,
    found: Vec<Finding>,
}

fn fault(span: Span, what: &str) -> Finding {
    Finding::new(
        codes::GUARD_INVALID,
        span,
        format!("beadloom runs no guard at all, because {what}"),
    )
}

impl Checker<'_> {
    fn guard(&mut self, entry: &Entry, guard: Option<&Guard>) {
        self.expect_mapping(entry);
        self.expect_keys(&entry.value, "a setting of a guard", &GUARD_KEYS);
        for setting in entry.value.entries() {
            match setting.name() {
                "strictness" => self.strictness(setting),
                "options" => self.options(setting, guard),
                "exclusions" => self.exclusions(setting),
                _ => {}
            }
        }
    }

    fn strictness(&mut self, setting: &Entry) {
        let levels = listed(STRICTNESS_VALUES);
        if let Some(level) = setting.value.as_str() {
            let example = STRICTNESS_VALUES.into_iter().find(|known| *known == level);
            let what = format!(
                "`strictness` must be a mapping by kind of work, such as `{{default: {}}}`",
                example.unwrap_or("block")
            );
            self.found.push(fault(setting.value_span(), &what));
            return;
        }
        for entry in self.strings(setting) {
            // YAML reads a bare `off` as false, and beadloom turns that back.
            let level = entry.value.as_bool().map(|flag| if flag { "on" } else { "off" });
            let level = level.or(entry.value.as_str()).unwrap_or_default();
            if !STRICTNESS_VALUES.contains(&level) {
                let what = format!("`{}` is none of {levels}", shortened(level, 60));
                let finding = fault(entry.value_span(), &what);
                self.found.push(finding.guessing(self.path, level, STRICTNESS_VALUES));
            }
            // Any other key is a kind of work, which the caller of a guard names freely.
            if nearest(entry.name(), ["default"]).is_some() {
                self.ignored(entry, &setting.value, &["default"]);
            }
        }
    }

    fn options(&mut self, setting: &Entry, guard: Option<&Guard>) {
        for entry in self.strings(setting) {
            if let Some(Guard { options, .. }) = guard
                && !options.iter().any(|option| option == entry.name())
            {
                self.ignored(entry, &setting.value, options);
            }
        }
    }

    fn exclusions(&mut self, setting: &Entry) {
        if setting.value.is_truthy() && setting.value.as_list().is_none() {
            let what = "`exclusions` must be a list; start each entry with `- `";
            self.found.push(fault(setting.value_span(), what));
        }
        for item in setting.value.items() {
            let is_given = |key: &str| {
                item.get(key).is_some_and(|v| v.is_truthy() && !python::strip(&v.text()).is_empty())
            };
            let lacking: Vec<_> = EXCLUSION_KEYS.into_iter().filter(|key| !is_given(key)).collect();
            // An unknown key is probably the lacking one misspelt.
            if self.expect_keys(item, "a key of an exclusion", &EXCLUSION_KEYS)
                && !lacking.is_empty()
            {
                let first = item.entries().first().map_or(item.span, |entry| entry.key.span);
                self.found.push(fault(first, &format!("this exclusion lacks {}", listed(lacking))));
            }
            if let Some(until) = item.get("until")
                && let Some(date) = passed_deadline(python::strip(&until.text()), self.today)
            {
                let message = format!(
                    "this exclusion expired on {date}, but the guard still skips its paths"
                );
                self.found.push(Finding::new(codes::SUPPRESSION_EXPIRED, until.span, message));
            }
        }
    }

    fn expect_mapping(&mut self, entry: &Entry) {
        if !entry.value.is_null() && entry.value.as_map().is_none() {
            let name = shortened(&entry.key.text(), 60);
            let what = format!("`{name}` must be a mapping, not {}", entry.value.kind());
            self.found.push(fault(entry.value_span(), &what));
        }
    }

    /// Reports each key that is not in `known`, and returns whether all were.
    fn expect_keys(&mut self, map: &Node, what: &str, known: &[&str]) -> bool {
        let before = self.found.len();
        for entry in map.entries().iter().filter(|entry| !known.contains(&entry.name())) {
            let name = shortened(&entry.key.text(), 60);
            let finding =
                fault(entry.key.span, &format!("`{name}` is not {what} ({})", listed(known)));
            self.found.push(finding.suggesting_key(self.path, &name, known, map.keys()));
        }
        self.found.len() == before
    }

    /// The entries of a mapping from text to text. Reports anything else.
    fn strings<'a>(&mut self, setting: &'a Entry) -> Vec<&'a Entry> {
        self.expect_mapping(setting);
        let mut sound = Vec::new();
        for entry in setting.value.entries() {
            if entry.key.as_str().is_none() {
                let what = format!("this key must be text, not {}", entry.key.kind());
                self.found.push(fault(entry.key.span, &what));
            } else if entry.value.as_str().is_none() && entry.value.as_bool().is_none() {
                let what = format!("this value must be text, and it is {}", entry.value.kind());
                self.found.push(fault(entry.value_span(), &what));
            } else {
                sound.push(entry);
            }
        }
        sound
    }

    fn ignored(&mut self, entry: &Entry, map: &Node, known: &[impl AsRef<str>]) {
        let message = format!("this guard never reads `{}`", shortened(entry.name(), 60));
        let finding = Finding::new(IGNORED_KEY, entry.key.span, message);
        self.found.push(finding.suggesting_key(self.path, entry.name(), known, map.keys()));
    }
}

#[cfg(test)]
mod tests {
    use crate::flow::tests::*;

    #[track_caller]
    fn check_guards(guards: &str, expected: &[&str]) {
        let found = findings(&fixture(&format!("{CONFIG}guards: {guards}\n")));
        assert_eq!(found, expected.iter().map(|one| format!("flow.yml {one}")).collect::<Vec<_>>());
    }

    #[test]
    fn a_sound_block_gets_no_advice() {
        check_guards("", &[]);
        check_guards(
            "{bead-claimed: , working-branch: {strictness: {default: block, chore: off}, \
             options: {trunk: develop}, exclusions: [{path: a, reason: b, until: 2030-06-15}]}}",
            &[],
        );
    }

    #[test]
    fn each_fault_that_switches_the_guards_off_is_marked() {
        check_guards("[a]", &["guard-invalid [a]"]);
        check_guards("{working-brnch: off}", &["guard-invalid working-brnch", "guard-invalid off"]);
        for (body, marked) in [
            ("option: {}", "option"),
            ("strictness: block", "block"),
            ("strictness: {default: blok}", "blok"),
            ("strictness: {default: yes}", "yes"),
            ("strictness: {1: warn}", "1"),
            ("options: {trunk: 2}", "2"),
            ("exclusions: src", "src"),
            ("exclusions: [src]", "src"),
            ("exclusions: [{path: a, reason: ' ', until: c}]", "path"),
            ("exclusions: [{path: a, reason: b, untill: c}]", "untill"),
        ] {
            let guards = format!("{{working-branch: {{{body}}}}}");
            check_guards(&guards, &[&format!("guard-invalid {marked}")]);
        }
    }

    #[test]
    fn a_setting_that_has_no_effect_or_has_expired_is_marked() {
        check_guards(
            "{working-branch: {strictness: {defualt: block}, options: {trunc: a}, \
             exclusions: [{path: a, reason: b, until: 2030-06-14}]}}",
            &["ignored-key defualt", "ignored-key trunc", "suppression-expired 2030-06-14"],
        );
    }

    #[test]
    fn the_guards_are_those_of_the_install() {
        let module = "//- application/guards/checks/a.py\n\nGUARD = Guard(\n name=\"signed\",\n)";
        let fixture = fixture(&format!("{module}\n//- a/tpl/x\n"));
        let templates = crate::testing::path("a/tpl");
        let package = crate::flow::package::Package::read(&fixture.files, Some(&templates));
        assert_eq!(package.guards.iter().map(|guard| &guard.name).collect::<Vec<_>>(), ["signed"]);
    }
}
