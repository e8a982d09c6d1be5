//! Where `gen --write` puts notes in changelogs of many styles.

use api_changelog::document::{Markup, ReleaseNotes, Standing, update};
use api_changelog::version::Version;
use regex::Regex;

const NOTES: &str = "Summary.\n\n### Added\n\n- New.";

fn entry(version: &str, standing: Standing) -> ReleaseNotes {
    ReleaseNotes {
        version: Version::parse(version),
        date: Version::parse(version).map(|_| "2024-05-06".into()),
        since: Some("1.0.0".into()),
        notes: NOTES.into(),
        standing,
    }
}

/// In `after`, `«` and `»` stand for the markers, and `@` for the whole block of the usual notes.
#[track_caller]
fn assert_updated(before: &str, entry: ReleaseNotes, after: &str) {
    let start = Regex::new(r"<!-- api-changelog:start since=1.0.0 digest=\w{8} -->").unwrap();
    let expected = after.replace('@', &format!("«\n\n{NOTES}\n\n»"));
    let entries = [entry];
    for (mark, line_end) in [("", "\n"), ("", "\r"), ("\u{feff}", "\r\n")] {
        let dress = |text: &str| format!("{mark}{}", text.replace('\n', line_end));
        let once = update(&dress(before), Markup::Markdown, &entries, false).unwrap().text;
        let shown = start.replace_all(&once, "«").replace("<!-- api-changelog:end -->", "»");
        assert_eq!(shown, dress(&expected));
        assert_eq!(update(&once, Markup::Markdown, &entries, false).unwrap().text, once);
    }
}

/// `%` marks the place of the new section of 1.1.0.
#[track_caller]
fn assert_placed(marked: &str, heading: &str) {
    let after = marked.replace("%\n", &format!("{heading}\n\n@\n\n"));
    assert_updated(&marked.replace("%\n", ""), entry("1.1.0", Standing::Named), &after);
}

/// The headings of releases after writing `version`, apart by `|`.
fn headings(before: &str, version: &str) -> String {
    let text = update(
        &before.replace('|', "\n\n"),
        Markup::Markdown,
        &[entry(version, Standing::Past)],
        false,
    );
    let text = text.unwrap().text.replace(" - 2024-05-06", "");
    let lines = text.lines().filter(|line| line.starts_with('#') && !line.contains("Added"));
    lines.collect::<Vec<_>>().join("|")
}

const USUAL: &str = "## [1.1.0] - 2024-05-06";

#[test]
fn a_section_goes_in_version_order_under_a_heading_like_the_others() {
    for (old, new) in [
        ("## [1.0] - 2024-01-01", USUAL),
        ("## v1.0.0 (2024-01-01) - Codename", "## v1.1.0 (2024-05-06)"),
        ("## [1.0.0](https://x.test/tag/v1.0.0)", "## [1.1.0](https://x.test/tag/v1.1.0)"),
        (
            "## [1.0.0](https://x.test/compare/v0.9.0...v1.0.0) (2024-01-01)",
            "## [1.1.0](https://x.test/compare/v1.0.0...v1.1.0) (2024-05-06)",
        ),
        ("1.0.0\n-----", "1.1.0\n-----"),
        ("## Version 1.0", "## Version 1.1.0"),
        ("## Version 1.0\n\nReleased 2024-01-05", "## Version 1.1.0\n\nReleased 2024-05-06"),
        ("## pkg 1.0.0 (22nd January, 2024)", "## pkg 1.1.0 (6th May, 2024)"),
        ("## 2024.01.05 - 1.0.0", "## 2024.05.06 - 1.1.0"),
        ("## 05.01.2024: v1.0.0", "## 06.05.2024: v1.1.0"),
        (
            "## Friday, January 5th, 2024 - Version 1.0.0",
            "## Monday, May 6th, 2024 - Version 1.1.0",
        ),
        ("## 2024-01-05", USUAL),
        ("## 2024.01.05", USUAL),
        ("**1.0.0**", USUAL),
        ("<h2>1.0.0</h2>", USUAL),
    ] {
        assert_placed(&format!("# Log\n\nIntro.\n\n%\n{old}\n\n- Old.\n"), new);
    }
    assert_placed("# Log\n\n%\n* 1.0.0 (2024-01-05)\n\n- Old.\n", USUAL);
    assert_placed("## 1.10\n\n### Python 3.9 support\n\n%\n## 0.9\n", "## 1.1.0");
    assert_placed(
        "---\ntitle: Pkg 0.1\n---\n\n## Upgrading to 0.5\n\nText.\n\n%\n## 1.0\n",
        "## 1.1.0",
    );
    assert_placed("## 2024-06-01\n\n%\n## 2024-01-01\n", USUAL);
    assert_placed("## [2.0]\n\n- Newer.\n\n%\n<!-- links -->\n[2.0]: https://example.com\n", USUAL);
    assert_placed(
        "# Log\n\n```\n## 1.1.0\n<!-- api-changelog:start -->\n```\n\n%\n## 1.0\n",
        "## 1.1.0",
    );
}

