import os
import re
from datetime import time
from pathlib import Path

import pytest

from bot.commands.table import check_command_settings
from bot.config import PRESETS, Config, load_config
from bot.config.loading import assemble_cast
from bot.config.reference import reference_config
from bot.config.secrets import load_secrets, save_secret, secret
from bot.errors import SetupError
from personas import Traits
from storage.settings.files import DocumentError

ROOT = Path(__file__).parents[2]


def loaded(text, encoding="utf-8"):
    Path("config.yaml").write_bytes(text.encode(encoding))
    config = load_config()
    assemble_cast(config.cast)
    check_command_settings(config)
    return config


def test_the_reference_holds_the_defaults_commented_out_or_not():
    assert loaded(reference_config()) == Config()
    assert loaded(re.sub(r"(?m)^( *)# (?=\w+:|  - )", r"\1", reference_config())) == Config()


def test_the_shipped_config_names_every_setting():
    keys = re.compile(r"(?m)^[ #]*(\w+):(?: |$)")
    assert set(keys.findall(reference_config())) <= set(
        keys.findall((ROOT / "config.yaml").read_text("utf-8"))
    )


def test_yaml_does_not_guess_types():
    config = loaded(
        "room:\n  digest_time: 21:30\n  digest: off\n  digest_room: 0123\n"
        "forces:\n  epsilon: 1e-3\nmodel:\n  name: 1.10\nlogs:\n  csv: Yes\n"
    )
    assert (config.room.digest_time, config.room.digest, config.room.digest_room) == (
        time(21, 30),
        "off",
        "0123",
    )
    assert (config.forces.epsilon, config.model.name, config.logs.csv) == (0.001, "1.10", True)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_load_as_editors_save_them(encoding):
    assert loaded("forces:\r\n  moods: [café, thé]\r\n", encoding).forces.moods == ("café", "thé")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("room:\n  pace_secs: 3", r"config.yaml, line 2: 'room.pace_secs' .* Did you mean 'pace_seconds'"),
        ("forces:\n  g: 3", "Did you mean 'G'"),
        ("cast:\n  personas:\n    Luma: {modle: x}", "line 3: .* Did you mean 'model'"),
        ("\nforces:\n  G: strong", r"line 3: 'forces.G' cannot be 'strong': it should be a valid number"),
        ("forces:\n  G: -1", "greater than or equal to 0"),
        ("forces:\n  G: .nan", "line 2"),
        ("forces:\n  drag: 50", "overshoots"),
        ("forces:\n  dt: 1", "overshoots"),
        ("model: ollama", "line 1: .* it should be a section"),
        ("model:\n  backend: olama", "'auto', 'ollama', 'openai' or 'embedded'"),
        ("model:\n  url: localhost:114 34", "line 2: .*like http://localhost:11434"),
        ("model:\n  url: htp://localhost", "line 2: .*like http://localhost:11434"),
        ("room:\n  timezone: Mars/Olympus", "no such time zone"),
        ("room: {}\nroom: {}", "line 2: 'room' is already set on line 1"),
        ("room:\n\tmode: open", "line 2: .* not tabs"),
        ("room:\n  digest_room: !abc:example.org", "line 2: .* quotes"),
        ("- a list", "key: value"),
        ("a: &a [*a]", "levels"),
        ("preset: ensembel", "Did you mean 'ensemble'"),
        ("cast:\n  members: [Lumma]", "Did you mean 'Luma'"),
        ("cast:\n  folder: nowhere", "no persona folder"),
        ("commands:\n  open_to_members: [injekt]", "Did you mean 'inject'"),
    ],
)
def test_a_mistake_names_its_place_and_fix(text, message):
    with pytest.raises((DocumentError, SetupError), match=message):
        loaded(text)


def test_a_missing_file_is_an_error_only_if_it_was_named():
    assert load_config() == Config()
    with pytest.raises(DocumentError, match=r"nope\.yaml"):
        load_config(Path("nope.yaml"))


def test_the_file_overrides_its_preset_and_paths_are_relative_to_it(tmp_path):
    file = tmp_path / "elsewhere" / "mine.yaml"
    file.parent.mkdir()
    file.write_text("preset: classic\ndata_dir: kept\nforces: {G: 0.5}")
    config = load_config(file)
    assert (config.forces.G, config.forces.spring, config.data_dir) == (0.5, 0, file.parent / "kept")
    assert load_config(file, Path("given")).data_dir == Path("given")


@pytest.mark.parametrize("name", PRESETS)
def test_a_preset_is_a_config_file_too(name):
    assert load_config(PRESETS[name]).forces == load_config(preset=name).forces


def test_personality_can_be_switched_off():
    assert {persona.traits for persona in assemble_cast(loaded("cast: {personality: no}").cast)} == {Traits()}


def test_secrets_come_from_the_environment_then_dot_env_then_the_data_directory(tmp_path):
    for name in ("DISCORD_TOKEN", "DISCORD_TOKEN_A", "DISCORD_TOKEN_B"):
        saved = save_secret(tmp_path / "data", name, "saved")
    Path(".env").write_text("\ufeffDISCORD_TOKEN_A='dot'\r\nDISCORD_TOKEN=dot\r\n", "utf-8")
    os.environ["DISCORD_TOKEN"] = " set\n"
    load_secrets(tmp_path / "data")
    assert [secret(f"DISCORD_TOKEN{end}") for end in ("", "_A", "_B")] == ["set", "dot", "saved"]
    assert saved.stat().st_mode & 0o777 == 0o600
