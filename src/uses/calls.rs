//! Judges a call: it meets a fact about its callee only if this very call is touched by it.

use super::binding::{BoundCall, is_shifted};
use super::reader::Reader;
use super::record::Error;
use super::value::{At, Defined, Method, Value, type_of};
use crate::api::{Callable, Fate, Pair, Type};
use crate::change::{ApiPath, Fact, Kind, Noun, Payload, Status, Trait};
use crate::diff::Subject;
use crate::python::Passing;
use crate::python::usage::Call;

/// `None` if the call is not touched by the fact.
fn status_of_call(fact: &Fact, bindings: Pair<BoundCall>) -> Option<Status> {
    let Pair { old, new } = bindings;
    let (name, call) = (fact.name(), old.call);
    let by_keyword = call.keywords.get(name).is_some();
    let meets = match fact.kind {
        _ if matches!(fact.payload, Payload::OnlyRaises(_)) => true,
        Kind::ParameterRemoved if name.starts_with("**") => new.has_extra_keywords(),
        Kind::ParameterRemoved if name.starts_with('*') => new.has_extra_positionals(),
        // A parameter that took its place may take the argument too.
        Kind::ParameterRemoved if !by_keyword => {
            old.has(name) && (is_shifted(bindings) || !new.binds() || !is_replaced(bindings, name))
        }
        // Where `**kwargs` takes the keyword, the removal is a break for callers by position.
        Kind::ParameterRemoved => !new.takes(Passing::Keywords) || !old.is_positional(name),
        Kind::FieldRemoved | Kind::ParameterDeprecated | Kind::FieldDeprecated => old.has(name),
        Kind::ParameterRenamed => match &fact.payload {
            Payload::Renamed { from: Some(keyword), .. } => call.keywords.get(keyword).is_some(),
            _ => by_keyword,
        },
        Kind::ParameterMadePositionalOnly | Kind::ParameterNameClaimed => by_keyword,
        Kind::ParameterMadeKeywordOnly => old.has_by_position(name),
        Kind::ParameterRequired | Kind::FieldRequired | Kind::RequiredFieldAdded => {
            new.surely_lacks(name) && !new.binds()
        }
        Kind::RequiredParameterAdded => {
            !new.binds() && !by_keyword || new.has_by_position(name) && is_shifted(bindings)
        }
        Kind::ParameterInserted => new.has_by_position(name) && is_shifted(bindings),
        Kind::ParametersReordered => is_shifted(bindings),
        Kind::DefaultChanged => new.surely_lacks(name),
        Kind::FunctionMadeAsync => !call.is_awaited,
        Kind::FunctionMadeSync if call.is_awaited => true,
        Kind::FunctionMadeSync | Kind::OverloadDeprecated => return Some(Status::Possible),
        Kind::ArgumentDeprecated | Kind::ParameterAbsorbed => {
            return old.has(name).then_some(Status::Possible);
        }
        Kind::SignatureChanged | Kind::OverloadRemoved => {
            return (!new.binds() || is_shifted(bindings)).then_some(Status::Possible);
        }
        kind if kind.is(Trait::Retyping) && fact.is_runtime_break() => {
            return (fact.noun == Noun::ReturnType || old.has(name)).then_some(Status::Possible);
        }
        _ => false,
    };
    meets.then_some(Status::Certain)
}

/// Whether the position of an old parameter now belongs to a new one.
fn is_replaced(Pair { old, new }: Pair<BoundCall>, name: &str) -> bool {
    old.by_position().zip(new.by_position()).any(|(before, _)| before.name == name)
}

