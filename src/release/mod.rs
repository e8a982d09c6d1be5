//! Turns two snapshots into a release: its entries under the settings, and the step that they ask for.

mod commits;
mod gaps;
mod gate;
mod grouping;
mod modules;
mod twins;

use anyhow::Result;
use serde::Serialize;

pub use commits::Commit;
pub use gaps::Gaps;
pub use gate::{findings, next_version};

use crate::api::{Library, Versions};
use crate::diff::{self, Breaks, Category, Change, Kind, Options};
use crate::pulumi;
use crate::settings::Settings;
use crate::snapshot::Snapshot;
use crate::version::{Bump, Version};

/// What is known of a release before anything is compared.
#[derive(Clone, Default, Serialize)]
pub struct Heading {
    /// `None` while it is unreleased.
    pub version: Option<Version>,
    pub prerelease: bool,
    pub previous: Option<Version>,
    /// What it is compared with, for a reader: the previous version, or a branch.
    pub since: Option<String>,
    pub date: Option<String>,
    pub compare_url: Option<String>,
    /// The versions that it cannot take, because they have tags.
    #[serde(skip)]
    pub taken: Vec<Version>,
    /// The project has moved on since this release.
    #[serde(skip)]
    pub is_past: bool,
    /// Only the project's files give it its version: no tag, no archive and no flag.
    #[serde(skip)]
    pub is_only_declared: bool,
}

pub struct Release {
    pub package: String,
    pub heading: Heading,
    pub bump: Bump,
    pub changes: Vec<Change>,
    /// Its users write `kms.CryptoKey`, without the package's own name.
    pub is_sdk: bool,
    /// The changed files that could not be parsed, each with the reason.
    pub unparsed: Vec<String>,
    pub gaps: Gaps,
    pub hidden: Hidden,
}

/// What the settings keep from the gate.
#[derive(Default)]
pub struct Hidden {
    pub breaks: usize,
    pub others: usize,
    /// Changed files that were not compared.
    pub files: usize,
}

impl Release {
    pub fn is_first(&self) -> bool {
        self.changes.iter().any(|change| change.kind == Kind::PackageAdded)
    }

    /// Describes `new`. Without `old` it is the first release.
    pub fn describe(
        heading: Heading,
        (old, new): (Option<&Snapshot>, &Snapshot),
        commits: &[Commit],
        settings: &Settings,
        options: &Options,
    ) -> Result<Self> {
        let package = new.package().to_owned();
        let mut hidden = Hidden::default();
        let (mut changes, is_sdk) = match old {
            Some(old) => compare(old, new, settings, options, &mut hidden)?,
            None => (vec![Change::new(Kind::PackageAdded, "package", &package)], false),
        };
        let differs = !changes.is_empty();
        for change in commits.iter().filter_map(Commit::change) {
            if settings.commits {
                changes.push(change);
            } else {
                *(if change.is_breaking() { &mut hidden.breaks } else { &mut hidden.others }) += 1;
            }
        }
        changes = modules::fold(twins::fold(changes));
        let unparsed = changes
            .iter()
            .filter(|change| change.kind == Kind::FileUnparsed)
            .map(|change| &change.details);
        let unparsed = unparsed
            .filter_map(|details| {
                Some(format!("{}: {}", details.file.as_ref()?, details.advice.as_ref()?))
            })
            .collect();
        apply(&mut changes, settings, options, &mut hidden);
        let changes = grouping::group(changes, is_sdk);
        let bump = changes
            .iter()
            .map(bump_of)
            .chain(differs.then_some(Bump::Patch))
            .max()
            .unwrap_or(Bump::None);
        let gaps = Gaps::between(old, new, options);
        Ok(Self { package, heading, bump, changes, is_sdk, unparsed, gaps, hidden })
    }
}

fn bump_of(change: &Change) -> Bump {
    let is_floor = change.kind == Kind::PythonFloorRaised && change.category == Category::Changed;
    if is_floor { Bump::Minor } else { change.category.bump() }
}

fn compare(
    old: &Snapshot,
    new: &Snapshot,
    settings: &Settings,
    options: &Options,
    hidden: &mut Hidden,
) -> Result<(Vec<Change>, bool)> {
    ensure_same_package(old, new)?;
    let versions = Versions::new(old, new, settings.limits)?;
    hidden.files =
        versions.files.iter().filter(|pair| !pair.same && options.excludes(pair)).count();
    let library = Library::new(&versions, options.strategy);
    let is_sdk = pulumi::recognises(&library);
    let mut changes = if is_sdk {
        pulumi::compare(&versions, options)?
    } else {
        diff::compare_library(&library, options)?
    };
    changes.append(diff::compare_packaging(&versions, options, pulumi::is_noise));
    Ok((changes.into_entries(new.package()), is_sdk))
}

pub fn ensure_same_package(old: &Snapshot, new: &Snapshot) -> Result<()> {
    let names =
        [old, new].map(|side| side.metadata.name.as_deref().map(crate::snapshot::normalize_name));
    let share_code = || old.top_levels().iter().any(|name| new.top_levels().contains(name));
    let same = match names {
        // A project may change its name, and its package's, within its own repository.
        _ if old.is_from_repository && new.is_from_repository => true,
        [Some(before), Some(after)] => before == after,
        _ => share_code(),
    };
    anyhow::ensure!(
        same,
        "{} is {} but {} is {}, a different package; pass two versions of one package",
        old.label,
        old.package(),
        new.label,
        new.package()
    );
    Ok(())
}

/// Leaves out, moves and accepts what the settings say, at any depth.
fn apply(changes: &mut Vec<Change>, settings: &Settings, options: &Options, hidden: &mut Hidden) {
    let is_excluded =
        |path: &String| !options.excluded.is_empty() && options.excluded.is_match(path);
    for mut change in std::mem::take(changes) {
        let was_breaking = change.is_breaking();
        let hide = |hidden: &mut Hidden| {
            *(if was_breaking { &mut hidden.breaks } else { &mut hidden.others }) += 1;
        };
        if let Some(count) = &mut change.details.count {
            change.symbols.retain(|path| !is_excluded(path));
            *count = change.symbols.len();
        }
        if change.details.count == Some(0)
            || change.details.count.is_none() && is_excluded(&change.path)
        {
            hide(hidden);
            continue;
        }
        // What follows from a change is not counted again.
        apply(&mut change.includes, settings, options, &mut Hidden::default());
        if settings.ignore.contains(&change.kind) {
            hide(hidden);
            // What an ignored entry merely stood in front of is still a change of its own.
            changes.extend(
                change.includes.into_iter().filter(|inner| inner.category < change.category),
            );
            continue;
        }
        if let Some(category) = settings.categories.get(&change.kind) {
            change.category = *category;
            change.breaks =
                (*category == Category::Breaking).then(|| change.breaks.unwrap_or(Breaks::Runtime));
        }
        change.details.accepted = gate::accepted(&change, &settings.check).map(str::to_owned);
        if was_breaking && !(change.is_breaking() && gate::counts(&change, &settings.check)) {
            hide(hidden);
        }
        changes.push(change);
    }
}
