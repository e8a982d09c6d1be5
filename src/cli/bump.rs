//! `changelog bump`

use std::process::ExitCode;

use anyhow::{Context, Result};

use super::arguments::Inputs;
use super::console::Console;
use crate::plan::Plan;
use crate::release::Gate;
use crate::settings::Settings;
use crate::version::{Bump, Version};

pub(super) fn run(arguments: &Inputs, settings: &Settings, console: &Console) -> Result<ExitCode> {
    let request = arguments.request();
    let plan = Plan::new(&request, settings, console)?;
    let releases = super::releases(&plan, &request, settings, console)?;
    super::ensure_all_parsed(&releases)?;
    let newest = releases.first().context("there is nothing to compare")?;
    if newest.bump == Bump::None {
        console.warn("nothing changed, so the version stays");
    }
    let first = || {
        newest.is_first().then(|| {
            newest.heading.version.as_ref().map_or("0.1.0", |version| version.as_str()).to_owned()
        })
    };
    let next = Gate::new(settings).next_version(newest, super::today()).or_else(first).with_context(|| {
        format!(
            "the old input has no version to take a {} step from; pass a wheel, a tag or a project with a version",
            newest.bump.name()
        )
    })?;
    let declared = newest.heading.version.as_ref().filter(|_| newest.heading.is_only_declared);
    if let Some(declared) =
        declared.filter(|declared| Version::parse(&next).is_some_and(|next| next < **declared))
    {
        console.warn(&format!(
            "the project's files already declare {declared}, which is higher than the changes need"
        ));
    }
    console.print(&format!("{next}\n")).map(|_| ExitCode::SUCCESS)
}
