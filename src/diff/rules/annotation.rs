//! Judges a change of type by its direction: an input may widen, and an output may narrow.

use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_128;

use crate::api::{Api, Fit, Pair, Scope, Type};
use crate::change::{Breaks, Fact, Kind, Payload, Retyping};
use crate::diff::remembered::TypeUse;
use crate::diff::{Comparison, Findings, Subject};
use crate::python::{TypeParameter, same_code};

/// Longer types are shown by what they gained or lost.
const LONGEST_SHOWN: usize = 60;
/// Not even the JSON repeats a longer union for each of its uses.
const LONGEST_KEPT: usize = 1000;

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
    pub variables: &'c [&'c TypeParameter],
    /// `x: int = None` has always accepted `None`.
    pub defaults_to_none: bool,
}

impl<'a, 'c> Annotated<'a, 'c> {
    pub fn new(scope: Scope<'a>, code: Option<&'c str>) -> Self {
        Self { scope, code, variables: &[], defaults_to_none: false }
    }

    pub fn read(self, rules: TypeRules) -> Option<Type<'a>> {
        let written = Type::read(self.scope, self.code?, self.variables);
        let full = if self.defaults_to_none { Type::union([written, Type::None]) } else { written };
        Some((rules.simplify)(full, rules.direction))
    }
}

pub(super) fn is_same<'a>(comparison: &Comparison<'a>, sides: Pair<Annotated<'a, '_>>) -> bool {
    let scopes = sides.map(|side| side.scope);
    let bounds = sides.map(|side| side.variables.iter().map(|variable| variable.bound.as_deref()));
    let means_the_same = |code| comparison.means_the_same(scopes, code);
    sides.old.code == sides.new.code
        && bounds.old.eq(bounds.new.clone())
        && sides.new.code.is_none_or(|code| bounds.new.flatten().chain([code]).all(means_the_same))
}

pub(super) fn compare<'a>(
    comparison: &Comparison<'a>,
    subject: &Subject<'a>,
    mut sides: Pair<Annotated<'a, '_>>,
    rules: TypeRules,
) -> Findings {
    let codes = match sides.map(|side| side.code).both() {
        _ if is_same(comparison, sides) => return Findings::default(),
        [Some(old), Some(new)] => Pair { old, new },
        [None, _] => return Findings::counting(Kind::AnnotationsAdded, subject),
        [_, None] => return Findings::counting(Kind::AnnotationsRemoved, subject),
    };
    // Gaining or losing a default of `None` is reported with the default.
    if !codes.differs() && (sides.old.defaults_to_none || sides.new.defaults_to_none) {
        sides = sides.map(|side| Annotated { defaults_to_none: true, ..side });
    }
    let judge = || match judge_sides(comparison, sides, rules) {
        Some(verdict) if same_code(codes.old, codes.new) => through_alias(verdict, codes.new),
        verdict => verdict,
    };
    let has_variables = sides.both().iter().any(|side| !side.variables.is_empty());
    let verdict = if has_variables {
        judge()
    } else {
        let key = TypeUse {
            files: sides.map(|side| side.scope.file),
            codes: codes.map(|code| xxh3_128(code.as_bytes())),
            defaults_to_none: sides.map(|side| side.defaults_to_none),
            direction: rules.direction,
            breaks: rules.breaks,
        };
        comparison.remembered.type_verdicts.get(key, judge)
    };
    match verdict {
        Some(verdict) => fact(subject, verdict, rules).into(),
        None if codes.differs() => Findings::counting(Kind::AnnotationsRespelled, subject),
        None => Findings::default(),
    }
}

/// How one type became another.
type Verdict = (Kind, Retyping);

fn judge_sides<'a>(
    comparison: &Comparison<'a>,
    sides: Pair<Annotated<'a, '_>>,
    rules: TypeRules,
) -> Option<Verdict> {
    let Pair { old, new } = sides.try_map(|side| side.read(rules))?;
    let types = Pair { old: comparison.with_new_names(old), new };
    let respells_self = matches!(&types.new, Type::Foreign(name, _) if name.ends_with(".Self"))
        && matches!(types.old, Type::Defined(..) | Type::Variable(..));
    judge(comparison.apis.new, types.as_ref(), rules).filter(|_| !respells_self)
}

pub(super) fn fact(subject: &Subject, (kind, types): Verdict, rules: TypeRules) -> Fact {
    let breaks = if kind == Kind::OutputMadeOptional { Breaks::Typing } else { rules.breaks };
    subject.fact(kind).with(Payload::Retyped(Box::new(types))).breaking_at(breaks)
}

/// The verdict on an annotation whose text is the same, so that only an alias can have changed.
/// The same words that lead somewhere out of sight tell of no change.
pub(super) fn through_alias((kind, mut types): Verdict, code: &str) -> Option<Verdict> {
    types.through_alias = Some(code.to_owned());
    (types.old != types.new).then_some((kind, types))
}

