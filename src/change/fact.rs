//! One difference between two versions. Facts are flat: each is true by itself, and holds no other.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::{
    ApiPath, Breaks, Category, Kind, Link, Noun, Payload, Shown, Status, Trait, Use, advice,
    summary,
};
use crate::python::Name;

#[derive(Clone, Debug)]
pub struct Fact {
    pub id: FactId,
    pub kind: Kind,
    pub category: Category,
    pub breaks: Option<Breaks>,
    pub noun: Noun,
    /// The name that a user would write.
    pub path: ApiPath,
    /// Its path in the old version, where it moved or was renamed.
    pub old_path: Option<ApiPath>,
    /// Every other public path to the very same thing.
    pub spellings: Vec<ApiPath>,
    /// For a parameter or a nested field, the start of `path` that names its function or resource.
    pub owner: Option<ApiPath>,
    /// The other places where users meet a field of a type that several share.
    pub sites: Vec<Site>,
    /// Empty for what is no Python.
    pub module: String,
    pub place: Option<Place>,
    pub payload: Payload,
    /// The first sentence of an addition's description, or a commit's subject.
    pub description: Option<String>,
    /// The deprecation message, which for a removal is the way to migrate.
    pub advice: Option<String>,
    /// The old and the new signature of the function that it is about.
    pub signatures: Option<Arc<[String; 2]>>,
    pub inheritance: Option<Box<Inheritance>>,
    pub link: Option<Link>,
    /// Why the settings accept this break.
    pub accepted: Option<String>,
    /// The project does not advertise the name.
    pub is_incidental: bool,
    /// It is about a generated SDK, whose annotations are its schema.
    pub is_of_schema: bool,
    /// Users were warned of this break: by a deprecation, or in the words of the release.
    pub was_foretold: bool,
    /// The pull request or commit that caused it, as an index of those of its release.
    pub unit: Option<usize>,
    /// Where the clients that the notes are for meet it.
    pub uses: Vec<Use>,
}

/// Tells facts apart, so that one can name another. Its value has no meaning and no order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FactId(u64);

impl FactId {
    pub fn next() -> Self {
        static MADE: AtomicU64 = AtomicU64::new(0);
        Self(MADE.fetch_add(1, Ordering::Relaxed))
    }
}

#[derive(Clone, Debug)]
pub struct Place {
    pub file: String,
    pub line: u32,
    /// `name` or `Class.member`. Empty for the file as a whole.
    pub definition: Name,
}

impl Place {
    pub fn in_file(file: String, line: u32) -> Self {
        Self { file, line, definition: Name::default() }
    }
}

/// One path to a shared field, and the resource or function that it starts with.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    pub owner: ApiPath,
    pub path: ApiPath,
}

/// Where a change to an inherited or overridden member comes from.
#[derive(Clone, Debug)]
pub struct Inheritance {
    /// The class that the fact is about.
    pub class: ApiPath,
    /// The member in the class that provides it.
    pub provider: ApiPath,
    /// The member in the furthest ancestor that has it.
    pub root: ApiPath,
    /// How many classes lie between the subject and that ancestor.
    pub distance: usize,
    /// Other subclasses with the very same change, where there are too many for a fact each.
    pub siblings: Option<Arc<[ApiPath]>>,
}

impl Fact {
    pub fn new(kind: Kind, noun: Noun, path: ApiPath) -> Self {
        let fact = Self {
            id: FactId::next(),
            kind,
            category: Category::Internal,
            breaks: None,
            noun,
            path,
            old_path: None,
            spellings: Vec::new(),
            owner: None,
            sites: Vec::new(),
            module: String::new(),
            place: None,
            payload: Payload::None,
            description: None,
            advice: None,
            signatures: None,
            inheritance: None,
            link: None,
            accepted: None,
            is_incidental: false,
            is_of_schema: false,
            was_foretold: false,
            unit: None,
            uses: Vec::new(),
        };
        fact.recast(kind)
    }

    /// The same subject and payload under another kind.
    #[must_use]
    pub fn recast(mut self, kind: Kind) -> Self {
        self.set_kind(kind);
        self
    }

