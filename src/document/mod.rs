//! Edits a changelog: text in, text out. Only a generated block that nobody has touched is replaced.

mod block;
mod category;
mod changelog;
mod date;
mod fill;
mod heading;
mod links;
mod markdown;
mod notes;
mod pattern;
mod pending;
mod placement;
mod rst;
mod scan;
mod spacing;
mod style;
mod to_rst;

use anyhow::{Context, Result, ensure};

pub use changelog::{Mention, releases_in};
pub use style::Markup;

use crate::version::Version;
use changelog::{Changelog, Section};
use heading::Name;
use notes::Notes;

/// One release's rendered notes.
pub struct ReleaseNotes {
    pub version: Option<Version>,
    pub date: Option<String>,
    /// The version or the branch that it was compared with.
    pub since: Option<String>,
    /// Starts with its heading, unless the template gives none.
    pub notes: String,
    pub standing: Standing,
}

/// How a release relates to the work that the changelog lists as unreleased.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    /// It was released earlier, so the unreleased work came after it.
    Past,
    /// It is the state of the project today.
    Current,
    /// It is the state of the project today, and the user has just given it its version.
    Named,
}

/// Why a section was left as it is.
#[derive(Debug, PartialEq)]
pub enum Obstacle {
    Edited,
    /// Its marker has no digest, so nobody can tell whether it was edited.
    NoDigest,
    /// Its notes were written against this baseline, or as a first release.
    OtherBaseline(Option<String>),
    /// The notes call it the first release, but the changelog has earlier ones.
    NotFirst,
}

#[derive(Debug, PartialEq)]
pub struct Kept {
    /// The index of the entry that was not written.
    pub entry: usize,
    pub heading: String,
    pub obstacle: Obstacle,
}

pub struct Update {
    pub text: String,
    pub kept: Vec<Kept>,
}

/// For each entry, what people wrote in the section that it goes to, without the headings.
pub fn written(text: &str, markup: Markup, entries: &[ReleaseNotes]) -> Result<Vec<String>> {
    let changelog = Changelog::read(text, markup)?;
    let each = entries.iter().map(|entry| {
        let own = placement::section_of(&changelog, entry);
        let is_next = entry.standing != Standing::Past && placement::is_newest(&changelog, entry);
        let pending = changelog.pending().filter(|index| is_next && Some(*index) != own);
        let bodies = own.into_iter().chain(pending).map(|index| &changelog.sections[index].body);
        let written =
            bodies.map(|body| fill::without_blocks(body, &changelog.style.scan(body).blocks).0);
        written.map(|text| pending::without_headings(&text, &changelog)).collect()
    });
    Ok(each.collect())
}

/// Writes `entries`, which are newest first. With `force`, no obstacle protects a block.
pub fn update(text: &str, markup: Markup, entries: &[ReleaseNotes], force: bool) -> Result<Update> {
    let mut changelog = Changelog::read(text, markup)?;
    let mut kept = Vec::new();
    // Oldest first, so that each new section finds the one below it in place.
    for (index, entry) in entries.iter().enumerate().rev() {
        if let Some((heading, obstacle)) = write(&mut changelog, entry, force)? {
            kept.push(Kept { entry: index, heading, obstacle });
        }
    }
    let updated = changelog.text();
    let are_headings_seen = || {
        Changelog::read(&updated, markup).is_ok_and(|read| read.releases() >= changelog.releases())
    };
    ensure!(
        (markup == Markup::Rst
            || markdown::hidden_markers(&updated) <= markdown::hidden_markers(text))
            && are_headings_seen(),
        "the notes would land inside a code fence or an HTML block that is never closed; close it"
    );
    Ok(Update { text: updated, kept })
}

/// Writes one entry, or gives the heading of the section that stands in its way, and why.
fn write(
    changelog: &mut Changelog,
    entry: &ReleaseNotes,
    force: bool,
) -> Result<Option<(String, Obstacle)>> {
    let mut notes = Notes::split(entry);
    if entry.since.is_none()
        && entry.standing == Standing::Past
        && placement::has_older(changelog, entry)
        && !force
    {
        return Ok(Some((notes.title, Obstacle::NotFirst)));
    }
    let existing = placement::section_of(changelog, entry);
    let pending = pending::released_by(changelog, entry).filter(|_| existing.is_none());
    let mut section = match existing {
        Some(index) => changelog.sections[index].clone(),
        None => new_section(changelog, entry, &notes.title)?,
    };
    if let Some(index) = pending {
        section.body.push_str(&changelog.sections[index].body);
    }
    let link = links::take_for_foot(changelog, &section, &mut notes);

    notes.link = notes.link.filter(|_| changelog.style.is_markdown());
    let is_released = existing.is_some() && entry.version.is_some();
    let filling = fill::Filling::new(&section, &notes, entry.since.as_deref(), &changelog.style);
    if let Some(obstacle) = filling.obstacle(is_released).filter(|_| !force) {
        let blocked = pending.map_or(&section, |index| &changelog.sections[index]);
        return Ok(Some((blocked.title().to_owned(), obstacle)));
    }
    section.body = filling.body(changelog.line_end);
    section.is_edited = true;
    pending::settle_heading(changelog, &mut section, entry);

    if let Some(index) = pending {
        changelog.sections[index].body.clear();
        changelog.sections[index].is_edited = true;
    }
    let moved_link = links::move_unreleased_on(changelog, entry);
    links::define(changelog, &section, entry, link.or(moved_link));
    match existing {
        Some(index) => changelog.sections[index] = section,
        None => placement::insert(changelog, entry, section),
    }
    Ok(None)
}

/// The file's own pattern of headings replaces ours, but not that of someone's template.
fn new_section(changelog: &Changelog, entry: &ReleaseNotes, title: &str) -> Result<Section> {
    let (level, model) =
        (placement::level_for(changelog, entry), placement::model_for(changelog, entry));
    let is_ours = title == notes::default_title(entry);
    let patterned = model.filter(|_| is_ours).and_then(|model| pattern::title_like(model, entry));
    let plain = if is_ours && !changelog.style.is_markdown() {
        title.replace(['[', ']'], "")
    } else {
        title.to_owned()
    };
    let is_right = |section: &Section| match (&section.name, &entry.version) {
        (Name::Pending, None) => true,
        (name, Some(version)) => name.version() == Some(version),
        _ => false,
    };
    let mut section = patterned
        .into_iter()
        .chain([plain])
        .map(|title| changelog.new_section(level, &title, model))
        .find(is_right)
        .context("the template's heading does not name the version; correct the template")?;
    if let Some(dateline) = model.and_then(|model| pattern::dateline_like(model, entry)) {
        section.body = ["", &dateline, ""].join(changelog.line_end);
    }
    Ok(section)
}
