//! Files that are generated from the code. `UPDATE_DOCS=1 cargo test` rewrites them.

use std::fmt::Write;
use std::path::Path;

use api_changelog::change::KINDS;
use api_changelog::settings::Settings;

use crate::support::{ROOT, Scratch};

#[track_caller]
fn assert_current(file: &str, update: impl Fn(&str) -> String) {
    let path = Path::new(ROOT).join(file);
    let found = std::fs::read_to_string(&path).unwrap_or_default();
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, update(&found)).unwrap();
    } else {
        assert!(found == update(&found), "{file} is stale; run UPDATE_DOCS=1 cargo test");
    }
}

#[test]
fn the_settings_schema_is_current() {
    assert_current("config/changelog.schema.json", |_| Settings::schema());
}

#[test]
fn the_table_of_kinds_is_current() {
    assert_current("docs/kinds.md", |page| {
        let mut page = page.split("\n## Security\n").next().unwrap().to_owned();
        for rows in KINDS.chunk_by(|left, right| left.category == right.category) {
            write!(page, "\n## {:?}\n\n| Kind | Meaning |\n|---|---|\n", rows[0].category).unwrap();
            for row in rows {
                writeln!(page, "| `{}` | {} |", row.id, row.explanation).unwrap();
            }
        }
        page
    });
}

#[test]
fn the_readme_shows_the_real_notes_of_the_example() {
    let [old, new] = ["old", "new"].map(|side| format!("{ROOT}/examples/{side}"));
    let notes = Scratch::new().run(&["gen", &old, &new]).success();
    assert_current("README.md", |page| {
        let (before, rest) = page.split_once("```markdown\n").unwrap();
        format!("{before}```markdown\n{notes}```\n{}", rest.split_once("\n```\n").unwrap().1)
    });
}
