"""Compares our run-time breaks with what the interpreter sees in both versions.

Installs each release into a scratch folder and imports it, so it runs the packages' code.
Exits 1 under 99.5% precision or 95% recall, and 2 if a pair cannot be installed, imported or compared.
"""

import argparse
import collections
import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import judge
from claims import griffe_claims, our_claims, owner

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent.parent / "scripts"))
from wheels import CACHE, wheel

LEAST_PRECISION = 0.995
LEAST_RECALL = 0.95
COLUMNS = ("claimed", "false", "real", "found", "undecided", "generated", "missed")


def install(package: str, version: str) -> Path:
    site = CACHE / "sites" / f"{package}-{version}"
    if not site.exists():
        site.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=site.parent) as scratch:
            partial = Path(scratch, "site")
            pip = [sys.executable, "-m", "pip", "install", "-q", "--only-binary", ":all:", "--no-compile"]
            subprocess.run([*pip, "--target", partial, wheel(package, version)], check=True, capture_output=True)
            partial.rename(site)
    return site


def probe(site: Path, tops: list[str], asked: set[str] | None = None) -> Any:
    with tempfile.TemporaryDirectory() as scratch:
        output, question = Path(scratch, "output"), Path(scratch, "question")
        command = [sys.executable, "-S", "-P", str(HERE / "probe.py"), str(site), str(output), *tops]
        if asked is not None:
            question.write_text(json.dumps(sorted(asked)))
            command += ["--ask", str(question)]
        environment = {"HOME": scratch, "PATH": os.environ["PATH"]}
        done = subprocess.run(
            command,
            cwd=scratch,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=600,
            check=False,
        )
        if not output.exists():
            raise ImportError(f"{site.name}: {last_line(done.stderr)}")
        return json.loads(output.read_text())


def list_api(site: Path, tops: list[str]) -> Any:
    listing = probe(site, tops)
    if not listing["api"].keys() - set(tops):
        raise ImportError(f"{site.name}: the probe found no public names")
    return listing


def last_line(output: bytes) -> str:
    return output.decode(errors="replace").strip().rpartition("\n")[2] or "no message"


def check_pair(line: str, arguments: argparse.Namespace) -> dict[str, judge.Score]:
    package, old, new, *tops = line.split()
    tops = tops or [package.lower().replace("-", "_")]
    sites = [install(package, version) for version in (old, new)]
    listing = list_api(sites[0], tops)
    if arguments.imports_only:
        list_api(sites[1], tops)
        return {}
    claims = {"changelog": our_claims(arguments.binary, [wheel(package, old), wheel(package, new)])}
    if arguments.griffe:
        claims["griffe"] = griffe_claims(sites, tops)
    claimed = {path for each in claims.values() for claim in each for path in claim.paths}
    asked = {*listing["api"], *claimed, *filter(None, map(owner, claimed))}
    before, after = (probe(site, tops, asked) for site in sites)
    evidence = judge.Evidence(listing["api"], listing["unimportable"], before, after)
    return {tool: judge.score_pair(each, evidence) for tool, each in claims.items()}


def explain(error: Exception) -> str:
    if isinstance(error, subprocess.CalledProcessError) and error.stderr:
        return f"exit status {error.returncode}: {last_line(error.stderr)}"
    return str(error)


def read_pairs(name: str, only: list[str]) -> list[str]:
    """The name is a file, or one of the lists in this folder without its `.txt`."""
    file = Path(name) if Path(name).is_file() else HERE / f"{name}.txt"
    lines = [line.strip() for line in file.read_text().splitlines()]
    lines = [line for line in lines if line and not line.startswith("#")]
    for text in only:
        if not any(text in line for line in lines):
            raise ValueError(f"no pair in {file} matches {text!r}")
    if not lines:
        raise ValueError(f"{file} has no pairs")
    return [line for line in lines if not only or any(text in line for text in only)]


def tally(score: judge.Score, sorts: tuple[str, ...]) -> dict[str, int]:
    return {column: sum(score.counts[sort, column] for sort in sorts) for column in COLUMNS}


def percent(part: int, whole: int) -> str:
    return f"{part / whole:.2%}" if whole else "n/a"


