//! Which generator a class asks for, by a decorator or a base, and with which options.

use super::{defines, written_hashing};
use crate::api::{ClassView, DefinedClass, Definition, Scope, Target};
use crate::python::{Expr, Name, last_part};

/// How far `model = partial(dataclass, ...)` and its like are followed.
const MAX_ALIASES: usize = 4;
/// The options that decide what instances allow.
const DECIDING: &[&str] = &["eq", "frozen", "hash", "order", "unsafe_hash", Expr::UNPACKED];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Maker {
    Dataclass,
    /// Something of the package that is marked with `dataclass_transform`.
    Transform,
    /// `attr.s`
    ClassicAttrs,
    /// `attrs.define`
    ModernAttrs,
}

pub(super) struct Recipe {
    pub maker: Maker,
    /// The options that are `True` or `False`. The first of a name counts.
    options: Vec<(Name, bool)>,
    /// The last names of the calls that declare a field, beside the usual ones.
    pub specifiers: Vec<Name>,
    /// Some option is computed.
    pub is_uncertain: bool,
}

impl Recipe {
    pub(super) fn of(class: DefinedClass, view: &ClassView) -> Option<Self> {
        let scope = class.definition.scope;
        let mut decorators = class.class.decorators.iter();
        let decorated = decorators.find_map(|code| Self::of_call(scope, &Expr::parse(code), 0));
        decorated.or_else(|| Self::of_bases(class, view))
    }

    fn of_call(scope: Scope, call: &Expr, depth: usize) -> Option<Self> {
        let name = match (call.called(), call.items()) {
            (Some("partial"), [Expr::Name(name), ..]) => name,
            _ => call.head()?,
        };
        let recipe = match scope.resolve(name) {
            Target::External(full) => Self::of_library(&full),
            Target::Definition(definition) => match definition.binding.variable() {
                Some(alias) if depth < MAX_ALIASES => {
                    Self::of_call(definition.scope, &Expr::parse(alias.value.as_ref()?), depth + 1)
                }
                _ => definition.function()?.transform.as_ref().map(|mark| Self::of_mark(mark)),
            },
            Target::Module(_) | Target::Unknown(_) => None,
        };
        // Backports and wrappers keep the name.
        let by_name = || (last_part(name) == "dataclass").then(|| Self::new(Maker::Dataclass, &[]));
        Some(recipe.or_else(by_name)?.with_options(call.keywords()))
    }

    fn of_library(full: &str) -> Option<Self> {
        Some(match (full.split('.').next()?, last_part(full)) {
            ("attr", "s" | "attrs" | "attributes") => Self::new(Maker::ClassicAttrs, &[]),
            ("attr", "dataclass") => Self::new(Maker::ClassicAttrs, &["auto_attribs"]),
            ("attr" | "attrs", "define" | "mutable") => Self::new(Maker::ModernAttrs, &[]),
            ("attr" | "attrs", "frozen") => Self::new(Maker::ModernAttrs, &["frozen"]),
            (_, "dataclass") => Self::new(Maker::Dataclass, &[]),
            _ => return None,
        })
    }

    /// A marked base or metaclass makes a data class of each class below it.
    fn of_bases(class: DefinedClass, view: &ClassView) -> Option<Self> {
        let mark_of = |ancestor: DefinedClass| {
            let metaclass = ancestor.class.keyword("metaclass");
            let metaclass =
                metaclass.and_then(|name| ancestor.definition.scope.resolve(name).definition());
            let marked = [Some(ancestor), metaclass.and_then(Definition::class)];
            let mut decorators =
                marked.into_iter().flatten().flat_map(|defined| &defined.class.decorators);
            decorators.find(|code| crate::python::is_transform_mark(code)).cloned()
        };
        // Most lineages have no mark, and then need no view of each class.
        view.defined_classes().skip(1).find_map(mark_of)?;
        let mark = class.view().defined_classes().skip(1).find_map(mark_of)?;
        let keywords =
            class.class.keywords.iter().map(|(name, code)| (name.clone(), Expr::parse(code)));
        Some(Self::of_mark(&mark).with_options(&keywords.collect::<Vec<_>>()))
    }

    fn of_mark(code: &str) -> Self {
        let mark = Expr::parse(code);
        let defaults = mark.keywords().iter().filter_map(|(name, value)| {
            Some((name.strip_suffix("_default")?.into(), value.as_bool()?))
        });
        let specifiers = mark.keyword("field_specifiers").map_or(&[][..], Expr::items);
        let specifiers =
            specifiers.iter().filter_map(Expr::head).map(|name| last_part(name).into());
        Self {
            maker: Maker::Transform,
            options: defaults.collect(),
            specifiers: specifiers.collect(),
            is_uncertain: false,
        }
    }

    fn new(maker: Maker, turned_on: &[&str]) -> Self {
        let options = turned_on.iter().map(|name| ((*name).into(), true)).collect();
        Self { maker, options, specifiers: Vec::new(), is_uncertain: false }
    }

    fn with_options(mut self, keywords: &[(Name, Expr)]) -> Self {
        let given =
            keywords.iter().filter_map(|(name, value)| Some((name.clone(), value.as_bool()?)));
        self.options.splice(..0, given);
        self.is_uncertain |= keywords.iter().any(|(name, value)| {
            DECIDING.contains(&name.as_str()) && !matches!(value, Expr::Constant(_))
        });
        self
    }

    pub(super) fn option(&self, name: &str) -> Option<bool> {
        self.options.iter().find(|(option, _)| option == name).map(|(_, value)| *value)
    }

    pub(super) fn is_attrs(&self) -> bool {
        matches!(self.maker, Maker::ClassicAttrs | Maker::ModernAttrs)
    }

    /// `attr.s` writes over a class's own methods, unless it is told to look for them.
    fn keeps_written(&self) -> bool {
        self.option("auto_detect").unwrap_or(self.maker != Maker::ClassicAttrs)
    }

    pub(super) fn makes_init(&self, class: DefinedClass) -> bool {
        let is_kept = self.keeps_written() && defines(class, "__init__");
        match self.option("init") {
            Some(true) if self.is_attrs() => true,
            asked => asked != Some(false) && !is_kept,
        }
    }

    pub(super) fn is_frozen(&self) -> bool {
        self.option("frozen") == Some(true)
    }

    fn makes_eq(&self) -> bool {
        self.option("eq").or(self.option("cmp")) != Some(false)
    }

    pub(super) fn is_ordered(&self) -> bool {
        self.option("order").unwrap_or(self.maker == Maker::ClassicAttrs && self.makes_eq())
    }

    /// Whether instances can be hashed. `None` where the class leaves that to its bases.
    pub(super) fn hashing(&self, class: DefinedClass, has_frozen_base: bool) -> Option<bool> {
        let asked = self.option("unsafe_hash").or(self.option("hash"));
        let is_written = self.keeps_written()
            && (defines(class, "__hash__") || self.is_attrs() && defines(class, "__eq__"));
        let is_exception =
            || self.maker == Maker::ModernAttrs && class.view().is_a("BaseException");
        match asked {
            Some(true) => Some(true),
            Some(false) if self.is_attrs() => written_hashing(class),
            _ if is_written || !self.makes_eq() || is_exception() => written_hashing(class),
            _ => Some(self.is_frozen() || has_frozen_base),
        }
    }
}
