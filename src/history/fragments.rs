//! Reads a news fragment of towncrier, scriv or reno.

use serde_yaml::Value;

use super::{Intent, News, items};
use crate::snapshot::is_fragment_folder;
use crate::snapshot::paths::{file_name, parent};
use crate::text::one_line;

/// The form of the time that starts the name of a scriv fragment.
const STAMP: &str = "20240105_101500";

pub(super) struct Fragment {
    /// The issue or pull request that its name gives.
    pub number: Option<u64>,
    pub news: Vec<News>,
}

/// `None` for a file that is no fragment.
pub(super) fn read(path: &str, text: &str) -> Option<Fragment> {
    let name = file_name(path);
    let is_in_folder = is_fragment_folder(parent(path));
    if name.ends_with(".yaml") || name.ends_with(".yml") {
        return is_in_folder.then(|| reno(text)).flatten();
    }
    let stem = [".md", ".rst", ".txt"].iter().find_map(|suffix| name.strip_suffix(suffix));
    let is_form = ["template", "readme"].iter().any(|word| {
        name.to_lowercase().contains(word) && stem.is_none_or(|stem| !stem.contains('.'))
    });
    if name.starts_with(['.', '_']) || is_form {
        return None;
    }
    let is_stamped = name.len() > STAMP.len()
        && name.bytes().take(STAMP.len()).all(|byte| byte.is_ascii_digit() || byte == b'_');
    let is_in_scriv_folder =
        stem.is_some_and(|stem| !stem.contains('.')) && parent(path).ends_with("changelog.d");
    if is_stamped || is_in_scriv_folder {
        let news =
            items::of(text, true).into_iter().map(|item| News::fragment(item.intent, &item.text));
        return Some(Fragment { number: None, news: news.collect() });
    }
    towncrier(stem.unwrap_or(name), text, is_in_folder)
}

/// `12.bugfix`, `12.bugfix.1` or `+words.feature`.
fn towncrier(stem: &str, text: &str, is_in_folder: bool) -> Option<Fragment> {
    let mut parts = stem.split('.');
    let number = parts.next()?.parse().ok();
    let label = parts.rfind(|part| {
        !part.is_empty()
            && part.bytes().all(|byte| byte.is_ascii_alphabetic() || b"-_".contains(&byte))
    })?;
    let intent = Intent::of_label(label);
    // A project may define types of its own.
    if intent.is_none() && !(is_in_folder && (number.is_some() || stem.starts_with('+'))) {
        return None;
    }
    let news =
        Some(News::fragment(intent, first_paragraph(text))).filter(|news| !news.text.is_empty());
    Some(Fragment { number, news: Vec::from_iter(news) })
}

fn reno(text: &str) -> Option<Fragment> {
    let Value::Mapping(sections) = serde_yaml::from_str(text).ok()? else { return None };
    let mut news = Vec::new();
    for (section, notes) in &sections {
        let Some(intent) = section.as_str().and_then(Intent::of_label) else { continue };
        // Reno's upgrade notes are advice, and most tell of no break.
        let intent = if intent == Intent::Removal { Intent::Change } else { intent };
        let notes = notes.as_sequence().map_or(std::slice::from_ref(notes), Vec::as_slice);
        news.extend(
            notes
                .iter()
                .filter_map(Value::as_str)
                .map(|note| News::fragment(Some(intent), first_paragraph(note))),
        );
    }
    Some(Fragment { number: None, news })
}

/// What follows it is as a rule an example, which one line cannot hold.
fn first_paragraph(text: &str) -> &str {
    let text = text.trim();
    let end = ["\n\n", "\r\n\r\n"].iter().filter_map(|gap| text.find(gap)).min();
    text[..end.unwrap_or(text.len())].trim_start_matches(['-', '*']).trim_end_matches(':')
}

impl News {
    fn fragment(intent: Option<Intent>, text: &str) -> Self {
        Self::new(intent, &one_line(text), true)
    }
}
