//! What one Python file defines, with nothing resolved across files.

mod function;

use std::ops::Range;
use std::sync::OnceLock;

use compact_str::CompactString;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

pub use function::*;

pub type Name = CompactString;
/// An expression as written. Most are equal in both versions, so it is parsed only when needed.
pub type Code = CompactString;
pub type Bindings = IndexMap<Name, Binding, FxBuildHasher>;

#[derive(Debug, Default)]
pub struct Module {
    pub prose: Prose,
    pub bindings: Bindings,
    /// The modules that are imported with `*`.
    pub stars: Vec<Name>,
    /// The imports from its own package that must succeed for the module to load, each with its line.
    pub needs: Vec<(Import, u32)>,
    /// The steps that build `__all__`.
    pub all: Option<Vec<Export>>,
    pub getattr: Option<Getattr>,
    /// It makes names through `globals()`, `exec` or `sys.modules`.
    pub computes_names: bool,
    /// The classes that `setattr` gives attributes with computed names.
    pub patched: Vec<Name>,
}

impl Module {
    /// Whether running it may give it names that it does not bind.
    pub fn makes_names(&self) -> bool {
        self.computes_names || self.getattr.is_some()
    }

    /// The same, or a star import may.
    pub fn may_have_any_name(&self) -> bool {
        self.makes_names() || !self.stars.is_empty()
    }
}

/// What a definition tells its readers.
#[derive(Clone, Debug, Default)]
pub struct Prose {
    pub doc: Option<Box<str>>,
    /// The deprecation message, which may be empty.
    pub deprecation: Option<Box<str>>,
}

impl Prose {
    pub fn doc(&self) -> Option<&str> {
        self.doc.as_deref()
    }

    pub fn deprecation(&self) -> Option<&str> {
        self.deprecation.as_deref()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Export {
    Add(Name),
    Remove(Name),
    /// All of another list: `core.__all__`, or a variable.
    Extend(Name),
    Computed,
}

/// A `__getattr__`, as far as it can be read.
#[derive(Debug, Default)]
pub struct Getattr {
    pub clauses: Vec<Clause>,
    /// It may serve names that it does not spell out.
    pub forwards: bool,
}

impl Getattr {
    /// One that is imported or assigned, so its body is out of sight.
    pub(super) const OPAQUE: Self = Self { clauses: Vec::new(), forwards: true };
}

/// One branch of a `__getattr__`.
#[derive(Debug, Default)]
pub struct Clause {
    pub names: Vec<Name>,
    /// Variables that hold more names.
    pub tables: Vec<Name>,
    /// A table that is written out in place.
    pub written_table: Option<super::Expr>,
    pub imports: Vec<Import>,
    pub returns: Option<Name>,
    pub deprecation: Option<Box<str>>,
}

#[derive(Debug)]
pub struct Binding {
    pub form: Form,
    /// Equal hashes mean equal source text.
    pub hash: u64,
    pub span: Range<usize>,
    pub line: u32,
    /// Only `if TYPE_CHECKING` binds it.
    pub typing_only: bool,
    /// This definition is the one for type checkers, and something else may run.
    pub is_declaration: bool,
    /// It is in a branch, so the name may stand for something else.
    pub is_conditional: bool,
    pub absence: Absence,
    /// When it was bound, to tell the branches of one statement apart.
    pub(super) serial: u32,
    pub(super) item: OnceLock<Option<Item>>,
}

/// The supported interpreters on Linux that surely do not bind a name.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Absence {
    pub on_oldest: bool,
    pub on_newest: bool,
}

impl Absence {
    pub(super) fn or(self, other: Self) -> Self {
        Self {
            on_oldest: self.on_oldest || other.on_oldest,
            on_newest: self.on_newest || other.on_newest,
        }
    }

    pub(super) fn and(self, other: Self) -> Self {
        Self {
            on_oldest: self.on_oldest && other.on_oldest,
            on_newest: self.on_newest && other.on_newest,
        }
    }
}

impl Binding {
    /// Whether some interpreter lacks the name, which all had `before`.
    pub fn is_restricted_since(&self, before: &Self) -> bool {
        self.absence != Absence::default() && !self.typing_only && !before.is_conditional
    }

