//! Names the things that a sentence is about.

use indexmap::IndexSet;

use super::Wording;
use super::text::code;
use crate::change::{ApiPath, Noun};
use crate::release::Entry;
use crate::text::{capped_series, counted, number, plural};

const MOST_NAMES: usize = 8;
/// The characters that one list may take in a line.
const LONGEST_LIST: usize = 240;
/// Names do not each repeat a path that takes more than this, all told.
const MOST_REPEATED: usize = 56;
/// Even two names do not repeat a longer path.
const LONGEST_REPEATED: usize = 24;

pub(super) fn is_long(names: &[String]) -> bool {
    names.len() > 1 && names.iter().map(|name| name.len() + 2).sum::<usize>() > LONGEST_LIST
}

/// How the things of one sentence relate.
#[derive(Clone, Copy, PartialEq)]
enum Likeness {
    /// Parts of one name, in different things.
    SameName,
    SameHolder,
    None,
}

fn likeness(entries: &[&Entry]) -> Likeness {
    let first = entries[0];
    let is_part = first.owner.is_some()
        || first.noun == Noun::Field
        || first.is_grouped() && first.path.members().count() > 1;
    if is_part && entries.len() > 1 && entries.iter().all(|entry| entry.name() == first.name()) {
        Likeness::SameName
    } else if entries.iter().all(|entry| entry.holder() == first.holder()) {
        Likeness::SameHolder
    } else {
        Likeness::None
    }
}

fn shared_noun(entries: &[&Entry]) -> Option<Noun> {
    Some(entries[0].noun).filter(|noun| entries.iter().all(|entry| entry.noun == *noun))
}

impl Wording {
    pub(super) fn name(self, path: &str) -> String {
        // A generator's private module only repeats the name of its class.
        let in_private_module = path.rsplit_once("._").and_then(|(_, rest)| rest.split_once('.'));
        if let Some((_, name)) = in_private_module
            .filter(|(_, name)| self.layout.is_generated && name.starts_with(char::is_uppercase))
        {
            return code(name);
        }
        let root_end = path.match_indices('.').nth(self.layout.root_depth - 1);
        code(
            root_end
                .filter(|_| self.layout.has_short_paths)
                .map_or(path, |(end, _)| &path[end + 1..]),
        )
    }

    /// A member of a class that is deep in the package goes without its module.
    pub(super) fn short_name(self, path: &ApiPath) -> String {
        let module = path.module_text();
        if module.contains('.') && path.members().count() > 1 && !self.layout.is_sdk {
            code(&path.as_str()[module.len() + 1..])
        } else if module.is_empty() {
            code(path.as_str())
        } else {
            self.name(path.as_str())
        }
    }

    /// The package, or the module directly below it, that holds a module.
    pub(super) fn area_of(self, module: &str) -> &str {
        module
            .match_indices('.')
            .nth(self.layout.root_depth)
            .map_or(module, |(end, _)| &module[..end])
    }

    pub(super) fn area(self, entry: &Entry) -> &str {
        self.area_of(super::lines::module_of(entry))
    }

    /// As many items as fit in a line, and the number of the others.
    pub(super) fn list(self, items: impl Iterator<Item = String>) -> String {
        let items: Vec<String> = items.collect();
        let fitting = (1..=MOST_NAMES.min(items.len())).rfind(|count| !is_long(&items[..*count]));
        capped_series(items, if self.full { usize::MAX } else { fitting.unwrap_or(1) })
    }

    /// The part of a path below its owner: `a[].b` of `pkg.Resource.a[].b`, `x` of `pkg.f(x)`.
    pub(super) fn below_owner(entry: &Entry) -> &str {
        entry.owner.as_ref().and_then(|owner| entry.path.below(owner)).unwrap_or_default()
    }

    pub(super) fn paths(self, entries: &[&Entry]) -> String {
        let parent = self.name(entries[0].holder());
        let are_siblings =
            likeness(entries) == Likeness::SameHolder && !entries[0].path.is_parameter();
        let repeats_much =
            parent.len() > LONGEST_REPEATED || parent.len() * (entries.len() - 1) > MOST_REPEATED;
        if entries.len() > 1 && are_siblings && repeats_much && self.shows_holder(entries[0]) {
            return format!(
                "{} of {parent}",
                self.list(entries.iter().map(|entry| code(entry.name())))
            );
        }
        self.list(entries.iter().map(|entry| self.path(entry)))
    }

    /// What is no Python has no holder, and users of short paths never write the package.
    fn shows_holder(self, entry: &Entry) -> bool {
        let is_in_root = entry.path.depth() <= self.layout.root_depth + 1;
        entry.is_about_code() && !(self.layout.has_short_paths && is_in_root)
    }

