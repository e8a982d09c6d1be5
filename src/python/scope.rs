//! Walks the statements of a module or a class body, and records which names they leave bound.

use std::ops::Range;
use std::sync::OnceLock;

use ruff_python_ast::{self as ast, Mod, Stmt};
use ruff_python_parser::Mode;
use ruff_text_size::{Ranged, TextRange};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::expression::{callee_name, dotted};
use super::parser::{self, Failure, count_lines};
use super::{
    Binding, Code, Export, Expr, Form, Getattr, Import, Item, Module, Name, Origin, Piece, Source, Variable, class,
    deprecation, exports, function, getattr,
};

pub(super) struct Scope<'a> {
    source: Source<'a>,
    /// The piece being read; the parser's offsets start here.
    pub text: &'a str,
    offset: usize,
    /// An offset in `text` and its line, moved along so that lines are counted once.
    cursor: (usize, u32),
    pub module: Module,
    serial: u32,
    /// The serials bound by earlier branches of the `if` and `try` statements that we are in.
    rivals: Vec<Range<u32>>,
    typing_only: bool,
    is_class: bool,
    /// The variable of the last `for` loop, and the strings that it runs through.
    counting: (Name, Vec<Name>),
}

impl<'a> Scope<'a> {
    pub(super) fn new(source: Source<'a>) -> Self {
        let (text, module, rivals) = (source.text, Module::default(), Vec::new());
        Self {
            source,
            text,
            offset: 0,
            cursor: (0, 1),
            module,
            serial: 0,
            rivals,
            typing_only: false, is_class: false, counting: <_>::default(),
        }
    }

    /// An empty scope for the body of a class in this one.
    pub(super) fn nested(&self) -> Self {
        Self { text: self.text, offset: self.offset, cursor: self.cursor, is_class: true, ..Self::new(self.source) }
    }

    pub(super) fn into_module(self) -> Module {
        self.module
    }

    pub(super) fn read_piece(&mut self, piece: &Piece) -> Result<(), Failure> {
        (self.text, self.offset) = (&self.source.text[piece.span.clone()], piece.span.start);
        self.cursor = (0, piece.line);
        if let Mod::Module(parsed) = parser::parse(self.text, Mode::Module, self.source.max_nesting)? {
            if piece.span.start == 0 {
                self.module.prose.doc = docstring(&parsed.body);
            }
            self.read(&parsed.body);
        }
        Ok(())
    }

    /// Binds a definition without parsing it. One that meets an earlier binding cannot wait.
    pub(super) fn defer(&mut self, piece: &Piece) -> bool {
        let Some((form, name)) = piece.definition.clone() else { return false };
        if self.module.bindings.contains_key(&name) {
            return false;
        }
        // A guarded class starts on the line after its `if`.
        let line = piece.line + u32::from(self.source.text[piece.span.clone()].starts_with("if "));
        let (span, hash, serial) = (piece.span.clone(), piece.hash, self.next_serial());
        let binding = Binding { form, hash, span, line, typing_only: false, serial, item: OnceLock::new() };
        self.module.bindings.insert(name, binding);
        true
    }

    fn next_serial(&mut self) -> u32 {
        self.serial += 1;
        self.serial - 1
    }

    pub(super) fn code(&self, node: &impl Ranged) -> Code {
        self.text[node.range()].into()
    }

    fn line_at(&mut self, offset: usize) -> u32 {
        let (known, line) = self.cursor;
        let between = count_lines(&self.text.as_bytes()[known.min(offset)..known.max(offset)]);
        self.cursor = (offset, if offset >= known { line + between } else { line - between });
        self.cursor.1
    }

    pub(super) fn binding(&mut self, item: Item, range: TextRange) -> Binding {
        Binding {
            form: item.form(),
            hash: xxh3_64(self.text[range].as_bytes()),
            span: self.offset + usize::from(range.start())..self.offset + usize::from(range.end()),
            line: self.line_at(range.start().into()),
            typing_only: self.typing_only,
            serial: self.next_serial(),
            item: OnceLock::from(Some(item)),
        }
    }

