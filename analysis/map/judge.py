"""A small model that says whether one text supports another or contradicts it. It blocks."""

import functools
import logging
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from analysis.hub import NotLoaded, from_disk_or_hub
from analysis.series import Floats

DEFAULT = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
TOKENS = 160

log = logging.getLogger(__name__)
_in_use = threading.Lock()


@dataclass(frozen=True)
class Judge:
    name: str = DEFAULT

    def is_ready(self) -> bool:
        """Loads the model, if it can be had."""
        with _in_use:
            return bool(_load(self.name))

    def support(self, texts: Sequence[str], claim: str) -> Floats | None:
        """For each text, the log-odds that it bears the claim out rather than denies it.

        None with no model.
        """
        with _in_use:
            if not (model := _load(self.name)):
                return None
            scores = model.predict([(text, claim) for text in texts], batch_size=8, show_progress_bar=False)
        column = {label.lower(): number for number, label in model.config.id2label.items()}
        return np.asarray(scores[:, column["entailment"]] - scores[:, column["contradiction"]], float)


DEFAULT_JUDGE = Judge()


@functools.cache
def _load(name: str) -> Any:
    import torch
    from sentence_transformers import CrossEncoder

    # Half precision is twice as fast on a processor that has it, and many times slower on one that has not.
    dtype = "bfloat16" if torch.cpu.get_capabilities().get("avx512_bf16") else "float32"
    load = functools.partial(CrossEncoder, name, max_length=TOKENS, model_kwargs={"dtype": dtype})
    try:
        return from_disk_or_hub(load, f"{name}, which tells the sides of a debate")
    except NotLoaded as error:
        log.warning("Cannot load '%s' (%s). People's turns get no side.", name, error)
        return None
