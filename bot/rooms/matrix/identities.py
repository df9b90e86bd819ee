"""The circle's accounts, and who is who among them."""

from collections.abc import Mapping
from dataclasses import dataclass

from bot.rooms.matrix.account import Account
from personas import Cast


@dataclass
class Identities:
    cast: Cast
    main: Account
    personas: Mapping[str, Account]

    def persona_of(self, user: str) -> str | None:
        return next((name for name, account in self.personas.items() if account.user_id == user), None)

    def is_ours(self, user: str) -> bool:
        return user == self.main.user_id or self.persona_of(user) is not None
