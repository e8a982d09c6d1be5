//! The metadata in the arguments of `setup()`.

use super::Setup;
use crate::python::Constant;
use crate::snapshot::build::declared::{Declared, Extras};
use crate::snapshot::build::version::VersionSource;
use crate::snapshot::entry_points::{self, EntryPoint};
use crate::snapshot::paths::file_name;

pub(super) fn declared(setup: &Setup, uses_git: bool) -> Declared {
    let version = match setup.get("version") {
        Some(Constant::Text(text)) => VersionSource::Given(text.clone()),
        Some(Constant::Imported(name)) => VersionSource::Attribute(name.clone()),
        _ if uses_git => VersionSource::Tags,
        _ => VersionSource::Package,
    };
    let text = |value: &Constant| value.text().map(str::to_owned);
    let mut dependencies = setup.get("install_requires").map_or(Some(Vec::new()), lines);
    let mut extras = setup.get("extras_require").map_or(Some(Vec::new()), extras);
    // An extra without a name only carries a marker.
    for (_, lines) in
        extras.iter_mut().flat_map(|all| all.extract_if(.., |(name, _)| name.is_empty()))
    {
        if let Some(all) = &mut dependencies {
            all.extend(lines);
        }
    }
    let scripts = setup.get("scripts").map_or(Some(Vec::new()), lines);
    Declared {
        name: setup.get("name").and_then(text),
        version,
        requires_python: setup.get("python_requires").map_or(Some(String::new()), text),
        dependencies,
        extras,
        entry_points: setup.get("entry_points").map_or(Some(Vec::new()), entry_points),
        script_files: scripts
            .map(|paths| paths.iter().map(|path| file_name(path).to_owned()).collect()),
    }
}

/// A list of lines, or one text of them, without comments and pip's options.
fn lines(value: &Constant) -> Option<Vec<String>> {
    let texts = value.text().map_or_else(|| value.texts(), |text| Some(vec![text]))?;
    let lines = texts
        .into_iter()
        .flat_map(str::lines)
        .map(|line| line.split(" #").next().unwrap_or(line).trim());
    Some(
        lines
            .filter(|line| !line.is_empty() && !line.starts_with(['#', '-']))
            .map(str::to_owned)
            .collect(),
    )
}

/// A key may be `name:marker`.
fn extras(table: &Constant) -> Option<Extras> {
    let each = table.entries()?.iter().map(|(key, value)| {
        let Some((name, marker)) = key.split_once(':') else {
            return Some((key.clone(), lines(value)?));
        };
        Some((
            name.to_owned(),
            lines(value)?.iter().map(|line| format!("{line}; {marker}")).collect(),
        ))
    });
    each.collect()
}

fn entry_points(value: &Constant) -> Option<Vec<EntryPoint>> {
    if let Some(text) = value.text() {
        return Some(entry_points::parse(text));
    }
    let mut all = Vec::new();
    for (group, points) in value.entries()? {
        for line in lines(points)? {
            all.extend(
                line.split_once('=').map(|(name, target)| EntryPoint::new(group, name, target)),
            );
        }
    }
    Some(all)
}
