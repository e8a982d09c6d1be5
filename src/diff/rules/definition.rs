//! Compares what one public name stands for in each version.

use super::{body, class, deprecation, docs, function, value};
use crate::api::{Ancestor, Api, Callable, Definition, Interface, Pair, Target, Type};
use crate::change::{Breaks, Fact, Inheritance, Kind, Noun, Thing};
use crate::diff::subject::home_path;
use crate::diff::{Comparison, Findings, Kept, Subject};
use crate::python::{Expr, Form, Function, Item, Prose, Variable, last_part};

pub fn compare<'a>(comparison: &Comparison<'a>, kept: &Kept<'a>) -> Findings {
    let Kept { subject, targets, is_unnamed } = kept;
    match targets.as_ref().both() {
        [Target::Definition(old), Target::Definition(new)] => {
            let both = Pair { old: *old, new: *new };
            let found = match both.try_map(Definition::class) {
                Some(classes) if *is_unnamed => {
                    class::compare_instances(comparison, subject, classes)
                }
                Some(classes) => class::compare(comparison, subject, classes),
                None => definitions(comparison, subject, both),
            };
            let was_deprecated = old.deprecation().is_some();
            as_declared(both, found)
                .map(|fact| Fact { was_foretold: fact.was_foretold || was_deprecated, ..fact })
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

/// Where a stub or a `TYPE_CHECKING` block is compared with what runs, or stands in for it, only
/// what a type checker sees is certain.
pub(super) fn as_declared(definitions: Pair<Definition>, found: Findings) -> Findings {
    let is_uncertain = definitions.map(|definition| definition.scope.is_stub()).differs()
        || definitions.both().iter().any(|definition| definition.binding.is_declaration);
    if is_uncertain { found.map(|fact| fact.breaking_at(Breaks::Typing)) } else { found }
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
    if let Some(found) = body::raising(subject, definitions) {
        return found;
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
        [Some(Item::Class(_) | Item::Function(_)), Some(Item::Variable(new))]
            if holds_literal(new) || is_uncallable_instance(definitions.new) =>
        {
            replaced(Kind::DefinitionReplaced)
        }
        [Some(Item::Class(_)), Some(Item::Variable(_))] if is_union(definitions.new) => {
            let things = Pair { old: Thing::A(Noun::Class), new: Thing::Union };
            subject.replacement(Kind::DefinitionReplaced, things).into()
        }
        [Some(Item::Variable(old)), Some(Item::Class(_) | Item::Function(_))]
            if value::is_data(old) =>
        {
            replaced(Kind::DefinitionReplaced)
        }
        [Some(_), Some(_)] => replaced(Kind::DefinitionChanged),
        _ => Findings::counting(Kind::ImplementationChanged, subject),
    }
}

/// A union can be neither called nor extended.
fn is_union(variable: Definition) -> bool {
    let value = variable.binding.value();
    variable.is_type_alias()
        && value.is_some_and(|code| Type::read(variable.scope, code, &[]).members().len() > 1)
}

/// Whether a variable holds an instance of a class of the package that has no `__call__`.
fn is_uncallable_instance(variable: Definition) -> bool {
    let class = || {
        let call = Expr::parse(variable.binding.value()?);
        let callee = call.head().filter(|_| call.called().is_some())?;
        Some(Interface::new(variable.scope.resolve(callee).definition()?.class()?))
    };
    class().is_some_and(|class| {
        let is_seen = |ancestor: &Ancestor| ancestor.defined().is_some() || ancestor.is_marker();
        class.view.lineage.iter().all(is_seen) && !class.has("__call__") && !class.has("__new__")
    })
}

/// Whether a variable holds a literal, which nobody can call.
fn holds_literal(variable: &Variable) -> bool {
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
        Inheritance {
            class: subject.path().parent(),
            provider: method.clone(),
            root: method,
            distance: 0,
            siblings: None,
        }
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
    let Definition { scope, name, .. } = definitions.new;
    let has_value = variables.map(|variable| variable.value.is_some());
    // A target of unpacking has neither a value nor an annotation of its own.
    let is_bare = variables.new.annotation.is_some() && !scope.is_stub();
    if has_value.is_lost() && is_bare && !scope.may_assign_later(name, definitions.old.scope) {
        return subject.fact(Kind::ValueRemoved).into();
    }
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
