"""People talk with the circle through the unmodified discord.py."""

import pytest

from analysis.digest.markup import units
from tests.fakes.discord import SPEAK_ONLY, Permission


async def test_a_provocation_is_answered_by_webhooks_with_names_and_faces(server, fake):
    await server.enabled(room={"provoke_turns": 9})
    shown = await server.command("provoke", server.ada, question="Should rivers have *rights*?")
    await server.rested()

    assert shown.content == r"**Ada asks the circle:** Should rivers have \*rights\*?"
    assert len(server.turns()) == 9
    for turn in server.turns():
        assert turn.author.name == turn.author_name
        assert turn.author.avatar == server.harness.cast[turn.author_name].avatar.read_bytes()


async def test_enable_makes_a_harmless_mentionable_role_for_each_persona(quiet, cast):
    for name in cast.names:
        role = quiet.guild.role_named(name)
        assert (role.mentionable, role.permissions) == (True, 0)


async def test_webhooks_and_roles_are_reused_after_a_restart(quiet, fake):
    await quiet.connect()
    await quiet.command("enable")
    await quiet.heard(quiet.say(f"{quiet.role('Orin')} hello"))
    assert quiet.speakers() == ["Orin"]
    assert len(fake.calls("create_webhook")) == len(fake.calls("create_role")) == 7


@pytest.mark.fault(20)
async def test_role_mentions_are_answered_once_each_in_order(quiet):
    await quiet.heard(
        quiet.say(f"{quiet.role('Tala')} and {quiet.role('Luma')}, {quiet.role('Tala')}: views?")
    )
    assert quiet.speakers() == ["Tala", "Luma"]
    [asked] = await quiet.harness.stored("human")
    assert (asked.speaker, asked.text) == ("Ada", "@Tala and @Luma, @Tala: views?")


async def test_a_mention_counts_though_it_touches_a_word(quiet):
    await quiet.heard(quiet.say(f"hey{quiet.role('Luma')}why?"))
    assert quiet.speakers() == ["Luma"]


async def test_a_renamed_role_still_reaches_its_persona(quiet, fake):
    role = quiet.guild.role_named("Nyra")
    fake.rename_role(role, "The Jester")
    await quiet.connect()
    await quiet.heard(quiet.say(f"{role.mention} hello"))
    assert quiet.speakers() == ["Nyra"]


@pytest.mark.parametrize("whom", ["the bot", "its role"])
@pytest.mark.fault(19)
async def test_mentioning_the_bot_gets_one_answer_from_whoever_fits(quiet, whom):
    target = quiet.bot if whom == "the bot" else quiet.guild.role_of(quiet.bot)
    await quiet.heard(quiet.say(f"{target.mention} why does my rent keep going up?"))
    assert quiet.speakers() == ["Tala"]


@pytest.mark.fault(21)
async def test_a_reply_addresses_its_target(quiet):
    await quiet.heard(quiet.say("@Ilya hello"))
    await quiet.heard(quiet.say("but why?", reply_to=quiet.turns()[0]))
    assert quiet.speakers() == ["Ilya", "Ilya"]


async def test_mentions_in_code_and_quotes_and_of_namesakes_address_nobody(quiet, fake):
    namesake = fake.add_member(quiet.guild, "luma")
    for text in (f"`{quiet.role('Orin')}`", f"> {quiet.bot.mention} said", f"{namesake.mention}, lunch?"):
        await quiet.heard(quiet.say(text))
    assert quiet.turns() == []
    assert await quiet.harness.stored() == []


async def test_nothing_is_read_where_nobody_ran_enable(quiet, fake):
    other = fake.add_channel(quiet.guild, "other")
    thread = fake.add_thread(other)
    quiet.say("@Luma hello", channel=other)
    quiet.say("@Luma hello", channel=thread)
    await quiet.heard(quiet.say("@Orin hello"))
    assert [message.text for message in await quiet.harness.stored("human")] == ["@Orin hello"]
    refusal = await quiet.command("provoke", channel=other, question="Why?")
    assert refusal.ephemeral and "/enable" in refusal.content


async def test_what_was_said_before_enable_is_never_answered(server):
    await server.connect()
    server.say("@Luma hello")
    await server.command("enable")
    await server.connect()
    await server.heard(server.say("just people here"))
    assert server.turns() == []


async def test_a_thread_is_a_room_of_its_own_on_its_parents_webhooks(quiet, fake):
    thread = fake.add_thread(quiet.channel)
    await quiet.command("enable", channel=thread)
    await quiet.heard(quiet.say("@Sefi who decides?", channel=thread))
    assert (quiet.speakers(thread), quiet.speakers()) == (["Sefi"], [])
    assert len(fake.webhooks(quiet.channel)) == 7


