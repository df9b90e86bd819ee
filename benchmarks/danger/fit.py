"""Tunes the classifier on the tuning lines: afresh, or further, to take in one new file of them."""

import random

import numpy as np
import torch
from safetensors.torch import load_file, save_file

from benchmarks.danger import labelled
from bot.danger import classifier

RANK, EPOCHS, BATCH, RATE = 8, 6, 24, 1.2e-3
SET_ASIDE = 0.12  # They set the threshold.
REHEARSED, GENTLER = 1500, 0.35  # Old lines among the new ones, and the share of the rate for those.
EASED = 1  # In log-odds. Harmless lines push every score down, and the threshold follows.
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


class Tuning:
    def __init__(self):
        self.rng = random.Random(0)
        torch.manual_seed(0)
        self.tokenizer, self.encoder = classifier.untuned()
        encoder = self.encoder.requires_grad_(False)
        self.parts = {"head": torch.nn.Parameter(torch.zeros(encoder.config.hidden_size + 1))}
        for name in [name for name, each in encoder.named_modules() if isinstance(each, torch.nn.Linear)]:
            encoder.set_submodule(name, layer := Adapted(encoder.get_submodule(name)))
            self.parts |= {f"{name}.down": layer.down, f"{name}.up": layer.up}

    def scores(self, lines):
        with torch.autocast("cpu", enabled=bool(torch.cpu.get_capabilities().get("avx512_bf16"))):
            vectors = classifier.pooled(self.encoder, [self.tokenizer.encode(text) for *_, text in lines])
        return vectors.float() @ self.parts["head"][:-1] + self.parts["head"][-1]

    def learn(self, lines, epochs, rate):
        optimiser = torch.optim.AdamW(self.parts.values())
        batches = [batch for _ in range(epochs) for batch in _batches(lines, self.rng)]
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, len(batches), pct_start=0.1)
        self.encoder.train()
        for batch in batches:
            wanted = torch.tensor([float(label == "danger") for _, label, _ in batch])
            torch.nn.functional.binary_cross_entropy_with_logits(self.scores(batch), wanted).backward()
            torch.nn.utils.clip_grad_norm_(self.parts.values(), 1)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
        self.encoder.eval()

    def save(self, threshold):
        self.parts["head"].data[-1] -= threshold
        save_file({name: each.data.half() for name, each in self.parts.items()}, classifier.TUNING)


def fit():
    tuning, lines = Tuning(), labelled("tuning.*.tsv")
    tuning.rng.shuffle(lines)
    aside, lines = lines[: (cut := round(SET_ASIDE * len(lines)))], lines[cut:]
    tuning.learn(lines, EPOCHS, RATE)
    with torch.no_grad():
        found, labels = tuning.scores(aside).numpy(), np.array([label for _, label, _ in aside])
    danger, chat = found[labels == "danger"], found[labels == "chat"]
    threshold = max(np.quantile(danger, MISSED), np.quantile(chat, 1 - CHAT_HUSHED))
    print(f"{np.mean(found[labels == 'near'] > threshold):.1%} of near misses hushed")
    tuning.save(threshold)


def fit_further(name):
    """The old threshold is all but the whole of the head's bias."""
    tuning, lines = Tuning(), labelled("tuning.*.tsv")
    for part, shipped in load_file(classifier.TUNING).items():
        tuning.parts[part].data = shipped.float()
    threshold = -float(tuning.parts["head"].data[-1])
    tuning.parts["head"].data[-1] = 0
    new, old = ([each for each in lines if (each[0] == name) == is_new] for is_new in (True, False))
    # The new lines are mostly harmless, and would teach it to find less.
    weights = [3 if label == "danger" else 1 for _, label, _ in old]
    tuning.learn([*new, *new, *tuning.rng.choices(old, weights, k=REHEARSED)], 1, GENTLER * RATE)
    tuning.save(threshold - EASED)


def _batches(lines, rng):
    """Lines of about one length go together, which spares padding."""
    ordered = sorted(lines, key=lambda line: len(line[2]) * rng.uniform(0.8, 1.2))
    batches = [ordered[start : start + BATCH] for start in range(0, len(ordered), BATCH)]
    return rng.sample(batches, len(batches))
