"""Shows, with plain discord.py, how the fake handles forums, private threads, files, clicks and polls."""

import asyncio
import io
from datetime import timedelta
from types import SimpleNamespace

import discord
import pytest
from discord import app_commands, ui
from discord.http import Route

from .discord import INVITE, OLD_INVITE, FakeDiscord, ImpossibleAction, Permission, Upload
from .test_discord_fake import PNG, connected, refused

HOUR = timedelta(hours=1)


@pytest.fixture
async def fake():
    async with FakeDiscord() as fake:
        yield fake


@pytest.fixture
async def scene(fake):
    guild = fake.add_guild()
    channel, forum, bot = (
        fake.add_channel(guild),
        fake.add_forum(guild, "ideas"),
        fake.add_bot("Circle", guild),
    )
    ada, ben = fake.add_member(guild, "ada", nick="Ada"), fake.add_member(guild, "ben")
    async with connected(fake, bot) as client:
        yield SimpleNamespace(
            guild=guild,
            channel=channel,
            forum=forum,
            bot=bot,
            ada=ada,
            ben=ben,
            client=client,
            room=client.get_channel(channel.id),
            board=client.get_channel(forum.id),
        )


async def heard(fake, scene, message):
    await fake.delivered()
    return discord.utils.get(scene.client.seen, id=message.id)


def view_of(*buttons):
    view = ui.View(timeout=None)
    for button in buttons:
        view.add_item(button)
    return view


def button(label, callback=None, **options):
    made = ui.Button(label=label, **options)
    if callback:
        made.callback = callback
    return made


def poll_of(question="Tea?", answers=("Yes", "No", "Later"), duration=HOUR, **options):
    poll = discord.Poll(question, duration, **options)
    for answer in answers:
        poll.add_answer(text=answer)
    return poll


async def test_a_forum_post_holds_its_starter(fake, scene):
    post = fake.add_post(scene.forum, scene.ada, "Free will", "Is there any?")
    starter = await heard(fake, scene, post)
    thread = starter.channel
    assert isinstance(thread.parent, discord.ForumChannel) and "thread_create" in scene.client.events
    assert (thread.id, thread.name, thread.owner_id) == (post.id, "Free will", scene.ada.id)
    assert (await thread.fetch_message(post.id)).content == "Is there any?"
    with refused(10008):
        await scene.client.http.get_message(scene.forum.id, post.id)
    with refused(50008):
        await scene.client.get_partial_messageable(scene.forum.id).send("x")
    with pytest.raises(ImpossibleAction, match="only posts"):
        fake.say(scene.ada, scene.forum, "x")
    async with connected(fake, scene.bot) as later:
        assert later.get_channel(post.id).parent.name == "ideas"


async def test_opening_a_post_takes_send_messages(fake, scene):
    fake.revoke(scene.bot, scene.guild, Permission.CREATE_PUBLIC_THREADS)
    await scene.board.create_thread(name="Plain", content="x")
    thread, starter = await scene.board.create_thread(
        name="Chart", content="x", file=discord.File(io.BytesIO(PNG), "a.png")
    )
    assert starter.id == thread.id and fake.channels[thread.id].messages[0].files[0].data == PNG
    with refused(50006):
        await scene.board.create_thread(name="Empty", content=" ")
    fake.overwrite(scene.forum, scene.guild.everyone, deny=Permission.SEND_MESSAGES)
    with refused(50013):
        await scene.board.create_thread(name="Closed", content="x")
    with pytest.raises(ImpossibleAction, match="may not open"):
        fake.add_post(scene.forum, scene.ada, "Closed", "x")
    assert [each.name for each in fake.channels.values() if each.parent] == ["Plain", "Chart"]


async def test_webhooks_on_a_forum(fake, scene):
    hook, post = (
        await scene.board.create_webhook(name="Luma"),
        fake.add_post(scene.forum, scene.ada, "T", "x"),
    )
    with refused(220001):
        await hook.send("x")
    with refused(220002):
        route = Route("POST", f"/webhooks/{hook.id}/{hook.token}")
        body = {"content": "x", "thread_name": "Both"}
        await scene.client.http.request(route, json=body, params={"thread_id": post.id})
    with refused(220003):
        await (await scene.room.create_webhook(name="Luma")).send("x", thread_name="Nowhere")
    await hook.send("answer", thread=post)
    assert [each.content for each in post.messages] == ["x", "answer"]
    starter = await hook.send("opening", thread_name="Mine", wait=True)
    assert (await heard(fake, scene, starter)).channel.name == "Mine"
    assert fake.channels[starter.id].messages[0].id == starter.id


