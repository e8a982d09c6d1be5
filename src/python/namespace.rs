//! Walks the statements of a module or a class body, and records which names they leave bound.

use std::ops::Range;
use std::rc::Rc;
use std::sync::OnceLock;

use ruff_python_ast::{Mod, Stmt};
use ruff_python_parser::Mode;
use ruff_text_size::{Ranged, TextRange};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::expression::dotted;
use super::parser::{self, Failure, count_lines};
use super::syntax::docstring;
use super::{
    Absence, Binding, Code, Ending, Form, Item, Module, Name, Origin, Piece, Source, Variable,
    class, exports, function, getattr, is_dotted, last_part, stand_in,
};

pub(super) struct Namespace<'a> {
    pub source: Source<'a>,
    /// The piece being read; the parser's offsets start here.
    pub text: &'a str,
    offset: usize,
    /// An offset in `text` and its line, moved along so that lines are counted once.
    cursor: (usize, u32),
    /// The members that placeholders stand for in the piece.
    waiting: Rc<[Piece]>,
    pub module: Module,
    pub serial: u32,
    /// The serials bound by earlier branches of the `if` and `try` statements that we are in.
    pub other_branches: Vec<Range<u32>>,
    pub typing_only: bool,
    pub absence: Absence,
    pub is_class: bool,
    /// We are in a `with`, which may swallow a failed import.
    pub is_in_with: bool,
    /// The variable of the last `for` loop, and the strings that it runs through.
    pub loop_variable: (Name, Vec<Name>),
}

impl<'a> Namespace<'a> {
    pub(super) fn new(source: Source<'a>) -> Self {
        let (text, module, other_branches) = (source.text, Module::default(), Vec::new());
        Self {
            source,
            text,
            offset: 0,
            cursor: (0, 1),
            waiting: Rc::default(),
            module,
            serial: 0,
            other_branches,
            typing_only: false,
            absence: Absence::default(),
            is_class: false,
            is_in_with: false,
            loop_variable: <_>::default(),
        }
    }

    /// An empty namespace for the body of a class in this one.
    pub(super) fn nested(&self) -> Self {
        Self {
            text: self.text,
            offset: self.offset,
            cursor: self.cursor,
            is_class: true,
            waiting: self.waiting.clone(),
            ..Self::new(self.source)
        }
    }

    pub(super) fn into_module(mut self) -> Module {
        // Thousands of these are kept, and fresh memory is a fifth of a comparison's time.
        self.module.bindings.shrink_to_fit();
        self.module.needs.shrink_to_fit();
        self.module
    }

    /// Parses a piece, but for the `waiting` members of its class.
    pub(super) fn read_piece(&mut self, piece: &Piece, waiting: Vec<Piece>) -> Result<(), Failure> {
        let is_member = piece.is_member(self.source.text);
        let (start, stand_in) = stand_in::of(self.source.text, piece, &waiting);
        (self.text, self.offset) = (&self.source.text[start..piece.span.end], start);
        (self.cursor, self.waiting) = ((piece.span.start - start, piece.line), waiting.into());
        if let Mod::Module(parsed) =
            parser::parse(&stand_in, Mode::Module, self.source.max_nesting)?
        {
            if piece.span.start == 0 {
                self.module.prose.doc = docstring(&parsed.body);
            }
            match &parsed.body[..] {
                [Stmt::If(wrapper)] if is_member => self.read(&wrapper.body),
                body => self.read(body),
            }
        }
        Ok(())
    }

    /// Binds the member that a placeholder stands for, and says whether `statement` is one.
    fn read_placeholder(&mut self, statement: &Stmt) -> bool {
        let waiting = self.waiting.clone();
        let start = self.offset + usize::from(statement.start());
        let Ok(index) = waiting.binary_search_by_key(&start, |member| member.span.start) else {
            return false;
        };
        if !self.defer(&waiting[index]) {
            let place = (self.text, self.offset, self.cursor);
            // An equal member that does not parse is no change.
            let _ = self.read_piece(&waiting[index], Vec::new());
            ((self.text, self.offset, self.cursor), self.waiting) = (place, waiting);
        }
        true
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
        let binding = Binding {
            form,
            hash,
            span,
            line,
            typing_only: false,
            is_declaration: false,
            is_conditional: false,
            absence: Absence::default(),
            serial,
            item: OnceLock::new(),
        };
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

    pub(super) fn line_at(&mut self, offset: usize) -> u32 {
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
            is_declaration: self.typing_only && item.form().is_definition(),
            is_conditional: !self.other_branches.is_empty(),
            absence: self.absence,
            serial: self.next_serial(),
            item: OnceLock::from(Some(item)),
        }
    }

