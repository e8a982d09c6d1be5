//! A generated block and its two markers. The start marker records what was written, and against
//! which baseline: `<!-- api-changelog:start since=1.0.0 digest=8c1f04d2 -->`.

use std::ops::Range;

use xxhash_rust::xxh3::Xxh3;

use crate::version::Version;

/// How one markup spells the two markers, which are comments in it.
#[derive(Clone, Copy)]
pub(super) struct Markers {
    pub start: &'static str,
    /// What follows the attributes of the start marker.
    pub closing: &'static str,
    pub end: &'static str,
}

pub(super) const IN_MARKDOWN: Markers = Markers {
    start: "<!-- api-changelog:start",
    closing: " -->",
    end: "<!-- api-changelog:end -->",
};
pub(super) const IN_RST: Markers =
    Markers { start: ".. api-changelog:start", closing: "", end: ".. api-changelog:end" };

pub(super) enum Marker {
    Start(Record),
    End,
}

/// What a start marker says. Those that 0.1.0 wrote say nothing.
#[derive(Clone, Default)]
pub(super) struct Record {
    pub since: Option<String>,
    pub digest: Option<String>,
}

pub(super) struct Block {
    /// From the start marker to the end of the end marker.
    pub span: Range<usize>,
    pub record: Record,
    /// Of the text that is between the markers now.
    pub digest: String,
}

impl Marker {
    pub(super) fn parse(line: &str) -> Option<Self> {
        let line = line.trim();
        let Markers { start, closing, end } = Markers::of(line);
        if line == end {
            return Some(Self::End);
        }
        let mut record = Record::default();
        for attribute in line.strip_prefix(start)?.strip_suffix(closing)?.split_whitespace() {
            match attribute.split_once('=')? {
                ("since", since) => record.since = Some(since.to_owned()),
                ("digest", digest) => record.digest = Some(digest.to_owned()),
                _ => return None,
            }
        }
        Some(Self::Start(record))
    }
}

impl Block {
    pub(super) fn is_untouched(&self) -> bool {
        self.record.digest.as_ref() == Some(&self.digest)
    }

    pub(super) fn is_since(&self, since: Option<&str>) -> bool {
        let (Some(recorded), Some(since)) = (self.record.since.as_deref(), since) else {
            return self.record.since.is_none() && since.is_none();
        };
        match (Version::parse(recorded), Version::parse(since)) {
            (Some(recorded), Some(since)) => recorded == since,
            _ => recorded == as_attribute(since),
        }
    }
}

impl Markers {
    /// Those of the markup that a marker is in.
    pub(super) fn of(marker: &str) -> Self {
        if marker.starts_with("..") { IN_RST } else { IN_MARKDOWN }
    }

    pub(super) fn wrap(self, content: &str, since: Option<&str>) -> String {
        let Self { start, closing, end } = self;
        let since =
            since.map(|since| format!(" since={}", as_attribute(since))).unwrap_or_default();
        format!("{start}{since} digest={}{closing}\n\n{content}\n\n{end}", digest(content))
    }
}

/// Editors and git change line ends, blank lines and trailing spaces, so those do not count.
pub(super) fn digest(content: &str) -> String {
    let mut hasher = Xxh3::new();
    for line in content.split(['\r', '\n']).map(str::trim_end).filter(|line| !line.is_empty()) {
        hasher.update(line.as_bytes());
        hasher.update(b"\n");
    }
    format!("{:08x}", hasher.digest() >> 32)
}

/// A branch's name may hold what would end the comment.
fn as_attribute(text: &str) -> String {
    let is_safe = |letter: char| letter.is_ascii_alphanumeric() || ".+!/-^~".contains(letter);
    text.replace(|letter| !is_safe(letter), "_").replace("--", "__")
}
