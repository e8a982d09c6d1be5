//! Rendered notes, cut into the parts that may go to different places in a changelog.

use super::{ReleaseNotes, markdown};

/// The level of a category's heading in rendered notes.
pub(super) const CATEGORY_LEVEL: usize = 3;

pub(super) struct Notes<'e> {
    pub title: String,
    /// What precedes the first category.
    pub lead: &'e str,
    pub categories: Vec<Category<'e>>,
    /// The paragraphs after the last list.
    pub tail: &'e str,
    /// The last line, where it defines the link of the heading.
    pub link: Option<&'e str>,
}

pub(super) struct Category<'e> {
    pub title: String,
    pub heading: &'e str,
    pub items: &'e str,
}

impl<'e> Notes<'e> {
    pub(super) fn split(entry: &'e ReleaseNotes) -> Self {
        let text = entry.notes.trim();
        let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
        let (title, text) = match first.strip_prefix("## ").or_else(|| first.strip_prefix("# ")) {
            Some(title) => (title.trim().to_owned(), rest),
            None => (default_title(entry), text),
        };
        let (above, last) = text.rsplit_once('\n').unwrap_or(("", text));
        let link = last.starts_with(&format!("[{}]: ", label(entry))).then_some(last);
        let text = if link.is_some() { above } else { text };

        let scan = markdown::scan(text);
        let mut headings = scan.headings;
        headings.retain(|heading| heading.level == CATEGORY_LEVEL);
        let has_tail = headings.last().is_some_and(|last| last.span.end < scan.list_end);
        let (text, tail) = text.split_at(if has_tail { scan.list_end } else { text.len() });
        let ends = headings.iter().skip(1).map(|next| next.span.start).chain([text.len()]);
        let categories = headings.iter().zip(ends).map(|(heading, end)| Category {
            title: heading.text.clone(),
            heading: text[heading.span.clone()].trim(),
            items: text[heading.span.end..end].trim(),
        });
        let lead = &text[..headings.first().map_or(text.len(), |first| first.span.start)];
        Self { title, lead: lead.trim(), categories: categories.collect(), tail: tail.trim(), link }
    }
}

/// What stands in brackets in the heading, and in the definition of its link.
pub(super) fn label(entry: &ReleaseNotes) -> &str {
    entry.version.as_ref().map_or("Unreleased", crate::version::Version::as_str)
}

pub(super) fn default_title(entry: &ReleaseNotes) -> String {
    let date = entry.date.as_ref().map(|date| format!(" - {date}")).unwrap_or_default();
    format!("[{}]{date}", label(entry))
}
