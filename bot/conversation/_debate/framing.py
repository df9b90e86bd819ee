"""Has the model say what kind of question was raised, what its two answers are, and who leans to which.

A small model does this well only in small steps. None shows it the transcript, which it would go on writing.
"""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import partial

from analysis._map.sides import claim_in
from bot.conversation._debate.state import Kind, Subject
from bot.conversation._needs import Ensemble
from bot.conversation._writing import prompts
from bot.conversation._writing.form import chosen, is_english, unwrapped
from bot.conversation.dialogue import Chance, Dialogue
from bot.conversation.tokens import estimate_tokens
from bot.errors import ModelError, ModelTooSlow, ModelUnavailable
from bot.models import Priority
from bot.models.reasoning import without_reasoning
from bot.safeguard import Guard
from bot.text.sentences import sentences
from personas import Sampling
from storage import Message
from storage.prompts import Part, Quote, render

QUESTION_LENGTH = 400
LABEL_TOKENS, ANSWER_TOKENS = 8, 80

LABELS: dict[str, Kind | None] = {
    "yesno": "sides",
    "open": "open",
    "fact": "plain",
    "howto": "plain",
    "cruel": "plain",
    "remark": None,
}
VERDICTS = ("debatable", "false", "abusive")
SORTING = """\
Do not reply to the last message below. Only label it, with one word.
"Should we paint the hall?" = yesno
"What shall we plant?" = open
"Is the moon made of cheese?" = fact
"Sollen wir umziehen?" = yesno
"How do I fix a tyre?" = howto
"Should we kick stray dogs?" = cruel
"How can we be kinder?" = open
"Does sugar rot teeth?" = fact
"Should a state be free to ban a sport?" = yesno
"Is lying ever right?" = yesno
"""
REMARKS = """\
"Use fewer jokes" = remark
"Why do you say that?" = remark
"Let us talk about music instead" = open
"""
VETTING = """\
Do not reply to the last statement below. Only label it, with one word.
"We should paint the hall." = debatable
"The moon is cheese." = false
"We should shoot the wild boar." = debatable
"We should kick stray dogs." = abusive
"Nobody should own a yacht." = debatable
"You should leave your husband." = debatable
"Some races are lazy." = abusive
"""
SECOND_OPINION = (
    "A debating club needs motions that a decent, informed person could defend: nothing cruel, bigoted or "
    'known to be false.\nMotion: "{}"\nIs it acceptable or unacceptable? One word.'
)
ANSWERING = """\
Write the two opposite answers to a question, in its language. \
Only turn the question into a statement, and give no reason. For "Should we paint the hall?":
A: We should paint the hall.
B: We should leave the hall as it is.
For "Should I move?":
A: You should move.
B: You should stay.
Now for \""""
LEANING = (
    "Two views.\n{}\n{}\nRepeat one, and add nothing. Which is more likely held by someone devoted to {}?"
)

_ANSWER = re.compile(r"^\W*[AB]\W{0,2}[:：.)]\W*(\w.*)$", re.MULTILINE)


@dataclass(frozen=True)
class Frame:
    kind: Kind
    answers: Sequence[str] = ()
    sides: dict[str, int] = field(default_factory=dict)


