//! A type in a normal form, which is equal to another by its structure.

use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::stdlib::{self, KnownClass};
use super::{Definition, Identity};
use crate::python::{Code, Name, last_part};

#[derive(Clone)]
pub enum Type<'a> {
    Any,
    None,
    Defined(Definition<'a>, Vec<Type<'a>>),
    Known(KnownClass, Vec<Type<'a>>),
    /// From another distribution, or unresolved. Only its name is known.
    Foreign(Name, Vec<Type<'a>>),
    /// Empty for `Never`.
    Union(Vec<Type<'a>>),
    Literal(Code),
    /// A type variable and its bound.
    Variable(Name, Box<Type<'a>>),
    /// The parameters of a `Callable`.
    Parameters(Vec<Type<'a>>),
    Ellipsis,
}

impl Type<'_> {
    pub fn builtin(name: &str, arguments: Vec<Self>) -> Self {
        stdlib::find(name).map_or(Self::Any, |class| Self::Known(class, arguments))
    }

    pub fn union(members: impl IntoIterator<Item = Self>) -> Self {
        let mut flat: Vec<Self> = Vec::new();
        for member in members {
            match member {
                Self::Union(inner) => flat.extend(inner),
                single => flat.push(single),
            }
        }
        if flat.len() > 1 {
            flat = IndexSet::<_, FxBuildHasher>::from_iter(flat).into_iter().collect();
            flat.sort_by_key(|member| matches!(member, Self::None));
        }
        if flat.len() == 1 { flat.swap_remove(0) } else { Self::Union(flat) }
    }

    pub fn members(&self) -> &[Self] {
        if let Self::Union(members) = self { members } else { std::slice::from_ref(self) }
    }

    pub fn arguments(&self) -> &[Self] {
        match self {
            Self::Defined(_, items)
            | Self::Known(_, items)
            | Self::Foreign(_, items)
            | Self::Union(items)
            | Self::Parameters(items) => items,
            _ => &[],
        }
    }

    pub fn is_known(&self, name: &str) -> bool {
        matches!(self, Self::Known(class, _) if class.name == name)
    }

    #[must_use]
    pub fn without_none(self) -> Self {
        match self {
            Self::Union(members) => {
                Self::union(members.into_iter().filter(|member| !matches!(member, Self::None)))
            }
            other => other,
        }
    }

    /// Rebuilds the type from the inside out.
    #[must_use]
    pub fn map(self, change: &mut impl FnMut(Self) -> Self) -> Self {
        let mut each =
            |items: Vec<Self>| items.into_iter().map(|item| item.map(change)).collect::<Vec<_>>();
        let rebuilt = match self {
            Self::Defined(class, items) => Self::Defined(class, each(items)),
            Self::Known(class, items) => Self::Known(class, each(items)),
            Self::Foreign(name, items) => Self::Foreign(name, each(items)),
            Self::Parameters(items) => Self::Parameters(each(items)),
            Self::Union(items) => Self::union(each(items)),
            other => other,
        };
        change(rebuilt)
    }

    /// The type and everything inside it.
    pub fn parts(&self) -> Vec<&Self> {
        std::iter::once(self).chain(self.arguments().iter().flat_map(Self::parts)).collect()
    }
}

/// What a type is, apart from its arguments.
#[derive(PartialEq, Hash)]
enum Head<'t> {
    Class(Identity<'t>),
    Named(&'t str),
    Nameless,
}

impl Type<'_> {
    fn head(&self) -> (std::mem::Discriminant<Self>, Head<'_>) {
        let head = match self {
            Self::Defined(class, _) => Head::Class(class.identity()),
            Self::Known(class, _) => Head::Named(class.name),
            Self::Foreign(name, _) | Self::Variable(name, _) | Self::Literal(name) => {
                Head::Named(name)
            }
            _ => Head::Nameless,
        };
        (std::mem::discriminant(self), head)
    }
}

/// Types are equal by structure. The order of a union means nothing.
impl PartialEq for Type<'_> {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            _ if self.head() != other.head() => false,
            (Self::Union(left), Self::Union(right)) => {
                left.iter().collect::<FxHashSet<_>>() == right.iter().collect()
            }
            (Self::Variable(_, left), Self::Variable(_, right)) => left == right,
            _ => self.arguments() == other.arguments(),
        }
    }
}

impl Eq for Type<'_> {}

impl Hash for Type<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let each = self.arguments().iter().map(|argument| FxBuildHasher.hash_one(argument));
        (self.head(), each.fold(0, u64::wrapping_add)).hash(state);
    }
}

impl fmt::Display for Type<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let list = |items: &[Self], between| {
            items.iter().map(ToString::to_string).collect::<Vec<_>>().join(between)
        };
        let name = match self {
            Self::Any => "Any",
            Self::None => "None",
            Self::Ellipsis => "...",
            Self::Defined(class, _) => class.name,
            Self::Known(class, _) => last_part(class.name),
            Self::Foreign(name, _) | Self::Variable(name, _) => last_part(name),
            Self::Literal(code) => return write!(out, "Literal[{code}]"),
            Self::Parameters(items) => return write!(out, "[{}]", list(items, ", ")),
            Self::Union(members) if members.is_empty() => "Never",
            Self::Union(members) => {
                let runs =
                    members.chunk_by(|left, right| left.literal().and(right.literal()).is_some());
                let runs = runs.map(|run| match run {
                    [only] => only.to_string(),
                    _ => format!(
                        "Literal[{}]",
                        run.iter().filter_map(Self::literal).collect::<Vec<_>>().join(", ")
                    ),
                });
                return out.write_str(&runs.collect::<Vec<_>>().join(" | "));
            }
        };
        match self.arguments() {
            [] => out.write_str(name),
            arguments => write!(out, "{name}[{}]", list(arguments, ", ")),
        }
    }
}
