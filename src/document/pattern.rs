//! Words the heading of a new release as the file words those of the others.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::changelog::Section;
use super::{ReleaseNotes, date};
use crate::text;
use crate::version::Version;

static ADDRESS: LazyLock<Regex> = LazyLock::new(|| text::pattern(r"https?://[^\s<>()]+"));
static RANGE: LazyLock<Regex> =
    LazyLock::new(|| text::pattern(r"/compare/(?<tag>[^\s]+?)(?<dots>\.{2,3})"));
/// Stands for a link's address while the words around it are changed.
const ADDRESS_MARK: &str = "\u{1}";
const CLOSERS: [char; 9] = [')', ']', '>', '`', '_', '*', '\u{1}', '(', '<'];

/// `None` where the heading of `model` cannot be followed.
pub(super) fn title_like(model: &Section, entry: &ReleaseNotes) -> Option<String> {
    let (title, old) = (model.title(), model.name.version()?);
    let Some(new) = &entry.version else {
        return Some(
            if title.contains(&format!("[{old}]")) && !title.contains("](") {
                "[Unreleased]"
            } else {
                "Unreleased"
            }
            .to_owned(),
        );
    };
    // Keep a Changelog dates its headings, even if this one went without.
    if title == format!("[{old}]") && dateline_like(model, entry).is_none() {
        return None;
    }
    let address =
        ADDRESS.find(title).map(|address| address_like(address.as_str(), old, new, entry));
    // Nothing defines the new version as a named reference of reStructuredText.
    let title = ADDRESS.replace(title, ADDRESS_MARK).replace(&format!("`{old}`_"), old.as_str());
    let dated = date::find_all(&title)
        .into_iter()
        .map(|(span, _)| span)
        .find(|span| !title[span.clone()].contains(old.as_str()));
    let is_outside_date = |at: &usize| dated.as_ref().is_none_or(|span| !span.contains(at));
    let version_start =
        title.match_indices(old.as_str()).map(|(at, _)| at).find(is_outside_date)?;
    let version = version_start..version_start + old.as_str().len();
    // What follows the version, its link and the date is the name of that one release.
    let end = dated
        .as_ref()
        .map_or(version.end, |dated| dated.end.max(version.end))
        .max(title.find(ADDRESS_MARK).unwrap_or(0));
    let closers = title[end..].len() - title[end..].trim_start_matches(CLOSERS).len();
    let title = title[..end + closers].to_owned();
    let mut edits = vec![(version, new.to_string())];
    if let Some(span) = dated {
        edits.push(match entry.date.as_deref().and_then(date::parse) {
            Some(day) => (span.clone(), date::like(&title[span], day)),
            None if span.start > version_start => {
                (without_date(&title, span.start)..title.len(), String::new())
            }
            None => return None,
        });
    }
    let title = text::edited(&title, edits);
    let title = entry.date.as_deref().map_or(title.clone(), |day| date::with_weekday(&title, day));
    Some(title.replacen(ADDRESS_MARK, &address.unwrap_or_default(), 1))
}

/// Where a title ends without the date that starts at `date_start`, and what leads up to it.
fn without_date(title: &str, date_start: usize) -> usize {
    let before = title[..date_start]
        .trim_end_matches(|letter: char| letter.is_whitespace() || "([-–—:,/|*_".contains(letter));
    // The underscore of a link in reStructuredText belongs to the link.
    before.len()
        + if before.ends_with('`') {
            title[before.len()..].len() - title[before.len()..].trim_start_matches('_').len()
        } else {
            0
        }
}

/// The address of the `old` release's page or comparison, for the `new` one.
fn address_like(address: &str, old: &Version, new: &Version, entry: &ReleaseNotes) -> String {
    let address = address
        .rsplit_once(old.as_str())
        .map_or(address.to_owned(), |(before, after)| format!("{before}{new}{after}"));
    let since = |range: &Captures| {
        let earlier = Version::split_tag(&range["tag"])
            .map(|(_, version)| version.to_string())
            .unwrap_or_default();
        let prefix = range["tag"].strip_suffix(&earlier).unwrap_or_default();
        format!(
            "/compare/{prefix}{}{}",
            entry
                .since
                .as_deref()
                .filter(|since| Version::parse(since).is_some())
                .unwrap_or(old.as_str()),
            &range["dots"]
        )
    };
    RANGE.replace(&address, since).into_owned()
}

/// A line such as "Released 2024-01-05", where the text of `model` opens with one.
pub(super) fn dateline_like(model: &Section, entry: &ReleaseNotes) -> Option<String> {
    let line = model.first_line().trim_end();
    let (span, _) = date::find_all(line).into_iter().next()?;
    let words =
        line[..span.start].split_whitespace().count() + line[span.end..].split_whitespace().count();
    let day = date::parse(entry.date.as_deref()?)?;
    (words <= 2 && !line.starts_with(['-', '#']) && !line.starts_with("* ")).then(|| {
        format!(
            "{}{}{}",
            &line[..span.start],
            date::like(&line[span.clone()], day),
            &line[span.end..]
        )
    })
}
