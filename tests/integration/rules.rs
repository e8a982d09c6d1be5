//! Verdicts on hand-written libraries. Every `.txt` file in `rules/` holds cases of this form:
//!
//! ```text
//! == a short sentence that names what the case shows
//! the old package
//! ---
//! the new package
//! ---
//! kind path (runtime) OLD -> NEW
//!   an entry that it includes
//! ```
//!
//! A line such as `#> pkg/core.py` or `#> pyproject.toml` starts another file of a package. One
//! that opens with `# pulumi classic` or `# pulumi modern` is a schema for `support::sdk`.
//!
//! Cosmetic and internal entries are left out, unless the case expects one of them.
//! `UPDATE_CASES=1` rewrites the expected lines.

use std::fmt::{self, Write};
use std::path::{Path, PathBuf};

use api_changelog::change::{Category, KINDS};
use serde_json::Value;

use crate::support::sdk::{Era, generate};
use crate::support::{PAIR, ROOT, Scratch};

/// Kinds that two folders cannot show, each with the source of the test that asserts it.
const NEED_HISTORY: [(&str, &str); 9] = [
    ("security-fixed", include_str!("history.rs")),
    ("deprecation-announced", include_str!("history.rs")),
    ("feature-added", include_str!("history.rs")),
    ("behaviour-changed", include_str!("history.rs")),
    ("code-tidied", include_str!("history.rs")),
    ("package-added", include_str!("baselines.rs")),
    ("break-announced", include_str!("git.rs")),
    ("bug-fixed", include_str!("git.rs")),
    ("performance-improved", include_str!("git.rs")),
];

struct Case {
    name: String,
    old: String,
    new: String,
    expected: String,
}

impl Case {
    /// `text` is what follows `== `.
    fn parse(file: &Path, text: &str) -> Self {
        let mut lines = text.lines();
        let name = lines.next().unwrap_or_default().trim().to_owned();
        assert!(!name.is_empty(), "{}: a case has no name", file.display());
        let lines: Vec<&str> = lines.collect();
        let parts: Vec<String> = lines.split(|line| *line == "---").map(join_lines).collect();
        let Ok([old, new, expected]) = <[String; 3]>::try_from(parts) else {
            panic!("{}: {name}: a case needs exactly two lines of `---`", file.display())
        };
        Self { name, old, new, expected }
    }

    fn expects(&self, kind: &str) -> bool {
        self.expected.lines().any(|line| line.split_whitespace().next() == Some(kind))
    }

    fn actual(&self) -> String {
        let with_counted = counted_kinds().any(|kind| self.expects(kind));
        let releases = Scratch::pair(&source(&self.old), &source(&self.new)).releases(&PAIR);
        let mut lines = String::new();
        write_entries(&mut lines, &releases[0]["changes"], 0, with_counted);
        lines
    }
}

impl fmt::Display for Case {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, old, new, expected } = self;
        write!(formatter, "== {name}\n{old}---\n{new}---\n{expected}")
    }
}

/// Drops blank lines at the end, which only set cases apart.
fn join_lines(lines: &[&str]) -> String {
    let text = lines.join("\n");
    if text.trim().is_empty() { String::new() } else { format!("{}\n", text.trim_end()) }
}

fn case_files() -> Vec<PathBuf> {
    let folder = std::fs::read_dir(Path::new(ROOT).join("tests/integration/rules")).unwrap();
    let mut files: Vec<PathBuf> = folder.map(|entry| entry.unwrap().path()).collect();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "txt"));
    files.sort();
    files
}

fn read_cases(file: &Path) -> Vec<Case> {
    let text = std::fs::read_to_string(file).unwrap();
    let Some(text) = text.strip_prefix("== ") else {
        panic!("{}: the first line must be `== ` and the name of a case", file.display())
    };
    text.split("\n== ").map(|case| Case::parse(file, case)).collect()
}

pub(crate) fn source(package: &str) -> String {
    match package.split_once('\n') {
        Some(("# pulumi classic", schema)) => generate(schema, Era::Classic),
        Some(("# pulumi modern", schema)) => generate(schema, Era::Modern),
        _ => package.to_owned(),
    }
}

fn counted_kinds() -> impl Iterator<Item = &'static str> {
    KINDS
        .iter()
        .filter(|row| matches!(row.category, Category::Cosmetic | Category::Internal))
        .map(|row| row.id)
}

fn write_entries(lines: &mut String, entries: &Value, depth: usize, with_counted: bool) {
    for entry in entries.as_array().unwrap() {
        let is_counted = entry["category"] == "cosmetic" || entry["category"] == "internal";
        if with_counted || !is_counted {
            writeln!(lines, "{}{}", "  ".repeat(depth), entry_line(entry)).unwrap();
            write_entries(lines, &entry["includes"], depth + 1, with_counted);
        }
    }
}

