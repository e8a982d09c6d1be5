"""Compares the uses that `--used-by` calls breaking with the errors that an upgrade adds to ty's output.

Each line of the list is `PACKAGE OLD NEW CLIENT`, where CLIENT is `name==version` or a folder. ty must be installed.
Prints a Markdown table with both times, and then what only one of the two tools reports, for a person to read.
"""

import argparse
import ast
import json
import re
import subprocess
import tempfile
import time
import zipfile
from pathlib import Path

from check import install, read_pairs, wheel

DIAGNOSTIC = re.compile(r"^(.+?):(\d+):\d+: (?:error|warning)\[([\w-]+)\] (.*)$", re.MULTILINE)


def timed(command, folder):
    times = []
    for _ in range(3):
        start = time.perf_counter()
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        times.append(time.perf_counter() - start)
    if done.returncode > 1:
        raise RuntimeError(f"{command}: {done.stderr}")
    return done.stdout, min(times)


def type_errors(search_path, folder, empty):
    command = ["ty", "check", "--output-format=concise", f"--python={empty}"]
    command += [f"--extra-search-path={site}" for site in search_path]
    output, seconds = timed([*command, "--config=analysis.respect-type-ignore-comments=false", "."], folder)
    return {(file, int(line), rule): message for file, line, rule, message in DIAGNOSTIC.findall(output)}, seconds


def our_breaks(binary, wheels, folder):
    output, seconds = timed([binary, "gen", *wheels, "--used-by=.", "--format=json"], folder)
    uses = [(entry, use) for entry in json.loads(output)["releases"][0]["changes"] for use in entry["uses"]]
    breaks = {
        (use["file"], use["line"]): f"{entry['kind']} {entry['path']}"
        for entry, use in uses
        if use["status"] == "certain" and entry.get("breaks") == "runtime"
    }
    return breaks, {(use["file"], use["line"]) for _, use in uses}, seconds


def statement_of(folder, file, line):
    """The tools point at different lines of one statement, so both are taken to its first."""
    statements = [node for node in ast.walk(ast.parse((folder / file).read_bytes())) if isinstance(node, ast.stmt)]
    return file, max((node.lineno for node in statements if node.lineno <= line <= node.end_lineno), default=line)


def check_pair(line, binary, scratch):
    package, old, new, client = line.split()
    folder = Path(client)
    if "==" in client:
        folder = scratch / "client"
        zipfile.ZipFile(wheel(*client.split("=="))).extractall(folder)
    empty = scratch / "empty"
    subprocess.run(["python3", "-m", "venv", "--without-pip", empty], check=True)
    wheels = [wheel(package, old), wheel(package, new)]
    zipfile.ZipFile(wheels[1]).extractall(scratch / "new")
    # Both runs have the old version's dependencies, so that the package alone differs.
    site = install(package, old)
    before, first = type_errors([site], folder, empty)
    after, second = type_errors([scratch / "new", site], folder, empty)
    breaks, reported, seconds = our_breaks(binary, wheels, folder)
    _, plain = timed([binary, "gen", *wheels, "--format=json"], folder)

    errors = {key: message for key, message in after.items() if key not in before}
    with_error = {statement_of(folder, file, at) for file, at, _ in errors}
    with_use = {statement_of(folder, *place) for place in reported}
    only_ours = [(place, what) for place, what in breaks.items() if statement_of(folder, *place) not in with_error]
    only_theirs = [(key, what) for key, what in errors.items() if statement_of(folder, *key[:2]) not in with_use]
    counts = [len(breaks), len(breaks) - len(only_ours), len(errors), len(only_theirs)]
    times = f"{plain * 1000:,.0f} ms | {seconds * 1000:,.0f} ms | {(first + second) / seconds:.1f}x"
    print(f"| {package} {old} to {new} | {client} | {' | '.join(map(str, counts))} | {times} |", flush=True)
    return [
        f"{client}: only {tool}: {':'.join(map(str, place))}: {what}"
        for tool, found in (("changelog", only_ours), ("ty", only_theirs))
        for place, what in found
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=lambda path: Path(path).resolve())
    parser.add_argument("--pairs", default="client-pairs", help="a file, or a list in this folder")
    parser.add_argument("--only", action="append", default=[], help="the lines that hold this text")
    arguments = parser.parse_args()
    print("| Upgrade | Client | Breaks | Also ty's | ty's | Only ty's | Plain | `--used-by` | Faster than ty |")
    print("|---|---|---:|---:|---:|---:|---:|---:|---:|")
    differences = []
    for line in read_pairs(arguments.pairs, arguments.only):
        with tempfile.TemporaryDirectory() as scratch:
            differences += check_pair(line, arguments.binary, Path(scratch))
    print("", *differences, sep="\n")


if __name__ == "__main__":
    main()
