//! Properties over generated packages, signatures and changelogs. The seed is fixed.

use std::fmt::Write;

use api_changelog::api::Strategy as Loading;
use api_changelog::diff::Options;
use api_changelog::document::{self, Markup, ReleaseNotes, Standing};
use api_changelog::release::{Heading, Release};
use api_changelog::render::Renderer;
use api_changelog::settings::Settings;
use api_changelog::snapshot::{Snapshot, open_directory};
use api_changelog::version::Version;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::support::sdk::{Era, generate};
use crate::support::{BINARY, Outcome, PAIR, Scratch};

pub(crate) fn seeded<S: Strategy>(cases: u32, strategy: &S, test: impl Fn(S::Value)) {
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..Config::default()
    };
    let outcome = TestRunner::new(config).run(strategy, |value| {
        test(value);
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}

/// The choices for each part of a package, in order. They refer to one another across files.
const PARTS: &[&[&str]] = &[
    &[
        "from .core import *",
        "from .core import Base, Child",
        "from ._types import Size as Size",
        "",
    ],
    &["from .extra import Leaf", "from .extra import Leaf as Tip", ""],
    &["#> pkg/_types.py\nfrom typing import *"],
    &["Size = int", "Size = int | str", "Size = Optional[int]", "class Size: ..."],
    &["Sizes = list[Size]", "Sizes = Sequence[Size]", "Sizes = Size"],
    &["LIMIT = 1", "LIMIT = 2"],
    &[
        "class _Mixin:\n    def mix(self): ...",
        "class _Mixin:\n    def mix(self, how): ...",
        "class _Mixin: ...",
    ],
    &["#> pkg/core.py\nfrom . import _types\nfrom typing import overload"],
    &[
        "from ._types import Size, Sizes, _Mixin, LIMIT",
        "from ._types import *\nfrom ._types import _Mixin",
        "from ._types import Sizes, Sizes as Size, _Mixin, LIMIT",
    ],
    &[
        "TEXT = '''\ndef fake(): ...\nclass Fake: ...\n'''",
        "TEXT = \"'''\"  # \"\"\"",
        "TEXT = [\n1,\nlen,\n]",
        "",
    ],
    &[
        "class Base(_Mixin):\n    def run(self, n: Size = LIMIT): ...",
        "class Base:\n    def run(self, n: Size = LIMIT): ...",
        "class Base(_Mixin):\n    '''Base.\n\ndef no(): ...'''",
    ],
    &[
        "class Big:\n    \"\"\"Doc.\n    def no(self): ...\n    \"\"\"\n    x = [\n    len]\n",
        "class Big(Base):\n    x = 1\n",
        "class Big:\n    def one(self): ...\n",
    ],
    &[
        "    @property\n    def size(self) -> Size: ...\n    @size.setter\n    def size(self, value): ...",
        "    def size(this, to: Size):\n        this.é = to",
    ],
    &[
        "    def one(self, a: Sizes):\n        self.run(a)\n    # A comment.\n    two = one",
        "    def one(self, a: Sizes):\n        self.kept, b = a",
    ],
    &[
        "    class Part(Base):\n        def é(self): ...",
        "    class Part:\n        def é(self): ...",
        "    def x(self, longer_name): ...",
        "    x = staticmethod(total)",
    ],
    &["class Child(Base): ...", "class Child(\n    Base,\n):\n    def run(self, n=1): ..."],
    &[
        "def total(all: Sizes) -> _types.Size: ...",
        "@staticmethod\ndef total(all: 'Sizes', x=1) -> _types.Size: ...",
        "",
    ],
    &[
        "@overload\ndef pick(x: int): ...\n@overload\ndef pick(x: Size, y): ...\ndef pick(*a): ...",
        "def pick(x): ...",
        "def pick(x): ...\ndel pick",
        "def pick(x): ...\npick = staticmethod(pick)",
    ],
    &[
        "if not MYPY:\n    class Twin(Base):\n        x: Size\nelif False:\n    Twin = 1",
        "class Twin(Base):\n        x: Size",
        "if not MYPY:\n    class Twin: ...\nelse:\n    Twin = 1",
    ],
    &["#> pkg/extra.py\nfrom pkg import core"],
    &[
        "class Leaf(core.Child):\n    class Inner(core.Base): ...",
        "class Leaf:\n    class Inner(core.Base): ...",
        "Leaf = core.Child",
    ],
];

/// Two packages that differ in a few parts.
fn packages() -> impl Strategy<Value = [String; 2]> {
    let parts = PARTS
        .iter()
        .map(|choices| (select(*choices), prop::option::weighted(0.15, select(*choices))));
    parts.collect::<Vec<_>>().prop_map(|parts| {
        [false, true].map(|edited| {
            parts
                .iter()
                .map(|(old, new)| new.filter(|_| edited).unwrap_or(old))
                .collect::<Vec<_>>()
                .join("\n")
        })
    })
}

fn sdks() -> impl Strategy<Value = [String; 2]> {
    let field = || {
        (
            select(&["!", "?", ">"][..]),
            select(&["str", "int", "[]str"][..]),
            select(&["One.", "Two.", "One. | Old."][..]),
        )
    };
    let side = move || {
        (prop::collection::vec(field(), 1..4), select(&[Era::Classic, Era::Modern][..])).prop_map(|(fields, era)| {
            let lines = |indent: &str| {
                fields.iter().enumerate().fold(String::new(), |text, (index, (mode, kind, doc))| {
                    format!("{text}{indent}f{index}{mode} {kind} {doc}\n")
                })
            };
            generate(
                &format!(
                    "a.One Doc.\n  id! str Id.\n{}  block? [] Doc.\n{}b.Two Doc.\n  id! str Id.",
                    lines("  "),
                    lines("    ")
                ),
                era,
            )
        })
    };
    [side(), side()]
}

fn snapshots(old: &str, new: &str) -> (Scratch, [Snapshot; 2]) {
    let scratch = Scratch::pair(old, new);
    let sides = ["old", "new"]
        .map(|side| open_directory(&scratch.path(side), &Settings::default().limits).unwrap());
    (scratch, sides)
}

pub(crate) fn changes_json([old, new]: &[Snapshot; 2], strategy: Loading) -> String {
    let settings = Settings::default();
    let options = Options { strategy, ..settings.options().unwrap() };
    let release =
        Release::describe(Heading::default(), (Some(old), new), None, &[], &settings, &options)
            .unwrap();
    let renderer = Renderer { settings: &settings, full: false, max_bytes: None };
    let json: serde_json::Value =
        serde_json::from_str(&renderer.json(&[release]).unwrap()).unwrap();
    serde_json::to_string_pretty(&json["releases"][0]["changes"]).unwrap()
}

#[test]
fn loading_on_demand_equals_parsing_everything() {
    let agree = |[old, new]: [String; 2]| {
        let (_scratch, sides) = snapshots(&old, &new);
        assert_eq!(
            changes_json(&sides, Loading::OnDemand { cut_from: 0 }),
            changes_json(&sides, Loading::ParseEverything)
        );
    };
    seeded(400, &packages(), agree);
    seeded(25, &sdks(), agree);
}

#[test]
fn a_package_against_itself_is_empty() {
    seeded(40, &packages(), |[text, _]| {
        assert_eq!(changes_json(&snapshots(&text, &text).1, Loading::ParseEverything), "[]");
    });
}

#[test]
fn reformatting_changes_no_api() {
    seeded(30, &packages(), |[text, _]| {
        let reformatted = text
            .replace("(self", "(\n        self")
            .replace(": Size =", ":  (Size) =")
            .replace("'Sizes'", "\"Sizes\"")
            .replace(" = [", " = [  # list\n");
        let entries = Scratch::pair(
            &text,
            &reformatted
                .replace("\nfrom", "\n\n# A comment.\nfrom")
                .replace('\n', "\r\n")
                .replace("\r\n#>", "\n#>")
                .replace(".py\r", ".py"),
        )
        .entries(&PAIR);
        assert!(entries.is_empty(), "{entries:?}");
    });
}

#[test]
fn an_addition_one_way_is_a_removal_the_other_way() {
    let additions = select(
        &["def fresh(): ...", "class Fresh: ...", "FRESH = 1", "#> pkg/fresh.py\nX = 1"][..],
    );
    seeded(25, &(packages(), additions), |([text, _], addition)| {
        let scratch = Scratch::pair(&text, &format!("{text}\n{addition}"));
        let (there, back) = (scratch.entries(&PAIR), scratch.entries(&["gen", "new", "old"]));
        assert_eq!(there.len(), 1);
        assert_eq!(back, [there[0].replace("-added", "-removed")]);
    });
}

#[test]
fn any_thread_count_gives_the_same_bytes() {
    seeded(12, &prop_oneof![packages(), sdks()], |[old, new]| {
        let scratch = Scratch::pair(&old, &new);
        let with = |threads| {
            Outcome::of(
                scratch
                    .command(BINARY)
                    .args(PAIR)
                    .args(["--format", "json"])
                    .env("RAYON_NUM_THREADS", threads),
            )
            .success()
        };
        assert_eq!([with("2"), with("9")], [with("1"), with("1")]);
    });
}

#[test]
fn writing_twice_equals_once_and_keeps_every_line() {
    let lines = [
        "# Changelog",
        "## [2.0] - 2024-01-01",
        "## v1.0 (old)",
        "1.5\n---",
        "## Unreleased",
        "### Added",
        "## 1.1",
        "- An item.",
        "Words.",
        "",
        "```\n## 1.1\n```",
        "[2.0]: https://example.com",
        "> ## 1.1",
        "<!-- a note -->",
        "    indented",
        "# 0.1",
        "### 1.0.1",
        "## 1.x series",
        "## 2024-02-03",
        "<a id=\"here\"></a>",
        "---",
        "### Fixed",
    ];
    seeded(
        4000,
        &(
            prop::collection::vec(select(lines.to_vec()), 0..10),
            select(&["\n", "\r\n"][..]),
            select(&["1.1", "3.0", ""][..]),
        ),
        |(lines, end, version)| {
            let before = lines.join("\n").replace('\n', end);
            let entries = [ReleaseNotes {
                version: Version::parse(version),
                date: None,
                notes: "### Added\n\n- New.\n".into(),
                since: None,
                standing: Standing::Current,
            }];
            let once = document::update(&before, Markup::Markdown, &entries, false).unwrap().text;
            assert_eq!(
                document::update(&once, Markup::Markdown, &entries, false).unwrap().text,
                once
            );
            let mut kept = once.lines();
            assert!(
                before.lines().all(|line| kept.any(|own| own == line)) && once.contains("- New."),
                "{once}"
            );
        },
    );
}

fn signature() -> impl Strategy<Value = String> {
    let names = Just(vec!["a", "b", "c"]).prop_shuffle();
    (
        prop_oneof![3 => Just(vec!["a", "b", "c"]), 1 => names],
        [0..=3_usize, 0..=3, 0..=3, 0..=3],
        any::<[bool; 3]>(),
        any::<[bool; 2]>(),
    )
        .prop_map(
            |(names, [count, only, positional, required], defaults, [extra, keywords])| {
                let (positional, mut parts) = (positional.min(count), Vec::new());
                for (index, name) in names.iter().take(count).enumerate() {
                    parts.extend(
                        (index == positional).then(|| if extra { "*args" } else { "*" }.to_owned()),
                    );
                    let is_optional =
                        if index < positional { index >= required } else { defaults[index] };
                    parts.push(format!("{name}{}", if is_optional { "=0" } else { "" }));
                    parts.extend((index + 2 == only && index < positional).then(|| "/".to_owned()));
                }
                parts.extend((extra && positional == count).then(|| "*args".to_owned()));
                parts.extend(keywords.then(|| "**kwargs".to_owned()));
                parts.join(", ")
            },
        )
}

/// Makes every small call to each old function and to its new version, and prints the ones that break:
/// a call no longer binds, or an argument misses the parameter that it used to reach.
const BINDER: &str = "
import itertools, runpy
old, new = (runpy.run_path(f'{side}/pkg/__init__.py') for side in ('old', 'new'))
def bind(function, arguments, keywords):
    try: return function(*arguments, **keywords)
    except TypeError: return None
for name in (name for name in old if name.startswith('f')):
    code = old[name].__code__
    unnamed = code.co_varnames[:code.co_posonlyargcount]
    for count, size in itertools.product(range(6), range(5)):
        for keywords in itertools.combinations('abcz', size):
            before, after = (bind(side[name], range(1, count + 1), dict.fromkeys(keywords, 'k')) for side in (old, new))
            place = lambda bound, value: next((key for key in bound if bound[key] == value), None)
            moved = lambda value: place(before, value) not in unnamed and place(after, value) not in (None, place(before, value))
            dropped = lambda value: place(after, value) is None and place(before, value) in after.keys() - unnamed
            strays = lambda key: before.get(key) == 'k' != after.get(key, 'k')
            if before is not None and (after is None or any(map(strays, keywords)) or any(moved(v) or dropped(v) for v in range(1, count + 1))):
                print(name)
";

#[test]
fn call_compatibility_agrees_with_pythons_own_binding() {
    seeded(1, &prop::collection::vec([signature(), signature()], 3000).no_shrink(), |pairs| {
        let [old, new] = [0, 1].map(|side| {
            pairs.iter().enumerate().fold(String::new(), |mut text, (index, pair)| {
                writeln!(text, "def f{index}({}): return locals()", pair[side]).unwrap();
                text
            })
        });
        let scratch = Scratch::pair(&old, &new);
        let broken = Outcome::of(scratch.command("python3").args(["-c", BINDER])).success();
        let broken: std::collections::HashSet<&str> = broken.lines().collect();
        let findings = scratch.run(&["check", "old", "new"]).out;
        let found: std::collections::HashSet<&str> = findings
            .lines()
            .filter_map(|line| line.split(" pkg.").nth(1)?.split(['(', ':']).next())
            .collect();
        let disputed = broken
            .symmetric_difference(&found)
            .map(|name| (&pairs[name[1..].parse::<usize>().unwrap()], broken.contains(name)));
        let disputed: Vec<_> = disputed.collect();
        assert!(
            disputed.is_empty() && broken.len() > 1000,
            "{} disputed (true where Python breaks): {:#?}",
            disputed.len(),
            &disputed[..disputed.len().min(12)]
        );
    });
}
