//! What the words of a change say that it is for.

use std::sync::LazyLock;

use regex::Regex;

use super::{Title, caseless};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intent {
    Security,
    Removal,
    Deprecation,
    Feature,
    Fix,
    Speed,
    Change,
    /// The words give no sign.
    Unclear,
    /// The author says that users see nothing of it.
    Housekeeping,
}

/// What conventional commits, news fragments and changelogs call each intent.
const LABELS: &[(Intent, &[&str])] = &[
    (Intent::Security, &["sec", "security", "vulnerability"]),
    (
        Intent::Removal,
        &["backward", "backwards", "breaking", "removal", "removals", "removed", "upgrade"],
    ),
    (Intent::Deprecation, &["deprecated", "deprecation", "deprecations"]),
    (
        Intent::Feature,
        &[
            "add",
            "added",
            "enh",
            "enhancement",
            "enhancements",
            "feat",
            "feature",
            "features",
            "new",
        ],
    ),
    (Intent::Fix, &["bug", "bugfix", "bugfixes", "critical", "fix", "fixed", "fixes", "hotfix"]),
    (Intent::Speed, &["perf", "performance", "speed"]),
    (
        Intent::Change,
        &[
            "change",
            "changed",
            "changes",
            "improvement",
            "improvements",
            "other",
            "packaging",
            "vendor",
        ],
    ),
    (
        Intent::Housekeeping,
        &[
            "bench",
            "ci",
            "cleanup",
            "cln",
            "contrib",
            "doc",
            "docs",
            "documentation",
            "internal",
            "lint",
            "misc",
            "process",
            "ref",
            "refactor",
            "refactors",
            "rel",
            "release",
            "sty",
            "style",
            "test",
            "tests",
            "trivial",
            "tst",
            "typ",
            "typing",
        ],
    ),
];

