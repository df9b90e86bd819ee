"""The personas that were added in chat, as JSON. Each belongs to a server, private thread or Matrix room."""

from storage.database import Database
from storage.erasure.forgotten import pseudonym


def forgotten_key(community: str, name: str) -> str:
    return f"forgotten persona {pseudonym(f'{community} {name}')}"


class Personas:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def of(self, community: str) -> list[str]:
        sql = "SELECT persona FROM personas WHERE community = ? ORDER BY name"
        return [row[0] for row in await self._database.rows(sql, community)]

    async def added_by(self, author: str) -> list[tuple[str, str]]:
        """Each with its community."""
        rows = await self._database.rows("SELECT community, persona FROM personas WHERE author = ?", author)
        return [(row[0], row[1]) for row in rows]

    async def all(self) -> list[str]:
        return [row[0] for row in await self._database.rows("SELECT persona FROM personas")]

    async def add(self, community: str, name: str, persona: str, author: str) -> None:
        await self._database.write("DELETE FROM platform_state WHERE key = ?", forgotten_key(community, name))
        await self._database.write(
            "REPLACE INTO personas VALUES (?, ?, ?, ?)", community, name, persona, author
        )

    async def note_forgotten(self, community: str, name: str) -> None:
        """It goes with its author, and no backup is to bring it back."""
        await self._database.write(
            "REPLACE INTO platform_state VALUES (?, '')", forgotten_key(community, name)
        )

    async def change(self, community: str, name: str, new_name: str, persona: str) -> None:
        sql = "UPDATE personas SET name = ?, persona = ? WHERE community = ? AND name = ?"
        await self._database.write(sql, new_name, persona, community, name)

    async def remove(self, community: str, name: str) -> None:
        await self._database.write("DELETE FROM personas WHERE community = ? AND name = ?", community, name)
