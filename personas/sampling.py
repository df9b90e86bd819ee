"""Turns the Big Five into sampling settings. A trait of 0.5 changes nothing."""

from dataclasses import dataclass

import numpy as np

from personas.persona import Traits


@dataclass(frozen=True)
class Sampling:
    temperature: float
    top_p: float
    max_tokens: int
    seed: int
    pattern: str | None = None  # A regular expression for the reply, for back ends that can keep to one.


def sampling_for(traits: Traits, reply_tokens: int, rng: np.random.Generator) -> Sampling:
    """The settings for one draft, around a typical budget of `reply_tokens`."""
    variation = rng.uniform(-1, 1) * 0.2 * traits.neuroticism
    temperature = 0.7 + 0.4 * (traits.openness - 0.5) - 0.2 * (traits.agreeableness - 0.5) + variation
    return Sampling(
        temperature=round(temperature, 3),
        top_p=round(0.9 - 0.16 * (traits.conscientiousness - 0.5), 3),
        max_tokens=round(reply_tokens * (1 + 0.6 * (traits.extraversion - 0.5))),
        seed=int(rng.integers(2**31)),
    )
