"""What an event holds besides its text: a file or a poll."""

import re
from urllib.parse import quote

from nio import EncryptionError
from nio.crypto.attachments import decrypt_attachment

from bot.errors import RoomError
from bot.rooms.base import Quotation, SharedFile
from bot.rooms.matrix.client import Client, Json
from bot.rooms.matrix.events import Event, field

POLL = "org.matrix.msc3381.poll"
POLL_STARTS = (f"{POLL}.start", "m.poll.start")
TEXT = "org.matrix.msc1767.text"
WITH_A_FILE = ("m.image", "m.file", "m.video", "m.audio")


def files_of(content: Json, client: Client) -> tuple[SharedFile, ...]:
    sealed = field(content, "file", kind=dict)
    address = re.fullmatch(r"mxc://([^/]+)/([\w-]+)", field(sealed or content, "url", kind=str))
    if not (address and content.get("msgtype") in WITH_A_FILE):
        return ()

    async def read() -> bytes:
        server, media = (quote(part, safe="") for part in address.groups())
        body = await client.get_file(f"/_matrix/client/v1/media/download/{server}/{media}")
        if not sealed:
            return body
        key, digest = field(sealed, "key", "k", kind=str), field(sealed, "hashes", "sha256", kind=str)
        try:
            return bytes(decrypt_attachment(body, key, digest, field(sealed, "iv", kind=str)))
        except (EncryptionError, ValueError):
            raise RoomError("The file cannot be decrypted.") from None

    size = field(content, "info", kind=dict).get("size")
    name = field(content, "filename", kind=str) or field(content, "body", kind=str)
    return (SharedFile(name, size if isinstance(size, int) else None, read),)


def quotations_of(event: Event) -> tuple[Quotation, ...]:
    if event.type not in POLL_STARTS:
        return ()
    poll = field(event.content, POLL_STARTS[0], kind=dict) or field(event.content, "m.poll", kind=dict)
    answers = (f"- {_text(each)}" for each in field(poll, "answers", kind=list)[:20])
    return (Quotation("poll", "\n".join([_text(poll.get("question")), *answers])),)


def _text(block: object) -> str:
    stable = next(iter(field(block, "m.text", kind=list)), None)
    return (field(block, TEXT, kind=str) or field(stable, "body", kind=str)).encode(errors="replace").decode()
