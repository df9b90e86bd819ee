"""Reads a server's error, in any of the shapes that servers give it, and says what mends it."""

import json
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any, Self

from bot.errors import ModelError, ModelUnavailable, PromptRefused, RateLimited
from storage.redaction import redact

QUOTED = 300

_BAD_KEY = re.compile(
    r"(?:invalid|incorrect|valid|expired|missing)\W+api.?key|api.?key\W+(?:not|inv|exp)", re.I
)
_NO_CREDIT = re.compile(r"insufficient.(?:quota|credit|balance|funds)|credit balance", re.I)
_NO_BUDGET = re.compile(r"budget.(?:has been )?exceeded|exceeded.{0,20}budget|over budget", re.I)
_MODERATED = re.compile(r"flagged|moderation|content.?(?:policy|filter|management)|guardrail", re.I)
_OVERFLOW = re.compile(r"context.?(?:length|size|window)|prompt is too long|max_model_len", re.I)
_NO_MODEL = re.compile(
    r"(?:invalid|unknown|valid|no such) model|model.not.(?:found|exist)"
    r"|model \S+ (?:does not exist|not found)",
    re.I,
)
_DATA_POLICY = re.compile(r"no endpoints.*data policy", re.I)
_DAILY = re.compile(r"per.?day|daily (?:limit|quota)", re.I)
_RAN_OUT = re.compile(r"could not finish the message|output limit was reached", re.I)
# As in "Please retry in 36.4s", "try again in 1m2.5s" and Gemini's `"retryDelay": "36s"`.
_WAIT = re.compile(r"(?:(?:retry|try again) (?:in|after) |retryDelay\W+)((?:[\d.]+ ?[a-z]+ ?)+)", re.I)
_SPAN = re.compile(r"(\d{1,9}(?:\.\d+)?) ?(ms|milli|[hms])", re.I)
_SECONDS = {"ms": 0.001, "milli": 0.001, "s": 1, "m": 60, "h": 3600}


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
        if wait is None and status in (0, 429, 503):
            wait = _wait_in(str(error))
        if not isinstance(error, dict):
            return cls(status, str(error or "no reason given"), retry_after=wait)
        message = str(error.get("message") or error.get("msg") or json.dumps(error))
        # OpenRouter keeps the provider's own words apart.
        if isinstance(more := error.get("metadata"), dict) and more.get("raw"):
            message += f": {cls.read(status, more['raw']).message}"
        # A validator's `loc` is a path such as ["body", "seed"].
        path = [each for each in error.get("loc") or () if each != "body"]
        field = error.get("param") or next(iter(path), "")
        # Gemini names the quota that was passed only in its details.
        quotas = re.findall(r"quotaId\W+([\w-]+)", str(error.get("details")))
        code = " ".join(map(str, (error.get("code"), error.get("type"), *quotas)))
        if not status and re.fullmatch(r"[45]\d\d", str(error.get("code"))):
            status = int(error["code"])
        return cls(status, f"{field}: {message}" if path else message, code, str(field), wait)

    @property
    def is_about_the_request(self) -> bool:
        """Whether the same prompt might pass with other fields."""
        others = (_RAN_OUT, _NO_MODEL, _BAD_KEY, _NO_CREDIT, _NO_BUDGET, _MODERATED, _OVERFLOW)
        # Older LiteLLM proxies give 500 for a field that they refuse.
        refused = self.status in (400, 422) or "UnsupportedParams" in self.message
        return refused and not any(map(self._says, others))

    @property
    def is_of_the_key(self) -> bool:
        return self.status == 401 or (self.status < 500 and self._says(_BAD_KEY))

    @property
    def is_a_reply_cut_off(self) -> bool:
        """GPT-5 gives an error where others give an empty reply, if reasoning used up the limit."""
        return self.status == 400 and self._says(_RAN_OUT)

    def explained(self, server: str, model: str, key_name: str, own: Mapping[int, str] = {}) -> ModelError:
        """`server` begins a sentence, and may have its `own` advice for a status."""
        said = " ".join(redact(self.message).split())[:QUOTED].rstrip(".")
        kind, advice = self._advice(model, key_name)
        advice = own.get(self.status, advice)
        error = kind(f"{server} {f'answered {self.status}' if self.status else 'failed'}: {said}. {advice}")
        # With a day's quota spent, Gemini still asks for a wait of under a minute.
        error.status, error.retry_after = self.status, None if kind is RateLimited else self.retry_after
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
        if self._says(_DATA_POLICY):
            return ModelUnavailable, (
                "Circle asks OpenRouter for providers that do not keep prompts, and the account may ask for "
                "more. Choose another model, or allow them: set 'model.extra_body' to "
                "{provider: {data_collection: allow}} and see the account's privacy settings."
            )
        if status == 429 and self._says(_DAILY):
            return RateLimited, "The day's quota there is spent. Wait for it to renew, or have it raised."
        if status < 500 and self._says(_MODERATED):
            return PromptRefused, "Its moderation refused this one prompt. Others may pass."
        if self.is_of_the_key:
            return KeyRefused, f"It refused our key. Set {key_name}."
        if status == 403:
            allowed = f"may use '{model}'" if model else "is allowed in"
            return (
                ModelUnavailable,
                f"It forbids this call. Check that the account {allowed}, from this place.",
            )
        if status == 407:
            return ModelUnavailable, "A proxy wants a password. Put it in the proxy's address."
        if status == 413 or "Request too large" in self.message or (status != 429 and self._says(_OVERFLOW)):
            return ModelUnavailable, "The prompt is too long for it. Lower 'model.context_tokens'."
        if status in (408, 504):
            return ModelError, "The call timed out there. If that keeps happening, see its log."
        if status == 429:
            return ModelError, "That is its rate limit."
        if status in (0, 409) or status >= 500:
            return ModelError, "See its log."
        if status in (400, 422) and not self._says(_NO_MODEL):
            return (
                ModelUnavailable,
                "It would not take the request. Check 'model.extra_body' and 'model.name'.",
            )
        return NoSuchModel, "Check 'model.name' and 'model.url', which for most hosts ends in /v1."

    def _says(self, words: re.Pattern[str]) -> bool:
        return bool(words.search(f"{self.message} {self.code}"))


class KeyRefused(ModelUnavailable):
    """The key is missing or wrong."""


class NoSuchModel(ModelUnavailable):
    """The model's name is wrong, or else the address."""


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


def _wait_in(words: str) -> float | None:
    """In seconds. Gemini says it twice, and rounds one down."""
    waits = (_SPAN.findall(each) for each in _WAIT.findall(words))
    return max(
        (sum(float(count) * _SECONDS[unit.lower()] for count, unit in spans) for spans in waits if spans),
        default=None,
    )
