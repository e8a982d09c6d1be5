//! Keeps the links of headings right, where a changelog defines them at its foot.

use std::sync::LazyLock;

use regex::Regex;

use super::changelog::{Changelog, Section};
use super::heading::Name;
use super::notes::{Notes, label};
use super::{ReleaseNotes, Standing, placement, spacing};
use crate::text;
use crate::version::Version;

static DEFINITION: LazyLock<Regex> =
    LazyLock::new(|| text::pattern(r"(?mR)^ {0,3}\[([^\]]+)\]:.*$"));
/// The address of the commits from a tag to a branch.
static COMPARISON: LazyLock<Regex> = LazyLock::new(|| {
    text::pattern(
        r"(?<site>https?://[^\s<>()]+/compare/)(?<tag>[^\s<>()]+?)(?<dots>\.{2,3})[\w/-]+",
    )
});

struct Definition<'f> {
    start: usize,
    line: &'f str,
    name: Name,
}

/// The foot's links of releases and of the unreleased work.
fn definitions(foot: &str) -> impl Iterator<Item = Definition<'_>> {
    DEFINITION.captures_iter(foot).filter_map(|found| {
        let name = match Version::split_tag(&found[1]) {
            Some((_, version)) => Name::Release { version: Some(version), date: None },
            None if found[1].eq_ignore_ascii_case("unreleased") => Name::Pending,
            None => return None,
        };
        let line = found.get_match();
        Some(Definition { start: line.start(), line: line.as_str(), name })
    })
}

fn refers_to(section: &Section, label: &str) -> bool {
    let (title, label) = (section.title().to_lowercase(), label.to_lowercase());
    title.split_once(&label).is_some_and(|(_, after)| !after.starts_with('('))
}

/// Leaves the heading's link in the notes only if it is used, and the foot is not its place.
pub(super) fn take_for_foot(
    changelog: &Changelog,
    section: &Section,
    notes: &mut Notes,
) -> Option<String> {
    let (label, address) = notes.link?.split_once(": ")?;
    if !refers_to(section, label) || definitions(&changelog.foot).next().is_some() {
        notes.link = None;
    }
    notes.link.is_none().then(|| address.to_owned())
}

/// Starts the link of the unreleased work at the new release, and gives the part that it loses.
pub(super) fn move_unreleased_on(
    changelog: &mut Changelog,
    entry: &ReleaseNotes,
) -> Option<String> {
    let version = entry.version.as_ref()?;
    if entry.standing == Standing::Past || !placement::is_newest(changelog, entry) {
        return None;
    }
    let in_foot = definitions(&changelog.foot).find(|found| found.name == Name::Pending);
    let in_foot = in_foot.map(|found| (found.start, found.line.len()));
    let (start, end, text) = if let Some((start, length)) = in_foot {
        (start, start + length, &mut changelog.foot)
    } else {
        let index = changelog.pending()?;
        let heading = &mut changelog.sections[index].heading;
        (0, heading.len(), heading)
    };
    let link = COMPARISON.captures(&text[start..end])?;
    let old_tag = link.name("tag")?;
    let (_, previous) = Version::split_tag(old_tag.as_str()).filter(|(_, old)| old < version)?;
    let new_tag = format!("{}{version}", old_tag.as_str().strip_suffix(previous.as_str())?);
    let address = format!("{}{}{}{new_tag}", &link["site"], old_tag.as_str(), &link["dots"]);
    let span = start + old_tag.start()..start + old_tag.end();
    text.replace_range(span, &new_tag);
    Some(address)
}

/// Adds the link of a section's heading to those at the foot, in their order.
pub(super) fn define(
    changelog: &mut Changelog,
    section: &Section,
    entry: &ReleaseNotes,
    address: Option<String>,
) {
    let label = format!("[{}]", label(entry));
    let Some(address) = address.filter(|_| refers_to(section, &label)) else { return };
    let known: Vec<Definition> = definitions(&changelog.foot).collect();
    let is_defined = |found: &Definition| {
        found.line.trim_start().to_lowercase().starts_with(&label.to_lowercase())
    };
    let Some(last) = known.last().filter(|_| !known.iter().any(is_defined)) else { return };
    let is_older = |found: &&Definition| match (found.name.version(), &entry.version) {
        (Some(defined), Some(new)) => defined < new,
        (defined, _) => defined.is_some(),
    };
    let (line, line_end) = (format!("{label}: {address}"), changelog.line_end);
    let (place, text) = match known.iter().find(is_older) {
        Some(older) => (older.start, format!("{line}{line_end}")),
        None => (last.start + last.line.len(), format!("{line_end}{line}")),
    };
    changelog.foot.insert_str(place, &text);
    spacing::end_with_lines(&mut changelog.foot, 1, line_end);
}
