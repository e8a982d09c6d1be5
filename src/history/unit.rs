//! What a maintainer merged: a pull request or a lone commit, with what its messages say.

use std::sync::LazyLock;

use regex::Regex;

use super::log::Commit;
use super::message::{Request, starts_footer};
use super::{Intent, News, Title, caseless, numbers_in};
use crate::text::one_line;

static CLOSING: LazyLock<Regex> =
    LazyLock::new(|| caseless(r"\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +\S+"));
pub struct Unit {
    /// Empty for a fragment that is not committed yet.
    pub id: String,
    /// Each commit that holds a part of it, with the commit that it is compared with.
    pub(super) parts: Vec<[String; 2]>,
    pub request: Option<Request>,
    pub title: Title,
    pub intent: Intent,
    /// A conventional type gives the intent, and not a guess from the words.
    pub is_declared: bool,
    /// What its footers say of a break that it announces. They may say nothing.
    pub announced_break: Option<String>,
    pub author: String,
    /// The numbers that its subjects name, or that its messages say it closes.
    pub issues: Vec<u64>,
    /// All its messages.
    pub text: String,
    /// What people wrote of it in fragments or in the changelog.
    pub news: Vec<News>,
    pub effect: Effect,
    /// The public definitions whose behaviour it changed.
    pub changed_names: Vec<String>,
}

/// What a unit does for users of this release, the least first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// It is outside the package.
    #[default]
    Elsewhere,
    /// It edits the package, which does what it did.
    Cosmetic,
    /// Nothing of it is left, or the last release had it already.
    Undone,
    /// It only goes on with what another unit of this release began.
    Sequel,
    Behaviour,
}

impl Unit {
    /// `inner` are the commits that a merge brings, oldest first.
    pub(super) fn new(commit: &Commit, inner: &[&Commit]) -> Self {
        let all = || [commit].into_iter().chain(inner.iter().copied());
        let inner_titles: Vec<Title> = inner
            .iter()
            .filter(|inner| inner.parents.len() == 1)
            .map(|inner| Title::parse(inner.subject()))
            .collect();
        let own_title = Title::parse(commit.headline());
        let is_breaking = inner_titles.iter().chain([&own_title]).any(|title| title.is_breaking);
        let footers: Vec<String> =
            all().flat_map(|commit| breaking_footers(commit.body())).collect();
        let inner_label = ["feat", "fix"]
            .into_iter()
            .find(|label| inner_titles.iter().any(|title| title.label.as_deref() == Some(label)));
        let title = if own_title.is_vague() {
            stand_in(commit, inner_titles).unwrap_or(own_title)
        } else {
            own_title
        };
        let text = all().map(|commit| commit.message.trim()).collect::<Vec<_>>().join("\n");
        let intent = match Intent::of(&title, commit.merged_branch().unwrap_or_default(), &text) {
            _ if commit.is_advisory() => Intent::Security,
            Intent::Unclear => inner_label.and_then(Intent::of_label).unwrap_or(Intent::Unclear),
            intent => intent,
        };
        let sentences =
            footers.iter().map(|text| text.trim_end_matches('.')).filter(|text| !text.is_empty());
        Self {
            id: commit.id.clone(),
            parts: Vec::from_iter(
                commit.parents.first().map(|parent| [commit.id.clone(), parent.clone()]),
            ),
            request: commit.request(),
            is_declared: matches!(
                title.label.as_deref().or(inner_label),
                Some("feat" | "fix" | "perf")
            ),
            announced_break: (is_breaking || !footers.is_empty())
                .then(|| sentences.collect::<Vec<_>>().join(". ")),
            author: inner.first().map_or(&commit.author, |first| &first.author).clone(),
            issues: issues(&text, all().flat_map(|commit| [commit.subject(), commit.headline()])),
            title,
            intent,
            text,
            news: Vec::new(),
            effect: Effect::default(),
            changed_names: Vec::new(),
        }
    }

    /// Stands for news that no commit brought.
    pub(super) fn uncommitted(news: Vec<News>) -> Self {
        Self { news, ..Self::new(&Commit::default(), &[]) }
    }

    /// Takes in a later commit of the same work.
    pub(super) fn absorb(&mut self, later: Self) {
        if self.title.is_vague() && !later.title.is_vague() {
            (self.title, self.intent, self.is_declared) =
                (later.title, later.intent, later.is_declared);
        }
        self.parts.extend(later.parts);
        self.issues.extend(later.issues);
        self.request = self.request.or(later.request);
        self.announced_break = self.announced_break.take().or(later.announced_break);
        self.text.extend(["\n", &later.text]);
    }

    pub fn has_behaviour(&self) -> bool {
        self.effect == Effect::Behaviour
    }

    /// As it was committed.
    pub fn subject(&self) -> &str {
        self.text.lines().next().unwrap_or_default().trim()
    }
}

/// A title for a merge whose own says nothing: that of one of its commits, or its branch's name.
fn stand_in(merge: &Commit, inner_titles: Vec<Title>) -> Option<Title> {
    let of_branch = merge.merged_branch().map(Title::parse);
    let says_something =
        |title: &Title| !title.is_vague() && Intent::of(title, "", "") != Intent::Housekeeping;
    inner_titles.into_iter().chain(of_branch).find(says_something)
}

fn issues<'t>(text: &'t str, subjects: impl Iterator<Item = &'t str>) -> Vec<u64> {
    let closings = CLOSING.find_iter(text).map(|closing| closing.as_str());
    subjects.chain(closings).flat_map(numbers_in).collect()
}

/// The first paragraph of each `BREAKING CHANGE` footer, which ends at the next footer.
fn breaking_footers(body: &str) -> Vec<String> {
    let lines: Vec<&str> = body.lines().collect();
    let footers = lines.iter().enumerate().filter_map(|(index, line)| {
        let first = ["BREAKING CHANGE:", "BREAKING-CHANGE:"]
            .iter()
            .find_map(|token| line.strip_prefix(token))?;
        let rest = lines[index + 1..].iter().copied().take_while(|line| !starts_footer(line));
        let text = [first].into_iter().chain(rest).skip_while(|line| line.trim().is_empty());
        Some(one_line(
            &text.take_while(|line| !line.trim().is_empty()).collect::<Vec<_>>().join(" "),
        ))
    });
    footers.collect()
}
