"""Shows, with plain discord.py, that the fake enforces what the other tests rely on."""

import asyncio
import contextlib
import io
import os
from datetime import timedelta
from types import SimpleNamespace

import aiohttp
import discord
import pytest
from discord import app_commands
from discord.gateway import DiscordWebSocket
from discord.http import Route

from .discord import INVITE, FakeDiscord, ImpossibleAction, Permission

PNG = b"\x89PNG\r\n\x1a\n" + bytes(16)


class Client(discord.Client):
    def __init__(self, *, content=True, typing=False):
        intents = discord.Intents(
            guilds=True, guild_messages=True, message_content=content, guild_typing=typing
        )
        super().__init__(intents=intents, guild_ready_timeout=0.01)
        self.tree = app_commands.CommandTree(self)
        self.seen = []
        self.events = []

    async def before_identify_hook(self, shard_id, *, initial=False):
        """Skip the library's five-second pause."""

    def dispatch(self, event, /, *args, **kwargs):
        self.events.append(event)
        if event == "message":
            self.seen.append(args[0])
        super().dispatch(event, *args, **kwargs)


@contextlib.asynccontextmanager
async def connected(fake, bot, **options):
    async with Client(**options) as client:
        running = asyncio.create_task(client.start(bot.token))
        try:
            await fake.until(client.is_ready)
            await fake.delivered()
            yield client
        finally:
            await client.close()
            await running


@contextlib.contextmanager
def refused(code):
    with pytest.raises(discord.HTTPException) as caught:
        yield
    assert caught.value.code == code


@pytest.fixture
async def fake():
    async with FakeDiscord() as fake:
        yield fake


@pytest.fixture
async def scene(fake):
    guild = fake.add_guild()
    channel, bot = fake.add_channel(guild), fake.add_bot("Circle", guild)
    ada = fake.add_member(guild, "ada", nick="Ada")
    async with connected(fake, bot) as client:
        room = client.get_channel(channel.id)
        yield SimpleNamespace(guild=guild, channel=channel, bot=bot, ada=ada, client=client, room=room)


async def test_addresses_are_restored():
    before = Route.BASE, DiscordWebSocket.DEFAULT_GATEWAY
    async with FakeDiscord() as fake:
        assert fake.api_url == Route.BASE
    assert before == (Route.BASE, DiscordWebSocket.DEFAULT_GATEWAY)


async def test_bad_token_and_disallowed_intent(fake):
    bot = fake.add_bot("Circle", message_content=False)
    async with Client() as client:
        with pytest.raises(discord.LoginFailure):
            await client.login("wrong")
    async with Client() as client:
        with pytest.raises(discord.PrivilegedIntentsRequired):
            await client.start(bot.token)
        assert not client.application_flags.gateway_message_content_limited
    async with Client(content=False) as client:
        await client.login(bot.token)
        bot.token = "reset"
        with pytest.raises(discord.ConnectionClosed, match="4004"):
            await client.connect()


async def test_refused_handshake(fake):
    fake.gateway.refuse_handshake()
    async with Client() as client:
        with pytest.raises(aiohttp.WSServerHandshakeError, match="503"):
            await client.start(fake.add_bot("Circle").token, reconnect=False)


async def test_events_follow_membership_intents_and_visibility(fake, scene):
    other = fake.add_bot("Luma", message_content=False)
    async with connected(fake, other, content=False, typing=True) as client:
        fake.say(scene.ada, scene.channel, "before the invite")
        fake.invite(other, scene.guild)
        fake.start_typing(scene.ada, scene.channel)
        fake.say(scene.ada, scene.channel, "not for Luma")
        fake.say(scene.ada, scene.channel, other.mention)
        fake.overwrite(scene.channel, other, deny=Permission.VIEW_CHANNEL)
        fake.say(scene.ada, scene.channel, "hidden")
        await fake.delivered()
        assert [each.content for each in client.seen] == ["", other.mention]
        assert {"guild_join", "typing"} <= set(client.events)
        assert client.guilds[0].self_role.name == "Luma"
        with refused(50001):
            await client.fetch_channel(scene.channel.id)
    assert len(scene.client.seen) == 4
    assert "typing" not in scene.client.events


async def test_removals_reach_a_connected_client(fake, scene):
    thread = fake.add_thread(fake.add_channel(scene.guild, "new"))
    fake.rename_role(fake.add_role(scene.guild, "Luma"), "Renamed")
    await fake.delivered()
    assert scene.client.get_channel(thread.id).parent.name == "new"
    assert discord.utils.get(scene.room.guild.roles, name="Renamed")
    fake.delete_channel(thread.parent)
    fake.kick(scene.bot, scene.guild)
    await fake.delivered()
    assert {"guild_channel_delete", "guild_remove"} <= set(scene.client.events)
    with refused(50001):
        await scene.room.send("x")


