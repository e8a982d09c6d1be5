//! Files each merged piece of work under the strongest thing that it did, in the best words there are.

use super::excuses;
use super::ranking::is_listed;
use crate::change::{ApiPath, Category, Fact, Kind, Noun, Payload, Trait};
use crate::history::{Effect, Intent, News, Request, Unit};
use crate::text::capped_series;

const SHORT_ID: usize = 7;

/// A pull request or a lone commit, as the notes cite it.
pub struct Commit {
    /// Empty for a fragment that is not committed yet.
    pub id: String,
    pub title: String,
    pub request: Option<Request>,
    pub author: String,
    /// The section and the words of the line that speaks for its facts.
    pub headline: Option<(Category, String)>,
    /// What people wrote of it for users, in fragments or the changelog.
    pub news: Vec<String>,
    /// Its pull request and its issues.
    pub(super) numbers: Vec<u64>,

    website: Option<String>,
}

impl Commit {
    pub fn short_id(&self) -> &str {
        self.id.get(..SHORT_ID).unwrap_or_default()
    }

    pub fn commit_url(&self) -> Option<String> {
        self.website
            .as_ref()
            .filter(|_| !self.id.is_empty())
            .map(|website| format!("{website}/commit/{}", self.id))
    }

    /// That of the pull request, or else of the commit.
    pub fn url(&self) -> Option<String> {
        let website = self.website.as_ref()?;
        // A project that moved has the numbers of its old home in its history.
        match self.request.filter(|request| request.is_gitlab == website.ends_with("/-")) {
            Some(Request { number, is_gitlab: true }) => {
                Some(format!("{website}/merge_requests/{number}"))
            }
            Some(Request { number, is_gitlab: false }) => Some(format!("{website}/pull/{number}")),
            None => self.commit_url(),
        }
    }
}

/// The commits in the order of `units`, and a fact for each line that no API fact stands behind.
pub(super) fn classify(
    units: &[Unit],
    facts: &[Fact],
    website: Option<&str>,
) -> (Vec<Commit>, Vec<Fact>) {
    let mut caused: Vec<Vec<&Fact>> = vec![Vec::new(); units.len()];
    for fact in facts.iter().filter(|fact| is_listed(fact) && fact.link.is_none()) {
        if let Some(unit) = fact.unit {
            caused[unit].push(fact);
        }
    }
    let (mut commits, mut own_facts) = (Vec::new(), Vec::new());
    for (index, (unit, caused)) in units.iter().zip(&caused).enumerate() {
        let (lines, has_headline) = lines(unit, caused);
        let commit = Commit {
            id: unit.id.clone(),
            title: unit.title.words.clone(),
            request: unit.request,
            author: unit.author.clone(),
            headline: lines
                .first()
                .filter(|_| has_headline)
                .map(|line| (line.category, line.words.clone())),
            news: unit.news.iter().map(|news| news.text.clone()).collect(),
            numbers: unit
                .issues
                .iter()
                .copied()
                .chain(unit.request.map(|request| request.number))
                .collect(),

            website: website.map(str::to_owned),
        };
        own_facts.extend(lines.into_iter().filter_map(|line| line.into_fact(unit, &commit, index)));
        commits.push(commit);
    }
    (commits, own_facts)
}

/// Whether the unit is a `feat:` of which something is left.
pub(super) fn asks_for_minor_step(unit: &Unit) -> bool {
    unit.is_declared && unit.intent == Intent::Feature && unit.has_behaviour()
}

/// A line of the notes in people's words.
struct Line {
    intent: Intent,
    category: Category,
    words: String,
    /// `None` where API facts stand behind the line.
    kind: Option<Kind>,
    /// Its author chose the kind, so it may raise the version.
    is_declared: bool,
}

impl Line {
    fn of(intent: Intent, words: &str, is_declared: bool) -> Self {
        let kind = match intent {
            Intent::Security => Kind::SecurityFixed,
            Intent::Deprecation => Kind::DeprecationAnnounced,
            Intent::Feature => Kind::FeatureAdded,
            Intent::Fix => Kind::BugFixed,
            Intent::Speed if is_declared => Kind::PerformanceImproved,
            // Only the code, or a conventional mark, makes a break that the gate stops.
            Intent::Speed | Intent::Removal | Intent::Change | Intent::Unclear => {
                Kind::BehaviourChanged
            }
            Intent::Housekeeping => Kind::CodeTidied,
        };
        Self {
            intent,
            category: kind.row().category,
            words: words.to_owned(),
            kind: Some(kind),
            is_declared,
        }
    }

    fn into_fact(self, unit: &Unit, commit: &Commit, index: usize) -> Option<Fact> {
        let kind = self.kind?;
        let label = if commit.id.is_empty() { "news" } else { commit.short_id() };
        Some(Fact {
            description: Some(self.words),
            advice: unit
                .announced_break
                .clone()
                .filter(|footer| kind == Kind::BreakAnnounced && !footer.is_empty()),
            unit: Some(index),
            payload: Payload::Commit {
                is_declared: self.is_declared,
                subject: unit.subject().to_owned(),
            },
            ..Fact::new(kind, Noun::Commit, ApiPath::label(label))
        })
    }
}

