//! `changelog check`

use std::process::ExitCode;

use anyhow::Result;

use super::arguments::{Check, Service};
use super::console::Console;
use crate::diff::Change;
use crate::plan::{Observer, Request};
use crate::release::{Release, findings, next_version};
use crate::render::Wording;
use crate::render::text::{counted, name_line, printable};
use crate::settings::Settings;

pub(super) fn run(
    arguments: &Check,
    mut settings: Settings,
    console: &Console,
) -> Result<ExitCode> {
    settings.check.strict |= arguments.strict;
    let request = Request { release: arguments.release.clone(), ..arguments.inputs.request() };
    let releases = super::releases(&request, &settings, console)?;
    super::ensure_all_parsed(&releases)?;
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
        let lines = findings.iter().map(|change| finding(change, release, arguments.annotate));
        console.print(&lines.collect::<String>())?;
        let problem = match name {
            Some(name) => {
                format!("version {name} does not announce {}", counted(findings.len(), "change"))
            }
            None => format!(
                "{}, and no new version in a tag, pyproject.toml or --release",
                counted(findings.len(), "breaking change")
            ),
        };
        let next = next_version(release, &settings.check)
            .unwrap_or_else(|| "a new major version".to_owned());
        console.fail(&format!(
            "{problem}; release it as {next}, or accept a known break under `check.accept` in changelog.yaml"
        ));
        outcome = ExitCode::from(super::GATE_FAILED);
    }
    Ok(outcome)
}

fn finding(change: &Change, release: &Release, service: Option<Service>) -> String {
    let message = Wording { is_sdk: release.is_sdk, full: false }.sentence(&[change]);
    let one_line = |text: &str| printable(text).replace('\n', " ");
    let (title, line) = (
        one_line(&format!("{} {}", change.kind.row().id, change.path)),
        change.details.line.unwrap_or(1),
    );
    match (service, change.details.file.as_deref().map(one_line)) {
        (None, Some(file)) => format!("{}:{line}: {title}: {message}\n", name_line(&file)),
        (None, None) => format!("{title}: {message}\n"),
        (Some(Service::Github), file) => {
            let data = |text: &str| text.replace('%', "%25");
            let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
            let place = file
                .map(|file| format!("file={},line={line},", property(&file)))
                .unwrap_or_default();
            format!("::error {place}title={}::{}\n", property(&title), data(&message))
        }
    }
}
