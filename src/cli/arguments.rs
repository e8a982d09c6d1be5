//! The arguments as typed, and how they become settings and a request.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, Parser, Subcommand, ValueEnum};

use crate::plan::Request;
use crate::settings::Settings;
use crate::version::Version;

const EXAMPLES: &str = "\
Examples:
  changelog gen                            the working tree since the last release tag
  changelog gen --write --release 1.4.0    put that section into CHANGELOG.md
  changelog gen old.whl new.whl            between two wheels
  changelog gen click==8.1.0               a published release since the one before it
  changelog check                          fail if the version hides a break

Exit codes: 0 done, 1 a gate failed, 2 could not run.";

const GEN_EXAMPLES: &str = "\
Examples:
  changelog gen v1.2.0                     that tag since the release before it
  changelog gen v1.2.0..main               between two revisions
  changelog gen --all --write              the whole history, into CHANGELOG.md
  changelog gen dist/                      a section for each wheel in a folder
  changelog gen 'click>=8,<9' --format html -o notes.html
  changelog gen httpx==0.27.2 httpx==0.28.0 --used-by src/
  changelog gen --template release --max-bytes 125000";

/// Compares two versions of a Python package by meaning and writes the release notes.
#[derive(Parser)]
#[command(name = "changelog", version, after_help = EXAMPLES)]
pub(super) struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// Read this settings file, not the nearest changelog.yaml
    #[arg(short, long, global = true, value_name = "FILE", help_heading = "Global options")]
    config: Option<PathBuf>,
    /// The project's folder in a monorepo, from the repository's root
    #[arg(long, global = true, value_name = "FOLDER", help_heading = "Global options")]
    package: Option<String>,
    /// What precedes the version in the project's tags, such as sdk/v
    #[arg(long, global = true, value_name = "PREFIX", help_heading = "Global options")]
    tag_prefix: Option<String>,
    /// Print only results, warnings and errors
    #[arg(short, long, global = true, help_heading = "Global options")]
    pub quiet: bool,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Write the release notes
    #[command(after_help = GEN_EXAMPLES)]
    Gen(Gen),
    /// Exit 1 on a break that the version does not announce
    #[command(
        after_help = "Examples:\n  changelog check\n  changelog check origin/main..HEAD --annotate github"
    )]
    Check(Check),
    /// Print the next version and nothing else
    #[command(after_help = "Example:\n  changelog gen --write --release \"$(changelog bump)\"")]
    Bump(Inputs),
    /// Show the text diff behind the notes
    #[command(
        after_help = "Example:\n  changelog diff old.whl new.whl 'pkg/kms/*' --hide-cosmetic"
    )]
    Diff(Diff),
    /// Write a commented changelog.yaml
    Init(Init),
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(changelog completions bash)")]
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub(super) struct Inputs {
    /// Wheels, sdists, folders, git revisions, OLD..NEW, or requirements such as name==1.2
    #[arg(value_name = "INPUT", value_hint = clap::ValueHint::AnyPath)]
    inputs: Vec<String>,
    /// Keep the inputs in the order given, to describe a downgrade
    #[arg(long)]
    keep_order: bool,
}

