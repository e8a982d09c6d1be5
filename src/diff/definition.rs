//! Compares what one public name stands for in each version.

use super::callable::Callable;
use super::shape::Shape;
use super::{Breaks, Cause, Changes, Comparison, Kept, Kind, Subject, deprecation};
use crate::api::{Definition, Target};
use crate::python::{Expr, Item};

impl<'a> Comparison<'a> {
    pub fn kept(&self, Kept { subject, old, new }: &Kept<'a>, out: &mut Changes) {
        match (old, new) {
            (Target::Definition(old), Target::Definition(new)) => {
                let known = out.listed.len();
                self.definitions(subject, *old, *new, out);
                // Between source and a stub, only what a type checker sees is certain.
                for change in out.listed[known..]
                    .iter_mut()
                    .filter(|_| old.scope.is_stub() != new.scope.is_stub())
                {
                    change.breaks = change.breaks.map(|_| Breaks::Typing);
                }
            }
            (Target::Unknown(_), _) | (_, Target::Unknown(_)) => {
                out.count(Kind::ImplementationChanged, subject);
            }
            (Target::External(old), Target::External(new))
                if crate::python::last_part(old) == crate::python::last_part(new) =>
            {
                out.count(Kind::ImplementationChanged, subject);
            }
            _ => out.push(
                subject
                    .change(Kind::DefinitionChanged)
                    .was(self.describe(old))
                    .now(self.describe(new)),
            ),
        }
    }

    fn describe(&self, target: &Target) -> String {
        match target {
            Target::Definition(definition) => match definition.item() {
                Some(Item::Class(_)) => "a class".to_owned(),
                Some(Item::Function(_)) => "a function".to_owned(),
                _ => "a variable".to_owned(),
            },
            Target::Module(id) => self.new.module_name(*id).to_owned(),
            Target::External(name) | Target::Unknown(name) => name.to_string(),
        }
    }

    fn definitions(
        &self,
        subject: &Subject<'a>,
        old: Definition<'a>,
        new: Definition<'a>,
        out: &mut Changes,
    ) {
        let replaced = |kind| {
            let [was, now] = [old, new].map(|side| self.describe(&Target::Definition(side)));
            subject.change(kind).was(was).now(now)
        };
        if let (Some(old), Some(new)) = (old.class(), new.class()) {
            return self.classes(subject, old, new, out);
        }
        match (old.item(), new.item()) {
            (Some(Item::Function(before)), Some(Item::Function(after))) => {
                let callables = [(old, before), (new, after)].map(|(side, function)| {
                    Callable::new(side, function, side.outer.map(|_| side.name))
                });
                // A method that is offered as a function has one entry with the method itself.
                let cause =
                    new.outer.map(|_| Cause { key: new.path(), root: new.path(), distance: 0 });
                self.functions(
                    &Subject { cause, ..subject.clone() },
                    [before, after],
                    callables.each_ref(),
                    out,
                );
            }
            (Some(Item::Variable(before)), Some(Item::Variable(after))) => {
                self.declared_types(subject, [old, new], out);
                self.values(subject, old, new, out);
                let prose = [&before.prose, &after.prose];
                deprecation(
                    subject,
                    Kind::NameDeprecated,
                    prose.map(|prose| prose.deprecation.as_deref()),
                    out,
                );
                self.docstrings(subject, prose.map(|prose| prose.doc.as_deref()), |_| None, out);
            }
            (Some(Item::Function(before)), Some(Item::Class(_))) => {
                out.push(replaced(Kind::DefinitionChanged));
                if let Some(constructor) =
                    new.class().and_then(|class| Shape::new(class).constructor())
                {
                    let mut function = Callable::new(old, before, None);
                    function
                        .implementation
                        .iter_mut()
                        .for_each(|signature| signature.returns = None);
                    self.callables(subject, &function, &constructor, out);
                }
            }
            (Some(Item::Class(_)), Some(Item::Function(after))) if after.decorators.is_empty() => {
                out.push(replaced(Kind::DefinitionReplaced));
            }
            (Some(Item::Class(_) | Item::Function(_)), Some(Item::Variable(after)))
                if after.value.as_deref().is_some_and(|value| {
                    value != "..." && matches!(Expr::parse(value), Expr::Constant(_) | Expr::Str(_))
                }) =>
            {
                out.push(replaced(Kind::DefinitionReplaced));
            }
            (Some(_), Some(_)) => out.push(replaced(Kind::DefinitionChanged)),
            _ => out.count(Kind::ImplementationChanged, subject),
        }
    }
}
