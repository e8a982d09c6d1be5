//! Compares what two classes inherit from.

use rustc_hash::FxHashSet;

use crate::api::{Ancestor, DefinedClass, Definition, Interface, Pair};
use crate::change::{Fact, Inheritance, Kind, Link, Payload, Thing};
use crate::diff::subject::home_path;
use crate::diff::{Findings, Subject};
use crate::python::{Name, find_in_code, last_part};

/// The findings on the `members`, and the bases that came or went, which some of them follow from.
pub(super) fn with_members<'a>(
    subject: &Subject<'a>,
    classes: Pair<&Interface<'a>>,
    mut members: Findings,
) -> Findings {
    let mut bases = Vec::new();
    for base in only_in(classes.old, classes.new, classes) {
        if let Some(fact) = loss(subject, base, classes) {
            link_members(&mut members.facts, &fact, base, classes);
            bases.push(fact);
        }
    }
    for base in only_in(classes.new, classes.old, classes) {
        let gain = Payload::Gained(last_part(base.name()).to_owned());
        let Some(fact) = inherited(subject.fact(Kind::BaseAdded).with(gain), base, classes.new)
        else {
            continue;
        };
        let brings_members = link_members(&mut members.facts, &fact, base, classes.swapped());
        // A new base of the package that brings nothing matters only to `except`.
        let is_marker = matches!(base, Ancestor::Defined(_)) && !brings_members;
        if !is_marker || classes.new.view.is_a("BaseException") {
            bases.push(fact);
        }
    }
    members.merged(Findings::from_iter(bases))
}

/// The ancestors that `other` lacks, without those that come with a nearer one.
fn only_in<'c, 'a>(
    class: &'c Interface<'a>,
    other: &Interface<'a>,
    classes: Pair<&Interface<'a>>,
) -> Vec<&'c Ancestor<'a>> {
    let mut covered = FxHashSet::<Name>::default();
    let mut found = Vec::new();
    for ancestor in &class.view.lineage[1..] {
        if !descends_from(other, ancestor, classes.new)
            && is_nameable(ancestor)
            && !covered.contains(ancestor.name())
        {
            covered.extend(brought_by(ancestor));
            found.push(ancestor);
        }
    }
    found
}

/// The names of a base of the package and of its ancestors.
fn brought_by(base: &Ancestor) -> Vec<Name> {
    let Ancestor::Defined(class) = base else { return Vec::new() };
    class.view().lineage.iter().map(|ancestor| ancestor.name().into()).collect()
}

/// Links to `fact` the facts on the members that only `base` gave, and says whether there are any.
/// The old class of `classes` is the one that has the base.
fn link_members(
    facts: &mut [Fact],
    fact: &Fact,
    base: &Ancestor,
    classes: Pair<&Interface>,
) -> bool {
    let brought = brought_by(base);
    let came_with_it = |member: &&mut Fact| {
        let owner = classes.old.member(member.name()).map(|member| member.owner.definition);
        member.link.is_none()
            && !member.path.is_parameter()
            && !classes.new.has(member.name())
            && member.is_breaking() == fact.is_breaking()
            && owner.is_some_and(|owner| brought.iter().any(|name| name == owner.name))
    };
    let mut has_any = false;
    for member in facts.iter_mut().filter(came_with_it) {
        member.link = Some(Link::Follows(fact.id));
        has_any = true;
    }
    has_any
}

/// Whether users can name the ancestor in `isinstance` or `except`.
fn is_nameable(ancestor: &Ancestor) -> bool {
    match ancestor {
        Ancestor::Defined(DefinedClass { definition, .. }) => {
            let (api, module) = (definition.scope.api, definition.scope.name);
            let is_exported = || {
                let root = api.module_id(module.split('.').next().unwrap_or_default());
                let exported = root.and_then(|id| Some(api.scope(id)?.export(definition.name)));
                exported.is_some_and(|target| target.identity() == definition.identity())
            };
            !definition.name.starts_with('_')
                && (api.versions().is_public_module(module) || is_exported())
        }
        Ancestor::Known(known) => !known.is_marker(),
        Ancestor::Unknown(_) => true,
    }
}

