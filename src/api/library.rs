//! Loads modules on first use. A file that both versions share is loaded once.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use anyhow::{Result, anyhow};
use rayon::prelude::*;

use super::exports::Exports;
use super::{Side, Versions};
use crate::python::{self, Failure, Module, Piece, Source, parent_part};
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
        Self::OnDemand { cut_from: 2048 }
    }
}

/// Which of a module's two files speaks for it, where it has both.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layer {
    Runtime,
    Typing,
}

struct Parsed {
    text: String,
    module: Result<Module, Failure>,
}

/// A sparse table: most comparisons of a large SDK touch few of its entries.
struct Slots<T> {
    pages: Vec<OnceLock<Box<[OnceLock<T>]>>>,
}

impl<T> Slots<T> {
    const PAGE: usize = 32;

    fn new(length: usize) -> Self {
        Self { pages: (0..length.div_ceil(Self::PAGE)).map(|_| OnceLock::new()).collect() }
    }

    fn at(&self, index: usize) -> &OnceLock<T> {
        let page = self.pages[index / Self::PAGE]
            .get_or_init(|| (0..Self::PAGE).map(|_| OnceLock::new()).collect());
        &page[index % Self::PAGE]
    }
}

/// What has been loaded so far. Dropping it frees all text and models.
pub struct Library<'a> {
    pub versions: &'a Versions<'a>,
    pub strategy: Strategy,
    /// An unchanged file is loaded as the new side alone.
    files: Slots<[Option<Box<Parsed>>; 2]>,
    exports: Slots<Exports>,
    bytes_read: [AtomicU64; 2],
    errors: Mutex<Vec<(usize, anyhow::Error)>>,
}

impl<'a> Library<'a> {
    pub fn new(versions: &'a Versions<'a>, strategy: Strategy) -> Self {
        let (files, exports) =
            (Slots::new(versions.files.len()), Slots::new(versions.modules.len() * 4));
        Self {
            versions,
            strategy,
            files,
            exports,
            bytes_read: <_>::default(),
            errors: Mutex::default(),
        }
    }

    pub fn apis(&'a self, layer: Layer) -> [Api<'a>; 2] {
        [Side::Old, Side::New].map(|side| Api { library: self, side, layer })
    }

    /// Loads the files of `modules` on all cores, the largest first.
    pub fn preload(&self, modules: &[usize]) {
        let mut files: Vec<_> =
            modules.iter().flat_map(|module| self.versions.modules[*module].files()).collect();
        let size = |index: usize| {
            self.versions.files[index].files.iter().flatten().filter_map(|file| file.size()).max()
        };
        files.sort_by_key(|index| std::cmp::Reverse(size(*index)));
        files.into_iter().par_bridge().for_each(|index| _ = self.load(index));
    }

