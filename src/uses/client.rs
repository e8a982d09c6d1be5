//! The files of a client: which of them may name the package, and which module each import leads to.

use std::sync::{Arc, OnceLock};

use aho_corasick::AhoCorasick;
use anyhow::{Context, Result};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::api::Versions;
use crate::python::usage::{self, Usage};
use crate::python::{self, Failure, Source, is_word};
use crate::snapshot::paths::{self, ancestors, file_name, parent};
use crate::snapshot::{File, Limits};

/// Code that uses the package.
pub struct Client {
    /// What the user called it.
    pub label: String,
    /// What precedes each file's location in the notes, with its last slash.
    pub folder: String,
    pub files: Vec<File>,
}

/// A client's files, read.
pub struct Sources {
    pub(super) label: Arc<str>,
    pub(super) files: Vec<SourceFile>,
    /// By their paths without a suffix. A package goes by its folder.
    by_stem: FxHashMap<String, usize>,
    /// Those with Python in them, which need no `__init__.py` to be imported.
    folders: FxHashSet<String>,
    /// The folders that hold a top-level package.
    roots: Vec<String>,
    /// The files that name the package.
    pub(super) seeds: Vec<usize>,
    limits: Limits,
    python_floor: u64,
}

pub(super) struct SourceFile {
    path: String,
    /// As the notes name it.
    pub shown: Arc<str>,
    bytes: Vec<u8>,
    usage: OnceLock<Result<Usage, Failure>>,
}

impl SourceFile {
    fn stem(&self) -> &str {
        let stem = self.path.trim_end_matches(".py");
        if file_name(stem) == "__init__" { parent(stem) } else { stem }
    }

    /// What other files write to import it.
    pub(super) fn module_name(&self) -> &str {
        file_name(self.stem())
    }
}

impl Sources {
    /// Reads all the files, and parses those that name the package.
    pub fn read(client: &Client, versions: &Versions) -> Result<Self> {
        let limits = versions.limits;
        let python: Vec<&File> =
            client.files.iter().filter(|file| file.path.ends_with(".py")).collect();
        let read = |file: &&File| {
            let shown = format!("{}{}", client.folder, file.location()).into();
            Ok(SourceFile {
                path: file.path.clone(),
                shown,
                bytes: file.read(&limits)?,
                usage: OnceLock::new(),
            })
        };
        let files = limits
            .check_total(python.iter().filter_map(|file| file.size()).sum())
            .and_then(|()| python.par_iter().map(read).collect::<Result<Vec<_>>>())
            .with_context(|| format!("cannot read {}", client.label))?;
        let by_stem =
            files.iter().enumerate().map(|(index, file)| (file.stem().to_owned(), index)).collect();
        let folders = files.iter().map(|file| parent(&file.path).to_owned()).collect();
        let label = client.label.as_str().into();
        let python_floor = versions.python_floor;
        let mut sources = Self {
            label,
            files,
            by_stem,
            folders,
            roots: Vec::new(),
            seeds: Vec::new(),
            limits,
            python_floor,
        };
        let packages = sources.files.iter().filter(|file| file_name(&file.path) == "__init__.py");
        let outermost =
            packages.map(|file| parent(file.stem())).filter(|folder| !sources.is_package(folder));
        sources.roots =
            Vec::from_iter(outermost.map(str::to_owned).collect::<indexmap::IndexSet<_>>());

        let top_levels = versions
            .snapshots
            .both()
            .iter()
            .flat_map(|snapshot| snapshot.top_levels())
            .collect::<Vec<_>>();
        sources.seeds = sources.naming(&top_levels, |file| !sources.is_part_of(versions, file));
        sources.parse(&sources.seeds);
        Ok(sources)
    }

    fn is_package(&self, folder: &str) -> bool {
        self.by_stem
            .get(folder)
            .is_some_and(|file| file_name(&self.files[*file].path) == "__init__.py")
    }

    /// A folder may hold the package beside the code that uses it.
    fn is_part_of(&self, versions: &Versions, file: usize) -> bool {
        let stem = self.files[file].stem();
        let top = ancestors(parent(&self.files[file].path))
            .take_while(|folder| self.is_package(folder))
            .last();
        let name = top.map(|top| stem[top.len() - file_name(top).len()..].replace('/', "."));
        name.and_then(|name| versions.modules.get(&name))
            .is_some_and(|module| !module.files().is_empty())
    }

