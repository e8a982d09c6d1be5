//! Finds the section of a release, or the place and the heading level for a new one.

use std::cmp::Ordering;

use super::changelog::{Changelog, Section};
use super::heading::{Name, says_unreleased};
use super::{ReleaseNotes, Standing, date};
use crate::version::Version;

const USUAL_LEVEL: usize = 2;

/// The section that the changelog already has for `entry`.
pub(super) fn section_of(changelog: &Changelog, entry: &ReleaseNotes) -> Option<usize> {
    let sections = &changelog.sections;
    let Some(version) = &entry.version else {
        return changelog.pending().or_else(|| numbered_but_unreleased(changelog));
    };
    let by_version = sections.iter().position(|section| section.name.version() == Some(version));
    // A tag's date tells which of the sections that have only a date is its own.
    let by_date = || {
        let date = date::parse(entry.date.as_ref().filter(|_| entry.standing != Standing::Named)?);
        sections.iter().position(|section| {
            section.name.date() == date && section.name.version_like(version).is_none()
        })
    };
    // The release may get another version than the one that its pending heading foresaw.
    let foreseen = || {
        let since = Version::parse(entry.since.as_ref()?)?;
        numbered_but_unreleased(changelog).filter(|index| {
            entry.standing == Standing::Named && sections[*index].name.version() > Some(&since)
        })
    };
    by_version.or_else(by_date).or_else(foreseen)
}

/// The top section, where it has its version already and says "Unreleased" beside or below it.
fn numbered_but_unreleased(changelog: &Changelog) -> Option<usize> {
    let index = changelog.sections.iter().position(|section| section.name.version().is_some())?;
    let section = &changelog.sections[index];
    let first_line = section.first_line();
    let is_status = first_line.split_whitespace().count() <= 2 && says_unreleased(first_line);
    (says_unreleased(section.title()) || is_status).then_some(index)
}

/// Whether `entry` belongs above all other releases.
pub(super) fn is_newest(changelog: &Changelog, entry: &ReleaseNotes) -> bool {
    let mut outline = Outline::of(changelog);
    // A higher pre-release may have been abandoned, or be on another branch.
    let is_prerelease = |index: &usize| {
        changelog.sections[*index].name.version().is_some_and(Version::is_prerelease)
    };
    outline.tops.retain(|index| {
        !is_prerelease(index) || entry.version.as_ref().is_some_and(Version::is_prerelease)
    });
    let newest = if outline.is_oldest_first(&outline.tops) {
        outline.tops.last()
    } else {
        outline.tops.first()
    };
    let mut group = newest.into_iter().flat_map(|top| *top..outline.group_end(*top));
    group.all(|index| compare(&changelog.sections[index].name, entry).is_le())
}

pub(super) fn has_older(changelog: &Changelog, entry: &ReleaseNotes) -> bool {
    let mut releases = changelog.sections.iter().filter(|section| section.name.version().is_some());
    releases.any(|section| compare(&section.name, entry).is_lt())
}

pub(super) fn level_for(changelog: &Changelog, entry: &ReleaseNotes) -> usize {
    Outline::of(changelog).place(entry).level
}

/// The release whose heading a new one follows: the nearest earlier one, or else the oldest.
pub(super) fn model_for<'c>(changelog: &'c Changelog, entry: &ReleaseNotes) -> Option<&'c Section> {
    let is_other = |section: &&Section| match &entry.version {
        Some(version) => section.name.version_like(version).is_some_and(|other| other != version),
        None => section.name.version().is_some(),
    };
    let releases = || {
        changelog
            .sections
            .iter()
            .filter(is_other)
            .filter(|section| !says_unreleased(section.title()))
    };
    let earlier = releases().filter(|section| compare(&section.name, entry).is_lt());
    earlier
        .max_by_key(|section| section.name.version())
        .or_else(|| releases().min_by_key(|section| section.name.version()))
}

pub(super) fn insert(changelog: &mut Changelog, entry: &ReleaseNotes, section: Section) {
    let place = Outline::of(changelog).place(entry);
    let series = place
        .series_like
        .zip(entry.version.as_ref())
        .and_then(|(index, version)| next_series(changelog, &changelog.sections[index], version));
    changelog.sections.splice(place.index..place.index, series.into_iter().chain([section]));
}

/// A heading like `3.18.x series` for the series of `version`.
fn next_series(changelog: &Changelog, like: &Section, version: &Version) -> Option<Section> {
    let Name::Series(old) = &like.name else { return None };
    let new = version.triple().get(..old.len())?.to_vec();
    let [was, now] = [old, &new]
        .map(|numbers| numbers.iter().map(ToString::to_string).collect::<Vec<_>>().join("."));
    let title = like.title().replacen(&was, &now, 1);
    Some(changelog.new_section(like.level, &title, Some(like)))
}

/// How what a heading names relates to `entry` in time.
fn compare(name: &Name, entry: &ReleaseNotes) -> Ordering {
    let Some(version) = &entry.version else { return Ordering::Less };
    if let Name::Series(numbers) = name {
        return numbers.iter().cmp(version.triple().iter().take(numbers.len()));
    }
    if let Some(named) = name.version_like(version) {
        return named.cmp(version);
    }
    match (name.date(), entry.date.as_deref().and_then(date::parse)) {
        (Some(named), Some(date)) if named > date => Ordering::Greater,
        _ => Ordering::Less,
    }
}

fn is_patch(version: &Version) -> bool {
    version.triple()[2] > 0
}

