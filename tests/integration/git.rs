//! Git inputs, on real repositories.

use crate::support::{Scratch, assert_has, entries, ranges};

const A: &str = "def a(): ...";
const AB: &str = "def a(): ...\ndef b(): ...";
const ABC: &str = "def a(): ...\ndef b(): ...\ndef c(): ...";

fn set_version(scratch: &Scratch, version: &str) {
    scratch
        .write("pyproject.toml", format!("[project]\nname = \"pkg\"\nversion = \"{version}\"\n"));
}

#[test]
fn the_working_tree_counts_uncommitted_and_new_files_and_stays_untouched() {
    let scratch = Scratch::repository("def a(): ...\n#> pkg/gone.py\ndef g(): ...");
    std::fs::remove_file(scratch.path("pkg/gone.py")).unwrap();
    scratch.package(".", &format!("{AB}\n#> pkg/fresh.py\nX = 1\n#> pkg/ignored.py\nY = 1\n#> .gitignore\nignored.py\n#> env/pyvenv.cfg\n#> env/dep/__init__.py"));
    let state = || {
        (
            std::fs::read(scratch.path(".git/index")).unwrap(),
            scratch.git(&["--no-optional-locks", "status", "--porcelain"]),
        )
    };
    let before = state();
    assert_eq!(
        scratch.entries(&["gen"]),
        ["module-removed pkg.gone", "function-added pkg.b", "module-added pkg.fresh"]
    );
    let outcome = scratch.run_in("pkg", &["gen"]);
    assert_has(&outcome.err, &["v1.0.0"]);
    assert!(outcome.out.starts_with("## [Unreleased]\n"));
    assert_eq!(state(), before);
}

#[test]
fn the_trees_version_names_the_release_only_above_the_newest_tag() {
    let scratch = Scratch::repository(A);
    scratch.release("v1.1.0", AB).package(".", ABC);
    for (version, range) in [("1.0.0", "1.1.0.."), ("1.1.0", "1.1.0.."), ("1.2.0", "1.1.0..1.2.0")]
    {
        set_version(&scratch, version);
        assert_eq!(ranges(&scratch.releases(&["gen"])), [range]);
    }
    assert!(scratch.run(&["gen", "--release", "1.3.0"]).success().starts_with("## [1.3.0] - 20"));
}

#[test]
fn a_clean_tree_at_a_tag_describes_that_tag() {
    let scratch = Scratch::repository(A);
    scratch.release("v1.1.0", AB).write("notes.txt", "outside the package");
    assert!(
        scratch
            .run(&["gen"])
            .success()
            .starts_with("## [1.1.0] - 2024-03-15\n\n1 new function since 1.0.0.")
    );
}

#[test]
fn tags_ranges_and_branches() {
    let scratch = Scratch::repository(A);
    scratch.release("v1.1.0", AB).git(&["switch", "-qc", "topic"]);
    scratch.package(".", ABC).commit("more").git(&["switch", "-q", "main"]);
    for (inputs, range, added) in [
        (&["v1.1.0"][..], "1.0.0..1.1.0", "function-added pkg.b"),
        (&["v1.1.0", "v1.0.0"], "1.0.0..1.1.0", "function-added pkg.b"),
        (&["v1.1.0..v1.0.0"], "1.1.0..1.0.0", "function-removed pkg.b"),
        (&["topic"], "1.1.0..", "function-added pkg.c"),
        (&["main..topic"], "1.1.0..", "function-added pkg.c"),
        (&["topic", "main"], "1.1.0..", "function-removed pkg.c"),
    ] {
        let releases = scratch.releases(&[&["gen"], inputs].concat());
        assert_eq!(
            (ranges(&releases), entries(&releases[0])),
            (vec![range.to_owned()], vec![added.to_owned()]),
            "{inputs:?}"
        );
    }
    scratch.package(".", "def a(): ...\ndef b(): ...\ndef d(): ...").commit("main moves on");
    assert_eq!(scratch.entries(&["gen", "main...topic"]), ["function-added pkg.c"]);
    scratch.run(&["gen", "--release", "1.1.0"]).refused(&["v1.1.0 exists"]);
    scratch.run(&["check", "--release", "0.5"]).refused(&["v1.1.0 exists"]);
    scratch.run(&["gen", "nowhere"]).refused(&["nowhere is not"]);
}

