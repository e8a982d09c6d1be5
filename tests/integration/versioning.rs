//! What each way of versioning lets pass.

use crate::support::{Scratch, assert_has};

const OLD: &str =
    "import warnings\ndef head(): ...\ndef put(): warnings.warn('Use post.', DeprecationWarning)";
const WITHOUT_DEPRECATED: &str = "def head(): ...";
const WITHOUT_BOTH: &str = "A = 1";

#[test]
fn only_a_break_that_was_foretold_passes_and_not_in_a_patch() {
    for (versioning, old, new, text, code) in [
        ("semver", "1.0.0", "1.1.0", WITHOUT_DEPRECATED, 1),
        ("deprecation", "1.0.0", "1.1.0", WITHOUT_DEPRECATED, 0),
        ("deprecation", "1.0.0", "1.0.1", WITHOUT_DEPRECATED, 1),
        ("deprecation", "1.0.0", "1.1.0", WITHOUT_BOTH, 1),
        ("deprecation", "1.0.0", "2.0.0", WITHOUT_BOTH, 0),
        ("calver", "24.1.0", "24.2.0", WITHOUT_DEPRECATED, 0),
        ("calver", "24.1.0", "24.1.1", WITHOUT_DEPRECATED, 1),
        ("calver", "24.1.0", "25.1.0", WITHOUT_BOTH, 1),
    ] {
        let scratch = Scratch::new();
        scratch.write("changelog.yaml", format!("versioning: {versioning}"));
        let outcome = scratch.run(&["check", &scratch.wheel(old, OLD), &scratch.wheel(new, text)]);
        assert_eq!(outcome.code, Some(code), "{versioning} {old} {new} {text}");
    }
}

#[test]
fn a_commit_or_the_changelog_may_announce_a_break_by_name() {
    for (message, changelog, code) in
        [("Tidy up", "", 1), ("Drop `head`", "", 0), ("Tidy up", "- Removed `head`.", 0)]
    {
        let scratch = Scratch::repository(OLD);
        scratch.write("changelog.yaml", "versioning: deprecation").write("CHANGELOG.md", changelog);
        scratch.package(".", WITHOUT_BOTH).commit(message);
        assert_eq!(
            scratch.run(&["check", "--release", "1.1.0"]).code,
            Some(code),
            "{message} {changelog}"
        );
    }
}

#[test]
fn a_failing_gate_names_the_setting_only_where_it_would_help() {
    for (old, new, text, hint) in [
        ("1.0.0", "1.1.0", WITHOUT_DEPRECATED, Some("`versioning: deprecation`")),
        ("2024.1.0", "2024.2.0", WITHOUT_DEPRECATED, Some("`versioning: calver`")),
        ("1.0.0", "1.1.0", WITHOUT_BOTH, None),
    ] {
        let scratch = Scratch::new();
        let said = scratch.run(&["check", &scratch.wheel(old, OLD), &scratch.wheel(new, text)]).err;
        assert!(hint.map_or(!said.contains("versioning"), |hint| said.contains(hint)), "{said}");
    }
}

#[test]
fn a_calendar_version_takes_this_year() {
    let scratch = Scratch::repository(OLD);
    scratch
        .release("v2020.1.0", OLD)
        .package(".", WITHOUT_DEPRECATED)
        .write("changelog.yaml", "versioning: calver");
    let year = jiff::ZonedDateTime::now().year();
    assert!(scratch.run(&["bump"]).success().starts_with(&format!("{year}.")));
}

#[test]
fn a_typing_break_warns_and_takes_a_minor_step_unless_the_settings_count_it() {
    let scratch = Scratch::repository("def a(x: int | str): ...");
    let outcome =
        scratch.package(".", "def a(x: int): ...").run(&["check", "--annotate", "github"]);
    assert_has(&outcome.err, &["warning: 1 change may fail users' type checkers"]);
    assert!(outcome.success().starts_with("::warning file=pkg/__init__.py,line=1"));
    assert_eq!(scratch.run(&["bump"]).success(), "1.1.0\n");
    scratch.write("changelog.yaml", "check: {breaks: [runtime, typing]}");
    assert_eq!(
        (scratch.run(&["check"]).code, scratch.run(&["bump"]).success()),
        (Some(1), "2.0.0\n".into())
    );
}

#[test]
fn a_plain_word_in_other_work_announces_a_break_only_beside_a_word_for_one() {
    for (settings, message, code) in [
        ("", "docs: list what is required to get started", 1),
        ("", "docs: say that get was removed", 0),
        ("commits: false", "docs: say that get was removed", 1),
    ] {
        let scratch = Scratch::repository("def get(): ...\ndef post(): ...");
        scratch.write("changelog.yaml", format!("versioning: deprecation\n{settings}"));
        scratch.package(".", "def post(): ...").commit("Tidy up");
        scratch.write("README.md", "Hello.").commit(message);
        let outcome = scratch.run(&["check", "--release", "1.1.0"]);
        assert_eq!(outcome.code, Some(code), "{settings} {message}");
    }
}

#[test]
fn a_plain_word_in_the_changelog_does_not_stand_for_a_break() {
    let scratch = Scratch::repository("def get(): ...\ndef post(): ...");
    scratch.package(".", "def post(): ...");
    scratch.write("CHANGELOG.md", "# Changelog\n\n## 2.0.0\n\nUsers get a faster start.\n");
    scratch.run(&["gen", "--write", "--release", "2.0.0"]).success();
    assert_has(&scratch.read("CHANGELOG.md"), &["`pkg.get` was removed"]);
}

#[test]
fn the_title_of_a_break_must_tell_of_one_and_what_passes_is_named() {
    for (title, code) in
        [("Fix a typo in the retries docs", 1), ("Drop the retries of connections", 0)]
    {
        let scratch = Scratch::repository("def connect(host, retries=0): ...");
        scratch.write("changelog.yaml", "versioning: deprecation");
        scratch.package(".", "def connect(host): ...").commit(title);
        let outcome = scratch.run(&["check", "--release", "1.1.0"]);
        assert_eq!(outcome.code, Some(code), "{title}");
        assert_eq!(outcome.err.contains("announced: pkg.connect(retries)"), code == 0, "{title}");
    }
}

#[test]
fn a_version_that_does_not_fit_the_changes_gets_a_warning() {
    let scratch = Scratch::repository(OLD);
    scratch.package(".", WITHOUT_BOTH);
    assert_has(&scratch.run(&["gen", "--release", "1.0.1"]).err, &["1.0.1 does not announce"]);
    scratch.write("pyproject.toml", "[project]\nname = 'pkg'\nversion = '3.0.0'");
    assert_has(&scratch.run(&["bump"]).err, &["already declare 3.0.0"]);
}
