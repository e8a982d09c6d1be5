//! Notices release tags that a clone lacks, since the baseline would then be an older one or none.

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use super::ChangelogFile;
use super::project::Project;
use super::remote::Remote;
use super::tags::{self, Tag};
use crate::version::Version;

const CURE: &str = "run `git fetch --tags`, or name both revisions, as OLD..NEW";

/// `baseline` was chosen from `tags` for a release that will be `version`.
pub(super) fn ensure_fetched(
    project: &Project,
    tags: &[Tag],
    baseline: Option<&Tag>,
    version: Option<&Version>,
) -> Result<()> {
    let is_missing = |release: &Version| {
        baseline.is_none_or(|tag| tag.version < *release)
            && version.is_none_or(|version| release <= version)
            && tags.binary_search_by(|tag| tag.version.cmp(release)).is_err()
    };
    let (remote, changelog) =
        rayon::join(|| Remote::of(project.repository()), || ChangelogFile::find(&project.homes()));
    let remote = remote?;
    let mut listed: BTreeSet<&Version> =
        changelog.iter().flat_map(ChangelogFile::versions).collect();
    listed.retain(|release| is_missing(release));
    // The newest section may be of the release that is being prepared.
    if version.is_none_or(|version| listed.last() == Some(&version)) {
        listed.pop_last();
    }
    let skips_tags = remote.as_ref().is_some_and(|remote| remote.skips_tags);
    // Asking takes the network, so it needs a reason.
    if !skips_tags && baseline.is_some() && listed.is_empty() {
        return Ok(());
    }
    if let Some(names) = remote.and_then(|remote| remote.tags(project.repository())) {
        let prefix = tags.first().map(|tag| tag.prefix.as_str());
        let is_own = |found: &str| match prefix {
            Some(prefix) => {
                prefix == found
                    || prefix.is_empty() && tags::is_plain(found) && project.may_own(found)
            }
            None => project.may_own(found),
        };
        let is_needed = |name: &&String| {
            Version::split_tag(name)
                .is_some_and(|(prefix, release)| is_own(prefix) && is_missing(&release))
        };
        if let Some(name) = names.iter().rfind(is_needed) {
            bail!("the remote has the tag {name}, which this clone lacks; {CURE}");
        }
    } else if skips_tags {
        bail!("this clone does not fetch tags, so the previous release is in doubt; {CURE}");
    }
    if let (None, Some(release)) = (baseline, listed.last()) {
        bail!(
            "the changelog lists the release {release}, but there is no tag for it; tag it, or {CURE}"
        );
    }
    Ok(())
}
