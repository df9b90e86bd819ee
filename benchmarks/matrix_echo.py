"""The baseline of `benchmarks.matrix`: the least that a nio bot can do to answer a message.

python -m benchmarks.matrix_echo URL USER DEVICE STORE, with the token in ECHO_TOKEN
"""

import asyncio
import os
import sys

import nio


async def main(url, user, device, store):
    client = nio.AsyncClient(url, store_path=store)
    client.restore_login(user, device, os.environ["ECHO_TOKEN"])

    async def echo(room, event):
        if event.sender != user:
            content = {"msgtype": "m.text", "body": event.body}
            await client.room_send(room.room_id, "m.room.message", content, ignore_unverified_devices=True)

    client.add_event_callback(echo, nio.RoomMessageText)
    await client.sync_forever(30_000)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