async def test_a_private_thread_is_for_members_and_managers(fake, scene):
    thread = fake.add_thread(scene.channel, private=True)
    with pytest.raises(ImpossibleAction, match="may not post"):
        fake.say(scene.ada, thread, "x")
    fake.add_to_thread(thread, scene.ada)
    assert await heard(fake, scene, fake.say(scene.ada, thread, "unheard")) is None
    assert scene.client.get_channel(thread.id) is None
    with refused(50001):
        await scene.client.fetch_channel(thread.id)
    for permissions, visible in ((INVITE, False), (INVITE | Permission.MANAGE_THREADS, True)):
        async with connected(fake, fake.add_bot("Other", scene.guild, permissions=permissions)) as other:
            assert bool(other.get_channel(thread.id)) == visible

    fake.add_to_thread(thread, scene.bot)
    inside = (await heard(fake, scene, fake.say(scene.ada, thread, "heard"))).channel
    assert inside.is_private() and inside.me
    assert "thread_join" in scene.client.events and "thread_create" not in scene.client.events
    assert (await inside.fetch_member(scene.ada.id)).id == scene.ada.id
    with refused(10007):
        await inside.fetch_member(scene.ben.id)
    async with connected(fake, scene.bot) as later:
        assert later.get_channel(thread.id).me


async def test_a_mention_brings_a_bot_into_a_private_thread(fake, scene):
    thread = fake.add_thread(scene.channel, private=True)
    fake.add_to_thread(thread, scene.ada)
    assert (await heard(fake, scene, fake.say(scene.ada, thread, scene.bot.mention))).channel.is_private()


async def test_threads_on_no_message(fake, scene):
    public = await scene.room.create_thread(name="Open", type=discord.ChannelType.public_thread)
    assert not public.is_private() and public.owner_id == scene.bot.id
    with refused(50013):
        await scene.room.create_thread(name="Private unless told otherwise")
    fake.set_permissions(scene.bot, scene.guild, INVITE | Permission.CREATE_PRIVATE_THREADS)
    for options in ({"name": "x" * 101}, {"name": "x", "auto_archive_duration": 5}):
        with refused(50035):
            await scene.room.create_thread(**options)
    private = await scene.room.create_thread(name="Closed", auto_archive_duration=60)
    assert private.is_private() and private.auto_archive_duration == 60
    await private.add_user(scene.ada)
    assert fake.channels[private.id].members == [scene.bot, scene.ada]
    theirs = fake.add_thread(scene.channel)
    await (await scene.client.fetch_channel(theirs.id)).join()
    assert scene.bot in theirs.members
    fake.archive(fake.channels[private.id])
    with refused(50083):
        await private.add_user(scene.ben)


async def test_a_thread_under_a_read_only_channel_takes_embeds_and_files(fake, scene):
    fake.overwrite(scene.channel, scene.guild.everyone, deny=Permission.SEND_MESSAGES)
    thread = (await heard(fake, scene, fake.say(scene.ada, fake.add_thread(scene.channel), "x"))).channel
    assert not scene.room.permissions_for(thread.guild.me).attach_files
    assert thread.permissions_for(thread.guild.me).attach_files
    await thread.send(embed=discord.Embed(title="x"), file=discord.File(io.BytesIO(PNG), "a.png"))
    with refused(50013):
        await scene.room.send("x")


async def test_nicknames_and_roles_come_by_gateway_or_by_asking(fake, scene):
    role = fake.add_role(scene.guild, "Hosts")
    for user in (scene.ada, scene.bot):
        fake.give_role(user, role)
    said = fake.say(scene.ada, scene.channel, "hello")
    author, guild = (await heard(fake, scene, said)).author, scene.room.guild
    assert author.display_name == "Ada" and author.get_role(role.id) and guild.me.get_role(role.id)
    [old] = [each async for each in scene.room.history()]
    assert old.author.display_name == (await scene.room.fetch_message(said.id)).author.display_name == "ada"
    fake.take_role(scene.ada, role)
    member = await guild.fetch_member(scene.ada.id)
    assert member.nick == "Ada" and not member.get_role(role.id)
    fake.remove_member(scene.guild, scene.ada)
    with refused(10007):
        await guild.fetch_member(scene.ada.id)


