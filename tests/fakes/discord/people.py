"""What people, and bots and webhooks that are not under test, do in a channel."""

import dataclasses

from . import attachments, mentions, payloads, permissions, polls
from .errors import ImpossibleAction, Refusal
from .gateway import POLLS
from .interactions import AUTOCOMPLETE, CLICK, COMMAND, Interaction, command_data, find_command
from .model import BUTTON, MESSAGE_MENU, Bot, Message, Webhook, button_label
from .permissions import Permission
from .world import World


class People(World):
    def say(
        self,
        author,
        channel,
        content="",
        *,
        reply_to=None,
        ping=True,
        files=None,
        forward=None,
        embeds=None,
        poll=None,
        age_s=0,
        deliver=True,
    ):
        """Post as a person, a bot or a webhook.

        `ping` is the reply's mention switch, `files` maps names to bytes or Uploads, `forward` is a text or
        a message, `poll` is (question, answers), `age_s` back-dates the message, and `deliver=False` loses
        its event.
        """
        if channel.forum:
            raise ImpossibleAction("a forum holds only posts; open one with add_post")
        if isinstance(author, Webhook):
            if reply_to or forward or author.channel is not (channel.parent or channel):
                raise ImpossibleAction("a webhook posts only in its own channel, and cannot reply or forward")
        elif not permissions.has(author, channel, permissions.to_send(channel)):
            raise ImpossibleAction(f"{author.name} may not post in #{channel.name}")
        elif poll and not permissions.has(author, channel, Permission.SEND_POLLS):
            raise ImpossibleAction(f"{author.name} may not send polls in #{channel.name}")
        if reply_to and reply_to.channel is not channel:
            raise ImpossibleAction("a reply must be in the channel of the message that it answers")
        if reply_to and forward:
            raise ImpossibleAction("a message is a reply or a forward, not both")
        return self.post(
            channel,
            author,
            content=content.strip(),
            reference=reply_to,
            allowed_mentions=None if ping else {"parse": ["users", "roles", "everyone"]},
            files=self._files(files),
            forward=self._snapshot(author, channel, forward) if forward else None,
            embeds=[{"type": "rich"} | embed for embed in embeds or []],
            poll=_poll(*poll) if poll else None,
            age_s=age_s,
            deliver=deliver,
        )

    def add_post(self, forum, by, title, text, *, files=None, age_s=0):
        """Open a forum post and return its thread. The starter is its first message, and shares its id."""
        if not forum.forum:
            raise ImpossibleAction(f"#{forum.name} is not a forum")
        hooked = isinstance(by, Webhook) and by.channel is forum
        if not (hooked or permissions.has(by, forum, Permission.SEND_MESSAGES)):
            raise ImpossibleAction(f"{by.name} may not open a post in #{forum.name}")
        thread = self.open_thread(forum, by, title, id=self.ids.next(age_s))
        self.post(thread, by, id=thread.id, content=text.strip(), files=self._files(files))
        return thread

    def edit(self, message, content):
        if message.poll:
            raise ImpossibleAction("a poll cannot be edited")
        self.revise(message, content=content.strip())

    def vote(self, user, message, answer):
        """Choose an answer by its text. Unless the poll allows several, it replaces the earlier choice."""
        poll = message.poll
        _check_on_screen(user, message)
        if isinstance(user, Bot):
            raise ImpossibleAction("applications cannot vote")
        if poll is None or poll.ended or answer not in poll.answers:
            raise ImpossibleAction(f"{message} has no open poll with the answer {answer!r}")
        vote = user, poll.answers.index(answer) + 1
        if vote in poll.votes:
            return
        for earlier in [each for each in poll.votes if each[0] is user and not poll.multiple]:
            poll.votes.remove(earlier)
            self._publish_vote("MESSAGE_POLL_VOTE_REMOVE", message, *earlier)
        poll.votes.append(vote)
        self._publish_vote("MESSAGE_POLL_VOTE_ADD", message, *vote)

    def run_command(self, user, channel, command, /, *, bot=None, overridden=False, age_s=0, **options):
        """Run a command such as "circle pause". An attachment option takes (name, bytes or Upload).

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

    def use_menu(self, user, message, name, *, bot=None, overridden=False, age_s=0):
        """Choose an entry under Apps in a message's context menu."""
        _check_on_screen(user, message)
        channel = message.channel
        bot, registered = find_command(
            [bot] if bot else self.bots.values(), channel.guild, name, MESSAGE_MENU
        )
        _check_may_use(user, channel, registered, overridden)
        data = command_data(registered, [], {}, None, user, channel, self.origin)
        # The target comes whole even without the Message Content intent.
        target = {str(message.id): payloads.message(message, self.origin)}
        data |= {"target_id": str(message.id), "resolved": {"messages": target}}
        return self._submit(Interaction(self, bot, user, channel, name, COMMAND, age_s, message), data)

    def click(self, user, message, label, *, age_s=0):
        """Press a button. That takes sight of the message, and no other permission."""
        _check_on_screen(user, message)
        found = [each for each in message.button_payloads if button_label(each) == label]
        if len(found) != 1:
            raise ImpossibleAction(f"{len(found)} buttons are labelled {label!r} among {message.buttons}")
        if found[0].get("disabled") or not found[0].get("custom_id"):
            raise ImpossibleAction(f"{label!r} is disabled or a link, so no application hears of a click")
        bot = message.author.creator if isinstance(message.author, Webhook) else message.author
        interaction = Interaction(self, bot, user, message.channel, label, CLICK, age_s, message)
        return self._submit(interaction, {"component_type": BUTTON, "custom_id": found[0]["custom_id"]})

    def _interact(self, user, channel, command, options, focused, bot, overridden, age_s):
        path = command.removeprefix("/").split()
        bot, registered = find_command([bot] if bot else self.bots.values(), channel.guild, path[0])
        _check_may_use(user, channel, registered, overridden)
        files = {
            name: attachments.uploaded(self, *value)
            for name, value in options.items()
            if isinstance(value, tuple)
        }
        data = command_data(registered, path[1:], options | files, focused, user, channel, self.origin)
        kind = COMMAND if focused is None else AUTOCOMPLETE
        interaction = Interaction(self, bot, user, channel, " ".join(path), kind, age_s)
        interaction.files = list(files.values())
        return self._submit(interaction, data)

    def _submit(self, interaction, data):
        self.interactions[interaction.token] = interaction
        # Interactions need neither an intent nor sight of the channel.
        for session in self.gateway.sessions_of(interaction.bot):
            if session.serves(interaction.channel.guild):
                session.send("INTERACTION_CREATE", interaction.payload(data))
        return interaction

    def _files(self, files):
        return [attachments.uploaded(self, name, data) for name, data in (files or {}).items()]

    def _snapshot(self, author, channel, source):
        if isinstance(source, str):
            # The original of a bare text is one that nobody can fetch.
            made_up = Message(self.ids.next(), channel, author, author.name, source.strip())
            made_up.pings = mentions.pings(made_up)
            return made_up
        _check_on_screen(author, source)
        if source.poll or source.ephemeral:
            raise ImpossibleAction("polls and ephemeral messages cannot be forwarded")
        # A copy, which later edits do not reach. Snapshots do not nest.
        return dataclasses.replace(source.forward or source)

    def _publish_vote(self, event, message, user, answer_id):
        data = {"user_id": str(user.id), "message_id": str(message.id), "answer_id": answer_id}
        self._publish_in(message.channel, event, data, intent=POLLS)


def _poll(question, answers):
    listed = [{"poll_media": {"text": answer}} for answer in answers]
    try:
        return polls.checked({"question": {"text": question}, "answers": listed})
    except Refusal as refusal:
        raise ImpossibleAction(f"the poll breaks a limit: {refusal.body}") from None


def _check_on_screen(user, message):
    for_another = message.ephemeral and message.interaction.user is not user
    if message.deleted or for_another or not permissions.can_view(user, message.channel):
        raise ImpossibleAction(f"{user.name} cannot see {message}")


def _check_may_use(user, channel, command, overridden):
    if channel.forum or not permissions.has(user, channel, Permission.USE_APPLICATION_COMMANDS):
        raise ImpossibleAction(f"{user.name} may not use commands in #{channel.name}")
    needed = command["default_member_permissions"]
    if needed is None or overridden:
        return
    # Zero means administrators only.
    if not permissions.has(user, channel, int(needed) or Permission.ADMINISTRATOR):
        raise ImpossibleAction(f"{user.name} lacks the permissions ({needed}) for /{command['name']}")
