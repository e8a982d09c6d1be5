//! Standard output, standard error and the progress line.

use std::io::{ErrorKind, IsTerminal, Write};
use std::time::Duration;

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::plan::Observer;
use crate::render::text::printable;

/// Work that ends sooner shows no progress.
const PROGRESS_DELAY: Duration = Duration::from_millis(400);

pub(super) struct Console {
    quiet: bool,
    progress: ProgressBar,
}

impl Console {
    pub(super) fn new(quiet: bool) -> Self {
        let progress = ProgressBar::hidden()
            .with_style(ProgressStyle::default_spinner())
            .with_message("reading");
        if !quiet && std::io::stderr().is_terminal() {
            let progress = progress.clone();
            std::thread::spawn(move || {
                std::thread::sleep(PROGRESS_DELAY);
                if !progress.is_finished() {
                    progress.set_draw_target(ProgressDrawTarget::stderr());
                    progress.enable_steady_tick(Duration::from_millis(100));
                }
            });
        }
        Self { quiet, progress }
    }

    pub(super) fn clear_progress(&self) {
        self.progress.finish_and_clear();
    }

    /// Follows `NO_COLOR` and `CLICOLOR_FORCE`.
    pub(super) fn is_colored() -> bool {
        anstream::AutoStream::choice(&std::io::stdout()) != anstream::ColorChoice::Never
    }

    /// Prints a result, and says whether anyone is still reading: a closed pipe is no failure.
    pub(super) fn print(&self, text: &str) -> Result<bool> {
        self.clear_progress();
        let mut out = std::io::stdout().lock();
        match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(false),
            written => written.map(|()| true).context("cannot write to standard output"),
        }
    }

    fn say(&self, label: &str, text: &str) {
        // Text on a line of its own could pass for a CI command, so every line gets a margin.
        let text = printable(text).replace('\n', "\n  | ");
        self.progress.suspend(|| _ = writeln!(anstream::stderr(), "{label}{text}"));
    }

    pub(super) fn warn(&self, text: &str) {
        self.say("\x1b[1;33mwarning:\x1b[0m ", text);
    }

    /// The gate's verdict, which `--quiet` keeps.
    pub(super) fn fail(&self, text: &str) {
        self.say("\x1b[1;31mfailed:\x1b[0m ", text);
    }

    pub(super) fn error(&self, error: &anyhow::Error) {
        for (depth, cause) in error.chain().enumerate() {
            self.say(
                if depth == 0 { "\x1b[1;31merror:\x1b[0m " } else { "  cause: " },
                cause.to_string().trim_end(),
            );
        }
    }
}

impl Observer for Console {
    fn notice(&self, text: &str) {
        if !self.quiet {
            self.say("changelog: ", text);
        }
    }

    fn progress(&self, text: &str) {
        self.progress.set_message(printable(text).into_owned());
    }
}
