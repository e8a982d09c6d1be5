//! Compares values: constants, defaults and type aliases.

use super::annotation::judge;
use super::{Annotated, Changes, Comparison, Direction, Kind, Subject, TypeRules, sentence};
use crate::api::{Definition, Scope, Target, Type};
use crate::python::{Code, Expr, Origin, Variable, parent_part, same_code};

const LONGEST_SHOWN: usize = 60;

/// An expression, and the module to read it in.
pub(super) type Value<'a, 'c> = (Scope<'a>, &'c str);

impl<'a> Comparison<'a> {
    /// Both values as the notes show them, if they differ.
    fn differing(&self, old: Value<'a, '_>, new: Value<'a, '_>) -> Option<[String; 2]> {
        // A stub writes `...` for a value that it leaves out.
        if old.1 == new.1 && self.impact.is_steady(old.0, new.0, new.1)
            || old.1 == "..."
            || new.1 == "..."
        {
            return None;
        }
        let ((before, before_shown), (after, after_shown)) = (meaning(old), meaning(new));
        let [before_shown, after_shown] =
            [before_shown, after_shown].map(|shown| sentence::one_line(&shown));
        (!same_code(&before, &after) && before_shown != after_shown)
            .then_some([before_shown, after_shown])
    }

    pub(super) fn defaults(
        &self,
        subject: &Subject<'a>,
        old: Value<'a, '_>,
        new: Value<'a, '_>,
        out: &mut Changes,
    ) {
        if let Some([old, new]) = self.differing(old, new) {
            let [old, new] =
                [old, new].map(|shown| match shown.char_indices().nth(LONGEST_SHOWN) {
                    Some((limit, _)) => format!("{}…", &shown[..limit]),
                    None => shown,
                });
            out.push(subject.change(Kind::DefaultChanged).was(old).now(new));
        }
    }

    pub(super) fn values(
        &self,
        subject: &Subject<'a>,
        old: Definition<'a>,
        new: Definition<'a>,
        out: &mut Changes,
    ) {
        let value =
            |side: Definition<'a>| Some((side.scope, side.binding.variable()?.value.as_deref()?));
        let (Some(before), Some(after)) = (value(old), value(new)) else { return };
        if before.1 == after.1 && self.impact.is_steady(old.scope, new.scope, after.1) {
            return;
        }
        if is_alias(old) || is_alias(new) {
            let [was, now] = [before, after].map(|(scope, code)| Type::read(scope, code, &[]));
            // Whether it breaks anything shows where the alias is used.
            let change = judge(subject, &was, &now, TypeRules::plain(Direction::Input));
            let change = change.map(|change| {
                if change.is_breaking() { change.recast(Kind::TypeChanged) } else { change }
            });
            return out.listed.extend(
                change.filter(|change| change.details.old != change.details.new).map(
                    |mut change| {
                        change.noun = "type alias";
                        change.details.alias = (before.1 == after.1).then(|| after.1.to_owned());
                        change
                    },
                ),
            );
        }
        let Some([before, after]) = self.differing(before, after) else { return };
        if self.is_version(new.name, &after) {
            out.count(Kind::VersionChanged, subject);
        } else if before.len().max(after.len()) <= LONGEST_SHOWN {
            out.push(subject.change(Kind::ValueChanged).was(before).now(after));
        } else {
            out.push(subject.change(Kind::ValueRevised));
        }
    }

    fn is_version(&self, name: &str, value: &str) -> bool {
        let name = name.trim_matches('_').to_ascii_lowercase();
        let is_named = matches!(
            name.trim_end_matches("_info").trim_end_matches("_tuple"),
            "version" | "commit_id" | "release"
        );
        let version = self.new.versions().snapshots[1].metadata.version.as_ref();
        is_named
            || version
                .is_some_and(|version| name.contains("version") && value.contains(version.as_str()))
    }

    /// Compares the declared types of two variables.
    pub(super) fn declared_types(
        &self,
        subject: &Subject<'a>,
        pair: [Definition<'a>; 2],
        out: &mut Changes,
    ) {
        let annotated = pair.map(|side| {
            let annotation =
                side.binding.variable().and_then(|variable| variable.annotation.as_deref());
            Annotated::new(
                side.scope,
                annotation.filter(|code| !code.ends_with("Final") && !code.ends_with("TypeAlias")),
            )
        });
        self.annotations(subject, annotated, TypeRules::plain(Direction::Output), out);
    }
}

/// What to compare and what to show: a named constant stands for its value.
fn meaning((scope, code): Value) -> (Code, Code) {
    let name = match Expr::parse(code) {
        Expr::Name(name) => name,
        // `auto()` is `enum.auto()`.
        Expr::Call { callee, .. } => {
            return (
                code.strip_prefix(parent_part(&callee))
                    .unwrap_or(code)
                    .trim_start_matches('.')
                    .into(),
                code.into(),
            );
        }
        _ => return (code.into(), code.into()),
    };
    match scope.resolve(&name) {
        Target::Definition(found) => {
            match found.binding.variable().and_then(|variable| variable.value.as_ref()) {
                Some(value)
                    if found.outer.is_none()
                        && value.len() <= LONGEST_SHOWN
                        && is_literal(&Expr::parse(value)) =>
                {
                    (value.clone(), value.clone())
                }
                // One sentinel is as good as another.
                Some(value) if value == "object()" => (value.clone(), name),
                _ => (found.name.into(), name),
            }
        }
        Target::External(full) => (full, name),
        _ => (name.clone(), name),
    }
}

fn is_literal(value: &Expr) -> bool {
    match value {
        Expr::Str(_) | Expr::Constant(_) => true,
        Expr::Sequence(items) => items.iter().all(is_literal),
        _ => false,
    }
}

/// Whether a variable names a type.
pub(super) fn is_alias(definition: Definition) -> bool {
    let Some(Variable { annotation, value: Some(value), origin, .. }) =
        definition.binding.variable()
    else {
        return false;
    };
    let is_type = || {
        Type::read(definition.scope, value, &[])
            .members()
            .iter()
            .any(|member| !matches!(member, Type::Foreign(..)))
    };
    match annotation {
        Some(annotation) => annotation.ends_with("TypeAlias"),
        None => {
            *origin == Origin::TypeAlias
                || value.contains(['[', '|'])
                    && !value.starts_with(['[', '{', '('])
                    && matches!(Expr::parse(value), Expr::Subscript(..) | Expr::Union(_))
                    && is_type()
        }
    }
}
