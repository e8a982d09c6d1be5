"""Compares our removals and signature breaks with what the interpreter sees in both versions.

Usage: check.py BINARY [--pairs FILE] [--only TEXT] [--griffe] [--verbose]

Installs each release into a scratch folder and imports it, so it runs the packages' code.
Fails if 1% or more of our claims are false, or 1% or more of the real breaks go unmentioned.
"""

import argparse
import collections
import inspect
import itertools
import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent.parent / "scripts"))
from wheels import CACHE, wheel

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


def install(package, version):
    site = CACHE / "sites" / f"{package}-{version}"
    if not site.exists():
        site.parent.mkdir(parents=True, exist_ok=True)
        partial = tempfile.mkdtemp(dir=site.parent)
        pip = [sys.executable, "-m", "pip", "install", "-q", "--only-binary", ":all:", "--no-compile"]
        subprocess.run([*pip, "--target", partial, wheel(package, version)], check=True, capture_output=True)
        os.rename(partial, site)
    return site


def probe(site, tops, asked=None):
    with tempfile.TemporaryDirectory() as scratch:
        output, question = Path(scratch, "output"), Path(scratch, "question")
        question.write_text(json.dumps(sorted(asked or [])))
        command = [sys.executable, "-S", "-P", HERE / "probe.py", site, output, *tops]
        command += [] if asked is None else ["--ask", question]
        environment = {"HOME": scratch, "PATH": os.environ["PATH"]}
        subprocess.run(
            command,
            cwd=scratch,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=600,
            check=False,
        )
        return json.loads(output.read_text())


def breaks_calls(old, new):
    """Whether Python's own binding rejects, or binds differently, a call that the old signature took."""

    def build(rows):
        each = [inspect.Parameter(name, kind, default=0 if default else inspect._empty) for name, kind, default in rows]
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


def flatten(changes):
    for change in changes:
        yield change
        yield from flatten(change["includes"])


def our_claims(binary, package, old, new):
    command = [binary, "gen", "-q", "--format", "json", wheel(package, old), wheel(package, new)]
    output = subprocess.run(command, check=True, capture_output=True).stdout
    claims = []
    for change in flatten(json.loads(output)["releases"][0]["changes"]):
        paths = [path.split("(")[0] for path in [change["path"], *change["symbols"]]]
        owners = [path.rpartition(".")[0] for path in paths]
        if change["kind"] in UNDECIDED:
            claims.append(("undecided", paths))
        elif change["kind"] in REMOVALS and change["breaks"] == "runtime":
            claims.append(("removal", paths))
            claims += [("implied", owners)] if change["noun"] == "field" else []
        elif change["kind"] in SIGNATURES and change["breaks"] == "runtime":
            claims.append(("signature", owners if change["noun"] == "field" else paths))
        elif change["category"] == "breaking":
            claims.append(("replacement" if change["kind"] == "definition-replaced" else "implied", paths))
    return claims


def griffe_claims(sites, tops):
    output = subprocess.run([sys.executable, "-c", GRIFFE, *sites, *tops], capture_output=True, check=False).stdout
    sorts = {"OBJECT_REMOVED": "removal", "OBJECT_CHANGED_KIND": "replacement"}
    sorts |= dict.fromkeys(["PARAMETER_MOVED", "PARAMETER_REMOVED", "PARAMETER_CHANGED_KIND"], "signature")
    sorts |= dict.fromkeys(["PARAMETER_CHANGED_REQUIRED", "PARAMETER_ADDED_REQUIRED"], "signature")
    found = {
        (sorts[kind], path.removesuffix(".__init__")) for kind, path in json.loads(output or "[]") if kind in sorts
    }
    return [(sort, [path]) for sort, path in sorted(found)]


