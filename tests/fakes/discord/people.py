"""What people, and bots and webhooks that are not under test, do in a channel."""

from . import permissions
from .errors import ImpossibleAction
from .interactions import Interaction, command_data, find_command
from .model import File, Webhook
from .world import World


class People(World):
    def say(self, author, channel, content, *, reply_to=None, ping=True, files=None, age_s=0, deliver=True):
        """Post as a person, a bot or a webhook.

        `ping` is the reply's mention switch, `files` maps names to bytes, `age_s` back-dates the message,
        and `deliver=False` loses its event.
        """
        if isinstance(author, Webhook):
            if reply_to or author.channel is not (channel.parent or channel):
                raise ImpossibleAction("a webhook posts only in its own channel, and cannot reply")
        elif not permissions.has(author, channel, permissions.to_send(channel)):
            raise ImpossibleAction(f"{author.name} may not post in #{channel.name}")
        if reply_to and reply_to.channel is not channel:
            raise ImpossibleAction("a reply must be in the channel of the message that it answers")
        return self.post(
            channel,
            author,
            content=content.strip(),
            reference=reply_to,
            allowed_mentions=None if ping else {"parse": ["users", "roles", "everyone"]},
            files=[File(name, data, id=self.ids.next()) for name, data in (files or {}).items()],
            age_s=age_s,
            deliver=deliver,
        )

    def edit(self, message, content):
        self.revise(message, content=content.strip())

    def run_command(self, user, channel, command, /, *, bot=None, overridden=False, age_s=0, **options):
        """Run a command such as "circle pause".

        `overridden` means that an admin opened the command to this user. `age_s` makes the interaction
        that old on arrival. `bot` is needed only when two bots register one name.
        """
        return self._interact(user, channel, command, options, None, bot, overridden, age_s)

    async def autocomplete(
        self, user, channel, command, option, typed="", /, *, bot=None, timeout=10, **options
    ):
        """Return the (name, value) pairs offered after typing `typed` into `option`."""
        interaction = self._interact(user, channel, command, options | {option: typed}, option, bot, False, 0)
        await self.until(lambda: interaction.choices is not None, timeout, what=f"choices for {interaction}")
        return interaction.choices

    def _interact(self, user, channel, command, options, focused, bot, overridden, age_s):
        path = command.removeprefix("/").split()
        bot, registered = find_command([bot] if bot else self.bots.values(), channel.guild, path[0])
        if not permissions.has(user, channel, permissions.Permission.USE_APPLICATION_COMMANDS):
            raise ImpossibleAction(f"{user.name} may not use commands in #{channel.name}")
        needed = registered["default_member_permissions"]
        # Zero means administrators only.
        if needed is not None and not overridden:
            bits = int(needed) or permissions.Permission.ADMINISTRATOR
            if not permissions.has(user, channel, bits):
                raise ImpossibleAction(f"{user.name} lacks the permissions ({needed}) for /{path[0]}")
        data = command_data(registered, path[1:], options, focused, user, channel)
        interaction = Interaction(self, bot, user, channel, " ".join(path), focused is not None, age_s)
        self.interactions[interaction.token] = interaction
        # Interactions need neither an intent nor sight of the channel.
        for session in self.gateway.sessions_of(bot):
            if session.serves(channel.guild):
                session.send("INTERACTION_CREATE", interaction.payload(data))
        return interaction
