"""The personas that moderators added in chat, as JSON. Each belongs to one server or Matrix room."""

from storage.database import Database


class Personas:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def of(self, community: str) -> list[str]:
        sql = "SELECT persona FROM personas WHERE community = ? ORDER BY name"
        return [row[0] for row in await self._database.rows(sql, community)]

    async def save(self, community: str, name: str, persona: str) -> None:
        await self._database.write("REPLACE INTO personas VALUES (?, ?, ?)", community, name, persona)

    async def remove(self, community: str, name: str | None = None) -> None:
        """Without a name, all of them."""
        sql = "DELETE FROM personas WHERE community = ? AND coalesce(name = ?, TRUE)"
        await self._database.write(sql, community, name)
