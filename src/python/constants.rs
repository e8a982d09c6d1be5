//! The values that a file's assignments have, as far as they are plain without running it.

use ruff_python_ast::{self as ast, Expr, Mod, Operator, Stmt};
use ruff_python_parser::Mode;
use rustc_hash::FxHashMap;

use super::expression::dotted;
use super::imports::imports;
use super::syntax::is_main_test;
use super::{Failure, Source, last_part, parser};

const MAX_DEPTH: usize = 40;
/// `a = a + a` doubles a value, so all that names give is counted against this.
const MAX_COPIED: usize = 1 << 20;

#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    None,
    Bool(bool),
    /// A string, or an integer's digits.
    Text(String),
    List(Vec<Constant>),
    Dict(Vec<(String, Constant)>),
    /// An imported thing, by its absolute dotted name.
    Imported(String),
    Call(Call),
    Unknown,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Call {
    /// The last part of the callee's name.
    pub name: String,
    pub arguments: Vec<Constant>,
    pub keywords: Vec<(String, Constant)>,
    /// It has `**` or `*` arguments that are not known.
    pub is_open: bool,
}

impl Call {
    pub fn keyword(&self, name: &str) -> Option<&Constant> {
        self.keywords.iter().rfind(|(key, _)| key == name).map(|(_, value)| value)
    }
}

impl Constant {
    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// The items of a list, if all are text.
    pub fn texts(&self) -> Option<Vec<&str>> {
        let Self::List(items) = self else { return None };
        items.iter().map(Self::text).collect()
    }

    pub fn entries(&self) -> Option<&[(String, Self)]> {
        if let Self::Dict(entries) = self { Some(entries) } else { None }
    }

    fn size(&self) -> usize {
        let of_entries = |entries: &[(String, Self)]| {
            entries.iter().map(|(key, value)| key.len() + value.size()).sum::<usize>()
        };
        1 + match self {
            Self::Text(text) | Self::Imported(text) => text.len(),
            Self::List(items) => items.iter().map(Self::size).sum(),
            Self::Dict(entries) => of_entries(entries),
            Self::Call(call) => {
                call.arguments.iter().map(Self::size).sum::<usize>() + of_entries(&call.keywords)
            }
            Self::None | Self::Bool(_) | Self::Unknown => 0,
        }
    }
}

#[derive(Default)]
pub struct Constants {
    package: String,
    values: FxHashMap<String, Constant>,
    /// Each call of `setup`, the function that describes a setuptools project.
    pub setup_calls: Vec<Call>,
    copied: usize,
}

impl Constants {
    pub fn read(source: Source) -> Result<Self, Failure> {
        let mut constants = Self { package: source.package.to_owned(), ..Self::default() };
        let Mod::Module(module) = parser::parse(source.text, Mode::Module, source.max_nesting)?
        else {
            return Ok(constants);
        };
        constants.run(&module.body, true);
        // A function runs after the module has bound its names, and binds its own.
        for function in module.body.iter().filter_map(Stmt::as_function_def_stmt) {
            if function.body.iter().any(|statement| setup_call(statement).is_some()) {
                for parameter in &function.parameters {
                    constants.bind(parameter.name(), Constant::Unknown);
                }
                constants.run(&function.body, true);
            }
        }
        Ok(constants)
    }

    pub fn get(&self, name: &str) -> Option<&Constant> {
        self.values.get(name)
    }

    /// What statements that may not run (`is_sure` is false) assign is unknown afterwards.
    fn run(&mut self, statements: &[Stmt], is_sure: bool) {
        for statement in statements {
            if let Some(call) = setup_call(statement) {
                let call = self.call(call, 0);
                self.setup_calls.push(call);
                continue;
            }
            match statement {
                Stmt::Assign(assign) => {
                    let value = self.evaluate(&assign.value, 0);
                    for target in &assign.targets {
                        self.assign(target, value.clone(), is_sure);
                    }
                }
                Stmt::AnnAssign(ast::StmtAnnAssign { target, value: Some(value), .. }) => {
                    let value = self.evaluate(value, 0);
                    self.assign(target, value, is_sure);
                }
                Stmt::AugAssign(assign) => {
                    let sum =
                        add(self.evaluate(&assign.target, 0), self.evaluate(&assign.value, 0));
                    self.assign(&assign.target, sum, is_sure && assign.op == Operator::Add);
                }
                // A method such as `append` changes what it is called on.
                Stmt::Expr(ast::StmtExpr { value, .. }) => {
                    let method =
                        value.as_call_expr().and_then(|call| call.func.as_attribute_expr());
                    if let Some(method) = method {
                        self.forget(&method.value);
                    }
                }
                Stmt::Delete(delete) => {
                    delete.targets.iter().for_each(|target| self.forget(target));
                }
                Stmt::Import(_) | Stmt::ImportFrom(_) => {
                    for (name, import) in imports(statement, &self.package) {
                        self.bind(name, Constant::Imported(import.path().into()));
                    }
                }
                _ => self.run_compound(statement, is_sure),
            }
        }
    }

