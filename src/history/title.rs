//! Takes a commit's subject apart: its labels, its numbers, and the words that a reader needs.

use std::sync::LazyLock;

use regex::Regex;

use super::caseless;
use crate::text::{one_line, sentence_case};

/// Labels that say what sort of change it is. Any other label names a part of the project.
const TYPES: &[&str] = &[
    "bench",
    "bld",
    "breaking",
    "bug",
    "bugfix",
    "build",
    "chg",
    "chore",
    "ci",
    "cleanup",
    "cln",
    "dep",
    "deps",
    "doc",
    "docs",
    "enh",
    "enhancement",
    "feat",
    "feature",
    "fix",
    "fixed",
    "fixes",
    "hotfix",
    "improvement",
    "lint",
    "maint",
    "misc",
    "mnt",
    "new",
    "perf",
    "ref",
    "refactor",
    "rel",
    "release",
    "sec",
    "security",
    "sty",
    "style",
    "test",
    "tests",
    "tst",
    "typ",
    "types",
    "typing",
    "wip",
];
/// Scopes that tell a reader nothing.
const WIDE_SCOPES: &[&str] = &[
    "*", "api", "client", "core", "deps", "general", "internal", "lib", "misc", "python", "sdk",
    "src",
];
/// The gitmoji that stand for a type.
const EMOJI: &[(&str, &str, &str)] = &[
    ("🐛", ":bug:", "fix"),
    ("🚑", ":ambulance:", "fix"),
    ("🩹", ":adhesive_bandage:", "fix"),
    ("✨", ":sparkles:", "feature"),
    ("🔒", ":lock:", "security"),
    ("⚡", ":zap:", "speed"),
    ("♻", ":recycle:", "refactor"),
    ("🎨", ":art:", "style"),
    ("📝", ":memo:", "docs"),
    ("✅", ":white_check_mark:", "test"),
    ("👷", ":construction_worker:", "ci"),
    ("🔖", ":bookmark:", "release"),
];

static LABEL: LazyLock<Regex> =
    LazyLock::new(|| caseless(r"^([a-z][\w/-]*) ?(?:\(([^()]*)\))?(!)?: +"));
/// What bots and trackers put first: a branch, a backport's source, a ticket.
static LEADING: LazyLock<Regex> = LazyLock::new(|| {
    caseless(
        r"^(?::[a-z0-9_+-]+:|\[[\w ./#:-]{1,30}\]:?(?: |$)|backport(?: of| pr)? #[0-9]+(?: on branch \S+| to \S+?)?:|(?:gh|bpo|issue)[ #-]*[0-9]+ ?[:-]|(?-i:[A-Z]{2,}-[0-9]+):|(?:(?:fix(?:e[sd])?|refs|closes?) )?#[0-9]+(?:, (?:refs )?#[0-9]+)* ?(?::|--?)|(?:fixup|squash|amend)!) *",
    )
});
static TRAILING: LazyLock<Regex> = LazyLock::new(|| {
    caseless(
        r"(?: *[(\[](?:(?:fix(?:e[sd])?|closes?|resolves?|refs?|see|issue|pr|backport(?: of)?):? )?(?:[#!]|gh-)[0-9]+(?:, *#[0-9]+)*[)\]]|[ ,;.-]+(?:fix(?:e[sd])?|closes?|resolves?|refs?):? #[0-9]+|[,.:-]? #[0-9]+| *\[(?:skip[ -]ci|ci[ -]skip|no ci)\]| :[a-z_]+:|\.)$",
    )
});
static BRANCH_FOLDER: LazyLock<Regex> = LazyLock::new(|| caseless(r"^([a-z]+)/(?:[0-9]+[ _-])?"));
static NUMBER: LazyLock<Regex> =
    LazyLock::new(|| caseless(r"(?:#|\bgh-|/(?:pull|issues)/|:(?:pr|pull|issue):`)([0-9]{1,9})\b"));

#[derive(Default)]
pub struct Title {
    /// One line that starts a sentence, without a full stop.
    pub words: String,
    /// A conventional type or its like, in lower case.
    pub label: Option<String>,
    pub scope: Option<String>,
    /// It has the `!` of a conventional commit.
    pub is_breaking: bool,
}

