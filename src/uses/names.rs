//! Uses of the package's modules, and of the names in them.

use std::rc::Rc;

use super::Coverage;
use super::reader::Reader;
use super::record::Error;
use super::value::{At, Value};
use crate::api::{Definition, Pair, Presence, Scope, Side, Target};
use crate::change::{ApiPath, Breaks, Category, Fact, Kind, Noun, Payload, Status, Trait};
use crate::diff::Subject;
use crate::python::usage::{Access, Shape};
use crate::python::{Form, and_parents, is_quoted};

/// Whether code that only names a thing, or reads it, meets a fact about it.
pub(super) fn status_of_reading(fact: &Fact) -> Option<Status> {
    use Kind::{
        AttributeRemoved, ClassRemoved, EnumMemberRemoved, FieldDeprecated, FieldRemoved,
        FieldRenamed, FunctionRemoved, ImportBroken, InputTypeRemoved, MethodRemoved,
        ModuleDeprecated, ModuleMoved, ModuleRemoved, NameDeprecated, NameMoved, NameRemoved,
        NameRenamed, NameRestricted, NameUnexported, OutputTypeRemoved, ResourceMoved,
        ResourceRemoved, ValueChanged, ValueRemoved,
    };
    let is_of_output = fact.kind == Kind::OutputMadeOptional
        || fact.kind.is(Trait::Retyping) && !fact.kind.is(Trait::ForBuilders);
    match fact.kind {
        _ if fact.path.is_parameter() || fact.noun == Noun::ReturnType => None,
        ModuleRemoved | ModuleMoved | ImportBroken | ResourceRemoved | ResourceMoved
        | ClassRemoved | FunctionRemoved | NameRemoved | NameMoved | NameRenamed
        | NameRestricted | MethodRemoved | AttributeRemoved | ValueRemoved | EnumMemberRemoved
        | FieldRemoved | FieldRenamed | InputTypeRemoved | OutputTypeRemoved | ModuleDeprecated
        | NameDeprecated | FieldDeprecated | ValueChanged | NameUnexported => Some(Status::Certain),
        Kind::RemovalUnconfirmed | Kind::NameMadeConditional => Some(Status::Possible),
        // What the client does with the value decides.
        _ if is_of_output && fact.is_typing_break() => Some(Status::Certain),
        _ if is_of_output && fact.category == Category::Breaking => Some(Status::Possible),
        _ => None,
    }
}