async def test_people_reply_mention_edit_and_delete(fake, scene):
    role = await scene.room.guild.create_role(name="Luma", mentionable=True)
    closed = fake.add_role(scene.guild, "Closed")
    hook = await scene.room.create_webhook(name="Luma")
    await hook.send("first")
    [post] = fake.messages(scene.channel, by="Luma")
    said = fake.say(scene.ada, scene.channel, f"{role.mention} {closed.mention}", reply_to=post, age_s=3600)
    await fake.delivered()
    heard = scene.client.seen[-1]
    assert (heard.author.display_name, heard.role_mentions) == ("Ada", [role])
    assert heard.reference.resolved.webhook_id == hook.id
    assert heard.created_at < post.created_at - timedelta(minutes=30)
    fake.edit(said, "changed")
    fake.delete(said)
    fake.bulk_delete([post])
    await fake.delivered()
    assert {"raw_message_edit", "raw_message_delete", "raw_bulk_message_delete"} <= set(scene.client.events)
    assert fake.messages(scene.channel) == []


async def test_permissions_are_the_invite_and_can_change(fake, scene):
    assert scene.room.guild.me.guild_permissions.value == INVITE
    fake.revoke(scene.bot, scene.guild, Permission.MANAGE_WEBHOOKS | Permission.READ_MESSAGE_HISTORY)
    fake.overwrite(scene.channel, scene.guild.everyone, deny=Permission.ATTACH_FILES)
    said = fake.say(scene.ada, scene.channel, "hello")
    await fake.delivered()
    assert not scene.room.permissions_for(scene.room.guild.me).manage_webhooks
    assert [each async for each in scene.room.history()] == []
    with refused(50013):
        await scene.room.webhooks()
    with refused(50013):
        await scene.room.get_partial_message(said.id).delete()
    with refused(50013):
        await scene.room.send(file=discord.File(io.BytesIO(PNG), "a.png"))
    fake.overwrite(scene.channel, scene.bot, allow=Permission.ATTACH_FILES)
    await scene.room.send(file=discord.File(io.BytesIO(PNG), "a.png"))
    assert fake.messages(scene.channel)[-1].files[0].data == PNG


async def test_roles_and_profile(fake, scene):
    guild = scene.room.guild
    role = await guild.create_role(name="Luma", colour=0x123456)
    await role.edit(mentionable=True)
    assert scene.guild.role_named("Luma").mentionable
    assert role in await guild.fetch_roles()
    with refused(50013):
        await guild.get_role(scene.guild.role_named("Moderators").id).edit(name="Mine")
    with refused(50013):
        await guild.create_role(permissions=discord.Permissions(administrator=True))
    fake.delete_role(scene.guild.role_named("Luma"))
    with refused(10011):
        await role.edit(name="Gone")
    assert (await scene.client.user.edit(avatar=PNG)).avatar
    await scene.room.typing()
    assert [each.bot for each in fake.typing] == [scene.bot]


async def test_message_limits(fake, scene):
    sent = await scene.room.send("🙂" * 2000)
    for code, message in [
        (50035, {"content": "x" * 2001}),
        (50006, {"content": " \n"}),
        (50035, {"content": "x", "nonce": "n" * 26}),
        (50035, {"embed": discord.Embed(title="x" * 257)}),
        (50035, {"embeds": [discord.Embed(description="x" * 3001)] * 2}),
        (50035, {"content": "x", "reference": scene.room.get_partial_message(1)}),
        (40005, {"file": discord.File(io.BytesIO(bytes(10 * 1024 * 1024 + 1)), "a.png")}),
    ]:
        with refused(code):
            await scene.room.send(**message)
    await sent.edit(content="shorter")
    assert [each.content for each in fake.messages(scene.channel)] == ["shorter"]


