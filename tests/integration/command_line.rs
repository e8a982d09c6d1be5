//! Output, budgets, the text diff, pipes and the GitHub Action's script.

use std::fmt::Write;
use std::process::Stdio;

use crate::support::{BINARY, Outcome, PAIR, ROOT, Scratch, assert_has};

fn many(template: &str, count: usize) -> String {
    (0..count).fold(String::new(), |mut text, index| {
        writeln!(text, "{}", template.replace('N', &index.to_string())).unwrap();
        text
    })
}

#[test]
fn notes_go_to_standard_output_or_a_file_and_quiet_silences_the_rest() {
    let scratch = Scratch::new();
    let [old, new] =
        [("1.0", ""), ("1.1", "def a(): ...")].map(|(version, text)| scratch.wheel(version, text));
    let loud = scratch.run(&["gen", &old, &new, "--date", "2024-01-02"]);
    assert_eq!(loud.err, "changelog: suggested bump for 1.1: minor\n");
    assert!(loud.out.starts_with("## [1.1] - 2024-01-02\n"));
    let quiet = scratch.run(&["gen", &old, &new, "--date", "2024-01-02", "-q", "-o", "notes.md"]);
    assert_eq!(
        (quiet.out, quiet.err, scratch.read("notes.md")),
        (String::new(), String::new(), loud.out)
    );
}

#[test]
fn long_lists_are_summarised_unless_full() {
    let scratch =
        Scratch::pair(&many("def fN():\n    'Old.'", 30), &many("def fN():\n    'Fresh.'", 30));
    assert_has(&scratch.run(&PAIR).success(), &["30 descriptions changed in `pkg`."]);
    assert_has(&scratch.run(&["gen", "old", "new", "--full"]).success(), &["`f0`", "`f29`"]);
}

#[test]
fn a_budget_drops_whole_entries_and_breaking_ones_last() {
    let scratch = Scratch::pair(
        &many("def fN(aN): ...", 10),
        &(many("def fN(): ...", 10) + &many("def gN():\n    'Does N.'", 50)),
    );
    let whole = scratch.run(&PAIR).success();
    for budget in [200, 500, 1000, whole.len() - 1] {
        let notes =
            scratch.run(&["gen", "old", "new", "--max-bytes", &budget.to_string()]).success();
        assert!(notes.len() <= budget && notes.len() > budget - 120, "{notes}");
        assert!(
            notes
                .lines()
                .filter(|line| line.starts_with('-'))
                .all(|line| whole.lines().any(|own| own == line))
        );
        let (breaks, additions) =
            (notes.matches("was removed").count(), notes.matches("- Function").count());
        assert!(additions == 0 || breaks == 10);
        assert_has(
            &notes,
            &[
                "10 breaking changes and 50 new functions",
                "left out",
                &format!("{} added", 50 - additions),
            ],
        );
    }
    assert_eq!(
        scratch.run(&["gen", "old", "new", "--max-bytes", &whole.len().to_string()]).success(),
        whole
    );
    scratch.run(&["gen", "old", "new", "--max-bytes", "20"]).refused(&["--max-bytes"]);
}

#[test]
fn the_text_diff_has_a_title_paths_and_headed_hunks() {
    let text = |doc: &str, value: u8| {
        format!(
            "class A:\n    \"\"\"{doc}\"\"\"\n{}    x = {value}\n#> pkg/b.py\nb = {value}",
            many("    vN = 0", 9)
        )
    };
    let scratch = Scratch::new();
    let (old, new) = (
        scratch.wheel("1.0", &text("One two.", 1)),
        scratch.wheel("1.1", &text("One\n    two.", 2)),
    );
    let expected = "pkg 1.0__py3-none-any.whl → 1.1__py3-none-any.whl\n\npkg/__init__.py\n\n@@ -9,4 +10,4 @@ class A:\n     v6 = 0\n     v7 = 0\n     v8 = 0\n-    x = 1\n+    x = 2\n";
    assert_eq!(
        scratch.run(&["diff", &old, &new, "__init__.py", "--hide-cosmetic"]).success(),
        expected
    );
    assert_has(
        &scratch.run(&["diff", &format!("{old}..{new}")]).success(),
        &["+    two.\"\"\"", "\n\npkg/b.py\n\n"],
    );
    let colored = |no_color| {
        Outcome::of(
            scratch
                .command(BINARY)
                .args(["diff", &old, &new])
                .env("CLICOLOR_FORCE", "1")
                .env("NO_COLOR", no_color),
        )
        .success()
    };
    assert!(colored("").contains("\x1b[31m-    x = 1") && !colored("1").contains('\x1b'));
}

#[test]
fn a_closed_pipe_is_success() {
    let scratch = Scratch::pair("", &many("def fN(): ...", 5000));
    for arguments in [
        &["gen", "old", "new", "--format", "json"][..],
        &["diff", "old", "new"],
        &["completions", "bash"],
    ] {
        let mut child = scratch
            .command(BINARY)
            .args(arguments)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        drop(child.stdout.take());
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
    }
}

#[test]
fn help_has_examples_and_completions_know_the_flags() {
    let scratch = Scratch::new();
    assert_has(&scratch.run(&["--help"]).success(), &["Examples:", "Exit codes"]);
    assert_has(&scratch.run(&["completions", "zsh"]).success(), &["--max-bytes"]);
}

