"""Works out a part of what is shown of a dialogue once, and stores it until the dialogue changes."""

from collections.abc import Awaitable, Callable

from analysis.dialogue import METHOD
from bot.console.services import ConsoleServices
from bot.console.wire import Json
from storage import DialogueRecord


async def kept(
    console: ConsoleServices, dialogue: DialogueRecord, part: str, work: Callable[[], Awaitable[Json]]
) -> Json:
    """What `work` returns must hold nobody's words."""
    sources, revision = console.sources_of(dialogue.room), await console.store.people.revision()
    last, judge = await console.store.analyses.recent_turns(dialogue.id, 1), sources.reports.judge
    basis = f"{last[0].id if last else 0} {METHOD} {sources.embedder.name} {judge and judge.name}"
    if (result := await console.store.analyses.reading(dialogue.id, part, basis)) is None:
        result = await work()
        await sources.store.analyses.keep_reading(dialogue.id, part, basis, result, revision)
    return result
