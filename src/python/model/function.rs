//! A function: its signatures, and what its body shows.

use super::{Code, Name, Prose, TypeParameter};
use crate::python::last_part;

#[derive(Debug, Default)]
pub struct Function {
    /// Missing where a stub gives overloads alone.
    pub implementation: Option<Signature>,
    pub overloads: Vec<Signature>,
    pub setter: Option<Signature>,
    /// Each decorator's dotted name, without its arguments.
    pub decorators: Vec<Name>,
    pub prose: Prose,
    /// `None` for a body that does nothing.
    pub body_hash: Option<u64>,
    pub ending: Ending,
    /// Its `dataclass_transform(...)` decorator.
    pub transform: Option<Box<str>>,
}

/// How a body ends.
#[derive(Debug, Default)]
pub enum Ending {
    /// Every call gets to this `raise`.
    Raises(Box<Raise>),
    /// Every call gets to this call, and nothing follows it.
    Calls { callee: Name },
    /// It is a decorator that gives back what it gets, or it makes one.
    ReturnsArgument,
    /// It is a decorator whose wrapper hands on all arguments, with these keywords added.
    ReturnsWrapper { supplied: Vec<Name> },
    /// Some calls get to a `return`, or past an assignment at its end.
    Returns,
    #[default]
    Other,
}

#[derive(Debug)]
pub struct Raise {
    pub exception: Name,
    pub message: Option<Box<str>>,
}

/// What a body does with its `*args` and `**kwargs`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Variadics {
    #[default]
    Unused,
    /// It takes `*args` as any number of like things.
    Collected,
    /// It hands them on or picks from them, so they accept less than they seem to.
    Forwarded,
}

/// What a body does with its `**kwargs`.
#[derive(Clone, Debug)]
pub struct ExtraKeywords {
    /// The keys that it looks up.
    pub picked: Vec<Name>,
    /// The one call that gets the rest, if nothing else is done with them.
    pub passed_only_to: Option<Name>,
}

/// A deprecation that only some values of a parameter meet.
#[derive(Clone, Debug)]
pub struct ConditionalWarning {
    pub parameter: Name,
    pub condition: Code,
    pub message: Box<str>,
}

/// Whether a decorator is `dataclass_transform`, under this name or that of its draft.
pub fn is_transform_mark(decorator: &str) -> bool {
    let name = || last_part(decorator.split('(').next().unwrap_or_default());
    decorator.ends_with(')') && name().trim_matches('_') == "dataclass_transform"
}

impl Function {
    pub fn has_decorator(&self, name: &str) -> bool {
        self.decorators.iter().any(|decorator| last_part(decorator) == name)
    }

    pub fn is_abstract(&self) -> bool {
        self.decorators.iter().any(|name| last_part(name).starts_with("abstract"))
    }

    pub fn is_property(&self) -> bool {
        self.setter.is_some()
            || self.decorators.iter().any(|name| is_property_maker(last_part(name)))
    }

    pub fn signatures(&self) -> impl Iterator<Item = &Signature> {
        self.overloads.iter().chain(&self.implementation)
    }
}

fn is_property_maker(name: &str) -> bool {
    ["property", "Property", "_attribute", "attr", "reify", "getter"]
        .iter()
        .any(|end| name.ends_with(end))
}

#[derive(Clone, Debug, Default)]
pub struct Signature {
    pub parameters: Vec<Parameter>,
    pub returns: Option<Code>,
    pub is_async: bool,
    pub is_generator: bool,
    pub variadics: Variadics,
    pub extra_keywords: Option<Box<ExtraKeywords>>,
    /// The one call that gets its `*args` and `**kwargs`, and no other argument.
    pub forwarded_to: Option<Box<str>>,
    /// That of this overload or setter alone.
    pub deprecation: Option<Box<str>>,
    pub conditional_warnings: Vec<ConditionalWarning>,
    pub type_parameters: Vec<TypeParameter>,
}

impl Signature {
    pub fn forwards(&self) -> bool {
        self.variadics == Variadics::Forwarded
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Parameter {
    pub name: Name,
    pub passing: Passing,
    pub annotation: Option<Code>,
    pub default: Option<Code>,
    pub deprecation: Option<Box<str>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Passing {
    PositionalOnly,
    Either,
    KeywordOnly,
    /// `*args`
    Positionals,
    /// `**kwargs`
    Keywords,
}

impl Parameter {
    pub fn by_position(&self) -> bool {
        matches!(self.passing, Passing::PositionalOnly | Passing::Either)
    }

    pub fn by_keyword(&self) -> bool {
        matches!(self.passing, Passing::Either | Passing::KeywordOnly)
    }

    pub fn is_variadic(&self) -> bool {
        matches!(self.passing, Passing::Positionals | Passing::Keywords)
    }

    /// Callers are not meant to pass it.
    pub fn is_private(&self) -> bool {
        self.name.starts_with('_') && self.by_keyword() && !self.is_required()
    }

    pub fn is_required(&self) -> bool {
        self.default.is_none() && !self.is_variadic()
    }
}
