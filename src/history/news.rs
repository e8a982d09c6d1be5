//! Gives each unit what people wrote of it, in the changelog or in fragments.

use std::sync::LazyLock;

use indexmap::IndexMap;
use regex::Regex;
use rustc_hash::FxHashSet;

use super::edits::{Edit, Role};
use super::items::{self, Item};
use super::{Intent, Unit, fragments, numbers_in, pattern};
use crate::snapshot::{File, Limits, Paper, Snapshot};

/// A commit that adds more lines to the changelog writes up a release, and not its own work.
const MOST_OWN_ITEMS: usize = 3;

/// The references and the thanks at the end of a line, which the link replaces.
static REFERENCES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?:[ ,.(]*(?:(?:see|fix(?:es)?|pr|issues?|in|and) )?(?:\[[#!]?[0-9]+\](?:\([^()]*\)|\[[^\]]*\])?|`#?[0-9]+ <[^<>]*>`_+|:(?:pr|pull|issue):`[^`]*`|[#!][0-9]+|<?https://\S+/(?:pull|issues)/[0-9]+>?)\)?)+(?: by \[?@\S+)?[. ]*$",
    )
});

pub struct News {
    pub intent: Option<Intent>,
    /// One line, without a full stop.
    pub text: String,
    /// Otherwise it is a line of the changelog.
    pub is_fragment: bool,
}

impl News {
    pub(super) fn new(intent: Option<Intent>, text: &str, is_fragment: bool) -> Self {
        let intent = if Intent::names_advisory(text) { Some(Intent::Security) } else { intent };
        let end = REFERENCES.find(text).map_or(text.len(), |references| references.start());
        Self { intent, text: text[..end].trim_end_matches(['.', ' ']).to_owned(), is_fragment }
    }
}

/// Adds the changelog's new lines to their units, and returns all of those lines.
pub(super) fn add_changelog(
    units: &mut [Unit],
    edits: &[Edit],
    snapshots: [&Snapshot; 2],
    limits: &Limits,
) -> Vec<String> {
    let [old, new] = snapshots.map(|snapshot| {
        let files = snapshot.papers.fetched(Paper::Changelog).unwrap_or_default();
        files
            .into_iter()
            .filter_map(|file| file.read_text(limits).ok())
            .collect::<Vec<_>>()
            .join("\n\n")
    });
    let known: FxHashSet<&str> = old.lines().map(str::trim).collect();
    let mut items = items::of(&new, false);
    items.retain(|item| !known.contains(item.first_line.as_str()));
    let written = items.iter().map(|item| item.text.clone()).collect();
    let mut unclaimed = Vec::new();
    for item in items {
        let numbers: Vec<u64> = numbers_in(&item.text).collect();
        let requested = |unit: &&mut Unit| {
            unit.request.is_some_and(|request| numbers.contains(&request.number))
        };
        if units.iter_mut().filter(requested).map(|unit| unit.news.push(news_of(&item))).count()
            == 0
        {
            unclaimed.push(item);
        }
    }
    claim_by_edit(units, edits, unclaimed, limits);
    written
}

fn news_of(item: &Item) -> News {
    News::new(item.intent, &item.text, false)
}

/// A line without a number belongs to the unit that wrote it along with its code.
fn claim_by_edit(units: &mut [Unit], edits: &[Edit], mut items: Vec<Item>, limits: &Limits) {
    let has_code: FxHashSet<usize> =
        edits.iter().filter(|edit| edit.role == Role::Module).map(|edit| edit.unit).collect();
    for edit in
        edits.iter().filter(|edit| edit.role == Role::Changelog && has_code.contains(&edit.unit))
    {
        if items.is_empty() || !units[edit.unit].news.is_empty() {
            continue;
        }
        let [before, after] = edit.files.each_ref().map(|file| {
            file.as_ref().and_then(|file| file.read_text(limits).ok()).unwrap_or_default()
        });
        let added = added_part(&before, &after);
        let is_added =
            |item: &Item| added.contains(&item.first_line) && !before.contains(&item.first_line);
        if items.iter().filter(|item| is_added(item)).count() <= MOST_OWN_ITEMS
            && units[edit.unit].intent != Intent::Housekeeping
        {
            units[edit.unit]
                .news
                .extend(items.extract_if(.., |item| is_added(item)).map(|item| news_of(&item)));
        }
    }
}

/// The lines of `after` from its first difference to its last.
fn added_part<'t>(before: &str, after: &'t str) -> &'t str {
    let start: usize = after
        .split_inclusive('\n')
        .zip(before.split_inclusive('\n'))
        .take_while(|(new, old)| new == old)
        .map(|(line, _)| line.len())
        .sum();
    let (before, after) = (&before[start..], &after[start..]);
    let tail = after
        .split_inclusive('\n')
        .rev()
        .zip(before.split_inclusive('\n').rev())
        .take_while(|(new, old)| new == old);
    &after[..after.len() - tail.map(|(line, _)| line.len()).sum::<usize>()]
}

/// Adds the fragments that the release brought, also those that were deleted when it was made.
pub(super) fn add_fragments(
    units: &mut Vec<Unit>,
    edits: &[Edit],
    [old, new]: [&Snapshot; 2],
    limits: &Limits,
) {
    let known: FxHashSet<&str> =
        old.papers.of_sort(Paper::Fragment).map(|file| file.path.as_str()).collect();
    // For each, the unit that added it and its last text.
    let mut found: IndexMap<&str, (Option<usize>, &File)> = IndexMap::new();
    for edit in edits.iter().filter(|edit| edit.role == Role::Fragment) {
        if let Some(file) = &edit.files[1] {
            found.entry(&edit.path).or_insert((Some(edit.unit), file)).1 = file;
        }
    }
    for file in new.papers.of_sort(Paper::Fragment) {
        found.entry(&file.path).or_insert((None, file)).1 = file;
    }
    let mut seen = FxHashSet::default();
    for (path, (adder, file)) in found.into_iter().filter(|(path, _)| !known.contains(path)) {
        let Some(mut fragment) =
            file.read_text(limits).ok().and_then(|text| fragments::read(path, &text))
        else {
            continue;
        };
        // A fragment is often renamed once its pull request has a number.
        fragment.news.retain(|news| seen.insert(news.text.clone()));
        let is_request = |unit: &Unit| {
            unit.request.is_some_and(|request| Some(request.number) == fragment.number)
        };
        let by_issue = || {
            units.iter().position(|unit| fragment.number.is_some_and(|number| unit.is_for(number)))
        };
        let owner =
            units.iter().position(is_request).or(adder).or_else(by_issue).unwrap_or_else(|| {
                units.push(Unit::uncommitted());
                units.len() - 1
            });
        // The changelog has the same words once the release is made.
        units[owner].news.retain(|news| news.is_fragment || fragment.news.is_empty());
        units[owner].news.append(&mut fragment.news);
    }
}