    /// The item of an import, a variable or a dunder; the parsing of other definitions may have been put off.
    pub fn parsed(&self) -> Option<&Item> {
        self.item.get()?.as_ref()
    }

    pub fn variable(&self) -> Option<&Variable> {
        if let Item::Variable(variable) = self.parsed()? { Some(variable) } else { None }
    }

    /// The code that a variable is assigned.
    pub fn value(&self) -> Option<&str> {
        self.variable()?.value.as_deref()
    }

    pub fn import(&self) -> Option<&Import> {
        if let Item::Import(import) = self.parsed()? { Some(import) } else { None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    Import,
    Variable,
    Function,
    Class,
}

impl Form {
    pub fn is_definition(self) -> bool {
        matches!(self, Self::Function | Self::Class)
    }
}

#[derive(Debug)]
pub enum Item {
    Import(Import),
    Variable(Box<Variable>),
    Function(Box<Function>),
    Class(Box<Class>),
}

impl From<Variable> for Item {
    fn from(variable: Variable) -> Self {
        Self::Variable(Box::new(variable))
    }
}

impl Item {
    pub(super) fn form(&self) -> Form {
        match self {
            Self::Import(_) => Form::Import,
            Self::Variable(_) => Form::Variable,
            Self::Function(_) => Form::Function,
            Self::Class(_) => Form::Class,
        }
    }

    pub fn prose(&self) -> Option<&Prose> {
        match self {
            Self::Import(_) => None,
            Self::Variable(variable) => Some(&variable.prose),
            Self::Function(function) => Some(&function.prose),
            Self::Class(class) => Some(&class.prose),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Import {
    /// Absolute, even where the source is relative.
    pub module: Name,
    pub name: Option<Name>,
    /// Written `x as x`.
    pub explicit: bool,
}

impl Import {
    /// The full name of what it brings.
    pub fn path(&self) -> Name {
        self.name.as_ref().map_or(self.module.clone(), |name| self.module.clone() + "." + name)
    }
}

#[derive(Debug, Default)]
pub struct Variable {
    /// Empty for a field that a call such as `namedtuple` declares without a type.
    pub annotation: Option<Code>,
    pub value: Option<Code>,
    pub prose: Prose,
    pub origin: Origin,
    /// Some method sets it on `self`.
    pub is_set_on_self: bool,
    /// What is called to make the value that is set on `self`.
    pub made_by: Option<Box<str>>,
    /// Those of a `type` statement.
    pub type_parameters: Box<[TypeParameter]>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    #[default]
    Assignment,
    /// A `type` statement.
    TypeAlias,
    /// Set on `self`, or named in `__slots__`.
    Instance,
    /// Left over from a `for` or a `with`.
    Leftover,
}

#[derive(Clone, Debug)]
pub struct TypeParameter {
    pub name: Name,
    pub bound: Option<Code>,
}

#[derive(Debug, Default)]
pub struct Class {
    pub bases: Vec<Code>,
    /// `metaclass=...`, `total=...` and the like.
    pub keywords: Vec<(Name, Code)>,
    pub decorators: Vec<Code>,
    pub type_parameters: Vec<TypeParameter>,
    pub prose: Prose,
    pub members: Bindings,
    pub getattr: Option<Getattr>,
    /// It sets attributes through `setattr` or `__dict__`.
    pub computes_names: bool,
}

impl Class {
    pub fn keyword(&self, name: &str) -> Option<&str> {
        self.keywords.iter().find(|(keyword, _)| keyword == name).map(|(_, value)| value.as_str())
    }

    /// A dunder method. Other members are reached through [`Binding::parse`].
    pub fn method(&self, name: &str) -> Option<&Function> {
        if let Item::Function(function) = self.members.get(name)?.parsed()? {
            Some(function)
        } else {
            None
        }
    }
}
