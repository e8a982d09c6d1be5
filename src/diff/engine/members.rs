//! Finds the members of a class that a change may have reached, without a look at all that it inherits.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::Comparison;
use crate::api::{DefinedClass, Definition, Interface, Member, Pair, borrowed_name};
use crate::python::Name;

impl<'a> Comparison<'a> {
    /// The members that came, went or may differ, private ones too.
    pub(in crate::diff) fn touched_members(
        &self,
        classes: Pair<&Interface<'a>>,
    ) -> Vec<(&'a str, Pair<Option<Member<'a>>>)> {
        let each = self.suspects(classes).into_iter().filter_map(|name| {
            let members = classes.map(|class| class.member(name));
            let is_same = members.transpose().is_some_and(|both| {
                is_same_field(name, classes) && self.is_untouched(both.map(|one| one.definition))
            });
            (!is_same).then_some((name, members))
        });
        each.collect()
    }

    /// While a class keeps its ancestors, a member can only change in the body of one of them.
    fn suspects(&self, classes: Pair<&Interface<'a>>) -> IndexSet<&'a str, FxBuildHasher> {
        let Pair { old, new } = classes.map(|class| {
            class.view.defined_classes().skip(1).map(|ancestor| ancestor.definition.identity())
        });
        let has_fields = classes.both().iter().any(|class| !class.generated.fields.is_empty());
        if has_fields || !old.eq(new) {
            let mut all = classes.old.view.member_names();
            all.extend(classes.new.view.member_names());
            return all;
        }
        let mut names =
            IndexSet::from_iter(self.edited_names(classes.map(|class| class.view.class)));
        let Pair { old, new } = classes.map(|class| class.view.defined_classes().skip(1));
        for ancestor in old.zip(new).map(|(old, new)| Pair { old, new }) {
            let edited = || Arc::from(self.edited_names(ancestor));
            names.extend(self.edited_bases.get(ancestor.map(DefinedClass::address), edited).iter());
        }
        names
    }

    /// The names that may differ between two class bodies.
    fn edited_names(&self, bodies: Pair<DefinedClass<'a>>) -> Vec<&'a str> {
        let Pair { old, new } = bodies.map(|body| &body.class.members);
        let may_borrow =
            |member: Definition| member.binding.value().and_then(borrowed_name).is_some();
        let is_edited = |name: &&Name| {
            let members = bodies.try_map(|body| body.definition.member(name));
            members.is_none_or(|members| !self.is_untouched(members) || may_borrow(members.new))
        };
        let added = new.keys().filter(|name| !old.contains_key(*name));
        old.keys().filter(is_edited).chain(added).map(Name::as_str).collect()
    }

    fn is_untouched(&self, members: Pair<Definition<'a>>) -> bool {
        !members.map(|member| (member.binding.typing_only, member.binding.absence)).differs()
            && self.is_same_member(members)
    }
}

/// Whether a member is a field in neither class, or the same sort of field in both.
fn is_same_field(name: &str, classes: Pair<&Interface>) -> bool {
    let fields = classes.map(|class| {
        let field = class.generated.fields.get(name)?;
        let prose = (&field.description, &field.deprecation);
        Some((class.is_generated(), &field.parameter, &field.keywords, field.is_frozen, prose))
    });
    !fields.differs()
}
