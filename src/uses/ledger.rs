//! The facts of a comparison, found by what they are about, and the uses that they gather.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Coverage;
use super::value::Defined;
use crate::api::{Definition, Identity, Interface, Pair, Side, Target};
use crate::change::{ApiPath, Category, Fact, Kind, Noun, Use};
use crate::diff::{Comparison, Kept, Subject, rules};
use crate::python::Name;

/// A fact about a definition, and the member that it is about, if any.
pub(super) type Found = Rc<[(usize, Option<Name>)]>;

pub(super) struct Ledger<'c, 'a> {
    pub comparison: &'c Comparison<'a>,
    pub coverage: Coverage,
    pub facts: Vec<Fact>,
    /// The facts from here on were made for a client, and count only if it meets them.
    first_made: usize,
    /// The facts that have a name in one of their paths.
    by_name: FxHashMap<String, Vec<usize>>,
    found: FxHashMap<(Pair<Identity<'a>>, Option<Name>), Found>,
    made: FxHashMap<(ApiPath, Kind), usize>,
    interfaces: FxHashMap<(Side, Identity<'a>, u32), Rc<Interface<'a>>>,
}

impl<'c, 'a> Ledger<'c, 'a> {
    pub(super) fn new(
        comparison: &'c Comparison<'a>,
        coverage: Coverage,
        facts: Vec<Fact>,
    ) -> Self {
        let mut by_name: FxHashMap<String, Vec<usize>> = FxHashMap::default();
        // No addition can be met by code that was written before it.
        let can_be_met = |fact: &Fact| {
            fact.category < Category::Fixed && fact.category != Category::Added
                || fact.path.is_parameter()
        };
        for (index, fact) in
            facts.iter().enumerate().filter(|(_, fact)| can_be_met(fact) && fact.category.is_news())
        {
            for path in fact.paths().chain(&fact.old_path) {
                for name in path.members().chain((fact.noun == Noun::Module).then(|| path.name())) {
                    let known = by_name.entry(name.to_owned()).or_default();
                    known.extend((known.last() != Some(&index)).then_some(index));
                }
            }
        }
        let first_made = facts.len();
        Self {
            comparison,
            coverage,
            facts,
            first_made,
            by_name,
            found: <_>::default(),
            made: <_>::default(),
            interfaces: <_>::default(),
        }
    }

    pub(super) fn into_facts(mut self) -> Vec<Fact> {
        self.facts.extract_if(self.first_made.., |fact| fact.uses.is_empty()).for_each(drop);
        for fact in &mut self.facts {
            fact.uses.sort();
            fact.uses.dedup_by(|later, first| {
                (&later.client, &later.file, later.line) == (&first.client, &first.file, first.line)
            });
        }
        self.facts
    }

    pub(super) fn add_use(&mut self, fact: usize, place: Use) {
        self.facts[fact].uses.push(place);
    }

    pub(super) fn naming(&self, name: &str) -> impl Iterator<Item = usize> {
        self.by_name.get(name).into_iter().flatten().copied()
    }

    /// The facts about a module, or about one of its names as such.
    pub(super) fn at_path(&self, path: &ApiPath) -> Vec<usize> {
        let is_at = |index: &usize| {
            let fact = &self.facts[*index];
            fact.noun != Noun::ReturnType
                && fact.paths().chain(&fact.old_path).any(|other| other == path)
        };
        self.naming(path.name()).filter(is_at).collect()
    }

    /// A fact that the comparison had no reason to make, made once for its path.
    pub(super) fn make(&mut self, fact: Fact) -> usize {
        *self.made.entry((fact.path.clone(), fact.kind)).or_insert_with(|| {
            self.facts.push(fact);
            self.facts.len() - 1
        })
    }

    pub(super) fn interface(&mut self, class: Definition<'a>) -> Option<Rc<Interface<'a>>> {
        let key = (class.scope.api.side, class.identity(), class.binding.line);
        if !self.interfaces.contains_key(&key) {
            self.interfaces.insert(key.clone(), Rc::new(Interface::new(class.class()?)));
        }
        self.interfaces.get(&key).cloned()
    }

    /// The facts about a class or a function, its parameters and its public members.
    pub(super) fn about(&mut self, defined: &Defined<'a>) -> Found {
        let key = (defined.sides.map(Definition::identity), None);
        if let Some(found) = self.found.get(&key) {
            return found.clone();
        }
        let mut found = self.listed(defined);
        let is_compared =
            self.coverage == Coverage::Generated && !defined.path.name().starts_with('_');
        if found.is_empty() && !is_compared {
            let kept = Kept {
                subject: subject(defined),
                targets: defined.sides.map(Target::Definition),
                is_unnamed: false,
            };
            found = self.adopt(defined, rules::definition::compare(self.comparison, &kept).facts);
        }
        self.found.entry(key).or_insert(found.into()).clone()
    }

    /// The facts about one member of a class, and about its parameters.
    pub(super) fn about_member(&mut self, class: &Defined<'a>, name: &str) -> Vec<usize> {
        // The comparison leaves out private members, and does not pair a class with the one that a result now is.
        let is_left_out =
            !crate::api::is_public_member(name) || class.sides.map(|side| side.name).differs();
        let found = if is_left_out { self.compare_member(class, name) } else { self.about(class) };
        found
            .iter()
            .filter(|(_, member)| member.as_deref() == Some(name))
            .map(|(fact, _)| *fact)
            .collect()
    }

    fn compare_member(&mut self, class: &Defined<'a>, name: &str) -> Found {
        let key = (class.sides.map(Definition::identity), Some(Name::from(name)));
        if !self.found.contains_key(&key) {
            let classes = class.sides.try_map(|side| self.interface(side));
            let facts = classes.map(|classes| {
                let classes = classes.as_ref().map(Rc::as_ref);
                rules::member::compare_some(self.comparison, &subject(class), classes, &|other| {
                    other == name
                })
                .facts
            });
            let found = self.adopt(class, facts.unwrap_or_default());
            self.found.insert(key.clone(), found.into());
        }
        self.found[&key].clone()
    }

    fn adopt(&mut self, defined: &Defined, facts: Vec<Fact>) -> Vec<(usize, Option<Name>)> {
        let depth = defined.path.members().count();
        let near = facts
            .into_iter()
            .filter(|fact| fact.category.is_news() && fact.path.members().count() <= depth + 1);
        let each = near.map(|fact| {
            let member = fact.path.members().nth(depth).map(Name::from);
            self.facts.push(Fact { link: None, inheritance: None, ..fact });
            (self.facts.len() - 1, member)
        });
        each.collect()
    }

    /// Those of the comparison. A path may spell the definition in any way that the old version allows.
    fn listed(&self, defined: &Defined<'a>) -> Vec<(usize, Option<Name>)> {
        let (old, names) = (defined.sides.old, [defined.path.name(), defined.sides.old.name]);
        let member_below = |path: &ApiPath| {
            let members: Vec<&str> = path.members().collect();
            let mut places = (members.len().saturating_sub(2)..members.len())
                .filter(|place| names.contains(&members[*place]));
            let place = places.find(|place| {
                let found =
                    old.scope.api.find(path.module_text(), members[..=*place].iter().copied());
                found.is_some_and(|found| std::ptr::eq(found.binding, old.binding))
            })?;
            Some(members.get(place + 1).copied().map(Name::from))
        };
        let mut candidates: Vec<usize> = names.iter().flat_map(|name| self.naming(name)).collect();
        candidates.sort_unstable();
        candidates.dedup();
        let each = candidates.into_iter().filter_map(|index| {
            let fact = &self.facts[index];
            Some((index, fact.old_path.iter().chain(fact.paths()).find_map(member_below)?))
        });
        each.collect()
    }
}

fn subject<'a>(defined: &Defined<'a>) -> Subject<'a> {
    let new = defined.sides.new;
    let noun = if defined.sides.old.class().is_some() { Noun::Class } else { Noun::Function };
    Subject::new(vec![defined.path.clone()], noun, new.scope.name, Some(new))
}
