//! Finds the installable files among all those of a wheel, an sdist, a folder or a commit.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use super::file::{Content, File, is_python};
use super::pyproject::Pyproject;
use super::{Limits, Metadata, normalize_name};

/// Folders beside a package that are not shipped with it.
const BESIDE_PACKAGE: &[&str] = &[
    "bench",
    "benchmark",
    "benchmarks",
    "bin",
    "build",
    "ci",
    "demo",
    "demos",
    "dev",
    "dist",
    "doc",
    "docs",
    "env",
    "example",
    "examples",
    "fixtures",
    "misc",
    "node_modules",
    "sample",
    "samples",
    "script",
    "scripts",
    "site-packages",
    "tasks",
    "test",
    "testdata",
    "testing",
    "tests",
    "third_party",
    "tools",
    "unit_tests",
    "utils",
    "vendor",
    "venv",
];
const PROJECT_SCRIPTS: &[&str] = &[
    "setup",
    "conftest",
    "noxfile",
    "toxfile",
    "fabfile",
    "manage",
    "versioneer",
    "hatch_build",
    "pdm_build",
];

pub fn is_project_file(name: &str) -> bool {
    matches!(name, "pyproject.toml" | "setup.py" | "setup.cfg" | "PKG-INFO")
}

/// Drops the `name-1.0/` folder that wraps an sdist.
pub(super) fn without_wrapper(mut files: Vec<File>) -> Vec<File> {
    let Some((folder, _)) = files.first().and_then(|file| file.path.split_once('/')) else {
        return files;
    };
    let wrapper = format!("{folder}/");
    let names_project = |file: &File| file.path.strip_prefix(&wrapper).is_some_and(is_project_file);
    let is_wrapper = wrapper.contains('-') || files.iter().any(names_project);
    if is_wrapper && files.iter().all(|file| file.path.starts_with(&wrapper)) {
        for file in &mut files {
            file.path.drain(..wrapper.len());
        }
    }
    files
}

pub(super) fn select(
    mut files: Vec<File>,
    folder: &str,
    limits: &Limits,
) -> Result<(Metadata, Vec<File>)> {
    files.retain(|file| {
        !file.path.ends_with(".pyc") && !file.path.split('/').any(|part| part.starts_with('.'))
    });
    let at_root = |wanted: fn(&str) -> bool| files.iter().any(|file| wanted(&file.path));
    let (metadata, files) = if at_root(is_project_file) {
        project(files, folder, limits)?
    } else if files.iter().any(|file| in_info_folder(file, "METADATA")) {
        wheel(files, limits)?
    } else if at_root(is_init) {
        (Metadata::default(), package(files, folder))
    } else if let Some(inner) =
        choose_project(&project_folders(&paths(&files)), "pass that folder instead")?
    {
        project(descend(files, &inner), folder, limits)?
    } else {
        (Metadata::default(), installed(files, &Pyproject::default(), None))
    };
    if let Some(file) = files.iter().find(|file| matches!(file.content, Content::Unreadable(_))) {
        file.read(limits)?;
    }
    Ok((metadata, files))
}

fn paths(files: &[File]) -> Vec<&str> {
    files.iter().map(|file| file.path.as_str()).collect()
}

fn is_init(name: &str) -> bool {
    matches!(name, "__init__.py" | "__init__.pyi")
}

fn is_info_folder(name: &str) -> bool {
    name.ends_with(".dist-info") || name.ends_with(".egg-info")
}

fn in_info_folder(file: &File, name: &str) -> bool {
    let path = file.path.strip_prefix("src/").unwrap_or(&file.path);
    path.split_once('/').is_some_and(|(folder, rest)| rest == name && is_info_folder(folder))
}

fn read(files: &[File], limits: &Limits, wanted: impl Fn(&File) -> bool) -> Result<Option<String>> {
    files.iter().find(|file| wanted(file)).map(|file| file.read_text(limits)).transpose()
}

fn wheel(mut files: Vec<File>, limits: &Limits) -> Result<(Metadata, Vec<File>)> {
    let headers =
        read(&files, limits, |file| in_info_folder(file, "METADATA"))?.unwrap_or_default();
    let mut metadata = Metadata::from_headers(&headers, true)?;
    metadata.set_scripts(
        &read(&files, limits, |file| in_info_folder(file, "entry_points.txt"))?.unwrap_or_default(),
    );
    files.retain_mut(|file| match file.path.split_once('/') {
        Some((folder, rest)) if folder.ends_with(".data") => {
            let installed = rest.strip_prefix("purelib/").or_else(|| rest.strip_prefix("platlib/"));
            installed.map(str::to_owned).map(|path| file.path = path).is_some()
        }
        Some((folder, _)) => !is_info_folder(folder),
        None => true,
    });
    Ok((metadata, files))
}

fn package(mut files: Vec<File>, folder: &str) -> Vec<File> {
    let name = folder.replace(|letter: char| !letter.is_alphanumeric(), "_");
    for file in &mut files {
        file.path = format!("{name}/{}", file.path);
    }
    files
}

fn project(files: Vec<File>, folder: &str, limits: &Limits) -> Result<(Metadata, Vec<File>)> {
    let mut pyproject = match read(&files, limits, |file| file.path == "pyproject.toml")? {
        Some(text) => Pyproject::parse(&text).context("pyproject.toml is not valid; correct it")?,
        None => Pyproject::default(),
    };
    let mut metadata = pyproject.metadata.clone();
    if let Some(headers) = read(&files, limits, |file| file.path == "PKG-INFO")? {
        metadata = Metadata::from_headers(&headers, false)?.or(metadata);
        if let Some(text) = read(&files, limits, |file| in_info_folder(file, "entry_points.txt"))? {
            metadata.set_scripts(&text);
        }
        if let Some(text) = read(&files, limits, |file| in_info_folder(file, "top_level.txt"))? {
            pyproject.packages.extend(text.split_whitespace().map(str::to_owned));
        }
    }
    let name = metadata.name.as_deref().unwrap_or(folder);
    let files = installed(files, &pyproject, Some(&normalize_name(name).replace('-', "_")));
    Ok((metadata, files))
}

