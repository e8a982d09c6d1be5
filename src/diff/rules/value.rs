//! Compares values: constants, defaults and type aliases.

use super::annotation::{self, Annotated, Direction, TypeRules};
use crate::api::{Definition, Pair, Scope, Target, Type};
use crate::change::{Fact, Kind, Noun, Payload};
use crate::diff::{Comparison, Findings, Subject};
use crate::python::{Code, Expr, Variable, last_part, same_code};
use crate::text::{one_line, shortened};

const LONGEST_SHOWN: usize = 60;

/// An expression, and the module to read it in.
type Value<'a, 'c> = (Scope<'a>, &'c str);

pub(super) fn defaults(
    comparison: &Comparison,
    subject: &Subject,
    values: Pair<Value>,
) -> Option<Fact> {
    let Pair { old, new } =
        shown_if_different(comparison, values)?.map(|shown| shortened(&shown, LONGEST_SHOWN));
    Some(subject.fact(Kind::DefaultChanged).with(Payload::Revalued { old, new }))
}

/// Compares the values of two variables.
pub(super) fn compare<'a>(
    comparison: &Comparison<'a>,
    subject: &Subject<'a>,
    variables: Pair<Definition<'a>>,
) -> Findings {
    let values = variables.try_map(|variable| Some((variable.scope, variable.binding.value()?)));
    let Some(values) = values.filter(|values| !is_same(comparison, *values)) else {
        return Findings::default();
    };
    if variables.both().into_iter().any(Definition::is_type_alias) {
        return aliases(comparison, subject, values).into_iter().collect();
    }
    let Some(Pair { old, new }) = shown_if_different(comparison, values) else {
        return Findings::default();
    };
    let follows_release = is_release(variables.old, &old) && is_release(variables.new, &new);
    if follows_release || holds_version(variables.new, &new) {
        Findings::counting(Kind::VersionChanged, subject)
    } else if old.len().max(new.len()) <= LONGEST_SHOWN {
        subject.fact(Kind::ValueChanged).with(Payload::Revalued { old, new }).into()
    } else {
        subject.fact(Kind::ValueRevised).into()
    }
}

/// Compares the declared types of two variables.
pub(super) fn declared_types<'a>(
    comparison: &Comparison<'a>,
    subject: &Subject<'a>,
    variables: Pair<Definition<'a>>,
) -> Findings {
    let annotations = variables.map(|variable| {
        let code = variable.binding.variable().and_then(|variable| variable.annotation.as_deref());
        Annotated::new(variable.scope, code.filter(|code| variable.scope.tells_type(code)))
    });
    annotation::compare(comparison, subject, annotations, TypeRules::plain(Direction::Output))
}

fn aliases<'a>(
    comparison: &Comparison<'a>,
    subject: &Subject,
    values: Pair<Value<'a, '_>>,
) -> Option<Fact> {
    let types = values.map(|(scope, code)| Type::read(scope, code, &[]));
    let rules = TypeRules::plain(Direction::Input);
    let mut verdict = annotation::judge(comparison.apis.new, types.as_ref(), rules)
        .filter(|(_, types)| types.old != types.new)?;
    if values.old.1 == values.new.1 {
        verdict = annotation::through_alias(verdict, values.new.1)?;
    }
    let fact = Fact { noun: Noun::TypeAlias, ..annotation::fact(subject, verdict, rules) };
    // Whether it breaks anything shows where the alias is used.
    Some(if fact.is_breaking() { fact.recast(Kind::TypeChanged) } else { fact })
}

fn is_same(comparison: &Comparison, values: Pair<Value>) -> bool {
    values.old.1 == values.new.1
        && comparison.means_the_same(values.map(|(scope, _)| scope), values.new.1)
}

/// Both values as the notes show them, if they differ.
fn shown_if_different(comparison: &Comparison, values: Pair<Value>) -> Option<Pair<String>> {
    // A stub writes `...` for a value that it leaves out.
    if is_same(comparison, values) || values.both().iter().any(|(_, code)| *code == "...") {
        return None;
    }
    let meanings = values.map(meaning);
    let shown = meanings.as_ref().map(|(_, shown)| one_line(shown));
    let Pair { old, new } = meanings.map(|(meant, _)| meant);
    let is_same =
        same_code(&old, &new) || is_member_named(&old, &new) || is_member_named(&new, &old);
    (shown.differs() && !is_same).then_some(shown)
}

/// `Mode.OFF` and `OFF`: a constant that moved into a class or an enum is the same constant.
fn is_member_named(member: &str, name: &str) -> bool {
    member.trim_start_matches('_').starts_with(char::is_uppercase)
        && member.split_once('.').is_some_and(|(_, rest)| rest == name)
}

fn holds_version(variable: Definition, value: &str) -> bool {
    let name = variable.name.trim_matches('_').to_ascii_lowercase();
    let stem = name.trim_end_matches("_info").trim_end_matches("_tuple");
    let version = variable.scope.api.metadata().version.as_ref();
    matches!(stem, "version" | "commit_id" | "release")
        || version
            .is_some_and(|version| name.contains("version") && value.contains(version.as_str()))
}

/// The value is the package's own version, whatever the variable is called.
fn is_release(variable: Definition, value: &str) -> bool {
    let version = variable.scope.api.metadata().version.as_ref();
    version.is_some_and(|version| value.trim_matches(['"', '\'']) == version.as_str())
}

/// What to compare and what to show: a named constant stands for its value.
fn meaning((scope, code): Value) -> (Code, Code) {
    let name = match Expr::parse(code) {
        Expr::Name(name) => name,
        // Only another package tells two callees of one name apart. An enum that a call makes has `auto()` unimported.
        Expr::Call { callee, .. } => {
            let arguments = code.strip_prefix(callee.as_str()).unwrap_or(code);
            let callee = match scope.resolve(&callee) {
                Target::External(full) if full != "enum.auto" => full,
                _ => last_part(&callee).into(),
            };
            return (callee + arguments, code.into());
        }
        _ => return (code.into(), code.into()),
    };
    let variable = scope.resolve(&name).definition();
    match variable.and_then(|found| Some((found.outer, found.binding.value()?))) {
        Some((None, value)) if value.len() <= LONGEST_SHOWN && is_literal(&Expr::parse(value)) => {
            (value.into(), value.into())
        }
        // One sentinel is as good as another.
        Some((_, value @ "object()")) => (value.into(), name),
        _ => (meant_by(scope, &name), name),
    }
}

/// A spelling that is the same however a thing is imported, and wherever in the package it is.
fn meant_by(scope: Scope, name: &str) -> Code {
    match scope.resolve(name) {
        Target::Definition(Definition { outer: Some(outer), name, .. }) => {
            Code::from(outer) + "." + name
        }
        Target::Definition(found) => found.name.into(),
        Target::External(full) => full,
        Target::Module(_) | Target::Unknown(_) => name.into(),
    }
}

/// Whether a variable holds plain data, so that no class or function can stand in for it.
pub(super) fn is_data(variable: &Variable) -> bool {
    let value = variable.value.as_deref().filter(|value| !matches!(*value, "None" | "..."));
    value.map(Expr::parse).is_some_and(|value| is_literal(&value) || matches!(value, Expr::Dict(_)))
}

fn is_literal(value: &Expr) -> bool {
    match value {
        Expr::Str(_) | Expr::Constant(_) => true,
        Expr::Sequence(items) => items.iter().all(is_literal),
        _ => false,
    }
}
