//! Tells when two headings, such as "Fixed" and "Bug fixes", are one category of change.

/// Each row's first word stands for the row.
const CATEGORIES: &[&[&str]] = &[
    &["added", "additions", "feature", "features", "new", "new features"],
    &[
        "breaking",
        "backward incompatible changes",
        "backwards incompatible changes",
        "breaking change",
        "breaking changes",
    ],
    &["changed", "changes", "other changes"],
    &["deprecated", "deprecation", "deprecations"],
    &["documentation", "docs"],
    &["fixed", "bug fix", "bug fixes", "bugfix", "bugfixes", "fix", "fixes"],
    &["improved", "enhancements", "improvements"],
    &["removed", "removals"],
    &["security"],
];

/// A text that is equal for the headings of one category.
pub(super) fn key(heading: &str) -> String {
    let words = heading.split(|letter: char| !letter.is_alphanumeric());
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    let plain = words.join(" ").to_lowercase();
    let row = CATEGORIES.iter().find(|row| row.contains(&plain.as_str()));
    row.map_or(plain, |row| row[0].to_owned())
}

pub(super) fn is_known(heading: &str) -> bool {
    let key = key(heading);
    CATEGORIES.iter().any(|row| row[0] == key)
}
