//! Turns one Python file into an owned model. Nothing outside this module sees the parser.

mod assignment;
mod branches;
mod class;
mod cut;
mod deprecation;
mod docstring;
mod exports;
mod expression;
mod function;
mod getattr;
mod imports;
mod model;
mod parser;
mod scope;
mod text;

pub use cut::{Piece, cut, long_strings};
pub use docstring::Docstring;
pub use expression::{Expr, same_code};
pub use model::*;
pub use parser::Failure;
pub use text::decode;

use scope::Scope;

/// A file to read, and what its relative imports start from.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub text: &'a str,
    pub package: &'a str,
    pub max_nesting: usize,
}

/// Reads a module. With `pieces`, the definitions for which `can_wait` holds are parsed on first use.
pub fn read(source: Source, pieces: Option<&[Piece]>, can_wait: impl Fn(&Piece) -> bool) -> Result<Module, Failure> {
    let in_pieces = |pieces: &[Piece]| {
        let mut scope = Scope::new(source);
        for piece in pieces {
            if !(piece.definition.is_some() && can_wait(piece) && scope.defer(piece)) {
                scope.read_piece(piece)?;
            }
        }
        Ok(scope.into_module())
    };
    // A piece that does not parse may have been cut wrongly; only the whole file can tell.
    match pieces.map(in_pieces) {
        Some(Ok(module)) => Ok(module),
        _ => in_pieces(&[Piece::whole(source.text)]),
    }
}

impl Binding {
    /// What the name is bound to, parsed now if that was put off. `None` if it does not parse.
    pub fn parse(&self, source: Source) -> Option<&Item> {
        let parse = || {
            let mut scope = Scope::new(source);
            let line = self.line - u32::from(source.text[self.span.clone()].starts_with("if "));
            let piece = Piece { span: self.span.clone(), line, definition: None, hash: self.hash };
            scope.read_piece(&piece).ok()?;
            scope.into_module().bindings.pop()?.1.item.into_inner()?
        };
        self.item.get_or_init(parse).as_ref()
    }
}
