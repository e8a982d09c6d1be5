//! Poetry's own table: its packages, dependencies, scripts and plugins.

use super::declared::{self, Declared, Extras};
use super::globs::Globs;
use super::poetry_constraint::{python_marker, python_range, specifiers};
use super::table::Table;
use super::version::VersionSource;
use super::{Build, Shipped, SourceTree, module_name};
use crate::snapshot::entry_points::{CONSOLE, EntryPoint};
use crate::snapshot::normalize_name;
use crate::snapshot::paths::{file_name, join};

pub(super) fn build(tree: &SourceTree, pyproject: Table, name: Option<&str>) -> Build {
    let settings = pyproject.at("tool.poetry");
    let name = name.or(settings.at("name").text());
    let (dependencies, extras) = requirements(settings);
    let mut entry_points = declared::entry_points(settings.at("plugins"));
    let mut script_files = Vec::new();
    for (name, script) in settings.at("scripts").entries() {
        let target = script.at("reference").or(script.at("callable")).or(script).text();
        match (script.at("type").text(), target) {
            (Some("file"), Some(path)) => script_files.push(file_name(path).to_owned()),
            (_, Some(target)) => entry_points.push(EntryPoint::new(CONSOLE, name, target)),
            (_, None) => {}
        }
    }
    let version = settings
        .at("version")
        .text()
        .filter(|_| !pyproject.at("tool.poetry-dynamic-versioning.enable").is_true());
    let declared = Declared {
        name: name.map(str::to_owned),
        version: version.map_or(VersionSource::Tags, |text| VersionSource::Given(text.to_owned())),
        requires_python: Some(python_range(
            settings.at("dependencies.python").text().unwrap_or("*"),
        )),
        dependencies: Some(dependencies),
        extras: Some(extras),
        entry_points: Some(entry_points),
        script_files: Some(script_files),
    };
    Build { declared, shipped: files(tree, settings, name.unwrap_or_default()) }
}

fn files(tree: &SourceTree, settings: Table, project: &str) -> Option<Shipped> {
    let names_wheel = |item: &Table| item.at("format").texts().contains(&"wheel");
    let for_wheels = settings
        .at("packages")
        .items()
        .filter(|item| !item.at("format").exists() || names_wheel(item));
    let text = |item: Table<'_>, key| item.at(key).text().unwrap_or_default().to_owned();
    let mut packages: Vec<[String; 3]> =
        for_wheels.map(|item| ["from", "include", "to"].map(|key| text(item, key))).collect();
    if packages.is_empty() {
        packages.push(default_package(tree, project)?);
    }
    let included = settings.at("include").items().filter(names_wheel);
    let included = Globs::of_paths(included.filter_map(|item| item.at("path").text()));
    let excluded = Globs::of_paths(settings.at("exclude").texts());

    let mut files = Vec::new();
    let mut taken = std::collections::BTreeSet::new();
    for [root, pattern, target] in &packages {
        let pattern = Globs::of_paths([pattern]);
        for (path, file) in tree.below(root).filter(|(path, _)| pattern.covers(path)) {
            let in_project = join(root, path).unwrap_or_default();
            if included.covers(&in_project) || !file.is_ignored && !excluded.covers(&in_project) {
                files.extend(join(target, path).map(|path| file.at(path)));
                taken.insert(in_project);
            }
        }
    }
    files.extend(tree.ship("", "", |path, _| included.covers(path) && !taken.contains(path)));
    Some(files)
}

fn default_package(tree: &SourceTree, project: &str) -> Option<[String; 3]> {
    let name = Some(module_name(project)).filter(|name| !name.is_empty())?;
    let mut places = ["", "src"]
        .into_iter()
        .flat_map(|root| [(root, name.clone()), (root, format!("{name}.py"))]);
    let (root, path) = places.find(|(root, path)| {
        let path = format!("./{root}/{path}");
        tree.is_folder(&path) || tree.file(&path).is_some()
    })?;
    Some([root.to_owned(), path, String::new()])
}

fn requirements(settings: Table) -> (Vec<String>, Extras) {
    let mut dependencies = Vec::new();
    let mut extras: Extras =
        settings.at("extras").entries().map(|(name, _)| (name.to_owned(), Vec::new())).collect();
    for (name, forms) in settings.at("dependencies").entries().filter(|(name, _)| *name != "python")
    {
        let is_listed = |names: Table| {
            names.texts().iter().any(|listed| normalize_name(listed) == normalize_name(name))
        };
        for form in forms.items() {
            let line = requirement(name, form);
            let mut is_optional = form.at("optional").is_true();
            for ((_, names), (_, lines)) in settings.at("extras").entries().zip(&mut extras) {
                if is_listed(names) {
                    lines.push(line.clone());
                    is_optional = true;
                }
            }
            dependencies.extend((!is_optional).then_some(line));
        }
    }
    (dependencies, extras)
}

/// One constraint, or one table of a dependency, as PEP 508 spells it.
fn requirement(name: &str, form: Table) -> String {
    let extras = form.at("extras").texts();
    let extras = if extras.is_empty() { String::new() } else { format!("[{}]", extras.join(",")) };
    let source = ["git", "url", "path", "file"].iter().find_map(|key| form.at(key).text());
    let versions = match source {
        Some(source) => format!(" @ {source} "),
        None => specifiers(form.at("version").or(form).text().unwrap_or("*")),
    };
    let markers = [
        form.at("python").text().and_then(python_marker),
        form.at("platform").text().map(|platform| format!("sys_platform == '{platform}'")),
        form.at("markers").text().map(str::to_owned),
    ];
    let markers: Vec<String> =
        markers.into_iter().flatten().map(|marker| format!("({marker})")).collect();
    let markers =
        if markers.is_empty() { String::new() } else { format!("; {}", markers.join(" and ")) };
    format!("{name}{extras}{versions}{markers}")
}
