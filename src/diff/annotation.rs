//! Judges a change of type by its direction: an input may widen, and an output may narrow.

use rustc_hash::FxHashSet;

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
        let is_steady = |code: &str| self.impact.is_steady(old.scope, new.scope, code);
        let same_bounds = old
            .parameters
            .iter()
            .map(|own| &own.bound)
            .eq(new.parameters.iter().map(|own| &own.bound));
        old.code == new.code
            && same_bounds
            && new.code.is_none_or(|code| {
                is_steady(code)
                    && new
                        .parameters
                        .iter()
                        .flat_map(|own| &own.bound)
                        .all(|bound| is_steady(bound))
            })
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
        let implied = |side: Annotated<'a, '_>| {
            side.defaults_to_none || defaults_to_none && old.code == new.code
        };
        let (Some(before), Some(after)) = (
            Annotated { defaults_to_none: implied(old), ..old }.read(rules),
            Annotated { defaults_to_none: implied(new), ..new }.read(rules),
        ) else {
            return;
        };
        let is_self =
            |side: &Type| matches!(side, Type::Foreign(name, _) if name.ends_with(".Self"));
        let respells_self = is_self(&after) && matches!(before, Type::Own(..) | Type::Variable(..));
        let verdict = judge(subject, &before, &after, rules).filter(|_| !respells_self);
        let same_text = verdict.is_some()
            && old.code.zip(new.code).is_some_and(|(old, new)| same_code(old, new));
        match verdict {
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

/// The members of `from` that `other` does not spell out.
fn only_in<'a, 't>(from: impl IntoIterator<Item = &'t Type<'a>>, other: &[&Type]) -> Type<'a>
where
    'a: 't,
{
    let spelled: FxHashSet<String> = other.iter().map(ToString::to_string).collect();
    Type::union(from.into_iter().filter(|member| !spelled.contains(&member.to_string())).cloned())
}

/// The literals that `new` adds at any depth, if it differs in nothing else.
fn added_literals<'a>(old: &Type<'a>, new: &Type<'a>) -> Option<Type<'a>> {
    let is_literal = |part: &&Type| matches!(part, Type::Literal(_));
    let [before, after] =
        [old, new].map(|side| side.parts().into_iter().filter(is_literal).collect::<Vec<_>>());
    let blanked = |side: &Type| {
        side.clone()
            .map(&mut |part| if is_literal(&&part) { Type::Ellipsis } else { part })
            .to_string()
    };
    let keeps_all =
        !before.is_empty() && only_in(before.iter().copied(), &after).members().is_empty();
    Some(only_in(after, &before))
        .filter(|added| keeps_all && !added.members().is_empty() && blanked(old) == blanked(new))
}

/// The change from one type to another, or `None` if they mean the same.
pub(super) fn judge<'a>(
    subject: &Subject,
    old: &Type<'a>,
    new: &Type<'a>,
    rules: TypeRules,
) -> Option<Change> {
    let (widens, narrows) = (old.fits(new), new.fits(old));
    if (widens, narrows) == (Fit::Yes, Fit::Yes) {
        return None;
    }
    let [gained, lost] = [(new, old), (old, new)]
        .map(|(from, other)| only_in(from.members(), &Vec::from_iter(other.members())));
    let (only_gains, only_loses) = (lost.members().is_empty(), gained.members().is_empty());
    // New values of an enumeration are expected of a living API.
    let literals = added_literals(old, new);
    let (takes, gives) =
        (rules.direction != Direction::Output, rules.direction != Direction::Input);
    let gives_more = gives && narrows == Fit::No;
    let (kind, difference) = match (widens, narrows) {
        _ if literals.is_some() => (Kind::TypeExtended, literals.as_ref()),
        (Fit::No, Fit::No) => (Kind::TypeReplaced, None),
        (Fit::No, _) if takes && only_loses => (Kind::InputRestricted, Some(&lost)),
        (Fit::No, _) if takes => (Kind::InputNarrowed, None),
        _ if gives_more && only_gains && matches!(gained, Type::None) => {
            (Kind::OutputMadeOptional, None)
        }
        _ if gives_more && only_gains => (Kind::OutputExtended, Some(&gained)),
        _ if gives_more => (Kind::OutputWidened, None),
        (Fit::Yes, _) if only_gains && !only_loses && takes => (Kind::TypeExtended, Some(&gained)),
        (Fit::Yes, Fit::No) => (Kind::InputWidened, None),
        (Fit::No, Fit::Yes) if only_loses && matches!(lost, Type::None) => {
            (Kind::OutputMadeCertain, None)
        }
        (Fit::No, Fit::Yes) => (Kind::OutputNarrowed, None),
        _ => (Kind::TypeChanged, None),
    };
    let is_optional =
        |side: &Type| side.members().iter().any(|member| matches!(member, Type::None));
    let is_long = old.to_string().len().max(new.to_string().len()) > LONGEST_SHOWN;
    let shares_much = !only_gains && !only_loses && lost.members().len() + 1 < old.members().len();
    let [before, after] = [(old, &lost), (new, &gained)].map(|(whole, own)| match () {
        () if is_long && shares_much => format!("… | {own}"),
        // A schema speaks of optional fields, not of unions with `None`.
        () if rules.breaks == Breaks::Runtime && is_optional(old) && is_optional(new) => {
            whole.clone().without_none().to_string()
        }
        () => whole.to_string(),
    });
    let breaks = if kind == Kind::OutputMadeOptional { Breaks::Typing } else { rules.breaks };
    let mut change = subject.change(kind).was(before).now(after).breaking_at(breaks);
    change.details.difference = difference.map(ToString::to_string);
    Some(change)
}
