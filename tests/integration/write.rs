//! `changelog gen --write`.

use crate::support::{BINARY, Outcome, Scratch, assert_has};

const BLOCK: &str = "<!-- api-changelog:start -->\n\n1 new function since 1.0.0.\n\n### Added\n\n- Function `pkg.b`.\n\n<!-- api-changelog:end -->";
const RELEASE: [&str; 6] = ["gen", "--write", "--release", "1.1.0", "--date", "2024-05-06"];

fn repository() -> Scratch {
    let scratch = Scratch::repository("def a(): ...");
    scratch.package(".", "def a(): ...\ndef b(): ...");
    scratch
}

/// In `after`, `@` stands for the generated block and `%` for the whole new section.
#[track_caller]
fn assert_written(before: &str, after: &str) {
    let after = after.replace('%', "## [1.1.0] - 2024-05-06\n\n@").replace('@', BLOCK);
    for dress in [
        |text: &str| text.to_owned(),
        |text: &str| text.replace('\n', "\r"),
        |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n")),
    ] {
        let scratch = repository();
        scratch.write("CHANGELOG.md", dress(before));
        for _ in 0..2 {
            scratch.run(&RELEASE).success();
            assert_eq!(scratch.read("CHANGELOG.md"), dress(&after));
        }
    }
}

#[test]
fn a_missing_file_is_created() {
    let scratch = repository();
    scratch.run_in("pkg", &["gen", "--write"]).success();
    assert_eq!(
        scratch.read("CHANGELOG.md"),
        format!("# Changelog\n\n## [Unreleased]\n\n{BLOCK}\n")
    );
    scratch.run(&["gen", "--write=NEWS.md"]).success();
    assert_eq!(scratch.read("NEWS.md"), scratch.read("CHANGELOG.md"));
}

#[test]
fn the_section_goes_in_version_order_under_any_heading_style() {
    for heading in [
        "## [1.0] - 2024-01-01",
        "## v1.0.0 (2024-01-01)",
        "## [1.0.0](https://example.com/1)",
        "1.0.0\n-----",
        "## Version 1.0",
    ] {
        assert_written(
            &format!("# Log\n\nIntro.\n\n{heading}\n\n- Old.\n"),
            &format!("# Log\n\nIntro.\n\n%\n\n{heading}\n\n- Old.\n"),
        );
    }
    assert_written(
        "## 1.10\n\n### Python 3.9 support\n\n## 0.9\n",
        "## 1.10\n\n### Python 3.9 support\n\n%\n\n## 0.9\n",
    );
    assert_written("## 0.9\n\n## 1.0\n\nOldest first.", "## 0.9\n\n## 1.0\n\nOldest first.\n\n%\n");
    assert_written("# 1.0.0\n", "# [1.1.0] - 2024-05-06\n\n@\n\n# 1.0.0\n");
}

#[test]
fn fences_and_link_definitions_are_no_sections() {
    assert_written(
        "# Log\n\n```\n## 1.1.0\n<!-- api-changelog:start -->\n```\n",
        "# Log\n\n```\n## 1.1.0\n<!-- api-changelog:start -->\n```\n\n%\n",
    );
    assert_written(
        "## [2.0]\n\n- Newer.\n\n[2.0]: https://example.com\n",
        "## [2.0]\n\n- Newer.\n\n%\n\n[2.0]: https://example.com\n",
    );
}

#[test]
fn what_people_wrote_in_the_section_survives() {
    assert_written(
        "## 1.1.0 (soon)\n\nBy hand.\n## 1.0\n",
        "## 1.1.0 (soon)\n\nBy hand.\n\n@\n\n## 1.0\n",
    );
    let stale = "<!-- api-changelog:start -->\n## 0.1\nStale.\n<!-- api-changelog:end -->";
    assert_written(
        &format!("## 1.1.0\nAbove.\n\n{stale}\nBelow.\n"),
        "## 1.1.0\nAbove.\n\n@\nBelow.\n",
    );
}

