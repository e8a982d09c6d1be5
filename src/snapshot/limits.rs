//! The sizes past which input is refused.

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Limits {
    /// The most bytes in one Python or metadata file.
    pub file_bytes: u64,
    /// The most bytes of Python in one input.
    pub total_bytes: u64,
    /// The most files in one input.
    pub entries: usize,
    /// The deepest expression, in brackets and chained operators.
    #[schemars(range(max = Limits::MAX_NESTING))]
    pub nesting: usize,
}

impl Limits {
    pub const MAX_NESTING: usize = 100_000;

    /// Trees are walked and dropped by recursion, so a thread's stack grows with the nesting limit.
    pub fn stack_size(&self) -> usize {
        (24 << 20) + self.nesting * if cfg!(debug_assertions) { 8192 } else { 1024 }
    }

    pub(super) fn check_file(&self, bytes: u64) -> Result<()> {
        within(bytes, self.file_bytes, "bytes", "file_bytes")
    }

    pub fn check_total(&self, bytes: u64) -> Result<()> {
        within(bytes, self.total_bytes, "bytes in all", "total_bytes")
    }

    pub(super) fn check_entries(&self, entries: usize) -> Result<()> {
        within(entries as u64, self.entries as u64, "files", "entries")
    }
}

fn within(amount: u64, limit: u64, unit: &str, setting: &str) -> Result<()> {
    ensure!(
        amount <= limit,
        "it has more than {limit} {unit}; raise `limits.{setting}` in changelog.yaml to read it"
    );
    Ok(())
}
