//! Spots the edits to a description that change what it promises.

use std::sync::LazyLock;

use regex::Regex;

use crate::change::Highlight;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

static DEFAULT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"[Dd]efault(?:s to|s is| is| value is| value:|:) (?:set to )?([`"']+[^`"']+[`"']+|-?[0-9][0-9A-Za-z.]*|[A-Z][A-Z0-9_]+|[Tt]rue|[Ff]alse|None)|([`"']?[0-9A-Za-z_.-]+[`"']?) \((?:the )?[Dd]efault\)"#,
    )
});
static VALUES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?:(?:ossible|alid|llowed|ccepted|cceptable|upported|vailable) (?:values|options)|[Oo]ne of)(.*?)(?:\. [A-Z]|$)",
    )
});
static VALUE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"[`"']([^`"' #]+)[`"']|(?:[,:*\[-] ?|(?:are|or|and|include) |^ )([A-Z][A-Z0-9_]{2,})(?-u:\b)"#,
    )
});

/// Said of the thing itself, not of deprecation in general or of something else.
static DEPRECATED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"DEPRECATED|Deprecated[:.*)\]]|^Deprecated|[Tt]his (?:[a-z]+ )?(?:is|has been) (?:now )?deprecated",
    )
});

/// Both texts are on one line.
pub(super) fn find(old: &str, new: &str) -> Option<Highlight> {
    let in_both =
        |words: &[&str]| [old, new].iter().all(|text| words.iter().any(|word| text.contains(word)));
    let default = || {
        let (old, new) = (default(old)?, default(new)?);
        (!old.eq_ignore_ascii_case(new))
            .then(|| Highlight::Default { old: old.to_owned(), new: new.to_owned() })
    };
    let values = || {
        let (before, after) = (values(old)?, values(new)?);
        // A value that the other text still names has only moved within it.
        let missing = |values: &[&str], text: &str| -> Vec<String> {
            values
                .iter()
                .filter(|value| crate::api::count_word(text, value) == 0)
                .map(ToString::to_string)
                .collect()
        };
        let (added, removed) = (missing(&after, old), missing(&before, new));
        let is_same_list = before.iter().any(|value| after.contains(value));
        (is_same_list && added.len() + removed.len() > 0)
            .then_some(Highlight::Values { added, removed })
    };
    let says_deprecated = |text: &str| {
        (text.contains("eprecated") || text.contains("DEPRECATED")) && DEPRECATED.is_match(text)
    };
    (in_both(&["efault"]).then(default).flatten())
        .or_else(|| in_both(&[" values", " options", "ne of"]).then(values).flatten())
        .or_else(|| {
            (says_deprecated(new) && !says_deprecated(old)).then_some(Highlight::Deprecation)
        })
}

fn default(text: &str) -> Option<&str> {
    let mut all =
        DEFAULT.captures_iter(text).filter_map(|found| found.get(1).or_else(|| found.get(2)));
    let only = all.next().filter(|_| all.next().is_none())?;
    Some(only.as_str().trim_matches(['`', '"', '\'']).trim_end_matches('.'))
}

fn values(text: &str) -> Option<Vec<&str>> {
    let list = VALUES.captures(text)?.get(1)?.as_str().split(" ** ").next()?;
    let each = VALUE.captures_iter(list).filter_map(|found| found.get(1).or_else(|| found.get(2)));
    let values: indexmap::IndexSet<&str> = each.map(|value| value.as_str()).collect();
    Some(values.into_iter().collect())
}

#[test]
fn promises_are_told_from_rewording() {
    let default = Highlight::Default { old: "A".into(), new: "B".into() };
    assert_eq!(find("Defaults to `A`.", "If unset, it defaults to `B`."), Some(default));
    assert_eq!(find("Defaults to `5`.", "The default is 5."), None);
    assert_eq!(find("An option.", "A deprecated option cannot prompt."), None);
    assert_eq!(find("A size.", "A size. This field is deprecated."), Some(Highlight::Deprecation));
    let values = Highlight::Values { added: vec!["HDD".into()], removed: vec![] };
    assert_eq!(
        find("Possible values are: `SSD`.", "Possible values: [\"SSD\", \"HDD\"]"),
        Some(values)
    );
}
