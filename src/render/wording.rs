//! Words one or more like changes as a sentence of Markdown, from the phrase in the registry.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::text::{capitalized, capped_series, code, number, plural, prose, series};
use crate::change::summary::whole_sentences;
use crate::change::{ApiPath, Category, Container, Highlight, Kind, Noun, Payload, Shown, Trait};
use crate::generators::twins::is_async;
use crate::release::Entry;

const MOST_NAMES: usize = 8;
const FEW_NAMES: usize = 4;
const LONGEST_PLACES: usize = 300;
const LONGEST_CODE: usize = 200;
/// Past this, a reader learns nothing from seeing two types side by side.
const LONGEST_TYPE: usize = 60;
/// Names under a longer path than this do not each repeat it.
const LONGEST_REPEATED: usize = 24;
const LONGEST_ADVICE: usize = 300;

#[derive(Clone, Copy)]
pub struct Wording {
    /// Leave the package's own name off paths.
    pub is_sdk: bool,
    /// Never cut a list short.
    pub full: bool,
}

impl Wording {
    pub(super) fn name(self, path: &str) -> String {
        code(path.split_once('.').filter(|_| self.is_sdk).map_or(path, |(_, inner)| inner))
    }

    pub(super) fn list(self, items: impl Iterator<Item = String>) -> String {
        capped_series(items.collect(), if self.full { usize::MAX } else { MOST_NAMES })
    }

    /// One entry, with the peers that are grouped under it.
    pub fn entry(self, entry: &Entry) -> String {
        self.together(&entry.with_peers().collect::<Vec<_>>())
    }

    /// Siblings, each with its peers.
    pub(super) fn run(self, siblings: &[&Entry]) -> String {
        self.together(&siblings.iter().flat_map(|entry| entry.with_peers()).collect::<Vec<_>>())
    }

    /// Only the names of some additions, for a line whose title says what they are for.
    pub(super) fn names_of_additions(self, additions: &[&Entry]) -> Option<String> {
        let mut by_noun: IndexMap<(Noun, &str), Vec<&Entry>> = IndexMap::new();
        for entry in additions.iter().flat_map(|entry| entry.with_peers()) {
            let shared_name = if entry.owner.is_some() { entry.name() } else { "" };
            by_noun.entry((entry.noun, shared_name)).or_default().push(entry);
        }
        let mut by_owners: IndexMap<(Noun, String), Vec<String>> = IndexMap::new();
        for ((noun, shared_name), entries) in by_noun {
            if shared_name.is_empty() {
                by_owners
                    .entry((noun, String::new()))
                    .or_default()
                    .extend(entries.iter().map(|entry| self.short_name(&entry.path)));
            } else {
                let owners =
                    self.few(entries.iter().map(|entry| self.short_name(&entry.path.parent())));
                by_owners
                    .entry((noun, format!(" of {owners}")))
                    .or_default()
                    .push(code(shared_name));
            }
        }
        let parts = by_owners.into_iter().map(|((noun, owners), names)| {
            format!(
                "the {} {}{owners}",
                plural(noun.word(), names.len()),
                self.few(names.into_iter())
            )
        });
        let parts: Vec<String> = parts.collect();
        let shown = if self.full { parts.len() } else { parts.len().min(FEW_NAMES) };
        let more = if shown < parts.len() { "; and more" } else { "" };
        (!parts.is_empty()).then(|| parts[..shown].join("; ") + more)
    }

    /// A member of a class that is deep in the package goes without its module.
    fn short_name(self, path: &ApiPath) -> String {
        let module = path.module_text();
        let is_deep_member = module.contains('.') && path.members().count() > 1 && !self.is_sdk;
        if is_deep_member {
            code(&path.as_str()[module.len() + 1..])
        } else if module.is_empty() {
            code(path.as_str())
        } else {
            self.name(path.as_str())
        }
    }

    fn few(self, items: impl Iterator<Item = String>) -> String {
        capped_series(items.collect(), if self.full { usize::MAX } else { FEW_NAMES })
    }

