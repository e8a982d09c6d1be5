//! Compares modules as wholes: those that came or went, their docs, and files that cannot be read.

use anyhow::{Result, bail};
use rustc_hash::FxHashSet;

use super::{Change, Changes, Comparison, Kind, Subject, deprecation};
use crate::api::{Side, Versions, is_quoted};
use crate::python::{Failure, parent_part};

impl Comparison<'_> {
    /// Runs last, because it counts each changed module that nothing else has accounted for.
    pub(super) fn report_modules(&self, out: &mut Changes) -> Result<()> {
        let versions = self.new.versions();
        let changed = || {
            self.modules
                .iter()
                .copied()
                .filter(|id| versions.modules[*id].changed && self.is_compared(*id))
        };
        for id in changed() {
            self.report_failures(id, out)?;
            if Versions::is_public_module(self.new.module_name(id)) {
                self.report_module(id, out);
            }
        }
        let explained: FxHashSet<String> = out
            .listed
            .iter()
            .flat_map(Change::flattened)
            .filter_map(|change| change.details.file.clone())
            .collect();
        for id in changed() {
            let is_unexplained = |index: &usize| {
                let pair = &versions.files[*index];
                let [old, new] =
                    [Side::Old, Side::New].map(|side| self.new.library.text(*index, side));
                let is_listed =
                    pair.files.iter().flatten().any(|file| explained.contains(file.location()));
                old != new && !is_listed && !out.has_tallied(*index)
            };
            if versions.modules[id].files().iter().any(is_unexplained) {
                out.count_path(Kind::PrivateCodeChanged, self.new.module_name(id));
            }
        }
        Ok(())
    }

    fn report_failures(&self, id: usize, out: &mut Changes) -> Result<()> {
        let (versions, name) = (self.new.versions(), self.new.module_name(id));
        for index in versions.modules[id].files() {
            let pair = &versions.files[index];
            let Some((side, failure)) = self.new.library.failure(index).filter(|_| !pair.same)
            else {
                continue;
            };
            let file = pair.files[side as usize]
                .map(|file| file.location().to_owned())
                .unwrap_or_default();
            let label = &versions.snapshots[side as usize].label;
            let Failure::Syntax { line, .. } = failure else {
                bail!("cannot read {file} in {label}: {failure}")
            };
            // Test suites keep files that are broken on purpose.
            if !name.split('.').any(|part| part == "tests") && pair.files[1].is_some() {
                // What could not be imported had no users to break.
                let kind = if side == Side::Old { Kind::FileMended } else { Kind::FileUnparsed };
                let mut change = Change::new(kind, "file", pair.path);
                change.details.advice =
                    (side == Side::New).then(|| format!("In the new version, {failure}"));
                (change.details.file, change.details.line) = (Some(file), Some(*line));
                out.push(change);
            }
        }
        Ok(())
    }

    fn report_module(&self, id: usize, out: &mut Changes) {
        let (entry, name) = (&self.new.versions().modules[id], self.new.module_name(id));
        let subject = Subject {
            paths: vec![name.to_owned()],
            noun: "module",
            owner: None,
            module: name,
            place: None,
            cause: None,
        };
        let [old, new] = [self.old.scope(id), self.new.scope(id)];
        let [before, after] = [old, new].map(|scope| scope.map(|scope| &scope.module.prose));
        let mut found = Changes::default();
        match (entry.exists(Side::Old), entry.exists(Side::New)) {
            (true, false) if self.is_registered_by_hand(name) => {
                found.push(subject.change(Kind::RemovalUnconfirmed).now("sys.modules"));
            }
            (true, false) => found.push(
                subject
                    .change(Kind::ModuleRemoved)
                    .advised(before.and_then(|own| own.deprecation.as_deref())),
            ),
            (false, true) => {
                found.push(
                    subject
                        .change(Kind::ModuleAdded)
                        .described(after.and_then(|own| own.doc.as_deref())),
                );
            }
            _ if old.is_some()
                && entry.sides[1].is_some_and(|files| {
                    files.compiled && files.source.or(files.stub).is_none()
                }) =>
            {
                found.push(
                    subject
                        .change(Kind::DefinitionChanged)
                        .was("Python source")
                        .now("a compiled module"),
                );
            }
            _ => {
                if let (Some(before), Some(after)) = (before, after) {
                    deprecation(
                        &subject,
                        Kind::ModuleDeprecated,
                        [before, after].map(|own| own.deprecation.as_deref()),
                        &mut found,
                    );
                    self.docstrings(
                        &subject,
                        [before, after].map(|own| own.doc.as_deref()),
                        |_| None,
                        &mut found,
                    );
                }
            }
        }
        for change in &mut found.listed {
            change.details.file = new.or(old).map(crate::api::Scope::location);
            change.details.line = change.details.file.as_ref().map(|_| 1);
        }
        out.append(found);
    }

    /// Whether the parent package may put the module into `sys.modules` itself.
    fn is_registered_by_hand(&self, name: &str) -> bool {
        let parent = self.new.module_id(parent_part(name)).and_then(|id| self.new.scope(id));
        parent.is_some_and(|parent| {
            parent.text.contains("sys.modules[")
                && (is_quoted(parent.text, name)
                    || parent.text.contains(&format!(".{}\"]", crate::python::last_part(name))))
        })
    }
}
