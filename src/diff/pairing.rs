//! Pairs the public names of both versions, and gathers the spellings of each definition.

use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Comparison, Subject};
use crate::api::{Identity, Presence, Scope, Target, Versions};
use crate::python::{Form, Name, last_part, parent_part};

/// A definition that both versions offer, and that a change may have reached.
pub struct Kept<'a> {
    pub subject: Subject<'a>,
    pub old: Target<'a>,
    pub new: Target<'a>,
}

/// Spellings that only one version has.
pub struct Lone<'a> {
    pub subject: Subject<'a>,
    pub target: Target<'a>,
    /// The best spelling that the other version has for the same definition.
    pub elsewhere: Option<String>,
    /// What a module's `__getattr__` warned of it.
    pub deprecation: Option<&'a str>,
}

#[derive(Default)]
pub struct Pairing<'a> {
    pub kept: Vec<Kept<'a>>,
    pub added: Vec<Lone<'a>>,
    pub removed: Vec<Lone<'a>>,
    /// Spellings that are still there but changed their standing, with what happened to them.
    pub(super) restated: Vec<(Subject<'a>, Standing<'a>)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Standing<'a> {
    Same,
    Unlisted,
    Unconfirmed,
    Deprecated(&'a str),
}

struct Spelling<'a> {
    module: &'a str,
    name: Name,
    listed: bool,
    targets: [Option<Target<'a>>; 2],
    standing: Standing<'a>,
    deprecation: Option<&'a str>,
}

impl<'a> Spelling<'a> {
    fn target(&self) -> Option<&Target<'a>> {
        self.targets.iter().rev().flatten().next()
    }

    /// Names from the documented top level come first.
    fn rank(&self) -> impl Ord + '_ {
        let definition = self.target().and_then(Target::definition);
        let is_alias = definition.is_some_and(|definition| definition.name != self.name);
        let is_home =
            definition.is_some_and(|definition| definition.scope.name.starts_with(self.module));
        (
            is_alias,
            self.module.matches('.').count(),
            !is_home,
            !self.listed,
            self.module,
            &self.name,
        )
    }

    fn path(&self) -> String {
        format!("{}.{}", self.module, self.name)
    }
}

fn subject<'a>(spellings: &mut [&Spelling<'a>]) -> Subject<'a> {
    spellings.sort_by(|left, right| left.rank().cmp(&right.rank()));
    let place = spellings[0].target().and_then(Target::definition);
    let noun = match place.map(|place| place.binding.form) {
        Some(Form::Class) => "class",
        Some(Form::Function) => "function",
        Some(Form::Variable) if !spellings[0].name.contains(char::is_lowercase) => "constant",
        Some(Form::Variable) if place.is_some_and(super::value::is_alias) => "type alias",
        Some(Form::Variable) => "variable",
        _ => "name",
    };
    let paths = spellings.iter().map(|spelling| spelling.path()).collect();
    Subject { paths, noun, owner: None, module: spellings[0].module, place, cause: None }
}

