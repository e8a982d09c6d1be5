//! Input past a limit is refused by name, and tangled input below the limits ends.

use std::fmt::Write;

use zip::write::SimpleFileOptions;

use crate::support::{PAIR, Scratch, wheel_files, zip_bytes};

#[test]
fn each_limit_names_its_setting() {
    let scratch = Scratch::new();
    let new = format!(
        "#> pkg/a.py\n#> pkg/b.py\n#> pkg/c.py\n#> pkg/d.py\n#> pkg/big.py\nA = '{}'",
        "a".repeat(3000)
    );
    let inputs = [
        scratch.wheel("2.0", &new),
        scratch.sdist("2.0", &crate::support::files(&new)),
        "new".to_owned(),
    ];
    let old = scratch.package("new", &new).wheel("1.0", "");
    for (setting, value) in [("file_bytes", 2000), ("total_bytes", 2000), ("entries", 4)] {
        scratch.write("changelog.yaml", format!("limits: {{{setting}: {value}}}"));
        for new in &inputs {
            let outcome = scratch.run(&["gen", new, &old]);
            outcome.refused(&[
                &format!("limits.{setting}"),
                if setting == "file_bytes" { "pkg/big.py" } else { new },
            ]);
        }
    }
}

#[test]
fn a_large_library_beside_the_code_is_ordinary() {
    let scratch = Scratch::new();
    let [old, new] = [("1.0", "a"), ("1.1", "b")].map(|(version, fill)| {
        scratch.wheel(version, &format!("#> pkg/_core.so\n{}", fill.repeat(50_000)))
    });
    scratch.write("changelog.yaml", "limits: {file_bytes: 1000, total_bytes: 1000}");
    assert_eq!(scratch.releases(&["gen", &old, &new])[0]["changes"][0]["kind"], "data-changed");
}

#[test]
fn a_declared_size_is_not_trusted() {
    let scratch = Scratch::new();
    let mut bytes =
        zip_bytes(&wheel_files("2.0", &"#".repeat(0x0001_2344)), SimpleFileOptions::default());
    while let Some(at) = bytes.windows(4).position(|size| size == 0x0001_2345_u32.to_le_bytes()) {
        bytes[at..at + 4].copy_from_slice(&100_u32.to_le_bytes());
    }
    scratch
        .write("liar.whl", bytes)
        .run(&["gen", &scratch.wheel("1.0", ""), "liar.whl"])
        .refused(&["liar.whl", "damaged"]);
}

fn deep_expressions(depth: usize) -> [String; 7] {
    [
        format!("1{}", "+1".repeat(depth)),
        format!("a{}", ".b".repeat(depth)),
        format!("a{}", "[0]".repeat(depth / 2)),
        format!("{}int{}", "list[".repeat(depth), "]".repeat(depth)),
        format!("{}1", "-".repeat(depth)),
        format!("{}1", "lambda a, b: ".repeat(depth / 2)),
        format!("int{}", "|int".repeat(depth)),
    ]
}

#[test]
fn code_too_deep_is_refused_without_a_stack_overflow() {
    for code in deep_expressions(500_000)
        .into_iter()
        .chain(deep_expressions(22_000))
        .chain([format!("1{}", "+1".repeat(12_000))])
    {
        Scratch::pair("x = 1", &format!("x = {code}"))
            .run(&PAIR)
            .refused(&["pkg/__init__.py", "limits.nesting"]);
    }
}

#[test]
fn deep_code_below_the_limit_is_compared() {
    for code in deep_expressions(4900) {
        let uses = format!(
            "import warnings\nx = {code}\n__all__ = ['f'] + {code}\ndef f(a: {code} = {code}, b: '{code}' = 1):\n    warnings.warn('m' + {code})\ndef __getattr__(name): return {code}"
        );
        let uses = uses.replace("['f'] + lambda", "lambda").replace("'m' + lambda", "lambda");
        let entries = Scratch::pair("def f(a: int = 0, b: int = 1): ...\ndef gone(): ...", &uses)
            .entries(&PAIR);
        assert!(
            entries.contains(&"function-removed pkg.gone".to_owned()),
            "{} gave {entries:?}",
            &code[..20]
        );
    }
}

#[test]
fn cycles_of_imports_aliases_and_bases_end() {
    let tangle = "from .a import *\nfrom .a import x\nA = B\nB = A\nJson = list['Json'] | dict[str, 'Json']\n\
                  class C(D): ...\nclass D(C): ...\ndef f(v: A, w: Json{more}): ...\n\
                  #> pkg/a.py\nfrom . import *\nfrom . import x\nfrom . import a\n__all__ = a.__all__ + ['x']";
    let entries =
        Scratch::pair(&tangle.replace("{more}", ""), &tangle.replace("{more}", " | None, u=1"))
            .entries(&PAIR);
    assert_eq!(entries, ["parameter-added pkg.f(u)", "type-extended pkg.f(w)"]);
}

