"""A rare word is planted through every way in, and erased by every cause. It must then be in no byte."""

import io
import random

import pytest
from PIL import Image

from bot.jobs.upkeep import Upkeep
from bot.jobs.weekly import ask_due_questions
from tests.privacy.conftest import holders
from tests.rooms.discord.conftest import Server, fake  # noqa: F401
from tests.support.harness import until

# The tables that the planted word must reach, and those that can hold nobody's words. A new table has to be
# put in one of the two, and in the first it must be reached by a way in below.
WITH_WORDS = {"messages", "generations", "notes", "councils", "council_replies", "personas", "wordings"}
WITHOUT_WORDS = {
    *(
        "rooms",
        "dialogues",
        "embeddings",
        "pictures",
        "journals_due",
        "requests",
        "outbox",
        "posts",
        "digests",
    ),
    *(
        "opt_outs",
        "platform_state",
        "analyses",
        "imported",
        "sweeps_due",
        "token_use",
        "sent",
        "sent_sources",
    ),
    *(
        "notice_addresses",
        "forgotten",
        "council_context",
        "votes",
        "decisions",
        "readings",
        "ledgers",
        "verdicts",
        "followed",
        "links",
        "sqlite_sequence",
    ),
}
SETTINGS = {
    "room": {"follow_up_turns": 0, "reaction_turns": 0, "provoke_turns": 5, "answer_seconds": 0},
    "voices": {"views": True, "journals": True},
    "model": {"vision": True},
    "logs": {"full": True, "chat": True, "csv": True},
    "limits": {"enabled": False},
    "council": {"children": 2, "depth": 2, "max_rounds": 1},
}


class Planter:
    """Mo, a moderator, brings the word in. Each way returns the posts that show it."""

    def __init__(self, server, model, word):
        self.server, self.fake, self.mo = server, server.fake, server.mod
        self.model, self.word = model, word

    async def say(self, text, **options):
        return await self.server.heard(self.server.say(text, **{"by": self.mo} | options))

    async def command(self, name, **options):
        shown = await self.server.command(name, **options)
        await self.server.rested()
        return shown

    async def mention(self):
        return [await self.say(f"@Orin what of my {self.word}?")]

    async def earlier_line(self):
        said = self.server.say(f"I keep a {self.word}.", by=self.mo)
        await self.say("@Orin what do you make of that?", by=self.server.ada)
        return [said]

    async def file(self):
        Image.new("RGB", (9, 9)).save(picture := io.BytesIO(), "PNG")
        files = {"a.txt": f"The {self.word} is blue.".encode(), f"{self.word}.png": picture.getvalue()}
        return [await self.say("@Orin is this right?", files=files)]

    async def preview(self):
        said = await self.say("@Orin see https://example.org/a")
        self.fake.unfurl(said, {"title": f"The {self.word} returns"})
        await self.say("@Orin and that page?", by=self.server.ada)
        return [said]

    async def forward(self):
        said = await self.say(f"@Orin I hid the {self.word}.")
        await self.say("", by=self.server.ada, forward=said)
        return [said]

    async def debate_and_its_report(self):
        asked = await self.command("provoke", question=f"Should we sell the {self.word}?")
        await self.say("@Orin is this fair?", by=self.server.ada, reply_to=await self.command("end"))
        return [asked]

    async def injection(self):
        await self.say("@Orin hello", by=self.server.ada)
        note = await self.command("inject", text=f"Think of a {self.word}.")
        await self.say("@Tala hello", by=self.server.ada)
        return [note]

    async def council(self):
        asked = await self.command("council", task=f"Who gets the {self.word}?")
        await self.server.harness.circle.councils.finished(f"discord:{self.server.channel.id}")
        return [asked]

    async def thread_title(self):
        said = self.server.say(f"About the {self.word}", by=self.mo)
        thread = self.fake.add_thread(self.server.channel, f"The {self.word}", on=said)
        await self.say("@Orin what is this about?", by=self.server.ada, channel=thread)
        return [said]

    async def weekly_question(self):
        await self.command("host queue", question=f"Should we paint the {self.word}?")
        harness = self.server.harness
        await self.command("host schedule", when=f"{harness.clock():%A %H:%M}")
        harness.clock.advance(days=7)
        await ask_due_questions(harness.circle)
        await self.server.rested()
        harness.clock.advance(days=-7)
        return [each for each in self.server.notices() if "This week" in each.content]

    async def decision(self):
        said = await self.say(f"@Orin we sell the {self.word}")
        chosen = self.fake.use_menu(self.mo, said, "Record as a decision")
        await until(lambda: [each for each in chosen.messages if not each.loading])
        return [said]

    async def typed_decision(self):
        await self.command("decide", decision=f"We keep the {self.word}.")

    async def poll(self):
        return [await self.command("circle poll", question=f"Which do we sell? The {self.word} | the van")]

    async def followed_question(self):
        await self.say("@Orin hello", by=self.server.ada)
        asked = await self.command("follow", question=f"Should we feed the {self.word}? for 3 days")
        said = await self.say(f"I'm against. The {self.word} eats far too much already.")
        await self.command("follow", question="off")
        return [asked, said]

    async def brief(self):
        await self.command("host brief", text=f"We study the {self.word}.")
        await self.say("@Orin hello", by=self.server.ada)

    async def shelf(self):
        await self.command("host shelve", file=(f"{self.word}.md", f"The {self.word} is red.".encode()))

    async def persona(self):
        sheet = (
            f"---\nname: Wren\nlens: the {self.word}\ntopics: [ships]\n---\nYou are Wren, of the {self.word}."
        )
        await self.command("persona add", file=("wren.md", sheet.encode()))
        self.model.say("Good day to you.")
        await self.say("@Wren hello", by=self.server.ada)


