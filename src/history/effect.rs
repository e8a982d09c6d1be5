//! Decides what each unit does for the users of this release, from what is left of its edits.

use rustc_hash::FxHashMap;

use super::edits::{Edit, Role};
use super::packaging::PackagingEdit;
use super::touches::{Touch, Touches, by_location};
use super::{Effect, Intent, Unit};
use crate::api::{Pair, is_public_member};
use crate::python::Outlined;
use crate::snapshot::Snapshot;

/// One unit's change to the behaviour of one thing.
struct Step {
    unit: usize,
    behaviour: Pair<u64>,
}

/// The most that is left of one unit's edits.
#[derive(Clone, Default)]
struct Remains {
    effect: Effect,
    /// The public definitions that it changed.
    names: Vec<String>,
}

impl Remains {
    fn raise(&mut self, effect: Effect) {
        self.effect = self.effect.max(effect);
    }
}

pub(super) fn decide(
    units: &mut [Unit],
    edits: &[Edit],
    touches: &Touches,
    packaging: &[PackagingEdit],
    snapshots: [&Snapshot; 2],
) {
    let mut remains = vec![Remains::default(); units.len()];
    weigh_definitions(&mut remains, units, touches);
    weigh_files(&mut remains, edits, touches, snapshots);
    for edit in packaging {
        let Some(is_gain) = edit.adds_or_drops_python() else { continue };
        remains[edit.unit].raise(Effect::Behaviour);
        if is_gain && units[edit.unit].title.words.contains("3.") {
            units[edit.unit].intent = Intent::Feature;
        }
    }
    for (unit, mut remains) in units.iter_mut().zip(remains) {
        remains.names.sort_unstable();
        remains.names.dedup();
        (unit.effect, unit.changed_names) = (remains.effect, remains.names);
    }
}

fn weigh_definitions(remains: &mut [Remains], units: &[Unit], touches: &Touches) {
    let mut net: FxHashMap<&Outlined, Vec<&Touch>> = FxHashMap::default();
    for touch in touches.net.iter().filter(|touch| touch.behaviour().differs()) {
        net.entry(&touch.thing).or_default().push(touch);
    }
    let mut chains: FxHashMap<(&str, &Outlined), Vec<Step>> = FxHashMap::default();
    for (unit, touches) in touches.by_unit.iter().enumerate() {
        for touch in touches {
            // The earlier steps of a thing that moves go with it.
            let mut chain =
                chains.remove(&(touch.files.old.as_str(), &touch.thing)).unwrap_or_default();
            if touch.behaviour().differs() {
                remains[unit].raise(Effect::Undone);
                chain.push(Step { unit, behaviour: touch.behaviour() });
            }
            chains.entry((&touch.files.new, &touch.thing)).or_default().append(&mut chain);
        }
    }
    for ((file, thing), chain) in chains {
        let in_file = net
            .get(thing)
            .into_iter()
            .flatten()
            .find(|net| net.files.new == file || net.files.old == file);
        if in_file.is_none() && !touches.unread_files.iter().any(|unread| unread == file) {
            continue;
        }
        let released = in_file.map(|net| net.behaviour().old);
        let steps = lasting(chain, released);
        let public_name = match thing {
            Outlined::Definition(name) if name.split('.').all(is_public_member) => Some(name),
            _ => None,
        };
        // A helper that a fix or a tidying splits off holds old behaviour.
        let begins_feature = |first: &Step| match units[first.unit].intent {
            _ if released != Some(0) => false,
            Intent::Feature => true,
            intent => public_name.is_some() && matches!(intent, Intent::Unclear | Intent::Change),
        };
        for step in &steps {
            let remains = &mut remains[step.unit];
            let is_sequel = step.unit != steps[0].unit
                && begins_feature(&steps[0])
                && !matches!(units[step.unit].intent, Intent::Feature | Intent::Security);
            remains.raise(if is_sequel { Effect::Sequel } else { Effect::Behaviour });
            remains.names.extend(public_name.map(ToString::to_string));
        }
    }
}

/// The steps that no later one took back, and that the `released` version does not have already.
fn lasting(chain: Vec<Step>, released: Option<u64>) -> Vec<Step> {
    let mut steps: Vec<Step> = Vec::new();
    for step in chain {
        let undone = steps.iter().position(|earlier| earlier.behaviour.old == step.behaviour.new);
        match undone {
            Some(first) => steps.truncate(first),
            None if Some(step.behaviour.new) == released => steps.clear(),
            None => steps.push(step),
        }
    }
    steps
}

/// What is no Python, or could not be read, counts if its file differs between the two releases.
fn weigh_files(
    remains: &mut [Remains],
    edits: &[Edit],
    touches: &Touches,
    snapshots: [&Snapshot; 2],
) {
    let released = snapshots.map(by_location);
    let mut verdicts: FxHashMap<&str, Effect> = FxHashMap::default();
    let is_of_package = |edit: &&Edit| matches!(edit.role, Role::Module | Role::Stub | Role::Data);
    for edit in edits.iter().filter(is_of_package) {
        let by_bytes = || match released.each_ref().map(|files| files.get(edit.path.as_str())) {
            [Some(old), Some(new)] if old.same_bytes(new).unwrap_or(false) => Effect::Undone,
            _ => Effect::Behaviour,
        };
        let is_read = edit.role != Role::Data && !touches.is_unread[edit.unit];
        let effect = if is_read {
            Effect::Cosmetic
        } else {
            *verdicts.entry(&edit.path).or_insert_with(by_bytes)
        };
        remains[edit.unit].raise(effect);
    }
}
