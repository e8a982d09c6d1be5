//! Finds the version of the service's API that a generated client speaks.

use std::collections::BTreeSet;

use super::Generator;
use crate::api::{Library, Pair, Side};
use crate::change::{ApiPath, Fact, Kind, Noun, Payload, Place};
use crate::text;

/// Where each generator writes it: the end of a file's path, and a pattern.
const PLACES: [(Generator, &str, &str); 5] = [
    (Generator::Stripe, "/_api_version.py", r#"CURRENT = "([^"]+)""#),
    (Generator::Azure, "/_configuration.py", r#"pop\("api_version", "([^"]+)"\)"#),
    (Generator::Azure, "operations.py", r#"pop\("api-version", "([^"]+)"\)"#),
    (
        Generator::OpenApi,
        "/api_client.py",
        r"The version of the OpenAPI document: ([0-9A-Za-z._+-]+)",
    ),
    (Generator::Stainless, "/_client.py", r#""[A-Za-z-]+-[Vv]ersion": "([^"]+)""#),
];

pub(super) fn compare(library: &Library) -> Option<Fact> {
    PLACES.iter().find_map(|(generator, ending, pattern)| {
        let files = library.versions.files.iter().enumerate();
        let files = files.filter(|(index, pair)| {
            !pair.same
                && pair.path.ends_with(ending)
                && Generator::of_file(library, *index) == *generator
        });
        let files: Vec<usize> = files.map(|(index, _)| index).collect();
        let place = library.versions.files[*files.first()?].files.present().last()?.location();
        let pattern = text::pattern(pattern);
        let versions = Pair { old: Side::Old, new: Side::New }.map(|side| {
            let texts = files.iter().filter_map(|file| library.store.text(*file, side));
            let found =
                texts.flat_map(|text| pattern.captures_iter(text)).filter_map(|found| found.get(1));
            found.map(|version| version.as_str()).collect::<BTreeSet<_>>()
        });
        // A client of several services has several, and the newest that changed speaks for them.
        let Pair { old, new } =
            versions.as_ref().zip(versions.as_ref().swapped()).try_map(|(own, other)| {
                own.difference(other).last().map(|version| (*version).to_owned())
            })?;
        let package = ApiPath::label(library.versions.snapshots.new.package());
        let fact = Fact::new(Kind::ApiVersionChanged, Noun::Package, package);
        Some(Fact {
            place: Some(Place::in_file(place.to_owned(), 1)),
            ..fact.with(Payload::Revalued { old, new })
        })
    })
}
