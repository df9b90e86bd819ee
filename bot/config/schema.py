"""Every setting, with its default and its limits. The descriptions become config.yaml and /settings."""

import re
import zoneinfo
from collections.abc import Mapping
from datetime import time, timedelta
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, JsonValue, field_validator, model_validator

from bot.config.console import ConsoleSettings
from bot.config.council import CouncilSettings
from bot.config.languages import language_code
from bot.config.limits import LimitSettings
from bot.config.origin import Traceable
from bot.config.privacy import PrivacySettings
from bot.config.reading import ReadingSettings
from personas.persona import BackendName, Lower, Mass, ModelChoice, Phrases, ServerUrl, Signed
from storage.settings.files import Section
from storage.settings.spelling import suggest

LONGEST_POLL = timedelta(days=32)  # Discord's limit.
MAX_TURNS = 1000


class ModelSettings(Section):
    backend: Annotated[Literal["auto", BackendName], Lower] = Field(
        "auto", description="ollama, openai or embedded. auto: Ollama if it answers, else embedded."
    )
    name: str | None = Field(
        None, description="Unset: qwen3:4b-instruct on Ollama, SmolLM3-3B embedded. Or a GGUF file."
    )
    url: ServerUrl | None = Field(
        None, description="The server. Unset: OLLAMA_HOST or local Ollama. For openai, most end in /v1."
    )
    api_key_env: str = Field("OPENAI_API_KEY", description="The variable that holds an openai server's key.")
    context_tokens: int = Field(4096, ge=1024, le=1_000_000, description="The context window.")
    reply_tokens: int = Field(130, ge=16, le=4096, description="A typical reply's limit; traits vary it.")
    deadline_seconds: float = Field(180, gt=0, description="A reply that takes longer is given up.")
    retry_seconds: float = Field(
        0.5, ge=0, le=60, description="The first pause before a failed call is made again. Later ones grow."
    )
    parallel: int = Field(1, ge=1, le=256, description="Calls that one server is sent at a time.")
    keep_alive_minutes: int = Field(60, ge=-1, description="How long Ollama keeps a model loaded; -1: ever.")
    vision: bool | None = Field(
        None, description="Whether it can see pictures. Unset: Ollama is asked; else no."
    )
    small: bool | None = Field(
        None, description="A small model says points as found. Unset: one known to be under 7B is small."
    )
    warm_up: bool = Field(
        True, description="Use pauses to fill the server's cache. Off if you pay by the token."
    )
    extra_body: dict[str, JsonValue] = Field(
        {}, description="More fields for each request, as in {top_k: 20}. null leaves one of Circle's out."
    )

    @field_validator("extra_body")
    @classmethod
    def _leaves_the_call_alone(cls, fields: dict[str, JsonValue]) -> dict[str, JsonValue]:
        if taken := sorted({"model", "messages"} & fields.keys()):
            raise ValueError(f"Circle fills in '{taken[0]}' itself. Remove it")
        return fields


class PersonaOverride(Section):
    model: ModelChoice | None = None
    mass: Mass | None = None
    position: Signed | None = None
    talkativeness: float | None = Field(None, ge=0, le=10)


class CastSettings(Traceable):
    folder: str = Field("seven", description="seven, classic, or a folder of your own persona files.")
    members: Phrases = Field((), description="Names of the personas who take part. Empty: all.")
    personality: bool = Field(True, description="Whether the Big Five traits set sampling.")
    personas: dict[str, PersonaOverride] = Field(
        {}, description="Per persona: model, mass, position, talkativeness. As in {Luma: {model: llama3.2}}."
    )


class VoiceSettings(Section):
    views: bool = Field(True, description="Find a question's points, and argue them. Off: a free dialogue.")
    steering: bool = Field(
        True, description="In free talk, give each turn a move, and step in if it goes stale."
    )
    soft_retries: bool = Field(True, description="In free talk, try once more when a draft is weak.")
    recall: bool = Field(True, description="Find earlier turns of the room that bear on a question.")
    journals: bool = Field(True, description="Personas reflect when a dialogue ends, and draw on it later.")


class EmbeddingSettings(Section):
    model: str = Field(
        "sentence-transformers/all-mpnet-base-v2", description="A sentence-transformers model or folder."
    )
    multilingual: str = Field(
        "sentence-transformers/paraphrase-multilingual-mpnet-base-v2",
        description="The same, for rooms whose language is not English.",
    )
    sides: str | None = Field(
        "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
        description="The inference model that tells a debate's sides. null: only personas' turns get one.",
    )

    def model_for(self, language: str) -> str:
        return self.model if language == "en" else self.multilingual