    pub fn set_kind(&mut self, kind: Kind) {
        let breaks = if kind.is(Trait::Typing) { Breaks::Typing } else { Breaks::Runtime };
        self.kind = kind;
        self.category = kind.row().category;
        self.breaks = self.is_breaking().then_some(breaks);
    }

    #[must_use]
    pub fn with(mut self, payload: Payload) -> Self {
        self.payload = payload;
        self
    }

    #[must_use]
    pub fn described(mut self, doc: Option<&str>) -> Self {
        self.description = doc.and_then(summary::first);
        self
    }

    #[must_use]
    pub fn advised(mut self, message: Option<&str>) -> Self {
        self.advice = message.and_then(advice::of);
        self.was_foretold = message.is_some() && self.is_breaking();
        self
    }

    /// Says where the change breaks, if it breaks at all.
    #[must_use]
    pub fn breaking_at(mut self, breaks: Breaks) -> Self {
        self.breaks = self.breaks.map(|_| breaks);
        self
    }

    pub fn is_breaking(&self) -> bool {
        self.category == Category::Breaking
    }

    pub fn is_runtime_break(&self) -> bool {
        self.breaks == Some(Breaks::Runtime)
    }

    /// Whether it is about Python code, and not about the packaging, a file or a commit.
    pub fn is_about_code(&self) -> bool {
        !self.module.is_empty()
    }

    /// Whether it has its kind's own category, which the settings can change.
    pub fn is_in_own_category(&self) -> bool {
        self.category == self.kind.row().category
    }

    /// Whether it is listed among the additions, by its name alone.
    pub fn is_plain_addition(&self) -> bool {
        self.category == Category::Added && self.kind.is(Trait::PlainAddition)
    }

    pub fn is_typing_break(&self) -> bool {
        self.breaks == Some(Breaks::Typing)
    }

    /// Whether it changes what happens to resources that are already deployed.
    pub fn acts_on_stacks(&self) -> bool {
        self.kind.is(Trait::Stack) || self.kind == Kind::DefaultChanged && self.noun == Noun::Input
    }

    /// What its sentence tells of the old and the new: of a union, only what it gained or lost.
    pub fn told_sides(&self) -> [Option<Shown<'_>>; 2] {
        match self.payload.retyping().and_then(|types| types.difference.as_deref()) {
            Some(difference) => [None, Some(Shown { text: difference.into(), is_code: true })],
            None => self.payload.sides(),
        }
    }

    /// That of its gravest use.
    pub fn status(&self) -> Option<Status> {
        self.uses.iter().map(|place| place.status).min()
    }

    /// Its path, then its other spellings.
    pub fn paths(&self) -> impl Iterator<Item = &ApiPath> {
        std::iter::once(&self.path).chain(&self.spellings)
    }

    /// The same thing in each sibling of its class.
    pub fn paths_in_siblings(&self) -> impl Iterator<Item = ApiPath> {
        self.inheritance.iter().flat_map(|inherited| {
            let siblings = inherited.siblings.as_deref().unwrap_or_default();
            siblings.iter().map(|sibling| self.path.rebased(&inherited.class, sibling))
        })
    }

    /// How many things a counted fact stands for.
    pub fn count(&self) -> Option<usize> {
        matches!(self.payload, Payload::Counted).then_some(self.spellings.len())
    }

    /// What holds the thing: `pkg.f` for its parameter `x`, and for its return type.
    pub fn holder(&self) -> &str {
        if self.noun == Noun::ReturnType { self.path.as_str() } else { self.path.parent_text() }
    }

    /// What a reader looks it up by: its resource, its function or its class.
    pub fn owner_text(&self) -> &str {
        self.owner.as_ref().map_or(self.holder(), ApiPath::as_str)
    }

    /// Empty for a return type.
    pub fn name(&self) -> &str {
        if self.noun == Noun::ReturnType { "" } else { self.path.name() }
    }

    /// Empty unless the fact is about a parameter.
    pub fn parameter(&self) -> &str {
        if self.noun == Noun::Parameter { self.path.name() } else { "" }
    }

    /// Takes in another report of the very same change.
    pub fn absorb(&mut self, other: Self) {
        self.spellings.push(other.path);
        self.spellings.extend(other.spellings);
        self.description = self.description.take().or(other.description);
        self.advice = self.advice.take().or(other.advice);
    }
}
