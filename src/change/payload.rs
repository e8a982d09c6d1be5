//! What a fact says beyond its kind.

use std::borrow::Cow;
use std::sync::Arc;

use serde::Serialize;

use super::{ApiPath, Thing};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Payload {
    #[default]
    None,
    /// It must now be imported from another module.
    Moved {
        to: ApiPath,
    },
    /// It can now be imported from one more module.
    Exported {
        from: ApiPath,
    },
    /// `from` is given where the path does not show the old name.
    Renamed {
        from: Option<String>,
        to: String,
    },
    /// A list became one object under another name, or the reverse.
    Reshaped {
        to: String,
        container: Container,
    },
    Retyped(Box<Retyping>),
    Replaced {
        old: Thing,
        new: Thing,
    },
    /// A value, a default, an order or a range, as code.
    Revalued {
        old: String,
        new: String,
    },
    /// A base, an overload or a dependency, as code.
    Gained(String),
    Lost(String),
    /// The type tokens that a resource no longer has as aliases.
    LostAliases(Vec<String>),
    /// A new parameter moves this one.
    Displaces(String),
    /// This `*args` or `**kwargs` now takes the parameter.
    AbsorbedBy(String),
    /// The parameter takes a keyword that went to this `**kwargs`.
    ClaimedFrom(String),
    Relaxed(WayToPass),
    /// It is still defined, but all that it does is raise this exception.
    OnlyRaises(String),
    /// The calls that a deprecation is for: an overload, or a condition on a value.
    OnlyFor(String),
    Unconfirmed(Reason),
    /// A `versionadded` or `versionchanged` note.
    Noted {
        version: String,
        text: String,
    },
    Described {
        old: Option<Arc<str>>,
        new: Option<Arc<str>>,
        highlight: Option<Box<Highlight>>,
    },
    /// A generated field that is new, with its type.
    NewField {
        annotation: String,
        container: Container,
    },
    /// A generated type that is new. Under a field, it has a short name.
    NewType {
        short_name: Option<String>,
        fields: Vec<FieldSummary>,
    },
    PythonFloor {
        old: Option<String>,
        new: String,
    },
    /// The fact stands for each of its spellings.
    Counted,
    Commit {
        /// Its author chose the kind, by a conventional type or a fragment's.
        is_declared: bool,
        /// As it was committed.
        subject: String,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Retyping {
    pub old: String,
    pub new: String,
    /// What a union gained or lost.
    pub difference: Option<String>,
    /// What the innermost union that differs gained and lost.
    pub gained: Option<String>,
    pub lost: Option<String>,
    /// No value is of both types.
    pub are_disjoint: bool,
    /// The unchanged annotation whose meaning changed through a type alias.
    pub through_alias: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum WayToPass {
    ByKeyword,
    ByPosition,
}

/// What may still provide a name that the source no longer defines.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Reason {
    ForeignBase(String),
    CodeOutsideClass,
    CodeOnImport,
    SysModules,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Container {
    None,
    List,
    Map,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct FieldSummary {
    pub name: String,
    pub required: bool,
}

/// An edit to a description that changes what it promises.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(tag = "aspect", rename_all = "lowercase")]
pub enum Highlight {
    Default { old: String, new: String },
    Values { added: Vec<String>, removed: Vec<String> },
    Deprecation,
}

/// What a phrase of the registry puts in place of `{old}` or `{new}`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Shown<'p> {
    pub text: Cow<'p, str>,
    pub is_code: bool,
}

impl<'p> Shown<'p> {
    fn code(text: &'p (impl AsRef<str> + ?Sized)) -> Self {
        Self { text: text.as_ref().into(), is_code: true }
    }

    fn words(text: &'p str) -> Self {
        Self { text: text.into(), is_code: false }
    }

    fn series(items: &[String]) -> Self {
        Self { text: items.join(", ").into(), is_code: true }
    }

    fn thing(thing: &'p Thing) -> Self {
        Self { text: thing.text(), is_code: matches!(thing, Thing::Code(_)) }
    }
}

impl Payload {
    pub fn old_side(&self) -> Option<Shown<'_>> {
        match self {
            Self::Revalued { old, .. } | Self::Lost(old) | Self::ClaimedFrom(old) => {
                Some(Shown::code(old))
            }
            Self::Renamed { from: old, .. } => old.as_ref().map(Shown::code),
            Self::LostAliases(tokens) => Some(Shown::series(tokens)),
            Self::Described { old, .. } => old.as_ref().map(Shown::code),
            Self::Retyped(types) => Some(Shown::code(&types.old)),
            Self::Replaced { old, .. } => Some(Shown::thing(old)),
            Self::PythonFloor { old, .. } => old.as_deref().map(Shown::words),
            _ => None,
        }
    }

    pub fn new_side(&self) -> Option<Shown<'_>> {
        Some(match self {
            Self::Moved { to: module } | Self::Exported { from: module } => {
                Shown::code(module.as_str())
            }
            Self::Renamed { to: new, .. }
            | Self::Reshaped { to: new, .. }
            | Self::Revalued { new, .. }
            | Self::Gained(new)
            | Self::Displaces(new)
            | Self::AbsorbedBy(new)
            | Self::OnlyFor(new)
            | Self::OnlyRaises(new)
            | Self::NewField { annotation: new, .. }
            | Self::Unconfirmed(Reason::ForeignBase(new)) => Shown::code(new),
            Self::Described { new, .. } => Shown::code(new.as_ref()?),
            Self::NewType { short_name, .. } => Shown::code(short_name.as_ref()?),
            Self::Retyped(types) => Shown::code(&types.new),
            Self::Replaced { new, .. } => Shown::thing(new),
            Self::Relaxed(WayToPass::ByKeyword) => Shown::words("by keyword"),
            Self::Relaxed(WayToPass::ByPosition) => Shown::words("by position"),
            Self::Unconfirmed(Reason::CodeOutsideClass) => {
                Shown::words("code outside the class body")
            }
            Self::Unconfirmed(Reason::CodeOnImport) => Shown::words("code that runs on import"),
            Self::Unconfirmed(Reason::SysModules) => Shown::code("sys.modules"),
            Self::PythonFloor { new, .. } => Shown::words(new),
            _ => return None,
        })
    }

    /// The old and the new, which two facts must share to be told in one sentence.
    pub fn sides(&self) -> [Option<Shown<'_>>; 2] {
        [self.old_side(), self.new_side()]
    }

    pub fn retyping(&self) -> Option<&Retyping> {
        if let Self::Retyped(types) = self { Some(types) } else { None }
    }

    pub fn highlight(&self) -> Option<&Highlight> {
        if let Self::Described { highlight, .. } = self { highlight.as_deref() } else { None }
    }
}
