//! What a distribution says of itself: name, version, Python floor, dependencies, extras and scripts.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use mailparse::MailHeaderMap;
use pep508_rs::{MarkerExpression, MarkerValueExtra, Requirement, VersionOrUrl};

use crate::version::Version;

/// `None` means that the input does not say, so nothing is concluded from it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Metadata {
    pub name: Option<String>,
    pub version: Option<Version>,
    /// Empty when any Python will do.
    pub requires_python: Option<String>,
    /// Each requirement as written, with the extra that it is listed under.
    pub(super) requirements: Option<Vec<(String, Option<String>)>>,
    pub extras: Option<BTreeSet<String>>,
    /// Console scripts, with the function that each runs.
    pub scripts: Option<BTreeMap<String, String>>,
}

/// A requirement in one spelling, whichever file it came from.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Dependency {
    pub extra: Option<String>,
    pub name: String,
    /// Extras, versions and markers: `[socks]>=1,<2; os_name == 'nt'`.
    pub constraint: String,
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
            requirements: complete.then_some(requirements),
            extras: (complete || !extras.is_empty())
                .then(|| extras.iter().map(|name| normalize_name(name)).collect()),
            scripts: None,
        })
    }

    pub(super) fn or(self, other: Self) -> Self {
        Self {
            name: self.name.or(other.name),
            version: self.version.or(other.version),
            requires_python: self.requires_python.or(other.requires_python),
            requirements: self.requirements.or(other.requirements),
            extras: self.extras.or(other.extras),
            scripts: self.scripts.or(other.scripts),
        }
    }

    /// Reads `entry_points.txt`.
    pub(super) fn set_scripts(&mut self, entry_points: &str) {
        let mut section = "";
        let scripts = self.scripts.insert(BTreeMap::new());
        for line in entry_points.lines().map(str::trim).filter(|line| !line.starts_with(['#', ';']))
        {
            if line.starts_with('[') {
                section = line;
            } else if let ("[console_scripts]" | "[gui_scripts]", Some((name, target))) =
                (section, line.split_once('='))
            {
                scripts.insert(name.trim().to_owned(), target.replace(' ', ""));
            }
        }
    }

    pub fn same_requirements(&self, other: &Self) -> bool {
        self.requirements == other.requirements
    }

    pub fn dependencies(&self) -> Option<BTreeSet<Dependency>> {
        let requirements = self.requirements.as_ref()?;
        Some(
            requirements
                .iter()
                .map(|(line, extra)| Dependency::parse(line, extra.as_deref()))
                .collect(),
        )
    }
}

impl Dependency {
    /// No real marker comes near this, and the marker parser recurses.
    const LONGEST_PARSED: usize = 1000;

    fn parse(line: &str, listed_under: Option<&str>) -> Self {
        let mut extra = listed_under.map(normalize_name);
        let parsed = (line.len() <= Self::LONGEST_PARSED)
            .then(|| line.parse::<Requirement>().ok())
            .flatten();
        let Some(Requirement { name, extras, version_or_url, mut marker, .. }) = parsed else {
            let end =
                line.find(|letter: char| !letter.is_alphanumeric() && !"-_.".contains(letter));
            let (name, rest) = line.split_at(end.unwrap_or(line.len()));
            let rest = if rest.contains("://") { " from a URL" } else { rest.trim() };
            return Self { extra, name: normalize_name(name), constraint: rest.to_owned() };
        };
        if let Some(MarkerExpression::Extra { name: MarkerValueExtra::Extra(name), .. }) =
            marker.top_level_extra()
        {
            extra = Some(name.to_string());
            marker = marker.simplify_extras(&[name]);
        }
        let extras: BTreeSet<_> = extras.iter().map(ToString::to_string).collect();
        let extras = if extras.is_empty() {
            String::new()
        } else {
            format!("[{}]", Vec::from_iter(extras).join(","))
        };
        let versions = match version_or_url {
            Some(VersionOrUrl::VersionSpecifier(versions)) => versions.to_string().replace(' ', ""),
            // A URL may hold credentials, so it is never repeated.
            Some(VersionOrUrl::Url(_)) => " from a URL".to_owned(),
            None => String::new(),
        };
        let marker = marker.try_to_string().map(|marker| format!("; {marker}")).unwrap_or_default();
        Self { extra, name: name.to_string(), constraint: format!("{extras}{versions}{marker}") }
    }
}
