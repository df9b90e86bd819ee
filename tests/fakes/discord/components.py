"""Discord's limits on action rows and their buttons."""

from .checks import at_most, length, only
from .errors import Violation, invalid
from .model import BUTTON

ROW = 1
LINK = 5  # the style of a button that opens a URL and tells the application nothing
BUTTON_FIELDS = {"type", "id", "style", "label", "emoji", "custom_id", "url", "disabled"}


def checked(rows):
    at_most(rows, 5, "components")
    seen = set()
    for index, row in enumerate(rows):
        if row.get("type") != ROW:
            raise Violation("components other than action rows are not modelled")
        only(row, {"type", "id", "components"}, "an action row")
        items, path = row.get("components") or [], f"components.{index}.components"
        if not items:
            raise invalid(path, "Must be between 1 and 5 in length.")
        # A select fills its row.
        at_most(items, 5 if all(item.get("type") == BUTTON for item in items) else 1, path)
        for place, item in enumerate(items):
            if item.get("type") == BUTTON:
                _check_button(item, f"{path}.{place}")
            if item.get("style") != LINK:
                length(item.get("custom_id"), 1, 100, f"{path}.{place}.custom_id")
                if item["custom_id"] in seen:
                    raise invalid(f"{path}.{place}.custom_id", "Component custom id cannot be duplicated")
                seen.add(item["custom_id"])
    return rows


def interactive(rows):
    return any(item.get("custom_id") for row in rows for item in row.get("components") or [])


def _check_button(button, path):
    only(button, BUTTON_FIELDS, "a button")
    if button.get("style") not in range(1, LINK + 1):
        raise invalid(f"{path}.style", "Not a valid enum value.")
    length(button.get("label") or "", 0 if button.get("emoji") else 1, 80, f"{path}.label")
    if button.get("url") and button.get("custom_id"):
        raise invalid(f"{path}.custom_id", "A custom id and url cannot both be specified")
    if button["style"] == LINK:
        length(button.get("url"), 1, 512, f"{path}.url")
