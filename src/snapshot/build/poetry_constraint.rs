//! Spells Poetry's version constraints as PEP 440 does.

use std::sync::LazyLock;

use regex::Regex;

use crate::text;
use crate::version::Version;

static TERM: LazyLock<Regex> =
    LazyLock::new(|| text::pattern(r"(\^|~=?|[<>!]=|<>|[<>]|={1,3})? *([^ ,<>=~^|!][^ ,<>=~^|]*)"));

/// An operator and a version.
type Bound = (&'static str, String);

/// The ranges that `||` joins, each as its bounds. A range without bounds takes any version.
fn ranges(constraint: &str) -> Vec<Vec<Bound>> {
    let parts = constraint.split('|').filter(|part| !part.trim().is_empty());
    let bounds_in = |part| {
        let terms = TERM.captures_iter(part);
        terms
            .flat_map(|term| bounds(term.get(1).map_or("", |found| found.as_str()), &term[2]))
            .collect()
    };
    parts.map(bounds_in).collect()
}

fn bounds(operator: &str, version: &str) -> Vec<Bound> {
    let version = version.trim_start_matches('v');
    let stem = version.trim_end_matches(['*', 'x', 'X', '.']);
    let is_wildcard = stem.len() < version.len();
    let exact = if is_wildcard { format!("{stem}.*") } else { stem.to_owned() };
    match operator {
        _ if stem.is_empty() => Vec::new(),
        "^" | "~" => {
            let upper = Version::parse(stem).map(|version| ("<", upper_bound(operator, &version)));
            [(">=", stem.to_owned())].into_iter().chain(upper).collect()
        }
        "!=" | "<>" => vec![("!=", exact)],
        _ => match ["~=", ">=", "<=", ">", "<"].into_iter().find(|known| *known == operator) {
            Some(operator) => vec![(operator, stem.to_owned())],
            None => vec![("==", exact)],
        },
    }
}

/// `^` lets all but the first number that is not zero rise, and `~` all but the first two.
fn upper_bound(operator: &str, version: &Version) -> String {
    let mut numbers = version.pep440().release().to_vec();
    let last = numbers.len() - 1;
    let first_set = numbers.iter().position(|number| *number != 0).unwrap_or(last);
    let raised = if operator == "^" { first_set.min(2) } else { last.min(1) };
    numbers[raised] = numbers[raised].saturating_add(1);
    numbers[raised + 1..].fill(0);
    pep440_rs::Version::new(numbers).to_string()
}

fn spelled(bounds: &[Bound]) -> String {
    bounds
        .iter()
        .map(|(operator, version)| format!("{operator}{version}"))
        .collect::<Vec<_>>()
        .join(",")
}

/// PEP 440 has no union, so one keeps its `||`.
pub(super) fn specifiers(constraint: &str) -> String {
    let ranges = ranges(constraint);
    if ranges.iter().any(Vec::is_empty) {
        return String::new();
    }
    ranges.iter().map(|range| spelled(range)).collect::<Vec<_>>().join(" || ")
}

/// `Requires-Python`, where a union becomes the range from its lowest to its highest version.
pub(super) fn python_range(constraint: &str) -> String {
    let ranges = ranges(constraint);
    if ranges.len() < 2 {
        return specifiers(constraint);
    }
    let bound = |range: &[Bound], operators: &[&str]| {
        let (operator, version) =
            range.iter().find(|(operator, _)| operators.contains(operator))?;
        Some((Version::parse(version.trim_end_matches(".*"))?, *operator))
    };
    // A range without such a bound makes the union unbounded too.
    let each =
        |operators| ranges.iter().map(|range| bound(range, operators)).collect::<Option<Vec<_>>>();
    let lowest = each(&[">=", ">", "==", "~="]).and_then(|all| all.into_iter().min());
    let highest = each(&["<", "<="]).and_then(|all| all.into_iter().max());
    let bounds = lowest.map(|(version, _)| (version, ">=")).into_iter().chain(highest);
    spelled(&bounds.map(|(version, operator)| (operator, version.to_string())).collect::<Vec<_>>())
}

/// The marker for a dependency's `python` key.
pub(super) fn python_marker(constraint: &str) -> Option<String> {
    let test = |(operator, version): &Bound| {
        let version = version.trim_end_matches(".*");
        let variable =
            if version.matches('.').count() > 1 { "python_full_version" } else { "python_version" };
        format!("{variable} {operator} '{version}'")
    };
    let ranges = ranges(constraint);
    let each = ranges.iter().map(|range| range.iter().map(test).collect::<Vec<_>>().join(" and "));
    let is_bounded = !ranges.is_empty() && !ranges.iter().any(Vec::is_empty);
    is_bounded.then(|| each.collect::<Vec<_>>().join(" or "))
}

#[test]
fn every_form_of_constraint_is_spelled() {
    for (constraint, expected) in [
        ("^1.2.3", ">=1.2.3,<2.0.0"),
        ("^0.0.3", ">=0.0.3,<0.0.4"),
        ("~1.2", ">=1.2,<1.3"),
        ("~= 1.2", "~=1.2"),
        ("1.2", "==1.2"),
        ("=1.2", "==1.2"),
        ("4.2.*", "==4.2.*"),
        ("4.x", "==4.*"),
        ("*", ""),
        (">= 1.2 < 1.5, != 1.3.*", ">=1.2,<1.5,!=1.3.*"),
        ("5.0.* || ^6", "==5.0.* || >=6,<7"),
    ] {
        assert_eq!(specifiers(constraint), expected);
    }
    assert_eq!(python_range("~2.7 || ^3.6"), ">=2.7,<4.0");
}
