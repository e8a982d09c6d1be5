//! Each folder of `tests/fixtures` holds an old and a new package, and a snapshot of their notes.

use std::path::{Path, PathBuf};

use crate::support::{ROOT, Scratch};

fn fixtures() -> Vec<PathBuf> {
    let folders = std::fs::read_dir(Path::new(ROOT).join("tests/fixtures")).unwrap();
    folders.map(|folder| folder.unwrap().path()).collect()
}

#[test]
fn notes_match_their_snapshots() {
    for fixture in fixtures() {
        let [old, new] = ["old", "new"].map(|side| fixture.join(side).display().to_string());
        let notes = Scratch::new().run(&["gen", &old, &new]).success();
        insta::with_settings!({ snapshot_path => &fixture, prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!("notes", notes);
        });
    }
}

#[test]
fn each_fixture_against_itself_is_empty() {
    for side in fixtures()
        .iter()
        .flat_map(|fixture| ["old", "new"].map(|side| fixture.join(side).display().to_string()))
    {
        let release = &Scratch::new().releases(&["gen", &side, &side])[0];
        assert_eq!(
            (&release["bump"], &release["changes"]),
            (&"none".into(), &serde_json::json!([])),
            "{side}"
        );
    }
}
