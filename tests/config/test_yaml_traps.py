"""Each gives what was meant, or a message with the file, the line and the remedy."""

from pathlib import Path

import pytest

from bot.config import load_config
from bot.config.loading import assemble_cast
from bot.config.schema import CastSettings
from bot.errors import SetupError
from personas import load_persona
from storage.settings.files import DocumentError


def loaded(text):
    Path("config.yaml").write_text(text, "utf-8")
    config = load_config()
    assemble_cast(config.cast)
    return config


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        *((same, same) for same in "21:30 3:00 no on 1234567890123456789 0123 1e-3 1.10 2026-13-02".split()),
        ("llama3.2:3b", "llama3.2:3b"),
        ("0 3 * * *", "0 3 * * *"),
        ("'#room:server'", "#room:server"),
        ("“#room:server”", "#room:server"),
        ("x # a comment", "x"),
        ("\tx\t", "x"),
        (r"'C:\new\talk'", r"C:\new\talk"),
        (r'"C:\\new"', r"C:\new"),
        ("NULL", None),
        ("# none yet", None),
    ],
)
def test_a_value_keeps_its_meaning(typed, meant):
    assert loaded(f"room:\n  digest_room: {typed}\n").room.digest_room == meant


@pytest.mark.parametrize(
    "typed",
    [
        *"#room:server #general !room:server @user:server *sighs* {name} [name] %x `x`".split(),
        "x #1 fan",
        "says: hi",
        "{name} hi",
        "*/5 * * * *",
        r'"C:\Users\ada"',
        r'"C:\new\talk"',
        '"never closed\n\n',
    ],
)
def test_a_value_that_yaml_would_spoil_asks_for_quotes(typed):
    with pytest.raises(DocumentError, match=r"config\.yaml, line 2: .*quotes"):
        loaded(f"room:\n  digest_room: {typed}\n  mode: open\n")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("matrix:\n  inviters:\n    - '@a:b'\n    - #alias:server", "line 4: .*quotes"),
        ("forces:\n  moods:\n    - calm\n    - says: hi", "line 4: .*quotes"),
        ("model:\n  api_key_env: ${TOKEN}", "line 2: .*not filled in"),
        ("room:\n  mode: open\n  Mode: open", "line 3: 'mode' is already set on line 2"),
        ("room:\n  mode: open\n  digest:off\n  timezone: UTC", "line 3: .*with a space"),
        ("room:\ntimezone: UTC", "line 2: .*Write 'timezone' indented under 'room:'"),
        ("room:\n  logs: {chat: yes}", "line 2: .*'logs' at the start of its line"),
        ("forces:\n  moods:\n    - calm\n      - cross", "line 4: .*indent them all alike"),
        ("forces:\n  moods:\n    -calm\n    -cross", "line 4: .*after '- '"),
        ("forces:\n  moods:\n    calm\n    cross", "line 3: .*after '- '"),
        ("forces:\n  moods: |\n    - calm\n    - cross", "line 2: .*after '- '"),
        ("model:\n  name: llama3\n   backend:ollama", "line 3: .*with a space"),
        ("limits:\n  daily_tokens: 500.000", "line 2: .*without the point"),
        ("room:\n  timezone: Berlin", r"line 2: .*'Europe/Berlin'\?$"),
        ("preset: ensemble\ncast:\n  personas:\n    Orrin: {mass: 2}", "line 4: .*Did you mean 'Orin'"),
        ("room.timezone: UTC", "line 1: .*under 'room:'"),
        ("\ndiscord_token: hush", "line 2: [^h]*.*belong in the environment"),
        ("forces:\n  G: 0,5", "line 2: .*like 1500 or 0.5"),
        ("room: {}\n---\nlogs: {}", "line 3: .*Remove the '---'"),
        ("\nroom: \x07", "line 2: .*control character"),
        ("```yaml\nroom:\n  mod: open\n```\n", "line 3: .*Did you mean 'mode'"),
        ("\npreset: clasic", "line 2: .*Did you mean 'classic'"),
        ("cast:\n  members:\n    - Luma\n    - Orrin", "line 4: .*Did you mean 'Orin'"),
        ("a: " + "[" * 100_000, "line 1: more than 12 levels"),
        (
            "a: &a0 [x]\n" + "".join(f"k{n}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(9)),
            "line .*20000 values",
        ),
        (f"a: &a {'x' * 20_000}\nb: [{'*a,' * 60}]", "line 1: .*1 MB"),
    ],
    ids=lambda each: each[:30],
)
def test_a_mistake_is_placed_and_explained(text, message):
    with pytest.raises((DocumentError, SetupError), match=rf"config\.yaml, {message}"):
        loaded(text)


