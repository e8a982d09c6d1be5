//! The fields and constructors that dataclasses, attrs, pydantic, `NamedTuple` and `TypedDict` generate.

use std::borrow::Cow;

use indexmap::IndexMap;

use super::{Ancestor, ClassView, DefinedClass, Definition, Scope, Target};
use crate::python::{Code, Expr, Name, Origin, Parameter, Passing, Signature, Variable, last_part};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flavor {
    /// Also attrs, and whatever is marked with `dataclass_transform`.
    Dataclass,
    /// Pydantic and its like: keyword arguments only.
    Model,
    NamedTuple,
    TypedDict,
}

pub struct GeneratedField<'a> {
    pub definition: Definition<'a>,
    /// `None` where the constructor does not take the field.
    pub parameter: Option<Parameter>,
    /// The keyword that the constructor wants in place of the field's name.
    pub alias: Option<String>,
    pub description: Option<String>,
    pub deprecation: Option<String>,
}

const FIELD_MAKERS: &[&str] = &["field", "Field", "FieldInfo", "ib", "attrib", "attr", "Factory"];

impl DefinedClass<'_> {
    /// The decorator that generates this class's constructor.
    fn generator(self) -> Option<Expr> {
        self.class.decorators.iter().map(|code| Expr::parse(code)).find(|decorator| {
            let Some(name) = decorator.head() else { return false };
            match self.definition.scope.resolve(name) {
                Target::Definition(own) => {
                    own.text().contains("dataclass_transform") || own.name == "dataclass"
                }
                Target::External(name) if name.starts_with("attr") => {
                    matches!(
                        last_part(&name),
                        "s" | "attrs"
                            | "attributes"
                            | "define"
                            | "frozen"
                            | "mutable"
                            | "dataclass"
                    )
                }
                _ => last_part(name) == "dataclass",
            }
        })
    }
}

impl<'a> ClassView<'a> {
    pub fn flavor(&self) -> Option<Flavor> {
        let is_model = |ancestor: &Ancestor| match ancestor {
            Ancestor::Unknown(name) => {
                name.starts_with("pydantic")
                    && (name.ends_with("Model") || name.ends_with("Settings"))
            }
            Ancestor::Defined(own) => {
                own.definition.name != self.class.definition.name
                    && own.class.decorators.iter().any(|code| code.contains("dataclass_transform"))
            }
            Ancestor::Known(known) => known.name == "pydantic.BaseModel",
        };
        if self.is_a("typing.TypedDict") {
            Some(Flavor::TypedDict)
        } else if self.is_a("typing.NamedTuple") {
            Some(Flavor::NamedTuple)
        } else if self.lineage.iter().any(is_model) {
            Some(Flavor::Model)
        } else {
            self.defined_classes().any(|own| own.generator().is_some()).then_some(Flavor::Dataclass)
        }
    }

    pub fn is_frozen(&self) -> bool {
        let freezes = |decorator: Expr| {
            decorator.head().is_some_and(|name| last_part(name) == "frozen")
                || decorator.keyword("frozen").is_some_and(|value| value.is_constant("True"))
        };
        self.is_a("typing.NamedTuple")
            || self.class.generator().is_some_and(freezes)
            || self.is_configured("frozen")
    }

    /// Whether a model turns an option on, as a class keyword or in its `model_config`.
    pub fn is_configured(&self, option: &str) -> bool {
        self.defined_classes().any(|own| {
            let config = own
                .class
                .members
                .get("model_config")
                .and_then(|config| config.variable()?.value.as_deref());
            own.class.keyword(option) == Some("True")
                || config.is_some_and(|config| {
                    config
                        .replace([' ', '"', '\''], "")
                        .replace(':', "=")
                        .contains(&format!("{option}=True"))
                })
        })
    }

    /// Whether the generator, not a written `__init__`, decides how the class is called.
    pub fn generates_constructor(&self, flavor: Flavor) -> bool {
        let writes = |own: &DefinedClass| {
            own.class.members.contains_key("__init__") || own.class.members.contains_key("__new__")
        };
        let generates = |own: &DefinedClass| {
            own.generator().is_some_and(|decorator| {
                !decorator.keyword("init").is_some_and(|init| init.is_constant("False"))
            })
        };
        match self.defined_classes().find(|own| writes(own) || generates(own)) {
            // A model's `__init__(self, **data)` only passes its fields on.
            Some(own) if flavor == Flavor::Model => {
                own.class.method("__init__").is_none_or(|init| {
                    init.signatures().all(|signature| {
                        signature.parameters.iter().skip(1).all(Parameter::is_variadic)
                    })
                })
            }
            Some(own) => !writes(&own),
            None => flavor != Flavor::Dataclass,
        }
    }

