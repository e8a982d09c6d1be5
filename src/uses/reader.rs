//! Works out what each term of a client stands for. Doing so is what finds its uses.

use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::client::Sources;
use super::ledger::Ledger;
use super::value::{At, ClientItem, Value};
use crate::api::{Api, Pair};
use crate::python::usage::{Access, Shape, Term, Usage};
use crate::python::{Name, is_dunder};

/// A longer chain of terms that wait for each other ends in an unknown value.
const MAX_DEPTH: usize = 300;

pub(super) struct Reader<'r, 'c, 'a> {
    pub client: &'r Sources,
    pub ledger: &'r mut Ledger<'c, 'a>,
    pub apis: Pair<Api<'a>>,
    /// For each file, the value of each term that has been asked for.
    values: Vec<Vec<Option<Value<'a>>>>,
    depth: usize,
    /// The files that import the package, or take from another what came from it.
    pub involved: FxHashSet<usize>,
    /// The uses whose guards are still to be weighed.
    pub pending: Vec<super::record::Pending>,
    /// The attributes of receivers that are not known.
    pub unknown_receivers: Vec<At>,
    /// Where the client sets a name on one of the package's modules or classes.
    pub patches: FxHashMap<Name, Vec<At>>,
}

impl<'r, 'c, 'a> Reader<'r, 'c, 'a> {
    pub(super) fn new(client: &'r Sources, ledger: &'r mut Ledger<'c, 'a>) -> Self {
        Self {
            client,
            apis: ledger.comparison.apis,
            ledger,
            values: vec![Vec::new(); client.files.len()],
            depth: 0,
            involved: FxHashSet::default(),
            pending: Vec::new(),
            unknown_receivers: Vec::new(),
            patches: FxHashMap::default(),
        }
    }

    /// Reads the files that name the package, then those that name what they pass on, and so forth.
    /// Says whether any imports the package.
    pub(super) fn read_all(mut self) -> bool {
        let mut read: IndexSet<usize> = IndexSet::new();
        let mut wave = self.client.seeds.clone();
        while !wave.is_empty() {
            self.client.parse(&wave);
            read.extend(&wave);
            let (mut modules, mut names, mut members) = (Vec::new(), Vec::new(), Vec::new());
            for file in wave {
                let passed_on = self.read_file(file);
                members.extend(self.members_passed_on(file));
                modules
                    .extend((!passed_on.is_empty()).then(|| self.client.files[file].module_name()));
                names.extend(passed_on);
            }
            let importers = self.client.naming(&modules, |file| !read.contains(&file));
            let is_importer = |file| importers.binary_search(&file).is_ok();
            wave = self.client.naming(&names, is_importer);
            wave.extend(importers.iter().filter(|file| self.client.has_star_import(**file)));
            wave.extend(self.client.naming(&members, |file| !read.contains(&file)));
            wave.sort_unstable();
            wave.dedup();
        }
        self.check_subclasses(&read);
        self.check_unknown_receivers();
        self.settle_guards();
        !self.involved.is_empty()
    }

