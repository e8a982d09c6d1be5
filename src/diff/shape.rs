//! One version of a class as the rules see it: its members, their sorts and how it is called.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::function::Callable;
use super::{Cause, Kind};
use crate::api::{Ancestor, ClassView, Flavor, GeneratedField, Member, OwnClass};
use crate::python::{Function, Item, Parameter, Signature, is_dunder};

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

    pub(super) fn initializer(&self) -> Option<Member<'a>> {
        let written = ["__init__", "__new__"].into_iter().filter_map(|name| self.members.get(name).copied());
        let is_specific = |member: &Member| {
            let signatures = member.function().into_iter().flat_map(Function::signatures);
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
            if let Some(definition) = own.definition.member(name).filter(|_| is_forwarder(&callable))
                && let Some(function) = definition.function()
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

/// Dunders that shape or describe the class, and are no protocol that its users call on.
const MACHINERY: &[&str] = &[
    "__init__",
    "__new__",
    "__post_init__",
    "__attrs_post_init__",
    "__del__",
    "__getattr__",
    "__setattr__",
    "__delattr__",
    "__getattribute__",
    "__dir__",
    "__repr__",
    "__str__",
    "__getstate__",
    "__setstate__",
    "__reduce__",
    "__reduce_ex__",
    "__getnewargs__",
    "__copy__",
    "__deepcopy__",
    "__init_subclass__",
    "__subclasshook__",
    "__set_name__",
    "__hash__",
    "__ne__",
    "__bool__",
    "__sizeof__",
];

const PROTOCOL_STEMS: &[&str] = &[
    "abs",
    "add",
    "aenter",
    "aexit",
    "aiter",
    "and",
    "anext",
    "array",
    "await",
    "buffer",
    "bytes",
    "call",
    "ceil",
    "class_getitem",
    "complex",
    "contains",
    "delete",
    "delitem",
    "divmod",
    "enter",
    "eq",
    "exit",
    "float",
    "floor",
    "floordiv",
    "format",
    "fspath",
    "ge",
    "get",
    "getitem",
    "gt",
    "html",
    "index",
    "int",
    "invert",
    "iter",
    "le",
    "len",
    "lshift",
    "lt",
    "matmul",
    "missing",
    "mod",
    "mul",
    "neg",
    "next",
    "or",
    "pos",
    "pow",
    "reversed",
    "round",
    "rshift",
    "set",
    "setitem",
    "sub",
    "truediv",
    "trunc",
    "xor",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sort {
    Method,
    Property,
    Attribute,
    Field,
    EnumMember,
    Class,
    /// Assigned the result of a call or another name, so it may be anything.
    Computed,
}

impl Sort {
    pub(super) fn of(shape: &Shape, name: &str, member: Member) -> Self {
        match member.definition.item() {
            Some(Item::Function(function)) if function.is_property() => Self::Property,
            Some(Item::Function(_)) => Self::Method,
            Some(Item::Class(_)) => Self::Class,
            Some(Item::Variable(_)) if shape.fields.contains_key(name) => Self::Field,
            Some(Item::Variable(variable)) => match variable.value.as_deref() {
                Some(_) if shape.view.is_a("enum.Enum") => Self::EnumMember,
                Some(value) if value.starts_with("property(") => Self::Property,
                Some(value) if variable.annotation.is_none() && is_computed(value) => Self::Computed,
                _ => Self::Attribute,
            },
            _ => Self::Computed,
        }
    }

    pub(super) fn noun(self) -> &'static str {
        match self {
            Self::Method => "method",
            Self::Property => "property",
            Self::Attribute | Self::Computed => "attribute",
            Self::Field => "field",
            Self::EnumMember => "enum member",
            Self::Class => "class",
        }
    }

    /// The kinds for its removal and its addition.
    pub(super) fn kinds(self) -> (Kind, Kind) {
        match self {
            Self::Method => (Kind::MethodRemoved, Kind::MethodAdded),
            Self::Field => (Kind::FieldRemoved, Kind::FieldAdded),
            Self::EnumMember => (Kind::EnumMemberRemoved, Kind::EnumMemberAdded),
            _ => (Kind::AttributeRemoved, Kind::AttributeAdded),
        }
    }
}

fn is_computed(value: &str) -> bool {
    let could_be_callable =
        value.starts_with(|first: char| first.is_alphabetic() || first == '_') && !value.ends_with(['"', '\'']);
    could_be_callable && !matches!(value, "True" | "False")
}

pub(super) fn is_public(name: &str) -> bool {
    let stem = name.trim_matches('_');
    let is_protocol =
        || PROTOCOL_STEMS.contains(&stem) || PROTOCOL_STEMS.contains(&stem.trim_start_matches(['r', 'i']));
    !name.starts_with('_') || is_dunder(name) && !MACHINERY.contains(&name) && is_protocol()
}
