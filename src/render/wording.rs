//! Words one or more like changes as a sentence of Markdown, from the phrase in the registry.

use indexmap::IndexMap;

use super::text::{capitalized, code, prose};
use crate::change::advice::way_out;
use crate::change::{Category, Container, Highlight, Kind, Noun, Payload, Shown, Trait};
use crate::release::{Entry, Layout, Release, Sweep};
use crate::text::{
    capped_series, number, plural, sentence_case, series, shortened, whole_sentences,
};

const FEW_NAMES: usize = 4;
const LONGEST_CODE: usize = 200;
/// Past this, a reader learns nothing from seeing two types side by side.
const LONGEST_TYPE: usize = 60;
/// An SDK's types are its schema, and their names are long.
const LONGEST_SDK_TYPE: usize = 100;
const LONGEST_ADVICE: usize = 300;

#[derive(Clone, Copy)]
pub(super) struct Wording {
    pub(super) layout: Layout,
    /// Never cut a list short.
    pub(super) full: bool,
    /// A list that must be whole and is too long for a line is counted, and goes on the lines below.
    pub(super) spills: bool,
    /// The line above has named the resource or the class.
    pub(super) is_under_owner: bool,
}

impl Wording {
    pub(super) fn new(release: &Release, full: bool) -> Self {
        Self { layout: release.layout, full, spills: false, is_under_owner: false }
    }

