"""Round robin and weighted chance, which replace the choice of speaker and nothing else."""

from collections import Counter

import numpy as np
import pytest

from bot.config import Config
from bot.forces import ForceModel
from bot.forces.simulation import simulate
from bot.services import force_model
from personas import Cast


@pytest.fixture(scope="module")
def scheduled(cast, embedder):
    usual = force_model(Config(), cast, embedder)
    return lambda scheduler, cast=cast: ForceModel(
        cast, usual.settings.model_copy(update={"scheduler": scheduler}), usual.space
    )


def test_round_robin_repeats_one_order_that_the_seed_sets(scheduled, cast):
    first, second = (
        [each.speaker for each in simulate(scheduled("round_robin"), cast, 70, np.random.default_rng(seed))]
        for seed in (1, 2)
    )
    assert sorted(first[:7]) == sorted(cast.names) and first == first[:7] * 10 != second


def test_weighted_chance_follows_talkativeness_among_the_candidates(scheduled, cast):
    weights = dict(zip(cast.names, [4, 2, 1, 1, 0, 9, 9], strict=True))
    forces = scheduled(
        "weighted", Cast([p.model_copy(update={"talkativeness": weights[p.name]}) for p in cast])
    )
    rng = np.random.default_rng(0)
    bodies = forces.start(rng)
    counts = Counter(forces.decide(bodies, (), cast.names[:5], rng).speaker for _ in range(2000))
    shares = [counts[name] / 2000 for name in cast.names]
    assert shares == pytest.approx([0.5, 0.25, 0.125, 0.125, 0, 0, 0], abs=0.03)


def test_the_bodies_move_alike_under_every_scheduler(scheduled, cast):
    start = scheduled("forces").start(np.random.default_rng(0))
    usual, *others = (
        scheduled(name).decide(start, (), cast.names, np.random.default_rng(1)).bodies
        for name in ("forces", "round_robin", "weighted")
    )
    assert all((each.position == usual.position).all() and (each.tone == usual.tone).all() for each in others)


@pytest.mark.parametrize(("scheduler", "reason"), [("round_robin", "waited longest"), ("weighted", "lot")])
async def test_in_a_room_mentions_and_exclusions_hold_and_why_names_the_rule(harness, scheduler, reason):
    await harness.start(forces={"scheduler": scheduler}, room={"provoke_turns": 8, "follow_up_turns": 0})
    room = await harness.room()
    await room.command("/mute Tala")
    await room.command("/provoke What is a fair price?")
    speakers = room.speakers
    assert len(speakers) == 8 and "Tala" not in speakers and all(map(str.__ne__, speakers, speakers[1:]))
    why = (await room.command("/why")).text
    assert reason in why and "urge" not in why.lower()
    await room.say(f"@{speakers[-1]} why?")
    assert room.speakers[8:] == speakers[-1:] and "addressed" in (await room.command("/why")).text
