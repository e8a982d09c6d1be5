//! Places the changes to generated classes under their resources, as one fact for each change to the schema.

use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::reach::{Graph, Route};
use super::roles::{self, Role, public_path};
use super::schema::classes_in;
use super::types::{Unclaimed, following, stem};
use crate::api::{Definition, Identity, Pair, Type};
use crate::change::{
    ApiPath, Breaks, Category, Container, Fact, Kind, Link, Noun, Payload, Retyping, Site, Trait,
};
use crate::diff::rules::annotation::Direction;
use crate::diff::{Comparison, Findings};
use crate::parallel::InSmallParts;
use crate::python::Form;
use crate::text::{without_case, without_number};

const LONGEST_CLASS_NAME: usize = 30;

/// A change to one field of one generated class.
pub(super) struct FieldFact<'a> {
    pub change: Fact,
    pub role: Role,
    /// The old and the new resource, function or nested type that has the field.
    pub objects: Pair<Definition<'a>>,
    pub name: &'a str,
    pub direction: Direction,
    pub types: Pair<Option<Type<'a>>>,
}

/// What happened to the field in the schema, whichever class shows it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Event {
    Added,
    Requirement,
    Retyped,
    Other(Kind),
}

impl Event {
    fn of(kind: Kind) -> Self {
        match kind {
            Kind::FieldAdded | Kind::RequiredFieldAdded => Self::Added,
            Kind::FieldRequired
            | Kind::InputMadeOptional
            | Kind::OutputMadeOptional
            | Kind::OutputMadeCertain => Self::Requirement,
            kind if kind.is(Trait::Retyping) => Self::Retyped,
            other => Self::Other(other),
        }
    }
}

struct Placed<'a> {
    change: Fact,
    name: &'a str,
    event: Event,
    /// The field's type with classes and lists of them left blank, so that a copy's is equal.
    outline: String,
    root: Option<Definition<'a>>,
    /// It stands for an input that users never write, and only adds a spelling to an output's fact.
    is_shadow: bool,
    is_of_copy: bool,
    /// The classes that the field's old and new types name.
    classes: Vec<Definition<'a>>,
    holder: Definition<'a>,
    /// The same change in what seem to be copies of the class.
    copies: Vec<Fact>,
}

pub(super) fn place_all<'a>(
    comparison: &Comparison<'a>,
    modules: &[usize],
    facts: Vec<FieldFact<'a>>,
    unclaimed: &mut Unclaimed<'a>,
    out: &mut Findings,
) {
    let routes = routes(comparison, modules, &facts);
    let mut placed: Vec<Placed> =
        facts.into_par_iter().in_small_parts().map(|fact| place(&routes, fact)).collect();
    // Inputs lead, because their types are the ones that users write.
    placed.sort_by_key(|fact| {
        (fact.is_shadow, fact.change.category, fact.change.noun == Noun::Output)
    });
    let mut by_path: IndexMap<(ApiPath, Event), Placed, FxBuildHasher> = IndexMap::default();
    for fact in placed {
        match by_path.entry((fact.change.path.clone(), fact.event)) {
            indexmap::map::Entry::Occupied(mut head) => head.get_mut().absorb(fact),
            indexmap::map::Entry::Vacant(slot) => _ = slot.insert(fact),
        }
    }
    for mut fact in join_copies(by_path.into_values().collect()) {
        if fact.is_shadow && !matches!(fact.change.category, Category::Docs) {
            // No output shows this change, and no input has it, but the types that it names must go somewhere.
            unclaimed.discard(&fact.classes, out);
            out.count_path(Kind::PrivateCodeChanged, ApiPath::module(fact.holder.scope.name));
        } else {
            let types = unclaimed.claim(fact.holder.name, &fact.classes);
            // A field whose class was renamed breaks whoever names the class.
            let loses_class = fact.event == Event::Retyped && types.iter().any(Fact::is_breaking);
            if loses_class && !fact.change.is_breaking() {
                fact.change = fact.change.recast(Kind::TypeReplaced).breaking_at(Breaks::Runtime);
            }
            out.extend(following(fact.change.id, types).chain(fact.copies).chain([fact.change]));
        }
    }
}

/// The routes to each changed nested type, in the versions that were searched.
type Routes<'a> = Pair<FxHashMap<Identity<'a>, Vec<Route<'a>>>>;

impl FieldFact<'_> {
    /// Whether it matters to code that was written for the old version.
    fn meets_old_code(&self) -> bool {
        !matches!(self.change.category, Category::Added | Category::Docs)
    }
}

