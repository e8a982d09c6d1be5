//! `[tool.setuptools]`, as arguments of `setup()`.

use anyhow::Result;
use toml::Value;

use super::{SourceTree, Table, text_of_files};
use crate::python::{Call, Constant};

/// Each key with the argument that it gives.
const PLAIN: [(&str, &str); 7] = [
    ("packages", "packages"),
    ("py-modules", "py_modules"),
    ("package-dir", "package_dir"),
    ("package-data", "package_data"),
    ("exclude-package-data", "exclude_package_data"),
    ("include-package-data", "include_package_data"),
    ("script-files", "scripts"),
];
const DYNAMIC: [(&str, &str); 3] = [
    ("version", "version"),
    ("dependencies", "install_requires"),
    ("entry-points", "entry_points"),
];

pub(super) fn arguments(tree: &SourceTree, settings: Table) -> Result<Vec<(String, Constant)>> {
    let mut arguments = Vec::new();
    for (key, argument) in PLAIN {
        arguments.extend(settings.at(key).value().map(|value| (argument, constant(value))));
    }
    let find = settings.at("packages.find");
    if find.exists() {
        let wants_init = find.at("namespaces").exists() && !find.at("namespaces").is_true();
        let name = if wants_init { "find_packages" } else { "find_namespace_packages" }.to_owned();
        let keywords = find
            .entries()
            .filter_map(|(key, value)| Some((key.to_owned(), constant(value.value()?))));
        arguments.push((
            "packages",
            Constant::Call(Call { name, keywords: keywords.collect(), ..Call::default() }),
        ));
    }
    let dynamic = settings.at("dynamic");
    for (key, argument) in DYNAMIC.into_iter().filter(|(key, _)| dynamic.at(key).exists()) {
        arguments.push((argument, directive(tree, dynamic.at(key))?));
    }
    let mut extras = Vec::new();
    for (extra, source) in dynamic.at("optional-dependencies").entries() {
        extras.push((extra.to_owned(), directive(tree, source)?));
    }
    arguments.extend((!extras.is_empty()).then_some(("extras_require", Constant::Dict(extras))));
    Ok(arguments.into_iter().map(|(name, value)| (name.to_owned(), value)).collect())
}

fn directive(tree: &SourceTree, source: Table) -> Result<Constant> {
    match source.at("attr").text() {
        Some(name) => Ok(Constant::Imported(name.to_owned())),
        None => text_of_files(tree, source.at("file").texts()),
    }
}

fn constant(value: &Value) -> Constant {
    match value {
        Value::String(text) => Constant::Text(text.clone()),
        Value::Boolean(flag) => Constant::Bool(*flag),
        Value::Array(items) => Constant::List(items.iter().map(constant).collect()),
        Value::Table(table) => Constant::Dict(
            table.iter().map(|(key, value)| (key.clone(), constant(value))).collect(),
        ),
        _ => Constant::Unknown,
    }
}
