//! The verdicts, in a file for each subject. A rule is a function that returns its findings.

pub mod annotation;
mod attribute;
mod bases;
mod body;
mod class;
mod constructor;
pub mod definition;
pub mod deprecation;
pub mod docs;
pub mod field;
mod function;
mod highlight;
pub mod imports;
pub mod member;
pub(super) mod module;
pub(super) mod names;
mod overloads;
pub mod packaging;
mod parameters;
mod shims;
mod signature;
mod value;
mod version_notes;
