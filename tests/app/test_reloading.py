import asyncio
import logging
from contextlib import AsyncExitStack
from pathlib import Path

import pytest
from PIL import Image

from bot.app.reloading import Reloader, following_edits
from bot.circle import Circle
from bot.config import load_config
from bot.config.loading import assemble_cast
from bot.services import open_services
from tests.fakes.model_server import FakeModelServer
from tests.support.harness import MemoryRoom, until

LENSES = {"Ada": "mathematics and machines", "Bo": "cooking and food", "Cy": "sailing and the sea"}


def write_persona(name, voice="You speak plainly.", folder="cast", more=""):
    Path(folder).mkdir(exist_ok=True, parents=True)
    lens = LENSES.get(name, "gardens and flowers")
    Path(folder, f"{name}.md").write_text(f"---\nname: {name}\nlens: {lens}\n{more}---\n{voice}\n")


class Running:
    """A circle that was started from files."""

    def __init__(self, url):
        self.url = url

    def write_config(self, more="", room=""):
        Path("config.yaml").write_text(
            f"model: {{url: '{self.url}', name: scripted}}\ncast: {{folder: cast}}\n"
            "voices: {views: no, steering: no, soft_retries: no, journals: no}\n"
            f"room: {{pace_seconds: 0, settle_seconds: 0, follow_up_turns: 0, {room}}}\n{more}"
        )


@pytest.fixture
async def running(model, embedder, caplog):
    caplog.set_level(logging.INFO, "bot.app.reloading")
    for name in LENSES:
        write_persona(name)
    running = Running(model.url)
    running.write_config()
    config = load_config()
    config = config.model_copy(update={"forces": config.forces.model_copy(update={"seed": 7})})  # As --seed.
    async with AsyncExitStack() as stack:
        enter = stack.enter_async_context
        running.services = await enter(open_services(config, assemble_cast(config.cast), embedder))
        running.room = room = MemoryRoom("main")
        room.circle = await enter(Circle(running.services))
        room.coordinator = await room.circle.join(room)
        await room.coordinator.update_room(enabled=True)
        running.reload = (await enter(Reloader(room.circle))).reload
        yield running


async def test_saving_a_file_is_enough(running, model):
    running.services.timings.look_for_edits = 0.01
    services = running.services
    write_persona("Ada", "You were edited while the models loaded.")
    async with following_edits(running.room.circle):
        await until(lambda: "edited" in services.cast["Ada"].voice)
        write_persona("Di", "You love dahlias.", folder="data/personas")
        await until(lambda: services.cast.find("Di"))
        running.write_config(room="provoke_turns: 2")
        await until(lambda: services.config.room.provoke_turns == 2)
    await running.room.command("/provoke Di, what grows in shade?")
    assert len(running.room.speakers) == 2 and running.room.speakers[0] == "Di"
    assert "You love dahlias." in model.prompts[0]


async def test_the_cast_changes_in_the_middle_of_a_turn(running, model):
    room = running.room
    await room.say("@Bo what is for dinner?")
    model.hold("This was written for the old cast.")
    await room.write("@Bo and for pudding?")
    await room.write("When should I prune my roses?", to_circle=True)
    await until(lambda: len(model.chats) == 2)
    dialogue, ada = room.dialogue.id, room.dialogue.bodies.urge[0]

    Path("cast/Bo.md").unlink()
    write_persona("Di")
    write_persona("Ed", more="topics: [football, referees, goals, penalties]\n")
    await running.reload()
    assert room.dialogue.bodies.urge[0] == ada
    await room.rested()

    assert room.speakers == ["Bo", "Di"] and room.dialogue.id == dialogue
    assert [notice.text for notice in room.notices] == ["Bo is muted or has left the cast."]
    assert "Di" in (await room.command("/why")).text
    await room.command("/continue 4")
    assert len(room.speakers) == 6 and "Bo" not in room.speakers[1:]


@pytest.mark.parametrize(
    ("file", "text", "reason"),
    [
        ("config.yaml", "room:\n  pace_secs: 3", "config.yaml, line 2"),
        ("config.yaml", "cast: {folder: cast}\ncommands: {open_to_members: [injekt]}", "'inject'"),
        ("config.yaml", None, "Cannot read config.yaml"),
        ("config.yaml", "", "config.yaml is empty"),
        ("cast/Ada.md", "---\nname: Ada\nlens: a: b\n---\nHi", "Ada.md, line 3"),
        ("cast/Ada.md", "---\nname: Ada\nlens: sums\nmodel: unheard-of\n---\nHi", "unheard-of"),
        ("cast/Twin.md", "---\nname: ada\nlens: sums\n---\nHi", "Twin.md"),
    ],
)
async def test_a_bad_edit_changes_nothing_and_says_why(running, caplog, file, text, reason):
    services = running.services
    before = (services.config, services.cast, services.models, services.forces)
    write_persona("Cy", "This good edit waits for the bad one to be mended.")
    Path(file).write_text(text) if text is not None else Path(file).unlink()
    await running.reload()
    assert (services.config, services.cast, services.models, services.forces) == before
    assert (
        reason in services.in_force.refused_edit and reason in caplog.text and "Traceback" not in caplog.text
    )
    await running.room.say("@Ada are you there?")
    assert running.room.speakers == ["Ada"]

    Path(file).unlink(missing_ok=True)
    write_persona("Ada")
    running.write_config()
    await running.reload()
    assert services.in_force.refused_edit is None and "good edit" in services.cast["Cy"].voice


async def test_another_model_server_takes_over_an_answer(running, model):
    model.hold()
    await running.room.write("@Ada hello")
    await until(lambda: model.chats)
    async with FakeModelServer() as other:
        other.say("The other server answers.")
        running.url = other.url
        running.write_config()
        await running.reload()
        await running.room.rested()
    assert [turn.text for turn in running.room.turns] == ["The other server answers."]


async def test_flags_and_a_rooms_own_settings_outlast_an_edit(running):
    await running.room.coordinator.update_room(settings={"continue_turns": 3})
    running.write_config("forces: {seed: 1, G: 0.5}\nlogs: {chat: yes}", "continue_turns: 9, member_turns: 5")
    await running.reload()
    settings, forces = running.room.coordinator.state.settings, running.services.forces.settings
    assert (settings.continue_turns, settings.member_turns, forces.G, forces.seed) == (3, 5, 0.5, 7)
    await running.room.say("@Ada is this logged?")
    assert "is this logged?" in Path("data/logs/chat.log").read_text()


async def test_what_needs_a_restart_is_named_and_the_rest_applies(running, caplog):
    write_persona("Di", folder="data/personas")
    running.write_config("data_dir: elsewhere\nembedding: {model: another}", "mode: mentions")
    await running.reload()
    config = running.services.config
    assert (config.data_dir, config.room.mode) == (Path("data"), "mentions")
    assert config.embedding.model == running.services.embedder.name and running.services.cast.find("Di")
    assert "Restart Circle for the change to data_dir, embedding.model." in caplog.text


async def test_platforms_hear_of_a_new_picture_but_not_of_a_file_saved_unchanged(running, caplog):
    Image.new("RGB", (4, 4), "red").save("cast/ada.png")
    write_persona("Ada", more="avatar: ada.png\n")
    await running.reload()
    heard = asyncio.ensure_future(anext(running.services.in_force.changes()))
    running.write_config("# only a comment")
    await running.reload()
    assert not heard.done()
    Image.new("RGB", (9, 9), "blue").save("cast/ada.png")
    await running.reload()
    await asyncio.wait_for(heard, 20)
    assert "a new picture" in caplog.text
