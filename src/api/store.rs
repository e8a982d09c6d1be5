//! Reads and parses files on first use. A file that both versions share is loaded once.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};

use anyhow::{Result, anyhow};
use rayon::prelude::*;

use super::slots::Slots;
use super::{FilePair, Pair, Side, Versions, is_in_test_suite};
use crate::python::{self, Failure, Module, Piece, Source};
use crate::snapshot::File;

/// How much work may be skipped. Every strategy gives the same result, which the tests check.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Strategy {
    /// Files of at least this many bytes are cut into definitions, and equal ones are passed over.
    OnDemand {
        cut_from: usize,
    },
    ParseEverything,
}

impl Default for Strategy {
    fn default() -> Self {
        Self::OnDemand { cut_from: 256 }
    }
}

pub(super) struct Parsed {
    pub text: String,
    pub module: Result<Module, Failure>,
}

/// Given a file's path and its text, the Python to read in its place.
type SpellOut = fn(&str, Source) -> Option<String>;

/// The files that have been loaded so far. Dropping it frees all text and models.
pub struct Store<'a> {
    pub versions: &'a Versions<'a>,
    pub strategy: Strategy,
    spell_out: SpellOut,
    /// The store that loads the files of the top-level package, if that is another.
    top_level: Option<&'a Store<'a>>,
    /// An unchanged file is loaded as the new side alone.
    files: Slots<Pair<Option<Box<Parsed>>>>,
    bytes_read: Pair<AtomicU64>,
    errors: Mutex<Vec<(usize, anyhow::Error)>>,
}

impl<'a> Store<'a> {
    pub fn new(versions: &'a Versions<'a>, strategy: Strategy) -> Self {
        Self {
            versions,
            strategy,
            spell_out: |_, _| None,
            top_level: None,
            files: Slots::new(versions.files.len()),
            bytes_read: <_>::default(),
            errors: Mutex::default(),
        }
    }

    #[must_use]
    pub fn spelling_out(self, spell_out: SpellOut) -> Self {
        Self { spell_out, ..self }
    }

    /// A store to drop when one subpackage is compared. The top level, which each imports, stays here.
    #[must_use]
    pub fn for_subpackage(&'a self) -> Self {
        Self { top_level: Some(self), ..Self::new(self.versions, self.strategy) }
    }

    /// Loads the files of `modules` on all cores, the largest first.
    pub fn preload(&self, modules: &[usize]) {
        let mut files: Vec<_> =
            modules.iter().flat_map(|module| self.versions.modules[*module].files()).collect();
        let size =
            |index: usize| self.versions.files[index].files.present().filter_map(File::size).max();
        files.sort_by_key(|index| std::cmp::Reverse(size(*index)));
        files.into_iter().par_bridge().for_each(|index| _ = self.load(index));
    }

    /// Dropping every model takes a twentieth of a comparison, and nothing needs to wait for it.
    pub fn free_in_background(self) {
        let files = self.files;
        rayon::spawn(move || drop(files));
    }

    /// Fails if a file that was needed could not be read.
    pub fn finish(&self) -> Result<()> {
        self.top_level.map(Self::finish).transpose()?;
        let errors =
            std::mem::take(&mut *self.errors.lock().unwrap_or_else(PoisonError::into_inner));
        errors.into_iter().min_by_key(|(file, _)| *file).map_or(Ok(()), |(_, error)| Err(error))
    }

    /// Why a file is unknown, with the side at fault.
    pub fn failure(&self, file: usize) -> Option<(Side, &Failure)> {
        [Side::New, Side::Old]
            .into_iter()
            .find_map(|side| Some((side, self.parsed(file, side)?.module.as_ref().err()?)))
    }

    pub fn text(&self, file: usize, side: Side) -> Option<&str> {
        Some(&self.parsed(file, side)?.text)
    }

    pub(super) fn parsed(&self, file: usize, side: Side) -> Option<&Parsed> {
        let side = if self.versions.files[file].same { Side::New } else { side };
        self.load(file)[side].as_deref()
    }

    // Nothing in here may wait for other work on the pool: that work could need this very file.
    fn load(&self, index: usize) -> &Pair<Option<Box<Parsed>>> {
        let file = &self.versions.files[index];
        if let Some(store) = self.top_level.filter(|_| file.path.matches('/').count() <= 1) {
            return store.load(index);
        }
        self.files.at(index).get_or_init(|| {
            let old =
                file.files.old.filter(|_| !file.same).map(|old| self.read(index, Side::Old, old));
            let new = file.files.new.map(|new| self.read(index, Side::New, new));
            let texts = Pair { old, new };
            let readable = texts.as_ref().map(|text| text.as_ref()?.as_deref().ok());
            let models = self.parse(file, readable);
            texts.zip(models).map(|(text, model)| {
                Some(Box::new(match text? {
                    Ok(text) => Parsed { text, module: model? },
                    Err(failure) => Parsed { text: String::new(), module: Err(failure) },
                }))
            })
        })
    }

    /// Parses each version of a file, but for the definitions that the other has too.
    fn parse(
        &self,
        file: &FilePair,
        texts: Pair<Option<&str>>,
    ) -> Pair<Option<Result<Module, Failure>>> {
        let package = package_of(file.path);
        // Parsing shows that new code is valid, which nobody asks of a test suite.
        let must_be_valid = !file.same && !is_in_test_suite(&package);
        let pieces = texts.map(|text| self.cut(text?));
        let versions = texts.zip(pieces.as_ref().map(Option::as_deref));
        versions.zip(versions.swapped()).map(|((text, pieces), (other_text, other_pieces))| {
            let source = self.source(text?, &package);
            let other = (other_text.unwrap_or_default(), other_pieces.unwrap_or_default());
            Some(python::read(source, pieces, must_be_valid.then_some(other)))
        })
    }

    pub(super) fn source<'t>(&self, text: &'t str, package: &'t str) -> Source<'t> {
        let (max_nesting, python_floor) =
            (self.versions.limits.nesting, self.versions.python_floor);
        Source { text, package, max_nesting, python_floor }
    }

    fn cut(&self, text: &str) -> Option<Vec<Piece>> {
        let worth_it =
            matches!(self.strategy, Strategy::OnDemand { cut_from } if text.len() >= cut_from);
        worth_it.then(|| python::cut(text)).flatten()
    }

    fn read(&self, index: usize, side: Side, file: &File) -> Result<String, Failure> {
        let limits = &self.versions.limits;
        // Git does not tell sizes ahead of time, so the total is also kept as files are read.
        let within_total = limits.check_total(self.bytes_read[side].load(Ordering::Relaxed));
        match within_total.and_then(|()| file.read(limits)) {
            Ok(bytes) => {
                self.bytes_read[side].fetch_add(bytes.len() as u64, Ordering::Relaxed);
                let text = python::decode(&bytes)?;
                let package = package_of(&file.path);
                Ok((self.spell_out)(&file.path, self.source(&text, &package)).unwrap_or(text))
            }
            Err(error) => {
                let error =
                    error.context(anyhow!("cannot read {}", self.versions.snapshots[side].label));
                self.errors.lock().unwrap_or_else(PoisonError::into_inner).push((index, error));
                Err(Failure::Syntax { line: 1, reason: "it cannot be read".into() })
            }
        }
    }
}

fn package_of(path: &str) -> String {
    path.rsplit_once('/').map_or("", |(folder, _)| folder).replace("-stubs", "").replace('/', ".")
}
