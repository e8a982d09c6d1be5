//! A repository's own files cannot make the tool read or write outside its work tree.
#![cfg(unix)]

use crate::support::{Outcome, Scratch, assert_has};

const SECRET: &str = "mocktoken";

/// The repository, and a folder outside it. Each holds the secret.
fn repository() -> (Scratch, Scratch) {
    let (scratch, outside) = (Scratch::repository("def a(): ..."), Scratch::new());
    scratch.git(&["remote", "add", "origin", &format!("https://ci:{SECRET}@example.com/a/b.git")]);
    scratch.package(".", "def b(): ...");
    outside.write("secret", SECRET);
    (scratch, outside)
}

#[track_caller]
fn assert_contained(outcome: &Outcome, name: &str) {
    outcome.refused(&[name, "outside the work tree or into .git"]);
    assert!(!outcome.err.contains(SECRET));
}

#[test]
fn a_found_template_stays_inside_and_a_named_one_may_be_anywhere() {
    let (scratch, outside) = repository();
    let secret = outside.path("secret").display().to_string();
    scratch.link("linked.tera", &secret).link("folder", ".git");
    for path in [".git/config", "pkg/../.git/config", &secret, "linked.tera", "folder/config"] {
        scratch.write("changelog.yaml", format!("template: {path}"));
        assert_contained(&scratch.run(&["gen"]), "changelog.yaml");
    }
    scratch.write("pkg/changelog.yaml", "template: ../own.tera").write("own.tera", "Own.");
    assert_eq!(scratch.run_in("pkg", &["gen"]).success(), "Own.");
    scratch.write("changelog.yaml", format!("template: {secret}"));
    assert_eq!(scratch.run(&["gen", "--config", "changelog.yaml"]).success(), SECRET);
}

#[test]
fn a_linked_settings_file_stays_inside() {
    let (scratch, _outside) = repository();
    assert_contained(
        &scratch.link("changelog.yaml", ".git/config").run(&["gen"]),
        "changelog.yaml",
    );
}

#[test]
fn notes_are_not_written_through_a_link_that_leaves() {
    for target in ["secret", "not yet there", ".git/config"] {
        let (scratch, outside) = repository();
        let home = if target.starts_with(".git") { &scratch } else { &outside };
        let before = std::fs::read(home.path(target)).ok();
        scratch.link("CHANGELOG.md", &home.path(target).display().to_string());
        for flag in ["--write", "--write=CHANGELOG.md", "--output=CHANGELOG.md"] {
            assert_contained(&scratch.run(&["gen", flag, "--force"]), "CHANGELOG.md");
        }
        assert_eq!(std::fs::read(home.path(target)).ok(), before);
    }
    let (scratch, outside) = repository();
    scratch.run(&["gen", "-o", &outside.path("notes.md").display().to_string()]).success();
    assert_has(&outside.read("notes.md"), &["pkg.b"]);
}
