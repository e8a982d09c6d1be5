//! `changelog check` and `changelog bump`.

use crate::support::{Scratch, assert_has};

const BASE: &str = "def a(x: int | str): ...\ndef b(): ...";
const BREAK: &str = "def a(x: int | str): ...";
const TYPING_BREAK: &str = "def a(x: int): ...\ndef b(): ...";
const ADDITION: &str = "def a(x: int | str): ...\ndef b(): ...\ndef c(): ...";
const FIX: &str = "def a(x: int | str): return 1\ndef b(): ...";

#[test]
fn check_fails_when_the_version_understates() {
    for (old, new, text, plain, strict) in [
        ("1.2.0", "1.3.0", BREAK, 1, 1),
        ("1.2.0", "2.0.0", BREAK, 0, 0),
        ("1.2.0", "1.3.0", TYPING_BREAK, 0, 0),
        ("1.2.0", "1.2.1", ADDITION, 0, 1),
        ("1.2.0", "1.3.0", ADDITION, 0, 0),
        ("1.2.0", "1.2.1", FIX, 0, 0),
        ("0.2.0", "0.3.0", BREAK, 0, 0),
        ("0.2.0", "0.2.1", BREAK, 1, 1),
        ("1.2.0", "2.0.0rc1", BREAK, 0, 0),
        ("1.2.0", "1.3.0rc1", BREAK, 1, 1),
        ("2.0.0a1", "2.0.0a2", BREAK, 0, 0),
    ] {
        let scratch = Scratch::new();
        let (before, after) = (scratch.wheel(old, BASE), scratch.wheel(new, text));
        let codes = (
            scratch.run(&["check", &before, &after]).code,
            scratch.run(&["check", &before, &after, "--strict"]).code,
        );
        assert_eq!(codes, (Some(plain), Some(strict)), "{old} {new} {text}");
    }
}

#[test]
fn bump_prints_the_next_version_and_nothing_else() {
    for (tag, text, next) in [
        ("v1.2.3", BREAK, "2.0.0"),
        ("v1.2.3", ADDITION, "1.3.0"),
        ("v1.2.3", FIX, "1.2.4"),
        ("v2.0.0rc1", BREAK, "2.0.0"),
    ] {
        let scratch = Scratch::repository("");
        scratch.release(tag, BASE).package(".", text);
        assert_eq!(scratch.run(&["bump"]).success(), format!("{next}\n"));
    }
    let scratch = Scratch::new();
    assert_eq!(
        scratch
            .run(&["bump", &scratch.wheel("0.4.1", BASE), &scratch.wheel("0.4.2", BREAK)])
            .success(),
        "0.5.0\n"
    );
}

#[test]
fn without_a_new_version_any_break_fails_and_shows_its_place() {
    let scratch = Scratch::repository(BASE);
    let outcome = scratch.package(".", BREAK).run(&["check"]);
    assert_eq!(
        (outcome.code, outcome.out.as_str()),
        (Some(1), "pkg/__init__.py:2: function-removed pkg.b: `pkg.b` was removed.\n")
    );
    assert_has(&outcome.err, &["release it as 2.0.0"]);
    let annotated = scratch.run(&["check", "--annotate", "github"]).out;
    assert_eq!(
        annotated,
        "::error file=pkg/__init__.py,line=2,title=function-removed pkg.b::`pkg.b` was removed.\n"
    );
    scratch.run(&["check", "--release", "2.0.0"]).success();
    scratch
        .write("pyproject.toml", "[project]\nname = \"pkg\"\nversion = \"2.0.0\"\n")
        .run(&["check"])
        .success();
}

#[test]
fn an_accepted_break_passes_and_stays_in_the_notes() {
    let scratch = Scratch::repository(BASE);
    scratch
        .package(".", BREAK)
        .write("changelog.yaml", "check:\n  accept: [{path: 'pkg.*', reason: It never worked}]");
    scratch.run(&["check"]).success();
    assert_has(
        &scratch.run(&["gen"]).success(),
        &["### Breaking changes", "`pkg.b` was removed. Accepted: It never worked."],
    );
    scratch.write(
        "changelog.yaml",
        "check:\n  accept: [{path: pkg.b, kind: class-removed, reason: Other}]",
    );
    assert_eq!(scratch.run(&["check"]).code, Some(1));
}

#[test]
fn accepting_one_break_of_a_group_leaves_the_others() {
    let scratch = Scratch::repository(
        "def a(loop): ...\ndef b(loop): ...\ndef c(loop): ...\ndef d(loop): ...",
    );
    scratch.package(".", "def a(): ...\ndef b(): ...\ndef c(): ...\ndef d(): ...");
    scratch.write("changelog.yaml", "check:\n  accept: [{path: pkg.a(loop), reason: Unused}]");
    assert_eq!(scratch.run(&["check"]).out.lines().count(), 3);
}

#[test]
fn a_setting_narrows_the_gate_to_runtime_breaks() {
    let scratch = Scratch::repository(BASE);
    scratch
        .package(".", TYPING_BREAK)
        .write("changelog.yaml", "check: {breaks: [runtime]}")
        .run(&["check"])
        .success();
    assert_eq!(scratch.package(".", BREAK).run(&["check"]).code, Some(1));
}

