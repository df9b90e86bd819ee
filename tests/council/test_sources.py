"""No source, no figure: in a council too."""

import pytest


@pytest.mark.parametrize(
    ("task", "added", "stands"),
    [
        ("Should the town build a tram line?", "A Danish study found that trams pay.", False),
        ("Should the town build a tram line?", "It would cost €40 million.", False),
        ("The quote is €40 million. Should the town build a tram line?", "It would cost €40 million.", True),
        ("How much would two trams cost at €300 each?", "That makes €600.", True),
    ],
)
async def test_only_what_the_task_gave_or_asked_for_is_answered(convene, voices, task, added, stands):
    voices.say = dict.fromkeys(("answer", "exchange", "observe", "integrate"), f"Build the tram. {added}")
    answer = (await convene(task)).answer
    assert answer.startswith("Build the tram.") and (added in answer) == stands
