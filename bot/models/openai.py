"""Any server that speaks OpenAI's chat completions: vLLM, LiteLLM, llama.cpp."""

import base64
import json
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import aiohttp

from bot.config import ModelSettings
from bot.config.secrets import secret
from bot.errors import ModelError, ModelUnavailable, ModelUnreachable
from bot.models.base import Chat, Finish, reply_schema, without_password
from personas import Sampling


class OpenAIBackend:
    kind = "openai"

    def __init__(self, url: str, api_key_env: str, settings: ModelSettings) -> None:
        self.where = without_password(url)
        self._url = url
        self._key_name = api_key_env
        self._key = secret(api_key_env)
        self._context_tokens = settings.context_tokens
        self._is_llama_cpp = False
        self._session = aiohttp.ClientSession(
            headers={"Authorization": f"Bearer {self._key}"} if self._key else {},
            timeout=aiohttp.ClientTimeout(sock_connect=5, sock_read=max(settings.deadline_seconds, 60) + 5),
            # Our queue sets the limit. llama.cpp hangs up after a stream, so no connection is reused.
            connector=aiohttp.TCPConnector(limit=0, force_close=True),
        )

    async def installed(self) -> list[str]:
        return list(await self._models())

    async def prepare(self, model: str) -> int:
        served = await self._models()
        # llama.cpp lists its one file under a name of its own, and answers to any name.
        self._is_llama_cpp = all(entry.get("owned_by") == "llamacpp" for entry in served.values())
        if not (self._is_llama_cpp or model in served or f"{model}:latest" in served):
            raise ModelUnavailable(
                f"The server at {self.where} has no model '{model}'. "
                f"Set 'model.name' to one of: {', '.join(served)}."
            )
        return min(self._context_tokens, served.get(model, {}).get("max_model_len") or self._context_tokens)

    async def stream(self, model: str, chat: Chat, sampling: Sampling) -> AsyncGenerator[str | Finish]:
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
        # OpenAI's own API takes only schemas of objects, and a proxy may lead there.
        if self._is_llama_cpp and (schema := reply_schema(sampling)):
            body["response_format"] = {
                "type": "json_schema",
                "json_schema": {"name": "turn", "schema": schema},
            }
        reason = None
        usage: dict[str, int] = {}
        async with self._request("POST", "/chat/completions", json=body) as response:
            async for line in response.content:
                field, _, data = line.decode().partition(":")
                if field != "data":
                    continue
                if data.strip() == "[DONE]":
                    break
                event = json.loads(data)
                if event.get("error"):
                    raise ModelError(f"The server at {self.where} failed: {self._quoted(data)}. See its log.")
                usage = event.get("usage") or usage
                for choice in event.get("choices") or ():
                    reason = choice.get("finish_reason") or reason
                    yield (choice.get("delta") or {}).get("content") or ""
        # A server that crashes in mid-reply just ends the stream, so only a reason proves an ending.
        if reason:
            yield Finish(reason != "stop", usage.get("prompt_tokens"), usage.get("completion_tokens"))

    async def close(self) -> None:
        await self._session.close()

    async def _models(self) -> dict[str, dict[str, Any]]:
        async with self._request("GET", "/models") as response:
            return {entry["id"]: entry for entry in (await response.json(content_type=None))["data"]}

    @asynccontextmanager
    async def _request(self, method: str, path: str, **options: Any) -> AsyncIterator[aiohttp.ClientResponse]:
        try:
            async with self._session.request(method, self._url + path, **options) as response:
                if not response.ok:
                    raise self._refusal(response.status, await response.text(errors="replace"))
                yield response
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError, aiohttp.InvalidURL):
            raise ModelUnreachable(
                f"Cannot reach the model server at {self.where}. Start it, or correct 'model.url'."
            ) from None
        except aiohttp.ClientError as error:
            raise ModelError(
                f"Lost the server at {self.where} ({type(error).__name__}). See its log."
            ) from None
        except (ValueError, KeyError, TypeError, AttributeError):
            raise ModelError(
                f"{self.where} does not answer as an OpenAI-compatible server does. Check 'model.url'."
            ) from None

    def _refusal(self, status: int, body: str) -> ModelError:
        if status in (401, 403):
            return ModelUnavailable(f"The server at {self.where} refused our key. Set {self._key_name}.")
        said = f"The server at {self.where} answered {status}: {self._quoted(body)}."
        if status == 429 or status >= 500:
            return ModelError(f"{said} See its log.")
        return ModelUnavailable(f"{said} Check 'model.name', and that 'model.url' ends in /v1.")

    def _quoted(self, body: str) -> str:
        return " ".join((body.replace(self._key, "[key]") if self._key else body).split())[:200]


def _with_pictures(message: dict[str, Any]) -> dict[str, Any]:
    urls = [f"data:image/jpeg;base64,{base64.b64encode(each).decode()}" for each in message.get("images", ())]
    pictures = [{"type": "image_url", "image_url": {"url": url}} for url in urls]
    content = [{"type": "text", "text": message["content"]}, *pictures] if urls else message["content"]
    return {"role": message["role"], "content": content}
