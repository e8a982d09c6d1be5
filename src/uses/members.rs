//! Uses of the members of the package's classes, by name or through an operator.

use std::rc::Rc;

use super::names::status_of_reading;
use super::reader::Reader;
use super::record::Error;
use super::value::{At, Defined, Method, Value, classes_of, item_type, type_of};
use crate::api::{Definition, MemberKind, Pair, Type};
use crate::change::{Fact, Kind, Noun, Payload, Status, Thing};
use crate::diff::home_path;
use crate::python::usage::{Access, Shape};

/// Whether an access to a member meets a fact about it. `is_bound` if it is taken from an instance.
fn status_of_access(fact: &Fact, access: Access, is_bound: bool) -> Option<Status> {
    let meets = match (fact.kind, &fact.payload) {
        (Kind::AttributeMadeReadOnly | Kind::SetterDeprecated, _) => access == Access::Written,
        _ if access == Access::Written => false,
        (Kind::DefinitionReplaced, Payload::Replaced { new: Thing::InstanceMethod, .. }) => {
            !is_bound
        }
        (Kind::DefinitionReplaced, Payload::Replaced { new: Thing::A(Noun::Method), .. }) => {
            access == Access::Read
        }
        (Kind::DefinitionReplaced, _) => access == Access::Called,
        _ => return status_of_reading(fact),
    };
    meets.then_some(Status::Certain)
}

impl<'a> Reader<'_, '_, 'a> {
    pub(super) fn has_member(&mut self, class: Definition<'a>, name: &str) -> bool {
        self.ledger.interface(class).is_some_and(|class| class.has(name))
    }

