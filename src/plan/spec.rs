//! Reads what an input on the command line is.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use pep440_rs::VersionSpecifiers;

pub(super) const ARCHIVE_SUFFIXES: [&str; 4] = [".whl", ".tar.gz", ".tgz", ".zip"];
const DIFF_SUFFIXES: [&str; 2] = [".diff", ".patch"];

#[derive(Clone, Debug, PartialEq)]
pub enum Spec {
    Archive(PathBuf),
    Directory(PathBuf),
    Requirement(String, VersionSpecifiers),
    Revision(String),
    /// The old end of `A...B`: the commit where the two parted.
    ForkPoint([String; 2]),
}

impl Spec {
    /// One input, or the two ends of `OLD..NEW`.
    pub fn parse(text: &str) -> Result<Vec<Self>> {
        Self::parse_with(text, &|path| std::fs::metadata(path).ok().map(|found| found.is_dir()))
    }

    /// `probe` says whether a path exists and is a folder.
    fn parse_with(text: &str, probe: &impl Fn(&Path) -> Option<bool>) -> Result<Vec<Self>> {
        // A path may hold `..` too, but only as a whole component.
        let is_component = |at: usize| {
            (at == 0 || text[..at].ends_with(['/', '\\']))
                && (at + 2 == text.len() || text[at + 2..].starts_with(['/', '\\']))
        };
        let splits: Vec<usize> = (1..text.len())
            .filter(|at| text.as_bytes()[*at..].starts_with(b"..") && !is_component(*at))
            .collect();
        let is_on_disk = |at: &&usize| {
            probe(Path::new(&text[..**at])).is_some()
                && probe(Path::new(&text[**at + 2..])).is_some()
        };
        let Some(at) = splits
            .iter()
            .find(is_on_disk)
            .or(splits.first())
            .filter(|_| probe(Path::new(text)).is_none())
        else {
            return Ok(vec![Self::single(text, probe)?]);
        };
        let (old, new) = (&text[..*at], &text[at + 2..]);
        if let Some(new) = new.strip_prefix('.').filter(|new| !new.starts_with(['.', '/', '\\'])) {
            let new = if new.is_empty() { "HEAD" } else { new };
            return Ok(vec![
                Self::ForkPoint([old.to_owned(), new.to_owned()]),
                Self::Revision(new.to_owned()),
            ]);
        }
        Ok(vec![
            Self::single(old, probe)?,
            Self::single(if new.is_empty() { "HEAD" } else { new }, probe)?,
        ])
    }

    fn single(text: &str, probe: &impl Fn(&Path) -> Option<bool>) -> Result<Self> {
        let path = Path::new(text);
        let name_end =
            text.find(|letter: char| !letter.is_ascii_alphanumeric() && !"-_.".contains(letter));
        let (name, rest) = text.split_at(name_end.unwrap_or(text.len()));
        let rest = rest
            .strip_prefix('[')
            .and_then(|rest| rest.split_once(']'))
            .map_or(rest, |(_, rest)| rest)
            .trim();
        Ok(match probe(path) {
            Some(true) => Self::Directory(path.to_owned()),
            _ if text.ends_with(".md") || text.ends_with(".rst") => {
                bail!("{text} is no input; to write to it, use --write={text} or -o {text}")
            }
            Some(false) => Self::Archive(path.to_owned()),
            None if text.contains("://") => {
                bail!(
                    "an input cannot be a URL; download the file, or pass a requirement such as name==1.2"
                )
            }
            None if ARCHIVE_SUFFIXES
                .iter()
                .chain(&DIFF_SUFFIXES)
                .any(|suffix| text.ends_with(suffix))
                || path.is_absolute()
                || text.starts_with('.') =>
            {
                bail!("{text} does not exist; check the path")
            }
            None if rest.starts_with(['=', '<', '>', '!']) || rest.starts_with("~=") => match rest
                .parse()
            {
                Ok(versions) if name.starts_with(|first: char| first.is_ascii_alphanumeric()) => {
                    Self::Requirement(name.to_owned(), versions)
                }
                _ => bail!("{text} is not a valid requirement; write name==1.2 or 'name>=1,<2'"),
            },
            None => Self::Revision(text.to_owned()),
        })
    }
}

#[test]
fn dots_make_a_range_except_in_a_path() {
    let probe = |path: &Path| ["../a", "../b"].contains(&path.to_str().unwrap()).then_some(true);
    let parse = |text| Spec::parse_with(text, &probe).unwrap();
    assert_eq!(parse("../a"), [Spec::Directory("../a".into())]);
    assert_eq!(
        parse("../a..../b"),
        [Spec::Directory("../a".into()), Spec::Directory("../b".into())]
    );
    assert_eq!(
        parse("v1.0..HEAD~1"),
        [Spec::Revision("v1.0".into()), Spec::Revision("HEAD~1".into())]
    );
    assert_eq!(parse("a[x]>=1,<2"), [Spec::Requirement("a".into(), ">=1,<2".parse().unwrap())]);
}
