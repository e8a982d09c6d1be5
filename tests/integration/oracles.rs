//! Generated classes, judged by us and by the real interpreter and libraries.

use std::collections::BTreeSet;

use crate::support::{Outcome, PAIR, Scratch};

/// Has `tests/oracles/NAME.py` write two packages and print the classes that Python finds broken.
#[track_caller]
fn assert_agrees(name: &str) {
    let scratch = Scratch::new();
    let script = format!("{}/tests/oracles/{name}.py", env!("CARGO_MANIFEST_DIR"));
    let broken = Outcome::of(scratch.command("python3").args(["-B", &script])).success();
    let broken: BTreeSet<&str> = broken.lines().collect();
    let releases = scratch.releases(&PAIR);
    let mut found = BTreeSet::new();
    let mut pending: Vec<_> = releases[0]["changes"].as_array().unwrap().iter().collect();
    while let Some(change) = pending.pop() {
        pending.extend(change["includes"].as_array().unwrap());
        let paths = change["symbols"].as_array().unwrap().iter().chain([&change["path"]]);
        let paths = paths.filter(|_| change["breaks"] == "runtime");
        found.extend(paths.filter_map(|path| path.as_str()?.split(['.', '(']).nth(1)));
    }
    let [old, new] = ["old", "new"].map(|side| scratch.read(&format!("{side}/pkg/__init__.py")));
    let disputed = broken.symmetric_difference(&found).map(|class| {
        let case = |text: &str| {
            let mut cases = text.split("\n\n");
            cases.find(|case| case.contains(&format!("class {class}("))).unwrap().to_owned()
        };
        format!("Python breaks: {}\n{}\n---\n{}", broken.contains(class), case(&old), case(&new))
    });
    let disputed: Vec<String> = disputed.collect();
    assert!(broken.len() > 50, "only {} classes break", broken.len());
    assert!(
        disputed.is_empty(),
        "{} disputed\n{}",
        disputed.len(),
        disputed[..disputed.len().min(4)].join("\n===\n")
    );
}

#[test]
fn resolution_order_agrees_with_python() {
    assert_agrees("resolution_order");
}

#[test]
fn dataclasses_agree_with_python() {
    assert_agrees("with_dataclasses");
}

#[test]
#[ignore = "needs attrs"]
fn attrs_classes_agree_with_attrs() {
    assert_agrees("with_attrs");
}

#[test]
#[ignore = "needs pydantic"]
fn models_agree_with_pydantic() {
    assert_agrees("with_pydantic");
}
