//! Plain and dotted names, as text.

/// `c` of `a.b.c`.
pub fn last_part(dotted: &str) -> &str {
    last_dot(dotted).map_or(dotted, |dot| &dotted[dot + 1..])
}

/// `a.b` of `a.b.c`, and nothing of `a`.
pub fn parent_part(dotted: &str) -> &str {
    last_dot(dotted).map_or("", |dot| &dotted[..dot])
}

/// On names this short, a plain loop is several times quicker than `rfind`.
fn last_dot(dotted: &str) -> Option<usize> {
    dotted.bytes().rposition(|byte| byte == b'.')
}

pub fn is_dunder(name: &str) -> bool {
    name.len() > 4 && name.starts_with("__") && name.ends_with("__")
}

/// Whether code has nothing but the characters of a dotted name.
pub fn is_dotted(code: &str) -> bool {
    code.chars().all(is_word_or_dot)
}

pub fn is_word_or_dot(letter: char) -> bool {
    is_word(letter) || letter == '.'
}

/// Whether a character can be part of a name.
pub fn is_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// `a.b.c`, `a.b` and `a`.
pub fn and_parents(dotted: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(dotted), |name| {
        Some(parent_part(name)).filter(|parent| !parent.is_empty())
    })
}
