"""Which of a dialogue's notes an edit makes untrue, or would leave holding words that were taken back."""

from collections.abc import Callable, Set

from storage.erasure.marks import Mark, traces, words


def outdates(old: str, new: str, taken_out: Set[Mark]) -> Callable[[str, bool], bool]:
    """A test of a note's text and of whether it is a journal entry. `taken_out` leaves the personas' turns.

    An edit that removes most of a message is as good as deleting it. After a smaller one, a journal entry
    goes only if it repeats what was removed, since it cannot be written again. A summary can be, so any
    removed word is enough, even "not".
    """
    before, after = set(words(old)), set(words(new))
    removed = before - after
    is_small = len(removed) <= max(len(before) / 2, 1)

    def test(note: str, is_journal: bool) -> bool:
        repeats = not taken_out.isdisjoint(traces(note))
        return not is_small or repeats or not (is_journal or removed.isdisjoint(words(note)))

    return test
