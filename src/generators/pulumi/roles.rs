//! What each generated class or function is for, told from its text so that nothing need be parsed.

use memchr::memmem;

use crate::api::{Definition, Scope};
use crate::change::{ApiPath, Noun};
use crate::diff::Subject;
use crate::python::{Form, is_word, last_part};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Resource,
    /// `XArgs`, beside its resource.
    Arguments,
    /// `_XState`: what `X.get` takes.
    State,
    Function,
    /// `get_x_output`
    OutputForm,
    /// `GetXResult`
    Result,
    AwaitableResult,
    InputType,
    /// `TArgsDict`
    DictTwin,
    OutputType,
    Enum,
}

impl Role {
    pub(super) fn is_nested_type(self) -> bool {
        matches!(self, Self::InputType | Self::OutputType | Self::Enum)
    }
}

pub(super) fn sibling<'a>(scope: Scope<'a>, name: &str) -> Option<Definition<'a>> {
    scope.definition(name).filter(|found| found.binding.form.is_definition())
}

pub(super) fn definitions(scope: Scope<'_>) -> impl Iterator<Item = Definition<'_>> {
    scope.definitions().filter(|found| found.binding.form.is_definition())
}

pub(super) fn role(definition: Definition) -> Option<Role> {
    let (text, name, scope) = (definition.text(), definition.name, definition.scope);
    let sibling_is = |name: &str, wanted| sibling(scope, name).and_then(role) == Some(wanted);
    match definition.binding.form {
        _ if definition.outer.is_some() => return None,
        Form::Class => {}
        Form::Function
            if name
                .strip_suffix("_output")
                .is_some_and(|plain| sibling_is(plain, Role::Function)) =>
        {
            return Some(Role::OutputForm);
        }
        Form::Function => {
            return memmem::rfind(text.as_bytes(), b"pulumi.runtime.invoke")
                .map(|_| Role::Function);
        }
        _ => return None,
    }
    let class_start = text.find("class ")?;
    let header =
        &text[..text[class_start..].find('\n').map_or(text.len(), |end| class_start + end)];
    let file = last_part(scope.name);
    let is_resource =
        ["pulumi.CustomResource)", "pulumi.ProviderResource)", "pulumi.ComponentResource)"];
    Some(if header.contains("@pulumi.input_type") {
        match () {
            () if name.starts_with('_') => Role::State,
            () if file != "_inputs" && resource_taking(definition).is_some() => Role::Arguments,
            () => Role::InputType,
        }
    } else if is_resource.iter().any(|base| header.contains(base)) {
        let is_generated = !header.contains("Component") || text.contains("__props__");
        return is_generated.then_some(Role::Resource);
    } else if name.ends_with("Result")
        && file != "outputs"
        && scope.module.bindings.contains_key(format!("Awaitable{name}").as_str())
    {
        Role::Result
    } else if header.contains("@pulumi.output_type") {
        Role::OutputType
    } else if name.strip_prefix("Awaitable").is_some_and(|plain| sibling_is(plain, Role::Result)) {
        Role::AwaitableResult
    } else if header.contains("(TypedDict)")
        && name.strip_suffix("Dict").is_some_and(|plain| sibling(scope, plain).is_some())
    {
        Role::DictTwin
    } else {
        return (file == "_enums").then_some(Role::Enum);
    })
}

/// The class that a resource's `args:` overload names, which may be `XArgs` or `XInitArgs`.
pub(super) fn arguments_of(resource: Definition<'_>) -> Option<Definition<'_>> {
    let text = resource.text();
    let mut after =
        memmem::find_iter(text.as_bytes(), " args: ").map(|at| &text[at + " args: ".len()..]);
    let named = after.find_map(|rest| {
        let name = rest.trim_start_matches("Optional[").trim_start_matches(['\'', '"']);
        sibling(resource.scope, name.split(|letter| !is_word(letter)).next()?)
    });
    named.or_else(|| sibling(resource.scope, &format!("{}Args", resource.name)))
}

fn resource_taking(arguments: Definition<'_>) -> Option<Definition<'_>> {
    let stem = arguments.name.strip_suffix("Args")?;
    let mut named = [Some(stem), stem.strip_suffix("Init")]
        .into_iter()
        .filter_map(|name| sibling(arguments.scope, name?));
    named.find(|resource| role(*resource) == Some(Role::Resource))
}

/// `TArgs` for the output type `T`.
pub(super) fn input_twin(output: Definition<'_>) -> Option<Definition<'_>> {
    let api = output.scope.api;
    let inputs = api.scope_named(&format!("{}._inputs", output.scope.package()))?;
    sibling(inputs, &format!("{}Args", output.name.strip_suffix("Result").unwrap_or(output.name)))
}

/// `get_x_output` for `get_x`.
pub(super) fn output_form(function: Definition<'_>) -> Option<Definition<'_>> {
    let is_function = function.binding.form == Form::Function;
    is_function.then(|| sibling(function.scope, &format!("{}_output", function.name)))?
}

/// Kubernetes has a `Patch` copy of each resource, and a `List` of it.
pub(super) fn original_of(resource: Definition<'_>) -> Option<ApiPath> {
    let stem = ["Patch", "List"].iter().find_map(|suffix| resource.name.strip_suffix(suffix))?;
    let is_kubernetes =
        resource.member("api_version").is_some() && resource.member("kind").is_some();
    is_kubernetes.then(|| public_path(resource).parent().member(stem))
}

/// The class whose getters are a function's outputs.
pub(super) fn result_of(function: Definition<'_>) -> Option<Definition<'_>> {
    let text = function.text();
    let rest = &text[memmem::find(text.as_bytes(), b"Awaitable")? + "Awaitable".len()..];
    sibling(function.scope, rest.split(|letter| !is_word(letter)).next()?)
}

/// The resource, function or nested type that a definition is part of.
pub(super) fn primary(definition: Definition<'_>, its_role: Role) -> Option<Definition<'_>> {
    let (scope, name) = (definition.scope, definition.name);
    let returning = |result: &str| {
        let returns_it =
            |function: &Definition| result_of(*function).is_some_and(|found| found.name == result);
        definitions(scope)
            .filter(|function| role(*function) == Some(Role::Function))
            .find(returns_it)
    };
    match its_role {
        Role::Arguments => resource_taking(definition),
        Role::State => sibling(scope, name.strip_prefix('_')?.strip_suffix("State")?),
        Role::OutputForm => sibling(scope, name.strip_suffix("_output")?),
        Role::Result => returning(name),
        Role::AwaitableResult => returning(name.strip_prefix("Awaitable")?),
        Role::DictTwin => sibling(scope, name.strip_suffix("Dict")?),
        Role::Resource | Role::Function | Role::InputType | Role::OutputType | Role::Enum => {
            Some(definition)
        }
    }
}

/// The name that a user writes: the package's, except for output types, which stay in `outputs`.
pub(super) fn public_path(definition: Definition) -> ApiPath {
    let scope = definition.scope;
    let stays =
        last_part(scope.name) == "outputs" || scope.is_package || scope.package().is_empty();
    ApiPath::module(if stays { scope.name } else { scope.package() }).member(definition.name)
}

pub(super) fn subject(definition: Definition<'_>, noun: Noun) -> Subject<'_> {
    let scope = definition.scope;
    let mut paths = vec![public_path(definition)];
    if scope.api.versions().is_public_module(scope.name) {
        paths.push(ApiPath::module(scope.name).member(definition.name));
    }
    paths.dedup();
    Subject::new(paths, noun, scope.package(), Some(definition))
}
