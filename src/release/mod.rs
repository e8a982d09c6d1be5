//! Turns two snapshots into a release: its entries under the settings, and the step that they ask for.

mod calendar;
mod commits;
mod compared;
mod consequences;
mod entry;
mod excuses;
mod folding;
mod gaps;
mod gate;
mod grouping;
mod modules;
mod policy;
mod ranking;
mod readers;
mod written;

use anyhow::Result;
use serde::Serialize;

pub use commits::Commit;
pub use compared::ensure_same_package;
pub use entry::{Entry, Sweep};
pub use gaps::Gaps;
pub use gate::Gate;
pub use grouping::{MOST_UNGROUPED_BREAKS, order};
pub use policy::Hidden;
pub use ranking::{Minor, why_counted};
pub use readers::Readers;

use crate::change::{Fact, Kind, Payload};
use crate::diff::Options;
use crate::generators::Generator;
use crate::history::{History, Range};
use crate::settings::Settings;
use crate::snapshot::Snapshot;
use crate::uses::{Client, Coverage};
use crate::version::{Bump, Version};
use compared::{Compared, compare};

/// What is known of a release before anything is compared.
#[derive(Clone, Default, Serialize)]
#[expect(clippy::struct_excessive_bools, reason = "they do not depend on each other")]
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
    /// The project's tags with their dates, lowest first.
    #[serde(skip)]
    pub tags: Vec<(Version, jiff::civil::Date)>,
    /// It shows what a branch will add to the notes.
    #[serde(skip)]
    pub is_preview: bool,
    /// The project has moved on since this release.
    #[serde(skip)]
    pub is_past: bool,
    /// Only the project's files give it its version: no tag, no archive and no flag.
    #[serde(skip)]
    pub is_only_declared: bool,
}

/// What sort of package it is, as far as the notes care.
#[derive(Clone, Copy)]
pub struct Layout {
    /// A tool wrote most of what changed.
    pub is_generated: bool,
    /// It is all generated from a schema, and its descriptions are its users' manual.
    pub is_sdk: bool,
    /// How many parts of each module's name are the package's own.
    pub root_depth: usize,
    /// Its users write `kms.CryptoKey`, without those parts.
    pub has_short_paths: bool,
}

impl Layout {
    fn new(generator: Generator, root_depth: usize) -> Self {
        Self {
            is_generated: generator != Generator::None,
            is_sdk: generator.makes_schema_sdk(),
            root_depth,
            has_short_paths: generator.has_short_paths(),
        }
    }

    fn coverage(self) -> Coverage {
        match (self.is_sdk, self.is_generated) {
            (true, _) => Coverage::Schema,
            (_, true) => Coverage::Generated,
            _ => Coverage::PublicNames,
        }
    }
}

pub struct Release {
    pub package: String,
    pub heading: Heading,
    /// The step that its changes ask for.
    pub bump: Bump,
    /// The step that the gate wants, which the settings may lower.
    demand: Bump,
    pub entries: Vec<Entry>,
    /// What was merged for it, oldest first.
    pub commits: Vec<Commit>,
    /// Some entries were left out, because people have written of them.
    pub is_partly_written: bool,
    pub layout: Layout,
    /// The changed files that could not be parsed or compared, each with the reason.
    pub unparsed: Vec<String>,
    pub gaps: Gaps,
    pub hidden: Hidden,
    /// Set where it has only the changes that some clients meet.
    pub readers: Option<Readers>,
}

impl Release {
    pub fn is_first(&self) -> bool {
        self.entries.iter().any(|entry| entry.kind == Kind::PackageAdded)
    }

