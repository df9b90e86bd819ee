"""The questions of `setup model`. Nothing is kept until the model has answered."""

import asyncio
import getpass
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from pydantic import ValidationError

from bot.cli.logs import print_error as tell
from bot.config import Config, ModelSettings
from bot.config.chosen import names_a_model, save_chosen_model, under
from bot.config.loading import assemble_cast
from bot.config.secrets import save_secret, secret
from bot.doctor.trial import try_model
from bot.errors import ModelError, ModelUnavailable, ModelUnreachable, SetupError
from bot.models import Models
from bot.models.ollama import DEFAULT_MODEL
from bot.models.pool import cloud_warning, kind_of
from bot.models.proxies import is_near
from bot.models.refusals import KeyRefused
from personas import Cast, ModelChoice
from storage.settings.spelling import explain

TRIES = 3
NAMES_SHOWN = 30
OTHER_KEY = "MODEL_API_KEY"  # So that a key for OpenAI is not shown to another server.


def _hosted(url: str, api_key_env: str) -> dict[str, str]:
    return {"backend": "openai", "url": url, "api_key_env": api_key_env}


PLACES: dict[str, dict[str, str]] = {
    "Ollama on this machine (install it from ollama.com first)": {"backend": "ollama"},
    "Inside Circle, with nothing to install (a download of 1.9 GB)": {"backend": "embedded"},
    "OpenAI": _hosted("https://api.openai.com/v1", "OPENAI_API_KEY"),
    "Google Gemini": _hosted("https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY"),
    "OpenRouter (Claude and many others)": _hosted("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
    "Another server (Anthropic, Azure, DeepSeek, LiteLLM, vLLM, llama.cpp, Ollama elsewhere)": {},
}


class Guide:
    def __init__(self, config: Config, given: dict[str, str]) -> None:
        self._config = config
        self._choice: dict[str, Any] = dict(given)
        self._configured = ModelSettings.model_validate(config.origin.document.values.get("model", {}))
        # One persona with no model of its own, so that only the model being chosen is opened.
        self._cast = Cast(
            [next(iter(assemble_cast(config.cast))).model_copy(update={"model": ModelChoice()})]
        )
        self._new_key: str | None = None

    def lead(self, runner: asyncio.Runner) -> None:
        self._run = runner.run
        if names_a_model(self._configured) or self._config.preset == "ensemble":
            self._try_the_configured()
            return
        if not {"url", "backend"} & self._choice.keys():
            self._choice = self._ask_for_place() | self._choice
        self._settle_server()
        print(self._with_key(self._settle_model))
        self._keep_key()
        tell(f"The choice is kept in {save_chosen_model(self._config.data_dir, self._chosen())}.")
        if self._is_hosted():
            tell(
                "What people write will go to that host: choose a plan that does not train on it, and name "
                "it in your privacy policy. Set 'limits.daily_tokens' to what you will pay for in a day."
            )
        tell("Try it with `circle chat`. A Circle that is running needs a restart.")

    def _try_the_configured(self) -> None:
        source = self._config.origin.file if names_a_model(self._configured) else "The preset"
        named = f"{source} names the model, and that wins. To choose here, remove its backend, url and name."
        if self._choice:
            raise SetupError(named)
        tell(named)
        self._choice = self._config.model.model_dump(exclude_unset=True)
        print(self._with_key(lambda: self._run(self._trial())))
        self._keep_key()

    def _ask_for_place(self) -> dict[str, str]:
        places = {str(number): place for number, place in enumerate(PLACES, 1)}
        tell("Where shall the model run?\n" + "\n".join(f"  {key}. {each}" for key, each in places.items()))
        for _ in range(TRIES):
            answer = _ask("A number, or a server's address", "--url or --backend").rstrip(".")
            named = [each for each in PLACES if answer.casefold() in each.casefold().split()[:2]]
            if place := places.get(answer) or next(iter(named), None):
                return PLACES[place] or {"url": _ask("Its address, like http://gpu-box:8000/v1", "--url")}
            if ":" in answer or "." in answer:
                return {"url": answer}
            tell(f"Choose from 1 to {len(PLACES)}.")
        raise SetupError("No place was chosen. Run `circle setup model` again.")

    def _settle_server(self) -> None:
        """People give an address with or without its /v1, and need not know which API is behind it."""
        chosen = self._chosen()
        if chosen.backend == "openai" and not chosen.url:
            self._choice["url"] = _ask("Its address, like http://gpu-box:8000/v1", "--url")
        if not (url := self._chosen().url) or chosen.backend in ("ollama", "embedded"):
            return
        bare = not urlsplit(url).path
        if chosen.backend == "auto" and kind_of(url) == "ollama":
            self._choice["backend"] = "ollama"
            with suppress(ModelError):
                self._run(self._served())
                return
        usual = (each["api_key_env"] for each in PLACES.values() if each.get("url") == url)
        self._choice = {
            "api_key_env": next(usual, OTHER_KEY),
            **self._choice,
            "backend": "openai",
            "url": url,
        }
        if bare and kind_of(url) == "ollama":
            self._choice["url"] = f"{url}/v1"
        if self._is_hosted():  # Warm-ups would be paid for, and such a host takes many calls at once.
            self._choice |= {"warm_up": False, "parallel": 4}

    def _settle_model(self) -> str:
        kind = self._chosen().backend
        if kind == "embedded" or "name" in self._choice:
            return self._run(self._trial())
        served = self._run(self._served())
        default = DEFAULT_MODEL if kind == "ollama" else served[0] if len(served) == 1 else None
        if served:
            more = f", and {len(served) - NAMES_SHOWN} more" if len(served) > NAMES_SHOWN else ""
            tell(f"It has: {', '.join(served[:NAMES_SHOWN])}{more}.")
        if kind == "openai" and default:
            self._choice["name"] = default
            return self._run(self._trial())
        for _ in range(TRIES - 1):
            self._choice["name"] = _ask("Which model", "--name", default)
            try:
                return self._run(self._trial())
            except (KeyRefused, ModelUnreachable):
                raise
            except ModelUnavailable as error:
                tell(str(error))
        self._choice["name"] = _ask("Which model", "--name", default)
        return self._run(self._trial())

    def _with_key(self, attempt: Callable[[], str]) -> str:
        """Only a refusal shows that a server wants a key."""
        variable = self._settings().api_key_env
        for _ in range(TRIES):
            try:
                return attempt()
            except KeyRefused as error:
                if self._settings().backend == "ollama":
                    raise
                if secret(variable):
                    tell(str(error))
                    if not self._new_key:
                        tell(f"If {variable} is set in the environment or in .env, remove it: that one wins.")
                self._new_key = _ask("Paste the key (it stays hidden)", f"the key in {variable}", hidden=True)
                os.environ[variable] = self._new_key = self._new_key.removeprefix("Bearer ")
        return attempt()

    def _keep_key(self) -> None:
        if self._new_key:
            path = save_secret(self._config.data_dir, self._settings().api_key_env, self._new_key)
            tell(f"The key is kept in {path}, owner only.")

    async def _served(self) -> list[str]:
        unnamed = self._settings().model_copy(update={"name": "any"})
        async with Models.open(unnamed, self._cast) as pool:
            [assignment] = pool.assignments.values()
            return await pool.installed(assignment.backend)

    async def _trial(self) -> str:
        async with Models.open(self._settings(), self._cast) as pool:
            model = await pool.ready(*pool.assignments.values())
            if told := cloud_warning(model.backend, model.name):
                tell(told)
            trial = await try_model(model)
            if trial.doubt:
                tell(trial.doubt)
            return f"{model.name} at {model.backend.where} {trial.outcome}"

    def _is_hosted(self) -> bool:
        chosen = self._chosen()
        return chosen.backend == "openai" and not is_near(chosen.url or "")

    def _chosen(self) -> ModelSettings:
        try:
            return ModelSettings.model_validate(self._choice)
        except ValidationError as error:
            raise SetupError(explain(error.errors()[0], ModelSettings)) from None

    def _settings(self) -> ModelSettings:
        return under(self._configured, self._chosen())


def _ask(question: str, instead: str, default: str | None = None, *, hidden: bool = False) -> str:
    prompt = f"{question}{f' [{default}]' if default else ''}: "
    try:
        if hidden and sys.stdin.isatty():
            answer = getpass.getpass(prompt)
        else:
            print(prompt, end="" if sys.stdin.isatty() else "\n", file=sys.stderr, flush=True)
            answer = input()
    except EOFError:
        answer = ""
    if not (answer := answer.strip().strip("\"'") or default or ""):
        raise SetupError(
            f"No answer was given. Run `circle setup model` again and answer, or give {instead}."
        )
    return answer
