//! Compares modules as wholes: those that came or went, their docs, and files that cannot be read.

use anyhow::{Result, bail};
use rustc_hash::FxHashSet;

use super::{deprecation, docs, imports};
use crate::api::{Api, Pair, Side, is_in_test_suite};
use crate::change::{ApiPath, Fact, Kind, Noun, Payload, Place, Reason, Thing};
use crate::diff::{Comparison, Findings, Subject};
use crate::python::{Failure, Prose, is_quoted, last_part, parent_part};

pub(in crate::diff) fn compare(comparison: &Comparison) -> Result<Findings> {
    let mut found = Findings::default();
    for id in comparison.changed_modules() {
        found.append(unparsed_files(comparison.apis.new, id)?);
        if comparison.apis.new.versions().is_public_module(comparison.apis.new.module_name(id)) {
            let scope = comparison.apis.new.scope(id).or_else(|| comparison.apis.old.scope(id));
            let place = scope.map(|scope| Place::in_file(scope.location(), 1));
            found.append(module(comparison, id).map(|fact| Fact { place: place.clone(), ..fact }));
        }
    }
    Ok(found)
}

/// Counts each changed module that nothing else in `found` accounts for.
pub(in crate::diff) fn unexplained(comparison: &Comparison, found: &Findings) -> Findings {
    let (api, versions) = (comparison.apis.new, comparison.apis.new.versions());
    let places = found.facts.iter().filter_map(|fact| fact.place.as_ref());
    let explained: FxHashSet<&str> = places.map(|place| place.file.as_str()).collect();
    let is_unexplained = |index: &usize| {
        let mut files = versions.files[*index].files.present();
        api.library.store.text(*index, Side::Old) != api.library.store.text(*index, Side::New)
            && !files.any(|file| explained.contains(file.location()))
            && !found.accounts_for(*index)
    };
    let mut rest = Findings::default();
    for id in comparison.changed_modules() {
        if versions.modules[id].files().iter().any(is_unexplained) {
            rest.count_path(Kind::PrivateCodeChanged, ApiPath::module(api.module_name(id)));
        }
    }
    rest
}

/// The modules in which something was not followed to its end, and so may hide a change.
pub(in crate::diff) fn tangled(comparison: &Comparison) -> Findings {
    let api = comparison.apis.new;
    let modules = api.library.take_tangled().into_iter().filter(|id| comparison.is_compared(*id));
    let each = modules.filter_map(|id| {
        let scope = api.scope(id).or_else(|| comparison.apis.old.scope(id))?;
        let subject = Subject::of_module(scope.name);
        let place = Some(Place::in_file(scope.location(), 1));
        Some(Fact { place, ..subject.fact(Kind::LimitReached) })
    });
    each.collect()
}

fn unparsed_files(api: Api, id: usize) -> Result<Findings> {
    let versions = api.versions();
    // Test suites keep files that are broken on purpose.
    let is_test = is_in_test_suite(api.module_name(id));
    let mut found = Findings::default();
    for index in versions.modules[id].files() {
        let pair = &versions.files[index];
        let Some((side, failure)) = api.library.store.failure(index).filter(|_| !pair.same) else {
            continue;
        };
        let file = pair.files[side].map_or("", |file| file.location()).to_owned();
        let Failure::Syntax { line, .. } = failure else {
            bail!("cannot read {file} in {}: {failure}", versions.snapshots[side].label)
        };
        if !is_test && pair.files.new.is_some() {
            // What could not be imported had no users to break.
            let kind = if side == Side::Old { Kind::FileMended } else { Kind::FileUnparsed };
            found.push(Fact {
                advice: (side == Side::New).then(|| format!("In the new version, {failure}")),
                place: Some(Place::in_file(file, *line)),
                ..Fact::new(kind, Noun::File, ApiPath::label(pair.path))
            });
        }
    }
    Ok(found)
}

fn module(comparison: &Comparison, id: usize) -> Findings {
    let api = comparison.apis.new;
    let (entry, name) = (&api.versions().modules[id], api.module_name(id));
    let subject = Subject::of_module(name);
    let prose = comparison.apis.map(|api| api.scope(id).map(|scope| &scope.module.prose));
    let docs = prose.map(|prose| prose.and_then(Prose::doc));
    let warnings = prose.map(|prose| prose.and_then(Prose::deprecation));
    let is_only_compiled = entry
        .sides
        .new
        .is_some_and(|files| files.compiled && files.source.or(files.stub).is_none());
    match (entry.exists(Side::Old), entry.exists(Side::New)) {
        (true, false) if is_registered_by_hand(api, name) => {
            let reason = Payload::Unconfirmed(Reason::SysModules);
            subject.fact(Kind::RemovalUnconfirmed).with(reason).into()
        }
        (true, false) => subject.fact(Kind::ModuleRemoved).advised(warnings.old).into(),
        _ if imports::has_only_stub_left(comparison.apis, name) => {
            subject.fact(Kind::ModuleRemoved).into()
        }
        (false, true) => subject.fact(Kind::ModuleAdded).described(docs.new).into(),
        _ if prose.old.is_some() && is_only_compiled => {
            let things = Pair { old: Thing::PythonSource, new: Thing::CompiledModule };
            subject.replacement(Kind::DefinitionChanged, things).into()
        }
        _ if prose.old.is_none() || prose.new.is_none() => Findings::default(),
        _ => deprecation::compare(&subject, Kind::ModuleDeprecated, warnings)
            .merged(docs::compare(comparison, &subject, docs)),
    }
}

/// Whether the parent package may put the module into `sys.modules` itself.
pub(super) fn is_registered_by_hand(api: Api, name: &str) -> bool {
    let parent = api.scope_named(parent_part(name));
    parent.is_some_and(|parent| {
        let relative = format!(".{}\"]", last_part(name));
        parent.text.contains("sys.modules[")
            && (is_quoted(parent.text, name) || parent.text.contains(&relative))
    })
}
