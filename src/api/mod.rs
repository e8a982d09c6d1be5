//! The API of one version: exports, inheritance and types, resolved across files on demand.

mod behaviour;
mod callable;
mod class;
mod exports;
mod frameworks;
mod hints;
mod interface;
mod lazy;
mod library;
mod lineage;
mod member;
mod pair;
mod resolve;
mod slots;
mod stdlib;
mod store;
mod subtype;
mod types;
mod versions;

pub use behaviour::Fate;
pub use callable::Callable;
pub use class::{Ancestor, ClassView, DefinedClass, Member};
pub use exports::{Loss, Presence};
pub use frameworks::{Flavor, Generated};
pub use interface::Interface;
pub use library::{Api, Layer, Library, Scope};
pub use member::{MemberKind, is_public_member};
pub use pair::Pair;
pub use resolve::{Definition, Identity, Target};
pub use store::{Store, Strategy};
pub use subtype::Fit;
pub use types::{MAX_TYPE_DEPTH, Type};
pub use versions::{FilePair, ModuleEntry, Side, Versions, is_in_test_suite};

use crate::python::is_word;

/// Where `text` holds `word` with no letter, digit or underscore on either side.
pub fn find_word<'t>(text: &'t str, word: &'t str) -> impl Iterator<Item = usize> + 't {
    let is_whole = |at: &usize| {
        !text[..*at].ends_with(is_word) && !text[at + word.len()..].starts_with(is_word)
    };
    memchr::memmem::find_iter(text.as_bytes(), word).filter(is_whole)
}

pub fn count_word(text: &str, word: &str) -> usize {
    find_word(text, word).count()
}

/// Whether `text` holds `name` as a string literal of its own.
pub fn is_quoted(text: &str, name: &str) -> bool {
    let is_between = |at: usize, quote| {
        text[..at].ends_with(quote) && text[at + name.len()..].starts_with(quote)
    };
    let mut places = memchr::memmem::find_iter(text.as_bytes(), name);
    places.any(|at| is_between(at, '"') || is_between(at, '\''))
}

/// Whether the commonest of Python's own classes have a member of this name.
pub fn is_standard_member(name: &str) -> bool {
    ["str", "bytes", "list", "dict", "set", "int"]
        .into_iter()
        .filter_map(stdlib::find)
        .any(|class| class.has(name))
}
