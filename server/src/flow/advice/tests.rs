use crate::flow::tests::*;
use crate::model::Applicability::{Guess, Safe};
use crate::testing::{for_each_seed, path};

const SOUND: &str = "<!-- beadloom:duty=log roles=dev,review -->";
const CARRIERS: &str = "//- ~/roles/dev.md\n<!-- beadloom:carries=log -->\nLog it.\n\
    //- ~/roles/review.md\n<!-- beadloom:carries=log -->\nRead the log.\n";

/// Expects this advice on a marker, as its code and underlined text, and what its fix writes.
#[track_caller]
fn check_mistake(written: &str, advice: &str, mended: Option<&str>) {
    let around = |marker: &str| format!("# Rules\r\n\r\n😀 {marker}\r\nKeep a log.\r\n");
    let fixture = fixture(&format!("{CARRIERS}//- ~/claude/CLAUDE.md\n{}", around(written)));
    let on_markers = || findings(&fixture).into_iter().filter(|found| found.contains(" marker-"));
    assert_eq!(on_markers().next(), Some(format!("CLAUDE.md marker-{advice}")));
    let finding = first(&fixture, &format!("marker-{}", advice.split(' ').next().unwrap()));
    assert_eq!(finding.fixes.len(), usize::from(mended.is_some()));
    if let Some(mended) = mended {
        apply(&fixture, &finding.fixes[0]);
        assert_eq!(own_text(&fixture, "claude/CLAUDE.md"), around(mended));
        assert_eq!(on_markers().next(), None);
    }
}

#[test]
fn a_role_that_drops_out_of_the_list_is_marked() {
    for joint in
        [", ", " ", ";", "|", ",\r\n  ", " , ", "/", " and ", " or ", "\u{a0}", ",\u{3000}"]
    {
        check_mistake(&SOUND.replace(',', joint), "misread review", Some(SOUND));
    }
    check_mistake(&SOUND.replace("review", "réview"), "misread réview", Some(SOUND));
    check_mistake(&SOUND.replace("review", "тест"), "misread тест", None);
    check_mistake(&SOUND.replace(',', " roles="), "misread roles=review", Some(SOUND));
}

#[test]
fn the_fix_for_an_odd_separator_loses_no_role() {
    for joint in ["，", "、", "\\"] {
        check_mistake(
            &SOUND.replace(',', joint),
            &format!("misread dev{joint}review"),
            Some(SOUND),
        );
    }
    check_mistake(&SOUND.replace(",review", "，reviw"), "misread dev，reviw", None);
}

#[test]
fn a_no_break_space_is_a_space_as_it_is_to_beadloom() {
    let sound = SOUND.replace(' ', "\u{a0}");
    check(&format!("{CARRIERS}//- ~/claude/CLAUDE.md\n{sound}"), &[]);
    check_mistake(&sound.replace(',', ", "), "misread review", Some(&sound));
}

#[test]
fn an_unreadable_list_is_rewritten() {
    for list in [
        "roles=\"dev,review\"",
        "roles=[dev, review]",
        "roles=['dev', 'review']",
        "roles= dev,review",
        "roles = dev,review",
        "role=dev,review",
        "Roles: dev,review",
        "roles=*",
    ] {
        check_mistake(
            &SOUND.replace("roles=dev,review", list),
            &format!("misread {list}"),
            Some(SOUND),
        );
    }
}

#[test]
fn a_misspelt_keyword_is_rewritten() {
    for head in [
        "beadloom:duty =",
        "beadloom: duty=",
        "Beadloom:Duty=",
        "beadlom:duties:",
        "beadloom-duty=",
    ] {
        check_mistake(
            &SOUND.replace("beadloom:duty=", head),
            &format!("ignored {head}"),
            Some(SOUND),
        );
    }
    check_mistake(&SOUND.replace("=log", "= log"), "ignored beadloom:duty=", Some(SOUND));
    check_mistake(&SOUND.replace("log", "\"log\""), "ignored beadloom:duty=\"", Some(SOUND));
    let carrier = Some("<!-- beadloom:carries=log -->");
    check_mistake("<!-- beadloom:carry=log -->", "ignored beadloom:carry=", carrier);
}

#[test]
fn every_mistake_in_a_marker_is_fixed_at_once() {
    check_mistake(
        "<!--- Beadloom : Duty = 'log' role=[dev; review] ->",
        "ignored <!---",
        Some(SOUND),
    );
}

#[test]
fn a_marker_must_be_opened_and_closed_exactly() {
    for close in ["->", ">", "--!>", "-- >", "—>"] {
        check_mistake(&SOUND.replace("-->", close), &format!("ignored {close}"), Some(SOUND));
    }
    let open = SOUND.trim_end_matches(" -->");
    check_mistake(open, &format!("ignored {open}"), Some(SOUND));
    check_mistake(&format!("{open} --"), &format!("ignored {open}"), Some(SOUND));
    check_mistake(
        &format!("{open} a -> b -->"),
        "ignored ->",
        Some(&format!("{open} a -&gt; b -->")),
    );
    let apart = format!("<!-- see --> {SOUND}");
    check_mistake(&SOUND.replace("<!--", "<!-- see"), "ignored beadloom:duty", Some(&apart));
}

