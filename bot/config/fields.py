"""What the sections of the config share."""

from personas.persona import Lower as Lower