async def test_other_bots_and_webhooks_never_start_a_turn(quiet, fake):
    quiet.say("@Luma hello", by=fake.add_bot("Other", quiet.guild))
    quiet.say("@Luma hello", by=fake.add_webhook(quiet.channel, "Feed"))
    await quiet.heard(quiet.say("nothing for the circle"))
    assert await quiet.harness.stored() == []


@pytest.mark.fault(30)
async def test_no_text_pings_anyone(quiet, fake, model):
    loud = f"Hi @everyone and @here and {quiet.ben.mention} and {quiet.role('Orin')}."
    model.say(loud)
    await quiet.command("ask", quiet.ada, persona="Luma", text=loud)
    await quiet.rested()
    assert quiet.turns()[0].content == loud
    assert not any(message.pings for message in fake.posted)


async def test_typing_shows_while_a_reply_is_made(quiet, fake, model):
    gate = model.hold()
    asked = quiet.say("@Luma hello")
    await fake.until(lambda: fake.typing)
    assert quiet.turns() == []
    gate.set()
    await quiet.heard(asked)


@pytest.mark.fault(28)
async def test_a_long_reply_is_split_and_stays_one_turn(quiet, model):
    code = "\n".join(f"print({number}, '🙂')" for number in range(200))
    model.say(f"Like this:\n```python\n{code}\n```")
    await quiet.heard(quiet.say("@Orin show me"))
    parts = [turn.content for turn in quiet.turns()]
    assert len(parts) == 2 and all(units(part) <= 2000 and part.count("```") == 2 for part in parts)
    assert len(await quiet.harness.stored("persona")) == 1


async def test_an_answer_points_to_its_question_when_others_wrote_in_between(quiet, model):
    gate = model.hold()
    asked = quiet.say("@Luma hello")
    later = quiet.say("unrelated", by=quiet.ben)
    await quiet.fake.until(
        lambda: quiet.harness.store.messages.knows(f"discord:{quiet.channel.id}", str(later.id))
    )
    gate.set()
    await quiet.heard(later)
    assert f"/{asked.id})" in quiet.turns()[0].content


async def test_edits_and_deletions_reach_the_store_and_are_not_answered(quiet, fake):
    first, second, third = [await quiet.heard(quiet.say(f"@Luma number {n}")) for n in (1, 2, 3)]
    fake.edit(first, "@Orin changed")
    fake.delete(second)
    fake.bulk_delete([third, quiet.turns()[-1]])
    await quiet.heard(quiet.say("done"))

    async def settled():
        return [m.text for m in await quiet.harness.stored("human")] == ["@Orin changed", "done"]

    await fake.until(settled)
    assert not await quiet.harness.stored("persona") and quiet.speakers() == ["Luma", "Luma"]


async def test_without_manage_roles_enable_says_what_works_instead(server, fake):
    fake.revoke(server.bot, server.guild, Permission.MANAGE_ROLES)
    by_hand = fake.add_role(server.guild, "Orin", mentionable=True)
    await server.connect(room={"follow_up_turns": 0})
    advice = (await server.command("enable")).content.splitlines()[-1]
    assert "Manage Roles" in advice and "Luma" in advice and "Orin" not in advice
    await server.heard(server.say(f"@luma and {by_hand.mention} hello"))
    assert server.speakers() == ["Luma", "Orin"]


async def test_a_persona_with_a_token_is_an_account_and_the_two_kinds_mix(server, fake, model):
    luma = server.give_account("Luma", permissions=SPEAK_ONLY)
    await server.enabled(room={"follow_up_turns": 0})
    gate = model.hold()
    asked = server.say(f"{luma.mention} {server.role('Orin')} what is fair?")
    await fake.until(lambda: any(typing.bot is luma for typing in fake.typing))
    gate.set()
    await server.heard(asked)

    own, hooked = server.turns()
    assert (own.author, own.reference, own.pings.users) == (luma, asked, frozenset())
    assert hooked.author_name == "Orin" and hooked.webhook_id
    assert len(fake.webhooks(server.channel)) == 6 and luma.avatar
    assert len(await server.harness.stored("human")) == 1

    await server.heard(server.say("really?", reply_to=own))
    assert server.speakers() == ["Luma", "Orin", "Luma"]


async def test_an_account_that_was_not_invited_falls_back_to_a_webhook(server):
    server.give_account("Luma", guild=None)
    await server.connect(room={"follow_up_turns": 0})
    assert "Luma's own bot cannot speak here" in (await server.command("enable")).content
    await server.heard(server.say("@Luma hello"))
    assert server.turns()[0].webhook_id


async def test_in_a_channel_full_of_webhooks_personas_share_one(server, fake):
    for number in range(13):
        fake.add_webhook(server.channel, f"Feed {number}")
    await server.enabled(room={"follow_up_turns": 0})
    await server.heard(server.say("@Tala @Sefi hello"))
    assert server.speakers() == ["Tala", "Sefi"]
