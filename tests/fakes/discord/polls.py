"""Discord's limits on polls, and the announcement of a result."""

from .checks import length, only
from .errors import invalid
from .model import Poll


def checked(data):
    only(data, {"question", "answers", "duration", "allow_multiselect", "layout_type"}, "a poll")
    only(data.get("question"), {"text"}, "a poll's question")
    length(data["question"].get("text"), 1, 300, "poll.question.text")
    answers = data.get("answers") or []
    if not 1 <= len(answers) <= 10:
        raise invalid("poll.answers", "Must be between 1 and 10 in length.")
    for index, answer in enumerate(answers):
        only(answer, {"poll_media"}, "a poll's answer")
        only(answer.get("poll_media"), {"text", "emoji"}, "a poll's answer")
        length(answer["poll_media"].get("text"), 1, 55, f"poll.answers.{index}.poll_media.text")
    # discord.py sends a float and does not round it, so 1.0 passes here and 0.5 does not.
    hours = 24 if data.get("duration") is None else data["duration"]
    if hours not in range(1, 769):
        raise invalid("poll.duration", "Must be a whole number between 1 and 768.")
    texts = [answer["poll_media"]["text"] for answer in answers]
    return Poll(data["question"]["text"], texts, int(hours), bool(data.get("allow_multiselect")))


def result_embed(poll):
    tally = poll.tally
    most = max(tally.values())
    fields = {
        "poll_question_text": poll.question,
        "victor_answer_votes": most,
        "total_votes": len(poll.votes),
    }
    leaders = [answer_id for answer_id, count in tally.items() if count == most]
    # A tie has no victor.
    if most and len(leaders) == 1:
        fields |= {"victor_answer_id": leaders[0], "victor_answer_text": poll.answers[leaders[0] - 1]}
    return {
        "type": "poll_result",
        "fields": [{"name": name, "value": str(value), "inline": False} for name, value in fields.items()],
    }
