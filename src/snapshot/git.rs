//! Runs git. Every command here only reads, so the work tree and the index stay as they are.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Output, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use anyhow::{Context, Result, bail, ensure};
use rustc_hash::FxHashSet;

use super::file::Content;
use super::{File, Limits};
use crate::boundary::Boundary;
use crate::redact::without_credentials;

const NO_GIT: &str = "cannot run git; install it, or pass wheels or folders";

const NO_CONTENT: &str = "git has no content for it; run `git fetch`";

pub struct Repository {
    /// The work tree, or the git folder where there is none.
    pub root: PathBuf,
    pub has_work_tree: bool,
    /// Where the command was run, below `root`.
    pub current_folder: String,
    pub shallow: bool,
    /// The variables that git sets for its hooks are meant for the repository around this one.
    is_submodule: bool,
    /// The remote that a blobless clone fetches files from.
    promisor: OnceLock<Option<String>>,
    /// The blobs that it failed to give. Git would ask it again for each.
    unfetched: Mutex<FxHashSet<String>>,
    /// Idle `git cat-file` processes; each thread that reads borrows one.
    readers: Mutex<Vec<Reader>>,
}

impl Repository {
    /// The repository that holds `folder`. `None` only where it is sure that there is none.
    pub fn discover(folder: &Path) -> Result<Option<Arc<Self>>> {
        let error = match Self::open(folder, false) {
            Ok(repository) => return Ok(Some(repository)),
            Err(error) => error,
        };
        // Git says the same of a damaged repository.
        let is_none = ["not a git repository (or any", NO_GIT]
            .iter()
            .any(|words| error.to_string().contains(words));
        if is_none && Boundary::of_work_tree(folder).is_none() {
            return Ok(None);
        }
        Err(error.context("cannot read the git repository; repair it, or pass two versions"))
    }

    fn open(folder: &Path, is_submodule: bool) -> Result<Arc<Self>> {
        let mut repository = Self {
            root: folder.to_owned(),
            has_work_tree: true,
            current_folder: String::new(),
            shallow: false,
            is_submodule,
            promisor: OnceLock::new(),
            unfetched: Mutex::default(),
            readers: Mutex::default(),
        };
        let ask = |root: &str| {
            repository.run(&["rev-parse", root, "--is-shallow-repository", "--show-prefix"])
        };
        let (facts, has_work_tree) = match ask("--show-toplevel") {
            Ok(facts) => (facts, true),
            Err(_) => (ask("--absolute-git-dir")?, false),
        };
        let mut facts = facts.lines();
        repository.has_work_tree = has_work_tree;
        repository.root = facts.next().unwrap_or_default().into();
        repository.shallow = facts.next() == Some("true");
        facts
            .next()
            .unwrap_or_default()
            .trim_end_matches('/')
            .clone_into(&mut repository.current_folder);
        Ok(Arc::new(repository))
    }

    /// The submodule at `path`: its checkout, or else what git has kept of it.
    pub(super) fn submodule(&self, path: &str) -> Option<Arc<Self>> {
        let checkout = self.root.join(path);
        if self.has_work_tree && checkout.join(".git").exists() {
            return Self::open(&checkout, true).ok();
        }
        let kept = self.run(&["rev-parse", "--git-path", &format!("modules/{path}")]).ok()?;
        let kept =
            Some(self.root.join(kept.trim_end())).filter(|kept| kept.join("HEAD").exists())?;
        Self::open(&kept, true).ok().filter(|submodule| !submodule.has_work_tree)
    }

    pub fn run(&self, arguments: &[&str]) -> Result<String> {
        self.run_with_input(arguments, "")
    }

