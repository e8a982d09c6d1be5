//! Hashes what code does: equal for code that differs only in comments, layout, docstrings, imports
//! and what it tells type checkers.

use std::hash::{Hash, Hasher};

use ruff_python_ast::comparable::ComparableExpr;
use ruff_python_ast::visitor::source_order::{self, SourceOrderVisitor, TraversalSignal};
use ruff_python_ast::{self as ast, AnyNodeRef, Expr, Stmt};
use rustc_hash::FxHasher;

use super::expression::{callee_name, dotted};
use super::last_part;
use super::syntax::is_cast;

pub(super) fn of_statements(statements: &[Stmt]) -> u64 {
    let mut hasher = BehaviourHasher::default();
    hasher.visit_body(statements);
    hasher.0.finish()
}

pub(super) fn of_expressions<'n>(expressions: impl IntoIterator<Item = &'n Expr>) -> u64 {
    let mut hasher = BehaviourHasher::default();
    expressions.into_iter().for_each(|expression| hasher.visit_expr(expression));
    hasher.0.finish()
}

pub(super) fn is_for_type_checkers(test: &Expr) -> bool {
    dotted(test).is_some_and(|name| matches!(last_part(&name), "TYPE_CHECKING" | "MYPY"))
}

pub(super) fn is_typing_decorator(decorator: &Expr) -> bool {
    callee_name(decorator).is_some_and(|name| {
        matches!(
            last_part(&name),
            "overload" | "override" | "final" | "no_type_check" | "type_check_only"
        )
    })
}

/// Whether running a statement changes nothing that a caller can see.
pub(super) fn is_inert(statement: &Stmt) -> bool {
    let are_inert = |body: &[Stmt]| body.iter().all(is_inert);
    match statement {
        Stmt::Import(_) | Stmt::ImportFrom(_) | Stmt::Pass(_) | Stmt::TypeAlias(_) => true,
        Stmt::Expr(statement) => statement.value.is_literal_expr(),
        Stmt::AnnAssign(declaration) => declaration.value.is_none(),
        Stmt::Assert(assertion) => narrows_type(&assertion.test),
        Stmt::If(chain) => {
            (is_for_type_checkers(&chain.test) || are_inert(&chain.body))
                && chain.elif_else_clauses.iter().all(|clause| are_inert(&clause.body))
        }
        Stmt::Try(attempt) => {
            let mut handlers = attempt.handlers.iter();
            [&attempt.body, &attempt.orelse, &attempt.finalbody].iter().all(|body| are_inert(body))
                && handlers
                    .all(|ast::ExceptHandler::ExceptHandler(handler)| are_inert(&handler.body))
        }
        _ => false,
    }
}

/// `x is not None` and `isinstance(x, C)`, which people assert for a type checker's sake.
fn narrows_type(test: &Expr) -> bool {
    match test {
        Expr::Compare(test) => {
            *test.ops == [ast::CmpOp::IsNot] && test.comparators[0].is_none_literal_expr()
        }
        Expr::Call(call) => dotted(&call.func).is_some_and(|name| name == "isinstance"),
        _ => false,
    }
}

/// The value of `cast(T, value)`.
fn cast_value(expression: &Expr) -> Option<&Expr> {
    let call = expression.as_call_expr()?;
    let [_, value] = &call.arguments.args[..] else { return None };
    is_cast(&call.func).then_some(value)
}

#[derive(Default)]
struct BehaviourHasher(FxHasher);

impl BehaviourHasher {
    fn add(&mut self, value: impl Hash) {
        value.hash(&mut self.0);
    }

    fn assignment(&mut self, targets: &[Expr], value: &Expr) {
        self.add("=");
        for target in targets {
            self.visit_expr(target);
        }
        self.visit_expr(value);
    }
}

impl<'n> SourceOrderVisitor<'n> for BehaviourHasher {
    fn enter_node(&mut self, node: AnyNodeRef<'n>) -> TraversalSignal {
        self.add(node.kind());
        match node {
            AnyNodeRef::ExprName(name) => self.add(name.id.as_str()),
            AnyNodeRef::Identifier(name) => self.add(name.as_str()),
            AnyNodeRef::StmtFunctionDef(ast::StmtFunctionDef { is_async, .. })
            | AnyNodeRef::StmtFor(ast::StmtFor { is_async, .. })
            | AnyNodeRef::StmtWith(ast::StmtWith { is_async, .. }) => self.add(is_async),
            // `a[1:]` and `a[:1]` have the same children.
            AnyNodeRef::ExprSlice(slice) => {
                self.add((slice.lower.is_some(), slice.upper.is_some()));
            }
            _ => {}
        }
        TraversalSignal::Traverse
    }

    fn leave_node(&mut self, _: AnyNodeRef<'n>) {
        self.add(")");
    }

    fn visit_body(&mut self, body: &'n [Stmt]) {
        for statement in body.iter().filter(|statement| !is_inert(statement)) {
            match statement {
                Stmt::Assign(node) => self.assignment(&node.targets, &node.value),
                Stmt::AnnAssign(ast::StmtAnnAssign { target, value: Some(value), .. }) => {
                    self.assignment(std::slice::from_ref(target), value);
                }
                _ => self.visit_stmt(statement),
            }
        }
        self.add(";");
    }

    fn visit_expr(&mut self, expression: &'n Expr) {
        match cast_value(expression) {
            Some(value) => self.visit_expr(value),
            // This form joins the parts of a string, and forgets their quotes.
            None if expression.is_literal_expr() || expression.is_f_string_expr() => {
                self.add(ComparableExpr::from(expression));
            }
            None => source_order::walk_expr(self, expression),
        }
    }

    fn visit_annotation(&mut self, _: &'n Expr) {}

    fn visit_type_params(&mut self, _: &'n ast::TypeParams) {}

    fn visit_operator(&mut self, operator: &'n ast::Operator) {
        self.add(operator);
    }

    fn visit_bool_op(&mut self, operator: &'n ast::BoolOp) {
        self.add(operator);
    }

    fn visit_unary_op(&mut self, operator: &'n ast::UnaryOp) {
        self.add(operator);
    }

    fn visit_cmp_op(&mut self, operator: &'n ast::CmpOp) {
        self.add(operator);
    }

    fn visit_singleton(&mut self, singleton: &'n ast::Singleton) {
        self.add(std::mem::discriminant(singleton));
    }
}
