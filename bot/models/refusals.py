"""Reads a server's error, in any of the shapes that servers give it, and says what mends it."""

import json
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any, Self

from bot.errors import ModelError, ModelUnavailable, PromptRefused
from storage.redaction import redact

QUOTED = 300

_BAD_KEY = re.compile(
    r"(?:invalid|incorrect|valid|expired|missing)\W+api.?key|api.?key\W+(?:not|inv|exp)", re.I
)
_NO_CREDIT = re.compile(r"insufficient.(?:quota|credit|balance|funds)|credit balance", re.I)
_NO_BUDGET = re.compile(r"budget.(?:has been )?exceeded|exceeded.{0,20}budget|over budget", re.I)
_MODERATED = re.compile(r"flagged|moderation|content.?(?:policy|filter|management)|guardrail", re.I)
_OVERFLOW = re.compile(r"context.?(?:length|size|window)|prompt is too long|max_model_len", re.I)


@dataclass(frozen=True)
class Complaint:
    status: int  # 0 for one in the middle of a stream that gives none.
    message: str
    code: str = ""  # The server's own names for the error.
    field: str = ""  # The field of the request that it blames.
    retry_after: float | None = None

    @classmethod
    def read(cls, status: int, body: object, headers: Mapping[str, str] | None = None) -> Self:
        error = _innermost(body)
        wait = _retry_after(headers or {})
        if not isinstance(error, dict):
            return cls(status, str(error or "no reason given"), retry_after=wait)
        message = str(error.get("message") or error.get("msg") or json.dumps(error))
        # OpenRouter keeps the provider's own words apart.
        if isinstance(more := error.get("metadata"), dict) and more.get("raw"):
            message += f": {cls.read(status, more['raw']).message}"
        # A validator's `loc` is a path such as ["body", "seed"].
        path = [each for each in error.get("loc") or () if each != "body"]
        field = error.get("param") or next(iter(path), "")
        code = f"{error.get('code')} {error.get('type')}"
        if not status and re.fullmatch(r"[45]\d\d", str(error.get("code"))):
            status = int(error["code"])
        return cls(status, f"{field}: {message}" if path else message, code, str(field), wait)

    @property
    def is_about_the_request(self) -> bool:
        """Whether the same prompt might pass with other fields."""
        others = (_BAD_KEY, _NO_CREDIT, _NO_BUDGET, _MODERATED, _OVERFLOW)
        # Older LiteLLM proxies give 500 for a field that they refuse.
        refused = self.status in (400, 422) or "UnsupportedParams" in self.message
        return refused and not any(map(self._says, others))

    def explained(self, server: str, model: str, key_name: str, own: Mapping[int, str] = {}) -> ModelError:
        """`server` begins a sentence, and may have its `own` advice for a status."""
        said = " ".join(redact(self.message).split())[:QUOTED].rstrip(".")
        kind, advice = self._advice(model, key_name)
        advice = own.get(self.status, advice)
        error = kind(f"{server} {f'answered {self.status}' if self.status else 'failed'}: {said}. {advice}")
        error.status, error.retry_after = self.status, self.retry_after
        error.blames_request = self.is_about_the_request or (
            self.status == 500 and bool(re.search(r"\bformat\b|schema|grammar", self.message))
        )
        return error

    def _advice(self, model: str, key_name: str) -> tuple[type[ModelError], str]:
        status = self.status
        if status == 402 or self._says(_NO_CREDIT):
            return ModelUnavailable, "The account has no credit left. Add some with the provider."
        if self._says(_NO_BUDGET):
            return ModelUnavailable, "The budget there is spent. Raise it, or wait for it to renew."
        if status < 500 and self._says(_MODERATED):
            return PromptRefused, "Its moderation refused this one prompt. Others may pass."
        if status == 401 or (status < 500 and self._says(_BAD_KEY)):
            return KeyRefused, f"It refused our key. Set {key_name}."
        if status == 403:
            allowed = f"may use '{model}'" if model else "is allowed in"
            return (
                ModelUnavailable,
                f"It forbids this call. Check that the account {allowed}, from this place.",
            )
        if status == 407:
            return ModelUnavailable, "A proxy wants a password. Put it in the proxy's address."
        if status == 413 or (status != 429 and self._says(_OVERFLOW)):
            return ModelUnavailable, "The prompt is too long for it. Lower 'model.context_tokens'."
        if status in (408, 504):
            return ModelError, "The call timed out there. If that keeps happening, see its log."
        if status == 429:
            return ModelError, "That is its rate limit. Lower 'model.parallel', or have the limit raised."
        if status in (0, 409) or status >= 500:
            return ModelError, "See its log."
        if status in (400, 422):
            return (
                ModelUnavailable,
                "It would not take the request. Check 'model.extra_body' and 'model.name'.",
            )
        return ModelUnavailable, "Check 'model.name' and 'model.url', which for most hosts ends in /v1."

    def _says(self, words: re.Pattern[str]) -> bool:
        return bool(words.search(f"{self.message} {self.code}"))


class KeyRefused(ModelUnavailable):
    """The key is missing or wrong."""


def _innermost(body: object) -> Any:
    """Gemini puts a list round the error, FastAPI calls it `detail`, and Ollama's is bare text."""
    if isinstance(body, str):
        with suppress(ValueError):
            body = json.loads(body)
    while True:
        if isinstance(body, list) and body:
            body = body[0]
        elif isinstance(body, dict) and isinstance(body.get("error"), str) and body.get("message"):
            return body
        elif isinstance(body, dict) and (inner := body.get("error") or body.get("detail")):
            body = inner
        elif isinstance(body, dict) and isinstance(body.get("message"), dict):  # Mistral
            body = body["message"]
        else:
            return body


def _retry_after(headers: Mapping[str, str]) -> float | None:
    """In seconds. The header may also be a date."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d{1,12}(\.\d+)?", value := headers.get(name, "").strip()):
            return float(value) * unit
    with suppress(ValueError, OverflowError):
        return max(parsedate_to_datetime(value).timestamp() - time.time(), 0)
    return None
