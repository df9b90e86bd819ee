"""What the sections of the config share."""

from pydantic import BeforeValidator

Lower = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
