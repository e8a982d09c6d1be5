//! Puts notes into the body of a section, around what people wrote there.
//!
//! The notes are one block. Where people wrote headings for categories, they are several, so that
//! each category keeps its one heading.

use std::collections::BTreeMap;

use super::block::{self, Block};
use super::changelog::Section;
use super::notes::Notes;
use super::scan::{Heading, line_start};
use super::spacing::{blank_line_length, count_line_ends, end_with_lines, text_end};
use super::style::Style;
use super::{Obstacle, category};

pub(super) struct Filling<'s> {
    style: &'s Style,
    since: Option<&'s str>,
    old_blocks: Vec<Block>,
    /// The body without its blocks.
    written: String,
    /// What each new block holds, by its place in `written`.
    contents: BTreeMap<usize, String>,
}

impl<'s> Filling<'s> {
    pub(super) fn new(
        section: &Section,
        notes: &Notes,
        since: Option<&'s str>,
        style: &'s Style,
    ) -> Self {
        let old_blocks = style.scan(&section.body).blocks;
        let (written, first_place) = without_blocks(&section.body, &old_blocks);
        let mut filling = Self { style, since, old_blocks, written, contents: BTreeMap::new() };
        filling.lay_out(notes, section.level, first_place);
        filling
    }

    fn lay_out(&mut self, notes: &Notes, section_level: usize, first_place: Option<usize>) {
        let headings = self.style.scan(&self.written).headings;
        let is_ours = |heading: &Heading| {
            let key = category::key(&heading.text);
            notes.categories.iter().any(|ours| category::key(&ours.title) == key)
        };
        let first_category =
            headings.iter().find(|heading| category::is_known(&heading.text) || is_ours(heading));
        let end = end_of_text(&self.written);
        let (start, rest, level) = match first_category {
            Some(first) => (text_end(&self.written[..headings[0].start]), end, first.level),
            None => (
                first_place.unwrap_or(end),
                first_place.unwrap_or(end),
                self.style.category_level(section_level),
            ),
        };

        let mut others = Vec::new();
        self.add(start, notes.lead, level);
        for ours in &notes.categories {
            let key = category::key(&ours.title);
            match headings.iter().position(|heading| category::key(&heading.text) == key) {
                Some(index) => {
                    let next = headings[index + 1..]
                        .iter()
                        .find(|next| next.level <= headings[index].level);
                    let place = next.map_or(end, |next| text_end(&self.written[..next.start]));
                    self.add(place, ours.items, level);
                }
                None => others.extend([ours.heading, ours.items]),
            }
        }
        for text in others.into_iter().chain([notes.tail]).chain(notes.link) {
            self.add(rest, text, level);
        }
    }

    fn add(&mut self, place: usize, text: &str, level: usize) {
        if text.is_empty() {
            return;
        }
        let content = self.contents.entry(place).or_default();
        end_with_lines(content, 2, "\n");
        content.push_str(&self.style.restyle(text, level));
    }

    /// What forbids replacing the old blocks. A block that would be written again loses nothing.
    pub(super) fn obstacle(&self, is_released: bool) -> Option<Obstacle> {
        let digests: Vec<String> = self.contents.values().map(|new| block::digest(new)).collect();
        let mut changing = self.old_blocks.iter().filter(|old| !digests.contains(&old.digest));
        // Blocks of two baselines in one section are two releases that lost the heading between.
        let mut pairs = self.old_blocks.windows(2);
        let is_mixed = pairs.any(|pair| !pair[0].is_since(pair[1].record.since.as_deref()));
        changing.find_map(|old| {
            if old.record.digest.is_none() {
                Some(Obstacle::NoDigest)
            } else if !old.is_untouched() {
                Some(Obstacle::Edited)
            } else if (is_released || is_mixed) && !old.is_since(self.since) {
                Some(Obstacle::OtherBaseline(old.record.since.clone()))
            } else {
                None
            }
        })
    }

    pub(super) fn body(&self, line_end: &str) -> String {
        let (mut body, mut position) = (String::new(), 0);
        for (place, content) in &self.contents {
            keep(&mut body, &self.written[position..*place], line_end);
            position = *place;
            if body.is_empty() {
                body.push_str(line_end);
            } else {
                end_with_lines(&mut body, 2, line_end);
            }
            body.push_str(&self.style.markers().wrap(content, self.since).replace('\n', line_end));
            body.push_str(line_end);
        }
        keep(&mut body, &self.written[position..], line_end);
        body
    }
}

/// Adds people's text, a blank line below the block that `body` ends with.
fn keep(body: &mut String, text: &str, line_end: &str) {
    if !text.is_empty() && blank_line_length(text).is_none() {
        end_with_lines(body, 2, line_end);
    }
    body.push_str(text);
}

/// The body as it was before the blocks were added, and where the first of them was.
pub(super) fn without_blocks(body: &str, blocks: &[Block]) -> (String, Option<usize>) {
    let (mut written, mut position, mut first_place) = (String::new(), 0, None);
    for block in blocks {
        let before = &body[position..block.span.start];
        let after = &body[block.span.end..];
        position = block.span.end + blank_line_length(after).unwrap_or(0);
        written.push_str(before.trim_end_matches([' ', '\t']));
        let place = text_end(&written);
        let rest = &body[position..];
        let keeps_gap = !rest.is_empty() && blank_line_length(rest).is_none();
        if !keeps_gap && count_line_ends(&written[place..]) > 0 {
            written.truncate(place);
        }
        first_place.get_or_insert(place);
    }
    written.push_str(&body[position..]);
    (written, first_place)
}

/// After the last line of text, but above a rule that divides this section from the next.
fn end_of_text(text: &str) -> usize {
    let trimmed = text.trim_end();
    let (above, last) = trimmed.split_at(line_start(trimmed, trimmed.len()));
    let is_rule = ["---", "***", "___"].iter().any(|rule| last.starts_with(rule))
        && !last.contains(char::is_alphanumeric);
    let stands_apart = above.trim().is_empty() || text_end(above) < above.len();
    text_end(if is_rule && stands_apart { above } else { text })
}
