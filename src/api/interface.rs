//! One version of a class as its users see it: its members, and how it is called.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::{Ancestor, Callable, ClassView, DefinedClass, Flavor, GeneratedField, Member};
use crate::python::{Function, Parameter, Signature};

/// One version of a class, with all that it inherits.
pub struct Interface<'a> {
    pub view: ClassView<'a>,
    pub members: IndexMap<&'a str, Member<'a>, FxBuildHasher>,
    pub flavor: Option<Flavor>,
    pub fields: IndexMap<&'a str, GeneratedField<'a>>,
}

impl<'a> Interface<'a> {
    pub fn new(class: DefinedClass<'a>) -> Self {
        let view = class.view();
        let flavor = view.flavor();
        let fields = flavor.map(|flavor| view.generated_fields(flavor)).unwrap_or_default();
        Self { members: view.members(), flavor, fields, view }
    }

    pub fn is_generated(&self) -> bool {
        self.flavor.is_some_and(|flavor| self.view.generates_constructor(flavor))
    }

    pub fn initializer(&self) -> Option<Member<'a>> {
        let written =
            ["__init__", "__new__"].into_iter().filter_map(|name| self.members.get(name).copied());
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
            return Some(Callable::generated(
                scope,
                GeneratedField::constructor(self.fields.values()),
            ));
        }
        let Some(member) = self.initializer() else {
            return self.is_plain().then(|| Callable::generated(scope, Signature::default()));
        };
        let mut callable = self.callable(member.definition.name, member)?;
        // With both methods, the other one may be what reads the arguments.
        let has_both =
            self.members.contains_key("__init__") && self.members.contains_key("__new__");
        callable.implementation.iter_mut().for_each(|signature| signature.forwards |= has_both);
        Some(callable)
    }

    /// A method as it is called. An override that only passes `*args, **kwargs` up takes what its base takes.
    pub fn callable(&self, name: &str, member: Member<'a>) -> Option<Callable<'a>> {
        let read = |own: DefinedClass<'a>, definition, function| Callable {
            type_parameters: &own.class.type_parameters,
            ..Callable::new(definition, function, Some(name).filter(|_| !member.made_static))
        };
        let passes_all = |own: &Signature| {
            own.forwards
                && own.parameters.len() == 2
                && own.parameters.iter().all(Parameter::is_variadic)
        };
        let is_forwarder = |own: &Callable| {
            own.overloads.is_empty()
                && own.implementation.as_ref().is_some_and(passes_all)
                && may_pass_up(own.text)
        };
        let mut callable = read(member.owner, member.definition, member.function()?);
        for own in self
            .view
            .defined_classes()
            .skip_while(|own| !std::ptr::eq(own.class, member.owner.class))
            .skip(1)
        {
            if let Some(definition) =
                own.definition.member(name).filter(|_| is_forwarder(&callable))
                && let Some(function) = definition.function()
            {
                callable = read(own, definition, function);
            }
        }
        Some(callable)
    }

    /// Defining `__eq__` without `__hash__` takes hashing away. `None` where a generator or a foreign base decides.
    pub fn is_hashable(&self) -> Option<bool> {
        let says = |own: DefinedClass| match own.class.members.get("__hash__") {
            Some(hash) => {
                Some(hash.variable().is_none_or(|hash| hash.value.as_deref() != Some("None")))
            }
            None => {
                own.class.members.get("__eq__").filter(|equals| !equals.typing_only).map(|_| false)
            }
        };
        (self.flavor.is_none() && self.is_plain())
            .then(|| self.view.defined_classes().find_map(says).unwrap_or(true))
    }

    /// Whether the class bodies in this package tell all there is to know of the class.
    fn is_plain(&self) -> bool {
        self.view.lineage.iter().all(|ancestor| match ancestor {
            Ancestor::Defined(own) => {
                own.class.decorators.is_empty() && !own.definition.scope.is_stub()
            }
            Ancestor::Known(known) => known.is_marker(),
            Ancestor::Unknown(_) => false,
        })
    }

    pub fn is_ordered(&self) -> bool {
        self.view
            .defined_classes()
            .any(|own| own.class.decorators.iter().any(|code| code.contains("order=True")))
    }

    pub fn has(&self, member: &str) -> bool {
        self.members.contains_key(member)
    }

    /// Whether instantiating a subclass that lacks an abstract member fails.
    pub fn enforces_abstract_members(&self) -> bool {
        self.view.is_a("abc.ABC")
            || self.view.defined_classes().any(|class| class.class.keyword("metaclass").is_some())
    }
}

/// Whether a method may take its signature from a base, so that its own text does not settle it.
pub fn may_pass_up(method: &str) -> bool {
    method.contains("**") && method.contains("super(")
}