/// Whether a section of `version` may stand below `parent`, one level down.
fn holds(parent: &Name, version: &Version) -> bool {
    match parent {
        Name::Series(numbers) => version.triple().starts_with(numbers),
        _ => parent.version().is_some_and(|minor| {
            !is_patch(minor) && minor < version && minor.triple()[..2] == version.triple()[..2]
        }),
    }
}

struct Place {
    index: usize,
    level: usize,
    /// It needs a heading for its series, like that of this section.
    series_like: Option<usize>,
}

/// The releases of a changelog, as indexes of its sections.
struct Outline<'c> {
    changelog: &'c Changelog,
    tops: Vec<usize>,
    /// Those that stand one level down, below their series or their minor release.
    nested: Vec<usize>,
}

impl<'c> Outline<'c> {
    fn of(changelog: &'c Changelog) -> Self {
        let (mut tops, mut nested) = (Vec::<usize>::new(), Vec::new());
        for (index, section) in changelog.sections.iter().enumerate() {
            let parent = tops.last().map(|top| &changelog.sections[*top]);
            let is_nested = parent.zip(section.name.version()).is_some_and(|(parent, version)| {
                parent.level < section.level && holds(&parent.name, version)
            });
            match section.name {
                _ if is_nested => nested.push(index),
                Name::Release { .. } | Name::Series(_) => tops.push(index),
                Name::Pending | Name::Other => {}
            }
        }
        Self { changelog, tops, nested }
    }

    fn section(&self, index: usize) -> &'c Section {
        &self.changelog.sections[index]
    }

    /// The index after a top section and those nested below it.
    fn group_end(&self, top: usize) -> usize {
        let mut end = top + 1;
        while self.nested.binary_search(&end).is_ok() {
            end += 1;
        }
        end
    }

    /// Goes by most of the neighbours, because backports are often listed by their dates.
    fn is_oldest_first(&self, indexes: &[usize]) -> bool {
        let steps = indexes.windows(2).map(|pair| {
            match (&self.section(pair[0]).name, &self.section(pair[1]).name) {
                (Name::Series(above), Name::Series(below)) => below.cmp(above),
                (above, below) => match (above.version(), below.version()) {
                    (Some(above), Some(below)) => below.cmp(above),
                    _ => below.date().zip(above.date()).map_or(Ordering::Equal, |(b, a)| b.cmp(&a)),
                },
            }
        });
        steps.map(|step| step as i64).sum::<i64>() > 0
    }

    fn place(&self, entry: &ReleaseNotes) -> Place {
        let Some(last) = self.tops.last() else {
            let pending = self.changelog.pending();
            let level = pending.map_or(USUAL_LEVEL, |index| self.section(index).level);
            return Place { index: pending.unwrap_or(0) + 1, level, series_like: None };
        };
        if let Some(place) = self.nested_place(entry) {
            return place;
        }
        let is_oldest_first = self.is_oldest_first(&self.tops);
        let index = self.index_among(&self.tops, is_oldest_first, entry);
        let index = index.unwrap_or_else(|| self.group_end(*last));
        let neighbour = *self.tops.iter().find(|top| **top >= index).unwrap_or(last);
        if entry.version.is_some() && matches!(self.section(neighbour).name, Name::Series(_)) {
            let level = self.section(neighbour).level + 1;
            return Place { index, level, series_like: Some(neighbour) };
        }
        // Some tools give patch releases a smaller heading than the others.
        let is_alike = |top: &&usize| {
            let version = self.section(**top).name.version();
            version.is_some_and(is_patch) == entry.version.as_ref().is_some_and(is_patch)
        };
        let model = self.tops.iter().filter(is_alike).min_by_key(|top| top.abs_diff(index));
        Place { index, level: self.section(*model.unwrap_or(&neighbour)).level, series_like: None }
    }

    fn nested_place(&self, entry: &ReleaseNotes) -> Option<Place> {
        let version = entry.version.as_ref()?;
        let parent = *self.tops.iter().find(|top| holds(&self.section(**top).name, version))?;
        if self.nested.is_empty() && self.section(parent).name.version().is_some() {
            return None;
        }
        let end = self.group_end(parent);
        let siblings: Vec<usize> = (parent + 1..end).collect();
        let mut groups = self.nested.chunk_by(|above, below| above + 1 == *below);
        let is_oldest_first =
            groups.find(|group| group.len() > 1).is_some_and(|group| self.is_oldest_first(group));
        let index = self.index_among(&siblings, is_oldest_first, entry).unwrap_or(end);
        Some(Place { index, level: self.section(parent).level + 1, series_like: None })
    }

    /// The sibling that `entry` goes above, if it does not go below all of them.
    fn index_among(
        &self,
        siblings: &[usize],
        is_oldest_first: bool,
        entry: &ReleaseNotes,
    ) -> Option<usize> {
        let order = |index: usize| compare(&self.section(index).name, entry);
        if is_oldest_first {
            return siblings.iter().copied().find(|index| order(*index).is_gt());
        }
        let older = || siblings.iter().copied().filter(|index| order(*index).is_lt());
        let first = older().next()?;
        // Below the top, a backport that is listed by its date is no neighbour.
        let version = |index: usize| self.section(index).name.version_like(entry.version.as_ref()?);
        if first == siblings[0] || version(first).is_none() {
            return Some(first);
        }
        older().rev().max_by_key(|index| version(*index))
    }
}
