//! Generated SDKs: one entry for each change to the schema.

use crate::support::sdk::{Era, generate};
use crate::support::{PAIR, Scratch, assert_has};

const BUCKET: &str = "
storage.Bucket Holds objects.
  name! str The name.
  acl? str Who may read. | Use policy.
  rules? [] Lifecycle rules.
    action! str What to do.
    when? {} The condition.
      age? int Days.
  usage> {} How full it is.
    bytes! int Bytes in use.
storage.get_bucket Finds a bucket.
  name! str The name.
  rules> [] Lifecycle rules.
    action! str What to do.
    whens! [] The condition.
      age? int Days.
";

/// The entries after replacing `from` by `to` in the schema, which must be the same in every era.
#[track_caller]
fn edit(from: &str, to: &str) -> Vec<String> {
    assert!(BUCKET.contains(from));
    let entries = |era| {
        Scratch::pair(&generate(BUCKET, era), &generate(&BUCKET.replace(from, to), era))
            .entries(&PAIR)
    };
    assert_eq!(entries(Era::Classic), entries(Era::Modern));
    entries(Era::Modern).iter().map(|entry| entry.replace("pkg.storage.", "")).collect()
}

#[test]
fn a_nested_field_is_one_entry_with_its_twins_and_its_copy() {
    assert_eq!(
        edit("      age? int Days.", "      age? int Days.\n      size? int Bytes."),
        ["field-added Bucket.rules[].when.size"]
    );
    assert_eq!(
        edit("age? int Days.", "age? int Whole days."),
        ["doc-changed Bucket.rules[].when.age"]
    );
    assert_eq!(edit("age? int", "age? str"), ["type-replaced Bucket.rules[].when.age"]);
}

#[test]
fn direction_decides_what_breaks() {
    assert_eq!(
        edit("    bytes! int", "    files! int Files.\n    bytes! int"),
        ["field-added Bucket.usage.files"]
    );
    assert_eq!(edit("bytes! int", "bytes? int"), ["output-made-optional Bucket.usage.bytes"]);
    assert_eq!(edit("    when? {}", "    when! {}"), ["field-required Bucket.rules[].when"]);
    assert_eq!(edit("  acl?", "  zone! str Where.\n  acl?"), ["required-field-added Bucket.zone"]);
}

#[test]
fn a_new_type_comes_under_its_field_and_its_required_fields_break_nobody() {
    let schema = BUCKET.replace(
        "  acl?",
        "  mirrors? [] Copies elsewhere.\n    zone! str Where.\n    lag? int Seconds.\n  acl?",
    );
    let scratch = Scratch::pair(&generate(BUCKET, Era::Modern), &generate(&schema, Era::Modern));
    assert_eq!(scratch.entries(&PAIR), ["field-added pkg.storage.Bucket.mirrors"]);
    let included = scratch.releases(&PAIR)[0]["changes"][0]["includes"].to_string();
    assert_has(
        &included,
        &["input-type-added", "BucketMirrorArgs", "BucketMirrorArgsDict", "output-type-added"],
    );
    assert_has(
        &scratch.run(&PAIR).success(),
        &["A list of the new input type `Mirror`: `zone` (required) and `lag`."],
    );
}

#[test]
fn a_list_that_becomes_one_object_is_one_change() {
    assert_eq!(edit("  rules? [] Life", "  rule? {} Life"), ["field-renamed Bucket.rules"]);
}

#[test]
fn a_removal_quotes_its_deprecation() {
    let scratch = Scratch::pair(
        &generate(BUCKET, Era::Classic),
        &generate(&BUCKET.replace("  acl? str Who may read. | Use policy.\n", ""), Era::Classic),
    );
    assert_has(
        &scratch.run(&PAIR).success(),
        &["`storage.Bucket`: the field `acl` was removed. It was deprecated: Use policy."],
    );
}

#[test]
fn a_new_function_argument_shifts_positional_callers() {
    let entries = edit(
        "  name! str The name.\n  rules>",
        "  name! str The name.\n  folder? str Its folder.\n  rules>",
    );
    assert_eq!(entries, ["field-added get_bucket.folder", "arguments-shifted get_bucket"]);
}

#[test]
fn a_generator_rewrite_is_one_feature_and_some_counts() {
    let scratch = Scratch::pair(&generate(BUCKET, Era::Classic), &generate(BUCKET, Era::Modern));
    assert_eq!(scratch.entries(&PAIR), ["dict-twins-added pkg"]);
    assert_has(
        &scratch.run(&PAIR).success(),
        &["3 input types gained", "example markers removed from 1 docstring"],
    );
}

#[test]
fn resources_and_modules_come_and_go_once() {
    let more = format!(
        "{BUCKET}storage.Lock Guards.\n  hold? {{}} A hold.\n    days! int Days.\nqueue.Topic Carries.\n  name! str Name."
    );
    let scratch = Scratch::pair(&generate(BUCKET, Era::Modern), &generate(&more, Era::Modern));
    assert_eq!(
        scratch.entries(&PAIR),
        ["module-added pkg.queue", "resource-added pkg.storage.Lock"]
    );
    assert_eq!(
        scratch.entries(&["gen", "new", "old"]),
        ["module-removed pkg.queue", "resource-removed pkg.storage.Lock"]
    );
}

#[test]
fn a_new_token_breaks_unless_the_old_one_is_an_alias() {
    let old = generate(BUCKET, Era::Modern);
    let renamed = old.replace("'acme:storage:Bucket'", "'acme:store:Bucket'");
    assert_eq!(Scratch::pair(&old, &renamed).entries(&PAIR), ["token-changed pkg.storage.Bucket"]);
    let aliased = renamed.replace(
        "        super(Bucket",
        "        opts = pulumi.Alias(type_=\"acme:storage:Bucket\")\n        super(Bucket",
    );
    assert!(Scratch::pair(&old, &aliased).entries(&PAIR).is_empty());
}

#[test]
fn shared_and_recursive_types_end() {
    // Each of 40 types holds the next one twice and the first one again: 2^40 paths.
    let sdk = |extra: &str| {
        let class = |level: usize| {
            let next = format!("Optional['T{}Args'] = None", (level + 1) % 40);
            let extra = if level == 39 { extra } else { "" };
            format!(
                "@pulumi.input_type\nclass T{level}Args:\n    def __init__(__self__, *, a: {next}, b: {next}{extra}): ...\n"
            )
        };
        let resource = "@pulumi.input_type\nclass RArgs:\n    def __init__(__self__, *, t: Optional['T0Args'] = None): ...\n\
                        class R(pulumi.CustomResource):\n    pass";
        let header = "import pulumi\nfrom typing import Optional\n";
        format!(
            "from ._inputs import *\nfrom .r import *\n#> pkg/r.py\n{header}from ._inputs import *\n{resource}\n#> pkg/_inputs.py\n{header}{}",
            (0..40).map(class).collect::<String>()
        )
    };
    let releases = Scratch::pair(&sdk(""), &sdk(", size: Optional[int] = None")).releases(&PAIR);
    let change = &releases[0]["changes"][0];
    assert_eq!(change["path"], format!("pkg.R.t.{}size", "a.".repeat(39)));
    assert!(change["symbols"].as_array().unwrap().len() < 50);
}