#[test]
fn an_unclosed_marker_is_said_to_swallow_the_next() {
    let written = format!("<!-- beadloom:carries=log\r\n\r\n{SOUND}");
    let mended = format!("<!-- beadloom:carries=log -->\r\n\r\n{SOUND}");
    check_mistake(&written, "misread <!-- beadloom:carries=log", Some(&mended));
}

#[test]
fn an_id_that_is_cut_short_or_unseen_is_marked() {
    let carrier = |id: &str| format!("<!-- beadloom:carries={id} -->");
    let two = format!("{} {}", carrier("a"), carrier("b"));
    check_mistake(&carrier("a,b"), "misread a,b", Some(&two));
    check_mistake(&carrier("a beadloom:carries=b"), "misread beadloom:carries", Some(&two));
    check_mistake(&carrier("a/b"), "misread a/b", None);
    check_mistake(&carrier("nai\u{308}ve"), "misread nai\u{308}ve", Some(&carrier("naïve")));
    check_mistake(&carrier("_log"), "ignored _log", Some(&carrier("log")));
    check_mistake(&carrier("été"), "ignored été", None);
    check_mistake(&carrier(""), "ignored beadloom:carries", None);
}

#[test]
fn what_has_no_plain_intent_gets_no_fix() {
    check_mistake("<!-- beadloom:duty=roles=dev -->", "misread beadloom:duty", None);
    check_mistake("<!-- beadloom:duty=log not-roles=dev -->", "misread not-roles", None);
    check_mistake("<!-- beadloom:duty=log roles=, -->", "misread roles=", None);
}

#[test]
fn a_near_miss_has_a_safe_fix_only_if_it_has_one_reading() {
    for (written, code, expected) in [
        ("<!-- beadloom:duty=log roles=dev, review -->", "marker-misread", Safe),
        ("<!--- Beadloom:Duty = log role=[dev; review] ->", "marker-ignored", Safe),
        ("<!-- beadloom:carries=log,audit -->", "marker-misread", Safe),
        ("<!-- beadloom:carries=log,maybe -->", "marker-misread", Guess),
        ("<!-- beadloom:duty=log roles=dev, for now -->", "marker-misread", Guess),
        ("<!-- off beadloom:duty=log roles=dev -->", "marker-ignored", Guess),
        ("<!-- beadloom:carries=_log -->", "marker-ignored", Guess),
        ("`<!-- beadloom:carries=log -->`", "marker-quoted", Guess),
    ] {
        let declared = format!("{SOUND}\n{}", SOUND.replace("log", "audit"));
        let fixture = fixture(&format!("//- ~/claude/CLAUDE.md\n{declared}\n\n{written}\n"));
        assert_eq!(applicabilities(&fixture, code), [expected], "{written}");
    }
}

#[test]
fn ending_a_fragment_is_safe_but_moving_one_or_adding_a_role_is_a_guess() {
    let unended = format!("{}//- ~/roles/dev.md\nLast", suppressing("Dev", "x"));
    let unasked = format!("{CARRIERS}//- ~/claude/CLAUDE.md\n{}", SOUND.replace(",review", ""));
    for (files, code, expected) in [
        (&*unended, "fragment-unended", Safe),
        ("//- ~/roles/developer.md\n", "fragment-unused", Guess),
        (&unasked, "carrier-unasked", Guess),
    ] {
        assert_eq!(applicabilities(&fixture(files), code), [expected], "{code}");
    }
}

#[test]
fn sound_markers_prose_and_examples_get_no_advice() {
    let text = "<!--beadloom:duty=log\n roles=dev,review, owner=ann (for now)-->
<!-- beadloom duty markers go here --> <!-- beadloom:auto-end -->
Write `<!-- beadloom:duty=<id> -->`.

A `span that
wraps` is over <!-- beadloom:duty=log roles=dev --> before `this`.";
    check(&format!("{CARRIERS}//- ~/claude/CLAUDE.md\n{text}"), &[]);
}

#[test]
fn a_marker_in_code_or_in_a_comment_is_said_to_count() {
    for around in [
        "```\n@\n```",
        "a\n\n    @\n",
        "Write ``@``.",
        "Write `it\nas @\nhere`.",
        "<!-- off:\n@\n-->",
    ] {
        let files = format!("{CARRIERS}//- ~/claude/CLAUDE.md\n{}", around.replace('@', SOUND));
        check(&files, &[&format!("CLAUDE.md marker-quoted {SOUND}")]);
    }
}

#[test]
fn a_carrier_needs_prose_and_a_role_that_owes_it() {
    let declared = "//- ~/claude/CLAUDE.md\n<!-- beadloom:duty=log roles=dev -->";
    check_fix(&format!("{CARRIERS}{declared}"), "carrier-unasked", "claude/CLAUDE.md", SOUND);
    let files = format!("{declared}//- ~/roles/dev.md\n<!-- beadloom:carries=log -->\n");
    check(&files, &["dev.md carrier-empty <!-- beadloom:carries=log -->"]);
}

