//! maturin ships the Python package around a Rust module, or that module's stub.

use anyhow::Result;

use super::declared::Declared;
use super::globs::Globs;
use super::table::Table;
use super::version::VersionSource;
use super::{Build, SourceTree};

pub(super) fn build(tree: &SourceTree, pyproject: Table, name: Option<&str>) -> Result<Build> {
    let settings = pyproject.at("tool.maturin");
    let manifest = tree.toml(settings.at("manifest-path").text().unwrap_or("Cargo.toml"))?;
    let cargo = Table::of(manifest.as_ref());
    let module = settings.at("module-name").or(cargo.at("lib.name")).text();
    let module = module.or(name).or(cargo.at("package.name").text()).unwrap_or_default();
    let package = module.split('.').next().unwrap_or_default().replace('-', "_");
    let usual_root = if tree.is_package(&format!("src/{package}")) { "src" } else { "" };
    let root = settings.at("python-source").text().unwrap_or(usual_root);

    let for_wheels = settings.at("exclude").items().filter(|pattern| {
        let formats = pattern.at("format").texts();
        formats.is_empty() || formats.contains(&"wheel")
    });
    let excluded =
        Globs::of_paths(for_wheels.filter_map(|pattern| pattern.at("path").or(pattern).text()));
    let packages = settings.at("python-packages").texts().into_iter().chain([package.as_str()]);
    let files = packages.filter(|folder| !folder.is_empty()).flat_map(|folder| {
        tree.ship(&format!("./{root}/{folder}"), folder, |path, file| {
            !file.is_ignored && !excluded.covers(path)
        })
    });
    let mut files: Vec<_> = files.collect();
    if files.is_empty() {
        files =
            tree.ship(&format!("{package}.pyi"), &format!("{package}/__init__.pyi"), |_, _| true);
    }
    let version = cargo.at("package.version");
    let version = version.text().or(cargo.at("workspace.package.version").text());
    // Cargo decides which programs the wheel has, so its script files are unknown.
    let declared = Declared {
        version: version.map_or(VersionSource::Tags, |text| VersionSource::Given(text.to_owned())),
        script_files: (settings.at("bindings").text() != Some("bin")).then(Vec::new),
        ..Declared::default()
    };
    Ok(Build { declared, shipped: (!files.is_empty()).then_some(files) })
}
