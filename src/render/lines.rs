//! Turns the entries of one section into lines: siblings share a sentence.

use indexmap::IndexMap;
use serde::Serialize;

use super::asides::Aside;
use super::naming;
use super::text::code;
use super::wording::Wording;
use crate::change::{ApiPath, Category, Highlight, Kind, Noun, Payload, Trait};
use crate::release::Entry;

/// More modules than this are named without what they hold.
const MOST_DESCRIBED_MODULES: usize = 10;

#[derive(Clone, Serialize)]
pub(super) struct Item {
    pub text: String,
    pub children: Vec<String>,
    /// How many entries of the JSON it stands for.
    pub entries: usize,
    #[serde(skip)]
    pub module: String,
    /// Its gravest kind. A size budget keeps the items whose kind the registry has first.
    #[serde(skip)]
    pub kind: Option<Kind>,
    /// The commits to cite.
    #[serde(skip)]
    pub commits: Vec<usize>,
}

impl Item {
    pub(super) fn new(text: String, entries: &[&Entry]) -> Self {
        Self {
            text,
            children: Vec::new(),
            entries: entries.len(),
            commits: entries
                .iter()
                .filter_map(|entry| entry.unit)
                .collect::<indexmap::IndexSet<_>>()
                .into_iter()
                .collect(),
            module: entries.first().map_or("", |first| module_of(first)).to_owned(),
            kind: entries.iter().map(|entry| entry.kind).min(),
        }
    }

    /// One sentence for some siblings. The names that it has no room for go below it.
    pub(super) fn of_run(run: &[&Entry], wording: Wording) -> Self {
        let wording = Wording { spills: true, ..wording };
        let all: Vec<&Entry> = run.iter().flat_map(|entry| entry.with_peers()).collect();
        let mut children = Vec::new();
        if !Wording::tells_pattern(&all) {
            children.extend(
                wording.spilled_subjects(&all).into_iter().flat_map(|names| wrapped(&names)),
            );
            for Aside { opening, names, .. } in wording.spilled_asides(&all) {
                let mut lines = wrapped(&names);
                lines[0].insert_str(0, &format!("{opening} "));
                children.append(&mut lines);
            }
        } else if wording.full {
            children.extend(all.iter().map(|entry| wording.together(&[entry])));
        }
        Self { children, ..Self::new(wording.together(&all), run) }
    }
}

pub(super) fn wrapped(mut names: &[String]) -> Vec<String> {
    let mut lines = Vec::new();
    while !names.is_empty() {
        let count =
            (1..=names.len()).take_while(|count| !naming::is_long(&names[..*count])).count();
        lines.push(names[..count].join(", "));
        names = &names[count..];
    }
    lines
}

pub(super) fn module_of(entry: &Entry) -> &str {
    if entry.noun == Noun::Module { entry.path.as_str() } else { &entry.module }
}

/// Gathers the siblings that one sentence can tell.
pub(super) fn siblings<'c>(entries: &[&'c Entry], wording: Wording) -> Vec<Vec<&'c Entry>> {
    let has_few_modules =
        entries.iter().filter(|entry| entry.noun == Noun::Module).count() <= MOST_DESCRIBED_MODULES;
    let mut runs: IndexMap<_, Vec<&Entry>> = IndexMap::new();
    for (index, entry) in entries.iter().enumerate() {
        let shows_sides = entry.kind.row().phrase.replace("{what}", "").contains('{')
            || matches!(entry.payload, Payload::OnlyRaises(_));
        let sides = shows_sides.then(|| entry.told_sides());

        let words = (
            sides,
            &entry.description,
            &entry.advice,
            &entry.accepted,
            entry.payload.highlight(),
            entry.breaks,
            entry.unit,
            // One sentence names the other classes of all its members.
            entry.is_breaking().then_some(entry.twins.len()),
            entry.sites.iter().map(|site| site.path.parent_text()).collect::<Vec<_>>(),
        );
        let parent = match entry.payload.highlight() {
            Some(Highlight::Deprecation) => wording.area(entry),
            Some(_) => entry.name(),
            None if matches!(
                entry.kind,
                Kind::ValueRevised
                    | Kind::DefinitionChanged
                    | Kind::ChangeNoted
                    | Kind::AdditionNoted
            ) =>
            {
                wording.area(entry)
            }
            None => entry.holder(),
        };
        runs.entry((
            stands_alone(entry, has_few_modules).then_some(index),
            entry.kind,
            entry.noun,
            parent,
            words,
        ))
        .or_default()
        .push(entry);
    }
    runs.into_values().collect()
}

/// Whether an entry has more to tell than a sentence with its siblings would.
fn stands_alone(entry: &Entry, has_few_modules: bool) -> bool {
    let is_packaging_name = matches!(entry.noun, Noun::Extra | Noun::Command | Noun::EntryPoint);
    let lists_consequences = match entry.noun {
        Noun::Module => has_few_modules || entry.is_of_schema && entry.is_breaking(),
        Noun::Parameter => false,
        _ => {
            entry.kind.is(Trait::Base)
                || entry.kind.is(Trait::PlainAddition) && entry.owner.is_some()
        }
    };
    entry.is_grouped()
        || entry.count().is_some()
        || !entry.is_about_code() && !is_packaging_name
        || lists_consequences && !entry.consequences.is_empty()
}

pub(super) fn lines(entries: &[&Entry], wording: Wording) -> Vec<Item> {
    let mut runs = siblings(entries, wording);
    // New things lead, then what existing things gained.
    if wording.layout.is_sdk {
        runs.sort_by_key(|run| {
            let is_new_thing = run[0].category == Category::Added && run[0].owner.is_none();
            (!is_new_thing, is_new_thing.then_some(run[0].kind))
        });
    }
    let mut by_owner: IndexMap<_, Vec<Vec<&Entry>>> = IndexMap::new();
    for (place, run) in runs.into_iter().enumerate() {
        let first = run[0];
        let is_new_part = first.kind.is(Trait::PlainAddition) && !first.is_grouped();
        let owner = first.owner.as_ref().filter(|_| is_new_part).ok_or(place);
        by_owner.entry((owner, first.unit)).or_default().push(run);
    }
    let item = |runs: &Vec<Vec<&Entry>>| match &runs[..] {
        [run] => Item::of_run(run, wording),
        _ => under_owner(runs, wording),
    };
    by_owner.values().map(item).collect()
}

/// Several additions to one resource or function, below the block that they share.
fn under_owner(runs: &[Vec<&Entry>], wording: Wording) -> Item {
    let all = runs.concat();
    let mut block = Wording::below_owner(all[0]);
    block = block.rfind('.').map_or("", |end| &block[..=end]);
    while !all.iter().all(|entry| Wording::below_owner(entry).starts_with(block)) {
        block = block[..block.len() - 1].rfind('.').map_or("", |end| &block[..=end]);
    }
    let owner = wording.name(all[0].owner.as_ref().map_or("", ApiPath::as_str));
    let text = match block.strip_suffix('.') {
        Some(block) => format!("{owner}, under {}:", code(block)),
        None if all[0].noun == Noun::Parameter => format!("{owner} has new parameters:"),
        None => format!("{owner}:"),
    };
    let child = |run: &Vec<&Entry>| {
        let names =
            wording.list(run.iter().map(|entry| code(&Wording::below_owner(entry)[block.len()..])));
        wording.with_description(
            if run[0].noun == Noun::Output { format!("{names} (output)") } else { names },
            run,
        )
    };
    Item { children: runs.iter().map(child).collect(), ..Item::new(text, &all) }
}
