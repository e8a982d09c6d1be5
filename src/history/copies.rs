//! Finds the units that are one piece of work: the commits of a rebased series, and backports.

use rustc_hash::{FxHashMap, FxHashSet};

use super::log::Commit;
use super::{Title, Unit, numbers_in};

/// As long as git's shortest ids.
const ID_DIGITS: usize = 7;

/// What a backport has in common with its source.
#[derive(PartialEq, Eq, Hash)]
enum Mark {
    Commit(String),
    Request(u64),
    /// Equal words are no proof, so they count only with the same author.
    Words {
        title: String,
        author: String,
    },
}

fn marks(unit: &Unit) -> Vec<Mark> {
    let ids = [unit.id.as_str()].into_iter().chain(Commit::sources(&unit.text));
    let mut marks: Vec<Mark> =
        ids.filter_map(|id| Some(Mark::Commit(id.get(..ID_DIGITS)?.to_owned()))).collect();
    marks.extend(unit.request.map(|request| Mark::Request(request.number)));
    // A backport's subject keeps the number of its source, before its own.
    let subject = unit.subject();
    if subject.to_lowercase().contains("backport")
        || subject.starts_with('[') && subject.contains(") (#")
    {
        marks.extend(numbers_in(subject).map(Mark::Request));
    }
    if says_much(&unit.title) {
        marks.push(Mark::Words {
            title: unit.title.words.to_lowercase(),
            author: unit.author.clone(),
        });
    }
    marks
}

fn says_much(title: &Title) -> bool {
    !title.is_vague() && title.words.split(' ').count() > 2
}

/// Joins the units that belong together, and drops those that the last release had as `released`.
pub(super) fn join(units: Vec<Unit>, released: &[Commit]) -> Vec<Unit> {
    let released = released.iter().map(|commit| Unit::new(commit, &[]));
    let released: FxHashSet<Mark> = released.flat_map(|unit| marks(&unit)).collect();
    let (mut joined, mut places) = (Vec::<Unit>::new(), FxHashMap::default());
    for unit in units {
        let marks = marks(&unit);
        if marks.iter().any(|mark| released.contains(mark)) {
            continue;
        }
        let finishes_last = joined.last().is_some_and(|last| {
            let is_lone = unit.request.is_none() && last.request.is_none();
            is_lone
                && last.author == unit.author
                && (unit.title.is_afterthought() || last.title.is_afterthought())
        });
        let original = marks.iter().find_map(|mark| places.get(mark).copied());
        let place = original.or(finishes_last.then(|| joined.len() - 1)).unwrap_or(joined.len());
        places.extend(marks.into_iter().map(|mark| (mark, place)));
        match joined.get_mut(place) {
            Some(first) => first.absorb(unit),
            None => joined.push(unit),
        }
    }
    joined
}
