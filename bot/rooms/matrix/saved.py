"""What set-up has learnt: the homeserver, the accounts' secrets and the room. Only its owner may read it."""

import os
import secrets
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from pydantic import BaseModel, Field, ValidationError

from bot.errors import SetupError

MAIN = ""  # The circle's own account is filed under a name that no persona can have.


class Login(BaseModel):
    user: str  # A bare user name until the homeserver has answered with the full id.
    device: str = ""
    token: str = Field("", repr=False)
    password: str = Field("", repr=False)  # Only one that set-up made up; a given one is never kept.
    signing_keys: dict[str, str] = Field({}, repr=False)
    approval: str = ""  # The page on which its owner must first allow those keys to replace others.


class Saved(BaseModel):
    homeserver: str
    logins: dict[str, Login] = {}  # By persona.
    room: str | None = None
    moderators: list[str] = []
    pickle_key: str = Field(default_factory=lambda: secrets.token_urlsafe(32), repr=False)

    @property
    def command(self) -> str:
        """The command that mends or completes this set-up."""
        invited = next(iter(self.moderators), "USER")
        return f"`circle setup matrix --homeserver {self.homeserver} --invite {invited}`"


@dataclass(frozen=True)
class Folder:
    data_dir: Path

    @property
    def path(self) -> Path:
        return self.data_dir / "matrix"

    @property
    def file(self) -> Path:
        return self.path / "accounts.json"

    def key_store(self, login: Login) -> Path:
        return self.path / f"{quote(f'{login.user} {login.device}', safe='@')}.db"

    def make(self) -> None:
        for folder in (self.data_dir, self.path):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    def read(self) -> Saved | None:
        try:
            return Saved.model_validate_json(self.file.read_bytes())
        except FileNotFoundError:
            return None
        except ValidationError:  # Its text would quote the tokens.
            raise SetupError(
                f"{self.file} is damaged. Restore it from a backup, or move {self.path} away and run "
                "`circle setup matrix` again."
            ) from None

    def write(self, saved: Saved) -> None:
        """All or nothing, since a lost token can take minutes to replace and a lost key for ever."""
        draft = self.file.with_suffix(".new")
        draft.touch(mode=0o600)
        with draft.open("w", encoding="utf-8") as file:
            file.write(saved.model_dump_json(indent=1))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(self.file)
