//! Finds the headings and the generated blocks of a text, as a Markdown parser sees them.

use std::ops::Range;
use std::sync::LazyLock;

use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use regex::Regex;

use super::block::{Block, END, Marker, Record, START, digest};

/// A line that only gives the next heading a link target, in HTML, `MyST` or a `MkDocs` attribute.
static ANCHOR: LazyLock<Regex> = LazyLock::new(|| {
    let html = r"(?:<(?:a|span|div) +(?:id|name) *=[^<>\n]*(?:/>|> *</(?:a|span|div)>) *)+";
    Regex::new(&format!(r"(?mR)^ {{0,3}}(?:{html}|\([^()\s]+\)=|\[\]\(\)\{{[^{{}}\n]*\}}) *$"))
        .expect("the pattern is valid")
});

/// The settings that documentation tools read from the top of a page.
static FRONT_MATTER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?mR)\A---[\r\n]+[a-zA-Z_-]+:(?s:.)*?^---$").expect("the pattern is valid")
});

pub(super) struct Heading {
    pub level: usize,
    /// Its whole lines.
    pub span: Range<usize>,
    /// Where the anchors above it start.
    pub start: usize,
    pub text: String,
    /// The index of the block that holds it.
    pub block: Option<usize>,
}

#[derive(Default)]
pub(super) struct Scan {
    /// Those at the top level, and so not in a quote or a list.
    pub headings: Vec<Heading>,
    pub blocks: Vec<Block>,
    /// Where the last top-level list ends.
    pub list_end: usize,
    /// What follows this is blank lines, comments and link definitions.
    pub content_end: usize,
    /// The first marker that has no partner.
    pub damage: Option<String>,
    markers: usize,
}

pub(super) fn scan(text: &str) -> Scan {
    let readable = readable(text);
    let content_end = FRONT_MATTER.find(text).map_or(0, |found| found.end());
    let mut scanner = Scanner { text, scan: Scan { content_end, ..Scan::default() }, open: None };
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
            Event::Html(_) => scanner.html(span),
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

pub(super) fn is_comment(text: &str) -> bool {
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

pub(super) fn line_start(text: &str, offset: usize) -> usize {
    text[..offset].rfind(['\r', '\n']).map_or(0, |end| end + 1)
}

pub(super) fn line_number(text: &str, offset: usize) -> usize {
    1 + super::spacing::count_line_ends(&text[..offset])
}

struct Scanner<'t> {
    text: &'t str,
    scan: Scan,
    /// The start marker whose block has not ended yet.
    open: Option<(Range<usize>, Record)>,
}

impl Scanner<'_> {
    fn heading(&mut self, level: usize, span: Range<usize>) {
        let span = line_start(self.text, span.start)..span.end;
        let mut start = span.start;
        loop {
            let above = self.text[..start].trim_end();
            let line = line_start(above, above.len());
            if !ANCHOR.is_match(&above[line..]) {
                break;
            }
            start = line;
        }
        let block = self.open.as_ref().map(|_| self.scan.blocks.len());
        self.scan.headings.push(Heading { level, span, start, text: String::new(), block });
    }

    fn words(&mut self, words: &str) {
        if let Some(heading) = self.scan.headings.last_mut() {
            heading.text.push_str(words);
        }
    }

    fn html(&mut self, span: Range<usize>) {
        let line = self.text[span.clone()].trim_end();
        let span = span.start..span.start + line.len();
        let Some(marker) = Marker::parse(line) else { return };
        self.scan.markers += 1;
        match (marker, self.open.take()) {
            (Marker::Start(record), unclosed) => {
                if let Some((start, _)) = unclosed {
                    self.report_unclosed(start.start);
                }
                self.open = Some((span, record));
            }
            (Marker::End, Some((start, record))) => {
                let digest = digest(&self.text[start.end..span.start]);
                self.scan.blocks.push(Block { span: start.start..span.end, record, digest });
            }
            (Marker::End, None) => {
                self.report(span.start, &format!("{END} without {START} --> above it"));
            }
        }
    }

    fn report_unclosed(&mut self, start: usize) {
        self.report(start, &format!("{START} --> without {END} below it"));
    }

    fn report(&mut self, offset: usize, damage: &str) {
        if self.scan.damage.is_none() {
            self.scan.damage =
                Some(format!("line {} has {damage}", line_number(self.text, offset)));
        }
    }

    fn finish(mut self) -> Scan {
        if let Some((start, _)) = self.open.take() {
            self.report_unclosed(start.start);
        }
        self.scan
    }
}
