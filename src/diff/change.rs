//! A change, the thing that it is about, and the list that the rules add to.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::{Breaks, Category, Highlight, Kind, Trait, sentence};
use crate::api::Definition;

#[derive(Clone, Debug, Serialize)]
pub struct Change {
    pub kind: Kind,
    pub category: Category,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub breaks: Option<Breaks>,
    /// The name that a user would write.
    pub path: String,
    /// The entry as a sentence of safe Markdown; rendering fills it in.
    pub message: String,
    /// What `path` is: "class", "parameter", "input".
    pub noun: &'static str,
    /// For a parameter or a nested field, the start of `path` that names its function or resource.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owner: Option<String>,
    pub module: String,
    #[serde(flatten)]
    pub details: Box<Details>,
    /// Every other public spelling of the same fact.
    pub symbols: Vec<String>,
    pub includes: Vec<Change>,
    /// Changes of one kind with the same cause are one entry.
    #[serde(skip)]
    pub cause: Option<Cause>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Details {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub old: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub new: Option<String>,
    /// What a union gained or lost.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub difference: Option<String>,
    /// An async twin, listed in `symbols`, changed in the same way.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub async_too: bool,
    /// The first sentence of an addition's description, or a commit's subject.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// The deprecation message, which for a removal is the way to migrate.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub advice: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub highlight: Option<Highlight>,
    /// The fields of a new type, the required ones first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<FieldSummary>,
    /// The unchanged annotation whose meaning changed through a type alias.
    #[serde(skip)]
    pub alias: Option<String>,
    /// How many things a counted entry stands for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<usize>,
    /// `includes` holds the same change to other things, not consequences of this one.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub grouped: bool,
    /// Why the settings accept this break.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub accepted: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct FieldSummary {
    pub name: String,
    pub required: bool,
}

/// Where a change to an inherited or overridden member comes from.
#[derive(Clone, Debug)]
pub struct Cause {
    /// The member in the class that provides it.
    pub key: String,
    /// The member in the furthest ancestor that has it.
    pub root: String,
    /// How many classes lie between the subject and that ancestor; the nearest speaks for the rest.
    pub distance: usize,
}

impl Change {
    pub fn new(kind: Kind, noun: &'static str, path: impl Into<String>) -> Self {
        let category = kind.row().category;
        Self {
            kind,
            category,
            breaks: (category == Category::Breaking)
                .then(|| if kind.is(Trait::Typing) { Breaks::Typing } else { Breaks::Runtime }),
            path: path.into(),
            message: String::new(),
            noun,
            owner: None,
            module: String::new(),
            details: Box::default(),
            symbols: Vec::new(),
            includes: Vec::new(),
            cause: None,
        }
    }

    /// The same subject and details under another kind.
    #[must_use]
    pub fn recast(self, kind: Kind) -> Self {
        let Self { category, breaks, .. } = Self::new(kind, "", "");
        Self { kind, category, breaks, ..self }
    }

    #[must_use]
    pub fn was(mut self, old: impl Into<String>) -> Self {
        self.details.old = Some(old.into());
        self
    }

    #[must_use]
    pub fn now(mut self, new: impl Into<String>) -> Self {
        self.details.new = Some(new.into());
        self
    }

    #[must_use]
    pub fn described(mut self, doc: Option<&str>) -> Self {
        self.details.description = doc.and_then(sentence::first);
        self
    }

    #[must_use]
    pub fn advised(mut self, message: Option<&str>) -> Self {
        self.details.advice = message.and_then(sentence::advice);
        self
    }

    /// Says where the change breaks, if it breaks at all.
    #[must_use]
    pub fn breaking_at(mut self, breaks: Breaks) -> Self {
        self.breaks = self.breaks.map(|_| breaks);
        self
    }

    pub fn is_breaking(&self) -> bool {
        self.category == Category::Breaking
    }

    pub fn spellings(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.path).chain(&self.symbols)
    }

    /// This change, then all that it includes at any depth.
    pub fn flattened(&self) -> Vec<&Self> {
        std::iter::once(self).chain(self.includes.iter().flat_map(Self::flattened)).collect()
    }

    /// The changes that this entry stands for as equals: itself, and those grouped with it.
    pub fn peers(&self) -> impl Iterator<Item = &Self> {
        let grouped =
            self.includes.iter().filter(|other| self.details.grouped && other.kind == self.kind);
        std::iter::once(self).chain(grouped)
    }

    /// What holds the thing, and the thing's own name: `pkg.f` and `x` of `pkg.f(x)`.
    pub fn parent_and_name(&self) -> (&str, &str) {
        match self.path.strip_suffix(')').and_then(|path| path.rsplit_once('(')) {
            _ if self.owner.as_ref() == Some(&self.path) => (&self.path, ""),
            Some(parts) => parts,
            None if self.module.is_empty() => ("", &self.path),
            None => self.path.rsplit_once('.').unwrap_or(("", &self.path)),
        }
    }

