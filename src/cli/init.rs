//! `changelog init`

use std::process::ExitCode;

use anyhow::{Result, ensure};

use super::arguments::Init;
use super::console::Console;
use crate::plan::Observer;
use crate::settings::{DEFAULTS, Settings};

pub(super) fn run(arguments: &Init, console: &Console) -> Result<ExitCode> {
    let name = arguments.file.display();
    if arguments.schema {
        console.print(&Settings::schema())?;
    } else if arguments.file.as_os_str() == "-" {
        console.print(&commented_defaults())?;
    } else {
        ensure!(
            arguments.file.symlink_metadata().is_err(),
            "{name} exists already; edit it, or move it away first"
        );
        super::files::replace(&arguments.file, &commented_defaults())?;
        console.notice(&format!("wrote {name}"));
    }
    Ok(ExitCode::SUCCESS)
}

/// Every setting is commented out, so that the file keeps following the defaults.
fn commented_defaults() -> String {
    let lines = DEFAULTS.lines().map(|line| match line.trim_start().strip_prefix('#') {
        _ if line.is_empty() => "\n".to_owned(),
        Some(_) => format!("{}\n", line.replacen('#', "##", 1)),
        None => format!("# {line}\n"),
    });
    let opening = "## Settings for changelog. Each is shown with its default; remove the \"# \" before one to change it.\n\n";
    std::iter::once(opening.to_owned()).chain(lines).collect()
}