fn entry_line(entry: &Value) -> String {
    let text = |key: &str| entry[key].as_str();
    let path = text("path").unwrap();
    let path = path.strip_prefix("pkg.").unwrap_or(path);
    let breaks = text("breaks").map(|breaks| format!(" ({breaks})")).unwrap_or_default();
    let payload = match (text("old"), text("new")) {
        (Some(old), Some(new)) => format!(" {old} -> {new}"),
        (Some(old), None) => format!(" {old} ->"),
        (None, Some(new)) => format!(" -> {new}"),
        (None, None) => String::new(),
    };
    let line = format!("{} {path}{breaks}{payload}", text("kind").unwrap());
    // A description may span lines, and an entry must not.
    line.trim_end().replace('\n', "\\n")
}

/// Replaces the file in one step, since another test reads it at the same time.
fn write_cases(file: &Path, cases: &[Case]) {
    let texts: Vec<String> = cases.iter().map(Case::to_string).collect();
    let draft = file.with_extension("new");
    std::fs::write(&draft, texts.join("\n")).unwrap();
    std::fs::rename(draft, file).unwrap();
}

#[test]
fn every_case_gives_its_entries() {
    let update = std::env::var("UPDATE_CASES").is_ok_and(|value| value == "1");
    let mut wrong = Vec::new();
    for file in case_files() {
        let mut cases = read_cases(&file);
        let wrong_before = wrong.len();
        for case in &mut cases {
            let label = format!("{}: {}", file.display(), case.name);
            // The cause of a failed run is already printed, but not which case it was.
            let actual = std::panic::catch_unwind(|| case.actual())
                .unwrap_or_else(|_| panic!("{label}: the comparison failed"));
            if actual != case.expected {
                wrong.push(format!("{label}\nexpected:\n{}actual:\n{actual}", case.expected));
                case.expected = actual;
            }
        }
        if update && wrong.len() > wrong_before {
            write_cases(&file, &cases);
        }
    }
    assert!(
        update || wrong.is_empty(),
        "{}\nIf the actual lines are right, run again with UPDATE_CASES=1.",
        wrong.join("\n")
    );
}

#[test]
fn every_kind_has_a_case() {
    let cases: Vec<Case> = case_files().iter().flat_map(|file| read_cases(file)).collect();
    let has_case = |kind: &str| cases.iter().any(|case| case.expects(kind));
    let is_asserted_elsewhere = |kind: &str| {
        NEED_HISTORY.iter().any(|(id, test)| *id == kind && test.contains(&format!("\"{id}")))
    };
    let missing: Vec<&str> = KINDS
        .iter()
        .map(|row| row.id)
        .filter(|kind| !has_case(kind) && !is_asserted_elsewhere(kind))
        .collect();
    assert!(missing.is_empty(), "no case in tests/integration/rules expects {missing:?}");
}

#[test]
fn types_are_judged_by_direction() {
    let header = "import typing as t\nfrom typing import *\nfrom collections.abc import Iterable, Mapping, Sequence\n\
                  from other import Far\nT = TypeVar('T')\nU = TypeVar('U')\n_Pair = tuple[T, T]\nclass _A: ...\nclass _B(_A): ...\n";
    for (old, new, as_input, as_output) in [
        ("Optional[List[int]]", "'list[int] | None'", "", ""),
        ("t.Union[int, str]", "str | int | bool", "", ""),
        ("_Pair[int]", "Tuple[int, int]", "", ""),
        ("list[T]", "list[U]", "", ""),
        ("Annotated[int, 'x']", "int", "", ""),
        ("int", "int | None", "type-extended", "output-made-optional"),
        ("int | str", "int", "input-restricted", "output-narrowed"),
        ("int", "float", "input-widened", "output-widened"),
        ("int", "str", "type-replaced", "type-replaced"),
        ("list[int]", "Sequence[int]", "input-widened", "output-widened"),
        ("dict[str, int]", "Iterable[str]", "input-widened", "output-widened"),
        ("Sequence[_B]", "Sequence[_A]", "input-widened", "output-widened"),
        ("list[_B]", "list[_A]", "type-replaced", "type-replaced"),
        ("_A", "_B", "input-narrowed", "output-narrowed"),
        ("Callable[[_A], int]", "Callable[[_B], int]", "input-widened", "output-widened"),
        ("tuple[int, ...]", "tuple[int, int]", "input-narrowed", "output-narrowed"),
        ("Literal['a']", "Literal['a', 'b']", "type-extended", "type-extended"),
        ("Literal['a', 'b']", "Literal['a']", "input-restricted", "output-narrowed"),
        ("Any", "int", "type-changed", "type-changed"),
        ("str", "Far", "type-changed", "type-changed"),
    ] {
        let [before, after] = [old, new]
            .map(|code| format!("{header}def take(x: {code}): ...\ndef give() -> {code}: ..."));
        let found = Scratch::pair(&before, &after).entries(&PAIR);
        let kind = |path: &str| {
            found.iter().find_map(|entry| entry.strip_suffix(path)).unwrap_or_default()
        };
        assert_eq!(
            (kind(" pkg.take(x)"), kind(" pkg.give")),
            (as_input, as_output),
            "{old} to {new}"
        );
    }
}
