//! One sentence for many changes that follow a pattern.

use super::Wording;
use crate::change::{Kind, Payload};
use crate::release::{Entry, Sweep};
use crate::text::{counted, number};

/// Nobody looks through more dated modules than this for their own.
const MOST_NAMED_MODULES: usize = 150;

impl Wording {
    /// Whether a sentence tells the pattern of these entries, so that their names are not needed.
    pub(super) fn tells_pattern(entries: &[&Entry]) -> bool {
        match entries[0].sweep {
            Some(Sweep::Renames) => entries.len() > 1,
            Some(Sweep::VersionedModules) => entries.len() > MOST_NAMED_MODULES,
            _ => false,
        }
    }

    pub(super) fn sweep(self, entries: &[&Entry]) -> Option<String> {
        let (first, count) = (entries[0], entries.len());
        let example = self.name(first.path.as_str());
        Some(match (first.sweep.filter(|_| count > 1)?, &first.payload) {
            (Sweep::Renames, Payload::Renamed { to, .. }) => format!(
                "{} were renamed by one pattern: {example} is now {}.",
                counted(count, first.noun.word()),
                self.name(to)
            ),
            (Sweep::VersionedModules, _) if Self::tells_pattern(entries) => {
                let verb = if first.is_breaking() { "removed" } else { "added" };
                let modules = counted(count, "module");
                format!(
                    "{modules} that are named for a version of the API, such as {example}, were {verb}.{}",
                    moves(entries)
                )
            }
            (Sweep::Aliases, _) => {
                let this = Self { full: self.full || self.names_all(first), ..self };
                let phrase = match first.kind {
                    Kind::AliasRemoved => {
                        "lost aliases, so stacks that still have those types replace them"
                    }
                    _ => "gained aliases",
                };
                format!("{} {phrase}.", this.subject(entries).0)
            }
            _ => return None,
        })
    }
}

fn moves(modules: &[&Entry]) -> String {
    let count = |kind| {
        modules
            .iter()
            .flat_map(|module| &module.consequences)
            .filter(|inner| inner.kind == kind)
            .count()
    };
    let (moved, removed) = (count(Kind::ResourceMoved), count(Kind::ResourceRemoved));
    if moved == 0 {
        return String::new();
    }
    format!(
        " Of their {}, {} live on by alias in a module that remains.",
        counted(moved + removed, "resource"),
        number(moved)
    )
}
