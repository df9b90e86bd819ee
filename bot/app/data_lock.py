"""Gives one program at a time the use of a data directory."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from bot.errors import SetupError

FILE_NAME = "circle.lock"


@contextmanager
def sole_use(data_dir: Path) -> Iterator[None]:
    """Two running circles on one store would both answer every mention."""
    try:
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        held = FileLock(data_dir / FILE_NAME).acquire(timeout=0)
    except Timeout:
        raise SetupError(
            f"Another Circle is running on {data_dir}. Stop it, or give this one another --data-dir."
        ) from None
    except OSError as error:
        raise SetupError(
            f"Cannot use {data_dir} as the data directory: {error.strerror}. Choose another --data-dir."
        ) from None
    with held:
        yield


def is_in_use(data_dir: Path) -> bool:
    try:
        if (lock := data_dir / FILE_NAME).exists():
            FileLock(lock).acquire(timeout=0).lock.release()
    except Timeout:
        return True
    except OSError:
        pass  # Opening the circle says what is wrong with the folder.
    return False
