//! Decides whether every value of one type is also a value of another.

use rustc_hash::FxHashSet;

use super::stdlib::{self, KnownClass};
use super::{Api, Definition, Type};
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

impl<'a> Api<'a> {
    /// Classes of another version count as what they are in this one.
    pub fn fits(self, given: &Type<'a>, wider: &Type<'a>) -> Fit {
        use Type::{Any, Defined, Foreign, Known, Literal, Parameters, Union, Variable};
        match (given, wider) {
            // Enumerations run to thousands of literals, which must not be tried each against each.
            (Union(members), Union(others)) => {
                let spelled: FxHashSet<&Type> = others.iter().collect();
                let classes = Union(
                    others.iter().filter(|other| other.literal().is_none()).cloned().collect(),
                );
                all(members.iter().map(|member| match member.literal() {
                    _ if spelled.contains(member) => Fit::Yes,
                    Some(_) => self.fits(member, &classes),
                    None => self.fits(member, wider),
                }))
            }
            (Union(members), _) => all(members.iter().map(|member| self.fits(member, wider))),
            (_, Any)
            | (Type::None, Type::None)
            | (Type::Ellipsis | Parameters(_), Type::Ellipsis) => Fit::Yes,
            _ if wider.is_known("object") => Fit::Yes,
            (Variable(_, bound), Variable(_, other)) => self.fits(bound, other),
            (_, Union(members)) => self.fits_one_of(given, members),
            (Variable(_, bound), _) => self.fits(bound, wider),
            (_, Variable(_, bound)) => self.fits(given, bound).min(Fit::Maybe),
            (Any | Type::Ellipsis, _) => Fit::Maybe,
            (Parameters(ours), Parameters(other)) if ours.len() == other.len() => {
                all(ours.iter().zip(other).map(|(ours, other)| self.fits(other, ours)))
            }
            (Literal(ours), Literal(other)) => (ours == other).into(),
            (Literal(code), _) => literal_class(code)
                .map_or(Fit::Maybe, |class| self.fits(&Known(class, Vec::new()), wider)),
            (Type::None, Defined(other, _))
                if is_structural(*other)
                    && other.class().is_some_and(|defined| {
                        defined
                            .class
                            .members
                            .keys()
                            .all(|name| is_dunder(name) && name != "__call__")
                    }) =>
            {
                Fit::Maybe
            }
            (Known(..), _)
                if given.is_known("type") && wider.is_known("collections.abc.Callable") =>
            {
                Fit::Maybe
            }
            (Type::None, _) => wider.is_known("collections.abc.Hashable").into(),
            (_, Type::None) => Fit::No,
            (Foreign(..), _) | (_, Foreign(..)) if given.name() == wider.name() => {
                self.unknown_variance(given, wider)
            }
            (Foreign(..), _) | (_, Foreign(..)) => Fit::Maybe,
            (Known(ours, _), Known(other, _)) => {
                self.fits_known(given, *ours, *other, wider.arguments())
            }
            (Defined(ours, _), Defined(other, _)) if self.is_same_class(*ours, *other) => {
                self.unknown_variance(given, wider)
            }
            (Defined(ours, _), Defined(..) | Known(..)) => self.inherits(*ours, wider),
            (Known(..), Defined(other, _)) if is_structural(*other) => Fit::Maybe,
            _ => Fit::No,
        }
    }

