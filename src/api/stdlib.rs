//! What is known of the built-in and standard classes. `scripts/stdlib_classes.py` writes the table.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

#[derive(Clone, Copy, PartialEq)]
pub struct KnownClass {
    pub name: &'static str,
    ancestors: &'static str,
    members: &'static str,
}

static CLASSES: LazyLock<FxHashMap<&str, KnownClass>> = LazyLock::new(|| {
    let mut classes = FxHashMap::default();
    for line in include_str!("../../config/stdlib-classes.txt").lines() {
        let mut columns = line.split('|');
        if let (Some(name), Some(ancestors), Some(members)) =
            (columns.next(), columns.next(), columns.next())
        {
            classes.insert(name, KnownClass { name, ancestors, members });
        } else if let Some((spelling, name)) = line.split_once('=') {
            classes.insert(spelling, classes[name]);
        }
    }
    classes
});

/// The class that a full name stands for, under any of its spellings.
pub(super) fn find(name: &str) -> Option<KnownClass> {
    let get = |name: &str| CLASSES.get(name).copied();
    let Some(special) = typing_name(name) else {
        return get(name.strip_prefix("builtins.").unwrap_or(name));
    };
    match special {
        "List" | "Dict" | "Set" | "FrozenSet" | "Tuple" | "Type" => get(&special.to_lowercase()),
        "Deque" | "DefaultDict" => get(&format!("collections.{}", special.to_lowercase())),
        "Text" | "LiteralString" => get("str"),
        "AbstractSet" => get("collections.abc.Set"),
        "ContextManager" | "AsyncContextManager" => get(&format!("contextlib.Abstract{special}")),
        _ => ["collections.abc", "collections", "typing", "re"]
            .iter()
            .find_map(|home| get(&format!("{home}.{special}"))),
    }
}

/// `Optional` of `typing.Optional` or `typing_extensions.Optional`.
pub(super) fn typing_name(name: &str) -> Option<&str> {
    name.strip_prefix("typing.").or_else(|| name.strip_prefix("typing_extensions."))
}

impl KnownClass {
    /// Itself, then its ancestors.
    pub fn lineage(self) -> impl Iterator<Item = Self> {
        std::iter::once(self).chain(self.ancestors.split(' ').filter_map(find))
    }

    pub fn has(self, member: &str) -> bool {
        let is_listed = |class: Self| {
            class.members.contains(member) && class.members.split(' ').any(|name| name == member)
        };
        self.lineage().any(is_listed)
    }

    pub fn is_a(self, name: &str) -> bool {
        self.name == name || self.ancestors.split(' ').any(|ancestor| ancestor == name)
    }

    /// A class with the right methods is one of these, whatever its bases.
    pub fn is_structural(self) -> bool {
        let is_nominal =
            ["Sequence", "Mapping", "Set"].iter().any(|kind| self.name.ends_with(kind));
        self.name.starts_with("collections.abc.") && !is_nominal
            || self.name.starts_with("contextlib.Abstract")
            || self.name == "os.PathLike"
    }

    /// Being listed as a base changes nothing that a caller can rely on.
    pub fn is_marker(self) -> bool {
        matches!(self.name, "object" | "typing.Generic" | "typing.Protocol" | "abc.ABC")
    }
}