/// The members of `from` that `other` lacks. A class that only moved is not among them.
fn only_in<'a>(api: Api<'a>, from: &[&Type<'a>], other: &[&Type<'a>]) -> Type<'a> {
    let [from_set, other_set] =
        [from, other].map(|side| side.iter().copied().collect::<FxHashSet<_>>());
    let unmatched = other.iter().filter(|member| !from_set.contains(**member));
    let namesakes: FxHashMap<String, &Type> =
        unmatched.map(|member| (member.to_string(), *member)).collect();
    let has_moved = |member: &Type<'a>| {
        namesakes
            .get(&member.to_string())
            .is_some_and(|namesake| api.fits(member, namesake) != Fit::No)
    };
    let missing = from.iter().filter(|member| !other_set.contains(**member) && !has_moved(member));
    Type::union(missing.map(|member| (*member).clone()))
}

/// The literals that `new` adds at any depth, if it differs in nothing else.
fn added_literals<'a>(api: Api<'a>, old: &Type<'a>, new: &Type<'a>) -> Option<Type<'a>> {
    let is_literal = |part: &&Type| matches!(part, Type::Literal(_));
    let [before, after] =
        [old, new].map(|side| side.parts().into_iter().filter(is_literal).collect::<Vec<_>>());
    let blanked = |side: &Type| {
        side.clone()
            .map(&mut |part| if is_literal(&&part) { Type::Ellipsis } else { part })
            .to_string()
    };
    let keeps_all = !before.is_empty() && only_in(api, &before, &after).members().is_empty();
    Some(only_in(api, &after, &before))
        .filter(|added| keeps_all && !added.members().is_empty() && blanked(old) == blanked(new))
}

/// The change from one type to another, or `None` if they mean the same.
pub(super) fn judge<'a>(
    api: Api<'a>,
    Pair { old, new }: Pair<&Type<'a>>,
    rules: TypeRules,
) -> Option<Verdict> {
    let (widens, narrows) = (api.fits(old, new), api.fits(new, old));
    // New values of an enumeration are expected of a living API, even one that takes any `str` too.
    let literals = added_literals(api, old, new);
    if (widens, narrows) == (Fit::Yes, Fit::Yes) && literals.is_none() {
        return None;
    }
    let [gained, lost] = [(new, old), (old, new)].map(|(from, other)| {
        only_in(api, &Vec::from_iter(from.members()), &Vec::from_iter(other.members()))
    });
    let (only_gains, only_loses) = (lost.members().is_empty(), gained.members().is_empty());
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
    let [before, after] = shown(Pair { old, new }, Pair { old: &lost, new: &gained }, rules).both();
    let difference = difference.map(ToString::to_string);
    let are_disjoint = kind == Kind::TypeReplaced && api.are_disjoint(old, new);
    let Pair { old: lost, new: gained } = innermost_difference(api, Pair { old, new });
    let through_alias = None;
    Some((
        kind,
        Retyping { old: before, new: after, difference, gained, lost, are_disjoint, through_alias },
    ))
}

/// Two types as the notes show them. Long ones are cut down to what each has `alone`.
fn shown(types: Pair<&Type>, alone: Pair<&Type>, rules: TypeRules) -> Pair<String> {
    let whole = types.map(ToString::to_string);
    let length = whole.old.len().max(whole.new.len());
    let is_one_sided = alone.both().iter().any(|side| side.members().is_empty());
    let shares_much = !is_one_sided && alone.old.members().len() + 1 < types.old.members().len();
    if length > LONGEST_KEPT && is_one_sided || length > LONGEST_SHOWN && shares_much {
        return alone.map(|side| {
            if side.members().is_empty() { "…".to_owned() } else { format!("… | {side}") }
        });
    }
    // A schema speaks of optional fields, not of unions with `None`.
    let is_optional =
        |side: &&Type| side.members().iter().any(|member| matches!(member, Type::None));
    if rules.breaks == Breaks::Runtime && types.both().iter().all(is_optional) {
        return types.map(|side| side.clone().without_none().to_string());
    }
    whole
}

/// What only each type has, inside the lists and unions that both share.
fn innermost_difference<'a>(api: Api<'a>, types: Pair<&Type<'a>>) -> Pair<Option<String>> {
    let members = types.map(|side| Vec::from_iter(side.members()));
    let alone = members
        .as_ref()
        .zip(members.as_ref().swapped())
        .map(|(from, other)| only_in(api, from, other));
    if let (Type::Known(old, before), Type::Known(new, after)) = (&alone.old, &alone.new)
        && (old.name, before.len()) == (new.name, after.len())
        && let [(old, new)] =
            before.iter().zip(after).filter(|(old, new)| old != new).collect::<Vec<_>>()[..]
    {
        return innermost_difference(api, Pair { old, new });
    }
    alone.map(|alone| (!alone.members().is_empty()).then(|| alone.to_string()))
}
