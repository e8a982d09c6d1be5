//! Scratch folders, packages, repositories, and ways to run the binary in them.

pub(crate) mod sdk;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

pub(crate) const BINARY: &str = env!("CARGO_BIN_EXE_changelog");
pub(crate) const ROOT: &str = env!("CARGO_MANIFEST_DIR");
pub(crate) const PAIR: [&str; 3] = ["gen", "old", "new"];

/// Splits text at lines such as `#> pkg/core.py`; what precedes the first is `pkg/__init__.py`.
pub(crate) fn files(text: &str) -> Vec<(String, String)> {
    let text = format!("\n{text}\n");
    let mut parts = text.split("\n#> ");
    let mut files =
        vec![("pkg/__init__.py".to_owned(), format!("{}\n", parts.next().unwrap().trim()))];
    for part in parts {
        let (path, content) = part.split_once('\n').unwrap_or((part, ""));
        files.retain(|(known, _)| known != path);
        files.push((path.to_owned(), format!("{content}\n")));
    }
    files
}

pub(crate) fn zip_bytes<T: AsRef<[u8]>>(
    files: &[(String, T)],
    options: zip::write::SimpleFileOptions,
) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (path, content) in files {
        zip.start_file(path, options).unwrap();
        zip.write_all(content.as_ref()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

pub(crate) fn wheel_files(version: &str, text: &str) -> Vec<(String, String)> {
    let info = format!("pkg-{version}.dist-info");
    let mut all = vec![
        (
            format!("{info}/METADATA"),
            format!("Metadata-Version: 2.1\nName: pkg\nVersion: {version}\n"),
        ),
        (
            format!("{info}/WHEEL"),
            "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n".to_owned(),
        ),
        (format!("{info}/RECORD"), String::new()),
    ];
    all.extend(files(text));
    all
}

pub(crate) struct Scratch(tempfile::TempDir);

impl Scratch {
    pub(crate) fn new() -> Self {
        // A space in every path keeps quoting honest.
        Self(tempfile::Builder::new().prefix("scratch folder").tempdir().unwrap())
    }

    /// Holds the folders `old` and `new`.
    pub(crate) fn pair(old: &str, new: &str) -> Self {
        let scratch = Self::new();
        scratch.package("old", old).package("new", new);
        scratch
    }

    pub(crate) fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    pub(crate) fn write(&self, relative: &str, content: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(relative).parent().unwrap()).unwrap();
        std::fs::write(self.path(relative), content).unwrap();
        self
    }

    #[cfg(unix)]
    pub(crate) fn link(&self, relative: &str, target: &str) -> &Self {
        std::os::unix::fs::symlink(target, self.path(relative)).unwrap();
        self
    }

    pub(crate) fn read(&self, relative: &str) -> String {
        std::fs::read_to_string(self.path(relative)).unwrap()
    }

    pub(crate) fn package(&self, folder: &str, text: &str) -> &Self {
        files(text).iter().fold(self, |scratch, (path, content)| {
            scratch.write(&format!("{folder}/{path}"), content)
        })
    }

    /// Writes a wheel of `pkg` under `dist`, and gives its path.
    pub(crate) fn wheel(&self, version: &str, text: &str) -> String {
        let path = format!("dist/pkg-{version}-py3-none-any.whl");
        self.write(
            &path,
            zip_bytes(&wheel_files(version, text), zip::write::SimpleFileOptions::default()),
        );
        path
    }

    pub(crate) fn sdist(&self, version: &str, files: &[(String, String)]) -> String {
        let mut tar = tar::Builder::new(flate2::write::GzEncoder::new(
            Vec::new(),
            flate2::Compression::fast(),
        ));
        for (path, content) in files {
            let mut header = tar::Header::new_gnu();
            header.set_size(content.len() as u64);
            header.set_mode(0o644);
            tar.append_data(&mut header, format!("pkg-{version}/{path}"), content.as_bytes())
                .unwrap();
        }
        let path = format!("dist/pkg-{version}.tar.gz");
        self.write(&path, tar.into_inner().unwrap().finish().unwrap());
        path
    }

    /// A command that runs here and ignores the machine's git settings.
    pub(crate) fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).env_remove("CLICOLOR_FORCE");
        command.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
        command.env("GIT_CEILING_DIRECTORIES", self.0.path().parent().unwrap());
        for role in ["AUTHOR", "COMMITTER"] {
            command
                .env(format!("GIT_{role}_NAME"), "test")
                .env(format!("GIT_{role}_EMAIL"), "test@example.com");
            command.env(format!("GIT_{role}_DATE"), "2024-03-15T12:00:00Z");
        }
        command
    }

    pub(crate) fn run(&self, arguments: &[&str]) -> Outcome {
        self.run_in(".", arguments)
    }

    pub(crate) fn run_in(&self, folder: &str, arguments: &[&str]) -> Outcome {
        Outcome::of(self.command(BINARY).current_dir(self.path(folder)).args(arguments))
    }

    pub(crate) fn releases(&self, arguments: &[&str]) -> Vec<Value> {
        self.run(&[arguments, &["--format", "json"]].concat()).releases()
    }

    /// `kind path` for each entry of the newest release that is not merely counted.
    pub(crate) fn entries(&self, arguments: &[&str]) -> Vec<String> {
        entries(&self.releases(arguments)[0])
    }

    pub(crate) fn git(&self, arguments: &[&str]) -> String {
        Outcome::of(self.command("git").args(arguments)).success()
    }

    /// A repository whose first commit, tagged `v1.0.0`, holds this package.
    pub(crate) fn repository(text: &str) -> Self {
        let scratch = Self::new();
        scratch.git(&["init", "-q", "-b", "main"]);
        scratch.write("pyproject.toml", "[project]\nname = \"pkg\"\nversion = \"1.0.0\"\n");
        scratch.release("v1.0.0", text);
        scratch
    }

    pub(crate) fn commit(&self, message: &str) -> &Self {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", message]);
        self
    }

    pub(crate) fn release(&self, tag: &str, text: &str) -> &Self {
        self.package(".", text).commit("release").git(&["tag", tag]);
        self
    }
}

