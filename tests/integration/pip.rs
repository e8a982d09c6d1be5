//! Requirements as inputs, through a real pip and a real package index on loopback.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};

use crate::support::{BINARY, Outcome, Scratch, ranges, zip_bytes};

struct Index {
    scratch: Scratch,
    server: Child,
    port: u16,
}

fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

impl Index {
    fn start() -> Self {
        let (scratch, port) = (Scratch::new(), free_port());
        for version in ["1.0", "1.1", "2.0rc1", "2.0"] {
            scratch.wheel(version, &format!("VALUE = '{version}'"));
        }
        let trap = format!("open({:?}, 'w')", scratch.path("ran").display().to_string());
        scratch.sdist("1.2", &[("setup.py".into(), trap)]);
        let info = "#> pkg-3.0.dist-info";
        let foreign = format!(
            "{info}/METADATA\nMetadata-Version: 2.1\nName: pkg\nVersion: 3.0\nRequires-Python: <3.7\n{info}/WHEEL\nWheel-Version: 1.0"
        );
        scratch.write(
            "dist/pkg-3.0-cp36-cp36m-win_amd64.whl",
            zip_bytes(&crate::support::files(&foreign), zip::write::SimpleFileOptions::default()),
        );
        // The password is "s3cret".
        scratch.write("passwords", "me:{SHA}/vNB+F2HQ559kaLUZbmHHvZrXpg=\n");
        let mut server = scratch.command("pypi-server");
        server.args([
            "run",
            "-i",
            "127.0.0.1",
            "-p",
            &port.to_string(),
            "--disable-fallback",
            "-P",
            "passwords",
            "-a",
            "list,download",
            "dist",
        ]);
        let server = server
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .expect("pypiserver is installed");
        let index = Self { scratch, server, port };
        let is_up = |_| {
            TcpStream::connect(("127.0.0.1", port))
                .map_err(|_| std::thread::sleep(std::time::Duration::from_millis(100)))
                .is_ok()
        };
        assert!((0..200).any(is_up));
        index
    }

    fn command(&self, password: &str, port: u16) -> Command {
        let mut command = self.scratch.command(BINARY);
        command
            .env("PIP_INDEX_URL", format!("http://me:{password}@127.0.0.1:{port}/simple"))
            .env("PIP_RETRIES", "0");
        command
            .env("PIP_CONFIG_FILE", "/dev/null")
            .env("PIP_NO_CACHE_DIR", "1")
            .env_remove("PIP_EXTRA_INDEX_URL")
            .env_remove("PIP_FIND_LINKS");
        command
    }

    fn run_as(&self, password: &str, port: u16, arguments: &[&str]) -> Outcome {
        let outcome = Outcome::of(self.command(password, port).args(arguments));
        assert!(!format!("{outcome:?}").contains(password), "{outcome:?}");
        outcome
    }

    fn run(&self, arguments: &[&str]) -> Outcome {
        self.run_as("s3cret", self.port, arguments)
    }
}

impl Drop for Index {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

#[test]
#[ignore = "needs pypiserver"]
fn releases_are_fetched_by_name() {
    let index = Index::start();
    let described = |inputs: &[&str]| {
        ranges(&index.run(&[&["gen", "--format", "json"], inputs].concat()).releases())
    };
    assert_eq!(described(&["pkg==2.0", "pkg==1.0"]), ["1.0..2.0"]);
    assert_eq!(described(&["pkg==1.1"]), ["1.0..1.1"]);
    assert_eq!(described(&["pkg==3.0"]), ["2.0..3.0"]);
    assert_eq!(described(&["pkg>=1,<3"]), ["1.1..2.0", "1.0..1.1"]);
    index.scratch.write(
        "built.whl",
        zip_bytes(
            &crate::support::wheel_files("2.1", ""),
            zip::write::SimpleFileOptions::default(),
        ),
    );
    assert_eq!(described(&["built.whl"]), ["2.0..2.1"]);
    assert!(!index.scratch.path("ran").exists());
}

#[test]
#[ignore = "needs pypiserver"]
fn each_failure_has_its_own_error() {
    let index = Index::start();
    index.run(&["gen", "pkg==1.0", "pkg==9.9"]).refused(&["has no pkg 9.9"]);
    index.run(&["gen", "pkg==1.0", "pkg==1.2"]).refused(&["pkg 1.2 has no wheel"]);
    index.run(&["gen", "pkg>7"]).refused(&["no release that matches"]);
    index.run_as("wr0ng", index.port, &["gen", "pkg==1.0", "pkg==1.1"]).refused(&["credentials"]);
    index
        .run_as("s3cret", free_port(), &["gen", "pkg==1.0", "pkg==1.1"])
        .refused(&["cannot reach"]);
    assert!(!index.scratch.path("ran").exists());
}

#[test]
#[ignore = "needs pypiserver"]
fn releases_for_other_machines_are_listed_and_install_settings_do_not_matter() {
    let index = Index::start();
    index.scratch.write("pins.txt", "pkg==1.0 --hash=sha256:00").write(
        "pip.conf",
        format!(
            "[global]\nquiet = 3\nrequire-hashes = true\nconstraint = file://{}",
            index.scratch.path("pins.txt").display().to_string().replace(' ', "%20")
        ),
    );
    let mut command = index.command("s3cret", index.port);
    command.env("PIP_CONFIG_FILE", "pip.conf").args(["gen", "--format", "json", "pkg>=2"]);
    assert_eq!(ranges(&Outcome::of(&mut command).releases()), ["2.0..3.0"]);
}

/// Answers every request with `status`, until the tests end.
fn failing_index(status: &'static str) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let _ = stream.read(&mut [0; 4096]);
            let _ = write!(
                stream,
                "HTTP/1.1 {status}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"
            );
        }
    });
    port
}

