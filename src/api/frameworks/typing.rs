//! The fields of `NamedTuple` and `TypedDict`.

use super::declaration::{Declaration, declarations};
use super::{Fields, Flavor, Generated, defines};
use crate::api::{Ancestor, ClassView};

/// Classes of other libraries that are known to be typed dictionaries.
const FOREIGN_DICTS: &[&str] =
    &["pydantic.ConfigDict", "pydantic.config.ConfigDict", "pydantic_settings.SettingsConfigDict"];

pub(super) fn generated<'a>(view: &ClassView<'a>) -> Option<Generated<'a>> {
    let is_foreign_dict = |ancestor: &Ancestor| match ancestor {
        // Nothing else takes this keyword.
        Ancestor::Defined(class) => class.class.keyword("total").is_some(),
        other => FOREIGN_DICTS.contains(&other.name()),
    };
    if view.is_a("typing.TypedDict") || view.lineage.iter().any(is_foreign_dict) {
        Some(typed_dict(view))
    } else {
        view.is_a("typing.NamedTuple").then(|| named_tuple(view))
    }
}

fn typed_dict<'a>(view: &ClassView<'a>) -> Generated<'a> {
    let mut fields = Fields::default();
    for class in view.defined_classes().rev() {
        let is_total = class.class.keyword("total") != Some("False");
        for key in declarations(class, &[]).into_iter().filter(Declaration::is_annotated) {
            let is_required = !key.is("NotRequired") && (is_total || key.is("Required"));
            fields.insert(key.name(), key.into_field((!is_required).then(|| "...".into()), true));
        }
    }
    Generated { flavor: Some(Flavor::TypedDict), fields, has_constructor: true, ..<_>::default() }
}

fn named_tuple<'a>(view: &ClassView<'a>) -> Generated<'a> {
    let declaring = view.defined_classes().find(|class| class.has_base("typing.NamedTuple"));
    let items = declaring.into_iter().flat_map(|class| declarations(class, &[]));
    let fields = items.filter(Declaration::is_annotated).map(|item| {
        let default = item.variable.value.clone();
        (item.name(), item.into_field(default, false))
    });
    let writes_constructor = |class| defines(class, "__new__") || defines(class, "__init__");
    Generated {
        flavor: Some(Flavor::NamedTuple),
        fields: fields.collect(),
        has_constructor: !view.defined_classes().any(writes_constructor),
        is_frozen: true,
        ..Generated::default()
    }
}
