//! Compares what is not Python: the Python floor, dependencies, extras, scripts and data files.

use std::collections::{BTreeMap, BTreeSet};

use pep440_rs::{Operator, VersionSpecifiers};

use super::{Change, Changes, Kind, Options};
use crate::api::Versions;
use crate::snapshot::{Dependency, Metadata, is_python};

pub fn compare_packaging(
    versions: &Versions,
    options: &Options,
    is_noise: impl Fn(&str) -> bool,
) -> Changes {
    let mut out = Changes::default();
    let [old, new] = versions.snapshots.map(|snapshot| &snapshot.metadata);
    python(old, new, &mut out);
    dependencies(old, new, &mut out);
    if let (Some(before), Some(after)) = (&old.extras, &new.extras) {
        for (kind, extras) in
            [(Kind::ExtraRemoved, before - after), (Kind::ExtraAdded, after - before)]
        {
            for extra in extras {
                if is_for_development(&extra) {
                    out.count_path(Kind::PackagingChanged, extra);
                } else {
                    out.push(Change::new(kind, "extra", extra));
                }
            }
        }
    }
    let commands = [old.scripts.as_ref(), new.scripts.as_ref()];
    entry_points(commands, "command", [Kind::ScriptRemoved, Kind::ScriptAdded], &mut out);
    let plugins = [old.entry_points.as_ref(), new.entry_points.as_ref()];
    entry_points(
        plugins,
        "entry point",
        [Kind::EntryPointRemoved, Kind::EntryPointAdded],
        &mut out,
    );
    for pair in versions
        .files
        .iter()
        .filter(|pair| !pair.same && !is_noise(pair.path) && !options.excludes(pair))
    {
        let is_module = is_python(pair.path)
            && pair.files.iter().flatten().any(|file| file.module_path().is_some());
        if !is_module {
            out.count_path(Kind::DataChanged, pair.path);
        }
    }
    out
}

fn entry_points(
    sides: [Option<&BTreeMap<String, String>>; 2],
    noun: &'static str,
    [removed, added]: [Kind; 2],
    out: &mut Changes,
) {
    let [Some(before), Some(after)] = sides else { return };
    for name in before.keys().chain(after.keys()).collect::<BTreeSet<_>>() {
        match (before.get(name), after.get(name)) {
            (Some(_), None) => out.push(Change::new(removed, noun, name)),
            (None, Some(_)) => out.push(Change::new(added, noun, name)),
            (before, after) if before != after => out.count_path(Kind::PackagingChanged, name),
            _ => {}
        }
    }
}

fn is_for_development(extra: &str) -> bool {
    let starts = [
        "dev", "test", "doc", "lint", "bench", "check", "cover", "typing", "type", "mypy",
        "release", "build", "enabler", "ci",
    ];
    let ends = ["", "s", "ing", "elop", "elopment", "age", "mark", "marks", "umentation"];
    extra.split('-').any(|word| {
        starts.iter().any(|start| word.strip_prefix(start).is_some_and(|end| ends.contains(&end)))
    })
}

fn python(old: &Metadata, new: &Metadata, out: &mut Changes) {
    let parse =
        |metadata: &Metadata| metadata.requires_python.as_ref()?.parse::<VersionSpecifiers>().ok();
    let (Some(before), Some(after)) = (parse(old), parse(new)) else { return };
    let floor = |range: &VersionSpecifiers| {
        let is_lower = |operator| {
            !matches!(
                operator,
                Operator::LessThan
                    | Operator::LessThanEqual
                    | Operator::NotEqual
                    | Operator::NotEqualStar
            )
        };
        range
            .iter()
            .filter(|bound| is_lower(*bound.operator()))
            .map(|bound| bound.version().clone())
            .max()
    };
    let show = |range: &VersionSpecifiers| {
        if range.is_empty() { "any".to_owned() } else { range.to_string() }
    };
    let change = |kind| Change::new(kind, "package", "python");
    match (floor(&before), floor(&after)) {
        (was, Some(now)) if was.as_ref().is_none_or(|was| *was < now) => {
            let mut change = change(Kind::PythonFloorRaised).now(now.to_string());
            change.details.old = was.map(|was| was.to_string());
            out.push(change);
        }
        _ if before != after => {
            out.push(change(Kind::PythonRangeChanged).was(show(&before)).now(show(&after)));
        }
        _ => {}
    }
}

fn dependencies(old: &Metadata, new: &Metadata, out: &mut Changes) {
    let differing =
        (!old.same_requirements(new)).then(|| old.dependencies().zip(new.dependencies()));
    let Some((before, after)) = differing.flatten() else { return };
    let mut by_name: BTreeMap<(&Option<String>, &String), [Vec<&str>; 2]> = BTreeMap::new();
    for (side, all) in [&before, &after].into_iter().enumerate() {
        for Dependency { extra, name, constraint } in all {
            by_name.entry((extra, name)).or_default()[side].push(constraint);
        }
    }
    // `>=3.6.0` is `>=3.6`, except after `~=`.
    let plain = |constraint: &&str| {
        let parts = constraint
            .split([',', ';'])
            .map(|part| if part.starts_with('~') { part } else { part.trim_end_matches(".0") });
        parts.collect::<Vec<_>>().join(",")
    };
    for ((extra, name), [was, now]) in by_name
        .into_iter()
        .filter(|(_, [was, now])| !was.iter().map(plain).eq(now.iter().map(plain)))
    {
        let in_both = |extra: &String| {
            [old, new].iter().all(|side| side.extras.as_ref().is_none_or(|all| all.contains(extra)))
        };
        let show = |constraints: &[&str]| {
            constraints
                .iter()
                .map(|constraint| format!("{name}{constraint}"))
                .collect::<Vec<_>>()
                .join(" | ")
        };
        let change = |kind| Change::new(kind, "dependency", name);
        let mut change = match extra {
            Some(extra) if is_for_development(extra) || !in_both(extra) => {
                out.count_path(Kind::PackagingChanged, extra);
                continue;
            }
            _ if was.is_empty() => change(Kind::DependencyAdded).now(show(&now)),
            _ if now.is_empty() => change(Kind::DependencyRemoved).was(show(&was)),
            _ => change(Kind::DependencyChanged)
                .was(match was[..] {
                    [""] => "any version".to_owned(),
                    [only] if only.starts_with(['<', '>', '=', '~', '!']) => only.to_owned(),
                    _ => show(&was),
                })
                .now(show(&now)),
        };
        if let Some(extra) = extra {
            let owner = format!("{}[{extra}]", new.name.as_deref().unwrap_or_default());
            (change.path, change.owner) = (format!("{owner}({name})"), Some(owner));
        }
        out.push(change);
    }
}
