from pathlib import Path

import numpy as np
import pytest

from bot.config.loading import assemble_cast
from bot.config.schema import CastSettings
from personas import Traits, load_persona, sampling_for
from storage.settings.files import DocumentError

MINIMAL = "---\nname: Ada\nlens: engines\n---\nYou are Ada.\n"


def written(text, name="ada.md"):
    Path(name).write_text(text, "utf-8")
    return Path(name)


def test_the_seven_have_their_own_faces_and_voices(cast):
    assert cast.names == ["Elowen", "Ilya", "Luma", "Nyra", "Orin", "Sefi", "Tala"]
    assert len({persona.avatar.read_bytes() for persona in cast}) == len({p.traits for p in cast}) == 7


def test_a_name_a_lens_and_a_voice_are_enough():
    persona = load_persona(
        written(MINIMAL.replace("engines", "engines\naliases: Countess, AL\nmodel: llama3"))
    )
    assert (persona.names, persona.voice, persona.model.name) == (
        ("Ada", "Countess", "AL"),
        "You are Ada.",
        "llama3",
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("---\nname", "name", "two lines of '---'"),
        ("You are Ada.", "", "describe the persona's voice"),
        ("lens: engines\n", "", "'lens' is missing"),
        ("lens:", "lense:", "line 3: .*Did you mean 'lens'"),
        ("engines", "engines\ntraits: {openness: 7}", "line 4: 'traits.openness' .* less than or equal to 1"),
        ("engines", "engines\nmass: 0", "greater than 0"),
        ("engines", "engines: all kinds", "line 3: .* quotes"),
        ("engines", "engines\navatar: ada.png", "line 4: cannot read the avatar"),
        ("engines", "engines\navatar: ada.md", "must be a PNG, JPEG or GIF"),
        pytest.param("name: Ada", "name: Discordia", "Discord refuses", marks=pytest.mark.fault(31)),
        pytest.param("name: Ada", "name: CLYDE", "Discord refuses", marks=pytest.mark.fault(31)),
        ("name: Ada", "name: everyone", "Discord reserves"),
    ],
)
def test_a_bad_file_is_named_with_its_fix(old, new, message):
    with pytest.raises(DocumentError, match=rf"(?s)ada\.md.*{message}"):
        load_persona(written(MINIMAL.replace(old, new, 1)))


def test_a_cast_has_one_to_fifteen_distinct_names():
    with pytest.raises(DocumentError, match="no persona files"):
        assemble_cast(CastSettings(folder="."))
    for number in range(15):
        written(MINIMAL.replace("Ada", f"P{number}"), f"{number}.md")
    assert len(assemble_cast(CastSettings(folder="."))) == 15
    written(MINIMAL)
    with pytest.raises(DocumentError, match="1 to 15"):
        assemble_cast(CastSettings(folder="."))
    Path("0.md").unlink()
    written(MINIMAL.replace("engines", "engines\naliases: [p3]"))
    with pytest.raises(DocumentError, match="P3 and Ada both answer to 'p3'"):
        assemble_cast(CastSettings(folder="."))


@pytest.mark.parametrize(
    ("trait", "setting", "summary", "rises"),
    [
        ("openness", "temperature", np.mean, True),
        ("agreeableness", "temperature", np.mean, False),
        ("conscientiousness", "top_p", np.mean, False),
        ("extraversion", "max_tokens", np.mean, True),
        ("neuroticism", "temperature", np.std, True),
    ],
)
def test_each_trait_moves_its_setting(trait, setting, summary, rises):
    def measured(level):
        rng = np.random.default_rng(0)
        return summary(
            [getattr(sampling_for(Traits(**{trait: level}), 100, rng), setting) for _ in range(50)]
        )

    low, high = measured(0.1), measured(0.9)
    assert high > 1.1 * low if rises else high < 0.9 * low
