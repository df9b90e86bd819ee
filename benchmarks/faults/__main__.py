"""python -m benchmarks.faults [--seed S] [--mentions N] [--rounds R] [--keep DIR]

Exits with 1 if anything was lost or doubled. Linux only: it fills the disk with a limit on the bot's process.
"""

import argparse
import asyncio
import sys
import tempfile
import time
from pathlib import Path

from tests.faults.audit import FAULTS
from tests.faults.run import fault_run


async def main(options, folder):
    began = time.monotonic()

    def progress(line):
        print(f"{time.monotonic() - began:5.0f} s  {line}", file=sys.stderr, flush=True)

    run, findings = await fault_run(
        folder,
        seed=options.seed,
        mentions=options.mentions,
        rounds=options.rounds,
        deadline_seconds=10,
        patience_seconds=options.patience,
        progress=progress,
    )
    print(f"Seed {options.seed}, {time.monotonic() - began:.0f} s, {run.bot.starts} starts.\n")
    for name, count in (*sorted(run.injected.items()), *findings.counts.items()):
        print(f"{count:6}  {name}")
    print(f"\nSIGTERM took {max(run.stop_seconds):.2f} s at most, of {len(run.stop_seconds)}.\n")
    for kind, examples in ({kind: findings.faults[kind] for kind in FAULTS} | {"crash": run.crashes}).items():
        print(f"{len(examples):6}  {kind}  {examples[:3] or ''}")
    return int(any(findings.faults.values()) or bool(run.crashes))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--mentions", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=5, help="How often each kind of fault comes.")
    parser.add_argument("--patience", type=float, default=300, help="Seconds to wait for the last answers.")
    parser.add_argument("--keep", type=Path, help="A new folder for the store and the logs.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.keep:
            options.keep.mkdir(parents=True)
        sys.exit(asyncio.run(main(options, (options.keep or Path(scratch)).resolve())))
