//! Outlines the definitions that an edit touched, with a hash for each aspect of them. Two outlines
//! of one definition tell what the edit did to it.

use std::hash::{BuildHasher, Hash};

use indexmap::IndexMap;
use ruff_python_ast::{self as ast, Expr, Mod, Stmt};
use ruff_python_parser::Mode;
use ruff_text_size::Ranged;
use rustc_hash::FxBuildHasher;

use super::behaviour::{
    is_for_type_checkers, is_inert, is_typing_decorator, of_expressions, of_statements,
};
use super::expression::{callee_name, dotted};
use super::imports::imports;
use super::syntax::{docstring, each_statement, elements, is_main_test};
use super::{Failure, Name, Piece, is_dunder, last_part, parser, reduced};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Aspect {
    /// That it exists, and as what.
    Form,
    /// Decorators, bases and `async`.
    Header,
    /// How one parameter is passed, and its default.
    Parameter(Name),
    ParameterOrder,
    ParameterType(Name),
    /// The annotation of a variable or a result.
    Type,
    /// A function's code, or a variable's value.
    Body,
    Deprecation,
    Doc,
}

/// What an outline is of.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Outlined {
    /// `name` or `Class.member`. The module itself has an empty name.
    Definition(Name),
    Import(Name),
    /// An entry of `__all__`.
    Listing(Name),
    /// A statement that binds no name, which only its hash tells from others.
    Statement(u64),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outline {
    aspects: Vec<(Aspect, u64)>,
    /// A hash of all that it does when it runs. Zero for what does nothing.
    pub behaviour: u64,
}

pub type Outlines = IndexMap<Outlined, Outline, FxBuildHasher>;

impl Outline {
    pub fn get(&self, wanted: &Aspect) -> Option<u64> {
        self.aspects.iter().find(|(aspect, _)| aspect == wanted).map(|(_, hash)| *hash)
    }

    /// Overloads, accessors and branches add up.
    pub fn note(&mut self, aspect: Aspect, value: impl Hash) {
        let hash = FxBuildHasher.hash_one(value);
        match self.aspects.iter_mut().find(|(known, _)| *known == aspect) {
            Some(_) if aspect == Aspect::Form => {}
            Some((_, known)) => *known = known.wrapping_add(hash),
            None => self.aspects.push((aspect, hash)),
        }
    }

    /// Notes an aspect that shows in what the definition does, if it `runs`.
    fn note_effect(&mut self, aspect: Aspect, value: impl Hash, runs: bool) {
        if runs {
            self.behaviour = self.behaviour.wrapping_add(FxBuildHasher.hash_one((&aspect, &value)));
        }
        self.note(aspect, value);
    }
}

/// One version of a file, cut once for the two edits that it takes part in.
pub struct Revision {
    text: String,
    pieces: Option<Vec<Piece>>,
}

impl Revision {
    pub fn new(text: String) -> Self {
        Self { pieces: super::cut(&text), text }
    }

    /// Its outlines, without most of those that are equal in `other`.
    /// `None` if either cannot be cut, or was cut wrongly.
    fn outlines_beside(&self, other: &Self, max_nesting: usize) -> Option<Outlines> {
        let (own, other) = (
            (self.text.as_str(), self.pieces.as_deref()?),
            (other.text.as_str(), other.pieces.as_deref()?),
        );
        outlines(&reduced::without_shared(own, other), max_nesting).ok()
    }

    /// The outlines before and after an edit. Both hold at least all that differs.
    pub fn compare(old: &Self, new: &Self, max_nesting: usize) -> Result<[Outlines; 2], Failure> {
        let in_pieces = || {
            Some([old.outlines_beside(new, max_nesting)?, new.outlines_beside(old, max_nesting)?])
        };
        match in_pieces() {
            Some(both) => Ok(both),
            None => Ok([outlines(&old.text, max_nesting)?, outlines(&new.text, max_nesting)?]),
        }
    }
}

fn outlines(text: &str, max_nesting: usize) -> Result<Outlines, Failure> {
    let mut outliner = Outliner { text, found: Outlines::default() };
    if let Mod::Module(module) = parser::parse(text, Mode::Module, max_nesting)? {
        if let Some(doc) = docstring(&module.body) {
            outliner.definition("", "").note(Aspect::Doc, doc);
        }
        outliner.read(&module.body, "", true);
    }
    Ok(outliner.found)
}

struct Outliner<'t> {
    text: &'t str,
    found: Outlines,
}

