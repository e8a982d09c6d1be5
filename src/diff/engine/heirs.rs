//! Finds the subclasses that did not change, and that inherit a change alike, so that one of them
//! can be compared for all.

use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::{Comparison, Kept, borrowing};
use crate::api::{DefinedClass, Definition, Identity, Interface, Pair, borrowed_name};
use crate::parallel::InSmallParts;
use crate::python::is_dunder;

/// Fewer heirs of one base are quicker to compare than to sort.
const FEWEST_HEIRS: usize = 4;

/// A class that can only have changed through its one base.
struct Heir<'k, 'a> {
    kept: &'k Kept<'a>,
    class: DefinedClass<'a>,
    base: Pair<DefinedClass<'a>>,
}

impl<'a> Comparison<'a> {
    /// Sorts definitions into groups that have the same findings. Most are alone in theirs.
    pub(in crate::diff) fn alike<'k>(&self, kept: &'k [Kept<'a>]) -> Vec<Vec<&'k Kept<'a>>> {
        let heirs: Vec<_> =
            kept.par_iter().in_small_parts().map(|kept| self.as_heir(kept).ok_or(kept)).collect();
        let mut groups = Vec::new();
        let mut families: IndexMap<Identity, Vec<Heir>, FxBuildHasher> = IndexMap::default();
        for heir in heirs {
            match heir {
                Ok(heir) => {
                    families.entry(heir.base.new.definition.identity()).or_default().push(heir);
                }
                Err(other) => groups.push(vec![other]),
            }
        }
        let families: Vec<_> = families.into_values().collect();
        groups.par_extend(
            families.into_par_iter().in_small_parts().flat_map_iter(|family| by_overrides(&family)),
        );
        groups
    }

    fn as_heir<'k>(&self, kept: &'k Kept<'a>) -> Option<Heir<'k, 'a>> {
        let definitions = kept.targets.as_ref().try_map(crate::api::Target::definition)?;
        let (scopes, text) = (definitions.map(|class| class.scope), definitions.new.text());
        let is_unchanged =
            !definitions.map(|class| (class.identity(), class.binding.hash)).differs()
                && !kept.is_unnamed
                && self.means_the_same(scopes, text)
                && !borrowing::may_forward(text);
        let classes = definitions.try_map(|class| Some(class).filter(|_| is_unchanged)?.class())?;
        let base = classes.try_map(|class| class.bases().next()?.defined())?;
        let is_same_base = !base.map(|base| base.definition.identity()).differs();
        (is_same_base && classes.both().into_iter().all(differs_only_by_members)).then_some(Heir {
            kept,
            class: classes.new,
            base,
        })
    }
}

/// Whether only its members' names tell a class from another subclass of its base.
fn differs_only_by_members(DefinedClass { definition, class }: DefinedClass) -> bool {
    let Definition { scope, name, .. } = definition;
    // A nested class has bases of its own, and an assignment may borrow a function.
    let is_self_contained = |member: &crate::python::Binding| match member.variable() {
        Some(variable) => variable.value.as_deref().and_then(borrowed_name).is_none(),
        None => member.form == crate::python::Form::Function,
    };
    class.bases.len() == 1
        && class.decorators.is_empty()
        && class.keywords.is_empty()
        && class.getattr.is_none()
        && !class.computes_names
        && class.members.values().all(is_self_contained)
        && !scope.module.patched.iter().any(|patched| patched == name)
}

/// Groups the heirs of one base by what they override. The first of each group has the lowest path.
fn by_overrides<'k, 'a>(family: &[Heir<'k, 'a>]) -> Vec<Vec<&'k Kept<'a>>> {
    let base = (family.len() >= FEWEST_HEIRS).then(|| family[0].base.map(Interface::new).both());
    // Each field of a model changes its constructor.
    let Some(base) = base.filter(|base| base.iter().all(|side| side.flavor().is_none())) else {
        return family.iter().map(|heir| vec![heir.kept]).collect();
    };
    let inherited: FxHashSet<&str> =
        base.iter().flat_map(|side| side.view.member_names()).collect();
    let mut groups: IndexMap<_, Vec<&Kept>, FxBuildHasher> = IndexMap::default();
    for heir in family {
        let members = heir.class.class.members.iter();
        let overrides =
            members.filter(|(name, _)| is_dunder(name) || inherited.contains(name.as_str()));
        // Setting an attribute on `self` leaves the inherited declaration in charge.
        let overrides = overrides.map(|(name, binding)| {
            (
                name,
                binding
                    .variable()
                    .map(|variable| (variable.origin as u8, variable.annotation.is_some())),
            )
        });
        groups.entry(overrides.collect::<Vec<_>>()).or_default().push(heir.kept);
    }
    for group in groups.values_mut() {
        group.sort_by_key(|kept| kept.subject.path());
    }
    groups.into_values().collect()
}
