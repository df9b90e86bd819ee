"""Votes as Discord's polls, from the command to the result."""

import json

import pytest

from storage import Store
from storage.database import MIGRATIONS, Database
from tests.rooms.discord.conftest import Server, fake  # noqa: F401
from tests.support.harness import until

QUOTES = "Which should we choose: Brightwell, Norden or new gas boilers?"


class Voting(Server):
    async def poll(self, number):
        """Once it is posted, and Circle has saved when it closes."""

        async def is_saved():
            votes = await self.harness.store.votes.unfinished(f"discord:{self.channel.id}")
            return any(each.closes and each.posts[-1] == str(self.polls[number].id) for each in votes)

        await self.fake.until(lambda: len(self.polls) > number, 30)
        await until(is_saved)
        return self.polls[number]

    @property
    def polls(self):
        return [each for each in self.fake.messages(self.channel) if each.poll]

    async def told(self, words):
        return (await until(lambda: [each for each in self.notices() if words in each.content]))[0].content


@pytest.fixture
async def server(fake, harness):  # noqa: F811
    harness.timings.look_at_votes = 0.02
    room = {"provoke_turns": 2, "follow_up_turns": 0, "reaction_turns": 0}
    return await Voting(fake, harness).enabled(room=room, limits={"enabled": False})


async def test_only_those_who_vote_both_times_can_move_and_no_ballot_is_kept(server):
    fake, harness = server.fake, server.harness  # noqa: F811
    skippers = [fake.add_member(server.guild, f"no{number}") for number in range(3)]
    await server.command("circle vote", by=server.ada, question="Should we meet monthly?")
    before = await server.poll(0)
    assert before.poll.question == "Before the debate: Should we meet monthly?" and not server.turns()
    for member, answer in [(server.ada, "Yes"), (server.ben, "Unsure"), *((each, "No") for each in skippers)]:
        fake.vote(member, before, answer)
    harness.clock.advance(seconds=100)
    after = await server.poll(1)
    await server.connect()
    await server.command("provoke", by=server.ben, question="What about bins?")
    await server.rested()
    assert (await server.command("circle stop", by=skippers[0])).ephemeral and not after.poll.ended
    for member in (server.ada, server.ben, server.mod):
        fake.vote(member, after, "Yes")
    harness.clock.advance(seconds=100)
    assert (await server.told("has closed")).splitlines()[1:] == [
        "Before the debate: Yes 1, No 3, Unsure 1.",
        "After the debate: Yes 3, No 0, Unsure 0.",
        "Of the 2 who voted both times, these moved: 1 from Unsure to Yes.",
    ]
    [row] = await harness.store.database.rows("SELECT * FROM votes")
    assert before.poll.ended and after.poll.ended and str(server.ben.id) not in str(tuple(row))
    await until(lambda: not harness.circle.votes.is_held_in(f"discord:{server.channel.id}"))
    assert "Yes 3, No 0, Unsure 0. Of the 2" in (await server.command("recap", by=server.ben)).content


async def test_a_poll_stays_open_for_days_and_its_count_joins_the_decision(server):
    await server.command("circle poll", by=server.ada, question=QUOTES, lasts="3 days")
    poll = await server.poll(0)
    assert (poll.poll.question, poll.poll.answers) == (QUOTES, ["Brightwell", "Norden", "New gas boilers"])
    server.fake.vote(server.ada, poll, "Norden")
    server.harness.clock.advance(days=2)
    await server.connect()
    await server.command("provoke", by=server.ben, question="What about bins?")
    await server.command("circle stop")
    await server.command("end")
    server.fake.vote(server.ben, poll, "Norden")
    server.harness.clock.advance(days=1, seconds=5)
    assert (await server.told("has closed")).endswith("\nBrightwell 0, Norden 2, New gas boilers 0.")
    await until(lambda: not server.harness.circle.votes.is_held_in(f"discord:{server.channel.id}"))
    assert "Norden 2" not in (await server.command("decide", decision="We buy ten chairs.")).content
    recorded = (await server.command("decide", decision="We go with Norden.")).content
    assert QUOTES in recorded and "**Vote:** Brightwell 0, Norden 2" in recorded


@pytest.mark.parametrize("command", ["circle vote", "circle poll"])
@pytest.mark.parametrize("cause", ["stop", "question deleted", "poll deleted"])
async def test_a_vote_is_called_off_and_gives_no_result(server, command, cause):
    asked = await server.command(command, by=server.ada, question="Should we meet monthly?")
    poll = await server.poll(0)
    server.fake.vote(server.ben, poll, "Yes")
    await server.command("circle stop", by=server.ben)
    await until(lambda: server.harness.store.messages.by_post(f"discord:{server.channel.id}", str(asked.id)))
    if cause == "stop":
        await server.command("circle stop", by=server.ada)
    else:
        server.fake.delete(asked if cause == "question deleted" else poll)
    await server.told("The vote is called off.")
    await until(lambda: not server.harness.circle.votes.is_held_in(f"discord:{server.channel.id}"))
    assert server.polls == ([] if cause == "poll deleted" else [poll]) and (poll.deleted or poll.poll.ended)
    assert "Yes 1" not in (await server.command("recap")).content


async def test_an_earlier_releases_votes_keep_their_totals_and_their_open_poll(tmp_path):
    async with Database.open(tmp_path / "circle.db", MIGRATIONS[:8]) as database:
        await database.insert("rooms", id="r", name="r", enabled=1, paused=0, muted="[]", settings="{}")
        for number, (totals, post) in enumerate([([[2, 3, 0], [4, 0, 0]], None), ([[1, 0, 0]], "second")], 1):
            time = f"2026-03-0{number}T12:00:00.000000+00:00"
            await database.insert("dialogues", room="r", seed=1, started_at=time, ended_at=time)
            said = {"kind": "human", "speaker": "Ada", "text": "Shall we?", "time": time, "turn": 1}
            await database.insert("messages", room="r", dialogue=number, **said)
            vote = {"totals": json.dumps(totals), "post": post, "closes": post and time, "finished": not post}
            await database.insert("votes", dialogue=number, **vote)
        await database.write("INSERT INTO sent VALUES ('r', 'r', 'first', NULL, 'poll r 2 0', '2026')")
    async with Store.open(tmp_path) as store:
        done, [open_] = await store.votes.counted_on(1), await store.votes.unfinished("r")
    assert (done.totals, done.moves) == ([[2, 3, 0], [4, 0, 0]], None)
    assert (open_.question, open_.posts, open_.totals) == (2, ["first", "second"], [[1, 0, 0]])
