//! What one file does with names: its imports, attributes, calls and classes, with nothing resolved.
//!
//! Each expression becomes a term that points at earlier ones, so a local variable is only the term
//! that it was last given.

mod annotations;
mod definitions;
mod expressions;
mod statements;
mod walker;

use std::ops::Range;

use ruff_python_ast::Mod;
use ruff_python_parser::Mode;
use rustc_hash::FxHashMap;

use super::{Code, Failure, Name, Parameter, Source, parser};
use walker::Walker;

/// An index into [`Usage::terms`].
pub type TermId = usize;
/// The term for all that nothing can be said of.
pub const UNKNOWN: TermId = 0;

#[derive(Default)]
pub struct Usage {
    pub terms: Vec<Term>,
    pub globals: FxHashMap<Name, TermId>,
    /// The modules that are imported with `*`.
    pub stars: Vec<TermId>,
    pub classes: Vec<Class>,
    pub functions: Vec<Function>,
    pub guards: Vec<Guard>,
}

pub struct Term {
    pub shape: Shape,
    pub line: u32,
    /// The innermost of the guards around it.
    pub guard: Option<usize>,
}

pub enum Shape {
    Unknown,
    /// `level` counts the dots of a relative import. Only `import a.b` needs it `for_itself`.
    Module {
        name: Name,
        level: u32,
        for_itself: bool,
    },
    Imported {
        module: TermId,
        name: Name,
    },
    /// A name that is looked up in the module when the code runs.
    Global(Name),
    Attribute {
        of: TermId,
        name: Name,
        access: Access,
    },
    Call(Box<Call>),
    Item {
        of: TermId,
        key: TermId,
    },
    /// What a loop over it gives.
    Element(TermId),
    /// What `with` gives for it.
    Entered {
        of: TermId,
        is_async: bool,
    },
    /// It is assigned to a fixed number of names.
    Unpacked(TermId),
    InstanceOf(TermId),
    /// A collection of what this term stands for.
    Many(TermId),
    /// `super()` in a method of this class.
    Super(TermId),
    /// The parameter of a lambda that is passed to this method.
    Callback(TermId),
    Either(Vec<TermId>),
    Class(usize),
    Function(usize),
    /// As Python source.
    Literal(Code),
    List(Vec<TermId>),
    Dict(Keywords),
    Not(TermId),
    /// `holds_if` the left side is less, equal and greater.
    Compared {
        sides: [TermId; 2],
        holds_if: [bool; 3],
    },
    /// The result of another operator on these.
    Computed(Vec<TermId>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Called,
    Written,
}

#[derive(Clone, Default)]
pub struct Call {
    pub callee: TermId,
    /// Up to the first `*args`.
    pub positional: Vec<TermId>,
    pub has_star: bool,
    pub keywords: Keywords,
    pub is_awaited: bool,
}

/// The keywords of a call, or the string keys of a dictionary.
#[derive(Clone, Default)]
pub struct Keywords {
    pub named: Vec<Keyword>,
    /// There may be more.
    pub is_open: bool,
}

#[derive(Clone)]
pub struct Keyword {
    pub name: Name,
    pub value: TermId,
    pub line: u32,
}

impl Keywords {
    pub fn get(&self, name: &str) -> Option<&Keyword> {
        self.named.iter().find(|keyword| keyword.name == name)
    }
}

#[derive(Default)]
pub struct Class {
    pub term: TermId,
    pub bases: Vec<TermId>,
    /// What its body binds, and what its methods set on `self`.
    pub members: FxHashMap<Name, TermId>,
    /// It has an abstract method of its own.
    pub is_abstract: bool,
    pub is_decorated: bool,
}

#[derive(Default)]
pub struct Function {
    /// Without `self`.
    pub parameters: Vec<Parameter>,
    pub result: TermId,
    pub is_async: bool,
    pub is_property: bool,
    /// The callee that gets its `**kwargs`.
    pub passes_keywords_to: Option<TermId>,
    /// The keys that it takes out of them first.
    pub picked: Vec<Name>,
}

pub struct Guard {
    pub kind: GuardKind,
    pub outer: Option<usize>,
}

pub enum GuardKind {
    /// The exceptions that a `try` gets over, by the last part of their names.
    Catches(Vec<Name>),
    /// A handler, which runs only if one of these terms fails.
    Fallback(Range<TermId>),
    /// The `else` of a `try`, which runs only if none of these terms fails.
    Success(Range<TermId>),
    /// A branch that this condition decides, and what the condition gave there, if that is sure.
    Test(TermId, Option<bool>),
    /// Only a type checker reads it.
    Typing,
}

pub fn read(source: Source) -> Result<Usage, Failure> {
    let mut walker = Walker::new(source);
    if let Mod::Module(module) = parser::parse(source.text, Mode::Module, source.max_nesting)? {
        walker.block(&module.body);
    }
    Ok(walker.finish())
}
