//! The commits between two revisions, and links to them where the remote is on GitHub or GitLab.

use anyhow::Result;

use crate::release::Commit;
use crate::snapshot::Snapshot;
use crate::snapshot::git::Repository;

/// What precedes `/commit/...` and `/compare/...` on the remote's website.
pub(super) fn website(repository: &Repository) -> Option<String> {
    let remotes = repository.run(&["config", "--get-regexp", r"^remote\..*\.url$"]).ok()?;
    let origin = remotes
        .lines()
        .find(|line| line.starts_with("remote.origin."))
        .or_else(|| remotes.lines().next())?;
    website_of(origin.split_once(' ')?.1)
}

fn website_of(remote: &str) -> Option<String> {
    let (scheme, address) = remote.split_once("://").unwrap_or(("", remote));
    let address = address.rsplit('@').next()?.split(['?', '#']).next()?;
    let (host, path) = address.split_once(if scheme.is_empty() { ':' } else { '/' })?;
    // The port of an SSH remote is not the website's.
    let host = if scheme.starts_with("http") { host } else { host.split(':').next()? };
    let path = path.trim_matches('/').trim_end_matches(".git");
    let section = host
        .split(['.', ':'])
        .find_map(|part| {
            [("github", ""), ("gitlab", "/-")].into_iter().find(|(name, _)| *name == part)
        })?
        .1;
    Some(format!("https://{}/{}{section}", escaped(host), escaped(path)))
}

/// Percent-encodes whatever could end a Markdown link.
pub(super) fn escaped(text: &str) -> String {
    let each = text.bytes().map(|byte| {
        if byte.is_ascii_alphanumeric() || b"-._/:".contains(&byte) {
            char::from(byte).to_string()
        } else {
            format!("%{byte:02X}")
        }
    });
    each.collect()
}

/// The commits after `old` up to `new` that touch the package and were not reverted, oldest first.
pub(super) fn commits(
    repository: &Repository,
    [old, new]: [&str; 2],
    snapshots: [&Snapshot; 2],
    website: Option<&str>,
) -> Result<Vec<Commit>> {
    // Where the history between the two is cut off, its first commit seems to have written everything.
    if repository.shallow && repository.run(&["merge-base", "--is-ancestor", old, new]).is_err() {
        return Ok(Vec::new());
    }
    let range = format!("{old}..{new}");
    let paths: std::collections::BTreeSet<String> =
        snapshots.into_iter().flat_map(Snapshot::locations).collect();
    let mut arguments = vec![
        "log",
        "-z",
        "--reverse",
        "--full-history",
        "--no-show-signature",
        "--no-follow",
        "--encoding=UTF-8",
        "--format=%H %B",
        &range,
        "--",
    ];
    arguments.extend(paths.iter().map(String::as_str));
    let log = repository.run(&arguments)?;
    let reverted: Vec<&str> =
        log.split("This reverts commit ").skip(1).filter_map(|rest| rest.get(..40)).collect();
    let each = log.split_terminator('\0').filter_map(|record| record.split_once(' '));
    let each = each.filter(|(id, _)| !reverted.iter().any(|start| id.starts_with(start))).map(
        |(id, message)| Commit {
            id: id.to_owned(),
            message: message.replace('\r', ""),
            url: website.map(|website| format!("{website}/commit/{id}")),
        },
    );
    Ok(each.collect())
}

#[test]
fn remotes_become_websites_without_their_credentials() {
    assert_eq!(website_of("git@github.com:a/b.git").unwrap(), "https://github.com/a/b");
    assert_eq!(
        website_of("https://ci:secret@gitlab.example.com/g/s/b.git").unwrap(),
        "https://gitlab.example.com/g/s/b/-"
    );
    assert_eq!(website_of("ssh://git@gitlab.com:2222/a/b").unwrap(), "https://gitlab.com/a/b/-");
    assert_eq!(website_of("https://example.com/a/b"), None);
}
