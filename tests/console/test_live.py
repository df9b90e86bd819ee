"""Talking, and following a room, through the JSON routes."""

import asyncio

import numpy as np
import pytest

from analysis.dialogue import analyze
from bot.console import feed
from bot.reports.decisions import as_turn
from bot.reports.vectors import vectors_of
from storage import Message
from tests.console.conftest import NOON, QUIET
from tests.fakes.model_server import Reply
from tests.support.harness import ADA, until


async def test_every_piece_of_a_draft_is_an_event_and_the_draft_ends_after_its_turn(console, model, harness):
    await console.start(room=QUIET)
    page, gate = await console.watch(), model.hold("Rivers cannot sign papers.")
    await console.send("@Sefi can a river sue?")
    await until(lambda: page.draft == {"speaker": "Sefi", "text": ""} and model.chats)
    gate.set()
    await until(lambda: page.draft is None)
    assert page.texts() == ["@Sefi can a river sue?", "Rivers cannot sign papers."]
    assert [name for name, _ in page.events if name in ("draft", "entry")][-2:] == ["entry", "draft"]

    async with console.coordinator.room.composing(harness.cast["Luma"]) as show:
        for draft in ("Why", "Why not", "Why not?"):
            show(draft)
            await until(lambda draft=draft: page.draft == {"speaker": "Luma", "text": draft})


async def test_a_new_connection_has_everything_once_with_the_draft_so_far(console, model):
    await console.start(room=QUIET)
    first = await console.watch()
    await console.say("@Luma one")
    await console.say("/why")
    await first.close()
    model.say("Two is more.", Reply("Three is a crowd, I think. ", ends="never"))
    await console.say("@Luma two")
    await console.send("@Orin three")

    second = await console.watch()
    await until(lambda: second.draft and second.draft["text"].startswith("Three is"))
    assert [entry["speaker"] for entry in second.entries.values()] == "You Luma Circle You Luma You".split()
    assert "spoke because" in second.texts("notice")[0]
    assert second.state["answers_owed"] == 1

    model.hold()
    await console.send("/provoke @Orin anew?")
    await until(
        lambda: second.texts()[0] == "@Orin anew?" and second.draft == {"speaker": "Orin", "text": ""}
    )


async def test_a_line_sent_again_with_its_key_is_carried_out_once_also_after_a_restart(console, harness):
    await console.start(room=QUIET | {"provoke_turns": 0})
    for _ in range(2):
        await asyncio.gather(*(console.say("/provoke Who pays?", key="a") for _ in range(2)))
        await console.say("@Tala you?", key="b")
        await console.start()
    await asyncio.gather(*(console.say("/continue 1", key="c") for _ in range(3)))
    assert [m.kind for m in await harness.stored()] == ["human", "human", "persona", "persona"]


async def test_a_notice_shows_once_and_a_refusal_goes_to_the_sender_alone(console, model):
    await console.start(room=QUIET)
    assert "No dialogue is open" in (await console.send("/continue", status=422))["error"]
    await console.say("/mute Luma")
    await console.say("@Luma hello?")
    for _ in range(2):
        assert (await console.watch()).texts("notice") == ["Luma is muted or has left the cast."]
        await console.start()
    await console.say("/optout")
    assert "opted out" in (await console.send("Anyone?", status=422))["error"]


async def test_a_line_over_a_limit_is_refused_and_may_be_sent_again(console, harness):
    await console.start(room=QUIET, limits={"person_requests": 1})
    await console.say("one")
    for _ in range(2):
        assert "faster than" in (await console.send("two", status=422, key="a"))["error"]
    harness.clock.advance(minutes=6)
    await console.say("two", key="a")
    assert [message.text for message in await harness.stored()] == ["one", "two"]


async def test_erased_words_leave_the_page_and_the_notices_that_quoted_them(console):
    await console.start(room=QUIET)
    await console.say("@Luma my password is marmalade")
    await console.say("/export")
    page = await console.watch()
    [file] = list(page.entries.values())[-1]["files"]
    assert b"marmalade" in await console.get(file["url"])

    await console.say("/forget")
    await until(lambda: [text for text in page.texts("notice") if "Erased" in text])
    assert "marmalade" not in str([page.entries, page.state, (await console.watch()).events])
    await console.get(file["url"], status=404)
    assert (await console.get("/api/dialogues", q="marmalade"))["items"] == []


async def test_a_withdrawn_turn_takes_the_notices_that_may_quote_it_along(console, model):
    await console.start(room=QUIET)
    model.say("Marmalade is best.")
    for line in ("@Luma what is best?", "/export", "/circle withdraw"):
        await console.say(line)
    assert (await console.watch()).texts() == ["@Luma what is best?", "Luma's reply is withdrawn."]


async def test_another_room_is_watched_with_its_edits_and_who_is_writing(console, harness, model):
    await console.start(room=QUIET)
    room = await harness.room()
    page, gate = await console.watch(room.id), model.hold("It is a loop.")
    post = await room.write("@Orin what is this?", by=ADA)
    await until(lambda: page.draft == {"speaker": "Orin", "text": ""} and model.chats)
    gate.set()
    await room.rested()
    await room.coordinator.edited(post, "@Orin what is that?")
    await until(lambda: page.texts() == ["@Orin what is that?", "It is a loop."])
    assert (await console.watch()).texts() == []