fn routes<'a>(
    comparison: &Comparison<'a>,
    modules: &[usize],
    facts: &[FieldFact<'a>],
) -> Routes<'a> {
    let find = |mut pending: Vec<&FieldFact<'a>>,
                side: fn(Pair<Definition<'a>>) -> Definition<'a>,
                api| {
        pending.dedup_by_key(|fact| fact.objects.new.identity());
        if pending.is_empty() {
            return FxHashMap::default();
        }
        let graph = Graph::new(api, modules);
        let each = pending.par_iter().in_small_parts().map(|fact| {
            (fact.objects.new.identity(), graph.routes(side(fact.objects), fact.direction))
        });
        each.collect()
    };
    let nested = facts.iter().filter(|fact| fact.role.is_nested_type());
    let new = find(nested.clone().collect(), |objects| objects.new, comparison.apis.new);
    let needs_old = |fact: &&FieldFact<'a>| {
        fact.meets_old_code() || new[&fact.objects.new.identity()].is_empty()
    };
    let old = find(nested.filter(needs_old).collect(), |objects| objects.old, comparison.apis.old);
    Pair { old, new }
}

/// The paths to tell a fact by. A change to old code goes by those that old code has, and that it keeps.
fn routes_for<'r, 'a>(routes: &'r Routes<'a>, fact: &FieldFact<'a>) -> Vec<&'r Route<'a>> {
    let Pair { old, new } = routes
        .as_ref()
        .map(|side| side.get(&fact.objects.new.identity()).map_or(&[][..], Vec::as_slice));
    if old.is_empty() || !fact.meets_old_code() && !new.is_empty() {
        return new.iter().collect();
    }
    let old_paths: FxHashSet<&ApiPath> = old.iter().map(|route| &route.path).collect();
    let kept: Vec<&Route> = new.iter().filter(|route| old_paths.contains(&route.path)).collect();
    if kept.is_empty() { old.iter().collect() } else { kept }
}

/// Gives a fact the path of its first route. The others become its spellings and its sites.
fn follow(change: &mut Fact, routes: &[&Route], name: &str) {
    let Some((first, others)) = routes.split_first() else { return };
    let class_path = std::mem::replace(&mut change.path, first.path.member(name));
    let in_output_forms = routes.iter().filter_map(|route| {
        let form = public_path(roles::output_form(route.root)?);
        Some(route.path.rebased(&public_path(route.root), &form).member(name))
    });
    let paths = others.iter().map(|route| route.path.member(name));
    change.spellings.splice(..0, paths.chain([class_path]).chain(in_output_forms));
    // A function's result and a `Patch` only repeat what a resource has.
    let is_function = |route: &Route| route.root.binding.form == Form::Function;
    let is_news = |route: &&&Route| is_function(route) == is_function(first) && !route.is_copy;
    let site =
        |route: &&Route| Site { owner: public_path(route.root), path: route.path.member(name) };
    change.sites = others.iter().filter(is_news).map(site).collect();
}

fn place<'a>(routes: &Routes<'a>, fact: FieldFact<'a>) -> Placed<'a> {
    let direct = Route::new(fact.objects.new, public_path(fact.objects.new), false);
    let is_direct = matches!(fact.role, Role::Resource | Role::Function);
    let routes = if is_direct { vec![&direct] } else { routes_for(routes, &fact) };
    let FieldFact { mut change, objects: Pair { new: object, .. }, name, direction, types, .. } =
        fact;
    let types = types.both();
    follow(&mut change, &routes, name);
    let root = routes.first().map(|route| route.root);
    change.owner = Some(public_path(root.unwrap_or(object)));
    root.unwrap_or(object).scope.package().clone_into(&mut change.module);
    change.noun = match (direction, root.map(|root| root.binding.form)) {
        (Direction::Input, Some(Form::Function)) => Noun::Argument,
        (Direction::Input, _) => Noun::Input,
        _ => Noun::Output,
    };
    let event = Event::of(change.kind);
    let current = types.iter().rev().flatten().next();
    // An enum's plain values still work at run time.
    let names_enum =
        || types[1].iter().flat_map(classes_in).any(|class| roles::role(class) == Some(Role::Enum));
    if event == Event::Retyped && direction == Direction::Input && names_enum() {
        change = change.breaking_at(Breaks::Typing);
    }
    if let Some(current) = current.filter(|_| event == Event::Added) {
        change.payload = new_field(current, object.name);
    }
    if let (Event::Retyped, Payload::Retyped(types)) = (event, &mut change.payload) {
        shorten_names(types, object.name);
    }
    let as_object =
        &mut |part| if matches!(part, Type::Defined(..)) { Type::Ellipsis } else { part };
    Placed {
        outline: current
            .map(|current| current.clone().map(as_object).to_string().replace("list[...]", "..."))
            .unwrap_or_default(),
        is_shadow: routes.first().is_some_and(|route| route.through_state),
        is_of_copy: routes.first().is_some_and(|route| route.is_copy),
        classes: types
            .iter()
            .flatten()
            .filter(|_| change.category != Category::Docs)
            .flat_map(classes_in)
            .collect(),
        holder: object,
        copies: Vec::new(),
        change,
        name,
        event,
        root,
    }
}

