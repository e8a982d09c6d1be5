//! Pairs the public names of both versions, and gathers the spellings of each definition.

use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Comparison;
use super::spelling::{Spelling, Standing};
use crate::api::{Definition, Identity, Pair, Side, Target};
use crate::change::{ApiPath, Noun};
use crate::diff::Subject;
use crate::python::Form;

/// A definition that both versions offer, and that a change may have reached.
pub struct Kept<'a> {
    pub subject: Subject<'a>,
    pub targets: Pair<Target<'a>>,
    /// Users get its instances, but have no name to call or extend it by.
    pub is_unnamed: bool,
}

/// Spellings that only one version has.
pub struct Unpaired<'a> {
    pub subject: Subject<'a>,
    pub target: Target<'a>,
    /// The best spelling that the other version has for the same definition.
    pub elsewhere: Option<ApiPath>,
    /// What a module's `__getattr__` warned of it.
    pub deprecation: Option<&'a str>,
}

impl<'a> Unpaired<'a> {
    pub fn definition(&self) -> Option<Definition<'a>> {
        self.target.definition()
    }
}

#[derive(Default)]
pub struct Pairing<'a> {
    pub kept: Vec<Kept<'a>>,
    pub added: Vec<Unpaired<'a>>,
    pub removed: Vec<Unpaired<'a>>,
    /// Spellings that are still there but changed their standing.
    pub(in crate::diff) restated: Vec<(Subject<'a>, Standing<'a>)>,
    /// The definitions that have a public name.
    pub(super) public: Pair<FxHashSet<Identity<'a>>>,
}

/// Spellings that lead to the same definitions.
type Groups<'s, 'a> = IndexMap<Pair<Option<Identity<'a>>>, Vec<&'s Spelling<'a>>, FxBuildHasher>;
/// For the definitions that lost or gained spellings, the best one that both versions have.
type Remaining<'s, 'a> = FxHashMap<Identity<'a>, Option<&'s Spelling<'a>>>;

impl<'a> Comparison<'a> {
    pub fn pairing(&self) -> Pairing<'a> {
        let spellings = self.all_spellings();
        let (public, touched) = rayon::join(
            || public_definitions(&spellings),
            || {
                spellings
                    .par_iter()
                    .filter(|spelling| self.is_touched(spelling))
                    .collect::<Vec<_>>()
            },
        );
        let restated = spellings.iter().filter(|spelling| spelling.standing != Standing::Same);
        let restated =
            restated.map(|spelling| (subject(&mut [spelling]), spelling.standing)).collect();
        let mut pairing = Pairing { restated, public, ..Pairing::default() };
        let mut groups = Groups::default();
        for spelling in touched {
            let ends = spelling.targets.as_ref().map(|end| end.as_ref().map(Target::identity));
            groups.entry(ends).or_default().push(spelling);
        }
        let remaining = remaining_spellings(&groups, &spellings);
        for mut group in groups.into_values() {
            let subject = subject(&mut group);
            let unpaired = |subject, target: Target<'a>, remaining: &Remaining<'_, 'a>| Unpaired {
                elsewhere: remaining[&target.identity()].map(Spelling::path),
                deprecation: group[0].deprecation,
                subject,
                target,
            };
            match group[0].targets.clone().both() {
                [Some(old), Some(new)] => {
                    pairing.kept.push(Kept {
                        subject,
                        targets: Pair { old, new },
                        is_unnamed: false,
                    });
                }
                [Some(old), None] => pairing.removed.push(unpaired(subject, old, &remaining.old)),
                [None, Some(new)] => pairing.added.push(unpaired(subject, new, &remaining.new)),
                [None, None] => {}
            }
        }
        pairing
    }

    pub(super) fn is_touched(&self, spelling: &Spelling<'a>) -> bool {
        match spelling.targets.as_ref().both() {
            [Some(Target::Definition(old)), Some(Target::Definition(new))] => {
                self.impact.reaches(*old, *new)
            }
            [Some(old), Some(new)] => old.identity() != new.identity(),
            _ => spelling.standing != Standing::Unconfirmed,
        }
    }
}

fn public_definitions<'a>(spellings: &[Spelling<'a>]) -> Pair<FxHashSet<Identity<'a>>> {
    let named = |side: Side| {
        let mut found = FxHashSet::with_capacity_and_hasher(spellings.len(), FxBuildHasher);
        let targets = spellings.iter().filter_map(|spelling| spelling.targets[side].as_ref());
        found.extend(targets.filter_map(Target::definition).map(Definition::identity));
        found
    };
    let (old, new) = rayon::join(|| named(Side::Old), || named(Side::New));
    Pair { old, new }
}

fn remaining_spellings<'s, 'a>(
    groups: &Groups<'s, 'a>,
    spellings: &'s [Spelling<'a>],
) -> Pair<Remaining<'s, 'a>> {
    let mut remaining = Pair::<Remaining>::default();
    for ends in groups.keys() {
        match ends.clone().both() {
            [Some(old), None] => remaining.old.insert(old, None),
            [None, Some(new)] => remaining.new.insert(new, None),
            _ => None,
        };
    }
    if remaining.old.is_empty() && remaining.new.is_empty() {
        return remaining;
    }
    for spelling in spellings {
        let Pair { old: Some(old), new: Some(new) } = &spelling.targets else { continue };
        for (target, side) in [(old, &mut remaining.old), (new, &mut remaining.new)] {
            if let Some(best) = side.get_mut(&target.identity())
                && best.is_none_or(|best| spelling.rank() < best.rank())
            {
                *best = Some(spelling);
            }
        }
    }
    remaining
}

fn subject<'a>(spellings: &mut [&Spelling<'a>]) -> Subject<'a> {
    spellings.sort_by(|left, right| left.rank().cmp(&right.rank()));
    let definition = spellings[0].target().and_then(Target::definition);
    let noun = match definition.map(|definition| definition.binding.form) {
        Some(Form::Class) => Noun::Class,
        Some(Form::Function) => Noun::Function,
        Some(Form::Variable) if !spellings[0].name.contains(char::is_lowercase) => Noun::Constant,
        Some(Form::Variable) if definition.is_some_and(Definition::is_type_alias) => {
            Noun::TypeAlias
        }
        Some(Form::Variable) => Noun::Variable,
        _ => Noun::Name,
    };
    let paths = spellings.iter().map(|spelling| spelling.path()).collect();
    Subject::new(paths, noun, spellings[0].module, definition)
}
