//! Uses of a generated SDK, whose facts go by the paths of its schema: `storage.Bucket.rules[].age`.
//! The path that the client spells is matched with them, so none of the SDK's code is needed.

use std::rc::Rc;

use super::literals::MOST_STEPS;
use super::names::status_of_reading;
use super::reader::Reader;
use super::record::Error;
use super::value::{At, Value};
use crate::change::{ApiPath, Category, Fact, FactId, Kind, Noun, Status, Trait};
use crate::generators::program;
use crate::python::usage::{Call, Keywords, Shape, TermId};
use crate::text::without_case;

/// No schema's path is deeper.
const MAX_DEPTH: usize = 64;

/// A fact below a resource, a function or a type, with the names that lead from there to it.
struct Below {
    fact: usize,
    steps: Vec<String>,
}

/// What a call gives at one place in its arguments.
enum Given {
    /// The value, and the line of its key.
    Value(TermId, u32),
    /// The block that starts on this line is written out, and lacks it.
    Missing(u32),
}

fn is_input(fact: &Fact) -> bool {
    matches!(fact.noun, Noun::Input | Noun::Argument | Noun::Field | Noun::Parameter)
}

impl<'a> Reader<'_, '_, 'a> {
    /// The facts about what a path starts with, and about all below that.
    fn below(&self, path: &ApiPath) -> Vec<Below> {
        let Some(root) = path.members().next() else { return Vec::new() };
        // A package offers what each of its files defines.
        let is_package = self
            .apis
            .new
            .versions()
            .modules
            .get(path.module_text())
            .is_some_and(crate::api::ModuleEntry::is_package);
        let package = Some(crate::python::parent_part(path.module_text())).filter(|_| !is_package);
        let is_same_root = |other: &&ApiPath| {
            other.members().next() == Some(root)
                && (other.module_text() == path.module_text()
                    || Some(other.module_text()) == package)
        };
        let each = self.ledger.naming(root).flat_map(|fact| {
            self.ledger.facts[fact].paths().filter(is_same_root).map(move |other| {
                let steps =
                    other.members().skip(1).chain(other.is_parameter().then(|| other.name()));
                Below { fact, steps: steps.map(without_case).collect() }
            })
        });
        each.collect()
    }

