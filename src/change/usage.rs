//! A place in a client's code that meets a change.

use std::sync::Arc;

use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
pub struct Use {
    pub client: Arc<str>,
    pub file: Arc<str>,
    pub line: u32,
    pub status: Status,
}

/// The gravest first. Only a certain use can fail the gate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Certain,
    /// Only a type checker reads the code.
    Typing,
    /// The receiver, or what the code does with it, is not known.
    Possible,
    /// The client expects that it may fail.
    Guarded,
}
