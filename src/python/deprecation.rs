//! Finds deprecations: in warnings, in decorators and in docstrings.

use ruff_python_ast::helpers::any_over_expr;
use ruff_python_ast::{self as ast, Stmt};
use ruff_text_size::Ranged;

use super::expression::{callee_name, dotted};
use super::syntax::{clauses, has_return};
use super::{ConditionalWarning, Docstring, Parameter, Prose, Signature, last_part};

/// Words in a decorator's name or a message that point at a parameter, not at the function.
const PARAMETER_WORDS: &[&str] = &["arg", "param", "positional", "keyword", "kw", "option"];

pub(super) fn read_function(
    node: &ast::StmtFunctionDef,
    body: &str,
    source: &str,
    prose: &mut Prose,
    signature: &mut Signature,
) {
    let parameters = &mut signature.parameters;
    prose.deprecation =
        node.decorator_list.iter().find_map(|decorator| of_decorator(&decorator.expression));
    if memchr::memmem::find(body.as_bytes(), b"warn").is_some() || body.contains("deprecat") {
        let warning = unconditional_warning(&node.body);
        prose.deprecation = prose
            .deprecation
            .take()
            .filter(|message| !message.is_empty() || warning.is_none())
            .or(warning);
        for guard in node.body.iter().filter_map(Stmt::as_if_stmt).flat_map(guards) {
            if let Some((parameter, message)) = guarded(guard, parameters) {
                parameters[parameter].deprecation = Some(message);
            } else {
                signature.conditional_warnings.extend(on_value(guard, source, parameters));
            }
        }
    }
    read_doc(prose, parameters);
}

/// An `if` or an `elif`.
#[derive(Clone, Copy)]
struct Guard<'n> {
    test: &'n ast::Expr,
    body: &'n [Stmt],
}

fn guards(chain: &ast::StmtIf) -> impl Iterator<Item = Guard<'_>> {
    clauses(chain).filter_map(|(test, body)| Some(Guard { test: test?, body }))
}

pub(super) fn unconditional_warning(body: &[Stmt]) -> Option<Box<str>> {
    // After a branch that may return, a warning no longer reaches every caller.
    let may_leave = |statement: &Stmt| has_return(std::slice::from_ref(statement));
    let reached = body.iter().enumerate().take_while(|(_, statement)| !may_leave(statement));
    reached.into_iter().find_map(|(index, statement)| {
        let call = statement.as_expr_stmt()?.value.as_call_expr()?;
        let message = of_warning(call)?;
        let variable = call.arguments.args.first().and_then(ast::Expr::as_name_expr);
        let assigned =
            body[..index].iter().rev().filter_map(Stmt::as_assign_stmt).find(|assignment| {
                assignment.targets[0]
                    .as_name_expr()
                    .zip(variable)
                    .is_some_and(|(target, name)| target.id == name.id)
            });
        assigned.and_then(|assignment| text(&assignment.value)).map(Into::into).or(Some(message))
    })
}

/// The parameter that is warned of whenever it is passed: `if old is not None: warn(...)`.
fn guarded(guard: Guard, parameters: &[Parameter]) -> Option<(usize, Box<str>)> {
    use ast::CmpOp::{IsNot, NotEq};
    let tested = match guard.test {
        ast::Expr::Compare(test) if matches!(*test.ops, [IsNot | NotEq]) => &test.left,
        other => other,
    };
    let name = &tested.as_name_expr()?.id;
    let index = parameters
        .iter()
        .position(|parameter| parameter.name == name.as_str() && !parameter.is_variadic())?;
    Some((index, unconditional_warning(guard.body)?))
}

/// The warning for some values of one parameter: `if mode == "old": warn(...)`.
fn on_value(guard: Guard, source: &str, parameters: &[Parameter]) -> Option<ConditionalWarning> {
    let message = unconditional_warning(guard.body)?;
    let mut tested = parameters.iter().filter(|parameter| {
        let is_it = |node: &ast::Expr| {
            node.as_name_expr().is_some_and(|name| name.id == parameter.name.as_str())
        };
        !matches!(parameter.name.as_str(), "self" | "cls") && any_over_expr(guard.test, &is_it)
    });
    let parameter = tested.next().filter(|only| !only.is_variadic() && tested.next().is_none())?;
    let condition = source[guard.test.range()].into();
    Some(ConditionalWarning { parameter: parameter.name.clone(), condition, message })
}

