//! The shapes of expression that an API is written in: names, types, tables and simple calls.

use std::cell::RefCell;

use ruff_python_ast::comparable::ComparableExpr;
use ruff_python_ast::{self as ast, Mod, Operator};
use ruff_python_parser::Mode;
use ruff_text_size::Ranged;
use rustc_hash::FxHashMap;

use super::{Code, Name, last_part, parser};

/// Deeper code is kept as text, so nothing that walks an [`Expr`] needs a guard of its own.
const MAX_DEPTH: usize = 40;
const MAX_NESTING: usize = 2000;
const LONGEST_REMEMBERED: usize = 200;
const MOST_REMEMBERED: usize = 2048;

thread_local! {
    /// A package repeats a few annotations and bases thousands of times.
    static REMEMBERED: RefCell<FxHashMap<Code, Expr>> = RefCell::default();
}

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    /// Plain or dotted.
    Name(Name),
    Str(Name),
    /// A number, bytes, `True`, `False`, `None` or `...`.
    Constant(Code),
    Subscript(Name, Vec<Expr>),
    /// `a | b`
    Union(Vec<Expr>),
    /// A list, tuple or set.
    Sequence(Vec<Expr>),
    Dict(Vec<(Expr, Expr)>),
    Call {
        callee: Name,
        arguments: Vec<Expr>,
        keywords: Vec<(Name, Expr)>,
    },
    Other(Code),
}

impl Expr {
    /// Stands for the keyword or the key where a call or a dictionary unpacks a table.
    pub const UNPACKED: &str = "**";

    pub fn parse(code: &str) -> Self {
        let is_word = |word: &str| {
            word.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
                && word.starts_with(|first: char| !first.is_ascii_digit())
        };
        match code {
            "None" | "True" | "False" | "..." => Self::Constant(code.into()),
            _ if code.split('.').all(is_word) => Self::Name(code.into()),
            _ if code.len() > LONGEST_REMEMBERED => Self::by_parser(code),
            _ => REMEMBERED.with_borrow_mut(|remembered| {
                if remembered.len() >= MOST_REMEMBERED {
                    remembered.clear();
                }
                remembered.entry(code.into()).or_insert_with(|| Self::by_parser(code)).clone()
            }),
        }
    }

    fn by_parser(code: &str) -> Self {
        syntax(code).map_or_else(|| Self::Other(code.into()), |node| Self::lower(&node, code, 0))
    }

    pub(super) fn lower(node: &ast::Expr, text: &str, depth: usize) -> Self {
        use ast::Expr as Node;
        let code = || Code::from(&text[node.range()]);
        let lower = |node| Self::lower(node, text, depth + 1);
        let each =
            |nodes: &[Node]| nodes.iter().map(|node| Self::lower(node, text, depth + 1)).collect();
        let known = match node {
            _ if depth > MAX_DEPTH => None,
            Node::Name(_) | Node::Attribute(_) => dotted(node).map(Self::Name),
            Node::StringLiteral(string) => Some(Self::Str(string.value.to_str().into())),
            _ if node.is_literal_expr() => Some(Self::Constant(code())),
            Node::UnaryOp(unary) if unary.operand.is_number_literal_expr() => {
                Some(Self::Constant(code()))
            }
            Node::Subscript(subscript) => {
                dotted(&subscript.value).map(|name| match &*subscript.slice {
                    Node::Tuple(tuple) => Self::Subscript(name, each(&tuple.elts)),
                    single => Self::Subscript(name, vec![lower(single)]),
                })
            }
            Node::BinOp(ast::ExprBinOp { op: Operator::BitOr, .. }) => {
                let (mut members, mut rest) = (Vec::new(), node);
                while let Node::BinOp(ast::ExprBinOp { op: Operator::BitOr, left, right, .. }) =
                    rest
                {
                    members.push(lower(right));
                    rest = left;
                }
                members.push(lower(rest));
                members.reverse();
                Some(Self::Union(members))
            }
            Node::List(ast::ExprList { elts, .. })
            | Node::Tuple(ast::ExprTuple { elts, .. })
            | Node::Set(ast::ExprSet { elts, .. }) => Some(Self::Sequence(each(elts))),
            Node::Dict(dict) => {
                let key = |key: Option<&Node>| {
                    key.map_or(Self::Other(Self::UNPACKED.into()), |key| {
                        Self::lower(key, text, depth + 1)
                    })
                };
                let items =
                    dict.items.iter().map(|item| (key(item.key.as_ref()), lower(&item.value)));
                Some(Self::Dict(items.collect()))
            }
            Node::Call(call) => dotted(&call.func).map(|callee| {
                let keywords = call.arguments.keywords.iter();
                let keywords = keywords.map(|item| {
                    (item.arg.as_deref().unwrap_or(Self::UNPACKED).into(), lower(&item.value))
                });
                Self::Call {
                    callee,
                    arguments: each(&call.arguments.args),
                    keywords: keywords.collect(),
                }
            }),
            _ => None,
        };
        known.unwrap_or_else(|| Self::Other(code()))
    }

