//! Looks inside `if`, `try`, `with` and loops, and decides which branch speaks for a name.

use ruff_python_ast::{self as ast, Stmt};

use super::condition::{World, is_never_taken};
use super::namespace::Namespace;
use super::syntax::clauses;
use super::{Absence, Expr, Item, Name, Origin};

/// One of several alternatives.
#[derive(Default)]
struct Branch<'n> {
    bodies: Vec<&'n [Stmt]>,
    /// Only type checkers take it.
    typing_only: bool,
    absence: Absence,
}

impl<'n> Branch<'n> {
    fn of(bodies: &[&'n [Stmt]]) -> Self {
        Self { bodies: bodies.to_vec(), ..Self::default() }
    }
}

impl Namespace<'_> {
    pub(super) fn read_compound(&mut self, statement: &Stmt) {
        match statement {
            Stmt::If(node) => self.read_if(node),
            Stmt::Try(node) => {
                let handlers = node
                    .handlers
                    .iter()
                    .map(|ast::ExceptHandler::ExceptHandler(handler)| &handler.body);
                let mut branches = vec![Branch::of(&[&node.body, &node.orelse])];
                branches.extend(handlers.map(|body| Branch::of(&[body])));
                self.read_branches(branches);
                self.read(&node.finalbody);
            }
            Stmt::Match(node) => {
                self.read_branches(
                    node.cases.iter().map(|case| Branch::of(&[&case.body])).collect(),
                );
            }
            Stmt::With(node) => {
                let targets = node.items.iter().filter_map(|item| item.optional_vars.as_deref());
                targets.for_each(|target| self.bind_leftover(target));
                let was_in_with = std::mem::replace(&mut self.is_in_with, true);
                self.read(&node.body);
                self.is_in_with = was_in_with;
            }
            Stmt::For(ast::StmtFor { body, orelse, .. })
            | Stmt::While(ast::StmtWhile { body, orelse, .. }) => {
                if let Stmt::For(node) = statement {
                    self.mark_declared_as_leftover(&node.target);
                    let values = Expr::lower(&node.iter, self.text, 0);
                    self.loop_variable = (
                        self.code(&*node.target),
                        values.items().iter().filter_map(Expr::as_str).map(Name::from).collect(),
                    );
                }
                let first = self.serial;
                self.read(body);
                let bound = self
                    .module
                    .bindings
                    .values_mut()
                    .rev()
                    .take_while(|binding| binding.serial >= first);
                for binding in bound {
                    if let Some(Some(Item::Variable(variable))) = binding.item.get_mut() {
                        variable.origin = Origin::Leftover;
                    }
                }
                self.read(orelse);
            }
            _ => {}
        }
    }

    fn read_if(&mut self, node: &ast::StmtIf) {
        let running = World::at_run_time(self.source.python_floor);
        let (mut preferred, mut fallbacks, mut is_settled) = (Vec::new(), Vec::new(), false);
        let ends = World::at_both_ends(self.source.python_floor);
        let mut is_taken = [false; 2];
        for (test, body) in clauses(node) {
            if test.is_some_and(is_never_taken) {
                continue;
            }
            let holds_in = |world: World| test.map_or(Some(true), |test| world.evaluate(test));
            // What no supported interpreter gets is no part of the API, but may describe a name.
            let never_runs = is_settled || holds_in(running) == Some(false);
            is_settled |= holds_in(running) == Some(true);
            let is_typical = holds_in(World::TYPICAL) != Some(false);
            let [on_oldest, on_newest] = [0, 1].map(|end| {
                let holds = holds_in(ends[end]);
                let is_skipped = is_taken[end] || holds == Some(false);
                is_taken[end] |= holds == Some(true);
                is_skipped
            });
            let absence = Absence { on_oldest, on_newest };
            let branch = Branch { bodies: vec![body], typing_only: never_runs, absence };
            if is_typical { &mut preferred } else { &mut fallbacks }.push(branch);
        }
        preferred.append(&mut fallbacks);
        self.read_branches(preferred);
    }

    /// Reads alternatives, the preferred one first.
    fn read_branches(&mut self, branches: Vec<Branch>) {
        let (first, typing_only, absence) = (self.serial, self.typing_only, self.absence);
        for branch in branches {
            self.other_branches.push(first..self.serial);
            self.typing_only = typing_only || branch.typing_only;
            self.absence = absence.or(branch.absence);
            for body in branch.bodies {
                self.read(body);
            }
            self.other_branches.pop();
        }
        (self.typing_only, self.absence) = (typing_only, absence);
    }
}