    /// The files that are `wanted` and have one of the words.
    pub(super) fn naming(
        &self,
        words: &[&str],
        is_wanted: impl Fn(usize) -> bool + Sync,
    ) -> Vec<usize> {
        let Some(finder) = finder(words) else { return Vec::new() };
        let names_one =
            |file: usize| whole_words(&finder, &self.files[file].bytes).next().is_some();
        (0..self.files.len())
            .into_par_iter()
            .filter(|file| is_wanted(*file) && names_one(*file))
            .collect()
    }

    /// The last parts of the packages' names that occur in any file.
    pub fn used_packages<'v>(&self, versions: &'v Versions) -> FxHashSet<&'v str> {
        let packages = versions.modules.iter().filter(|(_, module)| module.is_package());
        let names: Vec<&str> = packages.map(|(name, _)| python::last_part(name)).collect();
        let Some(finder) = finder(&names) else { return FxHashSet::default() };
        let words = self.files.par_iter().flat_map_iter(|file| whole_words(&finder, &file.bytes));
        let words: FxHashSet<&[u8]> = words.collect();
        names.into_iter().filter(|name| words.contains(name.as_bytes())).collect()
    }

    pub(super) fn has_star_import(&self, file: usize) -> bool {
        memchr::memmem::find(&self.files[file].bytes, b"import *").is_some()
    }

    pub(super) fn parse(&self, files: &[usize]) {
        files.par_iter().for_each(|file| _ = self.usage(*file));
    }

    /// `None` for a file that cannot be parsed.
    pub(super) fn usage(&self, file: usize) -> Option<&Usage> {
        let file = &self.files[file];
        let read = || {
            let text = python::decode(&file.bytes)?;
            usage::read(Source {
                text: &text,
                package: "",
                max_nesting: self.limits.nesting,
                python_floor: self.python_floor,
            })
        };
        file.usage.get_or_init(read).as_ref().ok()
    }

    pub(super) fn failures(&self) -> impl Iterator<Item = String> {
        self.files.iter().filter_map(|file| {
            Some(format!("{}: {}", file.shown, file.usage.get()?.as_ref().err()?))
        })
    }

    /// The path of the module or folder that an import in a file names. Scripts import their neighbours.
    pub(super) fn locate(&self, importer: usize, name: &str, level: u32) -> Option<String> {
        let (folder, relative) = (parent(&self.files[importer].path), name.replace('.', "/"));
        let mut upwards = ancestors(folder).chain([""]);
        if level > 0 {
            return paths::join(upwards.nth(level as usize - 1)?, &relative);
        }
        let around = upwards.filter(|folder| !self.is_package(folder) || folder.is_empty());
        let stems = around
            .chain(self.roots.iter().map(String::as_str))
            .filter_map(|start| paths::join(start, &relative));
        // A folder that was named itself may be a package, whose name its files do not have.
        let in_root = relative
            .split_once('/')
            .map(|(_, inner)| inner.to_owned())
            .filter(|_| self.is_package(""));
        stems
            .chain(in_root)
            .find(|stem| self.by_stem.contains_key(stem) || self.folders.contains(stem))
    }

    pub(super) fn file_at(&self, stem: &str) -> Option<usize> {
        self.by_stem.get(stem).copied()
    }
}

fn finder(words: &[&str]) -> Option<AhoCorasick> {
    let words: FxHashSet<&&str> = words.iter().filter(|word| !word.is_empty()).collect();
    AhoCorasick::new(&words).ok().filter(|_| !words.is_empty())
}

fn whole_words<'t>(finder: &AhoCorasick, text: &'t [u8]) -> impl Iterator<Item = &'t [u8]> {
    let is_edge = move |at: Option<usize>| {
        at.and_then(|at| text.get(at)).is_none_or(|byte| !is_word(char::from(*byte)))
    };
    finder
        .find_overlapping_iter(text)
        .filter(move |found| is_edge(found.start().checked_sub(1)) && is_edge(Some(found.end())))
        .map(move |found| &text[found.range()])
}
