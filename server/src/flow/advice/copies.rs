//! Advice on copies of a duty's text that have drifted apart.
//!
//! A project has no shared fragment, so a duty for several roles is pasted into each. Texts that
//! were written for each role differ a lot, and get no advice.

use super::Advice;
use crate::flow::{MarkerSite, Project, codes};
use crate::model::Finding;
use crate::text::{DiffKind, shortened, word_diff};

/// Comparing takes quadratic time at worst.
const MAX_WORDS: usize = 500;
const MAX_DUTIES: usize = 200;

struct Wording<'a> {
    role: &'a str,
    site: &'a MarkerSite,
    /// Each on one line, so that wrapping makes no difference.
    paragraphs: Vec<String>,
}

pub(super) fn advise(project: &Project, advice: &mut Advice) {
    let shared = project.duties.iter().filter(|(_, duty)| duty.carriers.len() > 1);
    for (id, duty) in shared.take(MAX_DUTIES) {
        let sites = project
            .roles()
            .filter_map(|role| Some((&*role.name, duty.carriers.get(role.reader())?)));
        let own = sites.filter(|(_, site)| !project.is_installed(&site.fragment.path));
        let texts: Vec<_> =
            own.map(|(role, site)| Wording { role, site, paragraphs: paragraphs(site) }).collect();
        if texts.len() < 2 {
            continue;
        }
        // The wording that most texts have is taken for the original. The declaration has a vote.
        let declared = duty.declarations.first().map(paragraphs);
        let votes = |text: &Wording| {
            let all = texts.iter().map(|other| &other.paragraphs).chain(&declared);
            all.filter(|other| other.first() == text.paragraphs.first()).count()
        };
        let mut ranked: Vec<_> = texts.iter().collect();
        ranked.sort_by_key(|text| std::cmp::Reverse(votes(text)));
        for (rank, text) in ranked.iter().enumerate() {
            let is_original = |other: &&&Wording| copied_paragraphs(other, text).next().is_some();
            let Some(original) = ranked[..rank].iter().find(is_original) else { continue };
            let changed = copied_paragraphs(original, text).find(|(old, new)| old != new);
            let Some(difference) = changed.map(|(old, new)| first_difference(old, new)) else {
                continue;
            };
            let message = format!(
                "this copy of duty `{id}` differs from the one that `{}` is told: it {difference}",
                original.role
            );
            let finding = Finding::new(codes::CARRIER_DIFFERS, text.site.marker().id, message);
            let finding =
                finding.about(id.clone()).with_related(original.site.location(), "the other copy");
            advice.add(&text.site.fragment.path, finding);
        }
    }
}

fn paragraphs(site: &MarkerSite) -> Vec<String> {
    let prose = site.prose();
    let on_one_line = |paragraph: &str| paragraph.split_whitespace().collect::<Vec<_>>().join(" ");
    let body =
        prose.lines().skip_while(|line| line.starts_with('#')).collect::<Vec<_>>().join("\n");
    body.split("\n\n").map(on_one_line).filter(|paragraph| !paragraph.is_empty()).collect()
}

/// The pairs of paragraphs that are alike. Where they end, each role's own text has begun.
fn copied_paragraphs<'a>(
    original: &'a Wording,
    copy: &'a Wording,
) -> impl Iterator<Item = (&'a String, &'a String)> {
    original.paragraphs.iter().zip(&copy.paragraphs).take_while(|(old, new)| are_alike(old, new))
}

/// Whether at least half of their words are shared, whatever their case and punctuation.
fn are_alike(old: &str, new: &str) -> bool {
    let words = |text: &str| {
        let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        words.take(MAX_WORDS).collect::<Vec<_>>().join(" ").to_lowercase()
    };
    let (mut shared, mut changed) = (0, 0);
    for (kind, run) in word_diff(&words(old), &words(new)) {
        *if kind == DiffKind::Kept { &mut shared } else { &mut changed } += run.split(' ').count();
    }
    2 * shared >= changed
}

fn first_difference(old: &str, new: &str) -> String {
    let runs = word_diff(old, new);
    let changes = runs.iter().skip_while(|(kind, _)| *kind == DiffKind::Kept);
    let change: Vec<_> = changes.take_while(|(kind, _)| *kind != DiffKind::Kept).collect();
    let words =
        |wanted| change.iter().find(|(kind, _)| *kind == wanted).map(|(_, run)| shortened(run, 60));
    match (words(DiffKind::Removed), words(DiffKind::Added)) {
        (Some(old), Some(new)) => format!("has \"{new}\" for \"{old}\""),
        (Some(old), None) => format!("lacks \"{old}\""),
        (None, new) => format!("adds \"{}\"", new.unwrap_or_default()),
    }
}

#[cfg(test)]
mod tests {
    use crate::flow::tests::*;

    const RULE: &str = "Cover 80% of the new lines with tests.";

    fn flow(dev: &str, review: &str) -> String {
        let carrier = "<!-- beadloom:carries=cover -->";
        format!(
            "//- ~/claude/CLAUDE.md\n<!-- beadloom:duty=cover roles=dev,review -->\n{RULE}
//- ~/roles/dev.md\n{carrier}\n{dev}\n//- ~/roles/review.md\n{carrier}\n{review}\n"
        )
    }

    #[test]
    fn the_copy_that_left_the_declared_wording_gets_the_hint() {
        let fixture = fixture(&flow(&RULE.replace("80", "90"), RULE));
        assert_eq!(findings(&fixture), ["dev.md carrier-differs cover"]);
        assert!(first(&fixture, "carrier-differs").message.ends_with("has \"90%\" for \"80%\""));
    }

    #[test]
    fn wrapping_a_heading_and_each_roles_own_words_are_no_difference() {
        check(&flow(&format!("## Cover\n{}", RULE.replace(" new", "\r\nnew")), RULE), &[]);
        check(&flow(&format!("{RULE}\n\nRun pytest."), &format!("{RULE}\n\nRead it all.")), &[]);
        check(&flow(RULE, "Send back a change that lacks tests."), &[]);
    }
}
