//! Reads a class, from a `class` statement or from a call such as `NamedTuple("Point", ...)`.

use ruff_python_ast::{self as ast, Stmt};
use ruff_text_size::Ranged;

use super::expression::dotted;
use super::function::type_parameters;
use super::namespace::Namespace;
use super::syntax::{docstring, each_statement, elements};
use super::{Class, Code, Expr, Item, Name, Origin, Prose, Variable, deprecation, last_part};

pub(super) fn read(outer: &mut Namespace, node: &ast::StmtClassDef) -> Class {
    let mut namespace = outer.nested();
    let mut bases = Vec::new();
    let mut keywords = Vec::new();
    let mut written = Vec::new();
    for base in node.bases() {
        // Code for both Python 2 and 3 names its metaclass through a helper.
        let helper = base.as_call_expr().filter(|call| {
            dotted(&call.func).is_some_and(|name| last_part(&name) == "with_metaclass")
        });
        match helper.and_then(|call| call.arguments.args.split_first()) {
            Some((metaclass, bases)) => {
                keywords.push(("metaclass".into(), outer.code(metaclass)));
                written.extend(bases);
            }
            None => written.push(base),
        }
    }
    for base in written {
        match read_functional(outer, base) {
            Some(inline) => {
                bases.extend(inline.bases);
                namespace.module.bindings.extend(inline.members);
            }
            None => bases.push(outer.code(base)),
        }
    }
    namespace.read(&node.body);
    each_statement(&node.body, &mut |statement| {
        if let Stmt::FunctionDef(method) = statement {
            bind_instance_attributes(&mut namespace, method);
        }
    });
    bind_slots(&mut namespace, node);
    let decorators = node.decorator_list.iter().map(|decorator| &decorator.expression);
    let metaclass = decorators.clone().find_map(added_metaclass);
    keywords.extend(metaclass.map(|metaclass| ("metaclass".into(), outer.code(metaclass))));
    let decorators = decorators.filter(|decorator| added_metaclass(decorator).is_none());
    keywords.extend(
        node.keywords()
            .iter()
            .filter_map(|item| Some((item.arg.as_deref()?.into(), outer.code(&item.value)))),
    );
    let body = namespace.into_module();
    let mut class = Class {
        bases,
        keywords,
        decorators: decorators.clone().map(|decorator| outer.code(decorator)).collect(),
        type_parameters: type_parameters(outer, node.type_params.as_deref()),
        prose: Prose::default(),
        members: body.bindings,
        getattr: body.getattr,
        computes_names: body.computes_names,
    };
    // Warning on every construction deprecates the class, not its constructor.
    let on_construction = ["__init__", "__new__"]
        .iter()
        .find_map(|name| class.method(name)?.prose.deprecation.clone());
    let decorated = decorators.into_iter().find_map(deprecation::of_decorator);
    class.prose = Prose {
        doc: docstring(&node.body),
        deprecation: decorated.or(body.prose.deprecation).or(on_construction),
    };
    deprecation::read_doc(&mut class.prose, &mut []);
    class
}

/// The metaclass of `@six.add_metaclass(Meta)`.
fn added_metaclass(decorator: &ast::Expr) -> Option<&ast::Expr> {
    let call = decorator.as_call_expr()?;
    call.arguments
        .args
        .first()
        .filter(|_| dotted(&call.func).is_some_and(|name| last_part(&name) == "add_metaclass"))
}

