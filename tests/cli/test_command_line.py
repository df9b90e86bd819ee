"""The command line's contract, in real processes."""

import asyncio
import os
import pty
import re
import shutil
import signal
import subprocess
import sys
import tomllib
from contextlib import suppress
from pathlib import Path

import pytest

from bot.config import Config, load_config
from bot.config.loading import assemble_cast
from bot.services import force_model
from tests.fakes.discord import FakeDiscord
from tests.fakes.model_server import Reply
from tests.support.harness import until
from tests.support.launcher import ROOT, circle, launch
from tests.support.ollama import SMOLLM2, TEST_MODEL, free_port


@pytest.fixture(autouse=True)
def embedded_topics(embedder, pytestconfig, cast):
    """Each process finds the casts' topics already embedded, as on any start but the first."""
    classic = load_config(preset="classic")
    force_model(Config(), cast, embedder)
    force_model(classic, assemble_cast(classic.cast), embedder)
    shutil.copytree(pytestconfig.cache.mkdir("embeddings"), "data/cache")


@pytest.fixture
def ollama_host(model):
    model.models.append("qwen3:4b-instruct")
    os.environ["OLLAMA_HOST"] = model.url


def test_help_imports_nothing_heavy():
    shown = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "bot", "--help"], capture_output=True, text=True
    )
    imported = {line.split("|")[-1].strip() for line in shown.stderr.splitlines()}
    assert "typer" in imported and "simulate" in shown.stdout
    assert not imported & {"numpy", "torch", "discord", "pydantic", "aiohttp", "matplotlib"}


