"""Questions about documents, and the room's shelf."""

from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import pytest

from bot.commands import Call, run_typed
from bot.documents.citing import checked, is_borne_out, quotation
from bot.documents.outline import pieces_of
from bot.rooms.base import SharedFile
from bot.rooms.terminal import TerminalChat
from storage import Message, Post
from storage.prompts import Passage
from tests.support.harness import ADA, MOD

DATA = Path(__file__).with_name("data")
RULES = (
    "# Rules\n\n## Dogs\n\nDogs stay on a lead. They may not enter the kitchen.\n\n## Money\n\n"
    "The plot rent is £1,240 a year. Water costs £130.\n\n| Tool | Deposit |\n| Spade | 5 |\n| Mower | 40 |"
)
RENT = "Quote: The plot rent is £1,240 a year.\nAnswer: It is £1,240 a year."


def file(name, text):
    async def read():
        return text.encode()

    return SharedFile(name, None, read)


def cited(reply, question="What does it cost?", text=RULES):
    message = Message("room", None, "material", "rules.md", text, None, source="file")
    passages = [Passage(message, *block) for piece in pieces_of(text) for block in piece.blocks]
    found = checked(reply, question, passages)
    return found and (found.answer, quotation(found.quotes))


async def typed(room, line, *files, by=MOD, post=None):
    return await run_typed(Call(room.circle, room.coordinator, by, post, files=files), line)


@pytest.fixture
async def room(harness):
    await harness.start(voices={"views": True}, room={"follow_up_turns": 0})
    return await harness.room()


def test_a_quotation_is_the_documents_own_wording():
    assert cited("Quote: plot rent is £1,240 per year\nAnswer: £1,240.") == (
        "£1,240.",
        "> The plot rent is £1,240 a year.\n> — rules.md, under “Money”",
    )
    assert cited("Quote: Members get free compost in spring.\nAnswer: Compost is free.") is None


@pytest.mark.parametrize(
    ("answer", "stands"),
    [
        ("Rent and water come to £1,370.", True),
        ("Rent and water come to £1,380.", False),
        ("The rent is £12.40.", False),
        ("The rent is twelve pounds.", False),
        ('The rent is "fixed for all time".', False),
    ],
)
def test_an_answer_stands_only_if_its_figures_and_quotations_are_in_the_passage(answer, stands):
    said, quoted = cited(f"Quote: The plot rent is £1,240 a year. Water costs £130.\nAnswer: {answer}")
    assert said == (answer if stands else "") and "£1,240" in quoted


def test_a_small_number_may_be_spelt_out_on_either_side():
    assert is_borne_out("It is 12.", "Twelve members.") and is_borne_out("It is seven.", "7 years")
    assert not is_borne_out("It is 11.", "Twelve members.")


def test_among_many_amounts_a_sum_proves_nothing():
    assert is_borne_out("It is 330.", "110 220") and not is_borne_out("It is 331.", "110 220")
    assert not is_borne_out("It is 330.", "110 220 501 502 503 504 505 506 507")


def test_a_row_is_quoted_with_its_header_and_a_page_is_named():
    _, quoted = cited("Quote: | Mower | 40 |\nAnswer: 40.", text=f"Cover.\n\n\f{RULES}")
    assert quoted == "> | Tool | Deposit |\n> | Mower | 40 |\n> — rules.md, page 2"


def test_a_quotation_cannot_ping_or_link():
    _, quoted = cited("Quote: Tell everyone at once.", text="Tell @everyone at [once](https://a.example).")
    assert quoted and "@everyone" not in quoted and "](https://" not in quoted


