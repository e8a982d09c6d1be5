//! Compares two classes: their bases, how they are called, and then their members.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::function::{Callable, parameter_name};
use super::{Cause, Change, Changes, Comparison, Kind, Subject, deprecation, signature};
use crate::api::{Ancestor, ClassView, Flavor, GeneratedField, Member, OwnClass, Versions, is_same_class};
use crate::python::{Docstring, Name, Parameter, Signature, last_part};

/// Classes nested deeper are compared by their text alone.
const MAX_NESTED_CLASSES: usize = 12;

/// One version of a class, with all that it inherits.
pub(super) struct Shape<'a> {
    pub view: ClassView<'a>,
    pub members: IndexMap<&'a str, Member<'a>, FxBuildHasher>,
    pub flavor: Option<Flavor>,
    pub fields: IndexMap<&'a str, GeneratedField<'a>>,
}

impl<'a> Shape<'a> {
    pub(super) fn new(class: OwnClass<'a>) -> Self {
        let view = class.view();
        let flavor = view.flavor();
        let fields = flavor.map(|flavor| view.generated_fields(flavor)).unwrap_or_default();
        Self { members: view.members(), flavor, fields, view }
    }

    pub(super) fn is_generated(&self) -> bool {
        self.flavor.is_some_and(|flavor| self.view.generates_constructor(flavor))
    }

    fn initializer(&self) -> Option<Member<'a>> {
        let written = ["__init__", "__new__"].into_iter().filter_map(|name| self.members.get(name).copied());
        let is_specific = |member: &Member| {
            let signatures = member.function().into_iter().flat_map(|function| function.signatures());
            signatures
                .flat_map(|signature| signature.parameters.iter().skip(1))
                .any(|parameter| !parameter.is_variadic())
        };
        written.clone().find(is_specific).or_else(|| written.clone().next())
    }

    /// How the class is called. `None` where a class from elsewhere decides.
    pub(super) fn constructor(&self) -> Option<Callable<'a>> {
        let scope = self.view.own.definition.scope;
        if self.is_generated() {
            return Some(Callable::generated(scope, GeneratedField::constructor(self.fields.values())));
        }
        let Some(member) = self.initializer() else {
            let is_plain = |ancestor: &Ancestor| match ancestor {
                Ancestor::Own(own) => own.class.decorators.is_empty() && !own.definition.scope.is_stub(),
                Ancestor::Known(known) => known.is_marker(),
                Ancestor::Unknown(_) => false,
            };
            return self.view.lineage.iter().all(is_plain).then(|| Callable::generated(scope, Signature::default()));
        };
        let mut callable = self.callable(member.definition.name, member)?;
        // With both methods, the other one may be what reads the arguments.
        let has_both = self.members.contains_key("__init__") && self.members.contains_key("__new__");
        callable.implementation.iter_mut().for_each(|signature| signature.forwards |= has_both);
        Some(callable)
    }

    /// A method as it is called. An override that only passes `*args, **kwargs` up takes what its base takes.
    pub(super) fn callable(&self, name: &str, member: Member<'a>) -> Option<Callable<'a>> {
        let read = |own: OwnClass<'a>, definition, function| Callable {
            type_parameters: &own.class.type_parameters,
            ..Callable::new(definition, function, Some(name))
        };
        let passes_all = |own: &Signature| {
            own.forwards && own.parameters.len() == 2 && own.parameters.iter().all(Parameter::is_variadic)
        };
        let is_forwarder = |own: &Callable| {
            own.overloads.is_empty()
                && own.implementation.as_ref().is_some_and(passes_all)
                && own.text.contains("super(")
        };
        let mut callable = read(member.owner, member.definition, member.function()?);
        for own in self.view.own_classes().skip_while(|own| !std::ptr::eq(own.class, member.owner.class)).skip(1) {
            if let (true, Some(definition), Some(function)) =
                (is_forwarder(&callable), own.definition.member(name), own.class.method(name))
            {
                callable = read(own, definition, function);
            }
        }
        Some(callable)
    }

    pub(super) fn cause(&self, name: &str) -> Option<Cause> {
        let holders = self.view.own_classes().enumerate().filter(|(_, own)| own.class.members.contains_key(name));
        let (distance, root) = holders.last()?;
        let [key, root] = [self.members.get(name)?.owner, root].map(|own| format!("{}.{name}", own.definition.path()));
        Some(Cause { key, root, distance })
    }
}

