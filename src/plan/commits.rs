//! The commits between two revisions that touch the package.

use anyhow::Result;

use super::reverts;
use crate::release::Commit;
use crate::snapshot::Snapshot;
use crate::snapshot::git::Repository;

const LOG: &str =
    "log -z --reverse --topo-order --full-history --no-show-signature --no-follow --encoding=UTF-8";

/// Those after `old` up to `new` that were not reverted, oldest first.
pub(super) fn between(
    repository: &Repository,
    [old, new]: [&str; 2],
    snapshots: [&Snapshot; 2],
    website: Option<&str>,
) -> Result<Vec<Commit>> {
    // Where the history between the two is cut off, its first commit seems to have written everything.
    if repository.shallow && repository.ask(&["merge-base", "--is-ancestor", old, new])?.is_none() {
        return Ok(Vec::new());
    }
    let range = format!("{old}..{new}");
    let paths: Vec<String> = snapshots.into_iter().flat_map(Snapshot::locations).collect();
    let mut arguments: Vec<&str> = LOG.split(' ').chain(["--format=%H %B", &range, "--"]).collect();
    arguments.extend(paths.iter().map(String::as_str));
    let log = repository.run(&arguments)?;
    let records = log.split_terminator('\0').filter_map(|record| record.split_once(' '));
    let commits = records.map(|(id, message)| Commit {
        id: id.to_owned(),
        message: message.replace('\r', ""),
        url: website.map(|website| format!("{website}/commit/{id}")),
    });
    reverts::in_force(repository, commits.collect())
}
