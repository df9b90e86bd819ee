"""The checks that Discord's limits are made of. Lengths are in code points."""

from .errors import Violation, invalid


def only(data, allowed, where):
    if not isinstance(data, dict):
        raise Violation(f"{where} must be an object")
    if unknown := data.keys() - allowed:
        raise Violation(f"{where} has unknown or forbidden fields {sorted(unknown)}")


def length(value, low, high, field):
    if not isinstance(value, str) or not low <= len(value) <= high:
        raise invalid(field, f"Must be between {low} and {high} in length.")


def at_most(items, count, field):
    if len(items) > count:
        raise invalid(field, f"Must be {count} or fewer in length.")