    pub fn run_with_input(&self, arguments: &[&str], input: &str) -> Result<String> {
        let output = self.output(arguments, input)?;
        let said = String::from_utf8_lossy(&output.stderr);
        // Git only warns of a tag that it cannot read, and lists the others.
        if !output.status.success() || said.contains("ignoring broken ref") {
            bail!("git says: {}", without_credentials(said.trim()));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    /// For a command that says "no" by exiting with 1 in silence. Any other failure is an error.
    pub fn ask(&self, arguments: &[&str]) -> Result<Option<String>> {
        let output = self.output(arguments, "")?;
        let said = String::from_utf8_lossy(&output.stderr);
        match output.status.code() {
            Some(0) => Ok(Some(String::from_utf8_lossy(&output.stdout).trim_end().to_owned())),
            Some(1) if said.trim().is_empty() => Ok(None),
            _ => bail!("git says: {}", without_credentials(said.trim())),
        }
    }

    fn output(&self, arguments: &[&str], input: &str) -> Result<Output> {
        let mut child = self.command(arguments).stderr(Stdio::piped()).spawn().context(NO_GIT)?;
        // A git that stops reading has failed, and its own message says why.
        let stdin = child.stdin.take().filter(|_| !input.is_empty());
        std::thread::scope(|threads| {
            stdin.map(|mut stdin| threads.spawn(move || stdin.write_all(input.as_bytes())));
            Ok(child.wait_with_output()?)
        })
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("git");
        command.args(["--no-optional-locks", "--literal-pathspecs"]).args(arguments);
        command.current_dir(&self.root).stdin(Stdio::piped()).stdout(Stdio::piped());
        // Some messages are matched by their English words.
        command.env("LANGUAGE", "en").env("GIT_TERMINAL_PROMPT", "0");
        if self.is_submodule {
            command.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
        }
        command
    }

    /// The id of the commit that `revision` names, if it names one.
    pub fn commit(&self, revision: &str) -> Result<Option<String>> {
        let commit = format!("{revision}^{{commit}}");
        let id = self.ask(&["rev-parse", "--verify", "--quiet", "--end-of-options", &commit])?;
        Ok(id.filter(|id| id.bytes().all(|digit| digit.is_ascii_hexdigit())))
    }

    /// In a blobless clone, fetches the missing ones of `blobs` at once; git would fetch them one by one.
    pub(super) fn prefetch<'b>(&self, blobs: impl Iterator<Item = &'b str>) -> Result<()> {
        let promisor = self.promisor.get_or_init(|| {
            let found =
                self.run(&["config", "--get-regexp", r"^remote\..*\.promisor$", "true"]).ok()?;
            let remote = found
                .lines()
                .find_map(|line| line.strip_prefix("remote.")?.strip_suffix(".promisor true"));
            remote.map(str::to_owned)
        });
        let Some(remote) = promisor else { return Ok(()) };
        // Unlike other commands, this one does not fetch what it is asked about.
        let asking = [
            "rev-list",
            "--objects",
            "--no-walk",
            "--ignore-missing",
            "--missing=allow-any",
            "--stdin",
        ];
        let mut missing: FxHashSet<&str> = blobs.collect();
        let as_lines =
            |ids: &FxHashSet<&str>| ids.iter().flat_map(|id| [id, "\n"]).collect::<String>();
        for line in self.run_with_input(&asking, &as_lines(&missing))?.lines() {
            missing.remove(line.trim());
        }
        if !missing.is_empty() {
            let fetch = "-c fetch.negotiationAlgorithm=noop fetch --quiet --no-tags --no-write-fetch-head \
                         --recurse-submodules=no --filter=blob:none --stdin --end-of-options";
            let arguments: Vec<_> = fetch.split(' ').chain([remote.as_str()]).collect();
            let fetched = self.run_with_input(&arguments, &as_lines(&missing));
            if fetched.is_err() {
                self.out_of_reach().extend(missing.into_iter().map(str::to_owned));
            }
            fetched.context(
                "this blobless clone needs its remote for older files; restore access to the remote",
            )?;
        }
        Ok(())
    }

    fn out_of_reach(&self) -> MutexGuard<'_, FxHashSet<String>> {
        self.unfetched.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Fetches at once those of `files` that a blobless clone lacks.
pub fn fetch_missing(files: &[&File]) -> Result<()> {
    let blobs = files
        .iter()
        .filter_map(|file| if let Content::Git(blob) = &file.content { Some(blob) } else { None });
    let blobs: Vec<&Blob> = blobs.collect();
    let mut groups = blobs.chunk_by(|left, right| Arc::ptr_eq(&left.repository, &right.repository));
    groups.try_for_each(|blobs| {
        blobs[0].repository.prefetch(blobs.iter().map(|blob| blob.id.as_str()))
    })
}

struct Reader {
    process: Child,
    output: BufReader<ChildStdout>,
}

impl Reader {
    fn start(repository: &Repository) -> Result<Self> {
        let mut command = repository.command(&["cat-file", "--batch"]);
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
    pub id: String,
}

impl Blob {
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
        ensure!(!self.repository.out_of_reach().contains(&self.id), NO_CONTENT);
        let idle = || self.repository.readers.lock().unwrap_or_else(PoisonError::into_inner);
        let reader = idle().pop();
        let mut reader = reader.map_or_else(|| Reader::start(&self.repository), Ok)?;
        reader
            .process
            .stdin
            .as_mut()
            .context(NO_GIT)?
            .write_all(format!("{}\n", self.id).as_bytes())?;
        let mut header = String::new();
        reader.output.read_line(&mut header)?;
        let Some((_, size)) = header.trim_end().split_once(" blob ") else {
            bail!(NO_CONTENT);
        };
        let size = size.parse()?;
        let result = consume(size, &mut (&mut reader.output).take(size))?;
        reader.output.read_exact(&mut [0])?;
        idle().push(reader);
        Ok(result)
    }
}
