//! The lines that people's words lead: a title, its link, and then the API facts behind it.

use super::citing::Citing;
use super::lines::{Item, siblings};
use super::text::prose;
use super::wording::{Wording, with_stop};
use crate::change::{Category, Noun, Trait};
use crate::python::count_word;
use crate::release::{Commit, Entry, order};

/// More facts than fit in this many characters go below their title, or are only named.
const LONGEST_INLINE: usize = 300;
/// In an SDK, a commit with more entries is a regeneration, and its facts keep their own layout.
const MOST_UNDER_TITLE_IN_SDK: usize = 3;
/// One line in people's words.
pub(super) struct Story<'r> {
    pub category: Category,
    commit: usize,
    words: &'r str,
    /// The entry of the words themselves, where no API fact stands for them.
    own: Option<&'r Entry>,
    facts: Vec<&'r Entry>,
}

/// The stories of `entries`, in the order of their commits, and the entries that belong to none.
pub(super) fn gather<'r>(
    entries: Vec<&'r Entry>,
    commits: &'r [Commit],
    is_sdk: bool,
) -> (Vec<Story<'r>>, Vec<&'r Entry>) {
    let mut by_commit: Vec<Vec<Story>> = commits.iter().map(|_| Vec::new()).collect();
    let (own, facts): (Vec<&Entry>, Vec<&Entry>) =
        entries.into_iter().partition(|entry| entry.noun == Noun::Commit);
    for entry in own {
        let Some(commit) = entry.unit else { continue };
        let words = entry.description.as_deref().unwrap_or_default();
        by_commit[commit].push(Story {
            category: entry.category,
            commit,
            words,
            own: Some(entry),
            facts: Vec::new(),
        });
    }
    for (commit, (stories, Commit { headline, .. })) in
        by_commit.iter_mut().zip(commits).enumerate()
    {
        if let Some((category, words)) = headline
            && stories.iter().all(|story| story.words != words)
        {
            stories.insert(
                0,
                Story { category: *category, commit, words, own: None, facts: Vec::new() },
            );
        }
    }
    let mut rest = Vec::new();
    for entry in facts {
        match entry.unit.and_then(|commit| host(&mut by_commit[commit], entry)) {
            Some(story) => story.facts.push(entry),
            None => rest.push(entry),
        }
    }
    let mut stories: Vec<Story> = by_commit.into_iter().flatten().collect();
    for story in
        stories.iter_mut().filter(|story| is_sdk && story.facts.len() > MOST_UNDER_TITLE_IN_SDK)
    {
        rest.append(&mut story.facts);
    }
    rest.sort_by(|left, right| order(left, right));
    stories.retain(|story| story.own.is_some() || !story.facts.is_empty());
    stories.sort_by_key(|story| {
        (story.own.is_none() && story.facts.iter().all(|fact| fact.is_incidental), story.commit)
    });
    (stories, rest)
}

/// Which of its commit's stories an entry belongs to.
fn host<'s, 'r>(stories: &'s mut [Story<'r>], entry: &Entry) -> Option<&'s mut Story<'r>> {
    let is_of_section =
        |story: &Story| story.category == entry.category && !entry.is_typing_break();
    // A fix may well move a default, and is still told once.
    let takes_detail = |story: &Story| {
        let is_weak = story.own.is_some() && story.category != Category::Breaking;
        story.category.is_news()
            && (entry.kind.is(Trait::Note) || entry.category == Category::Changed && is_weak)
    };
    let names_it =
        |story: &Story| is_of_section(story) && count_word(story.words, entry.path.name()) > 0;
    let place = stories
        .iter()
        .position(names_it)
        .or_else(|| stories.iter().position(is_of_section))
        .or_else(|| stories.iter().position(takes_detail));
    stories.get_mut(place?)
}

impl Story<'_> {
    pub(super) fn item(&self, wording: Wording, citing: Citing) -> Item {
        let title = format!("{}{}", prose(self.words), citing.cite(&[self.commit]));
        let news = &citing.commits[self.commit].news;
        let untold: Vec<&Entry> = self
            .facts
            .iter()
            .copied()
            .filter(|entry| wording.full || !self.tells(entry, news))
            .collect();
        let is_plain_addition = |entry: &&Entry| entry.is_plain_addition();
        let (additions, others): (Vec<&Entry>, Vec<&Entry>) =
            untold.into_iter().partition(is_plain_addition);
        let mut sentences = Vec::from_iter(wording.names_of_additions(&additions).map(with_stop));
        sentences.extend(siblings(&others, wording).iter().map(|run| wording.run(run)));
        let is_inline = sentences.len() < 2
            || sentences.iter().map(String::len).sum::<usize>() <= LONGEST_INLINE;
        let own_notes = self.own.map(Wording::notes_of_commit).unwrap_or_default();
        let (text, children) = match (is_inline, sentences.is_empty()) {
            (_, true) => (format!("{title}.{own_notes}"), Vec::new()),
            (true, _) => {
                (format!("{title}: {}{own_notes}", continued(&sentences.join(" "))), Vec::new())
            }
            (false, _) if own_notes.is_empty() => (format!("{title}:"), sentences),
            (false, _) => (format!("{title}.{own_notes}"), sentences),
        };
        Item {
            text,
            children,
            entries: self.facts.len() + usize::from(self.own.is_some()),
            module: String::new(),
            kind: self.facts.iter().chain(&self.own).map(|entry| entry.kind).min(),
            commits: Vec::new(),
        }
    }

    /// Whether the words say all that an entry would. A break is always spelled out.
    fn tells(&self, entry: &Entry, news: &[String]) -> bool {
        let is_for_users = !news.is_empty();
        if let Some(note) = entry.description.as_ref().filter(|_| entry.kind.is(Trait::Note)) {
            return is_for_users || self.words.contains(note.trim_end_matches('.'));
        }
        let mut spans = news
            .iter()
            .map(String::as_str)
            .chain([self.words])
            .flat_map(|text| text.split('`').skip(1));
        let mut is_named =
            || spans.any(|span| !span.contains(' ') && count_word(span, entry.path.name()) > 0);
        (entry.is_plain_addition() || is_for_users && !entry.is_breaking())
            && !entry.is_grouped()
            && entry.is_about_code()
            && is_named()
    }
}

/// A sentence as it goes on after a colon.
fn continued(sentence: &str) -> String {
    let is_ours =
        ["The ", "Now ", "No ", "New ", "Setting "].iter().any(|start| sentence.starts_with(start));
    if is_ours { sentence[..1].to_lowercase() + &sentence[1..] } else { sentence.to_owned() }
}
