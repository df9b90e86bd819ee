"""What people point at reaches the prompt, and is erased like anything else."""

import io
import re

import pytest
from PIL import Image

from tests.fakes.discord import Upload, payloads
from tests.support.harness import until

MARSH = "The council wants to pave the heron marsh for a car park."


async def texts_in_store(server):
    rows = await server.harness.store.database.rows("SELECT text FROM messages")
    return " ".join(row[0] for row in rows)


async def test_a_reply_brings_a_persons_message_or_another_bots_post(quiet, fake, model):
    target = await quiet.heard(quiet.say(MARSH, by=quiet.ben))
    await quiet.heard(quiet.say("@Sefi is this legal?", reply_to=target))
    assert "heron marsh" in model.prompts[-1]
    feed = fake.add_bot("Feed", quiet.guild)
    post = fake.say(
        feed, quiet.channel, embeds=[{"title": "Otters return", "description": "Seen at the weir."}]
    )
    await quiet.heard(quiet.say("@Sefi and this?", reply_to=post))
    assert "Seen at the weir" in model.prompts[-1]


async def test_a_reply_to_an_older_turn_says_which_turn(quiet, model):
    model.say("Ferries are late because loading ramps jam.", "Bread costs more because flour doubled.")
    await quiet.heard(quiet.say("@Orin why are ferries late?"))
    await quiet.heard(quiet.say("@Orin why is bread dear?", by=quiet.ben))
    await quiet.heard(quiet.say("what do you mean by this?", reply_to=quiet.turns()[0]))
    assert "loading ramps" in model.prompts[-1].split("because flour doubled.", 1)[1]


async def test_a_mention_brings_earlier_messages_but_not_of_those_who_opted_out(quiet, model):
    await quiet.command("optout", by=quiet.mod)
    quiet.say("My secret is marzipan.", by=quiet.mod)
    said = quiet.say(MARSH, by=quiet.ben)
    await quiet.heard(quiet.say("@Orin what do you make of this?"))
    assert "heron marsh" in model.prompts[-1] and "marzipan" not in await texts_in_store(quiet)

    quiet.fake.delete(said)

    async def erased():
        return "heron" not in await texts_in_store(quiet)

    await until(erased)


async def test_what_was_read_as_context_is_forgotten_and_not_read_again(quiet, model):
    quiet.say(MARSH, by=quiet.ben)
    await quiet.command("provoke", question="Which of these is right?")
    await quiet.rested()
    assert "heron marsh" in model.prompts[0]
    await quiet.command("forget", by=quiet.ben)
    await quiet.command("end")
    await quiet.heard(quiet.say("@Orin what now?"))
    assert "heron" not in model.prompts[-1] + await texts_in_store(quiet)


async def test_a_room_can_switch_reading_back_off_and_the_asker_is_told(quiet, model):
    await quiet.command("settings", setting="context_messages", value="0")
    target = quiet.say(MARSH, by=quiet.ben)
    await quiet.heard(quiet.say("@Sefi is this legal?", reply_to=target))
    assert "heron" not in model.prompts[-1] and "switched off" in quiet.notices()[-1].content


async def test_a_long_file_gives_the_passage_that_bears_on_the_question(quiet, model):
    filler = "\n\n".join(f"Item {n} of the minutes concerns the repainting of railings." for n in range(120))
    essay = f"{filler}\n\nLighthouses should be run by cooperatives of their keepers."
    await quiet.heard(quiet.say("@Orin who should run lighthouses?", files={"message.txt": essay.encode()}))
    assert "cooperatives of their keepers" in model.prompts[-1] and model.prompts[-1].count("railings") < 60
    await quiet.heard(quiet.say("@Luma do you like kittens?"))
    assert "railings" not in model.prompts[-1]


async def test_what_is_not_read_is_told_to_the_model_and_the_member(quiet, fake, model):
    files = {"huge.pdf": Upload(b"x", size=10**9)}
    await quiet.heard(quiet.say("@Orin see https://example.org/a", files=files))
    told = quiet.notices()[-1].content
    assert "larger than 10 MB" in told and "reading links" in told and not fake.downloads
    assert "huge.pdf" in model.prompts[-1]
    await quiet.command("forget", by=quiet.ada)
    assert not re.search("huge|example.org", await texts_in_store(quiet))


