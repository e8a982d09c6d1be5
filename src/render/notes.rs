//! Arranges a release's entries into the sections of its notes.

use std::collections::BTreeMap;

use serde::Serialize;

use super::citing::Citing;
use super::lines::{self, Item};
use super::stories::{self};
use super::wording::Wording;
use super::{by_resource, docs, overflow, summary};
use crate::change::{Breaks, Category, Noun, Status};
use crate::release::{Entry, MOST_UNGROUPED_BREAKS, Release, why_counted};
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
    match entry.category {
        _ if entry.status() == Some(Status::Possible) => Topic::Possible,
        _ if entry.status() == Some(Status::Guarded) => Topic::Guarded,
        Category::Breaking if entry.is_typing_break() || entry.status() == Some(Status::Typing) => {
            Topic::Typing
        }
        Category::Changed if entry.acts_on_stacks() => Topic::Stacks,
        category => category.into(),
    }
}

/// What goes into one section.
#[derive(Default)]
struct Contents<'r> {
    stories: Vec<stories::Story<'r>>,
    entries: Vec<&'r Entry>,
}

impl Contents<'_> {
    /// The lines of a section. Beside `has_news`, few edits to descriptions are worth one.
    fn groups(&self, topic: Topic, wording: Wording, citing: Citing, has_news: bool) -> Vec<Group> {
        let entries = &self.entries;
        let stories: Vec<Item> =
            self.stories.iter().map(|story| story.item(wording, citing)).collect();
        let untitled = |items| vec![Group { title: None, items }];
        let mut groups = match topic {
            Topic::Cosmetic | Topic::Internal => Vec::new(),
            Topic::Docs => untitled(docs::items(entries, wording, has_news)),
            Topic::Breaking
                if wording.layout.is_generated && entries.len() > MOST_UNGROUPED_BREAKS =>
            {
                by_resource::groups(entries, wording)
            }
            Topic::Added | Topic::Changed => by_area(overflow::items(entries, wording), wording),
            _ => by_area(lines::lines(entries, wording), wording),
        };
        for item in
            groups.iter_mut().flat_map(|group| &mut group.items).filter(|_| topic != Topic::Docs)
        {
            item.text = citing.cited(&item.text, &item.commits);
        }
        match groups.first_mut().filter(|first| first.title.is_none()) {
            Some(first) => _ = first.items.splice(..0, stories),
            None => _ = groups.splice(..0, untitled(stories)),
        }
        groups.retain(|group| !group.items.is_empty());
        groups
    }
}

impl Notes {
    pub(super) fn new(release: &Release, settings: &Settings, full: bool) -> Self {
        if let Some(readers) = &release.readers {
            return super::readers::notes(release, readers, settings, full);
        }
        let (wording, is_sdk) = (Wording::new(release, full), release.layout.is_sdk);
        let citing = Citing { commits: &release.commits, with_authors: settings.authors };
        let why_counted = |entry: &Entry| why_counted(entry).filter(|_| !full);
        let listed = release.entries.iter().filter(|entry| why_counted(entry).is_none());
        let listed: Vec<&Entry> =
            listed.filter(|entry| !summary::is_in_opening(entry, release)).collect();
        let mut notes = Self { summary: String::new(), sections: Vec::new(), footers: Vec::new() };
        // An SDK's descriptions are its manual, so edits to them stay news.
        let has_news = !is_sdk
            && (release.is_partly_written || listed.iter().any(|entry| entry.category.is_news()));
        let mut unlisted_docs = 0;
        for (topic, contents) in by_topic(listed.clone(), release, full) {
            let Contents { stories, entries } = &contents;
            let title = settings.titles.get(&topic).cloned().unwrap_or_default();
            let category =
                stories.first().map_or_else(|| entries[0].category, |story| story.category);
            let groups = contents.groups(topic, wording, citing, has_news);
            if topic == Topic::Docs {
                let told: usize =
                    groups.iter().flat_map(|group| &group.items).map(|item| item.entries).sum();
                unlisted_docs = (entries.len() + stories.len()).saturating_sub(told);
            } else if topic > Topic::Docs && !entries.is_empty() {
                notes.footers.push(format!("{title}: {}.", summary::tallies(entries)));
            }
            if !groups.is_empty() {
                let breaks = (topic == Topic::Typing).then_some(Breaks::Typing);
                notes.sections.push(Section { category, breaks, topic, title, groups });
            }
        }

        let has_words = release
            .commits
            .iter()
            .any(|commit| commit.headline.as_ref().is_some_and(|(category, _)| category.is_news()));
        let lines = notes.sections.iter().map(|section| {
            (section.topic, section.groups.iter().map(|group| group.items.len()).sum())
        });
        notes.summary = summary::opening(
            release,
            &listed,
            (has_words && !is_sdk).then(|| lines.collect()).as_ref(),
        );
        // A reader of people's words, or of a branch's preview, has no use for the tallies.
        let is_brief = release.heading.is_preview || release.is_partly_written;
        if !full && (is_brief || has_words && !is_sdk) {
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
        entry.category.is_news()
            || entry.noun == Noun::Commit && (full || entry.category == Category::Docs)
    };
    let (told, others): (Vec<&Entry>, Vec<&Entry>) = listed.into_iter().partition(is_told);
    let (stories, rest) = stories::gather(told, &release.commits, release.layout.is_sdk);
    let mut topics: BTreeMap<Topic, Contents> = BTreeMap::new();
    for story in stories {
        topics.entry(story.category.into()).or_default().stories.push(story);
    }
    for entry in rest.into_iter().chain(others) {
        topics.entry(topic_of(entry)).or_default().entries.push(entry);
    }
    topics
}

fn by_area(items: Vec<Item>, wording: Wording) -> Vec<Group> {
    let is_in_one_area = || {
        items.iter().all(|item| wording.area_of(&item.module) == wording.area_of(&items[0].module))
    };
    if wording.layout.is_sdk || items.len() <= LINES_WITHOUT_HEADINGS || is_in_one_area() {
        return vec![Group { title: None, items }];
    }
    let mut by_area: BTreeMap<String, Vec<Item>> = BTreeMap::new();
    for item in items {
        by_area.entry(wording.area_of(&item.module).to_owned()).or_default().push(item);
    }
    let each = by_area.into_iter().map(|(area, items)| Group {
        title: (!area.is_empty()).then(|| wording.name(&area)),
        items,
    });
    each.collect()
}
