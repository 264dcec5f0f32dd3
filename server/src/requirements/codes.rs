//! The rules of requirement graphs. Verdicts bear throughline's own names and severities.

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

    EDITION_CONFLICT = "edition-conflict", Refusal, Error;
    INVALID_ITEM = "invalid-item", Refusal, Error;
    INVALID_SOURCE = "invalid-source", Refusal, Error;
    SOURCE_UNAVAILABLE = "source-unavailable", Refusal, Error;

    CITATION_CHANGED = "citation-changed", Advice, Warning;
    DANGLING_MENTION = "dangling-mention", Advice, Warning;
    FORMAT_OUTDATED = "format-outdated", Advice, Information;
    HIDDEN_ITEM = "hidden-item", Advice, Warning;
    IDLE_COVERAGE = "idle-coverage", Advice, Warning;
    IGNORED_DIRECTIVE = "ignored-directive", Advice, Warning;
    INVALID_DIRECTIVE = "invalid-directive", Advice, Warning;
    MISREAD_VALUE = "misread-value", Advice, Warning;
    STALE_REGION = "stale-region", Advice, Warning;
    TRUNCATED_TEXT = "truncated-text", Advice, Warning;
    UNCHECKED_LINK = "unchecked-link", Advice, Warning;
    UNLOADED_ITEM = "unloaded-item", Advice, Warning;
    UNUSED_ALIAS = "unused-alias", Advice, Warning;
}

/// The names that `[rules]` and `[seam]` know, two of which throughline never reports.
pub(crate) fn throughline_names() -> impl Iterator<Item = &'static str> + Clone {
    let verdicts = ALL.iter().filter(|rule| rule.kind == crate::model::RuleKind::Verdict);
    let names = verdicts.map(|rule| rule.code).filter(|&code| code != RULE_FILTER.code);
    names.chain(["vague-word", "refines-cycle"])
}