    /// What follows the words of a commit: its footers, and why its break is accepted.
    pub(super) fn notes_of_commit(entry: &Entry) -> String {
        let accepted = entry.accepted.iter().map(|reason| format!("Accepted: {}", prose(reason)));
        let notes = entry.advice.iter().map(|advice| prose(advice)).chain(accepted);
        notes.fold(String::new(), |text, note| format!("{text} {}", with_stop(note)))
    }

    /// `entries` are of one kind, and differ in nothing that the sentence tells but their names.
    pub fn together(self, entries: &[&Entry]) -> String {
        let first = entries[0];
        // Users must be able to find each break, unless it is one sweep over many things.
        let this = Self { full: self.full || first.is_breaking() && !first.is_grouped(), ..self };
        let phrase = self.phrase(first);
        let words = first.description.as_deref().unwrap_or_default();
        let text = match first.payload.highlight() {
            _ if first.noun == Noun::Commit => {
                return with_stop(prose(words)) + &Self::notes_of_commit(first);
            }
            _ if first.kind.is(Trait::Note) => {
                return with_stop(format!(
                    "{}: {}",
                    this.paths(entries),
                    prose(&whole_sentences(words, LONGEST_ADVICE))
                ));
            }
            Some(highlight) => {
                let most =
                    if first.path.as_str().len() > LONGEST_PLACES / 4 { 1 } else { MOST_NAMES };
                let names = entries.iter().map(|entry| this.name(entry.path.as_str())).collect();
                format!(
                    "{}: {}",
                    capped_series(names, if this.full { usize::MAX } else { most }),
                    this.highlight(highlight)
                )
            }
            None if phrase.is_empty() => return this.addition(entries),
            None if first.count().is_some() => capitalized(&fill(phrase, first, 1)),
            None if phrase.contains("{what}") => {
                fill(phrase, first, entries.len()).replacen("{what}", &this.paths(entries), 1)
            }
            None if phrase.starts_with(char::is_uppercase) => match &first.owner {
                Some(extra) => {
                    format!("{}: {}", code(extra.as_str()), fill(&phrase.to_lowercase(), first, 1))
                }
                None => fill(phrase, first, 1),
            },
            None => {
                let (subject, count) = this.subject(entries);
                format!("{subject} {}", fill(phrase, first, count))
            }
        };
        let is_in_both = first.is_breaking() && first.has_async_twin();
        let text = text + if is_in_both { " (sync and async)." } else { "." };
        let advice = first.advice.as_deref().map(|advice| whole_sentences(advice, LONGEST_ADVICE));
        let advice = advice.map(|advice| match first.category {
            _ if matches!(first.payload, Payload::OnlyRaises(_)) => prose(&advice),
            Category::Breaking => format!("It was deprecated: {}", prose(&advice)),
            _ => prose(&advice),
        });
        let description =
            first.description.as_deref().filter(|_| entries.len() == 1).map(described);
        let accepted =
            first.accepted.as_deref().map(|reason| format!("Accepted: {}", prose(reason)));
        let notes = [
            this.contents(entries),
            self.other_classes(entries),
            raising(first),
            description,
            advice,
            accepted,
        ]
        .into_iter()
        .flatten();
        notes.fold(text, |text, note| format!("{text} {}", with_stop(note)))
    }

