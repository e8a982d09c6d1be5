//! All that is known of the tools that generate packages. No other folder names one.

mod pulumi;
pub(crate) mod twins;

use anyhow::Result;

use crate::api::{Library, Versions};
use crate::diff::{self, Findings, Options};

/// What made the code of a package.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Generator {
    /// People, or a tool whose output the general rules read well.
    None,
    Pulumi,
}

impl Generator {
    /// The code is the image of a schema, and its users write paths without the package's name.
    pub(crate) fn makes_sdk(self) -> bool {
        self == Self::Pulumi
    }
}

/// Whether a file changes with every release and says nothing of it.
pub(crate) fn is_noise(path: &str) -> bool {
    pulumi::is_noise(path)
}

/// Compares two versions in the way that suits what made them.
pub(crate) fn compare(versions: &Versions, options: &Options) -> Result<(Findings, Generator)> {
    let library = Library::new(versions, options.strategy);
    let (python, generator) = if pulumi::recognises(&library) {
        (pulumi::compare(versions, options)?, Generator::Pulumi)
    } else {
        (diff::compare_library(&library, options)?, Generator::None)
    };
    library.free_in_background();
    let packaging = diff::rules::packaging::compare(versions, options, is_noise);
    Ok((python.merged(packaging), generator))
}
