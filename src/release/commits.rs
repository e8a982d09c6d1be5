//! What an API cannot show: conventional `fix`, `perf` and breaking commits.

use crate::diff::{Change, Kind, one_line};

pub struct Commit {
    pub id: String,
    pub message: String,
    pub url: Option<String>,
}

impl Commit {
    pub(super) fn change(&self) -> Option<Change> {
        let (header, body) = self.message.split_once('\n').unwrap_or((&self.message, ""));
        let (label, subject) = header.split_once(": ")?;
        let (label, is_marked) =
            label.strip_suffix('!').map_or((label, false), |label| (label, true));
        let (sort, scope) =
            label.strip_suffix(')').and_then(|label| label.split_once('(')).unwrap_or((label, ""));
        if sort.is_empty() || !sort.bytes().all(|byte| byte.is_ascii_alphabetic()) {
            return None;
        }
        let body = format!("\n{body}");
        let footer = ["\nBREAKING CHANGE: ", "\nBREAKING-CHANGE: "]
            .iter()
            .find_map(|mark| body.split_once(mark));
        let kind = match sort.to_ascii_lowercase().as_str() {
            _ if is_marked || footer.is_some() => Kind::BreakAnnounced,
            "fix" => Kind::BugFixed,
            "perf" => Kind::PerformanceImproved,
            _ => return None,
        };
        let mut change = Change::new(kind, "commit", self.id.get(..7)?)
            .advised(footer.and_then(|(_, text)| text.split("\n\n").next()));
        let scope = if scope.is_empty() { String::new() } else { format!("{scope}: ") };
        change.details.description = Some(one_line(&format!("{scope}{subject}")));
        change.details.url.clone_from(&self.url);
        Some(change)
    }
}
