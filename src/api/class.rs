//! What an instance of a class offers, through its method resolution order.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::stdlib::{self, KnownClass};
use super::{Definition, Identity, Scope, Target};
use crate::python::{
    Binding, Class, Expr, Form, Function, Name, Origin, is_dotted, is_dunder, is_quoted, last_part,
};

pub const METHOD_MAKERS: [&str; 2] = ["staticmethod(", "classmethod("];

#[derive(Clone, Copy)]
pub struct DefinedClass<'a> {
    pub definition: Definition<'a>,
    pub class: &'a Class,
}

#[derive(Clone)]
pub enum Ancestor<'a> {
    Defined(DefinedClass<'a>),
    Known(KnownClass),
    Unknown(Name),
}

#[derive(Clone, Copy)]
pub struct Member<'a> {
    pub definition: Definition<'a>,
    /// The class whose body names it.
    pub owner: DefinedClass<'a>,
    /// The class wraps a function from elsewhere in `staticmethod(...)`.
    pub made_static: bool,
}

pub struct ClassView<'a> {
    pub class: DefinedClass<'a>,
    /// The class itself, then its ancestors in resolution order.
    pub lineage: Arc<[Ancestor<'a>]>,
}

impl<'a> Scope<'a> {
    /// What a base class expression stands for, looking through `Base[T]` and aliases of it.
    pub fn resolve_base(self, code: &str) -> Target<'a> {
        let head = |code: &str| match Expr::parse(code) {
            Expr::Name(name) | Expr::Subscript(name, _) => Some(name),
            _ => None,
        };
        let Some(name) = head(code) else { return Target::Unknown(code.into()) };
        let mut target = self.resolve(&name);
        for _ in 0..8 {
            let Some(alias) = target.definition() else { break };
            let Some(name) = alias.binding.value().and_then(head) else {
                break;
            };
            target = alias.scope.resolve(&name);
        }
        target
    }
}

impl<'a> Ancestor<'a> {
    pub fn name(&self) -> &str {
        match self {
            Self::Defined(defined) => defined.definition.name,
            Self::Known(known) => known.name,
            Self::Unknown(name) => name,
        }
    }

    pub fn defined(&self) -> Option<DefinedClass<'a>> {
        if let Self::Defined(class) = self { Some(*class) } else { None }
    }

    pub fn is_marker(&self) -> bool {
        matches!(self, Self::Known(known) if known.is_marker())
    }

    pub(super) fn identity(&self) -> Identity<'a> {
        if let Self::Defined(defined) = self {
            defined.definition.identity()
        } else {
            Identity::Named(self.name().into())
        }
    }
}

impl<'a> DefinedClass<'a> {
    pub fn bases(self) -> impl DoubleEndedIterator<Item = Ancestor<'a>> {
        self.class.bases.iter().map(move |code| match self.definition.scope.resolve_base(code) {
            Target::Definition(base) => match base.class() {
                // `class Error(Error)` extends the import that it replaces.
                Some(defined) if !std::ptr::eq(defined.class, self.class) => {
                    Ancestor::Defined(defined)
                }
                _ => stdlib::find(base.name)
                    .map_or_else(|| Ancestor::Unknown(base.name.into()), Ancestor::Known),
            },
            Target::External(name) => {
                stdlib::find(&name).map_or(Ancestor::Unknown(name), Ancestor::Known)
            }
            Target::Unknown(name) if name == "NamedTuple" => {
                stdlib::find("typing.NamedTuple").map_or(Ancestor::Unknown(name), Ancestor::Known)
            }
            _ => Ancestor::Unknown(code.split('[').next().unwrap_or_default().into()),
        })
    }

    /// Tells its model from every other that is loaded.
    pub fn address(self) -> usize {
        std::ptr::from_ref(self.class).addr()
    }

    pub fn view(self) -> ClassView<'a> {
        ClassView { class: self, lineage: super::lineage::of(self) }
    }

    pub fn has_base(self, name: &str) -> bool {
        self.bases().any(|base| matches!(base, Ancestor::Known(known) if known.name == name))
    }

    /// Whether its `__getattr__`, or a `setattr` in or after its body, may provide a member.
    fn may_serve(self, member: &str) -> bool {
        let Self { definition, class } = self;
        let is_dynamic = class.computes_names || class.getattr.is_some();
        is_dynamic && is_quoted(definition.text(), member)
            || !is_dunder(member) && class.getattr.as_ref().is_some_and(|getattr| getattr.forwards)
            || definition.scope.module.patched.iter().any(|class| class == definition.name)
    }

    fn member(self, name: &'a str, binding: &'a Binding) -> Member<'a> {
        let outer = self.definition.outer.or(Some(self.definition.name));
        let definition = Definition { outer, name, binding, ..self.definition };
        match binding.value() {
            Some(value) => Member {
                definition: self.aliased(value).unwrap_or(definition),
                owner: self,
                made_static: value.starts_with("staticmethod("),
            },
            None => Member { definition, owner: self, made_static: false },
        }
    }

    /// Follows `alias = method` and `name = staticmethod(function)` to the function.
    fn aliased(self, value: &str) -> Option<Definition<'a>> {
        let name = borrowed_name(value)?;
        let sibling = self.definition.member(name);
        let found = sibling.or_else(|| self.definition.scope.resolve(name).definition())?;
        (found.binding.form == Form::Function).then_some(found)
    }
}

