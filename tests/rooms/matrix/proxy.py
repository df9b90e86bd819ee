"""A reverse proxy in front of Synapse, for the faults that a healthy homeserver will not make on demand."""

from collections import deque

import aiohttp
from aiohttp import web
from yarl import URL


class Proxy:
    def __init__(self, target):
        self._target = target
        self._faults = {}
        self.paths = []

    async def __aenter__(self):
        self._session = aiohttp.ClientSession()
        self._runner = web.ServerRunner(
            web.Server(self._handle, handler_cancellation=True, access_log=None), shutdown_timeout=0.1
        )
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()
        await self._session.close()

    def once(self, path_part, fault):
        """The next request with this in its path goes to `fault`, which is given a way to pass it on."""
        self._faults.setdefault(path_part, deque()).append(fault)

    def answer(self, path_part, status, body=None, **headers):
        async def fault(forward):
            return web.json_response(body or {}, status=status, headers=headers)

        self.once(path_part, fault)

    def lose_answer(self, path_part):
        async def fault(forward):
            await forward()
            return web.Response(status=502, text="<h1>Bad Gateway</h1>")

        self.once(path_part, fault)

    @property
    def faults_left(self):
        return sum(map(len, self._faults.values()))

    def count(self, path_part):
        return sum(path_part in path for path in self.paths)

    async def _handle(self, request):
        self.paths.append(request.path)

        async def forward():
            url = URL(self._target + request.raw_path, encoded=True)
            headers = {
                key: request.headers[key]
                for key in ("Authorization", "Content-Type")
                if key in request.headers
            }
            async with self._session.request(
                request.method, url, data=await request.read(), headers=headers
            ) as got:
                return web.Response(status=got.status, body=await got.read(), content_type=got.content_type)

        for part, faults in self._faults.items():
            if faults and part in request.path:
                return await faults.popleft()(forward)
        return await forward()
