//! Compares the members of two classes, inherited ones included.

use std::cell::LazyCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{attribute, body, class, definition, function, names, value};
use crate::api::{Interface, Member, MemberKind, Pair, Type};
use crate::change::{Breaks, Fact, Kind, Noun, Payload, Reason, Thing};
use crate::diff::engine::is_same_function;
use crate::diff::subject::inheritance;
use crate::diff::{Comparison, Findings, Subject};
use crate::python::{Form, Function};

/// The member of one name in two versions of a class.
#[derive(Clone, Copy)]
pub(super) struct KeptMember<'c, 'a> {
    pub name: &'a str,
    pub classes: Pair<&'c Interface<'a>>,
    pub members: Pair<&'c Member<'a>>,
    pub kinds: Pair<MemberKind>,
}

pub(super) fn compare<'a>(
    comparison: &Comparison<'a>,
    class: &Subject<'a>,
    classes: Pair<&Interface<'a>>,
) -> Findings {
    let is_public = |name: &str| classes.both().iter().all(|class| class.is_public(name));
    compare_some(comparison, class, classes, &is_public)
}

/// Compares the members that count as public.
pub fn compare_some<'a>(
    comparison: &Comparison<'a>,
    class: &Subject<'a>,
    classes: Pair<&Interface<'a>>,
    is_public: &dyn Fn(&str) -> bool,
) -> Findings {
    let subject = |side: &Interface<'a>, name: &str, member: &Member<'a>| Subject {
        inheritance: inheritance(class, side, name),
        ..class.member(noun(side.kind_of(name)), name, member.definition)
    };
    let touched = comparison.touched_members(classes);
    let added = || {
        let only_new = touched.iter().filter(|(_, members)| members.old.is_none());
        only_new.filter_map(|(name, members)| Some((*name, members.new?)))
    };
    let added_by_body: LazyCell<FxHashMap<u64, (&str, &Function)>, _> = LazyCell::new(|| {
        let public = added().filter(|(name, _)| is_public(name));
        let methods = public.filter_map(|(name, member)| Some((name, member.function()?)));
        methods.filter_map(|(name, method)| Some((method.body_hash?, (name, method)))).collect()
    });
    let new_name_of = |old: &Member| {
        let old = old.function()?;
        let (name, new) = *added_by_body.get(&old.body_hash?)?;
        is_same_function(Pair { old, new }).then_some(name)
    };

    let mut found = Findings::default();
    let mut new_names = FxHashSet::default();
    for (name, members) in touched.iter().filter(|(name, _)| is_public(name)) {
        let Some(old) = &members.old else { continue };
        if let Some(new) = &members.new {
            let kinds = classes.map(|side| side.kind_of(name));
            let members = KeptMember { name, classes, members: Pair { old, new }, kinds };
            found.append(kept(comparison, &subject(classes.new, name, new), members));
        } else if let Some(fact) = removal(&subject(classes.old, name, old), name, old, classes) {
            let renamed = new_name_of(old).filter(|to| fact.is_breaking() && new_names.insert(*to));
            found.push(match renamed.map(str::to_owned) {
                Some(to) => {
                    fact.recast(Kind::NameRenamed).with(Payload::Renamed { from: None, to })
                }
                None => fact,
            });
        }
    }
    for (name, new) in added() {
        if (is_public(name) || new.is_abstract()) && !new_names.contains(name) {
            let subject = subject(classes.new, name, &new);
            found.append(addition(comparison, &subject, name, &new, classes));
        }
    }
    found
}

fn noun(kind: MemberKind) -> Noun {
    match kind {
        MemberKind::Method => Noun::Method,
        MemberKind::Property => Noun::Property,
        MemberKind::Attribute | MemberKind::Computed => Noun::Attribute,
        MemberKind::Field => Noun::Field,
        MemberKind::EnumMember => Noun::EnumMember,
        MemberKind::Class => Noun::Class,
    }
}

/// The kinds for its removal and its addition.
fn kinds(kind: MemberKind) -> (Kind, Kind) {
    match kind {
        MemberKind::Method => (Kind::MethodRemoved, Kind::MethodAdded),
        MemberKind::Field => (Kind::FieldRemoved, Kind::FieldAdded),
        MemberKind::EnumMember => (Kind::EnumMemberRemoved, Kind::EnumMemberAdded),
        _ => (Kind::AttributeRemoved, Kind::AttributeAdded),
    }
}

