//! Folds the changes to generated classes into one entry for each change to the schema.

use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::reach::{Graph, Route};
use super::roles::{self, Role, public_path};
use super::schema::classes_in;
use super::types::{Unclaimed, stem, without_number};
use crate::api::{Definition, Identity, Type};
use crate::diff::{Breaks, Category, Change, Changes, Comparison, Direction, Kind, Trait};
use crate::python::{Form, last_part};

const LONGEST_CLASS_NAME: usize = 30;

/// A change to one field of one generated class.
pub(super) struct Fact<'a> {
    pub change: Change,
    pub role: Role,
    /// The old and the new resource, function or nested type that has the field.
    pub objects: [Definition<'a>; 2],
    pub name: &'a str,
    pub direction: Direction,
    pub types: [Option<Type<'a>>; 2],
}

/// What happened to the field in the schema, whichever class shows it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Event {
    Added,
    Requirement,
    Retyped,
    Other(Kind),
}

struct Entry<'a> {
    change: Change,
    name: &'a str,
    event: Event,
    /// The field's type with classes and lists of them left blank, so that a copy's is equal.
    outline: String,
    root: Option<Definition<'a>>,
    /// It stands for an input that users never write, and only adds a spelling to an output's entry.
    is_shadow: bool,
    /// The classes that the field's old and new types name.
    classes: Vec<Definition<'a>>,
    holder: Definition<'a>,
}

pub(super) fn fold<'a>(
    comparison: &Comparison<'a>,
    modules: &[usize],
    facts: Vec<Fact<'a>>,
    unclaimed: &mut Unclaimed<'a>,
    out: &mut Changes,
) {
    let routes = routes(comparison, modules, &facts);
    let mut entries: Vec<Entry> = facts.into_par_iter().map(|fact| place(&routes, fact)).collect();
    // Inputs lead, because their types are the ones that users write.
    entries.sort_by_key(|entry| {
        (entry.is_shadow, entry.change.category, entry.change.noun == "output")
    });
    let mut by_path: IndexMap<(String, Event), Entry, FxBuildHasher> = IndexMap::default();
    for entry in entries {
        match by_path.entry((entry.change.path.clone(), entry.event)) {
            indexmap::map::Entry::Occupied(mut head) => head.get_mut().absorb(entry, true),
            indexmap::map::Entry::Vacant(slot) => _ = slot.insert(entry),
        }
    }
    for mut entry in fold_copies(by_path.into_values().collect()) {
        if entry.is_shadow && !matches!(entry.change.category, Category::Docs) {
            // No output shows this change, and no input has it, but the types that it names must go somewhere.
            unclaimed.discard(&entry.classes, out);
            out.count_path(Kind::PrivateCodeChanged, entry.holder.scope.name);
        } else {
            unclaimed.claim(&mut entry.change, entry.holder.name, &entry.classes);
            // A field whose class was renamed breaks whoever names the class.
            let loses_class = entry.event == Event::Retyped
                && entry.change.includes.iter().any(Change::is_breaking);
            out.push(if loses_class && !entry.change.is_breaking() {
                entry.change.recast(Kind::TypeReplaced).breaking_at(Breaks::Runtime)
            } else {
                entry.change
            });
        }
    }
}

type Routes<'a> = FxHashMap<Identity<'a>, Vec<Route<'a>>>;

/// The routes to each changed nested type: the new version's, or else the old one's.
fn routes<'a>(comparison: &Comparison<'a>, modules: &[usize], facts: &[Fact<'a>]) -> Routes<'a> {
    let nested = facts.iter().filter(|fact| fact.role.is_nested_type());
    let mut pending: Vec<&Fact> = nested.collect();
    pending.dedup_by_key(|fact| fact.objects[1].identity());
    let mut routes = Routes::default();
    for api in [comparison.new, comparison.old] {
        if !pending.is_empty() {
            let graph = Graph::new(api, modules);
            let find = |fact: &&Fact<'a>| {
                (
                    fact.objects[1].identity(),
                    graph.routes(fact.objects[api.side as usize], fact.direction),
                )
            };
            routes.extend(pending.par_iter().map(find).collect::<Vec<_>>());
            pending.retain(|fact| routes[&fact.objects[1].identity()].is_empty());
        }
    }
    routes
}

