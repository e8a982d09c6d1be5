//! Summarises a section that has too many lines, by resource, class or module.

use super::lines::{Item, lines, siblings};
use super::text::code;
use super::wording::Wording;
use crate::change::{Category, Kind, Noun};
use crate::release::Entry;
use crate::text::counted;
use std::collections::BTreeMap;

/// Past this many lines, what was added to or changed in existing things is summarised by module.
const MOST_LINES: usize = 120;

pub(super) fn items(entries: &[&Entry], wording: Wording) -> Vec<Item> {
    let items = lines(entries, wording);
    if wording.full || items.iter().map(|item| 1 + item.children.len()).sum::<usize>() <= MOST_LINES
    {
        return items;
    }
    let is_headline = |entry: &&Entry| {
        let is_top_level = entry.owner.is_none()
            && matches!(entry.noun, Noun::Module | Noun::Resource | Noun::Class | Noun::Function)
            && entry.category == Category::Added;
        is_top_level
            || !entry.is_about_code()
            || entry.is_grouped()
            || matches!(entry.kind, Kind::DefaultChanged | Kind::ApiVersionChanged)
    };
    let (mut headlines, mut details): (Vec<&Entry>, Vec<&Entry>) =
        entries.iter().copied().partition(is_headline);
    if siblings(&headlines, wording).len() > MOST_LINES {
        details.extend(
            headlines.extract_if(.., |entry| entry.is_about_code() && entry.noun != Noun::Module),
        );
    }
    let mut items = lines(&headlines, wording);
    // The finest summary that fits: a line for each resource or class, or else for each module.
    let by = |key: &dyn Fn(&Entry) -> String| {
        let mut places: BTreeMap<String, Vec<&Entry>> = BTreeMap::new();
        for entry in &details {
            places.entry(key(entry)).or_default().push(entry);
        }
        places
    };
    let places = Some(by(&|entry| entry.owner_text().to_owned()))
        .filter(|places| places.len() <= MOST_LINES)
        .unwrap_or_else(|| by(&|entry| wording.area(entry).to_owned()));
    items.extend(
        places
            .iter()
            .map(|(place, entries)| Item::new(summarised(place, entries, wording), entries)),
    );
    items
}

fn summarised(place: &str, entries: &[&Entry], wording: Wording) -> String {
    if let [only] = entries {
        return wording.entry(only);
    }
    let relative = |entry: &&Entry| {
        entry.path.as_str().strip_prefix(place).map_or(entry.path.to_string(), |rest| {
            rest.strip_prefix('(')
                .map_or(rest.trim_start_matches('.'), |rest| rest.trim_end_matches(')'))
                .to_owned()
        })
    };
    let names: indexmap::IndexSet<String> =
        entries.iter().map(relative).filter(|name| !name.is_empty()).collect();
    let names = wording.list(names.iter().map(|name| code(name)));
    match entries[0].category {
        Category::Added => format!("{} gained {names}.", wording.name(place)),
        _ => format!(
            "{}: {} to {}.",
            wording.name(place),
            counted(entries.len(), "smaller change"),
            if names.is_empty() { "it" } else { &names }
        ),
    }
}
