//! One requirement, in one spelling whichever file it came from. Any text gives one.

use std::collections::BTreeSet;

use pep440_rs::VersionSpecifiers;
use pep508_rs::{MarkerExpression, MarkerTree, MarkerValueExtra};

use super::normalize_name;

/// No real marker comes near this, and the marker parser recurses.
const LONGEST_MARKER: usize = 1000;
/// The marker parser adds one to numbers, and no real version has this many digits in a row.
const LONGEST_NUMBER: usize = 18;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Dependency {
    pub extra: Option<String>,
    pub name: String,
    /// Extras, versions and markers: `[socks]>=1,<2; os_name == 'nt'`.
    pub constraint: String,
}

impl Dependency {
    /// The parts are told apart here, because `pep508_rs` panics on some names.
    pub fn parse(line: &str, listed_under: Option<&str>) -> Self {
        let line = line.trim();
        let is_in_name = |letter: char| letter.is_alphanumeric() || "-_.".contains(letter);
        let (name, rest) =
            line.split_at(line.find(|letter| !is_in_name(letter)).unwrap_or(line.len()));
        let bracketed = rest.trim_start().strip_prefix('[').and_then(|rest| rest.split_once(']'));
        let (extras, rest) = bracketed.unwrap_or(("", rest));

        // A URL may hold credentials, so it is never repeated, nor what may be a part of it.
        let is_url = rest.trim_start().starts_with('@') || rest.contains("://");
        let split = if is_url { rest.rsplit_once("; ") } else { rest.split_once(';') };
        let (versions, marker_text) = split.unwrap_or((rest, ""));
        let versions = if is_url { " from a URL".to_owned() } else { spell_versions(versions) };
        let (extra, marker) = match spell_marker(marker_text) {
            Some(spelled) => spelled,
            None if is_url => (None, None),
            None => (None, Some(marker_text.trim().to_owned()).filter(|text| !text.is_empty())),
        };
        let marker = marker.map(|marker| format!("; {marker}")).unwrap_or_default();
        Self {
            extra: extra.or_else(|| listed_under.map(normalize_name)),
            name: normalize_name(name),
            constraint: format!("{}{versions}{marker}", spell_extras(extras)),
        }
    }
}

/// Replaces `project[fast]` in an extra with what `fast` requires, as some backends do.
pub(super) fn with_own_extras_spelled_out(
    all: BTreeSet<Dependency>,
    project: Option<&str>,
) -> BTreeSet<Dependency> {
    let project = project.map(normalize_name);
    let (links, mut spelled): (BTreeSet<_>, BTreeSet<_>) =
        all.into_iter().partition(|dependency| {
            Some(&dependency.name) == project.as_ref()
                && dependency.extra.is_some()
                && dependency.constraint.ends_with(']')
        });
    // An extra may name one that names another.
    loop {
        let known = spelled.len();
        for link in &links {
            let named: Vec<&str> = link.constraint.trim_matches(['[', ']']).split(',').collect();
            let is_named = |dependency: &&Dependency| {
                named.contains(&dependency.extra.as_deref().unwrap_or("-"))
            };
            let copy = |dependency: &Dependency| Dependency {
                extra: link.extra.clone(),
                ..dependency.clone()
            };
            let copies: Vec<Dependency> = spelled.iter().filter(is_named).map(copy).collect();
            spelled.extend(copies);
        }
        if spelled.len() == known {
            return spelled;
        }
    }
}

fn spell_extras(text: &str) -> String {
    let names = text.split(',').map(|name| normalize_name(name.trim()));
    let names: BTreeSet<String> = names.filter(|name| !name.is_empty()).collect();
    if names.is_empty() { String::new() } else { format!("[{}]", Vec::from_iter(names).join(",")) }
}

fn spell_versions(text: &str) -> String {
    let text = text.trim().trim_start_matches('(').trim_end_matches(')');
    // The parser panics where it describes an error that is not at a character's boundary.
    let parsed = text.is_ascii().then(|| text.parse::<VersionSpecifiers>().ok()).flatten();
    parsed.map_or_else(|| text.to_owned(), |versions| versions.to_string().replace(' ', ""))
}

/// The extra that the marker asks for, and the rest of it.
fn spell_marker(text: &str) -> Option<(Option<String>, Option<String>)> {
    let longest_number = text.split(|letter: char| !letter.is_ascii_digit()).map(str::len).max();
    // The parser panics on `'text' ~= variable`.
    let is_reversed =
        text.match_indices("~=").any(|(at, _)| text[..at].trim_end().ends_with(['\'', '"']));
    if text.len() > LONGEST_MARKER
        || !text.is_ascii()
        || longest_number > Some(LONGEST_NUMBER)
        || is_reversed
    {
        return None;
    }
    let marker: MarkerTree = text.parse().ok()?;
    Some(match marker.top_level_extra() {
        Some(MarkerExpression::Extra { name: MarkerValueExtra::Extra(name), .. }) => {
            (Some(name.to_string()), marker.simplify_extras(&[name]).try_to_string())
        }
        _ => (None, marker.try_to_string()),
    })
}
