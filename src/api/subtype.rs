//! Decides whether every value of one type is also a value of another.

use rustc_hash::FxHashSet;

use super::stdlib::{self, KnownClass};
use super::{Definition, Side, Type};
use crate::python::{is_dunder, last_part};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    No,
    /// It cannot be decided from this package alone.
    Maybe,
    Yes,
}

impl From<bool> for Fit {
    fn from(fits: bool) -> Self {
        if fits { Self::Yes } else { Self::No }
    }
}

fn all(fits: impl Iterator<Item = Fit>) -> Fit {
    fits.min().unwrap_or(Fit::Yes)
}

impl Type<'_> {
    pub fn fits(&self, wider: &Self) -> Fit {
        use Type::{Any, Foreign, Known, Literal, Own, Parameters, Union, Variable};
        match (self, wider) {
            // Enumerations run to thousands of literals, which must not be tried each against each.
            (Union(members), Union(others)) => {
                let literals: FxHashSet<&str> = others.iter().filter_map(Self::literal).collect();
                let classes = Union(
                    others.iter().filter(|other| other.literal().is_none()).cloned().collect(),
                );
                all(members.iter().map(|member| match member.literal() {
                    Some(code) if literals.contains(code) => Fit::Yes,
                    Some(_) => member.fits(&classes),
                    None => member.fits(wider),
                }))
            }
            (Union(members), _) => all(members.iter().map(|member| member.fits(wider))),
            (_, Any)
            | (Type::None, Type::None)
            | (Type::Ellipsis | Parameters(_), Type::Ellipsis) => Fit::Yes,
            _ if wider.is_known("object") => Fit::Yes,
            (Variable(_, bound), Variable(_, other)) => bound.fits(other),
            (_, Union(members)) => self.fits_one_of(members),
            (Variable(_, bound), _) => bound.fits(wider),
            (_, Variable(_, bound)) => self.fits(bound).min(Fit::Maybe),
            (Any | Type::Ellipsis, _) => Fit::Maybe,
            (Parameters(own), Parameters(other)) if own.len() == other.len() => {
                all(own.iter().zip(other).map(|(own, other)| other.fits(own)))
            }
            (Literal(own), Literal(other)) => (own == other).into(),
            (Literal(code), _) => {
                literal_class(code).map_or(Fit::Maybe, |class| Known(class, Vec::new()).fits(wider))
            }
            (Type::None, Own(other, _))
                if is_structural(*other)
                    && other.class().is_some_and(|own| {
                        own.class.members.keys().all(|name| is_dunder(name) && name != "__call__")
                    }) =>
            {
                Fit::Maybe
            }
            (Known(..), _)
                if self.is_known("type") && wider.is_known("collections.abc.Callable") =>
            {
                Fit::Maybe
            }
            (Type::None, _) => wider.is_known("collections.abc.Hashable").into(),
            (_, Type::None) => Fit::No,
            (Foreign(..), _) | (_, Foreign(..)) if self.name() == wider.name() => {
                unknown_variance(self, wider)
            }
            (Foreign(..), _) | (_, Foreign(..)) => Fit::Maybe,
            (Known(own, _), Known(other, _)) => self.fits_known(*own, *other, wider.arguments()),
            (Own(own, _), Own(other, _)) if is_same_class(*own, *other) => {
                unknown_variance(self, wider)
            }
            (Own(own, _), Own(..) | Known(..)) => inherits(*own, wider),
            (Known(..), Own(other, _)) if is_structural(*other) => Fit::Maybe,
            _ => Fit::No,
        }
    }

    fn literal(&self) -> Option<&str> {
        if let Self::Literal(code) = self { Some(code) } else { None }
    }

    fn name(&self) -> &str {
        match self {
            Self::Own(class, _) => class.name,
            Self::Known(class, _) => last_part(class.name),
            Self::Foreign(name, _) => last_part(name),
            _ => "",
        }
    }

    fn fits_one_of(&self, members: &[Self]) -> Fit {
        let has = |code: &str| members.iter().any(|member| member.literal() == Some(code));
        let mut best = Fit::from(self.is_known("bool") && has("True") && has("False"));
        for member in members {
            best = best.max(self.fits(member));
            if best == Fit::Yes {
                return best;
            }
        }
        if let Self::Variable(_, bound) = self {
            bound.fits(&Self::Union(members.to_vec())).max(best)
        } else {
            best
        }
    }

    fn fits_known(&self, own: KnownClass, wider: KnownClass, expected: &[Self]) -> Fit {
        let promoted = matches!(
            (own.name, wider.name),
            ("int" | "bool", "float" | "complex") | ("float", "complex")
        );
        if !promoted && !own.is_a(wider.name) {
            return Fit::No;
        }
        if expected.iter().all(|argument| matches!(argument, Self::Any | Self::Ellipsis)) {
            return Fit::Yes;
        }
        let given = match (own.name, self.arguments()) {
            ("str", _) => vec![self.clone()],
            (_, []) => return Fit::Maybe,
            ("tuple", items) if wider.name == "tuple" => return fits_tuple(items, expected),
            ("tuple", items) => vec![Self::union(
                items.iter().filter(|item| !matches!(item, Self::Ellipsis)).cloned(),
            )],
            ("collections.abc.Coroutine", [.., result]) if own != wider => vec![result.clone()],
            (_, items) => items.to_vec(),
        };
        let is_mutable = ["Sequence", "Mapping", "Set"]
            .iter()
            .any(|kind| wider.is_a(&format!("collections.abc.Mutable{kind}")));
        all(given.iter().zip(expected).enumerate().map(|(index, (given, expected))| {
            let is_sent = index == 1 && wider.name.ends_with("Generator");
            match () {
                () if is_sent => expected.fits(given).max(Fit::Maybe),
                () if is_mutable => {
                    let (there, back) = both_ways(given, expected);
                    there.min(back)
                }
                () => given.fits(expected),
            }
        }))
    }
}

