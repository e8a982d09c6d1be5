//! Which release a repository is compared with, and which versions are new.

use crate::support::{Scratch, assert_has, ranges};

const A: &str = "def a(): ...";
const AB: &str = "def a(): ...\ndef b(): ...";
const ABC: &str = "def a(): ...\ndef b(): ...\ndef c(): ...";

impl Scratch {
    /// An empty version is one that the build takes from the tags.
    fn declare(&self, version: &str) -> &Self {
        self.write("pyproject.toml", format!("[project]\nname = 'pkg'\nversion = '{version}'\n"))
    }

    fn switch(&self, arguments: &str) -> &Self {
        self.git(&["switch", "-q"].into_iter().chain(arguments.split(' ')).collect::<Vec<_>>());
        self
    }

    fn range(&self, inputs: &[&str]) -> String {
        ranges(&self.releases(&[&["gen"], inputs].concat())).join(" ")
    }

    fn url(&self) -> String {
        format!("file://{}", self.path("").display())
    }
}

#[test]
fn a_release_that_was_tagged_on_the_branch_it_was_merged_to_counts() {
    for (declared, merge) in [("2.0.0", "--no-ff"), ("", "--no-ff"), ("", "--squash")] {
        let scratch = Scratch::repository(A);
        scratch
            .switch("-c develop")
            .declare(declared)
            .package(".", ABC)
            .commit("work")
            .switch("main");
        scratch.git(&["merge", "-q", merge, "--no-commit", "develop"]);
        scratch.commit("Release").git(&["tag", "v2.0.0"]);
        scratch.switch("develop").package(".", AB).commit("break");
        assert_eq!(scratch.range(&[]), "2.0.0..", "{declared} {merge}");
        assert_eq!(scratch.run(&["check"]).code, Some(1));
        assert_eq!(scratch.run(&["bump"]).success(), "3.0.0\n");
    }
}

#[test]
fn a_release_branch_counts_for_the_trunk_and_not_for_older_branches() {
    for (declared, expected) in [("1.2.0", "1.1.0..1.2.0"), ("1.1.0", "1.1.0.."), ("", "1.1.0..")] {
        let scratch = Scratch::repository(A);
        scratch.declare("").commit("unpin").git(&["branch", "old"]);
        scratch.package(".", AB).commit("work").switch("-c stable");
        scratch.declare("1.1.0").release("v1.1.0", AB).switch("main");
        scratch.declare(declared).package(".", A).commit("break");
        assert_eq!(scratch.range(&[]), expected);
        assert_eq!(scratch.switch("old").package(".", ABC).commit("fix").range(&[]), "1.0.0..");
    }
}

#[test]
fn a_branch_that_is_behind_keeps_its_baseline_and_takes_no_tagged_version() {
    let scratch = Scratch::repository(A);
    scratch.declare("1.1.0").package(".", AB).commit("work").git(&["branch", "topic"]);
    scratch.release("v1.1.0", ABC).switch("topic");
    assert_eq!(scratch.range(&[]), "1.0.0..");
    assert_eq!(scratch.run(&["bump"]).success(), "1.2.0\n");
}

#[test]
fn a_prerelease_is_a_baseline_until_a_later_final_release() {
    let scratch = Scratch::repository(A);
    scratch.release("v2.0.0b0", ABC).package(".", AB);
    assert_eq!(scratch.range(&[]), "2.0.0b0..");
    scratch.release("v1.1.0", A).package(".", AB);
    assert_eq!(scratch.range(&[]), "1.1.0..");
    assert_eq!(scratch.range(&["--release", "1.2.0"]), "1.1.0..1.2.0");
    assert_eq!(scratch.declare("2.0.0b1").range(&[]), "1.1.0..2.0.0b1");
    scratch.release("v2.1.0.dev0", AB).package(".", ABC);
    assert_eq!(scratch.declare("").range(&[]), "1.1.0..");
}

#[test]
fn tags_that_were_not_fetched_put_the_baseline_in_doubt() {
    let scratch = Scratch::repository(A);
    scratch.release("v1.1.0", AB).package(".", A).commit("break");
    scratch.git(&["clone", "-q", "--no-tags", &scratch.url(), "clone"]);
    let check = || scratch.run_in("clone", &["check"]);
    check().refused(&["the remote has the tag", "git fetch --tags"]);
    scratch.git(&["-C", "clone", "fetch", "-q", "origin", "tag", "v1.0.0"]);
    check().refused(&["v1.1.0"]);
    scratch.git(&["-C", "clone", "tag", "-d", "v1.0.0"]);
    scratch.git(&["-C", "clone", "config", "--unset", "remote.origin.tagOpt"]);
    check().refused(&["the remote has the tag"]);

    scratch.git(&["-C", "clone", "remote", "remove", "origin"]);
    scratch.write("clone/HISTORY.md", "## 1.0.0\n\n## 0.9.0");
    check().refused(&["changelog lists the release 0.9.0"]);
    scratch.write("clone/HISTORY.md", "## 1.0.0");
    check().success();
}