async def test_pings(fake, scene):
    role = fake.add_role(scene.guild, "Luma", mentionable=True)
    text = f"{scene.ada.mention} {role.mention} @everyone"
    hook = await scene.room.create_webhook(name="Luma")
    await scene.room.send(text)
    await hook.send(text)
    await hook.send(text, allowed_mentions=discord.AllowedMentions.none())
    await hook.send(text, allowed_mentions=discord.AllowedMentions.all())
    await scene.room.get_partial_message(fake.say(scene.ada, scene.channel, "hi").id).reply("hello")
    by_bot, by_hook, silenced, loud, _, reply = (each.pings for each in fake.messages(scene.channel))
    assert (by_bot.users, by_bot.roles, by_bot.everyone) == ({scene.ada.id}, {role.id}, False)
    assert (by_hook.users, by_hook.roles, by_hook.everyone) == ({scene.ada.id}, set(), False)
    assert not silenced
    assert loud.everyone
    assert reply.users == {scene.ada.id}


async def test_webhook_rules(fake, scene):
    fake.faults.refuse_name("Orin")
    for name in ("My Discord", "x" * 81, "orin"):
        with refused(50035):
            await scene.room.create_webhook(name=name)
    fake.add_webhook(scene.channel, "Theirs", creator=fake.add_bot("Other", scene.guild))
    hook = await scene.room.create_webhook(name="Luma", avatar=PNG)
    assert [each.token for each in await scene.room.webhooks()] == [None, hook.token]
    assert (await hook.edit(name="Sefi")).avatar
    with refused(50035):
        await hook.send("x", username="Clyde")
    for _ in range(13):
        fake.add_webhook(scene.channel, "Filler")
    with refused(30007):
        await scene.room.create_webhook(name="Sixteenth")
    fake.delete_webhook(fake.hooks[hook.id])
    with refused(10015):
        await hook.send("x")


async def test_webhook_wakes_an_archived_thread(fake, scene):
    thread = fake.add_thread(scene.channel, archived=True)
    async with connected(fake, scene.bot) as client:
        assert client.get_channel(thread.id) is None
        assert (await client.fetch_channel(thread.id)).archived
    hook = await scene.room.create_webhook(name="Luma")
    sent = await hook.send("x", thread=discord.Object(thread.id), username="Ilya", wait=True)
    await fake.delivered()
    assert isinstance(scene.client.seen[0].channel, discord.Thread)
    assert [each.author_name for each in fake.messages(thread)] == ["Ilya"]
    with refused(10008):
        await hook.delete_message(sent.id)
    await hook.delete_message(sent.id, thread=discord.Object(thread.id))
    assert fake.messages(thread) == []


async def test_resume_replays_and_a_new_session_does_not(fake, scene):
    fake.gateway.drop()
    first = fake.say(scene.ada, scene.channel, "replayed")
    await fake.until(lambda: "resumed" in scene.client.events)
    with fake.gateway.paused():
        fake.gateway.invalidate()
        missed = [fake.say(scene.ada, scene.channel, str(number)).id for number in range(150)]
    await fake.until(lambda: scene.client.events.count("ready") == 2)
    assert [each.id for each in scene.client.seen] == [first.id]
    assert [
        each.id async for each in scene.room.history(after=discord.Object(first.id), limit=None)
    ] == missed
    assert [each.id async for each in scene.room.history(limit=150)] == missed[::-1]


async def test_a_retry_duplicates_only_a_webhook_post(fake, scene):
    hook = await scene.room.create_webhook(name="Luma")
    for route in ("create_message", "execute_webhook"):
        fake.faults.fail(route, 502, after=True)
        fake.faults.rate_limit(route)
    await asyncio.gather(scene.room.send("bot"), hook.send("hook"))
    assert sorted(each.content for each in fake.messages(scene.channel)) == ["bot", "hook", "hook"]
    assert [each.status for each in fake.calls("create_message")] == [502, 429, 200]


async def test_blocked_dropped_and_held_requests(fake, scene):
    hook = await scene.room.create_webhook(name="Luma")
    fake.faults.fail("execute_webhook", code=200000, when=lambda request: request.body["content"] == "rude")
    fake.faults.drop("execute_webhook")
    with pytest.raises(aiohttp.ClientError):
        await hook.send("stored")
    with refused(200000):
        await hook.send("rude")
    held = fake.faults.hold("execute_webhook", after=True)
    sending = asyncio.create_task(hook.send("echoed first"))
    await fake.until(lambda: len(scene.client.seen) == 2)
    assert not sending.done()
    held.release()
    await sending
    assert [each.content for each in fake.messages(scene.channel)] == ["stored", "echoed first"]


