//! Writing to any changelog keeps all of its bytes, and writing again changes nothing.
#![no_main]

use api_changelog::document::{Entry, update};
use api_changelog::version::Version;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let entries = [Entry {
        version: Version::parse("1.1"),
        date: None,
        notes: "- New.".into(),
        releases_unreleased: false,
    }];
    if let Ok(once) = update(text, &entries) {
        assert_eq!(update(&once, &entries).unwrap(), once);
        let mut kept = once.bytes();
        assert!(
            text.contains("api-changelog:") || text.bytes().all(|byte| kept.any(|own| own == byte))
        );
    }
});
