//! Fits notes into a size budget by dropping the least grave entries, and shortening those that are too large.

use anyhow::{Result, ensure};

use super::lines::Item;
use super::notes::Notes;
use crate::change::Kind;
use crate::settings::Topic;
use crate::text::{counted, number, series};

/// No entry may take more than this share of the budget from the others.
const LARGEST_SHARE: usize = 4;
/// An entry of this size is never shortened.
const SMALL_ENTRY: usize = 300;

/// The lower, the longer an item stays: its section, its kind among the breaks, and its place in the notes.
type Rank = (usize, Option<Kind>, usize);

/// Renders the most of `all` that fits in `max_bytes`.
pub(super) fn fit(
    all: &[Notes],
    max_bytes: usize,
    render: impl Fn(&[Notes]) -> Result<String>,
) -> Result<String> {
    let whole = render(all)?;
    if whole.len() <= max_bytes {
        return Ok(whole);
    }
    let mut all = all.to_vec();
    let mut ranks = Vec::new();
    for section in all.iter_mut().flat_map(|notes| &mut notes.sections) {
        for item in section.groups.iter_mut().flat_map(|group| &mut group.items) {
            shorten(item, (max_bytes / LARGEST_SHARE).max(SMALL_ENTRY));
            ranks.push(rank(section.topic, item, ranks.len()));
        }
    }
    ranks.sort_unstable();
    let mut best = render(&keeping(&all, ranks.first()))?;
    ensure!(
        best.len() <= max_bytes,
        "the notes take {} bytes without a single entry; raise --max-bytes",
        best.len()
    );
    let (mut fits, mut overflows) = (0, ranks.len() + 1);
    while overflows - fits > 1 {
        let middle = fits.midpoint(overflows);
        match render(&keeping(&all, ranks.get(middle)))? {
            text if text.len() <= max_bytes => (fits, best) = (middle, text),
            _ => overflows = middle,
        }
    }
    Ok(best)
}

fn rank(topic: Topic, item: &Item, place: usize) -> Rank {
    match topic {
        // It comes first in the notes, but a break is graver.
        Topic::Stacks => (Topic::Breaking as usize, Some(Kind::ReplacementAdded), place),
        Topic::Breaking => (topic as usize, item.kind, place),
        _ => (topic as usize, None, place),
    }
}

/// Drops an item's last lines, and then the end of its sentence.
fn shorten(item: &mut Item, max_bytes: usize) {
    let mut size = item.text.len();
    let kept = item.children.iter().take_while(|child| {
        size += child.len();
        size <= max_bytes
    });
    let kept = kept.count();
    if kept < item.children.len() {
        let dropped = item.children.drain(kept..).count();
        item.children.push(format!("… and {}.", counted(dropped, "more line")));
    }
    if item.text.len() > max_bytes {
        let end = last_safe_cut(&item.text[..item.text.floor_char_boundary(max_bytes)]);
        item.text.replace_range(end.., " …");
    }
}

/// The last space of some Markdown that is outside any code span, where a cut leaves the rest as it was meant.
fn last_safe_cut(markdown: &str) -> usize {
    let (mut fence, mut cut) = (0, 0);
    let mut letters = markdown.char_indices().peekable();
    while let Some((at, letter)) = letters.next() {
        match letter {
            '\\' if fence == 0 => _ = letters.next(),
            ' ' if fence == 0 => cut = at,
            '`' => {
                let run =
                    1 + std::iter::from_fn(|| letters.next_if(|(_, next)| *next == '`')).count();
                fence = if fence == 0 {
                    run
                } else if run == fence {
                    0
                } else {
                    fence
                };
            }
            _ => {}
        }
    }
    cut
}

/// The notes with only the items that rank before `first_dropped`. Summaries keep their totals.
fn keeping(all: &[Notes], first_dropped: Option<&Rank>) -> Vec<Notes> {
    let mut all = all.to_vec();
    let mut places = 0..;
    for notes in &mut all {
        let mut left_out = Vec::new();
        for section in &mut notes.sections {
            let mut is_dropped = |item: &mut Item| {
                let rank = rank(section.topic, item, places.next().unwrap_or_default());
                first_dropped.is_some_and(|first| rank >= *first)
            };
            let mut dropped = 0;
            for group in &mut section.groups {
                dropped += group
                    .items
                    .extract_if(.., &mut is_dropped)
                    .map(|item| item.entries)
                    .sum::<usize>();
            }
            section.groups.retain(|group| !group.items.is_empty());
            left_out.extend(
                (dropped > 0).then(|| format!("{} {}", number(dropped), label(section.topic))),
            );
        }
        notes.sections.retain(|section| !section.groups.is_empty());
        notes.footers.clear();
        notes
            .footers
            .extend((!left_out.is_empty()).then(|| {
                format!("Entries left out to fit the size limit: {}.", series(&left_out))
            }));
    }
    all
}

fn label(topic: Topic) -> String {
    format!("{topic:?}").to_lowercase()
}
