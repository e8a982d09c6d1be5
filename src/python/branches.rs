//! Looks inside `if`, `try`, `with` and loops, and decides which branch speaks for a name.

use ruff_python_ast::{self as ast, Stmt};
use ruff_text_size::Ranged;

use super::namespace::Namespace;
use super::{Expr, Item, Name, Origin};

impl Namespace<'_> {
    pub(super) fn read_compound(&mut self, statement: &Stmt) {
        match statement {
            Stmt::If(node) => self.read_if(node),
            Stmt::Try(node) => {
                let handlers = node
                    .handlers
                    .iter()
                    .map(|ast::ExceptHandler::ExceptHandler(handler)| &handler.body);
                let mut branches = vec![(vec![&node.body[..], &node.orelse[..]], false)];
                branches.extend(handlers.map(|body| (vec![&body[..]], false)));
                self.read_branches(branches);
                self.read(&node.finalbody);
            }
            Stmt::Match(node) => {
                self.read_branches(
                    node.cases.iter().map(|case| (vec![&case.body[..]], false)).collect(),
                );
            }
            Stmt::With(node) => {
                let targets = node.items.iter().filter_map(|item| item.optional_vars.as_deref());
                targets.for_each(|target| self.bind_leftover(target));
                self.read(&node.body);
            }
            Stmt::For(ast::StmtFor { body, orelse, .. })
            | Stmt::While(ast::StmtWhile { body, orelse, .. }) => {
                if let Stmt::For(node) = statement {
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
        let clauses =
            node.elif_else_clauses.iter().map(|clause| (clause.test.as_ref(), &clause.body[..]));
        let (mut branches, mut fallbacks, mut only_checkers_left) = (Vec::new(), Vec::new(), false);
        for (test, body) in std::iter::once((Some(&*node.test), &node.body[..])).chain(clauses) {
            let test = test
                .map(|test| self.text[test.range()].replace([' ', '\n'], ""))
                .unwrap_or_default();
            let checking = test.ends_with("TYPE_CHECKING") && !test.contains("or");
            if matches!(test.as_str(), "False" | "0")
                || test.contains("__main__") && test.contains("==")
            {
                continue;
            }
            if checking && test.starts_with("not") {
                only_checkers_left = true;
                fallbacks.push((vec![body], false));
            } else if is_for_old_pythons(&test) {
                // What only old Pythons get is no part of the API, but may still describe a name.
                fallbacks.push((vec![body], true));
            } else {
                branches.push((vec![body], checking || only_checkers_left));
            }
        }
        branches.append(&mut fallbacks);
        self.read_branches(branches);
    }

    /// Reads alternatives, the preferred one first. Each says whether only type checkers take it.
    fn read_branches(&mut self, branches: Vec<(Vec<&[Stmt]>, bool)>) {
        let (first, outer_typing_only) = (self.serial, self.typing_only);
        for (bodies, typing_only) in branches {
            self.other_branches.push(first..self.serial);
            self.typing_only = outer_typing_only || typing_only;
            for body in bodies {
                self.read(body);
            }
            self.other_branches.pop();
        }
        self.typing_only = outer_typing_only;
    }
}

/// `test` has no spaces.
fn is_for_old_pythons(test: &str) -> bool {
    let flag = test.to_ascii_lowercase();
    let names = |python: &str| flag.trim_end_matches('k').ends_with(python);
    let by_number = [
        "version_info<",
        "version_info[0]<",
        "version_info[0]==2",
        "version_info[:2]<",
        "major<",
        "major==2",
    ];
    by_number.iter().any(|check| test.contains(check))
        || names(if test.starts_with("not") { "py3" } else { "py2" })
}
