//! Finds the dates in a heading, however they are written.

use std::ops::Range;
use std::sync::LazyLock;

use crate::text;
use regex::{Captures, Regex};

const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

/// The year, the month and the day, where 0 stands for one that is not known.
pub(super) type Date = [u16; 3];

static DATE: LazyLock<Regex> = LazyLock::new(|| {
    let (year, number) = ("(?:19|20)[0-9]{2}", "[0-9]{1,2}");
    let (month, nth) =
        (format!("(?:{})[a-z]*", MONTHS.map(|name| &name[..3]).join("|")), "(?:st|nd|rd|th)?");
    let forms = [
        format!("(?<y1>{year})[-/.](?<m1>{number}|{month})[-/.](?<d1>{number})"),
        format!(r"(?<d2>{number})\.(?<m2>{number})\.(?<y2>{year})"),
        // Which of these two numbers is the day depends on the country.
        format!("{number}[-/]{number}[-/](?<y3>{year})"),
        format!(r"(?:(?<d4>{number}){nth}(?: of |[ -]))?(?<m4>{month})[.,]?[ -](?<y4>{year})"),
        format!(r"(?<m5>{month})\.? (?<d5>{number}){nth},? (?<y5>{year})"),
    ];
    text::pattern(&format!(r"(?i-u)(?:^|[ (\[,:_-])(?<date>{})\b", forms.join("|")))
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

/// A date, written as the date `model` is.
pub(super) fn like(model: &str, [year, month, day]: Date) -> String {
    let iso = format!("{year}-{month:02}-{day:02}");
    let Some(parts) = DATE.captures(model) else { return iso };
    let (Some(old_year), Some(old_month)) = (part_of(&parts, 'y'), part_of(&parts, 'm')) else {
        return iso;
    };
    let is_named = old_month.as_str().starts_with(char::is_alphabetic);
    let old_day = part_of(&parts, 'd');
    let is_unpadded = old_month.len() == 1
        || old_day.is_some_and(|old| old.len() == 1 || is_named && !old.as_str().starts_with('0'));
    let digits =
        |number: u16| if is_unpadded { number.to_string() } else { format!("{number:02}") };
    let name = MONTHS[usize::from(month).clamp(1, 12) - 1];
    let is_short =
        is_named && !MONTHS.iter().any(|name| name.eq_ignore_ascii_case(old_month.as_str()));
    let month = match (is_named, is_short) {
        (false, _) => digits(month),
        (true, true) => name[..3].to_owned(),
        (true, false) => name.to_owned(),
    };
    let mut edits = vec![(old_year.range(), year.to_string()), (old_month.range(), month)];
    if let Some(old) = old_day {
        let is_ordinal =
            ["st", "nd", "rd", "th"].iter().any(|end| model[old.end()..].starts_with(end));
        let ending = match day % 10 {
            _ if !is_ordinal => "",
            1 if day != 11 => "st",
            2 if day != 12 => "nd",
            3 if day != 13 => "rd",
            _ => "th",
        };
        edits.push((old.start()..old.end() + ending.len(), digits(day) + ending));
    }
    text::edited(model, edits)
}

/// `text` with any name of a weekday changed to that of `day`, which is written as ISO 8601 has it.
pub(super) fn with_weekday(text: &str, day: &str) -> String {
    const WEEKDAYS: [&str; 7] =
        ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
    let old = WEEKDAYS.into_iter().find(|name| text.contains(name));
    match old.zip(day.parse::<jiff::civil::Date>().ok()) {
        Some((old, day)) => text.replace(old, &format!("{:?}", day.weekday())),
        None => text.to_owned(),
    }
}

fn part_of<'t>(parts: &Captures<'t>, part: char) -> Option<regex::Match<'t>> {
    (1..=5).find_map(|form| parts.name(&format!("{part}{form}")))
}

fn number(parts: &Captures, part: char) -> u16 {
    let Some(found) = part_of(parts, part) else {
        return 0;
    };
    let text = found.as_str().to_lowercase();
    let by_name = || {
        (1..)
            .zip(MONTHS)
            .find(|(_, name)| text.starts_with(&name[..3].to_lowercase()))
            .map(|(n, _)| n)
    };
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

#[test]
fn a_date_is_written_like_another() {
    for (model, written) in [
        ("2024-11-25", "2027-01-02"),
        ("2024/3/5", "2027/1/2"),
        ("25.11.2024", "02.01.2027"),
        ("25th November, 2024", "2nd January, 2027"),
        ("Nov 25, 2024", "Jan 2, 2027"),
        ("03/05/2024", "2027-01-02"),
    ] {
        assert_eq!(like(model, [2027, 1, 2]), written);
    }
}
