//! Reads the environment variables that bear on the settings.

use std::ffi::OsString;
use std::path::Path;

use crate::settings::Environment;

/// pip's variables whose words may be paths from the current folder.
const PIP_PATHS: &[&str] = &[
    "PIP_CACHE_DIR",
    "PIP_CERT",
    "PIP_CLIENT_CERT",
    "PIP_CONFIG_FILE",
    "PIP_EXTRA_INDEX_URL",
    "PIP_FIND_LINKS",
    "PIP_INDEX_URL",
];

pub(super) fn read() -> Environment {
    let pip = std::env::var("CHANGELOG_PIP").ok().filter(|command| !command.trim().is_empty());
    let pip_paths = PIP_PATHS.iter().filter_map(|name| {
        Some(((*name).to_owned(), with_absolute_paths(name, &std::env::var(name).ok()?)))
    });
    Environment { pip, pip_paths: pip_paths.collect() }
}

pub(super) fn threads() -> Option<usize> {
    std::env::var("RAYON_NUM_THREADS").ok()?.parse().ok()
}

fn with_absolute_paths(name: &str, value: &str) -> OsString {
    let absolute = |word: &str| {
        let path = Some(Path::new(word)).filter(|path| path.is_relative() && path.exists())?;
        std::path::absolute(path).ok()
    };
    if !matches!(name, "PIP_FIND_LINKS" | "PIP_EXTRA_INDEX_URL") {
        return absolute(value).map_or_else(|| value.into(), Into::into);
    }
    // pip splits these at spaces, which only a URL can escape.
    let as_url = |word: &str| Some(url::Url::from_file_path(absolute(word)?).ok()?.to_string());
    let words =
        value.split_whitespace().map(|word| as_url(word).unwrap_or_else(|| word.to_owned()));
    words.collect::<Vec<_>>().join(" ").into()
}