/// The unit's lines, and whether the first speaks for the facts that it `caused`.
fn lines(unit: &Unit, caused: &[&Fact]) -> (Vec<Line>, bool) {
    let is_strong = |fact: &&&Fact| fact.category <= Category::Added && !fact.is_typing_break();
    let is_announced = unit.announced_break.is_some()
        && !matches!(unit.effect, Effect::Elsewhere | Effect::Undone);
    let strongest = caused
        .iter()
        .filter(is_strong)
        .map(|fact| fact.category)
        .chain(is_announced.then_some(Category::Breaking))
        .min();
    let news = unit.news.iter().filter(|_| unit.effect != Effect::Undone);
    let mut lines: Vec<Line> = news.filter_map(|news| from_news(unit, news)).collect();
    let Some(strongest) = strongest else {
        if lines.is_empty() {
            lines.extend(from_title(unit, caused, false));
        }
        return (lines, true);
    };
    let fits = |line: &Line| {
        let names_fact =
            |fact: &&Fact| fact.category == strongest && excuses::names(&line.words, fact);
        line.category == strongest
            || line.intent == Intent::Removal && strongest == Category::Breaking
            || caused.iter().any(names_fact)
    };
    // Of several lines, one that is about something else must not lead a break.
    match lines.iter().position(fits).or((lines.len() == 1).then_some(0)) {
        Some(best) => lines[..=best].rotate_right(1),
        None => match from_title(unit, caused, true) {
            Some(title) => lines.insert(0, title),
            None => return (lines, false),
        },
    }
    let first = &mut lines[0];
    if is_announced {
        (first.category, first.kind) = (strongest, Some(Kind::BreakAnnounced));
    } else if first.category != Category::Security {
        // Nobody may miss a security fix because it also brought a parameter.
        (first.category, first.kind) = (strongest, None);
    }
    (lines, true)
}

fn from_news(unit: &Unit, news: &News) -> Option<Line> {
    let by_title = if unit.intent == Intent::Housekeeping { Intent::Change } else { unit.intent };
    let intent = match news.intent {
        _ if unit.intent == Intent::Security && unit.news.len() == 1 => Intent::Security,
        Some(Intent::Housekeeping) => return None,
        None if !unit.has_behaviour() && !news.is_fragment => return None,
        stated => stated.unwrap_or(by_title),
    };
    Some(Line::of(intent, &news.text, news.is_fragment && news.intent.is_some()))
}

/// `None` where there is nothing to tell, or the facts tell it better.
fn from_title(unit: &Unit, caused: &[&Fact], has_strong_fact: bool) -> Option<Line> {
    let is_note = |fact: &&&Fact| fact.kind.is(Trait::Note);
    let mut notes =
        caused.iter().filter(is_note).filter_map(|fact| Some((fact, fact.description.as_ref()?)));
    let note = notes.next().filter(|(_, first)| notes.all(|(_, other)| other == *first));
    let is_about_packaging = caused.iter().any(|fact| !fact.is_about_code());
    let names = match unit.effect {
        Effect::Behaviour => &unit.changed_names[..],
        _ if has_strong_fact || is_about_packaging => &[],
        _ => return None,
    };
    let line = |intent, words: &str| Some(Line::of(intent, words, unit.is_declared));
    let (title, is_tidying) = (&unit.title, unit.intent == Intent::Housekeeping);
    if let Some((fact, text)) = note {
        let words = format!("`{}`: {}", fact.path, text.trim_end_matches('.'));
        return line(if is_tidying { Intent::Change } else { unit.intent }, &words);
    }
    let must_be_told = unit.intent == Intent::Security || unit.announced_break.is_some();
    if (is_tidying || title.is_vague()) && !caused.is_empty() && !must_be_told {
        return None;
    }
    if !title.is_vague() || unit.announced_break.is_some() {
        return line(unit.intent, &title.words);
    }
    // A nameless commit is work in progress, but a pull request was meant as a whole.
    let is_deliberate = (unit.request.is_some() || unit.is_declared) && !names.is_empty();
    if must_be_told || is_deliberate {
        line(unit.intent, &by_names(unit.intent, names))
    } else {
        line(Intent::Housekeeping, &title.words)
    }
}

/// Words for a change whose title has none.
fn by_names(intent: Intent, names: &[String]) -> String {
    const MOST_NAMES: usize = 3;
    let shown: Vec<String> = names.iter().map(|name| format!("`{name}`")).collect();
    let place =
        if shown.is_empty() { "the package".to_owned() } else { capped_series(shown, MOST_NAMES) };
    let verb = if matches!(intent, Intent::Fix | Intent::Security) { "Fix" } else { "Update" };
    format!("{verb} {place}")
}
