//! `changelog check`

use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;

use super::arguments::{Check, Service};
use super::console::Console;
use crate::change::{Category, Status, Use};
use crate::plan::{Observer, Plan, Request};
use crate::release::{Entry, Gate, Hidden, Release};
use crate::render::findings::{self, ACCEPT, Style};
use crate::settings::Settings;
use crate::text::{capped_series, counted, tally};

const MOST_NAMED: usize = 10;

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
        let failures = gate.findings(release);
        warn_of_typing(&gate.warnings(release), release, arguments.annotate, console)?;
        let name = release.heading.version.as_ref().map(ToString::to_string);
        if release.is_first() {
            console.warn("there is no earlier release to check against; if there should be, run `git fetch --tags`");
        }
        if failures.is_empty() {
            note_excused(&gate.excused(release), console);
            console.notice(&format!(
                "check passed for {}",
                name.as_deref().unwrap_or(super::UNRELEASED)
            ));
            continue;
        }
        let style = style_of_errors(arguments.annotate);
        let lines = failures.iter().map(|entry| findings::change(entry, release, style));
        console.print(&lines.collect::<String>())?;
        for path in gate.unmatched_paths(release) {
            console.warn(&format!(
                "`check.accept` has {path}, which is the path of no break; copy it as it is printed"
            ));
        }
        let noun = if failures.iter().all(|entry| entry.is_breaking()) {
            "breaking change"
        } else {
            "change"
        };
        let problem = match name {
            Some(name) => {
                format!("version {name} does not announce {}", counted(failures.len(), noun))
            }
            None => format!(
                "{}, and no new version in a tag, the project's files or --release",
                counted(failures.len(), noun)
            ),
        };
        console.fail(&format!("{problem}; {}", findings::cure(release, &settings, super::today())));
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
    let line =
        |(entry, place): &(&Entry, &Use), style| findings::usage(entry, place, release, style);
    let warned = passing.iter().filter(|(entry, place)| {
        place.status != Status::Guarded
            && (entry.category <= Category::Deprecated || entry.acts_on_stacks())
    });
    for place in warned {
        console.warn(line(place, Style::Plain).trim_end());
        if service.is_some() {
            console.print(&line(place, Style::GithubWarning))?;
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
    console.print(
        &failing.iter().map(|place| line(place, style_of_errors(service))).collect::<String>(),
    )?;
    let verb = if failing.len() == 1 { "breaks" } else { "break" };
    console
        .fail(&format!("{} {verb}; change that code, or {ACCEPT}", counted(failing.len(), "use")));
    Ok(ExitCode::from(super::GATE_FAILED))
}

fn note_excused(breaks: &[&Entry], console: &Console) {
    if !breaks.is_empty() {
        let paths =
            capped_series(breaks.iter().map(|entry| entry.path.to_string()).collect(), MOST_NAMED);
        console.notice(&format!(
            "`versioning` lets these breaks pass, as deprecated or announced: {paths}"
        ));
    }
}

fn warn_of_typing(
    breaks: &[&Entry],
    release: &Release,
    service: Option<Service>,
    console: &Console,
) -> Result<()> {
    if breaks.is_empty() {
        return Ok(());
    }
    let named = || breaks.iter().take(MOST_NAMED);
    let lines: String =
        named().map(|entry| findings::change(entry, release, Style::Plain)).collect();
    let count = counted(breaks.len(), "change");
    console.warn(&format!("{count} may fail users' type checkers; `check: {{breaks: [runtime, typing]}}` makes that fail the gate\n{}", lines.trim_end()));
    if service.is_some() {
        console.print(
            &named()
                .map(|entry| findings::change(entry, release, Style::GithubWarning))
                .collect::<String>(),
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
            console.print(&findings::github_command("warning", &[("file", &name)], &warning))?;
        }
    }
    Ok(())
}

fn style_of_errors(service: Option<Service>) -> Style {
    service.map_or(Style::Plain, |Service::Github| Style::GithubError)
}