    /// Describes `new`. Without `old` it is the first release. `range` has the commits between the two.
    pub fn describe(
        heading: Heading,
        (old, new): (Option<&Snapshot>, &Snapshot),
        range: Option<&Range>,
        clients: &[Client],
        settings: &Settings,
        options: &Options,
    ) -> Result<Self> {
        let package = new.package().to_owned();
        let (compared, history) = rayon::join(
            || {
                old.map_or_else(
                    || Ok(Compared::first_release(&package)),
                    |old| compare([old, new], clients, settings, options),
                )
            },
            || {
                range
                    .zip(old)
                    .map(|(range, old)| History::read(range, [old, new], &settings.limits))
                    .transpose()
            },
        );
        let (Compared { mut facts, layout, excluded_files, skipped_packages, doubts }, mut history) =
            (compared?, history?.unwrap_or_default());
        if heading.is_patch() {
            history.assume_fixes();
        }
        let has_any_change = !facts.is_empty();
        let unparsed = unknowns(&facts, options).chain(doubts.unparsed).collect();

        facts.retain(|fact| !is_late_note(fact, &heading));
        consequences::link(&mut facts);
        ranking::raise_leaders(&mut facts);
        let mut hidden =
            Hidden { files: excluded_files, ..policy::apply(&mut facts, settings, options) };
        if settings.commits {
            history.trace(&mut facts);
        }
        let (commits, mut commit_facts) =
            commits::classify(&history.units, &facts, range.and_then(|range| range.website));
        hidden.add(&policy::apply(&mut commit_facts, settings, options));
        facts.append(&mut commit_facts);
        // Without `commits`, the history was read only to count what that setting hides.
        if !settings.commits {
            history = History::default();
        }
        excuses::mark(&mut facts, &history);

        let gate = Gate::new(settings);
        let minimum = minimum_bump(has_any_change, &history, settings);
        let bump = facts.iter().map(|fact| gate.bump_of(fact)).fold(minimum, Bump::max);
        let demand = facts.iter().map(|fact| gate.demand_of(fact)).fold(minimum, Bump::max);

        let entries = grouping::group(folding::fold(facts, layout), layout);
        let mut gaps = Gaps::between(old, new, options);
        gaps.warnings.extend(history.gap);
        gaps.warnings.extend(doubts.without_import.iter().map(|client| {
            format!("{client} never imports {package}, so nothing of it was checked; pass --used-by the code that does")
        }));
        let mut release = Self {
            package,
            heading,
            bump,
            demand,
            entries,
            commits,
            is_partly_written: false,
            layout,
            unparsed,
            gaps,
            hidden,
            readers: None,
        };
        if !clients.is_empty() {
            release.narrow_to(clients, skipped_packages);
        }
        Ok(release)
    }
}

impl Heading {
    fn is_patch(&self) -> bool {
        let versions = self.previous.as_ref().zip(self.version.as_ref());
        versions.is_some_and(|(previous, version)| previous.step_to(version) == Bump::Patch)
    }
}

/// The step that a release takes even if the settings leave out all its facts.
fn minimum_bump(has_any_change: bool, history: &History, settings: &Settings) -> Bump {
    let counts_features = !settings.ignore.contains(&Kind::FeatureAdded);
    if counts_features && history.units.iter().any(commits::asks_for_minor_step) {
        Bump::Minor
    } else if has_any_change {
        Bump::Patch
    } else {
        Bump::None
    }
}

/// The files that leave the verdict open, each with the reason.
fn unknowns<'f>(facts: &'f [Fact], options: &'f Options) -> impl Iterator<Item = String> + 'f {
    let open =
        facts.iter().filter(|fact| matches!(fact.kind, Kind::FileUnparsed | Kind::LimitReached));
    open.filter(|fact| !options.excluded.is_match(fact.path.as_str())).filter_map(why_unknown)
}

/// Whether a docstring only now tells of an earlier release, which a project's files may not date.
fn is_late_note(fact: &Fact, heading: &Heading) -> bool {
    let Payload::Noted { version, .. } = &fact.payload else { return false };
    Version::parse(version)
        .zip(heading.previous.as_ref())
        .is_some_and(|(noted, previous)| noted <= *previous)
}

/// Why a fact leaves the verdict open, if it does.
fn why_unknown(fact: &Fact) -> Option<String> {
    let reason = match fact.kind {
        Kind::FileUnparsed => fact.advice.clone()?,
        Kind::LimitReached => format!("{} is too tangled to compare", fact.path),
        _ => return None,
    };
    Some(format!("{}: {reason}", fact.place.as_ref()?.file))
}
