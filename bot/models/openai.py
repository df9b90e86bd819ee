"""Any server that speaks OpenAI's chat completions: the hosted services, vLLM, LiteLLM, llama.cpp."""

import base64
import difflib
import json
import logging
from collections.abc import AsyncGenerator, AsyncIterator, Iterator, Mapping
from contextlib import aclosing, contextmanager, suppress
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Any, cast

import httpx
import openai

from bot.config import ModelSettings
from bot.config.secrets import secret
from bot.errors import ModelError, ModelUnavailable, ModelUnreachable
from bot.models.base import Chat, Finish, reply_schema, without_password
from bot.models.chunks import Chunks
from bot.models.dialect import Dialect
from bot.models.proxies import UNREACHABLE, by_way_of, host_of, transport_to
from bot.models.refusals import Complaint, KeyRefused, NoSuchModel
from personas import Sampling
from storage.redaction import redact

_NAMES_SHOWN = 20
_UNLISTED = (403, 404, 405, 501)  # Some hosts have no list of models, or keep it from a restricted key.

log = logging.getLogger(__name__)


class OpenAIBackend:
    kind = "openai"

    def __init__(self, url: str, api_key_env: str, settings: ModelSettings) -> None:
        url = url.removesuffix("/chat/completions")  # As the providers' examples have it.
        self.where = without_password(url)
        self._server = f"The server at {self.where}"
        self._key_name, self._key = api_key_env, secret(api_key_env)
        self._settings = settings
        self._is_openrouter = f".{host_of(url)}".endswith(".openrouter.ai")
        self._is_llama_cpp = False
        self.sizes: dict[str, int] = {}
        self._windows: dict[str, int] = {}
        self._dialects: dict[str, Dialect] = {}
        if self._key and not (self._key.isascii() and self._key.isprintable()):
            raise KeyRefused(f"{api_key_env} holds characters that no key has. Copy the key again.")
        # The library insists on a key, and would take OPENAI_API_KEY in place of one that is not set.
        self._options: openai.RequestOptions = (
            {} if self._key else {"headers": {"Authorization": openai.omit}}
        )
        self._client = openai.AsyncOpenAI(
            base_url=url,
            api_key=self._key or "none",
            max_retries=0,  # `Asker` and `Model` try again, for every back end and for all rooms at once.
            timeout=openai.Timeout(max(settings.deadline_seconds, 60) + 5, connect=5),
            http_client=cast(Any, httpx.AsyncClient(transport=transport_to(url), follow_redirects=True)),
        )

    async def installed(self) -> list[str]:
        return list(await self._models())

    async def prepare(self, model: str) -> int:
        served = await self._models()
        # llama.cpp lists its one file under a name of its own, and answers to any name.
        self._is_llama_cpp = {entry.get("owned_by") for entry in served.values()} == {"llamacpp"}
        if not (self._is_llama_cpp or self._is_among(model, served)):
            await self._try_unlisted(model, list(served))
        if self._is_llama_cpp:
            meta = served.get(model, next(iter(served.values()))).get("meta") or {}
            self.sizes |= {model: meta["n_params"]} if meta.get("n_params") else {}
        if isinstance(window := served.get(model, {}).get("max_model_len"), int) and window > 0:
            self._windows[model] = window
        return min(self._settings.context_tokens, self._windows.get(model, self._settings.context_tokens))

    async def stream(self, model: str, chat: Chat, sampling: Sampling) -> AsyncGenerator[str | Finish]:
        """A change of dialect is kept only once it gets through, so a misread refusal does not last."""
        dialect, extra = self._dialects.get(model, Dialect()), self._settings.extra_body
        wanted = self._wanted(model, chat, sampling)
        with self._explained(model):
            while True:
                body, chunks = dialect.body(wanted, extra), Chunks(self._server)
                try:
                    events = await self._client.post(
                        "/chat/completions",
                        body=body,
                        options=self._options,
                        cast_to=object,
                        stream=True,
                        stream_cls=_Events,
                    )
                    async with events, aclosing(events.chunks()) as each:
                        async for chunk in each:
                            self._dialects[model] = dialect
                            for piece in chunks.pieces(chunk):
                                yield piece
                    break
                except openai.APIError as error:  # A gateway may begin its stream before it is refused.
                    complaint = self._complaint(error)
                    if complaint.is_a_reply_cut_off:
                        self._dialects[model] = dialect
                        yield Finish(True, reply_tokens=sampling.max_tokens)
                        return
                    if chunks.spoke or not (changed := dialect.after(complaint, body, extra)):
                        raise
                    log.debug("%s is asked in another way after: %s", model, redact(complaint.message))
                    dialect = changed
        # A server that crashes in mid-reply just ends the stream, so an ending needs some proof.
        if chunks.reason or events.complete:
            yield chunks.finish()

    async def close(self) -> None:
        await self._client.close()

    def _wanted(self, model: str, chat: Chat, sampling: Sampling) -> dict[str, Any]:
        if window := self._windows.get(model):  # vLLM refuses a limit that leaves the prompt no room.
            room = window - sum(len(message["content"].encode()) for message in chat) // 3
            sampling = replace(sampling, max_tokens=min(sampling.max_tokens, max(room, window // 4)))
        body = {
            "model": model,
            "messages": list(map(_with_pictures, chat)),
            "stream": True,
            "stream_options": {"include_usage": True},
            "max_tokens": sampling.max_tokens,
            "temperature": sampling.temperature,
            "top_p": sampling.top_p,
            "seed": sampling.seed,
        }
        if self._is_openrouter:  # By default it also routes to providers that train on what they are sent.
            body |= {"reasoning": {}, "provider": {"data_collection": "deny"}}
        else:
            body |= {"chat_template_kwargs": {"enable_thinking": False}, "thinking": {"type": "disabled"}}
        # OpenAI's own API takes only schemas of objects, and a proxy may lead there.
        if self._is_llama_cpp and (schema := reply_schema(sampling)):
            body["response_format"] = {
                "type": "json_schema",
                "json_schema": {"name": "turn", "schema": schema},
            }
        return body

    async def _try_unlisted(self, model: str, listed: list[str]) -> None:
        """Only a call can tell: Azure lists base models and takes deployments, and others have aliases."""
        try:
            async for _ in self.stream(model, [{"role": "user", "content": "Hello."}], Sampling(1, 1, 16, 0)):
                pass
        except ModelError as error:
            if error.status == 429 and not isinstance(error, ModelUnavailable):
                return  # It knows the model, and is only busy.
            if not (listed and isinstance(error, NoSuchModel)):
                raise
            likeliest = difflib.get_close_matches(model, listed, _NAMES_SHOWN, cutoff=0)
            raise ModelUnavailable(
                f"{self._server} has no model '{model}'. Set 'model.name' to a deployment's name if it is "
                f"Azure, and else to one of: {', '.join(likeliest)}"
                f"{', …' if len(listed) > _NAMES_SHOWN else '.'}"
            ) from None

    async def _takes_the_key(self) -> bool:
        """Anthropic refuses its list to a key that is good for chat. An empty request costs nothing."""
        try:
            empty = {"model": self._settings.name or "any", "messages": []}
            await self._client.post("/chat/completions", body=empty, options=self._options, cast_to=str)
        except openai.APIStatusError as error:
            return not self._complaint(error).is_of_the_key
        return True

    async def _models(self) -> dict[str, dict[str, Any]]:
        with self._explained():
            try:
                listed = await self._client.get("/models", cast_to=str, options=self._options)
            except openai.APIStatusError as error:
                is_keyed = error.status_code == 401 and self._key
                if error.status_code in _UNLISTED or (is_keyed and await self._takes_the_key()):
                    return {}
                raise
            found = json.loads(listed)
            entries = found if isinstance(found, list) else found["data"] or ()
            return {entry["id"].removeprefix("models/"): entry for entry in entries}  # Gemini adds that.

    def _is_among(self, model: str, served: Mapping[str, Any]) -> bool:
        """OpenRouter lists no variants such as `:nitro`, and LiteLLM may list `anthropic/*`."""
        plain = model.partition(":")[0] if self._is_openrouter else model.removeprefix("models/")
        listed = not {model, plain, f"{model}:latest"}.isdisjoint(served)
        return listed or any(fnmatchcase(model, name) for name in served if "*" in name)

    @contextmanager
    def _explained(self, model: str = "") -> Iterator[None]:
        try:
            yield
        except (openai.APIConnectionError, httpx.HTTPError, *UNREACHABLE) as error:
            cause = error.__cause__ if isinstance(error, openai.APIError) else error
            if isinstance(cause, UNREACHABLE):
                why = f" ({cause})" if "SSL" in str(cause) else ""
                raise ModelUnreachable(
                    f"Cannot reach the model server at {self.where}{why}. Start it, or correct 'model.url'."
                    f"{by_way_of(self.where)}"
                ) from None
            raise ModelError(
                f"Lost the server at {self.where} ({type(cause).__name__}). See its log."
            ) from None
        except openai.APIError as error:
            raise self._complaint(error).explained(self._server, model, self._key_name) from None
        except (ValueError, LookupError, TypeError, AttributeError):
            raise ModelError(
                f"{self.where} does not answer as an OpenAI-compatible server does. Check 'model.url'."
            ) from None

    def _complaint(self, error: openai.APIError) -> Complaint:
        if isinstance(error, openai.APIStatusError):
            found = Complaint.read(error.status_code, error.response.text, error.response.headers)
        else:
            found = Complaint.read(0, error.body)
        return replace(found, message=found.message.replace(self._key, "[key]")) if self._key else found


class _Events(openai.AsyncStream[object]):
    """The library's stream keeps to itself whether [DONE] came, which may be the only sign of an ending."""

    complete = False

    async def chunks(self) -> AsyncGenerator[Any]:
        if self.response.headers.get("content-type", "").startswith("application/json"):
            whole = None
            with suppress(ValueError):
                whole = json.loads(await self.response.aread())
            if whole:
                if not whole.get("choices"):
                    raise openai.APIError("", self.response.request, body=whole)
                self.complete = True
                yield whole
                return
        async for chunk in self:
            yield chunk

    async def _iter_events(self) -> AsyncIterator[Any]:
        async with aclosing(cast(AsyncGenerator[Any], super()._iter_events())) as events:
            async for event in events:
                self.complete |= event.data.startswith("[DONE]")
                if event.data.strip():  # An empty one only keeps the connection open.
                    yield event


def _with_pictures(message: dict[str, Any]) -> dict[str, Any]:
    urls = [f"data:image/jpeg;base64,{base64.b64encode(each).decode()}" for each in message.get("images", ())]
    pictures = [{"type": "image_url", "image_url": {"url": url}} for url in urls]
    content = [{"type": "text", "text": message["content"]}, *pictures] if urls else message["content"]
    return {"role": message["role"], "content": content}
