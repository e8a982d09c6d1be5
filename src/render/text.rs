//! Keeps text from a package as text, in Markdown and on a terminal.

use crate::text::one_line;
use std::borrow::Cow;
use std::fmt::Write;

/// Shows control and direction characters instead of obeying them. Line ends and tabs stay.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_unsafe = |letter: char| {
        letter.is_control() && !matches!(letter, '\n' | '\t')
            || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{2028}' | '\u{2029}')
    };
    // CI runners act on `##[command]` and `##vso[command]` anywhere in a line of a log.
    if !text.contains(is_unsafe) && !text.contains("##[") && !text.contains("##vso[") {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len());
    for letter in text.chars() {
        if is_unsafe(letter) { shown.extend(letter.escape_default()) } else { shown.push(letter) }
    }
    shown.replace("##[", "## [").replace("##vso[", "## vso[").into()
}

/// A CI runner takes a line that starts with `::`, even after spaces, as a command.
pub(super) fn without_command(line: Cow<'_, str>) -> Cow<'_, str> {
    if line.trim_start().starts_with("::") { line.replacen("::", "\\::", 1).into() } else { line }
}

/// A name that starts a line of output, and stays on it.
pub fn name_line(name: &str) -> String {
    without_command(printable(name)).replace('\n', "\\n")
}

/// A code span that nothing in `text` can end.
pub fn code(text: &str) -> String {
    let text = printable(text).replace(['\n', '\t'], " ");
    let longest_run = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    let pad = if longest_run > 0 || text.is_empty() { " " } else { "" };
    format!("{fence}{pad}{text}{pad}{fence}")
}

/// A description as one line of Markdown. Its code spans stay code, and all else becomes plain words.
pub fn prose(text: &str) -> String {
    let text = without_links(&one_line(&printable(text)));
    let mut out = String::with_capacity(text.len() + 8);
    let mut rest = text.as_str();
    while let Some((before, span, after)) = next_span(rest) {
        // A Sphinx role, as in :class:`~pkg.Client`, leaves only its target.
        let role = before.strip_suffix(':').map(|before| {
            before.trim_end_matches(|letter: char| letter.is_ascii_lowercase() || letter == ':')
        });
        let role = role.filter(|start| {
            before[start.len()..].starts_with(':') && before.len() > start.len() + 2
        });
        push_words(&mut out, role.unwrap_or(before));
        let span =
            span.split_once(" <").filter(|_| span.ends_with('>')).map_or(span, |(title, _)| title);
        // `words`_ is a link of reStructuredText.
        let after_link = after
            .strip_prefix("__")
            .or(after.strip_prefix('_'))
            .filter(|after| !after.starts_with(char::is_alphanumeric));
        match (after_link, role) {
            (Some(_), _) => push_words(&mut out, span),
            (None, Some(_)) if let Some(series) = numbered_series(before) => {
                push_words(&mut out, &format!("{series} {span}"));
            }
            (None, Some(_)) => push_code(&mut out, span.trim_start_matches(['~', '.', '!'])),
            (None, None) => push_code(&mut out, span),
        }
        rest = after_link.unwrap_or(after);
    }
    push_words(&mut out, rest);
    // At the start of an item these would open a list, a quote or a rule.
    let digits = out.bytes().take_while(u8::is_ascii_digit).count();
    match out.as_bytes().get(digits) {
        Some(b'.' | b')') if digits > 0 => out.insert(digits, '\\'),
        Some(b'-' | b'+' | b'=') if digits == 0 => out.insert(0, '\\'),
        _ => {}
    }
    out
}

/// `PEP` for the text before the number in :pep:`657`.
fn numbered_series(before: &str) -> Option<&'static str> {
    [(":pep:", "PEP"), (":rfc:", "RFC")]
        .into_iter()
        .find(|(role, _)| before.ends_with(role))
        .map(|(_, series)| series)
}

fn next_span(text: &str) -> Option<(&str, &str, &str)> {
    let (before, opened) = text.split_at(text.find('`')?);
    let (fence, inside) = opened.split_at(opened.bytes().take_while(|byte| *byte == b'`').count());
    let (span, after) = inside.split_once(fence)?;
    Some((before, span.trim(), after))
}

fn push_code(out: &mut String, text: &str) {
    // Two spans that touch would read as one longer fence.
    let gap = if out.ends_with('`') { " " } else { "" };
    let _ = write!(out, "{gap}{}", code(text));
}

/// Leaves `words` of `**words**`, but not of `**args and **kwargs`.
fn without_bold(text: &str) -> String {
    let parts: Vec<&str> = text.split("**").collect();
    let is_bold = |inner: &&str| inner.trim() == *inner && !inner.is_empty();
    if parts.len() % 2 == 1 && parts.iter().skip(1).step_by(2).all(is_bold) {
        parts.concat()
    } else {
        text.to_owned()
    }
}

fn push_words(out: &mut String, text: &str) {
    let text = without_bold(text);
    for (index, word) in text.split(' ').enumerate() {
        out.push_str(if index > 0 { " " } else { "" });
        let core = word
            .trim_start_matches(['(', '"', '\''])
            .trim_end_matches(['.', ',', ';', ':', ')', '"', '\'']);
        if is_linked(core) {
            let (before, after) = word.split_once(core).unwrap_or_default();
            out.push_str(before);
            push_code(out, core);
            out.push_str(after);
            continue;
        }
        for (at, letter) in word.char_indices() {
            let inside_word = || {
                word[..at].trim_end_matches('_').ends_with(char::is_alphanumeric)
                    && word[at..].trim_start_matches('_').starts_with(char::is_alphanumeric)
            };
            if "\\`*[]<>#|~$".contains(letter)
                || letter == '&' && word != "&"
                || letter == '_' && !inside_word()
            {
                out.push('\\');
            }
            out.push(letter);
        }
    }
}

/// GitHub and GitLab make links and mentions of these even when they are escaped, but not in code.
fn is_linked(word: &str) -> bool {
    let numbered = |mark: &str| {
        word.match_indices(mark)
            .any(|(at, _)| word[at + mark.len()..].starts_with(|next: char| next.is_ascii_digit()))
    };
    word.len() > 1
        && (word.contains('@')
            || word.contains("://")
            || word.contains("www.")
            || ["#", "!", "GH-", "gh-"].into_iter().any(numbered))
}

/// Leaves `words` of `[words](url)`.
fn without_links(text: &str) -> String {
    let (mut out, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once("](") {
        let Some((_, after)) = after.split_once(')') else { break };
        match before.rsplit_once('[').filter(|_| before.matches('`').count() % 2 == 0) {
            Some((outside, words)) => out.extend([outside, words]),
            None => out.push_str(&rest[..rest.len() - after.len()]),
        }
        rest = after;
    }
    out + rest
}

pub(super) fn capitalized(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().map(|first| first.to_uppercase().chain(letters).collect()).unwrap_or_default()
}

#[test]
fn markup_becomes_words_and_code_stays_code() {
    let text = "**Note**: see [the guide](https://x.test), :class:`~a.B`, ``c`` or <b>#12</b> by @me. *x* snake_case";
    assert_eq!(
        prose(text),
        "Note: see the guide, `a.B`, `c` or `<b>#12</b>` by `@me`. \\*x\\* snake_case"
    );
    assert_eq!(prose("Partial :pep:`657` support"), "Partial PEP 657 support");
    assert_eq!(code("a`b"), "`` a`b ``");
}
