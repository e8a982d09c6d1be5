//! Published wheels at pinned versions. The expected entries are model-labelled from the wheels' source.

use api_changelog::api::Strategy;

use crate::escaping::assert_inert;
use crate::properties::changes_json;
use crate::support::{Scratch, assert_has, entries, published_wheel};

/// The notes, and the breaking entries.
fn compare(package: &str, old: &str, new: &str) -> (String, Vec<String>) {
    let (scratch, old, new) =
        (Scratch::new(), published_wheel(package, old), published_wheel(package, new));
    let mut release = scratch.releases(&["gen", &old, &new]).remove(0);
    release["changes"].as_array_mut().unwrap().retain(|change| change["category"] == "breaking");
    assert_inert(&scratch.run(&["gen", &old, &new, "--full"]).success());
    (scratch.run(&["gen", &old, &new]).success(), entries(&release))
}

#[test]
#[ignore = "downloads wheels"]
fn a_dozen_real_changes_come_out_of_a_huge_diff() {
    let (notes, breaking) = compare("pulumi-gcp", "7.13.0", "7.14.1");
    assert_eq!(breaking.len(), 3);
    assert_has(
        &notes,
        &[
            "`cavium_certs`",
            "`access_token` is no longer marked secret",
            "project_id_or_num` may now be `None`",
            "input type `DeploymentConfig`",
            "default is now `ARTIFACT_REGISTRY`",
        ],
    );
    assert!(notes.lines().count() < 40);
}

#[test]
#[ignore = "downloads wheels"]
fn generator_rewrites_break_nothing() {
    for (old, new) in [("4.16.0", "4.18.0"), ("4.18.0", "4.18.4"), ("4.19.1", "4.21.4")] {
        assert_eq!(compare("pulumi-random", old, new).1, [""; 0], "{old} {new}");
    }
}

#[test]
#[ignore = "downloads wheels"]
fn an_output_that_may_be_none_is_the_only_break() {
    assert_eq!(
        compare("pulumi-gcp", "10.1.1", "10.2.0").1,
        ["output-made-optional pulumi_gcp.diagflow.Generator.summarization_context"]
    );
}

#[test]
#[ignore = "downloads wheels"]
fn hand_written_libraries_show_the_breaks_of_their_own_changelogs() {
    let breaking = compare("click", "8.0.4", "8.1.0").1.join("\n");
    assert_has(
        &breaking,
        &[
            "click.Parameter(autocompletion)",
            "click.Path(executable)",
            "click.get_os_args",
            "click.MultiCommand.resultcallback",
        ],
    );
    let breaking = compare("httpx", "0.27.2", "0.28.0").1.join("\n");
    assert_has(&breaking, &["httpx.Client(app)", "httpx.Client(proxies)"]);
    assert!(!compare("pydantic", "2.9.2", "2.10.0").1.join("\n").contains("pydantic.Field"));
    assert_eq!(compare("Django", "5.1.3", "5.1.4").1, [""; 0]);
}

#[test]
#[ignore = "downloads wheels"]
fn loading_on_demand_equals_parsing_everything() {
    for (package, old, new) in [
        ("Django", "5.1", "5.2"),
        ("pydantic", "2.9.2", "2.10.0"),
        ("openai", "1.57.0", "1.58.0"),
        ("SQLAlchemy", "2.0.30", "2.0.36"),
        ("pulumi-gcp", "7.13.0", "7.14.1"),
    ] {
        let limits = api_changelog::settings::Settings::default().limits;
        let sides = [old, new].map(|version| {
            api_changelog::snapshot::open_archive(
                published_wheel(package, version).as_ref(),
                "the wheel",
                &limits,
            )
            .unwrap()
        });
        let [quick, thorough] = [Strategy::default(), Strategy::ParseEverything]
            .map(|strategy| changes_json(&sides, strategy));
        let first_difference =
            quick.lines().zip(thorough.lines()).position(|(quick, thorough)| quick != thorough);
        let around = |text: &str| {
            text.lines()
                .skip(first_difference.unwrap_or(0).saturating_sub(8))
                .take(16)
                .collect::<Vec<_>>()
                .join("\n")
        };
        assert!(
            quick == thorough,
            "{package}:\n{}\n\nbut parsing everything gives\n{}",
            around(&quick),
            around(&thorough)
        );
    }
}

#[test]
#[ignore = "downloads wheels"]
fn a_replayed_history_gives_the_changes_of_its_wheels() {
    let versions = "6.7 7.0 7.1 7.1.1 7.1.2 8.0.0 8.0.1 8.0.2 8.0.3 8.0.4 8.1.0 8.1.1 8.1.2 8.1.3 8.1.4 8.1.5 8.1.6 8.1.7 8.1.8 8.2.0 8.2.1";
    let (repository, wheels) = (Scratch::new(), Scratch::new());
    repository.git(&["init", "-q"]);
    for version in versions.split(' ') {
        let wheel = published_wheel("click", version);
        wheels.write(&format!("dist/{version}.whl"), std::fs::read(&wheel).unwrap());
        let _ = std::fs::remove_dir_all(repository.path("src"));
        zip::ZipArchive::new(std::fs::File::open(wheel).unwrap())
            .unwrap()
            .extract(repository.path("src"))
            .unwrap();
        repository
            .write(".gitignore", "*.dist-info\n")
            .write("setup.py", "")
            .commit(version)
            .git(&["tag", &format!("v{version}")]);
    }
    let api_changes = |release: &serde_json::Value| {
        entries(release).into_iter().filter(|entry| entry.contains(" click")).collect::<Vec<_>>()
    };
    let [from_git, from_wheels] =
        [repository.releases(&["gen", "--all"]), wheels.releases(&["gen", "dist", "--all"])]
            .map(|all| all.iter().map(api_changes).collect::<Vec<_>>());
    assert_eq!(from_git.len(), 21);
    assert_eq!(from_git[..20], from_wheels[..20]);
}
