//! Splits a docstring into its description, its parameters and its examples.
//!
//! Sphinx fields, Google sections, `NumPy` sections and Markdown are all recognised in one pass.

use indexmap::IndexMap;

use super::Name;

#[derive(Debug, Default, PartialEq)]
pub struct Docstring {
    pub prose: String,
    pub examples: String,
    pub parameters: IndexMap<Name, String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Section {
    Prose,
    /// Entries are `name (type): text`, with the header at this indent.
    GoogleParameters(usize),
    GoogleExamples(usize),
    /// Entries are `name : type`, at this indent.
    NumpyParameters(usize),
    NumpyExamples,
    MarkdownExamples,
}

/// What the lines that are indented below the current one belong to.
#[derive(Clone, Copy)]
enum Block {
    Parameter(usize),
    Example,
    Ignored,
}

const PARAMETER_TITLES: &[&str] = &[
    "args",
    "arguments",
    "parameters",
    "params",
    "keyword args",
    "keyword arguments",
    "other parameters",
    "attributes",
];
const PARAMETER_FIELDS: &[&str] =
    &["param", "parameter", "arg", "argument", "keyword", "key", "ivar", "var", "cvar"];

impl Docstring {
    pub fn parse(text: &str) -> Self {
        let mut reader = Reader {
            doc: Self::default(),
            section: Section::Prose,
            block: None,
            in_fence: false,
            in_doctest: false,
        };
        let mut lines = text.lines().enumerate().peekable();
        // The first line follows the quotes, so it has the indent of the rest.
        let margin = text
            .lines()
            .skip(1)
            .filter(|line| !line.trim().is_empty())
            .map(indent_of)
            .min()
            .unwrap_or(0);
        while let Some((index, line)) = lines.next() {
            let indent = if index == 0 { margin } else { indent_of(line) };
            let underlined = lines.peek().is_some_and(|(_, next)| is_underline(next));
            if reader.read(line.trim(), indent, underlined) {
                lines.next();
            }
        }
        reader.doc
    }

    pub fn parameter(&self, name: &str) -> Option<&str> {
        self.parameters.get(name).map(String::as_str)
    }

    /// The message of the first `.. deprecated::` directive in `text`.
    pub(super) fn directive(text: &str) -> Option<String> {
        let (_, rest) = text.split_once(".. deprecated::")?;
        let (first_line, rest) = rest.split_once('\n').unwrap_or((rest, ""));
        let beside_version = first_line.split_whitespace().skip(1);
        let paragraph = rest
            .trim_start()
            .lines()
            .take_while(|line| !line.is_empty() && !line.starts_with(".. "));
        Some(beside_version.chain(paragraph).collect::<Vec<_>>().join(" "))
    }
}

struct Reader {
    doc: Docstring,
    section: Section,
    block: Option<(Block, usize)>,
    in_fence: bool,
    in_doctest: bool,
}

impl Reader {
    /// Files one line, and says whether the underline below it is used up too.
    fn read(&mut self, line: &str, indent: usize, underlined: bool) -> bool {
        if let Some((block, _)) = self.block.filter(|(_, start)| line.is_empty() || indent > *start)
        {
            match block {
                Block::Parameter(index) => push(&mut self.doc.parameters[index], line),
                Block::Example => push(&mut self.doc.examples, line),
                Block::Ignored => {}
            }
            return false;
        }
        self.block = None;
        let is_fence = line.starts_with("```") && (self.in_fence || !line[3..].contains("```"));
        // A fence that is never closed must not swallow the fields after it.
        self.in_fence = (self.in_fence ^ is_fence) && !line.starts_with(":param ");
        self.in_doctest = line.starts_with(">>>") || self.in_doctest && !line.is_empty();
        if is_fence || self.in_fence || self.in_doctest {
            push(&mut self.doc.examples, line);
            return false;
        }
        if self.read_field(line, indent) {
            return false;
        }
        if self.read_title(line, indent, underlined) {
            return underlined;
        }
        self.read_text(line, indent);
        false
    }

    /// Reads `:param type name: text` and the other Sphinx fields.
    fn read_field(&mut self, line: &str, indent: usize) -> bool {
        let Some((label, text)) = line.strip_prefix(':').and_then(split_at_colon) else {
            return false;
        };
        if !text.is_empty() && !text.starts_with(' ') {
            return false;
        }
        self.section = Section::Prose;
        match label.split_once(' ').unwrap_or((label, "")) {
            (field, rest) if PARAMETER_FIELDS.contains(&field) && !rest.is_empty() => {
                self.start_parameter(rest.rsplit(' ').next().unwrap_or(rest), text, indent);
            }
            ("type" | "rtype" | "vartype" | "paramtype", _) => {
                self.block = Some((Block::Ignored, indent));
            }
            (_, subject) => {
                push(&mut self.doc.prose, format!("\n{subject} {}", text.trim()).trim_end());
            }
        }
        true
    }

