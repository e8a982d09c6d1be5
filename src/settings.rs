//! The settings: the embedded defaults, then a `changelog.yaml` on top of them.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use globset::{Glob, GlobSet, GlobSetBuilder};
use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_yaml::Value;

use crate::boundary::Boundary;
use crate::change::{Breaks, Category, KINDS, Kind};
use crate::diff::Options;
use crate::snapshot::Limits;

pub const DEFAULTS: &str = include_str!("../config/default.yaml");
pub const FILE_NAME: &str = "changelog.yaml";

/// Settings for changelog, which compares two versions of a Python package.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    /// The project's folder in a monorepo, from the repository's root.
    pub package: Option<String>,
    /// What precedes the version in this project's tags.
    pub tag_prefix: Option<String>,
    /// Globs of files or dotted names that are not compared.
    pub exclude: Vec<String>,
    /// Kinds of change to leave out.
    pub ignore: Vec<Kind>,
    /// Kinds to move to another category.
    pub categories: BTreeMap<Kind, Category>,
    /// The heading of each section.
    pub titles: BTreeMap<Topic, String>,
    /// More regular expressions for the markers around examples in docstrings.
    pub example_markers: Vec<String>,
    /// A built-in template, or a Tera file beside the settings.
    pub template: String,
    /// Whether pull requests, commits, news fragments and links join the notes.
    pub commits: bool,
    /// Whether each link is followed by its author.
    pub authors: bool,
    /// What a version number promises.
    pub versioning: Versioning,
    pub check: Check,
    /// The command that downloads releases.
    pub pip: Option<String>,
    pub limits: Limits,
    /// The user typed `package` as a flag, so it is meant for the inputs of this run.
    #[serde(skip)]
    pub is_package_named: bool,
    #[serde(skip)]
    pub file: Option<SettingsFile>,
    #[serde(skip)]
    pub environment: Environment,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Versioning {
    /// A break takes a major step.
    Semver,
    /// A minor step may bring the breaks that were deprecated or are announced by name.
    Deprecation,
    /// Versions are dates, and any but a patch may bring such breaks.
    Calver,
}

/// A section of the notes, in their order.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Topic {
    Security,
    /// The changes that act on deployed resources, and break no code.
    Stacks,
    Breaking,
    Deprecated,
    Added,
    Changed,
    Fixed,
    /// The breaks that only a type checker sees.
    Typing,
    /// The breaks that a client may meet.
    Possible,
    /// The breaks that a client has guarded against.
    Guarded,
    Docs,
    Cosmetic,
    Internal,
}

impl From<Category> for Topic {
    fn from(category: Category) -> Self {
        match category {
            Category::Security => Self::Security,
            Category::Breaking => Self::Breaking,
            Category::Deprecated => Self::Deprecated,
            Category::Added => Self::Added,
            Category::Changed => Self::Changed,
            Category::Fixed => Self::Fixed,
            Category::Docs => Self::Docs,
            Category::Cosmetic => Self::Cosmetic,
            Category::Internal => Self::Internal,
        }
    }
}

#[derive(Debug)]
pub struct SettingsFile {
    pub path: PathBuf,
    /// Set where the file was found and not named by the user, so that anyone may have written it.
    pub(crate) boundary: Option<Boundary>,
}

/// What environment variables add to the settings.
#[derive(Debug, Default)]
pub struct Environment {
    /// The command that downloads releases.
    pub pip: Option<String>,
    /// pip's own variables, with paths that hold in any folder.
    pub pip_paths: Vec<(String, OsString)>,
}

/// What `changelog check` fails on.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Check {
    /// The breaks that fail the gate.
    pub breaks: Vec<Breaks>,
    /// Whether an addition or a deprecation in a patch release fails it too.
    pub strict: bool,
    /// Known breaks that pass.
    pub accept: Vec<Accepted>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a `path` and a `reason`")]
pub struct Accepted {
    /// The path that `changelog check` prints; `*` stands for any text.
    pub path: String,
    /// Accept only this kind of change to it.
    #[serde(default)]
    pub kind: Option<Kind>,
    /// Why the break is acceptable.
    pub reason: String,
}

impl Default for Settings {
    fn default() -> Self {
        Self::parse("").expect("the embedded defaults are valid")
    }
}

impl Settings {
    /// The settings file in `folder` or the nearest one above it, within the repository.
    fn nearest(folder: &Path) -> Option<PathBuf> {
        for folder in folder.ancestors() {
            let mut files = [FILE_NAME, "changelog.yml"].into_iter().map(|name| folder.join(name));
            let found = files.find(|file| file.is_file());
            if found.is_some() || folder.join(".git").exists() {
                return found;
            }
        }
        None
    }

    /// The settings of the nearest file, or the defaults.
    pub fn discover(folder: &Path) -> Result<Self> {
        let Some(path) = Self::nearest(folder) else { return Ok(Self::default()) };
        let boundary = Boundary::around(path.parent().unwrap_or(folder));
        boundary
            .confine(&path)
            .context("cannot use the settings; remove the link, or pass the file as --config")?;
        let settings = Self::load(&path)?;
        Ok(Self { file: Some(SettingsFile { path, boundary: Some(boundary) }), ..settings })
    }

