//! The text that the parser gets for a piece. Every offset in it is the same as in the file, so the
//! tree can be read against the file's own text.

use std::borrow::Cow;

use super::Piece;
use super::cut::MEMBER_INDENT;

const WRAPPER: &str = "if 1:";
/// With spaces between these, a function whose whole length is one comment.
const PLACEHOLDER: [&str; 2] = ["def _():(#", "\n0)"];

/// Where the text starts in the file, and the text: an indented member under an `if`, or a class
/// with a placeholder for each `waiting` member.
pub(super) fn of<'t>(text: &'t str, piece: &Piece, waiting: &[Piece]) -> (usize, Cow<'t, str>) {
    if piece.is_member(text) {
        // At least `class A:` precedes a member, which leaves room for the wrapper.
        let line_start = piece.span.start - MEMBER_INDENT - 1;
        let start = text.floor_char_boundary(line_start.saturating_sub(WRAPPER.len()));
        return (
            start,
            format!(
                "{WRAPPER:width$}{}",
                &text[line_start..piece.span.end],
                width = line_start - start
            )
            .into(),
        );
    }
    if waiting.is_empty() {
        return (piece.span.start, text[piece.span.clone()].into());
    }
    let mut blanked = text.as_bytes()[piece.span.clone()].to_vec();
    for member in waiting {
        let [opening, closing] = PLACEHOLDER.map(str::as_bytes);
        let bytes =
            &mut blanked[member.span.start - piece.span.start..member.span.end - piece.span.start];
        bytes.fill(b' ');
        bytes[..opening.len()].copy_from_slice(opening);
        bytes[member.span.len() - closing.len()..].copy_from_slice(closing);
    }
    (piece.span.start, String::from_utf8(blanked).unwrap_or_default().into())
}
