//! What a term of the client stands for, as far as is plain.

use std::rc::Rc;

use crate::api::{Definition, Pair, Type};
use crate::change::ApiPath;
use crate::python::usage::TermId;
use crate::python::{Expr, Form, Item, Name};

/// A term in one of the client's files.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct At {
    pub file: usize,
    pub term: TermId,
}

impl At {
    /// Another term of the same file.
    pub(super) fn to(self, term: TermId) -> Self {
        Self { term, ..self }
    }
}

/// A class or a function of the client.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct ClientItem {
    pub file: usize,
    pub index: usize,
}

#[derive(Clone, Default)]
pub(super) enum Value<'a> {
    #[default]
    Unknown,
    /// From another distribution, or a literal. Nothing about it can be a use.
    Foreign,
    /// A module of the package, by its place among those of both versions.
    Module(usize),
    /// A class or a function of the package.
    Defined(Rc<Defined<'a>>),
    Method(Rc<Method<'a>>),
    /// An object that the package gives, with its type in each version.
    Typed(Rc<Pair<Type<'a>>>),
    /// A module, a resource, a function or a field of a generated SDK.
    Schema(Rc<ApiPath>),
    /// By its path without a suffix.
    OwnModule(Rc<str>),
    OwnClass(ClientItem),
    OwnInstance(ClientItem),
    /// `super()` in a method of the class.
    Super(ClientItem),
    OwnFunction(ClientItem),
    Many(Rc<Value<'a>>),
}

pub(super) struct Defined<'a> {
    pub sides: Pair<Definition<'a>>,
    /// The name that the client reached it by.
    pub path: ApiPath,
}

pub(super) struct Method<'a> {
    pub class: Rc<Defined<'a>>,
    pub name: Name,
    /// It was taken from an instance, so its calls pass no `self`.
    pub is_bound: bool,
}

impl<'a> Value<'a> {
    pub(super) fn is_of_package(&self) -> bool {
        match self {
            Self::Module(_)
            | Self::Defined(_)
            | Self::Method(_)
            | Self::Typed(_)
            | Self::Schema(_) => true,
            Self::Many(item) => item.is_of_package(),
            _ => false,
        }
    }

    /// Where the new version says nothing of a type, the old one is followed into it.
    pub(super) fn typed(types: Pair<Type<'a>>) -> Self {
        let parts = types.old.parts();
        if parts.iter().any(|part| matches!(part, Type::Defined(..))) {
            Self::Typed(Rc::new(types))
        } else {
            Self::Unknown
        }
    }

    pub(super) fn instance(class: Pair<Definition<'a>>) -> Self {
        Self::Typed(Rc::new(class.map(|class| Type::Defined(class, Vec::new()))))
    }

    /// What a name of the package stands for.
    pub(super) fn of(sides: Pair<Definition<'a>>, path: ApiPath) -> Self {
        if sides.old.binding.form == Form::Variable {
            Self::typed(sides.map(type_of))
        } else {
            Self::Defined(Rc::new(Defined { sides, path }))
        }
    }
}

/// The type of a variable, or of what a function or a property gives.
pub(super) fn type_of(definition: Definition<'_>) -> Type<'_> {
    let read = |code: &str| Type::read(definition.scope, code, &[]);
    match definition.item() {
        Some(Item::Function(function)) => Type::union(
            function
                .signatures()
                .map(|signature| signature.returns.as_deref().map_or(Type::Any, read)),
        ),
        Some(Item::Variable(variable)) => {
            let made = || {
                let call = variable
                    .value
                    .as_deref()
                    .map(Expr::parse)
                    .filter(|value| value.called().is_some());
                let maker = call.as_ref().and_then(Expr::head).or(variable.made_by.as_deref())?;
                let class = definition.scope.resolve(maker).definition()?.class()?;
                Some(Type::Defined(class.definition, Vec::new()))
            };
            variable
                .annotation
                .as_deref()
                .filter(|code| !code.is_empty())
                .map(read)
                .or_else(made)
                .unwrap_or(Type::Any)
        }
        _ => Type::Any,
    }
}

/// The package's classes among the members of a union.
pub(super) fn classes_of<'a>(annotation: &Type<'a>) -> Vec<Definition<'a>> {
    let class =
        |member: &Type<'a>| if let Type::Defined(class, _) = member { Some(*class) } else { None };
    annotation.members().iter().filter_map(class).collect()
}

/// The type of the items of a collection, or of the values of a mapping if they are `indexed`.
pub(super) fn item_type<'a>(annotation: &Type<'a>, is_indexed: bool) -> Type<'a> {
    let each = annotation.members().iter().filter_map(|member| match member {
        Type::Known(class, arguments) if is_indexed && class.is_a("collections.abc.Mapping") => {
            arguments.last()
        }
        Type::Known(class, arguments) if class.name != "tuple" => arguments.first(),
        _ => None,
    });
    Type::union(each.cloned())
}
