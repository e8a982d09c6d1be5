//! Whether a version announces its changes, and which version would.

use super::{Entry, Release};
use crate::change::{Category, Fact, Kind};
use crate::settings::Check;
use crate::version::{Bump, Version};

/// The step that a fact asks for.
pub(super) fn bump_of(fact: &Fact) -> Bump {
    let is_floor = fact.kind == Kind::PythonFloorRaised && fact.category == Category::Changed;
    if is_floor { Bump::Minor } else { fact.category.bump() }
}

/// Whether the settings leave the gate to judge a fact.
pub(super) fn counts(fact: &Fact, check: &Check) -> bool {
    fact.breaks.is_none_or(|breaks| check.breaks.contains(&breaks)) && fact.accepted.is_none()
}

/// The step that the gate wants for a fact. A break that does not count wants none of its own.
pub(super) fn demand_of(fact: &Fact, check: &Check) -> Bump {
    if counts(fact, check) { bump_of(fact) } else { Bump::Patch }
}

/// The changes that the release's version does not announce. An entry that is among them speaks for
/// its twins and consequences.
pub fn findings<'r>(release: &'r Release, check: &Check) -> Vec<&'r Entry> {
    let is_unannounced = |bump: Bump| match (&release.heading.previous, &release.heading.version) {
        (Some(previous), Some(version)) => {
            (bump == Bump::Major || check.strict && bump == Bump::Minor)
                && previous.step_to(version) < previous.step_for(bump)
        }
        _ => bump == Bump::Major,
    };
    let mut found = Vec::new();
    let mut pending: Vec<&Entry> = release.entries.iter().rev().collect();
    while let Some(entry) = pending.pop() {
        pending.extend(entry.peers.iter().rev());
        if is_unannounced(demand_of(entry, check)) {
            found.push(entry);
        } else {
            pending.extend(entry.twins.iter().chain(&entry.consequences).rev());
        }
    }
    found
}

/// The next version, raised as far as the gate wants. `None` if the previous version is unknown.
pub fn next_version(release: &Release) -> Option<String> {
    let bump = release.demand;
    let mut next = release.heading.previous.as_ref()?.bumped(bump);
    // Another branch may have released that version.
    for taken in release.heading.taken.iter().filter(|_| bump != Bump::None) {
        if Version::parse(&next).as_ref() == Some(taken) {
            next = taken.bumped(bump);
        }
    }
    Some(next)
}