async def test_a_long_dialogue_shows_its_end_and_nothing_is_taken_for_erased(console, harness, monkeypatch):
    monkeypatch.setattr(feed, "WINDOW", 3)
    await console.start(room=QUIET)
    await console.say("one")
    page = await console.watch()

    async def add(*texts):
        async with harness.store.transaction():
            for text in texts:
                await harness.store.messages.add(Message("console", 1, "human", "Ada", text, NOON))
        await until(lambda: texts[-1] in page.texts())

    await add("two", "three")
    await add("four")
    assert page.texts() == ["one", "two", "three", "four"]
    await add("five", "six", "seven", "eight")  # More than a window at once would leave a hole.
    assert page.texts() == ["six", "seven", "eight"] and page.events[-1][1]["earlier"]
    earlier = await console.get("/api/dialogues/1", before=6)
    assert [entry["text"] for entry in earlier["entries"]] == "one two three four five".split()


async def test_the_panels_agree_with_the_analysis_and_with_the_next_choice(console, harness):
    await console.start(room={"provoke_turns": 16})
    at_home = await console.get("/api/panels")
    assert all(body["at"] == body["home"] for body in at_home["orbit"]["bodies"]) and not at_home["basin"]
    await console.say("/provoke Should rivers have rights?")
    panels, turns = await console.get("/api/panels", dialogue=1), await harness.stored("human", "persona")

    vectors = await vectors_of(turns, harness.store, harness.embedder)
    whole = analyze([as_turn(turn) for turn in turns], vectors, harness.embedder.name)
    last = whole.basins.windows[-1]
    assert panels["basin"]["name"] == last.basin
    assert [each["feature"] for each in panels["basin"]["evidence"]] == [e.feature for e in last.evidence]
    assert [each["turn"] for each in panels["basin"]["turns"]] == sorted(last.turns)
    assert panels["integrity"]["value"] == pytest.approx(whole.metrics.trajectory.integrity)
    assert np.mean(panels["psi"], axis=0)[0] == pytest.approx(whole.metrics.psi.semantic, abs=1e-3)
    shares = {each["speaker"]: each["turns"] for each in panels["shares"]}
    assert shares[None] == 1 and shares["Luma"] == [turn.speaker for turn in turns].count("Luma")

    await console.say("/continue 1")
    why = (await console.get(f"/api/turns/{turns[-1].id + 1}"))["generation"]["why"]
    urges = {body["name"]: body["urge"] for body in panels["orbit"]["bodies"]}
    assert urges == pytest.approx(why["urges"], abs=1e-3)


async def test_the_panels_follow_a_change_of_cast_and_of_space(console, harness):
    await console.start(room=QUIET)
    await console.say("@Luma hello")
    for change in ({"cast": {"members": ["Luma"]}}, {"forces": {"space": "line"}}):
        await harness.edit(**change)
        assert [each["name"] for each in (await console.get("/api/circle"))["cast"]] == ["Luma"]
        await console.get("/api/panels", dialogue=1)
        await console.say("@Luma hello")
        orbit = (await console.get("/api/panels", dialogue=1))["orbit"]
        assert orbit["known"] and orbit["bodies"][0]["trail"]
    assert orbit["across"] == "mood"


async def test_a_turn_shows_the_prompt_that_the_model_got_and_its_raw_reply(console, model):
    await console.start(room=QUIET)
    model.say("Tala: Someone always pays.")
    await console.say("@Tala who pays?")
    turn = await console.get("/api/turns/2")
    made = turn["generation"]
    assert (turn["text"], made["raw"]) == ("Someone always pays.", "Tala: Someone always pays.")
    sent = [{"role": each["role"], "content": each["content"]} for each in model.chats[0]["messages"]]
    assert made["prompt"] == sent and made["prompt_is_exact"]
    assert made["because"] == "a person addressed them"
    assert (await console.get("/api/turns/1"))["generation"] is None


async def test_a_council_sits_in_the_console_and_is_kept_in_the_library(console, harness, model):
    await console.start(council={"depth": 2, "children": 2, "max_rounds": 1})
    page = await console.watch()
    gate = model.hold()
    await console.send("/council Should the village buy the mill?")
    await until(lambda: page.state["council"] == 1 and len(page.entries) > 1)
    assert (await console.watch()).texts()[0] == "Should the village buy the mill?"
    gate.set()
    await harness.circle.councils.finished("console")
    [tree] = await until(lambda: [file for entry in page.entries.values() for file in entry["files"]])
    assert (await console.get(tree["url"])).startswith(b"\x89PNG")

    await until(lambda: page.state["council"] is None)
    council = await console.get("/api/councils/1")
    assert page.texts("persona") == [reply["text"] for reply in council["replies"]]
    assert council["answer"] == council["replies"][-1]["text"]
    for query, found in (("village MILL", 1), (f'"{council["replies"][0]["text"]}"', 1), ("zebra", 0)):
        assert len((await console.get("/api/councils", q=query))["items"]) == found
    await console.say("/forget")
    await until(lambda: not page.texts("persona", "human"))
    await console.get("/api/councils/1", status=404)