    fn is_rival(&self, name: &str) -> bool {
        let bound = self.module.bindings.get(name);
        bound.is_some_and(|bound| self.rivals.iter().any(|serials| serials.contains(&bound.serial)))
    }

    /// Lets a later statement add to what `name` is bound to.
    pub(super) fn amend(&mut self, name: &str, range: TextRange) -> Option<&mut Item> {
        let binding = self.module.bindings.get_mut(name)?;
        binding.parse(self.source);
        binding.hash = xxh3_64_with_seed(self.text[range].as_bytes(), binding.hash);
        // A patch may stand far below its class, which keeps its own text.
        if binding.form == Form::Function {
            binding.span.end = self.offset + usize::from(range.end());
        }
        binding.typing_only &= self.typing_only;
        binding.item.get_mut()?.as_mut()
    }

    /// The function that `name` is bound to on this path through the branches.
    pub(super) fn earlier_function(&self, name: &str) -> Option<&super::Function> {
        let binding = self.module.bindings.get(name).filter(|binding| binding.form == Form::Function)?;
        match binding.parse(self.source)? {
            Item::Function(function) if !self.is_rival(name) || binding.typing_only => Some(function),
            _ => None,
        }
    }

    pub(super) fn bind(&mut self, name: &str, item: Item, range: TextRange) {
        let mut binding = self.binding(item, range);
        let (is_rival, conditional) = (self.is_rival(name), !self.rivals.is_empty());
        if let Some(earlier) = self.module.bindings.get_mut(name) {
            // The first branch speaks for the others, and a definition says more than an import of its fast twin.
            let says_more = binding.form.is_definition() && !earlier.form.is_definition() && !earlier.typing_only;
            let has_value = earlier.variable().is_some_and(|own| own.value.as_deref() != Some("None"));
            let says_less = conditional
                && (earlier.form.is_definition() && !binding.form.is_definition()
                    || has_value && binding.form == Form::Import);
            binding.typing_only &= earlier.typing_only;
            if is_rival && !says_more || says_less {
                earlier.typing_only = binding.typing_only;
                return;
            }
        }
        self.module.bindings.insert(name.into(), binding);
    }

    pub(super) fn read(&mut self, body: &[Stmt]) {
        for (index, statement) in body.iter().enumerate() {
            let range = statement.range();
            let doc = || body.get(index + 1).filter(|next| docstring(std::slice::from_ref(next)).is_some());
            match statement {
                Stmt::FunctionDef(node) => {
                    if node.name.as_str() == "__getattr__" {
                        self.module.getattr = Some(getattr::read(node, self.source.package));
                    }
                    function::bind(self, node);
                }
                Stmt::ClassDef(node) => {
                    let class = class::read(self, node);
                    self.bind(&node.name, Item::Class(Box::new(class)), range);
                }
                Stmt::Import(_) | Stmt::ImportFrom(_) => self.read_import(statement),
                Stmt::Assign(node) => {
                    for target in &node.targets {
                        self.assign(target, None, Some(&node.value), range, doc());
                    }
                }
                Stmt::AnnAssign(node) => {
                    self.assign(&node.target, Some(&node.annotation), node.value.as_deref(), range, doc());
                }
                Stmt::AugAssign(node) if dotted(&node.target).as_deref() == Some("__all__") => {
                    exports::extend(self.module.all.get_or_insert_default(), &node.value);
                }
                Stmt::TypeAlias(node) => {
                    let alias =
                        Variable { value: Some(self.code(&*node.value)), origin: Origin::TypeAlias, ..<_>::default() };
                    self.bind(&self.code(&*node.name), Item::Variable(alias), range);
                }
                Stmt::Delete(node) => node.targets.iter().for_each(|target| self.delete(target)),
                Stmt::Expr(node) => self.read_call(&node.value),
                _ => self.read_compound(statement),
            }
        }
    }

