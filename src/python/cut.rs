//! Cuts a file at its top-level definitions, and a class at its members, so that unchanged ones need no parsing.
//!
//! This finds triple-quoted strings and lines at one indent, and nothing more. When in doubt it gives
//! up, and the whole file is parsed.

use std::cell::OnceCell;
use std::ops::Range;

use memchr::{memchr_iter, memmem, memrchr};
use xxhash_rust::xxh3::xxh3_64;

use super::parser::count_lines;
use super::self_targets::may_set_attributes;
use super::{Form, Name};

/// Classes that are indented otherwise are parsed whole.
pub(super) const MEMBER_INDENT: usize = 4;
const SHORTEST_MEMBER: usize = 16;

#[derive(Clone, Debug)]
pub struct Piece {
    pub span: Range<usize>,
    pub line: u32,
    /// `None` for the statements between definitions.
    pub definition: Option<(Form, Name)>,
    pub hash: u64,
    members: OnceCell<Vec<Piece>>,
}

impl Piece {
    pub(super) fn new(span: Range<usize>, line: u32, definition: Option<(Form, Name)>) -> Self {
        Self { span, line, definition, hash: 0, members: OnceCell::new() }
    }

    pub(super) fn is_member(&self, text: &str) -> bool {
        text[..self.span.start].ends_with(' ')
    }

    /// The pieces of a top-level class's body.
    pub(super) fn members(&self, text: &str) -> &[Self] {
        self.members.get_or_init(|| {
            let class = &text[self.span.clone()];
            let is_class = matches!(self.definition, Some((Form::Class, _)))
                && !self.is_member(text)
                && !class.starts_with("if ");
            let mut members =
                is_class.then(|| pieces(class, MEMBER_INDENT)).flatten().unwrap_or_default();
            for member in &mut members {
                let (length, start) = (
                    class[member.span.clone()].trim_ascii_end().len(),
                    self.span.start + member.span.start,
                );
                (member.span, member.line) = (start..start + length, self.line + member.line - 1);
            }
            members
        })
    }

    /// The members that are `unchanged` and can be parsed apart from their class.
    pub(super) fn waiting_members(
        &self,
        text: &str,
        unchanged: impl Fn(&Self) -> bool,
    ) -> Vec<Self> {
        let can_wait = |member: &&Self| {
            let stands_alone = |(form, _): &(Form, Name)| {
                *form == Form::Class || !may_set_attributes(&text[member.span.clone()])
            };
            member.span.len() >= SHORTEST_MEMBER
                && unchanged(member)
                && member.definition.as_ref().is_some_and(stands_alone)
        };
        self.members(text).iter().filter(can_wait).cloned().collect()
    }
}

/// The top-level definitions of a file, and the statements between them.
pub fn cut(text: &str) -> Option<Vec<Piece>> {
    pieces(text, 0)
}

fn pieces(text: &str, indent: usize) -> Option<Vec<Piece>> {
    let starts = statement_starts(text.as_bytes(), indent)?;
    let mut pieces: Vec<Piece> = Vec::new();
    let mut decorated_from = None;
    for (index, &(start, line)) in starts.iter().enumerate() {
        let end = starts.get(index + 1).map_or(text.len(), |next| next.0);
        let statement = &text[start..end];
        let is_header = indent > 0 && index == 0;
        if statement.starts_with('@') && !is_header {
            decorated_from.get_or_insert((start, line));
            continue;
        }
        let (start, line) = decorated_from.take().unwrap_or((start, line));
        let definition = defined(statement)
            .or_else(|| guarded_class(statement).filter(|_| indent == 0))
            .filter(|_| !is_header);
        match pieces.last_mut() {
            // Overloads share a name, and a branch that never runs defines nothing.
            Some(last) if last.definition == definition || statement.starts_with("elif False:") => {
                last.span.end = end;
            }
            _ => pieces.push(Piece::new(start..end, line, definition)),
        }
    }
    for piece in pieces.iter_mut().filter(|piece| piece.definition.is_some()) {
        piece.hash = xxh3_64(text[piece.span.clone()].trim_ascii_end().as_bytes());
    }
    decorated_from.is_none().then_some(pieces)
}

fn defined(statement: &str) -> Option<(Form, Name)> {
    let (form, rest) = match statement.strip_prefix("class ") {
        Some(rest) => (Form::Class, rest),
        None => (
            Form::Function,
            statement.strip_prefix("async ").unwrap_or(statement).strip_prefix("def ")?,
        ),
    };
    let (name, after) =
        rest.split_at(rest.bytes().position(|byte| !byte.is_ascii_alphanumeric() && byte != b'_')?);
    // A module's `__getattr__` decides which names exist, so it cannot wait.
    (after.starts_with(['(', ':', '[']) && !name.is_empty() && !name.starts_with("__"))
        .then(|| (form, name.into()))
}

/// A class that is the only statement under `if not FLAG:`.
fn guarded_class(statement: &str) -> Option<(Form, Name)> {
    let (flag, body) = statement.strip_prefix("if not ")?.split_once(":\n    ")?;
    let is_flag = flag.bytes().all(|byte| byte.is_ascii_uppercase());
    let alone =
        body.lines().skip(1).all(|line| line.starts_with("     ") || line.trim().is_empty());
    defined(body).filter(|(form, _)| is_flag && alone && *form == Form::Class)
}

