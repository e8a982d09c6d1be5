//! PEP 440 and `SemVer` versions under one ordering, and the steps between them.

use std::cmp::Ordering;
use std::fmt;

use pep440_rs::{Prerelease, PrereleaseKind};
use serde::{Serialize, Serializer};

/// No version but a calendar's starts with so high a number.
pub const FIRST_YEAR: u64 = 1900;

/// How far a release moves the version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Bump {
    None,
    Patch,
    Minor,
    Major,
}

impl Bump {
    pub fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Patch => "patch",
            Self::Minor => "minor",
            Self::Major => "major",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Version {
    text: String,
    number: pep440_rs::Version,
    /// Orders the `SemVer` pre-releases that PEP 440 cannot spell, such as `1.0.0-alpha.beta`.
    label: semver::Prerelease,
}

impl Version {
    /// Splits `sdk/v1.2.0` into `sdk/` and the version. A version without a dot, such as `v1`, floats.
    pub fn split_tag(tag: &str) -> Option<(&str, Self)> {
        let mut starts =
            std::iter::once(0).chain(tag.match_indices(['/', '-', '_', '@']).map(|(at, _)| at + 1));
        starts.find_map(|start| {
            Some((
                &tag[..start],
                Self::parse(&tag[start..]).filter(|found| found.number.release().len() > 1)?,
            ))
        })
    }

    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let text = text.strip_prefix(['v', 'V']).unwrap_or(text);
        if !text.starts_with(|first: char| first.is_ascii_digit()) {
            return None;
        }
        let (number, label) = if let Ok(number) = text.parse::<pep440_rs::Version>() {
            (number, semver::Prerelease::EMPTY)
        } else {
            let version = semver::Version::parse(text).ok()?;
            (nearest_pep440(&version), version.pre)
        };
        Some(Self { text: text.to_owned(), number, label })
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn pep440(&self) -> &pep440_rs::Version {
        &self.number
    }

    pub fn is_prerelease(&self) -> bool {
        self.number.any_prerelease()
    }

    pub fn triple(&self) -> [u64; 3] {
        std::array::from_fn(|index| self.number.release().get(index).copied().unwrap_or(0))
    }

    /// The step that `bump` takes from this version: in 0.x a break takes a minor step.
    pub fn step_for(&self, bump: Bump) -> Bump {
        if self.triple()[0] == 0 { bump.min(Bump::Minor) } else { bump }
    }

    /// The largest step that going from here to `next` announces.
    ///
    /// A pre-release has promised nothing yet, so anything may change on the way to its final release.
    pub fn step_to(&self, next: &Self) -> Bump {
        let (old, new) = (self.triple(), next.triple());
        let taken = if next <= self {
            Bump::None
        } else if new[0] != old[0]
            || new == old && self.is_prerelease()
            || next.number.epoch() != self.number.epoch()
        {
            Bump::Major
        } else if new[1] != old[1] {
            Bump::Minor
        } else {
            Bump::Patch
        };
        if taken == Bump::None { taken } else { taken.max(self.pending_step()) }
    }

    fn pending_step(&self) -> Bump {
        match self.triple() {
            _ if !self.is_prerelease() => Bump::None,
            [_, 0, 0] => Bump::Major,
            [_, _, 0] => Bump::Minor,
            _ => Bump::Patch,
        }
    }