async def test_forwards(fake, scene):
    elsewhere = fake.add_channel(scene.guild, "elsewhere")
    source = fake.say(scene.ben, elsewhere, scene.bot.mention, files={"a.txt": b"words"})
    forward = fake.say(scene.ada, scene.channel, forward=source)
    fake.edit(source, "changed")
    for message in (await heard(fake, scene, forward), await scene.room.fetch_message(forward.id)):
        [snapshot] = message.message_snapshots
        assert (message.content, message.mentions, snapshot.content) == ("", [], scene.bot.mention)
        assert message.reference.type is discord.MessageReferenceType.forward and message.flags.forwarded
        assert (message.reference.channel_id, message.reference.message_id) == (elsewhere.id, source.id)
        assert await snapshot.attachments[0].read() == b"words"
    again = fake.say(scene.ben, scene.channel, forward=fake.say(scene.ada, scene.channel, forward="a text"))
    assert (await heard(fake, scene, again)).message_snapshots[0].content == "a text"
    with pytest.raises(ImpossibleAction, match="cannot be forwarded"):
        fake.say(scene.ada, scene.channel, forward=fake.say(scene.ada, scene.channel, poll=("Q", ["A"])))


async def test_embeds_polls_and_forwards_need_the_content_intent(fake, scene):
    async with connected(fake, fake.add_bot("Other", scene.guild), content=False) as other:
        fake.say(scene.ada, scene.channel, embeds=[{"title": "News"}])
        fake.say(scene.ada, scene.channel, poll=("Tea?", ["Yes", "No"]))
        fake.say(scene.ada, scene.channel, forward="a text")
        await fake.delivered()
    embed, poll, forward = scene.client.seen
    assert (embed.embeds[0].title, poll.poll.question, poll.poll.answers[1].text) == ("News", "Tea?", "No")
    embed, poll, forward = other.seen
    assert (embed.embeds, poll.poll, forward.message_snapshots[0].content) == ([], None, "")


async def test_a_preview_is_an_update_and_no_edit(fake, scene):
    sent = await scene.room.send("https://example.org")
    cached = await heard(fake, scene, sent)
    fake.unfurl(scene.channel.find(sent.id), {"title": "Example", "provider": {"name": "IANA"}})
    await fake.delivered()
    assert "raw_message_edit" in scene.client.events
    assert (cached.embeds[0].title, cached.embeds[0].type, cached.edited_at) == ("Example", "link", None)
    assert (await sent.edit(content="See https://example.org")).edited_at


async def test_downloads(fake, scene):
    files = {
        "a #1 é.PDF": b"%PDF",
        "b.md": b"# b",
        "c.unheard-of": b"?",
        "d.txt": Upload(bytes(5000), size=3, content_type="image/png"),
    }
    said = fake.say(scene.ada, scene.channel, files=files)
    pdf, text, unknown, liar = (await heard(fake, scene, said)).attachments
    assert (pdf.content_type, text.content_type) == ("application/pdf", "text/markdown; charset=utf-8")
    assert (pdf.size, unknown.content_type, liar.size, liar.content_type) == (4, None, 3, "image/png")
    assert fake.downloads == []
    assert (await pdf.read(), await liar.read()) == (b"%PDF", bytes(5000))
    fake.delete(said)
    with pytest.raises(discord.NotFound):
        await text.read()
    assert [each.filename for each in fake.downloads] == ["a #1 é.PDF", "d.txt"]


async def test_editing_and_deleting_in_a_thread(fake, scene):
    thread = fake.add_thread(scene.channel)
    hook = await scene.room.create_webhook(name="Luma")
    own = await scene.client.get_partial_messageable(thread.id).send(
        file=discord.File(io.BytesIO(PNG), "a.png")
    )
    hooked = await hook.send("first", thread=thread, wait=True)
    await own.edit(content="own", attachments=own.attachments)
    await hook.edit_message(hooked.id, content="hooked", thread=thread)
    assert [(each.content, len(each.files)) for each in thread.messages] == [("own", 1), ("hooked", 0)]
    with refused(10008):
        await hook.edit_message(hooked.id, content="x")
    fake.archive(thread)
    with refused(50083):
        await own.edit(content="x")
    with refused(50083):
        await hook.edit_message(hooked.id, content="x", thread=thread)
    await own.delete()
    await hook.delete_message(hooked.id, thread=thread)
    assert thread.messages == []