/// The offset and number of each line at `indent` that is outside strings and starts a statement.
fn statement_starts(text: &[u8], indent: usize) -> Option<Vec<(usize, u32)>> {
    let (mut starts, mut line, mut position) = (vec![(0, 1)], 1, 0);
    let mut strings = LongStrings::new(text);
    while position < text.len() {
        let string = strings.next_from(position)?;
        for newline in memchr_iter(b'\n', &text[position..string.start]).map(|at| position + at) {
            line += 1;
            let spaces =
                text[newline + 1..].iter().take(indent).take_while(|byte| **byte == b' ').count();
            match text.get(newline + 1 + spaces) {
                None | Some(b' ' | b'\n' | b'#' | b')' | b']' | b'}') => {}
                Some(b'\t') if indent == 0 => {}
                Some(b'\x0c' | b'\\' | b'\t') => return None,
                // The class's own decorators and header.
                Some(_) if spaces == 0 && indent > 0 && starts.len() == 1 => {}
                Some(_) if spaces < indent => return None,
                Some(_) if text[..newline].ends_with(b"\\") => {}
                Some(_) => starts.push((newline + 1 + spaces, line)),
            }
        }
        line += count_lines(&text[string.clone()]);
        position = string.end;
    }
    Some(starts)
}

/// Where the triple-quoted strings are, if that can be told.
pub fn long_strings(text: &str) -> Option<Vec<Range<usize>>> {
    let (mut strings, mut found) = (LongStrings::new(text.as_bytes()), Vec::<Range<usize>>::new());
    loop {
        match strings.next_from(found.last().map_or(0, |last| last.end))? {
            end if end.is_empty() => return Some(found),
            string => found.push(string),
        }
    }
}

struct LongStrings<'a> {
    text: &'a [u8],
    finders: [memmem::Finder<'static>; 2],
    /// Where each kind of triple quote next appears.
    upcoming: [usize; 2],
}

impl<'a> LongStrings<'a> {
    fn new(text: &'a [u8]) -> Self {
        let finders = [memmem::Finder::new(b"\"\"\""), memmem::Finder::new(b"'''")];
        let upcoming = [0, 1].map(|kind| finders[kind].find(text).unwrap_or(text.len()));
        Self { text, finders, upcoming }
    }

    fn find(&mut self, kind: usize, from: usize) -> usize {
        if self.upcoming[kind] < from {
            self.upcoming[kind] =
                self.finders[kind].find(&self.text[from..]).map_or(self.text.len(), |at| from + at);
        }
        self.upcoming[kind]
    }

    /// The next triple-quoted string, or an empty range at the end of the text.
    fn next_from(&mut self, mut position: usize) -> Option<Range<usize>> {
        let text = self.text;
        loop {
            let quotes = self.find(0, position).min(self.find(1, position));
            if quotes == text.len() {
                return Some(quotes..quotes);
            }
            let line_start =
                memrchr(b'\n', &text[position..quotes]).map_or(position, |at| position + at + 1);
            if text[..line_start].ends_with(b"\\\n") {
                return None;
            }
            position = skip_code(text, line_start)?;
            if text.get(position).is_some_and(|byte| *byte != b'\n') {
                return self.close(position);
            }
        }
    }

    fn close(&mut self, start: usize) -> Option<Range<usize>> {
        let (text, kind) = (self.text, usize::from(self.text[start] == b'\''));
        let mut end = self.find(kind, start + 3);
        while end < text.len()
            && text[..end].iter().rev().take_while(|byte| **byte == b'\\').count() % 2 == 1
        {
            end = self.find(kind, end + 1);
        }
        (end < text.len() && closes_its_fields(text, start..end)).then_some(start..end + 3)
    }
}

/// Steps over short strings and a comment, to a triple quote or the end of the line.
fn skip_code(text: &[u8], mut at: usize) -> Option<usize> {
    while let Some(&byte) = text.get(at).filter(|byte| **byte != b'\n') {
        match byte {
            b'#' => {
                return Some(memchr::memchr(b'\n', &text[at..]).map_or(text.len(), |end| at + end));
            }
            b'"' | b'\'' if text[at..].starts_with(&[byte; 3]) => break,
            b'"' | b'\'' => {
                let start = at;
                at += 1;
                while *text.get(at).filter(|inner| **inner != b'\n')? != byte {
                    at += 1 + usize::from(text[at] == b'\\');
                }
                closes_its_fields(text, start..at).then_some(())?;
            }
            _ => {}
        }
        at += 1;
    }
    Some(at)
}

/// A quote inside the `{...}` of an f-string does not end it.
fn closes_its_fields(text: &[u8], string: Range<usize>) -> bool {
    let prefix =
        text[..string.start].iter().rev().take(2).take_while(|byte| byte.is_ascii_alphabetic());
    let interpolates = prefix.into_iter().any(|byte| b"fFtT".contains(byte));
    let count = |brace| memchr_iter(brace, &text[string.clone()]).count();
    !interpolates || count(b'{') == count(b'}')
}

#[cfg(test)]
mod tests {
    use super::cut;

    fn names(text: &str) -> Option<Vec<String>> {
        Some(cut(text)?.into_iter().filter_map(|piece| Some(piece.definition?.1.into())).collect())
    }

    #[test]
    fn definitions_inside_strings_are_not_cut() {
        let text = "x = '\"\"\"' # '''\ndef a(): '''\ndef no(): \\'''\nclass No: '''\n@d(\n)\nclass B: ...\n";
        assert_eq!(names(text).unwrap(), ["a", "B"]);
    }

    #[test]
    fn doubt_gives_up() {
        assert_eq!(names("x = f\"\"\"{\"\"\"\ndef no(): ...\n\"\"\"}\"\"\"\n"), None);
        assert_eq!(names("x = '''never closed\ndef no(): ...\n"), None);
    }
}
