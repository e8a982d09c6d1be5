//! Finds the classes that were all renamed by one pattern, as `Account.CreateParams` to `AccountCreateParams`.

use std::cmp::Reverse;

use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::relocation::is_moved;
use super::{Comparison, Kept, Pairing, Unpaired};
use crate::api::{Definition, Pair, Scope, Target, Type};
use crate::change::{ApiPath, Noun};
use crate::diff::Subject;
use crate::diff::subject::home_path;
use crate::python::Form;
use crate::text::words_of;

/// Fewer classes may fit a pattern by chance.
const LEAST_RENAMED: usize = 10;

/// A pattern counts only if it has a tenth of the commonest one's classes.
const RAREST_SHARE: usize = 10;

/// A class that only one version has.
struct Class<'a> {
    subject: Subject<'a>,
    definition: Definition<'a>,
    /// Its place among the removed or the added names, if it has a public name in a module.
    place: Option<usize>,
}

/// The word that a name lost, or the one that it gained. With neither, it only left its outer class.
type Pattern<'c> = Pair<Option<&'c str>>;

impl<'a> Comparison<'a> {
    /// Has the renamed classes compared, and returns the new path of each that was nested.
    pub(in crate::diff) fn find_renames(
        &self,
        pairing: &mut Pairing<'a>,
    ) -> FxHashMap<ApiPath, ApiPath> {
        let mut nested = FxHashMap::default();
        let mut gained = named_classes(&pairing.added);
        if gained.len() < LEAST_RENAMED {
            return nested;
        }
        let mut lost = named_classes(&pairing.removed);
        lost.par_extend(pairing.kept.par_iter().flat_map_iter(lost_nested_classes));
        if lost.len() < LEAST_RENAMED {
            return nested;
        }
        gained.extend(self.new_unnamed_classes(pairing));

        let (mut heirs, mut taken) = (FxHashMap::default(), FxHashSet::default());
        for (heir, sources) in matches(&lost, &gained) {
            let heir = &gained[heir];
            for source in &sources {
                heirs.insert(source.definition.identity(), heir.definition);
                let path = heir.subject.path().clone();
                match source.place {
                    Some(place) => pairing.removed[place].elsewhere = Some(path),
                    None => _ = nested.insert(source.subject.path().clone(), path),
                }
            }
            taken.extend(heir.place);
            // Where copies became one class, it is compared with the copy that it is most like.
            let classes =
                |source: &Class<'a>| Pair { old: source.definition, new: heir.definition };
            let source = match sources[..] {
                [only] => Some(only),
                _ => sources.into_iter().min_by_key(|source| distance(classes(source))),
            };
            pairing.kept.extend(source.map(|source| Kept {
                subject: Subject {
                    old_path: Some(source.subject.path().clone()),
                    ..heir.subject.clone()
                },
                targets: classes(source).map(Target::Definition),
                is_unnamed: false,
            }));
        }
        let _ = self.renamed.set(heirs);
        let mut places = 0..;
        pairing.added.retain(|_| places.next().is_some_and(|place| !taken.contains(&place)));
        nested
    }