fn bind_instance_attributes(namespace: &mut Namespace, method: &ast::StmtFunctionDef) {
    let Some(first) =
        method.parameters.iter_non_variadic_params().next().map(|first| first.name().as_str())
    else {
        return;
    };
    let is_static = |decorator: &ast::Decorator| {
        decorator.expression.as_name_expr().is_some_and(|name| name.id == "staticmethod")
    };
    if method.decorator_list.iter().any(is_static) {
        return;
    }
    let is_constructor = matches!(method.name.as_str(), "__init__" | "__new__" | "__post_init__");
    let is_self = |node: &ast::Expr| {
        node.as_name_expr()
            .is_some_and(|name| name.id == first || is_constructor && name.id == "self")
    };
    each_statement(&method.body, &mut |statement| {
        let (mut targets, annotation): (Vec<&ast::Expr>, _) = match statement {
            Stmt::Assign(node) => (node.targets.iter().collect(), None),
            Stmt::AnnAssign(node) => (vec![&node.target], Some(&*node.annotation)),
            Stmt::For(node) => (vec![&node.target], None),
            Stmt::With(node) => {
                (node.items.iter().filter_map(|item| item.optional_vars.as_deref()).collect(), None)
            }
            Stmt::Expr(node) => {
                return read_setattr(namespace, &node.value, is_constructor, &is_self);
            }
            _ => return,
        };
        targets.reverse();
        while let Some(target) = targets.pop() {
            targets.extend(elements(target).unwrap_or_default().iter().rev());
            targets.extend(target.as_starred_expr().map(|starred| &*starred.value));
            if let Some(attribute) =
                target.as_attribute_expr().filter(|attribute| is_self(&attribute.value))
            {
                bind_instance(
                    namespace,
                    &attribute.attr,
                    annotation.map(|node| namespace.code(node)),
                    statement,
                );
                note_maker(namespace, &attribute.attr, statement);
            }
        }
    });
}

fn read_setattr(
    namespace: &mut Namespace,
    node: &ast::Expr,
    is_constructor: bool,
    is_self: &impl Fn(&ast::Expr) -> bool,
) {
    let Some(call) = node.as_call_expr() else { return };
    let code = &namespace.text[call.func.range()];
    match &call.arguments.args[..] {
        [target, name, _]
            if matches!(code, "setattr" | "object.__setattr__") && is_self(target) =>
        {
            match name.as_string_literal_expr() {
                Some(name) => bind_instance(namespace, name.value.to_str(), None, node),
                None => namespace.module.computes_names |= is_constructor,
            }
        }
        _ => namespace.module.computes_names |= is_constructor && code.ends_with("__dict__.update"),
    }
}

fn bind_instance(
    namespace: &mut Namespace,
    name: &str,
    annotation: Option<Code>,
    node: &impl Ranged,
) {
    let undeclared =
        |variable: &Variable| variable.origin == Origin::Instance && variable.annotation.is_none();
    let earlier = namespace.module.bindings.get(name);
    if earlier
        .is_none_or(|earlier| annotation.is_some() && earlier.variable().is_some_and(undeclared))
    {
        let variable = Variable { annotation, origin: Origin::Instance, ..Variable::default() };
        namespace.bind(name, variable.into(), node.range());
    }
    if let Some(variable) = variable_mut(namespace, name) {
        variable.is_set_on_self = true;
    }
}

/// Notes the class of `self.name = Class(...)`.
fn note_maker(namespace: &mut Namespace, name: &str, statement: &Stmt) {
    let call = statement.as_assign_stmt().and_then(|assignment| assignment.value.as_call_expr());
    if let (Some(call), Some(variable)) = (call, variable_mut(namespace, name)) {
        variable.made_by = variable.made_by.take().or_else(|| Some(dotted(&call.func)?.into()));
    }
}

fn variable_mut<'n>(namespace: &'n mut Namespace, name: &str) -> Option<&'n mut Variable> {
    match namespace.module.bindings.get_mut(name)?.item.get_mut()? {
        Some(Item::Variable(variable)) => Some(variable),
        _ => None,
    }
}

fn bind_slots(namespace: &mut Namespace, node: &ast::StmtClassDef) {
    let slots = namespace.module.bindings.get("__slots__").and_then(|slots| slots.value());
    for name in slots.map(Expr::parse).iter().flat_map(Expr::items).filter_map(Expr::as_str) {
        bind_instance(namespace, name, None, &node.name);
    }
}