    /// The next version after changes that ask for `bump`.
    pub fn bumped(&self, bump: Bump) -> String {
        let [major, minor, patch] = self.triple();
        let [major, minor, patch] = match self.step_for(bump) {
            Bump::None => return self.text.clone(),
            step if step <= self.pending_step() => [major, minor, patch],
            Bump::Patch => [major, minor, patch.saturating_add(1)],
            Bump::Minor => [major, minor.saturating_add(1), 0],
            Bump::Major => [major.saturating_add(1), 0, 0],
        };
        pep440_rs::Version::new([major, minor, patch]).with_epoch(self.number.epoch()).to_string()
    }
}

fn nearest_pep440(version: &semver::Version) -> pep440_rs::Version {
    let number = pep440_rs::Version::new([version.major, version.minor, version.patch]);
    let mut parts = version.pre.split('.');
    let kind = match parts.next() {
        _ if version.pre.is_empty() => return number,
        Some("alpha" | "a") => PrereleaseKind::Alpha,
        Some("beta" | "b") => PrereleaseKind::Beta,
        Some("rc") => PrereleaseKind::Rc,
        _ => return number.with_dev(Some(0)),
    };
    // SemVer sorts words after numbers.
    let serial = parts.next().and_then(|part| part.parse().ok()).unwrap_or(u64::from(u32::MAX));
    number.with_pre(Some(Prerelease { kind, number: serial }))
}

impl Ord for Version {
    fn cmp(&self, other: &Self) -> Ordering {
        let rank = |version: &Self| !version.label.is_empty();
        (&self.number, rank(self), &self.label).cmp(&(&other.number, rank(other), &other.label))
    }
}

impl PartialOrd for Version {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Version {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Version {}

impl fmt::Display for Version {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.text)
    }
}

impl Serialize for Version {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.text)
    }
}

/// The release that `target` is described against: the highest lower one, where a final release
/// passes over pre-releases and so covers them. An unreleased target (`None`) follows the highest of all.
pub fn baseline<'a, T>(
    candidates: &'a [T],
    version: impl Fn(&T) -> &Version,
    target: Option<&Version>,
) -> Option<&'a T> {
    let wants_final = target.is_some_and(|target| !target.is_prerelease());
    candidates
        .iter()
        .filter(|candidate| target.is_none_or(|target| version(candidate) < target))
        .max_by_key(|candidate| {
            (wants_final && !version(candidate).is_prerelease(), version(candidate))
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn version(text: &str) -> Version {
        Version::parse(text).unwrap()
    }

    #[test]
    fn both_schemes_share_one_order() {
        let ascending = "0.9 0.10 1.0.0-SNAPSHOT 1.0.0-alpha 1.0.0-alpha.1 1.0.0-alpha.beta 1.0.0b2 1.0.0-beta.11 \
                         v1.0.0-rc.1 1.0.0 1.0.post1 7.14.0a1710186287 7.14.0 7.14.1 1!0.1";
        let versions: Vec<_> = ascending.split(' ').map(version).collect();
        assert!(versions.windows(2).all(|pair| pair[0] < pair[1]));
        assert_eq!(version("1.0"), version("v1.0.0"));
    }

    #[test]
    fn bumping_follows_the_zero_and_prerelease_rules() {
        for (from, bump, to) in [
            ("1.2.3", Bump::Major, "2.0.0"),
            ("1.2.3", Bump::None, "1.2.3"),
            ("0.4.2", Bump::Major, "0.5.0"),
            ("1.2", Bump::Patch, "1.2.1"),
            ("2.0.0rc1", Bump::Major, "2.0.0"),
            ("1.3.0b1", Bump::Patch, "1.3.0"),
            ("1.3.0b1", Bump::Major, "2.0.0"),
        ] {
            assert_eq!(version(from).bumped(bump), to, "{from} {bump:?}");
        }
    }

    #[test]
    fn a_prerelease_promises_nothing_until_its_final_release() {
        assert_eq!(version("2.1.0a1").step_to(&version("2.1.0a2")), Bump::Major);
        assert_eq!(version("1.2.1a1").step_to(&version("1.2.2")), Bump::Patch);
        assert_eq!(version("1.2.1").step_to(&version("1.3.0rc1")), Bump::Minor);
    }

    #[test]
    fn a_final_release_covers_its_prereleases() {
        let known = ["1.0", "1.1rc1", "1.1rc2", "1.2"].map(version);
        let before =
            |target| baseline(&known, |known| known, Some(&version(target))).map(Version::as_str);
        assert_eq!(
            [before("1.1"), before("1.1rc2"), before("1.0")],
            [Some("1.0"), Some("1.1rc1"), None]
        );
    }
}