    fn read_compound(&mut self, statement: &Stmt) {
        match statement {
            Stmt::If(node) => self.read_if(node),
            Stmt::Try(node) => {
                let handlers = node.handlers.iter().map(|ast::ExceptHandler::ExceptHandler(handler)| &handler.body);
                let mut branches = vec![(vec![&node.body[..], &node.orelse[..]], false)];
                branches.extend(handlers.map(|body| (vec![&body[..]], false)));
                self.read_branches(branches);
                self.read(&node.finalbody);
            }
            Stmt::Match(node) => {
                self.read_branches(node.cases.iter().map(|case| (vec![&case.body[..]], false)).collect())
            }
            Stmt::With(node) => {
                let targets = node.items.iter().filter_map(|item| item.optional_vars.as_deref());
                targets.for_each(|target| self.bind_leftover(target));
                self.read(&node.body);
            }
            Stmt::For(ast::StmtFor { body, .. }) | Stmt::While(ast::StmtWhile { body, .. }) => {
                if let Stmt::For(node) = statement {
                    let values = Expr::lower(&node.iter, self.text, 0);
                    self.counting = (
                        self.code(&*node.target),
                        values.items().iter().filter_map(Expr::as_str).map(Name::from).collect(),
                    );
                }
                let first = self.serial;
                self.read(body);
                let bound = self.module.bindings.values_mut().rev().take_while(|binding| binding.serial >= first);
                for binding in bound {
                    if let Some(Some(Item::Variable(variable))) = binding.item.get_mut() {
                        variable.origin = Origin::Leftover;
                    }
                }
            }
            _ => {}
        }
    }

    fn read_if(&mut self, node: &ast::StmtIf) {
        let clauses = node.elif_else_clauses.iter().map(|clause| (clause.test.as_ref(), &clause.body[..]));
        let (mut branches, mut fallbacks, mut only_checkers_left) = (Vec::new(), Vec::new(), false);
        for (test, body) in std::iter::once((Some(&*node.test), &node.body[..])).chain(clauses) {
            let test = test.map(|test| self.text[test.range()].replace([' ', '\n'], "")).unwrap_or_default();
            let checking = test.ends_with("TYPE_CHECKING") && !test.contains("or");
            if matches!(test.as_str(), "False" | "0") || test.starts_with("__name__==") && test.contains("__main__") {
                continue;
            }
            if checking && test.starts_with("not") {
                only_checkers_left = true;
                fallbacks.push((vec![body], false));
            } else if test.contains("version_info<") || test.ends_with("PY2") && !test.starts_with("not") {
                fallbacks.push((vec![body], false));
            } else {
                branches.push((vec![body], checking || only_checkers_left));
            }
        }
        branches.append(&mut fallbacks);
        self.read_branches(branches);
    }

    /// Reads alternatives, the preferred one first. Each says whether only type checkers take it.
    fn read_branches(&mut self, branches: Vec<(Vec<&[Stmt]>, bool)>) {
        let (first, outer_typing_only) = (self.serial, self.typing_only);
        for (bodies, typing_only) in branches {
            self.rivals.push(first..self.serial);
            self.typing_only = outer_typing_only || typing_only;
            bodies.into_iter().for_each(|body| self.read(body));
            self.rivals.pop();
        }
        self.typing_only = outer_typing_only;
    }

    fn read_import(&mut self, statement: &Stmt) {
        for (name, import) in imports(statement, self.source.package) {
            match name {
                "*" => self.module.stars.push(import.module),
                _ => {
                    match name {
                        "__all__" => self.module.all = Some(vec![Export::Extend("__all__".into())]),
                        "__getattr__" => self.module.getattr = Some(Getattr { clauses: Vec::new(), forwards: true }),
                        _ => {}
                    }
                    self.bind(name, Item::Import(import), statement.range());
                }
            }
        }
    }

