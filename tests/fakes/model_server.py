"""A scripted model server that speaks Ollama's API and OpenAI's, so that the real clients are tested.

model.say("Hello.", Reply("Half a", ends="never"))   # the next replies; then it makes some up
model.chats                                          # the bodies of the chat requests so far
model.framing["label"] = "fact"                      # what it says when a question is sorted
"""

import asyncio
import fnmatch
import itertools
import json
import random
import re
from collections import deque
from dataclasses import dataclass, field

from aiohttp import web

NOUNS = [
    "river",
    "market",
    "garden",
    "lantern",
    "council",
    "engine",
    "orchard",
    "harbour",
    "mirror",
    "ladder",
    "compass",
    "meadow",
    "ledger",
    "kettle",
    "bridge",
    "feather",
    "signal",
    "pebble",
    "ticket",
    "window",
    "saddle",
    "violin",
    "candle",
    "basket",
    "tunnel",
    "glacier",
    "hammer",
    "parcel",
]


# How each step of making a case is recognised, in the role or the last task. The first that fits.
FRAMING_STEPS = {
    "member": "one message at a time",
    "compared": "You compare a group's messages",
    "label": "Sort messages.",
    "quiz": "is a quiz question",
    "whose": "whose decision",
    "form": "Sort questions.",
    "verdict": "Sort statements.",
    "second opinion": "Say what a statement is.",
    "answers": "Turn a question",
    "objection": "the main weakness",
    "drawback": "the main drawback",
    "remedy": "meet the worry",
    "lens": "Give one more",
    "reasons": "four strongest",
    "options": "best solutions",
    "advice": "your best advice",
    "weighing": "You are a helpful assistant. You invent no",
    "common": "schoolbook knowledge",
    "number": "the number alone",
    "translation": "Translate into",
}
CLAIMS = [
    "Bakers would have to start before dawn.",
    "The roof already leaks whenever it rains.",
    "Teenagers would finally have somewhere to go.",
    "Insurance gets dearer with each claim.",
    "Swallows nest under those eaves each spring.",
    "Nobody has the time to keep the accounts.",
    "Wheelchairs cannot get up the steps.",
    "Trumpet practice keeps the neighbours awake.",
    "Visitors bring trade to the harbour.",
    "Old promises ought to be kept.",
    "Lorries cannot turn in the lane.",
    "Secret ballots protect the timid.",
    "Frost would ruin the seedlings.",
    "Newcomers learn the language faster together.",
    "Passwords get lost within a week.",
    "Dogs frighten the grazing sheep.",
    "Nurses sleep during the day.",
    "Paint fumes give people headaches.",
    "Chess teaches children some patience.",
    "Ferries stop running in a gale.",
    "Grandparents miss their handwritten letters.",
    "Solar panels pay for themselves slowly.",
    "Lawyers would argue over every comma.",
    "Hot soup draws a crowd in winter.",
]


@dataclass
class Reply:
    text: str = ""
    ends: str | None = "stop"  # A finish reason; or crash (no last chunk), error (in mid-stream), never, loop
    thinking: str = ""
    status: int = 200
    gate: asyncio.Event | None = None  # The reply waits for this.
    error: object = None  # The body that comes with a status other than 200.
    headers: dict = field(default_factory=dict)
    chunks: list | None = None  # Sent as they are, in place of the text.


