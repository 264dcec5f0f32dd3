//! The rules of agent flows.

crate::model::rules! {
    DUTY_UNDELIVERED = "duty-undelivered", Verdict, Error;
    DUTY_UNKNOWN_ROLE = "duty-unknown-role", Verdict, Error;
    DUTY_UNDECLARED = "duty-undeclared", Verdict, Error;
    DUTY_MALFORMED = "duty-malformed", Verdict, Error;
    TEMPLATES_NOT_FOUND = "templates-not-found", Refusal, Error;
}
