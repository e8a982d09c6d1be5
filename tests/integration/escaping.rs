//! Text from a package stays text.

use std::sync::LazyLock;

use proptest::prelude::*;
use pulldown_cmark::{Event, Options, Parser, Tag};
use regex::Regex;

use crate::properties::seeded;
use crate::support::{Scratch, assert_has};

const HOSTILE: &[&str] = &[
    "# ",
    "\n",
    "\n\n",
    "`",
    "``",
    "```",
    "<script>alert(1)</script>",
    "</script>",
    "<!-- api-changelog:end -->",
    "@user",
    "#123",
    "GH-1",
    "[a](http://x.test)",
    "![a](b)",
    "[a]: b",
    "[1.0]",
    "**",
    "_",
    "*",
    "~~",
    "\\",
    "&amp;",
    "&#35;",
    "|",
    "- ",
    "1. ",
    "> ",
    "===",
    "http://x.test",
    "www.x.test",
    "a@b.test",
    "\u{1b}[31m",
    "\u{202e}",
    "\r",
    "::error::x",
    "##[error]",
    "$x$",
    " ",
    "word",
    ":class:",
    "(",
    ")",
    "{{ x }}",
    "[^1]",
];

fn hostile_pair(text: &str) -> Scratch {
    let literal = serde_json::to_string(text).unwrap();
    let warn = format!("warnings.warn({literal}, DeprecationWarning)");
    Scratch::pair(
        &format!(
            "A = 1\ndef gone(): {warn}\ndef kept(x=1, y: 'int' = 1):\n    'Defaults to `a`.'\nD = TypedDict('D', {{{literal}: int}})\nfrom typing import *"
        ),
        &format!(
            "A = {literal}\ndef new():\n    {literal}\ndef kept(x={literal}, y: Literal[{literal}] = 1):\n    {literal}\n    {warn}\nD = TypedDict('D', {{}})\nfrom typing import *"
        ),
    )
}

#[track_caller]
pub(crate) fn assert_inert(notes: &str) {
    static LIVE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"@\w|#\d|://|www\.|GH-\d").unwrap());
    let mut lists = 0;
    for event in Parser::new_ext(
        notes,
        Options::ENABLE_STRIKETHROUGH
            | Options::ENABLE_TABLES
            | Options::ENABLE_MATH
            | Options::ENABLE_FOOTNOTES,
    ) {
        match event {
            Event::Start(Tag::List(None)) => lists += 1,
            Event::End(pulldown_cmark::TagEnd::List(_)) => lists -= 1,
            Event::Start(Tag::Heading { .. } | Tag::Emphasis | Tag::Paragraph) => {
                assert_eq!(lists, 0, "{notes}");
            }
            Event::Text(text) => assert!(!LIVE.is_match(&text), "{text:?} in {notes}"),
            Event::Start(Tag::Item) | Event::End(_) | Event::Code(_) => {}
            other => panic!("{other:?} in {notes}"),
        }
    }
    assert!(!notes.contains(['\u{1b}', '\u{202e}', '\r']) && !notes.contains("##["), "{notes:?}");
}

#[test]
fn in_markdown() {
    seeded(60, &prop::collection::vec(prop::sample::select(HOSTILE), 1..8), |parts| {
        assert_inert(
            &hostile_pair(&parts.concat()).run(&["gen", "old", "new", "--full"]).success(),
        );
    });
}

#[test]
fn in_any_description() {
    seeded(3000, &prop::collection::vec(prop::sample::select(HOSTILE), 1..10), |parts| {
        assert_inert(&format!("- {}.\n", api_changelog::render::text::prose(&parts.concat())));
    });
}

#[test]
fn in_html_annotations_and_the_terminal() {
    let scratch = hostile_pair(&HOSTILE.concat());
    let page = scratch.run(&["gen", "old", "new", "--format", "html"]).success();
    assert_eq!(
        (
            page.matches("<script").count(),
            page.matches("</script").count(),
            page.matches("<!--").count()
        ),
        (2, 2, 0)
    );
    let annotations = scratch.run(&["check", "old", "new", "--annotate", "github"]).out;
    assert!(
        annotations.lines().all(|line| ["error", "warning"]
            .iter()
            .any(|level| line.starts_with(&format!("::{level} file=pkg/__init__.py,line=")))),
        "{annotations}"
    );
    scratch.write("new/pkg/raw.py", "# \u{1b}[2J\n");
    for output in [
        annotations,
        scratch.run(&["diff", "old", "new"]).success(),
        scratch.run(&["gen", "\u{1b}[2J.whl"]).err,
    ] {
        assert!(
            !output.contains(['\u{1b}', '\u{202e}', '\r']) && !output.contains("##["),
            "{output:?}"
        );
    }
}

#[test]
fn an_input_or_a_tag_is_never_an_option() {
    let scratch = Scratch::repository("def a(): ...");
    scratch.run(&["gen", "--", "--output=taken", "HEAD"]).refused(&["--output=taken is not"]);
    scratch.run(&["gen", "--", "--index-url==1"]).refused(&["not a valid requirement"]);
    scratch.git(&["update-ref", "refs/tags/--output-v0.9.0", "HEAD"]);
    scratch.package(".", "").commit("fix: drop it");
    assert_has(
        &scratch.run(&["gen", "--", "--output-v0.9.0", "HEAD"]).success(),
        &["since 0.9.0", "Drop it"],
    );
    assert!(scratch.git(&["status", "--porcelain"]).is_empty());
}

#[cfg(unix)]
#[test]
fn a_file_name_stays_on_its_line() {
    let scratch = Scratch::pair("", "");
    scratch.write("new/pkg/a\n::error::b.txt", "text").write("new/pkg/c\n::error::d.bin", [0]);
    let shown = scratch.run(&["diff", "old", "new"]).success();
    assert_has(&shown, &["\npkg/a\\n::error::b.txt\n", "\npkg/c\\n::error::d.bin\n"]);
}
