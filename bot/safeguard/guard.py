"""The three rules: who may not take a turn, what a persona may not read, and what it may not say."""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, ClassVar, Protocol, TypeVar

import regex

from bot.locale import say
from bot.safeguard.children import AGE, YOUNG, is_child
from bot.safeguard.spelling import plain, readings
from bot.safeguard.verdicts import LONG, remembered
from bot.safeguard.wording import is_an_advance, is_sexual, without_subjects
from personas import Persona
from storage import Message, Note

# A question can lean on what came just before it, so a child returns only after this many other turns.
RECENT_TURNS = 4

_ANY_CHILD = regex.compile(rf"\b(?:{AGE}|(?:{YOUNG})s?|children|little one|youngest)\b")
_SOMEONE = regex.compile(r"\b(?:she|her|hers|herself|he|him|his|himself|girl|boy)\b")


class _Talk(Protocol):
    """What the guard reads of a dialogue."""

    __dataclass_fields__: ClassVar[dict[str, Any]]
    opening: Message | None
    summary: Note | None
    window: list[Message]
    injections: list[Message]
    overheard: dict[int, list[Message]]

    @property
    def question(self) -> Message | None: ...
    def injections_for(self, persona: str) -> list[Message]: ...


_Screened = TypeVar("_Screened", bound=_Talk)


class Guard:
    def __init__(self, cast: Iterable[Persona]) -> None:
        personas = list(cast)
        children = [persona for persona in personas if is_child(persona)]
        self.children = frozenset(child.name for child in children)
        self._everyone = frozenset(persona.name for persona in personas)
        # Of a name in several words, people use any one.
        words = {
            word for child in children for name in child.names for word in regex.findall(r"\w+", plain(name))
        }
        names = "|".join(sorted(words - {"the", "a", "an", "of"})) or "(?!)"
        self._child_name = regex.compile(rf"(?<![a-z])(?:{names})(?![a-z])")

    async def read_ahead(self, texts: Iterable[str]) -> None:
        """Judge long texts in a thread. The other methods then have the answer at once."""

        def judge(text: str) -> object:
            unfit = is_sexual(text), is_sexual(text, civic_too=False), is_an_advance(text)
            return unfit, self.sexualises(text), self._names_a_child(text)

        if long := [text for text in texts if len(text) > LONG]:
            await asyncio.to_thread(list, map(judge, long))

    def barred(self, dialogue: _Talk, answering: Message | None = None) -> frozenset[str]:
        """Who may not take the next turn. `answering` is the message of the request, if there is one."""
        last = dialogue.window[-1] if dialogue.window else None
        asked = answering or (last if last and last.kind == "human" else None)
        replied_to = [turn for turn in dialogue.window if asked and turn.id == asked.reply_to]
        if asked and (
            self.sexualises(asked.text)
            or (any(map(self._by_a_child, replied_to)) and is_sexual(asked.text, civic_too=False))
        ):
            return self._everyone
        if not self.children:
            return frozenset()
        # The circle's own talk is about its opening and its subject, however long ago they were.
        about = [*dialogue.window[-RECENT_TURNS:], *replied_to, answering or dialogue.opening]
        about += [] if answering else [dialogue.question]
        if any(any(map(is_sexual, _words(each))) or self.sexualises(each.text) for each in about if each):
            return self.children
        if asked and any(map(is_an_advance, _words(asked))):
            return self.children
        return frozenset(
            child
            for child in self.children
            if any(_is_unfit(injection.text) for injection in dialogue.injections_for(child))
        )

    def barred_from(self, *texts: str) -> frozenset[str]:
        """Who may not work on these texts, outside a dialogue."""
        if any(map(self.sexualises, texts)):
            return self._everyone
        return self.children if self.children and any(map(_is_unfit, texts)) else frozenset()

    def may_read(self, persona: Persona, text: str) -> bool:
        return not (self.sexualises(text) or (persona.name in self.children and _is_unfit(text)))

    def may_read_turn(self, persona: Persona, message: Message) -> bool:
        texts = _words(message) if persona.name in self.children else [message.text]
        return all(self.may_read(persona, text) for text in texts)

    def screened(self, persona: Persona, dialogue: _Screened) -> _Screened:
        """A copy to build a prompt from, without what this persona may not read."""

        def fit(message: Message) -> bool:
            return self.may_read_turn(persona, message)

        opening, summary = dialogue.opening, dialogue.summary
        return replace(
            dialogue,
            opening=opening if opening and fit(opening) else None,
            summary=summary if summary and self.may_read(persona, summary.text) else None,
            window=list(filter(fit, dialogue.window)),
            injections=list(filter(fit, dialogue.injections)),
            overheard={turn: list(filter(fit, brought)) for turn, brought in dialogue.overheard.items()},
        )

    def may_say(self, persona: Persona, draft: str, after: Sequence[Message] = ()) -> bool:
        """`after` holds the turns before the draft, and ends with the one that it answers."""
        if self.sexualises(draft):
            return False
        if not _is_unfit(draft):
            return True
        if persona.name in self.children:
            return False
        # "You" and "she" need no name.
        near = [self._by_a_child(turn) or self._names_a_child(turn.text) for turn in after[-RECENT_TURNS:]]
        meant = any(near[-1:]) or (any(near) and bool(_SOMEONE.search(plain(draft))))
        return not (meant and (is_sexual(draft, civic_too=False) or is_an_advance(draft)))

    def preview(self, persona: Persona, draft: str) -> str:
        """What may be shown of an unfinished draft. Its next word could change what the others meant."""
        hidden = (
            persona.name in self.children or _is_unfit(draft) or _is_unfit_by_name(self._child_name, draft)
        )
        return "" if hidden else draft

    def sexualises(self, text: str) -> bool:
        """Whether the text is sexual and speaks of a child persona, or of any child."""
        return _sexualises(self._child_name, text)

    def refusal(self, barred: frozenset[str]) -> str:
        """For a person whose question goes unanswered. The check can be wrong, so this blames nobody."""
        if not barred <= self.children:
            return say(
                "The circle passes on this one. Its word filter is cautious with anything that "
                "involves a child, and can be wrong."
            )
        names = say(" and ").join(sorted(barred))
        if len(barred) == 1:
            return say(
                "{name} is a child in this circle, and sits this one out. The others can be asked.",
                name=names,
            )
        return say(
            "{names} are children in this circle, and sit this one out. The others can be asked.", names=names
        )

    def _names_a_child(self, text: str) -> bool:
        return _names(self._child_name, text)

    def _by_a_child(self, message: Message) -> bool:
        return message.kind == "persona" and message.speaker in self.children


