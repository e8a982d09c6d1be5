//! One version of a class as its users see it: its members, and how it is called.

use super::{Ancestor, Callable, ClassView, DefinedClass, Definition, Flavor, Generated, Member};
use crate::python::{Function, Passing, Signature, Variadics};

/// One version of a class, with all that it inherits.
pub struct Interface<'a> {
    pub view: ClassView<'a>,
    pub generated: Generated<'a>,
}

impl<'a> Interface<'a> {
    pub fn new(class: DefinedClass<'a>) -> Self {
        let view = class.view();
        Self { generated: Generated::of(&view), view }
    }

    pub fn flavor(&self) -> Option<Flavor> {
        self.generated.flavor
    }

    /// Whether a generator, not a written `__init__`, decides how the class is called.
    pub fn is_generated(&self) -> bool {
        self.generated.has_constructor
    }

    pub fn initializer(&self) -> Option<Member<'a>> {
        let written = ["__init__", "__new__"].into_iter().filter_map(|name| self.member(name));
        let is_specific = |member: &Member| {
            let signatures = member.function().into_iter().flat_map(Function::signatures);
            signatures
                .flat_map(|signature| signature.parameters.iter().skip(1))
                .any(|parameter| !parameter.is_variadic())
        };
        written.clone().find(is_specific).or_else(|| written.clone().next())
    }

    /// How the class is called. `None` where a class from elsewhere decides.
    pub fn constructor(&self) -> Option<Callable<'a>> {
        let scope = self.view.class.definition.scope;
        if self.is_generated() {
            return Some(Callable::generated(scope, self.generated.constructor()));
        }
        let Some(member) = self.initializer() else {
            return self
                .is_fully_visible()
                .then(|| Callable::generated(scope, Signature::default()));
        };
        let mut callable = self.callable(member.definition.name, member)?;
        // With both methods, the other one may be what reads the arguments.
        let has_both = self.has("__init__") && self.has("__new__");
        if let Some(signature) = callable.implementation.as_mut().filter(|_| has_both) {
            signature.variadics = Variadics::Forwarded;
        }
        Some(callable)
    }

    /// A method as it is called. An override that only passes `*args, **kwargs` up takes what its base takes.
    pub fn callable(&self, name: &str, member: Member<'a>) -> Option<Callable<'a>> {
        let read = |owner: DefinedClass<'a>, definition, function| Callable {
            owner: Some(owner),
            ..Callable::new(definition, function, Some(name).filter(|_| !member.made_static))
        };
        let is_forwarder = |callable: &Callable| {
            let callee = callable.forwarded_to().and_then(|callee| callee.strip_prefix("super()."));
            callee == Some(name)
                && callable.takes(Passing::Positionals)
                && callable.takes(Passing::Keywords)
        };
        let mut callable = read(member.owner, member.definition, member.function()?);
        for base in self
            .view
            .defined_classes()
            .skip_while(|base| !std::ptr::eq(base.class, member.owner.class))
            .skip(1)
        {
            if let Some(definition) =
                base.definition.member(name).filter(|_| is_forwarder(&callable))
                && let Some(function) = definition.function()
            {
                callable = read(base, definition, function);
            }
        }
        Some(callable)
    }

    /// `None` where a decorator or a base from elsewhere decides.
    pub fn is_hashable(&self) -> Option<bool> {
        let is_understood = |ancestor: &Ancestor| match ancestor {
            Ancestor::Defined(class) => !class.definition.scope.is_stub(),
            other => other.is_marker(),
        };
        let is_known = match self.flavor() {
            None => self.is_fully_visible(),
            Some(Flavor::Dataclass) => self.view.lineage.iter().all(is_understood),
            Some(Flavor::Model) => self.view.unknown_base().is_none(),
            Some(Flavor::NamedTuple | Flavor::TypedDict) => false,
        };
        is_known.then(|| self.generated.is_hashable.unwrap_or(true))
    }

    /// Whether the class bodies in this package tell all there is to know of the class.
    fn is_fully_visible(&self) -> bool {
        self.view.lineage.iter().all(|ancestor| match ancestor {
            Ancestor::Defined(defined) => {
                defined.class.decorators.is_empty() && !defined.definition.scope.is_stub()
            }
            Ancestor::Known(known) => known.is_marker(),
            Ancestor::Unknown(_) => false,
        })
    }

    pub fn is_ordered(&self) -> bool {
        self.generated.is_ordered
    }

    pub fn has(&self, member: &str) -> bool {
        self.view.defined_classes().any(|owner| owner.class.members.contains_key(member))
    }

    pub fn member(&self, name: &str) -> Option<Member<'a>> {
        self.view.member(name)
    }

    /// Whether instantiating a subclass that lacks an abstract member fails.
    pub fn enforces_abstract_members(&self) -> bool {
        let may_enforce = |class: DefinedClass| {
            let Some(name) = class.class.keyword("metaclass") else { return false };
            let metaclass =
                class.definition.scope.resolve(name).definition().and_then(Definition::class);
            metaclass
                .map(DefinedClass::view)
                .is_none_or(|view| view.is_a("abc.ABCMeta") || view.unknown_base().is_some())
        };
        self.view.is_a("abc.ABC") || self.view.defined_classes().any(may_enforce)
    }
}
