//! The headings and the generated blocks of a text, whatever its markup.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::block::{Block, Marker, Markers, Record, digest};
use crate::text;

/// A line that only gives the next heading a link target, in any markup.
pub(super) static ANCHOR: LazyLock<Regex> = LazyLock::new(|| {
    let html = r"(?:<(?:a|span|div) +(?:id|name) *=[^<>\n]*(?:/>|> *</(?:a|span|div)>) *)+";
    text::pattern(&format!(
        r"(?mR)^ {{0,3}}(?:{html}|\([^()\s]+\)=|\.\. _[^:\n]+:|\[\]\(\)\{{[^{{}}\n]*\}}) *$"
    ))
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
    pub markers: usize,
}

pub(super) fn line_start(text: &str, offset: usize) -> usize {
    text[..offset].rfind(['\r', '\n']).map_or(0, |end| end + 1)
}

pub(super) fn line_number(text: &str, offset: usize) -> usize {
    1 + super::spacing::count_line_ends(&text[..offset])
}

/// Collects what a reader of one markup finds.
pub(super) struct Scanner<'t> {
    text: &'t str,
    pub scan: Scan,
    /// The start marker whose block has not ended yet.
    open: Option<(Range<usize>, Record)>,
}

impl<'t> Scanner<'t> {
    pub(super) fn new(text: &'t str, content_end: usize) -> Self {
        Self { text, scan: Scan { content_end, ..Scan::default() }, open: None }
    }

    pub(super) fn heading(&mut self, level: usize, span: Range<usize>) {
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

    pub(super) fn words(&mut self, words: &str) {
        if let Some(heading) = self.scan.headings.last_mut() {
            heading.text.push_str(words);
        }
    }

    pub(super) fn marker(&mut self, span: Range<usize>) {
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
                let Markers { start, end, closing } = Markers::of(line);
                self.report(span.start, &format!("{end} without {start}{closing} above it"));
            }
        }
    }

    fn report_unclosed(&mut self, start: usize) {
        let Markers { start: opening, end, closing } = Markers::of(&self.text[start..]);
        self.report(start, &format!("{opening}{closing} without {end} below it"));
    }

    fn report(&mut self, offset: usize, damage: &str) {
        if self.scan.damage.is_none() {
            self.scan.damage =
                Some(format!("line {} has {damage}", line_number(self.text, offset)));
        }
    }

    pub(super) fn finish(mut self) -> Scan {
        if let Some((start, _)) = self.open.take() {
            self.report_unclosed(start.start);
        }
        self.scan
    }
}