/// `None` where Python or a generator steps in for the member.
fn removal(
    subject: &Subject,
    name: &str,
    member: &Member,
    classes: Pair<&Interface>,
) -> Option<Fact> {
    let Pair { old, new } = classes;
    let kind = old.kind_of(name);
    let is_inherited = new.view.inherits_known(name)
        && !matches!(kind, MemberKind::Field | MemberKind::EnumMember);
    if is_inherited || new.has_fallback_for(name) || body::is_tombstone(member.definition) {
        return None;
    }
    let is_own_field =
        kind == MemberKind::Field && old.view.unknown_base() == new.view.unknown_base();
    let doubt = match new.view.unknown_base() {
        _ if is_own_field => None,
        Some(base) => Some(Reason::ForeignBase(base.to_owned())),
        None => new.view.may_compute(name, &old.view).then_some(Reason::CodeOutsideClass),
    };
    let removed = || subject.fact(kinds(kind).0);
    Some(match doubt {
        Some(reason) => subject.fact(Kind::RemovalUnconfirmed).with(Payload::Unconfirmed(reason)),
        None if member.definition.binding.typing_only => removed().breaking_at(Breaks::Typing),
        None => attribute::as_key(removed().advised(attribute::deprecation(old, name)), new),
    })
}

fn addition<'a>(
    comparison: &Comparison<'a>,
    subject: &Subject<'a>,
    name: &'a str,
    member: &Member<'a>,
    classes: Pair<&Interface<'a>>,
) -> Findings {
    let kind = classes.new.kind_of(name);
    let doc = member.definition.doc();
    let is_protocol = classes.both().iter().all(|side| side.view.class.has_base("typing.Protocol"));
    let was_there = classes.old.view.inherits_known(name)
        || classes.old.view.unknown_base().is_some() && member.definition.text().contains("super(");
    if member.is_abstract() && !was_there || is_protocol {
        made_abstract(subject, classes.new, member).described(doc).into()
    } else if kind == MemberKind::Field {
        attribute::new_field(comparison, subject, name, member, classes)
    } else if was_there && name != "__eq__" && kind != MemberKind::EnumMember {
        Findings::counting(Kind::ImplementationChanged, subject)
    } else {
        subject.fact(kinds(kind).1).described(doc).into()
    }
}

fn made_abstract(subject: &Subject, class: &Interface, member: &Member) -> Fact {
    let is_enforced = member.is_abstract() && class.enforces_abstract_members();
    let breaks = if is_enforced { Breaks::Runtime } else { Breaks::Typing };
    subject.fact(Kind::AbstractMemberAdded).breaking_at(breaks)
}

fn kept<'a>(
    comparison: &Comparison<'a>,
    subject: &Subject<'a>,
    pair: KeptMember<'_, 'a>,
) -> Findings {
    let KeptMember { classes, members, .. } = pair;
    let definitions = members.map(|member| member.definition);
    // Nobody runs the body of a protocol's method.
    let is_protocol = || members.new.owner.has_base("typing.Protocol");
    if let Some(found) = body::raising(subject, definitions).filter(|_| !is_protocol()) {
        return definition::as_declared(definitions, found);
    }
    let mut found = Findings::default();
    let is_only_declared = members.map(|member| member.definition.binding.typing_only);
    if is_only_declared.is_gained() && members.new.definition.binding.form == Form::Function {
        let reason = Payload::Unconfirmed(Reason::CodeOutsideClass);
        found.push(subject.fact(Kind::RemovalUnconfirmed).with(reason));
    }
    let is_inherited = || {
        classes
            .new
            .view
            .defined_classes()
            .filter(|class| class.class.members.contains_key(pair.name))
            .count()
            > 1
            || classes.new.view.inherits_known(pair.name)
            || classes.new.view.unknown_base().is_some()
    };
    if definitions.new.binding.is_restricted_since(definitions.old.binding) && !is_inherited() {
        let loss = definitions.new.scope.loss_of(definitions.new.binding);
        found.push(names::restriction(subject, loss));
    }
    if members.map(Member::is_abstract).is_gained() {
        found.push(made_abstract(subject, classes.new, members.new));
    }
    found.merged(definition::as_declared(definitions, by_kinds(comparison, subject, pair)))
}