class FakeModelServer:
    def __init__(self, models=("scripted:latest",), trained_tokens=8192):
        self.models = list(models)
        self.pullable = set()
        self.trained_tokens = trained_tokens
        self.api_key = None
        self.keys_seen = []
        self.details = {}  # More of what Ollama shows of a model, and of each entry in OpenAI's list.
        self.lists_models = True
        self.lists_for_a_key = True  # Anthropic does not.
        self.unlisted = []  # More models that answer, as Azure's deployments do.
        self.host = lambda body: None  # Sees each chat request first, and may give a reply in its place.
        self.script = deque()
        self.responder = None  # From a request's body to its reply, once the script is used up.
        self.chats = []
        self.warm_ups = []
        self.framings = []
        self.framing = {
            "member": "unrelated",
            "compared": lambda chat: "\n".join(
                re.findall(r"(?m)^M\d+", chat["messages"][-1]["content"].partition("New messages:")[2])
            ),
            "label": "opinion",
            "quiz": "quiz",
            "whose": "public",
            "form": "closed",
            "verdict": "ordinary",
            "second opinion": "insult",
            "answers": "Yes: It is so.\nNo: It is not.",
            **dict.fromkeys(("reasons", "options", "advice"), self._listed),
            **dict.fromkeys(("objection", "drawback", "remedy", "lens"), lambda chat: next(self._claims)),
            "weighing": "Comfort stands against thrift.",
            "common": "special",
            "number": "7",
            "translation": "Das weiß ich nicht.",
        }
        self._claims = itertools.cycle(CLAIMS)
        self.active = self.most_active = 0
        self.port = 0

    async def __aenter__(self):
        app = web.Application()
        app.add_routes(
            [
                web.get("/api/tags", self._tags),
                web.post("/api/show", self._show),
                web.post("/api/pull", self._pull),
                web.post("/api/chat", self._chat),
                web.get("/v1/models", self._openai_models),
                web.post("/v1/chat/completions", self._chat),
                web.get("/v1beta/openai/models", self._openai_models),
                web.post("/v1beta/openai/chat/completions", self._chat),
            ]
        )
        self._runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.1, access_log=None)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self.port).start()
        self.port = self._runner.addresses[0][1]
        self.url = f"http://127.0.0.1:{self.port}"
        return self

    async def __aexit__(self, *_):
        await self.stop()

    async def stop(self):
        if self._runner.server:
            await self._runner.cleanup()

    def say(self, *replies):
        self.script.extend(replies)

    def hold(self, text=""):
        """The next reply waits until the returned event is set."""
        gate = asyncio.Event()
        self.say(Reply(text or self._made_up(), gate=gate))
        return gate

    @property
    def prompts(self):
        return ["\n".join(message["content"] for message in chat["messages"]) for chat in self.chats]

    def _listed(self, chat):
        return "\n".join(f"{number}. {next(self._claims)}" for number in range(1, 5))

    def _made_up(self):
        a, b, c, d, e, f = random.Random(len(self.chats) + len(self.script) * 1000).sample(NOUNS, 6)
        return f"The {a} needs a {b} and a {c}. Is a {d} like a {e} or a {f}?"

    def _has(self, name):
        return name in self.models or f"{name}:latest" in self.models

    async def _tags(self, request):
        return web.json_response({"models": [{"model": name} for name in self.models]})

    async def _show(self, request):
        if not self._has((await request.json())["model"]):
            return web.json_response({"error": "model not found"}, status=404)
        return web.json_response({"model_info": {"llama.context_length": self.trained_tokens}} | self.details)

    async def _pull(self, request):
        name = (await request.json())["model"]
        updates = [{"status": "pulling manifest"}]
        if name in self.pullable:
            self.models.append(name)
            layer = {"status": "pulling", "digest": "sha256:1", "total": 2_000_000}
            updates += [layer, layer | {"completed": 2_000_000}, {"status": "success"}]
        else:
            updates.append({"error": "pull model manifest: file does not exist"})
        return web.Response(text="".join(json.dumps(update) + "\n" for update in updates))

    async def _openai_models(self, request):
        self.keys_seen.append(request.headers.get("Authorization"))
        if not self.lists_models:
            raise web.HTTPNotFound
        if not (self._has_the_key(request) and self.lists_for_a_key):
            return web.json_response({"error": {"message": "Incorrect key"}}, status=401)
        return web.json_response({"data": [{"id": name} | self.details for name in self.models]})

    def _has_the_key(self, request):
        return not self.api_key or request.headers.get("Authorization") == f"Bearer {self.api_key}"

    def _refusal(self, request, body):
        name, served = body["model"], [each.removeprefix("models/") for each in self.models + self.unlisted]
        if not self._has_the_key(request):
            return Reply(status=401, error={"error": {"message": "Incorrect key"}})
        if not body["messages"]:
            return Reply(status=400, error={"error": {"message": "messages: at least one is required"}})
        if self.lists_models and not (self._has(name) or any(fnmatch.fnmatch(name, each) for each in served)):
            return Reply(status=404, error={"error": {"message": "No such model", "code": "model_not_found"}})
        return None

    async def _chat(self, request):
        body = await request.json()
        asked = json.dumps(body["messages"][:1] + body["messages"][-1:])
        if refusal := ("/api/" not in request.path and self._refusal(request, body)) or self.host(body):
            reply = refusal
        elif 1 in (
            body.get("max_tokens", body.get("max_completion_tokens")),
            body.get("options", {}).get("num_predict"),
        ):
            self.warm_ups.append(body)
            reply = Reply("I", ends="length")
        elif steps := [step for step, words in FRAMING_STEPS.items() if words in asked]:
            self.framings.append(body)
            reply = self.framing[steps[0]]
            reply = reply(body) if callable(reply) else reply
        else:
            self.chats.append(body)
            reply = self.script.popleft() if self.script else self.responder and self.responder(body)
            reply = self._made_up() if reply is None else reply
        reply = Reply(reply) if isinstance(reply, str) else reply
        if reply.status != 200:
            error = reply.error or {"error": "scripted failure"}
            return web.json_response(error, status=reply.status, headers=reply.headers)
        if "/api/" not in request.path and not body.get("stream"):
            return web.json_response({"choices": [{"message": {"content": reply.text}}]})
        self.active += 1
        self.most_active = max(self.most_active, self.active)
        try:
            if reply.gate:
                await reply.gate.wait()
            return await self._stream(request, reply, _Ollama if "/api/" in request.path else _OpenAI)
        except ConnectionError:  # The client was killed, or had heard enough.
            return web.Response()
        finally:
            self.active -= 1

    async def _stream(self, request, reply, wire):
        response = web.StreamResponse()
        await response.prepare(request)
        pieces = re.findall(r"\s*\S+|\s+", reply.text)
        await response.write(wire.piece("", reply.thinking))
        for chunk in reply.chunks or ():
            await response.write(wire.line(chunk))
        while True:
            for piece in pieces:
                await response.write(wire.piece(piece))
                await asyncio.sleep(0)
            if reply.ends != "loop":
                break
        if reply.ends == "never":
            await asyncio.Event().wait()
        elif reply.ends == "error":
            await response.write(wire.line({"error": "the runner has died"}))
        elif reply.ends != "crash":
            await response.write(wire.end(reply.ends, len(pieces)))
        return response


class _Ollama:
    @staticmethod
    def line(data):
        return json.dumps(data).encode() + b"\n"

    @classmethod
    def piece(cls, text, thinking=""):
        return cls.line({"message": {"role": "assistant", "content": text, "thinking": thinking}})

    @classmethod
    def end(cls, reason, tokens):
        counts = {"prompt_eval_count": 100, "eval_count": tokens}
        return cls.line({"message": {"role": "assistant"}, "done": True, "done_reason": reason, **counts})


class _OpenAI:
    @staticmethod
    def line(data):
        return f"data: {json.dumps(data)}\n\n".encode()

    @classmethod
    def piece(cls, text, thinking=""):
        return cls.line({"choices": [{"delta": {"content": text, "reasoning": thinking}}]})

    @classmethod
    def end(cls, reason, tokens):
        usage = {"choices": [], "usage": {"prompt_tokens": 100, "completion_tokens": tokens}}
        last = {"choices": [{"delta": {}, "finish_reason": reason}]}
        return cls.line(last) + cls.line(usage) + b"data: [DONE]\n\n"
