//! `changelog gen`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};

use super::arguments::{Format, Gen};
use super::console::Console;
use super::files;
use crate::document::{self, Entry};
use crate::plan::{Observer, Plan, Request};
use crate::release::Release;
use crate::render::{DiffStyle, Renderer, Template, file_diff};
use crate::settings::Settings;

pub(super) fn run(arguments: &Gen, settings: &Settings, console: &Console) -> Result<ExitCode> {
    let format = arguments.format();
    let is_for_markdown =
        arguments.write.is_some() || arguments.template.is_some() || arguments.max_bytes.is_some();
    ensure!(
        format == Format::Markdown || !is_for_markdown,
        "--write, --template and --max-bytes are for Markdown; drop them or --format"
    );
    let template = match &arguments.template {
        Some(name) => Template::load(name, Path::new(""))?,
        None => Template::load(&settings.template, &settings.folder)?,
    };
    let today = || arguments.release.as_ref().map(|_| jiff::ZonedDateTime::now().date());
    let date = arguments.date.or_else(today).map(|date| date.to_string());
    let request = Request {
        all: arguments.all,
        release: arguments.release.clone(),
        date,
        ..arguments.inputs.request()
    };
    let plan = Plan::new(&request, settings, console)?;
    let mut releases = plan.describe(&request, settings, console)?;
    for file in releases.iter().flat_map(|release| &release.unparsed) {
        console
            .warn(&format!("the API changes of a file that cannot be parsed are unknown: {file}"));
    }
    for release in releases.iter().filter(|release| release.heading.previous.is_some()) {
        let name = release
            .heading
            .version
            .as_ref()
            .map_or("the unreleased changes", |version| version.as_str());
        console.notice(&format!("suggested bump for {name}: {}", release.bump.name()));
    }
    let renderer = Renderer { settings, full: arguments.full, max_bytes: arguments.max_bytes };
    if let Some(file) = &arguments.write {
        let file = file.clone().unwrap_or_else(|| default_changelog(&plan));
        let mut entries = Vec::new();
        for release in &mut releases {
            let notes = renderer.markdown(std::slice::from_mut(release), &template)?;
            entries.push(entry(release, notes, arguments));
        }
        return write(&file, &entries, arguments.dry_run, console).map(|()| ExitCode::SUCCESS);
    }
    let text = match format {
        Format::Markdown => renderer.markdown(&mut releases, &template)?,
        Format::Json => renderer.json(&mut releases)?,
        Format::Html => renderer.html(&releases)?,
    };
    match arguments.output.as_ref().filter(|file| file.as_os_str() != "-") {
        Some(file) => files::replace(file, &text)?,
        None => _ = console.print(&text)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn entry(release: &Release, notes: String, arguments: &Gen) -> Entry {
    let heading = &release.heading;
    Entry {
        version: heading.version.clone(),
        date: heading.date.clone(),
        notes,
        releases_unreleased: arguments.release.is_some(),
    }
}

/// The first changelog that exists in the folders where this project would keep one, or else a new one.
fn default_changelog(plan: &Plan) -> PathBuf {
    let candidates: Vec<PathBuf> =
        plan.homes().iter().map(|folder| folder.join("CHANGELOG.md")).collect();
    let file = candidates
        .iter()
        .find(|file| file.exists())
        .or(candidates.last())
        .cloned()
        .unwrap_or_else(|| "CHANGELOG.md".into());
    let here = std::env::current_dir().and_then(std::fs::canonicalize).unwrap_or_default();
    file.strip_prefix(here).unwrap_or(&file).to_owned()
}

fn write(file: &Path, entries: &[Entry], dry_run: bool, console: &Console) -> Result<()> {
    let name = file.display().to_string();
    ensure!(
        !name.ends_with(".rst"),
        "{name} is reStructuredText, and --write edits Markdown; name another file"
    );
    let before = match std::fs::read_to_string(file) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => String::new(),
        read => read.with_context(|| {
            format!("cannot read {name}; it must be a readable file, saved as UTF-8")
        })?,
    };
    let after = document::update(&before, entries)
        .with_context(|| format!("cannot update {name}, which is unchanged"))?;
    if after == before {
        console.notice(&format!("{name} is up to date"));
    } else if dry_run {
        let style = DiffStyle { colored: Console::is_colored(), hide_cosmetic: None };
        console.print(&file_diff(&name, [&before, &after], style).replacen('\n', "", 1))?;
    } else {
        files::replace(file, &after)?;
        console.notice(&format!("updated {name}"));
    }
    Ok(())
}
