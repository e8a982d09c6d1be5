//! Reports the names that came, went, moved or were renamed.

use rustc_hash::FxHashMap;

use super::body;
use crate::api::{Loss, Target};
use crate::change::{ApiPath, Breaks, Fact, Kind, Payload, Reason};
use crate::diff::engine::Standing;
use crate::diff::{Findings, Pairing, Subject, Unpaired};
use crate::python::{Form, Prose};

pub(in crate::diff) fn compare(pairing: &Pairing) -> Findings {
    let mut found = Findings::default();
    for name in &pairing.removed {
        if name.definition().is_some_and(body::is_tombstone) {
            found.count(Kind::ImplementationChanged, &name.subject);
        } else {
            found.push(removal(name));
        }
    }
    // A name that arrives deprecated is a bridge for old code, not a feature.
    let is_feature =
        |name: &&Unpaired| name.deprecation.is_none() && !matches!(name.target, Target::Module(_));
    for name in pairing.added.iter().filter(is_feature) {
        if is_new_home(name) {
            found.count_path(Kind::PrivateCodeChanged, ApiPath::module(name.subject.module));
        } else {
            found.push(addition(name));
        }
    }
    found.extend(pairing.restated.iter().map(|(subject, standing)| restated(subject, *standing)));
    found
}

/// A nested class that has a new path was not removed.
pub(in crate::diff) fn with_renames(
    found: Findings,
    renamed: &FxHashMap<ApiPath, ApiPath>,
) -> Findings {
    if renamed.is_empty() {
        return found;
    }
    found.map(|fact| {
        match renamed.get(&fact.path).filter(|_| fact.kind == Kind::AttributeRemoved) {
            Some(to) => fact
                .recast(Kind::NameRenamed)
                .with(Payload::Renamed { from: None, to: to.to_string() }),
            None => fact,
        }
    })
}

/// A definition that moved behind its public name brings its new home along, which is no feature.
fn is_new_home(name: &Unpaired) -> bool {
    name.definition().zip(name.elsewhere.as_ref()).is_some_and(|(definition, known)| {
        definition.scope.name == name.subject.module && definition.name == known.name()
    })
}

fn prose<'a>(name: &Unpaired<'a>) -> Option<&'a Prose> {
    name.definition()?.prose()
}

/// The kinds for its removal and its addition.
fn kinds(name: &Unpaired) -> (Kind, Kind) {
    match name.definition().map(|definition| definition.binding.form) {
        Some(Form::Class) => (Kind::ClassRemoved, Kind::ClassAdded),
        Some(Form::Function) => (Kind::FunctionRemoved, Kind::FunctionAdded),
        _ => (Kind::NameRemoved, Kind::NameAdded),
    }
}

fn removal(name: &Unpaired) -> Fact {
    let subject = &name.subject;
    let message = name.deprecation.or_else(|| prose(name)?.deprecation.as_deref());
    let fact = match &name.elsewhere {
        Some(path) if path.name() == subject.path().name() => {
            subject.fact(Kind::NameMoved).with(Payload::Moved { to: path.parent() })
        }
        Some(path) => subject
            .fact(Kind::NameRenamed)
            .with(Payload::Renamed { from: None, to: path.to_string() }),
        None => subject.fact(kinds(name).0).advised(message),
    };
    Fact { was_foretold: message.is_some(), ..fact }
}

fn addition(name: &Unpaired) -> Fact {
    let subject = &name.subject;
    match &name.elsewhere {
        Some(known) if known.name() == subject.path().name() => Fact {
            path: known.clone(),
            spellings: subject.paths.clone(),
            payload: Payload::Exported { from: ApiPath::module(subject.module) },
            ..subject.fact(Kind::ExportAdded)
        },
        _ => subject.fact(kinds(name).1).described(prose(name).and_then(Prose::doc)),
    }
}

fn restated(subject: &Subject, standing: Standing) -> Fact {
    match standing {
        Standing::Deprecated(message) => subject.fact(Kind::NameDeprecated).advised(Some(message)),
        Standing::Restricted(loss) => restriction(subject, loss),
        Standing::Unconfirmed => {
            subject.fact(Kind::RemovalUnconfirmed).with(Payload::Unconfirmed(Reason::CodeOnImport))
        }
        Standing::Unlisted | Standing::Same => subject.fact(Kind::NameUnexported),
    }
}

pub(super) fn restriction(subject: &Subject, loss: Loss) -> Fact {
    match loss {
        Loss::Users => subject.fact(Kind::NameRestricted),
        Loss::TypeCheckers => subject.fact(Kind::NameRestricted).breaking_at(Breaks::Typing),
        Loss::Unknown => subject.fact(Kind::NameMadeConditional),
    }
}
