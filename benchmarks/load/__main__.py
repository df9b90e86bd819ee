"""python -m benchmarks.load [PART...]. Each part runs in a process of its own. Linux only."""

import argparse
import asyncio
import importlib
import multiprocessing
import os
import tempfile
import time
from pathlib import Path

PARTS = ("rooms", "store", "memory", "flood", "messages", "digest", "embedding", "paste", "threads")


def run(part, arguments):
    started = time.monotonic()
    print(f"\n{part}: load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores", flush=True)
    with tempfile.TemporaryDirectory(dir=arguments.scratch) as folder:
        asyncio.run(importlib.import_module(f"benchmarks.load.{part}").measure(arguments, Path(folder)))
    print(f"{part}: took {time.monotonic() - started:.0f} s", flush=True)


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.load")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}. Default: all.")
    parser.add_argument("--embedding", default="sentence-transformers/all-mpnet-base-v2")
    parser.add_argument("--rooms", type=int, default=200)
    parser.add_argument("--stored", type=int, default=1_000_000, help="Turns in the full store.")
    parser.add_argument("--turns", type=int, default=100_000, help="Turns over which memory is watched.")
    parser.add_argument("--scratch", help="Where the stores go. They take up to 5 GB.")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")  # As the command line does.
    for part in arguments.parts or PARTS:
        process = multiprocessing.get_context("fork").Process(target=run, args=(part, arguments))
        process.start()
        process.join()
        if process.exitcode:
            raise SystemExit(f"{part} failed")


if __name__ == "__main__":
    main()
