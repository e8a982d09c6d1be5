//! What a heading names: a release, a series of releases, the unreleased work, or none of them.

use super::date::{self, Date};
use crate::version::{FIRST_YEAR, Version};

/// Whole headings that projects put above the work of their next release.
const PENDING: &[&str] = &[
    "current",
    "dev",
    "develop",
    "development",
    "development version",
    "head",
    "in development",
    "in progress",
    "latest",
    "latest changes",
    "main",
    "master",
    "next",
    "next release",
    "next version",
    "not released yet",
    "not yet released",
    "pending",
    "tbd",
    "trunk",
    "upcoming",
    "upcoming changes",
    "upcoming release",
    "version next",
    "vnext",
    "wip",
];
/// After one of these, a version is the topic of a heading and not its release.
const TOPICS: &[&str] =
    &["before", "from", "migrating", "migration", "python", "to", "upgrade", "upgrading"];
const LABELS: &[&str] = &["release", "released", "unreleased", "version", "yanked"];

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Name {
    Pending,
    /// It has a version, a date, or both. `2024.01.05` may be either, and so is both.
    Release {
        version: Option<Version>,
        date: Option<Date>,
    },
    /// `3.18.x series`, with the numbers that its releases start with.
    Series(Vec<u64>),
    Other,
}

impl Name {
    pub(super) fn of(heading: &str) -> Self {
        let dates = date::find_all(heading);
        let undated = without_dates(heading);
        let words = words(&undated);
        for word in words.iter().take(5) {
            if TOPICS.contains(&word.to_lowercase().as_str()) {
                return Self::Other;
            }
            if let Some(numbers) = series(word) {
                return Self::Series(numbers);
            }
            if let Some((_, version)) = Version::split_tag(word) {
                let date = dates.first().map(|(_, date)| *date);
                return Self::Release { version: Some(version), date };
            }
        }
        if says_unreleased(heading) || PENDING.contains(&words.join(" ").to_lowercase().as_str()) {
            return Self::Pending;
        }
        let as_version = |text: &str| Version::parse(text).filter(|_| text.contains('.'));
        match dates.last() {
            Some((_, date)) => Self::Release {
                version: as_version(&heading[dates[0].0.clone()]),
                date: Some(*date),
            },
            None => Self::Other,
        }
    }

    /// A heading inside a release must be plain, so that "Faster on 3.9" starts no release.
    pub(super) fn of_subheading(heading: &str) -> Self {
        let undated = without_dates(heading);
        let mut words = words(&undated);
        words.retain(|word| !LABELS.contains(&word.to_lowercase().as_str()));
        let leads_in_full = |version: &Version| {
            let first = words.first().and_then(|word| Version::parse(word));
            first.is_some() && version.pep440().release().len() > 2
        };
        let name = Self::of(heading);
        match name.version() {
            Some(version) if words.len() <= 1 || leads_in_full(version) => name,
            None if name == Self::Pending && words.is_empty() => name,
            _ => Self::Other,
        }
    }

    pub(super) fn version(&self) -> Option<&Version> {
        if let Self::Release { version, .. } = self { version.as_ref() } else { None }
    }

    /// Its version, unless that is a date and `other` is not a calendar version.
    pub(super) fn version_like(&self, other: &Version) -> Option<&Version> {
        let Self::Release { version: Some(version), date } = self else { return None };
        let is_its_date =
            date.is_some_and(|[year, ..]| version.triple().contains(&u64::from(year)));
        (!is_its_date || other.triple()[0] >= FIRST_YEAR).then_some(version)
    }

    pub(super) fn date(&self) -> Option<Date> {
        if let Self::Release { date, .. } = self { *date } else { None }
    }
}

pub(super) fn says_unreleased(text: &str) -> bool {
    words(text).iter().take(4).any(|word| word.eq_ignore_ascii_case("unreleased"))
}

fn without_dates(heading: &str) -> String {
    let mut text = heading.to_owned();
    for (span, _) in date::find_all(heading).into_iter().rev() {
        text.replace_range(span, " ");
    }
    text
}

fn words(text: &str) -> Vec<&str> {
    // `{#id}` and `{: .class }` are attributes of the heading.
    let text = text.split('{').next().unwrap_or_default();
    let words = text.split(|letter: char| letter.is_whitespace() || "[]():,–—|".contains(letter));
    let words = words.map(|word| word.trim_matches(|letter: char| !letter.is_alphanumeric()));
    words.filter(|word| !word.is_empty()).collect()
}

/// The numbers of `3.18.x` or `v2.x`.
fn series(word: &str) -> Option<Vec<u64>> {
    let word = word.to_lowercase();
    let numbers = word.trim_start_matches('v').strip_suffix(".x")?.trim_end_matches(".x");
    numbers.split('.').map(|number| number.parse().ok()).collect()
}
