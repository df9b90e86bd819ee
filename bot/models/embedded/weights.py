"""From a model's name to a GGUF file on this machine.

A name is a file, a folder, OWNER/REPOSITORY, OWNER/REPOSITORY:QUANTISATION or OWNER/REPOSITORY/FILE.gguf.
"""

import logging
import re
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from filelock import FileLock
from platformdirs import user_cache_path
from tqdm import tqdm

from bot.models.embedded.catalogue import GB, KNOWN

PREFERRED = ("q4_k_m", "q4_0", "q8_0")

_HUB_NAME = re.compile(r"(?:(?:https://)?(?:hf|huggingface)\.co/)?([\w.-]+(?:/[\w.-]+)?)(?:[:/](.+))?")
_CONVERTED = re.compile(r"config\.json|tokenizer\.json|[^/]+\.safetensors")  # All that a conversion reads.
_WEIGHTS = re.compile(r"model(?:-\d+-of-\d+)?\.safetensors")
_PART = re.compile(r"-\d{5}-of-\d{5}")

log = logging.getLogger(__name__)


def fetched() -> list[str]:
    return [unquote(folder.stem) for folder in _cache().glob("*.ready")]


def gguf_file(name: str, stopped: Callable[[], bool]) -> Path | None:
    """Fetches it if need be. None for a model that has no such file, and that we cannot make one of."""
    local = Path(name).expanduser()
    if local.is_file():
        return local
    if local.is_dir():
        return _best_in(local)
    if not (found := _HUB_NAME.fullmatch(name)) or name.startswith(".") or found[1].endswith(".gguf"):
        raise FileNotFoundError("there is no such file")
    stem = _cache() / quote(name, safe="")
    ready, partial = Path(f"{stem}.ready"), Path(f"{stem}.partial")
    with FileLock(f"{stem}.lock"):
        if not ready.exists():
            if not _fetch(found[1], found[2] or "", partial, _bar(stopped)):
                return None
            partial.rename(ready)
    return _best_in(ready)


def _fetch(repository: str, wanted: str, folder: Path, bar: type[Any]) -> bool:
    from huggingface_hub import try_to_load_from_cache
    from huggingface_hub.errors import HfHubHTTPError

    known = None if wanted else KNOWN.get(repository)
    if known is None:
        if not wanted and isinstance(try_to_load_from_cache(repository, "config.json"), str):
            return False  # transformers has it, and a start needs no network.
        if _download_gguf(repository, wanted, folder, bar):
            return True
        # Into transformers' cache, since its own download could not be stopped.
        _download(repository, [name for name in _listing(repository) if _WEIGHTS.fullmatch(name)], None, bar)
        return False
    with suppress(HfHubHTTPError):  # A mirror may hold only the original weights.
        if known.ready_made and _download_gguf(known.ready_made, "", folder, bar):
            return True

    from bot.models.embedded.conversion import convert

    originals = [name for name in _listing(repository) if _CONVERTED.fullmatch(name)]
    _download(repository, originals, folder / "original", bar)
    log.info("Making a compact copy of %s. This happens once.", repository)
    convert(folder / "original", folder / "model.gguf", known, bar)
    shutil.rmtree(folder / "original")
    return True


def _download_gguf(repository: str, wanted: str, folder: Path, bar: type[Any]) -> bool:
    offered = [name for name in _listing(repository) if name.endswith(".gguf")]
    if not (files := _best([name for name in offered if wanted.casefold() in name.casefold()])):
        if wanted:
            raise FileNotFoundError(
                f"it has no '{wanted}', but {', '.join(offered) or 'no GGUF file at all'}"
            )
        return False
    _download(repository, files, folder, bar)
    return True


def _listing(repository: str) -> list[str]:
    from huggingface_hub import HfApi

    return [file.rfilename for file in HfApi().model_info(repository).siblings]


def _download(repository: str, files: list[str], folder: Path | None, bar: type[Any]) -> None:
    from huggingface_hub import HfApi, constants, hf_hub_url

    # Xet would swallow the exception with which the bar stops a download, and Ctrl-C would wait for it.
    constants.HF_HUB_DISABLE_XET = True
    hub = HfApi()
    addresses = [hf_hub_url(repository, name) for name in files]
    size = sum(hub.get_hf_file_metadata(url=address).size or 0 for address in addresses)
    log.info("Downloading %s (%.1f GB). This happens once.", repository, size / GB)
    for name in files:
        hub.hf_hub_download(repository, name, local_dir=folder, tqdm_class=bar)


def _best(files: list[str]) -> list[str]:
    """One quantisation, with all its parts. An mmproj file is a model's eyes, and no model."""
    models = sorted(name for name in files if "mmproj" not in name)
    chosen = next((name for kind in (*PREFERRED, "") for name in models if kind in name.casefold()), "")
    return [name for name in models if _PART.sub("", name) == _PART.sub("", chosen)]


def _best_in(folder: Path) -> Path | None:
    files = _best([str(file.relative_to(folder)) for file in folder.rglob("*.gguf")])
    return folder / files[0] if files else None


def _bar(stopped: Callable[[], bool]) -> type[Any]:
    class Bar(tqdm):  # type: ignore[misc]
        def update(self, n: float | None = 1) -> None:
            if stopped():  # A thread cannot be cancelled, so its progress is where it gives up.
                raise InterruptedError
            super().update(n)

    return Bar


def _cache() -> Path:
    return user_cache_path("circle") / "models"
