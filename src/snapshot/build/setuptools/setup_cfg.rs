//! `setup.cfg`, as arguments of `setup()`.

use std::collections::HashMap;

use anyhow::Result;

use super::{SourceTree, list, text_of_files};
use crate::python::{Call, Constant};
use crate::snapshot::entry_points::parse_ini;

type Section = HashMap<String, Option<String>>;

pub(super) fn arguments(tree: &SourceTree) -> Result<Vec<(String, Constant)>> {
    let Some(text) = tree.text("setup.cfg")? else { return Ok(Vec::new()) };
    let sections = parse_ini(&text, &['=', ':']).unwrap_or_else(|error| {
        tree.report("setup.cfg", &error);
        HashMap::new()
    });
    let entries = |name: &str| entries(sections.get(name));
    let mut arguments = Vec::new();
    for (key, value) in [entries("metadata"), entries("options")].concat() {
        let key = key.replace('-', "_").to_lowercase();
        let value = match key.as_str() {
            "name" | "version" | "python_requires" | "entry_points" => directive(tree, value)?,
            "install_requires" => directive(tree, &requirement_lines(value))?,
            "packages" if value.starts_with("find") => {
                finder(value, &entries("options.packages.find"))
            }
            "packages" | "py_modules" | "scripts" | "setup_requires" => list(items(value)),
            "package_dir" => {
                let pairs = items(value).filter_map(|line| line.split_once('='));
                let pairs = pairs.map(|(name, path)| {
                    (name.trim().to_owned(), Constant::Text(path.trim().to_owned()))
                });
                Constant::Dict(pairs.collect())
            }
            "include_package_data" => {
                Constant::Bool(["1", "true", "yes"].contains(&value.to_lowercase().as_str()))
            }
            _ => continue,
        };
        arguments.push((key, value));
    }
    for key in ["extras_require", "entry_points", "package_data", "exclude_package_data"] {
        let mut table = Vec::new();
        for (name, value) in entries(&format!("options.{key}")) {
            let value = match key {
                "extras_require" => directive(tree, &requirement_lines(value))?,
                "entry_points" => directive(tree, value)?,
                _ => list(items(value)),
            };
            table.push((name.to_owned(), value));
        }
        arguments.extend((!table.is_empty()).then(|| (key.to_owned(), Constant::Dict(table))));
    }
    Ok(arguments)
}

fn entries(section: Option<&Section>) -> Vec<(&str, &str)> {
    let each = section.into_iter().flatten();
    let mut entries: Vec<_> = each
        .map(|(key, value)| (key.as_str(), value.as_deref().unwrap_or_default().trim()))
        .collect();
    entries.sort_unstable();
    entries
}

/// A list has an item on each line, or commas between them.
fn items(value: &str) -> impl Iterator<Item = &str> {
    value.split(['\n', ',']).map(str::trim).filter(|item| !item.is_empty())
}

/// On one line, `;` divides requirements, unless a marker follows it.
fn requirement_lines(value: &str) -> String {
    let is_list = !value.contains(['\n', '"', '\'']);
    if is_list { value.replace(';', "\n") } else { value.to_owned() }
}

fn directive(tree: &SourceTree, value: &str) -> Result<Constant> {
    Ok(match value.split_once(':') {
        Some(("attr", name)) => Constant::Imported(name.trim().to_owned()),
        Some(("file", paths)) => text_of_files(tree, items(paths))?,
        // A value that refers to another, as `%(all)s` does.
        _ if value.contains("%(") => Constant::Unknown,
        _ => Constant::Text(value.to_owned()),
    })
}

fn finder(directive: &str, options: &[(&str, &str)]) -> Constant {
    let name = if directive.starts_with("find_namespace") {
        "find_namespace_packages"
    } else {
        "find_packages"
    };
    let keywords = options.iter().filter(|(_, value)| !value.is_empty());
    let keywords = keywords.map(|(key, value)| ((*key).to_owned(), list(items(value)))).collect();
    Constant::Call(Call { name: name.to_owned(), keywords, ..Call::default() })
}
