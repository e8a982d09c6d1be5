//! `changelog check`

use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;

use super::arguments::{Check, Service};
use super::console::Console;
use crate::change::{Category, Status, Use};
use crate::plan::{Observer, Plan, Request};
use crate::release::{Entry, Gate, Hidden, Release};
use crate::render::Wording;
use crate::render::text::{code, name_line, printable};
use crate::settings::{Settings, Versioning};
use crate::text::{counted, tally};
use crate::version::Bump;

pub(super) fn run(
    arguments: &Check,
    mut settings: Settings,
    console: &Console,
) -> Result<ExitCode> {
    settings.check.strict |= arguments.strict;
    let request = Request {
        release: arguments.release.clone(),
        used_by: arguments.used_by.clone(),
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
    if let Some(release) = releases.iter().find(|release| release.readers.is_some()) {
        return check_uses(release, Gate::new(&settings), arguments.annotate, console);
    }
    let mut outcome = ExitCode::SUCCESS;
    for release in &releases {
        let gate = Gate::new(&settings);
        let findings = gate.findings(release);
        warn_of_typing(&gate.warnings(release), release, arguments.annotate, console)?;
        let name = release.heading.version.as_ref().map(ToString::to_string);
        if release.is_first() {
            console.warn("there is no earlier release to check against; if there should be, run `git fetch --tags`");
        }
        if findings.is_empty() {
            console.notice(&format!(
                "check passed for {}",
                name.as_deref().unwrap_or(super::UNRELEASED)
            ));
            continue;
        }
        let lines =
            findings.iter().map(|entry| finding(entry, release, arguments.annotate, "error"));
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
        console.fail(&format!("{problem}; {}", cure(release, &settings)));
        outcome = ExitCode::from(super::GATE_FAILED);
    }
    Ok(outcome)
}

/// Prints each use that breaks, and warns of the others.
fn check_uses(
    release: &Release,
    gate: Gate,
    service: Option<Service>,
    console: &Console,
) -> Result<ExitCode> {
    let uses =
        release.entries.iter().flat_map(|entry| entry.uses.iter().map(move |place| (entry, place)));
    let (failing, passing): (Vec<_>, Vec<_>) =
        uses.partition(|(entry, place)| gate.fails_on(entry, place.status));
    let has_several = release.readers.as_ref().is_some_and(|readers| readers.clients.len() > 1);
    let line = |(entry, place): &(&Entry, &Use), service, level| {
        let client =
            if has_several { format!(" In {}.", code(&place.client)) } else { String::new() };
        let remark = match place.status {
            Status::Certain => "",
            Status::Typing => " Only a type checker reads this use.",
            Status::Possible => " This use is possible, not certain.",
            Status::Guarded => " This use is guarded.",
        };
        let message = Wording::new(release, false).together(&[entry]) + remark + &client;
        located(entry, Some((&place.file, place.line)), &message, service, level)
    };
    let warned = passing.iter().filter(|(entry, place)| {
        place.status != Status::Guarded
            && (entry.category <= Category::Deprecated || entry.acts_on_stacks())
    });
    for place in warned {
        console.warn(line(place, None, "warning").trim_end());
        if service.is_some() {
            console.print(&line(place, service, "warning"))?;
        }
    }
    if failing.is_empty() {
        let guarded = passing.iter().filter(|(_, place)| place.status == Status::Guarded).count();
        console.notice(&match guarded {
            0 => "check passed: no use breaks".to_owned(),
            _ => format!("check passed, with {} that `gen` lists", counted(guarded, "guarded use")),
        });
        return Ok(ExitCode::SUCCESS);
    }
    console
        .print(&failing.iter().map(|place| line(place, service, "error")).collect::<String>())?;
    let verb = if failing.len() == 1 { "breaks" } else { "break" };
    console.fail(&format!(
        "{} {verb}; change that code, or accept a known break under `check.accept` in changelog.yaml",
        counted(failing.len(), "use")
    ));
    Ok(ExitCode::from(super::GATE_FAILED))
}

fn cure(release: &Release, settings: &Settings) -> String {
    let gate = Gate::new(settings);
    let accept = "accept a known break under `check.accept` in changelog.yaml";
    let next = gate
        .next_version(release, super::today())
        .unwrap_or_else(|| "a new major version".to_owned());
    let announce =
        "deprecate it for a release first, name it in a commit, a fragment or the changelog";
    let cure = match settings.versioning {
        Versioning::Semver => format!("release it as {next}, or {accept}"),
        Versioning::Calver if release.bump == Bump::Major => format!("{announce}, or {accept}"),
        Versioning::Deprecation if release.bump == Bump::Major => {
            format!("release it as {next}, {announce}, or {accept}")
        }
        _ => format!("release it in a step that is no patch, or {accept}"),
    };
    match gate.alternative(release) {
        Some(Versioning::Calver) => format!(
            "{cure}. These breaks were deprecated or announced, so they pass under `versioning: calver`"
        ),
        Some(_) => format!(
            "{cure}. These breaks were deprecated or announced, so they pass under `versioning: deprecation`"
        ),
        None => cure,
    }
}

fn warn_of_typing(
    breaks: &[&Entry],
    release: &Release,
    service: Option<Service>,
    console: &Console,
) -> Result<()> {
    const MOST_NAMED: usize = 10;
    if breaks.is_empty() {
        return Ok(());
    }
    let named = || breaks.iter().take(MOST_NAMED);
    let lines: String = named().map(|entry| finding(entry, release, None, "warning")).collect();
    let count = counted(breaks.len(), "change");
    console.warn(&format!("{count} may fail users' type checkers; `check: {{breaks: [runtime, typing]}}` makes that fail the gate\n{}", lines.trim_end()));
    if service.is_some() {
        console.print(
            &named().map(|entry| finding(entry, release, service, "warning")).collect::<String>(),
        )?;
    }
    Ok(())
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
    let hidden = tally(&parts).unwrap_or_else(|| "nothing".to_owned());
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

fn finding(entry: &Entry, release: &Release, service: Option<Service>, level: &str) -> String {
    let message = Wording::new(release, false).together(&[entry]);
    let place = entry.place.as_ref().map(|place| (place.file.as_str(), place.line));
    located(entry, place, &message, service, level)
}

fn located(
    entry: &Entry,
    place: Option<(&str, u32)>,
    message: &str,
    service: Option<Service>,
    level: &str,
) -> String {
    let title = format!("{} {}", entry.kind.row().id, entry.path);
    let (file, line) = (place.map(|(file, _)| file), place.map_or(1, |(_, line)| line).to_string());
    match (service, file) {
        (None, Some(file)) => {
            format!("{}: {message}\n", name_line(&format!("{file}:{line}: {title}")))
        }
        (None, None) => format!("{}: {message}\n", name_line(&title)),
        (Some(Service::Github), Some(file)) => {
            github_command(level, &[("file", file), ("line", &line), ("title", &title)], message)
        }
        (Some(Service::Github), None) => github_command(level, &[("title", &title)], message),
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
