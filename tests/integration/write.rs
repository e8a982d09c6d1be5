//! `changelog gen --write`.

use crate::support::{BINARY, Outcome, ROOT, Scratch, assert_has};

const ABC: &str = "def a(): ...\ndef b(): ...\ndef c(): ...";
const RELEASE: [&str; 6] = ["gen", "--write", "--release", "1.1.0", "--date", "2024-05-06"];

fn repository() -> Scratch {
    let scratch = Scratch::repository("def a(): ...");
    scratch.package(".", "def a(): ...\ndef b(): ...");
    scratch
}

/// Tags 1.1.0, and leaves one more function unreleased.
fn repository_with_two_releases() -> Scratch {
    let scratch = repository();
    scratch.commit("more").git(&["tag", "v1.1.0"]);
    scratch.package(".", ABC);
    scratch
}

fn edit(scratch: &Scratch, from: &str, to: &str) -> String {
    let text = scratch.read("CHANGELOG.md");
    assert_has(&text, &[from]);
    scratch.write("CHANGELOG.md", text.replacen(from, to, 1)).read("CHANGELOG.md")
}

#[test]
fn a_missing_file_is_created() {
    let scratch = repository();
    scratch.run_in("pkg", &["gen", "--write"]).success();
    let expected = "# Changelog\n\n## [Unreleased]\n\n<!-- api-changelog:start since=1.0.0 digest=1e94bb8c -->\n\n\
        1 new function since 1.0.0.\n\n### Added\n\n- Function `pkg.b`.\n\n<!-- api-changelog:end -->\n";
    assert_eq!(scratch.read("CHANGELOG.md"), expected);
    scratch.run(&["gen", "--write=NEWS.md"]).success();
    assert_eq!(scratch.read("NEWS.md"), expected);
}

#[test]
fn a_block_is_refreshed_between_the_lines_that_people_added() {
    let scratch = repository();
    scratch.run(&["gen", "--write"]).success();
    edit(&scratch, "<!-- api-changelog:start", "Above.\n\n<!-- api-changelog:start");
    let saved = edit(&scratch, "end -->\n", "end -->\nBelow.\n").replace('\n', "  \r\n");
    scratch.write("CHANGELOG.md", saved).package(".", ABC).run(&RELEASE).success();
    let text = scratch.read("CHANGELOG.md");
    let places =
        ["[Unreleased]", "[1.1.0]", "Above.", "`pkg.c`", "Below."].map(|part| text.find(part));
    assert!(places[0].is_some() && places.is_sorted(), "{text}");
    assert_eq!(text.matches("`pkg.b`").count(), 1);
}

#[test]
fn an_edited_block_is_kept_until_it_is_forced() {
    let scratch = repository();
    scratch.run(&["gen", "--write"]).success();
    let edited = edit(&scratch, "### Added\n", "### Added\n\n- My own line.");
    for arguments in [&["gen", "--write"][..], &RELEASE] {
        scratch.run(arguments).refused(&["CHANGELOG.md", "[Unreleased]", "was edited", "--force"]);
        assert_eq!(scratch.read("CHANGELOG.md"), edited);
    }
    let history = scratch.run(&["gen", "--all", "--write"]);
    assert_has(&history.err, &["warning", "was edited"]);
    assert_has(&scratch.read("CHANGELOG.md"), &["My own line.", "## [1.0.0]"]);
    scratch.run(&["gen", "--write", "--force"]).success();
    assert!(!scratch.read("CHANGELOG.md").contains("My own line."));
}

#[test]
fn files_that_the_first_release_wrote_open_whole() {
    let scratch = repository_with_two_releases();
    for name in ["CHANGELOG.md", "changelog.yaml"] {
        scratch.write(name, std::fs::read(format!("{ROOT}/tests/stored/0.1.0/{name}")).unwrap());
    }
    scratch.write("changelog.yaml", scratch.read("changelog.yaml").replace("\n# ", "\n"));
    let stored = edit(&scratch, "`pkg.c`.", "`pkg.c`, at last.");
    scratch.run(&["gen", "--write"]).refused(&["no digest", "--force"]);
    assert_eq!(scratch.read("CHANGELOG.md"), stored);

    // The block that still reads as we would write it only gains its digest.
    scratch.run(&["gen", "--all", "--write"]).success();
    let text = scratch.read("CHANGELOG.md");
    let attributes = regex::Regex::new(r"( since=\S+)? digest=\w+").unwrap();
    assert_eq!(attributes.find_iter(&text).count(), 1);
    assert_eq!(attributes.replace_all(&text, ""), stored);
}

#[test]
fn a_released_block_keeps_its_baseline() {
    let scratch = repository_with_two_releases();
    scratch.commit("more").git(&["tag", "v1.2.0"]);
    scratch.run(&["gen", "--write"]).success();
    let wider = ["gen", "v1.0.0..v1.2.0", "--write"];
    scratch.run(&wider).refused(&["since 1.1.0", "another baseline"]);
    scratch.run(&[&wider[..], &["--force"]].concat()).success();
    assert_has(&scratch.read("CHANGELOG.md"), &["2 new functions since 1.0.0"]);
}

