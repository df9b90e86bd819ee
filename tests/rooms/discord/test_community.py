"""Threads, forums, roles, buttons and the menu."""

from bot.rooms.discord.reader import enabled_key
from tests.fakes.discord import Permission
from tests.support.harness import USERS_VOICES, until

JUDGE = (
    "Name: Petra\nLens: precedent and fair hearing\nVoice: You are Petra, a retired judge.\nTopics: law, "
    "courts"
)


async def test_a_thread_takes_its_parents_state_and_its_opening_is_context(quiet, fake, model):
    await quiet.command("mute", persona="Luma")
    await quiet.command("host brief", text="No spoilers past chapter six.")
    thread = fake.add_thread(quiet.channel, "Anarres and its walls")
    await quiet.heard(quiet.say("@Orin thoughts?", channel=thread))
    assert "Anarres and its walls" in model.prompts[-1] and "No spoilers" in model.prompts[-1]
    await quiet.heard(quiet.say("@Luma you?", channel=thread))
    await quiet.command("unmute", persona="Luma")
    await quiet.heard(quiet.say("@Luma now?", channel=thread))
    assert quiet.speakers(thread) == ["Orin", "Luma"]
    await quiet.command("disable")
    assert not quiet.harness.circle.joined(f"discord:{thread.id}").record.enabled


async def test_a_thread_that_began_during_an_outage_is_caught_up(quiet, fake):
    await quiet.harness.stop()
    thread = fake.add_thread(quiet.channel)
    asked = quiet.say("@Orin anyone here?", channel=thread)
    await quiet.connect()
    await quiet.heard(asked)
    assert quiet.speakers(thread) == ["Orin"]


async def test_a_forum_is_enabled_from_one_of_its_posts(quiet, fake, model):
    forum = fake.add_forum(quiet.guild)
    await quiet.command("enable", channel=fake.add_post(forum, quiet.mod, "Rules", "Be kind."), where="forum")
    post = fake.add_post(forum, quiet.ben, "Solaris", "The ocean is the main character.")
    await quiet.heard(quiet.say("@Orin agree?", channel=post))
    assert quiet.speakers(post) == ["Orin"] and "The ocean is the main" in model.prompts[-1]


async def test_enabling_a_forum_again_keeps_the_mark_to_catch_up_from(quiet, fake):
    forum = fake.add_forum(quiet.guild)
    rules = fake.add_post(forum, quiet.mod, "Rules", "Be kind.")
    await quiet.command("enable", channel=rules, where="forum")
    since = await quiet.harness.store.rooms.recall(key := enabled_key(f"discord:{forum.id}"))
    await quiet.command("enable", channel=rules, where="forum")
    assert since and await quiet.harness.store.rooms.recall(key) == since


async def test_a_refused_enable_moves_no_mark(quiet, fake):
    key = enabled_key(f"discord:{quiet.channel.id}")
    since = await quiet.harness.store.rooms.recall(key)
    reply = await quiet.command("enable", channel=fake.add_thread(quiet.channel), where="forum")
    assert "no post of a forum" in reply.content
    assert since and await quiet.harness.store.rooms.recall(key) == since


async def test_a_private_thread_is_heard_once_enabled_and_stays_out_of_its_parent(quiet, fake, model):
    thread = fake.add_thread(quiet.channel, private=True)
    for member in (quiet.ada, quiet.mod, quiet.bot):
        fake.add_to_thread(thread, member)
    quiet.say("@Orin too early", channel=thread)
    await quiet.heard(quiet.say("@Orin hello"))
    await quiet.command("enable", channel=thread)
    await quiet.heard(quiet.say("@Orin my diagnosis is marzipan fever", channel=thread))
    await quiet.heard(quiet.say("@Orin what did I say about my diagnosis?"))
    assert quiet.speakers(thread) == ["Orin"] and "marzipan" not in model.prompts[-1]


async def test_a_thread_under_a_read_only_channel_can_be_enabled(quiet, fake):
    news = fake.add_channel(quiet.guild, "news")
    thread = fake.add_thread(news)
    fake.overwrite(news, quiet.guild.everyone, deny=Permission.SEND_MESSAGES)
    assert "The circle is here" in (await quiet.command("enable", channel=thread)).content


async def test_each_provocation_can_open_a_thread(quiet, fake):
    await quiet.command("settings", setting="threads", value="true")
    await quiet.command("settings", setting="provoke_turns", value="2")
    reply = await quiet.command("provoke", by=quiet.ada, question="Should we meet monthly?")
    [thread] = [each for each in fake.channels.values() if each.name.startswith("Ada: Should")]
    await quiet.rested(thread)
    assert str(thread.id) in reply.content and len(quiet.turns(thread)) == 2 and not quiet.turns()
    assert "Ada asks" in fake.messages(thread)[0].content