    /// The fields in the constructor's order.
    pub fn generated_fields(&self, flavor: Flavor) -> IndexMap<&'a str, GeneratedField<'a>> {
        let mut fields = IndexMap::new();
        for own in self.defined_classes().rev() {
            let generator = own.generator();
            let takes_part = match flavor {
                Flavor::Dataclass => generator.is_some(),
                Flavor::NamedTuple => own.has_base("typing.NamedTuple"),
                Flavor::Model | Flavor::TypedDict => true,
            };
            let by_option = generator.as_ref().and_then(|decorator| decorator.keyword("kw_only"));
            let mut keyword_only = matches!(flavor, Flavor::Model | Flavor::TypedDict)
                || by_option.is_some_and(|value| value.is_constant("True"));
            let is_attrs = generator
                .as_ref()
                .and_then(Expr::head)
                .is_some_and(|name| last_part(name) != "dataclass");
            for (name, binding) in own.class.members.iter().filter(|_| takes_part) {
                let Some(variable) =
                    binding.variable().filter(|variable| variable.origin == Origin::Assignment)
                else {
                    continue;
                };
                let annotation = &spelled_out(
                    own.definition.scope,
                    variable.annotation.as_deref().unwrap_or_default(),
                );
                keyword_only |= annotation.ends_with("KW_ONLY");
                let is_private =
                    flavor == Flavor::Model && (name.starts_with('_') || name == "model_config");
                if is_private || annotation.contains("ClassVar") || annotation.ends_with("KW_ONLY")
                {
                    continue;
                }
                let Some(definition) = own.definition.member(name) else { continue };
                let Some(mut field) = read_field(definition, variable, keyword_only) else {
                    continue;
                };
                if let Some(parameter) = &mut field.parameter {
                    if flavor == Flavor::TypedDict && !is_required_key(annotation, own) {
                        parameter.default = Some("...".into());
                    } else if is_attrs {
                        parameter.name = parameter.name.trim_start_matches('_').into();
                    }
                }
                fields.insert(name.as_str(), field);
            }
        }
        fields
    }
}

/// The code with its first name as its home module spells it, so that `NR[int]` is `NotRequired[int]`.
fn spelled_out<'c>(scope: Scope, code: &'c str) -> Cow<'c, str> {
    let (name, rest) = code.split_at(code.find(['[', '(']).unwrap_or(code.len()));
    let is_alias = scope.module.bindings.get(name).is_some_and(|binding| {
        binding.import().is_some_and(|import| import.name.as_deref() != Some(name))
            || binding.variable().is_some()
    });
    match is_alias.then(|| scope.resolve_base(name)) {
        Some(Target::External(full)) => format!("{}{rest}", last_part(&full)).into(),
        _ => code.into(),
    }
}

fn is_required_key(annotation: &str, own: DefinedClass) -> bool {
    let total = own.class.keyword("total") != Some("False");
    !annotation.contains("NotRequired[") && (total || annotation.contains("Required["))
}

fn read_field<'a>(
    definition: Definition<'a>,
    variable: &Variable,
    keyword_only: bool,
) -> Option<GeneratedField<'a>> {
    let is_maker = |call: &Expr| call.called().is_some_and(|name| FIELD_MAKERS.contains(&name));
    let assigned = variable
        .value
        .as_deref()
        .filter(|value| value.contains('('))
        .map(|value| Expr::parse(&spelled_out(definition.scope, value)))
        .filter(is_maker);
    if variable.annotation.is_none() && assigned.is_none() {
        return None;
    }
    let annotated = variable
        .annotation
        .as_deref()
        .filter(|annotation| annotation.contains('('))
        .map(Expr::parse);
    let extras = annotated.as_ref().map_or(&[][..], Expr::items);
    let makers: Vec<&Expr> =
        assigned.iter().chain(extras.iter().filter(|extra| is_maker(extra))).collect();
    let option = |name: &str| makers.iter().find_map(|maker| maker.keyword(name));
    let factory = option("default_factory")
        .or_else(|| option("factory"))
        .map(|factory| factory.code() + "()");
    let given = option("default")
        .or_else(|| assigned.as_ref()?.items().first())
        .filter(|value| !value.is_constant("..."));
    let by_method = || {
        definition
            .scope
            .text
            .contains(&format!("@{}.default", definition.name))
            .then(|| Code::from("..."))
    };
    let default = || match &assigned {
        // Options that come from a table may hold a default.
        Some(_)
            if variable
                .value
                .as_ref()
                .is_some_and(|value| value.contains("(**") || value.contains(" **")) =>
        {
            Some("...".into())
        }
        Some(maker) => (maker.called() != Some("Field")).then(by_method).flatten(),
        None => variable.value.clone(),
    };
    let keyword_only = option("kw_only").map_or(keyword_only, |value| value.is_constant("True"));
    let parameter = Parameter {
        name: Name::from(definition.name),
        passing: if keyword_only { Passing::KeywordOnly } else { Passing::Either },
        annotation: None,
        default: given.map(Expr::code).or(factory).or_else(default),
        deprecation: None,
    };
    let description = option("description").and_then(Expr::as_str).map(str::to_owned);
    let marked = option("deprecated")
        .filter(|value| !value.is_constant("False") && !value.is_constant("None"));
    let marked =
        marked.or_else(|| extras.iter().find(|extra| extra.called() == Some("deprecated")));
    let message =
        |mark: &Expr| mark.as_str().or_else(|| mark.items().first()?.as_str()).map(str::to_owned);
    Some(GeneratedField {
        definition,
        parameter: (!option("init").is_some_and(|init| init.is_constant("False")))
            .then_some(parameter),
        deprecation: marked
            .map(|mark| message(mark).or_else(|| description.clone()).unwrap_or_default()),
        alias: option("validation_alias")
            .or_else(|| option("alias"))
            .and_then(Expr::as_str)
            .map(str::to_owned),
        description,
    })
}

impl GeneratedField<'_> {
    /// The constructor that takes `fields`, without `self`.
    pub fn constructor<'f>(fields: impl Iterator<Item = &'f Self>) -> Signature
    where
        Self: 'f,
    {
        let mut parameters: Vec<_> = fields.filter_map(|field| field.parameter.clone()).collect();
        parameters.sort_by_key(|parameter| !parameter.by_position());
        Signature { parameters, ..Signature::default() }
    }
}
