//! Judges a change of type by its direction: an input may widen, and an output may narrow.

use super::{Breaks, Change, Changes, Comparison, Kind, Subject};
use crate::api::{Fit, Scope, Type};
use crate::python::{TypeParameter, same_code};

/// Longer types are shown by what they gained or lost.
const LONGEST_SHOWN: usize = 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Direction {
    /// Users give the value.
    Input,
    /// Users get the value.
    Output,
    Both,
}

#[derive(Clone, Copy)]
pub struct TypeRules {
    pub direction: Direction,
    /// Where a value of the wrong type fails.
    pub breaks: Breaks,
    /// Strips what a generator wraps its types in.
    pub simplify: for<'a> fn(Type<'a>, Direction) -> Type<'a>,
}

impl TypeRules {
    pub fn plain(direction: Direction) -> Self {
        Self { direction, breaks: Breaks::Typing, simplify: |annotation, _| annotation }
    }
}

/// An annotation, with what is needed to read it.
#[derive(Clone, Copy)]
pub struct Annotated<'a, 'c> {
    pub scope: Scope<'a>,
    pub code: Option<&'c str>,
    pub parameters: &'c [&'c TypeParameter],
    /// `x: int = None` has always accepted `None`.
    pub defaults_to_none: bool,
}

impl<'a, 'c> Annotated<'a, 'c> {
    pub fn new(scope: Scope<'a>, code: Option<&'c str>) -> Self {
        Self { scope, code, parameters: &[], defaults_to_none: false }
    }

    pub fn read(self, rules: TypeRules) -> Option<Type<'a>> {
        let written = Type::read(self.scope, self.code?, self.parameters);
        let full = if self.defaults_to_none { Type::union([written, Type::None]) } else { written };
        Some((rules.simplify)(full, rules.direction))
    }
}

impl<'a> Comparison<'a> {
    pub fn same_annotation(&self, old: Annotated<'a, '_>, new: Annotated<'a, '_>) -> bool {
        let same_bounds = old.parameters.iter().map(|own| &own.bound).eq(new.parameters.iter().map(|own| &own.bound));
        old.code == new.code && same_bounds && (old.code.is_none() || self.impact.is_steady(old.scope, new.scope))
    }

    pub fn annotations(
        &self,
        subject: &Subject<'a>,
        [old, new]: [Annotated<'a, '_>; 2],
        rules: TypeRules,
        out: &mut Changes,
    ) {
        if self.same_annotation(old, new) {
            return;
        }
        match (old.code, new.code) {
            (None, _) => return out.count(Kind::AnnotationsAdded, subject),
            (_, None) => return out.count(Kind::AnnotationsRemoved, subject),
            _ => {}
        }
        // Gaining or losing a default of `None` is reported with the default.
        let defaults_to_none = old.defaults_to_none || new.defaults_to_none && old.code == new.code;
        let implied = |side: Annotated<'a, '_>| side.defaults_to_none || defaults_to_none && old.code == new.code;
        let (Some(before), Some(after)) = (
            Annotated { defaults_to_none: implied(old), ..old }.read(rules),
            Annotated { defaults_to_none: implied(new), ..new }.read(rules),
        ) else {
            return;
        };
        let same_text = old.code.zip(new.code).is_some_and(|(old, new)| same_code(old, new));
        match judge(subject, &before, &after, rules) {
            // The same words that lead somewhere out of sight tell of no change.
            Some(change) if same_text && change.details.old == change.details.new => {}
            Some(mut change) if same_text => {
                // Only an alias can have changed, and all its uses share that cause.
                change.details.alias = new.code.map(str::to_owned);
                out.push(change);
            }
            Some(change) => out.push(change),
            None if old.code != new.code => out.count(Kind::AnnotationsRespelled, subject),
            None => {}
        }
    }
}

/// The change from one type to another, or `None` if they mean the same.
pub(super) fn judge<'a>(subject: &Subject, old: &Type<'a>, new: &Type<'a>, rules: TypeRules) -> Option<Change> {
    let (widens, narrows) = (old.fits(new), new.fits(old));
    let outside = |from: &Type<'a>, of: &Type<'a>| {
        Type::union(from.members().iter().filter(|member| member.fits(of) != Fit::Yes).cloned())
    };
    let (gained, lost) = (outside(new, old), outside(old, new));
    let is_literal = |member: &Type| matches!(member, Type::Literal(_));
    // New values of an enumeration are expected of a living API.
    let gains_literals = gained.members().iter().all(is_literal) && old.members().iter().any(is_literal);
    let (takes, gives) = (rules.direction != Direction::Output, rules.direction != Direction::Input);
    let gives_more = gives && narrows == Fit::No && !gains_literals;
    let kind = match (widens, narrows) {
        (Fit::Yes, Fit::Yes) => return None,
        (Fit::No, Fit::No) if takes || gives_more => Kind::TypeReplaced,
        (Fit::No, _) if takes => Kind::InputNarrowed,
        (Fit::Yes, _) if gives_more && matches!(gained, Type::None) => Kind::OutputMadeOptional,
        _ if gives_more => Kind::OutputWidened,
        (Fit::Yes, _) if new.members().len() > old.members().len() && (takes || gains_literals) => Kind::TypeExtended,
        (Fit::Yes, Fit::No) => Kind::InputWidened,
        (Fit::No, Fit::Yes) => Kind::OutputNarrowed,
        _ => Kind::TypeChanged,
    };
    let (mut before, mut after) = (old.to_string(), new.to_string());
    if kind == Kind::TypeExtended {
        after = gained.to_string();
    } else if before.len().max(after.len()) > LONGEST_SHOWN {
        let shorten = |whole: &Type, part: &Type| match (part.members().len(), whole.members().len()) {
            (0, _) => "…".to_owned(),
            (shown, all) if shown < all => format!("… | {part}"),
            _ => part.to_string(),
        };
        if !gained.members().is_empty() || lost.members().len() < old.members().len() {
            (before, after) = (shorten(old, &lost), shorten(new, &gained));
        }
    } else if [old, new].iter().all(|side| side.members().iter().any(|member| matches!(member, Type::None)))
        && rules.breaks == Breaks::Runtime
    {
        (before, after) = (old.clone().without_none().to_string(), new.clone().without_none().to_string());
    }
    let breaks = if kind == Kind::OutputMadeOptional { Breaks::Typing } else { rules.breaks };
    Some(subject.change(kind).was(before).now(after).breaking_at(breaks))
}
