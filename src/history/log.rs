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
    fn parse(record: &str) -> Option<Self> {
        let (ids, rest) = record.split_once('\n')?;
        let (author, message) = rest.split_once('\n')?;
        let mut ids = ids.split_whitespace().map(str::to_owned);
        Some(Self {
            id: ids.next()?,
            parents: ids.collect(),
            author: author.to_owned(),
            message: message.replace('\r', ""),
        })
    }

    pub(super) fn subject(&self) -> &str {
        self.message.lines().next().unwrap_or_default().trim()
    }

    /// What follows the subject.
    pub(super) fn body(&self) -> &str {
        self.message.split_once('\n').map_or("", |(_, body)| body.trim())
    }
}

/// The commits that only `old` has, and those that only `new` has, each oldest first.
pub(super) fn since_fork(
    repository: &Repository,
    old: &str,
    new: &str,
) -> Result<[Vec<Commit>; 2]> {
    let range = format!("{old}...{new}");
    let arguments: Vec<&str> =
        LOG.split(' ').chain(["--left-right", "--format=%m%H %P%n%aN%n%B", &range, "--"]).collect();
    let log = repository.run(&arguments)?;
    Ok(['<', '>'].map(|side| {
        let records = log.split_terminator('\0').filter_map(|record| record.strip_prefix(side));
        records.filter_map(Commit::parse).collect()
    }))
}
