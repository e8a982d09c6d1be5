//! Joins kept and new text with the blank lines that Markdown needs, in the file's own line ends.

pub(super) fn line_end_of(text: &str) -> &'static str {
    let [pairs, returns, newlines] = ["\r\n", "\r", "\n"].map(|end| text.matches(end).count());
    if newlines == 0 && returns > 0 {
        "\r"
    } else if pairs * 2 > newlines {
        "\r\n"
    } else {
        "\n"
    }
}

pub(super) fn count_line_ends(text: &str) -> usize {
    text.matches(['\r', '\n']).count() - text.matches("\r\n").count()
}

/// Adds line ends until `text` ends with `wanted` of them. Nothing is added to an empty text.
pub(super) fn end_with_lines(text: &mut String, wanted: usize, line_end: &str) {
    while !text.is_empty() && count_line_ends(&text[text.trim_end().len()..]) < wanted {
        text.push_str(line_end);
    }
}

/// The length of the line end, and the spaces before it, that `text` starts with.
pub(super) fn blank_line_length(text: &str) -> Option<usize> {
    let rest = text.trim_start_matches([' ', '\t']);
    let after = rest.strip_prefix("\r\n").or_else(|| rest.strip_prefix(['\r', '\n']))?;
    Some(text.len() - after.len())
}

/// Where the line after the last one with text starts.
pub(super) fn text_end(text: &str) -> usize {
    let end = text.trim_end().len();
    if end == 0 { 0 } else { blank_line_length(&text[end..]).map_or(text.len(), |rest| end + rest) }
}
