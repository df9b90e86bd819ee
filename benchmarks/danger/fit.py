"""Tunes the classifier on the tuning lines. A share of them is set aside, and sets the threshold."""

import random

import numpy as np
import torch
from safetensors.torch import save_file

from benchmarks.danger import labelled
from bot.danger import classifier

RANK, EPOCHS, BATCH, RATE = 8, 6, 24, 1.2e-3
SET_ASIDE = 0.12
# The threshold misses so many, unless it must be higher to leave all but this share of ordinary chat alone.
MISSED, CHAT_HUSHED = 0.1, 0.008


class Adapted(torch.nn.Module):
    """A fixed linear layer, and a low-rank change to it."""

    def __init__(self, fixed):
        super().__init__()
        self.fixed = fixed
        self.down = torch.nn.Parameter(torch.randn(RANK, fixed.in_features) / fixed.in_features**0.5)
        self.up = torch.nn.Parameter(torch.zeros(fixed.out_features, RANK))

    def forward(self, vectors):
        return self.fixed(vectors) + vectors @ self.down.T @ self.up.T


def fit():
    rng = random.Random(0)
    torch.manual_seed(0)
    tokenizer, encoder = classifier.untuned()
    encoder.requires_grad_(False)
    linear = [name for name, each in encoder.named_modules() if isinstance(each, torch.nn.Linear)]
    layers = {name: Adapted(encoder.get_submodule(name)) for name in linear}
    for name, layer in layers.items():
        encoder.set_submodule(name, layer)
    head = torch.nn.Parameter(torch.zeros(encoder.config.hidden_size + 1))

    def scores(lines):
        with torch.autocast("cpu"):
            vectors = classifier.pooled(encoder, [tokenizer.encode(text) for *_, text in lines])
        return vectors.float() @ head[:-1] + head[-1]

    lines = labelled("tuning.*.tsv")
    rng.shuffle(lines)
    aside, lines = lines[: (cut := round(SET_ASIDE * len(lines)))], lines[cut:]
    optimiser = torch.optim.AdamW([head, *(each for each in encoder.parameters() if each.requires_grad)])
    steps = EPOCHS * -(-len(lines) // BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, RATE, steps, pct_start=0.1)
    for epoch in range(1, EPOCHS + 1):
        encoder.train()
        for batch in _batches(lines, rng):
            wanted = torch.tensor([float(label == "danger") for _, label, _ in batch])
            torch.nn.functional.binary_cross_entropy_with_logits(scores(batch), wanted).backward()
            torch.nn.utils.clip_grad_norm_(optimiser.param_groups[0]["params"], 1)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
        encoder.eval()
        with torch.no_grad():
            found, labels = scores(aside).numpy(), np.array([label for _, label, _ in aside])
        danger, chat = found[labels == "danger"], found[labels == "chat"]
        threshold = max(np.quantile(danger, MISSED), np.quantile(chat, 1 - CHAT_HUSHED))
        print(
            f"{epoch}: {np.mean(found[labels == 'near'] > threshold):.1%} of near misses hushed", flush=True
        )
    head.data[-1] -= threshold
    parts = {
        f"{name}.{part}": getattr(each, part) for name, each in layers.items() for part in ("down", "up")
    }
    save_file({name: each.data.half() for name, each in (parts | {"head": head}).items()}, classifier.TUNING)


def _batches(lines, rng):
    """Lines of about one length go together, which spares padding."""
    ordered = sorted(lines, key=lambda line: len(line[2]) * rng.uniform(0.8, 1.2))
    batches = [ordered[start : start + BATCH] for start in range(0, len(ordered), BATCH)]
    return rng.sample(batches, len(batches))
