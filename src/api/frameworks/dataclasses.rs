//! The fields of `dataclasses`, and of what `dataclass_transform` says is like it.

use super::Fields;
use super::declaration::declarations;
use super::recipe::{Maker, Recipe};
use crate::api::DefinedClass;
use crate::python::{Code, Expr, Origin};

/// A field that is declared again keeps its place. `bases` has the nearest first.
pub(super) fn add_fields<'a>(
    fields: &mut Fields<'a>,
    class: DefinedClass<'a>,
    recipe: &Recipe,
    bases: &[(DefinedClass<'a>, Option<Recipe>)],
) {
    let mut is_keyword_only = recipe.option("kw_only") == Some(true);
    for declaration in declarations(class, &recipe.specifiers) {
        let name = declaration.name();
        if declaration.is("KW_ONLY") {
            is_keyword_only = true;
        } else if declaration.is("ClassVar") {
            fields.shift_remove(name);
        } else if declaration.is_annotated() {
            let default = match declaration.variable.value {
                Some(_) => declaration.default(),
                None => inherited_value(name, bases),
            };
            let alias = declaration.option("alias").and_then(Expr::as_str).map(Into::into);
            let is_keyword_only = declaration.flag("kw_only").unwrap_or(is_keyword_only);
            let mut field = declaration.into_field(default, is_keyword_only);
            if let (Maker::Transform, Some(alias), Some(parameter)) =
                (recipe.maker, alias, &mut field.parameter)
            {
                parameter.name = alias;
            }
            fields.insert(name, field);
        }
    }
}

/// A bare annotation takes as its default whatever the class inherits under that name.
fn inherited_value(name: &str, bases: &[(DefinedClass, Option<Recipe>)]) -> Option<Code> {
    for (base, recipe) in bases {
        let Some(binding) = base.class.members.get(name) else { continue };
        let value = match (binding.variable(), recipe) {
            (Some(variable), _) if variable.origin == Origin::Instance => None,
            // A slot hides the value.
            (Some(_), Some(recipe)) if recipe.option("slots") == Some(true) => return None,
            (Some(_), Some(recipe)) => {
                let all = declarations(*base, &recipe.specifiers);
                all.iter().find(|declaration| declaration.name() == name)?.plain_default()
            }
            (Some(variable), None) => variable.value.clone(),
            (None, _) => Some("...".into()),
        };
        if value.is_some() {
            return value;
        }
    }
    None
}
