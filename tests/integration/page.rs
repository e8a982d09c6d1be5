//! The HTML page, driven in headless Chromium by `page.py`.

use crate::support::{Outcome, ROOT, Scratch, assert_has, published_wheel};

#[test]
fn the_page_is_self_contained() {
    let page = Scratch::pair("def a():\n    'One two.'", "def a():\n    'One three.'")
        .run(&["gen", "old", "new", "--format", "html"])
        .success();
    assert_has(&page, &["<title>pkg release notes</title>", r#""words":["One","two.","three."]"#]);
    assert!(!page.contains("http://") && !page.contains("https://") && !page.contains(" src="));
}

#[test]
#[ignore = "needs Chromium and published wheels"]
fn the_page_can_be_searched_filtered_linked_and_printed() {
    let scratch = Scratch::repository("def get(url: str, retries: int = 3): ...");
    scratch.git(&["remote", "add", "origin", "https://github.com/acme/pkg"]);
    let get = "def get(url: str): ...";
    scratch.package(".", get).commit("Drop retries (#12)").git(&["tag", "v2.0.0"]);
    let names: Vec<String> = (0..100).map(|index| format!("name_{index} = {index}")).collect();
    let more = format!(
        "{get}\ndef find():\n    'Takes <prefix>/name.'\n#> pkg/extra.py\n{}",
        names.join("\n")
    );
    scratch.release("v2.1.0", &more).run(&["gen", "--all", "-o", "history.html"]).success();
    for (page, package, versions) in [
        ("oci.html", "pulumi-oci", ["1.36.0", "1.37.0"]),
        ("gcp7.html", "pulumi-gcp", ["6.67.0", "7.0.0"]),
        ("gcp9.html", "pulumi-gcp", ["8.41.1", "9.0.0"]),
    ] {
        let [old, new] = versions.map(|version| published_wheel(package, version));
        scratch.run(&["gen", &old, &new, "-o", page]).success();
    }
    Outcome::of(
        scratch.command("python3").args([&format!("{ROOT}/tests/integration/page.py"), "."]),
    )
    .success();
}