#[test]
fn a_damaged_or_foreign_history_is_no_first_release() {
    let scratch = Scratch::repository(AB);
    scratch.git(&["checkout", "-q", "--orphan", "rewritten"]);
    scratch.package(".", A).commit("anew").run(&["check"]).refused(&["v1.0.0..HEAD"]);
    scratch.switch("main").run(&["check", "--tag-prefix", "typo-"]).refused(&["typo-", "v1.0.0"]);
    scratch.write(".git/refs/tags/v1.1.0", "nonsense").run(&["check"]).refused(&["git says"]);
    for (file, text) in [(".git/config", "[broken"), (".git/HEAD", "")] {
        scratch.write(file, text).run(&["check", "."]).refused(&["cannot read the git repository"]);
    }
}

#[test]
fn in_a_range_only_tags_are_releases() {
    let scratch = Scratch::repository(ABC);
    scratch.declare("2.0.0").commit("raise").package(".", AB).commit("break");
    assert_eq!(scratch.range(&["HEAD^1..HEAD"]), "1.0.0..2.0.0");
    scratch.run(&["check", "HEAD^1..HEAD"]).success();
    scratch.git(&["tag", "v2.0.0"]);
    scratch.run(&["check", "HEAD^1..HEAD"]).success();
    scratch.package(".", A).commit("break again");
    for range in ["HEAD^1..HEAD", "v1.0.0..HEAD"] {
        assert_eq!(scratch.run(&["check", range]).code, Some(1), "{range}");
    }
}

#[test]
fn a_bare_repository_has_ranges_and_a_head() {
    let scratch = Scratch::repository(A);
    scratch.release("v1.1.0", AB).git(&["clone", "-q", "--bare", ".", "bare.git"]);
    for inputs in [&["v1.0.0..v1.1.0"][..], &["v1.0.0...main"], &[]] {
        let outcome = scratch.run_in("bare.git", &[&["gen"], inputs].concat());
        assert_has(&outcome.success(), &["## [1.1.0]", "`pkg.b`"]);
    }
}

#[test]
fn a_history_goes_on_across_renames_moves_and_empty_tags() {
    let scratch = Scratch::new();
    scratch.git(&["init", "-q"]);
    scratch.write("README", "").commit("nothing yet").git(&["tag", "v0.0.1"]);
    scratch.write("pyproject.toml", "[broken").write("old/__init__.py", A);
    scratch.commit("start").git(&["tag", "v0.1.0"]);
    scratch.git(&["rm", "-rq", "old", "pyproject.toml"]);
    scratch.write("python/pyproject.toml", "[project]\nname = 'pkg'").package("python", A);
    scratch.commit("rename").git(&["tag", "v0.2.0"]);
    assert_eq!(scratch.range(&["--all"]), "0.1.0..0.2.0 ..0.1.0");
    assert_eq!(scratch.entries(&["gen"]), ["module-moved old"]);
    scratch
        .write("python/pyproject.toml", "[broken")
        .run(&["gen"])
        .refused(&["pyproject.toml is not valid"]);
}

#[test]
fn a_new_project_of_a_monorepo_is_not_compared_with_its_neighbour() {
    let scratch = Scratch::repository(A);
    scratch
        .write("plugin/pyproject.toml", "[project]\nname = 'plugin'")
        .write("plugin/plugin/__init__.py", A);
    assert_eq!(scratch.entries(&["gen", "--package", "plugin"]), ["package-added plugin"]);
}

#[test]
fn a_version_in_the_code_names_the_release() {
    let scratch = Scratch::repository(AB);
    scratch.write("pyproject.toml", "[project]\nname = 'pkg'\ndynamic = ['version']");
    assert_eq!(scratch.package(".", "__version__ = '2.0.0'").range(&[]), "1.0.0..2.0.0");
    scratch.write("setup.py", "setup(use_scm_version=True)");
    assert_eq!(scratch.range(&[]), "1.0.0..");
}

#[test]
fn a_high_version_that_the_project_went_back_from_is_no_baseline() {
    for (declared, expected) in
        [("1.1.1", "1.1.0..1.1.1"), ("", "1.1.0.."), ("2020.3", "2020.2..2020.3")]
    {
        let scratch = Scratch::repository(A);
        scratch.release("2020.1", ABC).release("2020.2", A).release("v1.1.0", AB);
        scratch.declare(declared).package(".", A).commit("break");
        assert_eq!(scratch.range(&[]), expected);
    }
}

#[test]
fn a_change_of_tag_prefix_hides_no_release() {
    let scratch = Scratch::repository(A);
    scratch.declare("1.1.0").release("release-1.1.0", AB).package(".", A);
    assert_eq!(scratch.range(&[]), "1.1.0..");
    scratch.declare("1.2.0").release("stable-1.2.0", ABC).package(".", AB);
    let outcome = scratch.run(&["check"]);
    assert_eq!(outcome.code, Some(2));
    assert_has(&outcome.err, &["stable-1.2.0 may be its tag", "--tag-prefix"]);
    assert_eq!(scratch.range(&["--tag-prefix", "stable-"]), "1.2.0..");
}
