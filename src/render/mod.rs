//! Writes releases as Markdown, JSON or HTML. Nothing outside this module sees Tera.

mod asides;
mod budget;
mod by_resource;
mod citing;
mod docs;
pub mod findings;
mod html;
mod hunks;
mod json;
mod lines;
mod naming;
mod notes;
mod overflow;
mod readers;
mod stories;
mod summary;
mod sweeps;
mod template;
pub mod text;
mod wording;

use anyhow::Result;
use rayon::prelude::*;
use serde::Serialize;

pub use hunks::{DiffStyle, file_diff};
pub use template::Template;
use wording::Wording;

use crate::release::{Heading, Readers, Release};
use crate::settings::Settings;
use crate::version::Bump;
use notes::Notes;

const SCHEMA: u32 = 1;

/// The JSON output, which is also the templates' context.
#[derive(Serialize)]
struct Context<'r> {
    schema: u32,
    package: &'r str,
    releases: Vec<ReleaseContext<'r>>,
}

#[derive(Serialize)]
struct ReleaseContext<'r> {
    #[serde(flatten)]
    heading: &'r Heading,
    bump: Bump,
    #[serde(skip_serializing_if = "Option::is_none")]
    used_by: Option<&'r Readers>,
    changes: Vec<json::Change<'r>>,
    notes: &'r Notes,
}

pub struct Renderer<'s> {
    pub settings: &'s Settings,
    /// List what would be summarised.
    pub full: bool,
    pub max_bytes: Option<usize>,
}

impl Renderer<'_> {
    fn notes(&self, releases: &[Release]) -> Vec<Notes> {
        releases.par_iter().map(|release| Notes::new(release, self.settings, self.full)).collect()
    }

    pub fn markdown(&self, releases: &[Release], template: &Template) -> Result<String> {
        // The built-in templates read only the notes, and a large release has far more changes than lines.
        let render =
            |notes: &[Notes]| template.render(&context(releases, notes, !template.is_built_in()));
        let notes = self.notes(releases);
        self.max_bytes
            .map_or_else(|| render(&notes), |max_bytes| budget::fit(&notes, max_bytes, render))
    }

    pub fn json(&self, releases: &[Release]) -> Result<String> {
        Ok(serde_json::to_string_pretty(&context(releases, &self.notes(releases), true))? + "\n")
    }

    pub fn html(&self, releases: &[Release]) -> Result<String> {
        html::page(releases, &self.notes(releases), &self.settings.titles)
    }
}

fn context<'r>(releases: &'r [Release], notes: &'r [Notes], with_changes: bool) -> Context<'r> {
    let each = releases.iter().zip(notes).map(|(release, notes)| ReleaseContext {
        heading: &release.heading,
        bump: release.bump,
        used_by: release.readers.as_ref(),
        changes: json::changes(if with_changes { &release.entries } else { &[] }, release),
        notes,
    });
    Context {
        schema: SCHEMA,
        package: releases.first().map_or("", |release| &release.package),
        releases: each.collect(),
    }
}
