//! The rules of agent flows.

crate::model::rules! {
    DUTY_UNDELIVERED = "duty-undelivered", Verdict, Error;
    DUTY_UNKNOWN_ROLE = "duty-unknown-role", Verdict, Error;
    DUTY_UNDECLARED = "duty-undeclared", Verdict, Error;
    DUTY_MALFORMED = "duty-malformed", Verdict, Error;
    ARTIFACT_STALE = "artifact-stale", Verdict, Error;
    ARTIFACT_HAND_EDITED = "artifact-hand-edited", Verdict, Error;
    ARTIFACT_MISSING = "artifact-missing", Verdict, Error;
    ARTIFACT_UNVERIFIED = "artifact-unverified", Verdict, Warning;
    AUTO_REGION_STALE = "auto-region-stale", Verdict, Error;
    BOILERPLATE_STALE = "boilerplate-stale", Verdict, Error;
    ROLE_UNMAPPED = "role-unmapped", Verdict, Error;
    ROLE_INVENTED = "role-invented", Verdict, Error;
    TEMPLATES_NOT_FOUND = "templates-not-found", Refusal, Error;
    MARKER_IGNORED = "marker-ignored", Advice, Warning;
    MARKER_MISREAD = "marker-misread", Advice, Warning;
    MARKER_QUOTED = "marker-quoted", Advice, Warning;
    CARRIER_EMPTY = "carrier-empty", Advice, Warning;
    CARRIER_UNASKED = "carrier-unasked", Advice, Information;
    CARRIER_DIFFERS = "carrier-differs", Advice, Hint;
    GUARD_INVALID = "guard-invalid", Advice, Warning;
    FRAGMENT_UNUSED = "fragment-unused", Advice, Warning;
    FRAGMENT_UNENDED = "fragment-unended", Advice, Warning;
    SUPPRESSION_EXPIRED = "suppression-expired", Advice, Warning;
    SUPPRESSION_UNMATCHED = "suppression-unmatched", Advice, Warning;
    SUPPRESSION_VAGUE = "suppression-vague", Advice, Information;
    LANGUAGE_FALLBACK = "language-fallback", Advice, Information;
    MANIFEST_UNUSABLE = "manifest-unusable", Advice, Warning;
    ROLE_FILE_ORPHANED = "role-file-orphaned", Advice, Warning;
}
