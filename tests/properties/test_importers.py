"""Whatever is in a file, it is read or refused with a message. Nothing else may come of it."""

import csv
import io
import json
import logging
from contextlib import suppress
from datetime import UTC
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.config import load_config
from bot.errors import SetupError
from personas import DocumentError, load_persona
from personas.cards import VOICE_BYTES, adapt, read_card, save_persona
from storage.importing import TranscriptError, read_transcript
from storage.importing.lines import Broken
from storage.importing.times import read_times
from tests.cards import samples
from tests.properties.strategies import damaged, json_values, made_of

FILE = Path("file")
TRANSCRIPTS = [path.read_bytes() for path in sorted((Path(__file__).parents[1] / "analysis/data").iterdir())]
CARD_KEYS = [*samples.PROSE, "nickname", "tags", "character_book", "extensions", "assets", "system_prompt"]

card_text = made_of(
    "{{char}}", "{{user}}", "{{random:", "}}", "${x}", "---\n", "Likes: ", " is ", "\ud83d", most=12
)


def imports_to_a_file_that_loads(content):
    FILE.write_bytes(content)
    try:
        card = read_card(FILE, logging.debug)
        persona = adapt(card, logging.debug)
    except DocumentError:
        return False
    with TemporaryDirectory(dir=".") as folder:
        loaded = load_persona(save_persona(persona, card, Path(folder), logging.debug).path)
    assert (loaded.names, loaded.lens, loaded.topics) == (persona.names, persona.lens, persona.topics)
    assert loaded.voice == persona.voice and len(persona.voice.encode()) <= VOICE_BYTES
    assert "{{" not in persona.voice
    return True


@given(st.dictionaries(st.sampled_from(CARD_KEYS), card_text | json_values(card_text), max_size=5))
def test_no_field_of_a_named_card_can_fail_its_import(fields):
    card = samples.v2(**fields)
    assert imports_to_a_file_that_loads(samples.as_json(card)) or "name" in fields


@given(
    st.sampled_from(
        [
            samples.as_json(samples.v2()),
            samples.png(samples.text_chunk(samples.v2(), "zTXt")),
            samples.charx(),
        ]
    ).flatmap(damaged)
)
def test_a_damaged_card_is_imported_whole_or_refused(content):
    imports_to_a_file_that_loads(content)


@given(
    st.lists(
        st.tuples(st.sampled_from(["Ada", "Zoë B", "小明"]), made_of("said", ";").map(lambda t: f"a{t}z")),
        min_size=1,
        max_size=4,
    ),
    st.sampled_from(["jsonl", ",", ";", "\t"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from(["\n", "\r\n"]),
)
def test_a_transcript_is_read_as_it_was_written(turns, form, encoding, line_end):
    turns = [(speaker, text.replace("\r", "").replace("\0", "")) for speaker, text in turns]
    text = io.StringIO()
    if form == "jsonl":
        text.writelines(
            json.dumps({"speaker": s, "text": t}, ensure_ascii=False) + line_end for s, t in turns
        )
    else:
        csv.writer(text, delimiter=form, lineterminator=line_end).writerows([("Agent", "Utterance"), *turns])
    FILE.write_bytes(text.getvalue().encode(encoding))
    assert [(line.speaker, line.text) for line in read_transcript(FILE)] == turns


@pytest.mark.parametrize("content", [*TRANSCRIPTS[:3], *TRANSCRIPTS[-2:]], ids=lambda content: content[:12])
@given(st.data())
def test_a_damaged_transcript_is_read_or_refused(content, data):
    FILE.write_bytes(data.draw(damaged(content)))
    with suppress(TranscriptError, Broken):
        lines = read_transcript(FILE)
        assert lines and all(line.speaker.encode() + line.text.encode() for line in lines)
        assert len(read_times(lines, UTC, None)) == len(lines)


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
        load_config(FILE)
    except (DocumentError, SetupError) as error:
        assert str(error).startswith(("file, line ", "file is ", "file was "))
