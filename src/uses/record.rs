//! Records that a term meets a fact.

use super::reader::Reader;
use super::value::At;
use crate::change::Status;

/// What Python raises where a use breaks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Error {
    ModuleNotFound,
    Import,
    Name,
    Attribute,
    Type,
    Value,
}

impl Error {
    pub(super) fn is_caught_as(self, class: &str) -> bool {
        match class {
            "Exception" | "BaseException" => true,
            "ImportError" => matches!(self, Self::Import | Self::ModuleNotFound),
            "ModuleNotFoundError" => self == Self::ModuleNotFound,
            "NameError" => self == Self::Name,
            "AttributeError" => self == Self::Attribute,
            "TypeError" => self == Self::Type,
            "ValueError" => self == Self::Value,
            _ => false,
        }
    }
}

/// A guard may name what has no value yet, so guards are weighed when all is read.
pub(super) struct Pending {
    pub fact: usize,
    pub at: At,
    pub line: u32,
    pub error: Error,
    pub status: Status,
}

impl Reader<'_, '_, '_> {
    /// Without a status, the term does not meet the fact.
    pub(super) fn meet(&mut self, fact: usize, at: At, error: Error, status: Option<Status>) {
        self.meet_on_line(fact, at, None, error, status);
    }

    pub(super) fn meet_on_line(
        &mut self,
        fact: usize,
        at: At,
        line: Option<u32>,
        error: Error,
        status: Option<Status>,
    ) {
        let line = line.unwrap_or(self.term(at).line);
        self.pending.extend(status.map(|status| Pending { fact, at, line, error, status }));
    }
}