async def test_command_options_permissions_and_defer(fake, scene):
    group = app_commands.Group(name="admin", description="d", default_permissions=discord.Permissions(32))

    @group.command(description="d")
    async def enable(interaction, channel: discord.TextChannel, turns: app_commands.Range[int, 1, 5] = 1):
        await interaction.response.defer(ephemeral=True)
        await interaction.followup.send(
            f"{channel.name} {turns}", file=discord.File(io.BytesIO(PNG), "a.png")
        )
        await interaction.edit_original_response(embed=discord.Embed(title="Done"))
        await interaction.followup.send("public")

    def run(user, **options):
        return fake.run_command(user, scene.channel, "admin enable", channel=scene.channel, **options)

    moderator = fake.add_member(scene.guild, "mod", moderator=True)
    with pytest.raises(ImpossibleAction, match="not registered"):
        run(moderator)
    scene.client.tree.add_command(group)
    await scene.client.tree.sync()
    with pytest.raises(ImpossibleAction, match="lacks"):
        run(scene.ada)
    with pytest.raises(ImpossibleAction, match="does not fit"):
        run(moderator, turns=6)
    for interaction in (run(moderator, turns=2), run(scene.ada, turns=2, overridden=True)):
        answer = await interaction.response()
        await fake.until(interaction.followups.copy)
        assert (answer.text, answer.ephemeral, answer.files[0].data) == ("general 2\nDone", True, PNG)
    assert [each.content for each in fake.messages(scene.channel)] == ["public", "public"]


async def test_callback_rules(fake, scene):
    async def suggest(interaction, typed):
        return [app_commands.Choice(name=str(number), value=str(number)) for number in range(int(typed))]

    @scene.client.tree.command(description="d", guild=scene.room.guild)
    @app_commands.autocomplete(persona=suggest)
    async def ask(interaction, persona: str):
        await interaction.response.send_message(persona)

    await scene.client.tree.sync(guild=scene.room.guild)
    assert len(await fake.autocomplete(scene.ada, scene.channel, "ask", "persona", "25")) == 25
    with pytest.raises(AssertionError, match="Gave up"):
        await fake.autocomplete(scene.ada, scene.channel, "ask", "persona", "26", timeout=0)
    await fake.until(lambda: [each.code for each in fake.refused] == [50035])

    late = fake.run_command(scene.ada, scene.channel, "ask", persona="x", age_s=4)
    with pytest.raises(AssertionError, match="after the deadline"):
        await late.response()
    assert fake.refused[-1].code == 10062

    timely = fake.run_command(scene.ada, scene.channel, "ask", persona="never offered")
    assert (await timely.response()).content == "never offered"
    with refused(40060):
        route = Route("POST", f"/interactions/{timely.id}/{timely.token}/callback")
        await scene.client.http.request(route, json={"type": 5})
    await scene.client.http.request(
        Route("DELETE", f"/webhooks/{scene.bot.id}/{timely.token}/messages/@original")
    )
    assert timely.messages == []


async def test_command_limits(scene):
    optional = {"type": 3, "name": "a", "description": "d"}
    for change in [
        {"name": "Upper"},
        {"description": "x" * 101},
        {"options": [optional, optional]},
        {"options": [optional, optional | {"name": "b", "required": True}]},
        {"options": [optional | {"name": f"o{number}"} for number in range(26)]},
        {"options": [optional | {"type": 1, "options": [optional | {"type": 1}]}]},
    ]:
        command = {"name": "ask", "description": "d"} | change
        with refused(50035):
            await scene.client.http.bulk_upsert_global_commands(scene.bot.id, [command])


async def test_violations_fail_the_test_even_when_swallowed():
    with pytest.raises(AssertionError, match=r"(?s)unknown route.*forbidden fields \['nonce'\]"):
        async with FakeDiscord() as fake, aiohttp.ClientSession() as session:
            hook = fake.add_webhook(fake.add_channel(fake.add_guild()), "Luma")
            url = f"{fake.api_url}/webhooks/{hook.id}/{hook.token}"
            async with session.get(f"{fake.api_url}/nowhere"), session.post(url, json={"nonce": "1"}):
                pass


async def test_the_openapi_description_catches_what_the_rules_miss_if_it_is_given(fake, scene):
    await scene.room.send(embed=discord.Embed(title="x", colour=1 << 24))
    caught = ["OpenAPI" in violation for violation in fake.violations]
    fake.violations.clear()
    assert caught == ([True] if os.environ.get("DISCORD_OPENAPI") else [])


async def test_until_explains_itself(fake, scene):
    fake.say(scene.ada, scene.channel, "only this")
    with pytest.raises(AssertionError, match=r"(?s)by=scene\.bot.*ada: 'only this'"):
        await fake.until(lambda: fake.messages(scene.channel, by=scene.bot), timeout=0)