def print_tables(totals: dict[str, judge.Score]) -> None:
    print(f"| Tool | Break | {' | '.join(COLUMNS)} | precision | recall |")
    print(f"|---|---|{'---:|' * (len(COLUMNS) + 2)}")
    for tool, score in totals.items():
        for name in (*judge.SORTS, "all"):
            row = tally(score, judge.SORTS if name == "all" else (name,))
            precision = percent(row["claimed"] - row["false"], row["claimed"])
            recall = percent(row["found"], row["real"])
            print(f"| {tool} | {name} | {' | '.join(map(str, row.values()))} | {precision} | {recall} |")
    print("\n| Left out of | What | Count |\n|---|---|---:|")
    left_out = totals["changelog"].left_out
    for reason in (judge.OTHER_KIND, judge.NOT_SHOWN):
        print(f"| precision | {reason} | {left_out[reason]} |")
    for reason in (judge.WITH_OWNER, judge.SAME_DEFINITION, judge.NEVER_IMPORTED, judge.UNREADABLE):
        print(f"| recall | {reason} | {left_out[reason]} |")
    # The probe lists the API by importing it, and makes no instances and no calls.
    print("| recall | members of instances, and of private or nested classes; types; behaviour | not sought |")


def gate(score: judge.Score, least_recall: float) -> int:
    row = tally(score, judge.SORTS)
    right = row["claimed"] - row["false"]
    if not row["claimed"] and not row["real"]:
        print("ERROR: these pairs have no claims and no breaks, so there is no score", file=sys.stderr)
        return 2
    passed = right >= LEAST_PRECISION * row["claimed"] and row["found"] >= least_recall * row["real"]
    print(
        f"\n{'PASS' if passed else 'FAIL'}: precision {percent(right, row['claimed'])} (needs {LEAST_PRECISION:.1%}),"
        f" recall {percent(row['found'], row['real'])} (needs {least_recall:.0%})"
    )
    return 0 if passed else 1


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", nargs="?")
    parser.add_argument("--pairs", default="pairs", help="a file, or a list in this folder, such as more-pairs")
    parser.add_argument("--only", action="append", default=[], help="keep the pairs with this text; may be repeated")
    parser.add_argument("--least-recall", type=float, default=LEAST_RECALL, help="the share under which it fails")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="how many pairs to check at once")
    parser.add_argument("--imports-only", action="store_true", help="install and import the pairs, and run no tool")
    parser.add_argument("--griffe", action="store_true", help="score griffe too; it must be installed")
    parser.add_argument("--verbose", action="store_true", help="list what could not be judged too")
    arguments = parser.parse_args()
    if not arguments.binary and not arguments.imports_only:
        parser.error("give the binary to check, or --imports-only")
    try:
        arguments.lines = read_pairs(arguments.pairs, arguments.only)
    except (OSError, ValueError) as error:
        parser.error(str(error))
    return arguments


def main() -> int:
    arguments = parse_arguments()
    totals: dict[str, judge.Score] = collections.defaultdict(judge.Score)
    errors = 0
    with ThreadPoolExecutor(arguments.jobs) as pool:
        runs = [(line, pool.submit(check_pair, line, arguments)) for line in arguments.lines]
        for line, run in runs:
            pair = " ".join(line.split()[:3])
            try:
                scores = run.result()
            except (ImportError, OSError, ValueError, subprocess.SubprocessError) as error:
                print(f"ERROR: {pair}: {explain(error)}", file=sys.stderr, flush=True)
                errors += 1
                continue
            for tool, score in scores.items():
                totals[tool].counts += score.counts
                totals[tool].left_out += score.left_out
                if tool == "changelog":
                    for fault in score.faults + (score.notes if arguments.verbose else []):
                        print(f"{pair}: {fault}", flush=True)
    if errors:
        print(f"ERROR: {errors} of {len(runs)} pairs could not be checked, so there is no score", file=sys.stderr)
        return 2
    if arguments.imports_only:
        print(f"Both sides of all {len(runs)} pairs install and import")
        return 0
    print(f"\n{len(runs)} pairs\n")
    print_tables(totals)
    return gate(totals["changelog"], arguments.least_recall)


if __name__ == "__main__":
    sys.exit(main())