impl<'a> Member<'a> {
    pub fn function(&self) -> Option<&'a Function> {
        self.definition.function()
    }

    /// Setting `self.x` in a subclass leaves the inherited declaration in charge.
    fn yields_to_inherited(&self) -> bool {
        self.definition.binding.variable().is_some_and(|variable| {
            variable.origin == Origin::Instance && variable.annotation.is_none()
        })
    }

    pub fn is_abstract(&self) -> bool {
        self.function().is_some_and(Function::is_abstract)
    }
}

impl<'a> ClassView<'a> {
    pub fn defined_classes(&self) -> impl DoubleEndedIterator<Item = DefinedClass<'a>> + '_ {
        self.lineage.iter().filter_map(Ancestor::defined)
    }

    fn known_classes(&self) -> impl Iterator<Item = KnownClass> + '_ {
        self.lineage.iter().filter_map(|ancestor| {
            if let Ancestor::Known(known) = ancestor { Some(*known) } else { None }
        })
    }

    pub fn unknown_base(&self) -> Option<&str> {
        self.lineage
            .iter()
            .find(|ancestor| matches!(ancestor, Ancestor::Unknown(_)))
            .map(Ancestor::name)
    }

    pub fn is_a(&self, known: &str) -> bool {
        known == "object" || self.known_classes().any(|class| class.is_a(known))
    }

    /// Whether `object` or another standard class provides the member.
    pub fn inherits_known(&self, member: &str) -> bool {
        // `object` has the ordering methods, but they refuse every operand.
        let is_ordering = matches!(member, "__lt__" | "__le__" | "__gt__" | "__ge__");
        let provides = |class: KnownClass| class.has(member) && !(is_ordering && class.is_marker());
        self.known_classes().chain(stdlib::find("object")).any(provides)
    }

    /// The name of every member that the package's own classes give, private ones too.
    pub fn member_names(&self) -> IndexSet<&'a str, FxBuildHasher> {
        let names = self.defined_classes().flat_map(|owner| owner.class.members.keys());
        names.map(Name::as_str).collect()
    }

    pub fn member(&self, name: &str) -> Option<Member<'a>> {
        let mut each = self.defined_classes().filter_map(|owner| {
            let (name, binding) = owner.class.members.get_key_value(name)?;
            Some(owner.member(name, binding))
        });
        let mut found = each.next()?;
        while found.yields_to_inherited()
            && let Some(inherited) = each.next()
        {
            found = inherited;
        }
        Some(found)
    }

    /// Whether code outside the class bodies may provide the member, where it did not `before`.
    pub fn may_compute(&self, member: &str, before: &Self) -> bool {
        let earlier_shapers = before.shapers();
        let is_new_shaper = |name: &&str| {
            !earlier_shapers.contains(name) || is_dunder(member) && *name == "total_ordering"
        };
        self.computes_names() && !before.computes_names()
            || self.shapers().iter().any(is_new_shaper)
            || self.defined_classes().any(|class| class.may_serve(member))
    }

    fn computes_names(&self) -> bool {
        self.defined_classes().any(|defined| defined.class.computes_names)
    }

    /// The decorators and metaclasses that may add members.
    fn shapers(&self) -> Vec<&'a str> {
        const HARMLESS: [&str; 5] =
            ["final", "dataclass", "ABCMeta", "runtime_checkable", "deprecated"];
        let codes = self.defined_classes().flat_map(|DefinedClass { class, .. }| {
            class.decorators.iter().map(Name::as_str).chain(class.keyword("metaclass"))
        });
        let names = codes.map(|code| last_part(code.split('(').next().unwrap_or_default()));
        names.filter(|name| !HARMLESS.contains(name)).collect()
    }
}

/// The name in a class attribute's value that may be a function from elsewhere: `run`, `staticmethod(run)`.
pub fn borrowed_name(value: &str) -> Option<&str> {
    let wrapped = METHOD_MAKERS.iter().find_map(|call| value.strip_prefix(call));
    let name = wrapped.map_or(value, |rest| rest.trim_end_matches(')'));
    let is_constant = matches!(name, "None" | "True" | "False")
        || name.starts_with(|first: char| first.is_ascii_digit());
    (is_dotted(name) && !is_constant).then_some(name)
}
