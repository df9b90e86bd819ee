"""Earlier releases, taken from git history and run beside today's code."""

import os
import subprocess
import sys
import tarfile
from pathlib import Path
from tempfile import TemporaryFile

ROOT = Path(__file__).parents[2]
RELEASES = ["b2e0740", "3ba53fa"]  # Oldest first.


def unpack(release, folder):
    with TemporaryFile() as archive:
        made = subprocess.run(["git", "-C", ROOT, "archive", release], stdout=archive)
        if made.returncode:
            raise RuntimeError(
                f"Release {release} is not in this clone's history. Run `git fetch --unshallow`."
            )
        archive.seek(0)
        with tarfile.open(fileobj=archive) as files:
            files.extractall(folder, filter="data")
    return folder


def python(source, *arguments, **options):
    """What Python prints when it imports Circle from the folder `source`."""
    environment = os.environ | {"PYTHONPATH": str(source), "PYTHONSAFEPATH": "1"}
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(
        command, env=environment, stdout=subprocess.PIPE, text=True, check=True, **options
    ).stdout
