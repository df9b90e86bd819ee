"""A followed question: the circle listens in silence, and its digest says where the question stands."""

import re
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest

from bot.errors import Refusal
from bot.jobs.nightly import Nightly
from bot.jobs.upkeep import Upkeep
from bot.rooms.base import Incoming, Person
from bot.rooms.catching_up import Bookmark
from bot.text.times import deadline
from storage import Post
from tests.debate.test_debate import texts
from tests.debate.test_members import DAY, reads
from tests.fakes.model_server import Reply
from tests.privacy.conftest import holders
from tests.support.harness import ADA, BEN, MOD, USERS_VOICES

QUOTE = "Should we accept the Brightwell quote for heat pumps?"
NOISE = "Noise: Units on the roof would keep people awake in their bedrooms."
COOLING = "Cooling: They could cool the flats during a summer heatwave."
FITTERS = "Few fitters: Trained engineers are scarce, so repairs would be slow."
VERDICTS = {
    **dict.fromkeys(("£60k grant", "nine days", "Gas locks", "changes my mind", "I'm a yes"), "Support"),
    **dict.fromkeys(("reserve down", "42 dB", "£88k", "£12 a month", "Still a no"), "Oppose"),
    **dict.fromkeys(("Has the network", "hardship fund", "Decided", "will chase"), "Neutral"),
    "What if we add": "Compromise",
}
_posts = count()


def script(model):
    model.framing["answers"] = "Yes: We should accept the quote.\nNo: We should refuse the quote."
    model.framing["reasons"] = lambda chat: (
        f"1. {NOISE}\n2. {FITTERS}" if "other view" in chat["messages"][-1]["content"] else f"1. {COOLING}"
    )
    reads(model, VERDICTS)


@pytest.fixture
async def room(harness, model):
    script(model)
    harness.clock.set("2027-01-04T08:00:00+00:00")
    room = {"answer_seconds": 0}
    await harness.start(voices=USERS_VOICES, model={"small": False}, limits={"enabled": False}, room=room)
    room = await harness.room()
    await room.command(f"/follow {QUOTE} until 21 January")
    return room


async def talk(harness, room, lines):
    for line in lines:
        harness.clock.advance(minutes=31 if "Kwame" in line["speaker"] else 2)
        post = Post(f"p{next(_posts)}", f"https://chat.example/{DAY.index(line)}")
        await room.say(line["text"], Person(f"test:{line['speaker']}", line["speaker"]), post=post)


def sections(text):
    """By heading, the numbers of the lines that each links to."""
    parts = re.findall(r"(?m)^\*\*([^*\n]+?):?\*\*((?:.|\n- )*)", text)
    return {heading: sorted(map(int, re.findall(r"example/(\d+)", body))) for heading, body in parts}


async def test_it_listens_in_silence_and_the_recap_says_where_the_question_stands(harness, model, room):
    assert "listening here until 2027-01-21 23:59 UTC" in room.notices[0].text
    for shown in ("/status", "/help"):
        assert QUOTE in (await room.command(shown, BEN)).text
    await talk(harness, room, DAY[1:])
    assert not (room.turns or model.chats or model.warm_ups) and len(room.notices) == 1
    recap = (await room.command("/recap", BEN)).text
    found = sections(recap)
    assert found["In favour"] == [1, 6, 8] and {2, 5, 7, 9} <= {*found["Against"]} <= {2, 5, 7, 9, 23}
    assert (found["Compromises"], found["Changed their mind"], found["Left open"]) == ([20], [21, 22], [14])
    assert 27 in found["Decided"] and not re.search("recycling|daal|bike|Tom|Priya|Margaret", recap)
    own = recap.partition("the circle's own points")[2]
    assert COOLING in own and FITTERS in own and NOISE not in own


async def test_each_digest_gives_all_so_far_and_costs_only_the_new_lines(harness, model, room):
    await talk(harness, room, DAY[1:6])
    harness.clock.advance(days=1)
    await Nightly(harness.circle).post_due()
    await talk(harness, room, DAY[18:20])
    harness.clock.advance(days=1)
    await Nightly(harness.circle).post_due()
    _, first = room.notices
    assert sections(first.text)["Against"] == [2, 5] and "Followed from 2027-01-04 08:00" in first.text
    assert [each.name[-3:] for each in first.attachments] == [".md"]
    await harness.start()
    room, asked = await harness.room(), len(model.framings)
    assert sections((await room.command("/recap 1h", BEN)).text)["Against"] == [2, 5]
    await talk(harness, room, DAY[6:8])
    harness.clock.advance(days=1)
    await Nightly(harness.circle).post_due()
    [second] = room.notices
    assert sections(second.text)["Against"] == [2, 5, 7] and second.text.count(", new)") == 2
    assert len(model.framings) == asked + 4  # Each is sorted, and compared with the points.