    fn assign(
        &mut self,
        target: &ast::Expr,
        annotation: Option<&ast::Expr>,
        value: Option<&ast::Expr>,
        range: TextRange,
        doc: Option<&Stmt>,
    ) {
        let Some(name) = target.as_name_expr().map(|name| name.id.as_str()) else {
            return self.assign_other(target, value, range);
        };
        let range = doc.map_or(range, |doc| range.cover(doc.range()));
        match (name, value) {
            ("__all__", Some(value)) => {
                // `__all__ = __all__ + [...]` and the branches of an `if` add up.
                let adds = !self.rivals.is_empty() || self.text[value.range()].starts_with("__all__");
                let all = self.module.all.get_or_insert_default();
                all.retain(|_| adds);
                return exports::extend(all, value);
            }
            ("__getattr__", _) => self.module.getattr = Some(Getattr { clauses: Vec::new(), forwards: true }),
            (_, Some(value)) if self.rebinds(name, value, range) => return,
            _ => {}
        }
        if let Some(class) = value.and_then(|value| class::read_functional(self, value)) {
            return self.bind(name, Item::Class(Box::new(class)), range);
        }
        let earlier = self.module.bindings.get(name);
        if value.is_none() && earlier.is_some_and(|earlier| earlier.form != Form::Variable) {
            return;
        }
        let earlier = earlier.and_then(Binding::variable);
        let mut variable = Variable {
            annotation: annotation.map(|node| self.code(node)).or_else(|| earlier?.annotation.clone()),
            value: value.map(|node| self.code(node)).or_else(|| earlier?.value.clone()),
            ..Variable::default()
        };
        let inherited = earlier.and(self.module.bindings.get(name)).map(|earlier| earlier.hash);
        variable.prose.doc = doc.and_then(|doc| docstring(std::slice::from_ref(doc)));
        deprecation::read_doc(&mut variable.prose, &mut []);
        self.bind(name, Item::Variable(variable), range);
        if let (Some(hash), Some(binding)) = (inherited, self.module.bindings.get_mut(name)) {
            binding.hash = xxh3_64_with_seed(&hash.to_le_bytes(), binding.hash);
        }
    }

    /// Handles `f = f` and `f = decorate(f)`, which leave the definition standing.
    fn rebinds(&mut self, name: &str, value: &ast::Expr, range: TextRange) -> bool {
        let is_itself = |node: &ast::Expr| node.as_name_expr().is_some_and(|own| own.id == name);
        let Some(earlier) = self.module.bindings.get(name) else { return false };
        let wraps = |call: &&ast::ExprCall| call.arguments.args.first().is_some_and(is_itself);
        let Some(call) = value.as_call_expr().filter(wraps).filter(|_| earlier.form.is_definition()) else {
            return is_itself(value);
        };
        if let Some(Item::Function(function)) = self.amend(name, range) {
            function.decorators.extend(callee_name(&call.func));
            function.prose.deprecation = function.prose.deprecation.take().or(deprecation::of_decorator(&call.func));
        }
        true
    }

    fn assign_other(&mut self, target: &ast::Expr, value: Option<&ast::Expr>, range: TextRange) {
        if let Some(targets) = elements(target) {
            let values = value.and_then(elements).filter(|values| values.len() == targets.len());
            for (index, target) in targets.iter().enumerate() {
                let target = target.as_starred_expr().map_or(target, |starred| &starred.value);
                self.assign(target, None, values.map(|values| &values[index]), range, None);
            }
        } else if let Some(name) = dotted(target) {
            self.patch(super::parent_part(&name), super::last_part(&name), value, range);
        } else {
            self.note_computed_names(target);
        }
    }

    /// Handles `Class.name = value` after the class's body.
    fn patch(&mut self, class: &str, name: &str, value: Option<&ast::Expr>, range: TextRange) {
        let is_class = self.module.bindings.get(class).is_some_and(|binding| binding.form == Form::Class);
        let variable = Variable {
            value: Some(value.map_or("computed()".into(), |value| self.code(value))),
            ..Variable::default()
        };
        let member = self.binding(Item::Variable(variable), range);
        if let Some(Item::Class(class)) = is_class.then(|| self.amend(class, range)).flatten() {
            class.members.entry(name.into()).or_insert(member);
        }
    }