    pub(super) fn schema_step(&mut self, at: At, start: &ApiPath, name: &str) -> Value<'a> {
        let path = start.member(name);
        let modules = &self.apis.new.versions().modules;
        let is_in_module = start.members().next().is_none();
        // A function has a file of its own name, which the package's star import hides.
        let is_module = |id: &usize| {
            modules[*id].is_package()
                || !name.contains('_')
                || name.starts_with('_')
                || !modules[start.as_str()].is_package()
        };
        if let Some(id) =
            modules.get_index_of(path.as_str()).filter(|id| is_in_module && is_module(id))
        {
            self.meet_module(at, id, self.error_of(at));
            return Value::Schema(Rc::new(ApiPath::module(path.as_str())));
        }
        if path.members().count() > MAX_DEPTH {
            return Value::Unknown;
        }
        let steps: Vec<String> = path.members().skip(1).map(without_case).collect();
        for Below { fact, .. } in self.below(&path).into_iter().filter(|below| below.steps == steps)
        {
            let found = &self.ledger.facts[fact];
            let is_read = !matches!(found.noun, Noun::Input | Noun::Argument | Noun::Module);
            let is_rebound = is_in_module && found.kind == Kind::DefinitionReplaced;
            let status = status_of_reading(found)
                .filter(|_| is_read)
                .or(is_rebound.then_some(Status::Certain));
            self.meet_at_site(fact, &path, at, None, status);
        }
        Value::Schema(Rc::new(path))
    }

    /// The parameter of `output.apply(lambda value: ...)` is the value of that output.
    pub(super) fn callback(&mut self, method: At) -> Value<'a> {
        let Shape::Attribute { of, name, .. } = &self.term(method).shape else {
            return Value::Unknown;
        };
        match self.value(method.to(*of)) {
            output @ Value::Schema(_) if name == program::TRANSFORM => output,
            _ => Value::Unknown,
        }
    }

    pub(super) fn schema_call(&mut self, at: At, path: &Rc<ApiPath>, call: &Call) -> Value<'a> {
        let start: Vec<String> = path.members().skip(1).map(without_case).collect();
        match path.name() {
            program::LOOKUP if start.len() == 1 => return Value::Schema(Rc::new(path.parent())),
            program::TRANSFORM if !start.is_empty() => return Value::Unknown,
            _ => {}
        }
        let mut keywords = call.keywords.clone();
        keywords.is_open |= call.has_star
            || call.positional.len() > program::leading_arguments(path.name())
            || keywords.get(program::ALL_FIELDS).is_some();
        let line = self.term(at).line;
        for Below { fact, steps } in self.below(path) {
            let Some(steps) = steps.strip_prefix(&start[..]) else { continue };
            let mut given = Vec::new();
            self.find_given(at, (&keywords, line), steps, &mut given, &mut 0);
            let found = &self.ledger.facts[fact];
            if found.kind.is(Trait::Stack)
                || found.kind == Kind::ApiVersionChanged
                || found.kind == Kind::ArgumentsShifted
            {
                let meets = found.kind != Kind::ArgumentsShifted || !call.positional.is_empty();
                self.meet_at_site(fact, path, at, None, meets.then_some(Status::Certain));
                continue;
            }
            let verdicts: Vec<_> = given
                .iter()
                .filter(|_| is_input(found))
                .map(|given| self.status_of_given(at, found, given))
                .collect();
            for (status, line) in verdicts {
                self.meet_at_site(fact, path, at, Some(line), status);
            }
        }
        Value::Schema(path.clone())
    }

    /// Follows `steps` down the dictionaries and lists of a block. An `Args` class is judged where it is called.
    fn find_given(
        &self,
        at: At,
        (block, line): (&Keywords, u32),
        steps: &[String],
        found: &mut Vec<Given>,
        visits: &mut usize,
    ) {
        let Some((step, rest)) = steps.split_first() else { return };
        let Some(key) = block.named.iter().find(|key| without_case(&key.name) == *step) else {
            return found
                .extend((rest.is_empty() && !block.is_open).then_some(Given::Missing(line)));
        };
        if rest.is_empty() {
            return found.push(Given::Value(key.value, key.line));
        }
        let mut pending = vec![key.value];
        while let Some(term) =
            pending.pop().map(|value| self.term(at.to(value))).filter(|_| *visits < MOST_STEPS)
        {
            *visits += 1;
            match &term.shape {
                Shape::Dict(inner) => self.find_given(at, (inner, term.line), rest, found, visits),
                Shape::List(items) | Shape::Either(items) => pending.extend(items),
                _ => {}
            }
        }
    }

    fn status_of_given(&self, at: At, fact: &Fact, given: &Given) -> (Option<Status>, u32) {
        let (value, line) = match *given {
            Given::Value(value, line) => (&self.term(at.to(value)).shape, line),
            Given::Missing(line) => {
                let needs_it = matches!(
                    fact.kind,
                    Kind::FieldRequired
                        | Kind::RequiredFieldAdded
                        | Kind::RequiredParameterAdded
                        | Kind::ParameterRequired
                        | Kind::DefaultChanged
                );
                return (needs_it.then_some(Status::Certain), line);
            }
        };
        let status = if let Some(types) =
            fact.payload.retyping().filter(|_| fact.category == Category::Breaking)
        {
            let [was_list, is_list] = [&types.old, &types.new].map(|side| program::is_list(side));
            match value {
                Shape::List(_) | Shape::Dict(_) if matches!(value, Shape::List(_)) != is_list => {
                    Some(Status::Certain)
                }
                // A class that only has a new name takes the same dictionary, and a plain input the same constant.
                Shape::Dict(_) => None,
                Shape::Literal(_) if program::takes_outputs(&types.old) => None,
                Shape::List(_) => Some(Status::Possible),
                _ if was_list != is_list || types.are_disjoint => Some(Status::Certain),
                _ => Some(Status::Possible),
            }
        } else {
            let is_gone = matches!(
                fact.kind,
                Kind::FieldRemoved
                    | Kind::FieldRenamed
                    | Kind::ParameterRemoved
                    | Kind::ParameterRenamed
            );
            (is_gone || fact.category == Category::Deprecated).then_some(Status::Certain)
        };
        (status, line)
    }

    /// A change to a shared type is told under the resource that the client has.
    fn meet_at_site(
        &mut self,
        mut index: usize,
        path: &ApiPath,
        at: At,
        line: Option<u32>,
        status: Option<Status>,
    ) {
        let (fact, owner) = (&self.ledger.facts[index], path.outermost_member());
        let is_elsewhere = status.is_some() && fact.owner.as_ref() != Some(&owner);
        if let Some(site) = fact.sites.iter().find(|site| is_elsewhere && site.owner == owner) {
            let copy = Fact {
                id: FactId::next(),
                path: site.path.clone(),
                owner: Some(owner),
                link: None,
                uses: Vec::new(),
                ..fact.clone()
            };
            index = self.ledger.make(copy);
        }
        let error = if line.is_some() { Error::Type } else { self.error_of(at) };
        self.meet_on_line(index, at, line, error, status);
    }
}