class ForceSettings(Section):
    space: Annotated[Literal["meaning", "line"], Lower] = Field(
        "meaning", description="meaning: homes are embeddings. line: positions are numbers."
    )
    scheduler: Annotated[Literal["forces", "round_robin", "weighted"], Lower] = Field(
        "forces", description="Who speaks: forces, or for comparison round_robin or weighted (by chance)."
    )
    G: float = Field(0.1, ge=0, le=1000, description="Gravity: the dial from distinct voices to groupthink.")
    epsilon: float = Field(1.0, ge=1e-9, description="Softens the pull between close bodies.")
    dt: float = Field(0.1, gt=0, le=10, description="The time that one turn takes.")
    spring: float = Field(3.0, ge=0, description="Draws a body back to its home.")
    drag: float = Field(2.0, ge=0, description="Slows a body down.")
    position_noise: float = Field(0.003, ge=0, le=1, description="Standard deviation, per turn.")
    tone_noise: float = Field(0.01, ge=0, le=1, description="Standard deviation, per turn.")
    tone_coupling: float = Field(3.0, description="Tone gained per unit of velocity along the topic axis.")
    turn_mass: float = Field(
        14.0, ge=0, le=1000, description="A persona's message, times its speaker's mass."
    )
    human_mass: float = Field(24.0, ge=0, le=1000, description="A person's message or an injection.")
    question_mass: float = Field(8.0, ge=0, le=1000, description="The question, which never fades.")
    point_mass: float = Field(
        8.0, ge=0, le=1000, description="The strongest point that is still unsaid or unanswered."
    )
    sides: float = Field(
        8.0, ge=0, le=100, description="Times gravity: how allies attract and opponents repel. 0: not at all."
    )
    fade: float = Field(
        0.3, ge=0, le=1, description="The share of its mass a message keeps after each newer one."
    )
    seed: int | None = Field(
        None, ge=0, lt=2**63, description="Repeats a run. Unset: each dialogue draws one."
    )
    subjects: Phrases = Field(
        (
            "science",
            "evidence and measurement",
            "technology",
            "costs and practical effects",
            "rules and institutions",
            "everyday life",
            "culture and stories",
            "ethics",
            "philosophy",
        ),
        min_length=2,
        description="The topic axis from -1 to 1. These words also give it its direction.",
    )
    moods: Phrases = Field(
        ("calm", "thoughtful", "curious", "animated", "impatient", "angry"),
        min_length=1,
        description="Tone from -1 to 1.",
    )

    @model_validator(mode="after")
    def _stable(self) -> Self:
        if max(self.spring, self.drag) * self.dt > 1:
            raise ValueError("spring and drag, times dt, must be 1 at most, or each step overshoots")
        return self


class RoomSettings(Section):
    mode: Annotated[Literal["open", "mentions"], Lower] = Field(
        "open", description="open, or mentions: personas speak only when addressed or provoked."
    )
    language: str = Field("en", description="The room's language, such as en, es, de or fr.")
    context_messages: int = Field(
        12,
        ge=0,
        le=50,
        description="Earlier messages that a mention brings along. 0: none, nor what is replied to.",
    )
    threads: bool = Field(False, description="Each provocation opens a thread of its own.")
    reposts: Annotated[Literal["members", "hosts"], Lower] = Field(
        "members",
        description="members or hosts: whose command text the bot posts, which AutoMod does not check.",
    )
    help_contacts: str | None = Field(
        None,
        max_length=500,
        description="Added to Circle's answer to a person in danger: whom to turn to here.",
    )
    pace_seconds: float = Field(8, ge=0, le=3600, description="Least time between the circle's own turns.")
    settle_seconds: float = Field(
        4, ge=0, le=600, description="Quiet after a person writes before the circle joins in."
    )
    answer_seconds: float = Field(
        30, ge=0, le=3600, description="How long the circle waits when it has asked the people something."
    )
    vote_seconds: float = Field(
        90, ge=0, le=LONGEST_POLL.total_seconds(), description="How long the polls around a debate stay open."
    )
    reply_words: int | None = Field(
        None, ge=5, le=400, description="The length of a reply. Unset: it follows model.reply_tokens."
    )
    provoke_turns: int = Field(12, ge=0, le=MAX_TURNS, description="Turns that follow a provocation.")
    continue_turns: int = Field(7, ge=1, le=MAX_TURNS, description="Turns that continue adds.")
    member_turns: int = Field(21, ge=0, le=MAX_TURNS, description="The most turns a member may ask for.")
    follow_up_turns: int = Field(1, ge=0, le=15, description="Turns by others after a mention is answered.")
    reaction_turns: int = Field(
        2, ge=0, le=15, description="Turns after a thought that is put to the whole room."
    )
    silence_minutes: float = Field(30, gt=0, le=525_600, description="The silence that ends a dialogue.")
    timezone: str = Field("UTC", description="The room's time zone, such as Europe/Lisbon.")
    digest: Annotated[Literal["daily", "weekly", "off"], Lower] = Field(
        "daily", description="daily, weekly (on Mondays) or off."
    )
    digest_time: time = Field(time(4), description="When the digest of the day or week before is posted.")
    digest_room: str | None = Field(None, description="The room that gets the digest. Unset: the same room.")

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        if name == "UTC":
            return name
        zones = {zone.casefold(): zone for zone in sorted(zoneinfo.available_timezones())}
        if zone := zones.get(name.casefold().replace(" ", "_")):
            return zone
        hint = suggest(name, list(zones.values()))
        raise ValueError(f"no such time zone. {hint if len(hint) < 80 else 'Use one like Europe/Lisbon.'}")

    @field_validator("language")
    @classmethod
    def _known_language(cls, written: str) -> str:
        return language_code(written)

    @field_validator("digest_time", mode="before")
    @classmethod
    def _clock_time(cls, value: Any) -> Any:
        if isinstance(value, time):
            return value
        if not (match := re.fullmatch(r"([01]?\d|2[0-3])[:.]([0-5]\d)(:00)?", str(value).strip())):
            raise ValueError("write a time of day on the 24-hour clock, such as 04:00")
        return time(int(match[1]), int(match[2]))

    def with_changes(self, changes: Mapping[str, Any]) -> Self:
        """These settings with a room's own on top."""
        return self.model_validate({**dict(self), **changes}) if changes else self

    @property
    def zone(self) -> zoneinfo.ZoneInfo:
        return zoneinfo.ZoneInfo(self.timezone)