impl Title {
    pub(super) fn parse(subject: &str) -> Self {
        let mut title = Self::default();
        let emoji = EMOJI
            .iter()
            .find(|(sign, code, _)| subject.starts_with(sign) || subject.starts_with(code));
        let subject = one_line(&subject.replace(is_emoji, " "));
        let mut rest = subject.as_str();
        while let Some(after) = title.take_prefix(rest) {
            rest = after;
        }
        title.label = title.label.or(emoji.map(|(.., label)| (*label).to_owned()));
        while let Some(end) =
            TRAILING.find(rest).filter(|end| end.start() > 0 && !rest.ends_with(".."))
        {
            rest = rest[..end.start()].trim_end();
        }
        let rest = sentence_case(&title.without_branch_style(rest));
        let is_news = |scope: &&str| {
            let scope = scope.to_lowercase();
            !WIDE_SCOPES.contains(&scope.as_str())
                && !TYPES.contains(&scope.as_str())
                && !rest.to_lowercase().contains(&scope)
        };
        title.words = match title.scope.as_deref().filter(is_news) {
            Some(scope) => format!("{scope}: {rest}"),
            None => rest,
        };
        title
    }

    fn take_prefix<'t>(&mut self, text: &'t str) -> Option<&'t str> {
        if let Some(prefix) = LEADING.find(text) {
            let word = prefix.as_str().trim_matches(['[', ']', ':', ' ']).to_lowercase();
            self.label = self.label.take().or(TYPES.contains(&word.as_str()).then_some(word));
            return Some(&text[prefix.end()..]);
        }
        let parts = LABEL.captures(text).filter(|_| self.scope.is_none())?;
        let (word, is_breaking) = (parts[1].to_lowercase(), parts.get(3).is_some());
        if TYPES.contains(&word.as_str()) || is_breaking || parts.get(2).is_some() {
            self.label = self.label.take().or(Some(word));
            self.scope = parts
                .get(2)
                .map(|scope| scope.as_str().to_owned())
                .filter(|scope| !scope.is_empty());
        } else {
            self.scope = Some(parts[1].to_owned());
        }
        self.is_breaking |= is_breaking;
        Some(&text[parts.get_match().end()..])
    }

    /// A website proposes the name of the branch as the title: `fix/keep-the-timeout`.
    fn without_branch_style(&mut self, text: &str) -> String {
        let mut text = text;
        if let Some(found) = BRANCH_FOLDER
            .captures(text)
            .filter(|found| TYPES.contains(&found[1].to_lowercase().as_str()))
        {
            self.label = self.label.take().or(Some(found[1].to_lowercase()));
            text = &text[found.get_match().end()..];
        }
        let is_slug = !text.contains([' ', '`', '.']) && text.matches(['-', '_']).count() >= 3;
        if is_slug { text.replace(['-', '_'], " ") } else { text.to_owned() }
    }

    /// The words without the scope.
    pub(super) fn subject(&self) -> &str {
        let after_scope = self
            .scope
            .as_ref()
            .and_then(|scope| self.words.strip_prefix(scope)?.strip_prefix(": "));
        after_scope.unwrap_or(&self.words)
    }
}

/// The issues and pull requests that a text names.
pub fn numbers_in(text: &str) -> impl Iterator<Item = u64> {
    NUMBER.captures_iter(text).filter_map(|found| found[1].parse().ok())
}

pub(super) fn is_emoji(letter: char) -> bool {
    matches!(letter, '\u{1f000}'..='\u{1faff}' | '\u{2600}'..='\u{27bf}' | '\u{2b00}'..='\u{2bff}' | '\u{23e9}'..='\u{23fa}' | '\u{fe0f}' | '\u{200d}')
}

#[test]
fn titles_lose_prefixes_emoji_and_numbers() {
    for (subject, words) in [
        ("fix(gzip): always add the header (#12)", "gzip: Always add the header"),
        ("feat(api)!: drop v1 🎉 (#12) (#15)", "Drop v1"),
        ("🐛 Fix `Path` on Windows.", "Fix `Path` on Windows"),
        (":sparkles: add zstd, closes #4", "Add zstd"),
        ("[1.2.x] Fixed #123 -- Kept the timeout", "Kept the timeout"),
        ("Backport PR #12 on branch 1.x: BUG: keep max_age (#14)", "Keep max_age"),
        ("ABC-12: max_age is kept [skip ci]", "max_age is kept"),
        ("Support C#", "Support C#"),
        ("Escape [ and ] in `a[0]`", "Escape [ and ] in `a[0]`"),
    ] {
        assert_eq!(Title::parse(subject).words, words);
    }
}
