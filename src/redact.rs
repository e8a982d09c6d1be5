//! Keeps secrets out of what git and pip tell us.

use std::sync::LazyLock;

use crate::text;
use regex::Regex;

/// Drops the user, password and query of every URL in `text`.
pub(crate) fn without_credentials(text: &str) -> String {
    static URL: LazyLock<Regex> =
        LazyLock::new(|| text::pattern(r"(://)(?:\S*@)?([^\s?]*)(?:\?\S*)?"));
    URL.replace_all(text, "$1$2").into_owned()
}

#[test]
fn credentials_and_queries_are_dropped() {
    let text = "tried https://me:p@ss@host/simple/ and http://host/a?token=1 twice";
    assert_eq!(without_credentials(text), "tried https://host/simple/ and http://host/a twice");
}
