//! From the commits between two releases to what was merged, what each piece did, and what people
//! wrote of it. No network is used, except by a blobless clone for its own files.

mod blame;
mod copies;
mod edits;
mod effect;
mod fragments;
mod intent;
mod items;
mod likeness;
mod log;
mod merges;
mod message;
mod news;
mod packaging;
mod reverts;
mod title;
mod touches;
mod unit;

use std::sync::Arc;

use anyhow::Result;
use regex::Regex;

pub use intent::Intent;
pub use message::Request;
pub use news::News;
pub use title::{Title, numbers_in};
pub use unit::{Effect, Unit};

use crate::snapshot::git::Repository;
use crate::snapshot::{Limits, Snapshot};
use crate::text;
use crate::version::Version;

/// The commits that one revision has and another lacks.
pub struct Range<'r> {
    pub repository: &'r Arc<Repository>,
    pub old: &'r str,
    pub new: &'r str,
    /// The last release that `old` is or builds on.
    pub previous: Option<&'r Version>,
    /// What precedes `/commit/...` on the remote's website.
    pub website: Option<&'r str>,
}

#[derive(Default)]
pub struct History {
    /// Oldest first.
    pub units: Vec<Unit>,
    /// The lines that people added to the changelog.
    pub written: Vec<String>,
    /// Why some commits or their edits are unknown, if they are.
    pub gap: Option<String>,
    /// For each unit.
    touches: Vec<Vec<touches::Touch>>,
    packaging: Vec<packaging::PackagingEdit>,
}

impl History {
    pub fn read(range: &Range, snapshots: [&Snapshot; 2], limits: &Limits) -> Result<Self> {
        let Range { repository, old, new, .. } = *range;
        // Where the history between the two is cut off, its first commit seems to have written everything.
        if repository.shallow
            && repository.ask(&["merge-base", "--is-ancestor", old, new])?.is_none()
        {
            let gap = "this shallow clone lacks the commits between the two versions, so only the API was compared; run `git fetch --unshallow`";
            return Ok(Self { gap: Some(gap.to_owned()), ..Self::default() });
        }
        let [released, mut commits] = log::since_fork(repository, old, new)?;
        let is_in_force = reverts::in_force(repository, &mut commits)?;
        let mut units = copies::join(merges::units(&commits, &is_in_force), &released);

        let (edits, gap) = edits::list(repository, &units, &edits::Roles::new(snapshots));
        let (touches, packaging) = rayon::join(
            || touches::read(&edits, units.len(), snapshots, limits),
            || packaging::read(&edits, limits),
        );
        effect::decide(&mut units, &edits, &touches, &packaging, snapshots);
        let written = news::add_changelog(&mut units, &edits, snapshots, range.previous, limits);
        news::add_fragments(&mut units, &edits, snapshots, limits);
        news::pass_over_small_commits(&mut units);
        Ok(Self { units, written, gap, touches: touches.by_unit, packaging })
    }

    /// In a patch release, a change whose words give no sign is most likely a fix.
    pub fn assume_fixes(&mut self) {
        for unit in self
            .units
            .iter_mut()
            .filter(|unit| unit.intent == Intent::Unclear && unit.has_behaviour())
        {
            unit.intent = Intent::Fix;
        }
    }
}

/// Letter case never matters in what people write.
fn caseless(text: &str) -> Regex {
    // Unicode's word boundaries and letters make a pattern many times slower to build and to run.
    let plain = text.replace(r"\b", r"(?-u:\b)").replace(r"\w", "[[:word:]]");
    text::pattern(&format!("(?i){plain}"))
}
