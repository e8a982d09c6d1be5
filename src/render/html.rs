//! One self-contained page that holds every entry, for releases too large for Markdown.

use std::borrow::Cow;
use std::collections::BTreeMap;

use anyhow::Result;
use imara_diff::{Algorithm, Diff, InternedInput};
use rayon::prelude::*;
use serde::Serialize;
use serde_json::json;

use super::lines::area;
use super::notes::{Notes, topic_of};
use super::stories::Citing;
use super::{Template, Wording, text};
use crate::change::{ApiPath, Category};
use crate::release::{Entry, Release};
use crate::settings::Topic;

/// Unchanged words are shown this far around an edit.
const CONTEXT_WORDS: usize = 14;
const MOST_SYMBOLS: usize = 50;

#[derive(Serialize)]
struct Row<'r> {
    release: usize,
    category: Topic,
    kind: &'static str,
    area: &'r str,
    path: &'r str,
    /// Safe Markdown, turned into HTML.
    html: String,
    /// Runs of words: kept, removed, added, kept, and so on.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    words: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    related: Vec<Cow<'r, ApiPath>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    more: Option<usize>,
}

pub(super) fn page(
    releases: &[Release],
    notes: &[Notes],
    titles: &BTreeMap<Topic, String>,
) -> Result<String> {
    let rows = releases.par_iter().enumerate().flat_map(|(index, release)| {
        let wording = Wording { is_sdk: release.is_sdk, full: true };
        let citing = Citing { commits: &release.commits, with_authors: false };
        release.entries.par_iter().map(move |entry| row(index, entry, wording, citing))
    });
    let headings = releases.iter().zip(notes).map(|(release, notes)| {
        let heading = &release.heading;
        json!({"version": heading.version, "date": heading.date, "bump": release.bump, "summary": inline_html(&notes.summary)})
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

fn row<'r>(release: usize, entry: &'r Entry, wording: Wording, citing: Citing) -> Row<'r> {
    let included = entry.descendants().into_iter().map(|inner| Cow::Borrowed(&inner.path));
    let mut related: Vec<_> = included.chain(entry.other_paths()).collect();
    let most = if entry.category == Category::Docs { 3 } else { MOST_SYMBOLS };
    let more = related.len().checked_sub(most).filter(|more| *more > 0);
    related.truncate(most);
    let [old, new] =
        entry.payload.sides().map(|side| side.map(|side| side.text).unwrap_or_default());
    Row {
        release,
        category: topic_of(entry),
        kind: entry.kind.row().id,
        area: area(entry),
        path: entry.path.as_str(),
        html: inline_html(&citing.cited(&wording.entry(entry), &entry.commits)),
        words: if entry.kind.row().category == Category::Docs {
            word_diff(&old, &new)
        } else {
            Vec::new()
        },
        related,
        more,
    }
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