    /// The registry's phrase, or one without the types where those are too long to read.
    fn phrase(self, entry: &Entry) -> &'static str {
        let phrase = entry.kind.row().phrase;
        let Some(types) = entry.payload.retyping().filter(|_| !self.full && !self.is_sdk) else {
            return phrase;
        };
        let shown = match &types.difference {
            Some(difference) if phrase.contains("{difference}") => difference.len() / 2,
            _ => types.old.len().max(types.new.len()),
        };
        match entry.kind {
            _ if shown <= LONGEST_TYPE => phrase,
            Kind::InputNarrowed | Kind::InputRestricted | Kind::OutputNarrowed => {
                "[has|have] a narrower type"
            }
            Kind::InputWidened | Kind::OutputWidened | Kind::OutputExtended => {
                "[has|have] a wider type"
            }
            Kind::TypeExtended | Kind::OutputMadeOptional | Kind::OutputMadeCertain => phrase,
            _ => "[has|have] another type",
        }
    }

    fn paths(self, entries: &[&Entry]) -> String {
        let parent = entries[0].holder();
        let is_sibling = |entry: &&Entry| entry.holder() == parent && !entry.path.is_parameter();
        if entries.len() > 1
            && self.name(parent).len() > LONGEST_REPEATED
            && entries.iter().all(is_sibling)
        {
            let names = self.list(entries.iter().map(|entry| code(entry.name())));
            return format!("{names} of {}", self.name(parent));
        }
        self.list(entries.iter().map(|entry| {
            if entry.module.is_empty() {
                code(entry.path.as_str())
            } else {
                self.name(entry.path.as_str())
            }
        }))
    }

    /// The part of a path below its owner: `a[].b` of `pkg.Resource.a[].b`, `x` of `pkg.f(x)`.
    pub(super) fn below_owner(entry: &Entry) -> &str {
        entry.owner.as_ref().and_then(|owner| entry.path.below(owner)).unwrap_or_default()
    }

    /// Names the changed things, and says how many the verb must agree with.
    fn subject(self, entries: &[&Entry]) -> (String, usize) {
        let (first, count) = (entries[0], entries.len());
        let (parent, name) = (first.holder(), first.name());
        let noun = if entries.iter().all(|entry| entry.noun == first.noun) {
            first.noun
        } else {
            Noun::Field
        };
        let word = noun.word();
        let names = || self.list(entries.iter().map(|entry| code(entry.name())));
        let text = match first.owner.as_ref().map(ApiPath::as_str) {
            None if matches!(
                noun,
                Noun::Module
                    | Noun::Extra
                    | Noun::Command
                    | Noun::EntryPoint
                    | Noun::InputType
                    | Noun::OutputType
                    | Noun::Resource
            ) =>
            {
                format!("The {} {}", plural(noun.word(), count), self.paths(entries))
            }
            Some(owner) if count == 1 && !name.is_empty() => {
                format!("{}: the {word} {}", self.name(owner), code(Self::below_owner(first)))
            }
            Some(owner) if count == 1 && name.is_empty() => {
                format!("{}: the {word}", self.name(owner))
            }
            owner
                if (owner.is_some() || noun == Noun::Field)
                    && count > 1
                    && entries.iter().all(|entry| entry.name() == name) =>
            {
                let name = if name.is_empty() { String::new() } else { format!(" {}", code(name)) };
                return (format!("The {word}{name} of {}", self.places(entries)), 1);
            }
            Some(owner) if entries.iter().all(|entry| entry.holder() == parent) => {
                let block = parent.strip_prefix(owner).and_then(|block| block.strip_prefix('.'));
                let block = block.map(|block| format!(" of {}", code(block))).unwrap_or_default();
                format!(
                    "{}: the {} {}{block}",
                    self.name(owner),
                    plural(noun.word(), count),
                    names()
                )
            }
            _ => self.paths(entries),
        };
        (text, count)
    }

    /// Where a name that many things share is. Deeply nested blocks go by their resources.
    fn places(self, entries: &[&Entry]) -> String {
        let parents = self.list(entries.iter().map(|entry| self.name(entry.holder())));
        let owners: indexmap::IndexSet<&str> =
            entries.iter().filter_map(|entry| entry.owner.as_ref().map(ApiPath::as_str)).collect();
        let blocks = entries.iter().filter_map(|entry| Self::below_owner(entry).rsplit_once('.'));
        match blocks.map(|(block, _)| block).min_by_key(|block| block.len()) {
            Some(block)
                if parents.len() > LONGEST_PLACES && !self.full && !entries[0].is_breaking() =>
            {
                let owners = self.list(owners.iter().map(|owner| self.name(owner)));
                format!("{owners} (in {} places, such as {})", number(entries.len()), code(block))
            }
            _ => parents,
        }
    }

    fn addition(self, entries: &[&Entry]) -> String {
        let first = entries[0];
        let noun = plural(first.noun.word(), entries.len());
        let what = match first.owner.as_ref().map(ApiPath::as_str) {
            None => format!("{} {}", capitalized(&noun), self.paths(entries)),
            Some(_) => self.subject(entries).0.replacen(": the ", ": new ", 1).replacen(
                "The ",
                "New ",
                usize::from(first.is_grouped()),
            ),
        };
        self.with_description(what, entries)
    }

    /// Follows the name of an addition with what it is for and what it brings.
    pub(super) fn with_description(self, what: String, entries: &[&Entry]) -> String {
        let first = entries[0];
        let shared = first
            .description
            .as_ref()
            .filter(|text| entries.iter().all(|other| other.description.as_ref() == Some(text)));
        let notes = [
            shared.map(|text| described(text)),
            self.new_type(first).filter(|_| entries.len() == 1),
            self.contents(entries),
        ];
        let notes: Vec<String> = notes.into_iter().flatten().map(with_stop).collect();
        if notes.is_empty() { what + "." } else { format!("{what}: {}", notes.join(" ")) }
    }

    fn new_type(self, field: &Entry) -> Option<String> {
        let is_type =
            |entry: &&Entry| matches!(entry.kind, Kind::InputTypeAdded | Kind::OutputTypeAdded);
        let new_type = field.consequences.iter().find(is_type).filter(|_| field.owner.is_some())?;
        let (Payload::NewField { container, .. }, Payload::NewType { short_name, fields }) =
            (&field.payload, &new_type.payload)
        else {
            return None;
        };
        let container = match container {
            Container::List => "A list of the",
            Container::Map => "A map of the",
            Container::None => "The",
        };
        let mut fields: Vec<_> = fields.iter().collect();
        fields.sort_by_key(|field| !field.required);
        let fields = self.list(
            fields
                .iter()
                .map(|field| code(&field.name) + if field.required { " (required)" } else { "" }),
        );
        let fields = if fields.is_empty() { fields } else { format!(": {fields}") };
        Some(format!(
            "{container} new {} {}{fields}",
            new_type.noun.word(),
            code(short_name.as_deref()?)
        ))
    }

    /// What a module or a base class brings or takes with it.
    fn contents(self, entries: &[&Entry]) -> Option<String> {
        let [entry] = entries else { return None };
        let opening = match entry.kind {
            Kind::ModuleAdded => "It has",
            Kind::ModuleRemoved => "It had",
            Kind::BaseAdded => "That brings",
            Kind::BaseRemoved => "Gone with it:",
            _ => return None,
        };
        let is_headline = |inner: &&Entry| {
            !matches!(inner.noun, Noun::Module | Noun::InputType | Noun::OutputType | Noun::Enum)
        };
        let all = entry.consequences.iter().flat_map(|inner| inner.twins.iter().chain([inner]));
        let mut inner: Vec<&Entry> = all.filter(is_headline).collect();
        inner.sort_by_key(|inner| (inner.kind, &inner.path));
        let name = |inner: &&Entry| match &inner.payload {
            Payload::Moved { to } => {
                format!("{} (now in {})", code(inner.name()), self.name(to.as_str()))
            }
            _ => code(inner.name()),
        };
        let names: indexmap::IndexSet<String> = inner.iter().map(name).collect();
        (!names.is_empty())
            .then(|| format!("{opening} {}", Self { full: false, ..self }.list(names.into_iter())))
    }

    /// The other classes that a break is in. Where a public base speaks for them, a few will do.
    fn other_classes(self, entries: &[&Entry]) -> Option<String> {
        let first = entries[0];
        let inherited = first.inheritance.as_ref().filter(|_| first.is_breaking())?;
        let twins = entries.iter().flat_map(|entry| &entry.twins);
        let mut classes: BTreeSet<&ApiPath> = twins.clone().filter_map(class_of).collect();
        // Many facts share one list of siblings.
        let all = twins.chain(entries.iter().copied());
        let lists = all.filter_map(|entry| entry.inheritance.as_ref()?.siblings.as_deref());
        let lists: FxHashMap<_, _> = lists.map(|list| (list.as_ptr(), list)).collect();
        classes.extend(lists.into_values().flatten());
        for named in entries.iter().copied().filter_map(class_of) {
            classes.remove(named);
        }
        // "Sync and async" tells of those.
        if first.has_async_twin() {
            classes.retain(|class| !is_async(class.as_str()));
        }
        let names = classes.iter().map(|class| {
            let is_neighbour = class.parent_text() == inherited.class.parent_text();
            if is_neighbour { code(class.name()) } else { self.name(class.as_str()) }
        });
        let this = Self { full: self.full || inherited.distance > 0, ..self };
        (!classes.is_empty()).then(|| format!("Also in {}", this.list(names)))
    }

    fn highlight(self, highlight: &Highlight) -> String {
        match highlight {
            Highlight::Default { old, new } => {
                format!("the documented default is now {} (was {})", code(new), code(old))
            }
            Highlight::Deprecation => "the description now calls it deprecated".to_owned(),
            Highlight::Values { added, removed } => {
                let parts = [("gained", added), ("lost", removed)]
                    .into_iter()
                    .filter(|(_, values)| !values.is_empty());
                let parts = parts.map(|(verb, values)| {
                    format!("{verb} {}", self.list(values.iter().map(|value| code(value))))
                });
                format!("the documented values {}", series(&parts.collect::<Vec<_>>()))
            }
        }
    }
}

