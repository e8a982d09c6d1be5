//! `changelog check`

use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;

use super::arguments::{Check, Service};
use super::console::Console;

use crate::plan::{Observer, Plan, Request};
use crate::release::{Entry, Hidden, Release, findings, next_version};
use crate::render::Wording;
use crate::render::text::{counted, name_line, printable, series};
use crate::settings::Settings;

pub(super) fn run(
    arguments: &Check,
    mut settings: Settings,
    console: &Console,
) -> Result<ExitCode> {
    settings.check.strict |= arguments.strict;
    let request = Request {
        release: arguments.release.clone(),
        counts_hidden: settings.file.is_some(),
        ..arguments.inputs.request()
    };
    let plan = Plan::new(&request, &settings, console)?;
    let releases = super::releases(&plan, &request, &settings, console)?;
    super::ensure_all_parsed(&releases)?;
    if let Some(file) = &settings.file {
        report_settings(&file.path, &plan, &releases, arguments.annotate, console)?;
    }
    if let Some(folder) = plan.chosen_folder().filter(|folder| !folder.is_empty()) {
        console.notice(&format!("checking the project in {folder}"));
    }
    let mut outcome = ExitCode::SUCCESS;
    for release in &releases {
        let findings = findings(release, &settings.check);
        let name = release.heading.version.as_ref().map(ToString::to_string);
        if release.is_first() {
            console.warn("there is no earlier release to check against; if there should be, run `git fetch --tags`");
        }
        if findings.is_empty() {
            console.notice(&format!(
                "check passed for {}",
                name.as_deref().unwrap_or("the unreleased changes")
            ));
            continue;
        }
        let lines = findings.iter().map(|entry| finding(entry, release, arguments.annotate));
        console.print(&lines.collect::<String>())?;
        let problem = match name {
            Some(name) => {
                format!("version {name} does not announce {}", counted(findings.len(), "change"))
            }
            None => format!(
                "{}, and no new version in a tag, the project's files or --release",
                counted(findings.len(), "breaking change")
            ),
        };
        let next = next_version(release).unwrap_or_else(|| "a new major version".to_owned());
        console.fail(&format!(
            "{problem}; release it as {next}, or accept a known break under `check.accept` in changelog.yaml"
        ));
        outcome = ExitCode::from(super::GATE_FAILED);
    }
    Ok(outcome)
}

/// Settings can let any break pass, and the change under review may bring its own.
fn report_settings(
    file: &Path,
    plan: &Plan,
    releases: &[Release],
    service: Option<Service>,
    console: &Console,
) -> Result<()> {
    let name = super::files::from_here(file).display().to_string();
    let total =
        |count: fn(&Hidden) -> usize| releases.iter().map(|release| count(&release.hidden)).sum();
    let parts = [
        (total(|hidden| hidden.breaks), "breaking change"),
        (total(|hidden| hidden.others), "other change"),
        (total(|hidden| hidden.files), "changed file"),
    ];
    let parts: Vec<String> = parts
        .into_iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, noun)| counted(count, noun))
        .collect();
    let hidden = if parts.is_empty() { "nothing".to_owned() } else { series(&parts) };
    console.notice(&format!("the settings in {name} hid {hidden} from the gate"));
    if let Some(old) = plan.changed_since(file) {
        let warning = format!(
            "{name} has changed since {old}, and it decides what passes; review that change"
        );
        console.warn(&warning);
        if let Some(Service::Github) = service {
            console.print(&github_command("warning", &[("file", &name)], &warning))?;
        }
    }
    Ok(())
}

fn finding(entry: &Entry, release: &Release, service: Option<Service>) -> String {
    let message = Wording { is_sdk: release.is_sdk, full: false }.together(&[entry]);
    let title = format!("{} {}", entry.kind.row().id, entry.path);
    let file = entry.place.as_ref().map(|place| place.file.as_str());
    let line = entry.place.as_ref().map_or(1, |place| place.line).to_string();
    match (service, file) {
        (None, Some(file)) => {
            format!("{}: {message}\n", name_line(&format!("{file}:{line}: {title}")))
        }
        (None, None) => format!("{}: {message}\n", name_line(&title)),
        (Some(Service::Github), Some(file)) => {
            github_command("error", &[("file", file), ("line", &line), ("title", &title)], &message)
        }
        (Some(Service::Github), None) => github_command("error", &[("title", &title)], &message),
    }
}

fn github_command(level: &str, properties: &[(&str, &str)], message: &str) -> String {
    let data = |text: &str| printable(text).replace('\n', " ").replace('%', "%25");
    let property = |(key, value): &(&str, &str)| {
        format!("{key}={}", data(value).replace(':', "%3A").replace(',', "%2C"))
    };
    let properties: Vec<String> = properties.iter().map(property).collect();
    format!("::{level} {}::{}\n", properties.join(","), data(message))
}
