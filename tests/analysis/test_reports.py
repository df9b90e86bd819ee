import io
import re
from dataclasses import replace
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from markdown_it import MarkdownIt
from PIL import Image

from analysis.digest.markup import units
from analysis.embeddings import _PROBE, Embedder
from analysis.turns import Turn
from bot.reports import Reports, editions
from storage import Generation, Message, Post, RoomRecord
from storage.prompts import Prompt
from tests.analysis.conftest import walk

ROOM = RoomRecord("discord:2", "#agora")
ZONE = ZoneInfo("America/New_York")
DAY = date(2026, 3, 10)
NOON = datetime(2026, 3, 10, 12, tzinfo=ZONE)
LINK = "https://discord.com/channels/1234567890123456789/1234567890123456789/12345678901234"


class Watched(Embedder):
    """The real embedder, noting what it is asked for."""

    def __init__(self, name):
        super().__init__(name)
        self.asked = []

    def embed(self, texts):
        self.asked += texts
        return super().embed(texts)


@pytest.fixture
def watched(embedder):
    return Watched(embedder.name)


@pytest.fixture
def reports(store, cast, watched):
    return Reports(store, cast, watched, judge=None)


@pytest.fixture
def say(store, cast, embedder):
    """Stores parts as one dialogue, a minute a message. A part is (turns, vectors) or an injection."""

    async def dialogue(start, *parts):
        await store.rooms.save(ROOM)
        record, stored, number = await store.dialogues.start(ROOM.id, 0, start), [], 0
        for part in parts:
            for turn, vector in (
                [(Turn("Robin", part), None)] if isinstance(part, str) else zip(*part, strict=True)
            ):
                kind = (
                    "injection"
                    if isinstance(part, str)
                    else "persona"
                    if cast.find(turn.speaker)
                    else "human"
                )
                number += kind != "injection"
                time = start + timedelta(minutes=len(stored))
                said = Message(ROOM.id, record.id, kind, turn.speaker, turn.text, time, number)
                stored.append(
                    said := await store.messages.add(replace(said, turn=number if said.is_turn else None))
                )
                await store.messages.mark_posted(said, [Post(str(said.id), f"{LINK}{said.id:05}")])
                if vector is not None:
                    await store.messages.set_embedding(said.id, embedder.name, vector)
                if kind == "persona":
                    bodies = {
                        p.name: {"topic_interest": i / 7, "tone": number / 30} for i, p in enumerate(cast)
                    }
                    made = Generation("", "", "", {}, 100, 10, 1, 1, {"personas": bodies}, {})
                    await store.generations.add(said.id, made, Prompt([], []))
        await store.dialogues.end(record.id, time)
        return stored

    return dialogue


def report_of(notice):
    return notice.attachments[1].content.decode()


def rendered(markdown):
    return MarkdownIt().enable("strikethrough").render(markdown)


async def test_a_day_reads_as_an_editors_note(say, store, cast, embedder, written):
    reports = Reports(store, cast, embedder)
    await say(NOON - timedelta(days=3), written("persona", "Sycophantic"))
    await say(NOON - timedelta(days=8), written("chat", "Mimicry"))
    await say(NOON - timedelta(hours=2), written("chat", "Inquiry"))
    steer = "Talk about pets: cats, birds and the wildlife outside."
    said = await say(NOON, written("persona", "Conflict"), steer, written("chat", "Conflict"))

    notice, digest = await reports.digest_with_contents(ROOM, DAY, DAY, ZONE)

    text, story = notice.text, digest.main
    assert text.startswith("**#agora, Tuesday 10 March 2026**\n") and "2 dialogues, 36 turns." in text
    assert f"[Asked](<{LINK}{said[0].id:05}>):** “Exams should go." in text
    assert "**In favour** (" in text and "**Against** (" in text and "(Generative Conflict)" in text
    assert not re.search("velocity|curvature|Tokens|%", text) and units(text) <= 2 * 1900

    full = report_of(notice)
    assert f"It turned at [turn 13](<{LINK}{said[13].id:05}>)" in full
    assert (
        "**Sharpest disagreement**" in full and story.disagreement.reply.turn > story.disagreement.claim.turn
    )
    assert re.search(r"after turn 12: “Talk about pets.*The next turns moved towards it", full)
    assert "busier (36 turns; usually 12)" in full and "more argumentative" in full
    assert "Nyra 11%" in full and "people 67%" in full
    assert re.search(r"semantic velocity 0\.\d\d, curvature 0\.\d\d. Tokens: 1,200 read, 120 written", full)

    chart, report = notice.attachments
    assert (chart.name, report.name) == ("digest-2026-03-10.png", "digest-2026-03-10.md")
    image = Image.open(io.BytesIO(chart.content))
    colours = {"#{:02x}{:02x}{:02x}".format(*rgb) for _, rgb in image.convert("RGB").getcolors(10**6)}
    assert {"#f2704e", "#56b4e9", "#4c9f70"} <= colours  # Conflict, Inquiry, and the orbit of silent Elowen.
    assert "Confidence" in report_of(notice) and "Persistence: too short" in report_of(notice)