    /// Returns the file's names that lead to the package.
    fn read_file(&mut self, file: usize) -> Vec<&'r str> {
        let Some(usage) = self.client.usage(file) else { return Vec::new() };
        for term in 0..usage.terms.len() {
            self.value(At { file, term });
        }
        let carries = |(_, term): &(&_, &usize)| {
            let value = self.value(At { file, term: **term });
            self.carries_package(&value, 0)
        };
        let mut names: Vec<&str> =
            usage.globals.iter().filter(carries).map(|(name, _)| name.as_str()).collect();
        // What a star brings is passed on under any name, so the word that every importer has stands in.
        for star in &usage.stars {
            let module = self.value(At { file, term: *star });
            names.extend(self.carries_package(&module, 0).then_some("import"));
        }
        names
    }

    /// The members of the file's classes that lead to the package. Their users need import nothing.
    fn members_passed_on(&mut self, file: usize) -> Vec<&'r str> {
        let classes = self.client.usage(file).into_iter().flat_map(|usage| &usage.classes);
        let carriers = classes.flat_map(|class| &class.members).filter(|(name, term)| {
            let value = self.value(At { file, term: **term });
            !is_dunder(name) && self.carries_package(&value, 0)
        });
        carriers.map(|(name, _)| name.as_str()).collect()
    }

    pub(super) fn usage(&self, file: usize) -> &'r Usage {
        self.client.usage(file).expect("a term is in a file that was parsed")
    }

    pub(super) fn term(&self, at: At) -> &'r Term {
        &self.usage(at.file).terms[at.term]
    }

    pub(super) fn value(&mut self, at: At) -> Value<'a> {
        if self.values[at.file].is_empty() {
            self.values[at.file] = vec![None; self.usage(at.file).terms.len()];
        }
        if let Some(known) = &self.values[at.file][at.term] {
            return known.clone();
        }
        if self.depth > MAX_DEPTH {
            return Value::Unknown;
        }
        // A term that leads back to itself finds this.
        self.values[at.file][at.term] = Some(Value::Unknown);
        self.depth += 1;
        let value = self.work_out(at);
        self.depth -= 1;
        if value.is_of_package() {
            self.involved.insert(at.file);
        }
        self.values[at.file][at.term] = Some(value.clone());
        value
    }

    fn work_out(&mut self, at: At) -> Value<'a> {
        let own = |index: &usize| ClientItem { file: at.file, index: *index };
        match &self.term(at).shape {
            Shape::Unknown => Value::Unknown,
            Shape::Literal(_)
            | Shape::Dict(_)
            | Shape::Computed(_)
            | Shape::Not(_)
            | Shape::Compared { .. } => Value::Foreign,
            Shape::Module { name, level, for_itself } => self.module(at, name, *level, *for_itself),
            Shape::Imported { module, name } => {
                let module = self.value(at.to(*module));
                self.attribute(at, &module, name, Access::Read)
            }
            Shape::Global(name) => self.global(at, at.file, name, 0).unwrap_or(Value::Foreign),
            Shape::Attribute { of, name, access } => {
                let receiver = self.value(at.to(*of));
                self.attribute(at, &receiver, name, *access)
            }
            Shape::Call(call) => {
                let callee = self.value(at.to(call.callee));
                self.call(at, &callee, call)
            }
            Shape::Item { of, key } => {
                let collection = self.value(at.to(*of));
                self.item(at, &collection, Some(at.to(*key)))
            }
            Shape::Element(of) => {
                let collection = self.value(at.to(*of));
                self.item(at, &collection, None)
            }
            Shape::Entered { of, is_async } => {
                let manager = self.value(at.to(*of));
                self.enter(at, &manager, *is_async)
            }
            Shape::Unpacked(of) => {
                let tuple = self.value(at.to(*of));
                self.unpack(at, &tuple);
                Value::Unknown
            }
            Shape::InstanceOf(class) => match self.value(at.to(*class)) {
                Value::Defined(class) if class.sides.old.class().is_some() => {
                    Value::instance(class.sides)
                }
                Value::OwnClass(class) => Value::OwnInstance(class),
                schema @ Value::Schema(_) => schema,
                _ => Value::Unknown,
            },
            Shape::Many(item) => Value::Many(Rc::new(self.value(at.to(*item)))),
            Shape::List(items) => Value::Many(Rc::new(
                items.first().map(|item| self.value(at.to(*item))).unwrap_or_default(),
            )),
            Shape::Super(class) => match self.value(at.to(*class)) {
                Value::OwnClass(class) => Value::Super(class),
                _ => Value::Unknown,
            },
            Shape::Callback(method) => self.callback(at.to(*method)),
            Shape::Either(terms) => {
                let values: Vec<Value> =
                    terms.iter().map(|term| self.value(at.to(*term))).collect();
                values.into_iter().min_by_key(rank).unwrap_or_default()
            }
            Shape::Class(index) => Value::OwnClass(own(index)),
            Shape::Function(index) => Value::OwnFunction(own(index)),
        }
    }

    pub(super) fn attribute(
        &mut self,
        at: At,
        receiver: &Value<'a>,
        name: &str,
        access: Access,
    ) -> Value<'a> {
        if access == Access::Written && matches!(receiver, Value::Module(_) | Value::Defined(_)) {
            self.patches.entry(name.into()).or_default().push(at);
        }
        match receiver {
            Value::Module(module) => self.name_in(at, *module, name, access),
            Value::Defined(class) => self.member(at, class.clone(), name, access, false),
            Value::Typed(types) => self.member_of_type(at, types, name, access),
            Value::Schema(path) => self.schema_step(at, path, name),
            Value::OwnModule(stem) => self.own_name(at, stem, name),
            Value::OwnClass(class) => self.own_member(at, *class, name, access, false),
            Value::OwnInstance(class) => self.own_member(at, *class, name, access, true),
            Value::Super(class) => {
                self.inherited(at, *class, name, access, true).unwrap_or_default()
            }
            Value::Unknown => {
                self.unknown_receivers.extend((access != Access::Written).then_some(at));
                Value::Unknown
            }
            Value::Foreign | Value::Method(_) | Value::OwnFunction(_) | Value::Many(_) => {
                Value::Foreign
            }
        }
    }
}

/// Of the things that a name may stand for, the one that tells most comes first.
fn rank(value: &Value) -> u8 {
    match value {
        Value::OwnClass(_)
        | Value::OwnInstance(_)
        | Value::OwnFunction(_)
        | Value::OwnModule(_) => 1,
        _ if value.is_of_package() => 0,
        Value::Unknown => 2,
        _ => 3,
    }
}
