//! Verdicts on hand-written libraries: an old package, a new one, and the entries that must come out.

use crate::support::{PAIR, Scratch};

/// Each case is `old`, `new` and the entries, apart by lines of `---`; cases are apart by `===`.
#[track_caller]
fn verify(cases: &str) {
    let mut wrong = Vec::new();
    for case in cases.split("\n===\n") {
        let case = format!("\n{}\n", case.trim());
        let [old, new, expected] = case.split("\n---").collect::<Vec<_>>()[..] else {
            panic!("malformed: {case}")
        };
        let found: Vec<String> = Scratch::pair(old, new)
            .entries(&PAIR)
            .iter()
            .map(|entry| entry.replace(" pkg.", " "))
            .collect();
        if found != expected.trim().lines().collect::<Vec<_>>() {
            wrong.push(format!("{case}gave {found:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

#[test]
fn what_is_public() {
    verify(include_str!("rules/public.txt"));
}

#[test]
fn classes() {
    verify(include_str!("rules/classes.txt"));
}

#[test]
fn functions() {
    verify(include_str!("rules/functions.txt"));
}

#[test]
fn docs_and_deprecations() {
    verify(include_str!("rules/docs.txt"));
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
