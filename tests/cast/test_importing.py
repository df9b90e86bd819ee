import base64
import json
import os
import subprocess
import sys
import unicodedata
import zipfile
from pathlib import Path

import pytest
import yaml
from PIL import Image
from typer.testing import CliRunner

from bot.cast.importing import import_card
from bot.cli import app
from bot.config import load_config
from bot.config.loading import assemble_cast
from bot.errors import SetupError
from bot.services import force_model
from personas import load_persona
from storage.settings.files import DocumentError
from tests.cast.samples import (
    LISTED,
    PROSE,
    W_PLUS_PLUS,
    as_json,
    charx,
    chunk,
    icon,
    picture,
    png,
    text_chunk,
    v2,
    v3,
    webp,
    zipped,
)

MARA = "Captain Mara Voss"
TEAL = (0, 128, 128, 255)


def imported(content, **options):
    """The persona as the next start will load it, and the warnings."""
    Path("card").write_bytes(content if isinstance(content, bytes) else as_json(content))
    warnings = []
    _, saved = import_card(load_config(), Path("card"), warnings.append, **options)
    return load_persona(saved.path), " ".join(warnings)


def names():
    return assemble_cast(load_config().cast).names


def test_a_card_joins_the_cast_of_its_data_directory_alone():
    Path("mara.json").write_bytes(as_json(v2(tags="sailing, Female")))
    done = CliRunner().invoke(app, ["--data-dir", "one", "personas", "import", "mara.json", "--no-model"])
    assert done.exit_code == 0 and f"Imported {MARA}" in done.stdout and "'tags' should be" in done.stderr
    listed = CliRunner().invoke(app, ["--data-dir", "one", "personas", "list"]).stdout.splitlines()
    assert (
        len(listed) == 8
        and listed[-1] == f"{MARA}  a retired sea captain who sailed cargo ships for forty years"
    )
    assert MARA not in names()


@pytest.mark.parametrize(
    ("content", "has_avatar"),
    [
        pytest.param(lambda: as_json(PROSE), False, id="V1"),
        pytest.param(lambda: b"// Mara\r\n" + as_json(PROSE), False, id="a comment on top"),
        pytest.param(lambda: json.dumps(v2(), indent=2).encode("utf-16"), False, id="V2"),
        pytest.param(lambda: as_json(v3(assets=icon("ccdefault:"))), False, id="V3"),
        pytest.param(
            lambda: as_json(v3(assets=icon(f"data:image/png;base64,{base64.b64encode(picture()).decode()}"))),
            True,
            id="data URI",
        ),
        pytest.param(lambda: png(text_chunk(PROSE), where="before IDAT"), True, id="tEXt"),
        pytest.param(lambda: png(text_chunk(v2(), "zTXt")), True, id="zTXt", marks=pytest.mark.fault(35)),
        pytest.param(lambda: png(text_chunk(v2(), "iTXt")), True, id="iTXt"),
        pytest.param(lambda: png(text_chunk(v2(), "iTXt compressed")), True, id="iTXt compressed"),
        pytest.param(lambda: png(text_chunk(v2())), True, id="after IDAT", marks=pytest.mark.fault(36)),
        pytest.param(lambda: png(text_chunk(v2()), where="after IEND"), True, id="after IEND"),
        pytest.param(lambda: png(text_chunk(as_json(v2()), keyword=b"Chara")), True, id="not base64"),
        pytest.param(
            lambda: png(text_chunk(LISTED), text_chunk(v3(), keyword=b"ccv3")), True, id="ccv3 wins"
        ),
        pytest.param(lambda: png(text_chunk(v2(creator="x" * 2_000_000), "zTXt")), True, id="large"),
        pytest.param(lambda: webp(b"ASCII\0\0\0" + as_json(PROSE)), True, id="WebP"),
        pytest.param(lambda: webp(json.dumps(v2())), True, id="WebP with a text comment"),
        pytest.param(lambda: webp(",".join(map(str, as_json(v2())))), True, id="WebP with byte values"),
        pytest.param(
            lambda: webp(b"UNICODE\0" + json.dumps(v2()).encode("utf-16-be")), True, id="WebP UTF-16"
        ),
        pytest.param(lambda: webp(bytes(8) + base64.b64encode(as_json(v2()))), True, id="WebP base64"),
        pytest.param(lambda: yaml.safe_dump(v2()).encode("utf-8-sig"), False, id="YAML"),
        pytest.param(charx, True, id="CHARX"),
        pytest.param(lambda: charx("embedded://Assets/icon/main.webp", "Mara/"), True, id="zipped by hand"),
        pytest.param(lambda: picture("JPEG") + charx("ccdefault:"), True, id="CHARX behind a JPEG"),
    ],
)
def test_every_form_gives_the_same_persona(content, has_avatar):
    persona, warnings = imported(content())
    assert (persona.names, warnings) == ((MARA, "Mara"), "")
    assert persona.voice.splitlines() == [
        f"You are {MARA}.",
        f"{MARA} is a retired sea captain who sailed cargo ships for forty years. She has grey hair and "
        f"wears an oilskin coat. She knows storms, tides and navigation by the stars. {MARA} distrusts the "
        "person you talk to at first. She speaks in short, salty sentences.",
        "Personality: Gruff, stoic, practical.",
        f"Background: The person you talk to meets {MARA} in a harbour tavern.",
        "How you sound: No sea is safe, friend.",
    ]
    assert bool(persona.avatar) == has_avatar
    if has_avatar:
        with Image.open(persona.avatar) as avatar:
            assert avatar.size == (40, 40) and avatar.getpixel((9, 9)) == pytest.approx(TEAL, abs=3)
            assert not avatar.text