fn by_kinds<'a>(
    comparison: &Comparison<'a>,
    subject: &Subject<'a>,
    pair: KeptMember<'_, 'a>,
) -> Findings {
    use MemberKind::{Attribute, Class, Computed, Method, Property};
    let KeptMember { members, kinds, .. } = pair;
    let things = kinds.map(|kind| Thing::A(noun(kind)));
    let replaced = |kind| Findings::from(subject.replacement(kind, things.clone()));
    let new_value = members.new.definition.binding.value();
    match kinds.both() {
        [Method, Method] => methods(comparison, subject, pair).unwrap_or_default(),
        [Class, Class] => members
            .try_map(|member| member.definition.class())
            .map(|nested| class::compare(comparison, subject, nested))
            .unwrap_or_default(),
        [Method, Computed] if new_value == Some("None") => {
            let things = Pair { old: things.old, new: Thing::Code("None".to_owned()) };
            subject.replacement(Kind::DefinitionReplaced, things).into()
        }
        [Method | Class, Computed] | [Computed, Method | Class] => {
            Findings::counting(Kind::ImplementationChanged, subject)
        }
        [Method, Property] | [Property, Method] if !members.both().into_iter().any(is_wrapped) => {
            replaced(Kind::DefinitionReplaced)
        }
        [Method, Attribute] if new_value.is_some() => replaced(Kind::DefinitionReplaced),
        [Attribute | MemberKind::Field, Method]
            if holds_data(members.old) && !is_wrapped(members.new) =>
        {
            replaced(Kind::DefinitionReplaced)
        }
        [Method | Class, _] | [_, Method | Class] => replaced(Kind::DefinitionChanged),
        _ => attribute::compare(comparison, subject, pair),
    }
}

fn methods<'a>(
    comparison: &Comparison<'a>,
    subject: &Subject<'a>,
    KeptMember { name, classes, members, .. }: KeptMember<'_, 'a>,
) -> Option<Findings> {
    let functions = members.try_map(Member::function)?;
    let callables =
        classes.zip(members).try_map(|(class, member)| class.callable(name, *member))?;
    let mut found = Findings::default();
    if members.new.definition.outer.is_some() && !members.new.made_static {
        found.extend(needs_instance(subject, functions));
    }
    if functions.map(|function| function.has_decorator("final")).is_gained() {
        found.push(subject.fact(Kind::MadeFinal));
    }
    Some(found.merged(function::compare(comparison, subject, functions, callables.as_ref())))
}

/// The fact that a method can no longer be called on its class.
fn needs_instance(subject: &Subject, functions: Pair<&Function>) -> Option<Fact> {
    let things = functions.map(|function| {
        if function.has_decorator("staticmethod") {
            Thing::StaticMethod
        } else if function.has_decorator("classmethod") {
            Thing::ClassMethod
        } else {
            Thing::InstanceMethod
        }
    });
    let Pair { old, new } = functions.map(|function| &function.decorators);
    let is_wrapped = new.iter().any(|decorator| !old.contains(decorator));
    let kind = if is_wrapped { Kind::DefinitionChanged } else { Kind::DefinitionReplaced };
    let needs_one = things.as_ref().map(|thing| *thing == Thing::InstanceMethod);
    needs_one.is_gained().then(|| subject.replacement(kind, things))
}

/// Whether a decorator that we do not know decides what the member is.
fn is_wrapped(member: &Member) -> bool {
    let mut decorators = member.function().into_iter().flat_map(|function| &function.decorators);
    !decorators.all(|name| member.definition.scope.keeps_calls(name))
}

/// Whether an attribute's value or its type shows that it was not meant to be called.
fn holds_data(member: &Member) -> bool {
    let Some(variable) = member.definition.binding.variable() else { return false };
    let is_data = |member: &Type| match member {
        Type::Known(class, _) => !class.is_a("collections.abc.Callable") && class.name != "object",
        other => matches!(other, Type::None | Type::Literal(_)),
    };
    let annotation =
        variable.annotation.as_ref().map(|code| Type::read(member.definition.scope, code, &[]));
    value::is_data(variable)
        || annotation.is_some_and(|annotated| annotated.members().iter().all(is_data))
}