impl<'a> Reader<'_, '_, 'a> {
    /// What an import names: a module of the package, one of the client, or neither.
    pub(super) fn module(&mut self, at: At, name: &str, level: u32, for_itself: bool) -> Value<'a> {
        let Some(id) = self.apis.new.versions().modules.get_index_of(name).filter(|_| level == 0)
        else {
            return self
                .client
                .locate(at.file, name, level)
                .map_or(Value::Foreign, |stem| Value::OwnModule(stem.into()));
        };
        if self.apis.new.module_id(name).is_some() || for_itself {
            self.meet_module(at, id, Error::ModuleNotFound);
        }
        self.module_value(id)
    }

    fn module_value(&self, id: usize) -> Value<'a> {
        match self.ledger.coverage {
            Coverage::Schema => {
                Value::Schema(Rc::new(ApiPath::module(self.apis.new.module_name(id))))
            }
            _ => Value::Module(id),
        }
    }

    /// Importing a module imports those above it too.
    pub(super) fn meet_module(&mut self, at: At, id: usize, error: Error) {
        let name = self.apis.new.module_name(id);
        let paths = and_parents(name)
            .take(if error == Error::ModuleNotFound { usize::MAX } else { 1 })
            .map(ApiPath::module);
        let mut facts: Vec<usize> = paths.flat_map(|path| self.ledger.at_path(&path)).collect();
        // Of the removed packages around it, the outermost is the cause.
        let is_removal = |fact: &Fact| matches!(fact.kind, Kind::ModuleRemoved | Kind::ModuleMoved);
        let outermost = facts.iter().copied().rfind(|fact| is_removal(&self.ledger.facts[*fact]));
        facts.retain(|index| {
            let fact = &self.ledger.facts[*index];
            fact.noun == Noun::Module && (!is_removal(fact) || Some(*index) == outermost)
        });
        let module = &self.apis.new.versions().modules[id];
        let is_gone = module.exists(Side::Old) && !module.exists(Side::New);
        if is_gone && facts.is_empty() && !self.apis.new.versions().is_public_module(name) {
            let subject = Subject::of_module(name);
            facts.push(self.ledger.make(subject.fact(Kind::ModuleRemoved)));
        }
        for fact in facts {
            let is_detached =
                self.ledger.facts[fact].kind == Kind::ModuleDetached && error == Error::Attribute;
            let status = status_of_reading(&self.ledger.facts[fact])
                .or(is_detached.then_some(Status::Certain));
            self.meet(fact, at, error, status);
        }
    }

    /// The error that Python raises where a term names what is not there.
    pub(super) fn error_of(&self, at: At) -> Error {
        match &self.term(at).shape {
            Shape::Imported { module, .. } => {
                let Shape::Module { name, .. } = &self.term(at.to(*module)).shape else {
                    return Error::Import;
                };
                let is_gone = self.apis.old.module_id(name).is_some()
                    && self.apis.new.module_id(name).is_none();
                if is_gone { Error::ModuleNotFound } else { Error::Import }
            }
            Shape::Global(_) => Error::Name,
            _ => Error::Attribute,
        }
    }

    /// Records what naming `path` meets, and says whether any of that is a break.
    fn meet_name(&mut self, at: At, path: &ApiPath) -> bool {
        let (error, mut breaks) = (self.error_of(at), false);
        for index in self.ledger.at_path(path) {
            let fact = &self.ledger.facts[index];
            // A function that only raises can still be named.
            let status = status_of_reading(fact).filter(|_| {
                !matches!(fact.payload, Payload::OnlyRaises(_)) && fact.noun != Noun::Module
            });
            breaks |=
                status.is_some() && (fact.is_breaking() || fact.kind == Kind::RemovalUnconfirmed);
            self.meet(index, at, error, status);
        }
        breaks
    }

    /// `module.name`
    pub(super) fn name_in(
        &mut self,
        at: At,
        module: usize,
        name: &str,
        access: Access,
    ) -> Value<'a> {
        let module_name = self.apis.new.module_name(module);
        let path = ApiPath::module(module_name).member(name);
        let scopes = self.apis.map(|api| api.scope(module));
        let submodule =
            || self.apis.new.versions().modules.get_index_of(path.as_str()).map(Target::Module);
        let targets = scopes.map(|scope| match scope.map(|scope| scope.export(name)) {
            Some(Target::Unknown(_)) | None => submodule(),
            found => found,
        });
        if let Some(Target::Module(id)) = targets.old {
            self.meet_module(at, id, self.error_of(at));
            if self.apis.new.module_name(id) != path.as_str() {
                self.meet_name(at, &path);
            }
            return Value::Module(id);
        }
        if access != Access::Written && !self.meet_name(at, &path) {
            match scopes.both() {
                [_, None] if self.apis.new.module_id(module_name).is_none() => {
                    self.meet_module(at, module, self.error_of(at));
                }
                [Some(old), Some(new)] => self.meet_unlisted(at, Pair { old, new }, &path),
                _ => {}
            }
        }
        match targets.both() {
            [Some(Target::Definition(old)), Some(Target::Definition(new))] => {
                Value::of(Pair { old, new }, path)
            }
            // It is foreign, gone or new, so nothing below it can break.
            _ => Value::Foreign,
        }
    }

    /// A name that a star import of `module` brought. Beside other star imports, one of them may bring it too.
    pub(super) fn starred(
        &mut self,
        at: At,
        module: usize,
        name: &str,
        is_only_star: bool,
    ) -> Option<Value<'a>> {
        let old = self.apis.old.scope(module)?;
        if old.presence(name, old) != Presence::Bound || old.gives_to_star(name) == Some(false) {
            return None;
        }
        let is_left_out = self.apis.new.scope(module).is_some_and(|new| {
            new.presence(name, old) == Presence::Bound && new.gives_to_star(name) == Some(false)
        });
        if !is_left_out {
            return Some(self.name_in(at, module, name, Access::Read));
        }
        let path = ApiPath::module(old.name).member(name);
        let subject = Subject::new(vec![path], Noun::Name, old.name, old.export(name).definition());
        let fact = self.ledger.make(Fact {
            category: Category::Breaking,
            breaks: Some(Breaks::Runtime),
            ..subject.fact(Kind::NameUnexported)
        });
        let status = if is_only_star { Status::Certain } else { Status::Possible };
        self.meet(fact, at, Error::Name, Some(status));
        Some(Value::Foreign)
    }

    /// The comparison does not look at a name that is private, or that a module only imports.
    fn meet_unlisted(&mut self, at: At, Pair { old, new }: Pair<Scope<'a>>, path: &ApiPath) {
        let name = path.name();
        if new.module.bindings.get(name).is_some_and(|binding| !binding.typing_only) {
            return;
        }
        let was_served = old.module.getattr.is_some() && is_quoted(old.text, name);
        let was_there = was_served || old.presence(name, old) == Presence::Bound;
        // A loop may copy the members of an enum into the module.
        let is_member = |class: Definition| class.member(name).is_some();
        let sets_names = new.module.computes_names || !new.module.patched.is_empty();
        let may_be_copied = sets_names && new.definitions().any(is_member);
        if !was_there || may_be_copied || new.presence(name, old) != Presence::Absent {
            return;
        }
        let definition = old.export(name).definition();
        let (kind, noun) = match definition.map(|definition| definition.binding.form) {
            Some(Form::Class) => (Kind::ClassRemoved, Noun::Class),
            Some(Form::Function) => (Kind::FunctionRemoved, Noun::Function),
            _ => (Kind::NameRemoved, Noun::Name),
        };
        let warning = definition.and_then(Definition::deprecation);
        let fact = Subject::new(vec![path.clone()], noun, old.name, definition).fact(kind);
        let fact = match definition.and_then(|found| new.api.counterpart(found)) {
            Some(home) if home.name == name => fact
                .recast(Kind::NameMoved)
                .with(Payload::Moved { to: ApiPath::module(home.scope.name) }),
            _ => fact.advised(warning),
        };
        let fact = self.ledger.make(fact);
        self.meet(fact, at, self.error_of(at), Some(Status::Certain));
    }
}
