//! The commits of a range, as git lists them.

use anyhow::Result;

use crate::snapshot::git::Repository;

const LOG: &str =
    "log -z --reverse --topo-order --no-show-signature --no-follow --no-notes --encoding=UTF-8";

#[derive(Default)]
pub(super) struct Commit {
    pub id: String,
    pub parents: Vec<String>,
    pub author: String,
    pub message: String,
}

impl Commit {
    pub(super) fn subject(&self) -> &str {
        self.message.lines().next().unwrap_or_default().trim()
    }

    /// What follows the subject.
    pub(super) fn body(&self) -> &str {
        self.message.split_once('\n').map_or("", |(_, body)| body.trim())
    }
}

/// Those that `new` has and `old` lacks, oldest first.
pub(super) fn between(repository: &Repository, old: &str, new: &str) -> Result<Vec<Commit>> {
    let range = format!("{old}..{new}");
    let arguments: Vec<&str> =
        LOG.split(' ').chain(["--format=%H %P%n%aN%n%B", &range, "--"]).collect();
    let log = repository.run(&arguments)?;
    let commits = log.split_terminator('\0').filter_map(|record| {
        let (ids, rest) = record.split_once('\n')?;
        let (author, message) = rest.split_once('\n')?;
        let mut ids = ids.split_whitespace().map(str::to_owned);
        let id = ids.next()?;
        Some(Commit {
            id,
            parents: ids.collect(),
            author: author.to_owned(),
            message: message.replace('\r', ""),
        })
    });
    Ok(commits.collect())
}
