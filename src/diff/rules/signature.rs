//! Call compatibility: does every call that bound to the old parameters bind the same way to the new?

use crate::api::Pair;
use crate::change::{Fact, Kind, Payload, Thing, WayToPass};
use crate::diff::Subject;
use crate::python::{Parameter, Passing, Signature};
use crate::text::one_line;

/// How many parameters an outline of a signature has room for.
const MOST_SHOWN: usize = 8;

/// How the parameters of two signatures line up, and what differs in how calls bind.
pub(super) struct Alignment<'s> {
    pub kept: Vec<Pair<&'s Parameter>>,
    pub facts: Vec<Fact>,
}

struct Parameters<'s> {
    all: &'s [Parameter],
    /// They come first, so a position is an index into both.
    positional: &'s [Parameter],
    first_private: usize,
    extra_positionals: Option<&'s Parameter>,
    extra_keywords: Option<&'s Parameter>,
    by_name: rustc_hash::FxHashMap<&'s str, usize>,
}

impl<'s> Parameters<'s> {
    fn new(all: &'s [Parameter]) -> Self {
        let variadic = |passing| all.iter().find(|parameter| parameter.passing == passing);
        let named = all.iter().enumerate().filter(|(_, parameter)| !parameter.is_variadic());
        Self {
            all,
            positional: &all[..all.iter().take_while(|parameter| parameter.by_position()).count()],
            first_private: all.iter().position(Parameter::is_private).unwrap_or(all.len()),
            extra_positionals: variadic(Passing::Positionals),
            extra_keywords: variadic(Passing::Keywords),
            by_name: named.map(|(index, parameter)| (parameter.name.as_str(), index)).collect(),
        }
    }

    fn has_keyword(&self, name: &str) -> bool {
        self.by_name.get(name).is_some_and(|index| self.all[*index].by_keyword())
    }
}

pub(super) fn label(parameter: &Parameter) -> String {
    match parameter.passing {
        Passing::Positionals => format!("*{}", parameter.name),
        Passing::Keywords => format!("**{}", parameter.name),
        _ => parameter.name.to_string(),
    }
}

/// `(a, b=..., *, c)`, with annotations if `typed`.
pub(super) fn outline(parameters: &[Parameter], typed: bool) -> String {
    outline_from(0, parameters, typed)
}

fn outline_from(start: usize, parameters: &[Parameter], typed: bool) -> String {
    let mut shown = Vec::from_iter((start > 0).then(|| "…".to_owned()));
    for (index, parameter) in parameters.iter().enumerate().skip(start).take(MOST_SHOWN) {
        let opens_keywords = index == 0 || parameters[index - 1].by_position();
        shown.extend(
            (parameter.passing == Passing::KeywordOnly && opens_keywords).then(|| "*".to_owned()),
        );
        let annotation = parameter.annotation.as_ref().filter(|code| typed && code.len() <= 40);
        let annotation = annotation.map(|code| format!(": {}", one_line(code))).unwrap_or_default();
        shown.push(format!(
            "{}{annotation}{}",
            label(parameter),
            if parameter.default.is_some() { "=..." } else { "" }
        ));
    }
    shown.extend((parameters.len() > start + MOST_SHOWN).then(|| "…".to_owned()));
    format!("({})", shown.join(", "))
}

/// A whole signature, with its annotations and defaults.
pub(super) fn written(signature: &Signature) -> String {
    let mut parts = Vec::new();
    let mut last = None;
    for parameter in &signature.parameters {
        let passing = parameter.passing;
        if last == Some(Passing::PositionalOnly) && passing != Passing::PositionalOnly {
            parts.push("/".to_owned());
        }
        if passing == Passing::KeywordOnly
            && !matches!(last, Some(Passing::KeywordOnly | Passing::Positionals))
        {
            parts.push("*".to_owned());
        }
        let annotation = parameter.annotation.iter().flat_map(|code| [": ", code]);
        let default = parameter.default.iter().flat_map(|code| [" = ", code]);
        parts.push(label(parameter) + &annotation.chain(default).collect::<String>());
        last = Some(passing);
    }
    parts.extend((last == Some(Passing::PositionalOnly)).then(|| "/".to_owned()));
    let result: String = signature.returns.iter().flat_map(|code| [" -> ", code]).collect();
    one_line(&format!("({}){result}", parts.join(", ")))
}

