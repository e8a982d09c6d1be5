//! Tells from a method's text alone that it sets nothing on `self`.
//!
//! What a method sets there belongs to its class, so only the other methods can be parsed later.

use std::sync::LazyLock;

use memchr::{memchr_iter, memmem};

use super::is_word;

/// A getter, a setter and overloads are a few definitions; more are not worth the search.
const MOST_DEFINITIONS: usize = 8;
/// Further back on a line than this, nothing is looked at.
const LONGEST_LOOK: usize = 200;

pub(super) fn may_set_attributes(method: &str) -> bool {
    static FINDERS: LazyLock<[memmem::Finder; 2]> =
        LazyLock::new(|| ["def ", "setattr"].map(memmem::Finder::new));
    let mut definitions = FINDERS[0].find_iter(method.as_bytes()).enumerate();
    definitions.any(|(index, at)| index >= MOST_DEFINITIONS || may_set_on_first(&method[at..]))
        || FINDERS[1].find(method.as_bytes()).is_some()
}

/// Whether a function may set an attribute of its first parameter.
fn may_set_on_first(function: &str) -> bool {
    let parameters = function.split_once('(').map_or("", |(_, rest)| rest.trim_ascii_start());
    let (first, rest) =
        parameters.split_at(parameters.find(|letter| !is_word(letter)).unwrap_or(0));
    let is_target = |dot: usize| {
        let before = rest[..dot].trim_ascii_end().strip_suffix(first);
        let after = || rest[dot + 1..].trim_ascii_start().trim_start_matches(is_word);
        before.is_some_and(|before| may_be_target(before, after().trim_ascii_start()))
    };
    !parameters.starts_with(')')
        && (first.is_empty() || memchr_iter(b'.', rest.as_bytes()).any(is_target))
}

/// Whether the `self.name` between two texts may be assigned to.
fn may_be_target(before: &str, after: &str) -> bool {
    let window = &before[before.floor_char_boundary(before.len().saturating_sub(LONGEST_LOOK))..];
    let line = || window.rsplit_once('\n').map(|(_, line)| line.trim_ascii());
    let is_before_in = after.strip_prefix("in").is_some_and(|rest| !rest.starts_with(is_word));
    if after.starts_with('=') {
        !after.starts_with("==")
    } else if after.starts_with(':') {
        // An annotation, or the end of `with open() as self.name:`.
        line().is_none_or(|line| {
            line.is_empty() || line.ends_with([';', ':']) || last_word(line) == "as"
        })
    } else if after.starts_with([',', ')', ']', '#', '\\']) || is_before_in {
        !line().is_some_and(|line| is_value(line, after))
    } else {
        false
    }
}

/// Whether what follows the start of a `line` is a value, and not one of several targets.
fn is_value(line: &str, after: &str) -> bool {
    let is_in_keyword_statement = ["return", "if", "elif", "while", "assert", "raise", "yield"]
        .contains(&line.split(' ').next().unwrap_or_default())
        && !line.contains([':', ';']);
    let is_keyword_argument = line.ends_with('=') && after.starts_with(",\n");
    is_in_keyword_statement || is_keyword_argument || is_in_call(line)
}

/// Whether the bracket that is open at the end of `line` is that of a call or a subscript.
fn is_in_call(line: &str) -> bool {
    let mut depth = 0_usize;
    for (at, byte) in line.bytes().enumerate().rev() {
        match byte {
            b'"' | b'\'' => return false,
            b')' | b']' => depth += 1,
            b'(' | b'[' if depth > 0 => depth -= 1,
            b'(' | b'[' => return !matches!(last_word(&line[..at]), "" | "as" | "for" | "with"),
            _ => {}
        }
    }
    false
}

fn last_word(text: &str) -> &str {
    &text[text.trim_end_matches(is_word).len()..]
}

#[cfg(test)]
mod tests {
    use super::may_set_attributes;

    fn may_set(body: &str) -> bool {
        may_set_attributes(&format!("def run(self):\n        {body}\n"))
    }

    #[test]
    fn every_way_to_assign_is_seen() {
        for body in [
            "self.a = 1",
            "self.a: int",
            "(self.a): int = 1",
            "if x: self.a: int = 1",
            "if x: self.a, b = c",
            "self.a, b = c",
            "b = self.a, c = d",
            "b, (c, self.a) = d",
            "[b, *self.a] = c",
            "(\n self.a,  # first\n b,\n) = c",
            "self.a \\\n = 1",
            "d['f('], self.a, b = c",
            "for self.a in b: pass",
            "for(b, self.a) in c: pass",
            "with b as self.a: pass",
            "with(b as self.a, c): pass",
            "with b as(self.a, c): pass",
            "setattr(self, 'a', 1)",
        ] {
            assert!(may_set(body), "{body}");
        }
    }

    #[test]
    fn reading_is_not_setting() {
        for body in [
            "return self.a, self.b",
            "if self.a in self.b: pass",
            "b = self.a + self.c[self.d]",
            "self.a.b = self.a == f(g(1), self.c)",
            "f(\n b=self.a,\n)",
        ] {
            assert!(!may_set(body), "{body}");
        }
    }
}
