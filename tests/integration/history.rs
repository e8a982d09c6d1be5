//! Notes that join a repository's own words to the facts.

use crate::support::{Scratch, assert_has};

const START: &str = "def get(url): return url.strip()";
const LOWERS: &str = "def get(url): return url.strip().lower()";

fn with(definitions: &str) -> String {
    format!("{START}\n{definitions}")
}

impl Scratch {
    fn merged(&self, package: &str, message: &str) -> &Self {
        self.package(".", package).commit(message)
    }

    /// Each item of the notes, after the heading of its section.
    fn items(&self, inputs: &[&str]) -> Vec<String> {
        let notes = self.run(&[&["gen"], inputs].concat()).success();
        let ids = regex::Regex::new("`[0-9a-f]{7}`").unwrap();
        let (mut section, mut items) = ("", Vec::new());
        for line in notes.lines() {
            section = line.strip_prefix("### ").unwrap_or(section);
            items.extend(
                line.strip_prefix("- ")
                    .map(|item| format!("{section}: {}", ids.replace(item, "ID"))),
            );
        }
        items
    }

    fn kinds(&self) -> Vec<String> {
        self.entries(&["gen"])
            .iter()
            .map(|entry| entry.split(' ').next().unwrap().to_owned())
            .collect()
    }

    fn branch(&self, name: &str, commits: &[(&str, &str)]) -> &Self {
        self.git(&["switch", "-qc", name]);
        for (package, message) in commits {
            self.merged(package, message);
        }
        self.git(&["switch", "-q", "main"]);
        self
    }

    fn merge(&self, name: &str, message: &str) {
        self.git(&["merge", "-q", "--no-ff", "-m", message, name]);
    }
}

#[test]
fn words_file_a_change_of_behaviour() {
    for (message, item, kind) in [
        ("🐛 fix hosts in capitals. (#12)", "Fixed: Fix hosts in capitals (#12).", "bug-fixed"),
        ("Bound a URL\n\nSee CVE-2000-0001.", "Security: Bound a URL (ID).", "security-fixed"),
        (
            "Merge commit from fork\n\n* Bound a URL",
            "Security: Bound a URL (ID).",
            "security-fixed",
        ),
        (
            "Support hosts in capitals (#3)",
            "Added: Support hosts in capitals (#3).",
            "feature-added",
        ),
        (
            "chore: send hosts in lower case",
            "Changed: Send hosts in lower case (ID).",
            "behaviour-changed",
        ),
        ("Update client.py (#4)", "Changed: Update `get` (#4).", "behaviour-changed"),
    ] {
        let scratch = Scratch::repository(START);
        assert_eq!(scratch.merged(LOWERS, message).items(&[]), [item]);
        assert_eq!(scratch.kinds()[0], kind);
    }
    let scratch = Scratch::repository(START);
    assert!(scratch.merged(LOWERS, "refactor: share the code").items(&[]).is_empty());
    assert_has(&scratch.run(&["gen", "--format", "json"]).success(), &["code-tidied"]);
    assert_has(&scratch.run(&["gen", "--full"]).success(), &["### Internal\n\n- Share the code"]);
}

#[test]
fn only_a_declared_feature_raises_the_version() {
    for (message, next) in
        [("feat: take capitals", "1.1.0\n"), ("Support capitals in hosts", "1.0.1\n")]
    {
        assert_eq!(
            Scratch::repository(START).merged(LOWERS, message).run(&["bump"]).success(),
            next
        );
    }
}

#[test]
fn what_changes_no_behaviour_is_left_out() {
    let scratch = Scratch::repository(
        "import os, re\n__version__ = '1.0'\nclass A:\n    def get(self, url):\n        x = 'a' 'b'\n        return url.strip(x)",
    );
    let tidy = "import re\nimport os\nfrom typing import *\n__version__ = '1.1'\nT = TypeVar('T')\nif TYPE_CHECKING:\n    B = 1\nclass A(Generic[T]):\n    '''Docs.'''\n    def get(self, url: str) -> str:\n        '''Gets.'''\n        # Trim.\n        assert url is not None\n        x: str = \"ab\"\n        return cast(str, (url.strip(\n            x,\n        )))";
    scratch.merged(tidy, "Fix the apples (#1)");
    scratch
        .write("pkg/tests/test_a.py", "X = 1")
        .write("docs/a.md", "A")
        .commit("Fix the pears (#2)");
    assert!(!scratch.items(&[]).concat().contains("Fix the"), "{:?}", scratch.items(&[]));
    scratch.write("pkg/table.json", "{}").commit("Fix the plums (#3)");
    assert!(scratch.items(&[]).contains(&"Fixed: Fix the plums (#3).".to_owned()));
}

