//! What the body of a method assigns to its local names.

use ruff_python_ast::{self as ast, CmpOp, Mod, Stmt};
use ruff_python_parser::Mode;

use super::{Expr, Name, Source, parser};

pub struct Local {
    pub name: Name,
    pub value: Expr,
    /// It is the whole body of `if name is None:`.
    pub is_fallback: bool,
}

/// The plain assignments of the method at `span`, in order. Nested definitions are not entered.
pub fn locals(source: Source, span: std::ops::Range<usize>) -> Vec<Local> {
    let line_start = source.text[..span.start].rfind('\n').map_or(0, |end| end + 1);
    let text = format!("class _:\n{}", &source.text[line_start..span.end]);
    let Ok(Mod::Module(module)) = parser::parse(&text, Mode::Module, source.max_nesting) else {
        return Vec::new();
    };
    let classes = module.body.iter().filter_map(Stmt::as_class_def_stmt);
    let methods = classes.flat_map(|class| &class.body).filter_map(Stmt::as_function_def_stmt);
    let mut found = Vec::new();
    for method in methods {
        collect(&method.body, None, &text, &mut found);
    }
    found
}

fn collect(body: &[Stmt], tested: Option<&str>, text: &str, found: &mut Vec<Local>) {
    for statement in body {
        match statement {
            Stmt::Assign(assign) => {
                let names = assign.targets.iter().filter_map(ast::Expr::as_name_expr);
                found.extend(names.map(|name| Local {
                    name: name.id.as_str().into(),
                    value: Expr::lower(&assign.value, text, 0),
                    is_fallback: body.len() == 1 && tested == Some(name.id.as_str()),
                }));
            }
            Stmt::If(branch) => {
                collect(&branch.body, tested_for_none(&branch.test), text, found);
                for clause in &branch.elif_else_clauses {
                    collect(&clause.body, None, text, found);
                }
            }
            _ => {}
        }
    }
}

/// `x` of `x is None`.
fn tested_for_none(test: &ast::Expr) -> Option<&str> {
    let test = test.as_compare_expr()?;
    let is_none_test =
        matches!((&*test.ops, &*test.comparators), ([CmpOp::Is], [ast::Expr::NoneLiteral(_)]));
    test.left.as_name_expr().filter(|_| is_none_test).map(|name| name.id.as_str())
}
