//! Reads annotations into types: aliases expanded, strings parsed, names resolved.

use super::stdlib::{self, typing_name};
use super::{Definition, Identity, Scope, Target, Type};
use crate::python::{Expr, Form, Name, Origin, TypeParameter, Variable, is_dotted, last_part};

/// Aliases can double at each step, so one annotation gets this many parts and no more.
const MAX_PARTS: usize = 5000;
pub const MAX_TYPE_DEPTH: usize = 60;

impl<'a> Type<'a> {
    pub fn read(scope: Scope<'a>, code: &str, parameters: &[&TypeParameter]) -> Self {
        Reader { parameters, expanding: Vec::new(), parts: 0, depth: 0 }
            .read(scope, &Expr::parse(code))
    }
}

impl Scope<'_> {
    /// What its home calls the name that an annotation starts with: `NotRequired` for `NR[int]`.
    pub(super) fn proper_name(self, code: &str) -> Name {
        let head = code.trim_matches(['"', '\'']).split('[').next().unwrap_or_default();
        match self.resolve_base(head) {
            Target::External(full) => last_part(&full).into(),
            Target::Definition(definition) => definition.name.into(),
            Target::Module(_) | Target::Unknown(_) => last_part(head).into(),
        }
    }

    /// Whether an annotation tells a type, which a bare `Final` or `TypeAlias` does not.
    pub fn tells_type(self, code: &str) -> bool {
        let is_qualifier =
            || matches!(self.proper_name(code).as_str(), "ClassVar" | "Final" | "TypeAlias");
        !(code.is_empty() || is_dotted(code) && is_qualifier())
    }
}

impl Definition<'_> {
    /// Whether a variable names a type.
    pub fn is_type_alias(self) -> bool {
        let Some(Variable { annotation, value: Some(value), origin, .. }) = self.binding.variable()
        else {
            return false;
        };
        let is_type = || {
            Type::read(self.scope, value, &[])
                .members()
                .iter()
                .any(|member| !matches!(member, Type::Foreign(..)))
        };
        match annotation {
            Some(annotation) => self.scope.proper_name(annotation) == "TypeAlias",
            None => {
                *origin == Origin::TypeAlias
                    || value.contains(['[', '|'])
                        && !value.starts_with(['[', '{', '('])
                        && matches!(Expr::parse(value), Expr::Subscript(..) | Expr::Union(_))
                        && is_type()
            }
        }
    }
}

struct Reader<'a, 'p> {
    parameters: &'p [&'p TypeParameter],
    /// The aliases being expanded; meeting one again means that it is recursive.
    expanding: Vec<Identity<'a>>,
    parts: usize,
    depth: usize,
}

