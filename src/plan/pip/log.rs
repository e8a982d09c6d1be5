//! Reads what pip said: the files that it saw, and why it failed.

use std::sync::LazyLock;

use anyhow::{Result, anyhow, bail};
use regex::Regex;

use crate::redact::without_credentials;
use crate::snapshot::normalize_name;
use crate::text;
use crate::version::Version;

const ARCHIVES: &[&str] = &[".whl", ".tar.gz", ".zip", ".tar.bz2"];
const UNREACHABLE: &[&str] = &[
    "NewConnectionError",
    "ConnectTimeoutError",
    "ProxyError",
    "SSLError",
    "ReadTimeoutError",
    "Connection refused",
    "NameResolutionError",
];
static STATUS: LazyLock<Regex> = LazyLock::new(|| {
    text::pattern(r"([45][0-9]{2}) (?:Client Error|Server Error|error responses)")
});

pub(super) struct Log {
    pub succeeded: bool,
    code: Option<i32>,
    /// What it printed.
    output: String,
    /// That, and its log file.
    all: String,
}

pub(super) struct PublishedFile {
    pub name: String,
    pub version: Version,
    pub is_yanked: bool,
}

impl Log {
    pub(super) fn new(code: Option<i32>, output: String, details: &str) -> Self {
        Self { succeeded: code == Some(0), code, all: format!("{output}\n{details}"), output }
    }

    pub(super) fn found_no_match(&self) -> bool {
        self.all.contains("No matching distribution")
    }

    pub(super) fn installable_versions(&self) -> impl Iterator<Item = Version> {
        let listed = self.all.lines().find_map(|line| line.split_once("Available versions: "));
        listed.into_iter().flat_map(|(_, versions)| versions.split(", ")).filter_map(Version::parse)
    }

    /// The project's files that pip saw, also those that it skipped as not for this machine.
    pub(super) fn files(&self, project: &str) -> Vec<PublishedFile> {
        let project = normalize_name(project);
        let links = self.all.lines().filter(|line| line.contains(" link"));
        let files = links.filter_map(|line| {
            let mut words =
                line.split(|letter: char| letter.is_whitespace() || "/\\#?".contains(letter));
            let (name, version) = words.find_map(|word| {
                let name = word.replace("%2B", "+").replace("%21", "!");
                version_in(&name, &project).map(|version| (name, version))
            })?;
            Some(PublishedFile { name, version, is_yanked: line.contains("yanked for reason") })
        });
        files.collect()
    }

    /// Fails if an index could not say what it has. pip itself takes that for an empty answer.
    pub(super) fn ensure_index_answered(&self, target: &str, allow_refusal: bool) -> Result<()> {
        let is_failure = |line: &&str| {
            ["Could not fetch URL", "ERROR:", "RetryError:"].iter().any(|mark| line.contains(mark))
        };
        for line in self.all.lines().filter(is_failure) {
            if let Some(cause) = UNREACHABLE.iter().find(|mark| line.contains(*mark)) {
                bail!(
                    "cannot reach the package index for {target} ({cause}); check the network and pip's settings, or pass wheel files"
                );
            }
            match STATUS.captures(line).as_ref().map(|found| &found[1]) {
                Some("404" | "410") => {}
                Some("401" | "403") if allow_refusal => {}
                Some("401" | "403") => bail!(
                    "the package index refused access to {target}; check the credentials in pip's settings"
                ),
                Some(status) => bail!(
                    "the package index answered with HTTP {status} for {target}; try again later, or pass wheel files"
                ),
                None => {
                    if let Some((_, cause)) = line.split_once("Could not fetch URL ") {
                        return Err(anyhow!(without_credentials(cause)).context(format!(
                            "cannot read the package index for {target}; check the network and pip's settings"
                        )));
                    }
                }
            }
        }
        Ok(())
    }

    /// pip's own errors, or else its last words, or else how it ended.
    pub(super) fn failure(&self, target: &str) -> anyhow::Error {
        let lines: Vec<&str> = self.output.lines().filter(|line| !line.trim().is_empty()).collect();
        let errors = lines.iter().copied().filter(|line| line.to_lowercase().starts_with("error"));
        // After this line comes a traceback, which ends with the cause.
        let errors: Vec<&str> =
            errors.filter(|line| !line.ends_with("Exception:")).take(3).collect();
        let cause = match self.code {
            _ if !errors.is_empty() => errors.join("\n"),
            Some(0) => "it reported success, but left no wheel".to_owned(),
            _ if !lines.is_empty() => lines[lines.len().saturating_sub(3)..].join("\n"),
            Some(code) => format!("it printed nothing, and ended with exit code {code}"),
            None => "it was killed".to_owned(),
        };
        anyhow!(without_credentials(&cause)).context(format!(
            "pip could not fetch {target}; try `pip download {target}` to see why"
        ))
    }
}

/// The version in the name of one of `project`'s wheels or sdists.
fn version_in(file: &str, project: &str) -> Option<Version> {
    let stem = ARCHIVES.iter().find_map(|suffix| file.strip_suffix(suffix))?;
    let mut dashes = stem.match_indices('-').map(|(index, _)| index);
    let rest = &stem[dashes.find(|dash| normalize_name(&stem[..*dash]) == project)? + 1..];
    Version::parse(if file.ends_with(".whl") { rest.split('-').next()? } else { rest })
}
