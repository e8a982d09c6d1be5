//! `changelog gen`

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, ensure};

use super::arguments::{Format, Gen};
use super::console::Console;
use super::write;
use crate::plan::{Observer, Plan, Request};
use crate::release::{Gate, Release};
use crate::render::{Renderer, Template};
use crate::settings::Settings;

pub(super) fn run(arguments: &Gen, settings: &Settings, console: &Console) -> Result<ExitCode> {
    let format = arguments.format();
    let is_for_markdown =
        arguments.write.is_some() || arguments.template.is_some() || arguments.max_bytes.is_some();
    ensure!(
        format == Format::Markdown || !is_for_markdown,
        "--write, --template and --max-bytes are for Markdown; drop them or --format"
    );
    let template = template(arguments, settings)?;
    let today = || arguments.release.as_ref().map(|_| super::today());
    let date = arguments.date.or_else(today).map(|date| date.to_string());
    let request = Request {
        all: arguments.all,
        used_by: arguments.used_by.clone(),
        release: arguments.release.clone(),
        date,
        ..arguments.inputs.request()
    };
    let plan = Plan::new(&request, settings, console)?;
    let changelog = arguments
        .write
        .clone()
        .map(|named| named.map_or_else(|| write::default_changelog(&plan), Ok));
    let changelog = changelog.transpose()?;
    let mut releases = super::releases(&plan, &request, settings, console)?;
    for file in releases.iter().flat_map(|release| &release.unparsed) {
        console.warn(&format!(
            "a file cannot be parsed or compared, so its changes or uses are unknown: {file}"
        ));
    }
    for release in releases
        .iter()
        .filter(|release| release.heading.previous.is_some() && release.readers.is_none())
    {
        let name =
            release.heading.version.as_ref().map_or(super::UNRELEASED, |version| version.as_str());
        console.notice(&format!("suggested bump for {name}: {}", release.bump.name()));
    }
    if let (Some(version), Some(newest)) = (&arguments.release, releases.first())
        && newest.readers.is_none()
        && !Gate::new(settings).findings(newest).is_empty()
    {
        console.warn(&format!("{version} does not announce these changes, so `changelog check` would fail; `changelog bump` prints a version that does"));
    }
    let renderer = Renderer { settings, full: arguments.full, max_bytes: arguments.max_bytes };
    if let Some(file) = changelog {
        let render =
            |release: &Release| renderer.markdown(std::slice::from_ref(release), &template);
        return write::sections(&file, &mut releases, render, arguments, console)
            .map(|()| ExitCode::SUCCESS);
    }
    let text = match format {
        Format::Markdown => renderer.markdown(&releases, &template)?,
        Format::Json => renderer.json(&releases)?,
        Format::Html => renderer.html(&releases)?,
    };
    match arguments.output.as_ref().filter(|file| file.as_os_str() != "-") {
        Some(file) => write::whole_file(file, &text, &plan, arguments.force)?,
        None => _ = console.print(&text)?,
    }
    // The process ends here, and freeing a large release fact by fact would take a twentieth of its time.
    std::mem::forget(releases);
    Ok(ExitCode::SUCCESS)
}

fn template(arguments: &Gen, settings: &Settings) -> Result<Template> {
    if let Some(built_in) =
        Template::built_in(arguments.template.as_ref().unwrap_or(&settings.template))
    {
        return built_in;
    }
    match &arguments.template {
        Some(file) => Template::read(Path::new(file)),
        None => Template::read(&settings.template_file()?),
    }
}
