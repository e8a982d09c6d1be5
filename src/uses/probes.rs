//! Tells whether a client's condition asks about the package: its version, or what it has.

use super::guards::MOST_STEPS;
use super::reader::Reader;
use super::value::{At, Value};
use crate::python::usage::{GuardKind, Shape};
use crate::text::without_case;

impl<'r> Reader<'r, '_, '_> {
    /// Whether a condition asks for the package's version, or whether it has something.
    pub(super) fn tests_package(&mut self, test: At, name: &str) -> bool {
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
            // A flag that a handler sets.
            Shape::Literal(_) => {
                let guard =
                    self.term(at).guard.map(|guard| &self.usage(at.file).guards[guard].kind);
                matches!(guard, Some(GuardKind::Fallback(tried)) if self.tells_versions_apart(at, tried.clone()))
            }
            Shape::Call(call) => {
                let Some(callee) = self.name_of(at.to(call.callee)) else { return false };
                let each =
                    call.positional.iter().filter_map(|argument| self.text_of(at.to(*argument)));
                let mut texts = each.collect::<Vec<_>>().into_iter();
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

    pub(super) fn name_of(&self, at: At) -> Option<&'r str> {
        match &self.term(at).shape {
            Shape::Global(name) | Shape::Attribute { name, .. } | Shape::Imported { name, .. } => {
                Some(name)
            }
            _ => None,
        }
    }

    fn names_package(&self, text: &str) -> bool {
        let (text, snapshot) = (without_case(text), self.apis.new.versions().snapshots.new);
        let mut names = snapshot.top_levels().into_iter().chain([snapshot.package()]);
        names.any(|name| text.contains(&without_case(name)))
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
        if let Some(binding) = self.binding_of(at) {
            return vec![binding];
        }
        let terms = match &self.term(at).shape {
            Shape::Attribute { of, .. }
            | Shape::Imported { module: of, .. }
            | Shape::Item { of, .. }
            | Shape::Element(of)
            | Shape::Not(of) => vec![*of],
            Shape::Compared { sides, .. } => sides.to_vec(),
            Shape::Call(call) => call.positional.iter().copied().chain([call.callee]).collect(),
            Shape::Function(index) => vec![self.usage(at.file).functions[*index].result],
            Shape::Either(terms) | Shape::List(terms) | Shape::Computed(terms) => {
                terms.iter().take(MOST_STEPS).copied().collect()
            }
            _ => Vec::new(),
        };
        terms.into_iter().map(|term| at.to(term)).collect()
    }
}