    pub fn load(path: &Path) -> Result<Self> {
        let bytes = std::fs::read(path)
            .with_context(|| format!("cannot read the settings file {}", path.display()))?;
        let settings = Self::parse(&encoding_rs::UTF_8.decode(&bytes).0);
        let settings = settings.with_context(|| {
            format!(
                "{} is not valid; correct it (`changelog init -` prints every setting)",
                path.display()
            )
        })?;
        Ok(Self { file: Some(SettingsFile { path: path.to_owned(), boundary: None }), ..settings })
    }

    /// The file that the `template` setting names, from the settings' folder.
    pub fn template_file(&self) -> Result<PathBuf> {
        let Some(file) = &self.file else { return Ok(self.template.clone().into()) };
        let path = file.path.parent().unwrap_or(&file.path).join(&self.template);
        if let Some(boundary) = &file.boundary {
            boundary.confine(&path).with_context(|| {
                format!(
                    "cannot use `template` of {}; name a file in the work tree, or pass --template",
                    file.path.display()
                )
            })?;
        }
        Ok(path)
    }

    pub fn parse(text: &str) -> Result<Self> {
        let mut merged: Value = serde_yaml::from_str(DEFAULTS)?;
        let written = serde_yaml::from_str(text).map_err(|error| {
            anyhow!("{error}; indent with spaces, not tabs, and quote a value that starts with `*`")
        })?;
        overlay(&mut merged, written, "");
        let settings: Self = serde_path_to_error::deserialize(merged).map_err(|error| {
            anyhow!("at `{}`: {}", error.path(), reworded(&error.inner().to_string()))
        })?;
        settings.options()?;
        ensure!(
            settings.limits.nesting <= Limits::MAX_NESTING,
            "`limits.nesting` can be {} at most",
            Limits::MAX_NESTING
        );
        for accepted in &settings.check.accept {
            ensure!(
                !accepted.reason.trim().is_empty(),
                "`check.accept` needs a reason for {}",
                accepted.path
            );
        }
        Ok(settings)
    }

    pub fn options(&self) -> Result<Options> {
        let markers = self
            .example_markers
            .iter()
            .map(|pattern| format!("(?:{pattern})"))
            .collect::<Vec<_>>()
            .join("|");
        let markers = Regex::new(&markers).context("at `example_markers`")?;
        ensure!(!markers.is_match(""), "at `example_markers`: a pattern matches empty text");
        Ok(Options {
            example_markers: Some(markers),
            excluded: self.excluded()?,
            judges_each_heir: !self.exclude.is_empty() || !self.check.accept.is_empty(),
            ..Options::default()
        })
    }

    /// A pattern also covers everything inside what it names.
    fn excluded(&self) -> Result<GlobSet> {
        let mut all = GlobSetBuilder::new();
        for pattern in self
            .exclude
            .iter()
            .map(|pattern| pattern.trim_start_matches("./").trim_end_matches('/'))
        {
            let as_files = pattern.trim_end_matches(".*").replace('.', "/");
            let files =
                [format!("{as_files}.py"), format!("{as_files}.pyi"), format!("{as_files}/**")];
            for glob in ["", "/**", ".*", "(*"]
                .map(|inside| format!("{pattern}{inside}"))
                .into_iter()
                .chain(files)
            {
                all.add(Glob::new(&glob).context("at `exclude`")?);
            }
        }
        Ok(all.build()?)
    }

    /// The JSON Schema of a settings file, in which every key is optional.
    pub fn schema() -> String {
        let mut schema = schemars::schema_for!(Self).to_value();
        for pointer in ["", "/$defs/Check", "/$defs/Limits"] {
            schema
                .pointer_mut(pointer)
                .and_then(serde_json::Value::as_object_mut)
                .map(|object| object.shift_remove("required"));
        }
        format!("{schema:#}\n")
    }
}

/// Maps merge key by key, a key without a value keeps its default, and anything else replaces it.
fn overlay(base: &mut Value, over: Value, key: &str) {
    match (base, over) {
        (_, Value::Null) => {}
        (Value::Mapping(base), Value::Mapping(over)) => {
            for (key, value) in over {
                let name = key.as_str().unwrap_or_default().to_owned();
                overlay(base.entry(key).or_insert(Value::Null), value, &name);
            }
        }
        (Value::Sequence(base), Value::Sequence(over)) if key == "example_markers" => {
            base.extend(over);
        }
        (base, over) => *base = over,
    }
}

/// The full list of kinds would bury the name that is wrong, so only the nearest is shown.
fn reworded(cause: &str) -> String {
    let Some((unknown, _)) = cause.split_once(", expected one of `security-fixed`") else {
        return cause.replace("unknown field", "unknown key");
    };
    let written = unknown.split('`').nth(1).unwrap_or_default();
    let nearest = KINDS
        .iter()
        .min_by_key(|row| strsim::levenshtein(written, row.id))
        .map_or("", |row| row.id);
    format!(
        "{}; the nearest is `{nearest}`, and docs/kinds.md lists them all",
        unknown.replace("variant", "kind")
    )
}
