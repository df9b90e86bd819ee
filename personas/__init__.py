"""The voices: persona files, how they are loaded, and how traits become sampling."""

from personas.loading import load_persona
from personas.persona import Cast, ModelChoice, Persona, Traits
from personas.sampling import Sampling, sampling_for

__all__ = [
    "Cast",
    "ModelChoice",
    "Persona",
    "Sampling",
    "Traits",
    "load_persona",
    "sampling_for",
]
