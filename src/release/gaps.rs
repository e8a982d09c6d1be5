//! What a comparison could not see, in words for the user.

use std::collections::BTreeSet;

use crate::diff::Options;
use crate::snapshot::{File, Snapshot, Unseen, paths};
use crate::text::capped_series;

const MOST_NAMED: usize = 5;

#[derive(Default)]
pub struct Gaps {
    /// What may hide a change, so that there can be no verdict.
    pub obstacles: Vec<String>,
    /// What is out of sight, but not known to have changed.
    pub warnings: Vec<String>,
}

impl Gaps {
    pub fn between(old: Option<&Snapshot>, new: &Snapshot, options: &Options) -> Self {
        let mut gaps = Self::default();
        gaps.obstacles
            .extend(new.fault.iter().map(|fault| format!("cannot read {}: {fault}", new.label)));
        let Some(old) = old else { return gaps };
        if let Some(fault) = old.fault.as_deref().and_then(|fault| fault.split(';').next()) {
            gaps.warnings.push(format!(
                "in {}, {fault}, so its packages were found by convention",
                old.label
            ));
        }
        gaps.add_unseen(old, new, options);
        gaps.add_ignored([old, new], options);
        gaps
    }

    fn add_unseen(&mut self, old: &Snapshot, new: &Snapshot, options: &Options) {
        for path in old.unseen.keys().chain(new.unseen.keys()).collect::<BTreeSet<_>>() {
            let [before, after] = [old, new].map(|side| side.unseen.get(path));
            let Some((location, unseen)) = after.or(before) else { continue };
            let spellings = [
                path,
                location,
                &format!("{path}/__init__.py"),
                &format!("{location}/__init__.py"),
            ];
            if spellings.iter().any(|spelling| options.excluded.is_match(spelling)) {
                continue;
            }
            let (what, cure) = match unseen {
                Unseen::Submodule(_) => (
                    format!("the submodule {location} is not fetched"),
                    "run `git submodule update --init`, with its whole history",
                ),
                Unseen::Link(_) => (
                    format!("the link {location} leads nowhere or out of the project"),
                    "repair it",
                ),
            };
            if before.map(|(_, state)| state) == after.map(|(_, state)| state) {
                self.warnings.push(format!("{what}, so it was not compared"));
            } else {
                self.obstacles.push(format!(
                    "{what}, and it differs between {} and {}; {cure}, or list it under `exclude` in changelog.yaml",
                    old.label, new.label
                ));
            }
        }
    }

    fn add_ignored(&mut self, sides: [&Snapshot; 2], options: &Options) {
        for (side, other) in [(sides[0], sides[1]), (sides[1], sides[0])] {
            let has = |files: &[File], path: &str| paths::find(files, path).is_some();
            let is_unseen = |file: &&File| {
                let is_excluded = [&file.path, file.location()]
                    .iter()
                    .any(|path| options.excluded.is_match(path));
                !is_excluded && !has(&other.files, &file.path) && !has(&other.ignored, &file.path)
            };
            let names: Vec<String> = side
                .ignored
                .iter()
                .filter(is_unseen)
                .map(|file| file.location().to_owned())
                .collect();
            if !names.is_empty() {
                self.warnings.push(format!(
                    "not compared, because git ignores it and {} lacks it: {}",
                    other.label,
                    capped_series(names, MOST_NAMED)
                ));
            }
        }
    }
}
