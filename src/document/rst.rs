//! Finds the headings and the generated blocks of reStructuredText.

use super::scan::{Scan, Scanner};
use super::spacing::blank_line_length;

/// The marks for levels that a file does not have yet, in the order that Python's docs use them.
const USUAL_MARKS: [char; 7] = ['=', '-', '~', '^', '"', '+', '\''];

/// How one level of headings is drawn.
#[derive(Clone, Copy, PartialEq)]
struct Adornment {
    mark: char,
    is_overlined: bool,
}

/// A file's adornments. Their levels are the order in which they first appear.
#[derive(Clone, Default)]
pub(super) struct Levels(Vec<Adornment>);

struct Line<'t> {
    start: usize,
    end: usize,
    text: &'t str,
}

struct Title<'t> {
    lines: std::ops::Range<usize>,
    words: &'t str,
    adornment: Adornment,
}

impl Levels {
    pub(super) fn of(text: &str) -> Self {
        let mut levels = Self::default();
        for title in titles(&lines(text)) {
            levels.level_of(title.adornment);
        }
        while let Some(mark) =
            USUAL_MARKS.into_iter().find(|mark| levels.0.iter().all(|known| known.mark != *mark))
        {
            levels.0.push(Adornment { mark, is_overlined: false });
        }
        levels
    }

    fn level_of(&mut self, adornment: Adornment) -> usize {
        if !self.0.contains(&adornment) {
            self.0.push(adornment);
        }
        1 + self.0.iter().take_while(|known| **known != adornment).count()
    }

    /// The lines of a heading, with `\n` after each.
    pub(super) fn heading(&self, level: usize, title: &str) -> String {
        let Adornment { mark, is_overlined } = self.0[level.clamp(1, self.0.len()) - 1];
        // A wide character takes two columns, and a longer line does no harm.
        let width: usize =
            title.chars().map(|letter| if letter > '\u{10ff}' { 2 } else { 1 }).sum();
        let line = mark.to_string().repeat(width.max(4));
        if is_overlined {
            format!("{line}\n{title}\n{line}\n")
        } else {
            format!("{title}\n{line}\n")
        }
    }

    pub(super) fn scan(&self, text: &str) -> Scan {
        let (lines, mut levels) = (lines(text), self.clone());
        let mut titles = titles(&lines).into_iter().peekable();
        let mut scanner = Scanner::new(text, text.len());
        for (index, line) in lines.iter().enumerate() {
            if let Some(title) = titles.next_if(|title| title.lines.start == index) {
                scanner.heading(
                    levels.level_of(title.adornment),
                    line.start..lines[title.lines.end - 1].end,
                );
                scanner.words(&without_addresses(title.words));
            } else if line.text.starts_with(".. ") {
                scanner.marker(line.start..line.end);
            }
        }
        scanner.finish()
    }
}

fn lines(text: &str) -> Vec<Line<'_>> {
    let (mut lines, mut start) = (Vec::new(), 0);
    while start < text.len() {
        let length = text[start..].find(['\r', '\n']).unwrap_or(text.len() - start);
        let end = start + length + blank_line_length(&text[start + length..]).unwrap_or(0);
        lines.push(Line { start, end, text: text[start..start + length].trim_end() });
        start = end;
    }
    lines
}

fn mark_of(line: &str) -> Option<char> {
    let mark = line.chars().next().filter(char::is_ascii_punctuation)?;
    (line.len() >= 3 && line.chars().all(|letter| letter == mark)).then_some(mark)
}

fn titles<'t>(lines: &[Line<'t>]) -> Vec<Title<'t>> {
    let text = |index: Option<usize>| {
        index.and_then(|index| lines.get(index)).map_or("", |line| line.text)
    };
    let each = (0..lines.len()).filter_map(|index| {
        let (words, above) = (lines[index].text, text(index.checked_sub(1)));
        let mark = mark_of(text(Some(index + 1)))
            .filter(|_| !words.is_empty() && mark_of(words).is_none())?;
        // The line above may be the underline of a heading that has no blank line below it.
        let is_overlined = mark_of(above) == Some(mark) && text(index.checked_sub(2)).is_empty();
        let stands_apart = above.is_empty() || mark_of(above).is_some() || above.starts_with(".. ");
        let is_title = is_overlined || stands_apart && !words.starts_with([' ', '\t']);
        let first = index - usize::from(is_overlined);
        is_title.then(|| Title {
            lines: first..index + 2,
            words: words.trim(),
            adornment: Adornment { mark, is_overlined },
        })
    });
    each.collect()
}

/// `1.0` of `` `1.0 <address>`_ ``.
fn without_addresses(title: &str) -> String {
    let mut parts = title.split('<');
    let first = parts.next().unwrap_or_default();
    let rest = parts.map(|part| part.split_once('>').map_or(part, |(_, after)| after));
    [first].into_iter().chain(rest).collect::<String>().replace("`_", " ").replace('`', "")
}
