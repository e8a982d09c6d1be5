//! The section of unreleased work, and when its text becomes a release's.

use super::changelog::{Changelog, Section};
use super::fill::without_blocks;
use super::heading::Name;
use super::{Entry, Standing, markdown, placement};
use crate::version::Version;

/// How sections without news say so.
const PLACEHOLDERS: &[&str] = &["n/a", "no changes", "no changes yet", "none", "nothing", "tbd"];

/// The pending section, if its text describes `entry`. Its heading stays for the next release.
pub(super) fn released_by(changelog: &Changelog, entry: &Entry) -> Option<usize> {
    let index = changelog.pending()?;
    let version = entry.version.as_ref()?;
    if entry.standing == Standing::Past || !placement::is_newest(changelog, entry) {
        return None;
    }
    let body = &changelog.sections[index].body;
    let blocks = markdown::scan(body).blocks;
    let mut baselines =
        blocks.iter().filter_map(|block| Version::parse(block.record.since.as_ref()?));
    if baselines.any(|baseline| baseline >= *version) {
        return None;
    }
    let written = without_blocks(body, &blocks).0;
    // Under "Development", prose may well be about how to develop.
    let is_about_changes = !changelog.sections[index].title().eq_ignore_ascii_case("development")
        || written.split(['\r', '\n']).any(|line| line.trim_start().starts_with(['-', '*', '+']));
    let is_named_news = entry.standing == Standing::Named && is_about_changes && has_news(&written);
    (!blocks.is_empty() || is_named_news).then_some(index)
}

/// Whether people listed changes, and did not just leave a form to fill in.
fn has_news(text: &str) -> bool {
    let mut parts = text.split("<!--");
    let mut visible = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (comment, after) = part.split_once("-->").unwrap_or((part, ""));
        // Another tool writes its releases there, and the text above it explains that.
        if after.trim().is_empty() && ["insert", "towncrier"].iter().any(|w| comment.contains(w)) {
            return false;
        }
        visible.push_str(after);
    }
    visible.split(['\r', '\n']).any(|line| !line.starts_with('#') && !is_placeholder(line))
}

fn is_placeholder(line: &str) -> bool {
    let item =
        line.trim_matches(|letter: char| letter.is_whitespace() || "-*_.\\".contains(letter));
    let is_bracketed = item.starts_with('[') && item.find(']') == Some(item.len() - 1);
    let item = item.to_lowercase();
    item.is_empty()
        || is_bracketed
        || PLACEHOLDERS.contains(&item.as_str())
        || item.starts_with("nothing") && item.ends_with("yet")
}

/// Gives a heading such as `1.2.0 (unreleased)` the version and the date that the user named.
pub(super) fn settle_heading(section: &mut Section, entry: &Entry) {
    const WORD: &str = "unreleased";
    let (Standing::Named, Some(version), Some(date)) =
        (entry.standing, &entry.version, &entry.date)
    else {
        return;
    };
    if let Some(foreseen) = section.name.version().filter(|foreseen| *foreseen != version) {
        section.heading = section.heading.replace(foreseen.as_str(), version.as_str());
        section.name = Name::of(section.title());
    }
    let title_start = section.heading.rfind(section.title()).unwrap_or(0);
    if let Some(start) = section.title().to_ascii_lowercase().find(WORD) {
        let start = title_start + start;
        section.heading.replace_range(start..start + WORD.len(), date);
    }
}
