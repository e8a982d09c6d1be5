//! A changelog cut into its sections. Joined again, they give the same bytes.

use std::fmt;
use std::sync::LazyLock;

use anyhow::{Result, bail};
use regex::Regex;

use super::date::Date;
use super::heading::{Name, says_unreleased};
use super::scan::{Heading, Scan, line_number, line_start};
use super::style::{Markup, Style};
use super::{category, spacing};
use crate::text;
use crate::version::Version;

const BYTE_ORDER_MARK: char = '\u{feff}';
/// The style is that of the newest releases.
const MOST_SAMPLED: usize = 10;
const TITLE: &str = "Changelog";

/// A line that starts a release without being a Markdown heading: `**1.0.0**`, `* 1.0 (date)`.
static RELEASE_LINE: LazyLock<Regex> = LazyLock::new(|| {
    let version = r"(?:version |release |v)?([0-9]+\.[0-9]+[0-9a-z.]*)";
    let plain = format!(r"(?:\*\*|__|<h[1-4]>)?{version}");
    // An item that only starts with a number, as "3.12 works now" does, is no release.
    let listed = format!(r"[-*] (?:\*\*)?{version}(?:\*\*)?(?::?$| \(| - [0-9])");
    text::pattern(&format!(r"(?imR-u)^(?:{plain}|{listed})"))
});

pub(super) struct Changelog {
    has_byte_order_mark: bool,
    pub line_end: &'static str,
    pub style: Style,
    /// The first holds what precedes all others, and has no heading.
    pub sections: Vec<Section>,
    /// The link definitions at the end.
    pub foot: String,
}

#[derive(Clone)]
pub(super) struct Section {
    pub name: Name,
    pub level: usize,
    /// Its lines, with the anchors above them.
    pub heading: String,
    pub body: String,
    pub is_edited: bool,
    pub is_new: bool,
}

impl Section {
    fn unnamed() -> Self {
        let (heading, body) = (String::new(), String::new());
        Self { name: Name::Other, level: 0, heading, body, is_edited: false, is_new: false }
    }

    /// The line of the heading that has its words.
    pub(super) fn first_line(&self) -> &str {
        self.body.trim_start().split(['\r', '\n']).next().unwrap_or_default()
    }

    pub(super) fn title(&self) -> &str {
        let mut lines = self.heading.split(['\r', '\n']);
        let line = lines.rfind(|line| line.contains(char::is_alphanumeric)).unwrap_or_default();
        line.trim_matches(['#', ' '])
    }
}

impl Changelog {
    pub(super) fn read(text: &str, markup: Markup) -> Result<Self> {
        let has_byte_order_mark = text.starts_with(BYTE_ORDER_MARK);
        let text = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text);
        let line_end = spacing::line_end_of(text);
        let mut style = Style::of(text, markup);
        let title = style.heading(1, TITLE, None).replace('\n', line_end);
        let text = if text.trim().is_empty() { &format!("{text}{title}") } else { text };
        let scan = style.scan(text);
        if let Some(damage) = &scan.damage {
            bail!("{damage}; restore or remove the marker");
        }
        let starts = section_starts(&scan);
        // Two markers that have each lost their partner look like one block around a release.
        if let Some((heading, _)) = starts.iter().find(|(heading, _)| heading.block.is_some()) {
            bail!(
                "the heading on line {} is between the markers of a generated block, so one marker \
                 is missing above it and one below; restore them, or remove the other two",
                line_number(text, heading.span.start)
            );
        }
        let (text, foot) = text.split_at(foot_start(text, &scan));
        let mut sections = cut(text, starts);
        cut_off_unheaded_history(&mut sections, &style);
        for section in
            sections.iter().filter(|section| section.name.version().is_some()).take(MOST_SAMPLED)
        {
            style.learn_from(section.level, &section.body);
        }
        Ok(Self { has_byte_order_mark, line_end, style, sections, foot: foot.to_owned() })
    }

    /// A new section, with a heading that is drawn as that of the section it is `like`.
    pub(super) fn new_section(&self, level: usize, title: &str, like: Option<&Section>) -> Section {
        let heading = self.style.heading(level, title, like.map(|like| like.heading.as_str()));
        let name = self
            .style
            .scan(&heading)
            .headings
            .first()
            .map_or(Name::Other, |heading| Name::of(&heading.text));
        let heading = heading.replace('\n', self.line_end);
        Section { name, level, heading, body: String::new(), is_edited: true, is_new: true }
    }

    pub(super) fn text(&self) -> String {
        let mut text = String::new();
        let mut follows_edit = false;
        for section in &self.sections {
            if section.is_new || follows_edit {
                spacing::end_with_lines(&mut text, 2, self.line_end);
            }
            text.push_str(&section.heading);
            if section.is_edited && !section.body.is_empty() {
                spacing::end_with_lines(&mut text, 1, self.line_end);
            }
            text.push_str(&section.body);
            follows_edit = section.is_edited;
        }
        if follows_edit && !self.foot.is_empty() {
            spacing::end_with_lines(&mut text, 2, self.line_end);
        }
        let mark = self.has_byte_order_mark.then_some(BYTE_ORDER_MARK);
        String::from_iter(mark) + &text + &self.foot
    }

    /// How many sections are for a release, or for unreleased work.
    pub(super) fn releases(&self) -> usize {
        self.sections.iter().filter(|section| section.name != Name::Other).count()
    }

    pub(super) fn pending(&self) -> Option<usize> {
        self.sections.iter().position(|section| section.name == Name::Pending)
    }
}

