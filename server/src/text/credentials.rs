//! Keeps the credentials in urls out of what is shown or logged.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

/// Captures a URL's user and password, its host and path, and its query, which may hold a token.
static URL: LazyLock<Regex> = LazyLock::new(|| {
    // A password may hold an unescaped `/`. It is told from a port by having a non-digit.
    let user = r"[^/\s:@\[]*:\d*[^\d/\s][^\s@]*@(?:[^/\s]*@)?|[^/\s]*@";
    Regex::new(&format!(r#"://({user})?([^?\s'"]*)(\?[^\s'"]*)?"#)).expect("the pattern is valid")
});

/// The text with the credentials of its urls left out.
pub(crate) fn removed(text: &str) -> Cow<'_, str> {
    URL.replace_all(text, "://$2")
}

/// The text with a `*` for each byte of its credentials, so that offsets into it still hold.
pub(crate) fn masked(text: &str) -> Cow<'_, str> {
    URL.replace_all(text, |url: &Captures<'_>| {
        let stars = |part| url.get(part).map(|secret| "*".repeat(secret.len() - 1));
        let user = stars(1).map(|stars| stars + "@").unwrap_or_default();
        let query = stars(3).map(|stars| format!("?{stars}")).unwrap_or_default();
        format!("://{user}{}{query}", &url[2])
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_are_left_out() {
        for (text, expected) in [
            ("no 'https://me:p@ss@host/a.git?token=t' or", "no 'https://host/a.git' or"),
            ("https://token@host/a@v1", "https://host/a@v1"),
            ("https://me:a/b?c#d@host/a", "https://host/a"),
            ("https://me:123@host", "https://host"),
            ("https://host:8443/a@v1", "https://host:8443/a@v1"),
            ("git@host:a", "git@host:a"),
        ] {
            assert_eq!(removed(text), expected);
        }
    }

    #[test]
    fn a_mask_keeps_every_offset() {
        assert_eq!(
            masked(r#"url = "https://mé:p@host/a?t=1" #"#),
            r#"url = "https://*****@host/a?***" #"#
        );
    }
}