pub(super) fn align<'s>(subject: &Subject, signatures: Pair<&'s Signature>) -> Alignment<'s> {
    let Pair { old, new } = signatures;
    let mut aligner = Aligner {
        subject,
        old: Parameters::new(&old.parameters),
        new: Parameters::new(&new.parameters),
        taken: vec![false; new.parameters.len()],
        first_shifted: None,
        result: Alignment { kept: Vec::new(), facts: Vec::new() },
    };
    for (index, parameter) in
        old.parameters.iter().enumerate().filter(|(_, parameter)| !parameter.is_variadic())
    {
        match aligner.counterpart(index, parameter) {
            Some(place) => aligner.keep(index, place),
            None => aligner.lose(index, parameter),
        }
    }
    let named = aligner.result.facts.len();
    aligner.add_the_rest();
    let gained_names = aligner.result.facts.len() > named;
    aligner.compare_variadics();
    let mut result = aligner.result;
    // Arguments that were only passed on, and are now spelled out, never accepted everything.
    let is_of_forwarded = |fact: &Fact| match &fact.payload {
        Payload::Displaces(pushed) => pushed.starts_with('*'),
        _ => fact.kind != Kind::ParametersReordered,
    };
    let is_doubtful = |fact: &Fact| fact.is_breaking() && is_of_forwarded(fact);
    if old.forwards() && gained_names && result.facts[named..].iter().any(is_doubtful) {
        result.facts.extract_if(named.., |fact| is_of_forwarded(fact)).for_each(drop);
        result.facts.push(undecided(subject, signatures));
    }
    result
}

pub(super) fn undecided(subject: &Subject, signatures: Pair<&Signature>) -> Fact {
    let looks_same = |(old, new): &(&Parameter, &Parameter)| {
        old.name == new.name
            && old.passing == new.passing
            && old.default.is_some() == new.default.is_some()
    };
    let pairs = signatures.old.parameters.iter().zip(&signatures.new.parameters);
    let shared = pairs.take_while(looks_same).count();
    // Long signatures are cut, so they start just before they differ.
    let is_long = signatures.both().iter().any(|signature| signature.parameters.len() > MOST_SHOWN);
    let start = if is_long { shared.saturating_sub(1) } else { 0 };
    let outlines =
        signatures.map(|signature| Thing::Code(outline_from(start, &signature.parameters, false)));
    subject.replacement(Kind::SignatureChanged, outlines)
}

struct Aligner<'s, 'x, 'a> {
    subject: &'x Subject<'a>,
    old: Parameters<'s>,
    new: Parameters<'s>,
    taken: Vec<bool>,
    /// The first old parameter whose position changed.
    first_shifted: Option<&'s Parameter>,
    result: Alignment<'s>,
}

