//! Reads assignments, `del`, and the calls that change a namespace.

use ruff_python_ast::{self as ast, Stmt};
use ruff_text_size::{Ranged, TextRange};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::expression::{callee_name, dotted};
use super::namespace::Namespace;
use super::syntax::{docstring, elements};
use super::{
    Binding, Clause, Expr, Form, Getattr, Item, Name, Origin, Variable, class, deprecation, exports,
};

impl Namespace<'_> {
    pub(super) fn assign(
        &mut self,
        target: &ast::Expr,
        annotation: Option<&ast::Expr>,
        value: Option<&ast::Expr>,
        range: TextRange,
        doc: Option<&Stmt>,
    ) {
        let Some(name) = target.as_name_expr().map(|name| name.id.as_str()) else {
            return self.assign_other(target, value, range);
        };
        let range = doc.map_or(range, |doc| range.cover(doc.range()));
        match (name, value) {
            ("__all__", Some(value)) => {
                // `__all__ = __all__ + [...]` and the branches of an `if` add up.
                let code = &self.text[value.range()];
                let adds = !self.other_branches.is_empty()
                    || code.matches("__all__").count() > code.matches(".__all__").count();
                let all = self.module.all.get_or_insert_default();
                all.retain(|_| adds);
                return exports::extend(all, value);
            }
            ("__getattr__", _) => self.module.getattr = Some(Getattr::OPAQUE),
            (_, Some(value)) if self.rebinds(name, value, range) => return,
            _ => {}
        }
        if let Some(class) = value.and_then(|value| class::read_functional(self, value)) {
            return self.bind(name, Item::Class(Box::new(class)), range);
        }
        let earlier = self.module.bindings.get(name);
        if value.is_none() && earlier.is_some_and(|earlier| earlier.form != Form::Variable) {
            return;
        }
        let earlier = earlier.and_then(Binding::variable);
        let mut variable = Variable {
            annotation: annotation
                .map(|node| self.code(node))
                .or_else(|| earlier?.annotation.clone()),
            value: value.map(|node| self.code(node)).or_else(|| earlier?.value.clone()),
            ..Variable::default()
        };
        let inherited = earlier.and(self.module.bindings.get(name)).map(|earlier| earlier.hash);
        variable.prose.doc = doc.and_then(|doc| docstring(std::slice::from_ref(doc)));
        deprecation::read_doc(&mut variable.prose, &mut []);
        self.bind(name, variable.into(), range);
        if let (Some(hash), Some(binding)) = (inherited, self.module.bindings.get_mut(name)) {
            binding.hash = xxh3_64_with_seed(&hash.to_le_bytes(), binding.hash);
        }
    }

    /// Handles `f = f` and `f = decorate(f)`, which leave the definition standing.
    fn rebinds(&mut self, name: &str, value: &ast::Expr, range: TextRange) -> bool {
        let is_itself = |node: &ast::Expr| node.as_name_expr().is_some_and(|read| read.id == name);
        let Some(earlier) = self.module.bindings.get(name) else { return false };
        let wraps = |call: &&ast::ExprCall| call.arguments.args.first().is_some_and(is_itself);
        let Some(call) =
            value.as_call_expr().filter(wraps).filter(|_| earlier.form.is_definition())
        else {
            return is_itself(value);
        };
        if let Some(Item::Function(function)) = self.amend(name, range) {
            function.decorators.extend(callee_name(&call.func));
            function.prose.deprecation =
                function.prose.deprecation.take().or(deprecation::of_decorator(&call.func));
        }
        true
    }

    fn assign_other(&mut self, target: &ast::Expr, value: Option<&ast::Expr>, range: TextRange) {
        if let Some(targets) = elements(target) {
            let values = value.and_then(elements).filter(|values| values.len() == targets.len());
            for (index, target) in targets.iter().enumerate() {
                let target = target.as_starred_expr().map_or(target, |starred| &starred.value);
                // What makes a `__getattr__` also tells which names it serves.
                let maker = value.filter(|_| dotted(target).as_deref() == Some("__getattr__"));
                self.assign(
                    target,
                    None,
                    values.map(|values| &values[index]).or(maker),
                    range,
                    None,
                );
            }
        } else if let Some(name) = dotted(target) {
            self.patch(super::parent_part(&name), super::last_part(&name), value, range);
        } else {
            self.note_computed_names(target);
        }
    }

    /// Handles `Class.name = value` after the class's body.
    fn patch(&mut self, class: &str, name: &str, value: Option<&ast::Expr>, range: TextRange) {
        let is_class =
            self.module.bindings.get(class).is_some_and(|binding| binding.form == Form::Class);
        let variable = Variable {
            value: Some(value.map_or("computed()".into(), |value| self.code(value))),
            ..Variable::default()
        };
        let member = self.binding(variable.into(), range);
        if let Some(Item::Class(class)) = is_class.then(|| self.amend(class, range)).flatten() {
            class.members.entry(name.into()).or_insert(member);
        }
    }

    fn read_setattr(&mut self, call: &ast::ExprCall) {
        let mut arguments =
            call.arguments.args.iter().map(|argument| Expr::lower(argument, self.text, 0));
        let Some(Expr::Name(class)) = arguments.next() else {
            return self.note_computed_names(&call.range());
        };
        let names = match arguments.next() {
            Some(Expr::Str(name)) => vec![name],
            Some(Expr::Name(variable)) if self.loop_variable.0 == variable => {
                self.loop_variable.1.clone()
            }
            _ => Vec::new(),
        };
        self.module.patched.extend(names.is_empty().then(|| class.clone()));
        for name in names {
            self.patch(&class, &name, None, call.range());
        }
    }

    /// A helper that is handed the module's namespace adds names to it, as a rule those of its tables.
    fn read_lazy_tables(&mut self, call: &ast::Expr) {
        let Expr::Call { arguments, keywords, .. } = Expr::lower(call, self.text, 0) else {
            return;
        };
        let all = arguments.into_iter().map(|argument| (Name::default(), argument)).chain(keywords);
        let clauses: Vec<Clause> = all
            .filter(|(_, table)| matches!(table, Expr::Dict(_)))
            .map(|(keyword, table)| Clause {
                written_table: Some(table),
                deprecation: keyword.contains("deprecat").then(Box::default),
                ..Clause::default()
            })
            .collect();
        if clauses.is_empty() {
            self.module.computes_names = true;
        } else {
            self.module.getattr.get_or_insert_default().clauses.extend(clauses);
        }
    }

    fn note_computed_names(&mut self, node: &impl Ranged) {
        let code = &self.text[node.range()];
        let writers = [
            "globals()",
            "locals()",
            "vars()",
            "sys.modules[__name__]",
            "setattr(sys.modules",
            "exec(",
        ];
        self.module.computes_names |= writers.iter().any(|writer| code.starts_with(writer));
    }

    pub(super) fn bind_leftover(&mut self, target: &ast::Expr) {
        if let Some(name) = target.as_name_expr() {
            self.bind(
                &name.id,
                Variable { origin: Origin::Leftover, ..<_>::default() }.into(),
                name.range,
            );
        }
    }

    /// A loop's target takes no annotation, so typed code declares it on a line before.
    pub(super) fn mark_declared_as_leftover(&mut self, target: &ast::Expr) {
        for element in elements(target).unwrap_or_default() {
            self.mark_declared_as_leftover(element);
        }
        let Some(name) = target.as_name_expr().filter(|_| !self.is_class) else { return };
        if let Some(binding) = self.module.bindings.get_mut(name.id.as_str())
            && let Some(Some(Item::Variable(variable))) = binding.item.get_mut()
            && variable.value.is_none()
        {
            variable.origin = Origin::Leftover;
        }
    }

    pub(super) fn delete(&mut self, target: &ast::Expr) {
        elements(target).unwrap_or_default().iter().for_each(|target| self.delete(target));
        if let Some(name) =
            target.as_name_expr().filter(|name| !self.is_from_other_branch(&name.id))
        {
            if self.is_class {
                self.module.bindings.shift_remove(name.id.as_str());
            }
            // An alias may still lead to the definition, so it stays, as only a type checker would see it.
            if let Some(binding) = self.module.bindings.get_mut(name.id.as_str()) {
                binding.typing_only = true;
            }
        }
    }

    pub(super) fn read_call(&mut self, node: &ast::Expr) {
        let Some(call) = node.as_call_expr() else { return };
        match (dotted(&call.func).as_deref(), call.arguments.args.first()) {
            (Some(callee), Some(argument)) if callee.starts_with("__all__.") => {
                exports::call(
                    self.module.all.get_or_insert_default(),
                    &callee["__all__.".len()..],
                    argument,
                );
            }
            (Some("setattr"), Some(_)) => self.read_setattr(call),
            (_, Some(first))
                if matches!(
                    &self.text[first.range()],
                    "globals()" | "locals()" | "sys.modules[__name__]"
                ) =>
            {
                self.read_lazy_tables(node);
            }
            _ if self.other_branches.is_empty() && self.module.prose.deprecation.is_none() => {
                self.module.prose.deprecation = deprecation::of_warning(call);
                self.note_computed_names(node);
            }
            _ => self.note_computed_names(node),
        }
    }
}