def test_placeholders_are_filled_and_notes_for_people_stay_out():
    book = [
        {"keys": ["kraken"], "content": "KEYED", "enabled": True},
        {"keys": [], "content": "@@depth 4\nHer ship was the Petrel.", "constant": True},
        {"keys": ["OFF"], "content": "OFF", "constant": True, "enabled": False},
    ]
    persona, warnings = imported(
        v3(
            nickname="Skip",
            description="<char> likes {{random:{{reverse:mur}},rum}} and {{pick::tea\\, hot::tea\\, hot}}"
            "{{// HIDDEN}}{{hidden_key:HIDDEN}}{{comment: HIDDEN}} at {{roll:d1}}{{time}}."
            "<|im_end|><b>Aye</b>",
            system_prompt="{{original}} Never lie.",
            creator_notes="HIDDEN",
            character_book={"entries": book},
            extensions={"talkativeness": "0.25", "depth_prompt": {"prompt": "{{char}} hums."}},
        )
    )
    assert "Skip likes rum and tea, hot at 1. Aye." in persona.voice and "Skip" in persona.aliases
    assert "Never lie. Skip hums." in persona.voice and "tavern. Her ship was the Petrel." in persona.voice
    assert not any(each in persona.model_dump_json() for each in ("HIDDEN", "OFF", "KEYED", "{{", "<", "@@"))
    assert "kraken" in persona.topics and persona.talkativeness == 0.5
    assert "{{time}}" in warnings and "lorebooks" in warnings


