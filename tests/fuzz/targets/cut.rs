//! A file that is cut into definitions binds the same names as one that is parsed whole.
#![no_main]

use api_changelog::python::{Module, Source, cut, read};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(text) = api_changelog::python::decode(bytes) else { return };
    let source = Source { text: &text, package: "pkg", max_nesting: 200 };
    let names = |module: Module| {
        let each =
            module.bindings.iter().map(|(name, binding)| (name.clone(), binding.form, binding.parse(source).is_some()));
        each.collect::<Vec<_>>()
    };
    let in_pieces = read(source, cut(&text).as_deref(), |_| true);
    if let Ok(whole) = read(source, None, |_| false) {
        assert_eq!(names(in_pieces.unwrap()), names(whole));
    }
});
