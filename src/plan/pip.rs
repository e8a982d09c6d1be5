//! Lists and downloads releases through the user's pip, which knows their index and credentials.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use anyhow::{Context, Result, anyhow, bail};
use tempfile::TempDir;

use crate::redact::without_credentials;
use crate::version::Version;

const COMMON_FLAGS: [&str; 4] =
    ["--disable-pip-version-check", "--no-input", "--no-color", "--ignore-requires-python"];
const UNREACHABLE: &[&str] = &[
    "NewConnectionError",
    "ConnectTimeoutError",
    "ProxyError",
    "SSLError",
    "ReadTimeoutError",
    "Connection refused",
    "NameResolutionError",
];

pub(super) struct Pip {
    /// Tried in order until one can be started.
    commands: Vec<Vec<String>>,
    /// Holds the downloads, and goes when this does.
    folder: OnceLock<std::io::Result<TempDir>>,
}

struct Run {
    succeeded: bool,
    log: String,
}

impl Pip {
    pub(super) fn new(setting: Option<&str>) -> Result<Self> {
        let commands = setting
            .map_or(vec!["pip", "pip3", "python3 -m pip", "python -m pip"], |command| {
                vec![command]
            });
        let split = |command| {
            shlex::split(command)
                .filter(|words| !words.is_empty())
                .context("the `pip` setting is not a command; correct it")
        };
        Ok(Self {
            commands: commands.into_iter().map(split).collect::<Result<_>>()?,
            folder: OnceLock::new(),
        })
    }

    fn run(&self, arguments: &[&str], target: &str) -> Result<Run> {
        for command in &self.commands {
            let mut process = Command::new(&command[0]);
            // `python -m pip` would import a `pip.py` from the current folder, which may be the package's.
            process.env("PYTHONSAFEPATH", "1").env_remove("PIP_QUIET").stdin(Stdio::null());
            let Ok(output) = process
                .args(&command[1..])
                .args(arguments)
                .args(COMMON_FLAGS)
                .args(["--", target])
                .output()
            else {
                continue;
            };
            let log = [output.stdout, output.stderr]
                .map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
                .join("\n");
            if !log.contains("No module named pip") {
                return Ok(Run { succeeded: output.status.success(), log });
            }
        }
        bail!(
            "cannot run `{}` to fetch {target}; install pip, or set `pip: uvx pip` in changelog.yaml",
            self.commands[0][0]
        )
    }

    /// The published versions, yanked ones left out. Empty if the index does not know the name.
    pub(super) fn versions(&self, name: &str) -> Result<Vec<Version>> {
        let run = self.run(&["index", "versions", "--pre"], name)?;
        if let Some(listed) =
            run.log.lines().find_map(|line| line.strip_prefix("Available versions: "))
        {
            return Ok(listed.split(", ").filter_map(Version::parse).collect());
        }
        self.explain(&run, &["index", "versions", "--pre"], name).map(|_| Vec::new())
    }

    /// Downloads a wheel, never an sdist, so that none of the package's code runs. `None` if the release has no wheel.
    pub(super) fn download(&self, name: &str, version: &Version) -> Result<Option<PathBuf>> {
        let root = self
            .folder
            .get_or_init(TempDir::new)
            .as_ref()
            .map_err(|error| anyhow!("cannot make a temporary folder: {error}"))?;
        let folder = tempfile::tempdir_in(root)?.keep();
        let (target, destination) =
            (format!("{name}=={}", version.pep440()), folder.to_string_lossy());
        let flags = [
            "download",
            "--no-deps",
            "--only-binary=:all:",
            "--progress-bar=off",
            "--dest",
            &destination,
        ];
        let mut run = self.run(&flags, &target)?;
        if !run.succeeded {
            let log = self.explain(&run, &flags, &target)?;
            let files = published_files(&log, version);
            // A wheel for any other interpreter or platform holds the same Python.
            let mut tags = files.iter().filter_map(|file| wheel_tags(file));
            match tags.next_back() {
                Some(tags) => {
                    run = self.run(
                        &[&flags[..], &tags.each_ref().map(String::as_str)].concat(),
                        &target,
                    )?
                }
                None if files.is_empty() => {
                    bail!(
                        "the package index has no {name} {version}; `pip index versions {name}` lists what it has"
                    )
                }
                None => return Ok(None),
            }
        }
        let wheel = std::fs::read_dir(&folder)?
            .flatten()
            .map(|entry| entry.path())
            .find(|path| path.extension().is_some_and(|suffix| suffix == "whl"));
        wheel.map(Some).ok_or_else(|| failure(&run, &target))
    }

    /// Fails with the cause, unless the index merely had no match; then gives pip's detailed log.
    fn explain(&self, run: &Run, arguments: &[&str], target: &str) -> Result<String> {
        let check_reach = |log: &str| match UNREACHABLE.iter().find(|mark| log.contains(*mark)) {
            Some(cause) => bail!(
                "cannot reach the package index for {target} ({cause}); check the network and pip's settings, or pass wheel files"
            ),
            None => Ok(()),
        };
        check_reach(&run.log)?;
        if !run.log.contains("No matching distribution") {
            return Err(failure(run, target));
        }
        let log = self.run(&[arguments, &["-vv"]].concat(), target)?.log;
        check_reach(&log)?;
        if ["401 Client Error", "403 Client Error"].iter().any(|mark| log.contains(mark)) {
            bail!(
                "the package index refused access to {target}; check the credentials in pip's settings"
            );
        }
        Ok(log)
    }
}

fn failure(run: &Run, target: &str) -> anyhow::Error {
    let errors: Vec<_> =
        run.log.lines().filter(|line| line.to_lowercase().starts_with("error")).take(3).collect();
    anyhow!("{}", without_credentials(&errors.join("\n")))
        .context(format!("pip could not fetch {target}; try `pip download {target}` to see why"))
}

/// The names of the files of one version that pip's log mentions.
fn published_files<'l>(log: &'l str, version: &Version) -> Vec<&'l str> {
    let words = log.split(|letter: char| letter.is_whitespace() || "/\\#()".contains(letter));
    let is_of_version = |word: &&str| {
        let stem = [".whl", ".tar.gz", ".zip", ".tar.bz2"]
            .iter()
            .find_map(|suffix| word.strip_suffix(suffix));
        let named = stem.and_then(|stem| {
            if word.ends_with(".whl") { stem.split('-').nth(1) } else { stem.rsplit('-').next() }
        });
        named.and_then(Version::parse).as_ref() == Some(version)
    };
    words.filter(is_of_version).collect()
}

/// The flags that make pip accept this very wheel.
fn wheel_tags(file: &str) -> Option<[String; 4]> {
    let mut tags =
        file.strip_suffix(".whl")?.rsplit('-').map(|tag| tag.rsplit('.').next().unwrap_or(tag));
    let (platform, abi, python) = (tags.next()?, tags.next()?, tags.next()?);
    let (implementation, version) = python.split_at_checked(2)?;
    Some([
        format!("--platform={platform}"),
        format!("--abi={abi}"),
        format!("--implementation={implementation}"),
        format!("--python-version={version}"),
    ])
}
