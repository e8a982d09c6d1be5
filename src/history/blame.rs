//! Traces each fact to the units that caused it. The comparison of the releases has shown that the
//! fact is true, so this only asks who edited that aspect of that definition.

use rustc_hash::FxHashMap;

use super::History;
use super::touches::Touch;
use crate::change::{Category, Fact, FactId, Kind, Noun, Payload, Trait};
use crate::python::{Aspect, Name, Outlined, is_word, parent_part};

type Index<'h> = FxHashMap<&'h Outlined, Vec<(usize, &'h Touch)>>;

/// Which of the units that changed an aspect are the cause.
#[derive(Clone, Copy)]
enum Pick {
    /// The last that brought it.
    Gain,
    /// The last that took it away.
    Loss,
    First,
    Last,
}

/// Where to look for the cause of a fact.
struct Clue {
    thing: Outlined,
    aspect: Aspect,
    pick: Pick,
}

impl History {
    /// Gives each fact the unit that caused it.
    pub fn trace(&self, facts: &mut [Fact]) {
        let mut index = Index::default();
        for (unit, touches) in self.touches.iter().enumerate() {
            for touch in touches {
                index.entry(&touch.thing).or_default().push((unit, touch));
            }
        }
        for fact in facts.iter_mut().filter(|fact| fact.count().is_none() && !self.units.is_empty())
        {
            fact.unit =
                if fact.is_about_code() { in_code(fact, &index) } else { self.in_packaging(fact) };
        }
        share_along_links(facts);
    }

    fn in_packaging(&self, fact: &Fact) -> Option<usize> {
        let scored =
            self.packaging.iter().map(|edit| (edit.explains(fact), std::cmp::Reverse(edit.unit)));
        scored.filter(|(score, _)| *score > 0).max().map(|(_, unit)| unit.0)
    }
}

fn in_code(fact: &Fact, index: &Index) -> Option<usize> {
    let file = fact.place.as_ref().map_or("", |place| place.file.as_str());
    let clues = clues(fact);
    let is_here = |touch: &Touch| touch.files.old == file || touch.files.new == file;
    let is_in_module = |touch: &Touch| is_file_of(&touch.files.new, &fact.module);
    let in_place = clues.iter().find_map(|clue| match clue.thing {
        Outlined::Definition(_) => {
            follow(clue, index, |touch| is_here(touch) || is_in_module(touch))
        }
        _ => follow(clue, index, is_in_module),
    });
    // A definition may have changed in the file that it had earlier.
    let has_moved = |clue: &&Clue| {
        index
            .get(&clue.thing)
            .is_some_and(|all| all.iter().any(|(_, touch)| is_here(touch) && touch.files.differs()))
    };
    in_place
        .or_else(|| clues.iter().filter(has_moved).find_map(|clue| follow(clue, index, |_| true)))
}

fn is_file_of(file: &str, module: &str) -> bool {
    let path = file.rsplit_once('.').map_or(file, |(path, _)| path).trim_end_matches("/__init__");
    path.rsplit('/').zip(module.rsplit('.')).all(|(folder, name)| folder == name)
}

fn follow(clue: &Clue, index: &Index, is_near: impl Fn(&Touch) -> bool) -> Option<usize> {
    let touches = index.get(&clue.thing)?.iter();
    // A definition that moves is gone from one file and new in another.
    let has_moved = |touch: &Touch| clue.aspect == Aspect::Form && touch.files.differs();
    let near = touches.filter(|(_, touch)| is_near(touch));
    let moved = near.clone().rfind(|(_, touch)| has_moved(touch));
    let mut changes = near.filter(|(_, touch)| touch.changes(&clue.aspect));
    let has = |touch: &Touch| touch.aspect(&clue.aspect).map(|hash| hash.is_some());
    let found = match clue.pick {
        Pick::Gain => changes.rfind(|(_, touch)| has(touch).is_gained()),
        Pick::Loss => changes.rfind(|(_, touch)| has(touch).is_lost()),
        Pick::First => changes.next(),
        Pick::Last => changes.next_back(),
    };
    found.or(moved).map(|(unit, _)| *unit)
}

impl Clue {
    fn on(definition: &str, aspect: Aspect, pick: Pick) -> Self {
        Self { thing: Outlined::Definition(definition.into()), aspect, pick }
    }
}

/// The likeliest first.
fn clues(fact: &Fact) -> Vec<Clue> {
    let name = fact.place.as_ref().map_or("", |place| place.definition.as_str());
    let last = |aspect| Clue::on(name, aspect, Pick::Last);
    let constructor = format!("{name}.__init__");
    let parameter = Name::from(fact.parameter().trim_start_matches('*'));
    match (fact.kind.row().category, &fact.payload) {
        _ if fact.kind.is(Trait::Note) => vec![last(Aspect::Doc)],
        (Category::Docs, _) => {
            vec![last(Aspect::Doc), Clue::on(&constructor, Aspect::Doc, Pick::Last)]
        }
        (Category::Deprecated, _) => {
            let holders = [name, &constructor, &format!("{name}.__new__"), "__getattr__"];
            holders.map(|holder| Clue::on(holder, Aspect::Deprecation, Pick::First)).into()
        }
        (_, Payload::Retyped(types)) => {
            let aliases =
                types.through_alias.iter().flat_map(|code| code.split(|letter| !is_word(letter)));
            let of_aliases = aliases.map(|alias| Clue::on(alias, Aspect::Body, Pick::Last));
            let own = match fact.noun {
                Noun::TypeAlias => Aspect::Body,
                Noun::Parameter => Aspect::ParameterType(parameter),
                _ => Aspect::Type,
            };
            [last(own)].into_iter().chain(of_aliases).collect()
        }
        (_, Payload::OnlyRaises(_)) => vec![last(Aspect::Body)],
        _ if !parameter.is_empty() => parameter_clues(fact, name, &parameter),
        _ if fact.kind.is(Trait::Presence) => presence_clues(fact, name),
        _ if matches!(fact.noun, Noun::Function | Noun::Method | Noun::Class) => {
            [Aspect::Form, Aspect::ParameterOrder, Aspect::Header, Aspect::Type].map(last).into()
        }
        _ => [Aspect::Form, Aspect::Body, Aspect::Header, Aspect::Type].map(last).into(),
    }
}

fn presence(fact: &Fact) -> Pick {
    let is_new = fact.kind.row().category == Category::Added
        || fact.kind.is(Trait::NewParameter)
        || matches!(fact.kind, Kind::RequiredFieldAdded | Kind::AbstractMemberAdded);
    if is_new { Pick::Gain } else { Pick::Loss }
}

/// The parameter of a generated constructor is a field of its class.
fn parameter_clues(fact: &Fact, name: &str, parameter: &Name) -> Vec<Clue> {
    let (aspect, field) = (Aspect::Parameter(parameter.clone()), format!("{name}.{parameter}"));
    let mut clues = vec![Clue::on(name, aspect.clone(), Pick::Last)];
    if fact.kind.is(Trait::Presence) || fact.kind.is(Trait::NewParameter) {
        clues.insert(0, Clue::on(name, aspect, presence(fact)));
    }
    clues.extend([Aspect::Form, Aspect::Body].map(|aspect| Clue::on(&field, aspect, Pick::Last)));
    clues
}

/// A name comes and goes with its definition, its import, its entry in `__all__`, or a base class.
fn presence_clues(fact: &Fact, name: &str) -> Vec<Clue> {
    let (pick, public) = (presence(fact), Name::from(fact.name()));
    let own = Clue::on(name, Aspect::Form, pick);
    let exports = [
        Outlined::Listing(public.clone()),
        Outlined::Import(public.clone()),
        Outlined::Definition(public),
    ];
    let exports = exports.map(|thing| Clue { thing, aspect: Aspect::Form, pick });
    match (&fact.inheritance, fact.kind) {
        _ if fact.noun == Noun::Module => vec![own],
        (Some(inherited), _) => {
            let headers = [name, parent_part(name), inherited.class.name()];
            let headers = headers.map(|name| Clue::on(name, Aspect::Header, Pick::Last));
            // Nested classes may have members of one name, which share an outline.
            let namesakes =
                (fact.path.members().count() > 2).then(|| Clue::on(name, Aspect::Type, Pick::Last));
            [own].into_iter().chain(namesakes).chain(headers).collect()
        }
        (None, Kind::ExportAdded | Kind::NameUnexported) => exports.into(),
        (None, _) => [own].into_iter().chain(exports).collect(),
    }
}

/// A fact and what follows from it have one cause, whichever of them shows it.
fn share_along_links(facts: &mut [Fact]) {
    let mut of_followers: FxHashMap<FactId, usize> = FxHashMap::default();
    for fact in &*facts {
        if let (Some(link), Some(unit)) = (fact.link, fact.unit) {
            let first = of_followers.entry(link.target()).or_insert(unit);
            *first = unit.min(*first);
        }
    }
    for fact in facts.iter_mut() {
        fact.unit = fact.unit.or_else(|| of_followers.get(&fact.id).copied());
    }
    let of_leaders: FxHashMap<FactId, usize> =
        facts.iter().filter_map(|fact| Some((fact.id, fact.unit?))).collect();
    for fact in facts.iter_mut() {
        fact.unit = fact.unit.or_else(|| of_leaders.get(&fact.link?.target()).copied());
    }
}
