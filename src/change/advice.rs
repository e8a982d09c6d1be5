//! Finds the way to migrate in a deprecation message.

use crate::text::one_line;

/// A deprecation message, without an opening that only says "`x` is deprecated".
pub fn of(message: &str) -> Option<String> {
    let message = one_line(message);
    let (first, rest) = message.split_once(". ").unwrap_or((&message, ""));
    let says_nothing =
        first.trim_end_matches('.').ends_with("deprecated") && first.split(' ').count() <= 5;
    Some(if says_nothing { rest } else { &message })
        .filter(|advice| !advice.is_empty())
        .map(str::to_owned)
}

/// The way to migrate in the message of a deprecation that has come true.
pub fn way_out(advice: &str) -> Option<&str> {
    let (first, rest) = advice.split_once(". ").unwrap_or((advice, ""));
    let tells_way = ["use ", "Use ", "instead", "favor", "favour", "replace", "import"]
        .iter()
        .any(|word| first.contains(word));
    let only_foretells = first.contains("be removed") && !tells_way;
    Some(if only_foretells { rest } else { advice }).filter(|way| !way.is_empty())
}

#[test]
fn advice_skips_an_empty_opening() {
    assert_eq!(of("vpc is deprecated. Use domain.").unwrap(), "Use domain.");
    assert_eq!(of("This attribute is deprecated."), None);
}