#[test]
fn bullets_and_the_level_of_categories_are_the_files_own() {
    let before = "## 1.0.0\n\n#### Fixed\n\n* Old.\n";
    let after = format!("## 1.1.0\n\n«\n\nSummary.\n\n#### Added\n\n* New.\n\n»\n\n{before}");
    assert_updated(before, entry("1.1.0", Standing::Named), &after);
}

#[test]
fn restructured_text_keeps_its_own_adornments_labels_and_line_ends() {
    let before = "=======\nChanges\n=======\n\n.. _v1:\n\n`1.0.0 <https://x.test/v1.0.0>`_ - 2024-01-01\n**********************************************\n\nFixed\n^^^^^\n\n* Old.\n";
    let attributes = Regex::new(r" since=1.0.0 digest=\w+").unwrap();
    for line_end in ["\n", "\r\n"] {
        let entries = [entry("1.1.0", Standing::Named)];
        let once =
            update(&before.replace('\n', line_end), Markup::Rst, &entries, false).unwrap().text;
        assert_eq!(update(&once, Markup::Rst, &entries, false).unwrap().text, once);
        let title = "`1.1.0 <https://x.test/v1.1.0>`_ - 2024-05-06";
        let new = format!(
            "{title}\n{}\n\n.. api-changelog:start\n\nSummary.\n\nAdded\n^^^^^\n\n* New.\n\n.. api-changelog:end\n\n.. _v1:",
            "*".repeat(title.len())
        );
        let shown = attributes.replace(&once, "");
        assert_eq!(shown, before.replace(".. _v1:", &new).replace('\n', line_end));
    }
}

#[test]
fn an_underline_grows_with_its_heading() {
    let before = "Log\n===\n\n1.1 (unreleased)\n----------------\n\n1.0 (November 25th, 2023)\n-------------------------\n";
    let after =
        update(before, Markup::Rst, &[entry("1.1.0", Standing::Named)], false).unwrap().text;
    assert!(
        after.contains("\n1.1 (May 6th, 2024)\n-------------------\n\n.. api-changelog:start"),
        "{after}"
    );
}

#[test]
fn an_anchor_stays_with_its_heading_and_a_comment_above() {
    for anchor in [
        "<a id='changelog-1.0.0'></a>\n",
        "<a name=\"1.0.0\"></a>\n\n",
        "<a name=\"1.0.0\" />\n",
        "<div id=\"v1\"></div>\n",
        "(v1-0-0)=\n",
    ] {
        assert_placed(
            &format!("# Log\n\n<!-- insertion marker -->\n\n%\n{anchor}## 1.0.0\n"),
            "## 1.1.0",
        );
        assert_placed(&format!("# Log\n\n%\n{anchor}1.0.0\n-----\n"), "1.1.0\n-----");
    }
}

#[test]
fn the_order_and_the_levels_of_the_file_are_followed() {
    let nested = "## 1.1.0|### 1.1.1 (May 1, 2023)|### 1.1.3|## 1.0.0|### 1.0.1";
    let series = "## 1.1.x series|### 1.1.1|### 1.1.0|## 1.0.x series|### 1.0.0";
    for (before, version, after) in [
        ("## 0.9|## 1.0|## Licence", "1.1", "## 0.9|## 1.0|## 1.1|## Licence"),
        ("# 1.0.0", "1.1.0", "# 1.1.0|# 1.0.0"),
        ("### 1.0.1|## 1.0.0", "1.1.0", "## 1.1.0|### 1.0.1|## 1.0.0"),
        ("## 1.1.0|### 1.0.1|## 1.0.0", "1.1.1", "### 1.1.1|## 1.1.0|### 1.0.1|## 1.0.0"),
        ("## 2.1|## 1.9|## 2.0", "2.0.1", "## 2.1|## 1.9|## 2.0.1|## 2.0"),
        (nested, "1.1.2", &nested.replace("### 1.1.3", "### 1.1.2 (May 6, 2024)|### 1.1.3")),
        (nested, "1.2.0", &format!("## 1.2.0|{nested}")),
        (nested, "1.1.1", nested),
        (series, "1.1.2", &series.replace("### 1.1.1", "### 1.1.2|### 1.1.1")),
        (series, "1.2.0", &format!("## 1.2.x series|### 1.2.0|{series}")),
        ("## 2024-05-06|## 2024-01-01", "1.1.0", "## 2024-05-06|## 2024-01-01"),
        ("## 2024.6.1|## 2024.1.5", "2024.3.1", "## 2024.6.1|## 2024.3.1|## 2024.1.5"),
    ] {
        assert_eq!(headings(before, version), after);
    }
}

