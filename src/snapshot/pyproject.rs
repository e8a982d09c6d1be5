//! Reads `pyproject.toml`: the project's metadata, and where its build backend looks for packages.

use anyhow::Result;
use toml::{Table, Value};

use super::{Metadata, normalize_name};
use crate::version::Version;

#[derive(Default)]
pub(super) struct Pyproject {
    pub metadata: Metadata,
    /// Folders that are declared to hold the packages.
    pub roots: Vec<String>,
    /// Top-level packages and modules that are declared to ship.
    pub packages: Vec<String>,
}

impl Pyproject {
    pub(super) fn parse(text: &str) -> Result<Self> {
        let file = Value::Table(text.parse::<Table>()?);
        let strings = |paths: &[&str]| {
            paths.iter().flat_map(|path| strings_at(&file, path)).collect::<Vec<_>>()
        };
        let mut roots = strings(&[
            "tool.setuptools.package-dir.",
            "tool.setuptools.packages.find.where",
            "tool.poetry.packages.from",
            "tool.maturin.python-source",
            "tool.pdm.build.package-dir",
            "tool.uv.build-backend.module-root",
            "tool.hatch.build.targets.wheel.sources",
        ]);
        let mut packages = strings(&[
            "tool.setuptools.packages",
            "tool.setuptools.py-modules",
            "tool.setuptools.packages.find.include",
            "tool.poetry.packages.include",
            "tool.flit.module.name",
            "tool.uv.build-backend.module-name",
        ]);
        for path in
            strings(&["tool.hatch.build.targets.wheel.packages", "tool.hatch.build.packages"])
        {
            let (root, package) = path.rsplit_once('/').unwrap_or(("", path));
            roots.push(root);
            packages.push(package);
        }
        let poetry = at(&file, "tool.poetry").map(poetry_metadata).unwrap_or_default();
        Ok(Self {
            metadata: at(&file, "project").map(project_metadata).unwrap_or_default().or(poetry),
            roots: roots
                .iter()
                .map(|root| root.trim_start_matches("./").trim_end_matches('/').to_owned())
                .collect(),
            packages: packages
                .iter()
                .filter_map(|name| name.split(['.', '*', '/']).next())
                .map(str::to_owned)
                .collect(),
        })
    }
}

fn at<'a>(value: &'a Value, path: &str) -> Option<&'a Value> {
    path.split('.').try_fold(value, |value, key| value.get(key))
}

/// The strings at a dotted path, looking through arrays on the way.
fn strings_at<'a>(value: &'a Value, path: &str) -> Vec<&'a str> {
    let mut found = vec![value];
    let flatten =
        |value: &'a Value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    for key in path.split('.') {
        found = found.into_iter().filter_map(|value| value.get(key)).flat_map(flatten).collect();
    }
    found.into_iter().filter_map(Value::as_str).collect()
}

fn entries<'a>(
    table: &'a Value,
    key: &str,
) -> impl Iterator<Item = (&'a String, &'a Value)> + use<'a> {
    table.get(key).and_then(Value::as_table).into_iter().flatten()
}

fn identity(table: &Value) -> Metadata {
    let text = |key| table.get(key).and_then(Value::as_str);
    let scripts = entries(table, "scripts").chain(entries(table, "gui-scripts"));
    let scripts = scripts
        .filter_map(|(name, target)| Some((name.clone(), target.as_str()?.replace(' ', ""))));
    Metadata {
        name: text("name").map(str::to_owned),
        version: text("version").and_then(Version::parse),
        scripts: Some(scripts.collect()),
        ..Metadata::default()
    }
}

fn project_metadata(project: &Value) -> Metadata {
    let dynamic = strings_at(project, "dynamic");
    let fixed = |keys: &[&str]| !keys.iter().any(|key| dynamic.contains(key));
    let mut requirements: Vec<_> = strings_at(project, "dependencies")
        .into_iter()
        .map(|line| (line.to_owned(), None))
        .collect();
    for (extra, lines) in entries(project, "optional-dependencies") {
        let lines = lines.as_array().into_iter().flatten().filter_map(Value::as_str);
        requirements.extend(lines.map(|line| (line.to_owned(), Some(extra.clone()))));
    }
    let extras = entries(project, "optional-dependencies").map(|(extra, _)| normalize_name(extra));
    let identity = identity(project);
    Metadata {
        requires_python: fixed(&["requires-python"])
            .then(|| strings_at(project, "requires-python").concat()),
        requirements: fixed(&["dependencies", "optional-dependencies"]).then_some(requirements),
        extras: fixed(&["optional-dependencies"]).then(|| extras.collect()),
        scripts: identity
            .scripts
            .clone()
            .filter(|_| fixed(&["scripts", "gui-scripts", "entry-points"])),
        ..identity
    }
}

fn poetry_metadata(poetry: &Value) -> Metadata {
    let mut metadata = identity(poetry);
    let mut requirements = Vec::new();
    for (name, value) in entries(poetry, "dependencies") {
        let versions = value.as_str().or_else(|| value.get("version")?.as_str()).unwrap_or("*");
        let versions = poetry_versions(versions);
        if name == "python" {
            metadata.requires_python = Some(versions);
        } else if value.get("optional").and_then(Value::as_bool) == Some(true) {
            let lists = |names: &Value| {
                names.as_array().is_some_and(|names| names.contains(&name.as_str().into()))
            };
            let extras = entries(poetry, "extras").filter(|(_, names)| lists(names));
            requirements.extend(
                extras.map(|(extra, _)| (format!("{name}{versions}"), Some(extra.clone()))),
            );
        } else {
            requirements.push((format!("{name}{versions}"), None));
        }
    }
    if poetry.get("dependencies").is_some() {
        metadata.requirements = Some(requirements);
        metadata.extras =
            Some(entries(poetry, "extras").map(|(extra, _)| normalize_name(extra)).collect());
    }
    metadata
}

/// Spells Poetry's `^1.2`, `~1.2`, `1.2` and `*` as PEP 440 does.
fn poetry_versions(versions: &str) -> String {
    let bare = versions.trim_start_matches(['^', '~']);
    let Some(version) = Version::parse(bare) else {
        return versions.trim_start_matches('*').to_owned();
    };
    let mut upper = version.pep440().release().to_vec();
    let last = upper.len() - 1;
    let raised = match versions.chars().next() {
        Some('^') => upper.iter().position(|part| *part != 0).unwrap_or(last),
        Some('~') => last.min(1),
        _ => return format!("=={bare}"),
    };
    upper[raised] = upper[raised].saturating_add(1);
    upper[raised + 1..].fill(0);
    format!(">={bare},<{}", pep440_rs::Version::new(upper))
}