impl Outliner<'_> {
    fn definition(&mut self, class: &str, name: &str) -> &mut Outline {
        let name = if class.is_empty() { name.into() } else { Name::from(class) + "." + name };
        self.found.entry(Outlined::Definition(name)).or_default()
    }

    /// `runs` is false where only type checkers look.
    fn read(&mut self, body: &[Stmt], class: &str, runs: bool) {
        for statement in body {
            match statement {
                Stmt::FunctionDef(node) => self.read_function(node, class, runs),
                Stmt::ClassDef(node) => self.read_class(node, class, runs),
                Stmt::Import(_) | Stmt::ImportFrom(_) => {
                    for (name, import) in imports(statement, "") {
                        let name = if name == "*" { last_part(&import.module) } else { name };
                        self.found
                            .entry(Outlined::Import(name.into()))
                            .or_default()
                            .note(Aspect::Form, ());
                    }
                }
                Stmt::Assign(node) if node.targets.iter().all(Expr::is_name_expr) => {
                    for target in &node.targets {
                        self.read_variable(
                            statement,
                            target,
                            [None, Some(&node.value)],
                            class,
                            runs,
                        );
                    }
                }
                Stmt::AnnAssign(node) if node.target.is_name_expr() => {
                    let parts = [Some(&*node.annotation), node.value.as_deref()];
                    self.read_variable(statement, &node.target, parts, class, runs);
                }
                Stmt::TypeAlias(node) => self.read_variable(
                    statement,
                    &node.name,
                    [None, Some(&node.value)],
                    class,
                    false,
                ),
                Stmt::AugAssign(node) if dotted(&node.target).as_deref() == Some("__all__") => {
                    self.read_list(&node.value);
                }
                Stmt::If(node) => self.read_if(statement, node, class, runs),
                Stmt::Try(node) => self.read_try(node, class, runs),
                _ if runs && !is_inert(statement) => {
                    self.note_statement(of_statements(std::slice::from_ref(statement)));
                    self.note_deprecation(statement, class, "");
                }
                _ => {}
            }
        }
    }

    fn note_statement(&mut self, hash: u64) {
        self.found.entry(Outlined::Statement(hash)).or_default().behaviour = hash;
    }

    fn note_deprecation(&mut self, node: &impl Ranged, class: &str, name: &str) {
        let text = &self.text[node.range()];
        let warns = |line: &&str| {
            ["eprecat", "DEPRECAT", "RemovedIn"].iter().any(|word| line.contains(word))
        };
        if warns(&text) {
            let count = text.lines().filter(warns).count();
            self.definition(class, name).note(Aspect::Deprecation, count);
        }
    }

    fn read_if(&mut self, statement: &Stmt, node: &ast::StmtIf, class: &str, runs: bool) {
        if is_main_test(&node.test) {
            return;
        }
        let is_typing = is_for_type_checkers(&node.test);
        if runs && !is_typing && !is_inert(statement) {
            self.note_statement(of_expressions([&*node.test]));
        }
        self.read(&node.body, class, runs && !is_typing);
        for clause in &node.elif_else_clauses {
            self.read(&clause.body, class, runs);
        }
    }

    fn read_try(&mut self, node: &ast::StmtTry, class: &str, runs: bool) {
        for body in [&node.body, &node.orelse, &node.finalbody] {
            self.read(body, class, runs);
        }
        for ast::ExceptHandler::ExceptHandler(handler) in &node.handlers {
            let caught = handler.type_.as_deref();
            let is_for_imports = caught.and_then(dotted).is_some_and(|name| name == "ImportError");
            if runs && !is_for_imports {
                self.note_statement(of_expressions(caught));
            }
            self.read(&handler.body, class, runs);
        }
    }

    fn read_list(&mut self, list: &Expr) {
        for name in
            elements(list).unwrap_or_default().iter().filter_map(Expr::as_string_literal_expr)
        {
            let listing = Outlined::Listing(name.value.to_str().into());
            self.found.entry(listing).or_default().note(Aspect::Form, ());
        }
    }

    fn read_variable(
        &mut self,
        statement: &Stmt,
        target: &Expr,
        [annotation, value]: [Option<&Expr>; 2],
        class: &str,
        runs: bool,
    ) {
        let name = dotted(target).unwrap_or_default();
        if name == "__all__" {
            return value.into_iter().for_each(|list| self.read_list(list));
        }
        let is_about_release = class.is_empty() && (is_dunder(&name) || is_version_name(&name));
        let is_alias = annotation.and_then(dotted).is_some_and(|name| name.ends_with("TypeAlias"));
        let runs = runs && !is_about_release && !is_alias && !value.is_some_and(names_type);
        let outline = self.definition(class, &name);
        outline.note(Aspect::Form, "variable");
        outline.note(Aspect::Type, of_expressions(annotation));
        if value.is_some() {
            outline.note_effect(Aspect::Body, of_expressions(value), runs);
        }
        self.note_deprecation(statement, class, &name);
    }

    fn read_function(&mut self, node: &ast::StmtFunctionDef, class: &str, runs: bool) {
        let decorators = || node.decorator_list.iter().map(|decorator| &decorator.expression);
        let is_overload =
            decorators().filter_map(callee_name).any(|name| last_part(&name) == "overload");
        let runs = runs && !is_overload;
        let outline = self.definition(class, &node.name);
        outline.note(Aspect::Form, "function");
        outline.note(Aspect::Header, of_expressions(decorators()));
        let wrappers =
            of_expressions(decorators().filter(|decorator| !is_typing_decorator(decorator)));
        outline.note_effect(Aspect::Header, (wrappers, node.is_async), runs);
        for parameter in &*node.parameters {
            let name = Name::from(parameter.name().as_str());
            let passing = [&node.parameters.posonlyargs, &node.parameters.kwonlyargs]
                .map(|only| only.iter().any(|other| other.name().as_str() == name));
            outline
                .note(Aspect::ParameterType(name.clone()), of_expressions(parameter.annotation()));
            outline.note_effect(
                Aspect::Parameter(name),
                (passing, of_expressions(parameter.default())),
                runs,
            );
        }
        let order: Vec<&str> =
            node.parameters.args.iter().map(|parameter| parameter.name().as_str()).collect();
        outline.note_effect(Aspect::ParameterOrder, order, runs);
        outline.note(Aspect::Type, of_expressions(node.returns.as_deref()));
        outline.note(Aspect::Doc, docstring(&node.body));
        outline.note_effect(Aspect::Body, of_statements(&node.body), runs);
        self.note_deprecation(node, class, &node.name);
        if !class.is_empty() {
            each_statement(&node.body, &mut |statement| {
                self.note_instance_attributes(statement, class);
            });
        }
    }

    fn note_instance_attributes(&mut self, statement: &Stmt, class: &str) {
        let (targets, annotation) = match statement {
            Stmt::Assign(node) => (&node.targets[..], None),
            Stmt::AnnAssign(node) => (std::slice::from_ref(&*node.target), Some(&*node.annotation)),
            _ => return,
        };
        for target in targets.iter().filter_map(dotted) {
            if let Some(name) = target.strip_prefix("self.") {
                let outline = self.definition(class, name);
                outline.note(Aspect::Form, "variable");
                if annotation.is_some() {
                    outline.note(Aspect::Type, of_expressions(annotation));
                }
            }
        }
    }

    fn read_class(&mut self, node: &ast::StmtClassDef, outer: &str, runs: bool) {
        // `Base[T]` runs as `Base`.
        let bases = node
            .bases()
            .iter()
            .map(|base| base.as_subscript_expr().map_or(base, |base| &base.value));
        let is_called = |base: &Expr, names: &[&str]| {
            dotted(base).is_some_and(|name| names.contains(&last_part(&name)))
        };
        // `asyncio.Protocol` has the same name, and its methods do something.
        let has_code = || {
            node.body
                .iter()
                .filter_map(Stmt::as_function_def_stmt)
                .any(|method| !method.body.iter().all(is_inert))
        };
        let is_type =
            bases.clone().any(|base| is_called(base, &["Protocol", "TypedDict"])) && !has_code();
        let runs = runs && !is_type;
        let decorators = node.decorator_list.iter().map(|decorator| &decorator.expression);
        let header = bases.filter(|base| !is_called(base, &["Generic", "object"]));
        let header = header.chain(node.keywords().iter().map(|keyword| &keyword.value));
        let header =
            header.chain(decorators.clone().filter(|decorator| !is_typing_decorator(decorator)));
        let outline = self.definition(outer, &node.name);
        outline.note(Aspect::Form, "class");
        outline.note(Aspect::Header, of_expressions(decorators.chain(node.bases())));
        outline.note_effect(Aspect::Header, of_expressions(header), runs);
        outline.note(Aspect::Doc, docstring(&node.body));
        for part in node
            .decorator_list
            .iter()
            .map(Ranged::range)
            .chain(node.body.first().filter(|first| is_inert(first)).map(Ranged::range))
        {
            self.note_deprecation(&part, outer, &node.name);
        }
        // As in the model, what a nested class holds goes by the top-level class.
        self.read(&node.body, if outer.is_empty() { &node.name } else { outer }, runs);
    }
}

fn is_version_name(name: &str) -> bool {
    let name = name.trim_matches('_').to_ascii_lowercase();
    name.split('_').any(|word| word == "version") && !name.contains("api") && !name.contains("min")
}

/// Whether a value is a type or a type variable, and so no data.
fn names_type(value: &Expr) -> bool {
    const BUILT_IN: &[&str] =
        &["bytes", "dict", "float", "int", "list", "set", "str", "tuple", "type"];
    let is_class = |node: &Expr| {
        dotted(node).is_some_and(|name| {
            let name = last_part(&name).trim_start_matches('_');
            BUILT_IN.contains(&name)
                || name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase)
        })
    };
    match value {
        Expr::Subscript(generic) => is_class(&generic.value),
        Expr::BinOp(union) => {
            union.op.is_bit_or()
                && (union.right.is_none_literal_expr()
                    || is_class(&union.right)
                    || names_type(&union.right))
        }
        Expr::Call(call) => dotted(&call.func).is_some_and(|name| {
            matches!(
                last_part(&name),
                "TypeVar" | "ParamSpec" | "TypeVarTuple" | "NewType" | "TypedDict"
            )
        }),
        _ => false,
    }
}
