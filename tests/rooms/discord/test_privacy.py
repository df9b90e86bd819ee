"""What must stay out of the store on Discord, what must stay in it, and who gets in."""

import re

from bot.errors import RoomUnreachable
from bot.jobs.weekly import ask_due_questions
from bot.rooms.discord.room import DiscordRoom
from tests.privacy.conftest import holders
from tests.support.harness import until

WREN = ("wren.md", b"---\nname: Wren\nlens: counting zorbats\ntopics: [ships]\n---\nYou are Wren, a keeper.")


def is_kept(server, word):
    return bool(holders(server.harness.config.data_dir, word))


def in_plain_sight(text):
    return re.sub(r"\|\|.+?\|\|", "", text)


async def test_forgotten_words_do_not_come_back_through_a_reply_to_a_report(quiet, model):
    await quiet.command("provoke", by=quiet.ada, question="Should we sell the zorbat?")
    await quiet.rested()
    report = await quiet.command("end")
    await quiet.command("forget", by=quiet.ada)
    await quiet.heard(quiet.say("@Orin is this fair?", by=quiet.ben, reply_to=report))
    assert "zorbat" in report.content and "zorbat" not in model.prompts[-1] and not is_kept(quiet, "zorbat")


async def test_a_forum_posts_title_goes_with_its_author_and_is_never_the_rooms_name(quiet, fake, model):
    post = fake.add_post(fake.add_forum(quiet.guild), quiet.ada, "My zorbat", "Some words.")
    await quiet.command("enable", channel=post)
    await quiet.heard(quiet.say("@Orin any advice?", channel=post))
    assert "zorbat" in model.prompts[-1]
    await quiet.command("forget", by=quiet.ada)
    assert not is_kept(quiet, "zorbat")


async def test_an_edit_takes_the_preview_of_a_link_and_a_file_that_it_removes(quiet, fake):
    files = {"a.txt": b"The zorbat is blue.", "b.txt": b"The wumpus is red."}
    said = await quiet.heard(quiet.say("@Orin what do you think of https://example.org/a", files=files))
    fake.unfurl(said, {"title": "Quillon returns"})
    await until(lambda: is_kept(quiet, "quillon"))
    fake.revise(said, content="@Orin what do you think of these", files=said.files[1:], embeds=[])
    await until(lambda: not (is_kept(quiet, "zorbat") or is_kept(quiet, "quillon")))
    assert any("wumpus" in each.text for each in await quiet.harness.stored())


async def test_what_someone_wrote_who_opted_out_comes_by_no_forward_and_no_earlier_file(quiet, model):
    await quiet.heard(quiet.say("@Orin is this right?", files={"a.txt": b"The zorbat is blue."}))
    await quiet.command("optout", by=quiet.ada)
    said = await quiet.heard(quiet.say("I hid the wumpus."))
    await quiet.heard(quiet.say("", by=quiet.ben, forward=said))
    await quiet.heard(quiet.say("@Orin what of this file?", by=quiet.ben))
    assert "zorbat" not in model.prompts[-1] and not is_kept(quiet, "wumpus")


async def test_an_opening_post_that_was_deleted_while_circle_was_down_is_erased(server, fake):
    await server.connect()
    said = server.say("I hid the zorbat.")
    thread = fake.add_thread(server.channel, "Hiding", on=said)
    await server.command("enable", channel=thread)
    await server.heard(server.say("@Orin what now?", by=server.ben, channel=thread))
    assert is_kept(server, "zorbat")
    await server.harness.stop()
    fake.delete(said)
    await server.connect()
    await until(lambda: not is_kept(server, "zorbat"))


async def test_an_opening_post_that_was_edited_while_circle_was_down_keeps_its_answers(server, fake):
    await server.connect()
    said = server.say("I hid the zorbat under the stairs by the door.")
    thread = fake.add_thread(server.channel, "Hiding", on=said)
    await server.command("enable", channel=thread)
    await server.heard(server.say("@Orin what now?", by=server.ben, channel=thread))
    before = await server.harness.stored()
    await server.harness.stop()
    fake.revise(said, content="I hid the wumpus under the stairs by the door.")
    await server.connect()
    await until(lambda: not is_kept(server, "zorbat"))
    after = await server.harness.stored()
    assert [each.text for each in after] == [each.text.replace("zorbat", "wumpus") for each in before]
    assert any(each.kind == "persona" for each in after) and is_kept(server, "wumpus")


async def test_a_host_who_is_forgotten_leaves_no_name_or_id_and_stays_a_host(quiet):
    await quiet.command("host roles", role="hosts", who=quiet.ada.mention)
    await quiet.command("forget", by=quiet.ada)
    assert not is_kept(quiet, str(quiet.ada.id)) and not is_kept(quiet, '"Ada"')
    assert "Paused" in (await quiet.command("host pause", by=quiet.ada)).content