async def test_quotations_are_exact_and_people_go_unnamed(say, reports, written):
    said = await say(NOON, written("chat", "Conflict"), written("chat", "Resonance"))
    notice, digest = await reports.digest_with_contents(ROOM, DAY, DAY, ZONE)
    everything = notice.text + report_of(notice)
    quotations = re.findall("“(.*?)…?”", everything)
    assert len(quotations) >= 6
    assert all(any(quotation in message.text for message in said) for quotation in quotations)
    assert not re.search(r"\b(liv|omar|pia)\b", re.sub("“.*?”", "", everything))
    assert digest.to_json()["shares"] == {}


async def test_a_quiet_day_has_no_digest(say, reports, store, written):
    await say(NOON - timedelta(days=1), written("chat", "Inquiry"))
    await store.messages.add(Message(ROOM.id, None, "notice", "Circle", "Digest", NOON))
    assert await reports.digest(ROOM, DAY, DAY, ZONE) is None


async def test_a_dialogue_across_local_midnight_is_shared_between_the_days(say, reports, written):
    await say(NOON.replace(hour=23, minute=55), written("persona", "Inquiry"))
    next_day = DAY + timedelta(1)
    first, second = [await reports.digest(ROOM, day, day, ZONE) for day in (DAY, next_day)]
    assert first.text.endswith("5 turns.") and "they were quiet" in report_of(first)
    assert second.text.endswith("7 turns.") and "[Carried over]" in second.text
    assert "“I get all my spellings" in second.text
    week = await reports.digest(ROOM, next_day - timedelta(6), next_day, ZONE)
    assert "5 March to 11 March 2026" in week.text and "12 turns." in week.text
    assert "the week before" in report_of(week)


async def test_one_dialogue_and_its_live_metrics(say, reports, written):
    [first, *_] = await say(NOON, written("chat", "Creative"), written("persona", "Reflexive"))
    notice = await reports.dialogue(first.dialogue, ZONE)
    assert "24 turns." in notice.text and len(notice.attachments) == 2
    assert re.search(r"Creative Dilation\); later it .* \(Reflexive Performance\)", notice.text)
    assert re.match(r"Last 12 turns: .*\*\*Reflexive Performance\*\*", await reports.live(first.dialogue))


async def test_one_turn_or_none_is_too_short(say, reports, store):
    [only] = await say(NOON, ([Turn("Robin", "Anyone there?")], walk(1, dimensions=768)))
    assert "semantic velocity too short" in report_of(await reports.dialogue(only.dialogue, ZONE))
    await store.people.erase([only.id])
    assert "too short" in (await reports.dialogue(only.dialogue, ZONE)).text
    assert await reports.live(only.dialogue) == "Too short for live metrics."


async def test_only_missing_texts_are_embedded_and_only_once(say, reports, watched, written):
    await say(NOON, written("chat", "Inquiry"), ([Turn("Robin", "It was the fox.")], [None]))
    for _ in range(2):
        await reports.digest(ROOM, DAY, DAY, ZONE)
    assert watched.asked == [_PROBE, "It was the fox."]


