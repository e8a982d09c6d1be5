//! The fields, constructors and methods that libraries generate for a class.

mod attrs;
mod dataclasses;
mod declaration;
mod pydantic;
mod recipe;
mod typing;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

pub(super) use pydantic::is_model_machinery;

use super::{ClassView, DefinedClass, Definition};
use crate::python::{Name, Parameter, Signature};
use recipe::Recipe;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flavor {
    /// Also attrs, and whatever is marked with `dataclass_transform`.
    Dataclass,
    /// Pydantic: keyword arguments only.
    Model,
    NamedTuple,
    TypedDict,
}

/// In the constructor's order.
type Fields<'a> = IndexMap<&'a str, GeneratedField<'a>, FxBuildHasher>;

pub struct GeneratedField<'a> {
    pub definition: Definition<'a>,
    /// `None` where the constructor does not take the field.
    pub parameter: Option<Parameter>,
    /// The keywords that a model takes the field under. Empty where a function makes them.
    pub keywords: Vec<Name>,
    pub is_frozen: bool,
    pub description: Option<String>,
    pub deprecation: Option<String>,
}

/// What a class gets beyond its written members. An ordinary class gets nothing.
#[derive(Default)]
#[expect(clippy::struct_excessive_bools, reason = "each is an option of the generators")]
pub struct Generated<'a> {
    pub flavor: Option<Flavor>,
    pub fields: Fields<'a>,
    /// The generated constructor, not a written one, decides how the class is called.
    pub has_constructor: bool,
    pub is_frozen: bool,
    pub is_ordered: bool,
    /// `None` where no class that we can see decides it.
    pub is_hashable: Option<bool>,
    /// Computed options may make the last three untrue.
    pub is_uncertain: bool,
}

impl<'a> Generated<'a> {
    pub(super) fn of(view: &ClassView<'a>) -> Self {
        typing::generated(view).or_else(|| pydantic::generated(view)).unwrap_or_else(|| {
            let classes = view.defined_classes();
            Self::by_recipes(
                &classes.map(|class| (class, Recipe::of(class, view))).collect::<Vec<_>>(),
            )
        })
    }

    /// `lineage` has the nearest class first, each with what generates its methods.
    fn by_recipes(lineage: &[(DefinedClass<'a>, Option<Recipe>)]) -> Self {
        let is_frozen = |classes: &[(DefinedClass, Option<Recipe>)]| {
            classes.iter().any(|(_, recipe)| recipe.as_ref().is_some_and(Recipe::is_frozen))
        };
        let is_hashable =
            lineage.iter().enumerate().find_map(|(index, (class, recipe))| match recipe {
                Some(recipe) => recipe.hashing(*class, is_frozen(&lineage[index + 1..])),
                None => written_hashing(*class),
            });
        let recipes = || lineage.iter().filter_map(|(_, recipe)| recipe.as_ref());
        if recipes().next().is_none() {
            return Self { is_hashable, ..Self::default() };
        }
        let mut fields = Fields::default();
        for (index, (class, recipe)) in lineage.iter().enumerate().rev() {
            match recipe {
                Some(recipe) if recipe.is_attrs() => attrs::add_fields(&mut fields, *class, recipe),
                Some(recipe) => {
                    dataclasses::add_fields(&mut fields, *class, recipe, &lineage[index + 1..]);
                }
                None => {}
            }
        }
        let has_constructor = lineage.iter().find_map(|(class, recipe)| {
            let is_generated = recipe.as_ref().is_some_and(|recipe| recipe.makes_init(*class));
            let is_written = defines(*class, "__init__") || defines(*class, "__new__");
            (is_generated || is_written).then_some(is_generated)
        });
        Self {
            flavor: Some(Flavor::Dataclass),
            fields,
            has_constructor: has_constructor == Some(true),
            is_frozen: is_frozen(lineage),
            is_ordered: recipes().any(Recipe::is_ordered),
            is_uncertain: recipes().any(|recipe| recipe.is_uncertain),
            is_hashable,
        }
    }

    /// The generated constructor, without `self`.
    pub(super) fn constructor(&self) -> Signature {
        let parameters = self.fields.values().filter_map(|field| field.parameter.clone());
        let mut parameters: Vec<Parameter> = parameters.collect();
        parameters.sort_by_key(|parameter| !parameter.by_position());
        Signature { parameters, ..Signature::default() }
    }
}

fn defines(class: DefinedClass, member: &str) -> bool {
    class.class.members.get(member).is_some_and(|binding| !binding.typing_only)
}

/// What a class's own body says of hashing. Defining `__eq__` without `__hash__` takes it away.
fn written_hashing(class: DefinedClass) -> Option<bool> {
    match class.class.members.get("__hash__") {
        Some(hash) => {
            Some(hash.variable().is_none_or(|hash| hash.value.as_deref() != Some("None")))
        }
        None => defines(class, "__eq__").then_some(false),
    }
}
