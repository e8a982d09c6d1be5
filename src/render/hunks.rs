//! The text diff of one file, in hunks that are headed by their enclosing definition.

use std::fmt::Write;
use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput};
use regex::Regex;

use super::text::{name_line, printable, without_command};

const CONTEXT_LINES: usize = 3;
const LONGEST_HEADER: usize = 80;
const BOLD: &str = "1";
const RED: &str = "31";
const GREEN: &str = "32";
const CYAN: &str = "36";

#[derive(Clone, Copy, Default)]
pub struct DiffStyle<'r> {
    pub colored: bool,
    /// Hide the edits that only re-wrap docstrings or move these example markers.
    pub cosmetic_markers: Option<&'r Regex>,
}

/// The lines that one edit removes and adds.
type Edit = [Range<usize>; 2];

/// The path and its hunks, or nothing if no hunk is left to show.
pub fn file_diff(path: &str, texts: [&str; 2], style: DiffStyle) -> String {
    let input = InternedInput::new(texts[0], texts[1]);
    let mut diff = Diff::compute(Algorithm::Myers, &input);
    diff.postprocess_lines(&input);
    let lines = [&input.before, &input.after]
        .map(|tokens| tokens.iter().map(|token| input.interner[*token]).collect::<Vec<&str>>());
    let edits = diff.hunks().map(|hunk| {
        [hunk.before, hunk.after].map(|range| range.start as usize..range.end as usize)
    });
    let edits: Vec<Edit> = edits.collect();
    let mut hunks: Vec<&[Edit]> =
        edits.chunk_by(|left, right| right[0].start - left[0].end <= 2 * CONTEXT_LINES).collect();
    if let Some(markers) = style.cosmetic_markers {
        let sides = [0, 1].map(|side| Side::new(texts[side], &lines[side]));
        hunks.retain(|edits| !is_cosmetic(edits, &sides, markers));
    }
    let mut writer = Writer { out: String::new(), colored: style.colored };
    if !hunks.is_empty() {
        writer.line(BOLD, "\n", &name_line(path));
        writer.out.push('\n');
    }
    let (mut header, mut searched) = ("", 0);
    for edits in hunks {
        let before = edits[0][0].start.min(CONTEXT_LINES);
        let last = &edits[edits.len() - 1];
        let after = (lines[0].len() - last[0].end).min(CONTEXT_LINES);
        let [old, new] = [0, 1].map(|side| edits[0][side].start - before..last[side].end + after);
        let mut above = lines[0][searched..old.start].iter().rev();
        header = above
            .find(|line| {
                line.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
            })
            .unwrap_or(&header);
        searched = old.start;
        let place = |lines: &Range<usize>| {
            format!("{},{}", lines.start + usize::from(!lines.is_empty()), lines.len())
        };
        let header = &header[..header.floor_char_boundary(LONGEST_HEADER)];
        writer.line(
            CYAN,
            "",
            format!("@@ -{} +{} @@ {header}", place(&old), place(&new)).trim_end(),
        );
        let mut position = old.start;
        for [removed, added] in edits {
            writer.lines("", " ", &lines[0][position..removed.start]);
            writer.lines(RED, "-", &lines[0][removed.clone()]);
            writer.lines(GREEN, "+", &lines[1][added.clone()]);
            position = removed.end;
        }
        writer.lines("", " ", &lines[0][position..old.end]);
    }
    writer.out
}

struct Writer {
    out: String,
    colored: bool,
}

impl Writer {
    fn line(&mut self, color: &str, sign: &str, text: &str) {
        let text = printable(text);
        let text = if sign.trim().is_empty() { without_command(text) } else { text };
        let _ = match color {
            _ if !self.colored || color.is_empty() => writeln!(self.out, "{sign}{text}"),
            color => writeln!(self.out, "\x1b[{color}m{sign}{text}\x1b[0m"),
        };
    }

    fn lines(&mut self, color: &str, sign: &str, lines: &[&str]) {
        for line in lines {
            self.line(color, sign, line.trim_end_matches(['\n', '\r']));
        }
    }
}

struct Side<'t> {
    lines: &'t [&'t str],
    starts: Vec<usize>,
    strings: Vec<Range<usize>>,
}

impl<'t> Side<'t> {
    fn new(text: &str, lines: &'t [&'t str]) -> Self {
        let starts = lines
            .iter()
            .scan(0, |offset, line| Some(std::mem::replace(offset, *offset + line.len())));
        Self {
            lines,
            starts: starts.collect(),
            strings: crate::python::long_strings(text).unwrap_or_default(),
        }
    }

    /// Outside strings, whitespace is meaning.
    fn is_free_text(&self, line: usize) -> bool {
        let text = self.lines[line];
        let start = self.starts[line] + text.len() - text.trim_start().len();
        let string = self.strings.get(self.strings.partition_point(|string| string.end <= start));
        text.trim().is_empty() || string.is_some_and(|string| string.start <= start)
    }
}

fn is_cosmetic(edits: &[Edit], sides: &[Side; 2], markers: &Regex) -> bool {
    let letters = |side: usize| {
        let text =
            sides[side].lines[edits[0][side].start..edits[edits.len() - 1][side].end].concat();
        markers.replace_all(&text, "").replace(char::is_whitespace, "")
    };
    let is_free_text = |edit: &Edit| {
        (0..2).all(|side| edit[side].clone().all(|line| sides[side].is_free_text(line)))
    };
    edits.iter().all(is_free_text) && letters(0) == letters(1)
}
