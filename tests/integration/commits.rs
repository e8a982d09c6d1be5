//! Reverts, and the footers of commit messages.

use crate::support::{Scratch, assert_has};

const BREAK: &str = "feat!: count from one (#7)";

/// Whether the break is in the notes after these commits, where `%1` is the id of the first.
fn is_announced(messages: &[&str]) -> bool {
    let scratch = Scratch::repository("def a(): return 'start'");
    let mut ids: Vec<String> = Vec::new();
    for (index, message) in messages.iter().enumerate() {
        let mut message = (*message).to_owned();
        for (number, id) in (1..).zip(&ids) {
            message =
                message.replace(&format!("%{number}"), id).replace(&format!("~{number}"), &id[..8]);
        }
        scratch.package(".", &format!("def a(): return {index}")).commit(&message);
        ids.push(scratch.git(&["rev-parse", "HEAD"]).trim().to_owned());
    }
    scratch.entries(&["gen"]).iter().any(|entry| entry.starts_with("break-announced"))
}

#[test]
fn every_form_of_revert_undoes_its_commit() {
    for revert in [
        "Undo\n\nThis reverts commit %1.",
        "Undo\n\nThis reverts commit ~1 (feat!: count from one, 2024-03-15).",
        "Undo\n\nThis reverts commits 0123abcd and\n~1.",
        "Undo (#8)\n\nReverts acme/pkg#7",
        "revert: that\n\nRefs: 0123abcd, ~1",
        "revert: feat!: count from one",
        "Revert \"feat!: count from one (#7)\" (#8)\n\nThis reverts commit 0123abcd.",
    ] {
        assert!(!is_announced(&[BREAK, revert]), "{revert}");
    }
    for other in ["Soften\n\nThis partially reverts commit %1.", "fix: more\n\nRefs: ~1"] {
        assert!(is_announced(&[BREAK, other]), "{other}");
    }
}

#[test]
fn a_revert_of_a_revert_restores() {
    let (revert, again) = ("Revert \"feat!: count from one\"", "Reapply \"feat!: count from one\"");
    assert!(is_announced(&[
        BREAK,
        "Undo\n\nThis reverts commit %1.",
        "Redo\n\nThis reverts commit %2."
    ]));
    assert!(is_announced(&[BREAK, revert, again]));
    assert!(!is_announced(&[BREAK, revert, again, &format!("Revert \"{again}\"")]));
    assert!(is_announced(&[again]));
    // The break was released before, and is as it was then.
    assert!(!is_announced(&[revert, again]));
}

#[test]
fn a_reverted_merge_takes_its_commits_along() {
    let scratch = Scratch::repository("def a(): return 0");
    scratch.git(&["switch", "-qc", "topic"]);
    scratch.package(".", "def a(): return 1").commit(BREAK).git(&["switch", "-q", "main"]);
    scratch.git(&["merge", "-q", "--no-ff", "-m", "Merge", "topic"]);
    assert_eq!(scratch.run(&["check"]).code, Some(1));
    scratch.git(&["revert", "--no-edit", "-m", "1", "HEAD"]);
    scratch.run(&["check"]).success();
}

#[test]
fn a_footer_ends_at_the_next() {
    let scratch = Scratch::repository("def a(): return 0");
    let footers = "BREAKING CHANGE: Apples\nare gone\nBREAKING-CHANGE:\n\nPears too.\nCloses #4\nSigned-off-by: T";
    scratch.package(".", "def a(): return 1").commit(&format!("Count anew\n\n{footers}"));
    assert_has(
        &scratch.run(&["gen"]).success(),
        &["- Count anew (", "). Apples are gone. Pears too.\n"],
    );
}

#[test]
fn a_fragment_that_was_taken_back_is_not_told() {
    let scratch = Scratch::repository("def f(): return 1");
    scratch.write("changelog.d/7.feature.rst", "Calls now fail loudly.");
    scratch.write("changelog.d/7.bugfix.rst", "Calls warn.");
    scratch.package(".", "def f(): return 2").commit("Rework the calls");
    scratch.git(&["rm", "-q", "changelog.d/7.feature.rst"]);
    scratch.write("changelog.d/7.bugfix.rst", "Calls now give a warning.").commit("Only warn");
    let notes = scratch.run(&["gen"]).success();
    assert!(notes.contains("Calls now give a warning") && !notes.contains("loudly"), "{notes}");
}