    /// Takes in another report of the same fact.
    pub fn absorb(&mut self, twin: Self) {
        self.symbols.push(twin.path);
        self.symbols.extend(twin.symbols);
        self.includes.extend(twin.includes);
        let details = &mut self.details;
        details.description = details.description.take().or(twin.details.description);
        details.advice = details.advice.take().or(twin.details.advice);
    }
}

/// A public thing under all its spellings, the preferred one first.
#[derive(Clone)]
pub struct Subject<'a> {
    pub paths: Vec<String>,
    pub noun: &'static str,
    pub owner: Option<String>,
    pub module: &'a str,
    pub place: Option<Definition<'a>>,
    pub cause: Option<Cause>,
}

impl<'a> Subject<'a> {
    pub fn path(&self) -> &str {
        &self.paths[0]
    }

    fn extended(&self, noun: &'static str, suffix: &str) -> Self {
        let cause = self.cause.as_ref().map(|cause| Cause {
            key: format!("{}{suffix}", cause.key),
            root: format!("{}{suffix}", cause.root),
            ..*cause
        });
        let paths = self.paths.iter().map(|path| format!("{path}{suffix}")).collect();
        Self { paths, noun, owner: None, cause, ..*self }
    }

    #[must_use]
    pub fn member(&self, noun: &'static str, name: &str, place: Definition<'a>) -> Self {
        Self { place: Some(place), ..self.extended(noun, &format!(".{name}")) }
    }

    #[must_use]
    pub fn parameter(&self, name: &str) -> Self {
        Self {
            owner: Some(self.path().to_owned()),
            ..self.extended("parameter", &format!("({name})"))
        }
    }

    #[must_use]
    pub fn result(&self) -> Self {
        Self { owner: Some(self.path().to_owned()), ..self.extended("return type", "") }
    }

    pub fn change(&self, kind: Kind) -> Change {
        let mut change = Change::new(kind, self.noun, self.path());
        change.symbols = self.paths[1..].to_vec();
        (change.owner, change.module) = (self.owner.clone(), self.module.to_owned());
        change.details.file = self.place.map(|place| place.scope.location());
        change.details.line = self.place.map(|place| place.binding.line);
        change.cause.clone_from(&self.cause);
        change
    }
}

/// What the rules have found.
#[derive(Default)]
pub struct Changes {
    pub listed: Vec<Change>,
    /// For each counted kind, the cause and the path of each thing.
    tallies: BTreeMap<Kind, Vec<(Option<String>, String)>>,
    /// The files that some tally accounts for.
    tallied_files: FxHashSet<usize>,
}

impl Changes {
    pub fn push(&mut self, change: Change) {
        self.listed.push(change);
    }

    pub fn count(&mut self, kind: Kind, subject: &Subject) {
        let cause = subject.cause.as_ref().map(|cause| cause.key.clone());
        self.tallies.entry(kind).or_default().push((cause, subject.path().to_owned()));
        self.tallied_files.extend(subject.place.map(|place| place.scope.file));
    }

    pub fn count_path(&mut self, kind: Kind, path: impl Into<String>) {
        self.tallies.entry(kind).or_default().push((None, path.into()));
    }

    /// Notes that a change in this file is reported under another.
    pub fn account_for(&mut self, file: usize) {
        self.tallied_files.insert(file);
    }

    pub(super) fn has_tallied(&self, file: usize) -> bool {
        self.tallied_files.contains(&file)
    }

    pub fn is_empty(&self) -> bool {
        self.listed.is_empty() && self.tallies.is_empty()
    }

    #[must_use]
    pub fn merged(mut self, other: Self) -> Self {
        self.append(other);
        self
    }

    pub fn append(&mut self, mut other: Self) {
        self.listed.append(&mut other.listed);
        self.tallied_files.extend(other.tallied_files);
        for (kind, mut paths) in other.tallies {
            self.tallies.entry(kind).or_default().append(&mut paths);
        }
    }

    /// The listed changes, then one entry for each counted kind, with what it counts as its symbols.
    pub fn into_entries(mut self, package: &str) -> Vec<Change> {
        for (kind, mut things) in self.tallies {
            things.sort_unstable();
            things.dedup_by(|later, first| later.0.is_some() && later.0 == first.0);
            let mut entry = Change::new(kind, "package", package);
            entry.symbols = things.into_iter().map(|(_, path)| path).collect();
            entry.symbols.sort_unstable();
            entry.symbols.dedup();
            entry.details.count = Some(entry.symbols.len());
            self.listed.push(entry);
        }
        self.listed
    }
}