#[test]
#[ignore = "needs pypiserver"]
fn a_failing_index_is_no_missing_release() {
    let index = Index::start();
    for status in ["429 Too Many Requests", "500 Internal Server Error", "504 Gateway Timeout"] {
        for inputs in [&["gen", "pkg==1.0", "pkg==1.1"][..], &["gen", "pkg>=1"]] {
            let outcome = index.run_as("s3cret", failing_index(status), inputs);
            outcome.refused(&[&format!("HTTP {}", &status[..3]), "try again"]);
        }
    }
}

#[test]
fn a_missing_pip_names_the_cure() {
    Outcome::of(Scratch::new().command(BINARY).args(["gen", "pkg==1.0"]).env("PATH", ""))
        .refused(&["cannot run `pip`", "install pip or uv"]);
}

/// A command whose PATH holds only these shell scripts.
#[cfg(unix)]
fn with_programs(scratch: &Scratch, programs: &[(&str, &str)]) -> Command {
    use std::os::unix::fs::PermissionsExt;
    for (name, script) in programs {
        let path =
            scratch.write(&format!("bin/{name}"), format!("#!/bin/sh\n{script}")).path("bin");
        std::fs::set_permissions(path.join(name), std::fs::Permissions::from_mode(0o755)).unwrap();
    }
    let mut command = scratch.command(BINARY);
    command.env("PATH", scratch.path("bin")).args(["gen", "pkg>=1"]);
    command
}

#[cfg(unix)]
#[test]
fn a_found_file_chooses_only_a_usual_launcher_which_runs_elsewhere() {
    let scratch = Scratch::repository("");
    let tell =
        "test -e pyproject.toml && echo \"$1 ran inside\" || echo \"$1 ran outside\"; exit 1";
    let command = || with_programs(&scratch, &[("uvx", tell), ("mine", tell)]);
    Outcome::of(&mut command()).refused(&["pip ran outside"]);
    scratch.write("changelog.yaml", "pip: uvx pip");
    Outcome::of(&mut command()).refused(&["pip ran outside"]);
    for other in ["mine it", "uvx pip-evil", "uvx --from . pip", "bin/uvx pip", "uv run pip"] {
        scratch.write("changelog.yaml", format!("pip: {other}"));
        Outcome::of(&mut command()).refused(&["changelog.yaml", "CHANGELOG_PIP", "--config"]);
        scratch.run(&["gen"]).success();
    }
    scratch.write("changelog.yaml", "pip: mine it");
    Outcome::of(command().args(["--config", "changelog.yaml"])).refused(&["it ran inside"]);
    Outcome::of(command().env("CHANGELOG_PIP", "mine this")).refused(&["this ran inside"]);
    // The user's own pip may have relative paths in its settings.
    scratch.write("changelog.yaml", "commits: true");
    Outcome::of(&mut with_programs(&scratch, &[("pip", tell)])).refused(&["index ran inside"]);
}

#[cfg(unix)]
#[test]
fn a_pip_that_fails_in_silence_still_gives_a_cause() {
    let scratch = Scratch::new();
    Outcome::of(&mut with_programs(&scratch, &[("pip", "exit 3")])).refused(&["exit code 3"]);
}

#[cfg(unix)]
#[test]
fn an_interrupt_stops_pip_and_leaves_no_temporary_file() {
    for signal in ["INT", "TERM"] {
        let scratch = Scratch::new();
        std::fs::create_dir(scratch.path("temporary")).unwrap();
        let script = format!(": > part; kill -{signal} $PPID; exec /bin/sleep 60");
        let mut command = with_programs(&scratch, &[("pip", &script)]);
        assert_eq!(Outcome::of(command.env("TMPDIR", scratch.path("temporary"))).code, Some(130));
        assert_eq!(scratch.path("temporary").read_dir().unwrap().count(), 0);
    }
}
