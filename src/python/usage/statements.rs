//! Walks statements: what they bind, and what guards the code inside them.

use ruff_python_ast::visitor::walk_stmt;
use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::Ranged;

use super::expressions::Children;
use super::walker::{Bound, Walker};
use super::{Access, GuardKind, Shape, TermId, UNKNOWN};
use crate::python::condition::World;
use crate::python::expression::{callee_name, dotted};
use crate::python::syntax::{clauses, elements};
use crate::python::{Name, last_part};

/// Past this many early exits in a block, more are not remembered.
const MOST_EXITS: usize = 20;

impl Walker<'_> {
    pub(super) fn block(&mut self, body: &[Stmt]) {
        let (outer, mut exits) = (self.guard, 0);
        for statement in body {
            // After `if test: return`, the test decides whether the rest runs.
            if let Some(guard) = self.statement(statement).filter(|_| exits < MOST_EXITS) {
                self.add_guard(guard);
                exits += 1;
            }
        }
        self.guard = outer;
    }

    /// Returns the test of an `if` that leaves the block.
    fn statement(&mut self, statement: &Stmt) -> Option<GuardKind> {
        match statement {
            Stmt::Import(import) => self.import(import),
            Stmt::ImportFrom(import) => self.import_from(import),
            Stmt::FunctionDef(function) => self.function(function),
            Stmt::ClassDef(class) => self.class_definition(class),
            Stmt::Assign(assign) => {
                let value = self.expression(&assign.value);
                assign.targets.iter().for_each(|target| self.assign(target, value));
            }
            Stmt::AnnAssign(assign) => {
                let is_evaluated = self.frame().is_none();
                let declared = self.annotation(&assign.annotation, is_evaluated);
                let given = assign.value.as_ref().map_or(UNKNOWN, |value| self.expression(value));
                let value = self.either(vec![given, declared]);
                self.assign(&assign.target, value);
            }
            Stmt::Return(ast::StmtReturn { value: Some(value), .. }) => {
                let result = self.expression(value);
                self.frame().into_iter().for_each(|frame| frame.results.push(result));
            }
            Stmt::If(branches) => return self.branches(branches),
            Stmt::Try(attempt) => self.attempt(attempt),
            Stmt::With(with) => self.with(with),
            Stmt::For(each) => {
                self.iterate(&each.target, &each.iter);
                self.maybe(&each.body);
                self.block(&each.orelse);
            }
            Stmt::Global(global) => {
                let names = global.names.iter().map(|name| Name::from(name.as_str()));
                self.frame().into_iter().for_each(|frame| frame.globals.extend(names.clone()));
            }
            // Each pattern may narrow the subject to another class.
            Stmt::Match(choice) if let Expr::Name(subject) = &*choice.subject => {
                let before = self.look_up(&subject.id, subject.start());
                self.bind(&subject.id, UNKNOWN);
                walk_stmt(&mut Children::new(self), statement);
                self.bind(&subject.id, before);
            }
            other => walk_stmt(&mut Children::new(self), other),
        }
        None
    }

    /// Walks a block that may not run.
    pub(super) fn maybe(&mut self, body: &[Stmt]) {
        let bound = self.branch(|walker| walker.block(body));
        self.join(&[bound, Bound::default()]);
    }

    pub(super) fn iterate(&mut self, target: &Expr, iterable: &Expr) {
        let many = self.expression(iterable);
        let element = self.term(Shape::Element(many), iterable.start());
        self.assign(target, element);
    }

    fn import(&mut self, import: &ast::StmtImport) {
        for alias in &import.names {
            let module =
                |name: &str, for_itself| Shape::Module { name: name.into(), level: 0, for_itself };
            let whole = self.term(module(&alias.name, true), alias.start());
            match (&alias.asname, alias.name.split_once('.')) {
                (Some(name), _) => self.bind(name, whole),
                (None, None) => self.bind(&alias.name, whole),
                (None, Some((top, _))) => {
                    let term = self.term(module(top, false), alias.start());
                    self.bind(top, term);
                }
            }
        }
    }

    fn import_from(&mut self, import: &ast::StmtImportFrom) {
        let name = Name::from(import.module.as_deref().unwrap_or_default());
        let names = || import.names.iter().map(|alias| alias.name.as_str());
        self.has_lazy_annotations |=
            name == "__future__" && names().any(|name| name == "annotations");
        let is_star = names().any(|name| name == "*");
        let module = self
            .term(Shape::Module { name, level: import.level, for_itself: is_star }, import.start());
        if is_star {
            return self.usage.stars.push(module);
        }
        for alias in &import.names {
            let term = self
                .term(Shape::Imported { module, name: alias.name.as_str().into() }, alias.start());
            self.bind(alias.asname.as_ref().unwrap_or(&alias.name), term);
        }
    }

    pub(super) fn assign(&mut self, target: &Expr, value: TermId) {
        match target {
            Expr::Name(name) => {
                let name = Name::from(name.id.as_str());
                self.bind(&name, value);
                if self.frame().is_some_and(|frame| frame.globals.contains(&name)) {
                    self.late_globals.push((name, value));
                }
            }
            Expr::Attribute(attribute) => {
                let of = self.expression(&attribute.value);
                let name = Name::from(attribute.attr.as_str());
                let receiver = self.frame().and_then(|frame| frame.receiver);
                if let Some((class, _)) = receiver.filter(|(_, receiver)| *receiver == of) {
                    let earlier = self.usage.classes[class].members.get(&name).copied();
                    let any = self.either(earlier.into_iter().chain([value]).collect());
                    self.usage.classes[class].members.insert(name.clone(), any);
                }
                self.term(
                    Shape::Attribute { of, name, access: Access::Written },
                    attribute.attr.start(),
                );
            }
            Expr::Starred(starred) => self.assign(&starred.value, UNKNOWN),
            _ => match elements(target) {
                Some(targets) => {
                    let is_fixed = !targets.iter().any(Expr::is_starred_expr);
                    if is_fixed {
                        self.term(Shape::Unpacked(value), target.start());
                    }
                    let values = match &self.usage.terms[value].shape {
                        Shape::List(items) if is_fixed && items.len() == targets.len() => {
                            items.clone()
                        }
                        _ => vec![UNKNOWN; targets.len()],
                    };
                    for (target, value) in targets.iter().zip(values) {
                        self.assign(target, value);
                    }
                }
                None => _ = self.expression(target),
            },
        }
    }

    fn branches(&mut self, statement: &ast::StmtIf) -> Option<GuardKind> {
        let (outer, mut bound, mut exit) = (self.guard, Vec::new(), None);
        let mut is_exhaustive = false;
        for (index, (test, body)) in clauses(statement).enumerate() {
            let term = test.map(|test| self.expression(test));
            let worlds = [World::at_run_time(self.source.python_floor), World::TYPICAL];
            let [at_run_time, for_checkers] = match term.map(|term| &self.usage.terms[term].shape) {
                Some(Shape::Imported { name, .. }) if name == "TYPE_CHECKING" => {
                    [Some(false), Some(true)]
                }
                _ => worlds.map(|world| test.map_or(Some(true), |test| world.evaluate(test))),
            };
            let guard = match (at_run_time, for_checkers, term) {
                (Some(false), Some(true), _) => GuardKind::Typing,
                (Some(false), ..) => continue,
                (.., term) => GuardKind::Test(term.unwrap_or(UNKNOWN), Some(true)),
            };
            let of_clause = self.guarded(guard, |walker| walker.clause(test, body));
            if let Some(term) = term {
                self.add_guard(GuardKind::Test(term, Some(false)));
            }
            if leaves(body) {
                // After an `elif`, an earlier clause may have run instead.
                exit =
                    exit.or(term.map(|term| GuardKind::Test(term, (index == 0).then_some(false))));
            } else {
                bound.push(of_clause);
            }
            is_exhaustive = at_run_time == Some(true);
            if is_exhaustive {
                break;
            }
        }
        bound.extend((!is_exhaustive).then(Bound::default));
        self.guard = outer;
        self.join(&bound);
        exit
    }

    /// Under `if isinstance(name, Class):`, and only there, the name is of that class.
    fn clause(&mut self, test: Option<&Expr>, body: &[Stmt]) -> Bound {
        let call = test.and_then(Expr::as_call_expr);
        let call = call.filter(|call| dotted(&call.func).is_some_and(|name| name == "isinstance"));
        let Some([Expr::Name(subject), class]) = call.map(|call| &call.arguments.args[..]) else {
            return self.branch(|walker| walker.block(body));
        };
        let class = self.expression(class);
        let narrowed = self.term(Shape::InstanceOf(class), subject.start());
        let mut bound = self.branch(|walker| {
            walker.bind(&subject.id, narrowed);
            walker.block(body);
        });
        bound.retain(|name, term| name != subject.id.as_str() || *term != narrowed);
        bound
    }

    fn attempt(&mut self, statement: &ast::StmtTry) {
        let handlers =
            || statement.handlers.iter().filter_map(ast::ExceptHandler::as_except_handler);
        let recovering =
            handlers().filter(|handler| !matches!(handler.body.last(), Some(Stmt::Raise(_))));
        let caught = recovering.flat_map(|handler| match handler.type_.as_deref() {
            Some(named) => exception_names(elements(named).unwrap_or(std::slice::from_ref(named))),
            None => vec!["BaseException".into()],
        });
        let catches = GuardKind::Catches(caught.collect());
        let mut tried = self.usage.terms.len()..0;
        let mut bound = vec![self.branch(|walker| {
            walker.guarded(catches, |walker| walker.block(&statement.body));
            tried.end = walker.usage.terms.len();
            walker.guarded(GuardKind::Success(tried.clone()), |walker| {
                walker.block(&statement.orelse);
            });
        })];
        for handler in handlers() {
            let of_handler = self.branch(|walker| {
                let class =
                    handler.type_.as_ref().map_or(UNKNOWN, |class| walker.expression(class));
                if let Some(name) = &handler.name {
                    let error = walker.term(Shape::InstanceOf(class), name.start());
                    walker.bind(name, error);
                }
                walker.guarded(GuardKind::Fallback(tried.clone()), |walker| {
                    walker.block(&handler.body);
                });
            });
            bound.extend((!leaves(&handler.body)).then_some(of_handler));
        }
        self.join(&bound);
        self.block(&statement.finalbody);
    }

    fn with(&mut self, statement: &ast::StmtWith) {
        let mut caught = Vec::new();
        for item in &statement.items {
            let manager = &item.context_expr;
            let name = callee_name(manager).unwrap_or_default();
            if let Some(call) = manager
                .as_call_expr()
                .filter(|_| matches!(last_part(&name), "suppress" | "raises" | "assertRaises"))
            {
                caught.extend(exception_names(&call.arguments.args));
            }
            let of = self.expression(manager);
            let entered =
                self.term(Shape::Entered { of, is_async: statement.is_async }, manager.start());
            item.optional_vars.iter().for_each(|target| self.assign(target, entered));
        }
        self.guarded(GuardKind::Catches(caught), |walker| walker.block(&statement.body));
    }
}

fn exception_names(classes: &[Expr]) -> Vec<Name> {
    classes.iter().filter_map(dotted).map(|name| last_part(&name).into()).collect()
}

fn leaves(body: &[Stmt]) -> bool {
    matches!(
        body.last(),
        Some(Stmt::Return(_) | Stmt::Raise(_) | Stmt::Continue(_) | Stmt::Break(_))
    )
}
