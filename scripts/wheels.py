"""Downloads published wheels once, for the tests and the benchmark. Prints the path of each NAME==VERSION."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "api-changelog-tests"


def wheel(package: str, version: str) -> Path:
    folder = CACHE / "wheels" / f"{package}-{version}"
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            partial = Path(scratch, "download")
            pip = [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "--only-binary", ":all:"]
            subprocess.run([*pip, "--ignore-requires-python", "-d", partial, f"{package}=={version}"], check=True)
            # Another test may have fetched the same wheel meanwhile.
            if not folder.exists():
                partial.rename(folder)
    return next(folder.glob("*.whl"))


if __name__ == "__main__":
    for requirement in sys.argv[1:]:
        print(wheel(*requirement.split("==")))
