//! A function or a constructor as its callers see it.

use rustc_hash::FxHashSet;

use super::{DefinedClass, Definition, Scope};
use crate::python::{Function, Name, Parameter, Passing, Signature, TypeParameter, is_dunder};

/// A function as its callers see it: without `self`.
pub struct Callable<'a> {
    pub scope: Scope<'a>,
    pub implementation: Option<Signature>,
    pub overloads: Vec<Signature>,
    /// The class whose body has the method.
    pub owner: Option<DefinedClass<'a>>,
    pub decorators: &'a [Name],
    pub doc: Option<&'a str>,
    pub text: &'a str,
}

impl<'a> Callable<'a> {
    /// `method` is the name that a class offers it under.
    pub fn new(definition: Definition<'a>, function: &'a Function, method: Option<&str>) -> Self {
        let (is_method, name) = (method.is_some(), method.unwrap_or_default());
        let takes_self =
            is_method && (!function.has_decorator("staticmethod") || name == "__new__");
        // The interpreter passes the arguments of operators by position.
        let is_operator = is_dunder(name)
            && !matches!(name, "__init__" | "__new__" | "__call__" | "__init_subclass__");
        let as_called = |signature: &Signature| {
            let mut signature = signature.clone();
            if takes_self && signature.parameters.first().is_some_and(Parameter::by_position) {
                signature.parameters.remove(0);
            }
            for parameter in signature.parameters.iter_mut().filter(|parameter| {
                is_operator && parameter.by_position() && !parameter.is_private()
            }) {
                parameter.passing = Passing::PositionalOnly;
            }
            if matches!(name, "__init__" | "__new__") {
                signature.returns = None;
            }
            signature
        };
        Self {
            implementation: function.implementation.as_ref().map(as_called),
            overloads: function.overloads.iter().map(as_called).collect(),
            decorators: &function.decorators,
            doc: function.prose.doc.as_deref(),
            text: definition.text(),
            ..Self::generated(definition.scope, Signature::default())
        }
    }

    pub fn generated(scope: Scope<'a>, signature: Signature) -> Self {
        let (implementation, overloads) = (Some(signature), Vec::new());
        Self { scope, implementation, overloads, owner: None, decorators: &[], doc: None, text: "" }
    }

    /// The implementation, unless it is a catch-all behind overloads.
    pub fn explicit(&self) -> Option<&Signature> {
        let is_catch_all = |signature: &&Signature| {
            let is_named = |parameter: &Parameter| {
                !parameter.by_keyword()
                    || signature.parameters.iter().any(|named| named.name == parameter.name)
            };
            signature.parameters.iter().any(Parameter::is_variadic)
                && (signature.parameters.iter().all(Parameter::is_variadic)
                    || !self
                        .overloads
                        .iter()
                        .flat_map(|overload| &overload.parameters)
                        .all(is_named))
        };
        self.implementation
            .as_ref()
            .filter(|signature| self.overloads.is_empty() || !is_catch_all(signature))
    }

    pub fn advertised(&self) -> &[Signature] {
        if self.overloads.is_empty() { self.implementation.as_slice() } else { &self.overloads }
    }

    pub fn parameter_names(&self) -> FxHashSet<&str> {
        self.advertised()
            .iter()
            .flat_map(|signature| &signature.parameters)
            .map(|parameter| parameter.name.as_str())
            .collect()
    }

    pub fn type_parameters<'s>(&'s self, signature: &'s Signature) -> Vec<&'s TypeParameter> {
        signature
            .type_parameters
            .iter()
            .chain(self.owner.iter().flat_map(|owner| &owner.class.type_parameters))
            .collect()
    }

    pub fn takes(&self, passing: Passing) -> bool {
        let mut parameters = self.advertised().iter().flat_map(|signature| &signature.parameters);
        parameters.any(|parameter| parameter.passing == passing)
    }
}