    fn run_compound(&mut self, statement: &Stmt, is_sure: bool) {
        match statement {
            Stmt::If(branch) => {
                self.run(&branch.body, is_sure && is_main_test(&branch.test));
                branch.elif_else_clauses.iter().for_each(|clause| self.run(&clause.body, false));
            }
            Stmt::With(with) => self.run(&with.body, is_sure),
            Stmt::For(ast::StmtFor { body, .. }) | Stmt::While(ast::StmtWhile { body, .. }) => {
                self.run(body, false);
            }
            Stmt::Try(attempt) => {
                self.run(&attempt.body, false);
                for ast::ExceptHandler::ExceptHandler(handler) in &attempt.handlers {
                    self.run(&handler.body, false);
                }
                self.run(&attempt.orelse, false);
                self.run(&attempt.finalbody, is_sure);
            }
            _ => {}
        }
    }

    fn bind(&mut self, name: &str, value: Constant) {
        self.values.insert(name.to_owned(), value);
    }

    fn assign(&mut self, target: &Expr, value: Constant, is_sure: bool) {
        let value = if is_sure { value } else { Constant::Unknown };
        match target {
            Expr::Name(name) => self.bind(&name.id, value),
            Expr::Subscript(item) => {
                let key = self.evaluate(&item.slice, 0);
                let table =
                    item.value.as_name_expr().and_then(|name| self.values.get_mut(&*name.id));
                if let (Some(Constant::Dict(entries)), Constant::Text(key)) = (table, key) {
                    entries.retain(|(known, _)| *known != key);
                    entries.push((key, value));
                } else {
                    self.forget(target);
                }
            }
            _ => self.forget(target),
        }
    }

    /// Makes the variable that `target` is, or is a part of, unknown.
    fn forget(&mut self, mut target: &Expr) {
        while let Expr::Subscript(item) = target {
            target = &item.value;
        }
        match target {
            Expr::Name(name) => self.bind(&name.id, Constant::Unknown),
            Expr::Tuple(tuple) => tuple.iter().for_each(|part| self.forget(part)),
            _ => {}
        }
    }

    fn evaluate(&mut self, node: &Expr, depth: usize) -> Constant {
        let deeper = depth + 1;
        let value = match node {
            _ if depth > MAX_DEPTH => None,
            Expr::NoneLiteral(_) => Some(Constant::None),
            Expr::BooleanLiteral(literal) => Some(Constant::Bool(literal.value)),
            Expr::StringLiteral(literal) => Some(Constant::Text(literal.value.to_string())),
            Expr::NumberLiteral(literal) => {
                literal.value.as_int().map(|number| Constant::Text(number.to_string()))
            }
            Expr::Name(name) => self.copy(&name.id),
            Expr::Attribute(attribute) => match self.evaluate(&attribute.value, deeper) {
                Constant::Imported(path) => {
                    Some(Constant::Imported(format!("{path}.{}", attribute.attr)))
                }
                _ => None,
            },
            Expr::List(ast::ExprList { elts, .. })
            | Expr::Tuple(ast::ExprTuple { elts, .. })
            | Expr::Set(ast::ExprSet { elts, .. }) => {
                let parts = elts.iter().map(|item| match item {
                    Expr::Starred(starred) => self.evaluate(&starred.value, deeper),
                    item => Constant::List(vec![self.evaluate(item, deeper)]),
                });
                Some(parts.fold(Constant::List(Vec::new()), add))
            }
            Expr::Dict(dict) => self.dict(dict, deeper),
            Expr::BinOp(ast::ExprBinOp { op: Operator::Add, left, right, .. }) => {
                Some(add(self.evaluate(left, deeper), self.evaluate(right, deeper)))
            }
            Expr::Call(call) => {
                self.joined(call, deeper).or_else(|| match self.call(call, deeper) {
                    call if call.name != "dict" => Some(Constant::Call(call)),
                    call if call.is_open || !call.arguments.is_empty() => None,
                    call => Some(Constant::Dict(call.keywords)),
                })
            }
            _ => None,
        };
        value.unwrap_or(Constant::Unknown)
    }

