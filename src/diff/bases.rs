//! Compares what two classes inherit from.

use super::shape::Shape;
use super::{Cause, Change, Kind, Subject};
use crate::api::{Ancestor, Definition, OwnClass, Side, Versions, is_same_class};
use crate::python::{Name, last_part};

/// Whether users can name the ancestor in `isinstance` or `except`.
fn is_nameable(ancestor: &Ancestor) -> bool {
    match ancestor {
        Ancestor::Own(own) => {
            let definition = own.definition;
            let root = definition.scope.name.split('.').next().unwrap_or_default();
            let exported = || {
                let root = definition.scope.api.scope(definition.scope.api.module_id(root)?)?;
                Some(root.export(definition.name).identity() == definition.identity())
            };
            !definition.name.starts_with('_')
                && (Versions::is_public_module(definition.scope.name) || exported() == Some(true))
        }
        Ancestor::Known(known) => !known.is_marker(),
        Ancestor::Unknown(_) => true,
    }
}

fn has_own_metaclass(class: Definition) -> bool {
    let metaclass = class.class().and_then(|own| own.class.keyword("metaclass"));
    metaclass
        .and_then(|name| class.scope.resolve(name).definition())
        .is_some_and(|own| own.text().contains("__instancecheck__"))
}

fn descends_from<'a>(shape: &Shape<'a>, ancestor: &Ancestor<'a>) -> bool {
    match ancestor {
        Ancestor::Known(known) if shape.view.is_a(known.name) => true,
        Ancestor::Own(base)
            if shape
                .view
                .own_classes()
                .any(|own| is_same_class(own.definition, base.definition)) =>
        {
            true
        }
        // A class of the same name elsewhere is the same class, moved.
        _ => shape
            .view
            .lineage
            .iter()
            .skip(1)
            .any(|own| last_part(own.name()) == last_part(ancestor.name())),
    }
}

/// Reports the bases that came or went, each with the members that it brought or took.
pub(super) fn bases<'a>(
    subject: &Subject<'a>,
    before: &Shape<'a>,
    after: &Shape<'a>,
    changes: &mut Vec<Change>,
) {
    for (from, other, is_lost) in [(before, after, true), (after, before, false)] {
        let mut reported: Vec<Name> = Vec::new();
        for ancestor in from
            .view
            .lineage
            .iter()
            .skip(1)
            .filter(|own| !descends_from(other, own) && is_nameable(own))
        {
            if reported.iter().any(|name| name == ancestor.name()) {
                continue;
            }
            let brought: Vec<_> =
                if let Ancestor::Own(own) = ancestor { own.view().lineage } else { Vec::new() };
            reported.extend(brought.iter().map(|own| Name::from(own.name())));
            let Some(mut change) = base_change(subject, ancestor, from, other, is_lost) else {
                continue;
            };
            let came_with_it = |member: &mut Change| {
                let owner = from
                    .members
                    .get(last_part(&member.path))
                    .map(|member| member.owner.definition.name);
                !other.members.contains_key(last_part(&member.path))
                    && member.is_breaking() == (is_lost && change.is_breaking())
                    && owner.is_some_and(|owner| brought.iter().any(|own| own.name() == owner))
            };
            change.includes = changes.extract_if(.., came_with_it).collect();
            // A new base that brings nothing matters only to `except`.
            let is_marker = !is_lost
                && change.includes.is_empty()
                && !from.view.is_a("BaseException")
                && matches!(ancestor, Ancestor::Own(_));
            changes.extend((!is_marker).then_some(change));
        }
    }
}

fn base_change<'a>(
    subject: &Subject<'a>,
    base: &Ancestor<'a>,
    from: &Shape<'a>,
    other: &Shape<'a>,
    is_lost: bool,
) -> Option<Change> {
    let name = last_part(base.name());
    let is_hidden = |unknown: &str| {
        !from.view.lineage.iter().any(|own| own.name() == unknown)
            || !matches!(base, Ancestor::Own(_))
    };
    let is_structural = matches!(base, Ancestor::Known(known) if known.name.contains("abc.") && !known.name.contains("Mapping") && !known.name.contains("Sequence"));
    let is_registered = |own: OwnClass| {
        own.definition.scope.text.contains(&format!("{name}.register({})", own.definition.name))
    };
    let mut change = match base {
        _ if is_lost && other.view.own_classes().any(is_registered) => return None,
        // A metaclass can answer `isinstance` as it likes.
        Ancestor::Own(own)
            if is_lost && own.definition.on(Side::New).is_some_and(has_own_metaclass) =>
        {
            return None;
        }
        // A base that is gone altogether has its own entry.
        Ancestor::Own(own) if is_lost && own.definition.on(Side::New).is_none() => return None,
        _ if !is_lost => subject.change(Kind::BaseAdded).now(name),
        _ if is_structural
            || matches!(base, Ancestor::Unknown(_))
            || other.view.unknown_base().is_some_and(is_hidden) =>
        {
            let bases = |shape: &Shape| {
                format!(
                    "{}({})",
                    shape.view.own.definition.name,
                    shape.view.own.class.bases.join(", ")
                )
            };
            subject.change(Kind::DefinitionChanged).was(bases(from)).now(bases(other))
        }
        _ => subject.change(Kind::BaseRemoved).was(name),
    };
    let mut heirs = from.view.own_classes().enumerate();
    let (distance, heir) =
        heirs.find(|(_, own)| own.bases().any(|own| own.name() == base.name()))?;
    if change.kind == Kind::DefinitionChanged && distance > 0 {
        return None;
    }
    change.cause =
        Some(Cause { key: heir.definition.path(), root: heir.definition.path(), distance });
    Some(change)
}
