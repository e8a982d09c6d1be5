//! Reads a `def`: its signature, and the overloads and setters that share its name.

use ruff_python_ast::{self as ast, Stmt};
use ruff_text_size::{Ranged, TextRange};
use xxhash_rust::xxh3::xxh3_64;

use super::body::{self, Uses};
use super::expression::callee_name;
use super::namespace::Namespace;
use super::syntax::{docstring, each_statement};
use super::{
    Function, Item, Name, Parameter, Passing, Prose, Signature, TypeParameter, Variadics,
    deprecation, is_dunder, is_transform_mark,
};

pub(super) fn bind(namespace: &mut Namespace, node: &ast::StmtFunctionDef) {
    let name = node.name.as_str();
    let mut function = read(namespace, node);
    let accessor = function
        .decorators
        .iter()
        .find_map(|decorator| decorator.strip_prefix(name)?.strip_prefix('.'));
    let (is_accessor, is_setter) = (accessor.is_some(), accessor == Some("setter"));
    let earlier = namespace.earlier_function(name);
    if !earlier.is_some_and(|earlier| is_accessor || earlier.implementation.is_none()) {
        return namespace.bind(name, Item::Function(Box::new(function)), node.range);
    }
    let Some(Item::Function(earlier)) = namespace.amend(name, node.range) else { return };
    if is_accessor {
        let deprecation = function.prose.deprecation;
        let setter = function.implementation.map(|setter| Signature { deprecation, ..setter });
        earlier.setter = setter.filter(|_| is_setter).or(earlier.setter.take());
        return;
    }
    // The implementation speaks for its overloads, except where only they are documented.
    earlier.overloads.append(&mut function.overloads);
    earlier.transform = earlier.transform.take().or(function.transform);
    let Prose { doc, deprecation } = function.prose;
    if function.implementation.is_some() {
        earlier.prose = Prose { doc: doc.or(earlier.prose.doc.take()), deprecation };
        (earlier.decorators, earlier.ending) = (function.decorators, function.ending);
        (earlier.implementation, earlier.body_hash) = (function.implementation, function.body_hash);
    } else {
        earlier.prose.deprecation = earlier.prose.deprecation.take().and(deprecation);
    }
}

fn read(namespace: &Namespace, node: &ast::StmtFunctionDef) -> Function {
    let decorators = node.decorator_list.iter().map(|decorator| &decorator.expression);
    let doc = docstring(&node.body);
    let statements = &node.body[usize::from(doc.is_some())..];
    let body = match statements {
        [] | [Stmt::Pass(_)] => "",
        [only] if only.as_expr_stmt().is_some_and(|only| only.value.is_ellipsis_literal_expr()) => {
            ""
        }
        [first, ..] => &namespace.text[TextRange::new(first.start(), node.end())],
    };
    let mut signature = signature(namespace, node, body);
    let mut prose = Prose { doc, deprecation: None };
    deprecation::read_function(node, body, namespace.text, &mut prose, &mut signature);
    let mut marks =
        node.decorator_list.iter().map(|decorator| &namespace.text[decorator.expression.range()]);
    let mut function = Function {
        decorators: decorators
            .map(|node| callee_name(node).unwrap_or_else(|| namespace.code(node)))
            .collect(),
        prose,
        body_hash: (!body.is_empty()).then(|| xxh3_64(body.as_bytes())),
        ending: body::ending(node, statements),
        transform: marks.find(|code| is_transform_mark(code)).map(Into::into),
        ..Function::default()
    };
    if function.has_decorator("overload") {
        signature.deprecation.clone_from(&function.prose.deprecation);
        function.overloads.push(signature);
    } else {
        function.implementation = Some(signature);
    }
    function
}

fn signature(namespace: &Namespace, node: &ast::StmtFunctionDef, body: &str) -> Signature {
    let parameter = |node: &ast::Parameter, default: Option<&ast::Expr>, passing| {
        let name = Name::from(node.name.as_str());
        // Before `/` existed, underscores marked a positional-only parameter.
        let is_marked = passing == Passing::Either
            && (name == "_" || name.starts_with("__") && !is_dunder(&name));
        Parameter {
            passing: if is_marked { Passing::PositionalOnly } else { passing },
            annotation: node.annotation.as_deref().map(|annotation| namespace.code(annotation)),
            default: default.map(|default| namespace.code(default)),
            deprecation: None,
            name,
        }
    };
    let all = &node.parameters;
    let mut parameters = Vec::with_capacity(all.len());
    let named = |node: &ast::ParameterWithDefault, passing| {
        parameter(&node.parameter, node.default.as_deref(), passing)
    };
    parameters.extend(all.posonlyargs.iter().map(|node| named(node, Passing::PositionalOnly)));
    parameters.extend(all.args.iter().map(|node| named(node, Passing::Either)));
    parameters.extend(all.vararg.iter().map(|node| parameter(node, None, Passing::Positionals)));
    parameters.extend(all.kwonlyargs.iter().map(|node| named(node, Passing::KeywordOnly)));
    parameters.extend(all.kwarg.iter().map(|node| parameter(node, None, Passing::Keywords)));
    let [positionals, keywords] = [&all.vararg, &all.kwarg].map(|variadic| {
        let named = variadic.as_deref().filter(|variadic| body.contains(variadic.name.as_str()));
        named.map(|variadic| Uses::of(variadic, &node.body)).filter(Uses::is_read)
    });
    Signature {
        forwarded_to: body::forwarded_to(node, [&positionals, &keywords]),
        variadics: match &positionals {
            _ if keywords.is_some() => Variadics::Forwarded,
            Some(uses) if uses.is_selective() => Variadics::Forwarded,
            Some(_) => Variadics::Collected,
            None => Variadics::Unused,
        },
        extra_keywords: keywords.map(|uses| Box::new(uses.into_keywords(node))),
        deprecation: None,
        conditional_warnings: Vec::new(),
        is_async: node.is_async,
        is_generator: body.contains("yield") && yields(&node.body),
        returns: node.returns.as_deref().map(|returns| namespace.code(returns)),
        type_parameters: type_parameters(namespace, node.type_params.as_deref()),
        parameters,
    }
}

pub(super) fn type_parameters(
    namespace: &Namespace,
    node: Option<&ast::TypeParams>,
) -> Vec<TypeParameter> {
    let each = node.into_iter().flat_map(|node| &node.type_params).map(|parameter| TypeParameter {
        name: parameter.name().as_str().into(),
        bound: parameter
            .as_type_var()
            .and_then(|variable| variable.bound.as_deref())
            .map(|bound| namespace.code(bound)),
    });
    each.collect()
}

fn yields(body: &[Stmt]) -> bool {
    let mut found = false;
    each_statement(body, &mut |statement| {
        if let Stmt::Expr(ast::StmtExpr { value, .. })
        | Stmt::Assign(ast::StmtAssign { value, .. }) = statement
        {
            found |= value.is_yield_expr() || value.is_yield_from_expr();
        }
    });
    found
}