/// The message of `warnings.warn(..., DeprecationWarning)` and its like.
pub(super) fn of_warning(call: &ast::ExprCall) -> Option<Box<str>> {
    let callee = dotted(&call.func)?;
    let function = last_part(&callee).to_ascii_lowercase();
    if !function.contains("warn") && !function.contains("deprecat")
        || function.contains("filter")
        || callee.split(['.', '_']).any(is_of_logging)
    {
        return None;
    }
    let arguments = || {
        call.arguments
            .args
            .iter()
            .chain(call.arguments.keywords.iter().map(|keyword| &keyword.value))
    };
    let is_category = |node: &ast::Expr| {
        let name = dotted(node).unwrap_or_default();
        name.contains("Deprecat") || name.contains("RemovedIn")
    };
    let wrapped = || {
        arguments()
            .filter_map(ast::Expr::as_call_expr)
            .filter_map(|inner| inner.arguments.args.first())
    };
    let message = arguments().chain(wrapped()).find_map(text).unwrap_or_default();
    let named = function.contains("deprecat") && (function.contains("warn") || !message.is_empty());
    let deprecates = named
        || arguments().any(|argument| any_over_expr(argument, &is_category))
        || message.to_lowercase().contains("deprecated");
    deprecates.then(|| message.into())
}

fn is_of_logging(word: &str) -> bool {
    ["log", "logger", "logging"].iter().any(|end| word.ends_with(end))
}

/// The message of `@deprecated(...)` and its like.
pub(super) fn of_decorator(decorator: &ast::Expr) -> Option<Box<str>> {
    let name = last_part(&callee_name(decorator)?).to_ascii_lowercase();
    if !name.contains("deprecat")
        || name.contains("renam")
        || PARAMETER_WORDS.iter().any(|word| name.contains(word))
    {
        return None;
    }
    let Some(call) = decorator.as_call_expr() else { return Some("".into()) };
    let keywords = ["message", "msg", "reason", "details"].into_iter();
    let keywords = keywords.filter_map(|name| Some(&call.arguments.find_keyword(name)?.value));
    // Some decorators take the version first.
    let mut messages = keywords.chain(&call.arguments.args).filter_map(text);
    Some(
        messages
            .find(|message| {
                !message.starts_with(|first: char| first.is_ascii_digit())
                    && (message.contains(' ') || call.arguments.len() == 1)
            })
            .unwrap_or_default()
            .into(),
    )
}

/// Applies the `.. deprecated::` directives of a docstring.
pub(super) fn read_doc(prose: &mut Prose, parameters: &mut [Parameter]) {
    let Some(doc) = prose.doc.as_deref().filter(|doc| doc.contains(".. deprecated::")) else {
        return;
    };
    let doc = Docstring::parse(doc);
    for parameter in parameters.iter_mut().filter(|parameter| parameter.deprecation.is_none()) {
        parameter.deprecation =
            doc.parameter(&parameter.name).and_then(Docstring::directive).map(Into::into);
    }
    let Some(message) = Docstring::directive(&doc.prose) else { return };
    let first_sentence = message.split(". ").next().unwrap_or_default();
    if ["parameter", "argument", "keyword"].iter().any(|word| first_sentence.contains(word))
        && !message.starts_with("Use")
    {
        let quoted =
            |parameter: &&mut Parameter| first_sentence.contains(&format!("`{}`", parameter.name));
        if let Some(parameter) = parameters.iter_mut().find(quoted) {
            parameter.deprecation.get_or_insert(message.into());
        }
    } else if prose.deprecation.as_ref().is_none_or(|known| known.is_empty()) {
        prose.deprecation = Some(message.into());
    }
}

/// The text of a message, with `…` for the parts that are computed.
pub(super) fn text(node: &ast::Expr) -> Option<String> {
    match node {
        ast::Expr::StringLiteral(string) => Some(string.value.to_str().to_owned()),
        ast::Expr::FString(string) => {
            let parts = string.value.iter().map(|part| match part {
                ast::FStringPart::Literal(literal) => literal.value.to_string(),
                ast::FStringPart::FString(inner) => inner
                    .elements
                    .iter()
                    .map(|element| element.as_literal().map_or("…", |text| &text.value))
                    .collect(),
            });
            Some(parts.collect())
        }
        ast::Expr::BinOp(sum) if sum.op.is_add() => {
            Some(text(&sum.left)? + text(&sum.right).as_deref().unwrap_or("…"))
        }
        ast::Expr::BinOp(format) => Some(text(&format.left)?.replace("%s", "…").replace("%r", "…")),
        ast::Expr::Call(call) => {
            Some(text(&call.func.as_attribute_expr()?.value)?.replace("{}", "…"))
        }
        _ => None,
    }
}
