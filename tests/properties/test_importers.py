"""Whatever is in a file, what is whole in it is read rightly, or it is refused with the cause."""

import csv
import io
import json
import logging
import re
from datetime import UTC
from itertools import pairwise, takewhile
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.config import Config, load_config
from bot.errors import SetupError
from personas import load_persona
from personas.cards import VOICE_BYTES, adapt, read_card, save_persona
from storage.importing import TranscriptError, read_transcript
from storage.importing.lines import Broken
from storage.importing.times import read_times
from storage.settings.files import DocumentError
from tests.cast import samples
from tests.properties.strategies import damaged, json_values, made_of

FILE = Path("file")
DATA = Path(__file__).parents[1] / "analysis/data"
MARA = samples.PROSE["name"]
CARD_KEYS = [
    *[*samples.PROSE][1:],
    "nickname",
    "tags",
    "character_book",
    "extensions",
    "assets",
    "system_prompt",
]

card_text = made_of(
    "{{char}}", "{{user}}", "{{random:", "}}", "${x}", "---\n", "Likes: ", " is ", "\ud83d", most=12
)


def imported(content):
    """The persona, which must load again as it was saved."""
    FILE.write_bytes(content)
    card = read_card(FILE, logging.debug)
    persona = adapt(card, logging.debug)
    with TemporaryDirectory(dir=".") as folder:
        loaded = load_persona(save_persona(persona, card, Path(folder), logging.debug).path)
    assert loaded.model_copy(update={"avatar": None}) == persona
    assert len(persona.voice.encode()) <= VOICE_BYTES and "{{" not in persona.voice
    return persona


@given(st.dictionaries(st.sampled_from(CARD_KEYS), card_text | json_values(card_text), max_size=5))
def test_no_field_of_a_named_card_can_fail_its_import(fields):
    persona = imported(samples.as_json(samples.v2(**fields)))
    assert persona.name == MARA and persona.voice.startswith(f"You are {MARA}")
    if fields.keys().isdisjoint({"description", "nickname"}):
        assert persona.lens == "a retired sea captain who sailed cargo ships for forty years"


@given(
    st.sampled_from([samples.png(samples.text_chunk(samples.v2(), "zTXt")), samples.charx()]).flatmap(damaged)
)
def test_a_damaged_card_with_a_checksum_is_imported_whole_or_refused(content):
    try:
        persona = imported(content)
    except DocumentError as error:
        assert re.match(r"file (is|has|holds|unpacks) \w+", str(error))
    else:
        assert persona == imported(samples.as_json(samples.v2()))


@given(st.sampled_from([*samples.PROSE][1:]), st.data())
def test_damage_to_one_field_of_a_card_changes_no_other(key, data):
    text = data.draw(damaged(samples.PROSE[key].encode())).decode(errors="replace")
    FILE.write_bytes(samples.webp(json.dumps(samples.PROSE | {key: text})))
    card = read_card(FILE, logging.debug)
    read = [card.name, card.description, card.personality, card.scenario, *card.greetings, card.examples]
    assert read == [*(samples.PROSE | {key: text}).values()]


@given(
    st.lists(
        st.tuples(st.sampled_from(["Ada", "Zoë B", "小明"]), made_of("said", ";").map(lambda t: f"a{t}z")),
        min_size=1,
        max_size=4,
    ),
    st.sampled_from(["jsonl", "tavern", ",", ";", "\t"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from(["\n", "\r\n"]),
)
def test_a_transcript_is_read_as_it_was_written(turns, form, encoding, line_end):
    turns = [(speaker, text.replace("\r", "").replace("\0", "")) for speaker, text in turns]
    text = io.StringIO()
    if form in ("jsonl", "tavern"):
        keys = ("speaker", "text") if form == "jsonl" else ("name", "mes")
        text.writelines(
            json.dumps(dict(zip(keys, turn, strict=True)), ensure_ascii=False) + line_end for turn in turns
        )
    else:
        csv.writer(text, delimiter=form, lineterminator=line_end).writerows([("Agent", "Utterance"), *turns])
    FILE.write_bytes(text.getvalue().encode(encoding))
    assert [(line.speaker, line.text) for line in read_transcript(FILE)] == turns


@pytest.mark.parametrize("name", ["discord.json", "element.json", "mase.json", "turns.csv", "turns.jsonl"])
@given(st.data())
def test_a_damaged_transcript_keeps_the_turns_above_the_damage_or_is_refused_at_a_line(name, data):
    whole = (DATA / name).read_bytes()
    FILE.write_bytes(content := data.draw(damaged(whole)))
    unharmed = len([*takewhile(bool, map(bytes.__eq__, whole.splitlines(True), content.splitlines(True)))])
    try:
        lines = read_transcript(FILE)
        read_times(lines, UTC, None)
    except (TranscriptError, Broken) as error:
        found = re.match(r"(?:file, )?line (\d+): \S|file holds no turns", str(error))
        assert found and int(found[1] or 1) <= len(content.splitlines()) + 1
        return
    # A turn ends where the next starts.
    above = [
        line for line, following in pairwise(read_transcript(DATA / name)) if following.number <= unharmed
    ]
    assert [(line.number, line.text) for line in lines[: len(above)]] == [(e.number, e.text) for e in above]


@given(
    made_of(
        *(
            "room:\n  ",
            "cast:\n  ",
            "folder: ",
            "data_dir: ",
            "preset: ",
            "timezone: ",
            "personas: ",
            "mode: ",
        ),
        *("&a ", "*a", "<<: ", "- ", "? ", "!", "---\n", '"\\x', "open"),
        most=12,
    )
)
def test_any_config_loads_or_is_refused_by_name(text):
    FILE.write_text(text, "utf-8")
    try:
        config = load_config(FILE)
    except (DocumentError, SetupError) as error:
        assert str(error).startswith(("file, line ", "file is ", "file was "))
    else:  # None of the pieces is a setting of the model.
        assert config.model == Config().model
