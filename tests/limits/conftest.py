import pytest

ONE_ANSWER = {"follow_up_turns": 0, "reaction_turns": 0}


@pytest.fixture
def limited(harness):
    """Starts the circle with these limits, and gives a room where a mention costs one call."""

    async def start(**limits):
        await harness.start(limits=limits, room=ONE_ANSWER, model={"warm_up": False})
        return await harness.room()

    return start
