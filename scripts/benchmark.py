"""Times changelog beside `unzip` plus `diff -ru`, and beside griffe, on pinned wheels. Prints Markdown tables.

Usage: benchmark.py BINARY [--griffe] [--only TEXT] [--pair NAME OLD NEW]
       benchmark.py BINARY --tags 100 1000
       benchmark.py BINARY --release CLONE OLD..NEW PACKAGE_FOLDER    (beside git-cliff, which must be installed)

Every figure is a whole process, the best of several runs with warm caches. Needs GNU time, unzip, diff and git.
"""

import argparse
import shutil
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from wheels import wheel

Pair = tuple[str, str, str]
Command = Sequence[str | Path]

# The code was tuned on these, slow ones on purpose.
TUNED: list[Pair] = [
    ("Django", "5.1", "5.2"),
    ("SQLAlchemy", "2.0.30", "2.0.36"),
    ("pulumi-gcp", "10.1.1", "10.2.0"),
    ("pulumi-gcp", "7.13.0", "7.14.1"),
    ("pulumi-oci", "1.36.0", "1.37.0"),
    ("pulumi-azure-native", "3.4.0", "3.5.0"),
    ("pulumi-cloudflare", "5.49.1", "6.0.0"),
    ("pulumi-aws", "6.83.0", "7.0.0"),
    ("stripe", "11.6.0", "12.0.0"),
    ("azure-mgmt-storage", "24.0.1", "25.0.0"),
]
# These were chosen before they were timed. Tuning on them would spoil them.
UNTUNED: list[Pair] = [
    ("pandas", "2.1.4", "2.2.0"),
    ("scipy", "1.13.1", "1.14.0"),
    ("matplotlib", "3.8.4", "3.9.0"),
    ("ansible-core", "2.16.7", "2.17.0"),
    ("pulumi-azure", "6.10.0", "6.11.0"),
    ("pulumi-alicloud", "3.62.0", "3.63.0"),
    ("pulumi-kubernetes", "4.18.0", "4.19.0"),
    ("azure-mgmt-network", "27.0.0", "28.0.0"),
    ("google-cloud-aiplatform", "1.70.0", "1.71.0"),
    ("cloudflare", "4.0.0", "4.1.0"),
]
INTERFACE_PAIRS: list[Pair] = [("Django", "5.1", "5.2"), ("pulumi-gcp", "10.1.1", "10.2.0")]
HISTORY = "6.7 7.0 7.1 7.1.1 7.1.2 8.0.0 8.0.1 8.0.2 8.0.3 8.0.4 8.1.0 8.1.1 8.1.2 8.1.3 8.1.4 8.1.5 8.1.6 8.1.7 8.1.8 8.2.0 8.2.1"
BASELINE = 'unzip -q "$0" -d old && unzip -q "$1" -d new; diff -ru old new'
GRIFFE = """
import griffe, sys
old, new = (griffe.load(sys.argv[1], search_paths=[side], allow_inspection=False) for side in ("old", "new"))
for breakage in griffe.find_breaking_changes(old, new):
    print(breakage.kind, breakage.obj.path)
"""


@dataclass
class Measure:
    seconds: float
    megabytes: int

    def __str__(self) -> str:
        return f"{self.seconds * 1000:,.0f} ms, {self.megabytes:,} MB"


