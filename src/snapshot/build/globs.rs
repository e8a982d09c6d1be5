//! The two kinds of pattern that build backends use.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::snapshot::paths::ancestors;

/// A pattern that is not valid matches nothing.
pub(super) struct Globs(GlobSet);

impl Globs {
    /// As Python's `glob` has them: `*` stays within a folder, and `**` crosses folders.
    pub(super) fn of_paths<T: AsRef<str>>(patterns: impl IntoIterator<Item = T>) -> Self {
        Self::new(patterns, true)
    }

    /// As Python's `fnmatch` has them: `*` is any text.
    pub(super) fn of_names<T: AsRef<str>>(patterns: impl IntoIterator<Item = T>) -> Self {
        Self::new(patterns, false)
    }

    fn new<T: AsRef<str>>(patterns: impl IntoIterator<Item = T>, stops_at_slash: bool) -> Self {
        let mut all = GlobSetBuilder::new();
        for pattern in patterns {
            let pattern = pattern.as_ref().trim_start_matches("./").trim_end_matches('/');
            if let Ok(glob) = GlobBuilder::new(pattern).literal_separator(stops_at_slash).build() {
                all.add(glob);
            }
        }
        Self(all.build().unwrap_or_default())
    }

    pub(super) fn matches(&self, text: &str) -> bool {
        self.0.is_match(text)
    }

    /// Whether a pattern names the file or a folder that holds it.
    pub(super) fn covers(&self, path: &str) -> bool {
        !self.0.is_empty() && ancestors(path).any(|part| self.matches(part))
    }
}