fn class_of(entry: &Entry) -> Option<&ApiPath> {
    Some(&entry.inheritance.as_ref()?.class)
}

fn raising(entry: &Entry) -> Option<String> {
    let Payload::OnlyRaises(exception) = &entry.payload else { return None };
    Some(format!("It now only raises {}", code(exception)))
}

/// Fills a phrase in for `count` things.
pub(super) fn fill(phrase: &str, entry: &Entry, count: usize) -> String {
    let count = entry.count().unwrap_or(count);
    let difference = entry.payload.retyping().and_then(|types| types.difference.as_deref());
    let mut text = String::new();
    for part in phrase.split_inclusive([']', '}']) {
        let (before, slot) = part.split_at(part.find(['[', '{']).unwrap_or(part.len()));
        text.push_str(before);
        match (slot, slot.trim_matches(['[', ']']).split_once('|')) {
            (_, Some((one, more))) => text.push_str(if count == 1 { one } else { more }),
            ("{old}", _) => text.extend(entry.payload.old().as_ref().map(shown)),
            ("{new}", _) => text.extend(entry.payload.now().as_ref().map(shown)),
            ("{difference}", _) => text.extend(difference.map(short_code)),
            ("{count}", _) => text.push_str(&number(count)),
            _ => text.push_str(slot),
        }
    }
    text
}

fn shown(side: &Shown) -> String {
    if side.is_code { short_code(&side.text) } else { side.text.to_string() }
}

fn short_code(source: &str) -> String {
    let Some((limit, _)) = source.char_indices().nth(LONGEST_CODE) else { return code(source) };
    let end = source[..limit].rfind(' ').map_or(limit, |space| space + 1);
    code(&format!("{}…", &source[..end]))
}

/// A description that starts with an ordinary word starts with a capital.
fn described(text: &str) -> String {
    let is_ordinary = text
        .split(' ')
        .next()
        .is_some_and(|word| word.bytes().all(|letter| letter.is_ascii_lowercase()));
    prose(&if is_ordinary { capitalized(text) } else { text.to_owned() })
}

pub(super) fn with_stop(mut sentence: String) -> String {
    sentence.truncate(sentence.trim_end_matches([':', ',', ' ']).len());
    if sentence.ends_with(['.', '!', '?', '…']) { sentence } else { sentence + "." }
}
