//! Compares what one public name stands for in each version.

use super::{class, deprecation, docs, function, value};
use crate::api::{Api, Callable, Definition, Interface, Pair, Target};
use crate::change::{Breaks, Inheritance, Kind, Noun, Thing};
use crate::diff::subject::home_path;
use crate::diff::{Comparison, Findings, Kept, Subject};
use crate::python::{Expr, Form, Function, Item, Prose, Variable, last_part};

pub fn compare<'a>(comparison: &Comparison<'a>, Kept { subject, targets }: &Kept<'a>) -> Findings {
    match targets.as_ref().both() {
        [Target::Definition(old), Target::Definition(new)] => {
            let found = definitions(comparison, subject, Pair { old: *old, new: *new });
            // Between source and a stub, only what a type checker sees is certain.
            if old.scope.is_stub() == new.scope.is_stub() {
                found
            } else {
                found.map(|fact| fact.breaking_at(Breaks::Typing))
            }
        }
        [Target::Unknown(_), _] | [_, Target::Unknown(_)] => {
            Findings::counting(Kind::ImplementationChanged, subject)
        }
        [Target::External(old), Target::External(new)] if last_part(old) == last_part(new) => {
            Findings::counting(Kind::ImplementationChanged, subject)
        }
        _ => {
            let things = targets.as_ref().map(|target| thing(comparison.apis.new, target));
            subject.replacement(Kind::DefinitionChanged, things).into()
        }
    }
}

fn thing(api: Api, target: &Target) -> Thing {
    match target {
        Target::Definition(definition) => defined_thing(*definition),
        Target::Module(id) => Thing::Code(api.module_name(*id).to_owned()),
        Target::External(name) | Target::Unknown(name) => Thing::Code(name.to_string()),
    }
}

fn defined_thing(definition: Definition) -> Thing {
    Thing::A(match definition.binding.form {
        Form::Class => Noun::Class,
        Form::Function => Noun::Function,
        Form::Variable | Form::Import => Noun::Variable,
    })
}

fn definitions<'a>(
    comparison: &Comparison<'a>,
    subject: &Subject<'a>,
    definitions: Pair<Definition<'a>>,
) -> Findings {
    if let Some(classes) = definitions.try_map(Definition::class) {
        return class::compare(comparison, subject, classes);
    }
    let replaced = |kind| Findings::from(subject.replacement(kind, definitions.map(defined_thing)));
    match definitions.map(Definition::item).both() {
        [Some(Item::Function(old)), Some(Item::Function(new))] => {
            functions(comparison, subject, definitions, Pair { old, new })
        }
        [Some(Item::Variable(old)), Some(Item::Variable(new))] => {
            variables(comparison, subject, definitions, Pair { old, new })
        }
        [Some(Item::Function(function)), Some(Item::Class(_))] => replaced(Kind::DefinitionChanged)
            .merged(calls_of_new_class(comparison, subject, definitions, function)),
        [Some(Item::Class(_)), Some(Item::Function(new))] if new.decorators.is_empty() => {
            replaced(Kind::DefinitionReplaced)
        }
        [Some(Item::Class(_) | Item::Function(_)), Some(Item::Variable(new))] if is_plain(new) => {
            replaced(Kind::DefinitionReplaced)
        }
        [Some(_), Some(_)] => replaced(Kind::DefinitionChanged),
        _ => Findings::counting(Kind::ImplementationChanged, subject),
    }
}

/// Whether a variable holds a literal, which nobody can call.
fn is_plain(variable: &Variable) -> bool {
    let value = variable.value.as_deref().filter(|value| *value != "...");
    value.is_some_and(|value| matches!(Expr::parse(value), Expr::Constant(_) | Expr::Str(_)))
}

fn functions<'a>(
    comparison: &Comparison<'a>,
    subject: &Subject<'a>,
    definitions: Pair<Definition<'a>>,
    functions: Pair<&'a Function>,
) -> Findings {
    let callables = definitions.zip(functions).map(|(definition, function)| {
        Callable::new(definition, function, definition.outer.map(|_| definition.name))
    });
    // A method that is offered as a function has one entry with the method itself.
    let inheritance = definitions.new.outer.map(|_| {
        let method = home_path(definitions.new);
        Inheritance { provider: method.clone(), root: method, distance: 0 }
    });
    let subject = Subject { inheritance, ..subject.clone() };
    function::compare(comparison, &subject, functions, callables.as_ref())
}

fn variables<'a>(
    comparison: &Comparison<'a>,
    subject: &Subject<'a>,
    definitions: Pair<Definition<'a>>,
    variables: Pair<&Variable>,
) -> Findings {
    let prose = variables.map(|variable| &variable.prose);
    value::declared_types(comparison, subject, definitions)
        .merged(value::compare(comparison, subject, definitions))
        .merged(deprecation::compare(subject, Kind::NameDeprecated, prose.map(Prose::deprecation)))
        .merged(docs::compare(comparison, subject, prose.map(Prose::doc)))
}

/// A class can take a function's place if it takes the same calls.
fn calls_of_new_class<'a>(
    comparison: &Comparison<'a>,
    subject: &Subject<'a>,
    definitions: Pair<Definition<'a>>,
    function: &'a Function,
) -> Findings {
    let constructor = definitions.new.class().and_then(|class| Interface::new(class).constructor());
    let Some(new) = constructor else { return Findings::default() };
    let mut old = Callable::new(definitions.old, function, None);
    old.implementation.iter_mut().for_each(|signature| signature.returns = None);
    function::calls(comparison, subject, Pair { old: &old, new: &new })
}