static ADVISORY: LazyLock<Regex> = LazyLock::new(|| {
    caseless(r"\b(?:CVE-[0-9]{4}-[0-9]{4,}|GHSA(?:-[a-z0-9]{4}){3}|PYSEC-[0-9]{4}-[0-9]+)")
});
static SECURITY: LazyLock<Regex> = LazyLock::new(|| {
    caseless(
        r"\b(?:security (?:fix|issue|hole|bug|advisor|patch|release)|vulnerab|xss\b|redos\b|ssrf\b|(?:sql|command|header|shell|crlf) injection|(?:path|directory) traversal|denial.of.service|request smuggling)",
    )
});
static HOUSEKEEPING: LazyLock<Regex> = LazyLock::new(|| {
    caseless(concat!(
        r"\b(?:refactor\w*|clean ?ups?|cleaning|tidy|typos?|spelling|lint\w*|ruff|flake8|pylint|isort|mypy|pyright|pyupgrade|pre-commit|reformat|",
        r"type (?:hints?|annotations?|checking|errors?|ignores?)|(?:dead|unused|redundant|unnecessary|leftover|unreachable|duplicated?) (?:code|imports?|variables?|checks?|branch\w*|functions?|methods?)|",
        r"coverage|changelog$|f-strings|docstrings?|ci|leftovers?|relock\w*|moderni[sz]ation|skip (?:news|changelog)|(?:un+ec+es+ary|unused) \S+ imports?)\b|",
        r"^(?:tests? |(?:add|more|flesh out) .*\b(?:tests|docs)\b)|",
        r"^(?:simplif\w+ (?:\w+ )?(?:code|logic|implementation|tests?)\b|clean|moderni[sz]e|extract |inline |move .* (?:to|into) .*\b(?:module|file|package|py)\b|rename (?:private|internal|local|variable)|(?:remove|delete) unused|(?:add|fix|improve|update|more) (?:\w+ )?(?:tests?|ci|coverage|docs|documentation|comments?|typing|types|annotations?)(?: for .*)?$)|",
        r"^(?:(?:prepare|bump|start)(?: for| the| to)* )?(?:(?:release|version)(?: to| version)* ?)?v?[0-9]+\.[0-9][\w.]*(?: release)?$",
    ))
});
static FEATURE: LazyLock<Regex> = LazyLock::new(|| {
    caseless(
        r"^(?:add(?:s|ed|ing)?|support(?:s|ed)?|allow(?:s|ed)?|implement(?:s|ed)?|introduce[sd]?|expose[sd]?|enable[sd]?|accept|provide|new)\b|^additional\b|\b(?:support(?: for\b|$)|implementation of\b|(?:env(?:ironment)? var(?:iable)?|option|flag)$)|^make .*(?:configur|customi[sz]|chain|overrid|pickle?|hash)able\b",
    )
});
static FIX_OPENING: LazyLock<Regex> = LazyLock::new(|| {
    caseless(
        r"^(?:(?:hot|bug)?fix\w*|correct\w*|avoid\w*|prevent\w*|don.?t|do not|never|handle[sd]?|ensure[sd]?|make sure|preserve[sd]?|keep|kept|restore[sd]?|respect|honou?r|stop|resolve[sd]?|work ?around|catch|guard|escape|close|repair|properly|always|only|ignore|skip|check(?:s|ed)?|validate[sd]?|reject|recogni[sz]e|consider|raise \S*(?:error|exception)`?|(?:add|added) (?:the |a )?missing)\b",
    )
});
static FIX_WORD: LazyLock<Regex> = LazyLock::new(|| {
    caseless(
        r"\b(?:fix(?:e[sd])?|bugs?|regression|crash\w*|leaks?|hangs?|deadlock|race|incorrect\w*|correctly|properly|wrong\w*|broken|edge case|infinite|unstable|instability|should|robust|deterministic|errors?$)\b",
    )
});
static CHANGE_OPENING: LazyLock<Regex> = LazyLock::new(|| {
    caseless(
        r"^(?:bump|change|decrease|deprecate|disable|drop(?:pe)?|increase|lower|migrate|move|pin|raise|reduce|relax|remove|rename|replace|require|switch|unpin|upgrade)[sd]?\b",
    )
});
static SPEED: LazyLock<Regex> = LazyLock::new(|| {
    caseless(r"\b(?:speed\w*|faster|optimi[sz]\w*|performance|quadratic|lazy|lazily)\b")
});
static CLOSES_ISSUE: LazyLock<Regex> =
    LazyLock::new(|| caseless(r"\bfix(?:e[sd])?:? +(?:#|https://)"));
/// What people call the commits that finish the one before.
static AFTERTHOUGHT: LazyLock<Regex> = LazyLock::new(|| {
    caseless(
        r"^(?:wip\b|oops|fixup|follow.?up$|nits?$|(?:address\w*|apply|applied|implement|after|from|per)\b.*\b(?:review|comments|feedback|suggestions?)|(?:code |pr )?(?:review|feedback)(?: \w+)?$)",
    )
});
static VAGUE: LazyLock<Regex> = LazyLock::new(|| {
    caseless(concat!(
        r"^(?:\S*|(?:update[sd]?|edit|modify|change[sd]?|create|fix|patch|delete) (?:\S+\.\w{1,4}|it|this|code|files?|bugs?|things|stuff|[0-9]+|(?:issue )?#[0-9]+)|",
        r"(?:small|minor|more|some|misc\w*|various|few|quick|manual|api|sdk|general|bug)[ ,]+(?:\w+ )?(?:fix(?:es)?|changes?|updates?|tweaks?|improvements?)|",
        r"add files via upload|initial commit|codegen .*|(?:auto.?)?(?:re.?)?generated? (?:the |all )?(?:\w+ )?(?:sdks?|clients?|code|files|protos?|models|stubs|bindings|from)\b.*|regenerate.*|",
        r"update (?:the )?(?:generated|openapi|api spec|sdks?\b).*|openapi spec update.*|sdk (?:update|regeneration).*)$",
    ))
});

