//! Tells the uses that the client has guarded against.

use std::ops::Range;

use super::reader::Reader;
use super::record::{Error, Pending};
use super::value::{At, Value};
use crate::api::{Api, Presence};
use crate::change::{Kind, Status, Trait, Use};
use crate::python::usage::{GuardKind, Shape, TermId};

/// How many terms of a condition are looked at, through the variables that it names.
pub(super) const MOST_STEPS: usize = 200;

impl Reader<'_, '_, '_> {
    pub(super) fn settle_guards(&mut self) {
        while let Some(pending) = self.pending.pop() {
            let status = self.guarded_status(&pending).unwrap_or(pending.status);
            // A guess that the client has guarded anyway is worth no line.
            if status == pending.status || pending.status == Status::Certain {
                let (client, file) =
                    (self.client.label.clone(), self.client.files[pending.at.file].shown.clone());
                self.ledger.add_use(pending.fact, Use { client, file, line: pending.line, status });
            }
        }
    }

    fn guarded_status(&mut self, pending: &Pending) -> Option<Status> {
        let (at, guards) = (pending.at, &self.usage(pending.at.file).guards);
        let fact = &self.ledger.facts[pending.fact];
        // No handler undoes what happens to a stack, or a warning.
        let can_fail =
            fact.is_breaking() && !fact.kind.is(Trait::Stack) || fact.kind == Kind::ResourceMoved;
        let name = fact.path.name().to_owned();
        if can_fail && pending.error == Error::Attribute && self.is_supplied(at, &name) {
            return Some(Status::Guarded);
        }
        let mut around = std::iter::successors(self.term(at).guard, |guard| guards[*guard].outer)
            .map(|guard| &guards[guard].kind);
        around.find_map(|guard| {
            let is_guarded = match guard {
                GuardKind::Typing => return Some(Status::Typing),
                GuardKind::Catches(classes) => {
                    can_fail && classes.iter().any(|class| pending.error.is_caught_as(class))
                }
                GuardKind::Fallback(tried) => {
                    tried.clone().take(MOST_STEPS).any(|term| self.is_new_way(at.to(term), at))
                }
                GuardKind::Success(tried) => self.tells_versions_apart(at, tried.clone()),
                GuardKind::Test(test, _) if self.asks_for_class(at.to(*test), at) => {
                    return Some(Status::Possible);
                }
                GuardKind::Test(test, holds) => {
                    let is_taken = holds.is_some() && self.outcome(at.to(*test)) == *holds;
                    !is_taken && self.tests_package(at.to(*test), &name)
                }
            };
            is_guarded.then_some(Status::Guarded)
        })
    }

    /// Whether the client itself sets the name: as a polyfill under a test, or earlier in this file.
    fn is_supplied(&self, at: At, name: &str) -> bool {
        let mut patches = self.patches.get(name).into_iter().flatten().take(MOST_STEPS);
        patches.any(|patch| {
            let guard = self.term(*patch).guard.map(|guard| &self.usage(patch.file).guards[guard]);
            let is_polyfill = guard.is_some_and(|guard| {
                matches!(guard.kind, GuardKind::Test(..) | GuardKind::Fallback(_))
            });
            if patch.file == at.file { patch.term < at.term } else { is_polyfill }
        })
    }

    /// Whether a test is `isinstance` of the receiver of a use, which may then be of another class.
    fn asks_for_class(&self, test: At, used: At) -> bool {
        let test =
            if let Shape::Not(inner) = self.term(test).shape { test.to(inner) } else { test };
        let (Shape::Call(call), Shape::Attribute { of, .. }) =
            (&self.term(test).shape, &self.term(used).shape)
        else {
            return false;
        };
        self.name_of(test.to(call.callee)) == Some("isinstance")
            && call.positional.first() == Some(of)
    }

    /// Whether a `try` imports something that only one of the versions has.
    pub(super) fn tells_versions_apart(&self, at: At, tried: Range<TermId>) -> bool {
        tried.take(MOST_STEPS).any(|term| {
            let (module, name) = match &self.term(at.to(term)).shape {
                Shape::Imported { module, name } => (*module, Some(name)),
                _ => (term, None),
            };
            let Shape::Module { name: module, level: 0, .. } = &self.term(at.to(module)).shape
            else {
                return false;
            };
            let is_there = |api: Api| {
                let scope = api.scope_named(module);
                scope.is_some_and(|scope| {
                    name.is_none_or(|name| scope.presence(name, scope) != Presence::Absent)
                })
            };
            self.apis.map(is_there).differs()
        })
    }

    /// Whether a term in a `try` takes from the package what its old version lacked or spelled
    /// otherwise, so that the handler is for that version.
    fn is_new_way(&mut self, at: At, handled: At) -> bool {
        match &self.term(at).shape {
            Shape::Module { name, level: 0, for_itself: true } => {
                self.apis.new.module_id(name).is_some()
            }
            Shape::Imported { module: of, .. } => self.value(at.to(*of)).is_of_package(),
            Shape::Attribute { of, .. } => {
                matches!(
                    self.value(at.to(*of)),
                    Value::Module(_) | Value::Typed(_) | Value::Defined(_)
                ) && matches!(self.value(at), Value::Foreign | Value::Unknown)
            }
            // The same callee, called in another way.
            Shape::Call(call) => {
                let callee_name = |at: At| match &self.term(at).shape {
                    Shape::Call(call) => self.name_of(at.to(call.callee)),
                    _ => None,
                };
                callee_name(at) == callee_name(handled)
                    && self.value(at.to(call.callee)).is_of_package()
            }
            _ => false,
        }
    }
}
