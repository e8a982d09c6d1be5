//! Reads the statements that build `__all__`.

use ruff_python_ast::{self as ast, Operator};

use super::Export;
use super::expression::dotted;
use super::syntax::elements;

/// Adds the names of a list expression.
pub(super) fn extend(all: &mut Vec<Export>, list: &ast::Expr) {
    if let Some(items) = elements(list) {
        return items.iter().for_each(|item| append(all, item));
    }
    match list {
        ast::Expr::BinOp(ast::ExprBinOp {
            op: Operator::Add | Operator::BitOr,
            left,
            right,
            ..
        }) => {
            extend(all, left);
            extend(all, right);
        }
        ast::Expr::Call(call) => match (dotted(&call.func), &call.arguments.args[..]) {
            (Some(name), [inner])
                if matches!(name.as_str(), "list" | "tuple" | "sorted" | "set") =>
            {
                extend(all, inner);
            }
            (Some(name), []) if name.ends_with(".keys") || name.ends_with(".copy") => {
                all.push(Export::Extend(super::parent_part(&name).into()));
            }
            _ => all.push(Export::Computed),
        },
        _ => match dotted(list) {
            Some(name) if name == "__all__" => {}
            name => all.push(name.map_or(Export::Computed, Export::Extend)),
        },
    }
}

fn append(all: &mut Vec<Export>, item: &ast::Expr) {
    match item {
        ast::Expr::StringLiteral(name) => all.push(Export::Add(name.value.to_str().into())),
        ast::Expr::Starred(starred) => extend(all, &starred.value),
        _ => {
            let named = dotted(item).and_then(|name| Some(name.strip_suffix(".__name__")?.into()));
            all.push(named.map_or(Export::Computed, Export::Add));
        }
    }
}

/// Applies `__all__.method(argument)`.
pub(super) fn call(all: &mut Vec<Export>, method: &str, argument: &ast::Expr) {
    match (method, argument) {
        ("extend" | "update", _) => extend(all, argument),
        ("append" | "add", _) => append(all, argument),
        ("remove", ast::Expr::StringLiteral(name)) => {
            all.push(Export::Remove(name.value.to_str().into()));
        }
        _ => all.push(Export::Computed),
    }
}
