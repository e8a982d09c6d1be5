//! An entry as the JSON output and the templates see it.

use std::borrow::Cow;

use rayon::prelude::*;
use serde::Serialize;

use super::Wording;
use super::citing::Citing;
use crate::change::{ApiPath, Breaks, Category, FieldSummary, Highlight, Kind, Noun, Payload, Use};
use crate::release::{Commit, Entry, Release};

#[derive(Serialize)]
pub(super) struct Change<'e> {
    kind: Kind,
    category: Category,
    #[serde(skip_serializing_if = "Option::is_none")]
    breaks: Option<Breaks>,
    path: &'e ApiPath,
    #[serde(skip_serializing_if = "Option::is_none")]
    old_path: Option<&'e ApiPath>,
    message: String,
    noun: Noun,
    #[serde(skip_serializing_if = "Option::is_none")]
    owner: Option<&'e ApiPath>,
    module: &'e str,
    #[serde(skip_serializing_if = "Option::is_none")]
    old: Option<Cow<'e, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    new: Option<Cow<'e, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    difference: Option<&'e str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    async_too: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<&'e str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    advice: Option<&'e str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    highlight: Option<&'e Highlight>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    fields: &'e [FieldSummary],
    #[serde(skip_serializing_if = "Option::is_none")]
    count: Option<usize>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    grouped: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    accepted: Option<&'e str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'e str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    url: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    incidental: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    commits: Vec<Citation<'e>>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    uses: &'e [Use],
    symbols: Vec<Cow<'e, ApiPath>>,
    includes: Vec<Change<'e>>,
}

/// A pull request or a commit that caused a change.
#[derive(Serialize)]
struct Citation<'e> {
    id: &'e str,
    title: &'e str,
    pull_request: Option<u64>,
    url: Option<String>,
    author: &'e str,
}

fn source(commit: &Commit) -> Citation<'_> {
    let Commit { id, title, author, request, .. } = commit;
    Citation {
        id,
        title,
        pull_request: request.map(|request| request.number),
        url: commit.url(),
        author,
    }
}

/// The words of a commit come with its link.
fn message(entry: &Entry, release: &Release) -> String {
    let text = Wording::new(release, false).entry(entry);
    let citing = Citing { commits: &release.commits, with_authors: false };
    if entry.noun == Noun::Commit { citing.cited(&text, entry.unit.as_slice()) } else { text }
}

pub(super) fn changes<'e>(entries: &'e [Entry], release: &'e Release) -> Vec<Change<'e>> {
    entries.par_iter().map(|entry| change(entry, release)).collect()
}

fn change<'e>(entry: &'e Entry, release: &'e Release) -> Change<'e> {
    let commits = || entry.unit.iter().map(|index| &release.commits[*index]);
    let payload = &entry.payload;
    let [old, new] = payload.sides().map(|side| Some(side?.text));
    Change {
        kind: entry.kind,
        category: entry.category,
        breaks: entry.breaks,
        path: &entry.path,
        old_path: entry.old_path.as_ref(),
        message: message(entry, release),
        noun: entry.noun,
        owner: entry.owner.as_ref(),
        module: &entry.module,
        old,
        new,
        difference: payload.retyping().and_then(|types| types.difference.as_deref()),
        async_too: entry.has_async_twin(),
        description: entry.description.as_deref(),
        advice: entry.advice.as_deref(),
        highlight: payload.highlight(),
        fields: if let Payload::NewType { fields, .. } = payload { fields } else { &[] },
        count: entry.count(),
        grouped: entry.is_grouped(),
        accepted: entry.accepted.as_deref(),
        file: entry.place.as_ref().map(|place| place.file.as_str()),
        line: entry.place.as_ref().map(|place| place.line),
        url: commits().find(|_| entry.noun == Noun::Commit).and_then(Commit::commit_url),
        incidental: entry.is_incidental,
        commits: commits().filter(|commit| !commit.id.is_empty()).map(source).collect(),
        uses: &entry.uses,
        symbols: entry.other_paths(),
        includes: includes(entry, release),
    }
}

/// Programs tell the peers of a grouped entry by their kind, so its consequences of that kind go
/// one level down.
fn includes<'e>(entry: &'e Entry, release: &'e Release) -> Vec<Change<'e>> {
    let (mut includes, mut peers) =
        (changes(&entry.consequences, release), changes(&entry.peers, release));
    if let Some(first) = peers.first_mut() {
        first.includes.extend(includes.extract_if(.., |inner| inner.kind == entry.kind));
    }
    includes.append(&mut peers);
    includes
}