async def test_a_question_can_be_followed_after_a_debate_has_ended(harness, model, room, caplog):
    for command in ("/follow off", "/provoke Should we sell the van?", "/end", f"/follow {QUOTE}"):
        await room.command(command)
    await talk(harness, room, DAY[1:6])
    assert COOLING in (await room.command("/recap")).text and "budget" not in caplog.text


async def test_people_are_counted_once_and_not_named(harness, model, room):
    reads(model, {"reserve": "Oppose"})
    model.framing["compared"] = "M1: none\nM2: M1"
    await room.say("It would empty our reserve, as Ben and @Zed know.", ADA)
    await room.say("+1", BEN)
    await room.say("It would empty our reserve, as I said.", ADA)
    recap = (await room.command("/recap", BEN)).text
    assert recap.count("\n- ") == 1 and "2 members" in recap and not re.search("Ben|Zed", recap)


async def test_quotations_stand_in_while_the_model_is_down(harness, model, room):
    model.framing["member"] = Reply(status=400)
    await talk(harness, room, DAY[1:8])
    recap = (await room.command("/recap", BEN)).text
    assert sections(recap)["Against"] == [2, 5, 7] and "no model has sorted yet: 7" in recap
    assert "bike" not in recap
    reads(model, VERDICTS)
    harness.clock.advance(minutes=6)
    room.coordinator.wake()
    await room.rested()
    assert "sorted yet" not in (await room.command("/recap", BEN)).text


async def test_a_mention_gets_its_answer_and_no_more(harness, room):
    await talk(harness, room, DAY[1:3])
    assert (await room.command("/continue", BEN)).refused
    await room.say("@Tala is a heat pump worth it?", BEN)
    assert room.speakers == ["Tala"]


async def test_a_debate_takes_up_only_what_members_left(harness, model, room):
    model.framing["lens"] = NOISE
    await talk(harness, room, [DAY[1], DAY[5], DAY[7], DAY[8]])
    await room.command("/provoke Should we accept the Brightwell quote?", BEN)
    ledger = room.dialogue.ledger
    assert {each.text for each in ledger.reasons() if not (each.member or each.lens)} == {COOLING, FITTERS}
    members = [each for each in ledger.reasons() if each.member]
    assert DAY[7]["text"] not in texts(room) and {DAY[1]["text"], DAY[5]["text"]} <= {*texts(room)}
    assert any(ledger.state_of(each) == "answered" for each in members)
    await room.command("/provoke Should we accept the Norden quote?")
    assert not any(each.member for each in room.dialogue.ledger.points)


async def test_erasing_and_opting_out_reach_it(harness, model, room):
    reads(model, {"wumpus": "Oppose", "zorbat": "Support"})
    await room.say("The pumps would frighten my wumpus all night long.", ADA)
    await room.say("The pumps would keep my zorbat warm in the winter.", BEN)
    await room.command(f"/provoke {QUOTE}")
    await room.command("/forget", ADA)
    await room.command("/optout", BEN)
    assert "zorbat" not in (await room.command("/recap")).text.partition("Asked")[0]
    assert holders(harness.config.data_dir, "wumpus") == set()
    await room.command("/forget", MOD)
    assert "stopped following" in room.notices[-1].text and not room.coordinator.followed


@pytest.mark.parametrize("how", ["date", "off"])
async def test_it_ends_and_the_room_hears_no_more(harness, room, how):
    assert (await room.command(f"/follow {QUOTE}")).refused and (
        await room.command("/follow off", BEN)
    ).refused
    assert "2027-01-25 23:59" in (await room.command("/follow until 25 Jan")).text
    await harness.edit(privacy={"retention_days": 7})
    harness.clock.advance(days=20)
    await Upkeep(harness.circle).do_due()
    await room.say("The pumps would be noisy.", ADA)
    assert len(await harness.stored("human")) == 2
    if how == "off":
        assert "no longer followed" in (await room.command("/follow off")).text
    else:
        harness.clock.advance(days=2)
        room.coordinator.wake()
        await room.rested()
        assert "stopped following" in room.notices[-1].text
    await room.say("Nobody hears this.", ADA)
    assert len(await harness.stored("human")) == 2 and QUOTE not in (await room.command("/status")).text


@pytest.mark.parametrize(
    ("rest", "kept", "end"),
    [("2 weeks", "", 18), ("Friday", "", 9), ("The plan has 6.", " The plan has 6.", 11)],
)
async def test_a_time_may_follow_the_question_mark_alone(room, rest, kept, end):
    await room.command("/follow off")
    await room.command(f"/follow Should we keep hens? {rest}")
    followed = room.coordinator.followed
    assert (followed.question.text, followed.until.day) == (f"Should we keep hens?{kept}", end)


