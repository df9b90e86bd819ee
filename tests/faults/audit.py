"""Compares what was asked with what the rooms show and the store holds."""

import re
import sqlite3
from collections import Counter, defaultdict
from contextlib import closing
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Mention:
    post: str
    persona: str
    words: str  # No other mention has these.
    opted_out: bool = False  # It is not stored, and earns a notice.


@dataclass(frozen=True)
class Stored:
    id: int
    kind: str
    speaker: str
    text: str
    reply_to: int | None = None


@dataclass
class Findings:
    counts: Counter = field(default_factory=Counter)
    faults: defaultdict = field(default_factory=lambda: defaultdict(list))  # Examples, by kind.


COMMAND_FAILED = "That did not work."  # An `!ask` that meets a full disk is refused, where a message waits.
FAULTS = (
    "mention not stored",
    "mention stored twice",
    "mention neither answered nor told why",
    "mention answered or told twice",
    "answer by the wrong persona or to the wrong message",
    "turn stored but not shown",
    "message shown twice",
    "turn shown but not stored",
    "notice stored but not shown",
    "digest missing",
    "digest posted twice",
    "store damaged",
)


def read_store(path, room):
    with closing(sqlite3.connect(path, timeout=60)) as database:
        sql = "SELECT id, kind, speaker, text, reply_to FROM messages WHERE room = ? ORDER BY id"
        return [Stored(*row) for row in database.execute(sql, [room])]


def check_store(path, findings):
    with closing(sqlite3.connect(path, timeout=60)) as database:
        damage = [row for row in database.execute("PRAGMA integrity_check") if row != ("ok",)]
        for row in (*damage, *database.execute("PRAGMA foreign_key_check")):
            findings.faults["store damaged"].append(row)


def check_room(mentions, days, shown, stored, findings):
    """Every reply of the scripted model is unique, so a text stands for a turn."""
    turns = [each for each in stored if each.kind == "persona" and each.reply_to]
    times_shown = _check_turns(turns, shown, findings)
    _check_digests(days, shown, findings)
    _check_notices([each for each in stored if each.kind == "notice"], shown, findings)
    for mention in mentions:
        rows = [each.id for each in stored if each.kind == "human" and each.text.endswith(mention.words)]
        told = [each for each in shown if not each.persona and each.reply_to == mention.post]
        if not rows and any(each.text.startswith(COMMAND_FAILED) for each in told):
            findings.counts["commands that failed"] += 1
        elif len(rows) != (not mention.opted_out):
            findings.faults["mention stored twice" if rows else "mention not stored"].append(mention.words)
        answers = [turn for turn in turns if turn.reply_to in rows and times_shown[turn.id]]
        findings.counts.update(mentions=1, answered=bool(answers), told=bool(told and not answers))
        if not answers and not told:
            findings.faults["mention neither answered nor told why"].append(mention.words)
        elif len(answers) + len(told) > 1:
            findings.faults["mention answered or told twice"].append(mention.words)
        for turn in answers:
            parts = [each for each in shown if each.persona and _squeezed(each.text) in _squeezed(turn.text)]
            if any(e.persona != mention.persona or e.reply_to not in (None, mention.post) for e in parts):
                findings.faults["answer by the wrong persona or to the wrong message"].append(mention.words)


def _check_turns(turns, shown, findings):
    """A long turn is shown in parts. Returns how often each turn is shown whole."""
    parts = [_squeezed(each.text) for each in shown if each.persona]
    everything, known = "".join(dict.fromkeys(parts)), "\n".join(_squeezed(turn.text) for turn in turns)
    replies = Counter((each.text, each.reply_to) for each in shown if not each.persona and each.reply_to)
    for text, count in (Counter(parts) + replies).items():
        if count > 1:
            findings.faults["message shown twice"].append(text[:60])
    for text in set(parts):
        if text not in known:
            findings.faults["turn shown but not stored"].append(text[:60])
    times_shown = {turn.id: everything.count(_squeezed(turn.text)) for turn in turns}
    for turn in turns:
        if not times_shown[turn.id]:
            findings.faults["turn stored but not shown"].append(turn.text[:60])
    findings.counts["split"] += max(len(set(parts)) - len(turns), 0)
    return times_shown


def _check_notices(stored, shown, findings):
    """One that is shown twice answers the same message twice, which the other checks find."""
    findings.counts["notices"] += len(stored)
    lost = Counter(each.text for each in stored) - Counter(each.text for each in shown if not each.persona)
    for text in lost.elements():
        findings.faults["notice stored but not shown"].append(text[:60])


def _check_digests(days, shown, findings):
    notices = [each for each in shown if not each.persona]
    files = Counter(name for each in notices for name in each.files)
    for day in days:
        title = f"{day:%A} {day.day} {day:%B %Y}"
        notes = sum(title in each.text.partition("\n")[0] for each in notices if len(each.files) != 1)
        counts = (notes, files[f"digest-{day}.png"], files[f"digest-{day}.md"])
        findings.counts["digests"] += 1
        if min(counts) == 0:
            findings.faults["digest missing"].append(str(day))
        if max(counts) > 1:
            findings.faults["digest posted twice"].append(str(day))


def _squeezed(text):
    """Without what splitting adds or drops."""
    return re.sub(r"```\w*|\s+", "", text)