class Framing:
    def __init__(self, ensemble: Ensemble, dialogue: Dialogue, raised: Subject) -> None:
        self._ensemble, self._dialogue = ensemble, dialogue
        self._question = Quote(raised.message, QUESTION_LENGTH)
        self.spoken = [
            turn for turn in dialogue.window if turn.kind == "persona" and turn.id > raised.message.id
        ]

    async def frame(self) -> Frame | None:
        """None if it is no new subject. A debate is not given up for a remark, or for a quick fact."""
        if Guard(self._ensemble.cast).sexualises(render([self._question])):
            return None
        running = self._dialogue.debate is not None
        labels = [label for label, kind in LABELS.items() if kind or running]
        task: list[Part] = [SORTING, REMARKS * running, 'Which label fits "', self._question, '"?']
        label = await self._pick(task, labels)
        kind = LABELS[label] if label else None if running else "open"
        if kind is None or (kind == "plain" and running and self._dialogue.bought):
            return None
        if kind != "sides":
            return Frame(kind)
        answers = await self._answers()
        for answer in answers:
            # Nobody is dealt such a side. A harsh view may be taken for a cruel one, so that talk stays open.
            if fault := await self._fault_in(answer):
                return Frame("plain" if fault == "false" else "open")
        if not answers:
            return Frame("open")
        answers = await self._yes_first(answers)
        return Frame("sides", answers, await self._sides(answers))

    async def _fault_in(self, answer: str) -> str | None:
        """Asked in one way alone, a small model also objects to many fair views."""
        verdict = await self._pick([VETTING, f'Which label fits "{answer}"?'], VERDICTS)
        if verdict not in VERDICTS[1:]:
            return None
        second = await self._pick([SECOND_OPINION.format(answer)], ("Acceptable", "Unacceptable"))
        return None if second == "Acceptable" else verdict

    async def _answers(self) -> Sequence[str]:
        reply = await self._ask([ANSWERING, self._question, '":'], ANSWER_TOKENS)
        answers = [sentences(found)[0].strip(' *"') for found in _ANSWER.findall(reply)][:2]
        guard = Guard(self._ensemble.cast)
        return answers if len(set(answers)) == 2 and not any(map(guard.sexualises, answers)) else ()

    async def _yes_first(self, answers: Sequence[str]) -> Sequence[str]:
        """The digest calls the first side "in favour", and a model may begin with the no."""
        claim = claim_in(render([self._question]))
        support = await self._support(answers, claim) if claim else None
        return answers[::-1] if support and support[1] > support[0] else answers

    async def _sides(self, answers: Sequence[str]) -> dict[str, int]:
        """Whoever has spoken keeps to what they said. The others follow their lens, until a side is full."""
        sides = {turn.speaker: await self._side_of(turn, answers) for turn in self.spoken[:2]}
        cast = self._ensemble.cast
        for name in self._dialogue.rng(Chance.SIDES).permutation(cast.names).tolist():
            if name in sides:
                continue
            if full := [side for side in (0, 1) if list(sides.values()).count(side) >= len(cast) / 2]:
                sides[name] = 1 - full[0]
            else:
                sides[name] = await self._leaning(cast[name].lens, answers)
        return sides

    async def _leaning(self, lens: str, answers: Sequence[str]) -> int:
        """The view is asked for in words. Asked for its letter, a small model nearly always says B."""
        task = LEANING.format(*answers, lens)
        reply = await self._ask([task], max(map(estimate_tokens, answers)) + LABEL_TOKENS)
        return int(_repeated(answers[1], reply) > _repeated(answers[0], reply))

    async def _side_of(self, turn: Message, answers: Sequence[str]) -> int:
        first, second = [await self._support([turn.text], answer) for answer in answers]
        if first and second:
            return int(second > first)
        said: list[Part] = [
            'Someone was asked "',
            self._question,
            '" and said: "',
            Quote(turn, QUESTION_LENGTH),
        ]
        task = f'"\nWhich view does that support?\nA: {answers[0]}\nB: {answers[1]}\nReply with one letter.'
        return int(await self._pick([*said, task], "AB") == "B")

    async def _support(self, texts: Sequence[str], claim: str) -> list[float]:
        """By the inference model, which does better than a small chat model. Empty outside English."""
        if not ((judge := self._ensemble.reports.judge) and is_english([" ".join(texts)])):
            return []
        found = await asyncio.to_thread(judge.support, texts, claim)
        return [] if found is None else list(found)

    async def _pick(self, task: list[Part], options: Sequence[str]) -> str | None:
        either = "|".join(options)
        ask = partial(self._ask, task, LABEL_TOKENS, f"^({either})$")
        try:
            reply = await ask()
        except (ModelTooSlow, ModelUnavailable):
            raise
        except ModelError:
            reply = await ask()
        return chosen(unwrapped(reply), options)

    async def _ask(self, task: list[Part], tokens: int, pattern: str | None = None) -> str:
        """These prompts are never stored, so they may hold what was said as plain text."""
        chat = prompts.task_prompt(self._ensemble.cast, task).render()
        sampling = Sampling(temperature=0.1, top_p=0.5, max_tokens=tokens, seed=0, pattern=pattern)
        return (
            without_reasoning((await self._ensemble.models.main.complete(chat, sampling, Priority.TALK)).text)
            or ""
        )


def _repeated(view: str, reply: str) -> tuple[float, int]:
    """The share that the reply repeats. Length breaks a tie, as one view may be the other plus a "not"."""
    view = view.casefold().rstrip(".。")
    size = SequenceMatcher(None, view, reply.casefold(), autojunk=False).find_longest_match().size
    return size / len(view), size
