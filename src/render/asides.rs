//! The sentences that follow a change: what goes with it, and where else it is.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::Wording;
use super::naming::is_long;
use super::text::code;
use crate::change::{ApiPath, Category, Kind, Noun, Payload};
use crate::generators::twins::is_async;
use crate::release::Entry;
use crate::text::number;

/// An opening, and the names that follow it.
pub(super) struct Aside {
    pub opening: String,
    pub names: Vec<String>,
    /// A reader may look for any of the names, so none is left out.
    must_be_whole: bool,
}

impl Wording {
    pub(super) fn asides(self, entries: &[&Entry]) -> Vec<String> {
        let inline = self.all_asides(entries).into_iter().filter(|aside| !self.is_spilled(aside));
        let sentence = |aside: Aside| {
            let this =
                Self { full: self.full || aside.must_be_whole && !is_long(&aside.names), ..self };
            format!("{} {}", aside.opening, this.list(aside.names.into_iter()))
        };
        inline.map(sentence).collect()
    }

    /// Those that go on the lines below the sentence.
    pub(super) fn spilled_asides(self, entries: &[&Entry]) -> Vec<Aside> {
        self.all_asides(entries).into_iter().filter(|aside| self.is_spilled(aside)).collect()
    }

    fn is_spilled(self, aside: &Aside) -> bool {
        self.spills && aside.must_be_whole && is_long(&aside.names)
    }

    fn all_asides(self, entries: &[&Entry]) -> Vec<Aside> {
        let mut asides = match entries {
            [only] => self.contents(only),
            _ => Vec::new(),
        };
        asides.extend(lost_attributes(entries));
        asides.extend(self.other_classes(entries));
        asides.extend(self.other_sites(entries));
        asides.retain(|aside| !aside.names.is_empty());
        asides
    }

    /// What a module or a base class brings or takes with it.
    fn contents(self, entry: &Entry) -> Vec<Aside> {
        let opening = match entry.kind {
            Kind::ModuleAdded => "It has",
            Kind::ModuleRemoved => "It had",
            Kind::BaseAdded => "That brings",
            Kind::BaseRemoved => "Gone with it:",
            Kind::ModelsRebased => return changed_methods(entry),
            _ => return Vec::new(),
        };
        // The twin of a resource is only its copy.
        let twins = entry
            .consequences
            .iter()
            .filter(|_| !self.layout.is_sdk)
            .flat_map(|inner| &inner.twins);
        let is_headline = |inner: &&Entry| {
            !matches!(inner.noun, Noun::Module | Noun::InputType | Noun::OutputType | Noun::Enum)
        };
        let mut inner: Vec<&Entry> =
            entry.consequences.iter().chain(twins).filter(is_headline).collect();
        // Those of a dated subpackage repeat the package's own.
        let is_own = |inner: &&Entry| inner.module == entry.path.as_str();
        if inner.iter().any(|inner| inner.noun == Noun::Resource && is_own(inner))
            && entry.is_breaking()
        {
            inner.retain(|inner| inner.noun == Noun::Resource && is_own(inner));
        }
        inner.sort_by_key(|inner| (inner.kind, &inner.path));
        let (moved, others): (Vec<&Entry>, Vec<&Entry>) =
            inner.into_iter().partition(|inner| inner.kind == Kind::ResourceMoved);
        let name = |inner: &&Entry| match &inner.payload {
            Payload::Moved { to } => {
                format!("{} (now in {})", code(inner.name()), self.name(to.as_str()))
            }
            _ => code(inner.name()),
        };
        let mut asides = self.destinations(&moved);
        asides.push(Aside {
            opening: if moved.is_empty() { opening } else { "Gone with it:" }.to_owned(),
            names: Vec::from_iter(others.iter().map(name).collect::<IndexSet<_>>()),
            must_be_whole: entry.is_breaking()
                && others.iter().all(|inner| inner.noun == Noun::Resource),
        });
        asides
    }

    /// Where the resources of a module went.
    fn destinations(self, moved: &[&Entry]) -> Vec<Aside> {
        let mut by_module: BTreeMap<&str, Vec<String>> = BTreeMap::new();
        for resource in moved {
            let Payload::Moved { to } = &resource.payload else { continue };
            let new_name =
                (to.name() != resource.name()).then(|| format!(" (now {})", code(to.name())));
            by_module
                .entry(to.parent_text())
                .or_default()
                .push(code(resource.name()) + &new_name.unwrap_or_default());
        }
        let each = by_module.into_iter().map(|(module, names)| Aside {
            opening: format!(
                "Moved to {}, where existing stacks follow by alias:",
                self.name(module)
            ),
            names,
            must_be_whole: true,
        });
        each.collect()
    }

