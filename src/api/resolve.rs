//! Follows a name through imports and aliases to what it stands for.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::{Api, DefinedClass, Scope};
use crate::python::{
    Binding, Form, Function, Import, Item, Local, Name, Origin, Prose, is_dotted, last_part,
};

/// The longest chain of imports and aliases that is followed.
const MAX_STEPS: usize = 200;

#[derive(Clone)]
pub enum Target<'a> {
    Definition(Definition<'a>),
    Module(usize),
    /// In another distribution, or built in, by its full name.
    External(Name),
    /// In this package, but out of sight.
    Unknown(Name),
}

/// A class, function or variable at the place that defines it.
#[derive(Clone, Copy)]
pub struct Definition<'a> {
    pub scope: Scope<'a>,
    /// The top-level class that it is a member of.
    pub outer: Option<&'a str>,
    pub name: &'a str,
    pub binding: &'a Binding,
}

/// Equal for the old and the new version of a definition that stayed in place.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Identity<'a> {
    Defined(usize, Option<&'a str>, &'a str),
    Module(usize),
    Named(Name),
}

/// The way that one name has been followed so far.
#[derive(Default)]
pub(super) struct Trail {
    /// A hash of each module and name that is still being looked up, so that cycles end.
    open: Vec<u64>,
    /// Counts finished lookups too, which bounds the work on tangled aliases.
    steps: usize,
}

impl<'a> Target<'a> {
    pub fn identity(&self) -> Identity<'a> {
        match self {
            Self::Definition(definition) => definition.identity(),
            Self::Module(id) => Identity::Module(*id),
            Self::External(name) | Self::Unknown(name) => Identity::Named(name.clone()),
        }
    }

    pub fn definition(&self) -> Option<Definition<'a>> {
        if let Self::Definition(definition) = self { Some(*definition) } else { None }
    }
}

impl<'a> Definition<'a> {
    pub fn identity(self) -> Identity<'a> {
        Identity::Defined(self.scope.id, self.outer, self.name)
    }

    pub fn item(self) -> Option<&'a Item> {
        self.binding.parsed().or_else(|| self.binding.parse(self.scope.source()))
    }

    pub fn prose(self) -> Option<&'a Prose> {
        self.item()?.prose()
    }

    pub fn doc(self) -> Option<&'a str> {
        self.prose()?.doc()
    }

    pub fn deprecation(self) -> Option<&'a str> {
        self.prose()?.deprecation()
    }

    pub fn text(self) -> &'a str {
        &self.scope.text[self.binding.span.clone()]
    }

    pub fn path(self) -> String {
        [Some(self.scope.name), self.outer, Some(self.name)]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(".")
    }

    pub fn class(self) -> Option<DefinedClass<'a>> {
        let item = (self.binding.form == Form::Class).then(|| self.item()).flatten()?;
        if let Item::Class(class) = item {
            Some(DefinedClass { definition: self, class })
        } else {
            None
        }
    }

    pub fn function(self) -> Option<&'a Function> {
        let item = (self.binding.form == Form::Function).then(|| self.item()).flatten()?;
        if let Item::Function(function) = item { Some(function) } else { None }
    }

    /// What a method assigns to its local names. This parses it again.
    pub fn locals(self) -> Vec<Local> {
        crate::python::locals(self.scope.source(), self.binding.span.clone())
    }

    pub fn member(self, name: &str) -> Option<Self> {
        let (name, binding) = self.class()?.class.members.get_key_value(name)?;
        Some(Self { outer: self.outer.or(Some(self.name)), name, binding, ..self })
    }

    /// The class that a variable such as `_default = Client()` is an instance of.
    fn class_of_instance(self, trail: &mut Trail) -> Option<Self> {
        let (callee, _) = self.binding.value()?.split_once('(')?;
        self.scope
            .lookup(callee, trail)?
            .definition()
            .filter(|class| class.binding.form == Form::Class)
    }
}

impl<'a> Api<'a> {
    /// What the path of a definition, which may be of another version, leads to in this one.
    pub fn counterpart(self, definition: Definition<'a>) -> Option<Definition<'a>> {
        if definition.scope.api.side == self.side {
            return Some(definition);
        }
        let scope = self.scope(definition.scope.id)?;
        match definition.outer {
            Some(outer) => scope.resolve(outer).definition()?.member(definition.name),
            None => scope.resolve(definition.name).definition(),
        }
    }

    /// What a module offers under some names, each a member of the one before.
    pub fn find<'n>(
        self,
        module: &str,
        mut names: impl Iterator<Item = &'n str>,
    ) -> Option<Definition<'a>> {
        let outermost = self.scope_named(module)?.export(names.next()?).definition()?;
        names.try_fold(outermost, Definition::member)
    }

    /// What `module.name` gives: a name that the module binds, or else its submodule.
    pub(super) fn attribute(
        self,
        module: usize,
        name: &str,
        trail: &mut Trail,
    ) -> Option<Target<'a>> {
        let bound = self.scope(module).and_then(|scope| scope.lookup(name, trail));
        bound.or_else(|| {
            self.module_id(&format!("{}.{name}", self.module_name(module))).map(Target::Module)
        })
    }

    fn import(self, import: &Import, trail: &mut Trail) -> Target<'a> {
        match (self.module_id(&import.module), &import.name) {
            (Some(module), None) => Target::Module(module),
            (Some(module), Some(name)) => self
                .attribute(module, name, trail)
                .unwrap_or_else(|| Target::Unknown(import.path())),
            (None, _) if self.versions().owns(&import.module) => Target::Unknown(import.path()),
            (None, _) => Target::External(import.path()),
        }
    }
}

