//! The public thing that a rule is looking at, from which it makes its facts.

use crate::api::{Definition, Interface, Pair};
use crate::change::{ApiPath, Fact, Inheritance, Kind, Noun, Payload, Place, Thing};

#[derive(Clone)]
pub struct Subject<'a> {
    /// All its spellings, the preferred one first.
    pub paths: Vec<ApiPath>,
    /// Its path in the old version, where it moved or was renamed.
    pub old_path: Option<ApiPath>,
    pub noun: Noun,
    pub owner: Option<ApiPath>,
    pub module: &'a str,
    pub definition: Option<Definition<'a>>,
    pub inheritance: Option<Inheritance>,
}

impl<'a> Subject<'a> {
    pub fn new(
        paths: Vec<ApiPath>,
        noun: Noun,
        module: &'a str,
        definition: Option<Definition<'a>>,
    ) -> Self {
        Self { paths, old_path: None, noun, owner: None, module, definition, inheritance: None }
    }

    pub fn of_module(name: &'a str) -> Self {
        Self::new(vec![ApiPath::module(name)], Noun::Module, name, None)
    }

    pub fn path(&self) -> &ApiPath {
        &self.paths[0]
    }

    fn extended(&self, noun: Noun, extend: impl Fn(&ApiPath) -> ApiPath) -> Self {
        let inheritance = self.inheritance.as_ref().map(|inherited| Inheritance {
            class: inherited.class.clone(),
            provider: extend(&inherited.provider),
            root: extend(&inherited.root),
            distance: inherited.distance,
            siblings: None,
        });
        let paths = self.paths.iter().map(&extend).collect();
        let old_path = self.old_path.as_ref().map(&extend);
        Self { paths, old_path, noun, owner: None, inheritance, ..*self }
    }

    #[must_use]
    pub fn member(&self, noun: Noun, name: &str, definition: Definition<'a>) -> Self {
        Self { definition: Some(definition), ..self.extended(noun, |path| path.member(name)) }
    }

    #[must_use]
    pub fn parameter(&self, name: &str) -> Self {
        let parameter = self.extended(Noun::Parameter, |path| path.parameter(name));
        Self { owner: Some(self.path().clone()), ..parameter }
    }

    #[must_use]
    pub fn result(&self) -> Self {
        Self { owner: Some(self.path().clone()), ..self.extended(Noun::ReturnType, ApiPath::clone) }
    }

    pub fn fact(&self, kind: Kind) -> Fact {
        Fact {
            old_path: self.old_path.clone(),
            spellings: self.paths[1..].to_vec(),
            owner: self.owner.clone(),
            module: self.module.to_owned(),
            place: self.definition.map(|definition| Place {
                file: definition.scope.location(),
                line: definition.binding.line,
                definition: definition
                    .outer
                    .into_iter()
                    .flat_map(|outer| [outer, "."])
                    .chain([definition.name])
                    .collect(),
            }),
            inheritance: self.inheritance.clone().map(Box::new),
            ..Fact::new(kind, self.noun, self.path().clone())
        }
    }

    pub fn replacement(&self, kind: Kind, Pair { old, new }: Pair<Thing>) -> Fact {
        self.fact(kind).with(Payload::Replaced { old, new })
    }
}

/// The path of a definition in the module that has it, which need not be public.
pub fn home_path(definition: Definition) -> ApiPath {
    let module = definition.scope.name;
    match definition.outer {
        Some(outer) => ApiPath::in_module(module, &[outer, definition.name]),
        None => ApiPath::in_module(module, &[definition.name]),
    }
}

/// Where a class has its member from.
pub(super) fn inheritance(subject: &Subject, class: &Interface, name: &str) -> Option<Inheritance> {
    let ancestors = class.view.defined_classes().enumerate();
    let holders = ancestors.filter(|(_, ancestor)| ancestor.class.members.contains_key(name));
    let (distance, root) = holders.last()?;
    let owner = class.member(name)?.owner;
    let provider = home_path(owner.definition).member(name);
    let is_root = std::ptr::eq(owner.class, root.class);
    let root = if is_root { provider.clone() } else { home_path(root.definition).member(name) };
    Some(Inheritance { class: subject.path().clone(), provider, root, distance, siblings: None })
}