impl<'a> Comparison<'a> {
    pub(super) fn classes(&self, subject: &Subject<'a>, old: OwnClass<'a>, new: OwnClass<'a>, out: &mut Changes) {
        if subject.path().matches('.').count() > subject.module.matches('.').count() + MAX_NESTED_CLASSES {
            return out.count(Kind::ImplementationChanged, subject);
        }
        let (before, after) = (Shape::new(old), Shape::new(new));
        let mut found = Changes::default();
        self.members(subject, &before, &after, &mut found);
        let constructors = [before.constructor(), after.constructor()];
        if !self.is_only_received(&after) {
            self.constructors(subject, [&before, &after], &constructors, &mut found);
        }
        bases(subject, &before, &after, &mut found.listed);
        out.append(found);

        let has = |class: OwnClass, name: &str| class.class.decorators.iter().any(|code| last_part(code) == name);
        if has(new, "final") && !has(old, "final") {
            out.push(subject.change(Kind::ClassMadeFinal));
        }
        if after.view.is_frozen() && !before.view.is_frozen() && before.flavor.is_some() {
            out.push(subject.change(Kind::AttributeMadeReadOnly));
        }
        deprecation(subject, Kind::NameDeprecated, [old, new].map(|own| own.class.prose.deprecation.as_deref()), out);
        let in_both = |name: &str| {
            let is_parameter = constructors.iter().all(|own| own.as_ref().is_some_and(|own| own.has_parameter(name)));
            let member = after.members.get(name).filter(|_| before.members.contains_key(name));
            let as_member = || member.map(|member| subject.member("attribute", name, member.definition));
            is_parameter.then(|| subject.parameter(name)).or_else(as_member)
        };
        self.docstrings(subject, [old, new].map(|own| own.class.prose.doc.as_deref()), in_both, out);
    }

