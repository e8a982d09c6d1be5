//! One test binary, with a module for each topic. Tests that need a package index or a browser are
//! ignored by default; `.ci/run` runs them.

mod archives;
mod backends;
mod baselines;
mod boundary;
mod checkouts;
mod command_line;
mod commits;
mod docs;
mod escaping;
mod fixtures;
mod gate;
mod git;
mod history;
mod limits;
mod major;
mod oracles;
mod page;
mod pip;
mod placement;
mod properties;
mod published;
mod pulumi;
mod ranking;
mod rules;
mod settings;
mod support;
mod used_by;
mod versioning;
mod write;
