//! Finds the classes that have no public name, but that public attributes and results lead to.
//!
//! It searches backwards from the classes that changed, so that little needs parsing.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Comparison, Kept, Pairing};
use crate::api::{Api, Definition, Identity, Pair, Scope, Target, Type};
use crate::change::Noun;
use crate::diff::Subject;
use crate::diff::subject::home_path;
use crate::parallel::InSmallParts;
use crate::python::{Expr, Form, Item, find_word};

impl<'a> Comparison<'a> {
    pub(in crate::diff) fn add_reached_classes(&self, pairing: &mut Pairing<'a>) {
        let public = &pairing.public;
        let candidates = self
            .modules
            .par_iter()
            .in_small_parts()
            .flat_map_iter(|id| self.unnamed_classes(*id, public));
        let mut candidates: Vec<_> = candidates.collect();
        if candidates.is_empty() {
            return;
        }
        let handed_out = |api, public, class_in: fn(&Pair<Definition<'a>>) -> Definition<'a>| {
            let mut search = Search::new(api, &self.modules, public);
            candidates.iter().map(|class| search.is_handed_out(class_in(class))).collect::<Vec<_>>()
        };
        let (before, after) = rayon::join(
            || handed_out(self.apis.old, &public.old, |class| class.old),
            || handed_out(self.apis.new, &public.new, |class| class.new),
        );
        let mut in_both = before.into_iter().zip(after);
        candidates.retain(|_| in_both.next() == Some((true, true)));
        pairing.kept.extend(candidates.into_iter().map(|class| Kept {
            subject: Subject::new(
                vec![home_path(class.new)],
                Noun::Class,
                class.new.scope.name,
                Some(class.new),
            ),
            targets: class.map(Target::Definition),
            is_unnamed: true,
        }));
    }

    /// The classes of a module that may have changed, and that no public name leads to.
    fn unnamed_classes(
        &self,
        id: usize,
        public: &Pair<FxHashSet<Identity<'a>>>,
    ) -> Vec<Pair<Definition<'a>>> {
        let scopes = self.apis.try_map(|api| api.scope(id)).filter(|_| self.is_compared(id));
        let Some(scopes) = scopes else { return Vec::new() };
        let classes = scopes.new.definitions().filter(|new| new.binding.form == Form::Class);
        let pairs =
            classes.filter_map(|new| Some(Pair { old: scopes.old.definition(new.name)?, new }));
        let is_named = |class: &Pair<Definition<'a>>| {
            public.old.contains(&class.old.identity()) || public.new.contains(&class.new.identity())
        };
        pairs
            .filter(|class| {
                class.old.binding.form == Form::Class && self.may_differ(*class) && !is_named(class)
            })
            .collect()
    }
}

struct Search<'s, 'a> {
    public: &'s FxHashSet<Identity<'a>>,
    /// The modules that import a name, with what they call it. `*` has the star imports.
    importers: FxHashMap<&'a str, Vec<(Scope<'a>, &'a str)>>,
    /// Whether users can get at the members of a definition.
    is_exposed: FxHashMap<Identity<'a>, bool>,
}

impl<'s, 'a> Search<'s, 'a> {
    fn new(api: Api<'a>, modules: &[usize], public: &'s FxHashSet<Identity<'a>>) -> Self {
        let mut importers: FxHashMap<&str, Vec<_>> = FxHashMap::default();
        for scope in modules.iter().filter_map(|id| api.scope(*id)) {
            for (name, binding) in &scope.module.bindings {
                if let Some(import) = binding.import() {
                    let imported =
                        import.name.as_deref().unwrap_or(crate::python::last_part(&import.module));
                    importers.entry(imported).or_default().push((scope, name.as_str()));
                }
            }
            if !scope.module.stars.is_empty() {
                importers.entry("*").or_default().push((scope, "*"));
            }
        }
        Self { public, importers, is_exposed: FxHashMap::default() }
    }

