//! What a distribution says of itself: name, version, Python floor, dependencies, extras and scripts.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use mailparse::MailHeaderMap;
use pep440_rs::{Operator, VersionSpecifiers};

use super::Dependency;
use super::entry_points::{CONSOLE, EntryPoint, GUI};
use crate::version::Version;

/// `None` means that the input does not say, so nothing is concluded from it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Metadata {
    pub name: Option<String>,
    pub version: Option<Version>,
    /// Empty when any Python will do.
    pub requires_python: Option<String>,
    /// It is a wheel's, so the files are those after the build.
    pub is_built: bool,
    /// Each requirement as written, with the extra that it is listed under.
    pub(super) requirements: Option<Vec<(String, Option<String>)>>,
    pub extras: Option<BTreeSet<String>>,
    /// Commands, with the function that each runs, if it is not a file of its own.
    pub scripts: Option<BTreeMap<String, String>>,
    /// Plugins, as `group:name`, with what each loads.
    pub entry_points: Option<BTreeMap<String, String>>,
}

/// The name as package indexes compare it.
pub fn normalize_name(name: &str) -> String {
    let words: Vec<_> = name.split(['-', '_', '.']).filter(|word| !word.is_empty()).collect();
    words.join("-").to_lowercase()
}

impl Metadata {
    /// Reads `METADATA` or `PKG-INFO`. Only a `built` distribution is sure to list all it needs.
    pub(super) fn from_headers(text: &str, built: bool) -> Result<Self> {
        let (headers, _) = mailparse::parse_headers(text.as_bytes())
            .context("its metadata file is malformed; rebuild it")?;
        let requirements: Vec<_> =
            headers.get_all_values("Requires-Dist").into_iter().map(|line| (line, None)).collect();
        let complete = built || !requirements.is_empty();
        let extras = headers.get_all_values("Provides-Extra");
        Ok(Self {
            name: headers.get_first_value("Name"),
            version: headers.get_first_value("Version").as_deref().and_then(Version::parse),
            requires_python: Some(headers.get_first_value("Requires-Python").unwrap_or_default()),
            is_built: built,
            requirements: complete.then_some(requirements),
            extras: (complete || !extras.is_empty())
                .then(|| extras.iter().map(|name| normalize_name(name)).collect()),
            ..Self::default()
        })
    }

    pub(super) fn or(self, other: Self) -> Self {
        Self {
            name: self.name.or(other.name),
            version: self.version.or(other.version),
            requires_python: self.requires_python.or(other.requires_python),
            is_built: self.is_built,
            requirements: self.requirements.or(other.requirements),
            extras: self.extras.or(other.extras),
            scripts: self.scripts.or(other.scripts),
            entry_points: self.entry_points.or(other.entry_points),
        }
    }

    /// `script_files` are the commands that are installed as they are, where those are known.
    pub(super) fn set_entry_points(
        &mut self,
        all: Vec<EntryPoint>,
        script_files: Option<Vec<String>>,
    ) {
        let (commands, plugins): (Vec<_>, Vec<_>) =
            all.into_iter().partition(|point| [CONSOLE, GUI].contains(&point.group.as_str()));
        let commands = commands.into_iter().map(|point| (point.name, point.target));
        let files = script_files.map(|names| names.into_iter().map(|name| (name, String::new())));
        self.scripts = files.map(|files| files.chain(commands).collect());
        let plugins = plugins
            .into_iter()
            .map(|point| (format!("{}:{}", point.group, point.name), point.target));
        self.entry_points = Some(plugins.collect());
    }

    pub fn python_range(&self) -> Option<VersionSpecifiers> {
        self.requires_python.as_ref()?.parse().ok()
    }

    /// The lowest Python that it supports, if it says so.
    pub fn python_floor(&self) -> Option<pep440_rs::Version> {
        use Operator::{LessThan, LessThanEqual, NotEqual, NotEqualStar};
        let mut lower = Vec::from_iter(self.python_range()?);
        lower.retain(|bound| {
            !matches!(bound.operator(), LessThan | LessThanEqual | NotEqual | NotEqualStar)
        });
        lower.iter().map(|bound| bound.version().clone()).max()
    }

    /// The versions of a dependency that it allows.
    pub fn range_of(&self, name: &str) -> Option<VersionSpecifiers> {
        let lines = self.requirements.iter().flatten().filter(|(line, _)| line.starts_with(name));
        let mut parsed = lines.map(|(line, _)| Dependency::parse(line, None));
        let constraint = parsed.find(|dependency| dependency.name == name)?.constraint;
        let versions = constraint.rsplit(']').next()?.split(';').next()?;
        versions.is_ascii().then(|| versions.parse().ok())?
    }

    pub fn same_requirements(&self, other: &Self) -> bool {
        self.requirements == other.requirements
    }

    pub fn dependencies(&self) -> Option<BTreeSet<Dependency>> {
        let requirements = self.requirements.as_ref()?;
        let all =
            requirements.iter().map(|(line, extra)| Dependency::parse(line, extra.as_deref()));
        Some(super::requirement::with_own_extras_spelled_out(all.collect(), self.name.as_deref()))
    }
}
