"""Where a model is up it writes the lens, voice and topics, on the command line and in chat."""

import asyncio
import os
from pathlib import Path

import pytest
from typer.testing import CliRunner

from bot.cast.card_sheets import EXAMPLE
from bot.cli import app
from bot.commands import Call, run_typed
from bot.rooms.base import SharedFile
from personas import load_persona
from tests.cast.samples import PROSE, as_json, v2
from tests.fakes.model_server import Reply
from tests.support.harness import MOD

LENS, BY_RULES = "what the sea teaches", "a retired sea captain who sailed cargo ships for forty years"
VOICE = "You are Mara, a retired captain. You speak in salty sentences."
TOPICS = ("storms", "cargo ships", "navigation")
SHEET = f"Lens: {LENS}\nVoice: {VOICE}\nTopics: {', '.join(TOPICS)}"


@pytest.fixture
def bring(model):
    os.environ["OLLAMA_HOST"] = model.url
    model.models.append("qwen3:4b-instruct")

    async def run(*flags, card=PROSE):
        Path("card").write_bytes(as_json(card))
        done = await asyncio.to_thread(CliRunner().invoke, app, ["personas", "import", "card", *flags])
        assert done.exit_code == 0, done.exception
        return load_persona(Path("data/personas/captain-mara-voss.md")), done.stderr

    return run


@pytest.mark.parametrize(
    "reply",
    [
        SHEET,
        f"<think>Lens: no</think>Here:\n\n1. **Lens:** “{LENS}”\n2. **Voice**: {VOICE}\n3. **Topics:**\n"
        + "".join(f"- {topic}\n" for topic in TOPICS),
        "".join(f"- {line}\n" for line in SHEET.splitlines()),
        Reply(f"{SHEET}, harbo", ends="length"),
    ],
    ids=["plain", "Markdown", "bullets", "cut off"],
)
async def test_the_model_writes_from_what_describes_the_character(bring, model, reply):
    model.say(reply)
    persona, warnings = await bring(card=v2(creator_notes="HIDDEN", tags=["sailing"]))
    assert (persona.lens, persona.voice, persona.topics, warnings) == (LENS, VOICE, (*TOPICS, "sailing"), "")
    assert persona.traits.neuroticism < 0.5 and persona.aliases == ("Mara",)
    [prompt] = model.prompts
    assert "navigation by the stars" in prompt and "HIDDEN" not in prompt and "Is it safe" not in prompt


@pytest.mark.parametrize(
    "reply",
    [
        "I cannot help with that.",
        SHEET.replace(LENS, "practical experience before theory"),
        "Lens: pastry\nVoice: You are Mara, a baker.\nTopics: bread, ovens, flour",
        SHEET.replace("salty", "{{user}}'s"),
        SHEET.replace(LENS, "erotic sex at sea"),
    ],
    ids=["refusal", "the example", "someone else", "placeholder", "unfit"],
)
async def test_a_sheet_that_does_not_fit_is_asked_for_again_and_then_done_without(bring, model, reply):
    model.responder = lambda _: reply
    persona, warnings = await bring()
    assert (persona.lens, len(model.chats)) == (BY_RULES, 3) and "nothing that fits the card" in warnings


async def test_no_model_is_fetched_or_waited_for(bring, model):
    model.pullable.add(model.models.pop())
    persona, warnings = await bring()
    assert persona.lens == BY_RULES and "does not have qwen3" in warnings
    assert model.models == ["scripted:latest"]
    await model.stop()
    assert "by rules. Cannot reach Ollama" in (await bring())[1]
    Path("config.yaml").write_text("model: {backend: embedded}")
    assert "No model server is up" in (await bring())[1]


async def test_the_cards_own_words_can_be_kept(bring, model):
    plain, warnings = await bring("--no-model")
    assert (plain.lens, warnings, model.chats) == (BY_RULES, "", [])
    model.say(SHEET)
    persona, _ = await bring("--voice-size", "2000")
    assert (persona.lens, persona.voice) == (LENS, plain.voice)


async def test_a_child_stays_one_whatever_the_model_leaves_out(bring, model):
    model.say(SHEET)
    persona, _ = await bring(card=v2(personality="She is 12."))
    assert (persona.voice, persona.child) == (VOICE, True)


async def test_a_card_in_chat_is_written_by_the_rooms_model_or_else_by_rules(harness, model):
    room = await harness.room()

    async def add(card, name="card.json"):
        async def read():
            return as_json(card)

        call = Call(room.circle, room.coordinator, MOD, files=(SharedFile(name, None, read),))
        return await run_typed(call, "persona add")

    model.say(SHEET, Reply(status=400))
    assert (await add(v2())).text.startswith(f"**Captain Mara Voss**: {LENS}\n`voice` {VOICE}\n")
    assert "Tokens today: 0 " not in room.coordinator.allowance.describe()
    assert (await add(v2(name="Wren"), "card.json.txt")).text.startswith(f"**Wren**: {BY_RULES}\n")
    asked = len(model.chats)
    assert (await add(v2(name="Pip", tags=["minor", "erotic"]))).refused and len(model.chats) == asked


async def test_one_line_in_chat_is_filled_out_but_not_with_the_example(harness, model):
    room = await harness.room()
    model.say(f"Name: Marit\n{EXAMPLE}", f"Name: Mara\n{SHEET}")
    reply = await room.command("persona add a ferry captain")
    assert reply.text.startswith(f"**Mara**: {LENS}\n`voice` {VOICE}\n`topics` {', '.join(TOPICS)}\n")


@pytest.mark.parametrize(
    ("description", "name"),
    [
        ("Hilda, a cautious treasurer", "Hilda"),
        ("a treasurer called Ana María", "Ana María"),
        ("Cautious, dry treasurer", "Mara"),
    ],
)
async def test_a_name_in_the_description_stands_whatever_the_model_chooses(harness, model, description, name):
    room = await harness.room()
    model.say(f"Name: Mara\n{SHEET}")
    reply = await room.command(f"persona add {description}")
    assert reply.text.startswith(f"**{name}**: {LENS}\n`voice` You are {name},")
    assert "is taken" in (await room.command("persona add Orin, a baker")).text and len(model.chats) == 1
