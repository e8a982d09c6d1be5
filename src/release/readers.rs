//! Narrows a release to the changes that some clients meet.

use super::{Entry, Release, order};
use crate::change::Fact;
use crate::uses::Client;

/// Whom the notes are for.
#[derive(serde::Serialize)]
pub struct Readers {
    pub clients: Vec<String>,
    /// How many entries of the whole release none of them meets.
    pub unmet: usize,
    /// How many subpackages none of them names. Their changes are not in `unmet`.
    pub skipped_packages: usize,
}

impl Release {
    /// Each fact that is met becomes an entry of its own, for a client has one class, and not its twins.
    pub(super) fn narrow_to(&mut self, clients: &[Client], skipped_packages: usize) {
        let (mut met, mut unmet) = (Vec::new(), 0);
        for entry in self.entries.drain(..) {
            let (before, is_news) = (met.len(), entry.category.is_news());
            collect_met(entry, &mut met);
            unmet += usize::from(is_news && met.len() == before);
        }
        met.sort_by(|left, right| order(left, right));
        self.entries = met;
        self.readers = Some(Readers {
            clients: clients.iter().map(|client| client.label.clone()).collect(),
            unmet,
            skipped_packages,
        });
    }
}

fn collect_met(entry: Entry, met: &mut Vec<Entry>) {
    let Entry { fact, twins, consequences, peers, .. } = entry;
    if !fact.uses.is_empty() {
        met.push(Entry::new(Fact {
            sites: Vec::new(),
            inheritance: None,
            is_incidental: false,
            ..*fact
        }));
    }
    twins.into_iter().chain(consequences).chain(peers).for_each(|inner| collect_met(inner, met));
}
