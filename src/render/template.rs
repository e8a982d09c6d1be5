//! Loads and runs Tera templates.

use std::path::Path;

use anyhow::{Context as _, Result, anyhow};
use serde::Serialize;
use tera::{Kwargs, State, Tera};

use super::text;

/// Each can also be included by a user's template, under this name.
const BUILT_IN: [(&str, &str); 3] = [
    ("changelog", include_str!("../../templates/changelog.md.tera")),
    ("release", include_str!("../../templates/release.md.tera")),
    ("body", include_str!("../../templates/body.md.tera")),
];

pub struct Template {
    tera: Tera,
    name: String,
    is_built_in: bool,
}

impl Template {
    pub fn built_in(name: &str) -> Option<Result<Self>> {
        BUILT_IN[..2].iter().any(|(built_in, _)| *built_in == name).then(|| Self::new(name, None))
    }

    pub fn read(path: &Path) -> Result<Self> {
        let bytes = std::fs::read(path).with_context(|| {
            format!(
                "cannot read the template {}; name a Tera file, or the built-in `changelog` or `release`",
                path.display()
            )
        })?;
        Self::new(&path.display().to_string(), Some(&encoding_rs::UTF_8.decode(&bytes).0))
    }

    pub(super) fn new(name: &str, source: Option<&str>) -> Result<Self> {
        let mut tera = Tera::new();
        tera.register_filter("markdown_text", |value: &str, _: Kwargs, _: &State| {
            text::prose(value)
        });
        tera.register_filter("markdown_code", |value: &str, _: Kwargs, _: &State| {
            text::code(value)
        });
        let templates = BUILT_IN.into_iter().chain(source.map(|source| (name, source)));
        tera.add_raw_templates(templates).map_err(|error| invalid(name, &error))?;
        Ok(Self { tera, name: name.to_owned(), is_built_in: source.is_none() })
    }

    pub(super) fn is_built_in(&self) -> bool {
        self.is_built_in
    }

    pub(super) fn render(&self, context: &impl Serialize) -> Result<String> {
        let render = || self.tera.render(&self.name, &tera::Context::from_serialize(context)?);
        let text = render().map_err(|error| invalid(&self.name, &error))?;
        Ok(if self.is_built_in() { format!("{}\n", text.trim()) } else { text })
    }
}

fn invalid(name: &str, error: &tera::Error) -> anyhow::Error {
    anyhow!("{error}").context(format!(
        "the template {name} is not valid; correct it (`--format json` shows its context)"
    ))
}