/// The headings that start a section, each with what it names.
fn section_starts(scan: &Scan) -> Vec<(&Heading, Name)> {
    let mut starts: Vec<(&Heading, Name)> = Vec::new();
    for (index, heading) in scan.headings.iter().enumerate() {
        let block = heading.block.and_then(|block| scan.blocks.get(block));
        if block.is_some_and(super::block::Block::is_untouched) {
            continue;
        }
        let holder = starts.last().filter(|(_, name)| *name != Name::Other);
        let is_deeper = holder.is_some_and(|(holder, _)| heading.level > holder.level);
        let name =
            if is_deeper { Name::of_subheading(&heading.text) } else { Name::of(&heading.text) };
        // "Development" is the next release only above all others, and not as the file's title.
        let is_first = starts.is_empty() && (index > 0 || heading.level > 1);
        let name = match name {
            Name::Pending if !is_first && !says_unreleased(&heading.text) => Name::Other,
            name => name,
        };
        // Some changelogs put the categories at the level of their release.
        let ends_section =
            holder.is_some() && !is_deeper && block.is_none() && !category::is_known(&heading.text);
        if name != Name::Other || ends_section {
            starts.push((heading, name));
        }
    }
    starts
}

fn foot_start(text: &str, scan: &Scan) -> usize {
    let content = &text[..scan.content_end];
    let is_at_line_start = content.is_empty() || content.ends_with(['\r', '\n']);
    let rest_of_line = text[content.len()..].find(['\r', '\n']);
    let end = if is_at_line_start { Some(0) } else { rest_of_line };
    let Some(end) = end.map(|end| content.len() + end) else { return text.len() };
    let tail = &text[end..];
    let has_definition = tail.split(['\r', '\n']).any(|line| line.trim_start().starts_with('['));
    if has_definition { line_start(text, text.len() - tail.trim_start().len()) } else { text.len() }
}

fn cut(text: &str, starts: Vec<(&Heading, Name)>) -> Vec<Section> {
    let mut sections = vec![Section::unnamed()];
    let mut position = 0;
    for (heading, name) in starts {
        let last = sections.len() - 1;
        text[position..heading.start].clone_into(&mut sections[last].body);
        position = heading.span.end;
        let (level, heading) = (heading.level, text[heading.start..position].to_owned());
        sections.push(Section { name, level, heading, ..Section::unnamed() });
    }
    let last = sections.len() - 1;
    text[position..].clone_into(&mut sections[last].body);
    sections
}

/// Where people's releases have no headings, they belong to no section, and ours go above them.
fn cut_off_unheaded_history(sections: &mut Vec<Section>, style: &Style) {
    let has_releases = sections.iter().any(|section| matches!(section.name, Name::Release { .. }));
    let Some(last) = sections.last_mut() else { return };
    let after_blocks = style.scan(&last.body).blocks.last().map(|block| block.span.end);
    let Some(start) = after_blocks.or((!has_releases).then_some(0)) else { return };
    if let Some(line) = RELEASE_LINE.find_at(&last.body, start) {
        let body = last.body.split_off(line.start());
        sections.push(Section { body, ..Section::unnamed() });
    }
}

/// A release that a text has a section for.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mention {
    Version(Version),
    Date(Date),
}

impl fmt::Display for Mention {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Version(version) => version.fmt(out),
            Self::Date([year, month, day]) => write!(out, "{year}-{month:02}-{day:02}"),
        }
    }
}

/// The releases of any changelog, also of one that is damaged or is plain text.
pub fn releases_in(text: &str, markup: Markup) -> Vec<Mention> {
    let text = text.trim_start_matches(BYTE_ORDER_MARK);
    let scan = Style::of(text, markup).scan(text);
    let headed = section_starts(&scan).into_iter().filter_map(|(_, name)| {
        name.version().cloned().map(Mention::Version).or(name.date().map(Mention::Date))
    });
    let headed: Vec<Mention> = headed.collect();
    if !headed.is_empty() {
        return headed;
    }
    let lines = RELEASE_LINE.captures_iter(text);
    let versions = lines.filter_map(|line| Version::parse(line.extract::<1>().1[0]));
    versions.map(Mention::Version).collect()
}
