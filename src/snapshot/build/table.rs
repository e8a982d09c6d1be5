//! Looks things up in a TOML file, where anything may be missing or of another type.

use toml::Value;

#[derive(Clone, Copy)]
pub(super) struct Table<'t>(Option<&'t Value>);

impl<'t> Table<'t> {
    pub(super) fn of(value: Option<&'t Value>) -> Self {
        Self(value)
    }

    pub(super) fn at(self, dotted: &str) -> Self {
        Self(
            self.0.and_then(|value| dotted.split('.').try_fold(value, |value, key| value.get(key))),
        )
    }

    pub(super) fn or(self, other: Self) -> Self {
        Self(self.0.or(other.0))
    }

    pub(super) fn value(self) -> Option<&'t Value> {
        self.0
    }

    pub(super) fn exists(self) -> bool {
        self.0.is_some()
    }

    pub(super) fn text(self) -> Option<&'t str> {
        self.0?.as_str()
    }

    pub(super) fn is_true(self) -> bool {
        self.0.and_then(Value::as_bool) == Some(true)
    }

    /// The items of an array; any other value is one item.
    pub(super) fn items(self) -> impl Iterator<Item = Self> {
        let items =
            |value: &'t Value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        self.0.into_iter().flat_map(items).map(|item| Self(Some(item)))
    }

    pub(super) fn texts(self) -> Vec<&'t str> {
        self.items().filter_map(Self::text).collect()
    }

    pub(super) fn owned_texts(self) -> Vec<String> {
        self.texts().into_iter().map(str::to_owned).collect()
    }

    pub(super) fn entries(self) -> impl Iterator<Item = (&'t str, Self)> {
        let entries = self.0.and_then(Value::as_table).into_iter().flatten();
        entries.map(|(key, value)| (key.as_str(), Self(Some(value))))
    }

    /// The entries whose values are text.
    pub(super) fn pairs(self) -> impl Iterator<Item = (&'t str, &'t str)> {
        self.entries().filter_map(|(key, value)| Some((key, value.text()?)))
    }
}
