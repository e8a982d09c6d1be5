//! Spots the edits to a description that change what it promises.

use std::sync::LazyLock;

use regex::Regex;

use crate::api::Pair;
use crate::change::Highlight;
use crate::python::count_word;
use crate::text::pattern;

static DEFAULT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"[Dd]efault(?:s to|s is| is| value is| value:|:) (?:set to )?([`"']+[^`"']+[`"']+|-?[0-9][0-9A-Za-z.]*|[A-Z][A-Z0-9_]+|[Tt]rue|[Ff]alse|None)|([`"']?[0-9A-Za-z_.-]+[`"']?) \((?:the )?[Dd]efault\)"#,
    )
});
static VALUES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?:(?:ossible|alid|llowed|ccepted|cceptable|upported|vailable|nown) (?:values|options)|[Oo]ne of)",
        r"(?: (?:are|is|include))?:? ",
    ))
});
/// One value of a list, with what leads to the next.
static VALUE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r#"^(?:[\[*-] ?)?(?:[`"']+([^`"' ]+)[`"']+|([A-Z][A-Z0-9_]+)(?-u:\b))"#,
        r"(?: \((?:the )?[Dd]efault\))?(?:,? (?:and|or) |, ?| )?",
    ))
});

/// Said of the thing itself, not of deprecation in general or of something else.
static DEPRECATED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^(?:\([A-Za-z, ]+\) )*[*(\[]*(?:DEPRECATED|Deprecated)|\. \**(?:DEPRECATED|Deprecated)[:.*]|",
        r"[Tt]his (?:(?:field|attribute|property|parameter|argument|setting|resource|method|function|class|endpoint) )?",
        r"(?:is|has been) (?:now )?deprecated",
    ))
});
/// What opens a list, in which a remark is about one item.
const LIST_MARKS: [&str; 4] = [" * ", " - ", " values", " value is "];
/// A shorter opening, such as "If unset, it", says nothing of what is described.
const SHORTEST_TOPIC: usize = 4;

/// Both texts are on one line.
pub(super) fn find(old: &str, new: &str) -> Option<Highlight> {
    let texts = Pair { old, new };
    let in_both = |words: &[&str]| {
        texts.both().iter().all(|text| words.iter().any(|word| text.contains(word)))
    };
    (in_both(&["efault"]).then(|| new_default(texts)).flatten())
        .or_else(|| in_both(&[" values", " options", "ne of"]).then(|| new_values(texts)).flatten())
        .or_else(|| {
            (!old.to_lowercase().contains("deprecated") && says_deprecated(new))
                .then_some(Highlight::Deprecation)
        })
}

fn says_deprecated(text: &str) -> bool {
    let found =
        (text.contains("eprecated") || text.contains("DEPRECATED")).then(|| DEPRECATED.find(text));
    found
        .flatten()
        .is_some_and(|found| !LIST_MARKS.iter().any(|mark| text[..found.start()].contains(mark)))
}

/// Whether two descriptions open alike, up to the place of their promise. One that was replaced as
/// a whole may have been of something else.
fn have_same_topic(texts: Pair<&str>, promises: Pair<usize>) -> bool {
    let topics = texts.zip(promises).map(|(text, promise)| {
        let opening = text[..promise].split(". ").next().unwrap_or_default();
        let words =
            opening.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
        words.map(str::to_lowercase).collect::<Vec<_>>()
    });
    !topics.differs() || topics.both().iter().all(|words| words.len() < SHORTEST_TOPIC)
}

fn new_default(texts: Pair<&str>) -> Option<Highlight> {
    let found = texts.try_map(default)?;
    let Pair { old, new } = found.map(|(_, value)| value.to_owned());
    (!old.eq_ignore_ascii_case(&new) && have_same_topic(texts, found.map(|(start, _)| start)))
        .then_some(Highlight::Default { old, new })
}

fn new_values(texts: Pair<&str>) -> Option<Highlight> {
    // Markdown that was converted twice has `*` for `_`.
    let mended = texts.map(|text| text.replace('*', "_").replace(" _ ", " * "));
    let texts = mended.as_ref().map(String::as_str);
    let found = texts.try_map(values)?;
    let lists = found.as_ref().map(|(_, values)| values);
    // A value that the other text still names has only moved within it.
    let Pair { old: removed, new: added } = lists.zip(texts.swapped()).map(|(values, other)| {
        let missing = values.iter().filter(|value| count_word(other, value) == 0);
        missing.map(ToString::to_string).collect::<Vec<_>>()
    });
    let is_same_list = lists.old.iter().any(|value| lists.new.contains(value))
        && have_same_topic(texts, found.as_ref().map(|(start, _)| *start));
    (is_same_list && added.len() + removed.len() > 0)
        .then_some(Highlight::Values { added, removed })
}

/// The only default that a text states, and where.
fn default(text: &str) -> Option<(usize, &str)> {
    let mut all = DEFAULT.captures_iter(text);
    let only = all.next().filter(|_| all.next().is_none())?;
    let value = only.get(1).or_else(|| only.get(2))?.as_str();
    Some((only.get(0)?.start(), value.trim_matches(['`', '"', '\'']).trim_end_matches('.')))
}

/// The first list of values, and where it is. `None` unless it is values alone, up to its end.
fn values(text: &str) -> Option<(usize, Vec<&str>)> {
    let opening = VALUES.find(text)?;
    let (mut values, mut rest) = (Vec::new(), &text[opening.end()..]);
    while let Some(found) = VALUE.captures(rest) {
        values.extend(found.get(1).or_else(|| found.get(2)).map(|value| value.as_str()));
        rest = &rest[found.get(0)?.end()..];
    }
    (rest.is_empty() || rest.starts_with(['.', ']'])).then_some((opening.start(), values))
}

#[test]
fn a_guess_that_is_not_sure_is_not_made() {
    for (old, new) in [
        ("The kind. * `A`: One.", "The kind. * `A`: One. This is deprecated."),
        ("The kind, `A` or `B`.", "The kind, `A` or `B` (DEPRECATED)."),
        ("Valid values: `a`, or `b` if `engine_type` is set.", "Valid values: `a`, `b`."),
        ("The mode. Valid values: `js_test`, `b`.", "The mode. Valid values: `js*test`, `b`."),
        (
            "The code sent for a protection rule. Defaults to `403`.",
            "The code sent when a request is blocked. Defaults to `503`.",
        ),
    ] {
        assert_eq!(find(old, new), None, "{new}");
    }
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