    fn read_title(&mut self, line: &str, indent: usize, underlined: bool) -> bool {
        if let Some(heading) = line.strip_prefix("## ").or_else(|| line.strip_prefix("# ")) {
            self.section = if heading.starts_with("Example") {
                Section::MarkdownExamples
            } else {
                Section::Prose
            };
            return self.section != Section::Prose && !underlined;
        }
        let title = if underlined { Some(line) } else { line.strip_suffix(':') };
        let Some(title) =
            title.filter(|title| title.len() < 20 && self.section != Section::MarkdownExamples)
        else {
            return false;
        };
        self.section = match (title.to_ascii_lowercase().as_str(), underlined) {
            (title, true) if PARAMETER_TITLES.contains(&title) => Section::NumpyParameters(indent),
            (title, false) if PARAMETER_TITLES.contains(&title) => {
                Section::GoogleParameters(indent)
            }
            ("example" | "examples", true) => Section::NumpyExamples,
            ("example" | "examples" | "usage", false) => Section::GoogleExamples(indent),
            ("returns" | "raises" | "yields", _) => {
                push(&mut self.doc.prose, "");
                Section::Prose
            }
            (title, true) if !title.is_empty() => {
                push(&mut self.doc.prose, line);
                Section::Prose
            }
            _ => return false,
        };
        true
    }

    fn read_text(&mut self, line: &str, indent: usize) {
        if let Section::GoogleParameters(start) | Section::GoogleExamples(start) = self.section
            && indent <= start
            && !line.is_empty()
        {
            self.section = Section::Prose;
        }
        let entry = match self.section {
            Section::GoogleExamples(_) | Section::NumpyExamples | Section::MarkdownExamples => {
                return push(&mut self.doc.examples, line);
            }
            Section::GoogleParameters(_) => {
                split_at_colon(line).map(|(name, text)| (name.split(" (").next(), text))
            }
            Section::NumpyParameters(start) if indent == start => {
                Some((line.split(':').next(), ""))
            }
            _ => None,
        };
        let is_name = |name: &str| !name.is_empty() && !name.replace(", ", "").contains(' ');
        match entry {
            Some((Some(name), text)) if is_name(name.trim()) => {
                self.start_parameter(name.trim(), text, indent);
            }
            _ if line.starts_with(".. code") || line.starts_with(".. sourcecode") => {
                self.block = Some((Block::Example, indent));
            }
            _ => {
                push(&mut self.doc.prose, line);
                if line.ends_with("::") && !line.starts_with(".. ") {
                    self.block = Some((Block::Example, indent));
                }
            }
        }
    }

    fn start_parameter(&mut self, name: &str, text: &str, indent: usize) {
        let entry = self.doc.parameters.entry(name.trim_start_matches(['*', '\\']).into());
        self.block = Some((Block::Parameter(entry.index()), indent));
        push(entry.or_default(), text.trim());
    }
}

fn push(text: &mut String, line: &str) {
    if !(text.is_empty() && line.is_empty()) {
        text.push_str(line);
        text.push('\n');
    }
}

fn indent_of(line: &str) -> usize {
    line.len() - line.trim_ascii_start().len()
}

fn is_underline(line: &str) -> bool {
    let line = line.trim_ascii();
    line.len() >= 3 && line.bytes().all(|byte| byte == b'-')
}

/// Splits at the first colon outside brackets, where a type may hold more.
fn split_at_colon(line: &str) -> Option<(&str, &str)> {
    let mut depth = 0_usize;
    let colon = line.bytes().position(|byte| {
        match byte {
            b'[' | b'(' => depth += 1,
            b']' | b')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        byte == b':' && depth == 0
    })?;
    Some((&line[..colon], &line[colon + 1..]))
}

#[cfg(test)]
mod tests {
    use super::Docstring;

    #[test]
    fn three_styles_read_alike() {
        for text in [
            "Waits.\n\n:param dict[str, int] delay: How long,\n    in seconds.\n:type delay: int\n\n>>> wait(1)\n",
            "Waits.\n\nArgs:\n    delay (int): How long,\n        in seconds.\n\nExample:\n    >>> wait(1)\n",
            "Waits.\n\nParameters\n----------\ndelay : int\n    How long,\n    in seconds.\n\nExamples\n--------\n>>> wait(1)\n",
        ] {
            let doc = Docstring::parse(text);
            assert_eq!(doc.prose.trim(), "Waits.", "{text}");
            assert_eq!(
                doc.parameter("delay").map(str::trim),
                Some("How long,\nin seconds."),
                "{text}"
            );
            assert_eq!(doc.examples.trim(), ">>> wait(1)", "{text}");
        }
    }
}
