//! Judges the arguments that are written out: constants by their parameter's type, and dictionaries
//! key by key, down the `TypedDict`s that describe them.

use super::binding::BoundCall;
use super::reader::Reader;
use super::record::Error;
use super::value::{At, Defined, classes_of, item_type};
use crate::api::{Callable, Definition, Fit, Flavor, Pair, Type};
use crate::change::{Kind, Status, Trait};
use crate::diff::home_path;
use crate::python::usage::{Keywords, Shape};
use crate::python::{Parameter, Passing};

/// Literals that share their parts could be followed along more paths than they have lines.
pub(super) const MOST_STEPS: usize = 5000;

impl<'a> Reader<'_, '_, 'a> {
    pub(super) fn check_literals(
        &mut self,
        at: At,
        facts: &[usize],
        bindings: Pair<BoundCall>,
        callables: Pair<&Callable<'a>>,
    ) {
        let call = bindings.old.call;
        let types_of = |is_it: &dyn Fn(&Parameter) -> bool| {
            callables.try_map(|callable| {
                let parameters =
                    callable.advertised().iter().flat_map(|signature| &signature.parameters);
                let codes = parameters
                    .filter(|parameter| is_it(parameter))
                    .filter_map(|parameter| parameter.annotation.as_deref());
                Some(Type::union(codes.map(|code| Type::read(callable.scope, code, &[]))))
                    .filter(|all| !all.members().is_empty())
            })
        };
        let positional = bindings
            .old
            .by_position()
            .map(|parameter| &parameter.name)
            .zip(call.positional.iter().copied());
        let named = call.keywords.named.iter().map(|keyword| (&keyword.name, keyword.value));
        let mut steps = 0;
        for (name, value) in positional.chain(named) {
            let own: Vec<usize> = facts
                .iter()
                .copied()
                .filter(|fact| self.ledger.facts[*fact].name() == name)
                .collect();
            let is_worth_it = match self.term(at.to(value)).shape {
                Shape::Literal(_) => !own.is_empty(),
                Shape::List(_) | Shape::Dict(_) => true,
                _ => false,
            };
            if let Some(types) =
                is_worth_it.then(|| types_of(&|parameter| parameter.name == name)).flatten()
            {
                self.check_value(at, at.to(value), &own, &types, &mut steps);
            }
        }
        // `**params: Unpack[Params]` takes the keys of a `TypedDict`.
        if let Some(types) = types_of(&|parameter| parameter.passing == Passing::Keywords) {
            let is_unpacked =
                |side: &Type| matches!(side, Type::Foreign(name, _) if name.ends_with("Unpack"));
            if is_unpacked(&types.old) {
                let tables =
                    types.map(|side| side.arguments().first().cloned().unwrap_or(Type::Any));
                self.check_keys(at, &call.keywords, &tables, &mut steps);
            }
        }
    }

    /// `facts` are about the parameter or the key that gets the value.
    fn check_value(
        &mut self,
        call: At,
        value: At,
        facts: &[usize],
        types: &Pair<Type<'a>>,
        steps: &mut usize,
    ) {
        *steps += 1;
        let term = self.term(value);
        match &term.shape {
            _ if *steps > MOST_STEPS => {}
            Shape::Literal(code) => {
                let given = if code == "None" { Type::None } else { Type::Literal(code.clone()) };
                let fits =
                    types.as_ref().map(|wanted| self.apis.new.fits(&given, wanted) != Fit::No);
                for index in facts.iter().filter(|_| fits.is_lost()) {
                    let fact = &self.ledger.facts[*index];
                    let status = (fact.is_breaking() && fact.kind.is(Trait::Retyping))
                        .then_some(Status::Certain);
                    self.meet_on_line(*index, call, Some(term.line), Error::Type, status);
                }
            }
            Shape::List(items) => {
                let types = types.as_ref().map(|side| item_type(side, false));
                for item in items {
                    self.check_value(call, value.to(*item), facts, &types, steps);
                }
            }
            Shape::Dict(keys) => self.check_keys(value, keys, types, steps),
            _ => {}
        }
    }

    pub(super) fn is_typed_dict(&mut self, annotation: &Type<'a>) -> bool {
        !self.typed_dicts(annotation).is_empty()
    }

    fn typed_dicts(&mut self, annotation: &Type<'a>) -> Vec<Definition<'a>> {
        let mut classes = classes_of(annotation);
        classes.retain(|class| {
            self.ledger
                .interface(*class)
                .is_some_and(|class| class.flavor() == Some(Flavor::TypedDict))
        });
        classes
    }

    fn check_keys(&mut self, at: At, keys: &Keywords, types: &Pair<Type<'a>>, steps: &mut usize) {
        let mut fitting = self.typed_dicts(&types.old);
        if fitting.len() > 1 {
            fitting.retain(|class| keys.named.iter().all(|key| self.has_member(*class, &key.name)));
        }
        // Of several that fit, we cannot tell which is meant.
        let [old] = fitting[..] else { return };
        let candidates = self.typed_dicts(&types.new);
        let same = candidates.iter().find(|new| new.name == old.name);
        let Some(new) = same.or(candidates.first().filter(|_| candidates.len() == 1)).copied()
        else {
            return;
        };
        let table = Defined { sides: Pair { old, new }, path: home_path(old) };
        let found = self.ledger.about(&table);
        for (index, member) in
            found.iter().filter_map(|(fact, member)| Some((*fact, member.as_deref()?)))
        {
            let key = keys.get(member);
            let meets = match self.ledger.facts[index].kind {
                Kind::FieldRemoved | Kind::FieldDeprecated => key.is_some(),
                Kind::FieldRequired | Kind::RequiredFieldAdded => key.is_none() && !keys.is_open,
                _ => false,
            };
            self.meet_on_line(
                index,
                at,
                key.map(|key| key.line),
                Error::Type,
                meets.then_some(Status::Certain),
            );
        }
        for key in &keys.named {
            let members = table
                .sides
                .try_map(|side| Some(self.ledger.interface(side)?.member(&key.name)?.definition));
            if let Some(members) = members {
                let own = found
                    .iter()
                    .filter(|(_, member)| member.as_ref() == Some(&key.name))
                    .map(|(fact, _)| *fact);
                self.check_value(
                    at,
                    at.to(key.value),
                    &own.collect::<Vec<_>>(),
                    &members.map(super::value::type_of),
                    steps,
                );
            }
        }
    }
}