@pytest.mark.parametrize(
    ("small", "replies"),
    [
        (False, [RENT, "Quote: Dogs stay on a lead.\n\nNot stated."]),
        (
            True,
            [
                *("Quote: The plot rent is £1,240 a year.\nAnswer: Not stated.", "It is £1,240 a year."),
                *("Quote: Dogs stay on a lead.\nAnswer: The fine is a lead.", "Missing: the fine."),
            ],
        ),
    ],
)
async def test_a_question_gets_the_passage_or_that_it_does_not_say(harness, model, small, replies):
    await harness.start(voices={"views": True}, room={"follow_up_turns": 0}, model={"small": small})
    room = await harness.room()
    model.say(*replies)
    await room.say("@Tala how much is the rent?", files=(file("rules.md", RULES),))
    await room.say("@Tala how much is the fine for a dog off its lead?")
    assert [turn.text for turn in room.turns] == [
        "It is £1,240 a year.\n> The plot rent is £1,240 a year.\n> — rules.md, under “Money”",
        "It does not say in so many words. I read all of rules.md. This comes nearest:\n"
        "> Dogs stay on a lead.\n> — rules.md, under “Dogs”",
    ]


@pytest.mark.parametrize(
    ("question", "is_quoted"),
    [
        ("how much do you charge in rent?", True),
        ("what was wrong with the rent?", True),
        ("which plot has the best rent?", True),
        ("is the rent fair?", False),
        ("where do you stand on the rent?", False),
        ("how much rent would you ask?", False),
    ],
)
async def test_a_question_of_detail_is_told_from_one_that_wants_a_view(room, model, question, is_quoted):
    model.say(RENT, "It is £1,240 a year.")
    await room.say(f"@Tala {question}", files=(file("rules.md", RULES),))
    assert ("— rules.md" in room.turns[-1].text) == is_quoted


async def test_a_small_model_answers_from_cells_that_are_named(harness, model):
    await harness.start(voices={"views": True}, room={"follow_up_turns": 0}, model={"small": True})
    room = await harness.room()
    model.say("Quote: | Mower | 40 |", "Deposit: 40.")
    await room.say("@Tala how much is the deposit for the mower?", files=(file("rules.md", RULES),))
    assert "Tool: Spade; Deposit: 5\nTool: Mower; Deposit: 40" in model.prompts[-1]
    assert room.turns[-1].text.startswith("Deposit: 40.\n> | Tool | Deposit |\n> | Mower | 40 |")


async def test_a_long_table_is_cut_between_rows_and_keeps_its_header(room, model):
    streets = file("streets.csv", (DATA / "streets.csv").read_text())
    await room.say("@Tala is Sorrel Road a good place to live?", files=(streets,))
    rows = [line for line in model.prompts[-1].splitlines() if line.startswith('> "')]
    assert rows[0].startswith('> "| street | households') and all(row.count("|") == 7 for row in rows)
    assert any("| Sorrel Road | 56 | 13 |" in row for row in rows) and len(rows) < 100
    assert "too long to be read at once" in room.notices[-1].text


async def test_a_question_across_files_sees_each_and_a_name_finds_an_early_one(room, model):
    filler = "\n\n".join(f"Clause {n} says that the site is left tidy each evening." for n in range(60))
    await room.say("@Tala hello", files=(file("lease.md", f"{filler}\n\nThe notice period is 9 weeks."),))
    bids = [file(f"bid{n}.md", f"{filler}\n\nOur price is £{n},500.\n\n{filler}") for n in (4, 5, 6)]
    await room.say("@Tala which has the cheapest price?", files=tuple(bids))
    assert all(f"£{n},500" in model.prompts[-1] for n in (4, 5, 6))
    await room.say("@Tala what is the notice period in lease.md?")
    assert "9 weeks" in model.prompts[-1]


async def test_a_summary_reads_every_part_and_keeps_no_figure_of_its_own(room, model):
    text = "\n\n".join(f"## Point {n}\n\n{'The hedge is cut back. ' * 20}Marker{n}." for n in range(10))
    model.responder = lambda chat: "Hedges are cut. It costs £900."
    await room.say("@Tala summarise this", files=(file("plan.md", text),))
    assert all(f"Marker{n}." in "".join(model.prompts) for n in range(10))
    [summary] = room.turns
    assert (
        summary.text.startswith("- Hedges are cut. (plan.md, under “Point 0”)\n- ")
        and "900" not in summary.text
    )


