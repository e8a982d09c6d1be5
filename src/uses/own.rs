//! The client's own modules, classes and functions, as far as they lead to the package.

use rustc_hash::FxHashSet;

use super::reader::Reader;
use super::value::{At, ClientItem, Value};
use crate::python::usage::{Access, Call, Class, Function, Keywords};
use crate::python::{Passing, is_dunder};
use crate::snapshot::paths;

/// How far star imports, forwarded keywords and the contents of the client's classes are followed.
const MAX_HOPS: usize = 6;
const MOST_ANCESTORS: usize = 200;

/// A class that one of the client's inherits from.
pub(super) enum Base<'a> {
    Own(ClientItem),
    Package(Value<'a>),
}

impl<'r, 'a> Reader<'r, '_, 'a> {
    pub(super) fn own_class(&self, class: ClientItem) -> &'r Class {
        &self.usage(class.file).classes[class.index]
    }

    pub(super) fn own_function(&self, function: ClientItem) -> &'r Function {
        &self.usage(function.file).functions[function.index]
    }

    /// What a file binds to a name, itself or through a star import. `at` is where it is asked for.
    pub(super) fn global(
        &mut self,
        at: At,
        file: usize,
        name: &str,
        hops: usize,
    ) -> Option<Value<'a>> {
        let usage = self.client.usage(file).filter(|_| hops < MAX_HOPS)?;
        if let Some(term) = usage.globals.get(name) {
            return Some(self.value(At { file, term: *term }));
        }
        usage.stars.iter().rev().filter(|_| !name.starts_with('_')).find_map(|star| {
            match self.value(At { file, term: *star }) {
                Value::OwnModule(stem) => {
                    self.global(at, self.client.file_at(&stem)?, name, hops + 1)
                }
                Value::Module(module) => self.starred(at, module, name, usage.stars.len() == 1),
                Value::Schema(module) if self.ledger.naming(name).count() > 0 => {
                    Some(self.schema_step(at, &module, name))
                }
                _ => None,
            }
        })
    }

    pub(super) fn own_name(&mut self, at: At, stem: &str, name: &str) -> Value<'a> {
        let bound = self.client.file_at(stem).and_then(|file| self.global(at, file, name, 0));
        // `from . import name` in an `__init__.py` leads back to itself, and means the submodule.
        let submodule = paths::join(stem, name).unwrap_or_default();
        match bound {
            Some(Value::Unknown) | None if self.client.file_at(&submodule).is_some() => {
                Value::OwnModule(submodule.into())
            }
            bound => bound.unwrap_or(Value::Foreign),
        }
    }

    /// The ancestors of a class of the client, up to the first in the package on each line.
    pub(super) fn bases(&mut self, class: ClientItem) -> Vec<Base<'a>> {
        let (mut found, mut seen) = (Vec::new(), FxHashSet::from_iter([class]));
        let bases_of = |reader: &Self, class: ClientItem| {
            reader
                .own_class(class)
                .bases
                .iter()
                .rev()
                .map(move |term| At { file: class.file, term: *term })
        };
        let mut pending: Vec<At> = bases_of(self, class).collect();
        while let Some(base) = pending.pop().filter(|_| found.len() < MOST_ANCESTORS) {
            match self.value(base) {
                Value::OwnClass(base) if seen.insert(base) => {
                    found.push(Base::Own(base));
                    pending.extend(bases_of(self, base));
                }
                base @ (Value::Defined(_) | Value::Schema(_)) => found.push(Base::Package(base)),
                _ => {}
            }
        }
        found
    }

    fn bound_in(&mut self, class: ClientItem, name: &str) -> Option<Value<'a>> {
        let term = *self.own_class(class).members.get(name)?;
        Some(match self.value(At { file: class.file, term }) {
            Value::OwnFunction(getter) if self.own_function(getter).is_property => {
                self.value(At { file: getter.file, term: self.own_function(getter).result })
            }
            other => other,
        })
    }

    pub(super) fn own_member(
        &mut self,
        at: At,
        class: ClientItem,
        name: &str,
        access: Access,
        is_bound: bool,
    ) -> Value<'a> {
        // Setting an attribute makes it the client's own, unless the package forbids that.
        let own = self.bound_in(class, name).filter(|_| access != Access::Written);
        own.or_else(|| self.inherited(at, class, name, access, is_bound)).unwrap_or_default()
    }

    pub(super) fn inherited(
        &mut self,
        at: At,
        class: ClientItem,
        name: &str,
        access: Access,
        is_bound: bool,
    ) -> Option<Value<'a>> {
        let bases = self.bases(class);
        bases.iter().enumerate().find_map(|(place, base)| match base {
            Base::Own(base) => self.bound_in(*base, name),
            Base::Package(Value::Defined(base)) if self.has_member(base.sides.old, name) => {
                let is_covered = !self.has_member(base.sides.new, name)
                    && self.is_bound_in_any(&bases[place..], name);
                (!is_covered).then(|| self.member(at, base.clone(), name, access, is_bound))
            }
            // A generated constructor is no member, and may still be called.
            Base::Package(base) if name == "__init__" => Some(base.clone()),
            Base::Package(Value::Schema(path)) => Some(self.schema_step(at, path, name)),
            Base::Package(_) => None,
        })
    }

    /// A later base of the client's may step in for a member that the package's base lost.
    fn is_bound_in_any(&self, bases: &[Base], name: &str) -> bool {
        bases.iter().any(|base| match base {
            Base::Own(own) => self.own_class(*own).members.contains_key(name),
            Base::Package(_) => false,
        })
    }

    pub(super) fn construct_own(&mut self, at: At, class: ClientItem, call: &Call) -> Value<'a> {
        // A decorator, or the package's own metaclass, may add the class's fields to its constructor.
        let may_add_fields = self.own_class(class).is_decorated
            || self.bases(class).iter().any(|base| match base {
                Base::Package(Value::Defined(base)) => self
                    .ledger
                    .interface(base.sides.old)
                    .is_some_and(|base| base.flavor().is_some()),
                _ => false,
            });
        if !may_add_fields {
            let constructor = self.own_member(at, class, "__init__", Access::Called, true);
            self.call(at, &constructor, call);
        }
        Value::OwnInstance(class)
    }

    /// The keywords that a function does not name go on to the callee that gets its `**kwargs`.
    pub(super) fn call_own(&mut self, at: At, function: ClientItem, call: &Call) -> Value<'a> {
        let (mut current, mut named) = (function, call.keywords.named.clone());
        for _ in 0..MAX_HOPS {
            let Function { parameters, picked, passes_keywords_to: Some(callee), .. } =
                self.own_function(current)
            else {
                break;
            };
            named.retain(|keyword| {
                !picked.contains(&keyword.name)
                    && !parameters.iter().any(|parameter| {
                        parameter.name == keyword.name && parameter.passing != Passing::Keywords
                    })
            });
            match self.value(At { file: current.file, term: *callee }) {
                _ if named.is_empty() => break,
                Value::OwnFunction(next) => current = next,
                Value::OwnClass(_) => break,
                callee => {
                    let keywords = Keywords { named, is_open: true };
                    self.call(
                        at,
                        &callee,
                        &Call {
                            keywords,
                            has_star: true,
                            is_awaited: call.is_awaited,
                            ..Call::default()
                        },
                    );
                    break;
                }
            }
        }
        self.value(At { file: function.file, term: self.own_function(function).result })
    }

    /// Whether another file could reach the package through this value.
    pub(super) fn carries_package(&mut self, value: &Value<'a>, hops: usize) -> bool {
        let (file, terms): (usize, Vec<usize>) = match value {
            _ if value.is_of_package() => return true,
            _ if hops > 2 => return false,
            Value::OwnModule(stem) => {
                return self.client.file_at(stem).is_some_and(|file| self.involved.contains(&file));
            }
            Value::OwnFunction(own) => {
                let function = self.own_function(*own);
                (
                    own.file,
                    function.passes_keywords_to.into_iter().chain([function.result]).collect(),
                )
            }
            Value::OwnClass(own) | Value::OwnInstance(own) => {
                if self.bases(*own).iter().any(|base| matches!(base, Base::Package(_))) {
                    return true;
                }
                // Any other member is spelled out where it is used.
                let members = self.own_class(*own).members.iter();
                let implicit = members.filter(|(name, _)| is_dunder(name));
                (own.file, implicit.map(|(_, term)| *term).collect())
            }
            _ => return false,
        };
        terms.into_iter().any(|term| {
            let inner = self.value(At { file, term });
            self.carries_package(&inner, hops + 1)
        })
    }
}
