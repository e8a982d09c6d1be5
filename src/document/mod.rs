//! Edits a `CHANGELOG.md`: text in, text out. Only what lies between our two markers is ever replaced.

mod outline;

use std::collections::BTreeSet;
use std::ops::Range;

use anyhow::{Result, ensure};

use crate::version::Version;
use outline::{Outline, Section};

const START: &str = "<!-- api-changelog:start -->";
const END: &str = "<!-- api-changelog:end -->";
const TITLE: &str = "# Changelog";

/// One release's rendered notes.
pub struct Entry {
    pub version: Option<Version>,
    pub date: Option<String>,
    /// Starts with its heading, unless the template gives none.
    pub notes: String,
    /// The user said that this is what the Unreleased section becomes.
    pub releases_unreleased: bool,
}

/// `entries` are newest first.
pub fn update(document: &str, entries: &[Entry]) -> Result<String> {
    let (mark, text) =
        document.split_at(if document.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 });
    let [pairs, returns, newlines] = ["\r\n", "\r", "\n"].map(|end| text.matches(end).count());
    let line_end = if newlines == 0 && returns > 0 {
        "\r"
    } else if pairs * 2 > newlines {
        "\r\n"
    } else {
        "\n"
    };
    let text = if text.trim().is_empty() { &format!("{text}{TITLE}{line_end}") } else { text };
    let outline = outline::read(text)?;
    let editor = Editor { text, outline: &outline };
    let mut edits: Vec<Edit> = entries
        .iter()
        .enumerate()
        .flat_map(|(index, entry)| {
            editor.place(entry, index == 0 && entries.iter().all(|entry| entry.version.is_some()))
        })
        .collect();
    edits.sort_by_key(|edit| (edit.span.start, edit.is_section));

    let (mut edited, mut position) = (String::new(), 0);
    for Edit { span, text: new, stands_apart, .. } in edits {
        edited.push_str(&text[position..span.start]);
        position = span.end;
        let is_apart = |edited: &str| {
            edited.is_empty() || ["\n\n", "\n\r\n", "\r\r"].iter().any(|gap| edited.ends_with(gap))
        };
        while stands_apart && !is_apart(&edited) {
            edited.push_str(line_end);
        }
        edited.push_str(&new.replace('\n', line_end));
        if stands_apart {
            edited.push_str(&line_end.repeat(if position < text.len() { 2 } else { 1 }));
        }
    }
    edited.push_str(&text[position..]);

    let written = outline::read(&edited)?;
    let filled: BTreeSet<_> = written
        .sections
        .iter()
        .filter(|section| section.block.is_some())
        .map(|section| &section.version)
        .collect();
    ensure!(
        entries.iter().all(|entry| filled.contains(&entry.version)),
        "the notes would land inside a code fence or an HTML block that is never closed, or the template's heading names no version; correct that"
    );
    Ok(format!("{mark}{edited}"))
}

struct Edit {
    span: Range<usize>,
    text: String,
    /// It needs a blank line on each side.
    stands_apart: bool,
    is_section: bool,
}

struct Editor<'d> {
    text: &'d str,
    outline: &'d Outline,
}

impl Editor<'_> {
    fn section(&self, version: Option<&Version>) -> Option<&Section> {
        self.outline.sections.iter().find(|section| section.version.as_ref() == version)
    }

    fn place(&self, entry: &Entry, is_latest: bool) -> Vec<Edit> {
        if let Some(section) = self.section(entry.version.as_ref()) {
            return vec![refill(section, entry)];
        }
        let is_newest = self.outline.sections.iter().all(|section| section.version < entry.version);
        // A generated block for unreleased work describes this very release once it has a number.
        let becomes_it = |section: &&Section| {
            is_latest && (entry.releases_unreleased || is_newest && section.block.is_some())
        };
        match self
            .section(None)
            .filter(becomes_it)
            .and_then(|section| Some((section, self.rename(section, entry)?)))
        {
            Some((section, rename)) => vec![rename, refill(section, entry)],
            None => vec![self.insert(entry)],
        }
    }

    /// Puts the version where the heading says "Unreleased", and the date after it.
    fn rename(&self, section: &Section, entry: &Entry) -> Option<Edit> {
        let line = self.text[section.heading.clone()]
            .split(['\r', '\n'])
            .next()?
            .trim_end_matches(['#', ' ']);
        let word = line.to_ascii_lowercase().find("unreleased")?;
        let date = entry.date.as_ref().map(|date| format!(" - {date}")).unwrap_or_default();
        let text =
            format!("{}{}{date}", entry.version.as_ref()?, &line[word + "unreleased".len()..]);
        Some(Edit {
            span: section.heading.start + word..section.heading.start + line.len(),
            text,
            stands_apart: false,
            is_section: false,
        })
    }

    fn insert(&self, entry: &Entry) -> Edit {
        let sections = &self.outline.sections;
        let released: Vec<_> =
            sections.iter().filter_map(|section| section.version.as_ref()).collect();
        let is_oldest_first = released.len() > 1 && released.is_sorted();
        let follows = |section: &&Section| match (&section.version, &entry.version) {
            (None, _) => {
                is_oldest_first && std::ptr::eq(*section, &raw const sections[sections.len() - 1])
            }
            (Some(_), None) => !is_oldest_first,
            (Some(own), Some(new)) => (own < new) != is_oldest_first,
        };
        let next = sections.iter().find(follows);
        let at = next.map_or_else(
            || sections.last().map_or(self.outline.foot, |last| last.end),
            |next| next.heading.start,
        );
        let level = next.or(sections.last()).map_or(2, |neighbour| neighbour.level);
        let title = split_heading(&entry.notes).0.map_or_else(
            || {
                let date = entry.date.as_ref().map(|date| format!(" - {date}")).unwrap_or_default();
                format!("[{}]{date}", entry.version.as_ref().map_or("Unreleased", Version::as_str))
            },
            str::to_owned,
        );
        let text = format!("{} {title}\n\n{}", "#".repeat(level), block(entry, level));
        Edit { span: at..at, text, stands_apart: true, is_section: true }
    }
}

/// Replaces the section's generated block, or adds one after what people wrote.
fn refill(section: &Section, entry: &Entry) -> Edit {
    let span = section.block.clone().unwrap_or(section.end..section.end);
    Edit {
        span,
        text: block(entry, section.level),
        stands_apart: section.block.is_none(),
        is_section: false,
    }
}

fn split_heading(notes: &str) -> (Option<&str>, &str) {
    let notes = notes.trim();
    let (first, rest) = notes.split_once('\n').unwrap_or((notes, ""));
    let title = first.strip_prefix("## ").or_else(|| first.strip_prefix("# "));
    title.map_or((None, notes), |title| (Some(title.trim()), rest.trim()))
}

fn block(entry: &Entry, level: usize) -> String {
    let deeper = "#".repeat(level.clamp(2, 4) - 2);
    let lines = split_heading(&entry.notes).1.lines().map(|line| {
        if line.starts_with("###") { format!("{deeper}{line}") } else { line.to_owned() }
    });
    format!("{START}\n\n{}\n\n{END}", lines.collect::<Vec<_>>().join("\n"))
}