/// The files below `folder`, with paths that start there.
pub(super) fn descend(mut files: Vec<File>, folder: &str) -> Vec<File> {
    if folder.is_empty() {
        return files;
    }
    let folder = format!("{folder}/");
    files.retain(|file| file.path.starts_with(&folder));
    let prefix: Arc<str> =
        files.first().map(|file| format!("{}{folder}", file.prefix)).unwrap_or_default().into();
    for file in &mut files {
        file.path.drain(..folder.len());
        file.prefix = prefix.clone();
    }
    files
}

/// The packages and modules that building the project would ship. A plain folder has no `project` name.
fn installed(files: Vec<File>, pyproject: &Pyproject, project: Option<&str>) -> Vec<File> {
    let holds_python = |folder: &str| {
        let inside =
            || files.iter().filter_map(|file| file.path.strip_prefix(folder)?.strip_prefix('/'));
        inside().any(is_python) && !inside().any(is_init)
    };
    let flat = |name: &str| {
        files.iter().any(|file| file.path.eq_ignore_ascii_case(&format!("{name}/__init__.py")))
    };
    let usual: &[&str] =
        if project.is_some_and(flat) { &[] } else { &["src", "lib", "python", "Lib"] };
    let usual = usual.iter().copied().take(if project.is_some() { usual.len() } else { 1 });
    let root =
        pyproject.roots.iter().map(String::as_str).chain(usual).find(|folder| holds_python(folder));
    let root = root.unwrap_or_default().to_owned();
    let mut files = descend(files, &root);
    let shipped = top_levels(&files, &pyproject.packages, project.filter(|_| root.is_empty()));
    files.retain(|file| match file.path.split_once('/') {
        Some((folder, _)) => shipped.contains(folder),
        None => file.module_path().is_some_and(|module| shipped.contains(module)),
    });
    files
}

/// `flat_project` names the project when its scripts, tests and docs lie beside its packages.
fn top_levels(files: &[File], declared: &[String], flat_project: Option<&str>) -> BTreeSet<String> {
    let modules = || files.iter().filter_map(File::module_path);
    let all: BTreeSet<&str> = modules().filter_map(|path| path.split('/').next()).collect();
    let packages: BTreeSet<&str> =
        modules().filter_map(|path| path.strip_suffix("/__init__")).collect();
    let pick = |keep: &dyn Fn(&str) -> bool| {
        let names: BTreeSet<String> =
            all.iter().filter(|name| keep(name)).map(ToString::to_string).collect();
        (!names.is_empty()).then_some(names)
    };
    let Some(project) = flat_project else {
        let is_beside = |name: &str| {
            BESIDE_PACKAGE.contains(&name) && name != "utils" && !packages.contains(name)
        };
        return pick(&|name| !is_beside(name) && !PROJECT_SCRIPTS.contains(&name))
            .unwrap_or_default();
    };
    let ordinary = |name: &str| !BESIDE_PACKAGE.contains(&name) && !PROJECT_SCRIPTS.contains(&name);
    let named =
        |name: &str| name.eq_ignore_ascii_case(project) || project.split('_').next() == Some(name);
    pick(&|name| declared.iter().any(|package| package == name))
        .or_else(|| pick(&|name| named(name) || packages.contains(name) && ordinary(name)))
        .or_else(|| pick(&ordinary))
        .unwrap_or_default()
}

/// The folders that hold a project file and Python of their own. The root is `""`.
pub fn project_folders(paths: &[&str]) -> Vec<String> {
    let ordinary = |folder: &str| {
        !folder.split('/').any(|part| {
            BESIDE_PACKAGE.contains(&part) || part.starts_with('.') || is_info_folder(part)
        })
    };
    let packages: BTreeSet<&str> =
        paths.iter().filter_map(|path| path.strip_suffix("/__init__.py")).collect();
    let split = |path| str::rsplit_once(path, '/').unwrap_or(("", path));
    let folders: BTreeSet<&str> = paths
        .iter()
        .map(|path| split(path))
        .filter(|(folder, name)| is_project_file(name) && ordinary(folder))
        .filter(|(folder, name)| *name != "setup.py" || !packages.contains(folder))
        .map(|(folder, _)| folder)
        .collect();
    let mut owners = BTreeSet::new();
    for path in paths.iter().filter(|path| is_python(path)) {
        let (mut folder, name) = split(path);
        if !ordinary(folder) || PROJECT_SCRIPTS.contains(&name.trim_end_matches(".py")) {
            continue;
        }
        while !folder.is_empty() && !folders.contains(folder) {
            folder = split(folder).0;
        }
        owners.extend(folders.get(folder).copied());
    }
    owners.into_iter().map(str::to_owned).collect()
}

/// The one project among `candidates`, where a project at the root wins.
pub fn choose_project(candidates: &[String], cure: &str) -> Result<Option<String>> {
    match candidates {
        [] => Ok(None),
        [first, rest @ ..] if first.is_empty() || rest.is_empty() => Ok(Some(first.clone())),
        _ => bail!(
            "it holds several Python projects: {}; choose one and {cure}",
            candidates.join(", ")
        ),
    }
}
