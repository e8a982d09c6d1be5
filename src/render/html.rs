//! One self-contained page that holds every entry, for releases too large for Markdown.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use imara_diff::{Algorithm, Diff, InternedInput};
use indexmap::IndexSet;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;
use serde::Serialize;
use serde_json::json;

use super::citing::Citing;
use super::notes::{Notes, topic_of};
use super::{Template, Wording, text};
use crate::change::{ApiPath, Category, Noun, Payload};
use crate::release::{Entry, Release};
use crate::settings::Topic;

/// Unchanged words are shown this far around an edit.
const CONTEXT_WORDS: usize = 14;

#[derive(Serialize)]
struct Row<'r> {
    /// The same entry has the same id on every page of its release.
    id: String,
    release: usize,
    category: Topic,
    kind: &'static str,
    /// Every module in which users meet the change.
    modules: BTreeSet<&'r str>,
    /// Safe Markdown, turned into HTML.
    html: String,
    /// Runs of words: kept, removed, added, kept, and so on.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    words: Vec<String>,
    /// The same runs for the old and the new signature, type or value.
    #[serde(skip_serializing_if = "Option::is_none")]
    sides: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    place: Option<String>,
    /// Where the clients meet it, as lines of HTML.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    uses: Vec<String>,
    /// Its path and all that it stands for, one a line.
    names: String,
}

pub(super) fn page(
    releases: &[Release],
    notes: &[Notes],
    titles: &BTreeMap<Topic, String>,
) -> Result<String> {
    let rows = releases.par_iter().enumerate().flat_map(|(index, release)| {
        let wording = Wording::new(release, true);
        let citing = Citing { commits: &release.commits, with_authors: true };
        release.entries.par_iter().map(move |entry| row(release, index, entry, wording, citing))
    });
    let headings = releases.iter().zip(notes).map(|(release, notes)| {
        let heading = &release.heading;
        let unmet = notes.footers.iter().filter(|_| release.readers.is_some());
        let summary = unmet.fold(notes.summary.clone(), |text, footer| format!("{text} {footer}"));
        json!({"version": heading.version, "date": heading.date, "bump": release.bump, "summary": inline_html(&summary)})
    });
    let data = format!(
        r#"{{"titles":{},"releases":{},"rows":{}}}"#,
        serde_json::to_string(titles)?,
        serde_json::to_string(&headings.collect::<Vec<_>>())?,
        serde_json::to_string(&rows.collect::<Vec<_>>())?
    );
    let context = json!({
        "package": text::printable(releases.first().map_or("", |release| &release.package)),
        "style": include_str!("../../templates/page.css"),
        "script": include_str!("../../templates/page.js"),
        // No text of the package can then end the script element that holds it.
        "data": data.replace('<', "\\u003c"),
    });
    Template::new("page.html", Some(include_str!("../../templates/page.html.tera")))?
        .render(&context)
}

fn row<'r>(
    release: &Release,
    index: usize,
    entry: &'r Entry,
    wording: Wording,
    citing: Citing,
) -> Row<'r> {
    let [old, new] =
        entry.payload.sides().map(|side| side.map(|side| side.text).unwrap_or_default());
    let is_description = entry.kind.row().category == Category::Docs;
    let identity = format!(
        "{:?} {} {} {old} {new}",
        release.heading.version.as_ref().map(ToString::to_string),
        entry.kind.row().id,
        entry.path
    );
    let title = entry
        .unit
        .map(|commit| &release.commits[commit].title)
        .filter(|_| entry.noun != Noun::Commit);
    let has_several_clients =
        release.readers.as_ref().is_some_and(|readers| readers.clients.len() > 1);
    let places = super::readers::places(entry, has_several_clients, true);
    let sentence = citing.cited(&wording.entry(entry), entry.unit.as_slice());
    Row {
        id: format!("{:012x}", xxhash_rust::xxh3::xxh3_64(identity.as_bytes()) >> 16),
        release: index,
        category: topic_of(entry),
        kind: entry.kind.row().id,
        modules: modules(entry, wording),
        html: inline_html(&title.map_or(sentence.clone(), |title| {
            format!("{sentence} From “{}”.", text::prose(title))
        })),
        words: if is_description { word_diff(&old, &new) } else { Vec::new() },
        sides: sides(entry),
        place: entry
            .place
            .as_ref()
            .map(|place| format!("{}:{}", text::printable(&place.file), place.line)),
        uses: places.iter().map(|line| inline_html(line)).collect(),
        names: names(entry),
    }
}

fn modules(entry: &Entry, wording: Wording) -> BTreeSet<&str> {
    if entry.count().is_some() {
        return entry.spellings.iter().map(|path| wording.area_of(path.module_text())).collect();
    }
    let with_twins = entry.with_peers().flat_map(|peer| peer.twins.iter().chain([peer]));
    let each = with_twins.flat_map(|fact| {
        let siblings = fact
            .inheritance
            .iter()
            .flat_map(|inherited| inherited.siblings.as_deref().unwrap_or_default());
        let elsewhere = fact.sites.iter().map(|site| &site.owner).chain(siblings);
        elsewhere.map(move |path| wording.area_of(path.module_text())).chain([wording.area(fact)])
    });
    each.collect()
}

fn sides(entry: &Entry) -> Option<Vec<String>> {
    let values = || match &entry.payload {
        Payload::Retyped(types) => Some([&types.old, &types.new]),
        Payload::Revalued { old, new } => Some([old, new]),
        _ => None,
    };
    let sides = entry.signatures.as_deref().map(<[String; 2]>::each_ref).or_else(values)?;
    let [old, new] = sides.map(|side| text::printable(side));
    Some(word_diff(&old, &new))
}

fn names(entry: &Entry) -> String {
    let mut names: IndexSet<String, FxBuildHasher> = IndexSet::default();
    names.extend(entry.with_peers().flat_map(|peer| peer.paths()).map(ApiPath::to_string));
    for inner in [entry].into_iter().chain(entry.descendants()) {
        names.insert(inner.path.to_string());
        // What only follows from a change is found by its own name, without its spellings.
        if inner.kind == entry.kind {
            names.extend(inner.other_paths().iter().map(ToString::to_string));
        }
    }
    text::printable(&Vec::from_iter(names).join("\n")).into_owned()
}

fn inline_html(markdown: &str) -> String {
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, pulldown_cmark::Parser::new(markdown));
    html.trim_end().trim_start_matches("<p>").trim_end_matches("</p>").to_owned()
}

fn word_diff(old: &str, new: &str) -> Vec<String> {
    let [old, new] = [old, new].map(|text| text.split_ascii_whitespace().collect::<Vec<_>>());
    let mut input = InternedInput::default();
    input.update_before(old.iter().copied());
    input.update_after(new.iter().copied());
    let kept = |words: &[&str]| match words
        .len()
        .checked_sub(CONTEXT_WORDS)
        .filter(|tail| *tail > CONTEXT_WORDS + 3)
    {
        Some(tail) => format!("{} … {}", words[..CONTEXT_WORDS].join(" "), words[tail..].join(" ")),
        None => words.join(" "),
    };
    let (mut runs, mut position) = (Vec::new(), 0);
    for hunk in Diff::compute(Algorithm::Myers, &input).hunks() {
        let [removed, added] =
            [hunk.before, hunk.after].map(|range| range.start as usize..range.end as usize);
        runs.extend([
            kept(&old[position..removed.start]),
            old[removed.clone()].join(" "),
            new[added].join(" "),
        ]);
        position = removed.end;
    }
    runs.extend((position < old.len()).then(|| kept(&old[position..])));
    runs
}
