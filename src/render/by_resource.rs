//! Lays out a long list of breaks so that readers find their own resource: the worst first, then by module.

use std::collections::BTreeMap;

use indexmap::IndexMap;

use super::Wording;
use super::lines::{self, Item, siblings};
use super::notes::Group;
use crate::change::{Kind, Noun};
use crate::release::Entry;
use crate::text::series;

const STACKS: &str = "Existing stacks";
const SWEEPS: &str = "Across the package";
/// More resources with the same breaks do not fit in one line.
const MOST_SHARING: usize = 3;

pub(super) fn groups(entries: &[&Entry], wording: Wording) -> Vec<Group> {
    let (mut stacks, mut sweeps) = (Vec::new(), Vec::new());
    let mut by_area: BTreeMap<&str, Vec<&Entry>> = BTreeMap::new();
    for entry in entries.iter().copied() {
        let is_wide = entry.sweep.is_some()
            || entry.kind == Kind::ModelsRebased
            || entry.peers.iter().any(|peer| peer.owner_text() != entry.owner_text());
        if entry.acts_on_stacks() || has_moved_resources(entry) {
            stacks.push(entry);
        } else if is_wide && !matches!(entry.noun, Noun::InputType | Noun::OutputType)
            || !entry.is_about_code()
        {
            sweeps.push(entry);
        } else {
            // A module that is gone needs no heading of its own.
            let module = if entry.noun == Noun::Module { entry.holder() } else { &entry.module };
            by_area.entry(wording.area_of(module)).or_default().push(entry);
        }
    }
    sweeps.sort_by_key(|entry| std::cmp::Reverse(entry.peers.len()));
    let leading = [(STACKS, stacks), (SWEEPS, sweeps)].into_iter().map(|(title, entries)| Group {
        title: Some(title.to_owned()),
        items: lines::lines(&entries, wording),
    });
    let modules = by_area.into_iter().map(|(area, entries)| Group {
        title: Some(wording.name(area)),
        items: of_module(entries, wording),
    });
    let mut groups: Vec<Group> =
        leading.chain(modules).filter(|group| !group.items.is_empty()).collect();
    if let [only] = &mut groups[..] {
        only.title = None;
    }
    groups
}

fn has_moved_resources(entry: &Entry) -> bool {
    entry.sweep.is_none()
        && entry
            .consequences
            .iter()
            .any(|inner| inner.kind == Kind::ResourceMoved && inner.module == entry.path.as_str())
}

/// What is gone as a whole, then each resource with its breaks. The registry has the worst kinds first.
fn of_module(mut entries: Vec<&Entry>, wording: Wording) -> Vec<Item> {
    entries.sort_by_key(|entry| (entry.owner.as_ref(), entry.kind));
    let (wholes, parts) = entries.split_at(entries.partition_point(|entry| entry.owner.is_none()));
    let under_owner = Wording { is_under_owner: true, ..wording };
    let mut by_breaks: IndexMap<Vec<String>, Vec<&[&Entry]>> = IndexMap::new();
    for of_owner in parts.chunk_by(|left, right| left.owner == right.owner) {
        let items =
            siblings(of_owner, wording).into_iter().map(|run| Item::of_run(&run, under_owner));
        let lines = items.flat_map(|item| [item.text].into_iter().chain(item.children));
        by_breaks.entry(lines.collect()).or_default().push(of_owner);
    }
    let mut items = lines::lines(wholes, wording);
    for (lines, owners) in &by_breaks {
        for owners in owners.chunks(MOST_SHARING) {
            let names = series(
                &owners
                    .iter()
                    .map(|entries| wording.name(entries[0].owner_text()))
                    .collect::<Vec<_>>(),
            );
            items.push(match &lines[..] {
                [only] => Item::new(
                    format!("{names}: {}", only.replacen("The ", "the ", 1)),
                    &owners.concat(),
                ),
                _ => Item {
                    children: lines.clone(),
                    ..Item::new(format!("{names}:"), &owners.concat())
                },
            });
        }
    }
    items
}