async def test_roles_say_who_may_use_the_circle_and_who_hosts_it(quiet, fake):
    readers, hosts = (fake.add_role(quiet.guild, name) for name in ("Readers", "Book hosts"))
    fake.give_role(quiet.ada, readers)
    await quiet.command("host roles", role="users", who=readers.mention)
    await quiet.command("host roles", role="hosts", who="Book hosts")
    for person in (quiet.ben, quiet.ada, quiet.mod):
        await quiet.heard(quiet.say("@Orin hello", by=person))
    assert len(quiet.turns()) == 2 and "certain roles" in quiet.notices()[-1].content
    assert "moderators" in (await quiet.command("host pause", by=quiet.ben)).content
    fake.give_role(quiet.ben, hosts)
    assert "Paused" in (await quiet.command("host pause", by=quiet.ben)).content


async def test_a_persona_that_is_added_speaks_in_that_server_alone(quiet, fake, model):
    model.say(JUDGE)
    assert "precedent" in (await quiet.command("persona add", description="A retired judge")).content
    await quiet.heard(quiet.say(f"{quiet.role('Petra')} is this fair?"))
    assert fake.messages(quiet.channel)[-1].author_name == "Petra"
    guild = fake.add_guild()
    fake.invite(quiet.bot, guild)
    there, mod = fake.add_channel(guild), fake.add_member(guild, "kim", moderator=True)
    await until(lambda: quiet.platform.room(f"discord:{there.id}"))
    await quiet.command("enable", by=mod, channel=there)
    assert "Nobody here is called" in (await quiet.command("host cast", mod, there, names="Petra")).content


async def test_a_reply_is_redone_or_withdrawn_by_its_asker_alone(quiet, model):
    model.say("Turnips are the answer.", "Parsnips, on reflection.")
    await quiet.heard(quiet.say("@Orin what shall we grow?"))
    assert "no reply to you" in (await quiet.command("circle redo", by=quiet.ben)).content
    await quiet.command("circle redo", by=quiet.ada)
    await quiet.rested()
    assert [turn.content for turn in quiet.turns()] == ["Parsnips, on reflection."]
    await quiet.command("circle withdraw", by=quiet.ada)
    assert not quiet.turns()
    await quiet.heard(quiet.say("@Orin well?"))
    assert "Turnips" not in model.prompts[-1] and "Parsnips" not in model.prompts[-1]


async def test_a_closings_buttons_outlive_a_restart(server, fake):
    quiet = await server.enabled(voices={"views": True}, room={"answer_seconds": 0})
    await quiet.command("provoke", question="Should our library stop charging late fees?")
    await quiet.rested()
    closing, before = quiet.turns()[-1], len(quiet.turns())
    assert list(closing.buttons) == ["Go on", "Why?", "Recap"] and not quiet.turns()[0].buttons
    await quiet.connect()
    for label in closing.buttons:
        click = fake.click(quiet.ada, closing, label)
        await fake.until(lambda click=click: [m for m in click.messages if not m.loading], 60)
        assert "did not work" not in click.messages[-1].content
    await quiet.rested()
    assert len(quiet.turns()) > before


async def test_any_message_has_ask_the_circle_in_its_menu(quiet, fake, model):
    said = await quiet.heard(quiet.say("Lighthouses should be cooperatives.", by=quiet.ben))
    fake.use_menu(quiet.ada, said, "Ask the circle")
    await fake.until(quiet.turns, 60)
    assert "Lighthouses should be" in model.prompts[-1]


async def test_a_room_can_keep_members_from_having_the_bot_repost_their_words(quiet):
    await quiet.command("settings", setting="reposts", value="hosts")
    refusal = await quiet.command("ask", by=quiet.ada, persona="Orin", text="rude words")
    assert refusal.ephemeral and not await quiet.harness.stored("human")


async def test_an_older_install_is_told_what_a_vote_needs(quiet, fake):
    fake.revoke(quiet.bot, quiet.guild, Permission.SEND_POLLS)
    await until(lambda: not quiet.platform._client.guilds[0].me.guild_permissions.send_polls)
    assert "Create Polls" in (await quiet.command("circle vote", question="Should we?")).content
    assert "asks the circle" in (await quiet.command("provoke", question="Should we?")).content


async def test_the_main_path_holds_with_the_voices_that_users_get(server):
    await server.enabled(voices=USERS_VOICES, room={"answer_seconds": 0})
    await server.command("provoke", by=server.ada, question="Should our library stop charging late fees?")
    await server.rested()
    assert len(set(server.speakers())) == 7 and server.turns()[-1].buttons
    before = len(server.turns())
    await server.heard(server.say("@Orin why?"))
    assert server.speakers()[before] == "Orin"
    assert "**In favour**" in (await server.command("end")).content
    await server.rested()
    assert "From Orin's journal" in (await server.command("journal", persona="Orin")).content