#[test]
fn damaged_markers_delete_nothing() {
    let markers = regex::Regex::new("<!-- api-changelog.*").unwrap();
    for lost in [&[0][..], &[1], &[1, 2], &[1, 2, 3, 4]] {
        let scratch = repository_with_two_releases();
        scratch.run(&["gen", "--all", "--write"]).success();
        let mut count = 0..;
        let text = scratch.read("CHANGELOG.md");
        let damaged = markers.replace_all(&text, |marker: &regex::Captures| {
            if lost.contains(&count.next().unwrap()) { String::new() } else { marker[0].to_owned() }
        });
        scratch.write("CHANGELOG.md", &*damaged);
        scratch.run(&["gen", "--write", "--force"]).refused(&["CHANGELOG.md", "line", "marker"]);
        assert_eq!(scratch.read("CHANGELOG.md"), damaged);
    }
    let scratch = repository_with_two_releases();
    scratch.run(&["gen", "--all", "--write"]).success();
    edit(&scratch, "## [1.1.0] - 2024-03-15\n", "");
    scratch.run(&["gen", "--write"]).refused(&["since 1.0.0"]);
}

#[test]
fn output_replaces_the_changelog_only_if_no_release_is_dropped() {
    let scratch = repository();
    let history = "# Log\n\n## 1.0.0\n\n- Mine.\n";
    scratch.write("HISTORY.md", history).write("copy.md", history);
    scratch.run(&["gen", "-o", "./HISTORY.md"]).refused(&["HISTORY.md", "1.0.0", "--write"]);
    scratch.run(&["gen", "--all", "--format", "json", "-o", "HISTORY.md"]).refused(&["--write"]);
    assert_eq!(scratch.read("HISTORY.md"), history);
    scratch.run(&["gen", "-o", "copy.md"]).success();
    scratch.run(&["gen", "--all", "-o", "HISTORY.md"]).success();
}

#[test]
fn two_writers_both_get_their_section_in() {
    let scratch = repository_with_two_releases();
    for _ in 0..4 {
        let sections: Vec<_> = (1..2000).rev().map(|minor| format!("## 0.{minor}\n\n")).collect();
        scratch.write("CHANGELOG.md", sections.concat());
        let start = |tag| scratch.command(BINARY).args(["-q", "gen", tag, "--write"]).spawn();
        for writer in ["v1.1.0", "."].map(start) {
            assert!(writer.unwrap().wait().unwrap().success());
        }
        assert_has(&scratch.read("CHANGELOG.md"), &["## Unreleased", "## 1.1.0"]);
    }
}

#[test]
fn the_projects_own_changelog_is_found() {
    let history = "# Log\n\n## 1.0.0\n\n- First.\n";
    for name in ["HISTORY.md", "Changes.markdown", "NEWS", "docs/about/release_notes.md"] {
        let scratch = repository();
        scratch.write(name, history).write("docs/changelog.md", "{% include '../HISTORY.md' %}");
        scratch.write("RELEASE.md", "# How to release").write("news.md", "# Archive\n\n## 0.1");
        scratch.run_in("pkg", &RELEASE).success();
        assert_has(&scratch.read(name), &["## 1.1.0"]);
        assert!(!scratch.path("CHANGELOG.md").exists());
    }
    for (files, named) in [
        (&["CHANGES.adoc"][..], "CHANGES.adoc"),
        (&["docs/releases/0.9.txt", "docs/releases/1.0.txt"], "docs/releases"),
    ] {
        let scratch = repository();
        files.iter().fold(&scratch, |scratch, file| scratch.write(file, "1.0\n~~~\n"));
        scratch.run(&RELEASE).refused(&[named, "--write=FILE"]);
    }
}

#[test]
fn a_development_version_is_written_as_unreleased() {
    let scratch = repository();
    scratch.write("pyproject.toml", "[project]\nname = 'pkg'\nversion = '1.1.0.dev0'");
    scratch.run(&["gen", "--write"]).success();
    assert!(scratch.read("CHANGELOG.md").starts_with("# Changelog\n\n## [Unreleased]\n"));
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
fn the_first_tag_is_not_called_the_first_release_above_older_ones() {
    let scratch = repository_with_two_releases();
    let outcome = scratch.write("CHANGELOG.md", "## 0.9.0\n").run(&["gen", "--all", "--write"]);
    assert_has(&outcome.err, &["[1.0.0]", "not the first release", "updated"]);
    assert!(!scratch.read("CHANGELOG.md").contains("First release"));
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
fn a_failed_write_leaves_the_old_file_whole_and_no_other() {
    let scratch = repository();
    scratch.write("CHANGELOG.md", "# Log\n").commit("log");
    // A limit on the size of files fails the write as a full disk does.
    for flag in ["--write", "--output=CHANGELOG.md"] {
        let script = format!("ulimit -f 0; exec \"$0\" gen {flag}");
        Outcome::of(scratch.command("sh").args(["-c", &script, BINARY])).refused(&["has space"]);
        assert_eq!(scratch.git(&["status", "--porcelain"]), "");
    }
    scratch.run(&["gen", "-o", "missing/notes.md"]).refused(&["missing/notes.md", "writable"]);
}
