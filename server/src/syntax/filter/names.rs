//! The names that filters may use.

use super::Dialect;
use super::expr::{Field, Function};

/// A field under the name that filters give it.
pub(crate) struct NamedField {
    pub(crate) name: &'static str,
    pub(crate) field: Field,
    /// What it holds, for completion and hover.
    pub(crate) about: &'static str,
}

const fn named(name: &'static str, field: Field, about: &'static str) -> NamedField {
    NamedField { name, field, about }
}

static WRITTEN_FIELDS: [NamedField; 9] = [
    named("type", Field::Type, "the item's type"),
    named("status", Field::Status, "the item's status"),
    named("register", Field::Register, "the prefix of its register"),
    named("uid", Field::Uid, "its UID"),
    named("derived", Field::Derived, "its `derived` flag"),
    named("normative", Field::Normative, "its `normative` flag"),
    named("title", Field::Title, "its title"),
    named("text", Field::Text, "its text"),
    named("rationale", Field::Rationale, "its rationale"),
];

static PYTHON_FIELDS: [NamedField; 2] = [
    named("attrs", Field::Attrs, "its attributes, by name"),
    named("links", Field::Links, "tests of its links"),
];

/// These came after release 4.2.0.
static STANDING_FIELDS: [NamedField; 9] = [
    named("signed", Field::Signed, "whether it has all the signatures that it needs"),
    named("stale", Field::Stale, "whether it changed after one of its signatures"),
    named("retired", Field::Retired, "whether its deletion is settled"),
    named("reviewed", Field::Reviewed, "whether it was reviewed as it now reads"),
    named("signers", Field::Signers, "the names and identifiers of those who signed it"),
    named("signed_at", Field::SignedAt, "the time of its latest signature"),
    named("built", Field::Built, "whether its status is in the built role"),
    named("built_at", Field::BuiltAt, "the time at which it was last built"),
    named("adopted", Field::Adopted, "whether it was built before the graph was adopted"),
];

static GQL_FIELDS: [NamedField; 1] =
    [named("target", Field::Target, "a link's target as written, where that is no item")];

pub(crate) fn fields(dialect: Dialect) -> impl Iterator<Item = &'static NamedField> + Clone {
    let groups: [&[NamedField]; 3] = match dialect {
        Dialect::Python4 => [&WRITTEN_FIELDS, &PYTHON_FIELDS, &[]],
        Dialect::Python5 => [&WRITTEN_FIELDS, &PYTHON_FIELDS, &STANDING_FIELDS],
        Dialect::Gql => [&WRITTEN_FIELDS, &STANDING_FIELDS, &GQL_FIELDS],
    };
    groups.into_iter().flatten()
}

/// The methods of Python filters.
pub(super) const METHODS: [&str; 12] = [
    "get",
    "keys",
    "values",
    "items",
    "startswith",
    "endswith",
    "lower",
    "upper",
    "strip",
    "to",
    "outgoing",
    "incoming",
];

/// The functions of GQL, which may be written in any case.
pub(crate) const FUNCTIONS: [(&str, Function); 5] = [
    ("LOWER", Function::Lower),
    ("UPPER", Function::Upper),
    ("TRIM", Function::Trim),
    ("SIZE", Function::Size),
    ("COALESCE", Function::Coalesce),
];

/// The keywords of GQL, which may be written in any case.
pub(crate) const KEYWORDS: [&str; 14] = [
    "AND", "OR", "NOT", "EXISTS", "WHERE", "IS", "NULL", "IN", "CONTAINS", "STARTS", "ENDS",
    "WITH", "TRUE", "FALSE",
];