#[derive(Args)]
#[expect(clippy::struct_excessive_bools, reason = "each is a flag")]
pub(super) struct Gen {
    #[command(flatten)]
    pub inputs: Inputs,
    /// What to write [default: by the suffix of --output, or else markdown]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Write to this file, not to standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Insert or refresh the sections in a changelog [default: the project's own]
    #[arg(long, value_name = "FILE", num_args = 0..=1, require_equals = true, conflicts_with = "output")]
    #[expect(clippy::option_option, reason = "how clap spells a flag with an optional value")]
    pub write: Option<Option<PathBuf>>,
    /// Show what --write would change, and change nothing
    #[arg(long, requires = "write")]
    pub dry_run: bool,
    /// Replace a generated block that was edited, or with --output the project's changelog
    #[arg(long)]
    pub force: bool,
    /// A Tera file, or the built-in `changelog` or `release` (a body without the heading)
    #[arg(long, value_name = "FILE")]
    pub template: Option<String>,
    /// The version of the newest release
    #[arg(long, value_name = "VERSION", value_parser = version)]
    pub release: Option<Version>,
    /// Its date, as YYYY-MM-DD [default: the tag's, or today with --release]
    #[arg(long)]
    pub date: Option<jiff::civil::Date>,
    /// Describe every release in the history
    #[arg(long)]
    pub all: bool,
    /// Drop whole entries, breaking ones last, until the Markdown fits
    #[arg(long, value_name = "N")]
    pub max_bytes: Option<usize>,
    /// Keep only the changes that this code meets: a folder, a file, an archive or name==version
    #[arg(long, value_name = "INPUT", value_hint = clap::ValueHint::AnyPath, conflicts_with = "write")]
    pub used_by: Vec<String>,
    /// List what would be summarised
    #[arg(long)]
    pub full: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(super) enum Format {
    Markdown,
    Json,
    Html,
}

#[derive(Args)]
pub(super) struct Check {
    #[command(flatten)]
    pub inputs: Inputs,
    /// Also fail when an addition or a deprecation comes in a patch release
    #[arg(long)]
    pub strict: bool,
    /// The version that the new side will have
    #[arg(long, value_name = "VERSION", value_parser = version)]
    pub release: Option<Version>,
    /// Fail on the breaks that this code meets, whatever the version: a folder, a file, an archive or name==version
    #[arg(long, value_name = "INPUT", value_hint = clap::ValueHint::AnyPath)]
    pub used_by: Vec<String>,
    /// Print the findings as annotations for this CI service
    #[arg(long, value_enum, value_name = "SERVICE")]
    pub annotate: Option<Service>,
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum Service {
    Github,
}

#[derive(Args)]
pub(super) struct Diff {
    /// The old version, or OLD..NEW [default: the last release tag, against the working tree]
    pub old: Option<String>,
    /// The new version
    pub new: Option<String>,
    /// Show only the files that match
    pub glob: Option<String>,
    /// Hide the hunks that only re-wrap docstrings or move example markers
    #[arg(long)]
    pub hide_cosmetic: bool,
    /// Keep the inputs in the order given
    #[arg(long)]
    pub keep_order: bool,
}

#[derive(Args)]
pub(super) struct Init {
    /// Where to write it; - is standard output
    #[arg(default_value = crate::settings::FILE_NAME)]
    pub file: PathBuf,
    /// Print the JSON Schema of the settings instead
    #[arg(long)]
    pub schema: bool,
}

fn version(text: &str) -> Result<Version, &'static str> {
    Version::parse(text).ok_or("write a PEP 440 or SemVer version, such as 1.4.0")
}

impl Arguments {
    pub(super) fn settings(&self) -> Result<Settings> {
        let mut settings = match &self.config {
            Some(file) => Settings::load(file)?,
            None => Settings::discover(&std::env::current_dir().unwrap_or_default())?,
        };
        settings.environment = super::environment::read();
        settings.is_package_named = self.package.is_some();
        settings.package = self.package.clone().or(settings.package);
        settings.tag_prefix = self.tag_prefix.clone().or(settings.tag_prefix);
        Ok(settings)
    }
}

impl Gen {
    pub(super) fn format(&self) -> Format {
        let by_suffix =
            || Format::from_str(self.output.as_ref()?.extension()?.to_str()?, true).ok();
        self.format
            .or_else(|| by_suffix().filter(|_| self.template.is_none()))
            .unwrap_or(Format::Markdown)
    }
}

impl Inputs {
    pub(super) fn request(&self) -> Request {
        Request { inputs: self.inputs.clone(), keep_order: self.keep_order, ..Request::default() }
    }
}
