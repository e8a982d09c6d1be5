//! Links, submodules, sparse checkouts and ignored files inside a package.
#![cfg(unix)]

use crate::support::{Scratch, assert_has};

const A: &str = "def a(): ...";
const AB: &str = "def a(): ...\ndef b(): ...";

#[test]
fn links_within_the_repository_are_followed() {
    let scratch = Scratch::repository("");
    scratch.write("scripts/common/__init__.py", AB).write("scripts/single.py", AB);
    scratch.link("alias", "scripts").link("pkg/sub", "../alias/common").link("pkg/loop", ".");
    scratch
        .link("scripts/common/one.py", "../single.py")
        .write("pyproject.toml", "[tool.flit.module]\nname = 'pkg'");
    scratch
        .release("v1.1.0", "")
        .write("scripts/common/__init__.py", A)
        .write("scripts/single.py", A);
    let removed = ["function-removed pkg.sub.b", "function-removed pkg.sub.one.b"];
    assert_eq!(scratch.entries(&["gen"]), removed);
    scratch.commit("fix: shorten");
    assert_eq!(scratch.entries(&["gen", "v1.1.0..HEAD"])[..2], removed);
    assert_has(&scratch.run(&["check"]).out, &["scripts/single.py:2:"]);
    assert_has(&scratch.run(&["gen"]).success(), &["Shorten"]);
}

#[test]
fn a_link_that_leaves_is_named_and_never_read() {
    let outside = Scratch::new();
    let secret = outside.write("secret.py", "TOKEN = 'mocktoken'").path("secret.py");
    for target in [secret.to_str().unwrap(), "../.git/config"] {
        let scratch = Scratch::repository(A);
        scratch.link("pkg/leak.py", target);
        for inputs in [&[][..], &["v1.0.0", "."]] {
            let shown = scratch.run(&[&["diff"], inputs].concat());
            assert_eq!(shown.out.lines().count(), 1, "{shown:?}");
            scratch.run(&[&["check"], inputs].concat()).refused(&["pkg/leak.py", "exclude"]);
        }
        let unchanged = scratch.release("v1.1.0", A).package(".", AB).run(&["check"]);
        assert_has(&unchanged.err, &["warning", "pkg/leak.py", "not compared", "check passed"]);
    }
}

#[test]
fn what_a_sparse_checkout_leaves_out_is_still_there() {
    let scratch =
        Scratch::repository(&format!("#> pkg/x/__init__.py\n{AB}\n#> pkg/y/__init__.py\n{AB}"));
    scratch.write("pkg/y/__init__.py", A).commit("break").git(&["sparse-checkout", "set", "pkg/x"]);
    assert!(!scratch.path("pkg/y").exists());
    scratch.git(&["update-index", "--assume-unchanged", "pkg/x/__init__.py"]);
    scratch.write("pkg/x/__init__.py", A);
    assert_eq!(scratch.entries(&["gen"]), ["function-removed pkg.x.b", "function-removed pkg.y.b"]);
}

#[test]
fn a_submodule_is_compared_or_stops_the_verdict() {
    let (scratch, inner) = (Scratch::repository(""), Scratch::repository(AB));
    let source = inner.path("").display().to_string();
    for path in ["pkg/sub", "docs/theme"] {
        scratch.git(&["-c", "protocol.file.allow=always", "submodule", "add", "-q", &source, path]);
    }
    scratch.release("v1.1.0", "").package("pkg/sub", A);
    let removed = ["function-removed pkg.sub.pkg.b"];
    assert_eq!(scratch.entries(&["gen"]), removed);
    for path in ["pkg/sub", "docs/theme"] {
        scratch.git(&["-C", path, "commit", "-qam", "break", "--allow-empty"]);
    }
    scratch.commit("update").git(&["submodule", "deinit", "-q", "-f", "--all"]);
    assert_eq!(scratch.entries(&["gen"]), removed);

    scratch.git(&["clone", "-q", ".", "clone"]);
    let check = |range| scratch.run_in("clone", &["check", range]);
    check("v1.1.0..HEAD").refused(&["pkg/sub", "git submodule update --init"]);
    let unchanged = check("HEAD..HEAD");
    assert_has(&unchanged.err, &["warning", "pkg/sub", "check passed"]);
    assert!(!unchanged.err.contains("theme"));
    scratch.write("clone/changelog.yaml", "exclude: [pkg/sub]");
    check("v1.1.0..HEAD").success();
}

#[test]
fn an_ignored_module_is_compared_if_the_other_side_has_it_and_else_named() {
    let scratch = Scratch::repository(&format!("#> pkg/made.py\n{AB}"));
    scratch.git(&["rm", "-q", "pkg/made.py"]);
    scratch
        .write(".gitignore", "made.py\nfresh.py")
        .write("pkg/made.py", A)
        .write("pkg/fresh.py", A);
    for inputs in [&["gen"][..], &["gen", "v1.0.0", "."]] {
        assert_eq!(scratch.entries(inputs), ["function-removed pkg.made.b"]);
        let said = scratch.run(inputs).err;
        assert!(
            said.contains("git ignores it")
                && said.contains("pkg/fresh.py")
                && !said.contains("made.py"),
            "{said}"
        );
    }
}

#[test]
fn any_spelling_of_a_folder_means_it_and_none_means_nothing() {
    let scratch = Scratch::repository(A);
    scratch
        .write("sdk/python/pyproject.toml", "[project]\nname = 'sdk'")
        .write("sdk/python/sdk.py", AB);
    scratch
        .write("empty/README", "")
        .release("v1.1.0", A)
        .write("sdk/python/sdk.py", A)
        .link("short", "sdk/python");
    let absolute = scratch.path("sdk/python").display().to_string();
    for folder in [
        "sdk//python",
        "./sdk/python/.",
        "pkg/../sdk/python",
        "../sdk/python",
        "sdk\\python",
        "short",
        &absolute,
    ] {
        let outcome = scratch.run_in("pkg", &["check", "--package", folder]);
        assert!(outcome.out.starts_with("sdk/python/sdk.py:2:"), "{folder}: {outcome:?}");
    }
    for folder in ["sdk/pithon", "empty", "..", "/"] {
        scratch.run(&["check", "--package", folder]).refused(&["no folder", "., sdk/python"]);
    }
    scratch.run(&["check", "pkg", "pkg", "--package", "sdk"]).refused(&["no folder sdk"]);
}
