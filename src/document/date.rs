//! Finds the dates in a heading, however they are written.

use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex};

const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

/// The year, the month and the day, where 0 stands for one that is not known.
pub(super) type Date = [u16; 3];

static DATE: LazyLock<Regex> = LazyLock::new(|| {
    let (year, number) = ("(?:19|20)[0-9]{2}", "[0-9]{1,2}");
    let (month, nth) = (format!("(?:{})[a-z]*", MONTHS.join("|")), "(?:st|nd|rd|th)?");
    let forms = [
        format!("(?<y1>{year})[-/.](?<m1>{number}|{month})[-/.](?<d1>{number})"),
        format!(r"(?<d2>{number})\.(?<m2>{number})\.(?<y2>{year})"),
        // Which of these two numbers is the day depends on the country.
        format!("{number}[-/]{number}[-/](?<y3>{year})"),
        format!(r"(?:(?<d4>{number}){nth}(?: of |[ -]))?(?<m4>{month})[.,]?[ -](?<y4>{year})"),
        format!(r"(?<m5>{month})\.? (?<d5>{number}){nth},? (?<y5>{year})"),
    ];
    Regex::new(&format!(r"(?i-u)(?:^|[ (\[,:_-])(?<date>{})\b", forms.join("|")))
        .expect("the pattern is valid")
});

pub(super) fn find_all(text: &str) -> Vec<(Range<usize>, Date)> {
    let found = DATE.captures_iter(text).filter_map(|parts| {
        let span = parts.name("date")?.range();
        // `2024.1.5.post1` and `2024.1.5-rc.1` are versions.
        let after = &text[span.end..];
        let goes_on = after.strip_prefix(['.', '-', '+']).is_some_and(|rest| {
            rest.starts_with(|next: char| next.is_ascii_alphanumeric())
                && text[span.clone()].contains('.')
        });
        (!goes_on).then(|| (span, ['y', 'm', 'd'].map(|part| number(&parts, part))))
    });
    found.collect()
}

pub(super) fn parse(text: &str) -> Option<Date> {
    find_all(text).first().map(|(_, date)| *date)
}

fn number(parts: &Captures, part: char) -> u16 {
    let Some(found) = (1..=5).find_map(|form| parts.name(&format!("{part}{form}"))) else {
        return 0;
    };
    let text = found.as_str().to_lowercase();
    let by_name = || (1..).zip(MONTHS).find(|(_, name)| text.starts_with(name)).map(|(n, _)| n);
    text.parse().ok().or_else(by_name).unwrap_or(0)
}

#[test]
fn dates_are_read_in_the_usual_forms() {
    for text in [
        "2024-03-05",
        "1.0 (2024/3/5)",
        "05.03.2024",
        "1.0 - 5th March, 2024",
        "(March 5, 2024)",
        "Mar. 5th 2024",
        "5-Mar-2024",
    ] {
        assert_eq!(parse(text), Some([2024, 3, 5]), "{text}");
    }
    assert_eq!(parse("1.5 March 2024"), Some([2024, 3, 0]));
    assert_eq!(["v2024.3.5", "2024.3.5.post1", "1.2024.3.5"].map(parse), [None; 3]);
}
