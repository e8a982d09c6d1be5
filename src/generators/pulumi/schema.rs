//! Reads the schema's fields back out of generated code, from the place that can be trusted for each.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::roles::{Role, arguments_of, output_form, result_of, role};
use crate::api::{Definition, Type};
use crate::change::Breaks;
use crate::diff::rules::annotation::{Direction, TypeRules};
use crate::diff::rules::field::Field;
use crate::python::{Code, Docstring, Expr, Function, Item, Name, Parameter, last_part};

const PLUMBING: &[&str] =
    &["__self__", "self", "resource_name", "opts", "__props__", "__name__", "__opts__"];

pub(super) fn rules(direction: Direction) -> TypeRules {
    TypeRules { direction, breaks: Breaks::Runtime, simplify }
}

/// Leaves the schema's type: no `Input` or `Output`, one name for a class and its twins, and on the
/// way in no `None`, because whether an input is required is compared apart.
fn simplify(annotation: Type<'_>, direction: Direction) -> Type<'_> {
    annotation.map(&mut |part| match part {
        Type::Foreign(name, mut inner)
            if inner.len() == 1 && matches!(last_part(&name), "Input" | "InputType" | "Output") =>
        {
            inner.remove(0)
        }
        Type::Known(class, inner) if class.name == "collections.abc.Sequence" => {
            Type::builtin("list", inner)
        }
        Type::Known(class, inner) if class.name == "collections.abc.Mapping" => {
            Type::builtin("dict", inner)
        }
        Type::Union(members) if direction == Direction::Input => {
            let has_input_type = members.iter().any(
                |member| matches!(member, Type::Defined(class, _) if class.name.ends_with("Args")),
            );
            let is_twin = |class: &Definition| {
                class.name.ends_with("Dict") && role(*class) == Some(Role::DictTwin)
                    || has_input_type && last_part(class.scope.name) == "outputs"
            };
            Type::union(
                members
                    .into_iter()
                    .filter(|member| !matches!(member, Type::Defined(class, _) if is_twin(class))),
            )
            .without_none()
        }
        other => other,
    })
}

/// The definition that holds the fields of a resource, function or type in one direction.
pub(super) fn holder(
    primary: Definition<'_>,
    its_role: Role,
    direction: Direction,
) -> Option<Definition<'_>> {
    match (its_role, direction) {
        (Role::Resource, Direction::Input) => arguments_of(primary).or(Some(primary)),
        (Role::Function, Direction::Output) => result_of(primary),
        (Role::Resource | Role::OutputType, Direction::Output)
        | (Role::Function | Role::InputType | Role::DictTwin, Direction::Input) => Some(primary),
        _ => None,
    }
}

pub(super) fn fields(holder: Definition<'_>, direction: Direction) -> Vec<Field<'_>> {
    some_fields(holder, direction, &|_| true)
}

/// Reading a field may mean parsing its getter, so only the `wanted` ones are read.
pub(super) fn some_fields<'a>(
    holder: Definition<'a>,
    direction: Direction,
    wanted: &dyn Fn(&str) -> bool,
) -> Vec<Field<'a>> {
    match (holder.item(), direction) {
        (Some(Item::Function(function)), _) => parameters(holder, function, wanted),
        (Some(Item::Class(class)), Direction::Input) => match class.method("__init__") {
            Some(constructor) => parameters(holder, constructor, wanted),
            None => attributes(holder, wanted),
        },
        (Some(Item::Class(_)), _) => attributes(holder, wanted),
        _ => Vec::new(),
    }
}

pub(super) fn schema_parameters(function: &Function) -> impl Iterator<Item = &Parameter> {
    let all = function.signatures().next().into_iter().flat_map(|signature| &signature.parameters);
    all.filter(|parameter| !parameter.is_variadic() && !PLUMBING.contains(&parameter.name.as_str()))
}

fn parameters<'a>(
    holder: Definition<'a>,
    function: &'a Function,
    wanted: &dyn Fn(&str) -> bool,
) -> Vec<Field<'a>> {
    let is_resource = role(holder) == Some(Role::Resource);
    let listed = std::cell::LazyCell::new(|| {
        Docstring::parse(function.prose.doc.as_deref().unwrap_or_default())
    });
    let each =
        schema_parameters(function).filter(|parameter| wanted(&parameter.name)).map(|parameter| {
            let getter = holder.member(&parameter.name).filter(|_| !is_resource);
            let prose = getter.and_then(Definition::prose);
            // Before resources had `XArgs`, every parameter defaulted to `None` and the body checked.
            let is_checked = || {
                is_resource
                    && holder
                        .text()
                        .contains(&format!("Missing required property '{}'", parameter.name))
            };
            Field {
                name: &parameter.name,
                definition: getter.unwrap_or(holder),
                annotation: parameter.annotation.as_deref(),
                required: parameter.is_required() || is_checked(),
                doc: match prose {
                    Some(prose) => prose.doc.as_deref().map(Cow::Borrowed),
                    None => listed.parameter(&parameter.name).map(|doc| Cow::Owned(doc.to_owned())),
                },
                deprecation: prose
                    .and_then(|prose| prose.deprecation.as_deref())
                    .or(parameter.deprecation.as_deref())
                    .map(Cow::Borrowed),
            }
        });
    each.collect()
}