    /// Fails if a file that was needed could not be read.
    pub fn finish(&self) -> Result<()> {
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

    fn parsed(&self, file: usize, side: Side) -> Option<&Parsed> {
        let side = if self.versions.files[file].same { Side::New } else { side };
        self.load(file)[side as usize].as_deref()
    }

    // Nothing in here may wait for other work on the pool: that work could need this very file.
    fn load(&self, index: usize) -> &[Option<Box<Parsed>>; 2] {
        self.files.at(index).get_or_init(|| {
            let pair = &self.versions.files[index];
            let files = [pair.files[0].filter(|_| !pair.same), pair.files[1]];
            let texts = [0, 1].map(|side| files[side].map(|file| self.read(index, side, file)));
            let pieces = [0, 1].map(|side| self.cut(texts[side].as_ref()?.as_ref().ok()?));
            let (package, max_nesting) = (package_of(pair.path), self.versions.limits.nesting);
            let text = |side: usize| texts[side].as_ref().and_then(|text| text.as_deref().ok());
            let modules = [0, 1].map(|side| {
                let other = (
                    text(1 - side).unwrap_or_default(),
                    pieces[1 - side].as_deref().unwrap_or_default(),
                );
                let source = Source { text: text(side)?, package: &package, max_nesting };
                Some(python::read(source, pieces[side].as_deref(), (!pair.same).then_some(other)))
            });
            let mut modules = modules.into_iter();
            texts.map(|text| {
                Some(Box::new(match (modules.next().flatten(), text?) {
                    (_, Err(failure)) => Parsed { text: String::new(), module: Err(failure) },
                    (module, Ok(text)) => Parsed { text, module: module? },
                }))
            })
        })
    }

    fn cut(&self, text: &str) -> Option<Vec<Piece>> {
        let worth_it =
            matches!(self.strategy, Strategy::OnDemand { cut_from } if text.len() >= cut_from);
        worth_it.then(|| python::cut(text)).flatten()
    }

    fn read(&self, index: usize, side: usize, file: &File) -> Result<String, Failure> {
        let limits = &self.versions.limits;
        // Git does not tell sizes ahead of time, so the total is also kept as files are read.
        let within_total = limits.check_total(self.bytes_read[side].load(Ordering::Relaxed));
        match within_total.and_then(|()| file.read(limits)) {
            Ok(bytes) => {
                self.bytes_read[side].fetch_add(bytes.len() as u64, Ordering::Relaxed);
                python::decode(&bytes)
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

/// One version's API.
#[derive(Clone, Copy)]
pub struct Api<'a> {
    pub library: &'a Library<'a>,
    pub side: Side,
    pub layer: Layer,
}

/// A module whose contents are known.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub api: Api<'a>,
    /// Its index in [`Versions::modules`].
    pub id: usize,
    pub name: &'a str,
    pub module: &'a Module,
    pub text: &'a str,
    pub file: usize,
    pub is_package: bool,
}

impl<'a> Api<'a> {
    pub fn versions(self) -> &'a Versions<'a> {
        self.library.versions
    }

    #[must_use]
    pub fn on(self, side: Side) -> Self {
        Self { side, ..self }
    }

    pub fn module_id(self, name: &str) -> Option<usize> {
        self.versions()
            .modules
            .get_full(name)
            .filter(|(.., entry)| entry.exists(self.side))
            .map(|(id, ..)| id)
    }

    pub fn module_name(self, id: usize) -> &'a str {
        self.versions().modules.get_index(id).map_or("", |(name, _)| name)
    }

    /// `None` for a module that is missing, compiled without a stub, or unparsable in either version.
    pub fn scope(self, id: usize) -> Option<Scope<'a>> {
        let entry = &self.versions().modules[id];
        let files = entry.sides[self.side as usize]?;
        let source = |side| self.on(side).scope_in(id, entry.sides[side as usize]?.source?);
        let stub_in_both = entry.sides.iter().flatten().all(|files| files.stub.is_some());
        // Source that makes its names at run time says less about them than its stub.
        let is_vague = |side| {
            source(side)
                .is_none_or(|scope| scope.module.computes_names || scope.module.getattr.is_some())
        };
        let prefers_stub = || {
            stub_in_both
                && (self.layer == Layer::Typing || is_vague(Side::Old) && is_vague(Side::New))
        };
        match files.stub {
            Some(stub) if files.source.is_none() => self.scope_in(id, stub),
            Some(stub) if source(self.side).is_some() && prefers_stub() => self.scope_in(id, stub),
            _ => source(self.side),
        }
    }

    pub(super) fn scope_in(self, id: usize, file: usize) -> Option<Scope<'a>> {
        let parsed = self
            .library
            .parsed(file, self.side)
            .filter(|_| self.library.failure(file).is_none())?;
        let is_package = self.versions().modules[id].sides[self.side as usize]?.is_package;
        let (name, module) = (self.module_name(id), parsed.module.as_ref().ok()?);
        Some(Scope { api: self, id, name, module, text: &parsed.text, file, is_package })
    }

    /// Whether the module exists but nothing can be said of its names.
    pub fn is_opaque(self, id: usize) -> bool {
        let files = self.versions().modules[id].sides[self.side as usize];
        files.is_some_and(|files| files.compiled || files.source.or(files.stub).is_some())
            && self.scope(id).is_none()
    }
}

impl<'a> Scope<'a> {
    pub fn package(self) -> &'a str {
        if self.is_package { self.name } else { parent_part(self.name) }
    }

    pub(super) fn source(self) -> Source<'a> {
        Source {
            text: self.text,
            package: self.package(),
            max_nesting: self.api.versions().limits.nesting,
        }
    }

    pub fn is_stub(self) -> bool {
        self.api.versions().files[self.file].path.ends_with(".pyi")
    }

    /// The file, as its repository or folder names it.
    pub fn location(self) -> String {
        self.api.versions().files[self.file].files[self.api.side as usize]
            .map(|file| file.location().to_owned())
            .unwrap_or_default()
    }

    pub(super) fn exports(self) -> &'a Exports {
        let slot = self.id * 4 + self.api.side as usize * 2 + usize::from(self.is_stub());
        self.api.library.exports.at(slot).get_or_init(|| Exports::collect(self))
    }
}
