//! The modules of both versions, each as the file that speaks for it.

use std::collections::BTreeSet;
use std::ops::Deref;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::exports::Exports;
use super::slots::Slots;
use super::versions::ModuleFiles;
use super::{Ancestor, Pair, Side, Store, Versions};
use crate::memo::Memo;
use crate::python::{Module, Source, parent_part};
use crate::snapshot::Metadata;

/// Which of a module's two files speaks for it, where it has both.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layer {
    Runtime,
    Typing,
}

/// What has been worked out about the files in a store.
pub struct Library<'a> {
    pub store: &'a Store<'a>,
    pub versions: &'a Versions<'a>,
    /// For each module, one for each side, layer and file.
    scopes: Slots<Option<Box<KnownModule<'a>>>>,
    /// For each module, whether its source leaves most names to run time.
    vague: Slots<bool>,
    /// The modules in which a name, a type or a class could not be followed to its end.
    tangled: Mutex<BTreeSet<usize>>,
}

impl<'a> Library<'a> {
    pub fn new(store: &'a Store<'a>) -> Self {
        let modules = store.versions.modules.len();
        Self {
            store,
            versions: store.versions,
            scopes: Slots::new(modules * 8),
            vague: Slots::new(modules),
            tangled: Mutex::default(),
        }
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
            source.module.makes_names() && unbound().count() * 2 > names().count()
        };
        sides.present().all(|files| files.stub.is_some())
            && (layer == Layer::Typing
                || *self
                    .vague
                    .at(id)
                    .get_or_init(|| self.apis(layer).both().into_iter().all(is_vague)))
    }

    /// The modules that have met a limit on tangled code since the last call.
    pub fn take_tangled(&self) -> BTreeSet<usize> {
        std::mem::take(&mut self.tangled.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// One version's API.
#[derive(Clone, Copy)]
pub struct Api<'a> {
    pub library: &'a Library<'a>,
    pub side: Side,
    pub layer: Layer,
}

/// A module in which names can be resolved. Every definition holds one, so it is only a pointer.
#[derive(Clone, Copy)]
pub struct Scope<'a>(&'a KnownModule<'a>);

impl<'a> Deref for Scope<'a> {
    type Target = KnownModule<'a>;

    fn deref(&self) -> &KnownModule<'a> {
        self.0
    }
}

/// A module whose contents are known.
pub struct KnownModule<'a> {
    pub api: Api<'a>,
    /// Its index in [`Versions::modules`].
    pub id: usize,
    pub name: &'a str,
    pub module: &'a Module,
    pub text: &'a str,
    pub file: usize,
    pub is_package: bool,
    is_stub: bool,
    exports: OnceLock<Exports>,
    /// The resolution order of each class, by the address of its model.
    pub(super) lineages: Memo<usize, Arc<[Ancestor<'a>]>>,
}

impl<'a> Api<'a> {
    pub fn versions(self) -> &'a Versions<'a> {
        self.library.versions
    }

    pub fn metadata(self) -> &'a Metadata {
        &self.versions().snapshots[self.side].metadata
    }

    pub fn is_built(self) -> bool {
        self.metadata().is_built
    }

    /// A module's `.py` file, whatever its stub says.
    pub fn source(self, id: usize) -> Option<Scope<'a>> {
        self.scope_in(id, self.files(id)?.source?)
    }

    pub fn files(self, module: usize) -> Option<ModuleFiles> {
        self.versions().modules[module].sides[self.side]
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

    pub fn scope_named(self, module: &str) -> Option<Scope<'a>> {
        self.scope(self.module_id(module)?)
    }

    pub(super) fn scope_in(self, id: usize, file: usize) -> Option<Scope<'a>> {
        let files = self.files(id)?;
        let is_stub = files.stub == Some(file);
        let slot = id * 8 + self.side as usize * 4 + self.layer as usize * 2 + usize::from(is_stub);
        let read = || {
            let store = self.library.store;
            let parsed = store.parsed(file, self.side).filter(|_| store.failure(file).is_none())?;
            Some(Box::new(KnownModule {
                api: self,
                id,
                name: self.module_name(id),
                module: parsed.module.as_ref().ok()?,
                text: &parsed.text,
                file,
                is_package: files.is_package,
                is_stub,
                exports: OnceLock::new(),
                lineages: Memo::default(),
            }))
        };
        self.library.scopes.at(slot).get_or_init(read).as_deref().map(Scope)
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
        self.api.library.store.source(self.text, self.package())
    }

    /// Records that something in this module is past a limit on tangled code.
    pub fn note_limit(self) {
        self.api.library.tangled.lock().unwrap_or_else(PoisonError::into_inner).insert(self.id);
    }

    pub fn is_stub(self) -> bool {
        self.is_stub
    }

    /// The file, as its repository or folder names it.
    pub fn location(self) -> String {
        self.api.versions().files[self.file].files[self.api.side]
            .map(|file| file.location().to_owned())
            .unwrap_or_default()
    }

    pub(super) fn exports(self) -> &'a Exports {
        self.0.exports.get_or_init(|| Exports::collect(self))
    }
}