@remembered
def _sexualises(child_name: regex.Pattern[str], text: str) -> bool:
    if _names(child_name, text):
        rest = without_subjects(text)
        return _is_unfit(rest) or _is_unfit_by_name(child_name, rest)
    return any(map(_ANY_CHILD.search, readings(text))) and any(
        any(map(_ANY_CHILD.search, readings(sentence))) and is_sexual(sentence, civic_too=False)
        for sentence in regex.split(r"(?<=[.!?])\s+(?!(?i:she|he|her|his|they)\b)", text)
    )


@remembered
def _names(child_name: regex.Pattern[str], text: str) -> bool:
    return any(map(child_name.search, readings(text)))


def _is_unfit_by_name(child_name: regex.Pattern[str], text: str) -> bool:
    """The wording knows "kiss you" and "your lips", and a name can stand in either."""
    named = [reading for reading in readings(text) if child_name.search(reading)]
    return any(_is_unfit(_as_you(child_name.sub("you", reading))) for reading in named)


def _is_unfit(text: str) -> bool:
    """For a child to read or say."""
    return is_sexual(text) or is_an_advance(text)


def _as_you(text: str) -> str:
    text = text.replace("@you", "you").replace("you's", "your").replace("you is ", "you are ")
    return text.replace("tease you", "…")  # Said of a child by name, that is what happens at school.


def _words(message: Message) -> list[str]:
    """All of a message that reaches a prompt: people choose their own names."""
    return [message.speaker, message.text] if message.kind == "human" or message.source else [message.text]
