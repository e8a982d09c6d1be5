//! The command line: the only code that prints, reads the environment or sets exit codes.

mod arguments;
mod bump;
mod check;
mod console;
mod diff;
mod environment;
mod files;
mod generate;
mod init;
mod write;

use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::{CommandFactory, Parser};
use indexmap::IndexSet;

use crate::plan::{Plan, Request};
use crate::release::Release;
use crate::settings::Settings;
use arguments::{Arguments, Command};
use console::Console;

/// More threads hold more files in memory, and gain little.
const MAX_THREADS: usize = 16;
/// What messages call a release without a version.
const UNRELEASED: &str = "the unreleased changes";
const GATE_FAILED: u8 = 1;
const COULD_NOT_RUN: u8 = 2;
/// What a shell reports for a command that Ctrl-C ended.
const INTERRUPTED: i32 = 130;

pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    clean_up_when_interrupted();
    clean_up_after_a_fault();
    let console = Console::new(arguments.quiet);
    let outcome = run(&arguments, &console);
    console.clear_progress();
    outcome.unwrap_or_else(|error| {
        console.error(&error);
        ExitCode::from(COULD_NOT_RUN)
    })
}

fn clean_up_when_interrupted() {
    // A limit on the size of files then fails the write, where it would kill the process.
    #[cfg(unix)]
    let _ = nix::sys::signal::SigSet::from(nix::sys::signal::Signal::SIGXFSZ).thread_block();

    let _ = ctrlc::set_handler(|| crate::cleanup::abandon_all(|| std::process::exit(INTERRUPTED)));
}

/// The release build does not unwind, so nothing else would remove the temporary files.
fn clean_up_after_a_fault() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |fault| {
        report(fault);
        crate::cleanup::abandon_all(|| std::process::exit(COULD_NOT_RUN.into()));
    }));
}

fn run(arguments: &Arguments, console: &Console) -> Result<ExitCode> {
    let with_settings = |command: &(dyn Fn(Settings) -> Result<ExitCode> + Sync)| {
        let settings = arguments.settings()?;
        let threads = environment::threads().unwrap_or_else(|| {
            std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS)
        });
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .stack_size(settings.limits.stack_size())
            .build()?
            .install(|| command(settings))
    };
    match &arguments.command {
        Command::Gen(given) => with_settings(&|settings| generate::run(given, &settings, console)),
        Command::Check(given) => with_settings(&|settings| check::run(given, settings, console)),
        Command::Bump(given) => with_settings(&|settings| bump::run(given, &settings, console)),
        Command::Diff(given) => with_settings(&|settings| diff::run(given, &settings, console)),
        Command::Init(given) => init::run(given, console),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Arguments::command(), "changelog", &mut script);
            console.print(&String::from_utf8_lossy(&script)).map(|_| ExitCode::SUCCESS)
        }
    }
}

/// The releases of a plan, newest first, after a warning for each thing that they could not see.
fn releases(
    plan: &Plan,
    request: &Request,
    settings: &Settings,
    console: &Console,
) -> Result<Vec<Release>> {
    let releases = plan.describe(request, settings, console)?;
    let gaps = releases
        .iter()
        .flat_map(|release| release.gaps.obstacles.iter().chain(&release.gaps.warnings));
    for gap in gaps.collect::<IndexSet<_>>() {
        console.warn(gap);
    }
    Ok(releases)
}

/// A verdict that left a changed file out could be wrong.
fn ensure_all_parsed(releases: &[Release]) -> Result<()> {
    let unparsed: Vec<&str> =
        releases.iter().flat_map(|release| &release.unparsed).map(String::as_str).collect();
    if !unparsed.is_empty() {
        bail!(
            "a file cannot be parsed or compared, so there is no verdict; fix it, or list it under `exclude` in changelog.yaml\n{}",
            unparsed.join("\n")
        );
    }
    Ok(())
}

fn today() -> jiff::civil::Date {
    jiff::ZonedDateTime::now().date()
}
