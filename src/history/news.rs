//! Gives each unit what people wrote of it, in the changelog or in fragments.

use std::sync::LazyLock;

use indexmap::IndexMap;
use regex::Regex;
use rustc_hash::FxHashSet;

use super::edits::{Edit, Role};
use super::items::{self, Item};
use super::likeness::Titles;
use super::{Intent, Unit, caseless, fragments, numbers_in, title};
use crate::snapshot::paths::file_name;
use crate::snapshot::{File, Limits, Paper, Snapshot};
use crate::text::{sentence_case, whole_sentences, without_emphasis};
use crate::version::Version;

/// A commit that adds more lines to the changelog writes up a release, and not its own work.
const MOST_OWN_ITEMS: usize = 3;

const LONGEST_LINE: usize = 320;

/// The references and the thanks at the end of a line, which the link replaces.
static REFERENCES: LazyLock<Regex> = LazyLock::new(|| {
    caseless(
        r"(?:[ ,.(]*(?:(?:see|fix(?:es)?|pr|issues?|in|and) )?(?:\[[#!]?[0-9]+\](?:\([^()]*\)|\[[^\]]*\])?|`#?[0-9]+ <[^<>]*>`_+|:(?:pr|pull|issue):`[^`]*`|[#!][0-9]+|<?https://\S+/(?:pull|issues)/[0-9]+>?)\)?)+(?: by \[?@\S+)?[. ]*$",
    )
});

static OPENING_REFERENCE: LazyLock<Regex> =
    LazyLock::new(|| caseless(r"^(?:\[#[0-9]+\]\([^()]*\)|`#[0-9]+ <[^<>]*>`_+|#[0-9]+)[ :-]*"));
static THANKS: LazyLock<Regex> = LazyLock::new(|| caseless(r" --(?: by)? :user:`.*$"));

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
        let text = without_emphasis(&text.replace(title::is_emoji, " "));
        let text = OPENING_REFERENCE.replace(&text, "");
        let text = REFERENCES.replace(&text, "");
        let text = whole_sentences(&THANKS.replace(&text, ""), LONGEST_LINE);
        Self { intent, text: sentence_case(text.trim_end_matches(['.', ' '])), is_fragment }
    }
}

/// Adds the changelog's new lines to their units, and returns all of those lines.
pub(super) fn add_changelog(
    units: &mut Vec<Unit>,
    edits: &[Edit],
    snapshots: [&Snapshot; 2],
    previous: Option<&Version>,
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
    // The past releases are as a rule at the end, and unchanged.
    let tail = shared_tail(&old, &new);
    let known: FxHashSet<&str> = old[..old.len() - tail].lines().map(str::trim).collect();
    let mut items = items::of(&new[..new.len() - tail], false);
    // People also reword the sections of past releases.
    let is_past = |item: &Item| {
        item.release.as_ref().zip(previous).is_some_and(|(release, previous)| release <= previous)
    };
    items.retain(|item| !known.contains(item.first_line.as_str()) && !is_past(item));
    let written = items.iter().map(|item| item.text.clone()).collect();
    // A line that links to a commit was made from its subject, by another tool.
    items.retain(|item| !item.text.contains("/commit/"));
    let mut unclaimed = Vec::new();
    for item in items {
        let numbers: Vec<u64> = numbers_in(&item.text).collect();
        let requested = |unit: &&mut Unit| {
            unit.request.is_some_and(|request| numbers.contains(&request.number))
        };
        let mut is_claimed = false;
        for unit in units.iter_mut().filter(requested) {
            unit.news.push(news_of(&item));
            is_claimed = true;
        }
        if !is_claimed {
            unclaimed.push(item);
        }
    }
    claim_by_edit(units, edits, &mut unclaimed, limits);
    let titles = Titles::of(units);
    for item in unclaimed {
        let news = news_of(&item);
        match owner_by_words(units, &titles, numbers_in(&item.text), &news.text) {
            Some(owner) => units[owner].news.push(news),
            // An advisory is news even where its commit keeps quiet about it.
            None if news.intent == Some(Intent::Security) => {
                units.push(Unit::uncommitted(vec![news]));
            }
            None => {}
        }
    }
    written
}

