//! Wheels, sdists and folders: ordinary ones give the same result, and broken ones a clear error.

use zip::write::SimpleFileOptions;

use crate::support::{PAIR, Scratch, files, ranges, wheel_files, zip_bytes};

const OLD: &str = "def a(): ...\ndef b(): ...";
const NEW: &str = "def a(): ...";
const REMOVED: [&str; 1] = ["function-removed pkg.b"];

fn project(version: &str, text: &str, root: &str) -> Vec<(String, String)> {
    let mut all: Vec<_> =
        files(text).into_iter().map(|(path, content)| (format!("{root}{path}"), content)).collect();
    all.push((
        "pyproject.toml".into(),
        format!("[project]\nname = \"pkg\"\nversion = \"{version}\"\n"),
    ));
    for beside in [
        "setup.py",
        "docs/conf.py",
        "tests/__init__.py",
        "examples/demo.py",
        "build/lib/pkg/__init__.py",
    ] {
        all.push((beside.into(), format!("def only_in_{}(): ...\n", version.replace('.', "_"))));
    }
    all
}

#[test]
fn every_form_of_the_same_code_gives_the_same_changes() {
    for root in ["", "src/"] {
        let scratch = Scratch::new();
        let forms = [("1.0", OLD), ("2.0", NEW)].map(|(version, text)| {
            let files = project(version, text, root);
            for (path, content) in &files {
                scratch.write(&format!("{version}/{path}"), content);
            }
            let wrapped: Vec<_> = files
                .iter()
                .map(|(path, content)| (format!("pkg-{version}/{path}"), content))
                .collect();
            scratch.write(
                &format!("{version}.zip"),
                zip_bytes(&wrapped, SimpleFileOptions::default()),
            );
            [
                scratch.wheel(version, text),
                scratch.sdist(version, &files),
                format!("{version}.zip"),
                version.to_owned(),
                format!("{version}/{root}pkg"),
            ]
        });
        for (old, new) in forms[0].iter().flat_map(|old| forms[1].iter().map(move |new| (old, new)))
        {
            assert_eq!(scratch.entries(&["gen", old, new]), REMOVED, "{old} {new}");
        }
    }
}

#[test]
fn a_folder_honours_gitignore_and_skips_environments() {
    let scratch = Scratch::pair(OLD, NEW);
    scratch.write("new/.gitignore", "generated.py\n").write("new/pkg/generated.py", "def c(): ...");
    scratch
        .write("new/sandbox/pyvenv.cfg", "")
        .write("new/sandbox/lib/dep/__init__.py", "def d(): ...");
    assert_eq!(scratch.entries(&PAIR), REMOVED);
}

#[test]
fn files_as_people_save_them_change_nothing() {
    let text = "def größe():\n    \"\"\"Größe\n    in m.\"\"\"\n";
    let latin =
        [b"# -*- coding: latin-1 -*-\n".as_slice(), &encoding_rs::WINDOWS_1252.encode(text).0]
            .concat();
    for saved in
        [text.replace('\n', "\r\n").into_bytes(), format!("\u{feff}{text}").into_bytes(), latin]
    {
        let scratch = Scratch::new();
        scratch.write("old/pkg/maß.py", text).write("new/pkg/maß.py", saved);
        assert!(scratch.entries(&PAIR).is_empty());
    }
}

#[test]
fn zip64_stored_and_renamed_wheels_are_ordinary() {
    let scratch = Scratch::new();
    scratch.write(
        "one",
        zip_bytes(&wheel_files("1.0", OLD), SimpleFileOptions::default().large_file(true)),
    );
    let stored = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    scratch.write("pkg-0.1-py3-none-any.whl", zip_bytes(&wheel_files("2.0", NEW), stored));
    assert_eq!(scratch.entries(&["gen", "pkg-0.1-py3-none-any.whl", "one"]), REMOVED);
    assert_eq!(scratch.releases(&["gen", "one", &scratch.wheel("1.1", OLD)])[0]["bump"], "none");
}

#[test]
fn an_equal_checksum_is_no_proof() {
    // These two words have the same length and the same CRC-32.
    let scratch = Scratch::new();
    let [old, new] = [("1.0", "plumless"), ("1.1", "buckeroo")]
        .map(|(version, name)| scratch.wheel(version, &format!("{name} = 1")));
    assert_eq!(libdeflater::crc32(b"plumless = 1\n"), libdeflater::crc32(b"buckeroo = 1\n"));
    assert_eq!(
        scratch.entries(&["gen", &old, &new]),
        ["name-removed pkg.plumless", "name-added pkg.buckeroo"]
    );
}

