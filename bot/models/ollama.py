"""Ollama, through its own API, which is the only one that lets us fix the context size."""

import json
import logging
import os
import re
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing, contextmanager
from typing import Any, Literal, cast

import httpx
from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TaskID, TextColumn, TimeRemainingColumn

from bot.config import ModelSettings
from bot.errors import ModelError, ModelUnavailable, ModelUnreachable
from bot.models.base import THOUGHT, Chat, Finish, reply_schema, without_password
from bot.models.dialect import merged
from bot.models.proxies import UNREACHABLE, by_way_of, host_of, no_proxies, transport_to
from bot.models.refusals import Complaint
from personas import Sampling

# Importing it makes a client that we never use, which would fail on a proxy of a kind that it does not know.
with no_proxies():
    import ollama

DEFAULT_MODEL = "qwen3:4b-instruct"
LOCAL_SERVER = "http://127.0.0.1:11434"

_CLOUD = "ollama.com"

log = logging.getLogger(__name__)


class OllamaBackend:
    kind = "ollama"

    def __init__(self, url: str | None, settings: ModelSettings) -> None:
        host = url or os.environ.get("OLLAMA_HOST") or LOCAL_SERVER
        self.where = without_password(host)
        self._settings = settings
        self._contexts: dict[str, int] = {}
        self._remote_hosts: dict[str, str] = {}
        self._least_thinking: dict[str, Literal["low", False]] = {}
        self.sighted: set[str] = set()
        self.sizes: dict[str, int] = {}
        try:
            # Reading may take as long as the caller's deadline allows; the caller enforces that.
            timeout = httpx.Timeout(max(settings.deadline_seconds, 60) + 5, connect=5)
            self._client = ollama.AsyncClient(
                host,
                timeout=timeout,
                transport=transport_to(host),
                event_hooks={"response": [self._overhear]},
            )
        except (ValueError, httpx.InvalidURL):
            raise ModelUnavailable(
                f"'{self.where}' is no server address. Set OLLAMA_HOST or 'model.url' like {LOCAL_SERVER}."
            ) from None

    async def installed(self) -> list[str]:
        with self._explained():
            return [str(model.model) for model in (await self._client.list()).models]

    def cloud_warning(self, model: str) -> str | None:
        """A local address does not prove that the talk stays here. An alias shows once prepared."""
        named = re.search(r":(?:.*-)?cloud$", model, re.IGNORECASE) or host_of(self.where) == _CLOUD
        if not (host := self._remote_hosts.get(model) or (named and _CLOUD)):
            return None
        return (
            f"{model} is a cloud model: what people write leaves this machine for {host}. It also ignores "
            "reply patterns, so its replies are only checked afterwards. Name that host in your privacy "
            "policy, or choose a local model."
        )

    async def prepare(self, model: str, *, fetch: bool = True) -> int:
        with self._explained(model):
            try:
                details = await self._client.show(model)
            except _Refused as refused:
                if refused.complaint.status != 404 or not fetch:
                    raise
                await self._pull(model)
                details = await self._client.show(model)
        # gpt-oss cannot stop thinking, and takes False for its usual effort.
        must_think = re.search("gpt-?oss", f"{model} {details.details and details.details.family}", re.I)
        self._least_thinking[model] = "low" if must_think else False
        self.sighted |= {model} if "vision" in (details.capabilities or ()) else set()
        if size := (details.modelinfo or {}).get("general.parameter_count"):
            self.sizes[model] = size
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
        extra = dict(self._settings.extra_body)
        think, nested = extra.pop("think", self._least_thinking[model]), extra.pop("options", None)
        options = merged(options, extra | (nested if isinstance(nested, dict) else {}))
        keep_alive = self._settings.keep_alive_minutes * 60
        with self._explained(model):
            parts = await self._client.chat(
                model,
                chat,
                stream=True,
                think=cast(Any, think),
                format=reply_schema(sampling),
                options=options,
                keep_alive=keep_alive,
            )
            async with aclosing(cast(AsyncGenerator[Any], parts)) as parts:
                async for part in parts:
                    if part.message.thinking:
                        yield THOUGHT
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
            except (ollama.ResponseError, _Refused) as error:
                why = error.complaint.message if isinstance(error, _Refused) else error.error
                have = ", ".join(await self.installed()) or "no models"
                raise ModelUnavailable(
                    f"Ollama at {self.where} could not download '{model}' ({why}). Check the name "
                    f"and the connection, or set 'model.name' to a model it has. It has: {have}."
                ) from None

    async def _overhear(self, response: httpx.Response) -> None:
        """The client throws away Retry-After, and the host that a model is passed on to."""
        if response.is_error:
            await response.aread()
            raise _Refused(Complaint.read(response.status_code, response.text, response.headers))
        if response.is_success and response.url.path.endswith("/api/show"):
            shown = json.loads(await response.aread())
            if isinstance(shown, dict) and (remote := shown.get("remote_host")):
                self._remote_hosts[json.loads(response.request.content)["model"]] = host_of(str(remote))

    @contextmanager
    def _explained(self, model: str = "") -> Iterator[None]:
        try:
            yield
        except UNREACHABLE:
            raise ModelUnreachable(
                f"Cannot reach Ollama at {self.where}. Start it with `ollama serve`, "
                f"or correct OLLAMA_HOST or 'model.url'.{by_way_of(self.where)}"
            ) from None
        except _Refused as refused:
            raise self._error_for(refused.complaint, model) from None
        except ollama.ResponseError as error:  # In the middle of a stream.
            raise self._error_for(Complaint.read(0, error.error), model) from None
        except httpx.HTTPError as error:
            raise ModelError(f"Lost Ollama at {self.where} ({type(error).__name__}). See its log.") from None
        except (ValueError, TypeError, AttributeError):
            raise ModelError(f"{self.where} does not answer as Ollama does. Check that address.") from None

    def _error_for(self, complaint: Complaint, model: str) -> ModelError:
        own = {404: f"Check 'model.url' and the name '{model}'."}
        if self.cloud_warning(model) or "cloud" in complaint.message or complaint.message == "unauthorized":
            own |= {
                401: "Run `ollama signin` on its machine, or set OLLAMA_API_KEY.",
                403: "Its cloud is switched off (OLLAMA_NO_CLOUD), or this model needs a subscription.",
                410: "The cloud has retired this model. Choose another.",
                502: "It cannot reach its cloud. Check that machine's connection.",
            }
        return complaint.explained(f"Ollama at {self.where}", model, "OLLAMA_API_KEY", own)


class _Refused(Exception):
    def __init__(self, complaint: Complaint) -> None:
        self.complaint = complaint
