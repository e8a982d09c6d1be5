//! Calls the parser, and keeps trees that are too deep to walk or drop away from everything else.

use std::fmt;

use ruff_python_ast::Mod;
use ruff_python_ast::token::{Token, TokenKind};
use ruff_python_parser::{Mode, ParseOptions, lexer, parse_unchecked};

/// Longer text is measured before it is parsed. Shorter text cannot nest deep enough to hurt the parser.
const MEASURE_FIRST_BYTES: usize = 128 * 1024;
/// The interpreter's own limit.
const MAX_INDENTS: usize = 100;

#[derive(Clone, Debug)]
pub enum Failure {
    Syntax { line: u32, reason: String },
    TooDeep(usize),
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Syntax { line, reason } => write!(out, "line {line}: {reason}"),
            Self::TooDeep(limit) => {
                write!(
                    out,
                    "its code nests more than {limit} deep; raise `limits.nesting` in changelog.yaml to read it"
                )
            }
        }
    }
}

pub(super) fn parse(text: &str, mode: Mode, max_nesting: usize) -> Result<Mod, Failure> {
    let measure_first = text.len() > MEASURE_FIRST_BYTES && code_bytes(text) > MEASURE_FIRST_BYTES;
    if measure_first {
        let mut lexer = lexer::lex(text, mode);
        let tokens = std::iter::repeat_with(|| lexer.next_token())
            .take_while(|kind| *kind != TokenKind::EndOfFile);
        check_depth(tokens, max_nesting)?;
    }
    let parsed = parse_unchecked(text, ParseOptions::from(mode));
    if !measure_first && parsed.tokens().len() > max_nesting.min(MAX_INDENTS) {
        let depth = check_depth(parsed.tokens().iter().map(Token::kind), max_nesting);
        if let Err(failure) = depth {
            // Dropping a tree recurses through it.
            std::mem::forget(parsed);
            return Err(failure);
        }
    }
    match parsed.errors().first() {
        None => Ok(parsed.into_syntax()),
        Some(error) => {
            let before = &text.as_bytes()[..usize::from(error.location.start()).min(text.len())];
            Err(Failure::Syntax { line: 1 + count_lines(before), reason: error.error.to_string() })
        }
    }
}

/// At most this many bytes of `text` can nest: spaces and plain docstrings cannot.
fn code_bytes(text: &str) -> usize {
    let filled = |text: &str| text.len() - memchr::memchr_iter(b' ', text.as_bytes()).count();
    let strings = super::long_strings(text).unwrap_or_default().into_iter();
    let plain = strings.filter(|string| !text[..string.start].ends_with(char::is_alphabetic));
    filled(text) - plain.map(|string| filled(&text[string])).sum::<usize>()
}

pub(super) fn count_lines(text: &[u8]) -> u32 {
    u32::try_from(memchr::memchr_iter(b'\n', text).count()).unwrap_or(u32::MAX)
}

/// What is known of the tree inside one pair of brackets.
#[derive(Clone, Copy, Default)]
struct Level {
    /// Operators since the last comma: each may add a level.
    operators: usize,
    /// A lambda's parameters hold commas, so no comma ends its count.
    lambdas: usize,
    deepest_child: usize,
    deepest_item: usize,
}

impl Level {
    fn depth(self) -> usize {
        self.deepest_item.max(self.operators + self.lambdas + self.deepest_child)
    }
}

/// Bounds the depth of the tree from above, using its tokens alone.
fn check_depth(tokens: impl Iterator<Item = TokenKind>, limit: usize) -> Result<(), Failure> {
    use TokenKind as Kind;
    let (mut outer, mut level, mut indents) = (Vec::new(), Level::default(), 0_usize);
    let mut outer_operators = 0;
    for kind in tokens {
        match kind {
            Kind::Name
            | Kind::String
            | Kind::Float
            | Kind::NonLogicalNewline
            | Kind::Comment
            | Kind::Int => continue,
            Kind::Lpar | Kind::Lsqb | Kind::Lbrace => {
                level.operators += 1;
                outer_operators += level.operators + level.lambdas;
                outer.push(std::mem::take(&mut level));
            }
            Kind::Rpar | Kind::Rsqb | Kind::Rbrace => {
                let depth = level.depth();
                level = outer.pop().unwrap_or_default();
                outer_operators -= level.operators + level.lambdas;
                level.deepest_child = level.deepest_child.max(depth);
            }
            Kind::Comma => {
                level = Level {
                    lambdas: level.lambdas,
                    deepest_item: level.depth(),
                    ..Level::default()
                }
            }
            Kind::Newline => (outer, level, outer_operators) = (Vec::new(), Level::default(), 0),
            Kind::Indent if indents == MAX_INDENTS => {
                return Err(Failure::Syntax {
                    line: 1,
                    reason: "too many levels of indentation".into(),
                });
            }
            Kind::Indent => indents += 1,
            Kind::Dedent => indents = indents.saturating_sub(1),
            Kind::Lambda => level.lambdas += 1,
            _ => level.operators += 1,
        }
        if outer_operators + level.depth() > limit {
            return Err(Failure::TooDeep(limit));
        }
    }
    Ok(())
}