    /// The class that an object has a member from, in each version.
    pub(super) fn class_with(
        &mut self,
        types: &Pair<Type<'a>>,
        name: &str,
    ) -> Option<Rc<Defined<'a>>> {
        let old = classes_of(&types.old).into_iter().find(|class| self.has_member(*class, name))?;
        let (candidates, same) = (classes_of(&types.new), self.apis.new.counterpart(old));
        let is_known = types
            .new
            .members()
            .iter()
            .all(|member| matches!(member, Type::Defined(..) | Type::None));
        let is_same =
            |class: &&Definition<'a>| same.is_some_and(|same| same.identity() == class.identity());
        let with_member = candidates.iter().copied().find(|class| self.has_member(*class, name));
        let new = candidates
            .iter()
            .find(is_same)
            .copied()
            .or(with_member)
            .or(candidates.first().copied().filter(|_| is_known))
            .or(same)?;
        Some(Rc::new(Defined { sides: Pair { old, new }, path: home_path(old) }))
    }

    pub(super) fn member_of_type(
        &mut self,
        at: At,
        types: &Pair<Type<'a>>,
        name: &str,
        access: Access,
    ) -> Value<'a> {
        match self.class_with(types, name) {
            Some(class) => self.member(at, class, name, access, true),
            None => Value::Unknown,
        }
    }

    pub(super) fn member(
        &mut self,
        at: At,
        class: Rc<Defined<'a>>,
        name: &str,
        access: Access,
        is_bound: bool,
    ) -> Value<'a> {
        let Some(before) = self.ledger.interface(class.sides.old).filter(|old| old.has(name))
        else {
            return Value::Unknown;
        };
        for fact in self.ledger.about_member(&class, name) {
            let status = status_of_access(&self.ledger.facts[fact], access, is_bound);
            self.meet(fact, at, Error::Attribute, status);
        }
        // A class that became frozen, or a union, has no fact for each member.
        for (fact, _) in self.ledger.about(&class).iter().filter(|(_, member)| member.is_none()) {
            let found = &self.ledger.facts[*fact];
            let is_frozen = found.kind == Kind::AttributeMadeReadOnly && access == Access::Written;
            let is_replaced = found.kind == Kind::DefinitionReplaced
                && class.sides.new.class().is_none()
                && !is_bound;
            self.meet(
                *fact,
                at,
                Error::Attribute,
                (is_frozen || is_replaced).then_some(Status::Certain),
            );
        }
        let Some(after) = self.ledger.interface(class.sides.new).filter(|new| new.has(name)) else {
            return Value::Foreign;
        };
        let members = Pair { old: &before, new: &after }
            .try_map(|class| Some(class.member(name)?.definition));
        let Some(members) = members else { return Value::Unknown };
        match before.kind_of(name) {
            MemberKind::Method => {
                Value::Method(Rc::new(Method { class, name: name.into(), is_bound }))
            }
            MemberKind::Class => Value::of(members, class.path.member(name)),
            MemberKind::EnumMember => Value::instance(class.sides),
            _ => Value::typed(members.map(type_of)),
        }
    }

    /// What a method gives that Python calls for an operator or a statement.
    fn special(&mut self, at: At, receiver: &Value<'a>, name: &str) -> Value<'a> {
        match self.attribute(at, receiver, name, Access::Called) {
            Value::Method(method) => self.result_of_method(&method),
            _ => Value::Unknown,
        }
    }

    /// `collection[key]`, or without a key what a loop over it gives.
    pub(super) fn item(&mut self, at: At, collection: &Value<'a>, key: Option<At>) -> Value<'a> {
        let text = key.and_then(|key| match &self.term(key).shape {
            Shape::Literal(code) => code.strip_prefix('"')?.strip_suffix('"'),
            _ => None,
        });
        match (collection, text) {
            (Value::Many(item), _) => item.as_ref().clone(),
            (Value::Schema(path), Some(field)) => self.schema_step(at, path, field),
            // `Client[int]` is `Client`, and an item of a list of blocks is a block.
            (Value::Schema(_) | Value::Defined(_) | Value::OwnClass(_), _) => collection.clone(),
            (Value::Typed(types), Some(field)) if self.is_typed_dict(&types.old) => {
                self.member_of_type(at, types, field, Access::Read)
            }
            (Value::Typed(types), _) if classes_of(&types.old).is_empty() => {
                Value::typed(types.as_ref().as_ref().map(|side| item_type(side, key.is_some())))
            }
            (Value::Typed(_), _) if key.is_some() => self.special(at, collection, "__getitem__"),
            (Value::Typed(_), _) => match self.special(at, collection, "__iter__") {
                Value::Typed(iterator) => {
                    Value::typed(iterator.as_ref().as_ref().map(|side| item_type(side, false)))
                }
                _ => Value::Unknown,
            },
            _ => Value::Unknown,
        }
    }

    pub(super) fn enter(&mut self, at: At, manager: &Value<'a>, is_async: bool) -> Value<'a> {
        match manager {
            // A function under `contextmanager` is annotated with an iterator of what it gives.
            Value::Typed(types) if classes_of(&types.old).is_empty() => {
                self.item(at, manager, None)
            }
            Value::Many(item) => item.as_ref().clone(),
            Value::Typed(_) | Value::OwnInstance(_) => {
                let entered =
                    self.special(at, manager, if is_async { "__aenter__" } else { "__enter__" });
                if matches!(manager, Value::Typed(_)) && entered.is_of_package() {
                    entered
                } else {
                    manager.clone()
                }
            }
            _ => Value::Unknown,
        }
    }

    pub(super) fn unpack(&mut self, at: At, tuple: &Value<'a>) {
        let Value::Typed(types) = tuple else { return };
        let Some(sides) = types.as_ref().as_ref().try_map(|side| classes_of(side).first().copied())
        else {
            return;
        };
        for (fact, _) in &*self.ledger.about(&Defined { sides, path: home_path(sides.old) }) {
            let has_grown = self.ledger.facts[*fact].kind == Kind::TupleGrew;
            self.meet(*fact, at, Error::Value, has_grown.then_some(Status::Certain));
        }
    }

    /// An attribute of an unknown receiver may be a member that is gone, if nothing else has its name.
    pub(super) fn check_unknown_receivers(&mut self) {
        let is_lost_member = |fact: &Fact, name: &str| {
            let is_removal = matches!(
                fact.kind,
                Kind::MethodRemoved
                    | Kind::AttributeRemoved
                    | Kind::FieldRemoved
                    | Kind::NameRenamed
            );
            let is_member =
                fact.path.members().count() > 1 && fact.noun != Noun::Input && !fact.is_of_schema;
            is_removal && is_member && fact.is_runtime_break() && fact.path.name() == name
        };
        for at in std::mem::take(&mut self.unknown_receivers) {
            let Shape::Attribute { name, .. } = &self.term(at).shape else { continue };
            let lost = self
                .ledger
                .naming(name)
                .filter(|fact| is_lost_member(&self.ledger.facts[*fact], name));
            let nearest = lost.min_by_key(|fact| {
                self.ledger.facts[*fact].inheritance.as_ref().map(|from| from.distance)
            });
            let is_own =
                || self.usage(at.file).classes.iter().any(|class| class.members.contains_key(name));
            if let Some(fact) = nearest.filter(|_| {
                self.involved.contains(&at.file)
                    && !crate::api::is_standard_member(name)
                    && !is_own()
            }) {
                self.meet(fact, at, Error::Attribute, Some(Status::Possible));
            }
        }
    }
}
