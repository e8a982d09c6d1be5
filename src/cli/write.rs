//! Puts notes into files without losing what people wrote: `gen --write` and `gen --output`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::arguments::Gen;
use super::console::Console;
use super::files::{self, from_here};
use crate::document::{self, Kept, Markup, Obstacle, ReleaseNotes, Standing};
use crate::plan::{ChangelogFile, Observer, Plan};
use crate::release::Release;
use crate::render::{DiffStyle, file_diff};
use crate::text::{capped_series, counted};
use crate::version::Version;

/// A release without its notes yet.
fn entry(release: &Release, arguments: &Gen) -> ReleaseNotes {
    let heading = &release.heading;
    let standing = if heading.is_past {
        Standing::Past
    } else if arguments.release.is_some() {
        Standing::Named
    } else {
        Standing::Current
    };
    let (version, date, since) =
        (heading.version.clone(), heading.date.clone(), heading.since.clone());
    ReleaseNotes { version, date, since, notes: String::new(), standing }
}

/// `2.1.0.dev0` in a project's files stands for unreleased work, and gets no section of its own.
fn forget_development_version(release: &mut Release) {
    let heading = &mut release.heading;
    let is_development = |version: &mut Version| version.pep440().is_dev();
    if heading.is_only_declared {
        heading.version.take_if(is_development);
    }
}

/// The project's own changelog, or else the place for a new one.
pub(super) fn default_changelog(plan: &Plan) -> Result<PathBuf> {
    let homes = plan.homes();
    let Some(found) = ChangelogFile::find(&homes) else {
        return Ok(from_here(&plan.home_of_new_changelog().join("CHANGELOG.md")));
    };
    let path = from_here(&found.path);
    ensure!(
        found.markup.is_some(),
        "this project keeps its changelog in {}, and --write edits one Markdown or reStructuredText file; paste the notes \
         there, or name another file with --write=FILE",
        path.display()
    );
    Ok(path)
}

pub(super) fn sections(
    file: &Path,
    releases: &mut [Release],
    render: impl Fn(&Release) -> Result<String>,
    arguments: &Gen,
    console: &Console,
) -> Result<()> {
    let name = file.display().to_string();
    files::ensure_stays_inside(file)?;
    let _lock = files::lock(file);
    let before = read(file)?;
    let unchanged = || format!("cannot update {name}, which is unchanged");
    let markup = ChangelogFile::markup_of(file, &before).unwrap_or(Markup::Markdown);
    releases.iter_mut().for_each(forget_development_version);
    let mut entries: Vec<ReleaseNotes> =
        releases.iter().map(|release| entry(release, arguments)).collect();
    let written = document::written(&before, markup, &entries).with_context(unchanged)?;
    for ((entry, release), written) in entries.iter_mut().zip(releases).zip(written) {
        report_unmentioned(&name, release.leave_out_written(&written), entry, console);
        entry.notes = render(release)?;
    }
    let update =
        document::update(&before, markup, &entries, arguments.force).with_context(unchanged)?;
    for kept in &update.kept {
        let is_asked_for =
            entries.len() == 1 && !arguments.all || entries[kept.entry].standing == Standing::Named;
        if is_asked_for {
            return Err(anyhow::Error::msg(explain(kept)).context(unchanged()));
        }
    }
    report_kept(&name, &update.kept, console);
    if update.text == before {
        let state = if update.kept.is_empty() { "up to date" } else { "unchanged" };
        console.notice(&format!("{name} is {state}"));
    } else if arguments.dry_run {
        let style = DiffStyle { colored: Console::is_colored(), cosmetic_markers: None };
        console.print(&file_diff(&name, [&before, &update.text], style).replacen('\n', "", 1))?;
    } else {
        // An editor takes no lock.
        ensure!(read(file)? == before, "{name} was changed meanwhile; run the command again");
        files::replace(file, &update.text)?;
        console.notice(&format!("updated {name}"));
    }
    Ok(())
}

fn report_unmentioned(name: &str, breaks: Vec<String>, entry: &ReleaseNotes, console: &Console) {
    const MOST_NAMED: usize = 10;
    if breaks.is_empty() {
        return;
    }
    let count = counted(breaks.len(), "breaking change");
    let section = entry.version.as_ref().map_or(super::UNRELEASED, Version::as_str);
    console.warn(&format!("what {name} says of {section} does not mention {count}, which the generated block lists: {}", capped_series(breaks, MOST_NAMED)));
}

fn read(file: &Path) -> Result<String> {
    match std::fs::read_to_string(file) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(String::new()),
        read => read.with_context(|| {
            format!("cannot read {}; it must be a readable file, saved as UTF-8", file.display())
        }),
    }
}

fn explain(kept: &Kept) -> String {
    let cure = "move what you want to keep outside its markers, then pass --force to replace it";
    let block = format!("the generated block under \"{}\"", kept.heading);
    match &kept.obstacle {
        Obstacle::Edited => format!("{block} was edited; {cure}"),
        Obstacle::NotFirst => format!(
            "\"{}\" has no earlier tag, but is not the first release; name its baseline, as OLD..NEW",
            kept.heading
        ),
        Obstacle::NoDigest => format!("{block} has no digest, so it counts as edited; {cure}"),
        Obstacle::OtherBaseline(since) => format!(
            "{block} describes {}, and these notes have another baseline; compare with the same \
             one, or pass --force to replace it",
            since
                .as_ref()
                .map_or("a first release".into(), |old| format!("the changes since {old}"))
        ),
    }
}

fn report_kept(name: &str, kept: &[Kept], console: &Console) {
    const MOST_NAMED: usize = 5;
    for kept in kept.iter().rev().take(MOST_NAMED) {
        console.warn(&format!("{name}: {}", explain(kept)));
    }
    if kept.len() > MOST_NAMED {
        let rest = counted(kept.len() - MOST_NAMED, "more section");
        console.warn(&format!("{name}: {rest} kept for such reasons"));
    }
}

/// Replaces `file`, unless it is the project's changelog and has releases that `text` lacks.
pub(super) fn whole_file(file: &Path, text: &str, plan: &Plan, force: bool) -> Result<()> {
    files::ensure_stays_inside(file)?;
    let _lock = files::lock(file);
    let real = file.canonicalize().ok().filter(|real| real.is_file() && !force);
    let changelog = real.and_then(|real| {
        ChangelogFile::find(&plan.homes())
            .filter(|changelog| changelog.path.canonicalize().ok() == Some(real))
    });
    if let Some(changelog) = changelog {
        let written = BTreeSet::from_iter(document::releases_in(text, Markup::Markdown));
        let dropped: Vec<_> =
            changelog.releases.iter().filter(|old| !written.contains(old)).collect();
        if let Some(newest) = dropped.first() {
            bail!(
                "{} is the project's changelog, and replacing it would drop {}, such as {newest}; use \
                 --write to add to it, or --force to replace it",
                file.display(),
                counted(dropped.len(), "release")
            );
        }
    }
    files::replace(file, text)
}