    fn path(self, entry: &Entry) -> String {
        if entry.is_about_code() {
            self.name(entry.path.as_str())
        } else {
            code(entry.path.as_str())
        }
    }

    /// The names that a sentence only counts, because they go on the lines below it.
    pub(super) fn spilled_subjects(self, entries: &[&Entry]) -> Option<Vec<String>> {
        if !self.spills || !self.names_all(entries[0]) {
            return None;
        }
        let likeness = likeness(entries);
        let name = |entry: &&Entry| match likeness {
            Likeness::SameName => self.name(entry.owner_text()),
            Likeness::SameHolder => code(entry.name()),
            Likeness::None => self.path(entry),
        };
        let names = Vec::from_iter(entries.iter().map(name).collect::<IndexSet<_>>());
        is_long(&names).then_some(names)
    }

    /// Names the changed things, and says how many the verb must agree with.
    pub(super) fn subject(self, entries: &[&Entry]) -> (String, usize) {
        let (first, count) = (entries[0], entries.len());
        let word = shared_noun(entries)
            .unwrap_or(if first.owner.is_some() { Noun::Field } else { Noun::Name })
            .word();
        let spilled = self.spilled_subjects(entries);
        let text = match (likeness(entries), &first.owner) {
            (Likeness::SameName, _) => {
                let name = if first.name().is_empty() {
                    String::new()
                } else {
                    format!(" {}", code(first.name()))
                };
                let places = spilled.map_or_else(
                    || self.places(entries),
                    |names| format!("the {} below", number(names.len())),
                );
                return (format!("The {word}{name} of {places}"), 1);
            }
            (Likeness::SameHolder, Some(owner)) => {
                let parts = match spilled {
                    Some(_) => format!("the {} below", counted(count, word)),
                    None if first.name().is_empty() => format!("the {word}"),
                    None if count == 1 => format!("the {word} {}", code(Self::below_owner(first))),
                    None => format!(
                        "the {} {}",
                        plural(word, count),
                        self.list(entries.iter().map(|entry| code(entry.name())))
                    ),
                };
                let block =
                    block(first).filter(|_| count > 1).map(|block| format!(" of {}", code(block)));
                let parts = parts + &block.unwrap_or_default();
                if self.is_under_owner {
                    parts.replacen("the", "The", 1)
                } else {
                    format!("{}: {parts}", self.name(owner.as_str()))
                }
            }
            (Likeness::SameHolder, None) if spilled.is_some() && self.shows_holder(first) => {
                format!("The {} of {} below", counted(count, word), self.name(first.holder()))
            }
            _ if spilled.is_some() => format!("The {} below", counted(count, word)),
            (_, None) if shared_noun(entries).is_some_and(is_named_by_noun) => {
                format!("The {} {}", plural(word, count), self.paths(entries))
            }
            _ => self.paths(entries),
        };
        (text, count)
    }

    /// Where a name that many things share is. Deeply nested blocks go by their resources.
    fn places(self, entries: &[&Entry]) -> String {
        let place = |entry: &&Entry| match block(entry) {
            Some(block) if self.is_under_owner => code(block),
            _ => self.name(entry.holder()),
        };
        let places: Vec<String> = entries.iter().map(place).collect();
        let shortest = entries.iter().copied().filter_map(block).min_by_key(|block| block.len());
        let can_shorten = self.spills || !self.full && !entries[0].is_breaking();
        match shortest.filter(|_| can_shorten && is_long(&places)) {
            Some(block) if self.is_under_owner => {
                format!("{} blocks, such as {},", number(entries.len()), code(block))
            }
            Some(block) => {
                let owners: IndexSet<String> =
                    entries.iter().map(|entry| self.name(entry.owner_text())).collect();

                format!(
                    "{} (in {} places, such as {})",
                    self.list(owners.into_iter()),
                    number(entries.len()),
                    code(block)
                )
            }
            None => self.list(places.into_iter()),
        }
    }
}

/// `a[]` of `pkg.Resource.a[].b`.
fn block(entry: &Entry) -> Option<&str> {
    entry.holder().strip_prefix(entry.owner.as_ref()?.as_str())?.strip_prefix('.')
}

/// Whether a name alone would not tell what sort of thing it is.
fn is_named_by_noun(noun: Noun) -> bool {
    use Noun::{Command, EntryPoint, Extra, InputType, Module, OutputType, Resource};
    matches!(noun, Module | Extra | Command | EntryPoint | InputType | OutputType | Resource)
}
