//! What an API cannot show: conventional `fix`, `perf` and breaking commits.

use crate::change::summary::one_line;
use crate::change::{ApiPath, Fact, Kind, Noun, Payload};

pub struct Commit {
    pub id: String,
    pub message: String,
    pub url: Option<String>,
}

impl Commit {
    pub(super) fn fact(&self) -> Option<Fact> {
        let (header, body) = self.message.split_once('\n').unwrap_or((&self.message, ""));
        let header = Header::parse(header);
        let footers = breaking_footers(body);
        let kind = match header.kind.to_ascii_lowercase().as_str() {
            _ if header.is_breaking || !footers.is_empty() => Kind::BreakAnnounced,
            "fix" => Kind::BugFixed,
            "perf" => Kind::PerformanceImproved,
            _ => return None,
        };
        let mut fact = Fact::new(kind, Noun::Commit, ApiPath::label(self.id.get(..7)?));
        let sentences =
            footers.iter().filter(|text| !text.is_empty()).map(|text| text.trim_end_matches('.'));
        fact.advice =
            Some(sentences.collect::<Vec<_>>().join(". ")).filter(|text| !text.is_empty());
        let scope =
            if header.scope.is_empty() { String::new() } else { format!("{}: ", header.scope) };
        fact.description = Some(one_line(&format!("{scope}{}", header.subject)));
        Some(fact.with(Payload::Commit { url: self.url.clone() }))
    }
}

/// `kind(scope)!: subject`, or only a subject.
#[derive(Default)]
struct Header<'m> {
    kind: &'m str,
    scope: &'m str,
    is_breaking: bool,
    subject: &'m str,
}

impl<'m> Header<'m> {
    fn parse(line: &'m str) -> Self {
        let conventional = line.split_once(": ").and_then(|(label, subject)| {
            let (label, is_breaking) =
                label.strip_suffix('!').map_or((label, false), |label| (label, true));
            let (kind, scope) = label
                .strip_suffix(')')
                .and_then(|label| label.split_once('('))
                .unwrap_or((label, ""));
            let is_word = !kind.is_empty() && kind.bytes().all(|byte| byte.is_ascii_alphabetic());
            is_word.then_some(Self { kind, scope, is_breaking, subject })
        });
        conventional.unwrap_or(Self { subject: line, ..Self::default() })
    }
}

/// The first paragraph of each `BREAKING CHANGE` footer, which ends at the next footer.
fn breaking_footers(body: &str) -> Vec<String> {
    let lines: Vec<&str> = body.lines().collect();
    let footers = lines.iter().enumerate().filter_map(|(index, line)| {
        let first = ["BREAKING CHANGE:", "BREAKING-CHANGE:"]
            .iter()
            .find_map(|token| line.strip_prefix(token))?;
        let rest = lines[index + 1..].iter().copied().take_while(|line| !starts_footer(line));
        let text = [first].into_iter().chain(rest).skip_while(|line| line.trim().is_empty());
        Some(one_line(
            &text.take_while(|line| !line.trim().is_empty()).collect::<Vec<_>>().join(" "),
        ))
    });
    footers.collect()
}

/// `Token: text` or `Token #12`.
fn starts_footer(line: &str) -> bool {
    let line = line.strip_prefix("BREAKING ").unwrap_or(line);
    let rest =
        line.trim_start_matches(|letter: char| letter.is_ascii_alphanumeric() || letter == '-');
    rest.len() < line.len() && (rest == ":" || rest.starts_with(": ") || rest.starts_with(" #"))
}
