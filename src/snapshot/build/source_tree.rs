//! The files around a project, seen from its folder.

use std::cell::RefCell;

use anyhow::Result;

use crate::python::{self, Constants, Source};
use crate::snapshot::paths::{below, find, join};
use crate::snapshot::{File, Limits};

pub(in crate::snapshot) struct SourceTree<'f> {
    /// All files of the input, sorted by path. Settings may name those outside the project.
    files: &'f [File],
    folder: &'f str,
    limits: &'f Limits,
    fault: RefCell<Option<String>>,
}

impl<'f> SourceTree<'f> {
    pub(in crate::snapshot) fn new(files: &'f [File], folder: &'f str, limits: &'f Limits) -> Self {
        Self { files, folder, limits, fault: RefCell::default() }
    }

    pub(in crate::snapshot) fn file(&self, path: &str) -> Option<&'f File> {
        find(self.files, &join(self.folder, path)?)
    }

    /// The files at any depth of a folder, with their paths from there.
    pub(in crate::snapshot) fn below(
        &self,
        folder: &str,
    ) -> impl Iterator<Item = (&'f str, &'f File)> + Clone + use<'f> {
        let files = self.files;
        join(self.folder, folder).map(|folder| below(files, &folder)).into_iter().flatten()
    }

    pub(super) fn is_folder(&self, path: &str) -> bool {
        self.below(path).next().is_some()
    }

    pub(super) fn is_package(&self, path: &str) -> bool {
        self.file(&format!("./{path}/__init__.py")).is_some()
    }

    /// A file, or all files of a folder, shipped under `target`, if `keep` takes their paths in
    /// the project.
    pub(super) fn ship(
        &self,
        path: &str,
        target: &str,
        keep: impl Fn(&str, &File) -> bool,
    ) -> Vec<File> {
        let inside =
            |base: &str, rest: &str| join(base, rest).unwrap_or_else(|| format!("{base}/{rest}"));
        let whole = self.file(path).map(|file| ("", file));
        let kept = whole
            .into_iter()
            .chain(self.below(path))
            .filter(|(rest, file)| keep(&inside(path, rest), file));
        kept.map(|(rest, file)| file.at(inside(target, rest))).collect()
    }

    /// The names of a folder's files, which as scripts become commands.
    pub(super) fn names_in(&self, folder: &str) -> Vec<String> {
        self.below(folder).map(|(path, _)| path.to_owned()).collect()
    }

    pub(super) fn text(&self, path: &str) -> Result<Option<String>> {
        self.file(path).map(|file| file.read_text(self.limits)).transpose()
    }

    /// `None` for a file that is missing, and for one that is not valid, which is a fault.
    pub(super) fn toml(&self, path: &str) -> Result<Option<toml::Value>> {
        let Some(text) = self.text(path)? else { return Ok(None) };
        let parsed = text.parse::<toml::Table>().map_err(|error| self.report(path, &error));
        Ok(parsed.ok().map(toml::Value::Table))
    }

    /// `None` for a file that cannot be read or parsed.
    pub(super) fn constants(&self, file: &File, package: &str) -> Option<Constants> {
        let text = python::decode(&file.read(self.limits).ok()?).ok()?;
        let (max_nesting, python_floor) = (self.limits.nesting, crate::python::USUAL_PYTHON_FLOOR);
        Constants::read(Source { text: &text, package, max_nesting, python_floor }).ok()
    }

    pub(super) fn report(&self, path: &str, error: &dyn std::fmt::Display) {
        let fault = format!("{path} is not valid; correct it\n{}", error.to_string().trim_end());
        self.fault.borrow_mut().get_or_insert(fault);
    }

    pub(super) fn take_fault(&self) -> Option<String> {
        self.fault.take()
    }
}
