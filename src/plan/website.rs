//! Links into the website of a repository's remote, where that is on GitHub or GitLab.

use super::remote::Remote;
use crate::snapshot::git::Repository;

/// Each service with its public host, and what follows a project's path in its addresses.
const SERVICES: [(&str, &str, &str); 2] =
    [("github", "github.com", ""), ("gitlab", "gitlab.com", "/-")];

/// What precedes `/commit/...` and `/compare/...` on the remote's website.
pub(super) fn of(repository: &Repository) -> Option<String> {
    of_remote(&Remote::of(repository).ok()??.url)
}

fn of_remote(remote: &str) -> Option<String> {
    let (scheme, address) = remote.split_once("://").unwrap_or(("", remote));
    let address = address.rsplit('@').next()?.split(['?', '#']).next()?;
    let (host, path) = address.split_once(if scheme.is_empty() { ':' } else { '/' })?;
    // The port of an SSH remote is not the website's.
    let host =
        if scheme.starts_with("http") { host } else { host_behind(host.split(':').next()?)? };
    let path = path.trim_matches('/').trim_end_matches(".git");
    let (.., section) =
        SERVICES.iter().find(|(name, ..)| host.split(['.', ':']).any(|part| part == *name))?;
    Some(format!("https://{}/{}{section}", escaped(host), escaped(path)))
}

/// The real host of an SSH host, which may be an alias such as `github.com-work`. An alias that
/// does not spell one out gives no links.
fn host_behind(alias: &str) -> Option<&str> {
    let spells = |public: &&str| {
        alias.split_once(public).is_some_and(|(before, after)| {
            !before.ends_with(char::is_alphanumeric) && !after.starts_with(char::is_alphanumeric)
        })
    };
    if let Some(public) = SERVICES.iter().map(|(_, public, _)| *public).find(spells) {
        return Some(public);
    }
    let last_label = alias.rfind('.')?;
    Some(alias[last_label..].find(['-', '_']).map_or(alias, |end| &alias[..last_label + end]))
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

#[test]
fn remotes_become_websites_without_credentials_or_aliases() {
    for (remote, website) in [
        ("git@github.com:a/b.git", Some("https://github.com/a/b")),
        ("git@github.com-work:a/b.git", Some("https://github.com/a/b")),
        ("work.github.com:a/b", Some("https://github.com/a/b")),
        ("ssh://git@ssh.github.com:443/a/b", Some("https://github.com/a/b")),
        ("git@github.company.com_me:a/b", Some("https://github.company.com/a/b")),
        (
            "https://ci:secret@gitlab.example.com/g/s/b.git",
            Some("https://gitlab.example.com/g/s/b/-"),
        ),
        ("ssh://git@gitlab.com:2222/a/b", Some("https://gitlab.com/a/b/-")),
        ("github:a/b", None),
        ("https://example.com/a/b", None),
    ] {
        assert_eq!(of_remote(remote).as_deref(), website);
    }
}
