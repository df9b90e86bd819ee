"""The fields that one model takes. No request suits every server, so each teaches us by its refusals."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from bot.models.refusals import Complaint

# From no thinking at all to the least that a model which must think will take.
_EFFORTS = ("none", "minimal", "low")
_THINKING = ("reasoning_effort", "reasoning", "chat_template_kwargs", "thinking")
_LIMITS = ("max_tokens", "max_completion_tokens")
# What a reply can best do without, for a server that does not say what it minds.
_NICETIES = frozenset({*_THINKING, "seed", "stream_options"})
_NEEDED = ("model", "messages", "provider", "response_format")  # A pattern is for `Model` to give up.

_UNKNOWN = re.compile(
    r"unknown|unrecogni[sz]ed|unexpected|unsupported.param|support param|not permitted"
    r"|extra.(?:input|forbid)",
    re.IGNORECASE,
)
_OUT_OF_RANGE = re.compile(
    r"too (?:large|small|high|low)|minimum|maximum|at (?:least|most)|(?:greater|less) than"
    r"|reached|exceed|[<>]",
    re.IGNORECASE,
)
# A gateway may pass the limit on under another name, and quote the refusal.
_TOO_FEW_TOKENS = re.compile(
    r"max\w*tokens.*?(?:>=|at least|greater than or equal to|minimum(?: value)?(?: is| of|:)) ?(\d+)",
    re.I | re.S,
)
_USUAL_FEWEST = 16
_NO_SYSTEM_ROLE = re.compile(r"system\W+(?:role|message|prompt)|role\b.*\bsystem|developer instruction", re.I)


@dataclass(frozen=True)
class Dialect:
    dropped: frozenset[str] = frozenset()
    limit: str = _LIMITS[0]
    fewest_tokens: int = 1
    effort: int = 0
    has_system_role: bool = True

    def body(self, wanted: Mapping[str, Any], extra: Mapping[str, Any]) -> dict[str, Any]:
        """What we want to send as this model takes it, under the config's `extra` fields."""
        body = {self.limit if name == "max_tokens" else name: value for name, value in wanted.items()}
        body[self.limit] = max(body[self.limit], self.fewest_tokens)
        if not extra.keys().isdisjoint(_THINKING[:2]):  # DeepSeek refuses an effort with thinking off.
            body.pop("thinking", None)
        effort = _EFFORTS[self.effort]
        body |= {"reasoning": {"effort": effort}} if "reasoning" in body else {"reasoning_effort": effort}
        if not self.has_system_role:
            body["messages"] = _without_system_role(body["messages"])
        body = merged({name: value for name, value in body.items() if name not in self.dropped}, extra)
        return body if body.get("stream") else merged(body, {"stream_options": None})

    def after(self, complaint: Complaint, body: Mapping[str, Any], extra: Mapping[str, Any]) -> Self | None:
        """What to try next, if anything. Each step gives something up, so the steps come to an end."""
        if not complaint.is_about_the_request:
            return None
        said = f"{complaint.message} {complaint.code}"
        limit = body.get(self.limit) or _USUAL_FEWEST
        if fewest := _TOO_FEW_TOKENS.search(said):
            raised = int(fewest[1]) > max(limit, self.fewest_tokens)
            return replace(self, fewest_tokens=int(fewest[1])) if raised else None
        field = _blamed(complaint, [name for name in body if name not in ("model", "messages")])
        if field in extra or field in _NEEDED:
            return None
        if field in _LIMITS:
            if _OUT_OF_RANGE.search(complaint.message) and not _UNKNOWN.search(said):
                return None
            if field == _LIMITS[0]:
                return replace(self, limit=_LIMITS[1])
        minds_the_value = re.search(rf"['\"=]{_EFFORTS[self.effort]}\b", said) or not _UNKNOWN.search(said)
        if field in _THINKING[:2] and minds_the_value and self.effort + 1 < len(_EFFORTS):
            return replace(self, effort=self.effort + 1)
        if field:
            return replace(self, dropped=self.dropped | {field})
        if self.has_system_role and _NO_SYSTEM_ROLE.search(said):
            return replace(self, has_system_role=False)
        if _blamed(complaint, sorted(self.dropped)):  # It minds a field that is no longer sent.
            return None
        # It does not say what it minds, so the likeliest causes go first, and what is missed most goes last.
        if max(limit, self.fewest_tokens) < _USUAL_FEWEST:
            return replace(self, fewest_tokens=_USUAL_FEWEST)
        if self.effort + 1 < len(_EFFORTS) and self.dropped.isdisjoint(_THINKING[:2]):
            return replace(self, effort=self.effort + 1, dropped=self.dropped.union(_THINKING[2:]))
        return None if self.dropped >= _NICETIES else replace(self, dropped=self.dropped | _NICETIES)


def merged(ours: Mapping[str, Any], extra: Mapping[str, Any]) -> dict[str, Any]:
    """Sections are merged too, and a null leaves the field out."""
    both = dict(ours)
    for name, value in extra.items():
        sections = isinstance(value, dict) and isinstance(both.get(name), dict)
        both[name] = merged(both[name], value) if sections else value
    return {name: value for name, value in both.items() if value is not None}


def _blamed(complaint: Complaint, sent: list[str]) -> str | None:
    if (own := complaint.field.partition(".")[0]) in sent:
        return own
    said = complaint.message
    # These are also plain words, as in "Provider returned error".
    plain = {name: rf"(?:['\"`]|: ){name}\b" for name in ("stream", "reasoning", "thinking", "provider")}
    spelt = {name: plain.get(name, rf"(?i)\b{name.replace('_', '[_ -]?')}\b") for name in sent}
    places = {name: found.start() for name in sent if (found := re.search(spelt[name], said))}
    if {"temperature", "top_p"} <= places.keys():
        return "top_p"  # Claude takes either, and temperature does more for a voice.
    if places:
        return min(places, key=places.__getitem__)
    if re.search(r"reasoning|\bthink", said, re.IGNORECASE):
        return next((name for name in _THINKING if name in sent), None)
    return None


def _without_system_role(messages: list[dict[str, Any]]) -> list[dict[str, Any]]:
    if len(messages) < 2 or messages[0]["role"] != "system":
        return messages
    system, first, *rest = messages
    lead, content = f"{system['content']}\n\n", first["content"]
    joined = lead + content if isinstance(content, str) else [{"type": "text", "text": lead}, *content]
    return [first | {"content": joined}, *rest]
