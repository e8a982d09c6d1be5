//! Which facts the notes list, and which they only count. The JSON and `--full` have them all.

use crate::change::{Breaks, Category, Fact, Kind, Trait};
use crate::python::Expr;

/// Why the notes only count a fact.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Minor {
    IncidentalAddition,
    IncidentalChange,
    Annotation,
}

pub fn why_counted(fact: &Fact) -> Option<Minor> {
    let is_about_types = fact.kind.is(Trait::Retyping)
        || matches!(fact.kind, Kind::OutputMadeCertain | Kind::OverloadAdded);
    // A new value of an enumeration is a feature.
    let gains_values = fact
        .payload
        .retyping()
        .and_then(|types| types.difference.as_deref())
        .is_some_and(|gained| gained.starts_with("Literal["));
    // The settings have moved it, so someone cares.
    let is_in_place = fact.is_in_own_category();
    match fact.category {
        _ if !is_in_place || fact.is_of_schema || !fact.uses.is_empty() => None,
        Category::Breaking => {
            (fact.breaks == Some(Breaks::Typing) && fact.is_incidental).then_some(Minor::Annotation)
        }
        Category::Added | Category::Changed
            if is_about_types && (!gains_values || fact.is_incidental) =>
        {
            Some(Minor::Annotation)
        }
        _ if matches!(fact.kind, Kind::ChangeNoted | Kind::AdditionNoted | Kind::LimitReached) => {
            None
        }
        Category::Added => fact.is_incidental.then_some(Minor::IncidentalAddition),
        // These may well be breaks.
        _ if matches!(
            fact.kind,
            Kind::RemovalUnconfirmed | Kind::SignatureChanged | Kind::NameUnexported
        ) =>
        {
            None
        }
        Category::Changed => {
            (fact.is_incidental || is_computed_value(fact)).then_some(Minor::IncidentalChange)
        }
        _ => None,
    }
}

/// A new call, or a value too long to show, tells a reader nothing.
fn is_computed_value(fact: &Fact) -> bool {
    let is_call = |code: &str| Expr::parse(code).called().is_some();
    fact.kind == Kind::ValueRevised
        || fact.kind == Kind::ValueChanged
            && fact.payload.sides().iter().flatten().all(|side| is_call(&side.text))
}

pub(super) fn is_listed(fact: &Fact) -> bool {
    fact.category.is_news() && why_counted(fact).is_none()
}

/// A new module or base class is as prominent as the best that it brings.
pub(super) fn raise_leaders(facts: &mut [Fact]) {
    let advertised = facts.iter().filter(|fact| !fact.is_incidental && fact.category.is_news());
    let leaders: rustc_hash::FxHashSet<_> =
        advertised.filter_map(|fact| Some(fact.link?.target())).collect();
    for fact in facts.iter_mut().filter(|fact| leaders.contains(&fact.id)) {
        fact.is_incidental = false;
    }
}
