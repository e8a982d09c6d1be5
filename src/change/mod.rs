//! The vocabulary that rules, settings and notes share: kinds of change, paths and facts.

pub mod advice;
mod fact;
mod kind;
mod link;
mod noun;
mod path;
mod payload;
pub mod summary;
mod usage;

pub use fact::{Fact, FactId, Inheritance, Place, Site};
pub use kind::{Breaks, Category, KINDS, Kind, Row, Trait};
pub use link::{Link, leaders, link_by};
pub use noun::{Noun, Thing};
pub use path::ApiPath;
pub use payload::{
    Container, FieldSummary, Highlight, Payload, Reason, Retyping, Shown, WayToPass,
};
pub use usage::{Status, Use};
