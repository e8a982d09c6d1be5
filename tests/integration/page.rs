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
fn thousands_of_entries_can_be_searched_and_filtered_by_keyboard() {
    let scratch = Scratch::new();
    let [old, new] = ["1.36.0", "1.37.0"].map(|version| published_wheel("pulumi-oci", version));
    scratch.run(&["gen", &old, &new, "--format", "html", "-o", "page.html"]).success();
    Outcome::of(scratch.command("python3").args([
        &format!("{ROOT}/tests/integration/page.py"),
        "page.html",
        ".",
    ]))
    .success();
}
