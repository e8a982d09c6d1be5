//! A repository's version tags, in families by their prefix.

use std::collections::BTreeMap;

use anyhow::Result;

use crate::snapshot::git::Repository;
use crate::version::Version;

pub(super) struct Tag {
    pub name: String,
    /// What precedes the version, without a closing `v`.
    pub prefix: String,
    pub version: Version,
    pub commit: String,
    pub date: String,
    /// In seconds since 1970.
    pub time: i64,
}

/// The tags under each prefix, lowest first.
pub(super) type Families = BTreeMap<String, Vec<Tag>>;

/// Prefixes that name no project, and that a project may take up or drop between two releases.
const PLAIN_WORDS: &[&str] = &["r", "rel", "release", "releases", "ver", "version"];

pub(super) fn is_plain(prefix: &str) -> bool {
    PLAIN_WORDS.contains(&prefix.trim_end_matches(['-', '_', '/', '.']).to_lowercase().as_str())
}

/// With `joins_plain`, a tag such as `release-1.0` is one of the tags without a prefix.
pub(super) fn read(repository: &Repository, joins_plain: bool) -> Result<Families> {
    let format = "--format=%(refname:strip=2) %(creatordate:short) %(creatordate:unix) %(objecttype) %(objectname) %(*objecttype) %(*objectname)";
    let mut families = Families::new();
    for line in repository.run(&["for-each-ref", format, "refs/tags"])?.lines() {
        let Some(mut tag) = parse(repository, line)? else { continue };
        if joins_plain && is_plain(&tag.prefix) {
            tag.prefix.clear();
        }
        families.entry(tag.prefix.clone()).or_default().push(tag);
    }
    for tags in families.values_mut() {
        // Of `v1.2.0` and a floating `v1.2`, the longer one is the release.
        tags.sort_by(|left, right| {
            left.version.cmp(&right.version).then(right.name.len().cmp(&left.name.len()))
        });
        tags.dedup_by(|later, first| later.version == first.version);
    }
    Ok(families)
}

fn parse(repository: &Repository, line: &str) -> Result<Option<Tag>> {
    let [name, date, time, own_type, own_id, inner_type, inner_id] =
        line.split(' ').collect::<Vec<_>>()[..]
    else {
        return Ok(None);
    };
    let Some((prefix, version)) = Version::split_tag(name) else { return Ok(None) };
    // An annotated tag is an object of its own, and may even name another.
    let commit = match (own_type, inner_type) {
        ("commit", _) => Some(own_id.to_owned()),
        (_, "commit") => Some(inner_id.to_owned()),
        (_, "tag") => repository.commit(own_id)?,
        _ => None,
    };
    let (name, prefix, date) = (name.to_owned(), prefix.to_owned(), date.to_owned());
    Ok(commit.map(|commit| Tag {
        name,
        prefix,
        version,
        commit,
        date,
        time: time.parse().unwrap_or(0),
    }))
}
