//! Calendar versions: the pattern that a project's tags follow, and the version for a given day.

use jiff::civil::Date;

use crate::version::{Bump, FIRST_YEAR, Version};

/// Older tags may follow an earlier pattern.
const RECENT_TAGS: usize = 8;

/// What follows the year.
#[derive(Clone, Copy, PartialEq)]
enum Parts {
    /// `24.2.0` is the second release of 2024.
    Serial,
    Month,
    MonthAndDay,
}

pub(super) struct Calendar {
    parts: Parts,
    /// It writes January as `01`.
    is_padded: bool,
}

/// Whether a version starts with a year. Two digits could be any major version, so the date must agree.
pub(super) fn looks_like_date(version: &Version, tags: &[(Version, Date)]) -> bool {
    version.triple()[0] >= FIRST_YEAR
        || tags.iter().any(|(tag, date)| tag == version && is_year_of(tag, *date))
}

fn is_year_of(version: &Version, date: Date) -> bool {
    version.triple()[0] % 100 == numbers(date)[0] % 100
}

fn numbers(date: Date) -> [u64; 3] {
    [date.year(), date.month().into(), date.day().into()].map(|number| number.unsigned_abs().into())
}

impl Calendar {
    /// `tags` are the earlier releases with their dates, lowest first.
    pub(super) fn of(previous: &Version, tags: &[(Version, Date)]) -> Self {
        let dated =
            || tags.iter().rev().filter(|(tag, date)| is_year_of(tag, *date)).take(RECENT_TAGS);
        // A release may be tagged a little after the day that it is named for.
        let follows = |part: usize| {
            dated().all(|(tag, date)| tag.triple()[part].abs_diff(numbers(*date)[part]) <= 1)
        };
        let [_, second, third] = previous.triple();
        let has_day = (1..=31).contains(&third)
            && if dated().next().is_some() { follows(2) } else { third > 12 };
        let parts = match (1..=12).contains(&second) && follows(1) {
            false => Parts::Serial,
            true if has_day => Parts::MonthAndDay,
            true => Parts::Month,
        };
        let all = tags.iter().map(|(tag, _)| tag).chain([previous]);
        let is_padded = all
            .flat_map(|version| version.as_str().split('.'))
            .any(|part| part.len() == 2 && part.starts_with('0'));
        Self { parts, is_padded }
    }

    /// Whether `next` only mends `previous`, under the same date.
    pub(super) fn is_patch(&self, previous: &Version, next: &Version) -> bool {
        let length = if self.parts == Parts::MonthAndDay { 3 } else { 2 };
        next <= previous
            || previous.triple()[..length] == next.triple()[..length] && !previous.is_prerelease()
    }

    pub(super) fn next(&self, previous: &Version, bump: Bump, today: Date) -> String {
        let (old, [year, month, day]) = (previous.pep440().release(), numbers(today));
        let at = |index: usize| old.get(index).copied().unwrap_or(0);
        let year = if at(0) < 100 { year % 100 } else { year };
        let mut next = match self.parts {
            _ if bump == Bump::None => return previous.to_string(),
            Parts::Serial if year > at(0) => vec![year, 1],
            Parts::Serial => vec![at(0), at(1) + u64::from(bump > Bump::Patch)],
            Parts::Month => vec![year, month],
            Parts::MonthAndDay => vec![year, month, day],
        };
        let dated = next.len();
        let earlier: Vec<u64> = (0..dated).map(at).collect();
        if next <= earlier {
            next = earlier;
            next.push(at(dated) + u64::from(!previous.is_prerelease()));
        } else if old.len() > dated && self.parts != Parts::MonthAndDay {
            next.push(0);
        }
        let is_padded = |index: usize| self.is_padded && (1..dated).contains(&index);
        let parts = next.iter().enumerate().map(|(index, number)| {
            if is_padded(index) { format!("{number:02}") } else { number.to_string() }
        });
        parts.collect::<Vec<_>>().join(".")
    }
}

#[test]
fn the_next_version_follows_the_tags() {
    for (tag, tagged, bump, next) in [
        ("24.10.0", "2024-10-07", Bump::Minor, "25.3.0"),
        ("25.3.0", "2025-03-01", Bump::Minor, "25.3.1"),
        ("24.2.0", "2024-08-06", Bump::Minor, "25.1.0"),
        ("25.1.0", "2025-03-01", Bump::Minor, "25.2.0"),
        ("25.1", "2025-03-01", Bump::Patch, "25.1.1"),
        ("2024.08.30", "2024-08-30", Bump::Patch, "2025.03.09"),
        ("2025.3.9", "2025-03-09", Bump::Patch, "2025.3.9.1"),
    ] {
        let tag = Version::parse(tag).unwrap();
        let calendar = Calendar::of(&tag, &[(tag.clone(), tagged.parse().unwrap())]);
        assert_eq!(calendar.next(&tag, bump, "2025-03-09".parse().unwrap()), next, "{tag}");
    }
}
