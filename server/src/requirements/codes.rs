//! The rules of requirement graphs. Verdicts bear throughline's own names and severities.

use crate::model::{Behaviour, Rule, RuleKind};

crate::model::rules! {
    AMBIGUOUS = "ambiguous", Verdict, Warning;
    AWAITING_SIGNATURES = "awaiting-signatures", Verdict, Warning;
    BAD_LINK_SHAPE = "bad-link-shape", Verdict, Error;
    BAD_LINK_TARGET = "bad-link-target", Verdict, Error;
    BAD_STATUS = "bad-status", Verdict, Error;
    BAD_TRANSITION = "bad-transition", Verdict, Error;
    COVERAGE = "coverage", Verdict, Warning;
    DANGLING_LINK = "dangling-link", Verdict, Error;
    DELETED_LINK_TARGET = "deleted-link-target", Verdict, Error;
    EMPTY_GRAPH = "empty-graph", Verdict, Error;
    EMPTY_REGISTERS = "empty-registers", Verdict, Warning;
    GROUNDING_CYCLE = "grounding-cycle", Verdict, Error;
    MALFORMED_LINK = "malformed-link", Verdict, Error;
    NAMESPACE_UNRESOLVED = "namespace-unresolved", Verdict, Error;
    NO_STATUS_ROLES = "no-status-roles", Verdict, Warning;
    NORMATIVE_MISMATCH = "normative-mismatch", Verdict, Warning;
    ORPHAN = "orphan", Verdict, Error;
    PREFIX_COLLISION = "prefix-collision", Verdict, Error;
    RATIFIED_CONTENT_MISMATCH = "ratified-content-mismatch", Verdict, Error;
    RATIFIED_STALE = "ratified-stale", Verdict, Warning;
    REGISTER_TYPE_MISMATCH = "register-type-mismatch", Verdict, Warning;
    RULE_FILTER = "rule-filter", Verdict, Error;
    SCHEMA = "schema", Verdict, Error;
    SUSPECT_LINK = "suspect-link", Verdict, Warning;
    SUSPECT_UNREACHABLE = "suspect-unreachable", Verdict, Warning;
    TOMBSTONE_DELETED = "tombstone-deleted", Verdict, Error;
    UID_COLLISION = "uid-collision", Verdict, Error;
    UID_FILENAME = "uid-filename", Verdict, Error;
    UID_GRAMMAR = "uid-grammar", Verdict, Error;
    UNDECLARED_VOCABULARY = "undeclared-vocabulary", Verdict, Error;
    UNKNOWN_KEY = "unknown-key", Verdict, Error;
    UNPUBLISHED = "unpublished", Verdict, Warning;
    UNRATIFIED = "unratified", Verdict, Warning;
    UNREVIEWED = "unreviewed", Verdict, Warning;
    UNSERVED_ROOT = "unserved-root", Verdict, Error;

    ATTRIBUTE_DECLARED = "attribute-declared", Verdict, Error;
    ATTRIBUTE_KIND = "attribute-kind", Verdict, Error;
    AWAITING_ACCEPTANCE = "awaiting-acceptance", Verdict, Warning;
    DECLARATION = "declaration", Verdict, Error;
    KEY_COLLISION = "key-collision", Verdict, Error;
    LINK_DECLARED = "link-declared", Verdict, Error;
    REFINES_CYCLE = "refines-cycle", Verdict, Error;
    REGISTER_DECLARED = "register-declared", Verdict, Error;
    UNDECLARED = "undeclared", Verdict, Error;

    EDITION_CONFLICT = "edition-conflict", Refusal, Error;
    INVALID_ITEM = "invalid-item", Refusal, Error;
    INVALID_SOURCE = "invalid-source", Refusal, Error;
    SOURCE_UNAVAILABLE = "source-unavailable", Refusal, Error;

    CITATION_CHANGED = "citation-changed", Advice, Warning;
    DANGLING_MENTION = "dangling-mention", Advice, Warning;
    FORMAT_OUTDATED = "format-outdated", Advice, Information;
    HIDDEN_ITEM = "hidden-item", Advice, Warning;
    IDLE_COVERAGE = "idle-coverage", Advice, Warning;
    IDLE_DIRECTIVE = "idle-directive", Advice, Warning;
    IGNORED_DIRECTIVE = "ignored-directive", Advice, Warning;
    INVALID_DIRECTIVE = "invalid-directive", Advice, Warning;
    MISREAD_VALUE = "misread-value", Advice, Warning;
    RETIRED_MENTION = "retired-mention", Advice, Information;
    STALE_REGION = "stale-region", Advice, Warning;
    TRUNCATED_TEXT = "truncated-text", Advice, Warning;
    UID_TAKEN = "uid-taken", Advice, Warning;
    UNCHECKED_LINK = "unchecked-link", Advice, Warning;
    UNLOADED_ITEM = "unloaded-item", Advice, Warning;
    UNUSED_ALIAS = "unused-alias", Advice, Warning;

    CODE_AMBIGUOUS_GRAPH = "code-ambiguous-graph", Advice, Warning;
    CODE_CLAIMED_ABSENT = "code-claimed-absent", Advice, Warning;
    CODE_DEAD_ITEM = "code-dead-item", Advice, Warning;
    CODE_IGNORED = "code-ignored", Advice, Warning;
    CODE_MALFORMED = "code-malformed", Advice, Warning;
    CODE_NO_SUCH_ITEM = "code-no-such-item", Advice, Warning;
    CODE_NOT_WIRED = "code-not-wired", Advice, Warning;
    CODE_STALE = "code-stale", Advice, Warning;
    CODE_UNACCEPTED = "code-unaccepted", Advice, Warning;
    CODE_UNCITED = "code-uncited", Advice, Information;
    CODE_UNDER_QUESTION = "code-under-question", Advice, Warning;
    CODE_UNKNOWN_GRAPH = "code-unknown-graph", Advice, Warning;
    CODE_UNKNOWN_LINK_TYPE = "code-unknown-link-type", Advice, Warning;
    CODE_UNQUALIFIED = "code-unqualified", Advice, Warning;
    CODE_UNRECORDED_TEST = "code-unrecorded-test", Advice, Warning;
}

/// The rules whose names 4.2.0 does not know. It knows `refines-cycle`, but never reports it.
static LATER_RULES: [&Rule; 8] = [
    ATTRIBUTE_DECLARED,
    ATTRIBUTE_KIND,
    AWAITING_ACCEPTANCE,
    DECLARATION,
    KEY_COLLISION,
    LINK_DECLARED,
    REGISTER_DECLARED,
    UNDECLARED,
];

/// The names that `[rules]` and `[seam]` know. No release reports `vague-word`.
pub(crate) fn throughline_names(
    behaviour: Behaviour,
) -> impl Iterator<Item = &'static str> + Clone {
    let is_known = move |rule: &&&Rule| {
        rule.kind == RuleKind::Verdict
            && **rule != RULE_FILTER
            && (behaviour == Behaviour::V5 || !LATER_RULES.contains(rule))
    };
    ALL.iter().filter(is_known).map(|rule| rule.code).chain(["vague-word"])
}