/// The class that a call to `namedtuple`, `NamedTuple`, `TypedDict`, `Enum` or `make_dataclass` makes.
pub(super) fn read_functional(namespace: &mut Namespace, node: &ast::Expr) -> Option<Class> {
    let callee = dotted(&node.as_call_expr()?.func)?;
    let maker = last_part(&callee);
    let mut class = Class::default();
    match maker {
        "namedtuple" => class.bases.push("NamedTuple".into()),
        "NamedTuple" | "TypedDict" | "Enum" | "IntEnum" | "StrEnum" | "Flag" | "IntFlag" => {
            class.bases.push(callee.clone());
        }
        _ if maker == "type" || maker.ends_with("Meta") || maker.ends_with("Metaclass") => {
            return read_bare_base(namespace, node);
        }
        "make_dataclass" | "make_class" => class.decorators.push("dataclass".into()),
        _ => return None,
    }
    let call = Expr::lower(node, namespace.text, 0);
    call.items().first()?.as_str()?;
    let fields = functional_fields(&call)?;
    class.keywords.extend(call.keyword("total").map(|total| ("total".into(), total.code())));
    let defaults = call.keyword("defaults").map_or(&[][..], Expr::items);
    let first_default = fields.len().saturating_sub(defaults.len());
    let is_enum = maker.ends_with("Enum") || maker.ends_with("Flag");
    for (index, (name, details)) in fields.into_iter().enumerate() {
        let detail = |at: usize| details.get(at).map(Expr::code);
        let (annotation, value) = if is_enum {
            (None, detail(0).or_else(|| Some("auto()".into())))
        } else {
            let default = index.checked_sub(first_default).map(|at| defaults[at].code());
            (
                detail(0).filter(|_| maker != "make_class").or_else(|| Some(Code::default())),
                detail(1).or(default),
            )
        };
        let binding = namespace
            .binding(Variable { annotation, value, ..Variable::default() }.into(), node.range());
        class.members.insert(name, binding);
    }
    Some(class)
}

/// `Meta("Base", (object,), {})`, by which code for Python 2 and 3 names a metaclass.
fn read_bare_base(namespace: &Namespace, node: &ast::Expr) -> Option<Class> {
    let call = Expr::lower(node, namespace.text, 0);
    let [Expr::Str(_), Expr::Sequence(bases), Expr::Dict(members)] = call.items() else {
        return None;
    };
    let has_members = members.iter().any(|(name, _)| name.as_str() != Some("__slots__"));
    (!has_members).then(|| Class {
        bases: bases.iter().map(Expr::code).collect(),
        keywords: vec![("metaclass".into(), call.head().unwrap_or_default().into())],
        ..Class::default()
    })
}

/// Each field's name and what follows it, or `None` where the names are computed.
fn functional_fields(call: &Expr) -> Option<Vec<(Name, Vec<Expr>)>> {
    let Expr::Call { arguments, keywords, .. } = call else { return None };
    match arguments.get(1).or_else(|| call.keyword("field_names")) {
        Some(Expr::Str(names)) => {
            let names = names.split([' ', ',', '\n']).filter(|name| !name.is_empty());
            Some(names.map(|name| (name.into(), Vec::new())).collect())
        }
        Some(Expr::Dict(items)) => items
            .iter()
            .map(|(key, value)| Some((key.as_str()?.into(), vec![value.clone()])))
            .collect(),
        Some(Expr::Sequence(items)) => {
            let field = |item: &Expr| match item.items().split_first() {
                Some((name, details)) => Some((name.as_str()?.into(), details.to_vec())),
                None => Some((item.as_str()?.into(), Vec::new())),
            };
            items.iter().map(field).collect()
        }
        Some(_) => None,
        None => {
            let fields =
                keywords.iter().filter(|(name, _)| name != "total" && name != Expr::UNPACKED);
            Some(fields.map(|(name, value)| (name.clone(), vec![value.clone()])).collect())
        }
    }
}
