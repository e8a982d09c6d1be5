//! The sentences that count: the one that opens the notes, and those at their foot.

use std::collections::{BTreeMap, BTreeSet};

use super::text::code;
use super::wording::{Wording, fill};
use crate::change::{Category, Kind, Noun, Trait};
use crate::release::{Entry, Heading, Minor, Release};
use crate::settings::Topic;
use crate::text::{counted, number, plural, series, tally};
use crate::version::Bump;

/// The additions that the opening counts by their noun, in its order.
const MAIN_NOUNS: [Noun; 7] = [
    Noun::Module,
    Noun::Resource,
    Noun::Class,
    Noun::Function,
    Noun::Method,
    Noun::Field,
    Noun::Parameter,
];

/// Counts the entries that the notes list. Where people's words lead, `lines` has the length of each
/// section, and those are counted.
pub(super) fn opening(
    release: &Release,
    listed: &[&Entry],
    lines: Option<&BTreeMap<Topic, usize>>,
) -> String {
    if release.is_first() || release.is_partly_written {
        return String::new();
    }
    let mut counts: BTreeMap<(Topic, usize, String), usize> = BTreeMap::new();
    for entry in listed {
        let topic = super::notes::topic_of(entry);
        if let Some((rank, noun)) = counted_as(entry, topic) {
            *counts.entry((topic, rank, noun)).or_default() +=
                if topic == Topic::Added { entry.with_peers().count() } else { 1 };
        }
    }
    for (topic, noun) in [(Topic::Added, "addition"), (Topic::Changed, "other change")] {
        let Some(lines) = lines else { break };
        counts.retain(|key, _| key.0 != topic);
        counts.extend(lines.get(&topic).map(|count| ((topic, 0, noun.to_owned()), *count)));
    }
    let is_alone =
        |topic| counts.keys().filter(|key| key.0 == topic || topic == Topic::Changed).count() == 1;
    let parts = counts.iter().map(|((topic, _, noun), count)| {
        counted(*count, noun.strip_prefix("other ").filter(|_| is_alone(*topic)).unwrap_or(noun))
    });
    let has_minor_changes = release.entries.iter().any(|entry| entry.category.is_news());
    let what = match series(&parts.collect::<Vec<_>>()) {
        _ if release.bump == Bump::None => "No changes".to_owned(),
        none if none.is_empty() && has_minor_changes => "Only minor API changes".to_owned(),
        none if none.is_empty() => "No API changes".to_owned(),
        some => some,
    };
    let counts = format!("{what}{}.", since(release));
    api_versions(release).into_iter().chain([counts]).collect::<Vec<_>>().join(" ")
}

/// ` since 1.0`, or nothing.
pub(super) fn since(release: &Release) -> String {
    let Heading { since, previous, .. } = &release.heading;
    match since {
        Some(since) if previous.as_ref().is_some_and(|previous| previous.as_str() == since) => {
            format!(" since {since}")
        }
        Some(branch) => format!(" since {}", code(branch)),
        None => String::new(),
    }
}

/// The version of the service's API is the headline of a generated client's release.
pub(super) fn is_in_opening(entry: &Entry, release: &Release) -> bool {
    let is_of_package = entry.kind == Kind::ApiVersionChanged && entry.noun == Noun::Package;
    is_of_package && entry.category == Category::Changed && !release.is_partly_written
}

fn api_versions(release: &Release) -> Option<String> {
    let wording = Wording::new(release, false);
    let changes = || release.entries.iter().filter(|entry| entry.kind == Kind::ApiVersionChanged);
    if let Some(of_package) = changes().find(|entry| is_in_opening(entry, release)) {
        return Some(wording.entry(of_package));
    }
    let areas: BTreeSet<&str> =
        changes().filter(|entry| entry.is_about_code()).map(|entry| wording.area(entry)).collect();
    let names = wording.list(areas.iter().map(|area| wording.name(area)));
    (!areas.is_empty()).then(|| format!("New API versions in {names}."))
}

/// The place of an entry's count within its topic, and the noun for it.
fn counted_as(entry: &Entry, topic: Topic) -> Option<(usize, String)> {
    let noun = if matches!(entry.noun, Noun::Input | Noun::Output | Noun::Argument) {
        Noun::Field
    } else {
        entry.noun
    };
    let rank = MAIN_NOUNS
        .iter()
        .position(|main| *main == noun)
        .filter(|_| entry.kind.is(Trait::PlainAddition));
    Some(match (topic, rank) {
        _ if topic >= Topic::Docs => return None,
        (Topic::Added, _) if noun == Noun::Commit => (0, "feature".to_owned()),
        (Topic::Added, Some(rank)) => (rank, format!("new {}", noun.word())),
        (Topic::Added, None) => (MAIN_NOUNS.len(), "other addition".to_owned()),
        _ => (0, noun_of(topic).to_owned()),
    })
}

/// What one entry of a section is called.
pub(super) fn noun_of(topic: Topic) -> &'static str {
    match topic {
        Topic::Security => "security fix",
        Topic::Stacks => "stack change",
        Topic::Breaking => "breaking change",
        Topic::Deprecated => "deprecation",
        Topic::Added => "addition",
        Topic::Fixed => "fix",
        Topic::Typing => "typing change",
        Topic::Possible => "possible change",
        Topic::Guarded => "guarded change",
        Topic::Changed | Topic::Docs | Topic::Cosmetic | Topic::Internal => "other change",
    }
}

/// The footer for what only `--full` lists.
pub(super) fn unlisted(reasons: &[Minor], descriptions: usize) -> Option<String> {
    let count = |wanted| reasons.iter().filter(|reason| **reason == wanted).count();
    let parts = [
        (count(Minor::IncidentalAddition), "incidental addition"),
        (count(Minor::IncidentalChange), "smaller change"),
        (count(Minor::Annotation), "annotation edit"),
        (descriptions, "docstring edit"),
    ];
    tally(&parts).map(|things| format!("Not listed: {things}."))
}

pub(super) fn tallies(entries: &[&Entry]) -> String {
    let mut by_kind: BTreeMap<Kind, Vec<&Entry>> = BTreeMap::new();
    for entry in entries {
        by_kind.entry(entry.kind).or_default().extend(entry.with_peers());
    }
    let each = by_kind.into_iter().map(|(kind, entries)| match entries[0].count() {
        Some(_) => fill(kind.row().phrase, entries[0], 1),
        None if kind == Kind::ModuleAdded => {
            format!("{} added with nothing new to import", counted(entries.len(), "module"))
        }
        None if kind == Kind::CodeTidied => format!(
            "{} {} that users need not know of",
            number(entries.len()),
            plural("commit", entries.len())
        ),
        None => format!("{} × {}", number(entries.len()), kind.row().id),
    });
    each.collect::<Vec<_>>().join("; ")
}
