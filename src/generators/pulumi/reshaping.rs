//! A list `ports` that becomes an object `port` of the same type is one change, and so is the
//! reverse. No other rename is claimed.

use super::placing::FieldFact;
use crate::api::Type;
use crate::change::{Container, Kind, Payload};
use crate::text::without_number;

/// `facts` are those of one class.
pub(super) fn join(facts: &mut Vec<FieldFact>) {
    let mut index = 0;
    while index < facts.len() {
        let is_removal = facts[index].change.kind == Kind::FieldRemoved;
        let mut others = facts.iter().enumerate().take_while(|_| is_removal);
        let heir =
            others.find_map(|(place, added)| Some((place, new_shape(&facts[index], added)?)));
        if let Some((place, container)) = heir {
            let added = facts.remove(place);
            index -= usize::from(place < index);
            let change = &mut facts[index].change;
            change.set_kind(Kind::FieldRenamed);
            change.payload = Payload::Reshaped { to: added.name.to_owned(), container };
            change.spellings.push(added.change.path);
        }
        index += 1;
    }
}

/// What holds the objects of the `added` field, if it takes the place of the `removed` one.
fn new_shape(removed: &FieldFact, added: &FieldFact) -> Option<Container> {
    if added.types.old.is_some() || without_number(removed.name) != without_number(added.name) {
        return None;
    }
    let (old, new) = (removed.types.old.as_ref()?, added.types.new.as_ref()?);
    let is_list_of = |list: &Type, single: &Type| {
        let is_same = matches!((list.arguments(), single), ([Type::Defined(item, _)], Type::Defined(class, _)) if item.name == class.name);
        list.is_known("list") && is_same
    };
    if is_list_of(old, new) && removed.name.ends_with('s') {
        Some(Container::None)
    } else {
        (is_list_of(new, old) && added.name.ends_with('s')).then_some(Container::List)
    }
}
