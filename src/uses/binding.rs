//! Binds the arguments of a client's call to a signature's parameters.

use crate::api::{Callable, Pair};
use crate::python::usage::Call;
use crate::python::{Parameter, Passing};

/// A call beside the parameters that it binds to.
#[derive(Clone, Copy)]
pub(super) struct BoundCall<'b> {
    pub call: &'b Call,
    pub parameters: &'b [Parameter],
}

impl<'b> BoundCall<'b> {
    /// The signature that the call is meant for: the first that takes it, or else the first.
    pub(super) fn of(call: &'b Call, callable: &'b Callable) -> Self {
        let signatures = callable.explicit().map_or(callable.advertised(), std::slice::from_ref);
        let mut each =
            signatures.iter().map(|signature| Self { call, parameters: &signature.parameters });
        each.clone()
            .find(|binding| binding.binds())
            .or_else(|| each.next())
            .unwrap_or(Self { call, parameters: &[] })
    }

    /// The parameters that the positional arguments go to.
    pub(super) fn by_position(self) -> impl Iterator<Item = &'b Parameter> {
        self.parameters
            .iter()
            .take_while(|parameter| parameter.by_position())
            .take(self.call.positional.len())
    }

    pub(super) fn has_by_position(self, name: &str) -> bool {
        self.by_position().any(|parameter| parameter.name == name)
    }

    pub(super) fn has(self, name: &str) -> bool {
        self.has_by_position(name) || self.call.keywords.get(name).is_some()
    }

    pub(super) fn is_positional(self, name: &str) -> bool {
        self.parameters.iter().any(|parameter| parameter.name == name && parameter.by_position())
    }

    pub(super) fn surely_lacks(self, name: &str) -> bool {
        let may_be_starred = self.call.has_star && self.is_positional(name);
        !(self.has(name) || self.call.keywords.is_open || may_be_starred)
    }

    pub(super) fn takes(self, passing: Passing) -> bool {
        self.parameters.iter().any(|parameter| parameter.passing == passing)
    }

    pub(super) fn has_extra_positionals(self) -> bool {
        self.by_position().count() < self.call.positional.len()
    }

    pub(super) fn has_extra_keywords(self) -> bool {
        let is_named = |name: &str| {
            self.parameters.iter().any(|parameter| parameter.by_keyword() && parameter.name == name)
        };
        self.call.keywords.named.iter().any(|keyword| !is_named(&keyword.name))
    }

    pub(super) fn binds(self) -> bool {
        let is_twice = self.by_position().any(|parameter| {
            parameter.by_keyword() && self.call.keywords.get(&parameter.name).is_some()
        });
        !is_twice
            && (self.takes(Passing::Positionals) || !self.has_extra_positionals())
            && (self.takes(Passing::Keywords) || !self.has_extra_keywords())
            && !self
                .parameters
                .iter()
                .any(|parameter| parameter.is_required() && self.surely_lacks(&parameter.name))
    }
}

/// Whether a positional argument now goes to another parameter. One that was only renamed is the same.
pub(super) fn is_shifted(Pair { old, new }: Pair<BoundCall>) -> bool {
    let is_known = |binding: BoundCall, name: &str| {
        binding.parameters.iter().any(|parameter| parameter.name == name)
    };
    let mut pairs = old.by_position().zip(new.by_position());
    pairs.any(|(before, after)| {
        before.name != after.name && (is_known(new, &before.name) || is_known(old, &after.name))
    }) || old.has_extra_positionals() && new.by_position().count() > old.by_position().count()
}