    /// The name at the front of `Name`, `Name[...]` or `Name(...)`.
    pub fn head(&self) -> Option<&str> {
        match self {
            Self::Name(name) | Self::Subscript(name, _) | Self::Call { callee: name, .. } => {
                Some(name)
            }
            _ => None,
        }
    }

    /// The last part of the name that is called: `field` of `dataclasses.field()`.
    pub fn called(&self) -> Option<&str> {
        if let Self::Call { callee, .. } = self { Some(last_part(callee)) } else { None }
    }

    pub fn keywords(&self) -> &[(Name, Self)] {
        if let Self::Call { keywords, .. } = self { keywords } else { &[] }
    }

    pub fn as_bool(&self) -> Option<bool> {
        ["False", "True"].iter().position(|code| self.is_constant(code)).map(|index| index == 1)
    }

    pub fn keyword(&self, name: &str) -> Option<&Self> {
        self.keywords().iter().find(|(keyword, _)| keyword == name).map(|(_, value)| value)
    }

    /// The items of a sequence or subscript, or the positional arguments of a call.
    pub fn items(&self) -> &[Self] {
        match self {
            Self::Sequence(items) | Self::Subscript(_, items) | Self::Union(items) => items,
            Self::Call { arguments, .. } => arguments,
            _ => &[],
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Self::Str(text) = self { Some(text) } else { None }
    }

    /// The value of a bytes literal, or of a string in which each character stands for a byte.
    pub fn bytes(&self) -> Option<Vec<u8>> {
        match self {
            Self::Constant(code) => {
                Some(syntax(code)?.as_bytes_literal_expr()?.value.bytes().collect())
            }
            Self::Str(text) => text.chars().map(|letter| u8::try_from(letter).ok()).collect(),
            _ => None,
        }
    }

    /// Whether this key of a dictionary stands for all those of another.
    pub fn is_unpacking(&self) -> bool {
        matches!(self, Self::Other(code) if code == Self::UNPACKED)
    }

    pub fn is_constant(&self, code: &str) -> bool {
        matches!(self, Self::Constant(constant) if constant == code)
    }

    /// Python source that means the same.
    pub fn code(&self) -> Code {
        let list = |items: &[Self], between| {
            items.iter().map(Self::code).collect::<Vec<_>>().join(between)
        };
        match self {
            Self::Name(code) | Self::Constant(code) | Self::Other(code) => code.clone(),
            Self::Str(text) => serde_json::Value::from(text.as_str()).to_string().into(),
            Self::Subscript(name, items) => format!("{name}[{}]", list(items, ", ")).into(),
            Self::Union(items) => list(items, " | ").into(),
            Self::Sequence(items) => format!("[{}]", list(items, ", ")).into(),
            Self::Dict(items) => {
                let items: Vec<_> = items
                    .iter()
                    .map(|(key, value)| {
                        let between = if key.is_unpacking() { "" } else { ": " };
                        format!("{}{between}{}", key.code(), value.code())
                    })
                    .collect();
                format!("{{{}}}", items.join(", ")).into()
            }
            Self::Call { callee, arguments, keywords } => {
                let keywords =
                    keywords.iter().map(|(name, value)| format!("{name}={}", value.code()).into());
                let all: Vec<Code> = arguments.iter().map(Self::code).chain(keywords).collect();
                format!("{callee}({})", all.join(", ")).into()
            }
        }
    }
}

fn syntax(code: &str) -> Option<Box<ast::Expr>> {
    match parser::parse(code, Mode::ParenthesizedExpression, MAX_NESTING).ok()? {
        Mod::Expression(expression) => Some(expression.body),
        Mod::Module(_) => None,
    }
}

/// Whether Python takes `text` as one name, and not as a keyword.
pub fn is_identifier(text: &str) -> bool {
    text.chars().all(super::is_word) && syntax(text).is_some_and(|node| node.is_name_expr())
}

/// Whether two expressions differ in layout, comments and quotes alone.
pub fn same_code(left: &str, right: &str) -> bool {
    let same_tree =
        || Some(ComparableExpr::from(&*syntax(left)?) == ComparableExpr::from(&*syntax(right)?));
    left == right || same_tree().unwrap_or(false)
}

/// `a.b.c` as one name.
pub(super) fn dotted(node: &ast::Expr) -> Option<Name> {
    let (mut attributes, mut rest) = (Vec::new(), node);
    while let ast::Expr::Attribute(attribute) = rest {
        attributes.push(attribute.attr.as_str());
        rest = &attribute.value;
    }
    let mut name = Name::from(rest.as_name_expr()?.id.as_str());
    for attribute in attributes.into_iter().rev() {
        name.push('.');
        name.push_str(attribute);
    }
    Some(name)
}

/// The dotted name of a decorator or callee, with or without arguments.
pub(super) fn callee_name(node: &ast::Expr) -> Option<Name> {
    dotted(node.as_call_expr().map_or(node, |call| &call.func))
}
