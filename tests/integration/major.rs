//! The notes of releases with many breaks: sweeps, resources and size budgets.

use std::fmt::Write;

use crate::support::sdk::{Era, generate};
use crate::support::{PAIR, Scratch, assert_has};

pub(crate) fn repeated(count: usize, text: impl Fn(usize) -> String) -> String {
    (0..count).fold(String::new(), |mut all, index| {
        writeln!(all, "{}", text(index)).unwrap();
        all
    })
}

fn sdks(old: &str, new: &str) -> Scratch {
    Scratch::pair(&generate(old, Era::Modern), &generate(new, Era::Modern))
}

#[test]
fn classes_that_follow_one_pattern_are_one_line_and_are_still_compared() {
    let fields = |index| if index == 3 { "name: str; tries: int" } else { "name: str" };
    let old = repeated(12, |index| {
        format!(
            "class Shop{index}:\n    class Params:\n        {}\n    def make(self, params: 'Shop{index}.Params'): ...",
            fields(index)
        )
    });
    let new = repeated(12, |index| {
        format!(
            "class Shop{index}Params:\n    name: str\nclass Shop{index}:\n    def make(self, params: Shop{index}Params): ..."
        )
    });
    let notes = Scratch::pair(&old, &new).run(&PAIR).success();
    let items: Vec<&str> = notes.lines().filter(|line| line.starts_with("- ")).collect();
    assert_eq!(
        items,
        [
            "- 12 classes were renamed by one pattern: `pkg.Shop0.Params` is now `pkg.Shop0Params`.",
            "- `pkg.Shop3Params.tries` was removed."
        ]
    );
}

#[test]
fn a_few_like_names_are_no_pattern() {
    let classes = |suffix: &'static str| {
        repeated(3, move |index| {
            format!("class Shop{index}{suffix}:\n    {suffix}name{index}: str")
        })
    };
    let entries = Scratch::pair(&classes(""), &classes("Params")).entries(&PAIR);
    assert!(entries.iter().all(|entry| !entry.contains("renamed")), "{entries:?}");
}

fn major_release() -> Scratch {
    let resource = |index, fields: &str| {
        format!("m{}.Machine{index} A machine.\n  id> str The id.{fields}", index % 2)
    };
    let old = repeated(40, |index| {
        resource(
            index,
            &format!("\n  size{index}? int Size.\n  zone{index}? str Zone.\n  legacy? str Old."),
        )
    });
    let new = repeated(40, |index| resource(index, &format!("\n  zone{index}! str Zone.")));
    let secret = "zoo.Key A key.OPTIONS\n  value> str The value.";
    sdks(
        &(old + &secret.replace("OPTIONS", " ; additional_secret_outputs=['value']")),
        &(new + &secret.replace("OPTIONS", "")),
    )
}

#[test]
fn many_breaks_go_by_module_and_resource_and_hide_none() {
    let notes = major_release().run(&PAIR).success();
    let headings: Vec<&str> = notes.lines().filter_map(|line| line.strip_prefix("#### ")).collect();
    assert_eq!(headings, ["Existing stacks", "Across the package", "`m0`", "`m1`"]);
    assert_has(
        &notes,
        &[
            "- `m1.Machine7`:\n  - The field `size7` was removed.\n  - The input `zone7` is now required.\n",
        ],
    );
    let (_, sweep) =
        notes.split_once("- The field `legacy` of the 40 below was removed.\n").unwrap();
    let sweep = sweep.split("\n\n").next().unwrap();
    assert!((0..40).all(|index| sweep.contains(&format!(".Machine{index}`"))), "{sweep}");
    assert!(!notes.contains(" more") && notes.lines().all(|line| line.len() < 300));
}

#[test]
fn a_size_budget_keeps_the_worst_and_shortens_a_large_entry() {
    let notes = major_release().run(&[&PAIR[..], &["--max-bytes", "900"]].concat()).success();
    assert!(notes.len() <= 900);
    assert_has(
        &notes,
        &[
            "is no longer marked secret",
            "The field `legacy` of the 40 below",
            "more lines.",
            "left out to fit",
        ],
    );
}

#[test]
fn dated_modules_are_one_entry() {
    let dated = repeated(160, |index| {
        format!("#> pkg/m{index}/__init__.py\n#> pkg/m{index}/v2024{index}.py\nA = 1")
    });
    let plain = repeated(160, |index| format!("#> pkg/m{index}/__init__.py"));
    let notes = Scratch::pair(&dated, &plain).run(&PAIR).success();
    assert_has(
        &notes,
        &[
            "1 breaking change",
            "- 160 modules that are named for a version of the API, such as `pkg.m0.v20240`, were removed.",
        ],
    );
}

#[test]
fn what_acts_on_stacks_leads_the_notes() {
    let old = "db.Disk A disk.\n  name? str Name.\n  size? int Size.\n  tier? str='HOT' Tier.";
    let new = "db.Disk A disk. ; replace_on_changes=['name']\n  name? str Name.\n  tier? str Tier.";
    let expected = "### Effects on stacks\n\n- `db.Disk`: the input `name` now forces a replacement when it changes.\n\
                    - `db.Disk`: the input `tier` no longer defaults to `\"HOT\"`.\n\n### Breaking changes";
    assert_has(&sdks(old, new).run(&PAIR).success(), &[expected]);
}

#[test]
fn a_long_union_is_told_by_what_it_gained_and_lost() {
    let classes = repeated(9, |index| format!("class ResponseOutputItem{index}: ..."));
    let returning = |members: &[usize]| {
        let members: Vec<_> =
            members.iter().map(|index| format!("ResponseOutputItem{index}")).collect();
        format!("{classes}def read() -> list[{}]: ...", members.join(" | "))
    };
    let notes =
        |new| Scratch::pair(&returning(&[0, 1, 2, 3, 4]), &returning(new)).run(&PAIR).success();
    assert_has(&notes(&[0, 1, 2, 3, 4, 5]), &["has a type that gained `ResponseOutputItem5`."]);
    assert_has(
        &notes(&[0, 1, 2, 3, 8]),
        &["has `ResponseOutputItem8` in its type, in place of `ResponseOutputItem4`."],
    );
}

#[test]
fn a_large_sdk_finds_the_heir_of_a_resource_in_a_package_that_did_not_change() {
    let others = repeated(1000, |index| format!("many.Thing{index} A thing.\n  name? str Name."));
    let new = format!(
        "{others}db.Table A table.\n  name? str Name.\n\
         vault.Guard Guards. ; aliases=[pulumi.Alias(type_=\"acme:db:Lock\")]\n  name? str Name."
    );
    let old = format!("{new}\ndb.Lock Guards.\n  name? str Name.");
    assert_has(&sdks(&old, &new).run(&PAIR).success(), &["`db.Lock` is now `vault.Guard`"]);
}
