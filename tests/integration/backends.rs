//! A project's folder gives what its build backend would ship. The cases are in `backends.txt`.

use api_changelog::settings::Settings;
use api_changelog::snapshot::{Dependency, Snapshot, is_python, open_archive, open_directory};
use proptest::prelude::*;

use crate::properties::seeded;
use crate::support::{Outcome, PAIR, Scratch, files};

const BACKENDS: [(&str, &str); 7] = [
    ("setuptools", "setuptools.build_meta"),
    ("hatchling", "hatchling.build"),
    ("poetry", "poetry.core.masonry.api"),
    ("flit", "flit_core.buildapi"),
    ("pdm", "pdm.backend"),
    ("uv", "uv_build"),
    ("maturin", "maturin"),
];

struct Case {
    name: &'static str,
    ships: Vec<&'static str>,
    scratch: Scratch,
}

fn cases() -> impl Iterator<Item = Case> {
    include_str!("backends.txt").split("\n== ").skip(1).map(|text| {
        let (name, text) = text.split_once('\n').unwrap();
        let listed = |key| text.lines().find_map(|line| line.strip_prefix(key)).unwrap().split(' ');
        let scratch = Scratch::new();
        for path in listed("has: ") {
            scratch.write(path, "\n");
        }
        let (_, backend) = BACKENDS.iter().find(|(word, _)| name.starts_with(word)).unwrap();
        let written = files(&format!("#> pkg/__init__.py\n#> -\n{text}"));
        for (path, content) in written.into_iter().skip_while(|(path, _)| path != "-").skip(1) {
            let mut content =
                content.replace("@project", "[project]\nname = 'pkg'\nversion = '1.2.3'");
            if path == "pyproject.toml" {
                content = format!(
                    "[build-system]\nrequires = []\nbuild-backend = '{backend}'\n{content}"
                );
            }
            scratch.write(&path, content);
        }
        Case { name, ships: listed("ships: ").collect(), scratch }
    })
}

fn modules(snapshot: &Snapshot) -> Vec<&str> {
    snapshot.files.iter().map(|file| file.path.as_str()).filter(|path| is_python(path)).collect()
}

#[test]
fn a_folder_gives_the_modules_and_the_version_of_its_wheel() {
    for Case { name, ships, scratch } in cases() {
        let folder = open_directory(&scratch.path(""), &Settings::default().limits).unwrap();
        assert_eq!(modules(&folder), ships, "{name}");
        assert_eq!(folder.metadata.version.unwrap().as_str(), "1.2.3", "{name}");
    }
}

#[test]
#[ignore = "needs the build backends"]
fn the_real_backends_agree() {
    let limits = Settings::default().limits;
    for Case { name, ships, scratch } in cases() {
        scratch.git(&["init", "-q"]);
        scratch.commit("all").git(&["tag", "v1.2.3"]);
        let folder = open_directory(&scratch.path(""), &limits).unwrap().metadata;
        let mut build = scratch.command("python3");
        build.args(["-m", "build", "--wheel", "--no-isolation", "--skip-dependency-check"]);
        // A real build has setuptools-scm only if it asks for it.
        if !name.contains("scm") {
            build.env("SETUPTOOLS_SCM_IGNORE_VCS_ROOTS", scratch.path("").canonicalize().unwrap());
        }
        Outcome::of(build.env_remove("CARGO_TARGET_DIR")).success();
        let path = scratch.path("dist").read_dir().unwrap().next().unwrap().unwrap().path();
        let wheel = open_archive(&path, "the wheel", &limits).unwrap();
        assert_eq!(modules(&wheel), ships, "{name}");

        let built = &wheel.metadata;
        assert_eq!(folder.dependencies(), built.dependencies(), "{name}");
        assert_eq!(
            (&folder.extras, &folder.entry_points),
            (&built.extras, &built.entry_points),
            "{name}"
        );
        assert!(
            folder.scripts == built.scripts || name.starts_with("maturin"),
            "{name}: {folder:?} {built:?}"
        );
        let from_git = scratch.entries(&["gen", "v1.2.3", path.to_str().unwrap()]);
        assert_eq!(from_git, [""; 0], "{name}");
    }
}

#[test]
fn arguments_that_code_decides_are_not_compared() {
    let setup = |more: &str| {
        format!("#> setup.py\nneeds = ['a']\n{more}\nsetup(name='pkg', install_requires=needs)")
    };
    assert_eq!(
        Scratch::pair(&setup(""), &setup("needs += ['b']")).entries(&PAIR),
        ["dependency-added b"]
    );
    let doubling = "needs = needs + needs\n".repeat(200);
    for more in
        ["if old:\n    needs = []", "needs.pop()", "needs = read()", "print 'two'", &doubling]
    {
        assert_eq!(Scratch::pair(&setup(""), &setup(more)).entries(&PAIR), [""; 0], "{more}");
    }
}

#[test]
fn commands_and_plugins_are_compared() {
    let scratch = Scratch::new();
    let [old, new] = [("1.0", "first"), ("1.1", "second")].map(|(version, name)| {
        let points =
            format!("#> pkg-{version}.dist-info/entry_points.txt\n[pytest11]\n{name} = pkg");
        scratch.wheel(version, &format!("{points}\n#> pkg-{version}.data/scripts/{name}.sh"))
    });
    let notes = scratch.run(&["gen", &old, &new]).success();
    let lines: Vec<&str> = notes.lines().filter(|line| line.starts_with('-')).collect();
    assert_eq!(
        lines,
        [
            "- The command `first.sh` was removed.",
            "- The entry point `pytest11:first` was removed.",
            "- Command `second.sh`.",
            "- Entry point `pytest11:second`.",
        ]
    );
}

#[test]
fn any_text_is_a_requirement() {
    let parts = [
        "a",
        "a.",
        "-",
        "[",
        "]",
        "x-",
        ",",
        "(",
        ")",
        "==",
        "~=",
        "===",
        ">",
        "!=",
        "1",
        ".*",
        ".0",
        "+l",
        " ",
        "18446744073709551615",
        ";",
        "; ",
        "@",
        "é",
        "'",
        "'3'",
        "'3.*'",
        "''",
        "'1 2'",
        "'3.9.0rc1'",
        "python_version",
        "extra",
        "python_full_version",
        "os_name",
        " in ",
        " not in ",
        " and ",
        " or ",
        "https://me:secret@host/",
    ];
    let part = || prop::sample::select(parts.to_vec());
    let words = |range: std::ops::Range<usize>| prop::sample::select(parts[range].to_vec());
    let comparison = (words(24..34), prop_oneof![words(9..14), words(34..36)], words(24..34));
    let marker =
        comparison.prop_map(|(left, operator, right)| format!("a; {left}{operator}{right}"));
    let line =
        prop_oneof![marker, prop::collection::vec(part(), 0..9).prop_map(|parts| parts.concat())];
    seeded(20_000, &line, |line| {
        let dependency = Dependency::parse(&line, None);
        assert!(!dependency.constraint.contains("secret"), "{line}");
    });
}