impl<'a> Reader<'_, '_, 'a> {
    pub(super) fn call(&mut self, at: At, callee: &Value<'a>, call: &Call) -> Value<'a> {
        match callee {
            Value::Defined(class) if class.sides.old.class().is_some() => {
                self.construct(at, class, call);
                Value::instance(class.sides)
            }
            Value::Defined(function) => self.call_function(at, function, call),
            Value::Method(method) => self.call_method(at, method, call),
            Value::Typed(types) => match self.class_with(types, "__call__") {
                Some(class) => self.call_method(
                    at,
                    &Method { class, name: "__call__".into(), is_bound: true },
                    call,
                ),
                None => Value::Unknown,
            },
            Value::Schema(path) => self.schema_call(at, path, call),
            Value::OwnClass(class) => self.construct_own(at, *class, call),
            Value::OwnFunction(function) => self.call_own(at, *function, call),
            _ => Value::Unknown,
        }
    }

    fn construct(&mut self, at: At, class: &Defined<'a>, call: &Call) {
        let found = self.ledger.about(class);
        let classes = class.sides.try_map(|side| self.ledger.interface(side));
        let Some(classes) = classes else { return self.meet_replacement(at, class) };
        // The fields of a data class, a model or a `TypedDict` are its parameters.
        let is_parameter = |member: &str| {
            classes.as_ref().both().iter().any(|class| class.generated.fields.contains_key(member))
        };
        let facts = found
            .iter()
            .filter(|(_, member)| member.as_deref().is_none_or(is_parameter))
            .map(|(fact, _)| *fact);
        if let Some(callables) = classes.as_ref().try_map(|class| class.constructor()) {
            self.judge(at, call, &facts.collect::<Vec<_>>(), &callables);
            self.check_forwarded_keywords(at, call, &class.path, &callables);
        }
    }

    /// A call, or a subclass, of what is no longer a class or a function.
    pub(super) fn meet_replacement(&mut self, at: At, defined: &Defined<'a>) {
        let is_callable = defined.sides.new.binding.form.is_definition()
            && !matches!(self.term(at).shape, crate::python::usage::Shape::Class(_));
        for (fact, _) in self.ledger.about(defined).iter().filter(|(_, member)| member.is_none()) {
            let is_replaced = self.ledger.facts[*fact].kind == Kind::DefinitionReplaced;
            self.meet(
                *fact,
                at,
                Error::Type,
                (is_replaced && !is_callable).then_some(Status::Certain),
            );
        }
    }

    fn call_function(&mut self, at: At, function: &Defined<'a>, call: &Call) -> Value<'a> {
        let callables = function.sides.try_map(|side| match self.ledger.interface(side) {
            Some(class) => class.constructor(),
            None => Some(Callable::new(side, side.function()?, side.outer.map(|_| side.name))),
        });
        match callables {
            Some(callables) => {
                let facts: Vec<usize> =
                    self.ledger.about(function).iter().map(|(fact, _)| *fact).collect();
                self.judge(at, call, &facts, &callables);
                self.check_forwarded_keywords(at, call, &function.path, &callables);
            }
            None => self.meet_replacement(at, function),
        }
        Value::typed(function.sides.map(type_of))
    }

    fn call_method(&mut self, at: At, method: &Method<'a>, call: &Call) -> Value<'a> {
        let name = method.name.as_str();
        let callables = method.class.sides.try_map(|side| {
            let class = self.ledger.interface(side)?;
            class.callable(name, class.member(name)?)
        });
        let Some(callables) = callables else { return Value::Unknown };
        let is_static = callables
            .old
            .decorators
            .iter()
            .any(|name| name.ends_with("staticmethod") || name.ends_with("classmethod"));
        let mut call = call.clone();
        if !method.is_bound && !is_static && !call.positional.is_empty() {
            call.positional.remove(0);
        }
        if name == "__init__" {
            self.construct(at, &method.class, &call);
            return Value::Unknown;
        }
        let facts = self.ledger.about_member(&method.class, name);
        self.judge(at, &call, &facts, &callables);
        self.check_forwarded_keywords(at, &call, &method.class.path.member(name), &callables);
        self.result_of_method(method)
    }

    pub(super) fn result_of_method(&mut self, method: &Method<'a>) -> Value<'a> {
        let results = method.class.sides.map(|side| {
            let member = self.ledger.interface(side).and_then(|class| class.member(&method.name));
            match member.map_or(Type::Any, |member| type_of(member.definition)) {
                Type::Foreign(name, _) if name.ends_with(".Self") => {
                    Type::Defined(side, Vec::new())
                }
                Type::Variable(_, bound) if matches!(*bound, Type::Defined(..)) => {
                    Type::Defined(side, Vec::new())
                }
                other => other,
            }
        });
        Value::typed(results)
    }

    /// A callee's own signature may be the same while what it hands its `**kwargs` to lost a keyword.
    fn check_forwarded_keywords(
        &mut self,
        at: At,
        call: &Call,
        callee: &ApiPath,
        callables: &Pair<Callable<'a>>,
    ) {
        // The facts tell of a callee that is nothing but a forwarder, and of the keywords that it names.
        let forwards = |callable: &Callable| {
            callable.takes(Passing::Keywords) && callable.as_its_callee().is_none()
        };
        if !callables.as_ref().both().into_iter().all(forwards) {
            return;
        }
        let named = callables.old.parameter_names();
        for keyword in
            call.keywords.named.iter().filter(|keyword| !named.contains(keyword.name.as_str()))
        {
            let is_rejected = callables
                .as_ref()
                .map(|callable| callable.fate_of(&keyword.name) == Fate::Rejected);
            if is_rejected.is_gained() {
                let subject = Subject::new(
                    vec![callee.clone()],
                    Noun::Function,
                    callables.new.scope.name,
                    None,
                );
                let fact =
                    self.ledger.make(subject.parameter(&keyword.name).fact(Kind::ParameterRemoved));
                self.meet_on_line(fact, at, Some(keyword.line), Error::Type, Some(Status::Certain));
            }
        }
    }

    fn judge(&mut self, at: At, call: &Call, facts: &[usize], callables: &Pair<Callable<'a>>) {
        let callees = callables.as_ref().map(Callable::as_its_callee);
        let callables = callables
            .as_ref()
            .zip(callees.as_ref())
            .map(|(own, callee)| callee.as_ref().unwrap_or(own));
        let bindings = callables.map(|callable| BoundCall::of(call, callable));
        // Code that is written for the new version alone has nothing to fear from it.
        if !bindings.old.binds() && bindings.new.binds() {
            return;
        }
        for index in facts.iter().copied() {
            let fact = &self.ledger.facts[index];
            let line = call.keywords.get(fact.name()).map(|keyword| keyword.line);
            let status = status_of_call(fact, bindings);
            self.meet_on_line(index, at, line, Error::Type, status);
        }
        self.check_literals(at, facts, bindings, callables);
    }
}
