//! The section of unreleased work, and when its text becomes a release's.

use super::changelog::{Changelog, Section};
use super::fill::without_blocks;
use super::heading::Name;
use super::{ReleaseNotes, Standing, date, pattern, placement};
use crate::version::Version;

/// How sections without news say so.
const PLACEHOLDERS: &[&str] = &["n/a", "no changes", "no changes yet", "none", "nothing", "tbd"];

/// The pending section, if its text describes `entry`. Its heading stays for the next release.
pub(super) fn released_by(changelog: &Changelog, entry: &ReleaseNotes) -> Option<usize> {
    let index = changelog.pending()?;
    let version = entry.version.as_ref()?;
    if entry.standing == Standing::Past || !placement::is_newest(changelog, entry) {
        return None;
    }
    let body = &changelog.sections[index].body;
    let blocks = changelog.style.scan(body).blocks;
    let mut baselines =
        blocks.iter().filter_map(|block| Version::parse(block.record.since.as_ref()?));
    if baselines.any(|baseline| baseline >= *version) {
        return None;
    }
    let written = without_blocks(body, &blocks).0;
    // Under "Development", prose may well be about how to develop.
    let is_about_changes = !changelog.sections[index].title().eq_ignore_ascii_case("development")
        || written.split(['\r', '\n']).any(|line| line.trim_start().starts_with(['-', '*', '+']));
    let is_named_news = entry.standing == Standing::Named
        && is_about_changes
        && has_news(&without_headings(&written, changelog));
    (!blocks.is_empty() || is_named_news).then_some(index)
}

pub(super) fn without_headings(text: &str, changelog: &Changelog) -> String {
    let mut text = text.to_owned();
    for heading in changelog.style.scan(&text).headings.iter().rev() {
        text.replace_range(heading.span.clone(), "");
    }
    text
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
    visible.split(['\r', '\n']).any(|line| !line.starts_with(".. ") && !is_placeholder(line))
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
pub(super) fn settle_heading(changelog: &Changelog, section: &mut Section, entry: &ReleaseNotes) {
    const WORD: &str = "unreleased";
    let (Standing::Named, Some(version), Some(date)) =
        (entry.standing, &entry.version, &entry.date)
    else {
        return;
    };
    let before = section.title().to_owned();
    if let Some(foreseen) = section.name.version().filter(|foreseen| *foreseen != version) {
        section.heading = section.heading.replace(foreseen.as_str(), version.as_str());
        section.name = Name::of(section.title());
    }
    let title_start = section.heading.rfind(section.title()).unwrap_or(0);
    if let Some(start) = section.title().to_ascii_lowercase().find(WORD) {
        let start = title_start + start;
        let model = placement::model_for(changelog, entry);
        let dated = model.and_then(|model| {
            date::find_all(model.title()).pop().map(|(span, _)| &model.title()[span])
        });
        let date = dated
            .zip(date::parse(date))
            .map_or(date.clone(), |(model, day)| date::like(model, day));
        section.heading.replace_range(start..start + WORD.len(), &date);
    }
    // An underline must be as long as its title.
    if !changelog.style.is_markdown() && section.title() != before {
        let drawn = changelog
            .style
            .scan(&section.heading)
            .headings
            .pop()
            .map_or(0, |heading| heading.span.start);
        let heading = changelog.new_section(section.level, section.title(), None).heading;
        section.heading.replace_range(drawn.., &heading);
    }
    let status = section.first_line().to_owned();
    let dateline = placement::model_for(changelog, entry)
        .and_then(|model| pattern::dateline_like(model, entry));
    if let Some(dateline) = dateline.filter(|_| status.trim().eq_ignore_ascii_case(WORD)) {
        section.body = section.body.replacen(&status, &dateline, 1);
    }
}
