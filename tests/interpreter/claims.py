"""Turns a tool's report into claims that the interpreter can be asked about."""

import json
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

REMOVALS = {
    "module-removed",
    "module-moved",
    "class-removed",
    "function-removed",
    "name-removed",
    "name-moved",
    "name-renamed",
    "method-removed",
    "attribute-removed",
    "enum-member-removed",
    "field-removed",
}
SIGNATURES = {
    "parameter-removed",
    "parameter-renamed",
    "parameter-required",
    "required-parameter-added",
    "parameter-inserted",
    "parameters-reordered",
    "parameter-made-keyword-only",
    "parameter-made-positional-only",
    "parameter-name-claimed",
    "field-required",
    "required-field-added",
}
UNDECIDED = {"removal-unconfirmed", "signature-changed", "definition-changed", "parameter-absorbed"}
GRIFFE = """
import griffe, json, sys
old, new, *tops = sys.argv[1:]
found = []
for top in tops:
    load = lambda site: griffe.load(top, search_paths=[site], resolve_aliases=True, allow_inspection=False)
    found += [(each.kind.name, each.obj.path) for each in griffe.find_breaking_changes(load(old), load(new))]
print(json.dumps(found))
"""


@dataclass(frozen=True)
class Claim:
    kind: str
    # "removal", "signature", "import", "replacement" or "other" for a run-time break; else "undecided".
    sort: str
    # Every spelling of the fact, without the parameter.
    paths: list[str]
    parameter: str = ""
    is_field: bool = False


def owner(path: str) -> str:
    return path.rpartition(".")[0]


def flatten(changes: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    for change in changes:
        yield change
        yield from flatten(change["includes"])


def sort_of(change: dict[str, Any]) -> str | None:
    kind = change["kind"]
    if change.get("breaks") != "runtime":
        # To say that only type checkers will mind is not to report a run-time break.
        return "undecided" if kind in UNDECIDED | REMOVALS | SIGNATURES else None
    if kind in REMOVALS:
        return "removal"
    if kind in SIGNATURES:
        return "signature"
    return {"import-broken": "import", "definition-replaced": "replacement"}.get(kind, "other")


def our_claims(binary: str, wheels: list[Path]) -> list[Claim]:
    command = [binary, "gen", "-q", "--format", "json", *map(str, wheels)]
    output = subprocess.run(command, check=True, capture_output=True).stdout
    claims = []
    for change in flatten(json.loads(output)["releases"][0]["changes"]):
        sort = sort_of(change)
        if sort is None:
            continue
        paths = [path.partition("(")[0] for path in [change["path"], *change["symbols"]]]
        parameter = change["path"].partition("(")[2].removesuffix(")")
        is_field = change["noun"] == "field"
        # A field that must now be given is a parameter of its class.
        if is_field and sort == "signature":
            parameter = paths[0].rpartition(".")[2]
            paths = [owner(path) for path in paths]
        claims.append(Claim(change["kind"], sort, list(dict.fromkeys(paths)), parameter, is_field))
    return claims


def griffe_claims(sites: list[Path], tops: list[str]) -> list[Claim]:
    command = [sys.executable, "-c", GRIFFE, *map(str, sites), *tops]
    output = subprocess.run(command, capture_output=True, check=True).stdout
    sorts = {"OBJECT_REMOVED": "removal", "OBJECT_CHANGED_KIND": "replacement"}
    sorts |= dict.fromkeys(["PARAMETER_MOVED", "PARAMETER_REMOVED", "PARAMETER_CHANGED_KIND"], "signature")
    sorts |= dict.fromkeys(["PARAMETER_CHANGED_REQUIRED", "PARAMETER_ADDED_REQUIRED"], "signature")
    found = {(sorts[kind], path.removesuffix(".__init__")) for kind, path in json.loads(output) if kind in sorts}
    return [Claim(sort, sort, [path]) for sort, path in sorted(found)]
