/**
 * throughline's GQL filters: a search condition of ISO/IEC 39075 over one item.
 *
 * A few forms that filters refuse (`==`, bare names, method calls, lists of properties) parse all
 * the same, so that the server can say what is wrong with them.
 */

const separated = (rule) => seq(rule, repeat(seq(",", rule)));
const keyword = (word) => alias(new RegExp([...word].map((c) => `[${c}${c.toLowerCase()}]`).join("")), word);
const quoted = (q) => seq(q, repeat(choice(new RegExp(`[^${q}\\\\]`), q + q, /\\(.|\n)/)), q);

module.exports = grammar({
  name: "flowline_gql",

  // biome-ignore lint/suspicious/noControlCharactersInRegex: Python counts these four as white space.
  extras: () => [/[\p{White_Space}\x1c-\x1f]/],

  word: ($) => $.name,

  rules: {
    filter: ($) => optional($._condition),

    _condition: ($) => choice($.disjunction, $._conjunct),
    disjunction: ($) => seq($._conjunct, repeat1(seq(keyword("OR"), $._conjunct))),

    _conjunct: ($) => choice($.conjunction, $._negated),
    conjunction: ($) => seq($._negated, repeat1(seq(keyword("AND"), $._negated))),

    _negated: ($) => choice($.negation, $.exists, $.comparison, $.null_test, $._value),
    negation: ($) => seq(keyword("NOT"), $._negated),

    comparison: ($) => seq($._value, $.comparator, $._value),
    comparator: () =>
      choice(
        "=",
        "<>",
        "<",
        "<=",
        ">",
        ">=",
        "==",
        "!=",
        seq(optional(keyword("NOT")), keyword("IN")),
        keyword("CONTAINS"),
        seq(choice(keyword("STARTS"), keyword("ENDS")), keyword("WITH")),
      ),

    null_test: ($) => seq($._value, keyword("IS"), optional(field("negated", keyword("NOT"))), keyword("NULL")),

    exists: ($) =>
      seq(keyword("EXISTS"), "{", "(", $.name, ")", choice($.outgoing, $.incoming), $.far_end, "}"),
    outgoing: ($) => seq("-", optional($._label), "-", ">"),
    incoming: ($) => seq("<", "-", optional($._label), "-"),
    _label: ($) => seq("[", optional(seq(":", alias($.name, $.link_type))), "]"),
    far_end: ($) => seq("(", optional(seq($.name, optional(seq(keyword("WHERE"), $._condition)))), ")"),

    _value: ($) => choice($.string, $.number, $.constant, $.list, $.group, $.call, $.property, $.name),
    constant: () => choice(keyword("TRUE"), keyword("FALSE"), keyword("NULL")),
    list: ($) => seq("[", optional(separated($._value)), "]"),
    group: ($) => seq("(", $._condition, ")"),
    call: ($) => seq(choice($.name, $.property), "(", optional(separated($._value)), ")"),
    property: ($) => seq($.name, repeat1(seq(".", alias($.name, $.member)))),

    string: () => token(choice(quoted("'"), quoted('"'))),

    number: ($) => seq(optional("-"), $._digits),
    // The letters after the digits are taken in, so that `1e3` is one bad number.
    _digits: () => /[0-9]+(\.[0-9]+)?([_\p{L}][_\p{L}0-9]*)?/,

    name: () => /[A-Za-z][A-Za-z0-9_]*/,
  },
});
