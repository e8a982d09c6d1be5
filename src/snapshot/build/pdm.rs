//! PDM's backend ships what its patterns include, or else each package of its package folder.

use super::declared::Declared;
use super::globs::Globs;
use super::table::Table;
use super::version::VersionSource;
use super::{Build, SourceTree};
use crate::snapshot::paths::{file_name, join};

pub(super) fn build(tree: &SourceTree, pyproject: Table) -> Build {
    let settings = pyproject.at("tool.pdm");
    // Its first backend read these from the table above.
    let setting = |key: &str| settings.at("build").at(key).or(settings.at(key));
    let (mut includes, mut excludes) =
        (setting("includes").owned_texts(), setting("excludes").texts());
    let has_src = if includes.is_empty() {
        tree.is_folder("src")
    } else {
        includes.iter().any(|pattern| pattern.split('/').next() == Some("src"))
    };
    let root = setting("package-dir").text().unwrap_or(if has_src { "src" } else { "" });
    let root = join("", root).unwrap_or_default();
    if includes.is_empty() {
        includes = default_includes(tree, &root);
    }
    let only_in_sdist = setting("source-includes").texts();
    excludes.extend(if only_in_sdist.is_empty() { vec!["tests"] } else { only_in_sdist });

    let (included, excluded) = (Globs::of_paths(&includes), Globs::of_paths(&excludes));
    // A file that a pattern names itself stays, unless one as exact excludes it.
    let is_shipped = |path: &str| {
        let is_exact = includes.iter().any(|pattern| pattern == path) && !excludes.contains(&path);
        is_exact
            || included.matches(path) && !excluded.matches(path)
            || included.covers(path) && !excluded.covers(path)
    };
    let prefix = format!("{root}/");
    let files = tree.below("").filter(|(path, _)| is_shipped(path));
    let files: Vec<_> = files
        .map(|(path, file)| file.at(path.strip_prefix(&prefix).unwrap_or(path).to_owned()))
        .collect();

    let scripts = setting("wheel-data").at("scripts").items();
    let scripts = Globs::of_paths(scripts.filter_map(|item| item.at("path").or(item).text()));
    let scripts = tree.below("").filter(|(path, _)| scripts.covers(path));
    let scripts = scripts.map(|(path, _)| file_name(path).to_owned()).collect();
    let declared = Declared::with(version(settings.at("version")), scripts);
    Build { declared, shipped: (!files.is_empty()).then_some(files) }
}

fn default_includes(tree: &SourceTree, root: &str) -> Vec<String> {
    let packages = tree.below(root).filter_map(|(path, _)| {
        let (folder, name) = path.split_once('/')?;
        (name == "__init__.py" || name == "__init__.pyi" && folder.ends_with("-stubs"))
            .then_some(folder)
    });
    let packages: Vec<&str> = packages.collect();
    let names = if packages.is_empty() { vec!["*.py"] } else { packages };
    names.into_iter().filter_map(|name| join(root, name)).collect()
}

fn version(settings: Table) -> VersionSource {
    match (settings.at("source").text(), settings.at("path").or(settings.at("from")).text()) {
        (_, Some(file)) => {
            VersionSource::Variable { file: file.to_owned(), name: "__version__".into() }
        }
        (Some("call"), _) => VersionSource::Package,
        _ => VersionSource::Tags,
    }
}
