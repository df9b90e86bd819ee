"""The reply to a slash command, sent so that trying again never doubles a part of it."""

import logging

import aiohttp
import discord

from bot.commands import Reply
from bot.rooms.discord import access
from bot.rooms.discord.access import Channel
from bot.rooms.discord.room import QUIETLY, packed, post_of
from storage import Post

TOKEN_SECONDS = 14 * 60  # Discord takes replies for a quarter of an hour.
ATTACHING = discord.Permissions(attach_files=True)
_UNKNOWN_MESSAGE = 10008

log = logging.getLogger(__name__)


class Response:
    def __init__(
        self,
        interaction: discord.Interaction,
        channel: Channel,
        reply: Reply,
        private: bool,
        session: aiohttp.ClientSession | None,
    ) -> None:
        """With `session`, discord.py does not send again by itself after a 5xx."""
        self._interaction = interaction
        self._channel = channel
        self._reply = reply
        self._private = private
        self._hidden = private or reply.refused
        self._parts_done = 0
        self.posts: list[Post] = []  # Those that everyone sees.
        interaction.followup.session = session or interaction.followup.session

    async def send(self, again: bool) -> list[Post]:
        """Goes on from the part that failed. Raises RoomError."""
        try:
            for number, (text, files) in enumerate(packed(self._reply.notice)):
                if number >= self._parts_done:
                    shown = await self._send_part(number, text, files)
                    self.posts += [post_of(shown, self._channel)] if shown and not self._hidden else []
                    self._parts_done += 1
        except access.SEND_ERRORS as error:
            raise access.send_failure(self._channel, error) from None
        return self.posts

    async def _send_part(self, number: int, text: str, files: list[discord.File]) -> discord.Message | None:
        interaction = self._interaction
        if number == 0 and self._private == self._hidden:
            mentions = QUIETLY["allowed_mentions"]
            return await interaction.edit_original_response(
                content=text, attachments=files, allowed_mentions=mentions
            )
        if number == 0:
            # Who sees a response is fixed when it is deferred, and a refusal concerns the asker alone.
            try:
                await interaction.delete_original_response()
            except discord.NotFound as error:
                if error.code != _UNKNOWN_MESSAGE:
                    raise
        if self._hidden or access.lacking(self._channel, access.SPEAKING | ATTACHING):
            return await self._follow_up(text, files)
        return await self._channel.send(text, files=files, nonce=f"{interaction.id}-{number}", **QUIETLY)

    async def _follow_up(self, text: str, files: list[discord.File]) -> discord.Message | None:
        """A follow-up has no nonce and cannot be looked for. So it is sent again only if it surely failed."""
        try:
            sent: discord.Message = await self._interaction.followup.send(
                text, files=files, ephemeral=self._hidden, wait=True, **QUIETLY
            )
        except access.NETWORK_ERRORS as error:
            if isinstance(error, aiohttp.ClientConnectorError) or getattr(error, "status", None) == 503:
                raise
            log.warning("Part of a reply may not have reached Discord (%s).", type(error).__name__)
            return None
        return sent
