/**
 * throughline's filter language: a subset of Python's expressions.
 *
 * A few forms that filters refuse (`is`, arithmetic, attributes, plain calls) parse all the same,
 * so that the server can say what is wrong with them.
 */

const separated = (rule) => seq(rule, repeat(seq(",", rule)), optional(","));
const digits = /[0-9](_?[0-9])*/;
const exponent = seq(/[eE][-+]?/, digits);
const quoted = (q) =>
  choice(
    seq(q, repeat(choice(new RegExp(`[^${q}\\\\\\n]`), /\\(.|\n)/)), q),
    seq(q + q + q, repeat(seq(optional(choice(q, q + q)), choice(new RegExp(`[^${q}\\\\]`), /\\(.|\n)/))), q + q + q),
  );

module.exports = grammar({
  name: "flowline_filter",

  extras: ($) => [/[ \t\f\r\n]/, /\\\r?\n/, $.comment],

  word: ($) => $.name,

  rules: {
    filter: ($) => optional(choice($._expression, alias($._bare_tuple, $.tuple))),

    _bare_tuple: ($) => seq($._expression, ",", optional(separated($._expression))),

    _expression: ($) => choice($.disjunction, $._conjunct),
    disjunction: ($) => seq($._conjunct, repeat1(seq("or", $._conjunct))),

    _conjunct: ($) => choice($.conjunction, $._negated),
    conjunction: ($) => seq($._negated, repeat1(seq("and", $._negated))),

    _negated: ($) => choice($.negation, $.comparison, $._operand),
    negation: ($) => seq("not", $._negated),

    comparison: ($) => seq($._operand, repeat1(seq($.comparator, $._operand))),
    comparator: () => choice("==", "!=", "<", "<=", ">", ">=", "in", seq("not", "in"), seq("is", optional("not"))),

    _operand: ($) => choice($.arithmetic, $._signed),
    arithmetic: ($) => seq($._signed, repeat1(seq($.operator, $._signed))),
    operator: () => choice("+", "-", "*", "/", "%", "&", "|"),

    _signed: ($) => choice($.sign, $._postfix),
    sign: ($) => seq(choice("+", "-"), $._signed),

    _postfix: ($) => choice($.subscript, $.attribute, $.call, $._atom),
    subscript: ($) => seq($._postfix, "[", $._expression, "]"),
    attribute: ($) => seq($._postfix, ".", $.name),
    call: ($) => seq($._postfix, "(", optional(separated($._expression)), ")"),

    _atom: ($) => choice($.name, $.number, $.strings, $.group, $.tuple, $.list, $.set),
    group: ($) => seq("(", $._expression, ")"),
    tuple: ($) => seq("(", optional($._bare_tuple), ")"),
    list: ($) => seq("[", optional(separated($._expression)), "]"),
    set: ($) => seq("{", separated($._expression), "}"),

    strings: ($) => repeat1($.string),
    string: () => token(seq(optional(/[rRuUbB]|[bB][rR]|[rR][bB]/), choice(quoted("'"), quoted('"')))),

    number: () =>
      token(
        choice(
          /0[xX](_?[0-9a-fA-F])+|0[oO](_?[0-7])+|0[bB](_?[01])+/,
          seq(choice(seq(digits, optional(seq(".", optional(digits)))), seq(".", digits)), optional(exponent)),
        ),
      ),

    name: () => /[_\p{XID_Start}]\p{XID_Continue}*/,

    comment: () => /#[^\n]*/,
  },
});
