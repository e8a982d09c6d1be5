//! Writing to any changelog keeps all of its bytes, and writing again changes nothing.
#![no_main]

use api_changelog::document::{Markup, ReleaseNotes, Standing, update};
use api_changelog::version::Version;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let entries = [ReleaseNotes {
        version: Version::parse("1.1"),
        date: None,
        notes: "- New.".into(),
        since: None,
        standing: Standing::Current,
    }];
    if let Ok(once) = update(text, Markup::Markdown, &entries, false).map(|update| update.text) {
        assert_eq!(update(&once, Markup::Markdown, &entries, false).unwrap().text, once);
        let mut kept = once.bytes();
        assert!(
            text.contains("api-changelog:") || text.bytes().all(|byte| kept.any(|own| own == byte))
        );
    }
});
