//! `--used-by`: which lines of a client meet a change, and how each output tells them.

use crate::major::repeated;
use crate::rules::source;
use crate::support::{Scratch, assert_has, files};

const GEN: [&str; 5] = ["gen", "old", "new", "--used-by", "client"];
const CHECK: [&str; 5] = ["check", "old", "new", "--used-by", "client"];
const OLD: &str = "def gone(): ...\ndef unused(): ...\ndef kept(): ...";
const NEW: &str = "def kept(): ...";

/// `file:line kind`, and the status unless it is certain.
fn found(scratch: &Scratch, arguments: &[&str]) -> Vec<String> {
    let mut found = Vec::new();
    for entry in scratch.releases(arguments)[0]["changes"].as_array().unwrap() {
        for place in entry["uses"].as_array().unwrap() {
            let (kind, status) = (&entry["kind"], &place["status"]);
            let line = format!("{}:{} {kind} {status}", place["file"], place["line"]);
            found.push(line.replace('"', "").replace(" certain", ""));
        }
    }
    found.sort();
    found
}

/// A case is the old package, the new one, and a client whose lines say after `#!` what they meet.
#[test]
fn each_line_meets_what_its_mark_says() {
    let mut failures = Vec::new();
    for case in include_str!("used_by.txt")[3..].split("\n== ") {
        let (name, rest) = case.split_once('\n').unwrap();
        let [old, new, client] = rest.split("---\n").collect::<Vec<_>>()[..] else {
            panic!("{name} needs three parts")
        };
        let scratch = Scratch::pair(&source(old), &source(new));
        let mut expected = Vec::new();
        for (path, text) in files(client) {
            let path = format!("client/{}", path.replace("pkg/", "app/"));
            scratch.write(&path, &text);
            for (index, line) in text.lines().enumerate() {
                let marks = line.split("#! ").skip(1).flat_map(|marks| marks.split(", "));
                expected.extend(marks.map(|mark| format!("{path}:{} {mark}", index + 1)));
            }
        }
        expected.sort();
        let found = found(&scratch, &GEN);
        if found != expected {
            failures.push(format!("{name}\n  expected {expected:?}\n  found    {found:?}"));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn with_client(text: &str) -> Scratch {
    let scratch = Scratch::pair(OLD, NEW);
    scratch.write("client/main.py", text);
    scratch
}

#[test]
fn every_output_has_the_places() {
    let scratch = with_client("import pkg\npkg.gone()");
    assert_has(
        &scratch.run(&GEN).success(),
        &[
            "`client` meets 1 breaking change",
            "- `pkg.gone` was removed.\n  - `client/main.py:2`\n",
            "_1 other change does not touch this code._",
        ],
    );
    let page = scratch.run(&[&GEN[..], &["--format=html"]].concat()).success();
    assert_has(&page, &["client/main.py:2"]);
    assert!(!page.contains("pkg.unused"));
    let gate = scratch.run(&[&CHECK[..], &["--annotate=github"]].concat());
    assert_eq!(gate.code, Some(1));
    assert_has(
        &gate.out,
        &["::error file=client/main.py,line=2,title=function-removed pkg.gone::"],
    );
}

#[test]
fn the_gate_goes_by_the_uses_and_not_by_the_version() {
    let scratch = with_client("import pkg\npkg.gone()");
    let wheels = [scratch.wheel("1.0", OLD), scratch.wheel("2.0", NEW)];
    let check = ["check", &wheels[0], &wheels[1], "--used-by=client"];
    assert_eq!(scratch.run(&check).code, Some(1));
    scratch.write("client/main.py", "import pkg\nif hasattr(pkg, 'gone'): pkg.gone()");
    scratch.run(&check).success();
    scratch.run(&CHECK).success();
}

#[test]
fn several_clients_are_told_apart() {
    let scratch = with_client("from pkg import gone");
    scratch.write("tool.py", "\nimport pkg\npkg.gone");
    let notes = scratch.run(&[&GEN[..], &["--used-by=tool.py"]].concat()).success();
    assert_has(&notes, &["In `client`: `client/main.py:1`", "In `tool.py`: `tool.py:3`"]);
}

#[test]
fn a_range_gives_the_net_effect() {
    let scratch = with_client("from pkg import gone, unused");
    scratch.wheel("1.0", OLD);
    scratch.wheel("2.0", NEW);
    scratch.wheel("3.0", "def gone(): ...");
    let arguments = ["gen", "dist", "--used-by=client"];
    assert_eq!(found(&scratch, &arguments), ["client/main.py:1 function-removed"]);
    assert_has(&scratch.run(&arguments).success(), &["since 1.0", "`pkg.unused` was removed"]);
}

#[test]
fn ignored_files_and_virtualenvs_are_skipped() {
    let scratch = with_client("import pkg");
    scratch.write("client/.gitignore", "scratch/\n").write("client/env/pyvenv.cfg", "");
    for path in ["scratch/try.py", "env/lib/site.py"] {
        scratch.write(&format!("client/{path}"), "from pkg import gone");
    }
    assert_eq!(found(&scratch, &GEN), [""; 0]);
}

#[test]
fn a_file_as_windows_saves_it_gives_the_same_lines() {
    let scratch = with_client("\u{feff}import pkg\r\n\r\npkg.gone()\r\n");
    assert_eq!(found(&scratch, &GEN), ["client/main.py:3 function-removed"]);
}

#[test]
fn what_cannot_be_judged_is_said() {
    let scratch = with_client("import other");
    assert_has(&scratch.run(&CHECK).err, &["warning", "client never imports"]);
    scratch.write("client/broken.py", "import pkg\nprint 'x'");
    let gate = scratch.run(&CHECK);
    assert_eq!(gate.code, Some(2));
    assert_has(&gate.err, &["client/broken.py"]);
    assert_has(&scratch.run(&GEN).err, &["client/broken.py"]);
    let missing = scratch.run(&["gen", "old", "new", "--used-by=nowhere"]);
    assert_has(&missing.err, &["nowhere is not a file, a folder or a revision"]);
}

#[cfg(unix)]
#[test]
fn a_file_name_stays_text() {
    let scratch = Scratch::pair(OLD, NEW);
    scratch.write("client/a`,\n::error::<b>.py", "from pkg import gone");
    let notes = scratch.run(&GEN).success();
    assert!(notes.lines().all(|line| !line.starts_with("::")), "{notes}");
    let gate = scratch.run(&[&CHECK[..], &["--annotate=github"]].concat());
    assert_eq!(gate.out.lines().count(), 1, "{}", gate.out);
}

#[test]
fn long_chains_in_a_client_end() {
    let aliases = repeated(20_000, |index| format!("a{} = a{index}", index + 1));
    let scratch = with_client(&format!("import pkg as a0\n{aliases}a20000.gone()"));
    assert_eq!(found(&scratch, &GEN), ["client/main.py:20002 function-removed"]);
}

#[test]
fn a_large_sdk_is_compared_where_the_client_reaches_and_moves_are_still_followed() {
    let filler = |field: &str| {
        repeated(300, |index| format!("m{index}.Thing A thing.\n  {field}? str Text."))
    };
    let old = filler("before") + "docs.Account Holds.\n  name? str Text.";
    let new = filler("after")
        + "m7.Account Holds. ; aliases=[pulumi.Alias(type_=\"acme:docs:Account\")]\n  name? str Text.";
    let [old, new] = [old, new].map(|schema| source(&format!("# pulumi modern\n{schema}")));
    let scratch = Scratch::pair(&old, &new);
    scratch.write(
        "client/main.py",
        "import pkg\npkg.docs.Account('a')\npkg.m3.Thing('b', before='c')",
    );
    assert_has(
        &scratch.run(&GEN).success(),
        &[
            "`docs.Account` is now `m7.Account`",
            "`client/main.py:3`",
            "none of them: 299 subpackages.",
        ],
    );
}

#[test]
fn a_name_that_left_all_fails_a_star_import_and_no_other() {
    let module = |listed| format!("__all__ = {listed}\ndef kept(): ...\ndef hidden(): ...");
    let scratch = Scratch::pair(&module("['kept', 'hidden']"), &module("['kept']"));
    scratch.write("client/named.py", "from pkg import hidden\nhidden()\n");
    scratch.run(&CHECK).success();
    scratch.write("client/starred.py", "from pkg import *\nkept()\nhidden()\n");
    let outcome = scratch.run(&CHECK);
    assert_eq!(outcome.code, Some(1));
    assert_has(&outcome.out, &["starred.py:3: name-unexported"]);
}