def measure(command: Command, folder: Path, runs: int = 5, prepare: Callable[[], object] = lambda: None) -> Measure:
    times, peaks = [], []
    with tempfile.NamedTemporaryFile("r") as report:
        for _ in range(runs):
            prepare()
            start = time.perf_counter()
            timed = ["/usr/bin/time", "-q", "-f", "%M", "-o", report.name, *command]
            done = subprocess.run(timed, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=False)
            times.append(time.perf_counter() - start)
            # diff and the gate exit 1 when they find something.
            if done.returncode > 1 or b"Traceback" in done.stderr:
                sys.exit(f"{command} failed: {done.stderr.decode()}")
            peaks.append(int(Path(report.name).read_text()) // 1024)
    return Measure(min(times), max(peaks))


def clear(folder: Path, *names: str) -> None:
    for name in names:
        shutil.rmtree(folder / name, ignore_errors=True)


def against_others(binary: Path, pair: Pair, folder: Path, with_griffe: bool) -> tuple[str, float]:
    """A row of the table, and how many times faster than unzip and diff we are."""
    package, *versions = pair
    wheels = [wheel(package, version) for version in versions]
    ours = measure([binary, "gen", *wheels], folder, runs=7)
    baseline = measure(["sh", "-c", BASELINE, *wheels], folder, 3, lambda: clear(folder, "old", "new"))
    ratio = baseline.seconds / ours.seconds
    row = f"| {package} {' to '.join(versions)} | {ours} | {baseline.seconds * 1000:,.0f} ms | {ratio:.1f}x |"
    if with_griffe:
        griffe = measure([sys.executable, "-c", GRIFFE, package.lower().replace("-", "_")], folder, runs=1)
        row += f" {griffe} | {griffe.seconds / ours.seconds:,.0f}x |"
    return row, ratio


def print_pairs(binary: Path, pairs: Sequence[Pair], with_griffe: bool) -> None:
    others = ["unzip + diff", "Ratio", *(["griffe", "Ratio"] if with_griffe else [])]
    print(f"| Wheels | changelog | {' | '.join(others)} |\n|---|---:|{'---:|' * len(others)}")
    ratios = []
    for pair in pairs:
        with tempfile.TemporaryDirectory() as folder:
            row, ratio = against_others(binary, pair, Path(folder), with_griffe)
        print(row, flush=True)
        ratios.append(ratio)
    print(f"\nGeometric mean of {len(ratios)}: {statistics.geometric_mean(ratios):.1f}x")


def git(folder: Path, *arguments: str) -> None:
    identity = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com", "-c", "gc.auto=0"]
    subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True)


def unpack(package: str, version: str, folder: Path) -> None:
    clear(folder, "src")
    with zipfile.ZipFile(wheel(package, version)) as archive:
        archive.extractall(folder / "src", [name for name in archive.namelist() if ".dist-info/" not in name])
    (folder / "pyproject.toml").write_text(f'[project]\nname = "{package}"\nversion = "{version}"\n')


def replay(package: str, versions: Sequence[str], folder: Path) -> Path:
    repository = folder / "repository"
    repository.mkdir()
    git(repository, "init")
    for version in versions:
        unpack(package, version, repository)
        git(repository, "add", "-A")
        git(repository, "commit", "-m", version)
        git(repository, "tag", f"v{version}")
    git(repository, "gc")
    # Git rereads the files that are as new as its index.
    time.sleep(1)
    git(repository, "status")
    return repository


def interfaces(binary: Path, pair: Pair, folder: Path) -> dict[str, Measure]:
    package, old, new = pair
    wheels = [wheel(package, old), wheel(package, new)]
    for version in (old, new):
        unpack(package, version, folder / version)
        with tarfile.open(folder / f"{version}.tar.gz", "w:gz", compresslevel=6) as sdist:
            sdist.add(folder / version, f"{package}-{version}")
    repository = replay(package, [old, new], folder)
    commands: dict[str, Command] = {
        "wheels": ["gen", *wheels],
        "sdists": ["gen", f"{old}.tar.gz", f"{new}.tar.gz"],
        "directories": ["gen", old, new],
        "JSON": ["gen", *wheels, "--format=json"],
        "HTML": ["gen", *wheels, "--format=html"],
        "`check`": ["check", *wheels],
        "`diff`": ["diff", *wheels],
    }
    times = {name: measure([binary, *command], folder) for name, command in commands.items()}
    times["`--write`"] = measure([binary, "gen", *wheels, "--write"], folder, 5, (folder / "CHANGELOG.md").touch)
    times["git, two tags"] = measure([binary, "gen", f"v{old}..v{new}"], repository)
    git(repository, "tag", "-d", f"v{new}")
    times["git, bare `gen`"] = measure([binary, "gen"], repository)
    times["(`gzip -t` on one sdist)"] = measure(["gzip", "-t", f"{new}.tar.gz"], folder, 2)
    return times