class CommandSettings(Section):
    open_to_members: Phrases = Field((), description="Moderators' commands that anyone may use: [inject].")


class DiscordSettings(Section):
    servers: tuple[int, ...] = Field(
        (), description="Ids of servers where others than the bot's owner may enable it, as in [1234567890]."
    )


class MatrixSettings(Section):
    inviters: Phrases = Field(
        (),
        description='Who else may invite the circle to a room, as in ["@ada:example.org", "*:example.org"].',
    )
    moderator_level: int = Field(50, description="The power level from which a member counts as a moderator.")
    accounts: dict[str, str] = Field(
        {},
        description="For set-up: account names other than the persona's, as in {Luma: luma9, Circle: bot}.",
    )


class LogSettings(Section):
    full: bool = Field(False, description="full.log: each prompt, raw reply and cleaned reply.")
    chat: bool = Field(False, description="chat.log: only what was said.")
    csv: bool = Field(False, description="turns.csv: Agent, Turn, Timestamp, Utterance, TopicInterest, Tone.")


class Config(Traceable):
    preset: str | None = Field(None, description="ensemble or classic. Settings in this file override it.")
    data_dir: Path = Field(Path("data"), description="The store, logs and saved secrets.")
    model: ModelSettings = Field(ModelSettings(), description="The language model.")
    cast: CastSettings = Field(CastSettings(), description="Who takes part.")
    voices: VoiceSettings = Field(VoiceSettings(), description="What keeps the talk worth reading.")
    room: RoomSettings = Field(RoomSettings(), description="Defaults for every room; /settings changes one.")
    commands: CommandSettings = Field(CommandSettings(), description="Who may use which chat command.")
    council: CouncilSettings = Field(CouncilSettings(), description="Councils: see docs/council.md.")
    limits: LimitSettings = Field(LimitSettings(), description="What a person, a room and a day may use.")
    reading: ReadingSettings = Field(ReadingSettings(), description="What is read: see docs/community.md.")
    privacy: PrivacySettings = Field(
        PrivacySettings(), description="How long words are kept: see docs/privacy.md."
    )
    console: ConsoleSettings = Field(
        ConsoleSettings(), description="The research console: see docs/console.md."
    )
    discord: DiscordSettings = Field(DiscordSettings(), description="Discord: see docs/discord.md.")
    matrix: MatrixSettings = Field(MatrixSettings(), description="Matrix: see docs/matrix.md.")
    logs: LogSettings = Field(LogSettings(), description="Files in data_dir/logs, appended as people talk.")
    forces: ForceSettings = Field(ForceSettings(), description="The force model: see docs/forces.md.")
    embedding: EmbeddingSettings = Field(EmbeddingSettings(), description="Places messages by meaning.")