fn new_field(annotation: &Type, parent: &str) -> Payload {
    let container = match annotation.members().first() {
        Some(first) if first.is_known("list") => Container::List,
        Some(first) if first.is_known("dict") => Container::Map,
        _ => Container::None,
    };
    Payload::NewField { annotation: with_short_names(&annotation.to_string(), parent), container }
}

/// Names stay whole where the short ones would read the same.
fn shorten_names(types: &mut Retyping, parent: &str) {
    let [old, new] = [&types.old, &types.new].map(|text| with_short_names(text, parent));
    if old != new {
        (types.old, types.new) = (old, new);
        for text in
            [&mut types.difference, &mut types.gained, &mut types.lost].into_iter().flatten()
        {
            *text = with_short_names(text, parent);
        }
    }
}

/// A nested class repeats its parent's whole name, which the fact's path has told already.
fn with_short_names(annotation: &str, parent: &str) -> String {
    const PUNCTUATION: [char; 4] = ['[', ']', ' ', ','];
    let words = annotation.split_inclusive(PUNCTUATION).flat_map(|word| {
        let (name, punctuation) = word.split_at(word.trim_end_matches(PUNCTUATION).len());
        let is_long = name.len() > LONGEST_CLASS_NAME;
        [if is_long { super::types::short_name(name, stem(parent)) } else { name }, punctuation]
    });
    words.collect()
}

impl Placed<'_> {
    /// Takes in what another class shows of the same field of the schema.
    fn absorb(&mut self, mut other: Self) {
        let nouns = (self.change.noun, other.change.noun);
        if nouns == (Noun::Input, Noun::Output)
            && !other.is_shadow
            && other.change.kind == self.change.kind
        {
            self.change.noun = Noun::Field;
        }
        if self.change.payload.highlight().is_none() && other.change.payload.highlight().is_some() {
            std::mem::swap(&mut self.change.payload, &mut other.change.payload);
            std::mem::swap(&mut self.change.place, &mut other.change.place);
        }
        self.classes.append(&mut other.classes);
        self.change.absorb(other.change);
    }

    fn add_copy(&mut self, mut copy: Self) {
        self.classes.append(&mut copy.classes);
        if copy.is_shadow {
            self.change.absorb(copy.change);
        } else {
            self.copies.push(Fact { link: Some(Link::TwinOf(self.change.id)), ..copy.change });
        }
    }

    /// Data sources return copies of a resource's types, and Kubernetes has copies of its resources.
    fn is_copy(&self) -> bool {
        let is_of_function = self.root.is_some_and(|root| root.binding.form == Form::Function);
        self.is_shadow || self.is_of_copy || is_of_function && self.change.noun == Noun::Output
    }

    /// How much of its root's name and of its path a copy shares with this fact.
    fn likeness(&self, copy: &Self) -> (bool, usize) {
        let word = |fact: &Self| without_case(fact.change.owner.as_ref().map_or("", ApiPath::name));
        let (ours, other) = (word(self), word(copy));
        let [ours, other] =
            [&ours, &other].map(|name| name.trim_start_matches("get").trim_end_matches(['s', 'y']));
        let names = self.change.path.names().rev().zip(copy.change.path.names().rev());
        let shared = names.take_while(|(ours, other)| ours == other);
        (ours.contains(other) || other.contains(ours), shared.count())
    }
}

/// Nothing in the code links a copy to its original, so within a package equal facts are taken as one.
fn join_copies(placed: Vec<Placed>) -> Vec<Placed> {
    let (copies, mut originals): (Vec<_>, Vec<_>) = placed.into_iter().partition(Placed::is_copy);
    let key = |fact: &Placed| {
        (
            fact.change.module.clone(),
            without_number(fact.name).to_owned(),
            fact.event,
            fact.outline.clone(),
        )
    };
    let mut by_fact: FxHashMap<_, Vec<usize>> = FxHashMap::default();
    for (index, fact) in originals.iter().enumerate() {
        by_fact.entry(key(fact)).or_default().push(index);
    }
    for copy in copies {
        let candidates = by_fact.entry(key(&copy)).or_default();
        let fits = |index: &&usize| {
            let original = &originals[**index];
            let is_related = original.likeness(&copy).0;
            let same_words = copy.change.category != Category::Docs
                || original.change.payload.new_side() == copy.change.payload.new_side();
            // A break is never hidden under a milder fact, nor under one that users would not look at.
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
            originals[*index].add_copy(copy);
        } else {
            candidates.push(originals.len());
            originals.push(copy);
        }
    }
    originals
}