async def test_forwards_polls_and_previews_are_quotations_that_summon_nobody(quiet, fake, model):
    await quiet.heard(quiet.say("@Sefi hello"))
    source = fake.say(quiet.ben, fake.add_channel(quiet.guild, "news"), "@Luma the library shuts on Friday.")
    await quiet.heard(quiet.say("", by=quiet.ben, forward=source))
    link = await quiet.heard(quiet.say("https://example.org/otters", by=quiet.ben))
    fake.unfurl(link, {"title": "Otters return to the weir"})
    await quiet.heard(quiet.say("@Sefi what do you think of that?"))
    assert "library shuts" in model.prompts[-1] and "Otters return" in model.prompts[-1]
    assert quiet.speakers() == ["Sefi", "Sefi"]


async def test_a_provocation_takes_a_file(quiet, model):
    await quiet.command("provoke", question="Is this right?", file=("plan.md", f"# Plan\n\n{MARSH}".encode()))
    await quiet.rested()
    assert ["heron marsh" in prompt for prompt in model.prompts[:3]] == [True] * 3


async def test_two_people_with_one_nickname_are_two_and_each_keeps_one_name(quiet, fake):
    one, other = (fake.add_member(quiet.guild, name, nick="Sam") for name in ("sam1", "sam2"))
    await quiet.heard(quiet.say("@Orin I keep bees.", by=one))
    await quiet.harness.stop()
    quiet.say("@Orin what do I keep?", by=other)
    last = quiet.say("@Orin and I?", by=one)
    await quiet.connect()
    await quiet.heard(last)
    assert [each.speaker for each in await quiet.harness.stored("human")] == ["Sam", "Sam 2", "Sam"]


@pytest.mark.parametrize("sees", [True, False])
async def test_a_picture_goes_to_a_model_that_sees_and_never_to_a_child(server, model, sees):
    await server.enabled(model={"vision": sees}, room={"follow_up_turns": 0})
    picture = io.BytesIO()
    Image.new("RGB", (40, 40), "red").save(picture, "PNG")
    await server.heard(server.say("@Orin @Luma what is this?", files={"a.png": picture.getvalue()}))
    shown = [any(each.get("images") for each in chat["messages"]) for chat in model.chats]
    assert shown == [sees, False] and "cannot see or read" in model.prompts[1]
    assert any("cannot see pictures" in each.content for each in server.notices()) != sees
    await server.command("forget", by=server.ada)
    assert not await server.harness.store.database.rows("SELECT 1 FROM pictures")


async def test_a_reply_to_one_of_circles_own_reports_brings_it(quiet, model):
    await quiet.heard(quiet.say("@Orin why are ferries late?"))
    report = await quiet.command("end")
    await quiet.heard(quiet.say("@Orin is this fair?", reply_to=report))
    assert "The dialogue has ended" in model.prompts[-1]
    await quiet.command("forget", by=quiet.ada)
    assert "ferries" not in await texts_in_store(quiet)


async def test_with_links_on_a_private_address_is_still_not_opened(server, model):
    await server.enabled(reading={"links": True})
    refusal = await server.command("provoke", question=f"{model.url}/api/tags")
    assert "only public web addresses" in refusal.content and not model.chats


async def test_a_timestamp_and_a_sticker_reach_the_model_in_words(quiet, model, monkeypatch):
    await quiet.heard(quiet.say("@Orin is <t:1803063600:D> too soon for the move?"))
    assert "is 19 February 2027, 19:00 UTC too soon" in model.prompts[-1]
    plain, sticker = payloads.message, {"id": "700000000000000001", "name": "Thumbs down", "format_type": 1}
    monkeypatch.setattr(
        payloads,
        "message",
        lambda m, *a, **k: (
            plain(m, *a, **k) | ({"sticker_items": [sticker]} if m.author is quiet.ben else {})
        ),
    )
    await quiet.heard(quiet.say("", by=quiet.ben, reply_to=quiet.turns()[0]))
    assert "[sticker: Thumbs down]" in model.prompts[-1]


@pytest.mark.parametrize("was_overheard", [False, True])
async def test_a_reply_reads_a_file_that_lies_further_back(quiet, model, was_overheard):
    shared = await quiet.heard(quiet.say("The plan.", by=quiet.ben, files={"plan.md": MARSH.encode()}))
    for number in range(5):
        await quiet.heard(quiet.say(f"Line {number}.", by=quiet.ben))
    if was_overheard:
        await quiet.heard(quiet.say("@Sefi hello"))
    await quiet.heard(quiet.say("@Orin is this wise?", reply_to=shared))
    assert "heron marsh" in model.prompts[-1]