    fn is_handed_out(&mut self, class: Definition<'a>) -> bool {
        let mut mentions = self.mentions(class).into_iter();
        mentions.any(|(holder, word)| hands_out(holder, class, word) && self.exposes(holder))
    }

    /// Whether a definition is public, or a public one hands it out or inherits from it.
    fn exposes(&mut self, start: Definition<'a>) -> bool {
        let mut seen = FxHashSet::from_iter([start.identity()]);
        let mut pending = vec![start];
        while let Some(current) = pending.pop() {
            let known = self.is_exposed.get(&current.identity()).copied();
            if known == Some(true) || self.public.contains(&current.identity()) {
                self.is_exposed.insert(start.identity(), true);
                return true;
            }
            if known.is_none() && current.binding.form != Form::Function {
                for (holder, word) in self.mentions(current) {
                    let leads_here =
                        || hands_out(holder, current, word) || extends(holder, current);
                    if !seen.contains(&holder.identity()) && leads_here() {
                        seen.insert(holder.identity());
                        pending.push(holder);
                    }
                }
            }
        }
        self.is_exposed.extend(seen.into_iter().map(|identity| (identity, false)));
        false
    }

    /// The top-level definitions whose text may name `target`, each with the word for it there.
    fn mentions(&self, target: Definition<'a>) -> Vec<(Definition<'a>, &'a str)> {
        let importers = |name: &str| self.importers.get(name).into_iter().flatten().copied();
        let module = crate::python::last_part(target.scope.name);
        let by_module =
            importers(module).chain(importers("*")).map(|(scope, _)| (scope, target.name));
        let mut found = Vec::new();
        for (scope, word) in
            importers(target.name).chain(by_module).chain([(target.scope, target.name)])
        {
            let places: Vec<usize> = find_word(scope.text, word).collect();
            let has_place = |holder: &Definition| {
                let span = &holder.binding.span;
                let next = places.get(places.partition_point(|place| *place < span.start));
                next.is_some_and(|place| span.contains(place))
            };
            let definitions = scope.definitions().take_while(|_| !places.is_empty());
            found.extend(
                definitions
                    .filter(|holder| has_place(holder) && holder.identity() != target.identity())
                    .map(|holder| (holder, word)),
            );
        }
        found
    }
}

fn extends<'a>(heir: Definition<'a>, base: Definition<'a>) -> bool {
    let mut bases = heir.class().into_iter().flat_map(crate::api::DefinedClass::bases);
    bases.any(|named| {
        named.defined().is_some_and(|defined| defined.definition.identity() == base.identity())
    })
}

/// Whether `holder`, or a public member of it, gives an instance of `class`, which its module calls `word`.
fn hands_out<'a>(holder: Definition<'a>, class: Definition<'a>, word: &str) -> bool {
    let scope = holder.scope;
    let is_it = |name: &str| scope.resolve(name).identity() == class.identity();
    let names_it = |code: &str| {
        if find_word(code, word).next().is_none() {
            return false;
        }
        let annotation = Type::read(scope, code, &[]);
        let mut parts = annotation.parts().into_iter();
        parts.any(
            |part| matches!(part, Type::Defined(named, _) if named.identity() == class.identity()),
        )
    };
    match holder.item() {
        Some(Item::Function(function)) => {
            function.signatures().filter_map(|signature| signature.returns.as_deref()).any(names_it)
        }
        Some(Item::Variable(variable)) => {
            let call =
                variable.value.as_deref().map(Expr::parse).filter(|value| value.called().is_some());
            let maker = call.as_ref().and_then(Expr::head).or(variable.made_by.as_deref());
            variable.annotation.as_deref().is_some_and(names_it) || maker.is_some_and(is_it)
        }
        Some(Item::Class(body)) => {
            let names = body.members.keys().filter(|name| crate::api::is_public_member(name));
            let mut members = names.filter_map(|name| holder.member(name));

            // Only the definitions among them still need parsing.
            members.any(|member| {
                (!member.binding.form.is_definition() || member.text().contains(word))
                    && hands_out(member, class, word)
            })
        }
        _ => false,
    }
}