async def test_subcommands_with_files_roles_and_people(fake, scene):
    host = app_commands.Group(name="host", description="d")

    async def suggest(interaction, typed):
        return [app_commands.Choice(name=typed + "ma", value="luma")]

    @host.command(description="d")
    @app_commands.autocomplete(persona=suggest)
    async def cast(interaction, persona: str, file: discord.Attachment):
        await interaction.response.send_message(f"{file.content_type} {file.size} {await file.read()}")

    @app_commands.Group(name="rights", description="d", parent=host).command(description="d")
    async def grant(interaction, role: discord.Role, user: discord.User, to: discord.Member | discord.Role):
        held = bool(interaction.user.get_role(role.id))
        await interaction.response.send_message(f"{held} {user.display_name} {type(to).__name__}")

    async def answer(command, **options):
        return (await fake.run_command(scene.ada, scene.channel, command, **options).response()).content

    scene.client.tree.add_command(host)
    await scene.client.tree.sync()
    assert await fake.autocomplete(scene.ada, scene.channel, "host cast", "persona", "Lu") == [
        ("Luma", "luma")
    ]
    assert await answer("host cast", persona="x", file=("a.pdf", b"%PDF")) == "application/pdf 4 b'%PDF'"
    assert await answer("host cast", persona="x", file=("a", Upload(b"ab", size=9))) == "None 9 b'ab'"
    assert [each.filename for each in fake.downloads] == ["a.pdf", "a"]
    with pytest.raises(ImpossibleAction, match="does not fit"):
        await answer("host cast", persona="x", file="a.pdf")
    role, stranger = fake.add_role(scene.guild, "Hosts"), fake.add_member(fake.add_guild(), "cy")
    assert await answer("host rights grant", role=role, user=scene.ada, to=role) == "False Ada Role"
    fake.give_role(scene.ada, role)
    assert await answer("host rights grant", role=role, user=stranger, to=scene.ben) == "True cy Member"


async def test_a_message_menu_gets_the_text_without_the_intent(fake, scene):
    bot = fake.add_bot("Other", scene.guild, message_content=False)
    said = fake.say(scene.ben, scene.channel, "a claim")
    async with connected(fake, bot, content=False) as client:

        @client.tree.context_menu(name="Ask the circle")
        async def ask(interaction, message: discord.Message):
            await interaction.response.send_message(f"{message.author.name}: {message.content}")

        await client.tree.sync()
        answer = await fake.use_menu(scene.ada, said, "Ask the circle").response()
    assert answer.content == "ben: a claim"
    seen = await heard(fake, scene, answer)
    assert seen.type is discord.MessageType.context_menu_command
    assert seen.interaction_metadata.target_message_id == said.id
    with pytest.raises(ImpossibleAction, match="not registered"):
        fake.use_menu(scene.ada, said, "Other entry")
    fake.overwrite(scene.channel, scene.ada, deny=Permission.USE_APPLICATION_COMMANDS)
    with pytest.raises(ImpossibleAction, match="may not use"):
        fake.use_menu(scene.ada, said, "Ask the circle")


async def test_menu_limits(scene):
    async def sync(*commands):
        await scene.client.http.bulk_upsert_global_commands(scene.bot.id, list(commands))

    menu = {"type": 3, "name": "ask"}
    await sync(menu, {"name": "ask", "description": "A slash command may share the name."})
    for commands in ([menu, menu], [menu | {"name": "x" * 33}], [menu | {"description": "d"}]):
        with refused(50035):
            await sync(*commands)
    with refused(30032):
        await sync(*(menu | {"name": str(number)} for number in range(16)))


