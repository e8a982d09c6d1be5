//! Applies the settings to facts: what is left out, what is filed elsewhere, and what is accepted.

use rustc_hash::FxHashMap;

use super::Gate;
use crate::change::{ApiPath, Breaks, Category, Fact, FactId, Noun, Payload};
use crate::diff::Options;
use crate::generators::twins;
use crate::settings::{Accepted, Settings};

/// What the settings keep from the gate.
#[derive(Default)]
pub struct Hidden {
    pub breaks: usize,
    pub others: usize,
    /// Changed files that were not compared.
    pub files: usize,
}

impl Hidden {
    pub(super) fn add(&mut self, more: &Self) {
        self.breaks += more.breaks;
        self.others += more.others;
    }
}

pub(super) fn apply(facts: &mut Vec<Fact>, settings: &Settings, options: &Options) -> Hidden {
    // What follows from a change is not counted again.
    let unlinked = facts.iter().filter(|fact| fact.link.is_none());
    let mut was_breaking: FxHashMap<FactId, bool> =
        unlinked.map(|fact| (fact.id, fact.is_breaking())).collect();
    leave_out(facts, settings, options);
    for fact in facts.iter_mut() {
        if let Some(category) = settings.categories.get(&fact.kind) {
            fact.category = *category;
            fact.breaks = fact.is_breaking().then(|| fact.breaks.unwrap_or(Breaks::Runtime));
        }
        let rule = settings.check.accept.iter().find(|rule| accepts(rule, fact));
        fact.accepted = rule.map(|rule| rule.reason.clone());
    }
    while spread_acceptance(facts) {}

    for fact in &*facts {
        let still_gates = fact.is_breaking() && Gate::new(settings).counts(fact);
        if still_gates || was_breaking.get(&fact.id) == Some(&false) {
            was_breaking.remove(&fact.id);
        }
    }
    let breaks = was_breaking.values().filter(|is_breaking| **is_breaking).count();
    Hidden { breaks, others: was_breaking.len() - breaks, files: 0 }
}

fn leave_out(facts: &mut Vec<Fact>, settings: &Settings, options: &Options) {
    let is_excluded =
        |path: &ApiPath| !options.excluded.is_empty() && options.excluded.is_match(path.as_str());
    let is_unwanted = |fact: &mut Fact| {
        let is_empty = if fact.count().is_some() {
            fact.spellings.retain(|path| !is_excluded(path));
            fact.spellings.is_empty()
        } else {
            is_excluded(&fact.path)
        };
        is_empty
            || settings.ignore.contains(&fact.kind)
            || fact.noun == Noun::Commit && !settings.commits
    };
    let mut dropped: Vec<Fact> = facts.extract_if(.., is_unwanted).collect();
    // What follows from a fact goes with it, unless it is graver.
    while !dropped.is_empty() {
        let leaders: FxHashMap<FactId, Category> =
            dropped.iter().map(|fact| (fact.id, fact.category)).collect();
        let goes_too = |fact: &mut Fact| {
            let leader = fact.link.and_then(|link| leaders.get(&link.target()));
            leader.is_some_and(|category| fact.category >= *category)
        };
        dropped = facts.extract_if(.., goes_too).collect();
    }
}

fn accepts(rule: &Accepted, fact: &Fact) -> bool {
    // A commit's id does not survive a rebase, so its subject names it too.
    let subjects = match (&fact.payload, &fact.description) {
        (Payload::Commit { subject, .. }, Some(words)) => {
            let after_type = subject.split_once(": ").map_or(subject.as_str(), |(_, rest)| rest);
            let scope =
                subject.split_once(": ").and_then(|(label, _)| label.split(['(', ')']).nth(1));
            vec![
                words.clone(),
                subject.clone(),
                scope.map_or(after_type.to_owned(), |scope| format!("{scope}: {after_type}")),
            ]
        }
        _ => Vec::new(),
    };
    let mut names = fact
        .paths()
        .chain(&fact.old_path)
        .map(ApiPath::as_str)
        .chain(subjects.iter().map(String::as_str));
    fact.is_breaking()
        && rule.kind.is_none_or(|kind| kind == fact.kind)
        && names.any(|name| matches(&rule.path, name))
}

/// Only `*` is special, because paths are full of brackets.
fn matches(pattern: &str, path: &str) -> bool {
    let mut parts = pattern.split('*');
    let Some(rest) = path.strip_prefix(parts.next().unwrap_or_default()) else { return false };
    let Some(last) = parts.next_back() else { return rest.is_empty() };
    let rest = parts.try_fold(rest, |rest, part| Some(rest.split_once(part)?.1));
    rest.is_some_and(|rest| rest.ends_with(last))
}

/// Accepting a break accepts what follows from it, and the same break in its subclasses and its
/// twins. Says whether that reached any more facts.
fn spread_acceptance(facts: &mut [Fact]) -> bool {
    let (mut by_id, mut by_path, mut by_root) =
        (FxHashMap::default(), FxHashMap::default(), FxHashMap::default());
    for fact in &*facts {
        let Some(reason) = &fact.accepted else { continue };
        by_id.insert(fact.id, reason.clone());
        by_path.insert((fact.kind, fact.path.to_string()), reason.clone());
        if let Some(inherited) = &fact.inheritance {
            let key = (fact.kind, inherited.root.clone());
            let nearest = by_root.entry(key).or_insert((inherited.distance, reason.clone()));
            nearest.0 = nearest.0.min(inherited.distance);
        }
    }
    let mut has_spread = false;
    let is_open = |fact: &&mut Fact| fact.is_breaking() && fact.accepted.is_none();
    for fact in facts.iter_mut().filter(|fact| !by_id.is_empty() && is_open(fact)) {
        let of_leader = fact.link.and_then(|link| by_id.get(&link.target()));
        let original = twins::original_of(fact.path.as_str());
        let of_twin = original.and_then(|path| by_path.get(&(fact.kind, path.into_owned())));
        let of_base = fact.inheritance.as_ref().and_then(|inherited| {
            let (distance, reason) = by_root.get(&(fact.kind, inherited.root.clone()))?;
            (*distance <= inherited.distance).then_some(reason)
        });
        fact.accepted = of_leader.or(of_twin).or(of_base).cloned();
        has_spread |= fact.accepted.is_some();
    }
    has_spread
}

#[test]
fn only_a_star_is_special_in_a_pattern() {
    assert!(matches("pkg.R.a[].*", "pkg.R.a[].b") && matches("*.f(*)", "pkg.f(x)"));
    assert!(matches("pkg.f(**kw)", "pkg.f(**kw)") && !matches("pkg.f", "pkg.f(x)"));
    assert!(!matches("pkg.*.a*a", "pkg.m.a"));
}