    fn constructors(
        &self,
        subject: &Subject<'a>,
        [before, after]: [&Shape<'a>; 2],
        constructors: &[Option<Callable<'a>>; 2],
        out: &mut Changes,
    ) {
        let initializers = [before.initializer(), after.initializer()];
        let is_generated = before.is_generated() || after.is_generated();
        let subject = &Subject {
            cause: after.cause("__init__").or_else(|| before.cause("__init__")).filter(|_| !is_generated),
            place: initializers[1].map(|member| member.definition).or(subject.place),
            ..subject.clone()
        };
        let (old, new) = match constructors {
            [Some(old), Some(new)] => (old, new),
            [None, None] => return,
            [old, new] => {
                let written = old.as_ref().or(new.as_ref()).and_then(|own| own.implementation.as_ref());
                let Some(written) = written.filter(|own| own.parameters.iter().any(|own| !own.is_variadic())) else {
                    return;
                };
                let outline = signature::outline(&written.parameters, false);
                let (was, now) =
                    if old.is_some() { (&*outline, "what its base class takes") } else { ("inherited", &*outline) };
                return out.push(subject.change(Kind::SignatureChanged).was(was).now(now));
            }
        };
        let mut found = Changes::default();
        self.callables(subject, old, new, &mut found);
        if is_generated {
            // Types are judged on the fields, which a generated signature leaves to them.
            let listed = found.listed;
            return merge_with_fields(listed, after, &mut out.listed);
        }
        let class_doc =
            after.view.own.class.prose.doc.as_deref().filter(|_| !found.listed.is_empty()).map(Docstring::parse);
        for change in &mut found.listed {
            let is_new =
                matches!(change.kind, Kind::ParameterAdded | Kind::RequiredParameterAdded | Kind::ParameterInserted);
            if is_new && change.details.description.is_none() {
                let doc = class_doc.as_ref().and_then(|doc| doc.parameter(parameter_name(change)));
                change.details.description = doc.and_then(super::sentence::first);
            }
        }
        if let [Some(was), Some(now)] = initializers.map(|member| member?.function())
            && was.body_hash != now.body_hash
            && found.listed.is_empty()
        {
            found.count(Kind::ImplementationChanged, subject);
        }
        let in_both =
            |name: &str| (old.has_parameter(name) && new.has_parameter(name)).then(|| subject.parameter(name));
        if initializers.iter().all(Option::is_some) {
            self.docstrings(subject, [old.doc, new.doc], in_both, &mut found);
        }
        out.append(found);
    }
}

/// Keeps of a generated constructor's changes those that its fields' entries do not tell already.
fn merge_with_fields(constructor: Vec<Change>, after: &Shape, members: &mut Vec<Change>) {
    for mut change in constructor {
        let name = parameter_name(&change).to_owned();
        let path = format!("{}.{name}", change.owner.as_deref().unwrap_or_default());
        change.cause = after.cause(&name).or(change.cause);
        let is_structural = |field: &Change| {
            use Kind::{
                FieldAdded, FieldRemoved, FieldRequired, InputMadeOptional, RemovalUnconfirmed, RequiredFieldAdded,
            };
            field.path == path
                && matches!(
                    field.kind,
                    FieldAdded
                        | FieldRemoved
                        | FieldRequired
                        | InputMadeOptional
                        | RequiredFieldAdded
                        | RemovalUnconfirmed
                )
        };
        match members.iter().position(is_structural) {
            Some(index) if change.kind == Kind::ParameterInserted => {
                change.includes.push(members.remove(index));
                members.push(change);
            }
            Some(_) => {}
            None => members.push(change),
        }
    }
}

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

fn descends_from<'a>(shape: &Shape<'a>, ancestor: &Ancestor<'a>) -> bool {
    match ancestor {
        Ancestor::Known(known) if shape.view.is_a(known.name) => true,
        Ancestor::Own(base) if shape.view.own_classes().any(|own| is_same_class(own.definition, base.definition)) => {
            true
        }
        // A class of the same name elsewhere is the same class, moved.
        _ => shape.view.lineage.iter().skip(1).any(|own| last_part(own.name()) == last_part(ancestor.name())),
    }
}

/// Reports the bases that came or went, each with the members that it brought or took.
fn bases<'a>(subject: &Subject<'a>, before: &Shape<'a>, after: &Shape<'a>, changes: &mut Vec<Change>) {
    for (from, other, is_lost) in [(before, after, true), (after, before, false)] {
        let mut reported: Vec<Name> = Vec::new();
        for ancestor in from.view.lineage.iter().skip(1).filter(|own| !descends_from(other, own) && is_nameable(own)) {
            if reported.iter().any(|name| name == ancestor.name()) {
                continue;
            }
            let brought: Vec<_> = if let Ancestor::Own(own) = ancestor { own.view().lineage } else { Vec::new() };
            reported.extend(brought.iter().map(|own| Name::from(own.name())));
            let Some(mut change) = base_change(subject, ancestor, from, other, is_lost) else { continue };
            let came_with_it = |member: &mut Change| {
                let owner = from.members.get(last_part(&member.path)).map(|member| member.owner.definition.name);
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
    let is_hidden =
        |unknown: &str| !from.view.lineage.iter().any(|own| own.name() == unknown) || !matches!(base, Ancestor::Own(_));
    let is_structural = matches!(base, Ancestor::Known(known) if known.name.contains("abc.") && !known.name.contains("Mapping") && !known.name.contains("Sequence"));
    let is_registered =
        |own: OwnClass| own.definition.scope.text.contains(&format!("{name}.register({})", own.definition.name));
    let mut change = match base {
        _ if is_lost && other.view.own_classes().any(is_registered) => return None,
        // A base that is gone altogether has its own entry.
        Ancestor::Own(own) if is_lost && own.definition.on(crate::api::Side::New).is_none() => return None,
        _ if !is_lost => subject.change(Kind::BaseAdded).now(name),
        _ if is_structural
            || matches!(base, Ancestor::Unknown(_))
            || other.view.unknown_base().is_some_and(is_hidden) =>
        {
            let bases = |shape: &Shape| {
                format!("{}({})", shape.view.own.definition.name, shape.view.own.class.bases.join(", "))
            };
            subject.change(Kind::DefinitionChanged).was(bases(from)).now(bases(other))
        }
        _ => subject.change(Kind::BaseRemoved).was(name),
    };
    let mut heirs = from.view.own_classes().enumerate();
    let (distance, heir) = heirs.find(|(_, own)| own.bases().any(|own| own.name() == base.name()))?;
    if change.kind == Kind::DefinitionChanged && distance > 0 {
        return None;
    }
    change.cause = Some(Cause { key: heir.definition.path(), root: heir.definition.path(), distance });
    Some(change)
}
