//! Small helpers for words and sentences, which every layer uses.

use std::cmp::Reverse;
use std::ops::Range;

use regex::Regex;

/// A regular expression that is written in this crate.
pub fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

pub fn one_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for word in text.split_ascii_whitespace() {
        line.push_str(if line.is_empty() { "" } else { " " });
        line.push_str(word);
    }
    line
}

/// The words of a name or a path: `Account`, `Create` and `id` of `AccountCreate.id`.
pub fn words_of(name: &str) -> impl Iterator<Item = &str> {
    name.split(|letter: char| !letter.is_alphanumeric()).flat_map(|part| {
        let mut rest = part;
        std::iter::from_fn(move || {
            let next_capital =
                rest.char_indices().skip(1).find(|(_, letter)| letter.is_uppercase());
            let word;
            (word, rest) = rest.split_at(next_capital.map_or(rest.len(), |(at, _)| at));
            (!word.is_empty()).then_some(word)
        })
    })
}

/// `word` of `*word*`, on one line.
pub fn without_emphasis(text: &str) -> String {
    let plain = |word: &str| {
        let parts: Vec<&str> = word.split('*').collect();
        let is_stressed = matches!(parts[..], [before, inner, _] if !before.contains('`') && !before.ends_with(char::is_alphanumeric) && inner.starts_with(char::is_alphabetic));
        if is_stressed { parts.concat() } else { word.to_owned() }
    };
    text.split_whitespace().map(plain).collect::<Vec<_>>().join(" ")
}

/// As many sentences as fit in `longest` characters, or else the start of the first.
pub fn whole_sentences(text: &str, longest: usize) -> String {
    let Some((limit, _)) = text.char_indices().nth(longest) else { return text.to_owned() };
    let start = &text[..limit];
    start.rfind(". ").map_or_else(|| format!("{start}…"), |end| text[..=end].to_owned())
}

/// `a`, `a and b`, `a, b and c`.
pub fn series(items: &[String]) -> String {
    match items {
        [rest @ .., last] if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// A series that stops after `most` items and counts the rest.
pub fn capped_series(mut items: Vec<String>, most: usize) -> String {
    if items.len() > most.saturating_add(1) {
        let left_out = items.split_off(most).len();
        items.push(format!("{} more", number(left_out)));
    }
    series(&items)
}

pub fn number(count: usize) -> String {
    if count < 1000 {
        count.to_string()
    } else {
        format!("{},{:03}", number(count / 1000), count % 1000)
    }
}

pub fn plural(noun: &str, count: usize) -> String {
    match noun.strip_suffix('y') {
        _ if count == 1 => noun.to_owned(),
        Some(stem) => format!("{stem}ies"),
        None => format!("{noun}{}", if noun.ends_with(['s', 'x']) { "es" } else { "s" }),
    }
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {}", number(count), plural(noun, count))
}

/// Starts a sentence with a capital. A name such as `httpx.get` or `max_age` keeps its spelling.
pub fn sentence_case(text: &str) -> String {
    let first_word = text.split([' ', ',']).next().unwrap_or_default();
    let is_ordinary =
        first_word.bytes().all(|letter| letter.is_ascii_lowercase() || b"'-".contains(&letter));
    let mut text = text.to_owned();
    if let Some(first) = text.get_mut(..1).filter(|_| is_ordinary) {
        first.make_ascii_uppercase();
    }
    text
}

/// A series of the things of which there are any.
pub fn tally(counts: &[(usize, &str)]) -> Option<String> {
    let present = counts.iter().filter(|(count, _)| *count > 0);
    let parts: Vec<String> = present.map(|(count, noun)| counted(*count, noun)).collect();
    (!parts.is_empty()).then(|| series(&parts))
}

/// At most `longest` characters, which end with a whole word if there is more than one.
pub fn shortened(text: &str, longest: usize) -> String {
    let Some((limit, _)) = text.char_indices().nth(longest) else { return text.to_owned() };
    let start = &text[..limit];
    format!("{}…", start.rsplit_once(' ').map_or(start, |(words, _)| words))
}

/// The same for a word's singular and its plural: `proxy` and `proxies`.
pub fn without_number(name: &str) -> &str {
    name.trim_end_matches(['s', 'e', 'i', 'y'])
}

/// The same for the spellings of one name in a schema and in Python: `dbName` and `db_name`.
pub fn without_case(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// `text` with each range replaced. The ranges do not overlap.
pub fn edited(text: &str, mut edits: Vec<(Range<usize>, String)>) -> String {
    edits.sort_by_key(|(range, _)| Reverse(range.start));
    let mut text = text.to_owned();
    for (range, part) in edits {
        text.replace_range(range, &part);
    }
    text
}