async def test_results_are_stored_without_words_and_redone_for_a_new_method(
    say, reports, store, written, monkeypatch
):
    said = await say(NOON - timedelta(1), written("chat", "Inquiry"))
    await say(NOON, written("chat", "Mimicry"))
    await reports.digest(ROOM, DAY, DAY, ZONE)
    sql = "SELECT method, result FROM analyses ORDER BY dialogue"
    (method, result), _ = await store.database.rows(sql)
    assert "Collaborative Inquiry" in result and not re.search(r"barking|omar|neighbour", result)

    await store.database.write("UPDATE analyses SET result = json_set(result, '$.metrics.novelty', 9)")
    assert (await reports.digest_with_contents(ROOM, DAY, DAY, ZONE))[1].past.tally.novelty == 9
    monkeypatch.setattr(editions, "METHOD", method + 1)
    assert (await reports.digest_with_contents(ROOM, DAY, DAY, ZONE))[1].past.tally.novelty < 1

    await store.people.erase([said[3].id])
    assert [row["method"] for row in await store.database.rows(sql)] == [method + 1]


async def test_words_erased_while_the_digest_is_made_are_not_quoted(
    say, reports, store, written, monkeypatch
):
    secret, *_ = await say(NOON, ([Turn("Robin", "Is my secret safe?")], [None]), written("chat", "Inquiry"))
    keep = store.analyses.keep_embeddings

    async def erase_first(*arguments):
        await store.people.erase([secret.id])
        await keep(*arguments)

    monkeypatch.setattr(store.analyses, "keep_embeddings", erase_first)
    notice = await reports.digest(ROOM, DAY, DAY, ZONE)
    assert "secret" not in notice.text + report_of(notice)
    assert not await store.database.rows("SELECT 1 FROM embeddings WHERE message = ?", secret.id)


async def test_markup_in_what_people_wrote_stays_text(say, reports):
    words = "@everyone **b** _i_ `c` ~s~ [x](https://e.org) <@1> <b>h</b> &amp; \\ $x^$ \x1b[31m"
    await say(NOON, ([Turn("Robin", words)], walk(1, dimensions=768)))
    notice = await reports.digest(replace(ROOM, name="$a_$ *b*"), DAY, DAY, ZONE)
    for markdown in (notice.text, report_of(notice)):
        quotation = re.search("“(.*)”", rendered(markdown))[1]
        assert "<" not in quotation and "**b** _i_ `c` ~s~ [x](https://e.org) &lt;@1&gt;" in quotation
        assert "@everyone" not in markdown and "\x1b" not in markdown and "$a_$ *b*" in rendered(markdown)


async def test_spoilers_code_and_other_peoples_words_are_not_quoted(say, reports):
    words = "> said by another\n```code```||the butler|| Who did it?"
    await say(NOON, ([Turn("Robin", words)], walk(1, dimensions=768)))
    assert re.findall("“(.*)”", (await reports.digest(ROOM, DAY, DAY, ZONE)).text) == ["Who did it?"]


async def test_a_crowded_day_fits(say, reports, store, written, embedder):
    turns, vectors = written("persona", "Conflict")
    loud = [replace(turn, text=f"{'🙂*' * 100} {turn.text}") for turn in turns]
    for hour in range(9):
        said = await say(NOON + timedelta(hours=hour), (loud, vectors), "Go on.", (loud[:2], vectors[:2]))
        await store.messages.set_embedding(said[12].id, embedder.name, vectors[0])
    notice = await reports.digest(ROOM, DAY, DAY, ZONE)
    assert units(notice.text) <= 2 * 1900 and units(re.sub(r"\(<.*?>\)", "", notice.text)) <= 1900
    assert "9 dialogues" in notice.text and "more in the full report" in notice.text
    assert report_of(notice).count("## Dialogue") == report_of(notice).count("[Injection]") == 9


async def test_no_piece_of_a_pasted_token_becomes_a_topic(say, reports, written):
    turns, vectors = written("chat", "Conflict")
    token = ".".join(["M" + "zebra" * 5, "quagga", "okapi" * 7])
    await say(NOON, ([replace(turn, text=f"{turn.text} {token}") for turn in turns[:3]], vectors[:3]))
    notice, digest = await reports.digest_with_contents(ROOM, DAY, DAY, ZONE)
    shown = [notice.text, report_of(notice), *digest.main.first_topics, *digest.main.last_topics]
    assert not re.search("zebra|quagga|okapi", " ".join(shown))