#[test]
fn a_move_to_another_file_is_no_behaviour() {
    let scratch = Scratch::repository(START);
    scratch.merged(
        &format!("from ._core import get\n#> pkg/_core.py\n{START}"),
        "Split the package up (#1)",
    );
    assert!(scratch.items(&[]).is_empty());
}

#[test]
fn each_fact_goes_to_the_unit_that_caused_it() {
    let scratch = Scratch::repository("def get(url, old=1): return url\ndef put(): ...");
    let last = "def get(url, new=2, *, fast=True): return url, new\n";
    scratch.merged(
        "def get(url, old=1, *, fast=True): return url\ndef put(): ...",
        "Skip the checks on request (#1)",
    );
    scratch
        .merged("def get(url, *, fast=True): return url\ndef put(): ...", "Fix the ordering (#2)");
    scratch.merged("def get(url, *, fast=True): return url", "chore: tidy up (#3)");
    let dependency =
        "[project]\nname = \"pkg\"\nversion = \"1.0.0\"\ndependencies = [\"idna>=3\"]\n";
    scratch.write("pyproject.toml", dependency).commit("Take names in any script (#4)");
    scratch.package(".", &last.replace("new=2, ", "").replace("fast=True", "fast=True, new=2"));
    assert_eq!(
        scratch.items(&[]),
        [
            "Breaking changes: Fix the ordering (#2): `pkg.get`: the parameter `old` was removed.",
            "Breaking changes: `pkg.put` was removed (#3).",
            "Added: Skip the checks on request (#1): the parameter `fast` of `pkg.get`.",
            "Added: `pkg.get`: new parameter `new`.",
            "Changed: Take names in any script (#4): now requires `idna>=3`.",
        ]
    );
    let commit = &scratch.releases(&["gen"])[0]["changes"][0]["commits"][0];
    assert_eq!(
        (&commit["title"], &commit["pull_request"]),
        (&"Fix the ordering".into(), &2.into())
    );
}

#[test]
fn a_merge_is_one_item_on_github_and_on_gitlab() {
    for (remote, message, link) in [
        (
            "github.com",
            "Merge pull request #31 from o/topic\n\nSend forms",
            "[#31](https://github.com/o/p/pull/31)",
        ),
        (
            "gitlab.com",
            "Merge branch 'topic' into 'main'\n\nSend forms\n\nSee merge request o/p!31",
            "[!31](https://gitlab.com/o/p/-/merge_requests/31)",
        ),
    ] {
        let scratch = Scratch::repository(START);
        scratch.git(&["remote", "add", "origin", &format!("https://{remote}/o/p")]);
        scratch.branch(
            "topic",
            &[
                (&with("def post(): ..."), "wip"),
                (&with("def post(): return 1"), "Return one from it"),
            ],
        );
        scratch.merge("topic", message);
        scratch.write("changelog.yaml", "authors: true");
        let author = scratch.git(&["log", "-1", "--format=%an"]);
        assert_eq!(
            scratch.items(&[]),
            [format!("Added: Send forms ({link} by {}): the function `pkg.post`.", author.trim())]
        );
    }
}

#[test]
fn a_merge_of_a_release_branch_is_looked_through() {
    let scratch = Scratch::repository(START);
    scratch.branch("1.0.x", &[(LOWERS, "Fix hosts in capitals (#5)")]);
    scratch.merge("1.0.x", "Merge pull request #6 from o/1.0.x\n\nBring the fixes over");
    assert_eq!(scratch.items(&[]), ["Fixed: Fix hosts in capitals (#5)."]);
}

