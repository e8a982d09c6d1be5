//! Follows reverts, in the forms that git, GitHub, GitLab and Conventional Commits give them.

use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use super::caseless;
use super::log::Commit;
use crate::snapshot::git::Repository;

const ID: &str = "[0-9a-f]{7,64}";

static IDS: LazyLock<Regex> = LazyLock::new(|| caseless(&format!(r"\b{ID}\b")));
/// "This partially reverts" leaves the commit in force, and does not match.
static BY_IDS: LazyLock<Regex> = LazyLock::new(|| {
    caseless(&format!(
        r"(?m)(?:\bthis\s+|^)reverts?\s+(?:commits?:?\s+)?((?:{ID}\b[,\s]*(?:and\s+)?)+)"
    ))
});
static REFERENCES: LazyLock<Regex> =
    LazyLock::new(|| caseless(&format!(r"(?m)^refs?:((?:[ ,]*{ID})+)")));
static BY_REQUEST: LazyLock<Regex> = LazyLock::new(|| {
    caseless(r"(?m)(?:\bthis |^)reverts (?:merge request |pull request |[\w./-]*)[#!]([0-9]+)")
});

/// For each of `commits`, oldest first, whether it neither undoes one of them nor is undone.
pub(super) fn in_force(repository: &Repository, commits: &mut [Commit]) -> Result<Vec<bool>> {
    let mut is_undone = vec![false; commits.len()];
    // Newest first, because a revert that was itself reverted undoes nothing.
    for index in (0..commits.len()).rev() {
        if is_undone[index] || !may_revert(&commits[index].message) {
            continue;
        }
        let targets = targets(&commits[index], &commits[..index]);
        is_undone[index] = !targets.is_empty();
        for target in &targets {
            let merged = brought_by(repository, &commits[*target])?;
            for (earlier, commit) in commits[..index].iter().enumerate() {
                is_undone[earlier] |= earlier == *target || merged.contains(&commit.id);
            }
        }
        // What is applied again comes from before the range, unless its first commit is here too.
        let is_here = |subject: &str| {
            commits[..index].iter().any(|commit| without_request(commit.subject()) == subject)
        };
        if let Some(subject) =
            reapplied(commits[index].subject()).filter(|subject| !is_here(subject))
            && targets.is_empty()
        {
            commits[index].message = String::from(subject);
        }
    }
    Ok(is_undone.into_iter().map(|is_undone| !is_undone).collect())
}

fn may_revert(message: &str) -> bool {
    ["evert", "EVERT", "Reapply"].iter().any(|word| message.contains(word))
}

/// The indexes of the `earlier` commits that `commit` reverts.
fn targets(commit: &Commit, earlier: &[Commit]) -> Vec<usize> {
    let (message, subject) = (commit.message.as_str(), commit.subject());
    let undone_subjects = undone_subjects(subject);
    let references = REFERENCES.captures_iter(message).filter(|_| !undone_subjects.is_empty());
    let lists: Vec<_> =
        BY_IDS.captures_iter(message).chain(references).filter_map(|found| found.get(1)).collect();
    let ids = lists.iter().flat_map(|list| IDS.find_iter(list.as_str()));
    let by_id =
        ids.filter_map(|id| earlier.iter().position(|commit| commit.id.starts_with(id.as_str())));
    let by_request = BY_REQUEST.captures_iter(message).filter_map(|found| {
        earlier.iter().rposition(|commit| {
            commit.request().is_some_and(|request| request.number.to_string() == found[1])
        })
    });
    let found: Vec<usize> = by_id.chain(by_request).collect();
    if !found.is_empty() || undone_subjects.is_empty() {
        return found;
    }
    // A rebase changes the id that a revert names, but not the subject.
    let is_named = |commit: &Commit| {
        undone_subjects.iter().any(|undone| undone == without_request(commit.subject()))
    };
    Vec::from_iter(earlier.iter().rposition(is_named))
}

/// A squash merge ends the subject with the number of its pull request.
fn without_request(subject: &str) -> &str {
    let split = subject.strip_suffix(')').and_then(|subject| subject.rsplit_once(" (#"));
    split.filter(|(_, number)| number.parse::<u32>().is_ok()).map_or(subject, |(rest, _)| rest)
}

/// The subject in `Revert "..."` or `revert: ...`.
fn reverted(subject: &str) -> Option<&str> {
    let (word, rest) = without_request(subject).split_once(' ')?;
    let is_revert = word.split(['(', '!', ':']).next()?.eq_ignore_ascii_case("revert");
    is_revert.then(|| unquoted(rest))
}

fn unquoted(text: &str) -> &str {
    let inner = text.strip_prefix('"').and_then(|text| text.strip_suffix('"'));
    without_request(inner.unwrap_or(text))
}

/// The subject in `Reapply "..."`, or in a revert of a revert.
fn reapplied(subject: &str) -> Option<&str> {
    let by_word = without_request(subject).strip_prefix("Reapply ").map(unquoted);
    by_word.or_else(|| reverted(reverted(subject)?))
}

/// The subjects that the commit which this one reverts may have.
fn undone_subjects(subject: &str) -> Vec<String> {
    let by_reapplying = reapplied(subject).map(|inner| format!("Revert \"{inner}\""));
    reverted(subject).map(str::to_owned).into_iter().chain(by_reapplying).collect()
}

/// The ids of the commits that a merge brought in.
fn brought_by(repository: &Repository, commit: &Commit) -> Result<Vec<String>> {
    let range = format!("{0}^1..{0}", commit.id);
    if commit.parents.len() < 2 {
        return Ok(Vec::new());
    }
    Ok(repository.run(&["rev-list", &range])?.lines().map(str::to_owned).collect())
}
