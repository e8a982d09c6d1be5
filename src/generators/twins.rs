//! The copies of one class that API clients offer: async ones, and Stainless's response wrappers.

use std::borrow::Cow;

const ASYNC_PACKAGES: &[&str] =
    &["aio", "asyncio", "asynchronous", "async_", "synchronous", "sync"];
const MARKS: &[&str] = &[
    "Async",
    "Sync",
    "_async",
    "async_",
    "WithRawResponse",
    "WithStreamingResponse",
    "WithStreamedResponse",
];

/// What a path or a type would be called in the plain copy. Twins are guessed by it.
pub(crate) fn plain_name(text: &str) -> Cow<'_, str> {
    if !["ync", "aio", "With"].iter().any(|hint| text.contains(hint)) {
        return text.into();
    }
    let kept: Vec<_> = text.split('.').filter(|part| !ASYNC_PACKAGES.contains(part)).collect();
    let without =
        |text: String, mark: &&str| if text.contains(mark) { text.replace(mark, "") } else { text };
    MARKS.iter().fold(kept.join("."), without).into()
}

pub(crate) fn is_async(path: &str) -> bool {
    ["Async", "async", ".aio."].iter().any(|mark| path.contains(mark))
}

pub(crate) fn is_marked_sync(path: &str) -> bool {
    path.contains("Sync")
}

/// The path that a copy was made from. `SyncPage` is a twin of `AsyncPage`, but `SyncError` is none of `Error`.
pub(crate) fn original_of(path: &str) -> Option<Cow<'_, str>> {
    (!is_marked_sync(path)).then(|| plain_name(path))
}
