//! Compares two versions of a Python package by meaning and writes the release notes.
//!
//! Data flows one way, and so do imports: `python`, `snapshot`, `api`, `change`, `diff`,
//! `generators`, `uses`, `history`, `settings`, `release`, `render`, `document`, `plan`, `cli`.
//! `docs/architecture.md` tells why.

pub mod api;
mod boundary;
pub mod change;
mod cleanup;
pub mod cli;
pub mod diff;
pub mod document;
mod generators;
pub mod history;
mod memo;
mod parallel;
pub mod plan;
pub mod python;
mod redact;
pub mod release;
pub mod render;
pub mod settings;
pub mod snapshot;
pub mod text;
pub mod uses;
pub mod version;
