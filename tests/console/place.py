"""The console behind the verbs of the rooms' contract."""

from types import SimpleNamespace

from tests.console.conftest import Console


class ConsolePlace(Console):
    def __init__(self, harness, shown, **sections):
        super().__init__(harness)
        self._shown, self._sections = shown, sections

    async def open(self):
        await self.start(**self._sections)

    restart = open

    async def command(self, name, **arguments):
        before = {entry.key for entry in await self._entries("notice")}
        if refusal := await self.act(name, **arguments):
            return refusal
        return next(entry.text for entry in await self._entries("notice") if entry.key not in before)

    async def act(self, name, **arguments):
        line = " ".join([f"/{name}", *map(str, arguments.values())])
        return (await self.request("POST", "/api/say", json={"text": line}))[1].get("error")

    async def turns(self):
        return [self._shown(entry.speaker, entry.text) for entry in await self._entries("persona")]

    async def notices(self):
        return [entry.text for entry in await self._entries("notice")]

    async def files(self):
        files = [file for entry in await self._entries("notice") for file in entry.files]
        return {file["name"]: await self.get(file["url"]) for file in files}

    async def _entries(self, kind):
        page = await self.watch()
        await page.close()
        return [SimpleNamespace(**entry) for entry in page.entries.values() if entry["kind"] == kind]
