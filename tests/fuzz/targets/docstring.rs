//! Any docstring can be split, shortened and written as one line.
#![no_main]

use api_changelog::diff::{Change, Kind};
use api_changelog::render::text::prose;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ =
        Change::new(Kind::FunctionAdded, "function", "f").described(Some(text)).advised(Some(text));
    assert!(!prose(text).contains(char::is_control));
});
