"""A wire-level fake of Discord, REST and gateway, for the unmodified discord.py.

    async with FakeDiscord() as fake:      # points discord.py at itself; a subprocess needs
        guild = fake.add_guild()           # fake.api_url and fake.gateway_url
        channel = fake.add_channel(guild)
        bot = fake.add_bot("Circle", guild)
        ada = fake.add_member(guild, "ada", nick="Ada")
        ...                                # start a client with bot.token, and close it inside the block
        fake.say(ada, channel, f"{bot.mention} hello")
        [reply] = await fake.until(lambda: fake.messages(channel, by=bot))
        answer = await fake.run_command(ada, channel, "circle status", verbose=True).response()

Only `until`, `delivered`, `autocomplete` and `response` are awaited. The rest acts at once.

Set-up (admin.py, world.py)
    add_guild, add_channel, add_thread, add_member, add_bot, add_role, add_webhook, invite, kick, outage,
    set_permissions, revoke, overwrite, archive, edit_role, rename_role, delete_role, delete_webhook,
    delete_channel. @everyone grants nothing, so a bot holds exactly what it was invited with. A bot can
    edit only roles made after it joined. A foreign bot is one that never connects.

People (people.py, world.py)
    say, edit, delete, bulk_delete, start_typing, run_command, autocomplete. What Discord's app would not
    allow raises ImpossibleAction.

Faults (faults.py, gateway.py)
    fake.faults: fail, rate_limit, drop, hold, refuse_name, clear. Routes go by the names of their handlers
    in routes/, as in `fake.faults.fail("execute_webhook", 502, after=True)`.
    fake.gateway: drop, invalidate, refuse_handshake, paused. `fake.deliver(message)` repeats an event.

Watching (server.py, model.py)
    messages(channel), posted (deleted and ephemeral ones too), webhooks(channel), typing, requests,
    calls(route), refused, guild.role_named(name), guild.role_of(bot), bot.commands, gateway.identifies,
    gateway.resumes, gateway.connected(bot).

Strictness
    Breaking a limit or lacking a permission gets Discord's error. An unknown route or field is also put in
    `fake.violations`, which fails the test on exit. If DISCORD_OPENAPI names Discord's OpenAPI description,
    requests are checked against it too, except those already refused as invalid (50035).

discord.py's own waits
    2 s before ready (`guild_ready_timeout`), 5 s before a second identify (`before_identify_hook`), and
    1 s before the first retry of a 5xx. Bot calls do not retry a 503; webhook calls do.

Not modelled: DMs, forums, private threads, threads on no message, reactions, clicks, modals, context menus,
attachment downloads, and rate limits other than injected ones.
"""

from .errors import ImpossibleAction
from .permissions import INVITE, SPEAK_ONLY, Permission
from .server import FakeDiscord

__all__ = ["INVITE", "SPEAK_ONLY", "FakeDiscord", "ImpossibleAction", "Permission"]