fn descends_from<'a>(class: &Interface<'a>, ancestor: &Ancestor<'a>, new: &Interface<'a>) -> bool {
    let api = new.view.class.definition.scope.api;
    let is_among_bases = || match ancestor {
        Ancestor::Known(known) => class.view.is_a(known.name),
        Ancestor::Defined(base) => {
            let mut defined = class.view.defined_classes();
            defined.any(|other| api.is_same_class(other.definition, base.definition))
        }
        Ancestor::Unknown(_) => false,
    };
    // A class of the same name elsewhere is the same class, moved.
    let is_namesake = |other: &Ancestor| last_part(other.name()) == last_part(ancestor.name());
    class.view.lineage[1..].iter().any(is_namesake) || is_among_bases()
}

fn loss<'a>(subject: &Subject, base: &Ancestor<'a>, classes: Pair<&Interface<'a>>) -> Option<Fact> {
    let name = last_part(base.name());
    let is_registered = |class: DefinedClass| {
        let Definition { scope, name: class, .. } = class.definition;
        find_in_code(scope.text, &format!("{name}.register({class})")).next().is_some()
    };
    if classes.new.view.defined_classes().any(is_registered) {
        return None;
    }
    if let Ancestor::Defined(base) = base {
        // A base that is gone altogether has its own fact.
        let now = classes.new.view.class.definition.scope.api.counterpart(base.definition)?;
        if answers_isinstance(now) {
            return None;
        }
    }
    if !may_still_hold(base, classes) {
        let fact = subject.fact(Kind::BaseRemoved).with(Payload::Lost(name.to_owned()));
        return inherited(fact, base, classes.old);
    }
    let headers = classes.map(|class| {
        let DefinedClass { definition, class } = class.view.class;
        Thing::Code(format!("{}({})", definition.name, class.bases.join(", ")))
    });
    let fact = inherited(subject.replacement(Kind::DefinitionChanged, headers), base, classes.old)?;
    fact.inheritance.as_ref().is_some_and(|inherited| inherited.distance == 0).then_some(fact)
}

/// A metaclass can answer `isinstance` as it likes.
fn answers_isinstance(class: Definition) -> bool {
    let metaclass = class.class().and_then(|defined| defined.class.keyword("metaclass"));
    let metaclass = metaclass.and_then(|name| class.scope.resolve(name).definition());
    metaclass.is_some_and(|metaclass| metaclass.member("__instancecheck__").is_some())
}

/// Whether instances may count as instances of a base that the class no longer names.
fn may_still_hold(base: &Ancestor, classes: Pair<&Interface>) -> bool {
    let unknown = classes.new.view.unknown_base();
    match base {
        Ancestor::Unknown(_) => true,
        Ancestor::Known(known) => known.is_structural() || unknown.is_some(),
        Ancestor::Defined(_) => unknown.is_some_and(|unknown| {
            !classes.old.view.lineage.iter().any(|ancestor| ancestor.name() == unknown)
        }),
    }
}

/// Adds which class of the lineage names the base. `None` if none of the package does.
fn inherited(mut fact: Fact, base: &Ancestor, class: &Interface) -> Option<Fact> {
    let names_it = |heir: &DefinedClass| heir.bases().any(|named| named.name() == base.name());
    let (distance, heir) =
        class.view.defined_classes().enumerate().find(|(_, heir)| names_it(heir))?;
    let heir = home_path(heir.definition);
    fact.inheritance = Some(Box::new(Inheritance {
        class: fact.path.clone(),
        provider: heir.clone(),
        root: heir,
        distance,
        siblings: None,
    }));
    Some(fact)
}
