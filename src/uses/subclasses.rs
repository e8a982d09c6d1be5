//! What the package asks of the client's subclasses: members to implement, and calls to their overrides.

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::binding::BoundCall;
use super::own::Base;
use super::reader::Reader;
use super::record::Error;
use super::value::{At, ClientItem, Defined, Value};
use crate::api::Pair;
use crate::change::{Fact, Kind, Status, Trait};
use crate::python::usage::{Call, Function, Keyword, UNKNOWN};
use crate::python::{Parameter, Passing, Signature};

impl<'a> Reader<'_, '_, 'a> {
    pub(super) fn check_subclasses(&mut self, files: &IndexSet<usize>) {
        let counts =
            files.iter().filter_map(|file| Some((*file, self.client.usage(*file)?.classes.len())));
        let classes: Vec<ClientItem> = counts
            .flat_map(|(file, count)| (0..count).map(move |index| ClientItem { file, index }))
            .collect();
        let lineages: Vec<Vec<Base>> = classes.iter().map(|class| self.bases(*class)).collect();
        let own = |base: &Base| if let Base::Own(own) = base { Some(*own) } else { None };
        let extended: FxHashSet<ClientItem> = lineages.iter().flatten().filter_map(own).collect();
        for (class, bases) in classes.into_iter().zip(&lineages) {
            for base in bases {
                let Base::Package(Value::Defined(base)) = base else { continue };
                let at = At { file: class.file, term: self.own_class(class).term };
                self.meet_replacement(at, base);
                let must_be_complete =
                    !extended.contains(&class) && !self.own_class(class).is_abstract;
                for (fact, member) in &*self.ledger.about(base) {
                    let is_implemented = member.as_ref().is_some_and(|name| {
                        bases
                            .iter()
                            .filter_map(own)
                            .chain([class])
                            .any(|class| self.own_class(class).members.contains_key(name))
                    });
                    let meets = match self.ledger.facts[*fact].kind {
                        Kind::AbstractMemberAdded => must_be_complete && !is_implemented,
                        Kind::MadeFinal => member.is_none() || is_implemented,
                        _ => false,
                    };
                    self.meet(*fact, at, Error::Type, meets.then_some(Status::Certain));
                }
                self.check_overrides(class, base);
            }
        }
    }

    fn check_overrides(&mut self, class: ClientItem, base: &Defined<'a>) {
        for (name, term) in &self.own_class(class).members {
            let at = At { file: class.file, term: *term };
            let Value::OwnFunction(method) = self.value(at) else { continue };
            if method.file != class.file
                || matches!(name.as_str(), "__init__" | "__new__")
                || !self.has_member(base.sides.old, name)
            {
                continue;
            }
            let signatures = base.sides.try_map(|side| {
                let class = self.ledger.interface(side)?;
                class.callable(name, class.member(name)?)?.explicit().cloned()
            });
            for fact in self.ledger.about_member(base, name) {
                let status = status_of_override(
                    &self.ledger.facts[fact],
                    self.own_function(method),
                    signatures.as_ref(),
                );
                self.meet(fact, at, Error::Type, status);
            }
        }
    }
}

/// The package now calls the method as its own signature says.
fn status_of_override(
    fact: &Fact,
    method: &Function,
    signatures: Option<&Pair<Signature>>,
) -> Option<Status> {
    let is_lost = |passes: fn(&Parameter) -> bool| {
        signatures.is_some_and(|both| {
            both.as_ref().map(|signature| takes(method, signature, passes)).is_lost()
        })
    };
    match fact.kind {
        // Nothing calls the override any more.
        Kind::MethodRemoved | Kind::NameRenamed => Some(Status::Possible),
        Kind::FunctionMadeAsync => (!method.is_async).then_some(Status::Certain),
        Kind::FunctionMadeSync => method.is_async.then_some(Status::Certain),
        Kind::RequiredParameterAdded | Kind::ParameterRemoved
            if is_lost(Parameter::is_required) =>
        {
            Some(Status::Certain)
        }
        // Whether the package passes an optional argument, its body decides.
        kind if kind.is(Trait::NewParameter) || kind == Kind::ParameterRemoved => {
            is_lost(|_| true).then_some(Status::Possible)
        }
        _ => None,
    }
}

/// Whether a method takes the call that `passes` some of a signature's parameters.
fn takes(method: &Function, signature: &Signature, passes: fn(&Parameter) -> bool) -> bool {
    let mut call = Call::default();
    for parameter in signature
        .parameters
        .iter()
        .filter(|parameter| !parameter.is_variadic() && passes(parameter))
    {
        let by_name = parameter.passing == Passing::KeywordOnly
            || parameter.by_keyword() && !parameter.is_required();
        if by_name {
            call.keywords.named.push(Keyword {
                name: parameter.name.clone(),
                value: UNKNOWN,
                line: 0,
            });
        } else {
            call.positional.push(UNKNOWN);
        }
    }
    BoundCall { call: &call, parameters: &method.parameters }.binds()
}
