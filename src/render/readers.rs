//! The notes for some clients: each change that they meet, with its places.

use std::collections::BTreeMap;

use indexmap::IndexMap;

use super::citing::Citing;
use super::lines::{self, Item};
use super::notes::{Group, Notes, Section, topic_of};
use super::text::code;
use super::{Wording, summary};
use crate::change::{Breaks, Status, Use};
use crate::release::{Entry, Readers, Release};
use crate::settings::{Settings, Topic};
use crate::text::{counted, number, series};

/// More places of one client are counted, unless all are asked for.
const MOST_PLACES: usize = 50;

pub(super) fn notes(
    release: &Release,
    readers: &Readers,
    settings: &Settings,
    full: bool,
) -> Notes {
    let wording = Wording::new(release, full);
    let citing = Citing { commits: &release.commits, with_authors: settings.authors };
    let mut by_topic: BTreeMap<Topic, Vec<&Entry>> = BTreeMap::new();
    for entry in &release.entries {
        by_topic.entry(topic_of(entry)).or_default().push(entry);
    }
    let item = |run: Vec<&Entry>| Item {
        children: places(run[0], readers.clients.len() > 1, full),
        ..Item::new(citing.cited(&wording.together(&run), run[0].unit.as_slice()), &run)
    };
    let items = |entries: &[&Entry]| {
        let mut by_places: IndexMap<&[Use], Vec<&Entry>> = IndexMap::new();
        for entry in entries {
            by_places.entry(&entry.uses).or_default().push(entry);
        }
        by_places.values().flat_map(|alike| lines::siblings(alike, wording)).map(item).collect()
    };
    let sections = by_topic.iter().map(|(topic, entries)| Section {
        category: entries[0].category,
        breaks: (*topic == Topic::Typing).then_some(Breaks::Typing),
        topic: *topic,
        title: settings.titles.get(topic).cloned().unwrap_or_default(),
        groups: vec![Group { title: None, items: items(entries) }],
    });
    let counts: Vec<String> = by_topic
        .iter()
        .map(|(topic, entries)| counted(entries.len(), summary::noun_of(*topic)))
        .collect();
    let what = if counts.is_empty() { "no change".to_owned() } else { series(&counts) };
    let who = series(&readers.clients.iter().map(|client| code(client)).collect::<Vec<_>>());
    let verb = if readers.clients.len() == 1 { "meets" } else { "meet" };
    let footer = match readers.unmet {
        0 => None,
        1 => Some("1 other change does not touch this code.".to_owned()),
        many => Some(format!("{} other changes do not touch this code.", number(many))),
    };
    let skipped = (readers.skipped_packages > 0).then(|| {
        let packages = counted(readers.skipped_packages, "subpackage");
        format!("Not compared, as this code names none of them: {packages}.")
    });
    let footer = footer.into_iter().chain(skipped).reduce(|unmet, skipped| unmet + " " + &skipped);
    Notes {
        summary: format!("{who} {verb} {what}{}.", summary::since(release)),
        sections: sections.collect(),
        footers: Vec::from_iter(footer),
    }
}

pub(super) fn places(entry: &Entry, names_client: bool, full: bool) -> Vec<String> {
    let mut by_client: IndexMap<&str, Vec<&Use>> = IndexMap::new();
    for place in &entry.uses {
        by_client.entry(&place.client).or_default().push(place);
    }
    let each = by_client.into_iter().flat_map(|(client, mut places)| {
        places.sort_by_key(|place| place.status);
        let left_out =
            places.drain(if full { places.len() } else { places.len().min(MOST_PLACES) }..).count();
        let shown = places
            .iter()
            .map(|place| code(&format!("{}:{}", place.file, place.line)) + mark(place, entry));
        let shown: Vec<String> =
            shown.chain((left_out > 0).then(|| format!("and {} more", number(left_out)))).collect();
        let opening = if names_client { format!("In {}: ", code(client)) } else { String::new() };
        lines::wrapped(&shown).into_iter().map(move |line| format!("{opening}{line}"))
    });
    each.collect()
}

/// The section tells the status of an entry's gravest uses.
fn mark(place: &Use, entry: &Entry) -> &'static str {
    match place.status {
        Status::Typing => " (for type checkers only)",
        status if Some(status) == entry.status() => "",
        Status::Possible => " (possible)",
        Status::Guarded => " (guarded)",
        Status::Certain => "",
    }
}
