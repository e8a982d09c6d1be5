"""Holds claims to what the probe saw in both versions, and finds the real breaks that no claim reports."""

import collections
import inspect
import itertools
from dataclasses import dataclass, field
from typing import Any

from claims import Claim, owner

SORTS = ("removal", "signature", "import")
# What the probe saw at one path; empty if looking at it raised.
Sight = dict[str, Any]
# The name, the `inspect` kind and whether it has a default, for each parameter.
Parameters = list[tuple[str, Any, bool]]

# Why a claim is not judged. Such a claim is neither right nor false.
OTHER_KIND = "claims of a kind that the probe does not test, such as a lost base"
NOT_SHOWN = "claims that the interpreter can judge on none of their paths"
# Why something is not among the real breaks.
WITH_OWNER = "paths that went with their module or class, which is the one break"
SAME_DEFINITION = "further paths to a broken definition, which is the one break"
NEVER_IMPORTED = "old modules that do not import here, mostly for want of an extra or a platform"
UNREADABLE = "public paths where the interpreter cannot tell whether they exist or which calls work"


@dataclass
class Evidence:
    # Each public path of the old version, with its definition and whether a statement binds it.
    api: dict[str, tuple[str, bool]]
    unimportable: dict[str, str]
    old: dict[str, Sight]
    new: dict[str, Sight]

    def at(self, path: str) -> tuple[Sight, Sight]:
        return self.old.get(path, {}), self.new.get(path, {})


@dataclass
class Score:
    counts: collections.Counter[tuple[str, str]] = field(default_factory=collections.Counter)
    left_out: collections.Counter[str] = field(default_factory=collections.Counter)
    faults: list[str] = field(default_factory=list)
    # What was left out, by name.
    notes: list[str] = field(default_factory=list)


def breaks_calls(old: Parameters, new: Parameters) -> bool:
    """Whether Python's own binding rejects, or binds differently, a call that the old signature took."""

    def build(rows: Parameters) -> inspect.Signature:
        empty = inspect.Parameter.empty
        each = [inspect.Parameter(name, kind, default=0 if default else empty) for name, kind, default in rows]
        return inspect.Signature(each, __validate_parameters__=False)

    before, after = build(old), build(new)
    offered = [row for row in old if not (row[0].startswith("_") and row[2] and row[1])]
    positional = [row[0] for row in itertools.takewhile(lambda row: row[1] <= 1 and row in offered, old)]
    kinds = {row[1] for row in old}
    for count in range(len(positional) + 1 + (2 in kinds and offered == old)):
        rest = [row for row in offered if row[1] in (1, 3) and row[0] not in positional[:count]]
        for keywords in ([row[0] for row in rest if not row[2]], [row[0] for row in rest] + ["zz"] * (4 in kinds)):
            arguments, named = (positional + ["extra"])[:count], {name: name for name in keywords}
            try:
                before.bind(*arguments, **named)
            except TypeError:
                continue
            try:
                bound = after.bind(*arguments, **named).arguments
            except TypeError:
                return True
            for name, value in bound.items():
                was_named = isinstance(value, str) and (value == "extra" or before.parameters[value].kind == 1)
                if was_named and name != value:
                    return True
    return False


# The next four answer True or False, or None where the interpreter cannot tell.


def is_gone(before: Sight, after: Sight) -> bool | None:
    if not before.get("exists") or "exists" not in after:
        return None
    if not after["exists"]:
        return True
    # A name in place of a module cannot be imported from.
    return bool(before.get("module") and not after.get("module") and before.get("signature") is None)


def is_removed(before: Sight, after: Sight) -> bool | None:
    """Gone, or left as a function that only raises."""
    gone = is_gone(before, after)
    if gone is not False:
        return gone
    if before.get("raises") or not before.get("callable", True):
        return False
    if after.get("raises", False) is False:
        return None if after.get("raises_through_helper") and not before.get("raises_through_helper") else False
    if after["raises"] and before.get("raises") is False and not before.get("raises_through_helper"):
        return True
    return None


def rejects_calls(before: Sight, after: Sight) -> bool | None:
    old, new = before.get("signature"), after.get("signature")
    if old is not None and after.get("plain_value"):
        return True
    if old is None or new is None:
        return None
    # A signature of nothing but `*args, **kwargs` does not say which calls worked.
    if old and new and all(kind in (2, 4) for _, kind, _ in old):
        return None
    return old != new and breaks_calls(old, new)


def stops_importing(before: Sight, after: Sight) -> bool | None:
    if after.get("exists"):
        return False
    # If it failed before too, the cause may be this machine.
    return True if before.get("exists") and "error" in after else None


def is_private(path: str) -> bool:
    return any(part.startswith("_") for part in path.split("."))


def is_untouched(parameter: str, before: Sight, after: Sight) -> bool:
    """Whether the parameter has the same kind, default and place in both versions."""
    places = []
    for sight in (before, after):
        rows = enumerate(sight["signature"] or [])
        places.append([(row, None if row[1] > 1 else index) for index, row in rows if row[0] == parameter])
    return bool(places[0]) and places[0] == places[1]


def is_absorbed(parameter: str, before: Sight, after: Sight) -> bool:
    old, new = ({row[0] for row in sight["signature"]} for sight in (before, after))
    return parameter in old - new and any(row[1] == 4 for row in after["signature"])


