//! Two versions of a file without the definitions that they share, so that only the rest is parsed.

use rustc_hash::{FxHashMap, FxHashSet};

use super::cut::MEMBER_INDENT;
use super::{Cut, Piece};

/// The pieces of a file that the `other` version lacks. A class keeps its header and such members.
pub(super) fn without_shared((text, pieces): Cut, (other_text, other_pieces): Cut) -> String {
    let shared: FxHashSet<&str> =
        other_pieces.iter().map(|piece| text_of(other_text, piece)).collect();
    let twins: FxHashMap<_, &Piece> =
        other_pieces.iter().filter_map(|piece| Some((piece.definition.as_ref()?, piece))).collect();
    let mut reduced = String::new();
    for piece in pieces.iter().filter(|piece| !shared.contains(text_of(text, piece))) {
        let twin = piece.definition.as_ref().and_then(|definition| twins.get(definition));
        let other_members = twin.map(|twin| twin.members(other_text)).unwrap_or_default();
        if other_members.len() < 2 || piece.members(text).len() < 2 {
            reduced.extend([text_of(text, piece), "\n"]);
            continue;
        }
        let shared: FxHashSet<&str> =
            other_members.iter().map(|member| text_of(other_text, member)).collect();
        let (header, members) = piece.members(text).split_at(1);
        reduced.extend([text_of(text, &header[0]), "\n"]);
        let members = members.iter().map(|member| text_of(text, member));
        for member in members.filter(|member| !shared.contains(member)).chain(["pass"]) {
            reduced.extend([&" ".repeat(MEMBER_INDENT), member, "\n"]);
        }
    }
    reduced
}

fn text_of<'t>(text: &'t str, piece: &Piece) -> &'t str {
    text[piece.span.clone()].trim_ascii_end()
}
