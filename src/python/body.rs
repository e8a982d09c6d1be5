//! Reads what a function's body shows to its callers: how it ends, and what it does with `**kwargs`.

use ruff_python_ast::visitor::{Visitor, walk_expr};
use ruff_python_ast::{self as ast, Stmt};

use super::expression::{callee_name, dotted};
use super::imports::imports;
use super::syntax::{each_statement, has_return};
use super::{Ending, ExtraKeywords, Name, Raise, deprecation};

/// `body` is without its docstring.
pub(super) fn ending(node: &ast::StmtFunctionDef, body: &[Stmt]) -> Ending {
    let Some((last, before)) = body.split_last() else { return Ending::Other };
    if returns_its_argument(node) {
        return Ending::ReturnsArgument;
    }
    if let Some(supplied) = plain_wrapper(node) {
        return Ending::ReturnsWrapper { supplied };
    }
    let is_step = |statement: &Stmt| match statement {
        Stmt::Expr(step) => step.value.is_call_expr(),
        Stmt::Assign(step) => {
            let yields = step.value.is_yield_expr() || step.value.is_yield_from_expr();
            !yields && step.targets.iter().all(ast::Expr::is_name_expr)
        }
        Stmt::Import(_) | Stmt::ImportFrom(_) => true,
        _ => false,
    };
    let call = |value: &ast::Expr| {
        let callee = dotted(&value.as_call_expr()?.func)?;
        (!is_local(node, &callee)).then_some(Ending::Calls { callee })
    };
    let is_straight = before.iter().all(is_step);
    let ending = match last {
        Stmt::Raise(raise) if is_straight => raise.exc.as_deref().and_then(read_raise),
        Stmt::Expr(step) if is_straight && step.value.is_call_expr() => call(&step.value),
        Stmt::Return(step) => {
            let called = step.value.as_deref().filter(|_| is_straight).and_then(call);
            called.or(Some(Ending::Returns))
        }
        Stmt::Assign(_) | Stmt::AugAssign(_) | Stmt::AnnAssign(_) => Some(Ending::Returns),
        _ => None,
    };
    ending.unwrap_or_else(|| if has_return(body) { Ending::Returns } else { Ending::Other })
}

/// Whether a function binds the start of a dotted name itself, and so hides that of its module.
fn is_local(node: &ast::StmtFunctionDef, dotted: &str) -> bool {
    let name = dotted.split('.').next().unwrap_or_default();
    let is_named =
        |target: &ast::Expr| target.as_name_expr().is_some_and(|target| target.id == name);
    let mut is_bound = node.parameters.includes(name);
    each_statement(&node.body, &mut |statement| {
        is_bound |= match statement {
            Stmt::Assign(assignment) => assignment.targets.iter().any(is_named),
            Stmt::FunctionDef(inner) => inner.name.id == name,
            _ => imports(statement, "").iter().any(|(bound, _)| *bound == name),
        };
    });
    is_bound
}

fn read_raise(exception: &ast::Expr) -> Option<Ending> {
    let message =
        exception.as_call_expr().and_then(|call| deprecation::text(call.arguments.args.first()?));
    let raise = Raise { exception: callee_name(exception)?, message: message.map(Into::into) };
    Some(Ending::Raises(Box::new(raise)))
}

/// Whether it is a decorator that gives back what it gets, or makes one that does.
fn returns_its_argument(node: &ast::StmtFunctionDef) -> bool {
    let returned = |statement: &Stmt| {
        Some(statement.as_return_stmt()?.value.as_ref()?.as_name_expr()?.id.clone())
    };
    let Some(name) = node.body.last().and_then(returned) else { return false };
    let first = node.parameters.iter_non_variadic_params().next();
    let mut inner = node.body.iter().filter_map(Stmt::as_function_def_stmt);
    let is_source = match inner.find(|inner| inner.name.id == name) {
        Some(inner) => {
            inner.decorator_list.is_empty() && returns_its_argument(inner) && takes_one(inner)
        }
        None => first.is_some_and(|first| first.name().id == name),
    };
    let mut is_untouched = is_source;
    if is_source {
        each_statement(&node.body, &mut |statement| {
            let is_it =
                |target: &ast::Expr| target.as_name_expr().is_some_and(|target| target.id == name);
            is_untouched &= match statement {
                Stmt::Return(_) => returned(statement).as_ref() == Some(&name),
                Stmt::Assign(assignment) => !assignment.targets.iter().any(is_it),
                _ => true,
            };
        });
    }
    is_untouched
}

/// For a decorator whose wrapper hands on all that it gets, the keywords that the wrapper adds.
fn plain_wrapper(node: &ast::StmtFunctionDef) -> Option<Vec<Name>> {
    let returned = &node.body.last()?.as_return_stmt()?.value.as_ref()?.as_name_expr()?.id;
    let mut definitions = node.body.iter().filter_map(Stmt::as_function_def_stmt);
    let inner = definitions.find(|inner| inner.name.id == *returned)?;
    let (Some(positionals), Some(keywords), 2) =
        (&inner.parameters.vararg, &inner.parameters.kwarg, inner.parameters.len())
    else {
        // It may take options, and make the decorator.
        return takes_one(inner).then(|| plain_wrapper(inner))?;
    };
    let wrapped = node.parameters.iter_non_variadic_params().next()?.name().as_str();
    let [positionals, keywords] =
        [positionals, keywords].map(|variadic| Uses::of(variadic, &inner.body));
    let only_hands_on = |uses: &Uses| {
        uses.mentions == uses.callees.len() + uses.stored.len()
            && uses.is_read()
            && uses.callees.iter().all(|callee| callee.as_deref() == Some(wrapped))
    };
    let is_plain =
        only_hands_on(&positionals) && only_hands_on(&keywords) && !positionals.has_other_arguments;
    is_plain.then_some(keywords.stored)
}

