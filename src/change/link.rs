//! How one fact relates to another, which may then speak for it in the notes.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::{Fact, FactId};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Link {
    /// It is a consequence of the other, as a name is of the module that brings it.
    Follows(FactId),
    /// It seems to be the same decision, made in a copy.
    TwinOf(FactId),
}

impl Link {
    pub fn target(self) -> FactId {
        let (Self::Follows(id) | Self::TwinOf(id)) = self;
        id
    }
}

/// Links each follower to the first leader with its key. A fact that has a link keeps it.
pub fn link_by<K: Hash + Eq>(
    facts: &mut [Fact],
    leader_key: impl Fn(&Fact) -> Option<K>,
    follower_key: impl Fn(&Fact) -> Option<K>,
    relation: fn(FactId) -> Link,
) {
    let leaders = leaders(facts, leader_key);
    for fact in facts.iter_mut().filter(|fact| !leaders.is_empty() && fact.link.is_none()) {
        let leader = follower_key(fact).and_then(|key| leaders.get(&key));
        fact.link = leader.copied().filter(|leader| *leader != fact.id).map(relation);
    }
}

/// The first fact without a link for each key.
pub fn leaders<K: Hash + Eq>(
    facts: &[Fact],
    key: impl Fn(&Fact) -> Option<K>,
) -> FxHashMap<K, FactId> {
    let unlinked = facts.iter().rev().filter(|fact| fact.link.is_none());
    unlinked.filter_map(|fact| Some((key(fact)?, fact.id))).collect()
}
