//! Cuts Markdown or reStructuredText into the items of its lists, each with the heading above it.

use super::Intent;
use crate::text::one_line;
use crate::version::Version;

const FENCE: &str = "```";

#[derive(Debug, PartialEq)]
pub(super) struct Item {
    /// What the nearest heading says that it is.
    pub intent: Option<Intent>,
    /// The last version that a heading above it names.
    pub release: Option<Version>,
    indent: usize,
    pub first_line: String,
    pub text: String,
}

/// With `takes_paragraphs`, text outside a list is an item too. Comments, fenced code and generated
/// blocks are left out.
pub(super) fn of(text: &str, takes_paragraphs: bool) -> Vec<Item> {
    let (mut items, mut intent, mut release) = (Vec::<Item>::new(), None, None);
    let (mut is_open, mut hidden_until) = (false, None);
    let mut lines = text.lines().peekable();
    while let Some(line) = lines.next() {
        let words = line.trim();
        if hidden_until.is_none() && opens_fence(words) {
            lines.find(|line| line.trim_start().starts_with(FENCE));
            is_open = false;
            continue;
        }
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
        let indent = line.len() - line.trim_start().len();
        if line.starts_with('#') && words.trim_start_matches('#').starts_with(' ')
            || is_underlined && bullet.is_none()
            || words.starts_with("**") && words.ends_with("**")
        {
            (intent, is_open) = (Intent::of_label(words), false);
            release = version_in(words).or(release);
        } else if words.is_empty()
            || is_underline(line)
            || words.starts_with(".. ")
            || bullet.is_some() && items.last().is_some_and(|last| last.indent < indent)
        {
            // What an item lists below itself is too much for one line.
            is_open = false;
        } else if let Some(last) = items.last_mut().filter(|_| is_open && bullet.is_none()) {
            last.text.extend([" ", words]);
        } else if let Some(text) = bullet.or((takes_paragraphs && indent < 2).then_some(words)) {
            items.push(Item {
                intent,
                release: release.clone(),
                indent,
                first_line: words.to_owned(),
                text: text.to_owned(),
            });
            is_open = true;
        }
    }
    items.into_iter().map(|item| Item { text: one_line(&item.text), ..item }).collect()
}

fn version_in(heading: &str) -> Option<Version> {
    let words =
        heading.split(|letter: char| letter.is_whitespace() || "#*[]()`<:".contains(letter));
    words.filter(|word| !word.is_empty()).take(3).find_map(|word| Some(Version::split_tag(word)?.1))
}

fn opens_fence(line: &str) -> bool {
    line.strip_prefix(FENCE).is_some_and(|rest| !rest.contains('`'))
}

/// What ends the comment or the generated block that a line opens.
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
fn items_keep_their_heading_and_lose_comments_and_code() {
    let text = "<!--\n### Added\n- A form.\n-->\nFixed\n-----\n\n- Apples\n  are red.\n\n.. - Not this.\n\n### Security\n* Pears\n```yaml\n# Added\n- verify: true\n```";
    let items: Vec<_> = of(text, false).into_iter().map(|item| (item.intent, item.text)).collect();
    assert_eq!(
        items,
        [(Some(Intent::Fix), "Apples are red.".into()), (Some(Intent::Security), "Pears".into())]
    );
}