    fn read_setattr(&mut self, call: &ast::ExprCall) {
        let mut arguments = call.arguments.args.iter().map(|argument| Expr::lower(argument, self.text, 0));
        let Some(Expr::Name(class)) = arguments.next() else { return self.note_computed_names(&call.range()) };
        let names = match arguments.next() {
            Some(Expr::Str(name)) => vec![name],
            Some(Expr::Name(variable)) if self.counting.0 == variable => self.counting.1.clone(),
            _ => Vec::new(),
        };
        self.module.patched.extend(names.is_empty().then(|| class.clone()));
        for name in names {
            self.patch(&class, &name, None, call.range());
        }
    }

    fn note_computed_names(&mut self, node: &impl Ranged) {
        let code = &self.text[node.range()];
        let writers = ["globals()", "locals()", "vars()", "sys.modules[__name__]", "setattr(sys.modules", "exec("];
        self.module.computes_names |= writers.iter().any(|writer| code.starts_with(writer));
    }

    fn bind_leftover(&mut self, target: &ast::Expr) {
        if let Some(name) = target.as_name_expr() {
            self.bind(&name.id, Item::Variable(Variable { origin: Origin::Leftover, ..<_>::default() }), name.range);
        }
    }

    fn delete(&mut self, target: &ast::Expr) {
        elements(target).unwrap_or_default().iter().for_each(|target| self.delete(target));
        if let Some(name) = target.as_name_expr().filter(|name| !self.is_rival(&name.id)) {
            if self.is_class {
self.module.bindings.shift_remove(name.id.as_str());
}
            // An alias may still lead to the definition, so it stays, as only a type checker would see it.
            if let Some(binding) = self.module.bindings.get_mut(name.id.as_str()) {
                binding.typing_only = true;
            }
        }
    }

    fn read_call(&mut self, node: &ast::Expr) {
        let Some(call) = node.as_call_expr() else { return };
        match (dotted(&call.func).as_deref(), call.arguments.args.first()) {
            (Some(callee), Some(argument)) if callee.starts_with("__all__.") => {
                exports::call(self.module.all.get_or_insert_default(), &callee["__all__.".len()..], argument);
            }
            (Some("setattr"), Some(_)) => self.read_setattr(call),
            _ if self.rivals.is_empty() && self.module.prose.deprecation.is_none() => {
                self.module.prose.deprecation = deprecation::of_warning(call);
                self.note_computed_names(node);
            }
            _ => self.note_computed_names(node),
        }
    }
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

/// Each name that an import statement binds, and where it comes from.
pub(super) fn imports<'s>(statement: &'s Stmt, package: &str) -> Vec<(&'s str, Import)> {
    let explicit = |alias: &ast::Alias| alias.asname.as_ref().is_some_and(|name| name.id == alias.name.id);
    match statement {
        Stmt::Import(node) => {
            let each = node.names.iter().map(|alias| {
                let top = alias.name.split('.').next().unwrap_or_default();
                let (name, module) = alias.asname.as_ref().map_or((top, top), |name| (name, &alias.name));
                (name, Import { module: module.into(), name: None, explicit: explicit(alias) })
            });
            each.collect()
        }
        Stmt::ImportFrom(node) => {
            let base = (1..node.level).fold(package, |package, _| super::parent_part(package));
            let parts = [if node.level == 0 { "" } else { base }, node.module.as_deref().unwrap_or_default()];
            let module: Name = parts.join(if parts.contains(&"") { "" } else { "." }).into();
            let each = node.names.iter().map(|alias| {
                let import = Import {
                    module: module.clone(),
                    name: Some(alias.name.as_str().into()),
                    explicit: explicit(alias),
                };
                (alias.asname.as_ref().unwrap_or(&alias.name).as_str(), import)
            });
            each.collect()
        }
        _ => Vec::new(),
    }
}
