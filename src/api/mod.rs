//! The API of both versions: exports, inheritance and types, resolved across files on demand.

mod class;
mod exports;
mod fields;
mod lazy;
mod library;
mod resolve;
mod stdlib;
mod subtype;
mod types;
mod versions;

pub use class::{Ancestor, ClassView, Member, OwnClass};
pub use exports::Presence;
pub use fields::{Flavor, GeneratedField};
pub use library::{Api, Layer, Library, Scope, Strategy};
pub use resolve::{Definition, Identity, Target};
pub use subtype::{Fit, is_same_class};
pub use types::Type;
pub use versions::{FilePair, ModuleEntry, Side, Versions};

/// How often `text` holds `word` with no letter, digit or underscore on either side.
pub fn count_word(text: &str, word: &str) -> usize {
    let is_word = |byte: Option<&u8>| byte.is_some_and(|byte| byte.is_ascii_alphanumeric() || *byte == b'_');
    let bytes = text.as_bytes();
    let whole = |at: &usize| !is_word(bytes[..*at].last()) && !is_word(bytes.get(at + word.len()));
    memchr::memmem::find_iter(bytes, word).filter(whole).count()
}

/// Whether `text` holds `name` as a string literal of its own.
pub fn is_quoted(text: &str, name: &str) -> bool {
    text.contains(&format!("\"{name}\"")) || text.contains(&format!("'{name}'"))
}
