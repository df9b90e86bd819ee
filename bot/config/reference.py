"""Writes the commented config.yaml from the schema, so that the two cannot drift apart."""

import json
import textwrap
from typing import Any

from bot.config.schema import Config
from storage.settings.files import Section

_HEADING = """\
# Circle's settings. Each is shown with its default: remove the '# ' before one to change it.
# Secrets such as DISCORD_TOKEN belong in the environment or in .env, never here.
"""


def reference_config() -> str:
    defaults = Config()
    values = defaults.model_dump(mode="json")
    lines = [_HEADING]
    for key, field in Config.model_fields.items():
        if isinstance(section := getattr(defaults, key), Section):
            lines += [f"## {field.description}", f"{key}:"]
            for name, inner in type(section).model_fields.items():
                lines += [f"  ## {inner.description}", *_setting(name, values[key][name], "  ")]
        else:
            lines += [f"## {field.description}", *_setting(key, values[key], "")]
        lines.append("")
    return "\n".join(lines)


def _setting(name: str, value: Any, indent: str) -> list[str]:
    shown = "" if value is None else json.dumps(value)
    if isinstance(value, list) and len(shown) > 80:
        return [f"{indent}# {name}:", *(textwrap.indent(f"- {item}", f"{indent}#   ") for item in value)]
    return [f"{indent}# {name}: {shown}".rstrip()]