#[test]
fn several_wheels_give_a_section_each_in_version_order() {
    let scratch = Scratch::new();
    let wheels = ["0.10", "0.9", "1.0a1", "1.0"]
        .map(|version| scratch.wheel(version, &format!("A = '{version}'")));
    let expected = ["1.0a1..1.0", "0.10..1.0a1", "0.9..0.10"];
    assert_eq!(
        ranges(&scratch.releases(&[&["gen"], &wheels.each_ref().map(String::as_str)[..]].concat())),
        expected
    );
    scratch.sdist("1.0", &project("1.0", "A = '1.0'", ""));
    assert_eq!(ranges(&scratch.releases(&["gen", "dist"])), expected);
    assert!(scratch.run(&["gen", &wheels[0], &wheels[1]]).err.contains("swapped"));
    assert_eq!(
        ranges(&scratch.releases(&["gen", &wheels[0], &wheels[1], "--keep-order"])),
        ["0.10..0.9"]
    );
    assert_eq!(
        ranges(&scratch.releases(&["gen", &format!("{}..{}", wheels[0], wheels[1])])),
        ["0.10..0.9"]
    );
}

#[test]
fn wheel_metadata_is_compared() {
    let scratch = Scratch::new();
    let [old, new] = [("1.0", ">=3.8", "a>=1\nRequires-Dist: B_b", "go"), ("1.1", ">=3.9", "a (>=2)\nRequires-Dist: b-b", "run")].map(|(version, python, needs, script)| {
        let info = format!("#> pkg-{version}.dist-info");
        let text = format!("{info}/METADATA\nName: pkg\nVersion: {version}\nRequires-Python: {python}\nRequires-Dist: {needs}\n{info}/entry_points.txt\n[console_scripts]\n{script} = pkg:main");
        scratch.write(version, zip_bytes(&files(&text), SimpleFileOptions::default()));
        version
    });
    assert_eq!(
        scratch.entries(&["gen", old, new]),
        [
            "script-removed go",
            "script-added run",
            "python-floor-raised python",
            "dependency-changed a"
        ]
    );
}

#[test]
fn broken_input_is_refused_by_name() {
    let scratch = Scratch::new();
    let good = scratch.wheel("1.0", OLD);
    let stored = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    let wheel = |text: &str| zip_bytes(&wheel_files("2.0", text), stored);
    let patched = |text: &str, from: &[u8], to: &[u8]| {
        regex::bytes::Regex::new(str::from_utf8(from).unwrap())
            .unwrap()
            .replace_all(&wheel(text), to)
            .into_owned()
    };
    let sdist =
        std::fs::read(scratch.path(&scratch.sdist("2.0", &project("2.0", NEW, "")))).unwrap();
    let cases: [(Vec<u8>, &str); 11] = [
        (Vec::new(), "empty"),
        (b"hello".to_vec(), "not a wheel"),
        (b"pkg/a.py\n\n@@ -1,1 +1,1 @@\n-a\n+b\n".to_vec(), "pass the two wheels"),
        (wheel(NEW)[..200].to_vec(), "truncated"),
        (sdist[..sdist.len() - 6].to_vec(), "truncated"),
        (patched("def zzz(): ...", b"def zzz", b"def yyy"), "checksum"),
        (patched("#> pkg/one.py\n#> pkg/two.py", b"two.py", b"one.py"), "same name"),
        (wheel("#> ../escape.py"), "outside the archive"),
        (wheel("#> /etc/escape.py"), "outside the archive"),
        (zip_bytes(&[("data/a.txt".to_owned(), "")], stored), "no Python"),
        (
            zip_bytes(&files("#> b-2.dist-info/METADATA\nName: other\nVersion: 2"), stored),
            "different package",
        ),
    ];
    for (bytes, cause) in cases {
        scratch
            .write("bad.whl", bytes)
            .run(&["gen", &good, "bad.whl"])
            .refused(&["bad.whl", cause]);
    }
    scratch.run(&["gen", &good, "missing.whl"]).refused(&["missing.whl", "does not exist"]);
    assert!(!scratch.path("../escape.py").exists());
}

#[cfg(unix)]
#[test]
fn link_loops_and_unreadable_files_matter_only_inside_the_package() {
    let scratch = Scratch::pair(OLD, NEW);
    std::os::unix::fs::symlink(".", scratch.path("new/loop")).unwrap();
    assert_eq!(scratch.entries(&PAIR), REMOVED);
    for (link, target) in [("new/pkg/loop", "."), ("new/pkg/gone.py", "nowhere.py")] {
        std::os::unix::fs::symlink(target, scratch.path(link)).unwrap();
        scratch.run(&PAIR).refused(&[link, "repair it"]);
        std::fs::remove_file(scratch.path(link)).unwrap();
    }
}