/// The unit with behaviour that is for one of these issues, or whose title says the same as `text`.
fn owner_by_words(
    units: &[Unit],
    titles: &Titles,
    mut issues: impl Iterator<Item = u64>,
    text: &str,
) -> Option<usize> {
    let is_for = |unit: &Unit, issue| unit.has_behaviour() && unit.issues.contains(&issue);
    issues
        .find_map(|issue| units.iter().position(|unit| is_for(unit, issue)))
        .or_else(|| titles.closest(text))
}

fn news_of(item: &Item) -> News {
    News::new(item.intent, &item.text, false)
}

/// A line without a number belongs to the unit that wrote it along with its code.
fn claim_by_edit(units: &mut [Unit], edits: &[Edit], items: &mut Vec<Item>, limits: &Limits) {
    for edit in edits.iter().filter(|edit| edit.role == Role::Changelog) {
        if items.is_empty()
            || !units[edit.unit].news.is_empty()
            || !units[edit.unit].has_behaviour()
        {
            continue;
        }
        let [before, after] = edit.files.each_ref().map(|file| {
            file.as_ref().and_then(|file| file.read_text(limits).ok()).unwrap_or_default()
        });
        let added = added_part(&before, &after);
        let is_added =
            |item: &Item| added.contains(&item.first_line) && !before.contains(&item.first_line);
        if items.iter().filter(|item| is_added(item)).count() <= MOST_OWN_ITEMS {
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
    &after[..after.len() - shared_tail(before, after)]
}

/// The length of the whole lines that both texts end with.
fn shared_tail(before: &str, after: &str) -> usize {
    let [before, after] = [before, after].map(|text| text.split_inclusive('\n').rev());
    before.zip(after).take_while(|(old, new)| old == new).map(|(line, _)| line.len()).sum()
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
        } else if is_withdrawn(edit, edits) {
            found.shift_remove(edit.path.as_str());
        }
    }
    for file in new.papers.of_sort(Paper::Fragment) {
        found.entry(&file.path).or_insert((None, file)).1 = file;
    }
    let (mut seen, titles) = (FxHashSet::default(), Titles::of(units));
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
        let with_code = adder.filter(|adder| units[*adder].has_behaviour());
        let text = fragment.news.first().map_or("", |news| &news.text);
        let by_words = || owner_by_words(units, &titles, fragment.number.into_iter(), text);
        let Some(owner) =
            units.iter().position(is_request).or(with_code).or_else(by_words).or(adder)
        else {
            units.push(Unit::uncommitted(fragment.news));
            continue;
        };
        // The changelog has the same words once the release is made.
        units[owner].news.retain(|news| news.is_fragment || fragment.news.is_empty());
        units[owner].news.append(&mut fragment.news);
    }
    let is_repeated =
        |news: &News| !news.is_fragment && seen.iter().any(|text| news.text.starts_with(text));
    for unit in units {
        unit.news.retain(|news| !is_repeated(news));
    }
}

/// Where most changes come with words for users, a lone commit without any, whose title claims no
/// fix and no feature, is not meant for them.
pub(super) fn pass_over_small_commits(units: &mut [Unit]) {
    const FEWEST_DESCRIBED: usize = 3;
    let described = units.iter().filter(|unit| !unit.news.is_empty()).count();
    let requests =
        units.iter().filter(|unit| unit.has_behaviour() && unit.request.is_some()).count();
    if described < FEWEST_DESCRIBED || described * 2 < requests || requests == 0 {
        return;
    }
    let is_small = |unit: &&mut Unit| {
        unit.request.is_none()
            && unit.news.is_empty()
            && !unit.is_declared
            && matches!(unit.intent, Intent::Unclear | Intent::Speed)
    };
    units.iter_mut().filter(is_small).for_each(|unit| unit.intent = Intent::Housekeeping);
}

/// A release deletes all fragments. Work that deletes one, and rewrites another of the same issue, takes it back.
fn is_withdrawn(deletion: &Edit, edits: &[Edit]) -> bool {
    let issue = |edit: &Edit| file_name(&edit.path).split('.').next().map(str::to_owned);
    let first = edits.partition_point(|edit| edit.unit < deletion.unit);
    let mut of_unit = edits[first..].iter().take_while(|edit| edit.unit == deletion.unit);
    of_unit.any(|edit| {
        edit.role == Role::Fragment
            && edit.files.iter().all(Option::is_some)
            && issue(edit) == issue(deletion)
    })
}
