//! Arranges a release's entries into the sections of its notes.

use std::collections::BTreeMap;

use serde::Serialize;

use super::lines::{self, Item};
use super::stories::{self, Citing};
use super::summary;
use super::text::code;
use super::wording::Wording;
use crate::change::{Breaks, Category, Noun};
use crate::release::{Entry, Release, why_counted};
use crate::settings::{Settings, Topic};

/// A section with more lines gets a heading for each module.
const LINES_WITHOUT_HEADINGS: usize = 30;

#[derive(Clone, Serialize)]
pub(super) struct Notes {
    pub summary: String,
    pub sections: Vec<Section>,
    /// The counted categories, and what a size budget left out.
    pub footers: Vec<String>,
}

#[derive(Clone, Serialize)]
pub(super) struct Section {
    pub category: Category,
    /// Set in the section of the breaks that only a type checker sees.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub breaks: Option<Breaks>,
    #[serde(skip)]
    pub topic: Topic,
    pub title: String,
    pub groups: Vec<Group>,
}

#[derive(Clone, Serialize)]
pub(super) struct Group {
    pub title: Option<String>,
    pub items: Vec<Item>,
}

pub(super) fn topic_of(entry: &Entry) -> Topic {
    if entry.is_typing_break() { Topic::Typing } else { entry.category.into() }
}

/// What goes into one section.
#[derive(Default)]
struct Contents<'r> {
    stories: Vec<stories::Story<'r>>,
    entries: Vec<&'r Entry>,
}

impl Notes {
    pub(super) fn new(release: &Release, settings: &Settings, full: bool) -> Self {
        let wording = Wording { is_sdk: release.is_sdk, full };
        let citing = Citing { commits: &release.commits, with_authors: settings.authors };
        let why_counted = |entry: &Entry| why_counted(entry).filter(|_| !full);
        let listed: Vec<&Entry> =
            release.entries.iter().filter(|entry| why_counted(entry).is_none()).collect();
        let mut notes = Self { summary: String::new(), sections: Vec::new(), footers: Vec::new() };
        // An SDK's descriptions are its manual, so edits to them stay news.
        let has_news = !release.is_sdk
            && (release.is_partly_written
                || listed.iter().any(|entry| entry.category < Category::Docs));
        let mut unlisted_docs = 0;
        for (topic, Contents { stories, entries }) in by_topic(listed.clone(), release, full) {
            let title = settings.titles.get(&topic).cloned().unwrap_or_default();
            let category =
                stories.first().map_or_else(|| entries[0].category, |story| story.category);
            let mut items: Vec<Item> =
                stories.iter().map(|story| story.item(wording, citing)).collect();
            let facts = match topic {
                Topic::Cosmetic | Topic::Internal => {
                    notes.footers.extend(
                        (!entries.is_empty())
                            .then(|| format!("{title}: {}.", summary::tallies(&entries))),
                    );
                    Vec::new()
                }
                Topic::Docs => lines::docs(&entries, wording, has_news),
                Topic::Added | Topic::Changed => lines::within_budget(&entries, wording),
                _ => lines::lines(&entries, wording),
            };
            if topic == Topic::Docs {
                unlisted_docs =
                    entries.len() - facts.iter().map(|item| item.entries).sum::<usize>();
            }
            let has_headings =
                !release.is_sdk && topic != Topic::Docs && facts.len() > LINES_WITHOUT_HEADINGS;
            let cite = |item: Item| {
                if topic == Topic::Docs {
                    item
                } else {
                    Item { text: citing.cited(&item.text, &item.commits), ..item }
                }
            };
            items.extend(facts.into_iter().map(cite));
            if !items.is_empty() {
                let breaks = (topic == Topic::Typing).then_some(Breaks::Typing);
                notes.sections.push(Section {
                    category,
                    breaks,
                    topic,
                    title,
                    groups: groups(items, has_headings),
                });
            }
        }

        let has_words = release.commits.iter().any(|commit| {
            commit.headline.as_ref().is_some_and(|(category, _)| *category < Category::Docs)
        });
        let lines = notes.sections.iter().map(|section| {
            (section.topic, section.groups.iter().map(|group| group.items.len()).sum())
        });
        notes.summary = summary::opening(
            release,
            &listed,
            (has_words && !release.is_sdk).then(|| lines.collect()).as_ref(),
        );
        // A reader of people's words, or of a branch's preview, has no use for the tallies.
        let is_brief = release.heading.is_preview || release.is_partly_written;
        if !full && (is_brief || has_words && !release.is_sdk) {
            notes.footers.clear();
        }
        let reasons: Vec<_> = release.entries.iter().filter_map(why_counted).collect();
        notes
            .footers
            .splice(0..0, summary::unlisted(&reasons, unlisted_docs).filter(|_| !is_brief));
        notes
    }
}

fn by_topic<'r>(
    listed: Vec<&'r Entry>,
    release: &'r Release,
    full: bool,
) -> BTreeMap<Topic, Contents<'r>> {
    let is_told = |entry: &&Entry| {
        entry.category < Category::Docs
            || entry.noun == Noun::Commit && (full || entry.category == Category::Docs)
    };
    let (told, others): (Vec<&Entry>, Vec<&Entry>) = listed.into_iter().partition(is_told);
    let (stories, rest) = stories::gather(told, &release.commits, release.is_sdk);
    let mut topics: BTreeMap<Topic, Contents> = BTreeMap::new();
    for story in stories {
        topics.entry(story.category.into()).or_default().stories.push(story);
    }
    for entry in rest.into_iter().chain(others) {
        topics.entry(topic_of(entry)).or_default().entries.push(entry);
    }
    topics
}

fn groups(items: Vec<Item>, has_headings: bool) -> Vec<Group> {
    if !has_headings || items.iter().all(|item| item.area == items[0].area) {
        return vec![Group { title: None, items }];
    }
    let mut by_area: BTreeMap<String, Vec<Item>> = BTreeMap::new();
    for item in items {
        by_area.entry(item.area.clone()).or_default().push(item);
    }
    by_area
        .into_iter()
        .map(|(area, items)| Group { title: (!area.is_empty()).then(|| code(&area)), items })
        .collect()
}
