//! Works out which way a client's test of the package goes under the new version.

use super::reader::Reader;
use super::value::{At, Value};
use crate::api::{Api, Presence};
use crate::python::Expr;
use crate::python::usage::{Call, Shape};

/// How many variables and calls a condition is followed through.
const MAX_HOPS: usize = 8;

impl<'r> Reader<'r, '_, '_> {
    /// `None` unless the test is a plain `hasattr`, or compares the version with a constant.
    pub(super) fn outcome(&mut self, test: At) -> Option<bool> {
        let (mut at, mut is_negated) = (test, false);
        for _ in 0..MAX_HOPS {
            let outcome = match &self.term(at).shape {
                Shape::Not(inner) => {
                    (at, is_negated) = (at.to(*inner), !is_negated);
                    continue;
                }
                Shape::Call(call) => self.has_attribute(at, call),
                Shape::Compared { sides: [left, right], holds_if } => {
                    self.version_order(at.to(*left), at.to(*right), *holds_if)
                }
                _ => {
                    at = self.binding_of(at)?;
                    continue;
                }
            };
            return outcome.map(|holds| holds != is_negated);
        }
        None
    }

    fn has_attribute(&mut self, at: At, call: &Call) -> Option<bool> {
        let [module, name] = call.positional[..] else { return None };
        self.name_of(at.to(call.callee)).filter(|callee| *callee == "hasattr")?;
        let Value::Module(module) = self.value(at.to(module)) else { return None };
        let scope = self.apis.new.scope(module)?;
        match scope.presence(self.text_of(at.to(name))?, scope) {
            Presence::Bound => Some(true),
            Presence::Absent => Some(false),
            Presence::Possible => None,
        }
    }

    fn version_order(&mut self, left: At, right: At, holds_if: [bool; 3]) -> Option<bool> {
        let [less, equal, greater] = holds_if;
        let (bound, module) = (self.numbers(right)?, self.versioned_module(left)?);
        let versions = self.apis.map(|api| version_of(api, module));
        // Work that is not yet released still has the old number.
        let release = leading_numbers(
            versions.new.as_ref().filter(|new| versions.old.as_ref() != Some(new))?,
        );
        match release[..bound.len().min(release.len())].cmp(&bound) {
            std::cmp::Ordering::Less => Some(less),
            std::cmp::Ordering::Equal => (equal == greater).then_some(equal),
            std::cmp::Ordering::Greater => Some(greater),
        }
    }

    /// The module that a term is the whole version of, perhaps parsed.
    fn versioned_module(&mut self, mut at: At) -> Option<usize> {
        for _ in 0..MAX_HOPS {
            let inner = match &self.term(at).shape {
                Shape::Attribute { of, name, .. } | Shape::Imported { module: of, name }
                    if let Value::Module(module) = self.value(at.to(*of)) =>
                {
                    let name = name.trim_matches('_').to_ascii_lowercase();
                    return matches!(name.as_str(), "version" | "version_info").then_some(module);
                }
                Shape::Call(call) => call.positional.first().map(|first| at.to(*first)),
                _ => self.binding_of(at),
            };
            at = inner?;
        }
        None
    }

    /// Those of `"2.1"`, `(2, 1)` or `Version("2.1")`.
    fn numbers(&self, at: At) -> Option<Vec<u64>> {
        let numbers = match &self.term(at).shape {
            Shape::List(items) => {
                let each = items.iter().map(|item| self.text_of(at.to(*item))?.parse().ok());
                each.collect::<Option<_>>()?
            }
            Shape::Call(call) => leading_numbers(self.text_of(at.to(*call.positional.first()?))?),
            _ => leading_numbers(self.text_of(at)?),
        };
        Some(numbers).filter(|numbers| !numbers.is_empty())
    }

    /// A literal, without its quotes.
    pub(super) fn text_of(&self, at: At) -> Option<&'r str> {
        let Shape::Literal(code) = &self.term(at).shape else { return None };
        Some(code.trim_matches('"'))
    }

    /// What a global name stands for, in this file or in the one that it is imported from.
    pub(super) fn binding_of(&mut self, at: At) -> Option<At> {
        let (file, name) = match &self.term(at).shape {
            Shape::Global(name) => (at.file, name),
            Shape::Attribute { of, name, .. } | Shape::Imported { module: of, name } => {
                let Value::OwnModule(stem) = self.value(at.to(*of)) else { return None };
                (self.client.file_at(&stem)?, name)
            }
            _ => return None,
        };
        Some(At { file, term: *self.client.usage(file)?.globals.get(name)? })
    }
}

fn leading_numbers(version: &str) -> Vec<u64> {
    version.split('.').map_while(|part| part.parse().ok()).collect()
}

/// What the module says, or else the distribution.
fn version_of(api: Api, module: usize) -> Option<String> {
    let stated = || {
        let value = api.scope(module)?.export("__version__").definition()?.binding.value()?;
        Expr::parse(value).as_str().map(str::to_owned)
    };
    stated().or_else(|| api.metadata().version.as_ref().map(ToString::to_string))
}
