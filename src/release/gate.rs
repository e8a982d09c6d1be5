//! Whether a version announces its changes, and which version would.

use super::{Release, bump_of};
use crate::diff::Change;
use crate::settings::Check;
use crate::version::{Bump, Version};

/// The reason that the settings give for accepting a break.
pub(super) fn accepted<'c>(change: &Change, check: &'c Check) -> Option<&'c str> {
    // A commit's id does not survive a rebase, so its subject names it too.
    let subject = change.details.description.as_ref().filter(|_| change.noun == "commit");
    let applies = |rule: &&crate::settings::Accepted| {
        rule.kind.is_none_or(|kind| kind == change.kind)
            && change.spellings().chain(subject).any(|path| matches(&rule.path, path))
    };
    check
        .accept
        .iter()
        .filter(|_| change.is_breaking())
        .find(applies)
        .map(|rule| rule.reason.as_str())
}

/// Only `*` is special, because paths are full of brackets.
fn matches(pattern: &str, path: &str) -> bool {
    let escaped =
        pattern.split('*').map(globset::escape).collect::<Vec<_>>().join("*").replace("**", "*");
    pattern == path
        || pattern.contains('*')
            && globset::Glob::new(&escaped).is_ok_and(|glob| glob.compile_matcher().is_match(path))
}

/// Whether the settings leave the gate to judge a change.
pub(super) fn counts(change: &Change, check: &Check) -> bool {
    change.breaks.is_none_or(|breaks| check.breaks.contains(&breaks))
        && change.details.accepted.is_none()
}

/// Each change with the step that it asks for, where a break that does not gate asks for none of its own.
fn demands<'r>(release: &'r Release, check: &'r Check) -> impl Iterator<Item = (&'r Change, Bump)> {
    release
        .changes
        .iter()
        .flat_map(Change::peers)
        .map(|change| (change, if counts(change, check) { bump_of(change) } else { Bump::Patch }))
}

/// The changes that the release's version does not announce.
pub fn findings<'r>(release: &'r Release, check: &'r Check) -> Vec<&'r Change> {
    let heading = &release.heading;
    let is_unannounced = |bump: Bump| match (&heading.previous, &heading.version) {
        (Some(previous), Some(version)) => {
            (bump == Bump::Major || check.strict && bump == Bump::Minor)
                && previous.step_to(version) < previous.step_for(bump)
        }
        _ => bump == Bump::Major,
    };
    demands(release, check)
        .filter(|(_, bump)| is_unannounced(*bump))
        .map(|(change, _)| change)
        .collect()
}

/// The next version, raised as far as the changes that gate ask. `None` if the previous version is unknown.
pub fn next_version(release: &Release, check: &Check) -> Option<String> {
    let bump = demands(release, check).map(|(_, bump)| bump).max().unwrap_or(release.bump);
    let mut next = release.heading.previous.as_ref()?.bumped(bump);
    // Another branch may have released that version.
    for taken in release.heading.taken.iter().filter(|_| bump != Bump::None) {
        if Version::parse(&next).as_ref() == Some(taken) {
            next = taken.bumped(bump);
        }
    }
    Some(next)
}
