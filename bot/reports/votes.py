"""A vote's motion, options and result in words."""

from dataclasses import dataclass

from analysis.digest.markup import plain
from bot.locale import say
from storage import Message
from storage.redaction import redact
from storage.text.markup import in_plain_sight
from storage.votes import Vote


@dataclass(frozen=True)
class Count:
    vote: Vote
    question: Message

    @property
    def motion(self) -> str:
        """Without a list of options that follows it."""
        text, start = self.question.text, self.vote.options[0][0] if self.vote.options else 0
        asked, mark, _ = text[:start].partition("?")
        return " ".join(in_plain_sight(redact(asked + mark if mark else text)).split())

    @property
    def options(self) -> list[str]:
        named = (in_plain_sight(redact(self.question.text[start:end])) for start, end in self.vote.options)
        return [each[:1].upper() + each[1:] if each.islower() else each for each in named] or [
            say("Yes"),
            say("No"),
            say("Unsure"),
        ]

    def result(self) -> str:
        """The last poll's totals, and who moved, on one line of Markdown."""
        return " ".join(filter(None, [self._totals(self.vote.totals[-1]), self._moves()]))

    def announcement(self) -> str:
        *earlier, last = self.vote.totals
        lines = [say("**The vote has closed:** {motion}", motion=plain(self.motion))]
        if not earlier:
            return "\n".join([*lines, self._totals(last)])
        lines += [f"{say('Before the debate')}: {self._totals(earlier[0])}"]
        return "\n".join([*lines, f"{say('After the debate')}: {self._totals(last)}", self._moves()]).strip()

    def _totals(self, totals: list[int]) -> str:
        if not any(totals):
            return say("Nobody voted.")
        return ", ".join(f"{plain(each)} {n}" for each, n in zip(self.options, totals, strict=True)) + "."

    def _moves(self) -> str:
        if (moves := self.vote.moves) is None:
            return ""
        if not (both := sum(count for _, _, count in moves)):
            return say("Nobody voted both times, so no move can be told.")
        options = [plain(each) for each in self.options]
        moved = [
            say("{count} from {old} to {new}", count=count, old=options[old], new=options[new])
            for old, new, count in moves
            if old != new
        ]
        if not moved:
            return say("Of the {both} who voted both times, nobody moved.", both=both)
        return say(
            "Of the {both} who voted both times, these moved: {moves}.", both=both, moves=", ".join(moved)
        )