#[test]
fn unreleased_becomes_the_release() {
    assert_written(
        "## [Unreleased]\n\nBy hand.\n\n## 1.0\n",
        "## [1.1.0] - 2024-05-06\n\nBy hand.\n\n@\n\n## 1.0\n",
    );
    assert_written("UNRELEASED\n----------\n", "1.1.0 - 2024-05-06\n----------\n\n@\n");
}

#[test]
fn the_whole_history_is_written_once() {
    let scratch = repository();
    scratch.release("v1.1.0", "def a(): ...\ndef b(): ...").release("v2.0.0", "");
    scratch.run(&["gen", "--all", "--write"]).success();
    let first = scratch.read("CHANGELOG.md");
    let headings: Vec<_> =
        first.lines().filter(|line| line.starts_with("## ")).map(|line| &line[..10]).collect();
    assert_eq!(headings, ["## [2.0.0]", "## [1.1.0]", "## [1.0.0]"]);
    assert_has(&scratch.run(&["gen", "--all", "--write"]).err, &["up to date"]);
    assert_eq!(scratch.read("CHANGELOG.md"), first);
}

#[test]
fn a_dry_run_shows_the_edit() {
    let scratch = repository();
    let shown =
        scratch.write("CHANGELOG.md", "# Log\n").run(&["gen", "--write", "--dry-run"]).success();
    assert_has(&shown, &["CHANGELOG.md", " # Log\n+\n+## [Unreleased]"]);
    assert_eq!(scratch.read("CHANGELOG.md"), "# Log\n");
}

#[test]
fn a_blank_file_gets_its_title_with_its_own_line_ends() {
    for (text, expected) in [(" \r", " \r# Changelog\r\r##"), ("\r\n", "\r\n# Changelog\r\n\r\n##")]
    {
        let scratch = repository();
        scratch.write("CHANGELOG.md", text).run(&RELEASE).success();
        assert!(scratch.read("CHANGELOG.md").starts_with(expected));
    }
}

#[test]
fn a_file_that_cannot_be_edited_safely_stays_whole() {
    let cases: [(&[u8], &str); 4] = [
        (b"## 1.1.0\n<!-- api-changelog:start -->\nMine.\n", "line 2"),
        (b"# Log\n```\nopen", "never closed"),
        (b"# Log\n<!-- open", "never closed"),
        (b"# Caf\xe9\n", "UTF-8"),
    ];
    for (text, cause) in cases {
        let scratch = repository();
        scratch.write("CHANGELOG.md", text).run(&RELEASE).refused(&["CHANGELOG.md", cause]);
        assert_eq!(std::fs::read(scratch.path("CHANGELOG.md")).unwrap(), text);
    }
}

#[cfg(unix)]
#[test]
fn the_mode_and_a_symbolic_link_are_kept() {
    use std::os::unix::fs::PermissionsExt;
    let scratch = repository();
    std::fs::set_permissions(
        scratch.write("docs/log.md", "# Log\n").path("docs/log.md"),
        std::fs::Permissions::from_mode(0o640),
    )
    .unwrap();
    std::os::unix::fs::symlink("docs/log.md", scratch.path("CHANGELOG.md")).unwrap();
    scratch.run(&RELEASE).success();
    assert!(
        scratch.path("CHANGELOG.md").is_symlink() && scratch.read("docs/log.md").contains("pkg.b")
    );
    assert_eq!(scratch.path("docs/log.md").metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[cfg(unix)]
#[test]
fn a_failed_or_killed_write_leaves_the_old_file_whole() {
    let scratch = repository();
    scratch.write("CHANGELOG.md", "# Log\n");
    // A file size limit fails the write as a full disk does, or else kills the process in the middle of it.
    for (signal, code) in [("trap '' XFSZ;", Some(2)), ("", None)] {
        for flag in ["--write", "--output=CHANGELOG.md"] {
            let script = format!("{signal} ulimit -c 0; ulimit -f 0; exec \"$0\" gen {flag}");
            assert_eq!(Outcome::of(scratch.command("sh").args(["-c", &script, BINARY])).code, code);
            assert_eq!(scratch.read("CHANGELOG.md"), "# Log\n");
        }
    }
    scratch.run(&["gen", "-o", "missing/notes.md"]).refused(&["missing/notes.md", "writable"]);
}
