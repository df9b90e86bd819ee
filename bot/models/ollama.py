"""Ollama, through its own API, which is the only one that lets us fix the context size."""

import logging
import os
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing, contextmanager
from typing import Any, cast

import httpx
import ollama
from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TaskID, TextColumn, TimeRemainingColumn

from bot.config import ModelSettings
from bot.errors import ModelError, ModelUnavailable, ModelUnreachable
from bot.models.base import Chat, Finish, reply_schema, without_password
from personas import Sampling

DEFAULT_MODEL = "qwen3:4b-instruct"
LOCAL_SERVER = "http://127.0.0.1:11434"

log = logging.getLogger(__name__)


class OllamaBackend:
    kind = "ollama"

    def __init__(self, url: str | None, settings: ModelSettings) -> None:
        host = url or os.environ.get("OLLAMA_HOST") or LOCAL_SERVER
        self.where = without_password(host)
        self._settings = settings
        self._contexts: dict[str, int] = {}
        self.sighted: set[str] = set()
        try:
            # Reading may take as long as the caller's deadline allows; the caller enforces that.
            timeout = httpx.Timeout(max(settings.deadline_seconds, 60) + 5, connect=5)
            self._client = ollama.AsyncClient(host, timeout=timeout)
        except (ValueError, httpx.InvalidURL):
            raise ModelUnavailable(
                f"'{self.where}' is no server address. Set OLLAMA_HOST or 'model.url' like {LOCAL_SERVER}."
            ) from None

    async def installed(self) -> list[str]:
        with self._explained():
            return [str(model.model) for model in (await self._client.list()).models]

    async def prepare(self, model: str) -> int:
        with self._explained(model):
            try:
                details = await self._client.show(model)
            except ollama.ResponseError as error:
                if error.status_code != 404:
                    raise
                await self._pull(model)
                details = await self._client.show(model)
        self.sighted |= {model} if "vision" in (details.capabilities or ()) else set()
        # Past the trained length Ollama cuts the start of the prompt without a word.
        trained = [v for key, v in (details.modelinfo or {}).items() if key.endswith(".context_length")]
        self._contexts[model] = min([self._settings.context_tokens, *trained])
        return self._contexts[model]

    async def stream(self, model: str, chat: Chat, sampling: Sampling) -> AsyncGenerator[str | Finish]:
        options = {
            # The same on every call: a change would reload the model.
            "num_ctx": self._contexts[model],
            "num_predict": sampling.max_tokens,
            "temperature": sampling.temperature,
            "top_p": sampling.top_p,
            "seed": sampling.seed,
            # The penalty covers the end of the prompt, so it would steer a reply away from its own cue
            # and garble the names in it. Loops are caught in the draft instead.
            "repeat_penalty": 1.0,
        }
        keep_alive = self._settings.keep_alive_minutes * 60
        with self._explained(model):
            parts = await self._client.chat(
                model,
                chat,
                stream=True,
                think=False,
                format=reply_schema(sampling),
                options=options,
                keep_alive=keep_alive,
            )
            async with aclosing(cast(AsyncGenerator[Any], parts)) as parts:
                async for part in parts:
                    yield part.message.content or ""
                    if part.done:
                        yield Finish(part.done_reason == "length", part.prompt_eval_count, part.eval_count)

    async def close(self) -> None:
        await self._client.close()  # type: ignore[no-untyped-call]

    async def _pull(self, model: str) -> None:
        log.info("Ollama does not have %s yet. Downloading it; this happens once.", model)
        columns = (TextColumn("{task.description}", markup=False), BarColumn(), DownloadColumn())
        layers: dict[str, TaskID] = {}
        with Progress(*columns, TimeRemainingColumn(), console=Console(stderr=True)) as progress:
            try:
                async for update in await self._client.pull(model, stream=True):
                    if update.digest and update.total:
                        if update.digest not in layers:
                            layers[update.digest] = progress.add_task(model, total=update.total)
                        progress.update(layers[update.digest], completed=update.completed or 0)
            except ollama.ResponseError as error:
                have = ", ".join(await self.installed()) or "no models"
                raise ModelUnavailable(
                    f"Ollama at {self.where} could not download '{model}' ({error.error}). Check the name "
                    f"and the connection, or set 'model.name' to a model it has. It has: {have}."
                ) from None

    @contextmanager
    def _explained(self, model: str = "") -> Iterator[None]:
        try:
            yield
        except (ConnectionError, httpx.ConnectError, httpx.ConnectTimeout):
            raise ModelUnreachable(
                f"Cannot reach Ollama at {self.where}. Start it with `ollama serve`, "
                "or correct OLLAMA_HOST or 'model.url'."
            ) from None
        except ollama.ResponseError as error:
            said = f"Ollama at {self.where} answered: {str(error.error)[:200]}."
            if 400 <= error.status_code < 500 and error.status_code != 429:
                raise ModelUnavailable(f"{said} Check 'model.url' and the name '{model}'.") from None
            raise ModelError(f"{said} See its log.") from None
        except httpx.HTTPError as error:
            raise ModelError(f"Lost Ollama at {self.where} ({type(error).__name__}). See its log.") from None
        except ValueError:
            raise ModelError(f"{self.where} does not answer as Ollama does. Check that address.") from None