    fn copy(&mut self, name: &str) -> Option<Constant> {
        let value = self.values.get(name).filter(|_| self.copied < MAX_COPIED)?;
        self.copied += value.size();
        Some(value.clone())
    }

    fn dict(&mut self, dict: &ast::ExprDict, depth: usize) -> Option<Constant> {
        let mut entries = Vec::new();
        for item in &dict.items {
            let key = item.key.as_ref().map(|key| self.evaluate(key, depth));
            match (key, self.evaluate(&item.value, depth)) {
                (Some(Constant::Text(key)), value) => entries.push((key, value)),
                (None, Constant::Dict(more)) => entries.extend(more),
                _ => return None,
            }
        }
        Some(Constant::Dict(entries))
    }

    fn call(&mut self, node: &ast::ExprCall, depth: usize) -> Call {
        let name = dotted(&node.func).map(|name| last_part(&name).to_owned()).unwrap_or_default();
        let mut call = Call { name, ..Call::default() };
        for argument in &node.arguments.args {
            call.is_open |= argument.is_starred_expr();
            call.arguments.push(self.evaluate(argument, depth));
        }
        for keyword in &node.arguments.keywords {
            match (&keyword.arg, self.evaluate(&keyword.value, depth)) {
                (Some(name), value) => call.keywords.push((name.to_string(), value)),
                (None, Constant::Dict(more)) => call.keywords.extend(more),
                (None, _) => call.is_open = true,
            }
        }
        call
    }

    /// `".".join(map(str, PARTS))` and its like, with which a version is made from a tuple.
    fn joined(&mut self, call: &ast::ExprCall, depth: usize) -> Option<Constant> {
        let method = call.func.as_attribute_expr().filter(|method| &method.attr == "join")?;
        let between = method.value.as_string_literal_expr()?.value.to_str();
        let is_str = |node: &Expr| dotted(node).is_some_and(|name| name == "str");
        let parts = match call.arguments.args.first()? {
            Expr::Call(map) if map.arguments.args.first().is_some_and(is_str) => {
                map.arguments.args.get(1)?
            }
            Expr::Generator(ast::ExprGenerator { elt, generators, .. })
            | Expr::ListComp(ast::ExprListComp { elt, generators, .. })
                if elt.as_call_expr().is_some_and(|call| is_str(&call.func)) =>
            {
                &generators.first().filter(|each| each.ifs.is_empty())?.iter
            }
            parts => parts,
        };
        let parts = self.evaluate(parts, depth);
        let parts = parts.texts().filter(|parts| parts.len() * between.len() < MAX_COPIED)?;
        Some(Constant::Text(parts.join(between)))
    }
}

fn setup_call(statement: &Stmt) -> Option<&ast::ExprCall> {
    let value = match statement {
        Stmt::Expr(ast::StmtExpr { value, .. }) | Stmt::Assign(ast::StmtAssign { value, .. }) => {
            value
        }
        Stmt::Return(ast::StmtReturn { value: Some(value), .. }) => value,
        _ => return None,
    };
    value
        .as_call_expr()
        .filter(|call| dotted(&call.func).is_some_and(|name| last_part(&name) == "setup"))
}

/// A call among lists, as in `find_packages() + ["extra"]`, stands for the items that it gives.
fn add(left: Constant, right: Constant) -> Constant {
    let items = |value| match value {
        Constant::List(items) => Some(items),
        Constant::Call(_) => Some(vec![value]),
        _ => None,
    };
    match (left, right) {
        (Constant::Text(left), Constant::Text(right)) => Constant::Text(left + &right),
        (left, right) => match (items(left), items(right)) {
            (Some(mut left), Some(right)) => {
                left.extend(right);
                Constant::List(left)
            }
            _ => Constant::Unknown,
        },
    }
}
