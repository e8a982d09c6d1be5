//! Records uses, and tells those that the client has guarded against.

use super::reader::Reader;
use super::value::{At, Value};
use crate::change::{Kind, Status, Trait, Use};
use crate::python::usage::{GuardKind, Shape};

/// How many terms of a condition are looked at, through the variables that it names.
const MOST_STEPS: usize = 200;

/// What Python raises where a use breaks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Error {
    ModuleNotFound,
    Import,
    Name,
    Attribute,
    Type,
    Value,
}

impl Error {
    fn is_caught_as(self, class: &str) -> bool {
        match class {
            "Exception" | "BaseException" => true,
            "ImportError" => matches!(self, Self::Import | Self::ModuleNotFound),
            "ModuleNotFoundError" => self == Self::ModuleNotFound,
            "NameError" => self == Self::Name,
            "AttributeError" => self == Self::Attribute,
            "TypeError" => self == Self::Type,
            "ValueError" => self == Self::Value,
            _ => false,
        }
    }
}

/// A guard may name what has no value yet, so guards are weighed when all is read.
pub(super) struct Pending {
    fact: usize,
    at: At,
    line: u32,
    error: Error,
    status: Status,
}

impl<'r> Reader<'r, '_, '_> {
    /// Without a status, the term does not meet the fact.
    pub(super) fn meet(&mut self, fact: usize, at: At, error: Error, status: Option<Status>) {
        self.meet_on_line(fact, at, None, error, status);
    }

    pub(super) fn meet_on_line(
        &mut self,
        fact: usize,
        at: At,
        line: Option<u32>,
        error: Error,
        status: Option<Status>,
    ) {
        let line = line.unwrap_or(self.term(at).line);
        self.pending.extend(status.map(|status| Pending { fact, at, line, error, status }));
    }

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
                GuardKind::Test(test) => self.tests_package(at.to(*test), &name),
            };
            is_guarded.then_some(Status::Guarded)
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

    /// Whether a condition asks for the package's version, or whether it has something.
    fn tests_package(&mut self, test: At, name: &str) -> bool {
        let (mut pending, mut steps) = (vec![test], 0);
        while let Some(at) = pending.pop().filter(|_| steps < MOST_STEPS) {
            steps += 1;
            if self.asks_of_package(at, name) {
                return true;
            }
            pending.extend(self.parts(at));
        }
        false
    }

    fn asks_of_package(&mut self, at: At, lost_name: &str) -> bool {
        let is_version = |name: &str| name.to_ascii_lowercase().contains("version");
        match &self.term(at).shape {
            Shape::Attribute { of, name, .. } | Shape::Imported { module: of, name } => {
                is_version(name)
                    && matches!(self.value(at.to(*of)), Value::Module(_) | Value::Schema(_))
                    || self.is_flag_of_package(name)
            }
            Shape::Global(name) => self.is_flag_of_package(name),
            Shape::Call(call) => {
                let Some(callee) = self.name_of(at.to(call.callee)) else { return false };
                let mut texts = call.positional.iter().filter_map(|argument| {
                    match &self.term(at.to(*argument)).shape {
                        Shape::Literal(code) => Some(code.trim_matches('"')),
                        _ => None,
                    }
                });
                match callee {
                    "hasattr" | "getattr" | "signature" | "getfullargspec" => {
                        texts.any(|text| text == lost_name)
                            || call.positional.first().is_some_and(|first| {
                                matches!(
                                    self.value(at.to(*first)),
                                    Value::Module(_)
                                        | Value::Defined(_)
                                        | Value::Method(_)
                                        | Value::Schema(_)
                                )
                            })
                    }
                    _ => {
                        (is_version(callee) || callee.contains("distribution"))
                            && texts.any(|text| self.names_package(text))
                    }
                }
            }
            _ => false,
        }
    }

    fn name_of(&self, at: At) -> Option<&'r str> {
        match &self.term(at).shape {
            Shape::Global(name) | Shape::Attribute { name, .. } | Shape::Imported { name, .. } => {
                Some(name)
            }
            _ => None,
        }
    }

    fn names_package(&self, text: &str) -> bool {
        let (text, snapshot) =
            (super::ledger::plain(&text.replace('-', "")), self.apis.new.versions().snapshots[1]);
        let mut names = snapshot.top_levels().into_iter().chain([snapshot.package()]);
        names.any(|name| text.contains(&super::ledger::plain(&name.replace('-', ""))))
    }

    /// As `PYDANTIC_V2` or `click_version`.
    fn is_flag_of_package(&self, name: &str) -> bool {
        let tells_version = name.contains(|letter: char| letter.is_ascii_digit())
            && !name.contains(char::is_lowercase)
            || name.to_ascii_lowercase().contains("version");
        tells_version && self.names_package(name)
    }

    /// The terms that a term is made of, in this file or another.
    fn parts(&mut self, at: At) -> Vec<At> {
        let bound_in = |reader: &Self, file: usize, name: &str| {
            Some(At { file, term: *reader.client.usage(file)?.globals.get(name)? })
        };
        let terms = match &self.term(at).shape {
            Shape::Global(name) => return Vec::from_iter(bound_in(self, at.file, name)),
            Shape::Attribute { of, name, .. } | Shape::Imported { module: of, name } => {
                match self.value(at.to(*of)) {
                    Value::OwnModule(stem) => {
                        return Vec::from_iter(
                            self.client.file_at(&stem).and_then(|file| bound_in(self, file, name)),
                        );
                    }
                    _ => vec![*of],
                }
            }
            Shape::Call(call) => call.positional.iter().copied().chain([call.callee]).collect(),
            Shape::Function(index) => vec![self.usage(at.file).functions[*index].result],
            Shape::Item { of, .. } | Shape::Element(of) => vec![*of],
            Shape::Either(terms) | Shape::List(terms) | Shape::Computed(terms) => {
                terms.iter().take(MOST_STEPS).copied().collect()
            }
            _ => Vec::new(),
        };
        terms.into_iter().map(|term| at.to(term)).collect()
    }
}
