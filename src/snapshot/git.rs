//! Runs git. Every command here only reads, so the work tree and the index stay as they are.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result, bail};

use super::Limits;
use crate::redact::without_credentials;

const NO_GIT: &str = "cannot run git; install it, or pass wheels or folders";

pub struct Repository {
    pub root: PathBuf,
    /// Where the command was run, below `root`.
    pub current_folder: String,
    pub shallow: bool,
    /// Idle `git cat-file` processes; each thread that reads borrows one.
    readers: Mutex<Vec<Reader>>,
}

impl Repository {
    /// The repository that holds `folder`.
    pub fn discover(folder: &Path) -> Result<Arc<Self>> {
        let facts = run(
            folder,
            &["rev-parse", "--show-toplevel", "--is-shallow-repository", "--show-prefix"],
            "",
        )?;
        let mut facts = facts.lines();
        Ok(Arc::new(Self {
            root: facts.next().unwrap_or_default().into(),
            shallow: facts.next() == Some("true"),
            current_folder: facts.next().unwrap_or_default().trim_end_matches('/').to_owned(),
            readers: Mutex::default(),
        }))
    }

    pub fn run(&self, arguments: &[&str]) -> Result<String> {
        run(&self.root, arguments, "")
    }

    /// The id of the commit that `revision` names, if it names one.
    pub fn commit(&self, revision: &str) -> Option<String> {
        let commit = format!("{revision}^{{commit}}");
        let id =
            self.run(&["rev-parse", "--verify", "--quiet", "--end-of-options", &commit]).ok()?;
        Some(id.trim().to_owned()).filter(|id| id.bytes().all(|digit| digit.is_ascii_hexdigit()))
    }

    /// In a blobless clone, fetches the `wanted` blobs of `commit` at once; git would fetch them one by one.
    pub(super) fn prefetch(&self, commit: &str, wanted: impl Fn(&str) -> bool) -> Result<()> {
        let promisors = self
            .run(&["config", "--get-regexp", r"^remote\..*\.promisor$", "true"])
            .unwrap_or_default();
        let remote = promisors
            .lines()
            .find_map(|line| line.strip_prefix("remote.")?.strip_suffix(".promisor true"));
        let Some(remote) = remote else { return Ok(()) };
        let objects =
            self.run(&["rev-list", "--objects", "--no-walk", "--missing=print", commit])?;
        let missing: Vec<_> = objects
            .lines()
            .filter_map(|line| line.strip_prefix('?'))
            .filter(|id| wanted(id))
            .collect();
        if !missing.is_empty() {
            let fetch = "-c fetch.negotiationAlgorithm=noop fetch --quiet --no-tags --no-write-fetch-head \
                         --recurse-submodules=no --filter=blob:none --stdin --end-of-options";
            let arguments: Vec<_> = fetch.split(' ').chain([remote]).collect();
            run(&self.root, &arguments, &(missing.join("\n") + "\n"))
                .context("this blobless clone needs its remote for older files; restore access to the remote")?;
        }
        Ok(())
    }
}

fn git(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new("git");
    command
        .args(["--no-optional-locks", "--literal-pathspecs"])
        .args(arguments)
        .current_dir(folder);
    command.stdin(Stdio::piped()).stdout(Stdio::piped());
    command
}

fn run(folder: &Path, arguments: &[&str], input: &str) -> Result<String> {
    let mut child = git(folder, arguments).stderr(Stdio::piped()).spawn().context(NO_GIT)?;
    // A git that stops reading has failed, and its own message says why.
    let _ = child.stdin.take().map(|mut stdin| stdin.write_all(input.as_bytes()));
    let output = child.wait_with_output()?;
    if !output.status.success() {
        bail!("git says: {}", without_credentials(String::from_utf8_lossy(&output.stderr).trim()));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

struct Reader {
    process: Child,
    output: BufReader<ChildStdout>,
}

impl Reader {
    fn start(root: &Path) -> Result<Self> {
        let mut command = git(root, &["cat-file", "--batch", "--follow-symlinks"]);
        let mut process = command.stderr(Stdio::null()).spawn().context(NO_GIT)?;
        let output = BufReader::with_capacity(1 << 16, process.stdout.take().context(NO_GIT)?);
        Ok(Self { process, output })
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

#[derive(Clone)]
pub(super) struct Blob {
    pub repository: Arc<Repository>,
    /// A blob id, or `commit:path` for a symbolic link, which git then follows.
    pub object: String,
}

impl Blob {
    pub(super) fn id(&self) -> Option<&str> {
        (!self.object.contains(':')).then_some(&self.object)
    }

    pub(super) fn read(&self, limits: &Limits) -> Result<Vec<u8>> {
        self.stream(|size, content| {
            limits.check_file(size)?;
            let mut bytes = vec![0; usize::try_from(size)?];
            content.read_exact(&mut bytes)?;
            Ok(bytes)
        })
    }

    /// Hands the blob's size and content to `consume`, which reads all of it or fails.
    pub(super) fn stream<T>(
        &self,
        consume: impl FnOnce(u64, &mut dyn Read) -> Result<T>,
    ) -> Result<T> {
        let idle = || self.repository.readers.lock().unwrap_or_else(PoisonError::into_inner);
        let reader = idle().pop();
        let mut reader = reader.map_or_else(|| Reader::start(&self.repository.root), Ok)?;
        reader
            .process
            .stdin
            .as_mut()
            .context(NO_GIT)?
            .write_all(format!("{}\n", self.object).as_bytes())?;
        let mut header = String::new();
        reader.output.read_line(&mut header)?;
        let Some((_, size)) = header.trim_end().split_once(" blob ") else {
            bail!(
                "git has no content for it; run `git fetch`, or repair the link if it is a symbolic link"
            );
        };
        let size = size.parse()?;
        let result = consume(size, &mut (&mut reader.output).take(size))?;
        reader.output.read_exact(&mut [0])?;
        idle().push(reader);
        Ok(result)
    }
}
