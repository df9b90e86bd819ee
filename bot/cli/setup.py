"""`setup`."""

import asyncio
import getpass
import sys
from typing import Annotated

import typer

from bot.cli.options import configure
from bot.cli.setup_model import model
from bot.errors import SetupError

app = typer.Typer()
setup = typer.Typer(help="Guided set-up of a model or a chat platform.", no_args_is_help=True)
app.add_typer(setup, name="setup")
setup.command()(model)

TRIES = 3
TERMS = """\
Discord's developer terms ask this of whoever runs a bot:
- Publish a privacy policy (docs/privacy-policy.md is a template). Enter its address in the application's
  settings, and as privacy.policy_url, so that /help shows it.
- Keep the data directory and its backups on an encrypted disk, and erase what you no longer need.
- With a hosted model, have the host's written agreement that it only processes the messages for you.
- Use the messages for the bot's stated function alone, and report a breach to Discord and to members."""


@setup.command()
def discord(context: typer.Context) -> None:
    """From nothing to an invite link."""
    from bot.config.loading import assemble_cast
    from bot.config.secrets import save_secret, secret
    from bot.rooms.discord import access

    config = configure(context)
    cast = assemble_cast(config.cast)

    def identify(token: str, variable: str = access.TOKEN) -> access.Application:
        return asyncio.run(access.identify(token, variable))

    token, application = secret(access.TOKEN), None
    for tries_left in range(TRIES, -1, -1):
        if token:
            try:
                application = identify(token)
                break
            except SetupError as error:
                if not (tries_left and sys.stdin.isatty()):
                    raise
                _say(str(error))
        else:
            _say(
                f"1. Open {access.PORTAL} and choose New Application. Call it Circle.\n"
                "2. Choose Bot. Under Privileged Gateway Intents switch on Message Content Intent. Save.\n"
                "3. On the same page choose Reset Token, and copy the token."
            )
        token = _ask_for_token()
    assert token and application
    if token != secret(access.TOKEN):
        _say(f"The token is kept in {save_secret(config.data_dir, access.TOKEN, token)}, owner only.")
        if secret(access.TOKEN):
            _say(f"If {access.TOKEN} is set in the environment or in .env, remove it: that one wins.")

    while not application.reads_messages:
        if not sys.stdin.isatty():
            raise access.missing_intent(application.id)
        _say(f"{access.missing_intent(application.id)} Then press Enter.")
        if not sys.stdin.readline():
            raise typer.Abort
        application = identify(token)

    print(f"Invite {application.name} to your server:\n{application.invite_link()}")
    for persona, own_token in access.persona_tokens(cast).items():
        own = identify(own_token, access.token_variable(persona))
        print(f"Invite {persona}'s own bot too:\n{own.invite_link(access.SPEAKING)}")
    _say(TERMS)
    _say("Then start Circle with ./run, and type /enable in a channel.")


@setup.command()
def matrix(
    context: typer.Context,
    homeserver: Annotated[str, typer.Option(metavar="URL", help="Such as https://matrix.example.org.")],
    invite: Annotated[list[str], typer.Option(metavar="USER", help="You, as in @you:example.org.")],
    encrypted: Annotated[bool, typer.Option("--encrypted", help="Encrypt the room end to end.")] = False,
) -> None:
    """Make the accounts and a room, and invite you to it.

    Set MATRIX_SHARED_SECRET or MATRIX_REGISTRATION_TOKEN. For accounts that exist, as on matrix.org,
    set MATRIX_PASSWORD, or MATRIX_ACCESS_TOKEN_CIRCLE, MATRIX_ACCESS_TOKEN_LUMA and so on.
    It can be stopped at any time: the next run goes on from there.
    """
    from bot.config.loading import assemble_cast
    from bot.rooms.matrix.saved import MAIN, Folder
    from bot.rooms.matrix.setup import set_up

    config = configure(context)
    cast = assemble_cast(config.cast)
    while True:
        saved = asyncio.run(set_up(config, cast, homeserver, invite, encrypted=encrypted))
        if not any(saved.logins[name].approval for name in (MAIN, *cast.names)):
            break
        if sys.stdin.isatty():
            _say("Press Enter after each approval, or Ctrl-D to leave it for later.")
        if not (sys.stdin.isatty() and sys.stdin.readline()):
            _say(f"Once you have approved, run {saved.command} again.")
            break
    print(f"The room {saved.room} is ready for {', '.join(saved.moderators)}.")
    _say(f"The tokens and keys are kept in {Folder(config.data_dir).path}, owner only.")
    _say("Accept the invitation in your Matrix client, and start Circle with ./run.")


def _ask_for_token() -> str:
    try:
        token = getpass.getpass("Paste the token (it stays hidden): ") if sys.stdin.isatty() else input()
    except EOFError:
        token = ""
    if not (token := token.strip().strip("\"'").removeprefix("Bot ")):
        raise SetupError(
            "No token was given. Run `circle setup discord` again and paste it, or set DISCORD_TOKEN."
        )
    return token


def _say(text: str) -> None:
    print(text, file=sys.stderr)
