//! A file that is cut into definitions binds the same names as one that is parsed whole.
#![no_main]

use api_changelog::python::{Bindings, Item, Module, Source, cut, read};

fn describe(bindings: &Bindings, source: Source) -> Vec<String> {
    let each = bindings.iter().map(|(name, binding)| match binding.parse(source) {
        Some(Item::Class(class)) => format!("{name} {:?}", describe(&class.members, source)),
        item => format!("{name} {item:?}"),
    });
    each.collect()
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(text) = api_changelog::python::decode(bytes) else { return };
    let source = Source { text: &text, package: "pkg", max_nesting: 200, python_floor: 9 };
    let names = |module: Module| describe(&module.bindings, source);
    let in_pieces = read(source, cut(&text).as_deref(), None);
    if let Ok(whole) = read(source, None, None) {
        assert_eq!(names(in_pieces.unwrap()), names(whole));
    }
});
