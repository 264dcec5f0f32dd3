//! Damaged compositions never panic, and all that is said about them points into their text.

use super::*;
use crate::testing::for_each_seed;
use crate::text::Span;

const SCRAPS: [&str; 32] = [
    "\n", "\r", " ", "\t", "é", "😀", ":", ": ", "- ", "[", "]", "{", "}", ",", "\"", "'", "#",
    "## ", "->", "→", "*", "`", "```", "(", "1. ", "&a ", "*a", "\\n", "<!--", "---\n", "@", ".",
];

fn damaged(text: &str, random: &mut fastrand::Rng) -> String {
    let mut text = text.to_owned();
    for _ in 0..random.usize(1..5) {
        let mut place = || text.floor_char_boundary(random.usize(..=text.len()));
        let (at, other) = (place(), place());
        let line = |at| crate::text::line_at(&text, at);
        let (own, copied) = (line(at), line(other).of(&text).to_owned());
        match random.u8(..5) {
            0 => text.replace_range(at..text.floor_char_boundary(at + random.usize(..12)), ""),
            1 => text.replace_range(own.range(), ""),
            2 => text.insert_str(own.start(), &format!("{copied}\n")),
            _ => text.insert_str(at, SCRAPS[random.usize(..SCRAPS.len())]),
        }
    }
    text
}

#[test]
fn damage_gives_located_findings_and_fixes_that_parse() {
    let levels = "    agent_specific:\n      writer: [x, y]\n      tester:\n        - x\n      collector: [x]\n  sequence:";
    let yaml = changed(SOUND, &[("  sequence:", levels)]);
    let samples = [
        ("a.idd.yaml", yaml.as_str()),
        ("recipe.yaml", recipes::RECIPE),
        ("a.idd.md", markdown::SUMMARY),
        ("a.idd.json", structured::DECOMPOSITION),
        ("a.idd.md", markdown::HEADINGS),
        ("a.idd.md", markdown::LABELS),
        ("a.idd.md", markdown::PROSE),
    ];
    for_each_seed(10, |mut random| {
        for (name, sample) in samples.iter().cycle().take(150) {
            check_damaged(name, &damaged(sample, &mut random));
        }
    });
}

fn check_damaged(name: &str, text: &str) {
    let file = path(name);
    let fixture = Fixture::new(BUNDLE);
    fixture.files.write(&file, text);
    let catalogue = load(&fixture);
    if catalogue.document(&file).is_none() {
        return assert_eq!(kind_of(&fixture.files, &file), None);
    }
    let fits = |span: Span| text.get(span.range()).is_some();
    assert!(catalogue.occurrences()[&file].iter().all(|found| fits(found.span)), "{text}");
    let planned = catalogue.plan(std::slice::from_ref(&file));
    for (_, finding) in &planned.findings[0].1 {
        assert!(fits(finding.span), "{finding:?} in {text}");
        for fix in finding.fixes.iter().filter(|_| name.ends_with("yaml")) {
            let mended = fixes::applied(fix, text);
            let refusal = crate::idd::forms::lower(
                &file,
                &mended,
                crate::idd::Form::Yaml,
                &Default::default(),
            )
            .refusal;
            assert_eq!(refusal.map(|finding| finding.message), None, "{fix:?} in {text}");
        }
    }
}
