//! Requirements as inputs, through a real pip and a real package index on loopback.

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Stdio};

use crate::support::{BINARY, Outcome, Scratch, assert_has, ranges, zip_bytes};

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

    fn run_as(&self, password: &str, port: u16, arguments: &[&str]) -> Outcome {
        let mut command = self.scratch.command(BINARY);
        command
            .env("PIP_INDEX_URL", format!("http://me:{password}@127.0.0.1:{port}/simple"))
            .env("PIP_RETRIES", "0");
        command
            .env("PIP_CONFIG_FILE", "/dev/null")
            .env("PIP_NO_CACHE_DIR", "1")
            .env_remove("PIP_EXTRA_INDEX_URL")
            .env_remove("PIP_FIND_LINKS");
        let outcome = Outcome::of(command.args(arguments));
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
fn a_missing_pip_names_the_setting() {
    let scratch = Scratch::new();
    Outcome::of(scratch.command(BINARY).args(["gen", "pkg==1.0"]).env("PATH", ""))
        .refused(&["cannot run `pip`", "pip: uvx pip"]);
    assert_has(
        &scratch.write("changelog.yaml", "pip: no-such-tool pip").run(&["gen", "pkg==1.0"]).err,
        &["no-such-tool"],
    );
}
