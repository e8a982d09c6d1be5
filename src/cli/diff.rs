//! `changelog diff`

use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use globset::Glob;
use rayon::prelude::*;

use super::arguments::Diff;
use super::console::Console;
use crate::api::{FilePair, Versions};
use crate::plan::{Input, Observer, Plan, Request, Spec, Step};
use crate::release::Gaps;
use crate::render::text::name_line;
use crate::render::{DiffStyle, file_diff};
use crate::settings::Settings;
use crate::snapshot::{File, Limits, is_python};

/// Files are compared this many at a time, so that output starts early and memory stays flat.
const BATCH: usize = 256;

pub(super) fn run(arguments: &Diff, settings: &Settings, console: &Console) -> Result<ExitCode> {
    let words: Vec<&String> =
        [arguments.old.as_ref(), arguments.new.as_ref(), arguments.glob.as_ref()]
            .into_iter()
            .flatten()
            .collect();
    let is_range = arguments
        .old
        .as_deref()
        .map(Spec::parse)
        .transpose()?
        .is_some_and(|specs| specs.len() == 2);
    let (inputs, glob) = words.split_at(if is_range { 1 } else { words.len().min(2) });
    if let [_, extra, ..] = glob {
        bail!("a diff takes one glob, and {extra} is a second; join them as '{{a,b}}'");
    }
    let glob = glob
        .first()
        .map(|glob| Glob::new(glob).context("the glob is not valid; correct it"))
        .transpose()?
        .map(|glob| glob.compile_matcher());
    let request = Request {
        inputs: inputs.iter().copied().cloned().collect(),
        keep_order: arguments.keep_order,
        ..Request::default()
    };
    let plan = Plan::new(&request, settings, console)?;
    let [Step { old: Some(old), new, .. }] = &plan.steps[..] else {
        bail!("a diff is between exactly two versions; pass OLD and NEW");
    };
    let (before, after) = rayon::join(|| old.open(&settings.limits), || new.open(&settings.limits));
    let (before, after) = (before?, after?);
    crate::release::ensure_same_package(&before, &after)?;
    let gaps = Gaps::between(Some(&before), &after, &settings.options()?);
    gaps.obstacles.iter().chain(&gaps.warnings).for_each(|gap| console.warn(gap));
    let versions = Versions::new(&before, &after, settings.limits)?;
    let is_wanted = |path: &str| {
        let inside =
            std::iter::successors(Some(path), |path| path.split_once('/').map(|(_, rest)| rest));
        glob.as_ref().is_none_or(|glob| inside.into_iter().any(|path| glob.is_match(path)))
    };
    let changed: Vec<&FilePair> =
        versions.files.iter().filter(|pair| !pair.same && is_wanted(pair.path)).collect();
    if changed.is_empty() {
        console.notice(if glob.is_some() {
            "no changed file matches the glob"
        } else {
            "no file changed"
        });
    }
    let markers = settings.options()?.example_markers.filter(|_| arguments.hide_cosmetic);
    let style = DiffStyle { colored: Console::is_colored(), cosmetic_markers: markers.as_ref() };
    let heading = format!("{} {} → {}", after.package(), title(old), title(new));
    console.print(&format!("{}\n", name_line(&heading)))?;
    for batch in changed.chunks(BATCH) {
        let diffs: Vec<Result<String>> = batch
            .par_iter()
            .with_max_len(1)
            .map(|pair| diff_of(pair, style, &settings.limits))
            .collect();
        if !console.print(&diffs.into_iter().collect::<Result<String>>()?)? {
            break;
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// A wheel goes by its version and tags, as in `1.2.0__py3-none-any.whl`.
fn title(input: &Input) -> String {
    let name = input.label.rsplit(['/', '\\']).next().unwrap_or_default();
    match (&input.version, name.splitn(3, '-').nth(2).filter(|_| name.ends_with(".whl"))) {
        (Some(version), Some(tags)) => format!("{version}__{tags}"),
        _ => input.label.clone(),
    }
}

fn diff_of(pair: &FilePair, style: DiffStyle, limits: &Limits) -> Result<String> {
    let text = |file: Option<&File>| match file.map(|file| file.read(limits)) {
        None => Ok(Some(String::new())),
        Some(bytes) if is_python(pair.path) => {
            bytes.map(|bytes| crate::python::decode(&bytes).ok())
        }
        Some(bytes) => Ok(bytes
            .ok()
            .and_then(|bytes| String::from_utf8(bytes).ok())
            .filter(|text| !text.contains('\0'))),
    };
    Ok(match (text(pair.files.old)?, text(pair.files.new)?) {
        (Some(old), Some(new)) => file_diff(pair.path, [&old, &new], style),
        _ => format!("\n{}\n\n(changed, but not text that can be shown)\n", name_line(pair.path)),
    })
}
