//! Any docstring can be split, shortened and written as one line.
#![no_main]

use api_changelog::change::{advice, summary};
use api_changelog::render::text::prose;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = (summary::first(text), advice::of(text));
    assert!(!prose(text).contains(char::is_control));
});
