//! The rules of `probe:` tags.

crate::model::rules! {
    UNKNOWN_BEAD = "probe-unknown-bead", Verdict, Warning;
    NOT_COORDINATOR = "probe-not-coordinator", Verdict, Warning;
    FEW_DEPENDENCIES = "probe-few-dependencies", Verdict, Information;
}
