//! The rules that more than one domain reports.

super::rules! {
    SYNTAX = "syntax", Refusal, Error;
    INVALID_CONFIG = "invalid-config", Refusal, Error;
    TOO_LARGE = "too-large", Refusal, Error;
    UNREADABLE = "unreadable", Refusal, Error;
    IGNORED_KEY = "ignored-key", Advice, Warning;
    REPEATED_KEY = "repeated-key", Advice, Warning;
}