#[cfg(unix)]
#[test]
fn the_action_writes_a_summary_and_outputs_and_can_gate() {
    let scratch = Scratch::repository("def a(): ...");
    scratch.package(".", "def b(): ...");
    let action = |gate: &str, inputs: &str| {
        scratch.write("runner/summary", "").write("runner/output", "");
        let mut script = scratch.command("bash");
        script
            .arg(format!("{ROOT}/scripts/action.sh"))
            .env("CHANGELOG_BINARY", BINARY)
            .env("RUNNER_TEMP", scratch.path("runner"));
        script
            .env("GITHUB_STEP_SUMMARY", scratch.path("runner/summary"))
            .env("GITHUB_OUTPUT", scratch.path("runner/output"));
        script.envs(scratch.path("tool.py").exists().then_some(("INPUT_USED_BY", "tool.py")));
        Outcome::of(script.env("INPUT_CHECK", gate).env("INPUT_INPUTS", inputs))
    };
    action("false", "").success();
    assert_has(&scratch.read("runner/summary"), &["`pkg.a` was removed"]);
    let outputs = scratch.read("runner/output");
    assert_has(&outputs, &["bump=major\nprerelease=false\n"]);
    assert_has(
        &scratch.read(outputs.lines().find_map(|line| line.strip_prefix("notes=")).unwrap()),
        &["`pkg.a` was removed"],
    );
    scratch.commit("break").git(&["tag", "v2.0.0rc1"]);
    scratch.git(&["tag", "v2.0.0"]);
    action("true", "refs/tags/v2.0.0rc1").success();
    assert_has(&scratch.read("runner/output"), &["prerelease=true\n"]);
    scratch.git(&["tag", "-d", "v2.0.0rc1", "v2.0.0"]);
    let gated = action("true", "");
    assert_eq!(gated.code, Some(1));
    assert_has(&gated.out, &["::error file=pkg/__init__.py,line=1"]);
    assert_eq!(action("false", "$(touch${IFS}ran) --help").code, Some(2));
    assert!(!scratch.path("ran").exists());
    scratch.write("tool.py", "\nfrom pkg import a");
    assert_has(&action("true", "").out, &["::error file=tool.py,line=2"]);
    assert_has(&scratch.read("runner/summary"), &["`tool.py:2`"]);
}

#[cfg(unix)]
#[test]
fn the_action_prefers_a_released_wheel_and_else_names_a_cache() {
    use std::os::unix::fs::PermissionsExt;

    let scratch = Scratch::new();
    let wheel = [("api_changelog-1.data/scripts/changelog".to_owned(), "#!/bin/sh\necho released")];
    scratch.write(
        "release.whl",
        crate::support::zip_bytes(&wheel, zip::write::SimpleFileOptions::default()),
    );
    let gh = r#"#!/bin/sh
        [ "$4 $8" = "--pattern=api_changelog-*-manylinux*_x86_64.whl v1" ] && cp release.whl "${5#--output=}""#;
    scratch.write("tools/gh", gh);
    std::fs::set_permissions(scratch.path("tools/gh"), PermissionsExt::from_mode(0o755)).unwrap();
    let install = |revision: &str| {
        scratch.write("path", "").write("output", "");
        let mut script = scratch.command("bash");
        script.arg(format!("{ROOT}/scripts/action-install.sh"));
        script.env("PATH", format!("{}:/usr/bin:/bin", scratch.path("tools").display()));
        script.envs([("RUNNER_OS", "Linux"), ("RUNNER_ARCH", "X64"), ("GITHUB_ACTION_PATH", ROOT)]);
        script.envs([("ACTION_REPOSITORY", "owner/tool"), ("ACTION_REF", revision)]);
        let files = [("RUNNER_TEMP", "temp"), ("GITHUB_PATH", "path"), ("GITHUB_OUTPUT", "output")];
        Outcome::of(script.envs(files.map(|(name, file)| (name, scratch.path(file))))).success()
    };
    assert_eq!(install("v1"), "released\n");
    assert_eq!(scratch.read("output"), "");
    assert_has(&scratch.read("path"), &["temp/api-changelog/bin"]);
    install("main");
    assert!(scratch.read("output").starts_with("key=api-changelog-Linux-X64-"));
    assert!(!scratch.path("temp/api-changelog/bin/changelog").exists());
}

#[test]
fn a_template_file_may_have_the_name_of_a_built_in_one() {
    let scratch = Scratch::pair("def a(): ...", "def b(x): return x");
    scratch.write("body", "{{ releases[0].changes | length }}");
    assert_eq!(scratch.run(&["gen", "old", "new", "--template", "body"]).success(), "2");
}

#[test]
fn words_that_would_be_passed_over_are_refused() {
    let scratch = Scratch::pair("A = 1", "A = 2");
    scratch.run(&["diff", "old..new", "a", "b"]).refused(&["one glob"]);
    scratch.run(&["gen", "--write", "CHANGES.rst"]).refused(&["--write=CHANGES.rst"]);
}

#[test]
fn usual_mistakes_name_their_cure() {
    let scratch = Scratch::repository("A = 1");
    scratch.run(&["gen", "1.0.0..HEAD"]).refused(&["its tag is v1.0.0"]);
    for (settings, cure) in [
        ("check: {accept: [pkg.f]}", "a `path` and a `reason`"),
        ("exclude: [*.core]", "quote a value"),
        ("ignore: [default-change]", "the nearest is `default-changed`"),
    ] {
        scratch.write("changelog.yaml", settings);
        scratch.run(&["gen"]).refused(&[cure]);
    }
}
