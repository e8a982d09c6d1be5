//! What a resource's constructor tells the engine: its secrets, aliases and replacement triggers.

use super::roles::{Role, role};
use super::schema::{self, classes_in};
use crate::api::{Definition, Pair};
use crate::change::{ApiPath, Fact, Kind, Noun, Payload};
use crate::diff::Subject;
use crate::diff::rules::annotation::Direction;
use crate::diff::rules::field::Field;
use crate::python::{Expr, Name, is_quoted};
use crate::text::without_case;

const ALIASES: &str = "aliases";
const SECRETS: &str = "additional_secret_outputs";
const TRIGGERS: &str = "replace_on_changes";

/// The options that a constructor adds to the user's. Fields go by their names in the schema.
#[derive(Default)]
pub(super) struct Options {
    pub aliases: Vec<Name>,
    secrets: Vec<Name>,
    triggers: Vec<Name>,
}

fn constructor(resource: Definition<'_>) -> Option<Definition<'_>> {
    resource.member("_internal_init").or_else(|| resource.member("__init__"))
}

impl Options {
    pub(super) fn of(resource: Definition) -> Self {
        let may_have_any = |constructor: &Definition| {
            [ALIASES, SECRETS, TRIGGERS].iter().any(|option| constructor.text().contains(option))
        };
        let locals = constructor(resource).filter(may_have_any).map(Definition::locals);
        let calls = locals.iter().flatten().map(|local| &local.value);
        let calls: Vec<&Expr> =
            calls.filter(|value| value.called() == Some("ResourceOptions")).collect();
        let listed = |option: &str| {
            let items = calls.iter().filter_map(|call| call.keyword(option)).flat_map(Expr::items);
            items
                .filter_map(|item| item.keyword("type_").unwrap_or(item).as_str())
                .map(Name::from)
                .collect()
        };
        Self { aliases: listed(ALIASES), secrets: listed(SECRETS), triggers: listed(TRIGGERS) }
    }
}

pub(super) fn compare<'a>(subject: &Subject<'a>, resources: Pair<Definition<'a>>) -> Vec<Fact> {
    let mut facts = Vec::from_iter(token(subject, resources));
    if !resources.map(|resource| Some(constructor(resource)?.binding.hash)).differs() {
        return facts;
    }
    let options = resources.map(Options::of);
    let options = options.as_ref();
    facts.extend(aliases(subject, resources, options.map(|options| &options.aliases[..])));
    let mut report = |kind, names: Pair<&[Name]>, direction| {
        for name in only_in_new(names) {
            facts.extend(field_fact(subject, resources, kind, name, direction));
        }
    };
    let secrets = options.map(|options| &options.secrets[..]);
    report(Kind::SecretAdded, secrets, Direction::Output);
    report(Kind::SecretRemoved, secrets.swapped(), Direction::Output);
    let triggers = options.map(|options| &options.triggers[..]);
    report(Kind::ReplacementAdded, triggers, Direction::Input);
    report(Kind::ReplacementRemoved, triggers.swapped(), Direction::Input);
    facts
}

fn token(subject: &Subject, resources: Pair<Definition>) -> Option<Fact> {
    let Pair { old, new } = resources.try_map(schema::token)?;
    let tokens = Payload::Revalued { old: old.to_owned(), new: new.to_owned() };
    (old != new && !is_quoted(resources.new.text(), old))
        .then(|| subject.fact(Kind::TokenChanged).with(tokens))
}

fn aliases(subject: &Subject, resources: Pair<Definition>, aliases: Pair<&[Name]>) -> Vec<Fact> {
    // A resource that takes an alias as its token, or the reverse, answers to it as before.
    let tokens = resources.map(schema::token);
    let missing = |from: &[Name], other: &[Name], token: Option<&str>| -> Vec<String> {
        let is_missing = |alias: &&Name| !other.contains(alias) && token != Some(alias.as_str());
        from.iter().filter(is_missing).map(Name::to_string).collect()
    };
    let lost = missing(aliases.old, aliases.new, tokens.new);
    let gained = missing(aliases.new, aliases.old, None);
    let loss = (!lost.is_empty())
        .then(|| subject.fact(Kind::AliasRemoved).with(Payload::LostAliases(lost)));
    let gain = (!gained.is_empty())
        .then(|| subject.fact(Kind::AliasAdded).with(Payload::Gained(gained.join(", "))));
    loss.into_iter().chain(gain).collect()
}

/// The new paths that no old one covers, as `tags` covers `tags[*].key`.
fn only_in_new(paths: Pair<&[Name]>) -> impl Iterator<Item = &str> {
    let is_covered = move |path: &&str| {
        paths.old.iter().any(|old| steps(old).eq(steps(path).take(steps(old).count())))
    };
    paths.new.iter().map(Name::as_str).filter(move |path| !is_covered(path))
}

/// `a` and `b` of `a[*].b.*`.
fn steps(path: &str) -> impl Iterator<Item = &str> {
    path.split(['.', '[', ']']).filter(|step| !step.is_empty() && *step != "*")
}

/// `None` for a field that is gone, which is a change of its own, and for a new one that is a secret.
fn field_fact<'a>(
    resource: &Subject<'a>,
    resources: Pair<Definition<'a>>,
    kind: Kind,
    path: &str,
    direction: Direction,
) -> Option<Fact> {
    let found = resources.map(|side| find(resource.path(), side, path, direction));
    // Setting a new field on a resource that exists replaces it too.
    let (path, field) =
        found.new.filter(|_| found.old.is_some() || kind == Kind::ReplacementAdded)?;
    let noun = if direction == Direction::Input { Noun::Input } else { Noun::Output };
    let subject = Subject::new(vec![path], noun, resource.module, Some(field.definition));
    Some(Subject { owner: Some(resource.path().clone()), ..subject }.fact(kind))
}

/// The field that a path of the schema leads to, and its path in Python.
fn find<'a>(
    start: &ApiPath,
    resource: Definition<'a>,
    schema_path: &str,
    direction: Direction,
) -> Option<(ApiPath, Field<'a>)> {
    let (mut path, mut holder) =
        (start.clone(), schema::holder(resource, Role::Resource, direction));
    let mut found: Option<Field> = None;
    for step in steps(schema_path) {
        if let Some(parent) = &found {
            let annotation = schema::field_type(parent, direction);
            holder =
                classes_in(&annotation).into_iter().find(|class| role(*class) != Some(Role::Enum));
            if annotation.is_known("list") || annotation.is_known("dict") {
                path = path.item();
            }
        }
        let is_step = |name: &str| without_case(name) == without_case(step);
        let field = schema::some_fields(holder?, direction, &is_step).pop()?;
        path = path.member(field.name);
        found = Some(field);
    }
    Some((path, found?))
}
