//! Links the names and submodules that came or went with a module to that module's fact.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use crate::change::{ApiPath, Category, Fact, FactId, Kind, Link, Noun, Payload, link_by};
use crate::python::and_parents;

/// The index of each module's fact, by the module's name.
type Modules = BTreeMap<String, usize>;

pub(super) fn link(facts: &mut [Fact]) {
    // A package's name for its own module goes with that module.
    let path_of = |kind| move |fact: &Fact| (fact.kind == kind).then(|| fact.path.clone());
    link_by(facts, path_of(Kind::ModuleRemoved), path_of(Kind::NameRemoved), Link::TwinOf);
    for kind in [Kind::ModuleRemoved, Kind::ModuleAdded] {
        let of_kind = facts.iter().enumerate().filter(|(_, fact)| fact.kind == kind);
        let mut modules: Modules =
            of_kind.map(|(index, fact)| (fact.path.to_string(), index)).collect();
        let is_name = |index: &usize| {
            let fact = &facts[*index];
            fact.category == kind.row().category
                && fact.kind != kind
                && fact.owner.is_none()
                && fact.link.is_none()
        };
        if !modules.is_empty() {
            let names: Vec<usize> = (0..facts.len()).filter(is_name).collect();
            link_files_to_names(facts, &names, &mut modules);
            link_to_outermost(facts, &names, &modules);
        }
    }
    judge_by_contents(facts);
}

/// The module that a name came to or went from.
fn home(fact: &Fact) -> &str {
    if fact.kind == Kind::ExportAdded { &fact.module } else { fact.path.parent_text() }
}

/// A file whose names users import from its package is only one more way to those names.
fn link_files_to_names(facts: &mut [Fact], names: &[usize], modules: &mut Modules) {
    let homes: BTreeSet<&str> = names.iter().map(|index| home(&facts[*index])).collect();
    let mut links = Vec::new();
    for name in names.iter().map(|index| &facts[*index]) {
        let files = name.spellings.iter().map(ApiPath::parent_text);
        for file in files.filter(|file| !homes.contains(file)) {
            let inside = format!("{file}.");
            let next = modules.range(inside.clone()..).next();
            if !next.is_some_and(|(module, _)| module.starts_with(&inside)) {
                links.extend(modules.remove(file).map(|index| (index, name.id)));
            }
        }
    }
    for (index, name) in links {
        facts[index].link = Some(Link::TwinOf(name));
    }
}

fn link_to_outermost(facts: &mut [Fact], names: &[usize], modules: &Modules) {
    for index in modules.values().chain(names) {
        let outermost =
            and_parents(home(&facts[*index])).filter_map(|module| modules.get(module)).last();
        facts[*index].link = outermost.map(|module| Link::Follows(facts[*module].id));
    }
}

/// What the facts that follow a module have in common.
#[derive(Default)]
struct Contents {
    /// Where each name went, or `None` if it is gone.
    destinations: BTreeSet<Option<ApiPath>>,
    has_news: bool,
}

/// A module whose names all went to one other has moved. One that offers nothing new is only where
/// some names went, or a place for private code.
fn judge_by_contents(facts: &mut [Fact]) {
    let is_module = |fact: &Fact| {
        matches!(fact.kind, Kind::ModuleRemoved | Kind::ModuleAdded) && fact.link.is_none()
    };
    let mut contents: FxHashMap<FactId, Option<Contents>> =
        facts.iter().filter(|fact| is_module(fact)).map(|fact| (fact.id, None)).collect();
    for fact in &*facts {
        if let Some(module) = fact.link.and_then(|link| contents.get_mut(&link.target())) {
            let module = module.get_or_insert_default();
            module.has_news |= fact.kind != Kind::ExportAdded;
            module.destinations.extend((fact.noun != Noun::Module).then(|| destination(fact)));
        }
    }
    for module in facts.iter_mut().filter(|fact| is_module(fact)) {
        let destinations = contents[&module.id].iter().flat_map(|names| &names.destinations);
        if let [Some(to)] = destinations.collect::<Vec<_>>()[..] {
            module.set_kind(Kind::ModuleMoved);
            module.payload = Payload::Moved { to: to.clone() };
        }
    }
    let unlinked = facts.iter().filter(|fact| fact.link.is_none());
    let destinations: BTreeSet<ApiPath> = unlinked.filter_map(destination).collect();
    for module in facts.iter_mut().filter(|fact| is_module(fact) && fact.kind == Kind::ModuleAdded)
    {
        let is_destination = destinations.contains(&module.path);
        let offers_nothing = match &contents[&module.id] {
            Some(names) => !names.has_news && is_destination,
            // Of a compiled module we cannot tell.
            None => module.place.is_some() || is_destination,
        };
        if offers_nothing {
            module.category = Category::Internal;
        }
    }
}

fn destination(fact: &Fact) -> Option<ApiPath> {
    if let Payload::Moved { to } = &fact.payload { Some(to.clone()) } else { None }
}
