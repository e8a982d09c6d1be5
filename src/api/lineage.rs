//! A class's method resolution order, by Python's own C3 linearisation.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Ancestor, DefinedClass, Identity};

/// Ancestors past this many are unknown.
const MAX_ANCESTORS: usize = 200;

/// The class itself, then its ancestors. A class from elsewhere stands for its own ancestors too.
pub(super) fn of(class: DefinedClass<'_>) -> Arc<[Ancestor<'_>]> {
    remembered(class, || by_only_base(class).unwrap_or_else(|| linearized(class)))
}

fn remembered<'a>(
    class: DefinedClass<'a>,
    work: impl FnOnce() -> Arc<[Ancestor<'a>]>,
) -> Arc<[Ancestor<'a>]> {
    class.definition.scope.lineages.get(class.address(), work)
}

/// A class with one base has the order of that base, which all its siblings share.
fn by_only_base(class: DefinedClass<'_>) -> Option<Arc<[Ancestor<'_>]>> {
    let itself = Ancestor::Defined(class);
    let inherited = match class.bases().next().filter(|_| class.class.bases.len() == 1)? {
        Ancestor::Defined(base) => remembered(base, || linearized(base)),
        foreign => return Some(Arc::new([itself, foreign])),
    };
    let is_in_cycle = inherited.iter().any(|ancestor| ancestor.identity() == itself.identity());
    (!is_in_cycle && inherited.len() < MAX_ANCESTORS)
        .then(|| std::iter::once(itself).chain(inherited.iter().cloned()).collect())
}

fn linearized(class: DefinedClass<'_>) -> Arc<[Ancestor<'_>]> {
    let mut linearizer = Linearizer::default();
    let order = linearizer.order_of(Ancestor::Defined(class));
    order.into_iter().map(|index| linearizer.ancestors[index].clone()).collect()
}

/// Orders are lists of indexes into `ancestors`.
#[derive(Default)]
struct Linearizer<'a> {
    ancestors: Vec<Ancestor<'a>>,
    orders: FxHashMap<Identity<'a>, Vec<usize>>,
}

impl<'a> Linearizer<'a> {
    fn order_of(&mut self, ancestor: Ancestor<'a>) -> Vec<usize> {
        let identity = ancestor.identity();
        if let Some(known) = self.orders.get(&identity) {
            return known.clone();
        }
        let mut order = vec![self.ancestors.len()];
        // A cycle of bases ends where it meets this unfinished order.
        self.orders.insert(identity.clone(), Vec::new());
        match ancestor {
            Ancestor::Defined(class) if self.ancestors.len() < MAX_ANCESTORS => {
                self.ancestors.push(ancestor);
                order.extend(merge(class.bases().map(|base| self.order_of(base)).collect()));
            }
            Ancestor::Defined(class) => {
                class.definition.scope.note_limit();
                self.ancestors.push(Ancestor::Unknown(ancestor.name().into()));
            }
            foreign => self.ancestors.push(foreign),
        }
        self.orders.insert(identity, order.clone());
        order
    }
}

/// Takes again and again the first head that is in no list's tail.
fn merge(mut lists: Vec<Vec<usize>>) -> Vec<usize> {
    if lists.len() == 1 {
        return lists.remove(0);
    }
    lists.push(lists.iter().filter_map(|list| list.first().copied()).collect());
    let mut merged = Vec::new();
    loop {
        lists.retain(|list| !list.is_empty());
        let Some(first) = lists.first() else { return merged };
        let is_free = |head: &usize| !lists.iter().any(|list| list[1..].contains(head));
        // Python refuses a class without such a head, but we may just see its bases wrongly.
        let next = lists.iter().map(|list| list[0]).find(is_free).unwrap_or(first[0]);
        merged.push(next);
        for list in &mut lists {
            list.retain(|index| *index != next);
        }
    }
}
