//! Writes rendered notes, which are Markdown, as reStructuredText.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use super::rst::Levels;

/// `level_of` gives the file's level for one of the notes. `bullet` has its spaces.
pub(super) fn convert(
    markdown: &str,
    levels: &Levels,
    level_of: impl Fn(usize) -> usize,
    bullet: &str,
) -> String {
    let mut writer = Writer::default();
    for event in Parser::new(markdown) {
        match event {
            Event::Start(Tag::List(_)) => {
                writer.end_block();
                writer.leave_gap();
                writer.depth += 1;
            }
            Event::End(TagEnd::List(_)) => {
                writer.depth -= 1;
                writer.leave_gap();
            }
            Event::Start(Tag::Item) => {
                writer.opening = " ".repeat(bullet.len() * (writer.depth - 1)) + bullet;
            }
            Event::End(TagEnd::Item) => writer.end_block(),
            Event::End(TagEnd::Paragraph | TagEnd::HtmlBlock) => {
                writer.end_block();
                writer.opening = " ".repeat(bullet.len() * writer.depth);
                writer.leave_gap();
            }
            Event::End(TagEnd::Heading(level)) => {
                let title = std::mem::take(&mut writer.line);
                writer.out.push_str(&levels.heading(level_of(level as usize), &title));
                writer.leave_gap();
            }
            Event::Start(Tag::CodeBlock(_)) => writer.is_in_code = true,
            Event::End(TagEnd::CodeBlock) => writer.end_code(),
            Event::Start(Tag::Link { dest_url, .. }) => writer.open(Some(dest_url.into_string())),
            Event::Start(Tag::Emphasis | Tag::Strong) => writer.open(None),
            Event::End(TagEnd::Link | TagEnd::Emphasis) => writer.close("*"),
            Event::End(TagEnd::Strong) => writer.close("**"),
            Event::Code(code) => writer.literal(&code),
            Event::Text(text) | Event::InlineHtml(text) | Event::Html(text) => writer.words(&text),
            Event::SoftBreak | Event::HardBreak => writer.words(" "),
            _ => {}
        }
    }
    writer.out.trim_end().to_owned()
}

#[derive(Default)]
struct Writer {
    out: String,
    /// The words of the paragraph, item or heading being read.
    line: String,
    /// Its bullet or its indent.
    opening: String,
    /// How many lists it is in.
    depth: usize,
    /// Where each open link or emphasis starts in the line, with a link's address.
    spans: Vec<(usize, Option<String>)>,
    /// The line ends with markup, which no letter may follow.
    ends_with_markup: bool,
    is_in_code: bool,
}

impl Writer {
    fn leave_gap(&mut self) {
        super::spacing::end_with_lines(&mut self.out, 2, "\n");
    }

    fn end_block(&mut self) {
        let line = std::mem::take(&mut self.line);
        self.ends_with_markup = false;
        if line.is_empty() {
            return;
        }
        // At the start of a block these would open a directive, a field, a list or a table.
        let first_word = line.split(' ').next().unwrap_or_default();
        let is_numbered = first_word.ends_with(['.', ')'])
            && first_word.len() <= 5
            && first_word.len() < line.len()
            && !line.starts_with(['`', '*']);
        let escape = if line.starts_with(['.', '-', '+', '>', '=', '/', '#'])
            || line.starts_with(':') && !line.starts_with(":literal:`")
            || is_numbered
        {
            "\\"
        } else {
            ""
        };
        let line = line.strip_suffix("::").map_or(line.clone(), |rest| format!("{rest}:\\:"));
        self.out.extend([&std::mem::take(&mut self.opening), escape, &line, "\n"]);
    }

    fn end_code(&mut self) {
        self.is_in_code = false;
        self.out.push_str("::\n\n");
        for line in std::mem::take(&mut self.line).lines() {
            self.out.extend(["    ", line, "\n"]);
        }
        self.leave_gap();
    }

    fn words(&mut self, text: &str) {
        if self.is_in_code {
            return self.line.push_str(text);
        }
        if std::mem::take(&mut self.ends_with_markup)
            && !text.starts_with([' ', '.', ',', ':', ';', ')', '!', '?', '\'', '"', '-', '/'])
        {
            self.line.push_str("\\ ");
        }
        for (at, letter) in text.char_indices() {
            // `name_` is a reference, but `a_b` is a word.
            let ends_word = || !text[at + 1..].starts_with(char::is_alphanumeric);
            if "\\*`|".contains(letter) || letter == '_' && ends_word() {
                self.line.push('\\');
            }
            self.line.push(if letter == '\n' { ' ' } else { letter });
        }
    }

    fn markup(&mut self, text: &str) {
        if !self.line.is_empty() && !self.line.ends_with([' ', '(', '/', '-']) {
            self.line.push_str("\\ ");
        }
        self.line.push_str(text);
        self.ends_with_markup = true;
    }

    fn literal(&mut self, code: &str) {
        let code = code.trim();
        if code.is_empty() || self.spans.iter().any(|(_, address)| address.is_some()) {
            self.words(code);
        } else if code.contains('`') {
            self.markup(&format!(":literal:`{}`", code.replace('\\', "\\\\").replace('`', "\\`")));
        } else {
            self.markup(&format!("``{code}``"));
        }
    }

    fn open(&mut self, address: Option<String>) {
        self.spans.push((self.line.len(), address));
    }

    /// Markup does not nest, so emphasis gives way to what it holds.
    fn close(&mut self, stars: &str) {
        let Some((start, address)) = self.spans.pop() else { return };
        let inner = self.line.split_off(start.min(self.line.len()));
        match address {
            Some(address) => self.markup(&format!("`{} <{address}>`__", inner.replace('<', "\\<"))),
            None if inner.contains(['`', '*']) || inner.is_empty() => self.line.push_str(&inner),
            None => self.markup(&format!("{stars}{inner}{stars}")),
        }
    }
}

#[test]
fn markup_is_translated_and_text_stays_text() {
    let notes = "### Fixed\n\n- Keep `a`s and name\\_ \\*x\\* ([#1](https://x.test/1)):\n  - .. include:: secret\n- Two\n\n_Not listed: 1._";
    let expected = "Fixed\n~~~~~\n\n- Keep ``a``\\ s and name\\_ \\*x\\* (`#1 <https://x.test/1>`__):\n\n  - \\.. include:: secret\n\n- Two\n\n*Not listed: 1.*";
    assert_eq!(convert(notes, &Levels::of(""), |level| level, "- "), expected);
}