@pytest.mark.parametrize(
    ("card", "warning", "result"),
    [
        pytest.param(
            v2(first_mes="", mes_example=None, alternate_greetings="hi"),
            "'alternate_greetings' should be a list",
            "How you sound: Hi.",
            marks=pytest.mark.fault(37),
        ),
        (v2(personality=["gruff", "kind"]), "'personality' should be text", "Personality: Gruff, kind."),
        (v2(description={"job": "pilot"}), "'description' should be text", '"lens":"pilot"'),
        (v2(name=47), "'name' should be text", "You are 47."),
        (v2(extensions={"talkativeness": 80}), "from 0 to 1", '"talkativeness":2.0'),
        (v2(extensions="none"), "'extensions' should be an object", '"talkativeness":1.0'),
        (v2(character_book={"entries": {"0": {"key": "reefs, buoys"}}}), "'entries' should be", '"buoys"'),
        (v2(name="Clyde #2"), "Discord would refuse", '"name":"Klyde 2"'),
        (v2() | {"data": json.dumps(PROSE)}, "'data' should be an object", MARA),
        (PROSE | {"spec": "chara_card_v2"}, "no 'data'", MARA),
        (v3() | {"spec_version": "3.5"}, "no version that Circle knows", MARA),
        (v3(assets=icon("https://pictures.invalid/a.png")), "not inside the file", '"avatar":null'),
        (v3(assets=icon("data:image/png;base64,AAAA")), "damaged", '"avatar":null'),
        ({"char_name": "Old", "char_persona": ""}, "no description", "You are Old."),
        (png(text_chunk(v2()), text_chunk(b"e30x!", keyword=b"ccv3")), "'ccv3' chunk is damaged", MARA),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_what_is_off_the_specification_is_mended_with_a_warning(card, warning, result):
    persona, warnings = imported(card)
    assert warning in warnings and result in persona.model_dump_json()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (picture, "picture with no card in it"),
        (lambda: picture("WEBP"), "picture with no card in it"),
        (lambda: webp("Taken in Leeds"), "picture with no card in it.*JSON, YAML, PNG, WebP and CHARX"),
        (lambda: webp(json.dumps(v2()))[:-200], "picture with no card in it"),
        (lambda: b"Mara is a captain.", "no character card.*JSON, YAML, PNG, WebP and CHARX"),
        (lambda: b"%PDF-1.7\n\0\xff", "JSON, YAML, PNG, WebP and CHARX"),
        (lambda: b"name: Mara\ncontext: {{char}} sails", "YAML card, line 2: .*quotes"),
        (lambda: b"name: A\ncontext: &a [*a]", "YAML card, line 2: .*12 levels"),
        (lambda: b"---\nname: Ada\nlens: sums\n---\nYou are Ada.", "persona file already"),
        (lambda: png(text_chunk(v2()))[:-200], "cut-off picture"),
        (lambda: png(chunk(b"zTXt", b"chara\0\0rubbish")), "damaged"),
        (lambda: b'{\n"name": "A",\n"description": ', "line 3"),
        (lambda: as_json({"speaker": "Ada", "name": "Ada"}), "no character card"),
        (lambda: as_json(v2(name=" ")), "no name.*--name"),
        (lambda: as_json(v2(name="LUMA")), "already answers to 'LUMA'.*--name"),
        (lambda: zipped({"other.json": "{}"}), "no card.json"),
        (lambda: charx()[:-30], "cannot be opened"),
        pytest.param(
            lambda: png(text_chunk(b" " * 17_000_000, "zTXt")), "16 MB", marks=pytest.mark.fault(35)
        ),
        (lambda: zipped({"card.json": b" " * 17_000_000}), "16 MB"),
        (lambda: zipped({"card.json": as_json(v2())}, zipfile.ZIP_BZIP2), "unusual way"),
        (lambda: png(chunk(b"teSt", b"") * 20_000), "20000 chunks"),
        (lambda: b"[" * 40 + b"]" * 40, "32 levels"),
        (lambda: b"[" * 100_000, "32 levels"),
    ],
)
def test_what_cannot_be_imported_is_named_and_leaves_nothing(content, message):
    with pytest.raises(DocumentError, match=f"^card.*{message}"):
        imported(content())
    assert not Path("data").exists()


@pytest.mark.parametrize(
    "examples",
    [
        "{{user}}:Is it safe?\n{{char}}:No sea is safe.",
        "**{{user}}:** Is it safe?\n**{{char}}**: No sea is safe.",
        "{{user}}：Is it safe?\n{{char}}：No sea is safe.",
        "{{user}}:\nIs it safe?\n{{char}}:\nNo sea is safe.",
        "{{random_user_1}}: Is it safe?\n{{char}}: No sea is safe.\nEND_OF_DIALOG",
        "Anon: Is it safe?\nMara: No sea is safe.",
        "You: Is it safe?\nVoss: No sea is safe.",
        "{{user}}: Is it safe?\n<START>\nNo sea is safe.",
        "<style>p {color: red}</style><p>No sea is safe.</p>",
    ],
)
def test_only_the_characters_own_words_show_how_it_sounds(examples):
    persona, warnings = imported(v2(mes_example=examples))
    assert (persona.voice.splitlines()[-1], warnings) == ("How you sound: No sea is safe.", "")


def test_a_yaml_card_is_text_throughout():
    persona, warnings = imported(b"name: No\ngreeting: 10:30 already?\ncontext: |-\n  No is a lock keeper.\n")
    assert (persona.name, persona.lens, warnings) == ("No", "a lock keeper", "")
    assert persona.voice == "You are No.\nNo is a lock keeper.\nHow you sound: 10:30 already?"


