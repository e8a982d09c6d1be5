//! Finds a changelog's release sections and generated blocks, as a Markdown parser sees them.

use std::ops::Range;

use anyhow::{Result, bail};
use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use super::{END, START};
use crate::version::Version;

pub(super) struct Section {
    /// `None` for Unreleased.
    pub version: Option<Version>,
    pub level: usize,
    pub heading: Range<usize>,
    /// Where the next release, a higher heading or the link definitions at the foot start.
    pub end: usize,
    /// From the start marker to the end of the end marker.
    pub block: Option<Range<usize>>,
}

pub(super) struct Outline {
    pub sections: Vec<Section>,
    /// Where the link definitions at the foot start.
    pub foot: usize,
}

struct Heading {
    level: usize,
    span: Range<usize>,
    text: String,
}

pub(super) fn read(text: &str) -> Result<Outline> {
    // A lone carriage return ends a line too, and this keeps every offset.
    let text =
        &text.split("\r\n").map(|line| line.replace('\r', "\n")).collect::<Vec<_>>().join("\r\n");
    let (headings, blocks, content_end) = scan(text)?;
    let rest_of_line = text[content_end..]
        .find('\n')
        .filter(|_| content_end > 0 && !text[..content_end].ends_with('\n'));
    let content_end = rest_of_line.map_or(content_end, |end| content_end + end + 1);
    // Whatever follows the last block of content is blank lines and link definitions.
    let foot =
        text[content_end..].find('[').map_or(text.len(), |at| line_start(text, content_end + at));
    let mut sections: Vec<Section> = Vec::new();
    for heading in headings {
        let is_deeper = sections
            .last()
            .is_some_and(|last| heading.level > last.level && last.end > heading.span.start);
        let version = named_release(&heading.text, is_deeper);
        if let Some(last) = sections
            .last_mut()
            .filter(|_| version.is_some() || !is_deeper && !is_category(&heading.text))
        {
            last.end = last.end.min(heading.span.start);
        }
        sections.extend(version.map(|version| Section {
            version,
            level: heading.level,
            heading: heading.span,
            end: foot,
            block: None,
        }));
    }
    for block in blocks {
        let above = sections.partition_point(|section| section.heading.start < block.start);
        if let Some(section) = above.checked_sub(1).map(|index| &mut sections[index]) {
            section.end = section.end.max(block.end);
            section.block.get_or_insert(block);
        }
    }
    Ok(Outline { sections, foot })
}

fn line_start(text: &str, offset: usize) -> usize {
    text[..offset].rfind('\n').map_or(0, |newline| newline + 1)
}

/// The top-level headings outside generated blocks, those blocks, and where the last content ends.
fn scan(text: &str) -> Result<(Vec<Heading>, Vec<Range<usize>>, usize)> {
    let (mut headings, mut blocks) = (Vec::<Heading>::new(), Vec::new());
    let (mut depth, mut in_heading, mut opened, mut content_end) = (0_usize, false, None, 0);
    let line_of = |offset: usize| text[..offset].matches('\n').count() + 1;
    for (event, span) in Parser::new(text).into_offset_iter() {
        // A list's own span runs on over the link definitions after it.
        if !matches!(
            event,
            Event::Start(Tag::List(_) | Tag::Item) | Event::End(TagEnd::List(_) | TagEnd::Item)
        ) {
            content_end = content_end.max(span.end);
        }
        match event {
            Event::Start(tag) => {
                if let (Tag::Heading { level, .. }, 0, None) = (&tag, depth, opened) {
                    headings.push(Heading {
                        level: *level as usize,
                        span: line_start(text, span.start)..span.end,
                        text: String::new(),
                    });
                    in_heading = true;
                }
                depth += 1;
            }
            Event::End(tag) => {
                (depth, in_heading) = (depth - 1, in_heading && !matches!(tag, TagEnd::Heading(_)))
            }
            Event::Text(words) | Event::Code(words) if in_heading => {
                headings.last_mut().into_iter().for_each(|last| last.text.push_str(&words));
            }
            Event::Html(html) => match (html.trim(), opened) {
                (START, None) => opened = Some(span.start),
                (END, Some(start)) => {
                    blocks.push(start..span.start + text[span].trim_end().len());
                    opened = None;
                }
                (START, Some(_)) => break,
                (END, None) => bail!(
                    "line {} has {END} without {START} above it; restore or remove the marker",
                    line_of(span.start)
                ),
                _ => {}
            },
            _ => {}
        }
    }
    if let Some(start) = opened {
        bail!(
            "line {} has {START} without {END} below it; restore or remove the marker",
            line_of(start)
        );
    }
    Ok((headings, blocks, content_end))
}

/// Some changelogs put these at the same level as the release that they belong to.
fn is_category(heading: &str) -> bool {
    let words = [
        "added", "changed", "changes", "fix", "feature", "removed", "deprecat", "security",
        "breaking",
    ];
    words.iter().any(|word| heading.to_lowercase().contains(word))
}

/// The release that a heading names, where `Some(None)` is Unreleased. A heading inside a section
/// must be nothing but a version and a date, so that "Python 3.9 support" starts no release.
#[expect(clippy::option_option, reason = "no release, Unreleased, or a version")]
fn named_release(heading: &str, is_deeper: bool) -> Option<Option<Version>> {
    let words = heading.split(|letter: char| letter.is_whitespace() || "[]():,–—".contains(letter));
    let words: Vec<&str> = words
        .map(|word| word.trim_matches(['-', '.', '/']))
        .filter(|word| !word.is_empty())
        .collect();
    let is_wordy = |word: &&&str| {
        word.chars().all(char::is_alphabetic)
            && !["version", "release", "unreleased", "yanked"].contains(&&*word.to_lowercase())
    };
    if is_deeper && words.iter().filter(is_wordy).count() > 0 {
        return None;
    }
    let version =
        words.iter().take(4).find_map(|word| Version::split_tag(word)).map(|(_, version)| version);
    let is_unreleased = words.iter().take(2).any(|word| word.eq_ignore_ascii_case("unreleased"));
    (version.is_some() || is_unreleased).then_some(version)
}
