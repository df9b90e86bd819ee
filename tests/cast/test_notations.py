"""With no model, only what describes the character is taken from a card, however that is written."""

from pathlib import Path

import pytest

from personas.cards import adapt, read_card
from tests.cast.samples import as_json, v2

KEEPER = "a lock keeper"
ASKED = "Fetch me a towel, will you?"
INTERVIEW = f'{{{{user}}}}: {ASKED}\n{{{{char}}}}: *She leans on the gate.* "Mind the water."'


def adapted(description, **fields):
    Path("card").write_bytes(as_json(v2({"name": "Odile", "description": description}, **fields)))
    return adapt(read_card(Path("card"), print), print)


@pytest.mark.parametrize(
    "description",
    [
        f"{INTERVIEW}\n[{{{{char}}}}: {KEEPER}; loves barges]",
        f"<START>\n{INTERVIEW}\n<START>\n{INTERVIEW}\n\nOdile is {KEEPER}.",
        f"{INTERVIEW}\nOdile is {KEEPER}.",
        f"Odile is {KEEPER}. {INTERVIEW}".replace("\n", " "),
        f"Odile is {KEEPER}.\nExample dialogue:\n{INTERVIEW}",
        f"<USER>: {ASKED}\n<BOT>: Mind the water.\nEND_OF_DIALOG\nOccupation: {KEEPER}",
        f"**You:** {ASKED}\n**Odile:** Mind the water.\n\nShe is {KEEPER}.",
        f"Skipper: {ASKED}\nOdile: Mind the water.\n\nShe is {KEEPER}.",
        f"Q: {ASKED}\nA: Mind the water.\n\nShe is {KEEPER}.",
        f"{{{{user}}}}:\nHello.\n\n{ASKED}\n{{{{char}}}}:\nMind the water.\n\nShe is {KEEPER}.",
    ],
)
def test_a_dialogue_in_the_description_only_shows_how_the_character_sounds(description):
    persona = adapted(description)
    assert persona.lens == KEEPER and KEEPER in persona.topics
    assert persona.voice.endswith("\nHow you sound: Mind the water.")
    assert "towel" not in persona.model_dump_json() and "leans" not in persona.model_dump_json()


@pytest.mark.parametrize(
    "description",
    [
        f'[Odile\'s Personality= "watchful", "fair"]\nOdile is {KEEPER}.\nHer rules:\n1. Never hurry.',
        f'[{{{{char}}}}\'s body= "pink hair", "slim"]\n[Genre: fantasy; Tags: boats]\nOdile is {KEEPER}.',
        f"[{{{{char}}}}'s persona: age(41), sex(female), occupation({KEEPER}), likes(barges, tea)]",
        f"[Character(Odile)\nAge(41)\nOccupation({KEEPER})\nLikes(barges + tea)]",
        f'{{"name": "Odile",\n"age": "41",\n"occupation": "{KEEPER}",\n"likes": ["barges", "tea"]}}',
        f"# Odile\n## Appearance\n- slim\n- freckled\n## Occupation\n{KEEPER}\n## Likes\n- barges",
        f"Basic information:\nName: Odile\nNationality: French\nBackground: {KEEPER}",
        f"<character>\n<name>Odile</name>\n<about>Odile is {KEEPER}.</about>\n</character>",
        f"Odile's Persona: Odile is {KEEPER}.",
        f"Odile is 41 years old. She is a tall woman. She is {KEEPER} with grey hair.",
        f"{{{{user}}}} is a lost tourist. {{{{user}}}}'s towel is wet. {{{{char}}}} is {KEEPER}.",
        f"[System note: never speak for {{{{user}}}} about a towel.]\nOdile is {KEEPER}.",
        f"{{{{char}}}} will not talk for {{{{user}}}} or a towel. Odile is {KEEPER}.",
        f"In the year 1890 the canals are busy. Odile is {KEEPER}.",
        f"You are Odile, {KEEPER}.",
        f"{{{{char}}}}: {KEEPER}",
        f"Appearance: red hair. She is slim.\nBackground: Odile is {KEEPER}.",
        f'[Scenario: You lost a towel. Odile found the towel.]\n{{{{char}}}}: "Above all, I am {KEEPER}."',
        f'Odile [ "{KEEPER}" + "pink hair" + "tall" ]',
        f"Motto: never hurry\nOdile is {KEEPER}.",
    ],
)
def test_the_lens_says_who_the_character_is(description):
    persona = adapted(description)
    assert persona.lens == KEEPER and KEEPER in persona.topics
    assert not any(
        word in " ".join(persona.topics) for word in ('"', "towel", "hair", "slim", "41", "tourist")
    )


@pytest.mark.parametrize(
    "listed",
    ['= "calm", "fair"', ": “calm”, “fair”", '("calm" + "fair")', "(calm + fair)", ': ["calm", "fair"]'],
)
def test_a_list_loses_its_quotation_marks(listed):
    persona = adapted(f"[Odile's Personality{listed}]")
    assert (persona.lens, persona.voice) == ("calm, fair", "You are Odile.\nPersonality: calm, fair.")


def test_an_interview_card_is_known_by_its_note_or_by_its_own_words():
    said = (
        f'[Personality= "calm", "fair"]\n{{{{user}}}}: I am a tourist.\n{{{{char}}}}: "Hello. I am {KEEPER}."'
    )
    assert adapted(said).lens == KEEPER
    note = {"depth_prompt": {"prompt": f"[{{{{char}}}}'s persona: {KEEPER}; likes: barges]"}}
    assert adapted(INTERVIEW, extensions=note).topics == ("barges", KEEPER)
    assert adapted(INTERVIEW).lens == "the outlook of Odile"


def test_topics_are_what_the_character_cares_about():
    persona = adapted(
        f"{INTERVIEW}\n[{{{{char}}}}: {KEEPER} on a slow canal; loves barges, herons and strong tea]"
    )
    assert persona.topics == ("barges", "herons", "strong tea", "a lock keeper on a slow canal")


def test_labels_in_chinese_are_known_too():
    persona = adapted("姓名：沐\n年龄：30\n外貌：黑发\n职业：药师\n喜欢：草药、山茶")
    assert (persona.lens, persona.topics) == ("药师", ("药师", "草药", "山茶"))


def test_directions_for_a_role_play_stay_out_of_the_voice():
    directions = "Never speak for {{user}}. Write 3 paragraphs in the third person. She never lies."
    persona = adapted("Odile plays role-playing games (often).", system_prompt=directions)
    assert persona.voice == "You are Odile.\nOdile plays role-playing games (often).\nShe never lies."
