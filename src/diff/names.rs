//! Reports the names that came, went, moved or were renamed.

use rustc_hash::FxHashMap;

use super::pairing::Standing;
use super::{Change, Changes, Kept, Kind, Lone, Pairing};
use crate::api::{Definition, Target};
use crate::python::{Class, Form, Function, Item, Prose, last_part, parent_part};

impl<'a> Lone<'a> {
    pub fn definition(&self) -> Option<Definition<'a>> {
        self.target.definition()
    }

    fn prose(&self) -> Option<&'a Prose> {
        self.definition()?.item()?.prose()
    }

    /// The kinds for its removal and its addition.
    fn kinds(&self) -> (Kind, Kind) {
        match self.definition().map(|definition| definition.binding.form) {
            Some(Form::Class) => (Kind::ClassRemoved, Kind::ClassAdded),
            Some(Form::Function) => (Kind::FunctionRemoved, Kind::FunctionAdded),
            _ => (Kind::NameRemoved, Kind::NameAdded),
        }
    }

    pub fn removal(&self) -> Change {
        let message = self.deprecation.or_else(|| self.prose()?.deprecation.as_deref());
        match &self.elsewhere {
            Some(path) => relocation(self, path),
            None => self.subject.change(self.kinds().0).advised(message),
        }
    }

    pub fn addition(&self) -> Change {
        let Some(known) = self
            .elsewhere
            .as_ref()
            .filter(|known| last_part(known) == last_part(self.subject.path()))
        else {
            return self
                .subject
                .change(self.kinds().1)
                .described(self.prose().and_then(|prose| prose.doc.as_deref()));
        };
        let mut change = self.subject.change(Kind::ExportAdded).now(self.subject.module);
        change.symbols.insert(0, std::mem::replace(&mut change.path, known.clone()));
        change
    }
}

fn relocation(old: &Lone, new_path: &str) -> Change {
    if last_part(old.subject.path()) == last_part(new_path) {
        old.subject.change(Kind::NameMoved).now(parent_part(new_path))
    } else {
        old.subject.change(Kind::NameRenamed).now(new_path)
    }
}

/// Whether two functions differ in name alone.
pub(super) fn is_same_function(old: &Function, new: &Function) -> bool {
    old.body_hash.is_some()
        && old.body_hash == new.body_hash
        && old.prose.doc == new.prose.doc
        && same_parameters(old, new)
}

fn same_parameters(old: &Function, new: &Function) -> bool {
    let names = |function: &Function| {
        function
            .signatures()
            .flat_map(|own| &own.parameters)
            .map(|own| own.name.clone())
            .collect::<Vec<_>>()
    };
    names(old) == names(new)
}

/// Whether two definitions of one name are evidently the same thing.
fn is_moved(old: Definition, new: Definition) -> bool {
    let shared = |old: &Class, new: &Class| {
        old.members.keys().filter(|name| new.members.contains_key(*name)).count()
    };
    match (old.item(), new.item()) {
        (Some(Item::Function(old)), Some(Item::Function(new))) => {
            same_parameters(old, new) || old.body_hash == new.body_hash
        }
        (Some(Item::Class(old)), Some(Item::Class(new))) => {
            shared(old, new) * 2 >= old.members.len()
        }
        (Some(Item::Variable(old)), Some(Item::Variable(new))) => old.value == new.value,
        _ => false,
    }
}

/// Equal for definitions in one module that differ in name alone, and that have some substance.
fn content<'a>(lone: &Lone<'a>) -> Option<(&'a str, Vec<u64>)> {
    let hashes = match lone.definition()?.item()? {
        Item::Function(function) => {
            let parameters =
                function.signatures().map(|signature| signature.parameters.len() as u64);
            parameters.chain([function.body_hash?]).collect()
        }
        Item::Class(class) if !class.members.is_empty() => {
            class.members.values().map(|member| member.hash).collect()
        }
        _ => return None,
    };
    Some((lone.subject.module, hashes))
}

impl<'a> Pairing<'a> {
    /// Turns a removal and an addition of the same thing into one entry, and goes on to compare the two.
    pub(super) fn find_relocations(&mut self, out: &mut Changes) {
        self.relocate(out, |lone| Some(lone.target.identity()), |_, _| true);
        self.relocate(out, |lone| Some(lone.definition()?.name), is_moved);
        self.relocate(out, content, |_, _| true);
    }

    fn relocate<K: std::hash::Hash + Eq>(
        &mut self,
        out: &mut Changes,
        key: impl Fn(&Lone<'a>) -> Option<K>,
        confirm: impl Fn(Definition, Definition) -> bool,
    ) {
        if self.removed.is_empty() || self.added.is_empty() {
            return;
        }
        let mut candidates: FxHashMap<K, [Vec<usize>; 2]> = FxHashMap::default();
        for (side, lones) in [&self.removed, &self.added].into_iter().enumerate() {
            for (index, lone) in
                lones.iter().enumerate().filter(|(_, lone)| lone.elsewhere.is_none())
            {
                if let Some(key) = key(lone) {
                    candidates.entry(key).or_default()[side].push(index);
                }
            }
        }
        let mut settled = [vec![false; self.removed.len()], vec![false; self.added.len()]];
        for [removed, added] in candidates.into_values() {
            let (&[gone], &[come]) = (&removed[..], &added[..]) else { continue };
            let (old, new) = (&self.removed[gone], &self.added[come]);
            if old.definition().zip(new.definition()).is_none_or(|(old, new)| confirm(old, new)) {
                out.push(relocation(old, new.subject.path()));
                self.kept.push(Kept {
                    subject: new.subject.clone(),
                    old: old.target.clone(),
                    new: new.target.clone(),
                });
                (settled[0][gone], settled[1][come]) = (true, true);
            }
        }
        for (lones, settled) in [&mut self.removed, &mut self.added].into_iter().zip(settled) {
            let mut settled = settled.into_iter();
            lones.retain(|_| settled.next() == Some(false));
        }
    }

    pub(super) fn report_names(&self, out: &mut Changes) {
        out.listed.extend(self.removed.iter().map(Lone::removal));
        // A name that arrives deprecated is a bridge for old code, not a feature.
        let is_feature =
            |lone: &&Lone| lone.deprecation.is_none() && !matches!(lone.target, Target::Module(_));
        for lone in self.added.iter().filter(is_feature) {
            // A definition that moved behind its public name brings its new home along, which is no feature.
            let is_new_home = lone.definition().is_some_and(|own| {
                own.scope.name == lone.subject.module
                    && own.name == last_part(lone.elsewhere.as_deref().unwrap_or_default())
            });
            if is_new_home {
                out.count_path(Kind::PrivateCodeChanged, lone.subject.module);
            } else {
                out.push(lone.addition());
            }
        }
        for (subject, standing) in &self.restated {
            out.push(match standing {
                Standing::Deprecated(message) => {
                    subject.change(Kind::NameDeprecated).advised(Some(message))
                }
                Standing::Unconfirmed => {
                    subject.change(Kind::RemovalUnconfirmed).now("code that runs on import")
                }
                Standing::Unlisted | Standing::Same => subject.change(Kind::NameUnexported),
            });
        }
    }
}
