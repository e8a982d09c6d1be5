//! The layout of a wheel: its metadata folder, its data folder and what it installs.

use anyhow::Result;

use super::{File, Limits, Metadata, entry_points};

pub(super) fn is_info_folder(name: &str) -> bool {
    name.ends_with(".dist-info") || name.ends_with(".egg-info")
}

pub(super) fn in_info_folder(path: &str, name: &str) -> bool {
    path.split_once('/').is_some_and(|(folder, rest)| rest == name && is_info_folder(folder))
}

pub(super) fn read(files: &[File], limits: &Limits) -> Result<(Metadata, Vec<File>)> {
    let info = |name: &str| {
        let file = files.iter().find(|file| in_info_folder(&file.path, name));
        file.map_or(Ok(String::new()), |file| file.read_text(limits))
    };
    let (mut installed, mut scripts) = (Vec::with_capacity(files.len()), Vec::new());
    for file in files {
        match file.path.split_once('/') {
            Some((folder, rest)) if folder.ends_with(".data") => match rest.split_once('/') {
                Some(("purelib" | "platlib", path)) => {
                    installed.push(File::new(path.to_owned(), file.content.clone()));
                }
                Some(("scripts", name)) => scripts.push(name.trim_end_matches(".exe").to_owned()),
                _ => {}
            },
            Some((folder, _)) if is_info_folder(folder) => {}
            _ => installed.push(file.clone()),
        }
    }
    let mut metadata = Metadata::from_headers(&info("METADATA")?, true)?;
    metadata.set_entry_points(entry_points::parse(&info("entry_points.txt")?), Some(scripts));
    Ok((metadata, installed))
}