fn attributes<'a>(holder: Definition<'a>, wanted: &dyn Fn(&str) -> bool) -> Vec<Field<'a>> {
    let Some(defined) = holder.class() else { return Vec::new() };
    let warned = defined
        .class
        .method("__init__")
        .into_iter()
        .flat_map(schema_parameters)
        .filter(|parameter| parameter.deprecation.is_some());
    let warned: Vec<&Parameter> = warned.collect();
    let each = defined
        .class
        .members
        .iter()
        .filter(|(name, _)| !name.starts_with("__") && *name != "_internal_init" && wanted(name))
        .filter_map(|(name, binding)| {
            let definition = Definition { outer: Some(holder.name), name, binding, ..holder };
            let (annotation, prose) = match definition.item()? {
                Item::Function(getter) if getter.is_property() => {
                    (getter.implementation.as_ref()?.returns.as_deref(), &getter.prose)
                }
                Item::Variable(variable) => {
                    (Some(variable.annotation.as_deref()?), &variable.prose)
                }
                _ => return None,
            };
            let in_constructor =
                || warned.iter().find(|parameter| parameter.name == name)?.deprecation.as_deref();
            Some(Field {
                name,
                definition,
                annotation,
                required: annotation.is_some_and(|code| !code.starts_with("NotRequired[")),
                doc: prose.doc.as_deref().map(Cow::Borrowed),
                deprecation: prose
                    .deprecation
                    .as_deref()
                    .or_else(in_constructor)
                    .map(Cow::Borrowed),
            })
        });
    each.collect()
}

pub(super) fn field_type<'a>(field: &Field<'a>, direction: Direction) -> Type<'a> {
    field.annotated().read(rules(direction)).unwrap_or(Type::Any).without_none()
}

/// What a constructor puts in the place of each input that is not given.
pub(super) fn defaults(holder: Definition) -> FxHashMap<Name, Code> {
    let constructor = ["_configure", "_internal_init", "__init__"]
        .into_iter()
        .find_map(|name| holder.member(name));
    let locals =
        constructor.filter(|method| method.text().contains(" is None:")).map(Definition::locals);
    let fallbacks = locals.into_iter().flatten().filter(|local| local.is_fallback);
    fallbacks.map(|local| (local.name, local.value.code())).collect()
}

/// The arguments that a function needs. Each defaults to `None`, but in the `_output` form an
/// optional one has one more `Optional` around it.
pub(super) fn required_arguments(function: Definition<'_>) -> Option<Vec<&str>> {
    let is_required = |parameter: &&Parameter| {
        let annotation = Expr::parse(parameter.annotation.as_deref().unwrap_or_default());
        let wrappers: Vec<&str> = wrappers(&annotation).collect();
        wrappers.contains(&"Input")
            && wrappers.iter().filter(|name| **name == "Optional").count() == 1
    };
    let parameters = schema_parameters(output_form(function)?.function()?);
    Some(parameters.filter(is_required).map(|parameter| parameter.name.as_str()).collect())
}

/// Each `Optional` and `Input` around a type, from the outside in.
fn wrappers(annotation: &Expr) -> impl Iterator<Item = &str> {
    let layers = std::iter::successors(Some(annotation), |layer| layer.items().first());
    layers.map_while(|layer| {
        layer
            .head()
            .map(last_part)
            .filter(|name| matches!(*name, "Optional" | "Input" | "NotRequired"))
    })
}

/// Whether an input takes outputs as well as plain values. `None` where it takes anything.
pub(super) fn takes_outputs(field: &Field) -> Option<bool> {
    let is_any = matches!(field_type(field, Direction::Input), Type::Any);
    let annotation = Expr::parse(field.annotation.filter(|_| !is_any)?);
    Some(wrappers(&annotation).any(|name| name == "Input"))
}

/// The package's own classes in a type.
pub(super) fn classes_in<'a>(annotation: &Type<'a>) -> Vec<Definition<'a>> {
    annotation
        .parts()
        .into_iter()
        .filter_map(|part| if let Type::Defined(class, _) = part { Some(*class) } else { None })
        .collect()
}

/// A resource keeps its description on its constructor's overloads.
pub(super) fn description(primary: Definition<'_>) -> Option<&str> {
    match primary.item()? {
        Item::Class(class) => {
            let on_constructor = || {
                class
                    .method("__init__")
                    .filter(|_| role(primary) == Some(Role::Resource))?
                    .prose
                    .doc
                    .as_deref()
            };
            class.prose.doc.as_deref().or_else(on_constructor)
        }
        item => item.prose()?.doc.as_deref(),
    }
}

/// A deprecated resource or function warns when its file is imported.
pub(super) fn deprecation(primary: Definition<'_>) -> Option<&str> {
    primary.deprecation().or(primary.scope.module.prose.deprecation.as_deref())
}

/// The first argument of `super().__init__`.
pub(super) fn token(resource: Definition<'_>) -> Option<&str> {
    const CALL: &str = ").__init__(";
    let call = &resource.text()
        [memchr::memmem::find(resource.text().as_bytes(), CALL.as_bytes())? + CALL.len()..];
    call.trim_start().strip_prefix(['\'', '"'])?.split(['\'', '"']).next()
}
