//! How a changelog is written: its markup, its bullets and the depth of its categories.

use super::block::{self, Markers};
use super::notes::CATEGORY_LEVEL;
use super::scan::Scan;
use super::{category, markdown, rst, to_rst};

const DEEPEST_LEVEL: usize = 5;
const BULLETS: [&str; 6] = ["- ", "* ", "+ ", "-   ", "*   ", "-  "];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Markup {
    Markdown,
    Rst,
}

#[derive(Clone)]
pub(super) struct Style {
    /// `None` for Markdown.
    rst: Option<rst::Levels>,
    /// With the spaces after it.
    bullet: &'static str,
    /// How many levels the file's categories are below their release, if it has any.
    category_depth: Option<usize>,
}

impl Style {
    pub(super) fn of(text: &str, markup: Markup) -> Self {
        let count = |bullet: &str| {
            let items = text.split(['\r', '\n']).filter_map(|line| line.strip_prefix(bullet));
            items
                .filter(|rest| {
                    rest.starts_with(|first: char| !" *-".contains(first)) || rest.starts_with("**")
                })
                .count()
        };
        let bullet =
            BULLETS.into_iter().rev().max_by_key(|bullet| count(bullet)).unwrap_or(BULLETS[0]);
        Self {
            rst: (markup == Markup::Rst).then(|| rst::Levels::of(text)),
            bullet,
            category_depth: None,
        }
    }

    /// Takes the depth of categories from a section of this level, if it has one and none is known.
    pub(super) fn learn_from(&mut self, level: usize, body: &str) {
        let find = || {
            let headings = self.scan(body).headings;
            let written = headings
                .iter()
                .find(|heading| heading.block.is_none() && category::is_known(&heading.text))?;
            written.level.checked_sub(level)
        };
        self.category_depth = self.category_depth.or_else(find);
    }

    pub(super) fn is_markdown(&self) -> bool {
        self.rst.is_none()
    }

    pub(super) fn scan(&self, text: &str) -> Scan {
        self.rst.as_ref().map_or_else(|| markdown::scan(text), |levels| levels.scan(text))
    }

    /// The lines of a heading. In Markdown, it is underlined where the heading that it is `like` is.
    pub(super) fn heading(&self, level: usize, title: &str, like: Option<&str>) -> String {
        let underline = like
            .and_then(|like| like.trim_end().chars().last())
            .filter(|mark| "=-".contains(*mark) && level <= 2);
        match (&self.rst, underline) {
            (Some(levels), _) => levels.heading(level, title),
            (None, Some(_)) => format!(
                "{title}\n{}\n",
                if level == 1 { "=" } else { "-" }.repeat(title.chars().count())
            ),
            (None, None) => format!("{} {title}\n", "#".repeat(level)),
        }
    }

    /// The level for the categories of a section.
    pub(super) fn category_level(&self, section_level: usize) -> usize {
        let usual = if self.is_markdown() {
            CATEGORY_LEVEL.max(section_level + 1)
        } else {
            section_level + 1
        };
        self.category_depth.map_or(usual, |depth| section_level + depth)
    }

    /// A part of the notes in the file's own markup, with its categories at `level`.
    pub(super) fn restyle(&self, notes: &str, level: usize) -> String {
        let level_of =
            |ours: usize| (ours + level.min(DEEPEST_LEVEL)).saturating_sub(CATEGORY_LEVEL).max(1);
        if let Some(levels) = &self.rst {
            return to_rst::convert(notes, levels, level_of, self.bullet);
        }
        let lines = notes.lines().map(|line| {
            let hashes = line.len() - line.trim_start_matches('#').len();
            match (line.strip_prefix("- "), line.strip_prefix("  - ")) {
                (Some(item), _) => format!("{}{item}", self.bullet),
                (_, Some(child)) => {
                    format!("{}{}{child}", " ".repeat(self.bullet.len()), self.bullet)
                }
                _ if hashes >= CATEGORY_LEVEL => {
                    format!("{}{}", "#".repeat(level_of(hashes)), &line[hashes..])
                }
                _ => line.to_owned(),
            }
        });
        lines.collect::<Vec<_>>().join("\n")
    }

    pub(super) fn markers(&self) -> Markers {
        if self.is_markdown() { block::IN_MARKDOWN } else { block::IN_RST }
    }
}
