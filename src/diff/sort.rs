//! What sort of thing a member is, and whether it is public.

use super::Kind;
use super::shape::Shape;
use crate::api::Member;
use crate::python::{Item, is_dunder};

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
                Some(value) if variable.annotation.is_none() && is_computed(value) => {
                    Self::Computed
                }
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
    let could_be_callable = value.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && !value.ends_with(['"', '\'']);
    could_be_callable && !matches!(value, "True" | "False")
}

pub(super) fn is_public(name: &str) -> bool {
    let stem = name.trim_matches('_');
    let is_protocol = || {
        PROTOCOL_STEMS.contains(&stem)
            || PROTOCOL_STEMS.contains(&stem.trim_start_matches(['r', 'i']))
    };
    !name.starts_with('_') || is_dunder(name) && !MACHINERY.contains(&name) && is_protocol()
}