#[test]
fn any_pending_heading_takes_unreleased_notes_and_hands_its_text_to_the_release() {
    for heading in ["## [Unreleased]", "dev\n---", "## Latest Changes", "## NEXT (UNRELEASED)"] {
        let before = format!("# Log\n\n{heading}\n\nBy hand.\n\n## 1.0\n");
        let unreleased = before.replace("By hand.", "By hand.\n\n@");
        assert_updated(&before, entry("", Standing::Current), &unreleased);
        let released = unreleased.replace("By hand.", "## 1.1.0\n\nBy hand.");
        assert_updated(&before, entry("1.1.0", Standing::Named), &released);
    }
    let numbered = "## 1.1.0 (unreleased)\n\n## 1.0\n";
    assert_updated(
        numbered,
        entry("", Standing::Current),
        "## 1.1.0 (unreleased)\n\n@\n\n## 1.0\n",
    );
    assert_updated(
        numbered,
        entry("1.1.0", Standing::Named),
        "## 1.1.0 (2024-05-06)\n\n@\n\n## 1.0\n",
    );
}

#[test]
fn a_form_to_fill_in_stays_under_the_pending_heading() {
    for form in ["- \\[Short description.\\]", "### Added\n\n<!-- Add yours. -->", "Nothing yet."] {
        assert_placed(&format!("## dev\n\n{form}\n\n%\n## 1.0\n"), "## 1.1.0");
    }
}

#[test]
fn a_backfill_leaves_unreleased_alone() {
    let link = "[Unreleased]: https://example.com/compare/v1.0.0...HEAD\n";
    let before = format!("## [Unreleased]\n\n- Mine.\n\n## 1.0\n\n{link}");
    let before =
        update(&before, Markup::Markdown, &[entry("", Standing::Current)], false).unwrap().text;
    for (version, standing) in [("1.1.0", Standing::Past), ("0.9.0", Standing::Named)] {
        let after =
            update(&before, Markup::Markdown, &[entry(version, standing)], false).unwrap().text;
        assert!(after.starts_with(before.split("## 1.0").next().unwrap()), "{after}");
        assert!(after.contains(&format!("## {version}")) && after.ends_with(link), "{after}");
    }
}

#[test]
fn keep_a_changelog_stays_whole() {
    let before = "\
## [Unreleased]

### Features

- Mine.

### Security

- Safer.

## [1.0.0]

[unreleased]: https://example.com/compare/v1.0.0...HEAD
[1.0.0]: https://example.com/1
";
    let after = "\
## [Unreleased]

## [1.1.0] - 2024-05-06

«\n\nSummary.\n\n»

### Features

- Mine.

«\n\n- New.\n\n»

### Security

- Safer.

«\n\n### Fixed\n\n- Mended.\n\n_Counted._\n\n»

## [1.0.0]

[unreleased]: https://example.com/compare/v1.1.0...HEAD
[1.1.0]: https://example.com/compare/v1.0.0...v1.1.0
[1.0.0]: https://example.com/1
";
    let notes = format!("{NOTES}\n\n### Fixed\n\n- Mended.\n\n_Counted._");
    assert_updated(before, ReleaseNotes { notes, ..entry("1.1.0", Standing::Named) }, after);
}

#[test]
fn a_block_goes_below_what_people_wrote_and_above_a_dividing_rule() {
    let named = || entry("1.1.0", Standing::Named);
    assert_updated(
        "## 1.1.0 (soon)\n\nBy hand.\n## 1.0\n",
        named(),
        "## 1.1.0 (soon)\n\nBy hand.\n\n@\n\n## 1.0\n",
    );
    assert_updated(
        "## 1.1.0\n\nBy hand.\n\n---\n\n## 1.0",
        named(),
        "## 1.1.0\n\nBy hand.\n\n@\n\n---\n\n## 1.0",
    );
}

#[test]
fn a_pending_heading_takes_the_version_that_the_release_gets() {
    let before = "## 1.0.1 (unreleased)\n\n- Mine.\n\n## 1.0.0\n";
    let after = "## 1.1.0 (2024-05-06)\n\n- Mine.\n\n@\n\n## 1.0.0\n";
    assert_updated(before, entry("1.1.0", Standing::Named), after);
}

#[test]
fn prose_about_development_stays_where_it_is() {
    assert_placed("# Log\n\n## Development\n\nHow to add an entry.\n\n%\n## 1.0.0\n", "## 1.1.0");
}