def test_a_word_that_may_be_a_comment_gets_a_warning(caplog):
    config = loaded("forces:\n  G: 0.2 #2nd try\n  moods:\n    - the #metoo mood")
    assert (config.forces.G, config.forces.moods) == (0.2, ("the",))
    assert [each.message[:38] for each in caplog.records] == ["config.yaml, line 4: YAML drops #metoo"]


def test_keys_and_lists_are_read_as_people_write_them():
    config = loaded(
        "---\nPRESET: Classic\nRoom:\n\xa0\xa0Digest Time: 21:30\n  pace-seconds: 1.0e3\n"
        "forces: {moods: 'calm, mostly; cross'}\n"
        "cast:\n  folder: Seven\n  personas:\n    Luma: &small {Mass: 2}\n"
        "    orin: {<<: *small, position: 1}\n---\n"
    )
    assert (config.preset, config.room.digest_time.minute, config.room.pace_seconds) == ("classic", 30, 1000)
    assert config.forces.moods == ("calm, mostly", "cross") and assemble_cast(config.cast)["Orin"].mass == 2


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_a_persona_file_loads_as_editors_save_it(encoding, line_end):
    text = "# Zoé\n\n--- \nName: Zoé\nLENS: cafés\ncolour: e9b92e\navatar: zoe.gif\n---\nYou are Zoé.\n"
    Path("Zoe.MD.txt").write_bytes(text.replace("\n", line_end).encode(encoding))
    Path("~$Zoe.md").write_bytes(b"\0")
    Path("Zoe.GIF").write_bytes(b"GIF89a")
    [zoe] = assemble_cast(CastSettings(folder="."))
    assert (zoe.name, zoe.lens, zoe.voice, zoe.colour) == ("Zoé", "cafés", "You are Zoé.", "#e9b92e")
    assert zoe.avatar.samefile("Zoe.GIF")


def test_an_unquoted_colour_is_not_dropped_in_silence():
    Path("a.md").write_text("# Title\n---\nname: A\nlens: b\ncolour: #e9b92e\n---\nHi")
    with pytest.raises(DocumentError, match=r"a\.md, line 5: YAML drops #e9b92e.*quotes"):
        load_persona(Path("a.md"))


def test_null_lifts_a_limit_or_a_preset_and_an_empty_value_keeps_the_default():
    config = loaded(
        "preset: ensemble\nmodel: {name: ~, url: ''}\n"
        "limits:\n  daily_tokens: null\n  room_daily_tokens:\n  minutes: null\n"
    )
    assert (config.limits.daily_tokens, config.model.name, config.model.url) == (None, None, None)
    assert (config.limits.room_daily_tokens, config.limits.minutes) == (10_000_000, 5)


def test_a_long_value_may_be_wrapped():
    config = loaded("forces:\n  moods: calm,\n    cross\n  subjects:\n    - a long\n      one\n    - two")
    assert (config.forces.moods, config.forces.subjects) == (("calm", "cross"), ("a long one", "two"))


def test_the_ensemble_preset_fits_any_cast():
    config = loaded("preset: ensemble\ncast: {folder: classic, personas: {Mira: {model: {backend: OpenAI}}}}")
    assert assemble_cast(config.cast)["Mira"].model.backend == "openai"


def test_a_config_under_nearly_the_right_name_is_not_passed_over_in_silence(caplog):
    Path("config.yml").write_text("room: {mode: mentions}")
    assert load_config().room.mode == "open" and "config.yml is not read. Rename it" in caplog.text
