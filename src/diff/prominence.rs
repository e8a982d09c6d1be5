//! Tells the names that a project advertises from those that only happen to be public.

use rayon::prelude::*;

use super::manual::Manual;
use crate::api::{Api, Definition, Pair, Scope, Side};
use crate::change::{ApiPath, Fact, Noun};
use crate::memo::Memo;
use crate::parallel::InSmallParts;
use crate::python::{Form, is_dunder, parent_part};

/// Marks the facts about incidental names.
pub(super) fn mark_incidental(apis: Pair<Api>, facts: &mut [Fact]) {
    let known = &Known::default();
    let judge = |manual: &Manual, facts: Vec<&mut Fact>| {
        facts.into_par_iter().in_small_parts().for_each(|fact| {
            let is_offered = |api| {
                fact.paths().any(|path| Judge { api, manual, known }.advertises(path, fact.noun))
            };
            fact.is_incidental = !is_offered(apis.new) && !is_offered(apis.old);
        });
    };
    let is_ranked = |fact: &&mut Fact| fact.category.is_news() && fact.is_about_code();
    judge(&Manual::default(), facts.iter_mut().filter(is_ranked).collect());
    // The docs are long, and read only if they can still change something.
    let incidental: Vec<&mut Fact> = facts.iter_mut().filter(|fact| fact.is_incidental).collect();
    if !incidental.is_empty() {
        let versions = apis.new.versions();
        let names = incidental.iter().flat_map(|fact| fact.paths()).flat_map(ApiPath::members);
        let manual = Manual::read(
            versions.snapshots.new,
            &names.filter(|name| !name.is_empty()).collect(),
            &versions.limits,
        );
        judge(&manual, incidental);
    }
}

#[derive(Clone, Copy)]
struct Judge<'a, 'm> {
    api: Api<'a>,
    manual: &'m Manual,
    known: &'m Known,
}

/// The answers that many facts share.
#[derive(Default)]
struct Known {
    /// Whether a top-level module offers nothing.
    bare_levels: Memo<(Side, usize), bool>,
    /// Whether a class, by its address, documents any member.
    documenting_classes: Memo<usize, bool>,
}

impl<'a> Judge<'a, '_> {
    fn advertises(self, path: &ApiPath, noun: Noun) -> bool {
        let (module, mut members) = (path.module_text(), path.members());
        let Some(scope) = self.api.scope_named(module) else {
            // A compiled module gives no sign either way.
            return self.api.module_id(module).is_some_and(|id| self.api.is_opaque(id));
        };
        let Some(name) = members.next() else {
            return self.is_top_level(module)
                || self.manual.covers(module)
                || self.is_top_level(parent_part(module)) && scope.module.prose.doc.is_some();
        };
        let definition = scope.export(name).definition();
        let (Some(member), Some(class)) = (members.next(), definition.and_then(Definition::class))
        else {
            return self.offers(scope, name, definition);
        };
        // What a nested class holds is judged there.
        let (class, member) = members.fold((class, member), |(class, member), inner| {
            class
                .definition
                .member(member)
                .and_then(Definition::class)
                .map_or((class, member), |nested| (nested, inner))
        });
        let class = class.view();
        let Some(found) = class.member(member).map(|member| member.definition) else {
            return false;
        };
        // Such a class has facts only because a public attribute or result leads to it.
        if name.starts_with('_') || !self.api.versions().is_public_module(module) {
            return is_documented(found);
        }
        // Where a class documents nothing, a missing docstring is no sign.
        let documents_members = || {
            self.known.documenting_classes.get(class.class.address(), || {
                let public = class.member_names().into_iter().filter(|name| !name.starts_with('_'));
                public
                    .filter_map(|name| class.member(name))
                    .any(|member| is_documented(member.definition))
            })
        };
        let is_data = matches!(noun, Noun::Field | Noun::EnumMember | Noun::Class)
            || is_dunder(member) && member != "__eq__";
        self.offers(scope, name, definition)
            && (is_data
                || is_documented(found)
                || self.manual.names(member)
                || !documents_members())
    }

    fn offers(self, scope: Scope<'a>, name: &str, definition: Option<Definition<'a>>) -> bool {
        let is_passed_on =
            scope.is_package && definition.is_some_and(|found| found.scope.id != scope.id);
        let is_main_form = definition.is_some_and(|found| found.binding.form.is_definition());
        let is_known = definition.is_some()
            || scope.module.bindings.contains_key(name)
            || scope.module.getattr.is_some();
        is_known
            && (self.is_top_level(scope.name)
                || is_passed_on
                || scope.is_listed(name)
                || self.manual.names(name)
                || self.manual.covers(scope.name) && definition.is_some_and(is_documented)
                || is_main_form && self.has_bare_top_level(scope.name))
    }

    /// The folders of a namespace, such as `google.cloud`, are no level of their own.
    fn is_top_level(self, module: &str) -> bool {
        !module.is_empty() && self.top_level_of(module).is_none_or(|top| top.name == module)
    }

    fn top_level_of(self, module: &str) -> Option<Scope<'a>> {
        let ends = module.match_indices('.').map(|(end, _)| end).chain([module.len()]);
        ends.into_iter().find_map(|end| self.api.scope_named(&module[..end]))
    }

    /// Users of a package whose top level offers nothing import from its modules.
    fn has_bare_top_level(self, module: &str) -> bool {
        let is_bare = |top: Scope| {
            let names = top.public_names(None);
            !names
                .keys()
                .filter_map(|name| top.export(name).definition())
                .any(|found| found.binding.form != Form::Variable)
        };
        self.top_level_of(module)
            .is_none_or(|top| self.known.bare_levels.get((top.api.side, top.id), || is_bare(top)))
    }
}

fn is_documented(definition: Definition) -> bool {
    definition.doc().is_some()
}
