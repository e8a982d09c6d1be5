//! The shapes of syntax that several readers look for.

use ruff_python_ast::{self as ast, CmpOp, Stmt};

use super::expression::dotted;

/// Each branch of an `if`, with its test. An `else` has none.
pub(super) fn clauses(chain: &ast::StmtIf) -> impl Iterator<Item = (Option<&ast::Expr>, &[Stmt])> {
    let others =
        chain.elif_else_clauses.iter().map(|clause| (clause.test.as_ref(), &clause.body[..]));
    std::iter::once((Some(&*chain.test), &chain.body[..])).chain(others)
}

/// `__name__ == "__main__"`, either way round.
pub(super) fn is_main_test(test: &ast::Expr) -> bool {
    let is_main = |side: &ast::Expr| {
        side.as_string_literal_expr().is_some_and(|text| text.value.to_str() == "__main__")
    };
    let equality = test.as_compare_expr().filter(|test| *test.ops == [CmpOp::Eq]);
    equality.is_some_and(|test| is_main(&test.left) || is_main(&test.comparators[0]))
}

pub(super) fn is_cast(callee: &ast::Expr) -> bool {
    dotted(callee).is_some_and(|name| matches!(name.as_str(), "cast" | "t.cast" | "typing.cast"))
}

pub(super) fn elements(node: &ast::Expr) -> Option<&[ast::Expr]> {
    match node {
        ast::Expr::Tuple(ast::ExprTuple { elts, .. })
        | ast::Expr::List(ast::ExprList { elts, .. })
        | ast::Expr::Set(ast::ExprSet { elts, .. }) => Some(elts),
        _ => None,
    }
}

pub(super) fn docstring(body: &[Stmt]) -> Option<Box<str>> {
    Some(body.first()?.as_expr_stmt()?.value.as_string_literal_expr()?.value.to_str().into())
}

pub(super) fn has_return(body: &[Stmt]) -> bool {
    let mut found = false;
    each_statement(body, &mut |statement| found |= statement.is_return_stmt());
    found
}

/// Visits the statements of a body at any depth, but not those of the definitions in it.
pub(super) fn each_statement<'n>(body: &'n [Stmt], visit: &mut impl FnMut(&'n Stmt)) {
    for statement in body {
        visit(statement);
        let mut descend = |body| each_statement(body, visit);
        match statement {
            Stmt::If(node) => clauses(node).for_each(|(_, body)| descend(body)),
            Stmt::For(ast::StmtFor { body, orelse, .. })
            | Stmt::While(ast::StmtWhile { body, orelse, .. }) => {
                descend(body);
                descend(orelse);
            }
            Stmt::With(node) => descend(&node.body),
            Stmt::Match(node) => node.cases.iter().for_each(|case| descend(&case.body)),
            Stmt::Try(node) => {
                descend(&node.body);
                node.handlers
                    .iter()
                    .for_each(|ast::ExceptHandler::ExceptHandler(handler)| descend(&handler.body));
                descend(&node.orelse);
                descend(&node.finalbody);
            }
            _ => {}
        }
    }
}
