//! The state of a walk through a file: its scopes, its branches and its guards.

use indexmap::IndexMap;
use ruff_text_size::TextSize;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Guard, GuardKind, Shape, Term, TermId, UNKNOWN, Usage};
use crate::python::{Name, Source};

/// A name that more branches bind stands for the first of them.
const MOST_ALTERNATIVES: usize = 8;

pub(super) struct Walker<'s> {
    pub source: Source<'s>,
    pub usage: Usage,
    scopes: Vec<Body>,
    line_ends: Vec<usize>,
    pub guard: Option<usize>,
    /// What functions assign to the names that they declare `global`.
    pub late_globals: Vec<(Name, TermId)>,
    /// Under `from __future__ import annotations`.
    pub has_lazy_annotations: bool,
}

#[derive(Default)]
pub(super) struct Body {
    pub names: FxHashMap<Name, TermId>,
    /// Each binding with what it replaced, so that a branch can be undone.
    log: Vec<(Name, Option<TermId>)>,
    pub owner: Owner,
}

#[derive(Default)]
pub(super) enum Owner {
    /// The module, a lambda or a comprehension.
    #[default]
    Other,
    Class(usize),
    Function(Frame),
}

#[derive(Default)]
pub(super) struct Frame {
    pub index: usize,
    /// The class of a method, and the term for its first parameter.
    pub receiver: Option<(usize, TermId)>,
    /// The term for its `**kwargs`.
    pub keywords: Option<TermId>,
    pub results: Vec<TermId>,
    pub globals: Vec<Name>,
}

/// What one branch bound.
pub(super) type Bound = IndexMap<Name, TermId, FxBuildHasher>;

impl<'s> Walker<'s> {
    pub(super) fn new(source: Source<'s>) -> Self {
        let unknown = Term { shape: Shape::Unknown, line: 1, guard: None };
        Self {
            source,
            usage: Usage { terms: vec![unknown], ..Usage::default() },
            scopes: vec![Body::default()],
            line_ends: memchr::memchr_iter(b'\n', source.text.as_bytes()).collect(),
            guard: None,
            late_globals: Vec::new(),
            has_lazy_annotations: false,
        }
    }

    pub(super) fn finish(mut self) -> Usage {
        self.usage.globals = self.scopes.swap_remove(0).names;
        for (name, term) in std::mem::take(&mut self.late_globals) {
            let earlier = self.usage.globals.get(&name).copied();
            let any = self.either(earlier.into_iter().chain([term]).collect());
            self.usage.globals.insert(name, any);
        }
        self.usage
    }

    pub(super) fn line(&self, offset: TextSize) -> u32 {
        let before = self.line_ends.partition_point(|end| *end < offset.to_usize());
        u32::try_from(before + 1).unwrap_or(u32::MAX)
    }

    pub(super) fn term(&mut self, shape: Shape, offset: TextSize) -> TermId {
        self.usage.terms.push(Term { shape, line: self.line(offset), guard: self.guard });
        self.usage.terms.len() - 1
    }

    pub(super) fn either(&mut self, mut terms: Vec<TermId>) -> TermId {
        terms.retain(|term| *term != UNKNOWN);
        terms.dedup();
        terms.truncate(MOST_ALTERNATIVES);
        match terms[..] {
            [] => UNKNOWN,
            [only] => only,
            _ => self.term(Shape::Either(terms), TextSize::default()),
        }
    }

    pub(super) fn add_guard(&mut self, kind: GuardKind) {
        self.usage.guards.push(Guard { kind, outer: self.guard });
        self.guard = Some(self.usage.guards.len() - 1);
    }

    pub(super) fn guarded<T>(&mut self, kind: GuardKind, walk: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.guard;
        self.add_guard(kind);
        let result = walk(self);
        self.guard = outer;
        result
    }

    pub(super) fn scoped<T>(
        &mut self,
        owner: Owner,
        walk: impl FnOnce(&mut Self) -> T,
    ) -> (T, Body) {
        self.scopes.push(Body { owner, ..Body::default() });
        let result = walk(self);
        (result, self.scopes.pop().unwrap_or_default())
    }

    fn scope(&mut self) -> &mut Body {
        self.scopes.last_mut().expect("the module's scope stays")
    }

    /// The class whose body this is.
    pub(super) fn class(&self) -> Option<usize> {
        if let Owner::Class(index) = self.scopes.last()?.owner { Some(index) } else { None }
    }

    /// The innermost function.
    pub(super) fn frame(&mut self) -> Option<&mut Frame> {
        self.scopes.iter_mut().rev().find_map(|scope| match &mut scope.owner {
            Owner::Function(frame) => Some(frame),
            _ => None,
        })
    }

    pub(super) fn bind(&mut self, name: &str, term: TermId) {
        let scope = self.scope();
        let replaced = scope.names.insert(name.into(), term);
        scope.log.push((name.into(), replaced));
    }

    pub(super) fn look_up(&mut self, name: &str, offset: TextSize) -> TermId {
        // A function runs later, when the module has bound all its names.
        let first = usize::from(self.frame().is_some());
        let innermost = self.scopes.len() - 1;
        let mut visible = self.scopes.iter().enumerate().skip(first).rev();
        let found = visible.find_map(|(depth, scope)| {
            let is_hidden = depth < innermost && matches!(scope.owner, Owner::Class(_));
            scope.names.get(name).filter(|_| !is_hidden).copied()
        });
        found.unwrap_or_else(|| self.term(Shape::Global(name.into()), offset))
    }

    /// Walks one of several ways through the code, and takes back what it binds.
    pub(super) fn branch(&mut self, walk: impl FnOnce(&mut Self)) -> Bound {
        let start = self.scope().log.len();
        walk(self);
        let scope = self.scope();
        let mut bound = Bound::default();
        for (name, replaced) in scope.log.split_off(start).into_iter().rev() {
            let last = match replaced {
                Some(term) => scope.names.insert(name.clone(), term),
                None => scope.names.remove(&name),
            };
            bound.entry(name).or_insert(last.unwrap_or(UNKNOWN));
        }
        bound
    }

    /// After some branches, a name stands for what any of them left in it.
    pub(super) fn join(&mut self, branches: &[Bound]) {
        let mut alternatives: IndexMap<&Name, Vec<TermId>, FxBuildHasher> = IndexMap::default();
        for (name, term) in branches.iter().flatten() {
            alternatives.entry(name).or_default().push(*term);
        }
        for (name, mut terms) in alternatives {
            if terms.len() < branches.len() {
                terms.extend(self.scope().names.get(name));
            }
            let term = self.either(terms);
            self.bind(name, term);
        }
    }
}
