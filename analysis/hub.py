"""Loads a model of the Hugging Face hub. This module is blocking: call it from a worker thread."""

import logging
import os
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

Loaded = TypeVar("Loaded")

log = logging.getLogger(__name__)


class NotLoaded(Exception):
    """Its message is the first line of the cause."""


def from_disk_or_hub(load: Callable[..., Loaded], what: str) -> Loaded:
    """Calls `load` with `local_files_only`. The copy on disk comes first, so a start needs no network."""
    from storage.progress import progress  # Loads the store, which few programs need.

    with progress(f"Loading {what}"):
        _set_up_libraries()
        with suppress(Exception):
            return load(local_files_only=True)
    log.info("Downloading %s. This happens once.", what)
    try:
        return load(local_files_only=False)
    except Exception as error:  # The hub, the loaders and the network each raise their own kinds.
        raise NotLoaded(str(error).strip().partition("\n")[0]) from error


def _set_up_libraries() -> None:
    import torch
    from huggingface_hub.utils import enable_progress_bars
    from transformers.utils import logging as transformers_logging

    # Lets oneDNN multiply in 16 bits where the processor can, which takes half the time.
    torch.backends.mkldnn.matmul.fp32_precision = "bf16"
    # No load reports, and no bar for reading weights. The bars for downloads stay.
    transformers_logging.set_verbosity_error()
    transformers_logging.disable_progress_bar()
    if "HF_HUB_DISABLE_PROGRESS_BARS" not in os.environ:
        enable_progress_bars()