#[test]
fn a_fragment_that_is_never_composed_is_marked_and_moved() {
    for name in
        ["roles/developer.md", "roles/dev.ru.md", "roles/dev.md.txt", "dev.md", "role/Dev.md"]
    {
        check_fix(&format!("//- ~/{name}\nOurs\n"), "fragment-unused", "roles/dev.md", "Ours\n");
    }
    check("//- ~/roles/_writing.md\n\nOurs\n", &["_writing.md fragment-unused Ours"]);
    check("//- ~/README.md\n//- ~/roles/.dev.md.swp\n//- ~/roles/dev.md~\n", &[]);
    let taken = fixture("//- ~/roles/developer.md\n//- ~/roles/dev.md\n");
    assert_eq!(first(&taken, "fragment-unused").fixes, []);
}

fn suppressing(rule: &str, until: &str) -> String {
    format!("{CONFIG}overlays:\n  suppress:\n  - {{rule: {rule}, reason: x, until: {until}}}\n")
}

#[test]
fn a_suppression_expires_the_day_after_its_date() {
    check(&suppressing("Dev", "2030-06-14"), &["flow.yml suppression-expired 2030-06-14"]);
    check(
        &suppressing("Dev", "2020-01-01 or so"),
        &["flow.yml suppression-expired 2020-01-01 or so"],
    );
    for until in ["2030-06-15", "2020-1-1", "2020-01-01x", "'2020-02-30'", "the port lands"] {
        check(&suppressing("Dev", until), &[]);
    }
}

#[test]
fn a_suppression_must_name_headings() {
    check(&suppressing("plain-WORDS / Review / app", "x"), &[]);
    for (rule, code) in [("Dev / Tap", "unmatched"), ("Просто", "unmatched"), ("e", "vague")]
    {
        check(&suppressing(rule, "x"), &[&format!("flow.yml suppression-{code} {rule}")]);
    }
}

#[test]
fn a_last_line_that_the_notice_would_underline_is_ended() {
    let files = format!("{}//- ~/roles/dev.md\nLast", suppressing("Dev", "x"));
    check_fix(&files, "fragment-unended", "roles/dev.md", "Last\n");
}

#[test]
fn only_keys_that_resemble_known_ones_are_marked() {
    let keys = "langauge: ru\nsuppress: []\nguards: {}\ntelemetry: 1\nstack: vuejs\n";
    let expected = ["ignored-key langauge", "ignored-key suppress", "repeated-key stack"];
    assert_eq!(
        findings(&fixture(&format!("{CONFIG}{keys}"))),
        expected.map(|e| format!("flow.yml {e}"))
    );
}

#[test]
fn the_layers_that_fall_back_are_named() {
    let files = format!("{CONFIG}language: ru\n//- tpl/roles/core/_writing.ru.md.txt\n");
    let message = first(&fixture(&files), "language-fallback").message;
    assert!(
        message.ends_with("in English: `core`; these are translated: `core:_writing`"),
        "{message}"
    );
}

#[test]
fn advice_that_is_cut_short_says_so() {
    let files = format!("//- ~/roles/dev.md\n{}", "<!-- beadloom:carry=a -->\n".repeat(150));
    assert_eq!(findings(&fixture(&files)).len(), 100);
    assert!(load(&fixture(&files)).notes().iter().any(|note| note.contains("dev.md is too long")));
}

#[test]
fn random_markers_give_spans_in_the_text_and_fixes_that_beadloom_sees() {
    let pieces = "<!-- ~<!--~<!-~beadloom:duty=~Beadloom:carry = ~beadloom:carries=~log~é~ roles=~role=~dev~\
        review~,~, ~ ~\r\n~\n\n~\"~`~>~ -->~-->~—~*~=~😀~\u{a0}~，~\u{301}~```\n";
    let pieces: Vec<_> = pieces.split('~').collect();
    for_each_seed(5, |mut random| {
        let mut mended = 0;
        let (fixture, file) = (fixture(""), path("app/.beadloom/flow/roles/dev.md"));
        for _ in 0..300 {
            let tail: String =
                (0..random.usize(..12)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let text = format!("{}{}{tail}", pieces[random.usize(..3)], pieces[random.usize(3..6)]);
            fixture.files.write(&file, text.as_str());
            for finding in load(&fixture).findings.into_values().flatten() {
                assert!(text.get(finding.span.range()).is_some(), "{finding:?} in {text:?}");
                if let (Some(fix), "marker-ignored") = (finding.fixes.first(), finding.rule.code) {
                    fixture.files.write(&file, text.as_str());
                    apply(&fixture, fix);
                    assert_ne!(load(&fixture).fragments[&file].markers, [], "in {text:?}");
                    mended += 1;
                }
            }
        }
        assert!(mended > 5, "only {mended} fixes were tried");
    });
}
