//! What sort of thing a member is, and whether it is public.

use super::frameworks::is_model_machinery;
use super::{Flavor, Interface};
use crate::python::{Expr, Item, Origin, is_dunder};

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
pub enum MemberKind {
    Method,
    Property,
    Attribute,
    Field,
    EnumMember,
    Class,
    /// Assigned the result of a call or another name, so it may be anything.
    Computed,
}

impl Interface<'_> {
    pub fn kind_of(&self, name: &str) -> MemberKind {
        match self.member(name).and_then(|member| member.definition.item()) {
            Some(Item::Function(function)) if function.is_property() => MemberKind::Property,
            Some(Item::Function(_)) => MemberKind::Method,
            Some(Item::Class(_)) => MemberKind::Class,
            Some(Item::Variable(_)) if self.generated.fields.contains_key(name) => {
                MemberKind::Field
            }
            Some(Item::Variable(variable)) => match variable.value.as_deref() {
                Some(_) if self.view.is_a("enum.Enum") => MemberKind::EnumMember,
                Some(value) if value.starts_with("property(") => MemberKind::Property,
                Some(value) if variable.annotation.is_none() && is_computed(value) => {
                    MemberKind::Computed
                }
                _ => MemberKind::Attribute,
            },
            _ => MemberKind::Computed,
        }
    }

    /// A `TypedDict` has keys, which no underscore makes private.
    pub fn is_public(&self, name: &str) -> bool {
        let is_machinery =
            || self.member(name).is_some_and(|member| is_model_machinery(member.definition));
        match self.flavor() {
            Some(Flavor::TypedDict) => is_public_member(name) || !is_dunder(name),
            Some(Flavor::Model) => is_public_member(name) && !is_machinery(),
            _ => is_public_member(name),
        }
    }

    /// Whether Python or a generator does the work of an operator that the class does not define.
    pub fn has_fallback_for(&self, name: &str) -> bool {
        match name {
            "__contains__" => self.has("__iter__") || self.has("__getitem__"),
            "__reversed__" => self.has("__len__") && self.has("__getitem__"),
            "__lt__" | "__le__" | "__gt__" | "__ge__" => self.is_ordered(),
            "__eq__" => self.flavor().is_some(),
            _ => name.strip_prefix("__i").is_some_and(|plain| self.has(&format!("__{plain}"))),
        }
    }

    /// Whether some class gives an attribute a value. An annotation alone does not.
    pub fn has_value_for(&self, name: &str) -> bool {
        let mut bindings =
            self.view.defined_classes().filter_map(|defined| defined.class.members.get(name));
        bindings.any(|binding| {
            binding
                .variable()
                .is_none_or(|variable| variable.value.is_some() || variable.is_set_on_self)
        })
    }

    /// Whether users can set a member. `None` where it is not meant to be set, or we cannot tell.
    pub fn is_writable(&self, name: &str) -> Option<bool> {
        let definition = self.member(name)?.definition;
        let variable = match definition.item()? {
            Item::Function(function) if function.setter.is_some() => return Some(true),
            Item::Function(function) => return function.has_decorator("property").then_some(false),
            Item::Variable(variable) => variable,
            _ => return None,
        };
        if let Some(value) = variable.value.as_deref().filter(|code| code.starts_with("property("))
        {
            let call = Expr::parse(value);
            return Some(call.items().len() > 1 || call.keyword("fset").is_some());
        }
        // A constant of the class is overridden, not set.
        let is_of_instance = |code: &str| {
            !matches!(definition.scope.proper_name(code).as_str(), "ClassVar" | "Final")
        };
        let is_set = variable.origin == Origin::Instance
            || variable.annotation.as_deref().is_some_and(is_of_instance);
        is_set.then_some(!self.generated.is_frozen)
    }
}

fn is_computed(value: &str) -> bool {
    let could_be_callable = value.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && !value.ends_with(['"', '\'']);
    could_be_callable && !matches!(value, "True" | "False")
}

pub fn is_public_member(name: &str) -> bool {
    let is_protocol = || {
        let stem = name.trim_matches('_');
        PROTOCOL_STEMS.contains(&stem)
            || stem.strip_prefix(['r', 'i']).is_some_and(|plain| PROTOCOL_STEMS.contains(&plain))
    };
    !name.starts_with('_') || is_dunder(name) && !MACHINERY.contains(&name) && is_protocol()
}
