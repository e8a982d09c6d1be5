//! Cuts Markdown or reStructuredText into the items of its lists, each with the heading above it.

use super::Intent;
use crate::change::summary::one_line;

#[derive(Debug, PartialEq)]
pub(super) struct Item {
    /// What the nearest heading says that it is.
    pub intent: Option<Intent>,
    pub first_line: String,
    pub text: String,
}

/// With `takes_paragraphs`, text outside a list is an item too. Comments are left out, and so are
/// generated blocks.
pub(super) fn of(text: &str, takes_paragraphs: bool) -> Vec<Item> {
    let (mut items, mut intent) = (Vec::<Item>::new(), None);
    let (mut is_open, mut hidden_until) = (false, None);
    let mut lines = text.lines().peekable();
    while let Some(line) = lines.next() {
        let words = line.trim();
        hidden_until = hidden_until.or_else(|| end_of_hidden(words));
        if let Some(end) = hidden_until {
            hidden_until.take_if(|_| words.contains(end));
            continue;
        }
        let is_underlined =
            lines.peek().is_some_and(|next| is_underline(next)) && !words.is_empty();
        let bullet = ["- ", "* ", "+ "]
            .iter()
            .find_map(|mark| line.trim_start_matches(' ').strip_prefix(mark));
        let is_indented = line.starts_with("  ");
        if line.starts_with('#') && words.trim_start_matches('#').starts_with(' ')
            || is_underlined && bullet.is_none()
            || words.starts_with("**") && words.ends_with("**")
        {
            (intent, is_open) = (Intent::of_label(words), false);
        } else if words.is_empty() || is_underline(line) || words.starts_with(".. ") {
            is_open = false;
        } else if let Some(last) =
            items.last_mut().filter(|_| is_open && (bullet.is_none() || is_indented))
        {
            last.text.extend([" ", bullet.unwrap_or(words)]);
        } else if let Some(text) = bullet.or((takes_paragraphs && !is_indented).then_some(words)) {
            items.push(Item { intent, first_line: words.to_owned(), text: text.to_owned() });
            is_open = true;
        }
    }
    items.into_iter().map(|item| Item { text: one_line(&item.text), ..item }).collect()
}

/// What ends the comment, the generated block or the code that a line opens.
fn end_of_hidden(line: &str) -> Option<&'static str> {
    match line {
        _ if line.contains("api-changelog:start") => Some("api-changelog:end"),
        _ if line.starts_with("<!--") => Some("-->"),
        _ => None,
    }
}

fn is_underline(line: &str) -> bool {
    let line = line.trim_end();
    line.len() >= 3
        && line.starts_with(|first: char| first.is_ascii_punctuation() && first != '`')
        && line.bytes().all(|byte| byte == line.as_bytes()[0])
}

#[test]
fn items_keep_their_heading_and_lose_comments() {
    let text = "<!--\n### Added\n- A form.\n-->\nFixed\n-----\n\n- Apples\n  are red.\n\n.. - Not this.\n\n### Security\n* Pears";
    let items: Vec<_> = of(text, false).into_iter().map(|item| (item.intent, item.text)).collect();
    assert_eq!(
        items,
        [(Some(Intent::Fix), "Apples are red.".into()), (Some(Intent::Security), "Pears".into())]
    );
}