pub(crate) fn entries(release: &Value) -> Vec<String> {
    let listed = release["changes"].as_array().unwrap().iter();
    let listed = listed
        .filter(|change| change["category"] != "cosmetic" && change["category"] != "internal");
    listed
        .map(|change| {
            format!("{} {}", change["kind"].as_str().unwrap(), change["path"].as_str().unwrap())
        })
        .collect()
}

/// `previous..version` for each release.
pub(crate) fn ranges(releases: &[Value]) -> Vec<String> {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    releases
        .iter()
        .map(|release| format!("{}..{}", text(&release["previous"]), text(&release["version"])))
        .collect()
}

#[derive(Debug)]
pub(crate) struct Outcome {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Outcome {
    pub(crate) fn of(command: &mut Command) -> Self {
        let output =
            command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
    }

    #[track_caller]
    pub(crate) fn success(self) -> String {
        assert_eq!(self.code, Some(0), "{}{}", self.out, self.err);
        self.out
    }

    #[track_caller]
    pub(crate) fn releases(self) -> Vec<Value> {
        let mut json: Value = serde_json::from_str(&self.success()).unwrap();
        serde_json::from_value(json["releases"].take()).unwrap()
    }

    /// Exit 2, nothing on standard output, and an error with all of `words`.
    #[track_caller]
    pub(crate) fn refused(&self, words: &[&str]) {
        assert_eq!((self.code, self.out.as_str()), (Some(2), ""), "{}", self.err);
        assert_has(&self.err, words);
    }
}

#[track_caller]
pub(crate) fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}

/// A published wheel, downloaded once.
pub(crate) fn published_wheel(package: &str, version: &str) -> String {
    let script = Path::new(ROOT).join("scripts/wheels.py");
    Outcome::of(Command::new("python3").arg(script).arg(format!("{package}=={version}")))
        .success()
        .trim()
        .to_owned()
}
