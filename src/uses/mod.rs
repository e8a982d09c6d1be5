//! Finds the changes that a client's code meets, and where. The client is read, and never run.

mod binding;
mod calls;
mod client;
mod conditions;
mod guards;
mod ledger;
mod literals;
mod members;
mod names;
mod own;
mod probes;
mod reader;
mod record;
mod schema;
mod subclasses;
mod value;

use anyhow::Result;

pub use client::{Client, Sources};

use crate::api::{Layer, Library};
use crate::change::Fact;
use crate::diff::{Comparison, Options};
use ledger::Ledger;
use reader::Reader;

/// What could not be learnt of the clients.
#[derive(Default)]
pub struct Doubts {
    /// The files that name the package and cannot be parsed, each with the reason.
    pub unparsed: Vec<String>,
    /// The clients that never import the package.
    pub without_import: Vec<String>,
}

/// How far the facts of a comparison can be taken as complete.
#[derive(Clone, Copy, PartialEq)]
pub enum Coverage {
    /// They tell of public names. Others are compared as the client needs them.
    PublicNames,
    /// A generator has worded them, and knows better than the general rules.
    Generated,
    /// They go by the paths of a schema, which is all that a client needs to be read by.
    Schema,
}

/// Gives each fact its uses, and adds facts for the private names that a client relies on.
pub fn mark<'a>(
    library: &'a Library<'a>,
    options: &'a Options,
    coverage: Coverage,
    clients: &[Sources],
    facts: &mut Vec<Fact>,
) -> Result<Doubts> {
    let comparison = Comparison::new(library, Layer::Runtime, &[], options);
    let mut ledger = Ledger::new(&comparison, coverage, std::mem::take(facts));
    let mut doubts = Doubts::default();
    for client in clients {
        let imports_package = Reader::new(client, &mut ledger).read_all();
        doubts.without_import.extend((!imports_package).then(|| client.label.to_string()));
        doubts.unparsed.extend(client.failures());
    }
    *facts = ledger.into_facts();
    library.store.finish()?;
    Ok(doubts)
}
