"""The short note that is posted in the room. To fit, quotations get shorter, and then the least parts go."""

from analysis.basins.names import MEANINGS
from analysis.digest import sentences
from analysis.digest.contents import Digest
from analysis.digest.mapping import Mapping, side_name
from analysis.digest.markup import linked, plain, quoted, units, units_seen
from analysis.digest.quotes import shorten
from analysis.digest.standing import write_standing
from analysis.digest.story import Story

# Two posts on Discord, where a link takes about 100. What a reader sees is under half of it.
MAX_UNITS = 1900
_WITH_LINKS = 2 * MAX_UNITS
# From the fullest form down: the longest quotation, and the most entries in a list.
_FORMS = ((200, 4), (180, 3), (160, 2), (120, 2), (120, 1), (70, 1), (40, 1), (30, 0))


def write_note(digest: Digest) -> str:
    """A question's standing has a limit of its own, and comes after what was decided."""
    for most, entries in _FORMS:
        head, rest = _parts(Mapping(digest, most, entries))
        if _fits("\n\n".join([*head, *rest])):
            break
    # Only links or names of freakish length need this. The title and the last line stay.
    while not _fits("\n\n".join([*head, *rest])):
        longest = max([*head[1:], *rest[:-1]], key=units)
        (rest if longest in rest else head).remove(longest)
    standing = [write_standing(digest.standing, digest.say)] if digest.standing else []
    return "\n\n".join([*head, *standing, *rest])


def _fits(text: str) -> bool:
    return units(text) <= _WITH_LINKS and units_seen(text) <= MAX_UNITS


def _parts(mapping: Mapping) -> tuple[list[str], list[str]]:
    """The title with the outcomes, and the dialogues."""
    digest, rest = mapping.digest, []
    head = [f"**{plain(shorten(digest.title, 120))}**", *mapping.outcomes(digest.stories, digest.outcomes)]
    if stories := sorted(digest.told_apart, key=lambda each: -each.turns):
        rest = [
            *mapping.story(stories[0]),
            _other_dialogues(mapping, stories[1:]),
            mapping.open_questions(stories),
        ]
    rest += [digest.coverage, _last_line(mapping, stories[0]) if stories else ""]
    return list(filter(None, head)), list(filter(None, rest))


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


def _last_line(mapping: Mapping, main: Story) -> str:
    digest, size = mapping.digest, mapping.turns(mapping.digest.tally.turns)
    if len(digest.stories) > 1:
        size = f"{digest.say('{count} dialogues', count=len(digest.stories))}, {size}"
    if not (basin := main.analysis.basin):
        return f"{size}."
    if digest.translations:
        return f"{size}. {digest.say(f'The talk {MEANINGS[basin]}')} ({basin})."
    return f"{size}. {sentences.pattern(main)}"
