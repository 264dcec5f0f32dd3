use super::*;

/// The value as Python prints it.
fn loaded(text: &str) -> String {
    let document = parse(text);
    assert_eq!(document.error, None, "{text}");
    document.root.to_string()
}

#[test]
fn plain_scalars_have_their_yaml_1_1_types() {
    let cases = [
        ("[yes, Off, oN, y, ~, NULL]", "[True, False, 'oN', 'y', None, None]"),
        ("[017, 0x2A, 0b101, 2_500, 2:05, +7, 09, 0o7]", "[15, 42, 5, 2500, 125, 7, '09', '0o7']"),
        ("0xFFFFFFFFFFFFFFFFFF", "4722366482869645213695"),
        (
            "[2.50, 3., .25, 2:05.5, 2.0e+2, 2e2, -.5]",
            "[2.5, 3.0, 0.25, 125.5, 200.0, '2e2', '-.5']",
        ),
        ("[2.0e+15, 2.5e+16, 0.0002, 0.00002]", "[2000000000000000.0, 2.5e+16, 0.0002, 2e-05]"),
        ("[-.inf, .nan, -0.0]", "[-inf, nan, -0.0]"),
        ("[2025-06-07, 2025-6-7]", "[datetime.date(2025, 6, 7), '2025-6-7']"),
        ("2025-06-07 8:09:10.25 -2", "2025-06-07 08:09:10.250000-02:00"),
        (
            "[2025-06-07T08:09:00Z]",
            "[datetime.datetime(2025, 6, 7, 8, 9, tzinfo=datetime.timezone.utc)]",
        ),
        ("[!!str 017, !!int '3', !!binary b2sh, '1']", "['017', 3, b'ok!', '1']"),
        (r#"["it's", "a\tb\u00a0é", "'\""]"#, r#"["it's", 'a\tb\xa0é', '\'"']"#),
    ];
    for (text, expected) in cases {
        assert_eq!(loaded(text), expected);
    }
}

#[test]
fn mappings_of_any_size_are_equal_in_any_order() {
    for size in [3, 300] {
        let entries: Vec<_> = (2..size).map(|number| format!("k{number}: {number}\n")).collect();
        let backwards: String = entries.iter().rev().cloned().collect();
        let one = parse(&format!("1: a\n{}", entries.concat())).root.value;
        let is_equal = |last: &str| one == parse(&format!("{backwards}{last}")).root.value;
        assert!(is_equal("1.0: a\n") && !is_equal("'1': a\n") && !is_equal("1: b\n"));
    }
}

#[test]
fn a_repeated_key_keeps_its_first_place_and_last_value() {
    assert_eq!(loaded("{a: 1, b: 2, a: 3, 1: x, true: y}"), "{'a': 3, 'b': 2, 1: 'y'}");
    assert_eq!(parse("a: 1\na: 2\n").repeats[0].key.span, Span::at(5, 1));
}

#[test]
fn written_keys_beat_merged_ones_and_earlier_merges_beat_later() {
    let text = "- &p {a: 1, b: 1}\n- &q {b: 2, c: 2}\n- {d: 3, a: 3, <<: [*p, *q]}";
    assert!(loaded(text).ends_with("{'b': 1, 'c': 2, 'a': 3, 'd': 3}]"));
}

#[test]
fn a_span_is_the_text_without_its_decoration() {
    for text in ["k: é v", "\u{feff}k: 'é v' # c", "k: &a !!str \"é v\"", "k: |-\r\n  é v\r\nz: 1"]
    {
        assert_eq!(parse(text).root.get("k").unwrap().span.of(text), "é v", "{text}");
    }
}

#[test]
fn a_bad_line_is_marked_and_the_rest_is_kept() {
    let cases = [
        ("b: x: y\n  more", ": y"),
        ("b: \"open", "\"open"),
        ("b: [x,", "[x,"),
        ("half", "half"),
        ("b: x\u{7}", "\u{7}"),
    ];
    for (bad, marked) in cases {
        let text = format!("a: 1\n{bad}\nc: 3\n");
        let document = parse(&text);
        assert_eq!(document.error.unwrap().span.of(&text), marked);
        assert_eq!(document.root.to_string(), "{'a': 1, 'c': 3}", "{bad}");
    }
}

#[test]
fn what_pyyaml_cannot_construct_is_an_error() {
    for text in
        ["a: 2025-02-30", "a: =", "a: !x b", "a: *b", "[&a 1, &a 2]", "a\n---\nb", "{[a]: b}"]
    {
        assert!(parse(text).error.is_some_and(|error| !error.is_limit), "{text}");
    }
}

#[test]
fn depth_and_expansion_are_limited() {
    let nested = |depth: usize| "[".repeat(depth) + &"]".repeat(depth);
    assert_eq!(parse(&nested(128)).error, None);
    let doubling = (1..40).map(|n| format!("- &a{n} [*a{0}, *a{0}]\n", n - 1));
    let deepening = (1..200).map(|n| format!("- &a{n} [*a{}]\n", n - 1));
    let start = "- &a0 x\n".to_owned();
    for text in [
        nested(129),
        start.clone() + &doubling.collect::<String>(),
        start + &deepening.collect::<String>(),
    ] {
        assert!(parse(&text).error.unwrap().is_limit);
    }
}

#[test]
fn text_is_quoted_only_where_it_would_be_misread() {
    let written = ["asvs:SR-1", "yes", "a, b", "12", "a #b"].map(quoted_if_needed);
    assert_eq!(written, ["asvs:SR-1", "\"yes\"", "\"a, b\"", "\"12\"", "\"a #b\""]);
}
