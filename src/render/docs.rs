//! The lines of the section on descriptions and examples.

use super::lines::{Item, lines, siblings};
use super::wording::Wording;
use crate::change::{Highlight, Kind};
use crate::release::Entry;
use crate::text::{number, plural};
use indexmap::IndexMap;

const MOST_HIGHLIGHTS: usize = 20;
const MOST_DOC_EDITS: usize = 8;

/// Beside `has_news`, only the edits that change a promise are worth a line.
pub(super) fn items(entries: &[&Entry], wording: Wording, has_news: bool) -> Vec<Item> {
    let (highlighted, mut edits): (Vec<&Entry>, Vec<&Entry>) =
        entries.iter().partition(|entry| entry.payload.highlight().is_some());
    let mut runs = siblings(&highlighted, wording);
    runs.sort_by_key(|run| matches!(run[0].payload.highlight(), Some(Highlight::Values { .. })));
    if !wording.full {
        edits.extend(runs.split_off(runs.len().min(MOST_HIGHLIGHTS)).concat());
    }
    let mut items: Vec<Item> =
        runs.iter().map(|run| Item::new(wording.together(run), run)).collect();
    if has_news && !wording.full {
        return items;
    }
    let (examples, edits): (Vec<&Entry>, Vec<&Entry>) =
        edits.iter().partition(|entry| entry.kind == Kind::ExampleChanged);
    for (entries, noun) in [(edits, "description"), (examples, "example")] {
        if wording.full || entries.len() <= MOST_DOC_EDITS {
            items.extend(lines(&entries, wording));
            continue;
        }
        let mut areas: IndexMap<&str, usize> = IndexMap::new();
        for entry in &entries {
            *areas.entry(wording.area(entry)).or_default() += 1;
        }
        areas.sort_by(|_, left, _, right| right.cmp(left));
        let areas = wording.list(areas.keys().map(|area| wording.name(area)));
        let other = if noun == "description" && !items.is_empty() { "other " } else { "" };
        let text = format!(
            "{} {other}{} changed in {areas}.",
            number(entries.len()),
            plural(noun, entries.len())
        );
        items.push(Item::new(text, &entries));
    }
    items
}
