//! The lines that units changed in the files that list dependencies and supported Pythons.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::edits::{Edit, Role};
use crate::api::Pair;
use crate::change::{Fact, Kind};
use crate::python::find_word;
use crate::snapshot::{File, Limits, normalize_name};

const CLASSIFIER: &str = "programming language :: python :: 3.";

pub(super) struct PackagingEdit {
    pub unit: usize,
    /// The lines that it removed and added, in lower case.
    lines: Pair<Vec<String>>,
}

pub(super) fn read(edits: &[Edit], limits: &Limits) -> Vec<PackagingEdit> {
    let edits = edits.par_iter().filter(|edit| edit.role == Role::Packaging);
    let each = edits.filter_map(|edit| {
        let read = |file: &Option<File>| {
            file.as_ref().map_or(Some(String::new()), |file| file.read_text(limits).ok())
        };
        let texts = Pair::from(edit.files.each_ref()).try_map(read)?;
        let lines =
            texts.as_ref().map(|text| text.lines().map(str::trim).collect::<FxHashSet<_>>());
        let lines = lines.as_ref().zip(lines.as_ref().swapped());
        let lines = lines
            .map(|(own, other)| own.difference(other).map(|line| line.to_lowercase()).collect());
        Some(PackagingEdit { unit: edit.unit, lines })
    });
    each.collect()
}

impl PackagingEdit {
    /// Whether it adds a supported Python, or else drops one. `None` if it does neither.
    /// A move of the list to another file, or to other quotes, adds and removes alike.
    pub(super) fn adds_or_drops_python(&self) -> Option<bool> {
        let counts = self
            .lines
            .as_ref()
            .map(|lines| lines.iter().filter(|line| line.contains(CLASSIFIER)).count());
        (counts.differs() && counts.old.max(counts.new) <= 2).then_some(counts.new > counts.old)
    }

    /// How well it explains a fact about packaging. Zero if it does not name the thing.
    pub(super) fn explains(&self, fact: &Fact) -> usize {
        let is_about_python =
            matches!(fact.kind, Kind::PythonFloorRaised | Kind::PythonRangeChanged);
        let name = normalize_name(fact.path.name().rsplit([':', ' ']).next().unwrap_or_default());
        let names_it = |line: &&String| {
            if is_about_python {
                line.starts_with("python ")
                    || line.contains("requires-python")
                    || line.contains("python_requires")
            } else {
                let line = line.replace(['_', '.'], "-");
                find_word(&line, &name).any(|at| {
                    !line[..at].ends_with('-') && !line[at + name.len()..].starts_with('-')
                })
            }
        };
        let lines =
            self.lines.as_ref().map(|lines| lines.iter().filter(names_it).collect::<Vec<_>>());
        let sides =
            Pair::from(fact.payload.sides()).map(|side| side.map(|side| side.text.into_owned()));
        // The same name is often among the development tools too, with other versions.
        let shares_version = |(lines, side): (&Vec<&String>, &Option<String>)| {
            let mut numbers = side.iter().flat_map(|side| {
                side.split(|letter: char| !letter.is_ascii_digit() && letter != '.')
            });
            numbers.any(|number| number.len() > 1 && lines.iter().any(|line| line.contains(number)))
        };
        let shared = lines.as_ref().zip(sides.as_ref()).map(shares_version);
        let counts = lines.map(|lines| lines.len());
        let fits = match fact.kind {
            Kind::DependencyAdded
            | Kind::ExtraAdded
            | Kind::ScriptAdded
            | Kind::EntryPointAdded => counts.new > counts.old,
            Kind::DependencyRemoved
            | Kind::ExtraRemoved
            | Kind::ScriptRemoved
            | Kind::EntryPointRemoved => counts.old > counts.new,
            _ => counts.new > 0,
        };
        if fits { 1 + 2 * usize::from(shared.new) + usize::from(shared.old) } else { 0 }
    }
}
