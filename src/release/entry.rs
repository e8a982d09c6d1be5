//! One line of the notes: a fact, and the other facts that it speaks for.

use std::borrow::Cow;
use std::ops::Deref;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::change::{ApiPath, Fact, Noun};
use crate::generators::twins::{is_async, plain_name};

pub struct Entry {
    pub fact: Box<Fact>,
    /// The same change in a subclass, an async class or another copy.
    pub twins: Vec<Entry>,
    /// What the change brings or takes with it.
    pub consequences: Vec<Entry>,
    /// The same change to other things.
    pub peers: Vec<Entry>,
    /// What it shares with its peers, where they do not read the same.
    pub sweep: Option<Sweep>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sweep {
    /// Their names changed by one pattern.
    Renames,
    /// They are modules that are named for a version of the API.
    VersionedModules,
    /// Each lost or gained aliases of its own.
    Aliases,
    /// Their deprecation messages differ only in their own names.
    Advice,
}

impl Deref for Entry {
    type Target = Fact;

    fn deref(&self) -> &Fact {
        &self.fact
    }
}

impl Entry {
    pub(super) fn new(fact: Fact) -> Self {
        let fact = Box::new(fact);
        Self { fact, twins: Vec::new(), consequences: Vec::new(), peers: Vec::new(), sweep: None }
    }

    pub(super) fn add_twin(&mut self, mut twin: Self) {
        // The docstring of a file describes no name in it.
        if twin.noun != Noun::Module {
            self.fact.description = self.fact.description.take().or(twin.description.clone());
            self.fact.advice = self.fact.advice.take().or(twin.advice.clone());
        }
        self.fact.is_incidental &= twin.is_incidental;
        self.fact.unit = self.unit.or(twin.unit);
        self.twins.append(&mut twin.twins);
        self.twins.push(twin);
    }

    pub fn is_grouped(&self) -> bool {
        !self.peers.is_empty()
    }

    /// Itself, then its peers.
    pub fn with_peers(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(&self.peers)
    }

    /// Its consequences and its peers, and theirs.
    pub fn descendants(&self) -> Vec<&Self> {
        let children = self.consequences.iter().chain(&self.peers);
        children.flat_map(|child| std::iter::once(child).chain(child.descendants())).collect()
    }

    /// Its other spellings and those of its twins, in order. A counted fact has the things counted.
    pub fn other_paths(&self) -> Vec<Cow<'_, ApiPath>> {
        let of_twins = self.twins.iter().flat_map(|twin| twin.paths());
        let mut paths: Vec<_> = self.spellings.iter().chain(of_twins).map(Cow::Borrowed).collect();
        let of_siblings = self.twins.iter().chain([self]).flat_map(|twin| twin.paths_in_siblings());
        paths.extend(of_siblings.map(Cow::Owned));
        if self.count().is_none() {
            paths.retain(|path| **path != self.path);
            paths.sort_unstable();
            paths.dedup();
        }
        paths
    }

    pub fn has_async_twin(&self) -> bool {
        let paths = || self.twins.iter().chain([self]).map(|entry| entry.path.as_str());
        let copies: FxHashSet<_> = paths().filter(|path| is_async(path)).map(plain_name).collect();
        !is_async(self.path.as_str())
            && paths().any(|path| !is_async(path) && copies.contains(&plain_name(path)))
    }
}

/// Each entry with its key. The keys of a long list are made on all cores.
pub(super) fn with_keys<K: Send>(
    entries: Vec<Entry>,
    key: impl Fn(&Entry) -> K + Sync + Send,
) -> impl Iterator<Item = (Entry, K)> {
    const AT_ONCE: usize = 256;
    let keys: Vec<K> = entries.par_iter().with_min_len(AT_ONCE).map(key).collect();
    entries.into_iter().zip(keys)
}
