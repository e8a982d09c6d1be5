//! Chooses the command that is pip, and runs it where no repository can steer it.

use std::ffi::OsString;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use anyhow::{Context, Result, bail, ensure};
use regex::Regex;

use super::log::Log;
use crate::cleanup::Helper;
use crate::settings::Settings;
use crate::text;

/// Tried in this order where no setting chooses.
const DEFAULTS: &[&str] =
    &["pip", "pip3", "python3 -m pip", "python -m pip", "uvx pip", "uv tool run pip"];
/// What a settings file may choose when it was only found. `uv run` and the like would build the
/// project.
static USUAL: LazyLock<Regex> = LazyLock::new(|| {
    let python = r"(python(3(\.[0-9]+)?)?|py( -3(\.[0-9]+)?)?)";
    text::pattern(&format!(r"^(pip(3(\.[0-9]+)?)?|({python} -m|uvx|uv tool run|pipx run) pip)$"))
});
const COMMON_FLAGS: [&str; 4] =
    ["--disable-pip-version-check", "--no-input", "--no-color", "--ignore-requires-python"];
/// An empty variable would not override pip's own settings file, but an empty file does.
const EMPTY_FILE: &str = if cfg!(windows) { "NUL" } else { "/dev/null" };
/// The shell's code for a command that it cannot find, which version managers' shims also use.
const NOT_FOUND: i32 = 127;

pub(super) struct Launcher {
    chosen: Option<String>,
    /// The settings file that chose, if it was found and not named.
    found_in: Option<PathBuf>,
    environment: Vec<(String, OsString)>,
}

impl Launcher {
    pub(super) fn new(settings: &Settings) -> Self {
        let found = settings.file.as_ref().filter(|file| file.boundary.is_some());
        let is_from_file = settings.environment.pip.is_none() && settings.pip.is_some();
        Self {
            chosen: settings.environment.pip.clone().or_else(|| settings.pip.clone()),
            found_in: found.filter(|_| is_from_file).map(|file| file.path.clone()),
            environment: settings.environment.pip_paths.clone(),
        }
    }

    pub(super) fn run(&self, arguments: &[&str], target: &str, folder: &Path) -> Result<Log> {
        let commands = self.chosen.as_deref().map_or(DEFAULTS.to_vec(), |chosen| vec![chosen]);
        let log_file = folder.join("pip.log");
        for command in &commands {
            let mut process = self.command(command, folder)?;
            // The file has every detail, however quiet pip's settings make it.
            process.args(arguments).args(COMMON_FLAGS).arg("--log").arg(&log_file);
            if arguments[0] == "download" {
                process.arg("--dest").arg(folder);
            }
            process.args(["--", target]);
            let Ok((code, output)) = output_of(process) else { continue };
            if code != Some(NOT_FOUND) && !output.contains("No module named pip") {
                let details = std::fs::read(&log_file).unwrap_or_default();
                return Ok(Log::new(code, output, &String::from_utf8_lossy(&details)));
            }
        }
        bail!(
            "cannot run `{}` to fetch {target}; install pip or uv, or pass wheel files",
            commands[0]
        )
    }

    fn command(&self, text: &str, folder: &Path) -> Result<Command> {
        let words = shlex::split(text).filter(|words| !words.is_empty());
        let words = words.context("the `pip` setting is not a command; correct it")?;
        let is_usual = USUAL.is_match(&words.join(" ")) && !words[0].contains(' ');
        if let Some(file) = &self.found_in {
            ensure!(
                is_usual,
                "`pip` in {0} may only be pip, python -m pip, uvx pip or pipx run pip; to run another \
                 command, put it in the variable CHANGELOG_PIP, or pass --config {0}",
                file.display()
            );
        }
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).stdin(Stdio::null());
        // In the repository, a `pip.py`, a `uv.toml` or a `.python-version` would decide what runs.
        // The user's own pip reads none of them, and its settings may have relative paths.
        let is_own_pip = self.found_in.is_none() && words[0].starts_with("pip") && words.len() == 1;
        if is_usual && !is_own_pip {
            command.current_dir(folder).envs(self.environment.iter().cloned());
        }
        command.env("PYTHONSAFEPATH", "1").env("PIP_QUIET", "0").env("TMPDIR", folder);
        // What the user may install has no bearing on what can be compared.
        command.env("PIP_CONSTRAINT", EMPTY_FILE).env("PIP_REQUIREMENT", EMPTY_FILE);
        command.env("PIP_REQUIRE_HASHES", "0").env("PIP_REQUIRE_VIRTUALENV", "0");
        Ok(command)
    }
}

/// The exit code, and standard output and standard error as one text.
fn output_of(mut command: Command) -> std::io::Result<(Option<i32>, String)> {
    let (mut reader, writer) = std::io::pipe()?;
    let helper = Helper::start(command.stdout(writer.try_clone()?).stderr(writer))?;
    // The command holds the pipe open too.
    drop(command);
    let mut output = Vec::new();
    reader.read_to_end(&mut output)?;
    Ok((helper.wait()?.code(), String::from_utf8_lossy(&output).into_owned()))
}
