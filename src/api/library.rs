//! Loads modules on first use. A file that both versions share is loaded once.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use anyhow::{Result, anyhow};
use rayon::prelude::*;

use super::exports::Exports;
use super::versions::ModuleFiles;
use super::{FilePair, Pair, Side, Versions};
use crate::python::{self, Failure, Module, Piece, Source, parent_part};
use crate::snapshot::{File, Metadata};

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

/// Given a file's path and its text, the Python to read in its place.
type SpellOut = fn(&str, Source) -> Option<String>;

/// What has been loaded so far. Dropping it frees all text and models.
pub struct Library<'a> {
    pub versions: &'a Versions<'a>,
    pub strategy: Strategy,
    spell_out: SpellOut,
    /// An unchanged file is loaded as the new side alone.
    files: Slots<[Option<Box<Parsed>>; 2]>,
    exports: Slots<Exports>,
    /// For each module, whether its source leaves most names to run time.
    vague: Slots<bool>,
    bytes_read: [AtomicU64; 2],
    errors: Mutex<Vec<(usize, anyhow::Error)>>,
    /// The modules in which a name, a type or a class could not be followed to its end.
    tangled: Mutex<BTreeSet<usize>>,
}

impl<'a> Library<'a> {
    pub fn new(versions: &'a Versions<'a>, strategy: Strategy) -> Self {
        let (files, exports) =
            (Slots::new(versions.files.len()), Slots::new(versions.modules.len() * 4));
        Self {
            versions,
            strategy,
            spell_out: |_, _| None,
            files,
            exports,
            vague: Slots::new(versions.modules.len()),
            bytes_read: <_>::default(),
            errors: Mutex::default(),
            tangled: Mutex::default(),
        }
    }

    #[must_use]
    pub fn spelling_out(self, spell_out: SpellOut) -> Self {
        Self { spell_out, ..self }
    }

    pub fn apis(&'a self, layer: Layer) -> Pair<Api<'a>> {
        Pair { old: Side::Old, new: Side::New }.map(|side| Api { library: self, side, layer })
    }

    /// Whether a module that has both files is read from its stub. Both versions must agree.
    fn speaks_by_stub(&'a self, id: usize, layer: Layer) -> bool {
        let sides = &self.versions.modules[id].sides;
        // Source that makes its names at run time says less about them than its stub.
        let is_vague = |api: Api<'a>| {
            let Some(source) = api.source(id) else { return true };
            let stub = api.files(id).and_then(|files| api.scope_in(id, files.stub?));
            let names = || stub.iter().flat_map(|stub| stub.module.bindings.keys());
            let unbound = || names().filter(|name| !source.module.bindings.contains_key(*name));
            (source.module.computes_names || source.module.getattr.is_some())
                && unbound().count() * 2 > names().count()
        };
        sides.iter().flatten().all(|files| files.stub.is_some())
            && (layer == Layer::Typing
                || *self
                    .vague
                    .at(id)
                    .get_or_init(|| self.apis(layer).both().into_iter().all(is_vague)))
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

    /// Dropping every model takes a twentieth of a comparison, and nothing needs to wait for it.
    pub fn free_in_background(self) {
        let Self { files, exports, .. } = self;
        rayon::spawn(move || drop((files, exports)));
    }

    /// Fails if a file that was needed could not be read.
    pub fn finish(&self) -> Result<()> {
        let errors =
            std::mem::take(&mut *self.errors.lock().unwrap_or_else(PoisonError::into_inner));
        errors.into_iter().min_by_key(|(file, _)| *file).map_or(Ok(()), |(_, error)| Err(error))
    }

    /// The modules that have met a limit on tangled code since the last call.
    pub fn take_tangled(&self) -> BTreeSet<usize> {
        std::mem::take(&mut self.tangled.lock().unwrap_or_else(PoisonError::into_inner))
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
            let file = &self.versions.files[index];
            let old = file.files[0].filter(|_| !file.same).map(|old| self.read(index, 0, old));
            let new = file.files[1].map(|new| self.read(index, 1, new));
            let texts = Pair { old, new };
            let readable = texts.as_ref().map(|text| text.as_ref()?.as_deref().ok());
            let models = self.parse(file, readable);
            texts.zip(models).both().map(|(text, model)| {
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
        let pieces = texts.map(|text| self.cut(text?));
        let versions = texts.zip(pieces.as_ref().map(Option::as_deref));
        versions.zip(versions.swapped()).map(|((text, pieces), (other_text, other_pieces))| {
            let source = self.source(text?, &package);
            let other = (other_text.unwrap_or_default(), other_pieces.unwrap_or_default());
            Some(python::read(source, pieces, (!file.same).then_some(other)))
        })
    }

    fn source<'t>(&self, text: &'t str, package: &'t str) -> Source<'t> {
        let (max_nesting, python_floor) =
            (self.versions.limits.nesting, self.versions.python_floor);
        Source { text, package, max_nesting, python_floor }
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

    pub fn metadata(self) -> &'a Metadata {
        &self.versions().snapshots[self.side as usize].metadata
    }

    pub fn is_built(self) -> bool {
        self.metadata().is_built
    }

    /// A module's `.py` file, whatever its stub says.
    pub fn source(self, id: usize) -> Option<Scope<'a>> {
        self.scope_in(id, self.files(id)?.source?)
    }

    pub fn files(self, module: usize) -> Option<ModuleFiles> {
        self.versions().modules[module].sides[self.side as usize]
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
        let files = self.files(id)?;
        let Some(source) = files.source else { return self.scope_in(id, files.stub?) };
        let source = self.scope_in(id, source)?;
        match files.stub {
            Some(stub) if self.library.speaks_by_stub(id, self.layer) => self.scope_in(id, stub),
            _ => Some(source),
        }
    }

    pub(super) fn scope_in(self, id: usize, file: usize) -> Option<Scope<'a>> {
        let parsed = self
            .library
            .parsed(file, self.side)
            .filter(|_| self.library.failure(file).is_none())?;
        let is_package = self.files(id)?.is_package;
        let (name, module) = (self.module_name(id), parsed.module.as_ref().ok()?);
        Some(Scope { api: self, id, name, module, text: &parsed.text, file, is_package })
    }

    /// Whether the module exists but nothing can be said of its names.
    pub fn is_opaque(self, id: usize) -> bool {
        let files = self.files(id);
        files.is_some_and(|files| files.compiled || files.source.or(files.stub).is_some())
            && self.scope(id).is_none()
    }
}

impl<'a> Scope<'a> {
    pub fn package(self) -> &'a str {
        if self.is_package { self.name } else { parent_part(self.name) }
    }

    pub(super) fn source(self) -> Source<'a> {
        self.api.library.source(self.text, self.package())
    }

    /// Records that something in this module is past a limit on tangled code.
    pub fn note_limit(self) {
        self.api.library.tangled.lock().unwrap_or_else(PoisonError::into_inner).insert(self.id);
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
