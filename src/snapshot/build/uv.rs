//! uv's backend ships the named modules of one folder, less what its patterns exclude.

use super::declared::Declared;
use super::globs::Globs;
use super::table::Table;
use super::version::VersionSource;
use super::{Build, SourceTree, module_name};

pub(super) fn build(tree: &SourceTree, pyproject: Table, name: Option<&str>) -> Build {
    let settings = pyproject.at("tool.uv.build-backend");
    let root = settings.at("module-root").text().unwrap_or("src");
    let mut modules = settings.at("module-name").owned_texts();
    if modules.is_empty() && settings.at("namespace").is_true() {
        modules.push(String::new());
    } else if modules.is_empty() {
        modules.extend(name.map(|name| match name.strip_suffix("-stubs") {
            Some(stem) => format!("{}-stubs", module_name(stem)),
            None => module_name(name),
        }));
    }
    let patterns = ["source-exclude", "wheel-exclude"].map(|key| settings.at(key).texts()).concat();
    let excluded = Globs::of_paths(patterns.iter().map(|pattern| {
        pattern.strip_prefix('/').map_or_else(|| format!("**/{pattern}"), str::to_owned)
    }));
    let files = modules.iter().flat_map(|module| {
        let folder = module.replace('.', "/");
        tree.ship(&format!("./{root}/{folder}"), &folder, |path, _| !excluded.covers(path))
    });
    let mut files: Vec<_> = files.collect();
    let found_modules = !files.is_empty();
    for folder in ["data.purelib", "data.platlib"].iter().filter_map(|key| settings.at(key).text())
    {
        files.extend(tree.ship(folder, "", |_, _| true));
    }
    let scripts = settings.at("data.scripts").text().map(|folder| tree.names_in(folder));
    let declared = Declared::with(VersionSource::Tags, scripts.unwrap_or_default());
    Build { declared, shipped: found_modules.then_some(files) }
}