    fn fits_one_of(self, given: &Type<'a>, members: &[Type<'a>]) -> Fit {
        let has = |code: &str| members.iter().any(|member| member.literal() == Some(code));
        let mut best = Fit::from(given.is_known("bool") && has("True") && has("False"));
        for member in members {
            best = best.max(self.fits(given, member));
            if best == Fit::Yes {
                return best;
            }
        }
        if let Type::Variable(_, bound) = given {
            self.fits(bound, &Type::Union(members.to_vec())).max(best)
        } else {
            best
        }
    }

    fn fits_known(
        self,
        given: &Type<'a>,
        class: KnownClass,
        wider: KnownClass,
        expected: &[Type<'a>],
    ) -> Fit {
        let promoted = matches!(
            (class.name, wider.name),
            ("int" | "bool", "float" | "complex") | ("float", "complex")
        );
        if !promoted && !class.is_a(wider.name) {
            return Fit::No;
        }
        if expected.iter().all(|argument| matches!(argument, Type::Any | Type::Ellipsis)) {
            return Fit::Yes;
        }
        let given = match (class.name, given.arguments()) {
            ("str", _) => vec![given.clone()],
            (_, []) => return Fit::Maybe,
            ("tuple", items) if wider.name == "tuple" => return self.fits_tuple(items, expected),
            ("tuple", items) => vec![Type::union(
                items.iter().filter(|item| !matches!(item, Type::Ellipsis)).cloned(),
            )],
            ("collections.abc.Coroutine", [.., result]) if class != wider => vec![result.clone()],
            (_, items) => items.to_vec(),
        };
        let is_mutable = ["Sequence", "Mapping", "Set"]
            .iter()
            .any(|kind| wider.is_a(&format!("collections.abc.Mutable{kind}")));
        all(given.iter().zip(expected).enumerate().map(|(index, (given, expected))| {
            let is_sent = index == 1 && wider.name.ends_with("Generator");
            match () {
                () if is_sent => self.fits(expected, given).max(Fit::Maybe),
                () if is_mutable => {
                    let (there, back) = self.both_ways(given, expected);
                    there.min(back)
                }
                () => self.fits(given, expected),
            }
        }))
    }

    /// Whether no value is of both types. Only classes that cannot share a subclass show that.
    pub fn are_disjoint(self, left: &Type<'a>, right: &Type<'a>) -> bool {
        const CONCRETE: &[&str] =
            &["bool", "bytes", "dict", "float", "frozenset", "int", "list", "set", "str", "tuple"];
        let bare = |member: &Type<'a>| match member {
            Type::None => Some(Type::None),
            Type::Literal(code) => Some(Type::Known(literal_class(code)?, Vec::new())),
            Type::Known(class, _) if CONCRETE.contains(&class.name) => {
                Some(Type::Known(*class, Vec::new()))
            }
            Type::Defined(class, _) => {
                let is_plain = class
                    .class()?
                    .view()
                    .lineage
                    .iter()
                    .all(|ancestor| ancestor.defined().is_some() || ancestor.is_marker());
                (is_plain && !is_structural(*class)).then(|| Type::Defined(*class, Vec::new()))
            }
            _ => None,
        };
        let [Some(left), Some(right)] = [left, right]
            .map(|side| side.members().iter().map(bare).collect::<Option<FxHashSet<_>>>())
        else {
            return false;
        };
        let are_apart = |one: &Type<'a>, other: &Type<'a>| {
            // Two classes of the package may stand in for each other.
            !matches!((one, other), (Type::Defined(..), Type::Defined(..)))
                && self.fits(one, other).max(self.fits(other, one)) == Fit::No
        };
        left.iter().all(|one| right.iter().all(|other| are_apart(one, other)))
    }

    /// Asking both ways doubles the work at each level, so deep types are only told equal or not.
    fn both_ways(self, left: &Type<'a>, right: &Type<'a>) -> (Fit, Fit) {
        fn depth(annotation: &Type) -> usize {
            1 + annotation.arguments().iter().map(depth).max().unwrap_or(0)
        }
        const DEEPEST: usize = 8;
        match depth(left).min(depth(right)) {
            ..=DEEPEST => (self.fits(left, right), self.fits(right, left)),
            _ if left == right => (Fit::Yes, Fit::Yes),
            _ => (Fit::Maybe, Fit::Maybe),
        }
    }

    fn fits_tuple(self, given: &[Type<'a>], expected: &[Type<'a>]) -> Fit {
        match (given, expected) {
            (_, [each, Type::Ellipsis]) => all(given
                .iter()
                .filter(|item| !matches!(item, Type::Ellipsis))
                .map(|item| self.fits(item, each))),
            ([Type::Any, Type::Ellipsis], _) => Fit::Maybe,
            ([_, Type::Ellipsis], _) => Fit::No,
            _ if given.len() == expected.len() => {
                all(given.iter().zip(expected).map(|(given, expected)| self.fits(given, expected)))
            }
            _ => Fit::No,
        }
    }

    /// Two uses of one generic class, whose variance we do not read.
    fn unknown_variance(self, ours: &Type<'a>, wider: &Type<'a>) -> Fit {
        let pairs = ours.arguments().iter().zip(wider.arguments());
        let each = pairs.map(|(ours, other)| match self.both_ways(ours, other) {
            (there, back) if there == back => there,
            _ => Fit::Maybe,
        });
        // Arguments that are left out are `Any`.
        let mut left_out = wider.arguments().iter().skip(ours.arguments().len());
        if left_out.all(|argument| *argument == Type::Any) { all(each) } else { Fit::Maybe }
    }

    /// Whether two definitions are one class, wherever the new version keeps it.
    pub fn is_same_class(self, left: Definition<'a>, right: Definition<'a>) -> bool {
        left.identity() == right.identity()
            || match (self.counterpart(left), self.counterpart(right)) {
                (Some(left), Some(right)) => left.identity() == right.identity(),
                _ => left.name == right.name,
            }
    }

    fn inherits(self, class: Definition<'a>, wider: &Type<'a>) -> Fit {
        let current = self.counterpart(class);
        let Some(view) = current.unwrap_or(class).class().map(super::DefinedClass::view) else {
            return Fit::Maybe;
        };
        let (found, may_fit) = match wider {
            Type::Defined(base, _) => {
                // A class that is gone was most likely renamed, which is reported where it happened.
                let renamed = current.is_none() || self.counterpart(*base).is_none();
                (
                    view.defined_classes()
                        .any(|ancestor| self.is_same_class(ancestor.definition, *base)),
                    renamed || is_structural(*base),
                )
            }
            Type::Known(base, _) => {
                let is_dict = base.name == "dict" && view.is_a("typing.TypedDict");
                (view.is_a(base.name), base.is_structural() || is_dict)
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
                        || matches!(wider, Type::Defined(..))) =>
            {
                Fit::No
            }
            _ => Fit::Maybe,
        }
    }
}

impl Type<'_> {
    pub fn literal(&self) -> Option<&str> {
        if let Self::Literal(code) = self { Some(code) } else { None }
    }

    fn name(&self) -> &str {
        match self {
            Self::Defined(class, _) => class.name,
            Self::Known(class, _) => last_part(class.name),
            Self::Foreign(name, _) => last_part(name),
            _ => "",
        }
    }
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

fn is_structural(class: Definition) -> bool {
    class.class().is_none_or(|defined| {
        defined.has_base("typing.Protocol") || defined.view().is_a("typing.TypedDict")
    })
}
