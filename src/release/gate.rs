//! Whether a version announces its changes, and which version would.

use jiff::civil::Date;

use super::calendar::{self, Calendar};
use super::{Entry, Heading, Release};
use crate::change::{Breaks, Category, Fact, Kind, Payload, Status};
use crate::settings::{Accepted, Check, Settings, Versioning};
use crate::version::{Bump, Version};

/// The rules that the settings give the gate.
#[derive(Clone, Copy)]
pub struct Gate<'s> {
    check: &'s Check,
    versioning: Versioning,
}

impl<'s> Gate<'s> {
    pub fn new(settings: &'s Settings) -> Self {
        Self { check: &settings.check, versioning: settings.versioning }
    }

    /// The step that a fact asks for.
    pub(super) fn bump_of(self, fact: &Fact) -> Bump {
        let is_in_place = fact.is_in_own_category();
        // Words alone raise the version only where their author chose them to.
        let is_guess = matches!(fact.payload, Payload::Commit { is_declared: false, .. })
            || fact.kind == Kind::AdditionNoted;
        match fact.category {
            Category::Breaking if self.is_warning(fact) => Bump::Minor,
            Category::Breaking if fact.was_foretold && self.versioning != Versioning::Semver => {
                Bump::Minor
            }
            Category::Added | Category::Deprecated if is_guess && is_in_place => Bump::Patch,
            Category::Changed if fact.kind == Kind::PythonFloorRaised => Bump::Minor,
            category => category.bump(),
        }
    }

    /// A break that only a type checker sees passes, unless the settings say otherwise.
    fn is_warning(self, fact: &Fact) -> bool {
        fact.breaks == Some(Breaks::Typing) && !self.check.breaks.contains(&Breaks::Typing)
    }

    /// Whether the settings leave the gate to judge a fact.
    pub(super) fn counts(self, fact: &Fact) -> bool {
        let is_watched = fact.breaks.is_none_or(|breaks| self.check.breaks.contains(&breaks));
        (is_watched || self.is_warning(fact)) && fact.accepted.is_none()
    }

    /// The step that the gate wants for a fact. A break that does not count wants none of its own.
    pub(super) fn demand_of(self, fact: &Fact) -> Bump {
        if self.counts(fact) { self.bump_of(fact) } else { Bump::Patch }
    }

    fn is_announced(self, heading: &Heading, demand: Bump) -> bool {
        let (Some(previous), Some(version)) = (&heading.previous, &heading.version) else {
            return demand < Bump::Major;
        };
        if self.versioning == Versioning::Calver {
            // A date promises nothing, however far it moves.
            return demand < Bump::Major
                && !Calendar::of(previous, &heading.tags).is_patch(previous, version);
        }
        previous.step_to(version) >= previous.step_for(demand)
    }

    /// The changes that the release's version does not announce.
    pub fn findings(self, release: &Release) -> Vec<&Entry> {
        outermost(release, |entry| {
            let demand = self.demand_of(entry);
            let is_judged =
                if entry.is_breaking() { !self.is_warning(entry) } else { self.check.strict };
            is_judged && demand >= Bump::Minor && !self.is_announced(&release.heading, demand)
        })
    }

    /// Whether a use of a change fails the gate, whatever the versions say.
    pub fn fails_on(self, fact: &Fact, status: Status) -> bool {
        let breaks = match status {
            Status::Certain => fact.breaks,
            Status::Typing => fact.breaks.map(|_| Breaks::Typing),
            Status::Possible | Status::Guarded => return false,
        };
        let is_deprecated =
            self.check.strict && fact.category == Category::Deprecated && status == Status::Certain;
        is_deprecated
            || fact.accepted.is_none()
                && breaks.is_some_and(|breaks| self.check.breaks.contains(&breaks))
    }

    /// The typing breaks that pass, although no major step announces them.
    pub fn warnings(self, release: &Release) -> Vec<&Entry> {
        let is_announced = self.is_announced(&release.heading, Bump::Major);
        outermost(release, |entry| {
            !is_announced && self.is_warning(entry) && entry.accepted.is_none()
        })
    }

    /// The breaks that pass only because users were warned of them.
    pub fn excused(self, release: &Release) -> Vec<&Entry> {
        let needs_excuse = self.versioning != Versioning::Semver
            && !self.is_announced(&release.heading, Bump::Major);
        outermost(release, |entry| {
            needs_excuse && entry.is_runtime_break() && entry.was_foretold && self.counts(entry)
        })
    }

    /// The paths under `check.accept` that match no break.
    pub fn unmatched_paths(self, release: &Release) -> Vec<&'s str> {
        let is_unmatched = |rule: &&Accepted| {
            outermost(release, |entry| entry.accepted.as_ref() == Some(&rule.reason)).is_empty()
        };
        self.check.accept.iter().filter(is_unmatched).map(|rule| rule.path.as_str()).collect()
    }

    /// Another way of versioning under which the release would pass.
    pub fn alternative(self, release: &Release) -> Option<Versioning> {
        let heading = &release.heading;
        let is_dated = heading
            .previous
            .as_ref()
            .is_some_and(|previous| calendar::looks_like_date(previous, &heading.tags));
        let versioning = if is_dated { Versioning::Calver } else { Versioning::Deprecation };
        let passes = || Self { versioning, ..self }.findings(release).is_empty();
        (self.versioning == Versioning::Semver && passes()).then_some(versioning)
    }

    /// The next version, raised as far as the gate wants. `None` if the previous version is unknown.
    pub fn next_version(self, release: &Release, today: Date) -> Option<String> {
        let (bump, heading) = (release.demand, &release.heading);
        let previous = heading.previous.as_ref()?;
        let after = |version: &Version| match self.versioning {
            Versioning::Calver => Calendar::of(previous, &heading.tags).next(version, bump, today),
            _ => version.bumped(bump),
        };
        let mut next = after(previous);
        // Another branch may have released that version.
        for taken in heading.taken.iter().filter(|_| bump != Bump::None) {
            if Version::parse(&next).as_ref() == Some(taken) {
                next = after(taken);
            }
        }
        Some(next)
    }
}

/// The entries that are `wanted`. Each speaks for its twins and its consequences.
fn outermost(release: &Release, wanted: impl Fn(&Entry) -> bool) -> Vec<&Entry> {
    let mut found = Vec::new();
    let mut pending: Vec<&Entry> = release.entries.iter().rev().collect();
    while let Some(entry) = pending.pop() {
        pending.extend(entry.peers.iter().rev());
        if wanted(entry) {
            found.push(entry);
        } else {
            pending.extend(entry.twins.iter().chain(&entry.consequences).rev());
        }
    }
    found
}