#[test]
fn deeply_nested_invariant_types_end() {
    let [old, new] = ["int", "bool"]
        .map(|item| format!("def f(x: {}{item}{}): ...", "list[".repeat(35), "]".repeat(35)));
    assert_eq!(Scratch::pair(&old, &new).entries(&PAIR), ["type-changed pkg.f(x)"]);
}

#[test]
fn long_chains_and_doubling_aliases_end() {
    let chain = |first: &str| {
        let mut text = format!("class _C0:\n    {first}\n_T0 = tuple[int, int]\n");
        for step in 1..2000 {
            let last = step - 1;
            writeln!(
                text,
                "class _C{step}(_C{last}, _C{}): ...\n_T{step} = tuple[_T{last}, _T{last}]",
                last / 2
            )
            .unwrap();
        }
        text + "class Near(_C5): ...\nclass Far(_C1999): ...\ndef f(x: _T1999, y: _T40): ..."
    };
    let entries = Scratch::pair(
        &chain("def m(self): ..."),
        &chain("pass").replace("tuple[int, int]", "tuple[int, int] | None"),
    )
    .entries(&PAIR);
    assert!(entries.iter().any(|entry| entry.starts_with("method-removed")), "{entries:?}");
}

#[test]
fn a_break_among_many_overloads_is_found_or_the_gate_says_that_it_cannot_tell() {
    let overloads = |count: usize, name: &dyn Fn(usize) -> &'static str| {
        let each = (0..count)
            .map(|index| format!("@overload\ndef f({}: Literal[{index}]): ...", name(index)));
        format!(
            "from typing import *\n{}\ndef f(*args, **kwargs): ...",
            each.collect::<Vec<_>>().join("\n")
        )
    };
    let check =
        |new: &str| Scratch::pair(&overloads(200, &|_| "a"), new).run(&["check", "old", "new"]);
    assert_eq!(check(&overloads(200, &|index| if index == 7 { "b" } else { "a" })).code, Some(1));
    check(&overloads(200, &|_| "b")).refused(&["pkg.f is too tangled to compare", "exclude"]);
}

#[test]
fn a_change_behind_a_limit_does_not_pass_in_silence() {
    let chain = |link: &str, count: usize| -> String {
        let steps = (1..=count).map(|step| {
            link.replace("{new}", &format!("_A{step}"))
                .replace("{last}", &format!("_A{}", step - 1))
        });
        steps.collect::<Vec<_>>().join("\n")
    };
    for (first, tangle) in [
        (
            ["_A0 = int | str", "_A0 = int"],
            chain("{new} = list[{last}]", 100) + "\ndef f(x: _A100): ...",
        ),
        (["def _A0(a): ...", "def _A0(): ..."], chain("{new} = {last}", 300) + "\nf = _A300"),
        (
            ["class _A0:\n  x = 1", "class _A0: ..."],
            chain("class {new}({last}): ...", 300) + "\nclass C(_A300): ...",
        ),
    ] {
        let [old, new] = first.map(|first| format!("{first}\n{tangle}"));
        Scratch::pair(&old, &new)
            .run(&["check", "old", "new"])
            .refused(&["pkg/__init__.py", "too tangled"]);
    }
}

#[test]
fn a_crowd_of_subclasses_gives_the_notes_that_judging_each_would() {
    let package = |parameters: &str| {
        let mut text = "class Base:\n".to_owned();
        for index in 0..60 {
            writeln!(text, "    def m{index}({parameters}): ...").unwrap();
        }
        for index in 0..60 {
            writeln!(text, "class Sub{index}(Base):\n    def own{index}(self): ...").unwrap();
        }
        text + "class Odd(Base):\n    def m0(self, a): ..."
    };
    let scratch = Scratch::pair(&package("self, a"), &package("self"));
    let shared = scratch.releases(&PAIR);
    let symbols = shared[0]["changes"][0]["symbols"].as_array().unwrap();
    assert!(
        symbols.contains(&"pkg.Sub59.m0(a)".into()) && !symbols.contains(&"pkg.Odd.m0(a)".into())
    );
    scratch.write("changelog.yaml", "exclude: [unrelated]");
    assert_eq!(shared, scratch.releases(&PAIR));
}
