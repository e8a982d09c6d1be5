//! The fields of attrs.

use super::Fields;
use super::declaration::{Declaration, declarations};
use super::recipe::{Maker, Recipe};
use crate::api::DefinedClass;
use crate::python::{Code, Expr, Name, Passing};

/// A field that is declared again goes to the end.
pub(super) fn add_fields<'a>(fields: &mut Fields<'a>, class: DefinedClass<'a>, recipe: &Recipe) {
    let all = declarations(class, &[]);
    let is_bare_call =
        |declaration: &Declaration| declaration.has_specifier() && !declaration.is_annotated();
    let reads_annotations = recipe
        .option("auto_attribs")
        .unwrap_or(recipe.maker == Maker::ModernAttrs && !all.iter().any(is_bare_call));
    let is_keyword_only = recipe.option("kw_only") == Some(true);
    for declaration in all {
        let is_field = if reads_annotations {
            declaration.is_annotated() && !declaration.is("ClassVar")
        } else {
            declaration.has_specifier()
        };
        if !is_field {
            continue;
        }
        let name = declaration.name();
        let alias = declaration.option("alias").and_then(Expr::as_str);
        let keyword = Name::from(alias.unwrap_or(name.trim_start_matches('_')));
        let default = declaration.default().or_else(|| default_by_method(class, &declaration));
        let is_keyword_only = declaration.flag("kw_only").unwrap_or(is_keyword_only);
        let mut field = declaration.into_field(default, is_keyword_only);
        field.parameter.iter_mut().for_each(|parameter| parameter.name.clone_from(&keyword));
        fields.shift_remove(name);
        fields.insert(name, field);
    }
    // The classic decorator lets no field, even an inherited one, opt out.
    if is_keyword_only
        && recipe.option("force_kw_only").unwrap_or(recipe.maker == Maker::ClassicAttrs)
    {
        let parameters = fields.values_mut().filter_map(|field| field.parameter.as_mut());
        parameters.for_each(|parameter| parameter.passing = Passing::KeywordOnly);
    }
}

/// The default that a method marked `@name.default` computes.
fn default_by_method(class: DefinedClass, declaration: &Declaration) -> Option<Code> {
    let mark = format!("{}.default", declaration.name());
    let members = class.class.members.keys().filter_map(|name| class.definition.member(name));
    let mut methods = members.filter(|member| member.text().contains(&mark));
    let is_marked = methods.any(|method| {
        method
            .function()
            .is_some_and(|function| function.decorators.iter().any(|decorator| *decorator == mark))
    });
    is_marked.then(|| "...".into())
}
