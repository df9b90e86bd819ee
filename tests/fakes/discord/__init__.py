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
    add_guild, add_channel, add_forum, add_thread, add_to_thread, add_member, remove_member, add_bot,
    add_role, give_role, take_role, add_webhook, invite, kick, outage, set_permissions, revoke, overwrite,
    archive, edit_role, rename_role, delete_role, delete_webhook, delete_channel. @everyone grants nothing,
    so a bot holds exactly what it was invited with: INVITE, or OLD_INVITE, which lacks Create Polls. A bot
    can edit only roles made after it joined. A foreign bot is one that never connects.

People (people.py, world.py)
    say (with files, forward, embeds or poll), add_post, edit, delete, bulk_delete, start_typing, vote,
    run_command, autocomplete, use_menu, click. What Discord's app would not allow raises ImpossibleAction.
    What Discord does by itself: unfurl, end_poll.

Threads (routes/threads.py)
    A private thread is visible to its members and to holders of Manage Threads. Posting in a thread joins
    it, and a mention there adds the person or bot. An archived thread refuses edits and joining.

Files (attachments.py)
    An attachment's URL serves its bytes until the message is deleted. `Upload(data, size=, content_type=)`
    in place of the bytes makes the attachment claim something false.

Clicks (interactions.py, components.py)
    `click` and `use_menu` return the same handle as `run_command`. Where the answer changes the clicked
    message (callback 7, or 6 and then an edit), `response()` gives that message.

Polls (polls.py, routes/polls.py)
    A poll ends only by the expire route or `end_poll`. The route answers before the final count, which
    follows at once unless `fake.finalizes_polls` is false. With it comes a message of type 46 under the
    author's name.

Faults (faults.py, gateway.py)
    fake.faults: fail, rate_limit, drop, hold, refuse_name, clear. Routes go by the names of their handlers
    in routes/, as in `fake.faults.fail("execute_webhook", 502, after=True)`.
    fake.gateway: drop, invalidate, refuse_handshake, paused. `fake.deliver(message)` repeats an event.

Watching (server.py, model.py)
    messages(channel), posted (deleted and ephemeral ones too), webhooks(channel), typing, requests,
    calls(route), refused, downloads, message.buttons, message.poll, thread.members, guild.role_named(name),
    guild.role_of(bot), bot.commands, gateway.identifies, gateway.resumes, gateway.connected(bot).

Strictness
    Breaking a limit or lacking a permission gets Discord's error. An unknown route or field is also put in
    `fake.violations`, which fails the test on exit. If DISCORD_OPENAPI names Discord's OpenAPI description,
    requests are checked against it too, except those already refused as invalid (50035).

discord.py's own waits
    2 s before ready (`guild_ready_timeout`), 5 s before a second identify (`before_identify_hook`), and
    1 s before the first retry of a 5xx. Bot calls do not retry a 503; webhook calls do.

Not modelled: DMs, forum tags, reactions, modals, using selects and user menus, Components V2, forwards by a
bot, the expiry of attachment links, THREAD_LIST_SYNC, the refusal of interactions in an archived thread, and
rate limits other than injected ones.
"""

from .attachments import Upload
from .errors import ImpossibleAction
from .permissions import INVITE, OLD_INVITE, SPEAK_ONLY, Permission
from .server import FakeDiscord

__all__ = ["INVITE", "OLD_INVITE", "SPEAK_ONLY", "FakeDiscord", "ImpossibleAction", "Permission", "Upload"]
