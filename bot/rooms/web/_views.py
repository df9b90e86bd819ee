"""Who holds which view, from what a dialogue has saved."""

from bot.rooms.web.wire import Json, excerpt
from bot.text.sentences import sentences
from storage import DialogueRecord, Store


async def views(store: Store, dialogue: DialogueRecord) -> Json | None:
    """None without a debate, or if an erasure has taken its question or its answers."""
    if not (debate := dialogue.state.get("debate")):
        return None
    question = await store.messages.get(debate["question"])
    answers = [note.text for each in debate["answers"] if (note := await store.notes.get(each))]
    if not (question and debate["sides"]) or len(answers) < len(debate["answers"]):
        return None
    turns = {turn.id: turn for turn in await store.messages.among(debate["stated"].values())}

    def holder(name: str) -> Json:
        turn = turns.get(debate["stated"].get(name))
        words = turn and excerpt("".join(sentences(turn.text)[:2]))
        said = turn and {"id": turn.id, "turn": turn.turn, "text": words}
        return {"name": name, "moved_by": debate["moved_by"].get(name), "said": said}

    sides = [
        {
            "answer": answers[side] if answers else None,
            "holders": [holder(name) for name, own in debate["sides"].items() if own == side],
        }
        for side in (range(len(answers)) or sorted(set(debate["sides"].values())))
    ]
    return {"question": excerpt(question.text), "sides": sides}