fn takes_one(node: &ast::StmtFunctionDef) -> bool {
    node.parameters.len() == 1
}

/// The one call that gets all of a function's variadic parameters as they are, and nothing else.
pub(super) fn forwarded_to(
    node: &ast::StmtFunctionDef,
    variadics: [&Option<Uses>; 2],
) -> Option<Box<str>> {
    let uses = || variadics.into_iter().flatten();
    let callee = uses().next()?.callees.first()?.as_ref()?;
    // An override may adjust some keywords on their way up.
    let may_adjust = callee.starts_with("super().");
    let hands_on = |uses: &Uses| {
        !uses.has_other_arguments
            && (may_adjust || uses.mentions == 1)
            && uses.callees.iter().all(|other| other.as_ref() == Some(callee))
            && !uses.callees.is_empty()
    };
    let declared = node.parameters.vararg.iter().chain(&node.parameters.kwarg).count();
    let is_plain = uses().count() == declared
        && uses().all(hands_on)
        && (may_adjust || !has_try(&node.body) && !is_local(node, callee));
    is_plain.then(|| callee.as_str().into())
}

/// A `try` may catch the refusal of an argument.
fn has_try(body: &[Stmt]) -> bool {
    let mut found = false;
    each_statement(body, &mut |statement| found |= statement.is_try_stmt());
    found
}

/// How a body uses one variadic parameter.
#[derive(Default)]
pub(super) struct Uses {
    name: Name,
    mentions: usize,
    /// The keys that it looks up.
    picked: Vec<Name>,
    /// The keys that it sets.
    stored: Vec<Name>,
    /// A call that gets it unpacked gets named arguments too.
    has_other_arguments: bool,
    /// It looks at single items, or counts them.
    is_taken_apart: bool,
    /// The calls that get it unpacked. `None` for one that has no plain name.
    callees: Vec<Option<Name>>,
}

impl Uses {
    pub(super) fn of(parameter: &ast::Parameter, body: &[Stmt]) -> Self {
        let mut uses = Self { name: parameter.name.as_str().into(), ..Self::default() };
        uses.visit_body(body);
        uses
    }

    pub(super) fn is_read(&self) -> bool {
        self.mentions > 0
    }

    /// Whether `*args` stands for particular arguments, and not for any number of like ones.
    pub(super) fn is_selective(&self) -> bool {
        self.is_taken_apart || !self.callees.is_empty()
    }

    pub(super) fn into_keywords(mut self, node: &ast::StmtFunctionDef) -> ExtraKeywords {
        let is_understood = self.callees.len() == 1 && self.mentions == self.picked.len() + 1;
        let callee = self.callees.pop().flatten().filter(|_| is_understood && !has_try(&node.body));
        let passed_only_to = callee.filter(|name| !is_local(node, name));
        ExtraKeywords { picked: self.picked, passed_only_to }
    }

    fn is_it(&self, node: &ast::Expr) -> bool {
        node.as_name_expr().is_some_and(|name| name.id == self.name.as_str())
    }

    fn pick(&mut self, key: &ast::Expr) {
        self.is_taken_apart = true;
        self.picked.extend(key.as_string_literal_expr().map(|key| key.value.to_str().into()));
    }

    fn read_call(&mut self, call: &ast::ExprCall) {
        let ast::Arguments { args, keywords, .. } = &call.arguments;
        let starred = args.iter().filter_map(|argument| Some(&*argument.as_starred_expr()?.value));
        let unpacked =
            keywords.iter().filter(|keyword| keyword.arg.is_none()).map(|keyword| &keyword.value);
        if starred.chain(unpacked).any(|value| self.is_it(value)) {
            self.has_other_arguments |= args.iter().any(|argument| !argument.is_starred_expr())
                || keywords.iter().any(|keyword| keyword.arg.is_some());
            self.callees.push(dotted(&call.func).or_else(|| inherited_method(&call.func)));
        }
        match (&*call.func, args.first()) {
            (ast::Expr::Attribute(method), Some(key))
                if self.is_it(&method.value) && matches!(method.attr.as_str(), "get" | "pop") =>
            {
                self.pick(key);
            }
            (ast::Expr::Name(function), Some(first)) if function.id == "len" => {
                self.is_taken_apart |= self.is_it(first);
            }
            _ => {}
        }
    }
}

/// `super().name`
fn inherited_method(callee: &ast::Expr) -> Option<Name> {
    let method = callee.as_attribute_expr()?;
    let is_super = dotted(&method.value.as_call_expr()?.func)? == "super";
    is_super.then(|| format!("super().{}", method.attr).into())
}

impl<'n> Visitor<'n> for Uses {
    fn visit_expr(&mut self, node: &'n ast::Expr) {
        match node {
            ast::Expr::Name(_) => self.mentions += usize::from(self.is_it(node)),
            ast::Expr::Call(call) => self.read_call(call),
            ast::Expr::Subscript(item) if self.is_it(&item.value) && item.ctx.is_load() => {
                self.pick(&item.slice);
            }
            ast::Expr::Subscript(item) if self.is_it(&item.value) && item.ctx.is_store() => {
                self.stored.extend(
                    item.slice.as_string_literal_expr().map(|key| key.value.to_str().into()),
                );
            }
            ast::Expr::Compare(test) if self.is_it(&test.comparators[0]) => self.pick(&test.left),
            _ => {}
        }
        walk_expr(self, node);
    }
}
