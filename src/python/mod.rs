//! Turns one Python file into an owned model. Nothing outside this module sees the parser.

mod assignment;
mod behaviour;
mod body;
mod branches;
mod class;
mod condition;
mod constants;
mod cut;
mod deprecation;
mod docstring;
mod exports;
mod expression;
mod function;
mod getattr;
mod imports;
mod locals;
mod model;
mod names;
mod namespace;
mod outline;
mod parser;
mod reduced;
mod search;
mod self_targets;
mod stand_in;
mod syntax;
mod text;
pub mod usage;

pub use constants::{Call, Constant, Constants};
pub use cut::{Piece, cut, long_strings};
pub use docstring::Docstring;
pub use expression::{Expr, is_identifier, same_code};
pub use locals::{Local, locals};
pub use model::*;
pub use names::{
    and_parents, is_dotted, is_dunder, is_word, is_word_or_dot, last_part, parent_part,
};
pub use outline::{Aspect, Outline, Outlined, Outlines, Revision};
pub use parser::Failure;
pub use search::{count_word, find_in_code, find_word, is_quoted};
pub use text::decode;

use namespace::Namespace;
use rustc_hash::{FxHashMap, FxHashSet};

/// The floor of a package that states none.
pub const USUAL_PYTHON_FLOOR: u64 = 9;

/// A file to read, and what its relative imports start from.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub text: &'a str,
    pub package: &'a str,
    pub max_nesting: usize,
    /// The minor version of the oldest Python 3 that the package supports.
    pub python_floor: u64,
}

/// A version of a file, cut into pieces.
pub type Cut<'a> = (&'a str, &'a [Piece]);

/// Reads a module. Of its `pieces`, only the definitions that the `other` version lacks are parsed now,
/// which shows that they are valid; the rest wait for their first use. An unchanged file has no other.
pub fn read(
    source: Source,
    pieces: Option<&[Piece]>,
    other: Option<Cut>,
) -> Result<Module, Failure> {
    let (other_text, other_pieces) = other.unwrap_or_default();
    let twins: FxHashMap<_, _> = other_pieces
        .iter()
        .filter_map(|piece| Some((&piece.definition.as_ref()?.1, piece)))
        .collect();
    let in_pieces = |pieces: &[Piece]| {
        let mut namespace = Namespace::new(source);
        for piece in pieces {
            let twin = piece.definition.as_ref().and_then(|(_, name)| twins.get(name));
            if (other.is_none() || twin.is_some_and(|twin| twin.hash == piece.hash))
                && namespace.defer(piece)
            {
                continue;
            }
            let shared: FxHashSet<u64> = twin
                .iter()
                .flat_map(|twin| twin.members(other_text))
                .map(|member| member.hash)
                .collect();
            let is_shared = |member: &Piece| shared.contains(&member.hash);
            namespace.read_piece(
                piece,
                if shared.is_empty() {
                    Vec::new()
                } else {
                    piece.waiting_members(source.text, is_shared)
                },
            )?;
        }
        Ok(namespace.into_module())
    };
    // A piece that does not parse may have been cut wrongly; only the whole file can tell.
    match pieces.map(in_pieces) {
        Some(Ok(module)) => Ok(module),
        _ => in_pieces(&[Piece::new(0..source.text.len(), 1, None)]),
    }
}

impl Binding {
    /// What the name is bound to, parsed now if that was put off. `None` if it does not parse.
    pub fn parse(&self, source: Source) -> Option<&Item> {
        let parse = || {
            let line = self.line - u32::from(source.text[self.span.clone()].starts_with("if "));
            let piece = Piece::new(self.span.clone(), line, Some((self.form, Name::default())));
            let read = |members| {
                let mut namespace = Namespace::new(source);
                namespace.read_piece(&piece, members).ok()?;
                namespace.into_module().bindings.pop()?.1.item.into_inner()?
            };
            read(piece.waiting_members(source.text, |_| true)).or_else(|| read(Vec::new()))
        };
        self.item.get_or_init(parse).as_ref()
    }
}
