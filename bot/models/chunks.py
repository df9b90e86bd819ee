"""Tells speech from reasoning in the chunks of a chat completion, and how the reply ended."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from bot.errors import ModelError, PromptRefused
from bot.models.base import THOUGHT, Finish

# Servers have many words for a natural end (stop, end_turn, STOP, eos), so it is the others that are listed.
_OUT_OF_TOKENS = (
    "length",
    "max_tokens",
    "max_output_tokens",
    "model_length",
    "model_context_window_exceeded",
)
_FILTERED = ("content_filter", "safety", "recitation", "prohibited_content", "refusal", "sensitive")
_FAILED = ("error", "abort", "network_error", "insufficient_system_resource")
_REASONING = ("reasoning", "reasoning_content", "reasoning_details", "thinking", "thinking_blocks")


@dataclass
class Chunks:
    server: str
    reason: str = ""
    usage: dict[str, Any] = field(default_factory=dict)
    spoke: bool = False
    showed_reasoning: bool = False

    def pieces(self, chunk: dict[str, Any]) -> Iterator[str]:
        """A reply that was not streamed is one chunk, with `message` for `delta`."""
        self.usage = chunk.get("usage") or self.usage
        for choice in (chunk.get("choices") or ())[:1]:
            delta = choice.get("delta") or choice.get("message") or {}
            ended = "refusal" if delta.get("refusal") else choice.get("finish_reason")
            self.reason = self.reason if self.reason == "refusal" else str(ended or self.reason).lower()
            if any(map(delta.get, _REASONING)):
                self.showed_reasoning = True
                yield THOUGHT
            for piece in _parts(delta.get("content") or ""):
                self.spoke |= bool(piece)
                yield piece

    def finish(self) -> Finish:
        if self.reason in _FAILED:
            raise ModelError(f"{self.server} broke off its reply ({self.reason}). See its log.")
        if self.reason in _FILTERED and not self.spoke:
            raise PromptRefused(f"{self.server} refused this one prompt ({self.reason}). Others may pass.")
        read, written, total = (
            _count(self.usage, f"{name}_tokens") for name in ("prompt", "completion", "total")
        )
        # OpenAI counts its reasoning among the reply's tokens. Gemini shows it only in the total.
        apart = max(total - read - (written or 0), 0) if total and read else 0
        reasoned = apart or _count(self.usage.get("completion_tokens_details") or {}, "reasoning_tokens") or 0
        return Finish(
            self.reason in (*_OUT_OF_TOKENS, *_FILTERED),
            read,
            (written or 0) + apart if apart else written,
            unseen_tokens=0 if self.showed_reasoning else reasoned,
        )


def _count(usage: dict[str, Any], name: str) -> int | None:
    return count if isinstance(count := usage.get(name), int) else None


def _parts(content: Any) -> Iterator[str]:
    for part in content if isinstance(content, list) else [content]:
        if isinstance(part, str):
            yield part
        elif part.get("thought") or part.get("type", "text") not in ("text", "output_text"):
            yield THOUGHT
        else:
            yield str(part.get("text") or "")
