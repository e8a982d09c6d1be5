//! How a program uses an SDK, which `--used-by` must know to read one.

/// `output.apply(lambda value: ...)` hands on the value of the output.
pub(crate) const TRANSFORM: &str = "apply";
/// `Resource.get(...)` looks an existing resource up, and declares nothing.
pub(crate) const LOOKUP: &str = "get";
/// The keyword that takes all of a resource's fields in one object.
pub(crate) const ALL_FIELDS: &str = "args";

/// How many arguments come before the fields: a resource takes its name by position.
pub(crate) fn leading_arguments(callee: &str) -> usize {
    usize::from(callee.starts_with(char::is_uppercase))
}

/// Whether a type, as the facts about a schema spell it, is a list.
pub(crate) fn is_list(spelled: &str) -> bool {
    spelled.starts_with("list[")
}

/// Only an input that lost or gained the taking of outputs is spelled with `Input`.
pub(crate) fn takes_outputs(spelled: &str) -> bool {
    spelled.starts_with("Input[")
}