impl<'a> Comparison<'a> {
    pub fn pairing(&self) -> Pairing<'a> {
        let spellings: Vec<Spelling> =
            self.modules.par_iter().flat_map_iter(|id| self.spellings(*id)).collect();
        let mut groups: IndexMap<[Option<Identity>; 2], Vec<&Spelling>, FxBuildHasher> =
            IndexMap::default();
        let mut pairing = Pairing::default();
        for spelling in &spellings {
            if spelling.standing != Standing::Same {
                pairing.restated.push((subject(&mut [spelling]), spelling.standing));
            }
            let is_untouched = match &spelling.targets {
                [Some(Target::Definition(old)), Some(Target::Definition(new))] => {
                    !self.impact.reaches(*old, *new)
                }
                [Some(old), Some(new)] => old.identity() == new.identity(),
                _ => spelling.standing == Standing::Unconfirmed,
            };
            if !is_untouched {
                groups
                    .entry(
                        spelling.targets.each_ref().map(|side| side.as_ref().map(Target::identity)),
                    )
                    .or_default()
                    .push(spelling);
            }
        }
        let mut elsewhere: FxHashMap<(usize, Identity), Option<&Spelling>> = FxHashMap::default();
        for ends in groups.keys() {
            match ends {
                [Some(old), None] => elsewhere.insert((0, old.clone()), None),
                [None, Some(new)] => elsewhere.insert((1, new.clone()), None),
                _ => None,
            };
        }
        for spelling in spellings
            .iter()
            .filter(|spelling| {
                !elsewhere.is_empty() && spelling.targets.iter().all(Option::is_some)
            })
            .collect::<Vec<_>>()
        {
            for (side, target) in spelling.targets.iter().flatten().enumerate() {
                if let Some(best) = elsewhere.get_mut(&(side, target.identity())) {
                    *best = Some(
                        best.filter(|best| best.rank() <= spelling.rank()).unwrap_or(spelling),
                    );
                }
            }
        }
        for mut group in groups.into_values() {
            let subject = subject(&mut group);
            let lone = |side: usize, target: Target<'a>, subject| {
                let elsewhere = elsewhere
                    .get(&(side, target.identity()))
                    .copied()
                    .flatten()
                    .map(Spelling::path);
                Lone { subject, target, elsewhere, deprecation: group[0].deprecation }
            };
            match group[0].targets.clone() {
                [Some(old), Some(new)] => pairing.kept.push(Kept { subject, old, new }),
                [Some(old), None] => pairing.removed.push(lone(0, old, subject)),
                [None, Some(new)] => pairing.added.push(lone(1, new, subject)),
                [None, None] => {}
            }
        }
        pairing
    }

    fn spellings(&self, id: usize) -> Vec<Spelling<'a>> {
        let module = self.new.module_name(id);
        if !self.is_compared(id)
            || !Versions::is_public_module(module)
            || self.old.is_opaque(id)
            || self.new.is_opaque(id)
        {
            return Vec::new();
        }
        let scopes = [self.old.scope(id), self.new.scope(id)];
        let [old_names, new_names] =
            scopes.map(|scope| scope.map(Scope::public_names).unwrap_or_default());
        let names =
            old_names.keys().chain(new_names.keys().filter(|name| !old_names.contains_key(*name)));
        let spell = |name: &Name| {
            let mut spelling = Spelling {
                module,
                name: name.clone(),
                listed: scopes.iter().flatten().any(|scope| scope.is_listed(name)),
                targets: [&old_names, &new_names].map(|names| Some(names.get(name)?.export(name))),
                standing: Standing::Same,
                deprecation: scopes
                    .iter()
                    .flatten()
                    .find_map(|scope| scope.served_deprecation(name)),
            };
            if let [Some(old), Some(new)] = scopes {
                settle(&mut spelling, old, new);
            }
            // A submodule is reported as a module, whether or not its package names it.
            let is_submodule = |target: &Target| match target {
                Target::Module(id) => {
                    self.new
                        .module_name(*id)
                        .strip_suffix(name.as_str())
                        .and_then(|rest| rest.strip_suffix('.'))
                        == Some(module)
                }
                _ => false,
            };
            let is_excluded = |target: &Target| {
                target.definition().is_some_and(|own| !self.is_compared(own.scope.id))
            };
            let is_left_out = spelling.targets.iter().flatten().all(is_submodule)
                || spelling.targets.iter().flatten().any(is_excluded);
            (!is_left_out).then_some(spelling)
        };
        names.filter_map(spell).collect()
    }
}

/// Decides what became of an old name: one that is still bound at run time is never removed.
fn settle<'a>(spelling: &mut Spelling<'a>, old: Scope<'a>, new: Scope<'a>) {
    let name = spelling.name.as_str();
    let [Some(before), after] = &spelling.targets else { return };
    if let (None, Some(message)) = (old.served_deprecation(name), new.served_deprecation(name)) {
        spelling.standing = Standing::Deprecated(message);
    }
    let is_lost = |target: &Target| matches!(target, Target::Unknown(_));
    if after.as_ref().is_some_and(|after| !is_lost(after) || is_lost(before)) {
        return;
    }
    let is_served =
        new.module.getattr.is_some() || new.module.computes_names || !new.module.stars.is_empty();
    match new.presence(name, old) {
        Presence::Bound => {
            if after.is_none() && old.is_listed(name) && spelling.standing == Standing::Same {
                spelling.standing = Standing::Unlisted;
            }
            let target = new.export(name);
            spelling.targets[1] =
                (is_lost(before) || !is_broken_import(&target, old, new)).then_some(target);
        }
        Presence::Absent if after.is_none() || !is_served => spelling.targets[1] = None,
        Presence::Absent | Presence::Possible => {
            (spelling.targets[1], spelling.standing) = (None, Standing::Unconfirmed);
        }
    }
}

/// Whether the target is imported from a module of the package that certainly lost it.
fn is_broken_import<'a>(target: &Target, old: Scope<'a>, new: Scope<'a>) -> bool {
    let Target::Unknown(path) = target else { return false };
    let [before, after] =
        [old, new].map(|scope| scope.api.scope(scope.api.module_id(parent_part(path))?));
    before
        .zip(after)
        .is_some_and(|(before, after)| after.presence(last_part(path), before) == Presence::Absent)
}
