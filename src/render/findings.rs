//! Words what the gate found: as plain lines, or as GitHub's annotations.

use super::Wording;
use super::text::{code, name_line, printable};
use crate::change::{Status, Use};
use crate::release::{Entry, Gate, Release};
use crate::settings::{Settings, Versioning};
use crate::version::Bump;

pub const ACCEPT: &str = "accept a known break under `check.accept` in changelog.yaml";

#[derive(Clone, Copy)]
pub enum Style {
    Plain,
    GithubError,
    GithubWarning,
}

/// A change, at the line that makes it.
pub fn change(entry: &Entry, release: &Release, style: Style) -> String {
    let message = Wording::new(release, false).together(&[entry]);
    let place = entry.place.as_ref().map(|place| (place.file.as_str(), place.line));
    located(entry, place, &message, style)
}

/// A change, at a client's line that meets it.
pub fn usage(entry: &Entry, place: &Use, release: &Release, style: Style) -> String {
    let has_several = release.readers.as_ref().is_some_and(|readers| readers.clients.len() > 1);
    let client = if has_several { format!(" In {}.", code(&place.client)) } else { String::new() };
    let remark = match place.status {
        Status::Certain => "",
        Status::Typing => " Only a type checker reads this use.",
        Status::Possible => " This use is possible, not certain.",
        Status::Guarded => " This use is guarded.",
    };
    let message = Wording::new(release, false).together(&[entry]) + remark + &client;
    located(entry, Some((&place.file, place.line)), &message, style)
}

/// What would make a release pass the gate.
pub fn cure(release: &Release, settings: &Settings, today: jiff::civil::Date) -> String {
    const ANNOUNCE: &str =
        "deprecate it for a release first, name it in a commit, a fragment or the changelog";
    let gate = Gate::new(settings);
    let next =
        gate.next_version(release, today).unwrap_or_else(|| "a new major version".to_owned());
    let cure = match settings.versioning {
        Versioning::Semver => format!("release it as {next}, or {ACCEPT}"),
        Versioning::Calver if release.bump == Bump::Major => format!("{ANNOUNCE}, or {ACCEPT}"),
        Versioning::Deprecation if release.bump == Bump::Major => {
            format!("release it as {next}, {ANNOUNCE}, or {ACCEPT}")
        }
        _ => format!("release it in a step that is no patch, or {ACCEPT}"),
    };
    let versioning = match gate.alternative(release) {
        Some(Versioning::Calver) => "calver",
        Some(_) => "deprecation",
        None => return cure,
    };
    format!(
        "{cure}. These breaks were deprecated or announced, so they pass under `versioning: {versioning}`"
    )
}

fn located(entry: &Entry, place: Option<(&str, u32)>, message: &str, style: Style) -> String {
    let title = format!("{} {}", entry.kind.row().id, entry.path);
    let level = match style {
        Style::GithubError => "error",
        Style::GithubWarning => "warning",
        Style::Plain => {
            let start = place.map(|(file, line)| format!("{file}:{line}: ")).unwrap_or_default();
            return format!("{}: {message}\n", name_line(&(start + &title)));
        }
    };
    match place {
        Some((file, line)) => github_command(
            level,
            &[("file", file), ("line", &line.to_string()), ("title", &title)],
            message,
        ),
        None => github_command(level, &[("title", &title)], message),
    }
}

pub fn github_command(level: &str, properties: &[(&str, &str)], message: &str) -> String {
    let data = |text: &str| printable(text).replace('\n', " ").replace('%', "%25");
    let property = |(key, value): &(&str, &str)| {
        format!("{key}={}", data(value).replace(':', "%3A").replace(',', "%2C"))
    };
    let properties: Vec<String> = properties.iter().map(property).collect();
    format!("::{level} {}::{}\n", properties.join(","), data(message))
}