#[test]
fn a_backport_is_told_once() {
    let scratch = Scratch::repository(START);
    scratch.branch("1.0.x", &[(LOWERS, "[1.0.x] Fix hosts in capitals (#5) (#6)")]);
    scratch.git(&["tag", "v1.0.1", "1.0.x"]);
    scratch.merged(LOWERS, "Fix hosts in capitals (#5)");
    scratch.merged(&format!("{LOWERS}[:9]"), "Fix long hosts (#7)");
    assert_eq!(scratch.items(&["v1.0.1..main"]), ["Fixed: Fix long hosts (#7)."]);
    scratch.git(&["merge", "-q", "-s", "ours", "-m", "Merge branch '1.0.x'", "1.0.x"]);
    assert_eq!(
        scratch.items(&["v1.0.0..main"]),
        ["Fixed: Fix hosts in capitals (#5).", "Fixed: Fix long hosts (#7)."]
    );
}

#[test]
fn a_rebased_series_is_one_item_and_a_preview_has_no_tallies() {
    let scratch = Scratch::repository(START);
    let series =
        [(LOWERS, "Fix hosts in capitals"), (&format!("{LOWERS}[:9]"), "Address review comments")];
    scratch.branch("topic", &series).merged(&with("def post(): ..."), "Add post");
    assert_eq!(scratch.items(&["main...topic"]), ["Fixed: Fix hosts in capitals (ID)."]);
    assert_eq!(
        scratch
            .run(&["gen", "main...topic"])
            .success()
            .lines()
            .filter(|line| !line.is_empty())
            .count(),
        4
    );
}

#[test]
fn what_was_undone_or_mends_something_new_is_left_out() {
    let scratch = Scratch::repository(START);
    scratch.merged(LOWERS, "Fix the apples (#1)").merged(START, "Go back on that (#2)");
    scratch.merged(&format!("{START}[:9]"), "Fix long hosts (#3)");
    scratch.merged(&format!("{START}[:9]\ndef post(): return 0"), "Send forms (#4)");
    scratch.merged(&format!("{START}[:9]\ndef post(): return 1"), "Fix the status of forms (#5)");
    assert_eq!(
        scratch.items(&[]),
        ["Added: Send forms (#4): the function `pkg.post`.", "Fixed: Fix long hosts (#3)."]
    );
}

#[test]
fn fragments_give_the_words_and_stay() {
    for (path, text, item) in [
        (
            "news/12.bugfix.md",
            "Hosts in capitals\nresolve.\n\nMore.",
            "Fixed: Hosts in capitals resolve (#13).",
        ),
        (
            "changelog.d/20240105_101500_topic.rst",
            ".. Added\n.. -----\n\nSecurity\n--------\n\n- Use ``lower``.",
            "Security: Use `lower` (#13).",
        ),
        (
            "releasenotes/notes/hosts-0a1b.yaml",
            "deprecations:\n  - |\n    Capitals will go.",
            "Deprecated: Capitals will go (#13).",
        ),
    ] {
        let scratch = Scratch::repository(START);
        scratch.write(path, text).merged(LOWERS, "Lower it (#13)");
        assert_eq!(scratch.items(&[]), [item]);
        assert!(!item.starts_with("Deprecated") || scratch.kinds()[0] == "deprecation-announced");
        scratch.run(&["gen", "--write"]).success();
        assert_eq!(scratch.read(path), text);
        scratch.git(&["rm", "-q", path]);
        scratch.commit("Release 1.1.0");
        assert_eq!(scratch.items(&[]), [item]);
    }
    let scratch = Scratch::repository(START);
    scratch.package(".", LOWERS).write("news/+hosts.feature", "Hosts may have capitals.");
    assert_eq!(scratch.items(&[]), ["Added: Hosts may have capitals."]);
}

#[test]
fn a_version_note_outranks_the_title() {
    let scratch = Scratch::repository("def get(url):\n    '''Gets.'''\n    return url");
    let noted = "def get(url):\n    '''Gets.\n\n    .. versionchanged:: 1.1\n        Hosts are lowered.\n    '''\n    return url.lower()";
    assert_eq!(
        scratch.merged(noted, "Lower it (#2)").items(&[]),
        ["Changed: `pkg.get`: Hosts are lowered (#2)."]
    );
}

