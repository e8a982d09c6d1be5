//! Fits notes into a size budget by dropping whole entries, the breaking ones last.

use anyhow::{Result, ensure};

use super::notes::Notes;
use super::text::{number, series};
use crate::settings::Topic;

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
    let mut best = render(&keeping(all, 0))?;
    ensure!(
        best.len() <= max_bytes,
        "the notes take {} bytes without a single entry; raise --max-bytes",
        best.len()
    );
    let items = all.iter().flat_map(|notes| &notes.sections).flat_map(|section| &section.groups);
    let (mut fits, mut overflows) = (0, items.map(|group| group.items.len()).sum::<usize>() + 1);
    while overflows - fits > 1 {
        let middle = fits.midpoint(overflows);
        match render(&keeping(all, middle))? {
            text if text.len() <= max_bytes => (fits, best) = (middle, text),
            _ => overflows = middle,
        }
    }
    Ok(best)
}

/// The notes with only their `room` most important items. Summaries keep their totals.
fn keeping(all: &[Notes], mut room: usize) -> Vec<Notes> {
    let mut all = all.to_vec();
    let mut left_out = vec![Vec::new(); all.len()];
    let mut sections: Vec<_> = all
        .iter_mut()
        .enumerate()
        .flat_map(|(index, notes)| notes.sections.iter_mut().map(move |section| (index, section)))
        .collect();
    sections.sort_by_key(|(_, section)| section.topic);
    for (index, section) in sections {
        let mut dropped = 0;
        for group in &mut section.groups {
            let kept = room.min(group.items.len());
            room -= kept;
            dropped += group.items.drain(kept..).map(|item| item.entries).sum::<usize>();
        }
        section.groups.retain(|group| !group.items.is_empty());
        left_out[index]
            .extend((dropped > 0).then(|| format!("{} {}", number(dropped), label(section.topic))));
    }
    for (notes, left_out) in all.iter_mut().zip(left_out) {
        notes.sections.retain(|section| !section.groups.is_empty());
        notes.footers = if left_out.is_empty() {
            Vec::new()
        } else {
            vec![format!("Entries left out to fit the size limit: {}.", series(&left_out))]
        };
    }
    all
}

fn label(topic: Topic) -> String {
    format!("{topic:?}").to_lowercase()
}