    /// One entry, with the peers that are grouped under it.
    pub(super) fn entry(self, entry: &Entry) -> String {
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
    pub(super) fn together(self, entries: &[&Entry]) -> String {
        let first = entries[0];
        if let Some(sentence) = self.sweep(entries) {
            return sentence;
        }
        let this = Self { full: self.full || self.names_all(first), ..self };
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
                let names = this.list(entries.iter().map(|entry| this.name(entry.path.as_str())));
                format!("{names}: {}", this.highlight(highlight))
            }
            None if first.noun == Noun::Package && first.kind == Kind::ApiVersionChanged => {
                fill("The API version is now {new} (was {old})", first, 1)
            }
            None if first.kind.is(Trait::PlainAddition) => return this.addition(entries),
            None if first.count().is_some() => capitalized(&fill(phrase, first, 1)),
            None if phrase.contains("{what}") => {
                fill(phrase, first, entries.len()).replacen("{what}", &this.paths(entries), 1)
            }
            None if phrase.starts_with(char::is_uppercase) => match &first.owner {
                Some(extra) => {
                    format!("{} {}", code(extra.as_str()), fill(&phrase.to_lowercase(), first, 1))
                }
                None => fill(phrase, first, 1),
            },
            None => {
                let (subject, count) = this.subject(entries);
                let sentence = format!("{subject} {}", fill(phrase, first, count));
                // The new path is as short as the old.
                match &first.payload {
                    Payload::Moved { to } => {
                        sentence.replace(&code(to.as_str()), &self.name(to.as_str()))
                    }
                    Payload::Renamed { to, .. } if to.contains('.') => {
                        sentence.replace(&code(to), &self.name(to))
                    }
                    _ => sentence,
                }
            }
        };
        let is_in_both = first.is_breaking() && first.has_async_twin();
        let text = text + if is_in_both { " (sync and async)." } else { "." };
        let advice = advice(entries);
        let description =
            first.description.as_deref().filter(|_| entries.len() == 1).map(described);
        let accepted =
            first.accepted.as_deref().map(|reason| format!("Accepted: {}", prose(reason)));
        let notes = [raising(first), description, advice, accepted].into_iter().flatten();
        self.asides(entries)
            .into_iter()
            .chain(notes)
            .fold(text, |text, note| format!("{text} {}", with_stop(note)))
    }

    /// Users must be able to find each break. Where no lines can follow, one change to many things names a few.
    pub(super) fn names_all(self, entry: &Entry) -> bool {
        if self.spills {
            entry.category <= Category::Deprecated || entry.acts_on_stacks()
        } else {
            entry.is_breaking() && !entry.is_grouped()
        }
    }

    /// The registry's phrase, or one without the types where those are too long to read.
    fn phrase(self, entry: &Entry) -> &'static str {
        let phrase = entry.kind.row().phrase;
        if entry.acts_on_stacks() && entry.kind == Kind::DefaultChanged {
            return match entry
                .payload
                .sides()
                .map(|side| side.is_some_and(|side| side.text == "None"))
            {
                [true, _] => "now default[s|] to {new}",
                [_, true] => "no longer default[s|] to {old}",
                _ => phrase,
            };
        }
        let Some(types) = entry.payload.retyping() else { return phrase };
        let shown = match &types.difference {
            Some(difference) if phrase.contains("{difference}") => difference.len() / 2,
            _ => types.old.len().max(types.new.len()),
        };
        let longest = match self.layout.is_sdk {
            _ if self.full => LONGEST_CODE,
            true => LONGEST_SDK_TYPE,
            false => LONGEST_TYPE,
        };
        let is_readable = |part: &String| self.full || part.len() <= 2 * longest;
        let parts = [&types.gained, &types.lost].map(|part| part.as_ref().map(is_readable));
        let is_partial =
            types.gained.as_ref() != Some(&types.new) && types.lost.as_ref() != Some(&types.old);
        match entry.kind {
            Kind::TypeExtended | Kind::OutputMadeOptional | Kind::OutputMadeCertain => phrase,
            _ if shown <= longest => phrase,
            _ if is_partial && parts == [Some(true), Some(true)] => {
                "[has|have] {gained} in [its|their] type, in place of {lost}"
            }
            _ if parts == [Some(true), None] => "[has|have] a type that gained {gained}",
            _ if parts == [None, Some(true)] => "[has|have] a type that lost {lost}",
            _ if self.full => phrase,
            Kind::InputNarrowed | Kind::InputRestricted | Kind::OutputNarrowed => {
                "[has|have] a narrower type"
            }
            Kind::InputWidened | Kind::OutputWidened | Kind::OutputExtended => {
                "[has|have] a wider type"
            }
            _ => "[has|have] another type",
        }
    }

    fn addition(self, entries: &[&Entry]) -> String {
        let first = entries[0];
        let noun = plural(first.noun.word(), entries.len());
        let what = match first.owner {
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
        ];
        let notes = notes.into_iter().flatten().chain(self.asides(entries));
        let notes: Vec<String> = notes.map(with_stop).collect();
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

/// A deprecation's message, or for a break the way to migrate that it gave.
fn advice(entries: &[&Entry]) -> Option<String> {
    let (first, is_plural) = (entries[0], entries.len() > 1);
    let message = first.advice.as_deref()?;
    let words = |text| prose(&whole_sentences(text, LONGEST_ADVICE));
    Some(match first.category {
        _ if matches!(first.payload, Payload::OnlyRaises(_)) => words(message),
        Category::Breaking => {
            let opening = if is_plural { "They were deprecated" } else { "It was deprecated" };
            way_out(message).map_or(opening.to_owned(), |way| format!("{opening}: {}", words(way)))
        }
        _ if first.sweep == Some(Sweep::Advice) && is_plural => {
            format!("For example: {}", words(message))
        }
        _ => words(message),
    })
}

fn raising(entry: &Entry) -> Option<String> {
    let Payload::OnlyRaises(exception) = &entry.payload else { return None };
    Some(format!("It now only raises {}", code(exception)))
}

/// Fills a phrase in for `count` things.
pub(super) fn fill(phrase: &str, entry: &Entry, count: usize) -> String {
    let count = entry.count().unwrap_or(count);
    let types = entry.payload.retyping();
    let mut text = String::new();
    for part in phrase.split_inclusive([']', '}']) {
        let (before, slot) = part.split_at(part.find(['[', '{']).unwrap_or(part.len()));
        text.push_str(before);
        match (slot, slot.trim_matches(['[', ']']).split_once('|')) {
            (_, Some((one, more))) => text.push_str(if count == 1 { one } else { more }),
            ("{old}", _) => text.extend(entry.payload.old_side().as_ref().map(shown)),
            ("{new}", _) => text.extend(entry.payload.new_side().as_ref().map(shown)),
            ("{difference}", _) => {
                text.extend(types.and_then(|types| types.difference.as_deref()).map(short_code));
            }
            ("{gained}", _) => {
                text.extend(types.and_then(|types| types.gained.as_deref()).map(short_code));
            }
            ("{lost}", _) => {
                text.extend(types.and_then(|types| types.lost.as_deref()).map(short_code));
            }
            ("{shape}", _) => {
                let is_list =
                    matches!(entry.payload, Payload::Reshaped { container: Container::List, .. });
                text.push_str(if is_list { "a list" } else { "a single object" });
            }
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
    code(&shortened(source, LONGEST_CODE))
}

/// A description that starts with an ordinary word starts with a capital.
fn described(text: &str) -> String {
    prose(&sentence_case(text))
}

pub(super) fn with_stop(mut sentence: String) -> String {
    sentence.truncate(sentence.trim_end_matches([':', ',', ' ']).len());
    if sentence.ends_with(['.', '!', '?', '…']) { sentence } else { sentence + "." }
}
