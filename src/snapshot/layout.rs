//! Tells a wheel, a project, a package and a folder of packages apart, and picks what each installs.

use anyhow::Result;

use super::build::{self, Built, SourceTree};
use super::paths::{self, file_name};
use super::projects::{choose_project, is_project_file, project_folders};
use super::{File, Limits, Metadata, wheel};

/// Where the project is among the files of an input.
#[derive(Clone, Copy, Default)]
pub(super) struct Place<'p> {
    /// From the input's root, which is `""`.
    pub folder: &'p str,
    /// What the input's root is called.
    pub root_name: &'p str,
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

/// `files` are sorted by path, and so are those of the result.
pub(super) fn select(files: &[File], place: Place, limits: &Limits) -> Result<Built> {
    let tree = SourceTree::new(files, place.folder, limits);
    let name = if place.folder.is_empty() { place.root_name } else { file_name(place.folder) };
    let has = |names: &[&str]| names.iter().any(|name| tree.file(name).is_some());
    let is_project = has(&["pyproject.toml", "setup.cfg", "PKG-INFO"]);
    let is_wheel = || {
        place.folder.is_empty()
            && files.iter().any(|file| wheel::in_info_folder(&file.path, "METADATA"))
    };
    let plain = |files| Built { metadata: Metadata::default(), files, fault: None };

    let mut built = if !is_project && is_wheel() {
        let (metadata, files) = wheel::read(files, limits)?;
        Built { metadata, files, fault: None }
    } else if is_project || has(&["setup.py"]) {
        let mut built = build::project(&tree, name)?;
        without_repeats(&mut built.files);
        built
    } else if has(&["__init__.py", "__init__.pyi"]) {
        plain(package(&tree, name, place))
    } else if let Some(inner) = inner_project(files, place.folder)? {
        return select(files, Place { folder: &inner, ..place }, limits);
    } else {
        plain(build::packages_in_folder(&tree))
    };
    let is_hidden =
        |path: &str| path.ends_with(".pyc") || path.split('/').any(|part| part.starts_with('.'));
    built.files.retain(|file| !is_hidden(&file.path));
    paths::sort(&mut built.files);
    Ok(built)
}

/// Where several of a backend's rules ship one path, the last wins.
fn without_repeats(files: &mut Vec<File>) {
    files.reverse();
    paths::sort(files);
    files.dedup_by(|later, first| later.path == first.path);
}

fn package(tree: &SourceTree, name: &str, place: Place) -> Vec<File> {
    let name = name.replace(|letter: char| !letter.is_alphanumeric(), "_");
    let files = tree.below("").map(|(path, file)| {
        let mut file = file.at(format!("{name}/{path}"));
        // Seen from the package itself, a file is better known by its whole path.
        file.location.take_if(|_| place.folder.is_empty());
        file
    });
    files.collect()
}

fn inner_project(files: &[File], folder: &str) -> Result<Option<String>> {
    let mut inside = project_folders(files);
    inside.retain(|inner| inner != folder && paths::is_within(inner, folder));
    choose_project(&inside, "pass that folder instead")
}
