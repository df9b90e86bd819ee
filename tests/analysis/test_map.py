"""The map of a dialogue, by the real models."""

import warnings
from dataclasses import replace

import numpy as np
import pytest

from analysis.basins.scorer import Window
from analysis.basins.timeline import timeline
from analysis.digest import fonts
from analysis.digest.contents import Digest
from analysis.digest.note import write_note
from analysis.digest.story import tell
from analysis.digest.tally import tally
from analysis.map.estimating import estimated
from analysis.map.judge import DEFAULT_JUDGE
from analysis.map.sides import claim_in
from analysis.series import unit
from analysis.turns import Turn
from bot.config import ModelSettings
from bot.models import Models
from bot.reports.translation import labels_in
from tests.fakes.model_server import Reply

FINES = [
    ("Ada", "Should we abolish library fines?"),
    ("Orin", "Library fines keep poor families away from books, so they must go."),
    ("Ben", "Fines should be scrapped, because poor families stop visiting the library."),
    ("Tala", "We need library fines, because without them nobody returns books on time."),
    ("Ben", "lol"),
]
CHAT = [
    ("Ann", "my wifi card keeps dropping the connection after suspend"),
    ("Bob", "hey"),
    ("Cy", "does anyone know a good recipe for quince jelly?"),
    ("Dee", "Ann, try reloading the wifi driver after suspend"),
    ("Eve", "what time does the pool open on Sundays?"),
    ("Ann", "Dee: that worked, thanks"),
    ("Bob", "Eve, nine I believe"),
    ("Dee", "Decided: we read Solaris and meet on Thursday the 14th"),
    ("Bob", "we still haven't decided on the venue"),
]


@pytest.fixture
def told(embedder, cast):
    def story_of(lines, sides=None, judge=DEFAULT_JUDGE):
        turns = [
            Turn(who, text, bool(cast.find(who)), f"https://x.example/{n}", n, (sides or {}).get(n))
            for n, (who, text) in enumerate(lines)
        ]
        return tell(turns, embedder.embed([turn.text for turn in turns]), embedder.name, judge=judge)

    return story_of


def digest_of(story):
    return Digest("Today", [story], tally([(story.turns, story.analysis.to_json())]))


def test_sides_follow_a_motion_to_abolish_and_one_point_is_counted_once(told):
    story = told(FINES)
    assert story.map.sides == [None, 1, 1, -1, None]
    assert [(point.side, point.turns) for point in story.map.points] == [(1, [2, 3]), (-1, [4])]
    assert {each.persona: each.side for each in story.map.stands} == {"Orin": 1, "Tala": -1}
    note = write_note(digest_of(story))
    assert "**In favour** (2 turns; [Orin]" in note and "nobody returns books" in note
    assert "Ben" not in note and "velocity" not in note


def test_without_a_judge_personas_keep_their_dealt_sides_and_one_that_moved_is_shown(told):
    lines = [*FINES, ("Tala", "Orin is right that fines shut poor children out, so I now want them gone.")]
    story = told(lines, {1: 1, 3: -1, 5: 1}, judge=None)
    assert story.map.sides == [None, 1, None, -1, None, 1]
    assert [each.persona for each in story.map.stands if each.moved] == ["Tala"]
    assert "**Changed sides:** “Orin is right" in write_note(digest_of(story))


def test_talk_that_is_no_debate_gets_its_topics_outcomes_and_open_questions(told):
    story = told(CHAT)
    assert not story.map.is_debate
    [wifi] = [point for point in story.map.points if 1 in point.turns]
    assert (
        {4, 6} <= set(wifi.turns)
        and not {3, 5} & set(wifi.turns)
        and wifi.outcome.text == "that worked, thanks"
    )
    assert [each.turn for each in story.open_questions] == [3]
    assert write_note(digest_of(story)).startswith("**Today**\n\n**Decided:** “Decided: we read Solaris")
    assert [each.words.turn for each in story.map.decisions] == [8]


@pytest.mark.parametrize(
    ("opening", "claim"),
    [
        ("@Orin Should we ban cars?", "We should ban cars."),
        ("Hi all. Should homework be banned or not?", "It is right that homework be banned."),
        ("Motion: Zoos do more harm than good", "Zoos do more harm than good."),
        ("What should we read next?", None),
        ("does anyone use vim?", None),
        ("", None),
    ],
)
def test_the_claim_in_an_opening(opening, claim):
    assert claim_in(opening) == claim


async def test_a_model_translates_headings_once_and_a_bad_line_stays_english(store, told, cast, model):
    def translator(body):
        lines = body["messages"][-1]["content"].splitlines()
        numbers = {label: number for number, _, label in (line.partition(". ") for line in lines)}
        return f"{numbers['Decided']}. Beschlossen\n{numbers['{count} turns']}. {{anzahl}} Beiträge"

    async with Models.open(ModelSettings(url=model.url, name="scripted", retry_seconds=0), cast) as models:
        await models.prepare()
        model.responder = translator
        await labels_in("de", store, models)
        model.responder = lambda body: Reply(status=500)
        note = write_note(replace(digest_of(told(CHAT)), translations=await labels_in("de", store, models)))
    assert "**Beschlossen:**" in note and "9 turns" in note


def test_a_debate_that_drifts_into_nonsense_is_not_praised(told):
    nonsense = [
        ("Orin", "That assumes that the moon is a spoon, which ignores the custard."),
        ("Tala", "I disagree: purple elbows cannot whistle, because Tuesday is too heavy."),
        ("Orin", "The evidence shows that teapots hibernate, so your argument fails."),
    ]
    sound, drifting = (told([*FINES, *more * 3], judge=None) for more in (FINES[1:4], nonsense))
    assert (sound.far_turns, drifting.far_turns) == (0, 9) and "far in" not in write_note(digest_of(sound))
    assert "Of its 14 turns, 9 were far in meaning from the opening." in write_note(digest_of(drifting))
    assert "were given their sides" in write_note(digest_of(replace(sound, is_staged=True)))


def test_a_long_debate_is_judged_only_where_its_sides_are_least_sure():
    rng, paid = np.random.default_rng(0), []
    sides = rng.choice([-1, 1], 500)
    points = rng.normal(size=(2, 6, 64))[(sides + 1) // 2, rng.integers(6, size=500)]

    def score(rows):
        paid.extend(rows)
        return 3.0 * sides[rows]

    found = estimated(unit(points + rng.normal(0, 0.5, points.shape)), score)
    assert len(set(paid)) == len(paid) < 120 and (np.sign(found) == sides).all()


def test_the_chart_has_letters_for_other_scripts():
    from matplotlib.figure import Figure

    text = "読書会 독서 पुस्तक หนังสือ كتاب ספר книга"
    figure = Figure()
    figure.text(0, 0, text, family=fonts.families(text))
    with warnings.catch_warnings(record=True) as missing:
        warnings.simplefilter("always")
        figure.draw_without_rendering()
    assert not missing


@pytest.mark.parametrize("apart", [1, 2, 3])
def test_every_episode_has_its_window_however_close_the_last_two_are(apart):
    windows = [
        Window(n, n + 11, name, 0.9, dict.fromkeys("AB", 0.5), [], [])
        for n, name in ((1, "A"), (1 + apart, "B"))
    ]
    basins = timeline(windows, "words")
    assert [basins.windows_of(episode) for episode in basins.sequence] == [[each] for each in windows]