@pytest.mark.parametrize("sender", ["bot", "webhook", "answer", "follow-up"])
async def test_each_callback_to_a_click(fake, scene, sender):
    async def reply(interaction):
        await interaction.response.send_message(f"{interaction.user.nick} {interaction.message.content}")

    async def think(interaction):
        await interaction.response.defer(thinking=True, ephemeral=True)
        await interaction.edit_original_response(content="thought")

    async def aside(interaction):
        await interaction.response.defer()
        await interaction.followup.send("aside", ephemeral=True)

    async def later(interaction):
        await interaction.response.defer()
        await interaction.edit_original_response(content="later")

    async def close(interaction):
        await interaction.response.edit_message(content="closed", view=None)

    view = view_of(
        *(
            button(each.__name__, each, custom_id=each.__name__)
            for each in (reply, think, aside, later, close)
        )
    )

    @scene.client.tree.command(description="d")
    async def offer(interaction):
        if sender == "answer":
            await interaction.response.send_message("pick", view=view)
        else:
            await interaction.response.defer()
            await interaction.followup.send("pick", view=view)

    if sender == "bot":
        await scene.room.send("pick", view=view)
    elif sender == "webhook":
        await (await scene.room.create_webhook(name="Luma")).send("pick", view=view, wait=True)
    else:
        await scene.client.tree.sync()
        fake.run_command(scene.ben, scene.channel, "offer")
    await fake.until(lambda: scene.client.persistent_views)
    [message] = scene.channel.messages
    assert message.buttons["reply"] == "reply"
    for label, kind, text, is_update in [
        ("reply", 4, "Ada pick", False),
        ("think", 5, "thought", False),
        ("aside", 6, "aside", False),
        ("later", 6, "later", True),
        ("close", 7, "closed", True),
    ]:
        click = fake.click(scene.ada, message, label)
        answer = await click.response()
        assert (click.callback_type, answer.content, answer is message) == (kind, text, is_update)
    assert message.buttons == {} and fake.refused == []


async def test_a_dynamic_button_outlives_its_client(fake, scene):
    class More(ui.DynamicItem[ui.Button], template=r"more:(\d+)"):
        @classmethod
        async def from_custom_id(cls, interaction, item, match):
            return cls(item)

        async def callback(self, interaction):
            await interaction.response.send_message(self.custom_id, ephemeral=True)

    bot = fake.add_bot("Other", scene.guild)
    post = fake.add_post(scene.forum, scene.ada, "T", "x")
    async with connected(fake, bot) as first:
        hook = await first.get_channel(scene.forum.id).create_webhook(name="Luma")
        await hook.send("x", thread=post, view=view_of(More(button("More", custom_id="more:7"))))
    async with connected(fake, bot) as second:
        second.add_dynamic_items(More)
        assert (await fake.click(scene.ada, post.messages[-1], "More").response()).content == "more:7"


async def test_clicks_that_cannot_happen(fake, scene):
    # The library listens for clicks only once it has read the response, which is after the fake stored it.
    offered = asyncio.Event()

    async def dismiss(interaction):
        await interaction.response.defer()
        await interaction.delete_original_response()

    @scene.client.tree.command(description="d")
    async def offer(interaction):
        view = view_of(
            button(None, dismiss, emoji="❌"),
            button("Off", disabled=True),
            button("Docs", url="https://example.org"),
        )
        await interaction.response.send_message("pick", view=view, ephemeral=True)
        offered.set()

    await scene.client.tree.sync()
    message = await fake.run_command(scene.ada, scene.channel, "offer").response()
    for user, label in ((scene.ben, "❌"), (scene.ada, "Off"), (scene.ada, "Docs"), (scene.ada, "Absent")):
        with pytest.raises(ImpossibleAction):
            fake.click(user, message, label)
    await fake.until(offered.is_set)
    fake.click(scene.ada, message, "❌")
    await fake.until(lambda: message.deleted)
    with pytest.raises(ImpossibleAction, match="cannot see"):
        fake.click(scene.ada, message, "❌")


async def test_button_limits(scene):
    def row(*changes):
        plain = {"type": 2, "style": 1, "label": "x", "custom_id": "a"}
        return {"type": 1, "components": [plain | change for change in changes]}

    async def send(rows):
        route = Route("POST", f"/channels/{scene.channel.id}/messages")
        await scene.client.http.request(route, json={"components": rows})

    six = [{"custom_id": str(number)} for number in range(6)]
    await send([row(*six[:5]), row({"label": "x" * 80, "custom_id": "x" * 100})])
    for rows in [
        [row()],
        [row(*six)],
        [row(each) for each in six],
        [row({}), row({})],
        [row({"label": "x" * 81})],
        [row({"label": None})],
        [row({"custom_id": "x" * 101})],
        [row({"custom_id": None})],
        [row({"style": 5, "url": "https://example.org"})],
        [row({"style": 5, "custom_id": None, "url": "https://example.org/" + "x" * 500})],
        [row({}, {"type": 3, "custom_id": "select"})],
    ]:
        with refused(50035):
            await send(rows)