#[test]
fn an_unparsable_file_stops_the_verdict_until_it_is_excluded() {
    let scratch = Scratch::repository("#> pkg/old.py\ndef a(): ...");
    scratch.write("pkg/old.py", "print 'two'\n");
    let notes = scratch.run(&["gen"]);
    assert_has(&notes.err, &["warning", "pkg/old.py"]);
    assert!(
        notes.out.contains("`pkg/old.py` changed but could not be parsed")
            && !notes.out.contains("removed")
    );
    for command in ["check", "bump"] {
        scratch
            .write("changelog.yaml", "ignore: [file-unparsed]")
            .run(&[command])
            .refused(&["pkg/old.py", "exclude"]);
        scratch.write("changelog.yaml", "exclude: [pkg/old.py]").run(&[command]).success();
    }
}

#[test]
fn the_release_that_mends_or_drops_an_unparsable_file_has_a_verdict() {
    let scratch = Scratch::repository("#> pkg/old.py\nprint 'two'\n#> pkg/_gone.py\nprint 'two'");
    scratch.write("pkg/old.py", "print('two')").git(&["rm", "-q", "pkg/_gone.py"]);
    scratch.run(&["check"]).success();
    assert_eq!(scratch.entries(&["gen"]), ["file-mended pkg/old.py"]);
}

#[test]
fn check_says_what_its_settings_hid_and_whether_they_changed() {
    let scratch = Scratch::repository(&format!("{BASE}\n#> pkg/lab.py\nA = 1"));
    let settings = "ignore: [function-removed, function-added]\nexclude: [pkg/lab.py]";
    scratch.package(".", "def a(x: int): ...\ndef c(y): return y\n#> pkg/lab.py");
    let outcome = scratch.write("changelog.yaml", settings).run(&["check", "--annotate", "github"]);
    let hidden =
        "the settings in changelog.yaml hid 1 breaking change, 1 other change and 1 changed file";
    assert_has(&outcome.err, &[hidden, "warning: changelog.yaml has changed since v1.0.0"]);
    assert!(outcome.success().starts_with("::warning file=changelog.yaml::"));
    let later = scratch.release("v2.0.0", "").package(".", "A = 1").run(&["check"]);
    assert!(later.err.contains("hid nothing") && !later.err.contains("warning"), "{later:?}");
}

#[test]
fn check_counts_the_commits_that_its_settings_leave_out() {
    let scratch = Scratch::repository("A = 1");
    scratch
        .write("changelog.yaml", "commits: false")
        .package(".", "A = 1 # now")
        .commit("feat!: big");
    assert_has(&scratch.run(&["check"]).err, &["hid 1 breaking change from the gate"]);
}

#[test]
fn settings_act_on_each_class_and_acceptance_follows_inheritance_down() {
    let classes = |body: &str| {
        format!("class Base:\n    {body}\nclass Client(Base): ...\nclass AsyncBase:\n    {body}")
    };
    let scratch = Scratch::pair(&classes("def run(self): ..."), &classes("pass"));
    let check =
        |settings: &str| scratch.write("changelog.yaml", settings).run(&["check", "old", "new"]);
    assert_has(
        &check("exclude: [pkg.Base, pkg.AsyncBase]").out,
        &["method-removed pkg.Client.run"],
    );
    check("check: {accept: [{path: pkg.Base.run, reason: Unused.}]}").success();
    let only_heir = check("check: {accept: [{path: pkg.Client.run, reason: Unused.}]}");
    assert_has(&only_heir.out, &["method-removed pkg.Base.run"]);
}

#[test]
fn the_notes_name_every_class_that_lost_a_member_of_a_private_base() {
    let heirs =
        (0..12).fold(String::new(), |text, index| text + &format!("\nclass C{index}(_Base): ..."));
    let [old, new] =
        ["def run(self): ...", "pass"].map(|body| format!("class _Base:\n    {body}{heirs}"));
    let notes = Scratch::pair(&old, &new).run(&["gen", "old", "new"]).success();
    assert_has(&notes, &["`pkg.C0.run` was removed. Also in `C1`, `C10`,", "`C8` and `C9`."]);
}

#[test]
fn accepting_a_break_covers_its_async_twin_but_no_name_with_sync() {
    let accept = "check: {accept: [{path: pkg.Error, reason: Unused.}]}";
    for (other, code) in [("AsyncError", 0), ("SyncError", 1)] {
        let scratch =
            Scratch::pair(&format!("class Error: ...\nclass {other}: ...\nA = 1"), "A = 1");
        scratch.write("changelog.yaml", accept);
        assert_eq!(scratch.run(&["check", "old", "new"]).code, Some(code), "{other}");
    }
}

#[test]
fn a_failure_names_an_accepted_path_that_matches_nothing() {
    let scratch = Scratch::pair("def f(a, b): ...", "def f(a): ...");
    scratch.write("changelog.yaml", "check: {accept: [{path: pkg.f, reason: Unused.}]}");
    let outcome = scratch.run(&["check", "old", "new"]);
    assert_has(&outcome.out, &["parameter-removed pkg.f(b)"]);
    assert_has(&outcome.err, &["`check.accept` has pkg.f, which is the path of no break"]);
}

#[test]
fn an_attribute_that_went_with_its_parameter_is_named() {
    let scratch = Scratch::pair(
        "class A:\n    def __init__(self, context=None):\n        self.context = context",
        "class A:\n    def __init__(self): ...",
    );
    let notes = scratch.run(&["gen", "old", "new"]).success();
    assert_has(&notes, &["`context` was removed. So was the attribute `context`."]);
}