def verdict(path, old, new):
    """ "removal", "signature", "fine", or None where the interpreter cannot tell."""
    before, after = old.get(path), new.get(path)
    if not before or not before["exists"] or not after:
        return None
    if not after["exists"] or before.get("module") and not after.get("module") and before.get("signature") is None:
        return "removal"
    if before.get("signature") is None or after.get("signature") is None:
        return "exists"
    # A signature of nothing but `*args, **kwargs` does not say which calls worked.
    if before["signature"] and all(kind in (2, 4) for _, kind, _ in before["signature"]) and after["signature"]:
        return "exists"
    differs = before["signature"] != after["signature"]
    return "signature" if differs and breaks_calls(before["signature"], after["signature"]) else "fine"


def score(claims, api, verdicts):
    counts, faults = collections.Counter(), []
    for sort, paths in claims:
        seen = verdicts[paths[0]]
        if sort in ("removal", "signature") and seen and (sort, seen) != ("signature", "exists"):
            counts[sort, "claimed"] += 1
            if seen not in (sort, "removal"):
                counts[sort, "false"] += 1
                faults.append(f"false {sort}: {paths[0]}")
    said = {
        level: {path for sort, paths in claims if (sort == "undecided") == level for path in paths} for level in (0, 1)
    }
    gone = {path for sort, paths in claims if sort in ("removal", "replacement") for path in paths}
    facts = collections.defaultdict(list)
    for path, (definition, is_written) in api.items():
        # What goes with a removed module or class is no fact of its own.
        if verdicts[path] in ("removal", "signature") and verdicts.get(path.rpartition(".")[0]) != "removal":
            facts[verdicts[path], definition, is_written].append(path)
    for (sort, _, is_written), paths in facts.items():
        counts[sort, "real"] += 1
        parents = {path.rpartition(".")[0] for path in paths}
        if not (said[0] & set(paths) or gone & parents):
            outcome = "undecided" if said[1] & {*paths, *parents} else "missed" if is_written else "generated"
            counts[sort, outcome] += 1
            faults.append(f"{outcome} {sort}: {paths[0]}")
    return counts, faults


def check_pair(line, arguments):
    package, old, new, *tops = line.split()
    tops = tops or [package.lower().replace("-", "_")]
    sites = [install(package, version) for version in (old, new)]
    claims = {"changelog": our_claims(arguments.binary, package, old, new)}
    if arguments.griffe:
        claims["griffe"] = griffe_claims(sites, tops)
    api = probe(sites[0], tops)
    asked = {*api, *(paths[0] for each in claims.values() for _, paths in each)}
    seen = [probe(site, tops, asked) for site in sites]
    verdicts = {path: verdict(path, *seen) for path in asked}
    return {tool: score(each, api, verdicts) for tool, each in claims.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("--pairs", type=Path, default=HERE / "pairs.txt")
    parser.add_argument("--only", default="")
    parser.add_argument("--griffe", action="store_true", help="score griffe too; it must be installed")
    parser.add_argument("--verbose", action="store_true", help="list what we leave undecided too")
    arguments = parser.parse_args()
    lines = [line for line in arguments.pairs.read_text().splitlines() if line[:1].isalpha() and arguments.only in line]
    totals = collections.defaultdict(collections.Counter)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for line, scores in zip(lines, pool.map(lambda line: check_pair(line, arguments), lines), strict=True):
            for tool, (counts, faults) in scores.items():
                totals[tool] += counts
                for fault in faults if tool == "changelog" else []:
                    if arguments.verbose or not fault.startswith(("undecided", "generated")):
                        print(f"{' '.join(line.split()[:3])}: {fault}", flush=True)
    columns = ["claimed", "false", "real", "undecided", "generated", "missed"]
    print(f"\n{len(lines)} pairs\n\n| Tool | Break | {' | '.join(columns)} |\n|---|---|{'---:|' * len(columns)}")
    for (tool, counts), sort in itertools.product(totals.items(), ("removal", "signature")):
        print(f"| {tool} | {sort} | {' | '.join(str(counts[sort, column]) for column in columns)} |")
    ours = {column: sum(totals["changelog"][sort, column] for sort in ("removal", "signature")) for column in columns}
    return int(ours["false"] * 100 >= max(ours["claimed"], 1) or ours["missed"] * 100 >= max(ours["real"], 1))


if __name__ == "__main__":
    sys.exit(main())