async def test_a_removed_persona_leaves_no_wording_and_one_from_a_private_thread_stays_there(quiet, fake):
    thread = fake.add_thread(quiet.channel, private=True)
    for member in (quiet.mod, quiet.bot):
        fake.add_to_thread(thread, member)
    await quiet.command("enable", channel=thread)
    await quiet.command("persona add", channel=thread, file=WREN)
    await quiet.heard(quiet.say("@Wren hello", by=quiet.mod, channel=thread))
    assert fake.messages(thread)[-1].author_name == "Wren"
    assert all(role.name != "Wren" for role in quiet.guild.roles.values())
    assert "Wren" not in (await quiet.command("host cast")).content
    await quiet.command("persona remove", channel=thread, name="Wren")
    assert not is_kept(quiet, "zorbats")


async def test_the_weekly_question_of_someone_who_opted_out_is_not_used_up(quiet):
    harness = quiet.harness
    await quiet.command("host queue", question="Should we paint the hall?")
    await quiet.command("host schedule", when=f"{harness.clock():%A %H:%M}")
    await quiet.command("optout")
    harness.clock.advance(days=7)
    await ask_due_questions(harness.circle)
    assert not quiet.notices() and "paint the hall" in (await quiet.command("host queue")).content


async def test_a_stranger_cannot_enable_it_in_their_server_unless_that_is_listed(server, fake):
    server.bot.public = True
    quiet = await server.enabled()
    guild = fake.add_guild("Theirs")
    channel, stranger = fake.add_channel(guild), fake.add_member(guild, "sly", moderator=True)
    fake.invite(quiet.bot, guild)
    await fake.until(lambda: quiet.platform.room(f"discord:{channel.id}"))
    for _ in range(2):
        assert str(guild.id) in (await quiet.command("enable", by=stranger, channel=channel)).content
        await quiet.command("help", by=stranger, channel=channel)
    await quiet.harness.store.rooms.forget(f"discord server {quiet.guild.id}")  # As after an upgrade.
    assert "**on**" in (await quiet.command("status")).content
    await quiet.harness.edit(discord={"servers": [guild.id]})
    assert "The circle is here" in (await quiet.command("enable", by=stranger, channel=channel)).content


async def test_help_shows_the_privacy_policy(server):
    await server.enabled(privacy={"policy_url": "https://example.org/privacy"})
    assert "<https://example.org/privacy>" in (await server.command("help")).content


async def test_a_spoiler_stays_hidden_in_the_repost_the_title_the_turns_and_the_recap(server, fake, model):
    await server.enabled(room={"threads": True, "provoke_turns": 1})
    model.say("It was unfair. The butler had no right to do it.")
    await server.command("provoke", question="Was it fair that ||the butler is her father||?")
    [thread] = [channel for channel in fake.channels.values() if channel.parent]
    await until(lambda: server.turns(thread))
    shown = [each.content for each in fake.messages(thread)]
    shown.append((await server.command("recap", channel=thread, since="1h")).content)
    assert "butler" in shown[0] and "butler" in shown[1] and "It was unfair." in in_plain_sight(shown[1])
    assert "butler" not in in_plain_sight(" ".join([thread.name, *shown]))


async def test_a_quiet_thread_is_let_go_and_comes_back_with_its_next_message(quiet, fake):
    def held():
        return sum(
            bool(quiet.harness.circle.joined(f"discord:{each.id}")) for each in (quiet.channel, *threads)
        )

    threads = [fake.add_thread(quiet.channel) for _ in range(3)]
    for thread in threads:
        await quiet.heard(quiet.say("@Orin hello", channel=thread))
        await quiet.command("end", channel=thread)
        await quiet.rested(thread)
    assert held() == 4
    quiet.harness.clock.advance(hours=2)
    await quiet.platform._listener.release_quiet_threads()
    assert held() == 1
    quiet.harness.clock.advance(hours=-2)
    await quiet.heard(quiet.say("@Orin again", channel=threads[0]))
    assert quiet.speakers(threads[0]) == ["Orin", "Orin"]


async def test_a_weekly_question_that_a_stop_kept_from_the_room_is_posted_before_its_debate(
    quiet, fake, monkeypatch
):
    async def down(*_, **__):
        raise RoomUnreachable("Discord is down.")

    harness = quiet.harness
    await quiet.command("host queue", question="Should we paint the hall?")
    await quiet.command("host schedule", when=f"{harness.clock():%A %H:%M}")
    harness.clock.advance(days=7)
    with monkeypatch.context() as outage:
        outage.setattr(DiscordRoom, "notify", down)
        await ask_due_questions(harness.circle)
        await harness.stop()
    await quiet.connect()
    await until(quiet.turns)
    [announcement] = quiet.notices()
    assert "paint the hall" in announcement.content and announcement.id < quiet.turns()[0].id