async def test_a_webhook_made_by_hand_carries_only_links(fake, scene):
    stored = fake.add_webhook(scene.channel, "Theirs")
    [hook] = await scene.room.webhooks()
    links = view_of(button("Docs", url="https://example.org"))
    with refused(50035):
        await hook.send("x", view=view_of(button("More")))
    await hook.send("x", view=links)
    route = Route("POST", f"/webhooks/{stored.id}/{stored.token}")
    await scene.client.http.request(route, json={"content": "x", "components": links.to_components()})
    assert [each.buttons for each in scene.channel.messages] == [{"Docs": None}, {}]


async def test_a_poll_from_sending_to_its_result(fake, scene):
    sent = await scene.room.send(poll=poll_of())
    message = scene.channel.find(sent.id)
    assert sent.poll.expires_at == sent.created_at + HOUR
    for user, answer in ((scene.ada, "Yes"), (scene.ben, "No"), (scene.ada, "No")):
        fake.vote(user, message, answer)
    assert message.poll.counts == {"Yes": 0, "No": 2, "Later": 0}
    poll = (await sent.fetch()).poll
    assert [each.vote_count for each in poll.answers] == [0, 2, 0]
    assert {each.id async for each in poll.answers[1].voters()} == {scene.ada.id, scene.ben.id}
    with refused(520003):
        await sent.edit(content="x")

    ended = (await sent.end_poll()).poll
    assert (ended.total_votes, ended.is_finalized()) == (2, False)
    assert (await sent.fetch()).poll.is_finalized()
    result = await heard(fake, scene, scene.channel.messages[-1])
    assert (result.type, result.author.id) == (discord.MessageType.poll_result, scene.bot.id)
    assert result.reference.resolved.poll.victor_answer.text == "No"
    assert "raw_poll_vote_add" not in scene.client.events
    with refused(520001):
        await sent.end_poll()
    with pytest.raises(ImpossibleAction, match="no open poll"):
        fake.vote(scene.ada, message, "Yes")


async def test_votes_reach_a_client_with_the_intent(fake, scene):
    [session] = fake.gateway.sessions_of(scene.bot)
    session.intents |= discord.Intents(guild_polls=True).value
    for multiple in (False, True):
        message = scene.channel.find((await scene.room.send(poll=poll_of(multiple=multiple))).id)
        for answer in ("Yes", "Yes", "No"):
            fake.vote(scene.ada, message, answer)
    await fake.delivered()
    votes = [each.removeprefix("raw_poll_vote_") for each in scene.client.events if "raw_poll" in each]
    assert votes == ["add", "remove", "add", "add", "add"]
    with pytest.raises(ImpossibleAction, match="cannot vote"):
        fake.vote(scene.bot, message, "Yes")


async def test_the_final_count_can_lag(fake, scene):
    fake.finalizes_polls = False
    sent = await scene.room.send(poll=poll_of())
    await sent.end_poll()
    [message] = scene.channel.messages
    assert message.poll.ended and not (await sent.fetch()).poll.is_finalized()
    fake.end_poll(message)
    assert (
        await heard(fake, scene, scene.channel.messages[-1])
    ).reference.resolved.poll.victor_answer is None


async def test_a_poll_can_be_a_deferred_answer(fake, scene):
    @scene.client.tree.command(description="d")
    async def ask(interaction):
        await interaction.response.defer()
        await interaction.edit_original_response(poll=poll_of())

    await scene.client.tree.sync()
    assert (await fake.run_command(scene.ada, scene.channel, "ask").response()).poll.question == "Tea?"


async def test_poll_limits(fake, scene):
    await scene.room.send(poll=poll_of("x" * 300, ["x" * 55] * 10, 768 * HOUR))
    for poll in (
        poll_of("x" * 301),
        poll_of(answers=[]),
        poll_of(answers=["x"] * 11),
        poll_of(answers=["x" * 56]),
        poll_of(duration=1.5 * HOUR),
        poll_of(duration=769 * HOUR),
    ):
        with refused(50035):
            await scene.room.send(poll=poll)
    with refused(520006):
        await (await scene.room.send("no poll")).end_poll()
    hooked = await (await scene.room.create_webhook(name="Luma")).send(poll=poll_of(), wait=True)
    with refused(50013):
        await scene.room.get_partial_message(hooked.id).end_poll()
    assert discord.Permissions(INVITE ^ OLD_INVITE) == discord.Permissions(send_polls=True)
    fake.set_permissions(scene.bot, scene.guild, OLD_INVITE)
    with refused(50013):
        await scene.room.send(poll=poll_of())


def test_permission_names_have_the_librarys_bits():
    for each in Permission:
        assert discord.Permissions.VALID_FLAGS[each.name.lower()] == each
