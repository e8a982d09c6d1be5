//! The name of a public thing, as users would write it.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use serde::{Serialize, Serializer};
use smallvec::SmallVec;

/// A list of segments, such as the module, member, item and member of `pkg.Bucket.rules[].days`.
///
/// A large release has a million copies of its paths, which share one allocation each.
#[derive(Clone, Debug, Default)]
pub struct ApiPath(Arc<Spelled>);

/// The segments are kept inside their spelling, which is what sorts, matches and is shown.
#[derive(Debug, Default)]
struct Spelled {
    text: String,
    segments: SmallVec<[Segment; 6]>,
}

#[derive(Clone, Copy, Debug)]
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

impl Spelled {
    /// A copy with room for so many more bytes.
    fn with_room(&self, bytes: usize) -> Self {
        let mut text = String::with_capacity(self.text.len() + bytes);
        text.push_str(&self.text);
        Self { text, segments: SmallVec::from_slice(&self.segments) }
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
}

impl ApiPath {
    pub fn module(dotted: &str) -> Self {
        Self::in_module(dotted, &[])
    }

    /// The path of a module's member, of a member of that, and so on.
    pub fn in_module(dotted: &str, members: &[&str]) -> Self {
        let members_length: usize = members.iter().map(|name| name.len() + 1).sum();
        let mut path = Spelled::default().with_room(dotted.len() + members_length);
        dotted.split('.').for_each(|name| path.push(Role::Module, name));
        for name in members {
            path.push(Role::Member, name);
        }
        Self(Arc::new(path))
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
        let mut path = new.0.with_room(self.0.text.len());
        for segment in self.0.segments.iter().skip(old.0.segments.len()) {
            path.push(segment.role, &self.0.text[segment.name()]);
        }
        Self(Arc::new(path))
    }

    fn with(&self, role: Role, name: &str) -> Self {
        let mut path = self.0.with_room(name.len() + 2);
        path.push(role, name);
        Self(Arc::new(path))
    }

    pub fn as_str(&self) -> &str {
        &self.0.text
    }

    /// The names of the segments, from the package on.
    pub fn names(&self) -> impl DoubleEndedIterator<Item = &str> {
        let named = self.0.segments.iter().filter(|segment| segment.role != Role::Item);
        named.map(|segment| &self.0.text[segment.name()])
    }

    /// `pkg.m` of `pkg.m.C.f(x)`.
    pub fn module_text(&self) -> &str {
        let last = self.0.segments.iter().rfind(|segment| segment.role == Role::Module);
        &self.0.text[..last.map_or(0, |last| last.name().end)]
    }

    /// `C` and `f` of `pkg.m.C.f(x)`.
    pub fn members(&self) -> impl Iterator<Item = &str> {
        let members = self.0.segments.iter().filter(|segment| segment.role == Role::Member);
        members.map(|segment| &self.0.text[segment.name()])
    }

    /// `x` of `pkg.f(x)`.
    pub fn name(&self) -> &str {
        self.names().next_back().unwrap_or_default()
    }

    pub fn depth(&self) -> usize {
        let is_dotted = |segment: &&Segment| matches!(segment.role, Role::Module | Role::Member);
        self.0.segments.iter().filter(is_dotted).count()
    }

    pub fn is_parameter(&self) -> bool {
        self.0.segments.last().is_some_and(|last| last.role == Role::Parameter)
    }

    /// `pkg.f` of `pkg.f(x)`.
    #[must_use]
    pub fn parent(&self) -> Self {
        let kept = &self.0.segments[..self.0.segments.len().saturating_sub(1)];
        Self(Arc::new(Spelled { text: self.parent_text().to_owned(), segments: kept.into() }))
    }

    /// `pkg.m.C` of `pkg.m.C.D.f(x)`.
    #[must_use]
    pub fn outermost_member(&self) -> Self {
        Self::in_module(self.module_text(), self.members().next().as_slice())
    }

    pub fn parent_text(&self) -> &str {
        match &self.0.segments[..] {
            [.., parent, _] => {
                &self.0.text[..parent.name().end + parent.role.punctuation().1.len()]
            }
            _ => "",
        }
    }

    /// The spelling from the segment after `ancestor` on: `a[].b` of `pkg.R.a[].b`, `x` of `pkg.f(x)`.
    pub fn below(&self, ancestor: &Self) -> Option<&str> {
        let rest = self.0.segments.get(ancestor.0.segments.len()..)?;
        let spelled = match rest {
            [] => "",
            [only] => &self.0.text[only.name()],
            [first, ..] => &self.0.text[first.name().start..],
        };
        self.0.text.starts_with(&ancestor.0.text).then_some(spelled)
    }
}

impl PartialEq for ApiPath {
    fn eq(&self, other: &Self) -> bool {
        self.0.text == other.0.text
    }
}

impl Eq for ApiPath {}

impl Hash for ApiPath {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.text.hash(state);
    }
}

impl Ord for ApiPath {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.text.cmp(&other.0.text)
    }
}

impl PartialOrd for ApiPath {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for ApiPath {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0.text)
    }
}

impl Serialize for ApiPath {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.0.text)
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
