import json
import zipfile
from pathlib import Path

import pytest

from storage.importing import TranscriptError, read_transcript
from tests.cast.samples import zipped

TURN = '{"speaker": "Ada", "text": "Hello"}\n'


def read(content):
    Path("talk").write_bytes(content.encode() if isinstance(content, str) else content)
    return read_transcript(Path("talk"))


@pytest.mark.parametrize(
    "text",
    [
        f"\n```jsonl\n{TURN}```\n",
        f"# Bees\n// saved on Friday\n{TURN}",
        "# Bees\n\n[2026-03-13 10:00:00 UTC, terminal] Ada: Hello\n",
        "\n\n[2026-03-13 10:00:00 UTC, terminal] Ada: Hello\n".replace(" ", "\xa0"),
        "```csv\nAgent,Utterance\nAda,Hello\n```",
        "[Draft] Bees\n#,Agent,Utterance\n1,Ada,Hello\n",
    ],
)
def test_what_stands_round_a_transcript_is_skipped_and_lines_keep_their_numbers(text):
    assert [(line.number, line.speaker, line.text) for line in read(text)] == [(3, "Ada", "Hello")]


def test_a_kind_of_discord_message_that_we_do_not_know_is_not_dropped_in_silence(caplog):
    kinds = ("Default", "ChannelPinnedMessage", "Novel")
    messages = [{"type": kind, "content": "Words", "author": {"name": "Ada"}} for kind in kinds]
    assert len(read(json.dumps({"channel": {}, "messages": messages}))) == 1
    assert len(caplog.records) == 1 and "'Novel'" in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: zipped({"export.json": TURN + " " * 20_000_000}), "past the limits"),
        (lambda: zipped({"export.json": TURN}, zipfile.ZIP_LZMA), "past the limits"),
        (lambda: TURN + TURN.replace("Hello", "o" * 1_000_001), "line 2: .* million characters"),
        (lambda: "Agent,Utterance\n" + "A,b\n" * 200_001, "over 200,000 messages"),
        (lambda: "[" * 100_000, "nested too deeply"),
    ],
)
def test_a_file_past_a_limit_is_refused(content, message):
    with pytest.raises(TranscriptError, match=message):
        read(content())


def test_a_huge_file_is_refused_by_its_size():
    with Path("talk").open("wb") as file:
        file.truncate(50_000_001)
    with pytest.raises(TranscriptError, match="larger than 50 MB"):
        read_transcript(Path("talk"))
