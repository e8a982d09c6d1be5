//! Entry points: the commands that a distribution installs, and the plugins that it registers.

use std::collections::HashMap;

use configparser::ini::Ini;

pub(super) const CONSOLE: &str = "console_scripts";
pub(super) const GUI: &str = "gui_scripts";

pub(super) struct EntryPoint {
    pub group: String,
    pub name: String,
    /// `module:function`
    pub target: String,
}

impl EntryPoint {
    pub(super) fn new(group: &str, name: &str, target: &str) -> Self {
        let target = target.split('[').next().unwrap_or(target).replace(' ', "");
        Self { group: group.to_owned(), name: name.trim().to_owned(), target }
    }
}

/// Reads the format of `entry_points.txt`, in which indentation means nothing.
pub(super) fn parse(text: &str) -> Vec<EntryPoint> {
    let text = text.lines().map(str::trim).collect::<Vec<_>>().join("\n");
    let mut all = Vec::new();
    for (group, points) in parse_ini(&text, &['=']).unwrap_or_default() {
        let points = points.into_iter().filter_map(|(name, target)| Some((name, target?)));
        all.extend(points.map(|(name, target)| EntryPoint::new(&group, &name, &target)));
    }
    all
}

type Sections = HashMap<String, HashMap<String, Option<String>>>;

/// As Python's `configparser` reads it, with keys in their own case.
pub(super) fn parse_ini(text: &str, delimiters: &[char]) -> Result<Sections, String> {
    let mut options = Ini::new_cs().defaults();
    options.delimiters = delimiters.to_vec();
    options.multiline = true;
    options.enable_inline_comments = false;
    Ini::new_from_defaults(options).read(text.to_owned())
}