fn place<'a>(routes: &Routes<'a>, fact: Fact<'a>) -> Entry<'a> {
    let Fact { mut change, role, objects: [_, object], name, direction, types } = fact;
    let own = [Route { root: object, trail: String::new(), through_state: false }];
    let routes = if matches!(role, Role::Resource | Role::Function) {
        &own[..]
    } else {
        routes.get(&object.identity()).map_or(&[][..], Vec::as_slice)
    };
    let mut paths =
        routes.iter().map(|route| format!("{}.{}{name}", public_path(route.root), route.trail));
    if let Some(path) = paths.next() {
        let class_path = std::mem::replace(&mut change.path, path);
        change.symbols.splice(..0, paths.chain([class_path]));
    }
    let root = routes.first().map(|route| route.root);
    change.owner = Some(public_path(root.unwrap_or(object)));
    root.unwrap_or(object).scope.package().clone_into(&mut change.module);
    change.noun = match (direction, root.map(|root| root.binding.form)) {
        (Direction::Input, Some(Form::Function)) => "argument",
        (Direction::Input, _) => "input",
        _ => "output",
    };
    let event = match change.kind {
        Kind::FieldAdded | Kind::RequiredFieldAdded => Event::Added,
        Kind::FieldRequired
        | Kind::InputMadeOptional
        | Kind::OutputMadeOptional
        | Kind::OutputMadeCertain => Event::Requirement,
        kind if kind.is(Trait::Retyping) => Event::Retyped,
        other => Event::Other(other),
    };
    let current = types.iter().rev().flatten().next();
    // An enum's plain values still work at run time.
    let names_enum =
        || types[1].iter().flat_map(classes_in).any(|class| roles::role(class) == Some(Role::Enum));
    if event == Event::Retyped && direction == Direction::Input && names_enum() {
        change = change.breaking_at(Breaks::Typing);
    }
    if event == Event::Added {
        change.details.new = current.map(ToString::to_string);
    }
    if matches!(event, Event::Added | Event::Retyped) {
        shorten_class_names(&mut change, object.name);
    }
    let as_object = &mut |part| if matches!(part, Type::Own(..)) { Type::Ellipsis } else { part };
    Entry {
        outline: current
            .map(|current| current.clone().map(as_object).to_string().replace("list[...]", "..."))
            .unwrap_or_default(),
        is_shadow: routes.first().is_some_and(|route| route.through_state),
        classes: types
            .iter()
            .flatten()
            .filter(|_| change.category != Category::Docs)
            .flat_map(classes_in)
            .collect(),
        holder: object,
        change,
        name,
        event,
        root,
    }
}

/// A nested class repeats its parent's whole name, which the entry's path has told already.
fn shorten_class_names(change: &mut Change, parent: &str) {
    let shorten = |text: &Option<String>| {
        let words = text.as_ref()?.split_inclusive(['[', ']', ' ', ',']).map(|word| {
            let name = word.trim_end_matches(['[', ']', ' ', ',']);
            let short = if name.len() > LONGEST_CLASS_NAME {
                super::types::short_name(name, stem(parent))
            } else {
                name
            };
            format!("{short}{}", &word[name.len()..])
        });
        Some(words.collect::<String>())
    };
    let (old, new) = (shorten(&change.details.old), shorten(&change.details.new));
    if old != new {
        (change.details.old, change.details.new) = (old, new);
        change.details.difference = shorten(&change.details.difference);
    }
}

impl Entry<'_> {
    fn absorb(&mut self, mut twin: Self, same_field: bool) {
        if same_field
            && !twin.is_shadow
            && self.change.noun == "input"
            && twin.change.noun == "output"
            && twin.change.kind == self.change.kind
        {
            self.change.noun = "field";
        }
        if self.change.details.highlight.is_none()
            && twin.change.details.highlight.is_some()
            && same_field
        {
            std::mem::swap(&mut self.change.details, &mut twin.change.details);
        }
        self.classes.append(&mut twin.classes);
        self.change.absorb(twin.change);
    }

    /// Data sources return copies of a resource's types, and Kubernetes has a `Patch` copy of each resource.
    fn is_copy(&self) -> bool {
        self.is_shadow
            || self.root.is_some_and(|root| {
                root.name.ends_with("Patch")
                    || root.binding.form == Form::Function && self.change.noun == "output"
            })
    }

    /// How much of its root's name and of its path a copy shares with this entry.
    fn likeness(&self, copy: &Self) -> (bool, usize) {
        let word = |entry: &Self| {
            last_part(entry.change.owner.as_deref().unwrap_or_default())
                .replace('_', "")
                .to_lowercase()
        };
        let (own, other) = (word(self), word(copy));
        let [own, other] =
            [&own, &other].map(|name| name.trim_start_matches("get").trim_end_matches(['s', 'y']));
        let shared = self
            .change
            .path
            .rsplit('.')
            .zip(copy.change.path.rsplit('.'))
            .take_while(|(own, other)| own == other);
        (own.contains(other) || other.contains(own), shared.count())
    }
}

/// Nothing in the code links a copy to its original, so within a package equal facts are taken as one.
fn fold_copies(entries: Vec<Entry>) -> Vec<Entry> {
    let (copies, mut originals): (Vec<_>, Vec<_>) = entries.into_iter().partition(Entry::is_copy);
    let key = |entry: &Entry| {
        (
            entry.change.module.clone(),
            without_number(entry.name).to_owned(),
            entry.event,
            entry.outline.clone(),
        )
    };
    let mut by_fact: FxHashMap<_, Vec<usize>> = FxHashMap::default();
    for (index, entry) in originals.iter().enumerate() {
        by_fact.entry(key(entry)).or_default().push(index);
    }
    for copy in copies {
        let candidates = by_fact.entry(key(&copy)).or_default();
        let fits = |index: &&usize| {
            let original = &originals[**index];
            let is_related = original.likeness(&copy).0;
            let same_words = copy.change.category != Category::Docs
                || original.change.details.new == copy.change.details.new;
            // A break is never hidden under a milder entry, nor under one that users would not look at.
            let is_told = !copy.change.is_breaking()
                || copy.is_shadow
                || original.change.is_breaking() && is_related;
            is_told && (is_related || same_words && !original.is_copy())
        };
        if let Some(index) = candidates
            .iter()
            .rev()
            .filter(fits)
            .max_by_key(|index| originals[**index].likeness(&copy))
        {
            originals[*index].absorb(copy, false);
        } else {
            candidates.push(originals.len());
            originals.push(copy);
        }
    }
    originals
}
