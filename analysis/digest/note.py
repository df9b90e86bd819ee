"""The short note that is posted in the room. To fit, quotations get shorter, and then the least parts go."""

from analysis.digest import sentences
from analysis.digest.contents import Digest
from analysis.digest.markup import counted, linked, plain, quoted, units
from analysis.digest.quotes import shorten
from analysis.digest.story import Story

MAX_UNITS = 1900
# From the fullest form down: the longest quotation, and the most entries in a list.
_FORMS = ((180, 4), (130, 3), (100, 2), (70, 2), (60, 1), (40, 1), (30, 0))


def write_note(digest: Digest) -> str:
    for most, entries in _FORMS:
        parts = _parts(digest, most, entries)
        if units(text := "\n\n".join(parts)) <= MAX_UNITS:
            return text
    # Only links or names of freakish length get this far. The title and the figures stay.
    while units(text := "\n\n".join(parts)) > MAX_UNITS:
        parts.remove(max(parts[1:-1], key=units))
    return text


def _parts(digest: Digest, most: int, entries: int) -> list[str]:
    main, stories = digest.main, digest.stories
    turning = [sentences.turning(moment, most) for moment in main.turnings[:1]]
    parts = [
        f"**{plain(shorten(digest.title, 120))}**\n{_size(digest)}",
        sentences.opening(main, most),
        " ".join(filter(None, [sentences.course(main), sentences.pattern(main), *turning])),
    ]
    if disputes := [(story.disagreement, story) for story in stories if story.disagreement]:
        sharpest, story = max(disputes, key=lambda pair: pair[0].sharpness)
        parts.append(sentences.disagreement(sharpest, most) + _elsewhere(story, digest))
    parts += [sentences.open_question(question, most) for question in main.open_questions[:1]]
    steered = [
        sentences.steering(s, most // 2 + 20) + _elsewhere(story, digest)
        for story in stories
        for s in story.steerings
    ]
    parts += steered[:entries]
    if len(steered) > entries:
        parts.append(f"The full report has {counted(len(steered) - entries, 'more injection')}.")
    parts.append(_other_dialogues(digest, most // 2 + 20, entries))
    if digest.past:
        parts.append(sentences.comparison(digest, digest.past))
    parts += [sentences.shares(digest, 4 + 3 * entries), sentences.figures(digest)]
    return [part for part in parts if part]


def _size(digest: Digest) -> str:
    turns, main = counted(digest.tally.turns, "turn"), digest.main
    if len(digest.stories) == 1:
        return f"One dialogue of {turns}."
    began = f"began at {sentences.when(main, digest)} and " if main.began else ""
    return f"{counted(len(digest.stories), 'dialogue')}, {turns}. The longest {began}ran to {main.turns:,}."


def _elsewhere(story: Story, digest: Digest) -> str:
    return "" if story is digest.main else f" (in the {sentences.when(story, digest)} dialogue)"


def _other_dialogues(digest: Digest, most: int, entries: int) -> str:
    main = digest.main
    others = [story for story in digest.stories if story is not main]
    longest = sorted(others, key=lambda story: -story.turns)[:entries]
    lines = []
    for story in filter(longest.__contains__, others):
        time = linked(sentences.when(story, digest), story.opening.link if story.opening else None)
        asked = f" {quoted(story.opening, most)}" if story.opening else ""
        basin = f", {story.analysis.basin}" if story.analysis.basin else ""
        lines.append(f"- {time}{asked} ({counted(story.turns, 'turn')}{basin})")
    if len(others) > len(longest):
        lines.append(f"- {counted(len(others) - len(longest), 'more dialogue')} in the full report")
    return "\n".join(["**Also:**", *lines]) if lines else ""