    pub(super) fn is_from_other_branch(&self, name: &str) -> bool {
        let bound = self.module.bindings.get(name);
        bound.is_some_and(|bound| {
            self.other_branches.iter().any(|serials| serials.contains(&bound.serial))
        })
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
        binding.absence = binding.absence.and(self.absence);
        binding.item.get_mut()?.as_mut()
    }

    /// The function that `name` is bound to on this path through the branches.
    pub(super) fn earlier_function(&self, name: &str) -> Option<&super::Function> {
        let binding =
            self.module.bindings.get(name).filter(|binding| binding.form == Form::Function)?;
        match binding.parse(self.source)? {
            Item::Function(function) if !self.is_from_other_branch(name) || binding.typing_only => {
                Some(function)
            }
            _ => None,
        }
    }

    pub(super) fn bind(&mut self, name: &str, item: Item, range: TextRange) {
        let mut binding = self.binding(item, range);
        let (is_from_other_branch, conditional) =
            (self.is_from_other_branch(name), !self.other_branches.is_empty());
        if let Some(earlier) = self.module.bindings.get_mut(name) {
            let keeps_earlier = is_from_other_branch && !says_more(&binding, earlier)
                || conditional && says_less(&binding, earlier);
            binding.typing_only &= earlier.typing_only;
            binding.absence = binding.absence.and(earlier.absence);
            if keeps_earlier {
                (earlier.typing_only, earlier.absence) = (binding.typing_only, binding.absence);
                return;
            }
        }
        self.module.bindings.insert(name.into(), binding);
    }

    pub(super) fn read(&mut self, body: &[Stmt]) {
        for (index, statement) in body.iter().enumerate() {
            let range = statement.range();
            let doc = || {
                body.get(index + 1).filter(|next| docstring(std::slice::from_ref(next)).is_some())
            };
            match statement {
                Stmt::FunctionDef(_) if self.is_class && self.read_placeholder(statement) => {}
                Stmt::FunctionDef(node) => {
                    if node.name.as_str() == "__getattr__" && !self.typing_only {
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
                    self.assign(
                        &node.target,
                        Some(&node.annotation),
                        node.value.as_deref(),
                        range,
                        doc(),
                    );
                }
                Stmt::AugAssign(node) if dotted(&node.target).as_deref() == Some("__all__") => {
                    exports::extend(self.module.all.get_or_insert_default(), &node.value);
                }
                Stmt::TypeAlias(node) => {
                    let alias = Variable {
                        value: Some(self.code(&*node.value)),
                        origin: Origin::TypeAlias,
                        type_parameters: function::type_parameters(
                            self,
                            node.type_params.as_deref(),
                        )
                        .into(),
                        ..<_>::default()
                    };
                    self.bind(&self.code(&*node.name), alias.into(), range);
                }
                Stmt::Delete(node) => node.targets.iter().for_each(|target| self.delete(target)),
                Stmt::Expr(node) => self.read_call(&node.value),
                _ => self.read_compound(statement),
            }
        }
    }
}

/// The first branch speaks for the others, unless a later one describes the name better.
fn says_more(later: &Binding, earlier: &Binding) -> bool {
    if earlier.typing_only {
        // An alias for type checkers only stands in for what runs.
        return is_alias(earlier) && (later.form.is_definition() || is_alias(later));
    }
    // A definition says more than an import of its fast twin.
    let mocks_import = earlier.form == Form::Import && is_hollow(later);
    later.form.is_definition() && !earlier.form.is_definition() && !mocks_import
}

/// Whether a binding that may not run would only hide what is known of the name.
fn says_less(later: &Binding, earlier: &Binding) -> bool {
    let has_value = earlier.variable().is_some() && earlier.value() != Some("None");
    earlier.form.is_definition() && !later.form.is_definition()
        || has_value && later.form == Form::Import
}

/// Whether a definition only holds the place of one that cannot be imported.
fn is_hollow(binding: &Binding) -> bool {
    match binding.parsed() {
        Some(Item::Class(class)) => class.members.is_empty(),
        Some(Item::Function(function)) => matches!(function.ending, Ending::Raises(_)),
        _ => false,
    }
}

/// Whether a variable is only another name for something in particular.
fn is_alias(binding: &Binding) -> bool {
    let value = binding.value();
    let name = value.filter(|code| is_dotted(code));
    name.is_some_and(|name| {
        !matches!(last_part(name), "Any" | "None" | "True" | "False" | "")
            && !name.starts_with(|first: char| first.is_ascii_digit())
    })
}