#[test]
fn a_backport_never_misleads_and_a_final_release_covers_its_prereleases() {
    let scratch = Scratch::repository(A);
    scratch.git(&["switch", "-qc", "maintenance"]);
    scratch.release("v1.0.1", "def a(): return 1").git(&["switch", "-q", "main"]);
    scratch.release("v2.0.0rc1", AB).release("v2.0.0-rc.2", AB).package(".", ABC).commit("final");
    scratch.git(&["tag", "-a", "v2.0.0", "-m", "Two"]);
    scratch.git(&["tag", "v2"]);
    let all =
        ["1.0.0..2.0.0", "2.0.0rc1..2.0.0-rc.2", "1.0.0..2.0.0rc1", "1.0.0..1.0.1", "..1.0.0"];
    assert_eq!(ranges(&scratch.releases(&["gen", "--all"])), all);
    assert_eq!(
        scratch.entries(&["gen", "v2.0.0"]),
        ["function-added pkg.b", "function-added pkg.c"]
    );
    assert_eq!(
        ranges(&scratch.package(".", A).releases(&["gen", "--all"]))[..2],
        ["2.0.0..", all[0]]
    );
}

#[test]
fn a_repository_without_a_tag_gets_a_first_release() {
    let scratch = Scratch::new();
    scratch.run(&["gen"]).refused(&["not a git repository"]);
    scratch.git(&["init", "-q"]);
    set_version(scratch.package(".", ABC), "0.1.0");
    assert_eq!(
        scratch.run(&["gen"]).success(),
        "## [0.1.0]\n\n### Added\n\n- First release of `pkg`.\n"
    );
    assert_eq!(scratch.run(&["bump"]).success(), "0.1.0\n");
}

fn monorepo(projects: &[(&str, &str, &str)]) -> Scratch {
    let scratch = Scratch::new();
    scratch.git(&["init", "-q"]);
    for (folder, name, tag) in projects {
        scratch
            .write(&format!("{folder}/pyproject.toml"), format!("[project]\nname = \"{name}\"\n"));
        scratch
            .write(&format!("{folder}/{name}/__init__.py"), A)
            .commit("release")
            .git(&["tag", tag]);
    }
    for (folder, name, _) in projects {
        scratch.write(&format!("{folder}/{name}/__init__.py"), "");
    }
    scratch
}

#[test]
fn one_project_in_a_subfolder_is_found_with_its_tag_prefix() {
    for tag in ["v1.2.0", "sdk/v1.2.0", "acme-v1.2.0"] {
        let scratch = monorepo(&[("sdk/python", "acme", tag)]);
        scratch.write("examples/demo/setup.py", "").write("examples/demo/main.py", "");
        assert_eq!(ranges(&scratch.releases(&["gen"])), ["1.2.0.."], "{tag}");
        assert!(scratch.run(&["check"]).out.starts_with("sdk/python/acme/__init__.py:1: "));
    }
}

#[test]
fn several_projects_or_prefixes_are_listed_until_one_is_chosen() {
    let scratch = monorepo(&[("libs/one", "one", "one-v1.0.0"), ("libs/two", "two", "two/v3.0.0")]);
    scratch.run(&["gen"]).refused(&["libs/one, libs/two", "--package"]);
    assert_eq!(ranges(&scratch.releases(&["gen", "--package", "libs/one"])), ["1.0.0.."]);
    assert_eq!(
        ranges(&scratch.run_in("libs/two", &["gen", "--format", "json"]).releases()),
        ["3.0.0.."]
    );
    assert_eq!(scratch.entries(&["gen", "libs/two"]), ["function-removed two.a"]);

    let scratch = monorepo(&[("python", "acme", "red-v1.0.0")]);
    scratch.git(&["tag", "blue-v2.0.0"]);
    scratch.run(&["gen"]).refused(&["blue-v2.0.0, red-v1.0.0", "--tag-prefix"]);
    assert_eq!(
        ranges(&scratch.write("changelog.yaml", "tag_prefix: red-v").releases(&["gen"])),
        ["1.0.0.."]
    );
}