def history(binary: Path, folder: Path) -> str:
    versions = HISTORY.split()
    wheels = [wheel("click", version) for version in versions]
    singly = sum(measure([binary, "gen", *wheels[at : at + 2]], folder, 3).seconds for at in range(len(wheels) - 1))
    together = measure([binary, "gen", *wheels], folder)
    from_git = measure([binary, "gen", "--all"], replay("click", versions, folder))
    return f"20 releases of click: {together} from wheels, {from_git} from git, {singly * 1000:.0f} ms pair by pair."


def many_tags(binary: Path, count: int, folder: Path) -> str:
    """Each release after the first adds one function to click."""
    repository = replay("click", ["8.1.8"], folder)
    core = (repository / "src/click/core.py").read_text()
    commands = []
    for number in range(1, count + 1):
        core += f'\n\ndef helper_{number}():\n    """Helps."""\n'
        commands.append(f"commit refs/tags/v9.{number}.0\ncommitter b <b@example.com> {1_800_000_000 + number} +0000")
        parent = f"refs/tags/v9.{number - 1}.0" if number > 1 else "HEAD^0"
        commands.append(f"data <<END\nAdd helper {number}\nEND\nfrom {parent}")
        commands.append(f"M 100644 inline src/click/core.py\ndata {len(core.encode())}\n{core}")
    subprocess.run(["git", "fast-import", "--quiet"], cwd=repository, input="\n".join(commands).encode(), check=True)
    git(repository, "checkout", f"v9.{count}.0")
    git(repository, "gc")
    return f"`--all` over {count:,} tags: {measure([binary, 'gen', '--all'], repository, runs=2)}."


def against_git_cliff(binary: Path, clone: Path, revisions: str, package_folder: str) -> str:
    cliff = ["git-cliff", "--config", "keepachangelog", "--include-path", f"{package_folder}/**", revisions]
    ours = measure([binary, "gen", revisions], clone, runs=7)
    cold = measure(cliff, clone, 7, lambda: clear(clone / ".git", "git-cliff-core"))
    warm = measure(cliff, clone, runs=7)
    others = [f"{other.seconds * 1000:,.0f} ms | {other.seconds / ours.seconds:.1f}x" for other in (cold, warm)]
    return f"| {clone.name} {revisions} | {ours} | {' | '.join(others)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=lambda path: Path(path).resolve())
    parser.add_argument("--griffe", action="store_true", help="time griffe too; it must be installed, and takes long")
    parser.add_argument("--only", default="", help="the pairs whose name holds this text, or `interfaces`")
    parser.add_argument("--pair", nargs=3, action="append", help="time this pair, not the pinned ones")
    parser.add_argument("--release", nargs=3, action="append", help="time a release in a clone beside git-cliff")
    parser.add_argument("--tags", type=int, nargs="+", help="time `--all` over histories with so many tags")
    arguments = parser.parse_args()

    if arguments.tags:
        for count in arguments.tags:
            with tempfile.TemporaryDirectory() as folder:
                print(many_tags(arguments.binary, count, Path(folder)), flush=True)
        return
    if arguments.release:
        print("| Release | changelog | git-cliff | Ratio | With its cache | Ratio |\n|---|---:|---:|---:|---:|---:|")
        for clone, revisions, package_folder in arguments.release:
            print(against_git_cliff(arguments.binary, Path(clone), revisions, package_folder), flush=True)
        return
    pairs = [pair for pair in arguments.pair or TUNED + UNTUNED if arguments.only in pair[0]]
    if pairs:
        print_pairs(arguments.binary, pairs, arguments.griffe)
    if arguments.pair or arguments.only not in ("", "interfaces"):
        return
    columns = []
    for pair in INTERFACE_PAIRS:
        with tempfile.TemporaryDirectory() as folder:
            columns.append(interfaces(arguments.binary, pair, Path(folder)))
    print(f"\n| Interface | {' | '.join(' '.join(pair[::2]) for pair in INTERFACE_PAIRS)} |\n|---|---:|---:|")
    for name in columns[0]:
        cells = [f"{times[name]} ({times[name].seconds / times['wheels'].seconds:.1f}x)" for times in columns]
        print(f"| {name} | {' | '.join(cells)} |")
    with tempfile.TemporaryDirectory() as folder:
        print(f"\n{history(arguments.binary, Path(folder))}")


if __name__ == "__main__":
    main()
