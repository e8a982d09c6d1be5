//! What the notes list, and what they only count.

use crate::support::{PAIR, Scratch, assert_has};

const OLD: &str = "from .core import Client\n#> pkg/core.py\nclass Client:\n    def get(self):\n        '''Gets.'''\n#> pkg/util.py\ndef wide(x: int): ...";
const NEW: &str = "from .core import Client\n#> pkg/core.py\nclass Client:\n    def get(self):\n        '''Gets it.'''\n    def post(self):\n        '''Posts.'''\n    def helper(self): ...\n#> pkg/util.py\ndef wide(x: int | str): ...\nhost_re = 1\ndef quote(): ...";

#[test]
fn incidental_additions_annotations_and_docstrings_are_counted_beside_real_news() {
    let scratch = Scratch::pair(OLD, NEW);
    let notes = scratch.run(&PAIR).success();
    assert_has(
        &notes,
        &[
            "`pkg.Client.post`",
            "Not listed: 3 incidental additions, 1 annotation edit and 1 docstring edit.",
        ],
    );
    assert_eq!(notes.matches("\n- ").count(), 1, "{notes}");
    assert_has(
        &scratch.run(&["gen", "old", "new", "--full"]).success(),
        &["host_re", "helper", "wide", "description changed"],
    );
    assert!(scratch.entries(&PAIR).contains(&"name-added pkg.util.host_re".to_owned()));
}

#[test]
fn the_docs_advertise_what_they_name_as_code() {
    let scratch = Scratch::repository(OLD);
    scratch
        .package(".", NEW)
        .write("docs/api.rst", "No helper here.\n\n.. autofunction:: pkg.util.quote");
    let notes = scratch.run(&["gen"]).success();
    assert!(notes.contains("`pkg.util.quote`") && !notes.contains("helper"), "{notes}");
}

#[test]
fn a_break_is_listed_however_incidental_and_after_the_advertised_ones() {
    let scratch = Scratch::pair(
        "from .z import top\n#> pkg/z.py\ndef top(a): ...\n#> pkg/a.py\nhost_re = 1",
        "from .z import top\n#> pkg/z.py\ndef top(): ...\n#> pkg/a.py",
    );
    let notes = scratch.run(&PAIR).success();
    assert!(notes.find("pkg.top").unwrap() < notes.find("host_re").unwrap(), "{notes}");
}

#[test]
fn a_package_with_a_bare_top_level_lists_its_classes_and_functions() {
    let scratch = Scratch::pair("#> pkg/util.py", "#> pkg/util.py\ndef quote(): ...\nhost_re = 1");
    let notes = scratch.run(&PAIR).success();
    assert!(notes.contains("quote") && !notes.contains("host_re"), "{notes}");
}

#[test]
fn a_type_too_long_to_read_is_not_shown() {
    let long = "dict[str, list[tuple[int, dict[str, list[tuple[int, bytes, float]]]]]]";
    let scratch = Scratch::pair(&format!("def f(x: {long}): ..."), "def f(x: int): ...");
    assert_has(
        &scratch.run(&PAIR).success(),
        &["### Typing\n\n- `pkg.f`: the parameter `x` has another type."],
    );
}

#[test]
fn a_release_of_doc_edits_alone_says_so() {
    let scratch = Scratch::pair("def f():\n    '''A.'''", "def f():\n    '''B.'''");
    assert_has(&scratch.run(&PAIR).success(), &["No API changes", "`pkg.f`: description changed."]);
}
