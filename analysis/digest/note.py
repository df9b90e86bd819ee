"""The short note that is posted in the room. To fit, quotations get shorter, and then the least parts go."""

from analysis.basins.names import MEANINGS
from analysis.digest import sentences
from analysis.digest.contents import Digest
from analysis.digest.mapping import Mapping, side_name
from analysis.digest.markup import linked, plain, quoted, units
from analysis.digest.quotes import shorten
from analysis.digest.story import Story

# Two posts on Discord, where a link takes about 100. What a reader sees is under half of it.
MAX_UNITS = 1900
_WITH_LINKS = 2 * MAX_UNITS
# From the fullest form down: the longest quotation, and the most entries in a list.
_FORMS = ((200, 4), (180, 3), (160, 2), (120, 2), (120, 1), (70, 1), (40, 1), (30, 0))


def write_note(digest: Digest) -> str:
    for most, entries in _FORMS:
        parts = _parts(Mapping(digest, most, entries))
        if _fits(text := "\n\n".join(parts)):
            return text
    # Only links or names of freakish length get this far. The title and the last line stay.
    while not _fits(text := "\n\n".join(parts)):
        parts.remove(max(parts[1:-1], key=units))
    return text


def _fits(text: str) -> bool:
    shown = "".join(
        part.partition(">)")[2] if number else part for number, part in enumerate(text.split("(<"))
    )
    return units(text) <= _WITH_LINKS and units(shown) <= MAX_UNITS


def _parts(mapping: Mapping) -> list[str]:
    digest = mapping.digest
    others = sorted(
        (each for each in digest.stories if each is not digest.main), key=lambda each: -each.turns
    )
    parts = [
        f"**{plain(shorten(digest.title, 120))}**",
        *mapping.outcomes(digest.stories, digest.outcomes),
        *mapping.story(digest.main),
        _other_dialogues(mapping, others),
        mapping.open_questions([digest.main, *others]),
        _last_line(mapping),
    ]
    return [part for part in parts if part]


def _other_dialogues(mapping: Mapping, longest_first: list[Story]) -> str:
    digest, shown, lines = mapping.digest, longest_first[: mapping.entries], []
    for story in filter(shown.__contains__, digest.stories):
        drawn = story.map
        about = drawn.points[0].quote if drawn.points and not drawn.is_debate else story.opening
        sides = ", ".join(
            f"{plain(side_name(digest, story, side))} {drawn.sides.count(side)}" for side in (1, -1)
        )
        size = mapping.turns(story.turns) + (f"; {sides}" if drawn.is_debate else "")
        time = linked(sentences.when(story, digest), about.link if about else None)
        words = [
            time,
            quoted(about, mapping.most // 2 + 20) if about else "",
            f"({size})",
        ]
        lines.append(f"- {' '.join(filter(None, words))}")
    if more := len(longest_first) - len(shown):
        lines.append(f"- {digest.say('{count} more in the full report', count=more)}")
    return "\n".join([f"**{digest.say('Also')}:**", *lines]) if lines else ""


def _last_line(mapping: Mapping) -> str:
    digest, size = mapping.digest, mapping.turns(mapping.digest.tally.turns)
    if len(digest.stories) > 1:
        size = f"{digest.say('{count} dialogues', count=len(digest.stories))}, {size}"
    if not (basin := digest.main.analysis.basin):
        return f"{size}."
    if digest.translations:
        return f"{size}. {digest.say(f'The talk {MEANINGS[basin]}')} ({basin})."
    return f"{size}. {sentences.pattern(digest.main)}"
