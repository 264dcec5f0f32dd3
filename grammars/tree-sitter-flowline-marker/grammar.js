/**
 * @file The HTML comments that beadloom and throughline give a meaning to.
 *
 * It accepts far more than those tools do, so that a near miss still has tokens to point at.
 * Whether a marker counts is decided on the raw text, by each tool's own rule.
 */

/// <reference types="tree-sitter-cli/dsl" />
// @ts-check

// Dashes stand only inside a name, so that `x-->` still ends the comment.
const NAME = /[^\s<!>=:,;|/+&"'`\[\](){}“”‘’–—-]+(-+[^\s<!>=:,;|/+&"'`\[\](){}“”‘’–—-]+)*/;

/** @param {string} verb */
const keyword = (verb) => new RegExp(`bead[a-z]{1,6}(\\s*[:._-]+\\s*|\\s+)${verb}`, "i");

module.exports = grammar({
  name: "flowline_marker",

  rules: {
    document: ($) => repeat(choice($.marker, $.directive, $.comment, $._text)),

    marker: ($) =>
      prec.right(
        seq($.open, optional($._words), repeat1(choice($.duty, $.carries)), optional($.close)),
      ),

    directive: ($) =>
      prec.right(seq($.open, $.directive_name, optional($.argument), optional($.close))),

    comment: ($) => prec.right(seq($.open, optional($._words), optional($.close))),

    duty: ($) => clause($, $.duty_keyword),

    carries: ($) => clause($, $.carries_keyword),

    _subject: ($) => prec.right(1, choice($._id, seq($._lead, optional($._id)))),

    _lead: ($) => prec.right(1, seq(choice($.operator, $.quote), optional($._lead))),

    _id: ($) => prec(1, alias($.word, $.id)),

    roles: ($) =>
      prec.right(
        seq($.roles_key, repeat(prec(1, choice(alias($.word, $.role), $.separator, $.quote)))),
      ),

    _words: ($) => prec.right(repeat1($._token)),

    _token: ($) => choice($.word, $.operator, $.separator, $.quote, $.arrow, $.punctuation),

    open: (_) => /<(![-–—]+|--+)/,
    close: (_) => /--+>/,
    duty_keyword: (_) => keyword("du[a-z]{1,4}"),
    carries_keyword: (_) => keyword("car[a-z]{1,5}"),
    roles_key: (_) => /roles?[ \t]*[=:]/i,
    directive_name: (_) => /[Tt][Ll]:[A-Za-z_]+(-[A-Za-z_]+)*/,
    argument: (_) => token(prec(1, /([^\s-]|--?[^>-])([^-]|--?[^>-])*/)),
    word: (_) => NAME,
    operator: (_) => /[=:]/,
    separator: (_) => /[,;|/+&]/,
    quote: (_) => /["'`\[\](){}“”‘’]/,
    arrow: (_) => /([-–—]+[ !]?)?>/,
    punctuation: (_) => /[-–—]+|[<!]/,
    _text: (_) => token(prec(-1, /\S/)),
  },
});

/**
 * @param {GrammarSymbols<string>} $
 * @param {Rule} verb
 */
function clause($, verb) {
  return prec.right(seq(verb, optional($._subject), repeat(choice($.roles, $._token))));
}