    /// The other classes that a break is in. Where a public base speaks for them, a few will do.
    fn other_classes(self, entries: &[&Entry]) -> Option<Aside> {
        let first = entries[0];
        let inherited = first.inheritance.as_ref().filter(|_| first.is_breaking())?;
        let twins = entries.iter().flat_map(|entry| &entry.twins);
        let mut classes: BTreeSet<&ApiPath> = twins.clone().filter_map(class_of).collect();
        // Many facts share one list of siblings.
        let all = twins.chain(entries.iter().copied());
        let lists = all.filter_map(|entry| entry.inheritance.as_ref()?.siblings.as_deref());
        let lists: FxHashMap<_, _> = lists.map(|list| (list.as_ptr(), list)).collect();
        classes.extend(lists.into_values().flatten());
        for named in entries.iter().copied().filter_map(class_of) {
            classes.remove(named);
        }
        // "Sync and async" tells of those.
        if first.has_async_twin() {
            classes.retain(|class| !is_async(class.as_str()));
        }
        let names = classes.iter().map(|class| {
            let is_neighbour = class.parent_text() == inherited.class.parent_text();
            if is_neighbour { code(class.name()) } else { self.name(class.as_str()) }
        });
        Some(Aside {
            opening: "Also in".to_owned(),
            names: names.collect(),
            must_be_whole: inherited.distance > 0,
        })
    }

    /// The other blocks of the same resource, and the other resources, that share a field's type.
    fn other_sites(self, entries: &[&Entry]) -> Vec<Aside> {
        let first = entries[0];
        let sites = || {
            entries.iter().filter(|entry| entry.category.is_news()).flat_map(|entry| &entry.sites)
        };
        let named: IndexSet<&str> = entries.iter().map(|entry| entry.owner_text()).collect();
        let blocks = sites().filter(|site| named.len() == 1 && named.contains(site.owner.as_str()));
        let blocks = blocks.filter_map(|site| {
            site.path.parent_text().strip_prefix(site.owner.as_str())?.strip_prefix('.')
        });
        let mut blocks = Vec::from_iter(blocks.map(code).collect::<IndexSet<_>>());
        if is_long(&blocks) && !self.full {
            blocks = vec![format!("{} more blocks", number(blocks.len()))];
        }
        let owners = sites().map(|site| site.owner.as_str()).filter(|owner| !named.contains(owner));
        let owners = owners.collect::<IndexSet<_>>().into_iter().map(|owner| self.name(owner));
        vec![
            Aside { opening: "Also under".to_owned(), names: blocks, must_be_whole: false },
            Aside {
                opening: "Also in".to_owned(),
                names: owners.collect(),
                must_be_whole: first.is_breaking(),
            },
        ]
    }
}

/// What every model lost and gained with its base class.
fn changed_methods(entry: &Entry) -> Vec<Aside> {
    let aside = |opening: &str, is_wanted: fn(&Entry) -> bool| {
        let members = entry.consequences.iter().filter(|inner| is_wanted(inner)).map(|inner| {
            match inner.noun {
                Noun::Parameter => format!("{}({})", inner.path.parent().name(), inner.name()),
                _ => inner.name().to_owned(),
            }
        });
        let names =
            members.collect::<BTreeSet<_>>().into_iter().filter(|name| !name.starts_with('_'));
        Aside {
            opening: opening.to_owned(),
            names: names.map(|name| code(&name)).collect(),
            must_be_whole: true,
        }
    };
    vec![
        aside("They lost", |inner| inner.is_breaking() || inner.kind == Kind::RemovalUnconfirmed),
        aside("They gained", |inner| inner.category == Category::Added),
    ]
}

fn class_of(entry: &Entry) -> Option<&ApiPath> {
    Some(&entry.inheritance.as_ref()?.class)
}

/// The attributes that went with a constructor's parameters of the same names.
fn lost_attributes(entries: &[&Entry]) -> Option<Aside> {
    let parameters = entries.iter().filter(|entry| entry.kind == Kind::ParameterRemoved);
    let attributes = parameters
        .flat_map(|entry| &entry.consequences)
        .filter(|entry| entry.kind == Kind::AttributeRemoved);
    let names =
        Vec::from_iter(attributes.map(|attribute| code(attribute.name())).collect::<IndexSet<_>>());
    let opening = if names.len() == 1 { "So was the attribute" } else { "So were the attributes" };
    (!names.is_empty()).then(|| Aside { opening: opening.to_owned(), names, must_be_whole: true })
}