#[test]
fn worktrees_blobless_and_shallow_clones() {
    let scratch = Scratch::repository(A);
    scratch.commit("between").release("v1.1.0", AB).git(&[
        "config",
        "uploadpack.allowFilter",
        "true",
    ]);
    let url = format!("file://{}", scratch.path("").display());
    scratch.git(&["worktree", "add", "-q", "linked", "v1.1.0"]);
    scratch.git(&["clone", "-q", "--filter=blob:none", &url, "blobless"]);
    scratch.git(&["clone", "-q", "--depth=1", &url, "shallow"]);
    let added = |folder, inputs: &[&str]| {
        entries(
            &scratch.run_in(folder, &[&["gen", "--format", "json"], inputs].concat()).releases()[0],
        )
    };
    assert_eq!([added("linked", &[]), added("blobless", &[])], [["function-added pkg.b"]; 2]);
    for inputs in [&["gen"][..], &["gen", "v1.0.0..HEAD"]] {
        scratch.run_in("shallow", inputs).refused(&[
            "git fetch --unshallow --tags",
            "fetch-depth: 0",
            "GIT_DEPTH",
        ]);
    }
    scratch.git(&["-C", "shallow", "fetch", "-q", "--depth=1", "origin", "tag", "v1.0.0"]);
    assert_eq!(added("shallow", &["v1.0.0..HEAD"]), ["function-added pkg.b"]);
}

#[test]
fn conventional_commits_that_touch_the_package_join_with_links() {
    let scratch = Scratch::repository("def a(): return 0");
    let messages = [
        "fix(io): close files (#12)",
        "perf: cache",
        "chore: tidy",
        "feat!: count from one\n\nBREAKING CHANGE: add 1",
        "fix: undone",
    ];
    for (index, message) in messages.iter().enumerate() {
        scratch.package(".", &format!("def a(): return {}", index + 1)).commit(message);
    }
    scratch.git(&["revert", "--no-edit", "HEAD"]);
    scratch.write("README", "").commit("fix: a typo elsewhere");
    let kinds: Vec<String> =
        scratch.entries(&["gen"]).iter().map(|entry| entry[..entry.len() - 8].to_owned()).collect();
    assert_eq!(kinds, ["break-announced", "bug-fixed", "performance-improved"]);

    scratch.git(&["remote", "add", "origin", "https://ci:secret@github.com/acme/pkg.git"]);
    let notes = scratch.run(&["gen"]).success();
    let links = [
        "- io: Close files ([#12](https://github.com/acme/pkg/pull/12)).",
        "](https://github.com/acme/pkg/commit/",
        "[Unreleased]: https://github.com/acme/pkg/compare/v1.0.0...HEAD",
    ];
    assert_has(&notes, &links);
    assert!(!notes.contains("secret"));
    scratch.git(&["remote", "set-url", "origin", "git@gitlab.com:acme/pkg.git"]);
    assert_has(
        &scratch.run(&["gen", "--release", "2.0.0"]).success(),
        &["[2.0.0]: https://gitlab.com/acme/pkg/-/compare/v1.0.0...v2.0.0"],
    );
    assert!(scratch.write("changelog.yaml", "commits: false").entries(&["gen"]).is_empty());
}

#[test]
fn a_clone_without_tags_notices_one_with_a_plain_prefix() {
    let scratch = Scratch::repository(A);
    scratch.release("release-1.1.0", AB).commit("later");
    let url = format!("file://{}", scratch.path("").display());
    scratch.git(&["clone", "-q", "--no-tags", &url, "clone"]);
    scratch.git(&["-C", "clone", "fetch", "-q", "origin", "tag", "v1.0.0", "--no-tags"]);
    scratch.run_in("clone", &["check"]).refused(&["release-1.1.0", "git fetch --tags"]);
}

#[test]
fn a_shallow_clone_says_that_it_has_no_commits_to_tell() {
    let scratch = Scratch::repository(A);
    scratch.commit("between").package(".", AB).commit("feat: add b");
    let url = format!("file://{}", scratch.path("").display());
    scratch.git(&["clone", "-q", "--depth=1", &url, "clone"]);
    scratch.git(&["-C", "clone", "fetch", "-q", "--depth=1", "origin", "tag", "v1.0.0"]);
    let outcome = scratch.run_in("clone", &["gen", "v1.0.0..HEAD"]);
    assert_has(&outcome.err, &["only the API was compared", "git fetch --unshallow"]);
}
