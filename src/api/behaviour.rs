//! What the body of a function shows, with the package's other functions followed.

use super::{Callable, Definition, Interface, Scope};
use crate::python::{Ending, Function, Parameter, Passing, Raise, Signature, last_part};

/// How many calls deep a body is followed.
const MAX_CALLS: usize = 4;

/// Decorators from elsewhere that leave calls as the signature states them.
const TRANSPARENT: &[&str] = &[
    "abstractmethod",
    "asynccontextmanager",
    "cache",
    "cached_property",
    "classmethod",
    "contextmanager",
    "deprecated",
    "final",
    "lru_cache",
    "no_type_check",
    "overload",
    "override",
    "property",
    "staticmethod",
    "wraps",
];

/// What becomes of a keyword that a call passes.
#[derive(Clone, Copy, PartialEq)]
pub enum Fate {
    Taken,
    Rejected,
    Unknown,
}

impl<'a> Scope<'a> {
    /// What a function of this module raises, if that is all it can do.
    pub fn only_raises(self, function: &'a Function) -> Option<&'a Raise> {
        let (mut scope, mut function, mut name) = (self, function, "");
        for _ in 0..MAX_CALLS {
            let is_rebound = || !name.is_empty() && scope.hints().globals.contains(name);
            let may_raise = matches!(function.ending, Ending::Raises(_) | Ending::Calls { .. });
            if !may_raise || !function.decorators.iter().all(|name| scope.keeps_calls(name)) {
                return None;
            }
            match &function.ending {
                Ending::Raises(raise) => return (!is_rebound()).then_some(raise),
                Ending::Calls { callee } => {
                    let helper = scope.certain(callee)?;
                    (scope, function, name) = (helper.scope, helper.function()?, helper.name);
                }
                _ => return None,
            }
        }
        None
    }

    /// What a name stands for, unless a branch may bind it otherwise.
    fn certain(self, name: &str) -> Option<Definition<'a>> {
        self.resolve(name).definition().filter(|found| !found.binding.is_conditional)
    }

    /// Whether a decorator leaves a definition what it is, and its calls as the signature says.
    pub fn keeps_calls(self, decorator: &str) -> bool {
        let function = || self.resolve(decorator).definition().and_then(Definition::function);
        TRANSPARENT.contains(&last_part(decorator))
            || function().is_some_and(|function| matches!(function.ending, Ending::ReturnsArgument))
    }

    /// Whether a decorator's wrapper leaves a parameter to the callers.
    pub fn hands_on(self, decorator: &str, parameter: &str) -> bool {
        let function = self.resolve(decorator).definition().and_then(Definition::function);
        function.is_some_and(|function| match &function.ending {
            Ending::ReturnsWrapper { supplied } => supplied.iter().all(|name| name != parameter),
            _ => false,
        })
    }
}

impl Callable<'_> {
    /// The callee of a function that has only variadic parameters, and hands them on.
    pub(super) fn forwarded_to(&self) -> Option<&str> {
        let signature = self.implementation.as_ref().filter(|_| self.overloads.is_empty())?;
        let callee = signature.forwarded_to.as_deref()?;
        signature.parameters.iter().all(Parameter::is_variadic).then_some(callee)
    }

    /// A function that only hands its arguments on, with the parameters of what gets them.
    pub fn as_its_callee(&self) -> Option<Self> {
        self.as_callee_within(MAX_CALLS)
    }

    fn as_callee_within(&self, calls_left: usize) -> Option<Self> {
        let callee = self.seen_callee().filter(|_| calls_left > 0)?;
        self.with_parameters_of(&callee.as_callee_within(calls_left - 1).unwrap_or(callee))
    }

    fn seen_callee(&self) -> Option<Self> {
        // What `super()` leads to depends on the instance, so its `Interface` follows that.
        let name = self.forwarded_to().filter(|name| !name.starts_with("super()."))?;
        let callee = self.callee(name)?;
        callee.decorators.iter().all(|name| callee.scope.keeps_calls(name)).then_some(callee)
    }

    fn with_parameters_of(&self, callee: &Self) -> Option<Self> {
        let (own, other) = (self.implementation.as_ref()?, callee.explicit()?);
        let (by_position, by_keyword) =
            (self.takes(Passing::Positionals), self.takes(Passing::Keywords));
        let reached = other.parameters.iter().filter_map(|parameter| {
            let passing = match parameter.passing {
                Passing::Either if !by_keyword => Passing::PositionalOnly,
                Passing::Either if !by_position => Passing::KeywordOnly,
                Passing::PositionalOnly | Passing::Positionals if !by_position => return None,
                Passing::KeywordOnly | Passing::Keywords if !by_keyword => return None,
                passing => passing,
            };
            // Its types and values are written for another scope, and are not the forwarder's promise.
            let default = parameter.default.as_ref().map(|_| "...".into());
            Some(Parameter { passing, default, annotation: None, ..parameter.clone() })
        });
        let signature = Signature {
            parameters: reached.collect(),
            variadics: other.variadics,
            forwarded_to: None,
            extra_keywords: None,
            ..own.clone()
        };
        Some(Self { implementation: Some(signature), overloads: Vec::new(), ..*self })
    }

    pub fn fate_of(&self, keyword: &str) -> Fate {
        self.fate_within(keyword, MAX_CALLS)
    }

    fn fate_within(&self, keyword: &str, calls_left: usize) -> Fate {
        let Some(signature) = &self.implementation else { return Fate::Unknown };
        let mut parameters = signature.parameters.iter();
        let keywords = signature.extra_keywords.as_deref();
        if parameters.any(|parameter| parameter.by_keyword() && parameter.name == keyword)
            || keywords.is_some_and(|keywords| keywords.picked.iter().any(|name| name == keyword))
        {
            return Fate::Taken;
        }
        if !self.decorators.iter().all(|name| self.scope.keeps_calls(name)) {
            return Fate::Unknown;
        }
        if !signature.parameters.iter().any(|parameter| parameter.passing == Passing::Keywords) {
            return Fate::Rejected;
        }
        let callee = keywords.and_then(|keywords| keywords.passed_only_to.as_ref());
        match callee.filter(|_| calls_left > 0).and_then(|name| self.callee(name)) {
            Some(callee) => callee.fate_within(keyword, calls_left - 1),
            None => Fate::Unknown,
        }
    }

    /// A function, a class or an inherited method. A subclass may override a method of `self`.
    fn callee(&self, name: &str) -> Option<Self> {
        if let Some(method) = name.strip_prefix("super().") {
            let view = self.owner?.view();
            let mut ancestors = view.lineage[1..].iter().filter(|ancestor| !ancestor.is_marker());
            let owner = ancestors.find(|ancestor| {
                ancestor
                    .defined()
                    .is_none_or(|ancestor| ancestor.definition.member(method).is_some())
            })?;
            let definition = owner.defined()?.definition.member(method)?;
            let inherited = Self::new(definition, definition.function()?, Some(method));
            return Some(Self { owner: owner.defined(), ..inherited });
        }
        let definition = self.scope.certain(name)?;
        match definition.class().map(Interface::new) {
            // A model ignores the keywords that it does not know.
            Some(class) if class.flavor() == Some(super::Flavor::Model) => None,
            Some(class) => class.constructor(),
            None => Some(Self::new(definition, definition.function()?, None)),
        }
    }
}
