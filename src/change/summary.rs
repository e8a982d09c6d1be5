//! Shortens descriptions to what fits in a line of notes.

const MAX_CHARS: usize = 220;
/// Generators open descriptions with these, and they say nothing of the thing itself.
const LABELS: &[&str] = &[
    "(Output)",
    "(Updatable)",
    "(Optional)",
    "(Required)",
    "(Computed)",
    "(Optional, Beta)",
    "Optional.",
    "Required.",
    "Output only.",
    "Input only.",
    "Immutable.",
    "Identifier.",
    "[Output Only]",
    "(Beta)",
];
/// How the types in labels such as "(Block List, Max: 1)" start.
const TYPE_LABELS: &[&str] =
    &["Attributes", "Block", "Boolean", "Int", "List", "Map", "Number", "Set", "String"];
const ABBREVIATIONS: &[&str] =
    &["e.g", "i.e", "etc", "vs", "eg", "ie", "cf", "approx", "incl", "ex"];

pub fn one_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for word in text.split_ascii_whitespace() {
        line.push_str(if line.is_empty() { "" } else { " " });
        line.push_str(word);
    }
    line
}

/// The words of a name or a path: `Account`, `Create` and `id` of `AccountCreate.id`.
pub fn words(name: &str) -> impl Iterator<Item = &str> {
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

/// A deprecation message, without an opening that only says "`x` is deprecated".
pub fn advice(message: &str) -> Option<String> {
    let message = one_line(message);
    let (first, rest) = message.split_once(". ").unwrap_or((&message, ""));
    let says_nothing =
        first.trim_end_matches('.').ends_with("deprecated") && first.split(' ').count() <= 5;
    Some(if says_nothing { rest } else { &message })
        .filter(|advice| !advice.is_empty())
        .map(str::to_owned)
}

fn without_label(text: &str) -> Option<&str> {
    let without_type = || {
        let (label, rest) = text.strip_prefix('(')?.split_once(')')?;
        TYPE_LABELS.contains(&label.split([' ', ',']).next()?).then_some(rest)
    };
    LABELS.iter().find_map(|label| text.strip_prefix(label)).or_else(without_type)
}

/// The way to migrate in the message of a deprecation that has come true.
pub fn way_out(advice: &str) -> Option<&str> {
    let (first, rest) = advice.split_once(". ").unwrap_or((advice, ""));
    let tells_way = ["use ", "Use ", "instead", "favor", "favour", "replace", "import"]
        .iter()
        .any(|word| first.contains(word));
    let only_foretells = first.contains("be removed") && !tells_way;
    Some(if only_foretells { rest } else { advice }).filter(|way| !way.is_empty())
}

fn without_lint_marks(text: &str) -> String {
    let lines = text
        .lines()
        .map(|line| line.split_once("# noqa").map_or(line, |(words, _)| words).trim_end());
    lines.collect::<Vec<_>>().join("\n")
}

/// The first sentence of a description, past any labels, notes and headings.
pub fn first(doc: &str) -> Option<String> {
    let doc = without_lint_marks(&crate::python::Docstring::parse(doc).prose);
    let is_text = |paragraph: &&str| {
        !paragraph.trim_start().starts_with(['>', '#', '<', '|', '!', '~', '{'])
            && !paragraph.starts_with("..")
    };
    // A bare word, or one in capitals, is only the thing's own name again.
    let says_something = |paragraph: &&str| {
        let word = paragraph.strip_suffix('.').filter(|word| !word.contains(char::is_lowercase));
        !word.unwrap_or(paragraph).chars().all(crate::python::is_word)
    };
    let paragraph = doc.split("\n\n").filter(is_text).map(str::trim).find(says_something)?;
    let lines = paragraph.lines().enumerate();
    let lines = lines.take_while(|(index, line)| {
        *index == 0 || !line.starts_with("* ") && !line.starts_with("- ")
    });
    let paragraph = one_line(&lines.map(|(_, line)| line).collect::<Vec<_>>().join(" "));
    let mut text = paragraph.trim_start_matches([',', '-', ':', ' ']);
    while let Some(rest) = without_label(text) {
        text = rest.trim_start_matches([',', '-', ':', ' ']);
    }
    let ends_sentence = |(at, _): &(usize, &str)| {
        let word = text[..*at].rsplit([' ', '(']).next().unwrap_or_default();
        !ABBREVIATIONS.contains(&word) && text[..*at].matches('`').count().is_multiple_of(2)
    };
    let sentence =
        text.match_indices(". ").take(20).find(ends_sentence).map_or(text, |(at, _)| &text[..=at]);
    let sentence = match sentence.char_indices().nth(MAX_CHARS) {
        Some((limit, _)) => {
            format!(
                "{}…",
                sentence[..limit].rsplit_once(' ').map_or(&sentence[..limit], |(kept, _)| kept)
            )
        }
        None => sentence.to_owned(),
    };
    let is_filler = sentence.starts_with("Structure is documented below")
        || sentence.starts_with("Create a ") && sentence.contains("given unique name");
    (sentence.contains(char::is_alphabetic) && !is_filler).then_some(sentence)
}

#[test]
fn advice_skips_an_empty_opening() {
    assert_eq!(advice("vpc is deprecated. Use domain.").unwrap(), "Use domain.");
    assert_eq!(advice("This attribute is deprecated."), None);
}

#[test]
fn the_first_sentence_skips_labels_and_abbreviations() {
    assert_eq!(first("(Output)\nThe zone, e.g. `a. b`. More.").unwrap(), "The zone, e.g. `a. b`.");
    assert_eq!(
        first("> **Note** Beta.\n\nMakes disks\nquickly.\n\nMore.").unwrap(),
        "Makes disks quickly."
    );
    assert_eq!(first("## Example Usage\n\nText."), None);
}
