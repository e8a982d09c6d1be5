//! Words one or more like changes as a sentence of Markdown, from the phrase in the registry.

use super::text::{capitalized, capped_series, code, number, plural, prose, series};
use crate::diff::{Breaks, Category, Change, Highlight, Kind, Trait};

const MOST_NAMES: usize = 8;
const LONGEST_PLACES: usize = 300;
const LONGEST_CODE: usize = 200;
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
    pub fn entry(self, change: &Change) -> String {
        self.sentence(&change.peers().collect::<Vec<_>>())
    }

    /// `changes` are of one kind, and differ in nothing that the sentence tells but their names.
    pub fn sentence(self, changes: &[&Change]) -> String {
        let first = changes[0];
        // Users must be able to find each break, unless it is one sweep over many things.
        let this =
            Self { full: self.full || first.is_breaking() && !first.details.grouped, ..self };
        let phrase = first.kind.row().phrase;
        let text = match &first.details.highlight {
            _ if first.noun == "commit" => return commit(first),
            Some(highlight) => {
                let most = if first.path.len() > LONGEST_PLACES / 4 { 1 } else { MOST_NAMES };
                let names = changes.iter().map(|change| this.name(&change.path)).collect();
                format!(
                    "{}: {}",
                    capped_series(names, if this.full { usize::MAX } else { most }),
                    this.highlight(highlight)
                )
            }
            None if phrase.is_empty() => return this.addition(changes),
            None if first.details.count.is_some() => capitalized(&fill(phrase, first, 1)),
            None if phrase.contains("{what}") => {
                fill(phrase, first, changes.len()).replacen("{what}", &this.paths(changes), 1)
            }
            None if phrase.starts_with(char::is_uppercase) => match &first.owner {
                Some(extra) => {
                    format!("{}: {}", code(extra), fill(&phrase.to_lowercase(), first, 1))
                }
                None => fill(phrase, first, 1),
            },
            None => {
                let (subject, count) = this.subject(changes);
                format!("{subject} {}", fill(phrase, first, count))
            }
        };
        let tags = [
            (first.breaks == Some(Breaks::Typing), "typing"),
            (first.details.async_too, "sync and async"),
        ];
        let tags: Vec<&str> = tags
            .into_iter()
            .filter(|(applies, _)| *applies && first.is_breaking())
            .map(|(_, tag)| tag)
            .collect();
        let text =
            if tags.is_empty() { text + "." } else { format!("{text} ({}).", tags.join(", ")) };
        let advice = first.details.advice.as_deref().map(shortened);
        let advice = advice.map(|advice| match first.category {
            Category::Breaking => format!("It was deprecated: {}", prose(&advice)),
            _ => prose(&advice),
        });
        let description =
            first.details.description.as_deref().filter(|_| changes.len() == 1).map(described);
        let accepted =
            first.details.accepted.as_deref().map(|reason| format!("Accepted: {}", prose(reason)));
        let notes = [this.contents(changes), description, advice, accepted].into_iter().flatten();
        notes.fold(text, |text, note| format!("{text} {}", with_stop(note)))
    }

    fn paths(self, changes: &[&Change]) -> String {
        let parent = changes[0].parent_and_name().0;
        let is_sibling =
            |change: &&Change| change.parent_and_name().0 == parent && !change.path.ends_with(')');
        if changes.len() > 1
            && self.name(parent).len() > LONGEST_REPEATED
            && changes.iter().all(is_sibling)
        {
            let names = self.list(changes.iter().map(|change| code(change.parent_and_name().1)));
            return format!("{names} of {}", self.name(parent));
        }
        self.list(changes.iter().map(|change| {
            if change.module.is_empty() { code(&change.path) } else { self.name(&change.path) }
        }))
    }

    /// The part of a path below its owner: `a[].b` of `pkg.Resource.a[].b`, `x` of `pkg.f(x)`.
    pub(super) fn below_owner(change: &Change) -> &str {
        let rest = change
            .owner
            .as_ref()
            .and_then(|owner| change.path.strip_prefix(owner))
            .unwrap_or_default();
        rest.trim_start_matches(['.', '(']).trim_end_matches(')')
    }

    /// Names the changed things, and says how many the verb must agree with.
    fn subject(self, changes: &[&Change]) -> (String, usize) {
        let (first, count) = (changes[0], changes.len());
        let (parent, name) = first.parent_and_name();
        let noun = if changes.iter().all(|change| change.noun == first.noun) {
            first.noun
        } else {
            "field"
        };
        let names = || self.list(changes.iter().map(|change| code(change.parent_and_name().1)));
        let text = match first.owner.as_deref() {
            None if matches!(
                noun,
                "module"
                    | "extra"
                    | "command"
                    | "entry point"
                    | "input type"
                    | "output type"
                    | "resource"
            ) =>
            {
                format!("The {} {}", plural(noun, count), self.paths(changes))
            }
            Some(owner) if count == 1 && !name.is_empty() => {
                format!("{}: the {noun} {}", self.name(owner), code(Self::below_owner(first)))
            }
            Some(owner) if count == 1 && name.is_empty() => {
                format!("{}: the {noun}", self.name(owner))
            }
            owner
                if (owner.is_some() || noun == "field")
                    && count > 1
                    && changes.iter().all(|change| change.parent_and_name().1 == name) =>
            {
                let name = if name.is_empty() { String::new() } else { format!(" {}", code(name)) };
                return (format!("The {noun}{name} of {}", self.places(changes)), 1);
            }
            Some(owner) if changes.iter().all(|change| change.parent_and_name().0 == parent) => {
                let block = parent.strip_prefix(owner).and_then(|block| block.strip_prefix('.'));
                let block = block.map(|block| format!(" of {}", code(block))).unwrap_or_default();
                format!("{}: the {} {}{block}", self.name(owner), plural(noun, count), names())
            }
            _ => self.paths(changes),
        };
        (text, count)
    }

    /// Where a name that many things share is. Deeply nested blocks go by their resources.
    fn places(self, changes: &[&Change]) -> String {
        let parents = self.list(changes.iter().map(|change| self.name(change.parent_and_name().0)));
        let owners: indexmap::IndexSet<&str> =
            changes.iter().filter_map(|change| change.owner.as_deref()).collect();
        let blocks = changes.iter().filter_map(|change| Self::below_owner(change).rsplit_once('.'));
        match blocks.map(|(block, _)| block).min_by_key(|block| block.len()) {
            Some(block)
                if parents.len() > LONGEST_PLACES && !self.full && !changes[0].is_breaking() =>
            {
                let owners = self.list(owners.iter().map(|owner| self.name(owner)));
                format!("{owners} (in {} places, such as {})", number(changes.len()), code(block))
            }
            _ => parents,
        }
    }

    fn addition(self, changes: &[&Change]) -> String {
        let first = changes[0];
        let noun = plural(first.noun, changes.len());
        let what = match first.owner.as_deref() {
            None => format!("{} {}", capitalized(&noun), self.paths(changes)),
            Some(_) => self.subject(changes).0.replacen(": the ", ": new ", 1).replacen(
                "The ",
                "New ",
                usize::from(first.details.grouped),
            ),
        };
        self.with_description(what, changes)
    }

    /// Follows the name of an addition with what it is for and what it brings.
    pub(super) fn with_description(self, what: String, changes: &[&Change]) -> String {
        let first = changes[0];
        let shared = first.details.description.as_ref().filter(|own| {
            changes.iter().all(|other| other.details.description.as_ref() == Some(own))
        });
        let notes = [
            shared.map(|text| described(text)),
            self.new_type(first).filter(|_| changes.len() == 1),
            self.contents(changes),
        ];
        let notes: Vec<String> = notes.into_iter().flatten().map(with_stop).collect();
        if notes.is_empty() { what + "." } else { format!("{what}: {}", notes.join(" ")) }
    }

    fn new_type(self, field: &Change) -> Option<String> {
        let is_type =
            |change: &&Change| matches!(change.kind, Kind::InputTypeAdded | Kind::OutputTypeAdded);
        let new_type = field.includes.iter().find(is_type).filter(|_| field.owner.is_some())?;
        let container = match field.details.new.as_deref()? {
            list if list.starts_with("list[") => "A list of the",
            map if map.starts_with("dict[") => "A map of the",
            _ => "The",
        };
        let mut fields: Vec<_> = new_type.details.fields.iter().collect();
        fields.sort_by_key(|field| !field.required);
        let fields = self.list(
            fields
                .iter()
                .map(|field| code(&field.name) + if field.required { " (required)" } else { "" }),
        );
        let fields = if fields.is_empty() { fields } else { format!(": {fields}") };
        Some(format!(
            "{container} new {} {}{fields}",
            new_type.noun,
            code(new_type.details.new.as_deref()?)
        ))
    }

    /// What a module or a base class brings or takes with it.
    fn contents(self, changes: &[&Change]) -> Option<String> {
        let [change] = changes else { return None };
        let opening = match change.kind {
            Kind::ModuleAdded => "It has",
            Kind::ModuleRemoved => "It had",
            Kind::BaseAdded => "That brings",
            Kind::BaseRemoved => "Gone with it:",
            _ => return None,
        };
        let is_headline = |inner: &&Change| {
            !matches!(inner.noun, "module" | "input type" | "output type" | "enum")
        };
        let mut inner: Vec<&Change> = change.includes.iter().filter(is_headline).collect();
        inner.sort_by_key(|inner| (inner.kind, &inner.path));
        let name = |inner: &&Change| match inner
            .details
            .new
            .as_deref()
            .filter(|_| inner.kind == Kind::NameMoved)
        {
            Some(place) => {
                format!("{} (now in {})", code(inner.parent_and_name().1), self.name(place))
            }
            None => code(inner.parent_and_name().1),
        };
        let names: indexmap::IndexSet<String> = inner.iter().map(name).collect();
        (!names.is_empty())
            .then(|| format!("{opening} {}", Self { full: false, ..self }.list(names.into_iter())))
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

fn commit(change: &Change) -> String {
    let details = &change.details;
    let mut subject = details.description.as_deref().unwrap_or_default();
    let mut references = vec![
        details
            .url
            .as_ref()
            .map_or_else(|| code(&change.path), |url| format!("[{}]({url})", change.path)),
    ];
    // A squash merge on GitHub ends its subject with the number of the pull request.
    let pull = subject
        .strip_suffix(')')
        .and_then(|subject| subject.rsplit_once(" (#"))
        .filter(|(_, number)| number.parse::<u32>().is_ok());
    let home = details
        .url
        .as_ref()
        .filter(|url| !url.contains("/-/"))
        .and_then(|url| url.rsplit_once("/commit/"));
    if let (Some((rest, number)), Some((home, _))) = (pull, home) {
        references.insert(0, format!("[#{number}]({home}/pull/{number})"));
        subject = rest;
    }
    let notes = details
        .advice
        .iter()
        .map(|advice| prose(advice))
        .chain(details.accepted.iter().map(|reason| format!("Accepted: {}", prose(reason))));
    notes.fold(
        format!("{} ({}).", prose(subject.trim_end_matches('.')), references.join(", ")),
        |text, note| format!("{text} {}", with_stop(note)),
    )
}

/// Fills a phrase in for `count` things.
pub(super) fn fill(phrase: &str, change: &Change, count: usize) -> String {
    let details = &change.details;
    // Rules name what is no code in plain words, which always hold an article or a space.
    let value = |side: &Option<String>| match side.as_deref().unwrap_or_default() {
        words if is_wording(change.kind, words) => words.to_owned(),
        source => match source.char_indices().nth(LONGEST_CODE) {
            Some((limit, _)) => code(&format!(
                "{}…",
                &source[..source[..limit].rfind(' ').map_or(limit, |space| space + 1)]
            )),
            None => code(source),
        },
    };
    let many = details.count.unwrap_or(count) != 1;
    let mut text = String::new();
    for part in phrase.split_inclusive([']', '}']) {
        let (before, slot) = part.split_at(part.find(['[', '{']).unwrap_or(part.len()));
        text.push_str(before);
        match (slot, slot.trim_matches(['[', ']']).split_once('|')) {
            (_, Some((one, more))) => text.push_str(if many { more } else { one }),
            ("{old}", _) => text.push_str(&value(&details.old)),
            ("{difference}", _) => text.push_str(&value(&details.difference)),
            ("{new}", _) => text.push_str(&value(&details.new)),
            ("{count}", _) => text.push_str(&number(details.count.unwrap_or(count))),
            _ => text.push_str(slot),
        }
    }
    text
}

fn is_wording(kind: Kind, text: &str) -> bool {
    let is_plain =
        text.contains(' ') && text.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b' ');
    kind == Kind::PythonFloorRaised || is_plain && kind.is(Trait::Words)
}

/// A description that starts with an ordinary word starts with a capital.
fn described(text: &str) -> String {
    let is_ordinary = text
        .split(' ')
        .next()
        .is_some_and(|word| word.bytes().all(|letter| letter.is_ascii_lowercase()));
    prose(&if is_ordinary { capitalized(text) } else { text.to_owned() })
}

fn shortened(advice: &str) -> String {
    match advice.char_indices().nth(LONGEST_ADVICE) {
        Some((limit, _)) => advice[..limit]
            .rfind(". ")
            .map_or_else(|| format!("{}…", &advice[..limit]), |end| advice[..=end].to_owned()),
        None => advice.to_owned(),
    }
}

fn with_stop(mut sentence: String) -> String {
    sentence.truncate(sentence.trim_end_matches([':', ',', ' ']).len());
    if sentence.ends_with(['.', '!', '?', '…']) { sentence } else { sentence + "." }
}
