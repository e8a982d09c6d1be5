//! Compares what is not Python: the Python floor, dependencies, extras, scripts and data files.

use std::collections::{BTreeMap, BTreeSet};

use crate::api::{FilePair, Pair, Versions};
use crate::change::{ApiPath, Fact, Kind, Noun, Payload, Thing};
use crate::diff::{Findings, Options};
use crate::snapshot::{Dependency, Metadata, is_python};

/// `is_noise` tells the files that change with every release and say nothing of it.
pub fn compare(
    versions: &Versions,
    options: &Options,
    is_noise: impl Fn(&str) -> bool,
) -> Findings {
    let metadata = versions.snapshots.map(|snapshot| &snapshot.metadata);
    let commands = metadata.try_map(|side| side.scripts.as_ref());
    let plugins = metadata.try_map(|side| side.entry_points.as_ref());
    let mut found = Findings::from_iter(python(metadata))
        .merged(dependencies(metadata))
        .merged(extras(metadata))
        .merged(entry_points(commands, Noun::Command, [Kind::ScriptRemoved, Kind::ScriptAdded]))
        .merged(entry_points(
            plugins,
            Noun::EntryPoint,
            [Kind::EntryPointRemoved, Kind::EntryPointAdded],
        ));
    for pair in versions.files.iter().filter(|pair| !pair.same && !is_module(pair)) {
        if !is_noise(pair.path) && !options.excludes(pair) {
            found.count_path(Kind::DataChanged, ApiPath::label(pair.path));
        }
    }
    found
}

fn is_module(pair: &FilePair) -> bool {
    is_python(pair.path) && pair.files.present().any(|file| file.module_path().is_some())
}

fn extras(metadata: Pair<&Metadata>) -> Findings {
    let mut found = Findings::default();
    let Some(Pair { old, new }) = metadata.try_map(|side| side.extras.as_ref()) else {
        return found;
    };
    for (kind, extras) in [(Kind::ExtraRemoved, old - new), (Kind::ExtraAdded, new - old)] {
        for extra in extras {
            if is_for_development(&extra) {
                found.count_path(Kind::PackagingChanged, ApiPath::label(&extra));
            } else {
                found.push(Fact::new(kind, Noun::Extra, ApiPath::label(&extra)));
            }
        }
    }
    found
}

fn entry_points(
    targets: Option<Pair<&BTreeMap<String, String>>>,
    noun: Noun,
    [removed, added]: [Kind; 2],
) -> Findings {
    let mut found = Findings::default();
    let Some(targets) = targets else { return found };
    for name in targets.old.keys().chain(targets.new.keys()).collect::<BTreeSet<_>>() {
        let path = ApiPath::label(name);
        match targets.map(|side| side.get(name)).both() {
            [Some(_), None] => found.push(Fact::new(removed, noun, path)),
            [None, Some(_)] => found.push(Fact::new(added, noun, path)),
            [old, new] if old != new => found.count_path(Kind::PackagingChanged, path),
            _ => {}
        }
    }
    found
}

fn is_for_development(extra: &str) -> bool {
    let starts = [
        "dev", "test", "doc", "lint", "bench", "check", "cov", "cover", "typing", "type", "mypy",
        "release", "build", "enabler", "ci",
    ];
    let ends = ["", "s", "ing", "elop", "elopment", "age", "mark", "marks", "umentation"];
    extra.split('-').any(|word| {
        starts.iter().any(|start| word.strip_prefix(start).is_some_and(|end| ends.contains(&end)))
    })
}

fn python(metadata: Pair<&Metadata>) -> Option<Fact> {
    let ranges = metadata.try_map(Metadata::python_range)?;
    let fact = |kind| Fact::new(kind, Noun::Package, ApiPath::label("python"));
    match metadata.map(Metadata::python_floor).both() {
        [old, Some(new)] if old.as_ref().is_none_or(|old| *old < new) => {
            let floors =
                Payload::PythonFloor { old: old.map(|old| old.to_string()), new: new.to_string() };
            Some(fact(Kind::PythonFloorRaised).with(floors))
        }
        _ if ranges.differs() => {
            let Pair { old, new } = ranges
                .map(|range| if range.is_empty() { "any".to_owned() } else { range.to_string() });
            Some(fact(Kind::PythonRangeChanged).with(Payload::Revalued { old, new }))
        }
        _ => None,
    }
}

fn dependencies(metadata: Pair<&Metadata>) -> Findings {
    let mut found = Findings::default();
    let may_differ = !metadata.old.same_requirements(metadata.new);
    let Some(all) = may_differ.then(|| metadata.try_map(Metadata::dependencies)).flatten() else {
        return found;
    };
    let mut by_name: BTreeMap<(&Option<String>, &String), Pair<Vec<&str>>> = BTreeMap::new();
    for Dependency { extra, name, constraint } in &all.old {
        by_name.entry((extra, name)).or_default().old.push(constraint);
    }
    for Dependency { extra, name, constraint } in &all.new {
        by_name.entry((extra, name)).or_default().new.push(constraint);
    }
    let is_in_both = |extra: &String| {
        metadata
            .both()
            .iter()
            .all(|side| side.extras.as_ref().is_none_or(|all| all.contains(extra)))
    };
    for ((extra, name), constraints) in by_name {
        let constraints = constraints.as_ref().map(Vec::as_slice);
        match extra {
            _ if !constraints.map(without_zeros).differs() => {}
            Some(extra) if is_for_development(extra) || !is_in_both(extra) => {
                found.count_path(Kind::PackagingChanged, ApiPath::label(extra));
            }
            Some(extra) => {
                let project = metadata.new.name.as_deref().unwrap_or_default();
                let owner = ApiPath::label(&format!("{project}[{extra}]"));
                let path = owner.parameter(name);
                found.push(Fact { path, owner: Some(owner), ..dependency(name, constraints) });
            }
            None => found.push(dependency(name, constraints)),
        }
    }
    found
}

/// `>=3.6.0` is `>=3.6`, except after `~=`.
fn without_zeros<'c>(constraints: &[&'c str]) -> Vec<&'c str> {
    let parts = constraints.iter().flat_map(|constraint| constraint.split([',', ';']));
    parts
        .map(|part| if part.starts_with('~') { part } else { part.trim_end_matches(".0") })
        .collect()
}

fn dependency(name: &str, constraints: Pair<&[&str]>) -> Fact {
    let Pair { old, new } = constraints.map(|side| {
        side.iter().map(|constraint| format!("{name}{constraint}")).collect::<Vec<_>>().join(" | ")
    });
    let fact = |kind| Fact::new(kind, Noun::Dependency, ApiPath::label(name));
    let old = match constraints.both() {
        [[], _] => return fact(Kind::DependencyAdded).with(Payload::Gained(new)),
        [_, []] => return fact(Kind::DependencyRemoved).with(Payload::Lost(old)),
        [[""], _] => Thing::AnyVersion,
        [[only], _] if only.starts_with(['<', '>', '=', '~', '!']) => {
            Thing::Code((*only).to_owned())
        }
        _ => Thing::Code(old),
    };
    fact(Kind::DependencyChanged).with(Payload::Replaced { old, new: Thing::Code(new) })
}
