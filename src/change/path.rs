//! The name of a public thing, as users would write it.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Range;

use serde::{Serialize, Serializer};

/// A list of segments, such as the module, member, item and member of `pkg.Bucket.rules[].days`.
///
/// The segments are kept inside their spelling, which is what sorts, matches and is shown.
#[derive(Clone, Debug, Default)]
pub struct ApiPath {
    text: String,
    segments: Vec<Segment>,
}

#[derive(Clone, Debug)]
struct Segment {
    role: Role,
    /// Where its name is in the text, without punctuation.
    start: u32,
    end: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Role {
    Module,
    Member,
    Parameter,
    /// Any element of a list or a map.
    Item,
    /// What is no Python: a file, an extra, a command or a commit.
    Label,
}

impl Segment {
    fn name(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl Role {
    /// What stands before and after a name.
    fn punctuation(self) -> (&'static str, &'static str) {
        match self {
            Self::Module | Self::Member => (".", ""),
            Self::Parameter => ("(", ")"),
            Self::Item => ("[", "]"),
            Self::Label => ("", ""),
        }
    }
}

impl ApiPath {
    pub fn module(dotted: &str) -> Self {
        let mut path = Self { text: String::with_capacity(dotted.len()), segments: Vec::new() };
        dotted.split('.').for_each(|name| path.push(Role::Module, name));
        path
    }

    pub fn label(text: &str) -> Self {
        Self::default().with(Role::Label, text)
    }

    #[must_use]
    pub fn member(&self, name: &str) -> Self {
        self.with(Role::Member, name)
    }

    #[must_use]
    pub fn parameter(&self, name: &str) -> Self {
        self.with(Role::Parameter, name)
    }

    #[must_use]
    pub fn item(&self) -> Self {
        self.with(Role::Item, "")
    }

    /// The same path below `new`, where this one is below `old`.
    #[must_use]
    pub fn rebased(&self, old: &Self, new: &Self) -> Self {
        let mut path = new.clone();
        for segment in self.segments.iter().skip(old.segments.len()) {
            path.push(segment.role, &self.text[segment.name()]);
        }
        path
    }

    fn with(&self, role: Role, name: &str) -> Self {
        let mut path = Self {
            text: String::with_capacity(self.text.len() + name.len() + 2),
            segments: Vec::with_capacity(self.segments.len() + 1),
        };
        path.text.push_str(&self.text);
        path.segments.extend_from_slice(&self.segments);
        path.push(role, name);
        path
    }

    fn push(&mut self, role: Role, name: &str) {
        let (before, after) = role.punctuation();
        if !self.segments.is_empty() {
            self.text.push_str(before);
        }
        let offset = |text: &str| u32::try_from(text.len()).unwrap_or(u32::MAX);
        let start = offset(&self.text);
        self.text.push_str(name);
        self.segments.push(Segment { role, start, end: offset(&self.text) });
        self.text.push_str(after);
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The names of the segments, from the package on.
    pub fn names(&self) -> impl DoubleEndedIterator<Item = &str> {
        let named = self.segments.iter().filter(|segment| segment.role != Role::Item);
        named.map(|segment| &self.text[segment.name()])
    }

    /// `pkg.m` of `pkg.m.C.f(x)`.
    pub fn module_text(&self) -> &str {
        let last = self.segments.iter().rfind(|segment| segment.role == Role::Module);
        &self.text[..last.map_or(0, |last| last.name().end)]
    }

    /// `C` and `f` of `pkg.m.C.f(x)`.
    pub fn members(&self) -> impl Iterator<Item = &str> {
        let members = self.segments.iter().filter(|segment| segment.role == Role::Member);
        members.map(|segment| &self.text[segment.name()])
    }

    /// `x` of `pkg.f(x)`.
    pub fn name(&self) -> &str {
        self.names().next_back().unwrap_or_default()
    }

    pub fn depth(&self) -> usize {
        let is_dotted = |segment: &&Segment| matches!(segment.role, Role::Module | Role::Member);
        self.segments.iter().filter(is_dotted).count()
    }

    pub fn is_parameter(&self) -> bool {
        self.segments.last().is_some_and(|last| last.role == Role::Parameter)
    }

    /// `pkg.f` of `pkg.f(x)`.
    #[must_use]
    pub fn parent(&self) -> Self {
        let segments = self.segments[..self.segments.len().saturating_sub(1)].to_vec();
        Self { text: self.parent_text().to_owned(), segments }
    }

    /// `pkg.m.C` of `pkg.m.C.D.f(x)`.
    #[must_use]
    pub fn outermost_member(&self) -> Self {
        let module = Self::module(self.module_text());
        self.members().next().map_or(module.clone(), |name| module.member(name))
    }

    pub fn parent_text(&self) -> &str {
        match &self.segments[..] {
            [.., parent, _] => &self.text[..parent.name().end + parent.role.punctuation().1.len()],
            _ => "",
        }
    }

    /// The spelling from the segment after `ancestor` on: `a[].b` of `pkg.R.a[].b`, `x` of `pkg.f(x)`.
    pub fn below(&self, ancestor: &Self) -> Option<&str> {
        let rest = self.segments.get(ancestor.segments.len()..)?;
        let spelled = match rest {
            [] => "",
            [only] => &self.text[only.name()],
            [first, ..] => &self.text[first.name().start..],
        };
        self.text.starts_with(&ancestor.text).then_some(spelled)
    }
}

impl PartialEq for ApiPath {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Eq for ApiPath {}

impl Hash for ApiPath {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.text.hash(state);
    }
}

impl Ord for ApiPath {
    fn cmp(&self, other: &Self) -> Ordering {
        self.text.cmp(&other.text)
    }
}

impl PartialOrd for ApiPath {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for ApiPath {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.text)
    }
}

impl Serialize for ApiPath {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.text)
    }
}

#[test]
fn a_name_with_punctuation_stays_one_segment() {
    let class = ApiPath::module("pkg.api").member("Headers");
    let key = class.member("rules").item().member("x.y(z)");
    assert_eq!((key.parent_text(), key.name()), ("pkg.api.Headers.rules[]", "x.y(z)"));
    assert_eq!(key.below(&class), Some("rules[].x.y(z)"));
    assert_eq!(class.parameter("*names").below(&class), Some("*names"));
}