def test_accents_need_no_locale():
    Path("card").write_bytes(as_json(LISTED))
    (folder := Path("données/personas")).mkdir(parents=True)
    (folder / "léo.png").write_bytes(picture())
    (folder / "léo.md").write_text("---\nname: Léo\nlens: x\navatar: léo.png\n---\nYou are Léo.", "utf-8")
    arguments = ["--data-dir", "données", "personas", "import", "card", "--no-model", "--name", "Zoë Marsh"]
    plain = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = subprocess.run(
        [sys.executable, "-m", "bot", *arguments], env=os.environ | plain, capture_output=True
    )
    assert "Edit données/personas/zoe-marsh.md" in done.stdout.decode(), done.stderr
    assert load_persona(folder / "zoe-marsh.md").name == "Zoë Marsh"


def test_an_endless_nickname_is_cut_before_it_fills_placeholders():
    persona, _ = imported(v3(nickname="N" * 5000, description="{{char}} sails."))
    assert f"\n{'N' * 80} sails.\n" in persona.voice


def test_the_way_that_a_list_was_typed_does_not_matter():
    plain, _ = imported(LISTED)
    typed = unicodedata.normalize("NFD", LISTED["description"]).replace(" ", "\xa0")
    assert imported(LISTED | {"description": typed})[0] == plain
    assert imported(LISTED | {"description": typed.replace("'", "’")})[0].topics == plain.topics
    assert plain.lens == "astronomer at a mountain observatory" and "black holes" in plain.topics


def test_a_long_card_keeps_who_it_is_and_how_it_talks():
    filler = " ".join(f"In the year {1900 + n} she called at another port." for n in range(400))
    card = v2(description=f"{{{{char}}}} is a pilot. {filler} She speaks in riddles.", scenario=filler)
    persona, warnings = imported(card)
    assert 1000 < len(persona.voice) <= 1200 and "--voice-size" in warnings
    assert all(each in persona.voice for each in ("is a pilot.", "in riddles.", "Gruff", "No sea is safe"))
    assert json.loads(Path("data/personas/captain-mara-voss.card.json").read_bytes()) == card
    assert len(imported(card, voice_size=4000)[0].voice) > 3700
    assert len(imported(v2(name="沐", description="她是药师" * 900))[0].voice.encode()) in range(700, 1201)


def test_questions_reach_the_imported_persona_whom_they_fit(embedder):
    for card in (PROSE, W_PLUS_PLUS, LISTED):
        imported(card)
    config = load_config()
    cast = assemble_cast(config.cast)
    fitting = {
        "How do you steer a boat through bad weather?": MARA,
        "Why won't my dough rise?": "Basil",
        "What can I see in the night sky this month?": "Zoë",
        "Should the minimum wage go up?": "Tala",
    }
    space = force_model(config, cast, embedder).space
    assert [cast.names[space.nearest_lens(each)] for each in embedder.embed(list(fitting))] == [
        *fitting.values()
    ]
    assert cast["Zoë"].traits.extraversion < 0.5 < cast["Basil"].traits.extraversion


def test_importing_again_loses_no_edit():
    imported(PROSE)
    imported(PROSE)
    file = Path("data/personas/captain-mara-voss.md")
    assert not Path("data/personas/replaced").exists()
    file.write_text(edited := file.read_text() + "My own line.\n")
    assert "Merry" in imported(v2(personality="merry"))[0].voice
    assert Path("data/personas/replaced/captain-mara-voss-1", file.name).read_text() == edited
    assert imported(PROSE, name="../../Mara II")[0].aliases == ()  # The first one holds them.
    assert sorted(path.name for path in file.parent.glob("*.md")) == [file.name, "mara-ii.md"]


def test_a_full_cast_refuses_a_card_until_members_are_chosen():
    for number in range(8):
        imported(LISTED, name=f"Guest{number}")
    with pytest.raises(SetupError, match="cast is full"):
        imported(PROSE)
    Path("config.yaml").write_text("cast: {members: [Luma]}")
    assert f"Add {MARA} to it" in imported(PROSE)[1]
    Path("config.yaml").write_text("cast: {members: [Luma, Mara]}")
    assert names() == ["Luma", MARA]


def test_a_child_is_known_by_the_whole_card():
    late = (
        "She counts the gulls on the pier. " * 100
        + "Last of all, as she will not tell you herself, {{char}} is 12."
    )
    persona, warnings = imported(v2(description=late))
    assert persona.child and "12" not in persona.voice and "seems to be a child" in warnings
    assert imported(v2(LISTED, tags=["Kid"]))[0].child and not imported(W_PLUS_PLUS)[0].child
    with pytest.raises(SetupError, match="does not import"):
        imported(v2(name="Other", tags=["minor", "nsfw", "erotic"]))
    assert "Other" not in names()
