//! Finds the headings and the generated blocks of a text, as a Markdown parser sees them.

use std::sync::LazyLock;

use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use regex::Regex;

use super::block::Marker;
use super::scan::{ANCHOR, Scan, Scanner};
use crate::text;

/// The settings that documentation tools read from the top of a page.
static FRONT_MATTER: LazyLock<Regex> =
    LazyLock::new(|| text::pattern(r"(?mR)\A---[\r\n]+[a-zA-Z_-]+:(?s:.)*?^---$"));

pub(super) fn scan(text: &str) -> Scan {
    let readable = readable(text);
    let content_end = FRONT_MATTER.find(text).map_or(0, |found| found.end());
    let mut scanner = Scanner::new(text, content_end);
    let (mut depth, mut in_heading, mut in_comment) = (0_usize, false, false);
    let parser = Parser::new(&readable);
    for (event, span) in parser.into_offset_iter() {
        // A list's own span runs on over the link definitions after it.
        let is_list = matches!(
            event,
            Event::Start(Tag::List(_) | Tag::Item) | Event::End(TagEnd::List(_) | TagEnd::Item)
        );
        if let Event::Start(Tag::HtmlBlock) = event {
            let html = readable[span.clone()].trim();
            in_comment = is_comment(html) && Marker::parse(html).is_none();
        }
        if !is_list && !in_comment {
            scanner.scan.content_end = scanner.scan.content_end.max(span.end);
        }
        match event {
            Event::Start(tag) => {
                if let (Tag::Heading { level, .. }, 0) = (&tag, depth) {
                    scanner.heading(*level as usize, span);
                    in_heading = true;
                }
                depth += 1;
            }
            Event::End(tag) => {
                depth -= 1;
                match tag {
                    TagEnd::Heading(_) => in_heading = false,
                    TagEnd::HtmlBlock => in_comment = false,
                    TagEnd::List(_) => scanner.scan.list_end = scanner.scan.content_end,
                    _ => {}
                }
            }
            Event::Text(words) | Event::Code(words) if in_heading => scanner.words(&words),
            Event::SoftBreak if in_heading => scanner.words(" "),
            Event::Html(_) => scanner.marker(span),
            _ => {}
        }
    }
    scanner.finish()
}

/// How many marker lines a parser does not see, because they are in a code fence, for example.
pub(super) fn hidden_markers(text: &str) -> usize {
    let text = text.trim_start_matches('\u{feff}');
    let written = text.split(['\r', '\n']).filter(|line| Marker::parse(line).is_some()).count();
    written.saturating_sub(scan(text).markers)
}

fn is_comment(text: &str) -> bool {
    text.starts_with("<!--") && text.ends_with("-->")
}

/// A copy with the same offsets, in which a lone `\r` ends a line and only Markdown is left.
fn readable(text: &str) -> String {
    let blank = |found: &regex::Captures| " ".repeat(found[0].len());
    let text = FRONT_MATTER.replace(text, blank);
    let text = ANCHOR.replace_all(&text, blank);
    let lines: Vec<String> = text.split("\r\n").map(|line| line.replace('\r', "\n")).collect();
    lines.join("\r\n")
}
