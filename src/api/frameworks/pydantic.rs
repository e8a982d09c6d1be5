//! The fields and the settings of pydantic's models, in its versions 1 and 2.

use pep440_rs::{Version, VersionSpecifier, VersionSpecifiers};

use super::declaration::{Declaration, declarations};
use super::{Fields, Flavor, Generated, written_hashing};
use crate::api::{Ancestor, Api, ClassView, DefinedClass, Definition, Target, Type};
use crate::python::{Code, Expr, Form, Function, Name, Parameter, last_part};

const HOOKS: &[&str] = &[
    "field_serializer",
    "field_validator",
    "model_serializer",
    "model_validator",
    "root_validator",
    "validator",
];

pub(super) fn generated<'a>(view: &ClassView<'a>) -> Option<Generated<'a>> {
    let is_model = |ancestor: &Ancestor| {
        let name = ancestor.name();
        name.starts_with("pydantic") && (name.ends_with("Model") || name.ends_with("Settings"))
    };
    view.lineage.iter().find(|ancestor| is_model(ancestor))?;
    let config = Config::of(view);
    let is_first_version = is_first_version(view);
    let mut fields = Fields::default();
    for class in view.defined_classes().rev() {
        for declaration in declarations(class, &[]) {
            let name = declaration.name();
            if name.starts_with('_') || name == "model_config" || declaration.is("ClassVar") {
                continue;
            }
            if declaration.is_annotated() || declaration.has_specifier() {
                let default = default(&declaration, is_first_version);
                let keywords = keywords(&declaration, &config);
                fields.insert(name, declaration.into_field(default, true));
                fields[name].keywords = keywords;
            }
        }
    }
    // A model's `__init__(self, **data)` only passes its fields on.
    let written = view.defined_classes().find_map(|class| class.class.method("__init__"));
    let has_constructor = written
        .into_iter()
        .flat_map(Function::signatures)
        .all(|signature| signature.parameters.iter().skip(1).all(Parameter::is_variadic));
    // A subclass that thaws a model keeps its hash.
    let is_hashed =
        config.0.iter().any(|(name, value)| name == "frozen" && value.is_constant("True"));
    Some(Generated {
        flavor: Some(Flavor::Model),
        fields,
        has_constructor,
        is_frozen: config.flag("frozen") == Some(true)
            || config.flag("allow_mutation") == Some(false),
        is_ordered: false,
        is_uncertain: config.option(Expr::UNPACKED).is_some(),
        is_hashable: Some(
            is_hashed || view.defined_classes().find_map(written_hashing) == Some(true),
        ),
    })
}

/// Whether a member of a model is for pydantic to use, not for the model's users.
pub(in crate::api) fn is_model_machinery(member: Definition) -> bool {
    let is_hook = |decorator: &Name| match member.scope.resolve(decorator) {
        Target::External(full) => full.starts_with("pydantic") && HOOKS.contains(&last_part(&full)),
        _ => HOOKS.contains(&last_part(decorator)),
    };
    let may_be_hook = member.binding.form == Form::Function && member.text().starts_with('@');
    matches!(member.name, "Config" | "model_config")
        || may_be_hook
            && member.function().is_some_and(|function| function.decorators.iter().any(is_hook))
}

fn is_first_version(view: &ClassView) -> bool {
    let names_it = |class: DefinedClass| {
        class.class.bases.iter().any(|base| match class.definition.scope.resolve_base(base) {
            Target::External(full) => full.starts_with("pydantic.v1."),
            _ => false,
        })
    };
    view.defined_classes().any(names_it) || requires_first_version(view.class.definition.scope.api)
}

fn requires_first_version(api: Api) -> bool {
    let range = api.metadata().range_of("pydantic");
    let allows_second = |range: VersionSpecifiers| {
        let mut floors = range.iter().map(VersionSpecifier::version);
        floors
            .any(|floor| floor.release()[0] > 2 || floor.release()[0] == 2 && range.contains(floor))
            || range.contains(&Version::new([2, 99]))
    };
    range.is_some_and(|range| !allows_second(range))
}

fn default(declaration: &Declaration, is_first_version: bool) -> Option<Code> {
    match (declaration.plain_default(), declaration.default()) {
        (Some(value), _) if value == "..." => None,
        (_, None) if is_first_version => {
            let annotation = declaration.variable.annotation.as_ref()?;
            let annotated = Type::read(declaration.definition.scope, annotation, &[]);
            let mut members = annotated.members().iter();
            members.any(|member| matches!(member, Type::None | Type::Any)).then(|| "None".into())
        }
        (_, default) => default,
    }
}

fn keywords(declaration: &Declaration, config: &Config) -> Vec<Name> {
    let name = Name::from(declaration.name());
    let alias = declaration.option("validation_alias").or_else(|| declaration.option("alias"));
    let mut keywords: Vec<Name> = match alias {
        Some(Expr::Str(alias)) => vec![alias.clone()],
        Some(choices) if choices.called() == Some("AliasChoices") => {
            choices.items().iter().filter_map(Expr::as_str).map(Name::from).collect()
        }
        None if config.option("alias_generator").is_none() => return vec![name],
        _ => return Vec::new(),
    };
    let by_name = ["populate_by_name", "validate_by_name", "allow_population_by_field_name"];
    if by_name.iter().any(|option| config.flag(option) == Some(true)) {
        keywords.push(name);
    }
    keywords
}

/// A model's settings, those of the nearest class first.
struct Config(Vec<(Name, Expr)>);

impl Config {
    fn of(view: &ClassView) -> Self {
        let mut options = Vec::new();
        let parsed = |name: &str, code: &Code| (Name::from(name), Expr::parse(code));
        for DefinedClass { definition, class } in view.defined_classes() {
            options.extend(class.keywords.iter().map(|(name, code)| parsed(name, code)));
            let table = class
                .members
                .get("model_config")
                .and_then(|binding| binding.variable()?.value.as_ref());
            match table.map(|code| Expr::parse(code)) {
                Some(Expr::Call { keywords, .. }) => options.extend(keywords),
                Some(Expr::Dict(items)) => options.extend(
                    items
                        .into_iter()
                        .filter_map(|(key, value)| Some((key.as_str()?.into(), value))),
                ),
                _ => {}
            }
            let inner = definition.member("Config").and_then(Definition::class);
            for (name, binding) in inner.iter().flat_map(|inner| &inner.class.members) {
                options.extend(
                    binding
                        .variable()
                        .and_then(|option| Some(parsed(name, option.value.as_ref()?))),
                );
            }
        }
        Self(options)
    }

    fn option(&self, name: &str) -> Option<&Expr> {
        self.0.iter().find(|(option, _)| option == name).map(|(_, value)| value)
    }

    fn flag(&self, name: &str) -> Option<bool> {
        self.option(name)?.as_bool()
    }
}
