"""The force model against the law worked by hand, and against its targets."""

import numpy as np
import pytest

from bot.config import Config, ForceSettings
from bot.config.loading import assemble_cast
from bot.forces import Bodies, ForceModel, label
from bot.forces.simulation import simulate
from bot.services import force_model
from personas import Cast, Persona
from tests.forces import measures as measure

BARE_LAW = {"space": "line", "spring": 0, "drag": 0, "position_noise": 0, "tone_noise": 0}


@pytest.fixture(scope="module")
def forces(cast, embedder):
    return force_model(Config(), cast, embedder)


def varied(forces, cast, **changes):
    return ForceModel(cast, forces.settings.model_copy(update=changes), forces.space)


def test_two_steps_on_the_line_equal_the_law_worked_by_hand(embedder):
    bodies = {"A": (1, -0.5), "B": (2, 0), "C": (4, 1)}
    cast = Cast([Persona(name=n, lens=n, voice=n, mass=mass, position=x) for n, (mass, x) in bodies.items()])
    settings = ForceSettings(**BARE_LAW, G=0.1, epsilon=0.25, dt=0.5, tone_coupling=2)
    forces, rng = force_model(Config(forces=settings), cast, embedder), np.random.default_rng(0)

    # F(A,B) = 0.1*1*2/(0.25+0.25) = 0.4;  F(A,C) = 0.1*1*4/(2.25+0.25) = 0.16
    # F(B,C) = 0.1*2*4/(1+0.25) = 0.64
    # a = (0.4+0.16)/1, (0.64-0.4)/2, -(0.16+0.64)/4 = 0.56, 0.12, -0.2;  v = a*0.5
    first = forces.decide(forces.start(rng), (), cast.names, rng).bodies
    assert first.velocity[:, 0] == pytest.approx([0.28, 0.06, -0.1])
    assert first.position[:, 0] == pytest.approx([-0.22, 0.06, 0.9])
    assert first.tone == pytest.approx([0.56, 0.12, -0.2])

    # A keeps its speed and gains (0.1*2/(0.28^2+0.25) + 0.1*4/(1.12^2+0.25))*0.5; its tone meets the bound.
    second = forces.decide(first, (), cast.names, rng).bodies
    assert second.velocity[0, 0] == pytest.approx(0.28 + (0.2 / 0.3284 + 0.4 / 1.5044) * 0.5)
    assert second.velocity[:, 0] @ [1, 2, 4] == pytest.approx(0)
    assert second.tone[0] == 1


def test_on_the_line_a_message_sits_at_its_speaker_or_where_its_words_lie(embedder):
    config = Config(cast={"folder": "classic"}, forces={"space": "line"})
    forces = force_model(config, assemble_cast(config.cast), embedder)
    bodies = forces.start(np.random.default_rng(0))
    lab, ethics = embedder.embed(
        ["How do I measure a voltage in the lab?", "What is the meaning of goodness?"]
    )
    assert forces.hear((), bodies, lab, "Rigel")[0].position == [0.7]
    assert (
        forces.hear((), bodies, lab, None)[0].position < 0 < forces.hear((), bodies, ethics, None)[0].position
    )


@pytest.mark.parametrize(("replies", "shuffled"), [(None, True), (1, True), (2, True), (1, False)])
def test_an_unaddressed_question_goes_to_the_fitting_persona(forces, embedder, replies, shuffled):
    questions = measure.read_questions(measure.QUESTIONS / "held_out.tsv")
    assert len(questions) >= 70
    embeddings = embedder.embed_cached([question for _, question in questions])
    assert measure.routing(forces, questions, embeddings, replies, shuffled) >= 0.85


def test_30_000_turns_stay_fair_bounded_apart_and_free_of_cycles(forces, cast):
    figures = measure.long_run(forces, cast, 30_000, seed=0)
    assert figures["least share"] >= 0.10 and figures["greatest share"] <= 0.20
    assert figures["longest silence"] <= 21
    assert figures["farthest from home"] < 1 and figures["closest two bodies"] > 0.5
    assert figures["strongest repeat"] < 0.5


def test_too_much_gravity_merges_the_bodies(forces, cast):
    assert measure.long_run(varied(forces, cast, G=1), cast, 1000, seed=0)["closest two bodies"] < 0.2


@pytest.mark.parametrize("seed", range(5))
def test_gravity_changes_the_order_and_moves_subjects_and_moods(forces, cast, seed):
    still = {"position_noise": 0, "tone_noise": 0}
    assert (
        measure.dialogue(forces, cast, seed)[0] != measure.dialogue(varied(forces, cast, G=0), cast, seed)[0]
    )
    assert measure.dialogue(varied(forces, cast, **still), cast, seed)[1] >= 4
    assert measure.dialogue(varied(forces, cast, **still, G=0), cast, seed)[1] == 0


def test_a_seed_repeats_a_run_and_bodies_survive_json(forces, cast):
    first, again, other = (
        list(simulate(forces, cast, 30, np.random.default_rng(seed)))[-1].bodies for seed in (1, 1, 2)
    )
    assert Bodies.from_json(first.to_json()).to_json() == again.to_json() != other.to_json()


@pytest.mark.parametrize("space", ["meaning", "line"])
@pytest.mark.parametrize("size", [1, 2, 3, 15])
def test_any_cast_works_and_everyone_speaks(cast, embedder, size, space):
    topics = [topic for persona in cast for topic in persona.topics[:3]]
    members = Cast([Persona(name=f"P{n}", lens=topics[n], voice="x") for n in range(size)])
    forces = force_model(Config(forces={"space": space}), members, embedder)
    decisions = list(simulate(forces, members, 300, np.random.default_rng(0)))
    assert {decision.speaker for decision in decisions} == set(members.names)
    assert np.abs(decisions[-1].bodies.position).max() < 3


def test_labels_divide_the_axis_and_hold_beyond_it():
    assert [label(x, "abc") for x in (-9, -0.34, -0.33, 0.33, 0.34, 1, 9)] == list("aabbccc")