impl Intent {
    /// The intent that a type, a fragment's suffix or a heading names.
    pub(super) fn of_label(label: &str) -> Option<Self> {
        let label = label.to_lowercase();
        let mut words = label.split(|letter: char| !letter.is_alphabetic());
        words
            .find_map(|word| LABELS.iter().find(|(_, labels)| labels.contains(&word)))
            .map(|(intent, _)| *intent)
    }

    pub(super) fn names_advisory(text: &str) -> bool {
        ADVISORY.is_match(text)
    }

    /// `branch` is the name of a pull request's branch, and `body` the rest of its messages.
    pub(super) fn of(title: &Title, branch: &str, body: &str) -> Self {
        let (words, labelled) = (title.subject(), title.label.as_deref().and_then(Self::of_label));
        let by_branch = || branch.split(['/', '-', '_']).take(2).find_map(Self::of_label);
        let is_for_security =
            title.scope.as_deref() == Some("security") && labelled == Some(Self::Fix);
        let is_chore = title.label.as_deref() == Some("chore");
        let is_tidying = title.scope.as_deref() == Some("internal")
            || HOUSEKEEPING.is_match(words) && !words.contains("behavio");
        match labelled {
            _ if is_for_security
                || SECURITY.is_match(words)
                || ADVISORY.is_match(words)
                || ADVISORY.is_match(body) =>
            {
                Self::Security
            }
            Some(Self::Removal | Self::Deprecation) => Self::Change,
            Some(intent) => intent,

            None if is_chore && words.contains("dependencies") || is_tidying => Self::Housekeeping,
            None if SPEED.is_match(words) && !FIX_WORD.is_match(words) => Self::Speed,
            None if FIX_OPENING.is_match(words) => Self::Fix,
            None if FEATURE.is_match(words) && !CHANGE_OPENING.is_match(words) => Self::Feature,
            None if FIX_WORD.is_match(words) => Self::Fix,
            None if CHANGE_OPENING.is_match(words) => Self::Change,
            None if CLOSES_ISSUE.is_match(body) => Self::Fix,
            None => by_branch()
                .filter(|intent| matches!(intent, Self::Fix | Self::Feature))
                .unwrap_or(Self::Unclear),
        }
    }
}

impl Title {
    /// Whether it tells a reader nothing, as "Update client.py" does.
    pub fn is_vague(&self) -> bool {
        let is_name = self.label.is_some()
            && !self.words.contains(' ')
            && !self.words.is_empty()
            && Intent::of_label(&self.words).is_none()
            && !self.words.eq_ignore_ascii_case("update");
        !is_name && (VAGUE.is_match(self.subject()) || self.is_afterthought())
    }

    pub(super) fn is_afterthought(&self) -> bool {
        AFTERTHOUGHT.is_match(&self.words)
    }
}

#[test]
fn words_tell_the_intent() {
    for (subject, intent) in [
        ("Don't drop the timeout of a redirect", Intent::Fix),
        ("Add missing header to HEAD responses", Intent::Fix),
        ("Add a security scheme for tokens", Intent::Feature),
        ("Fix path traversal in static files", Intent::Security),
        ("chore: raise the default timeout", Intent::Change),
        ("Use a pool for redirects", Intent::Unclear),
        ("Fix typo in an error message", Intent::Housekeeping),
        ("Version 1.2.0", Intent::Housekeeping),
        ("Drop support for Python 3.8", Intent::Change),
        ("Avoid a quadratic scan", Intent::Speed),
    ] {
        assert_eq!(Intent::of(&Title::parse(subject), "", ""), intent, "{subject}");
    }
    for vague in [
        "Update client.py",
        "feat(api): api update",
        "Regenerate the SDK",
        "wip",
        "Address review comments",
    ] {
        assert!(Title::parse(vague).is_vague(), "{vague}");
    }
    assert!(!Title::parse("Update the client's timeout").is_vague());
}
