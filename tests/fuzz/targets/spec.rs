//! Any argument can be read as an input, and any tag as a version.
#![no_main]

use api_changelog::plan::Spec;
use api_changelog::version::{Bump, Version};

libfuzzer_sys::fuzz_target!(|text: &str| {
    assert!(Spec::parse(text).map_or(true, |specs| matches!(specs.len(), 1 | 2)));
    if let Some((_, version)) = Version::split_tag(text) {
        assert!(Version::parse(&version.bumped(Bump::Major)).is_some());
    }
});
