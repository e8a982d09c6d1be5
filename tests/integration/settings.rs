//! `changelog.yaml` and templates.

use crate::support::{PAIR, Scratch, assert_has};

fn scratch(settings: &str) -> Scratch {
    let scratch = Scratch::pair(
        "def f(x=1):\n    \"\"\"Text.\"\"\"\n#> pkg/lab/a.py\ndef gone(): ...",
        "def f(x=2):\n    \"\"\"Text. [[demo]]\"\"\"\n#> pkg/lab/a.py",
    );
    scratch.write("changelog.yaml", settings);
    scratch
}

const ALL: [&str; 3] =
    ["function-removed pkg.lab.a.gone", "default-changed pkg.f(x)", "doc-changed pkg.f"];

#[test]
fn paths_are_excluded_as_files_or_as_names() {
    assert_eq!(scratch("").entries(&PAIR), ALL);
    for pattern in ["pkg/lab/**", "pkg/lab", "pkg.lab", "pkg.lab.*", "'*.gone'", "'**/a.py'"] {
        assert_eq!(scratch(&format!("exclude: [{pattern}]")).entries(&PAIR), ALL[1..], "{pattern}");
    }
}

#[test]
fn kinds_are_ignored_or_moved_and_sections_retitled() {
    let scratch = scratch(
        "ignore: [function-removed]\ncategories: {default-changed: breaking}\ntitles: {breaking: Heads up}",
    );
    assert_eq!(scratch.entries(&PAIR), ALL[1..]);
    assert_eq!(scratch.releases(&PAIR)[0]["bump"], "major");
    assert_has(
        &scratch.run(&PAIR).success(),
        &["### Heads up\n\n- `pkg.f`", "Not listed: 1 docstring edit"],
    );
}

#[test]
fn example_markers_are_added_to() {
    let scratch = scratch("\u{feff}example_markers:\r\n  - '\\[\\[demo\\]\\]'\r\n");
    assert_eq!(scratch.entries(&PAIR), ALL[..2]);
    assert_has(&scratch.run(&PAIR).success(), &["example markers added in 1 docstring"]);
}

#[test]
fn the_nearest_file_counts_unless_a_flag_names_another() {
    let scratch = scratch("titles: {changed: Nearest}");
    scratch.write("other.yaml", "titles: {changed: Named}");
    assert_has(&scratch.run_in("old", &["gen", ".", "../new"]).success(), &["### Nearest"]);
    assert_has(&scratch.run(&["gen", "old", "new", "-c", "other.yaml"]).success(), &["### Named"]);
}

#[test]
fn a_bad_setting_is_named() {
    for (settings, word) in [
        ("exlude: []", "exlude"),
        ("check: {stict: true}", "stict"),
        ("ignore: [doc-chnged]", "doc-chnged"),
        ("titles: {braking: X}", "braking"),
        ("limits: {entries: many}", "limits.entries"),
        ("example_markers: ['(']", "example_markers"),
        ("exclude: ['[']", "exclude"),
        ("check: {accept: [{path: pkg.f}]}", "reason"),
        ("titles: [", "line"),
    ] {
        scratch(settings).run(&PAIR).refused(&["changelog.yaml", word]);
    }
}

#[test]
fn init_writes_settings_that_change_nothing_until_edited() {
    let scratch = scratch("");
    scratch.run(&["init"]).refused(&["exists already"]);
    let before = scratch.run(&PAIR).success();
    std::fs::remove_file(scratch.path("changelog.yaml")).unwrap();
    scratch.run(&["init"]).success();
    assert_eq!(scratch.run(&PAIR).success(), before);
    scratch.write("changelog.yaml", scratch.read("changelog.yaml").replace("\n# ", "\n"));
    assert_eq!(scratch.run(&PAIR).success(), before);
}

#[test]
fn a_template_sees_the_json() {
    let scratch = scratch("");
    let with = |template: &str| {
        scratch.write("own.tera", template).run(&["gen", "old", "new", "--template", "own.tera"])
    };
    let listing = "{{ package }}{% for change in releases[0].changes %} {{ change.path | markdown_code }}{% endfor %}";
    assert_eq!(with(listing).success(), "pkg `pkg.lab.a.gone` `pkg.f(x)` `pkg.f`");
    assert_has(
        &with("{% for release in releases %}{% include \"body\" %}{% endfor %}").success(),
        &["### Changed"],
    );
    with("{% for %}").refused(&["own.tera", "not valid"]);
    with("{{ nothing.here }}").refused(&["own.tera", "nothing"]);
    scratch.run(&["gen", "old", "new", "--template", "none.tera"]).refused(&["none.tera"]);
    assert!(
        scratch
            .run(&["gen", "old", "new", "--template", "release"])
            .success()
            .starts_with("1 breaking change")
    );
}