def judge_path(claim: Claim, path: str, evidence: Evidence) -> bool | None:
    before, after = evidence.at(path)
    if claim.sort == "import":
        return stops_importing(before, after)
    # A private class may move or be renamed freely, so its old path says nothing about its members.
    if is_private(owner(path)) and not evidence.new.get(owner(path), {}).get("exists"):
        return None
    # A function that shares its module's name may stay, while the module cannot be imported from.
    if claim.kind.startswith("module-") and before.get("module") and after.get("module") is False:
        return True
    if claim.sort == "removal":
        return is_removed(before, after)
    answer = rejects_calls(before, after)
    # Binding cannot show what a body does with a keyword that now goes to `**kwargs`.
    if answer is False and is_absorbed(claim.parameter, before, after):
        return None
    # A break in one parameter does not bear out a claim about another.
    return False if answer and is_untouched(claim.parameter, before, after) else answer


def judge_claim(claim: Claim, evidence: Evidence, score: Score) -> None:
    """One false path makes the claim false, so that many aliases cannot water a fault down."""
    if claim.sort not in SORTS:
        score.left_out[OTHER_KIND] += 1
        score.notes.append(f"not judged {claim.kind}: {claim.paths[0]}")
        return
    answers = {path: judge_path(claim, path, evidence) for path in claim.paths}
    false = [path for path, answer in answers.items() if answer is False]
    if not false and not any(answers.values()):
        score.left_out[NOT_SHOWN] += 1
        score.notes.append(f"not judged {claim.kind}: {claim.paths[0]}")
        return
    score.counts[claim.sort, "claimed"] += 1
    if false:
        score.counts[claim.sort, "false"] += 1
        suffix = f"({claim.parameter})" if claim.parameter else ""
        shown = ", ".join(path + suffix for path in false)
        score.faults.append(f"false {claim.kind}: {shown} [{len(false)} of {len(answers)} paths]")


def break_at(path: str, evidence: Evidence) -> str | None:
    before, after = evidence.at(path)
    if stops_importing(before, after):
        return "import"
    if is_removed(before, after):
        return "removal"
    return "signature" if rejects_calls(before, after) else None


def is_unreadable(before: Sight, after: Sight) -> bool:
    has_signature = before.get("signature") is not None
    differs = has_signature and before["signature"] != after.get("signature")
    return is_removed(before, after) is None or differs and rejects_calls(before, after) is None


def real_breaks(evidence: Evidence, score: Score) -> dict[tuple[str, str], list[str]]:
    """The paths of each real break, by its sort and definition."""
    breaks = collections.defaultdict(list)
    for path, (definition, _) in evidence.api.items():
        sort = break_at(path, evidence)
        holder = evidence.at(owner(path))
        if sort is None:
            if is_unreadable(*evidence.at(path)):
                score.left_out[UNREADABLE] += 1
                score.notes.append(f"unreadable: {path}")
        # Only an owner that is itself counted can stand for its members.
        elif owner(path) in evidence.api and (is_gone(*holder) or stops_importing(*holder)):
            score.left_out[WITH_OWNER] += 1
        else:
            score.left_out[SAME_DEFINITION] += (sort, definition) in breaks
            breaks[sort, definition].append(path)
    score.left_out[NEVER_IMPORTED] += len(evidence.unimportable)
    score.notes += [f"never imported: {name} [{error}]" for name, error in evidence.unimportable.items()]
    return breaks


def reported_paths(claims: list[Claim]) -> dict[str, set[str]]:
    """The paths that the claims name, by sort."""
    reported = collections.defaultdict(set)
    for claim in claims:
        reported[claim.sort].update(claim.paths)
        # A removed field is also a removed parameter of its class.
        if claim.is_field and claim.sort == "removal":
            reported["signature"].update(map(owner, claim.paths))
    return reported


def describe(sort: str, before: Sight, after: Sight) -> str:
    if sort == "import":
        return str(after["error"])
    if sort == "removal":
        return "gone" if is_gone(before, after) else "only raises"
    if after["signature"] is None:
        return "no longer callable"
    marks = {0: "/", 2: "*", 3: "*,", 4: "**"}
    old, new = (
        " ".join(marks.get(kind, "") + name + "=" * default for name, kind, default in sight["signature"])
        for sight in (before, after)
    )
    return f"({old}) -> ({new})"


def score_pair(claims: list[Claim], evidence: Evidence) -> Score:
    score = Score()
    for claim in claims:
        if claim.sort != "undecided":
            judge_claim(claim, evidence, score)
    reported = reported_paths(claims)
    for (sort, _), paths in real_breaks(evidence, score).items():
        score.counts[sort, "real"] += 1
        with_owners = {*paths, *map(owner, paths)}
        # The claim must be of this sort: a lost base does not warn of a changed constructor.
        if reported[sort] & set(paths) or reported["replacement"] & with_owners:
            score.counts[sort, "found"] += 1
            continue
        # These three only say where to look. They all count against recall.
        if reported["undecided"] & with_owners:
            outcome = "undecided"
        elif any(evidence.api[path][1] for path in paths):
            outcome = "missed"
        else:
            outcome = "generated"
        score.counts[sort, outcome] += 1
        score.faults.append(f"{outcome} {sort}: {paths[0]} [{describe(sort, *evidence.at(paths[0]))}]")
    return score