#[test]
fn what_people_wrote_is_used_or_not_said_again() {
    let scratch = Scratch::repository(&with("def put(): ...\ndef head(): ..."));
    let written = "# Log\n\n## Unreleased\n\n### Fixed\n\n- Hosts in capitals resolve.\n";
    scratch
        .write("CHANGELOG.md", written)
        .merged(&format!("{LOWERS}\ndef put(): ...\ndef head(): ..."), "Lower it (#12)");
    assert_eq!(scratch.items(&[]), ["Fixed: Hosts in capitals resolve (#12)."]);
    scratch.run(&["gen", "--write"]).success();
    assert_eq!(scratch.read("CHANGELOG.md"), written);

    scratch
        .write("CHANGELOG.md", format!("{written}- Drop `put`. (#13)\n"))
        .merged(LOWERS, "Drop two verbs (#13)");
    let outcome = scratch.run(&["gen", "--write"]);
    assert_has(&outcome.err, &["does not mention 1 breaking change", "pkg.head"]);
    let text = scratch.read("CHANGELOG.md");
    assert!(
        text.contains("`pkg.head` was removed")
            && !text.contains("pkg.put")
            && !text.contains("verbs"),
        "{text}"
    );
    scratch.run(&["gen", "--write"]).success();
    assert_eq!(scratch.read("CHANGELOG.md"), text);
}

#[test]
fn a_commit_that_cannot_be_read_loses_no_fact() {
    let scratch = Scratch::repository(&with("def put(): ..."));
    scratch.merged("def get(url:", "Break off (#1)");
    let lost = scratch.git(&["rev-parse", "HEAD:pkg/__init__.py"]);
    scratch.merged(START, "wip");
    let has_fact =
        || scratch.items(&[]).contains(&"Breaking changes: `pkg.put` was removed.".to_owned());
    assert!(has_fact());
    std::fs::remove_file(scratch.path(&format!(
        ".git/objects/{}/{}",
        &lost[..2],
        lost[2..].trim()
    )))
    .unwrap();
    assert!(has_fact());
}

#[test]
fn a_blobless_clone_fetches_the_files_of_all_commits_at_once() {
    let origin = Scratch::repository(START);
    origin.git(&["config", "uploadpack.allowFilter", "true"]);
    for length in 1..=20 {
        origin.merged(&format!("{START}[:{length}]"), &format!("Fix hosts of {length} letters"));
    }
    let url = format!("file://{}", origin.path(".").display());
    origin.git(&["clone", "-q", "--filter=blob:none", &url, "clone"]);
    assert_has(&origin.run_in("clone", &["gen"]).success(), &["of 1 letters", "of 20 letters"]);
    let packs = std::fs::read_dir(origin.path("clone/.git/objects/pack")).unwrap();
    let fetches = packs
        .filter(|file| {
            file.as_ref().unwrap().path().extension().is_some_and(|suffix| suffix == "pack")
        })
        .count();
    assert!(fetches <= 4, "{fetches}");
}

#[test]
fn a_line_that_the_release_commit_wrote_finds_its_unit_by_its_words() {
    let scratch = Scratch::repository(START);
    scratch.merged(LOWERS, "Only use the hostname for the netrc lookup");
    let written = "## 1.0.1\n\n- CVE-2000-0001: A crafted hostname got credentials from netrc.\n- Better docs.\n";
    scratch
        .write("HISTORY.md", written)
        .merged(&format!("{LOWERS}\n__version__ = '1.0.1'"), "v1.0.1");
    assert_eq!(
        scratch.items(&[]),
        ["Security: CVE-2000-0001: A crafted hostname got credentials from netrc (ID)."]
    );
}

#[test]
fn a_network_protocol_and_the_guard_of_an_import_are_behaviour() {
    let protocol = "import asyncio\nclass P(asyncio.Protocol):\n    def send(self): return 1";
    let guard = "try:\n    import trio\nexcept (ImportError, OSError):\n    pass";
    for (old, new) in
        [(protocol, protocol.replace('1', "2")), (guard, guard.replace("OSError", "KeyError"))]
    {
        assert_eq!(
            Scratch::repository(old).merged(&new, "Fix the answer (#1)").items(&[]),
            ["Fixed: Fix the answer (#1)."]
        );
    }
}

#[test]
fn a_merge_without_words_takes_those_of_its_branch() {
    let scratch = Scratch::repository(START);
    scratch.branch("topic", &[(LOWERS, "Update client.py"), (LOWERS, "Add test")]);
    scratch.merge(
        "topic",
        "Merge pull request #3 from o/fix/hosts-in-capital-letters\n\nUpdate client.py",
    );
    assert_eq!(scratch.items(&[]), ["Fixed: Hosts in capital letters (#3)."]);
}