impl Aligner<'_, '_, '_> {
    fn fact(&self, parameter: &Parameter, kind: Kind) -> Fact {
        self.subject.parameter(&label(parameter)).fact(kind)
    }

    fn report(&mut self, parameter: &Parameter, kind: Kind) {
        self.result.facts.push(self.fact(parameter, kind));
    }

    fn insertion(&self, new: &Parameter, pushed: &Parameter) -> Fact {
        self.fact(new, Kind::ParameterInserted).with(Payload::Displaces(label(pushed)))
    }

    fn counterpart(&self, index: usize, old: &Parameter) -> Option<usize> {
        let in_place = self.new.positional.get(index).filter(|_| old.by_position());
        if !old.by_keyword() {
            return in_place.map(|_| index);
        }
        let is_renamed = |new: &&Parameter| {
            !self.old.has_keyword(&new.name)
                && old.default == new.default
                && (old.is_required() || old.annotation == new.annotation)
        };
        self.new
            .by_name
            .get(old.name.as_str())
            .copied()
            .or_else(|| in_place.filter(is_renamed).map(|_| index))
    }

    fn keep(&mut self, index: usize, place: usize) {
        let (old, new) = (&self.old.all[index], &self.new.all[place]);
        // Nobody reaches a position by passing a private parameter.
        let is_reachable = index < self.old.first_private;
        if std::mem::replace(&mut self.taken[place], true)
            || is_reachable && old.by_position() && new.by_position() && index != place
        {
            self.first_shifted.get_or_insert(old);
        }
        let relaxed = |way| self.fact(old, Kind::ParameterRelaxed).with(Payload::Relaxed(way));
        let passing = match (old.passing, new.passing) {
            (Passing::Either, Passing::KeywordOnly) => {
                is_reachable.then(|| self.fact(old, Kind::ParameterMadeKeywordOnly))
            }
            (Passing::Either | Passing::KeywordOnly, Passing::PositionalOnly) => {
                Some(self.fact(old, Kind::ParameterMadePositionalOnly))
            }
            (Passing::Either, _) if old.name != new.name => {
                let renamed = Payload::Renamed { from: None, to: new.name.to_string() };
                Some(self.fact(old, Kind::ParameterRenamed).with(renamed))
            }
            (Passing::PositionalOnly, Passing::Either) => match self.old.extra_keywords {
                Some(keywords) => Some(
                    self.fact(new, Kind::ParameterNameClaimed)
                        .with(Payload::ClaimedFrom(label(keywords))),
                ),
                None => (!old.name.starts_with("__")).then(|| relaxed(WayToPass::ByKeyword)),
            },
            (Passing::KeywordOnly, Passing::Either) => match self.old.extra_positionals {
                Some(extra) => Some(self.insertion(new, extra)),
                None => Some(relaxed(WayToPass::ByPosition)),
            },
            _ => None,
        };
        let was_foretold = old.deprecation.is_some();
        self.result.facts.extend(passing.map(|fact| Fact { was_foretold, ..fact }));
        match (old.is_required(), new.is_required()) {
            (false, true) => self.report(new, Kind::ParameterRequired),
            (true, false) => self.report(new, Kind::InputMadeOptional),
            _ => {}
        }
        self.result.kept.push(Pair { old, new });
    }

    fn lose(&mut self, index: usize, old: &Parameter) {
        let by_position = self.new.extra_positionals.filter(|_| index >= self.new.positional.len());
        let still_positional = !old.by_position() || by_position.is_some();
        let still_keyword = !old.by_keyword() || self.new.extra_keywords.is_some();
        let taker = if old.by_keyword() { self.new.extra_keywords } else { by_position };
        match taker {
            _ if old.is_private() => {}
            Some(taker) if still_positional && still_keyword => {
                let taker = Payload::AbsorbedBy(label(taker));
                self.result.facts.push(self.fact(old, Kind::ParameterAbsorbed).with(taker));
            }
            _ => self
                .result
                .facts
                .push(self.fact(old, Kind::ParameterRemoved).advised(old.deprecation.as_deref())),
        }
    }

    fn add_the_rest(&mut self) {
        let moves_others = |fact: &Fact| {
            matches!(fact.kind, Kind::ParameterRemoved | Kind::ParameterMadeKeywordOnly)
        };
        let mut shift_explained = self.result.facts.iter().any(moves_others);
        let kept_positions: Vec<usize> =
            (0..self.new.positional.len()).filter(|place| self.taken[*place]).collect();
        for (place, new) in self.new.all.iter().enumerate() {
            if self.taken[place] || new.is_variadic() {
                continue;
            }
            let next_kept =
                kept_positions.get(kept_positions.partition_point(|kept| *kept < place));
            let pushed =
                next_kept.filter(|_| self.first_shifted.is_some()).map(|kept| &self.new.all[*kept]);
            let past_the_old =
                self.old.extra_positionals.filter(|_| place >= self.old.positional.len());
            let pushed = pushed.or(past_the_old).filter(|_| new.by_position());
            shift_explained |= pushed.is_some();
            match pushed {
                _ if new.is_required() => self.report(new, Kind::RequiredParameterAdded),
                Some(pushed) => self.result.facts.push(self.insertion(new, pushed)),
                None if new.is_private() => {}
                None => self.report(new, Kind::ParameterAdded),
            }
        }
        if self.first_shifted.is_some() && !shift_explained {
            self.result
                .facts
                .push(self.subject.fact(Kind::ParametersReordered).with(self.orders()));
        }
    }

    /// The old and the new order of the positional parameters.
    fn orders(&self) -> Payload {
        let [old, new] = [&self.old, &self.new].map(|side| {
            side.positional.iter().map(|parameter| parameter.name.as_str()).collect::<Vec<_>>()
        });
        // Only the stretch that moved is of interest.
        let start = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
        let end = (start..old.len())
            .rfind(|index| old.get(*index) != new.get(*index))
            .map_or(start, |last| last + 1);
        let [old, new] = [old, new].map(|names| {
            let stretch = &names[start..end.min(names.len())];
            format!(
                "({}{}{})",
                if start > 0 { "…, " } else { "" },
                stretch.join(", "),
                if end < names.len() { ", …" } else { "" }
            )
        });
        Payload::Revalued { old, new }
    }

    fn compare_variadics(&mut self) {
        let pairs = [
            (self.old.extra_positionals, self.new.extra_positionals),
            (self.old.extra_keywords, self.new.extra_keywords),
        ];
        let absorbs = self.result.facts.iter().any(|fact| fact.kind == Kind::ParameterAbsorbed);
        for pair in pairs {
            match pair {
                (Some(old), Some(new)) => self.result.kept.push(Pair { old, new }),
                (Some(old), None) => self.report(old, Kind::ParameterRemoved),
                (None, Some(new)) if !absorbs => self.report(new, Kind::ParameterAdded),
                _ => {}
            }
        }
    }
}
