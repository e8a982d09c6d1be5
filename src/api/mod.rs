//! The API of one version: exports, inheritance and types, resolved across files on demand.

mod annotations;
mod behaviour;
mod callable;
mod class;
mod exports;
mod frameworks;
mod interface;
mod lazy;
mod library;
mod lineage;
mod member;
mod pair;
mod presence;
mod resolve;
mod slots;
mod stdlib;
mod store;
mod subtype;
mod types;
mod versions;

pub use annotations::MAX_TYPE_DEPTH;
pub use behaviour::Fate;
pub use callable::Callable;
pub use class::{Ancestor, ClassView, DefinedClass, METHOD_MAKERS, Member, borrowed_name};
pub use frameworks::{Flavor, Generated};
pub use interface::Interface;
pub use library::{Api, Layer, Library, Scope};
pub use member::{MemberKind, is_public_member};
pub use pair::Pair;
pub use presence::{Loss, Presence};
pub use resolve::{Definition, Identity, Target};
pub use store::{Store, Strategy};
pub use subtype::Fit;
pub use types::Type;
pub use versions::{FilePair, ModuleEntry, Side, Versions, is_in_test_suite};

/// Whether the commonest of Python's own classes have a member of this name.
pub fn is_standard_member(name: &str) -> bool {
    ["str", "bytes", "list", "dict", "set", "int"]
        .into_iter()
        .filter_map(stdlib::find)
        .any(|class| class.has(name))
}
