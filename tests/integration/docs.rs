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

/// One version of the package that a `diff` block shows. A line such as `# pkg/a.py` starts a file.
fn side_of(diff: &str, left_out: char) -> String {
    let kept = diff.lines().filter(|line| !line.starts_with(left_out));
    let lines = kept.map(|line| line.get(1..).unwrap_or_default().replace("# pkg/", "#> pkg/"));
    lines.collect::<Vec<_>>().join("\n")
}

#[test]
fn each_edit_in_the_manual_is_followed_by_its_real_notes() {
    for page in ["docs/public.md", "docs/rules.md"] {
        assert_current(page, |text| {
            let mut parts = text.split("```diff\n");
            let mut updated = parts.next().unwrap().to_owned();
            for part in parts {
                let (diff, rest) = part.split_once("```\n").unwrap();
                let (between, rest) = rest.split_once("```text\n").unwrap();
                let scratch = Scratch::pair(&side_of(diff, '+'), &side_of(diff, '-'));
                let notes = scratch.run(&["gen", "old", "new"]).success();
                let sections = &notes[notes.find("### ").unwrap()..];
                let rest = rest.split_once("```\n").unwrap().1;
                write!(updated, "```diff\n{diff}```\n{between}```text\n{sections}```\n{rest}")
                    .unwrap();
            }
            updated
        });
    }
}
