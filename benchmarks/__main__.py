"""Run every benchmark, or the named ones: python benchmarks [NAME ...] [--data FOLDER]."""

import argparse
import multiprocessing
import os
import platform
import sys
from pathlib import Path

from report import run_alone

HERE = Path(__file__).parent
# The page benchmarks drive the browser with the tests' helpers.
sys.path.append(str(HERE.parent / "tests"))
NAMES = sorted(
    path.stem for path in HERE.glob("[a-z]*.py") if "def main(" in path.read_text("utf-8")
)


def describe_machine() -> None:
    import numpy  # noqa: F401  (loads BLAS)
    from threadpoolctl import threadpool_info

    blas = {f"{lib['internal_api']} {lib.get('architecture', '')}" for lib in threadpool_info()}
    print(f"Python {platform.python_version()}, {os.cpu_count()} cores, {', '.join(blas)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(NAMES))
    parser.add_argument("--data", type=Path, help="the real tables; see docs/performance.md")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(NAMES):
        parser.error(f"no benchmark called {', '.join(unknown)}")
    describe_machine()
    failed = []
    for name in arguments.names or NAMES:
        print(f"\n=== {name} ===", flush=True)
        # A process each, so that none inherits another's caches or threads.
        process = multiprocessing.get_context("spawn").Process(
            target=run_alone, args=[name, arguments.data]
        )
        process.start()
        process.join()
        if process.exitcode:
            failed.append(name)
    sys.exit(f"These stopped with an error: {', '.join(failed)}" if failed else 0)