/// Asking both ways doubles the work at each level, so deep types are only told equal or not.
fn both_ways<'a>(left: &Type<'a>, right: &Type<'a>) -> (Fit, Fit) {
    fn depth(annotation: &Type) -> usize {
        1 + annotation.arguments().iter().map(depth).max().unwrap_or(0)
    }
    const DEEPEST: usize = 8;
    match depth(left).min(depth(right)) {
        ..=DEEPEST => (left.fits(right), right.fits(left)),
        _ if left.to_string() == right.to_string() => (Fit::Yes, Fit::Yes),
        _ => (Fit::Maybe, Fit::Maybe),
    }
}

fn fits_tuple<'a>(given: &[Type<'a>], expected: &[Type<'a>]) -> Fit {
    match (given, expected) {
        (_, [each, Type::Ellipsis]) => all(given
            .iter()
            .filter(|item| !matches!(item, Type::Ellipsis))
            .map(|item| item.fits(each))),
        ([Type::Any, Type::Ellipsis], _) => Fit::Maybe,
        ([_, Type::Ellipsis], _) => Fit::No,
        _ if given.len() == expected.len() => {
            all(given.iter().zip(expected).map(|(given, expected)| given.fits(expected)))
        }
        _ => Fit::No,
    }
}

/// Two uses of one generic class, whose variance we do not read.
fn unknown_variance<'a>(own: &Type<'a>, wider: &Type<'a>) -> Fit {
    let pairs = own.arguments().iter().zip(wider.arguments());
    let each = pairs.map(|(own, other)| match both_ways(own, other) {
        (there, back) if there == back => there,
        _ => Fit::Maybe,
    });
    if own.arguments().len() < wider.arguments().len() { Fit::Maybe } else { all(each) }
}

fn literal_class(code: &str) -> Option<KnownClass> {
    stdlib::find(match code.as_bytes() {
        b"True" | b"False" => "bool",
        [b'"', ..] => "str",
        [b'b', b'"' | b'\'', ..] => "bytes",
        [b'0'..=b'9' | b'-', ..] => "int",
        _ => return None,
    })
}

/// Whether two definitions are one class, wherever the new version keeps it.
pub fn is_same_class<'a>(left: Definition<'a>, right: Definition<'a>) -> bool {
    left.identity() == right.identity()
        || match (left.on(Side::New), right.on(Side::New)) {
            (Some(left), Some(right)) => left.identity() == right.identity(),
            _ => left.name == right.name,
        }
}

fn is_structural(class: Definition) -> bool {
    class
        .class()
        .is_none_or(|own| own.has_base("typing.Protocol") || own.view().is_a("typing.TypedDict"))
}

fn inherits<'a>(class: Definition<'a>, wider: &Type<'a>) -> Fit {
    let current = class.on(Side::New);
    let Some(view) = current.unwrap_or(class).class().map(super::OwnClass::view) else {
        return Fit::Maybe;
    };
    let (found, may_fit) = match wider {
        Type::Own(base, _) => {
            // A class that is gone was most likely renamed, which is reported where it happened.
            let renamed = current.is_none() || base.on(Side::New).is_none();
            (
                view.own_classes().any(|own| is_same_class(own.definition, *base)),
                renamed || is_structural(*base),
            )
        }
        Type::Known(base, _) => {
            let is_protocol = base.name.contains("abc.")
                && !["Sequence", "Mapping", "Set"].iter().any(|kind| base.name.ends_with(kind));
            let is_dict = base.name == "dict" && view.is_a("typing.TypedDict");
            (
                view.is_a(base.name),
                is_protocol
                    || is_dict
                    || base.name.starts_with("contextlib")
                    || base.name == "os.PathLike",
            )
        }
        _ => (false, true),
    };
    let is_scalar = matches!(wider.name(), "str" | "int" | "float" | "bool" | "bytes" | "list");
    match found {
        true if wider.arguments().is_empty() => Fit::Yes,
        false
            if !may_fit
                && (is_scalar
                    || view.unknown_base().is_none()
                    || matches!(wider, Type::Own(..))) =>
        {
            Fit::No
        }
        _ => Fit::Maybe,
    }
}