async def test_the_record_answers_after_a_silence_too(harness, room):
    await room.command("/decide We buy the van.")
    harness.clock.advance(days=1)
    await room.say("What did we decide about the van?", BEN)
    assert "We buy the van." in room.notices[-1].text and not room.turns


async def test_lines_that_were_missed_in_an_outage_count(harness, room):
    harness.clock.advance(hours=5)
    missed = Incoming(ADA, DAY[2]["text"], Post("late"), harness.clock() - timedelta(hours=4))
    await Bookmark(room.coordinator).hear(missed, late=True)
    await room.rested()
    assert "takes the reserve down" in (await room.command("/recap", BEN)).text and not room.turns


async def test_a_dialogue_that_members_led_has_a_standing_and_says_what_it_missed(harness, room):
    await room.command("/follow off")
    harness.clock.advance(days=1)
    await room.say(f"@Sefi {QUOTE}")
    await talk(harness, room, DAY[1:12])
    digest = (await room.command("/digest")).text
    assert sections(digest)["Against"] == [2, 5] and "dialogue was open (08:00–08:10)" in digest


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("Friday", "2027-01-09 00:00"),
        ("monday", "2027-01-05 00:00"),
        ("the 21st of January", "2027-01-22 00:00"),
        ("21 de enero", "2027-01-22 00:00"),
        ("2027-02-01", "2027-02-02 00:00"),
        ("Friday 6pm", "2027-01-08 18:00"),
        ("tomorrow", "2027-01-06 00:00"),
        ("2 weeks", "2027-01-18 09:30"),
        *((unclear, None) for unclear in ("03/04", "March", "7", "the cows come home")),
    ],
)
def test_a_deadline_is_understood_or_refused(typed, meant):
    now = datetime(2027, 1, 4, 9, 30, tzinfo=UTC)
    if meant:
        assert f"{deadline(typed, now):%Y-%m-%d %H:%M}" == meant
    else:
        with pytest.raises(Refusal):
            deadline(typed, now)


async def test_with_a_small_model_small_talk_stays_out_and_no_side_is_guessed(harness, model):
    model.framing["answers"] = "Yes: We should ban hosepipes.\nNo: We should keep hosepipes."
    said = [
        (ADA, "I'm in favour. The water bill has doubled in three years and our rents cannot cover it"),
        (ADA, "when two people water at the top, the taps at the bottom just dribble"),
        (BEN, "half the plots have no shed, so there's no roof to collect rain from"),
        (BEN, "carrying cans to my plot would take me two hours every evening"),
        (BEN, "I'll bring the spare tomato seedlings on Saturday"),
        (ADA, "anyone lost a pair of secateurs? red handles, by the compost bays"),
    ]
    await harness.start(voices=USERS_VOICES, model={"small": True}, limits={"enabled": False})
    room = await harness.room()
    await room.command("/follow Should the allotment society ban hosepipes? for 1 week")
    for number, (person, text) in enumerate(said):
        await room.say(text, person, post=Post(f"p{next(_posts)}", f"https://chat.example/{number}"))
    shown = sections((await room.command("/recap")).text)
    assert {name: rows for name, rows in shown.items() if rows} == {
        "In favour": [0, 1],
        "Other points": [2, 3],
    }

    await room.say("standing water in forty barrels means mosquitoes all summer", BEN)
    recap = (await room.command("/recap")).text
    assert "**Views**" in recap and "In favour" not in recap


async def test_a_point_that_a_member_made_in_other_words_is_not_called_unraised(harness, model, room):
    def compared(chat):
        points, _, lines = chat["messages"][-1]["content"].partition("New messages:")
        point, line = re.search(r"(P\d+)\. Few fitters", points), re.search(r"(M\d+)\. .*wumpus", lines)
        return f"{line[1]}: {point[1]}" if line else re.search(r"M\d+", lines)[0] + ": none"

    model.framing["compared"] = compared
    await talk(harness, room, DAY[1:6])
    reads(model, {"wumpus": "Oppose"})
    await room.say("My wumpus waited a month when theirs broke down in January.", ADA)
    recap = (await room.command("/recap")).text
    assert COOLING in recap and FITTERS not in recap
    await room.command("/forget", ADA)
    assert FITTERS in (await room.command("/recap")).text


async def test_the_model_finds_that_two_lines_give_one_reason_even_after_the_first_is_erased(model, room):
    reads(model, {"wumpus": "Oppose"})
    model.framing["compared"] = "M1: none\nM2: M1"
    await room.say("My wumpus has nothing left at the end of the month as it is.", ADA)
    await room.say("Twelve pounds more would empty the wumpus jar in our flat.", BEN)
    assert "2 members" in (await room.command("/recap")).text
    await room.command("/forget", ADA)
    await room.say("A wumpus on a pension cannot find any extra.", MOD)
    recap = (await room.command("/recap")).text
    assert "2 members" in recap and "nothing left" not in recap