async def test_the_shelf_outlasts_dialogues_and_retention_and_is_the_rooms_own(room, harness, model):
    assert (await typed(room, "host shelve", file("rules.md", RULES), by=ADA)).refused
    assert "1. rules.md" in (await typed(room, "host shelve", file("rules.md", RULES))).text
    assert not await harness.store.people.messages_before(harness.clock() + timedelta(days=999), 10)
    await harness.start()
    room, other = await harness.room(), await harness.room("other")
    model.say(RENT)
    await room.say("@Tala how much is the plot rent?")
    assert room.turns[-1].text.endswith("rules.md, under “Money”")
    await room.say("@Tala how far away is Neptune?")
    assert "1,240 a year. Water" not in model.prompts[-1]
    await other.say("@Tala how much is the plot rent?")
    assert "1,240" not in model.prompts[-1]
    await harness.store.rooms.save(replace(other.coordinator.record, parent=room.id))
    assert len(await harness.store.shared.shelf(other.id)) == 1, "A thread has its channel's shelf."


async def test_a_file_of_the_same_name_replaces_the_old_one(room, harness):
    for text in (RULES, "The rent is gone."):
        await typed(room, "host shelve", file("rules.md", text))
    assert [each.text for each in await harness.store.shared.shelf(room.id)] == ["The rent is gone."]
    assert "no text" in (await typed(room, "host shelve", file("empty.md", " "))).text


@pytest.mark.parametrize("way", ["host unshelve 1", "host unshelve RULES.md", "forget", "deleting"])
async def test_erasing_reaches_a_shelved_document_and_what_quoted_it(room, harness, model, way):
    await typed(room, "host shelve", file("rules.md", RULES), post=Post("shelving"))
    model.say(RENT)
    await room.say("@Tala how much is the plot rent?")
    assert "1,240" in room.turns[-1].text
    await (room.coordinator.deleted(["shelving"]) if way == "deleting" else typed(room, way))
    assert "empty" in (await typed(room, "circle shelf", by=ADA)).text
    await harness.stop()
    kept = b"".join(each.read_bytes() for each in harness.config.data_dir.rglob("*") if each.is_file())
    assert b"1,240" not in kept and b"rules.md" not in kept


async def test_a_point_from_the_shelf_shows_its_source_and_why_gives_the_passage(harness, model):
    await harness.start(voices={"views": True}, room={"provoke_turns": 2, "answer_seconds": 0})
    room = await harness.room()
    await typed(room, "host shelve", file("rules.md", RULES))
    point = "Hygiene: Dogs must stay on a lead and may not enter the kitchen."
    model.framing["reasons"] = f"1. {point}"
    await room.command("/provoke Should dogs be allowed on the plots?", ADA)
    assert room.turns[0].text.endswith("(rules.md, under “Dogs”)")
    [post] = await harness.store.messages.posts(room.turns[0].id)
    why = await run_typed(Call(room.circle, room.coordinator, ADA, target=post.id), "why")
    assert "> Dogs stay on a lead. They may not enter the kitchen.\n> — rules.md" in why.text


async def test_a_council_draws_on_the_shelf(harness, model):
    room = await harness.room()
    await typed(room, "host shelve", file("proposal.md", (DATA / "proposal.md").read_text("utf-8")))
    await room.command("/council Should we accept the Brightwell quote for heat pumps?")
    await harness.circle.councils.finished(room.id)
    assert "£296,000" in model.prompts[0]


async def test_in_a_terminal_a_path_stands_for_the_file(harness):
    await harness.start()
    chat = await TerminalChat.open(harness.circle, None, turns=1, as_json=True, paced=False)
    await chat.say(f'/host shelve "{DATA / "rules.pdf"}"')
    [kept] = await harness.store.shared.of_source("shelf")
    assert kept.speaker == "rules.pdf" and "Dogs are allowed." in kept.text