def test_commands_that_embed_nothing_load_no_torch():
    Path("talk.jsonl").write_text('{"speaker": "Ada", "text": "Hello."}')
    commands = [
        "--version",
        "init",
        "personas list",
        "import talk.jsonl",
        "export",
        "backup",
        "experiment list",
    ]
    script = f"""
import sys
from bot.cli import app
for command in {commands}:
    assert not app(command.split(), standalone_mode=False)
assert not {{"torch", "transformers", "sentence_transformers"}} & sys.modules.keys()
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    version = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    assert done.stdout.startswith(f"circle {version}\n") and "Ada" in done.stdout


async def test_a_question_is_shown_once_and_before_any_model_is_asked_for(model):
    Path("config.yaml").write_text(f"model: {{url: '{model.url}', name: scripted}}")
    whole = await circle("chat", "Is tea good?", "--turns", "1")
    assert whole.out.startswith("You: Is tea good?\n\n") and whole.out.count("You: ") == 1
    await model.stop()
    failed = await circle("chat", "Is tea good?")
    assert failed.out == "You: Is tea good?\n\n" and failed.err.startswith("Loading the models.")


async def test_with_json_a_terminal_is_shown_the_question_at_once_and_the_output_is_not(model):
    Path("config.yaml").write_text(f"model: {{url: '{model.url}', name: scripted}}")
    await model.stop()
    ours, theirs = pty.openpty()
    process = await launch("chat", "Is tea good?", "--json", stderr=theirs)
    out, _ = await process.communicate()
    assert not out and os.read(ours, 65536).startswith(b"You: Is tea good?")
    os.close(ours)
    os.close(theirs)


async def test_status_sets_each_side_apart_from_the_list_before_it(ollama_host):
    shown = await circle(
        "chat", "Should we keep bees?", "--turns", 2, input="/status\n/settings threads off\n"
    )
    assert re.search(r"^It is not\. \w+\n\n • ", shown.out, re.MULTILINE) and "threads = false" in shown.out


async def test_piped_chat_takes_exact_turns_and_a_later_one_goes_on(ollama_host, model):
    typed = (
        "@Luma @Orin @Tala hello\n\n/inject think of cake\n/why\n/continue 1\n/nonsense\n/ask Sefi and you?"
    )
    first = await circle("chat", "What is fair?", "--turns", 2, "--seed", 5, "--json", input=typed)
    kinds = "".join(line["kind"][0] for line in first.lines)
    assert (first.code, kinds) == (0, "hpp" + "hppp" + "i" + "n" + "nnp" + "n" + "hpp")
    assert sum("turns to this one" in line["text"] for line in first.lines) == 1
    assert [line["speaker"] for line in first.lines[4:7]] == ["Luma", "Orin", "Tala"]
    assert all(line.keys() >= {"speaker", "text", "kind", "time", "room", "dialogue"} for line in first.lines)

    second = await circle("run", input="@Luma still there?\n/end\n/journal Luma\n")
    assert "circle setup discord" in second.err and "You: @Luma still there?\n\nLuma: The " in second.out
    assert "From Luma's journal" in second.out and "think of cake" in model.prompts[-8]

    exported = await circle("export", "--format", "jsonl", "--room", "terminal", "--since", "2020-01-01")
    assert [line for line in exported.lines if line["kind"] != "notice"][:11] == [
        line for line in first.lines if line["kind"] != "notice"
    ][:11]
    assert {line["dialogue"] for line in exported.lines} == {1}
    assert (await circle("export", "--format", "csv", "--until", "2020-01-01")).out.count("\n") == 1

    assert (await circle("digest", "--out", "out")).code == 0
    assert {path.suffix for path in Path("out").iterdir()} == {".md", ".png", ".json"}


async def test_the_classic_circle_talks_on_the_embedded_model_and_a_seed_repeats_it():
    Path("config.yaml").write_text(
        f"model: {{backend: embedded, name: {SMOLLM2[TEST_MODEL]}, reply_tokens: 48}}"
    )
    asked = ("--preset", "classic", "chat", "What is time?", "--turns", 2, "--seed", 3, "--json")
    shutil.copytree("data", "other")
    runs = [await circle(*asked), await circle("--data-dir", "other", *asked)]
    first, second = ([(line["speaker"], line["text"]) for line in run.lines[1:]] for run in runs)
    assert first == second and len(first) == 2 and {name for name, _ in first} < {"Vega", "Mira", "Rigel"}


async def test_a_person_types_while_the_models_load_and_sees_the_draft_and_then_the_reply(ollama_host, model):
    ours, theirs = pty.openpty()
    os.set_blocking(ours, False)
    command = (sys.executable, "-m", "tests.support.launcher", "chat")
    environment = os.environ | {"PYTHONPATH": str(ROOT), "TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
    process = await asyncio.create_subprocess_exec(
        *command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment
    )
    screen = bytearray()

    def shows(text):
        with suppress(BlockingIOError):
            screen.extend(os.read(ours, 65536))
        return text.encode() in screen

    try:
        model.say(Reply("Orin: Unfinished", ends="never"), "Done \x1b]0;title\x07now.")
        await until(lambda: shows("models are loading"), 120)
        os.write(ours, b"@Orin hello\r")
        await until(lambda: shows("are listening"), 120)
        await until(lambda: shows("Unfinished"))
        assert "Another Circle is running" in (await circle("chat")).err
        os.write(ours, b"/pause\r/resume\r")
        await until(lambda: shows("Done ]0;titlenow."))
        os.write(ours, b"\x04")
        await until(lambda: shows("nothing more") or process.returncode is not None)
        assert process.returncode == 0
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        os.close(ours)
        os.close(theirs)


async def test_a_server_that_dies_under_a_script_is_an_error_and_the_words_are_kept(ollama_host, model):
    Path("plan.md").write_text("The council will pave the heron marsh.")
    process = await launch("chat", "Is this wise?", "--file", "plan.md", "--json", "--turns", 1)
    while b'"persona"' not in (line := await process.stdout.readline()):
        assert line
    assert any("heron marsh" in prompt for prompt in model.prompts)
    await model.stop()
    out, err = await process.communicate(b"@Luma again\n")
    assert process.returncode == 1 and b"could not answer" in out and b"ollama serve" in err
    assert "@Luma again" in (await circle("export")).out


async def test_simulate_repeats_with_a_seed_and_draws():
    first, again = [await circle("simulate", "--turns", 30, "--seed", 1, "--json") for _ in range(2)]
    assert first.out == again.out and [line["turn"] for line in first.lines] == list(range(1, 31))
    assert all(
        first.lines[0]["bodies"][line["speaker"]].keys() >= {"topic_interest", "tone"} for line in first.lines
    )
    for preset in ([], ["--preset", "classic"]):
        assert "Shares:" in (await circle(*preset, "simulate", "--plot", "orbits.png")).out
        assert Path("orbits.png").read_bytes().startswith(b"\x89PNG")
        Path("orbits.png").unlink()


async def test_a_reader_that_leaves_early_is_no_error():
    process = await launch("simulate", "--turns", 100_000, "--json")
    await process.stdout.readline()
    process._transport.get_pipe_transport(1).close()
    assert await process.stderr.read() == b""
    await process.wait()


async def test_housekeeping(ollama_host):
    assert "Luma    a nine-year-old" in (await circle("personas", "list")).out
    listed = (await circle("models")).out
    assert "  scripted:latest\n" in listed and "qwen3:4b-instruct: used by Elowen" in listed
    assert (await circle("init")).code == 0 and load_config() == Config()
    assert "already exists" in (await circle("init")).err


@pytest.mark.parametrize(
    ("arguments", "config", "message"),
    [
        (["chat"], "room: {mod: open}", "Did you mean 'mode'"),
        (["chat"], "model: {backend: ollama, url: DEAD}", "ollama serve"),
        (["--config", "nope.yaml", "run"], "", "nope.yaml"),
        (["--data-dir", "config.yaml", "chat"], "", "--data-dir"),
        (["chat", "--turns", "-1"], "", "--turns"),
        (["simulate", "--plot", "nowhere/x.png"], "", "--plot"),
        (["export", "--format", "pdf"], "", "'csv'"),
        (["export", "--since", "last week"], "", "2026-01-31"),
        (["export", "--room", "lobby"], "", "no room 'lobby'"),
    ],
)
async def test_a_mistake_exits_with_its_cause(arguments, config, message):
    Path("config.yaml").write_text(config.replace("DEAD", f"127.0.0.1:{free_port()}"))
    finished = await circle(*arguments)
    assert finished.code != 0 and message in finished.err and finished.out == ""


async def test_setup_walks_to_an_invite_link_and_run_then_needs_nothing_more(ollama_host):
    async with FakeDiscord() as fake:
        bot = fake.add_bot("Circle", message_content=False)
        assert "Reset Token" in (await circle("setup", "discord", input="wrong\n", discord=fake)).err
        assert "Message Content" in (await circle("setup", "discord", input=bot.token, discord=fake)).err
        assert "Message Content" in (await circle("run", discord=fake)).err

        bot.message_content = True
        done = await circle("setup", "discord", discord=fake)
        assert f"client_id={bot.id}" in done.out and "permissions=563259996490752" in done.out
        assert bot.token not in done.out + done.err

        running = await launch("run", discord=fake)
        try:
            await fake.until(lambda: fake.gateway.connected(bot), 120)
        finally:
            running.send_signal(signal.SIGTERM)
        assert await running.wait() == 0