    /// A new module may offer a class, and keep those of its fields to itself.
    fn new_unnamed_classes(&self, pairing: &Pairing<'a>) -> Vec<Class<'a>> {
        let new_modules = self.changed_modules().filter(|id| self.apis.old.files(*id).is_none());
        let definitions =
            new_modules.filter_map(|id| self.apis.new.scope(id)).flat_map(Scope::definitions);
        let unnamed = definitions
            .filter(|found| is_class(found) && !pairing.public.new.contains(&found.identity()));
        let each = unnamed.map(|definition| {
            let subject = Subject::new(
                vec![home_path(definition)],
                Noun::Class,
                definition.scope.package(),
                Some(definition),
            );
            Class { subject, definition, place: None }
        });
        each.collect()
    }

    /// An old type with the new name of each class that a pattern renamed.
    pub(in crate::diff) fn with_new_names(&self, old: Type<'a>) -> Type<'a> {
        let Some(heirs) = self.renamed.get().filter(|heirs| !heirs.is_empty()) else { return old };
        old.map(&mut |part| match part {
            Type::Defined(class, items) => {
                Type::Defined(heirs.get(&class.identity()).copied().unwrap_or(class), items)
            }
            other => other,
        })
    }
}

/// The place of each class among the `gained` that is a renamed one, with those that became it.
fn matches<'c, 'a>(
    lost: &'c [Class<'a>],
    gained: &'c [Class<'a>],
) -> IndexMap<usize, Vec<&'c Class<'a>>, FxBuildHasher> {
    let new_stems: Vec<_> = gained.par_iter().map(|class| stems(class.subject.path())).collect();
    let mut by_stem: FxHashMap<&str, SmallVec<[_; 1]>> = FxHashMap::default();
    by_stem.reserve(new_stems.iter().map(Vec::len).sum());
    for (index, stems) in new_stems.iter().enumerate() {
        for (stem, word) in stems {
            by_stem.entry(stem).or_default().push((*word, index));
        }
    }
    let candidates_for = |class: &'c Class<'a>| {
        let mut found: Vec<(Pattern, usize)> = Vec::new();
        for (stem, old) in stems(class.subject.path()) {
            let one_step_away = by_stem
                .get(stem.as_str())
                .into_iter()
                .flatten()
                .filter(|(new, _)| old.is_none() || new.is_none());
            for (new, index) in one_step_away {
                let both = Pair { old: class.definition, new: gained[*index].definition };
                if both.old.name != both.new.name && is_moved(both) {
                    found.push((Pair { old, new: *new }, *index));
                }
            }
        }
        found
    };
    let candidates: Vec<_> = lost.par_iter().map(candidates_for).collect();
    let mut support: FxHashMap<&Pattern, usize> = FxHashMap::default();
    for found in &candidates {
        for pattern in found.iter().map(|(pattern, _)| pattern).collect::<FxHashSet<_>>() {
            *support.entry(pattern).or_default() += 1;
        }
    }
    // Among thousands of names, some that differ by a word will fit by chance.
    let least = support.values().max().map_or(0, |most| most / RAREST_SHARE).max(LEAST_RENAMED);
    let heir_of = |(class, found): (&Class, &Vec<(Pattern, usize)>)| {
        let common = found.iter().filter(|(pattern, _)| support[pattern] >= least);
        let nearest = common.min_by_key(|(pattern, heir)| {
            (
                module_distance(class.subject.path(), gained[*heir].subject.path()),
                Reverse(support[pattern]),
            )
        });
        nearest.map(|(_, heir)| *heir)
    };
    let heirs: Vec<_> = lost.par_iter().zip(&candidates).map(heir_of).collect();
    let mut matches: IndexMap<usize, Vec<&Class>, _> = IndexMap::default();
    for (class, heir) in lost.iter().zip(heirs) {
        if let Some(heir) = heir {
            matches.entry(heir).or_default().push(class);
        }
    }
    matches
}

fn is_class(definition: &Definition) -> bool {
    definition.binding.form == Form::Class
}

fn named_classes<'a>(names: &[Unpaired<'a>]) -> Vec<Class<'a>> {
    let names = names.iter().enumerate().filter(|(_, name)| name.elsewhere.is_none());
    let each = names.filter_map(|(place, name)| {
        let definition = name.definition().filter(is_class)?;
        Some(Class { subject: name.subject.clone(), definition, place: Some(place) })
    });
    each.collect()
}

fn lost_nested_classes<'a>(kept: &Kept<'a>) -> Vec<Class<'a>> {
    let definitions = kept.targets.as_ref().try_map(Target::definition);
    let edited = definitions.filter(|both| both.map(|class| class.binding.hash).differs());
    let Some(classes) = edited.and_then(|both| both.try_map(Definition::class)) else {
        return Vec::new();
    };
    let gone = classes
        .old
        .class
        .members
        .keys()
        .filter(|name| !classes.new.class.members.contains_key(*name));
    let each = gone.filter_map(|name| {
        let definition = classes.old.definition.member(name).filter(is_class)?;
        Some(Class {
            subject: kept.subject.member(Noun::Class, name, definition),
            definition,
            place: None,
        })
    });
    each.collect()
}

/// A class's name with that of its outer class: whole, and without its first word, its last, or
/// the last of the outer one. Each comes with the word that it lacks.
fn stems(path: &ApiPath) -> Vec<(String, Option<&str>)> {
    let words: Vec<&str> = path.members().flat_map(words_of).collect();
    let outer_length = path.members().next().map_or(0, |outer| words_of(outer).count());
    let mut places = vec![0, outer_length.saturating_sub(1), words.len().saturating_sub(1)];
    places.dedup();
    let shortened = places.into_iter().filter(|_| words.len() > 1).map(|place| {
        (words[..place].iter().chain(&words[place + 1..]).copied().collect(), Some(words[place]))
    });
    shortened.chain([(words.concat(), None)]).collect()
}

/// How many parts of their modules' names two paths do not share. Private parts tell nothing.
fn module_distance(left: &ApiPath, right: &ApiPath) -> usize {
    let [left, right] = [left, right].map(|path| {
        path.module_text()
            .split('.')
            .filter(|part| !part.starts_with('_'))
            .collect::<FxHashSet<_>>()
    });
    left.symmetric_difference(&right).count()
}

/// How many bases and members two classes do not share.
fn distance(classes: Pair<Definition>) -> usize {
    let names = classes.try_map(Definition::class).map(|classes| {
        classes.map(|defined| {
            defined.class.members.keys().chain(&defined.class.bases).collect::<FxHashSet<_>>()
        })
    });
    names.map_or(usize::MAX, |Pair { old, new }| old.symmetric_difference(&new).count())
}
