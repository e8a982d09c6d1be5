//! Reports a deprecation that is new or withdrawn.

use super::docs::same_words;
use crate::api::Pair;
use crate::change::Kind;
use crate::diff::{Findings, Subject};

/// `kind` names a new deprecation of this sort of subject.
pub fn compare(subject: &Subject, kind: Kind, messages: Pair<Option<&str>>) -> Findings {
    match messages.both() {
        [None, Some(message)] => subject.fact(kind).advised(Some(message)).into(),
        [Some(_), None] => subject.fact(Kind::DeprecationWithdrawn).into(),
        [Some(old), Some(new)] if !same_words(old, new) => {
            Findings::counting(Kind::ImplementationChanged, subject)
        }
        _ => Findings::default(),
    }
}