impl<'a> Scope<'a> {
    /// The class, function or variable that this very module binds to a name.
    pub fn definition(self, name: &str) -> Option<Definition<'a>> {
        let (name, binding) = self.module.bindings.get_key_value(name)?;
        (binding.form != Form::Import).then_some(Definition {
            scope: self,
            outer: None,
            name,
            binding,
        })
    }

    pub fn definitions(self) -> impl Iterator<Item = Definition<'a>> {
        let bindings =
            self.module.bindings.iter().filter(|(_, binding)| binding.form != Form::Import);
        bindings.map(move |(name, binding)| Definition { scope: self, outer: None, name, binding })
    }

    /// What a plain or dotted name means in this module.
    pub fn resolve(self, dotted: &str) -> Target<'a> {
        self.follow(dotted, &mut Trail::default())
    }

    /// What `from this_module import name` gives.
    pub fn export(self, name: &str) -> Target<'a> {
        self.api
            .attribute(self.id, name, &mut Trail::default())
            .unwrap_or_else(|| Target::Unknown(name.into()))
    }

    fn follow(self, dotted: &str, trail: &mut Trail) -> Target<'a> {
        let mut parts = dotted.split('.');
        let first = parts.next().unwrap_or_default();
        let unbound = || {
            let is_builtin = super::stdlib::find(first).is_some();
            match self.module.stars.iter().find(|star| star.starts_with("typing")) {
                _ if is_builtin => Target::External(first.into()),
                Some(_) => Target::External(Name::from("typing.") + first),
                None => Target::Unknown(first.into()),
            }
        };
        let start = self.lookup(first, trail).unwrap_or_else(unbound);
        parts.fold(start, |target, part| {
            let found = match target {
                Target::Module(module) => self.api.attribute(module, part, trail),
                Target::Definition(definition) => definition
                    .class_of_instance(trail)
                    .unwrap_or(definition)
                    .member(part)
                    .map(Target::Definition),
                Target::External(name) => Some(Target::External(name + "." + part)),
                Target::Unknown(_) => None,
            };
            found.unwrap_or_else(|| Target::Unknown(dotted.into()))
        })
    }

    fn lookup(self, name: &str, trail: &mut Trail) -> Option<Target<'a>> {
        let binding = self.module.bindings.get_key_value(name);
        let define = |(name, binding): (&'a Name, _)| {
            Target::Definition(Definition { scope: self, outer: None, name, binding })
        };
        if let Some(found) = binding.filter(|(_, binding)| binding.form.is_definition()) {
            return Some(define(found));
        }
        let step = FxBuildHasher.hash_one((self.id, name));
        if trail.open.contains(&step) {
            return None;
        }
        if trail.steps > MAX_STEPS {
            self.note_limit();
            return None;
        }
        trail.open.push(step);
        trail.steps += 1;
        let found = match binding {
            Some(found) => Some(match found.1.import() {
                Some(import) => self.api.import(import, trail),
                None => self.aliased(found.1, trail).unwrap_or_else(|| define(found)),
            }),
            None => match self.star_source(name) {
                Some(source) => self.api.attribute(source.id, name, trail),
                None => self.serve(name, trail),
            },
        };
        trail.open.pop();
        found
    }

    /// What `alias = other.name` leads to, if that is in the package.
    fn aliased(self, binding: &Binding, trail: &mut Trail) -> Option<Target<'a>> {
        let variable = binding.variable().filter(|variable| variable.origin != Origin::Leftover)?;
        let value = variable.value.as_deref().filter(|value| is_dotted(value))?;
        let is_declared = variable
            .annotation
            .as_ref()
            .is_some_and(|annotation| last_part(annotation) != "TypeAlias");
        match self.follow(value, trail) {
            Target::Definition(found)
                if found.binding.form == Form::Variable
                    && (is_declared || found.outer.is_some()) =>
            {
                None
            }
            target @ (Target::Definition(_) | Target::Module(_)) => Some(target),
            _ => None,
        }
    }
}