impl<'a> Reader<'a, '_> {
    fn read(&mut self, scope: Scope<'a>, expression: &Expr) -> Type<'a> {
        self.parts += 1;
        if self.parts > MAX_PARTS || self.depth > MAX_TYPE_DEPTH {
            scope.note_limit();
            return Type::Any;
        }
        self.depth += 1;
        let read = match expression {
            Expr::Name(name) => self.named(scope, name, &[]),
            Expr::Subscript(name, arguments) => self.named(scope, name, arguments),
            Expr::Str(code) => self.read(scope, &Expr::parse(code.trim())),
            Expr::Union(members) => Type::union(self.each(scope, members)),
            Expr::Sequence(items) => Type::Parameters(self.each(scope, items)),
            _ if expression.is_constant("None") => Type::None,
            _ if expression.is_constant("...") => Type::Ellipsis,
            other => Type::Foreign(other.code().replace('.', "_").into(), Vec::new()),
        };
        self.depth -= 1;
        read
    }

    fn each(&mut self, scope: Scope<'a>, expressions: &[Expr]) -> Vec<Type<'a>> {
        expressions.iter().map(|expression| self.read(scope, expression)).collect()
    }

    fn named(&mut self, scope: Scope<'a>, name: &str, arguments: &[Expr]) -> Type<'a> {
        if let Some(parameter) = self.parameters.iter().find(|parameter| parameter.name == name) {
            let bound = parameter.bound.as_ref().map_or(Type::Any, |bound| {
                match self.read(scope, &Expr::parse(bound)) {
                    Type::Parameters(constraints) => Type::union(constraints),
                    bound => bound,
                }
            });
            return Type::Variable(name.into(), Box::new(bound));
        }
        match scope.resolve(name) {
            // A package's own stand-in for a typing form means the form.
            Target::Definition(definition) => {
                self.special(scope, definition.name, arguments, true).unwrap_or_else(|| {
                    let arguments = self.each(scope, arguments);
                    if definition.binding.form == Form::Class {
                        Type::Defined(definition, arguments)
                    } else {
                        self.alias(definition, arguments)
                    }
                })
            }
            Target::External(full) => self.external(scope, full, arguments),
            Target::Unknown(_) | Target::Module(_) => {
                self.external(scope, format!("typing.{name}").into(), arguments)
            }
        }
    }

    fn external(&mut self, scope: Scope<'a>, full: Name, arguments: &[Expr]) -> Type<'a> {
        let form = typing_name(&full).or_else(|| full.strip_prefix("dataclasses."));
        form.and_then(|form| self.special(scope, form, arguments, false)).unwrap_or_else(|| {
            let arguments = self.each(scope, arguments);
            match stdlib::find(&full) {
                Some(known) if known.name == "types.NoneType" => Type::None,
                Some(known) if known.name == "type" && arguments.len() == 1 => {
                    let each = arguments[0].members().iter().cloned();
                    Type::union(each.map(|class| Type::Known(known, vec![class])))
                }
                Some(known) => Type::Known(known, arguments),
                None => Type::Foreign(full, arguments),
            }
        })
    }

    fn special(
        &mut self,
        scope: Scope<'a>,
        form: &str,
        arguments: &[Expr],
        is_own: bool,
    ) -> Option<Type<'a>> {
        Some(match (form, arguments) {
            ("Literal", [_, ..]) => Type::union(arguments.iter().map(|value| match value {
                Expr::Subscript(..) => self.read(scope, value),
                _ if value.is_constant("None") => Type::None,
                _ => Type::Literal(value.code()),
            })),
            ("Annotated" | "NotRequired" | "Required", [inner, ..]) => self.read(scope, inner),
            _ if is_own => return None,
            ("Any" | "Final" | "ClassVar" | "TypeAlias", []) => Type::Any,
            ("Never" | "NoReturn", _) => Type::Union(Vec::new()),
            ("Union", _) => Type::union(self.each(scope, arguments)),
            ("Optional", [inner]) => Type::union([self.read(scope, inner), Type::None]),
            ("Final" | "ClassVar" | "ReadOnly" | "InitVar", [inner]) => self.read(scope, inner),
            ("TypeGuard" | "TypeIs", _) => Type::builtin("bool", Vec::new()),
            _ => return None,
        })
    }

    fn alias(&mut self, alias: Definition<'a>, arguments: Vec<Type<'a>>) -> Type<'a> {
        let value = alias.binding.value();
        let Some(value) =
            value.filter(|_| !self.expanding.contains(&alias.identity())).map(Expr::parse)
        else {
            return Type::Foreign(alias.name.into(), arguments);
        };
        self.expanding.push(alias.identity());
        let expanded = match (value.called(), value.items()) {
            (Some("TypeVar" | "ParamSpec" | "TypeVarTuple"), [_, constraints @ ..]) => {
                let bounds = value.keyword("bound").map_or(constraints, std::slice::from_ref);
                let bound = if bounds.is_empty() {
                    Type::Any
                } else {
                    Type::union(self.each(alias.scope, bounds))
                };
                Type::Variable(alias.name.into(), Box::new(bound))
            }
            (Some("TypeAliasType"), [_, inner]) => self.read(alias.scope, inner),
            (Some(_), _) => Type::Foreign(alias.name.into(), Vec::new()),
            _ => self.read(alias.scope, &value),
        };
        self.expanding.pop();
        let declared =
            alias.binding.variable().map_or(&[][..], |variable| &variable.type_parameters);
        self.apply(expanded, declared, arguments)
    }

    /// Fills an alias's type variables, in the order that they are declared, or else first appear.
    fn apply(
        &mut self,
        alias: Type<'a>,
        declared: &[TypeParameter],
        arguments: Vec<Type<'a>>,
    ) -> Type<'a> {
        match alias {
            _ if arguments.is_empty() => alias,
            Type::Known(class, own) if own.is_empty() => Type::Known(class, arguments),
            Type::Foreign(name, own) if own.is_empty() => Type::Foreign(name, arguments),
            generic => {
                let mut variables: Vec<Name> =
                    declared.iter().map(|parameter| parameter.name.clone()).collect();
                generic.map(&mut |part| {
                    let name: &Name = &match &part {
                        Type::Variable(name, _) => name.clone(),
                        // The parameters of a `type` statement are bound nowhere else.
                        Type::Foreign(name, _)
                            if declared
                                .iter()
                                .any(|parameter| parameter.name == last_part(name)) =>
                        {
                            last_part(name).into()
                        }
                        _ => return part,
                    };
                    let index =
                        variables.iter().position(|known| known == name).unwrap_or(variables.len());
                    variables.extend((index == variables.len()).then(|| name.clone()));
                    let Some(argument) = arguments.get(index) else { return part };
                    self.parts += argument.parts().len();
                    if self.parts > MAX_PARTS { Type::Any } else { argument.clone() }
                })
            }
        }
    }
}
