//! Which definitions each unit touched, and how they differ between the two releases.

use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::edits::{Edit, Role};
use crate::api::Pair;
use crate::python::{self, Aspect, Outline, Outlined, Revision};
use crate::snapshot::{File, Limits, Snapshot};

/// One thing in one file, before and after.
#[derive(Clone)]
pub(super) struct Touch {
    /// Differs where the thing moved.
    pub files: Pair<String>,
    pub thing: Outlined,
    pub outlines: Pair<Option<Outline>>,
}

impl Touch {
    pub(super) fn changes(&self, aspect: &Aspect) -> bool {
        self.aspect(aspect).differs()
    }

    pub(super) fn aspect(&self, aspect: &Aspect) -> Pair<Option<u64>> {
        self.outlines.as_ref().map(|outline| outline.as_ref()?.get(aspect))
    }

    pub(super) fn behaviour(&self) -> Pair<u64> {
        self.outlines
            .as_ref()
            .map(|outline| outline.as_ref().map_or(0, |outline| outline.behaviour))
    }
}

#[derive(Default)]
pub(super) struct Touches {
    pub by_unit: Vec<Vec<Touch>>,
    /// For each unit, whether one of its modules could not be read.
    pub is_unread: Vec<bool>,
    /// From the old release to the new, in the files that the units edited.
    pub net: Vec<Touch>,
    /// The files that could not be compared between the two releases.
    pub unread_files: Vec<String>,
}

/// What one file's edits did. `None` stands for what could not be read.
struct FileHistory<'e> {
    path: &'e str,
    by_unit: Vec<(usize, Option<Vec<Touch>>)>,
    net: Option<Vec<Touch>>,
}

pub(super) fn read(
    edits: &[Edit],
    units: usize,
    snapshots: [&Snapshot; 2],
    limits: &Limits,
) -> Touches {
    let mut by_path: IndexMap<&str, Vec<&Edit>, FxBuildHasher> = IndexMap::default();
    for edit in edits.iter().filter(|edit| matches!(edit.role, Role::Module | Role::Stub)) {
        by_path.entry(&edit.path).or_default().push(edit);
    }
    let released = snapshots.map(by_location);
    let histories = Vec::from_iter(by_path).into_par_iter().with_max_len(1).map(|(path, edits)| {
        file_history(
            path,
            &edits,
            released.each_ref().map(|files| files.get(path).copied()),
            limits,
        )
    });
    let mut touches = Touches {
        by_unit: vec![Vec::new(); units],
        is_unread: vec![false; units],
        ..Touches::default()
    };
    for history in histories.collect::<Vec<_>>() {
        for (unit, found) in history.by_unit {
            touches.is_unread[unit] |= found.is_none();
            touches.by_unit[unit].extend(found.into_iter().flatten());
        }
        touches.unread_files.extend(history.net.is_none().then(|| history.path.to_owned()));
        touches.net.extend(history.net.into_iter().flatten());
    }
    touches.by_unit.iter_mut().chain([&mut touches.net]).for_each(pair_moves);
    touches
}

pub(super) fn by_location(snapshot: &Snapshot) -> FxHashMap<&str, &File> {
    snapshot.files.iter().map(|file| (file.location(), file)).collect()
}

fn file_history<'e>(
    path: &'e str,
    edits: &[&Edit],
    released: [Option<&File>; 2],
    limits: &Limits,
) -> FileHistory<'e> {
    let id = |file: Option<&File>| file.map(|file| file.blob_id().map(str::to_owned));
    let read = |file: Option<&File>| match file {
        Some(file) => python::decode(&file.read(limits).ok()?).ok().map(Revision::new),
        None => Some(Revision::new(String::new())),
    };
    let compare = |old: Option<&Revision>, new: Option<&Revision>, files| {
        between(path, old?, new?, files, limits)
    };
    let mut by_unit = Vec::new();
    // One edit's result is as a rule where the next one starts.
    let mut last = None;
    for edit in edits {
        let files = edit.files.each_ref().map(Option::as_ref);
        let known = last.take().filter(|(known, _)| *known == id(files[0]));
        let (old, new) = (known.map_or_else(|| read(files[0]), |(_, old)| old), read(files[1]));
        by_unit.push((edit.unit, compare(old.as_ref(), new.as_ref(), files)));
        last = Some((id(files[1]), new));
    }
    let ids = |side: usize| edits.iter().map(move |edit| id(edit.files[side].as_ref()));
    let is_unbroken =
        [id(released[0])].into_iter().chain(ids(1)).eq(ids(0).chain([id(released[1])]));
    let net = is_unbroken.then(|| in_sum(&by_unit)).flatten();
    let net =
        net.or_else(|| compare(read(released[0]).as_ref(), read(released[1]).as_ref(), released));
    FileHistory { path, by_unit, net }
}

/// What a row of edits does, each of which starts where the last one ended.
fn in_sum(edits: &[(usize, Option<Vec<Touch>>)]) -> Option<Vec<Touch>> {
    let mut sums: IndexMap<&Outlined, Touch, FxBuildHasher> = IndexMap::default();
    for (_, touches) in edits {
        for touch in touches.as_ref()? {
            sums.entry(&touch.thing)
                .or_insert_with(|| touch.clone())
                .outlines
                .new
                .clone_from(&touch.outlines.new);
        }
    }
    Some(sums.into_values().collect())
}

fn between(
    path: &str,
    old: &Revision,
    new: &Revision,
    files: [Option<&File>; 2],
    limits: &Limits,
) -> Option<Vec<Touch>> {
    let [mut before, mut after] = Revision::compare(old, new, limits.nesting).ok()?;
    for (outlines, file) in [(&mut before, files[0]), (&mut after, files[1])] {
        if file.is_some() {
            outlines
                .entry(Outlined::Definition("".into()))
                .or_default()
                .note(Aspect::Form, "module");
        }
        if path.ends_with(".pyi") {
            outlines.values_mut().for_each(|outline| outline.behaviour = 0);
        }
    }
    let touch = |thing, old, new| Touch {
        files: Pair { old: path, new: path }.map(str::to_owned),
        thing,
        outlines: Pair { old, new },
    };
    let mut touches = Vec::new();
    for (thing, new) in after {
        touches.push(touch(thing.clone(), before.swap_remove(&thing), Some(new)));
    }
    touches.extend(before.into_iter().map(|(thing, old)| touch(thing, Some(old), None)));
    touches.retain(|touch| touch.outlines.differs());
    Some(touches)
}

/// What leaves one file and comes to another has moved, and may not have changed at all.
fn pair_moves(touches: &mut Vec<Touch>) {
    let can_move = |touch: &Touch| match &touch.thing {
        Outlined::Definition(name) => !name.is_empty(),
        other => matches!(other, Outlined::Statement(_)),
    };
    let mut gone: FxHashMap<Outlined, Vec<Touch>> = FxHashMap::default();
    for touch in touches.extract_if(.., |touch| can_move(touch) && touch.outlines.new.is_none()) {
        gone.entry(touch.thing.clone()).or_default().push(touch);
    }
    for touch in touches.iter_mut().filter(|touch| touch.outlines.old.is_none()) {
        if let Some(source) = gone.get_mut(&touch.thing).and_then(Vec::pop) {
            (touch.files.old, touch.outlines.old) = (source.files.old, source.outlines.old);
        }
    }
    touches.extend(gone.into_values().flatten());
}