POSTED = [
    *("mention", "earlier_line", "file", "preview", "forward", "debate_and_its_report", "injection"),
    *("council", "thread_title", "followed_question", "weekly_question", "decision", "poll"),
]


async def tables_with(store, word):
    names = {
        row[0] for row in await store.database.rows("SELECT name FROM sqlite_schema WHERE type = 'table'")
    }
    assert names == WITH_WORDS | WITHOUT_WORDS
    rows = {name: await store.database.rows(f"SELECT * FROM {name}") for name in names}
    return {name for name in names if any(word in str(tuple(row)) for row in rows[name])}


async def rows_of(store, condition, *values):
    sql = (
        "SELECT * FROM messages LEFT JOIN generations ON message = messages.id "
        f"LEFT JOIN notes ON through = messages.id AND notes.room LIKE 'test:%' WHERE {condition}"
    )
    return list(map(tuple, await store.database.rows(sql, *values)))


@pytest.mark.parametrize(("seed", "cause"), list(enumerate(["forget", "delete", "retention", "removal"])))
async def test_a_planted_word_is_in_no_byte_and_others_lose_nothing(fake, harness, model, seed, cause):  # noqa: F811
    rng = random.Random(seed)
    word = "zq" + "".join(rng.choices("bcdfgklmnprtv", k=7))

    def parrot(chat):
        is_shown = word in (shown := chat["messages"][-1]["content"]) and "You are Wren" not in shown
        return model._made_up().replace("The ", f"The {word} ") if is_shown else None

    model.responder = parrot
    model.framing["answers"] = lambda chat: (
        f"Yes: We sell the {word}.\nNo: We keep the {word}." if word in str(chat) else ""
    )
    model.framing["label"] = "chat"
    server, elsewhere = await Server(fake, harness).enabled(**SETTINGS), await harness.room("elsewhere")
    planter, posts = Planter(server, model, word), []
    ways = POSTED + ["brief", "shelf", "persona"] * (cause in ("forget", "removal"))
    ways += ["typed_decision"] * (cause != "delete")
    for way in rng.sample(ways, len(ways)):
        posts += await getattr(planter, way)() or ()
        if room := harness.circle.joined(f"discord:{server.channel.id}"):
            await room.end()
            await room.rested()
    store, data = harness.store, harness.config.data_dir
    assert await tables_with(store, word) == WITH_WORDS - (
        set() if "persona" in ways else {"personas", "wordings"}
    )
    harness.clock.advance(days=20 * (cause == "retention"))
    await elsewhere.say("@Orin should we sell the ferry?")
    await elsewhere.coordinator.end()
    await elsewhere.rested()
    others = "messages.room = ? OR (author = ? AND kind = 'human' AND ?)"
    spared = elsewhere.id, f"discord:{server.ada.id}", cause in ("forget", "delete")
    before = await rows_of(store, others, *spared)

    match cause:
        case "forget":
            await server.command("forget")
        case "delete":
            for post in posts:
                fake.delete(post)
            await until(lambda: not holders(data, word), 60)
        case "retention":
            await harness.edit(privacy={"retention_days": 7})
            await Upkeep(harness.circle).do_due()
        case "removal":
            fake.kick(server.bot, server.guild)
            await until(lambda: not server.platform._client.guilds)
            for days in (0, 8):
                harness.clock.advance(days=days)
                await Upkeep(harness.circle).do_due()

    assert await tables_with(store, word) == set() and holders(data, word) == set()
    assert before and await rows_of(store, others, *spared) == before
