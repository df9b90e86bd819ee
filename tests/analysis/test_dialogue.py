import json
import shutil
import subprocess
import sys
from itertools import combinations

import numpy as np
import pytest

from analysis import fitted
from analysis.basins.names import CONFLICT, INQUIRY, ORDINARY, QUARREL, SCORED, TRANSITIONAL
from analysis.basins.timeline import timeline
from analysis.dialogue import analyze
from analysis.live import Signals, recent_signals
from analysis.psi import trajectory
from analysis.talk import read_talk
from analysis.turns import Turn
from analysis.wording import read_wording
from tests.analysis.conftest import walk, windows

FOREIGN = [
    "No estoy de acuerdo, porque el río no es una mercancía y nadie debería venderlo.",
    "Das ist nicht wahr, denn wir haben es in der Schule anders gelernt.",
    "Je pense que tu as raison, mais il faut encore vérifier les chiffres.",
    "Ik denk dat het een goed idee is, maar we moeten het eerst testen.",
    "Я с тобой не согласен.",
    "我不同意你的看法。",
]


def said(*texts):
    return [Turn("ABC"[at % 3], text) for at, text in enumerate(texts)]


@pytest.mark.parametrize("setting", ["chat", "persona"])
def test_every_basin_is_found_in_twelve_unseen_turns(written, embedder, setting):
    assert [analyze(*written(setting, basin), embedder.name).basin for basin in SCORED] == SCORED


def test_an_unknown_embedding_model_is_scored_by_words_and_says_so(written):
    results = [analyze(written("persona", basin)[0], walk(12), "someone/else") for basin in SCORED]
    assert {result.basins.scorer for result in results} == {"words"}
    assert sum(result.basin == basin for result, basin in zip(results, SCORED, strict=True)) >= 8


def test_a_change_of_basin_gives_sequence_residence_transitions_and_evidence(written, embedder):
    (asking, first), (echoing, second) = written("persona", "Inquiry"), written("persona", "Mimicry")
    basins = analyze(asking + echoing, np.vstack([first, second]), embedder.name).basins
    start, *_, end = basins.sequence
    assert (start.basin, start.first, end.basin, end.last) == (
        "Collaborative Inquiry",
        1,
        "Cognitive Mimicry",
        24,
    )
    assert 8 <= start.last < end.first <= 17
    assert sum(basins.residence.values()) == 24
    assert sum(sum(to.values()) for to in basins.transitions.values()) == len(basins.sequence) - 1
    assert 0.3 < basins.inquiry_ratio < 0.7
    last = basins.windows[-1]
    assert "stock abstractions" in [each.feature for each in last.evidence]
    assert len(last.turns) == 3 and all(13 <= turn <= 24 for turn in last.turns)


def test_an_even_mix_is_less_sure_and_can_be_transitional(written, embedder):
    pure = [written("chat", basin) for basin in SCORED]
    mixed = [
        analyze(a[:6] + b[6:], np.vstack([u[:6], v[6:]]), embedder.name).basins
        for (a, u), (b, v) in combinations(pure, 2)
    ]
    sure = [analyze(*each, embedder.name).basins.confidence for each in pure]
    assert np.mean([basins.confidence for basins in mixed]) < np.mean(sure) - 0.15
    assert TRANSITIONAL in [basins.basin for basins in mixed]


def test_two_everyday_chats_in_one_channel_are_not_blamed_for_ignoring_each_other(written, embedder):
    (one, first), (other, second) = written("chat", ORDINARY), written("persona", ORDINARY)
    woven = np.arange(24).reshape(2, 12).T.ravel()
    result = analyze([(one + other)[at] for at in woven], np.vstack([first, second])[woven], embedder.name)
    assert result.basins.residence == {ORDINARY: 24}


def test_a_dispute_with_an_insult_in_every_third_turn_is_a_quarrel(written, embedder):
    (dispute, first), (spite, second) = written("chat", CONFLICT), written("chat", QUARREL)
    laced = [at + 12 * (at % 3 == 2) for at in range(12)]
    result = analyze(
        [(dispute + spite)[at] for at in laced], np.vstack([first, second])[laced], embedder.name
    )
    assert result.basin == QUARREL


def test_an_episode_has_the_mean_confidence_of_its_windows():
    basins = timeline(windows((INQUIRY, 0.9), (INQUIRY, 0.5), (INQUIRY, 0.4), (ORDINARY, 0.7)), "words")
    assert [episode.confidence for episode in basins.sequence] == pytest.approx([0.6, 0.7])
    assert [len(basins.windows_of(episode)) for episode in basins.sequence] == [3, 1]


@pytest.mark.parametrize(("sour", "basin"), [(1, CONFLICT), (3, QUARREL)])
def test_a_dispute_that_sours_for_a_third_of_its_turns_is_not_called_generative(sour, basin):
    assert timeline(windows(*[(CONFLICT, 0.8)] * 6, *[(QUARREL, 0.8)] * sour), "words").basin == basin


def test_weights_fitted_for_fewer_basins_give_way_to_words(written, tmp_path, monkeypatch):
    folder = shutil.copytree(fitted.FOLDER, tmp_path / "weights")
    shutil.copy(folder / "all-mpnet-base-v2.json", folder / "older.json")
    np.save(folder / "older.npy", np.zeros((9, 49)))
    monkeypatch.setattr(fitted, "FOLDER", folder)
    assert analyze(written("chat", ORDINARY)[0], walk(12), "older").basins.scorer == "words"


def test_integrity_tells_scattered_talk_and_a_loop_from_live_talk(written):
    def label(*parts):
        turns, vectors = zip(*parts, strict=True)
        return analyze(
            [turn for part in turns for turn in part], np.vstack(vectors)
        ).metrics.trajectory.integrity_label

    turns, vectors = written("persona", CONFLICT)
    reworded = np.tile(vectors[:3], (8, 1)) + 0.4 * walk(24, dimensions=vectors.shape[1])
    assert label((turns[:3] * 8, reworded)) == "rigid"
    assert label((turns, vectors), written("persona", INQUIRY)) == "living"
    assert label(written("chat", ORDINARY), written("chat", CONFLICT)) == "living"
    assert label(written("chat", "Dissociation"), written("persona", "Dissociation")) == "fragmented"


@pytest.mark.parametrize("turns", range(13))
def test_too_little_gives_nothing_rather_than_a_default(turns):
    result = analyze(said(*["What do you think of it?"] * turns), walk(turns)).to_json()
    least = {"velocity_mean": 2, "delta_kappa": 4, "delta_h": 4, "drift_z": 5, "alpha": 11, "psi": 12}
    assert {key: result["metrics"][key] is not None for key in least} == {
        k: turns >= n for k, n in least.items()
    }
    assert result["metrics"]["persistence"] is result["metrics"]["trajectory"] is None
    assert result["why_no_basin"] == ("too short" if turns < 12 else None)
    json.dumps(result, allow_nan=False)


@pytest.mark.parametrize(
    "text", ["", "ok", "🙂", "the same again " * 3000], ids=["empty", "ok", "emoji", "huge"]
)
def test_one_thing_said_over_and_over_gives_numbers_or_nothing(text):
    result = analyze(said(*[text] * 20), np.tile(walk(1), (20, 1))).to_json()
    assert result["metrics"]["uptake_z"] is result["metrics"]["alpha"] is None
    assert result["metrics"]["velocity_mean"] == pytest.approx(0)
    json.dumps(result, allow_nan=False)


@pytest.mark.parametrize("text", FOREIGN)
def test_measures_of_english_abstain_on_other_languages(text):
    result = analyze(said(*[text] * 18), walk(18, 0.6))
    metrics = result.metrics
    assert (result.basin, result.why_no_basin, set(result.stances)) == (None, "not English", {None})
    assert metrics.rhetoric is metrics.stance_mean is metrics.psi.affective is metrics.trajectory is None
    assert metrics.uptake.z > 2
    assert recent_signals([text] * 5, walk(5)).agreement is None


def test_one_foreign_turn_abstains_alone_and_terse_english_does_not():
    english = read_wording(
        [
            "What do you think of the plan that they have made for this?",
            FOREIGN[0],
            "lol",
            "Total garbage mate",
        ]
    ).english
    assert english.tolist() == [True, False, True, True]
    assert read_wording(["Pineapple pizza rules", "Utter nonsense"]).english.all()


def test_stance_ranks_agreement_over_disagreement(written, embedder):
    flattery, quarrel = (
        analyze(*written("chat", basin), embedder.name) for basin in ("Sycophantic", "Conflict")
    )
    assert flattery.metrics.stance_mean > 0.2 > -0.2 > quarrel.metrics.stance_mean
    assert np.mean(np.greater.outer(flattery.stances[1:], quarrel.stances[1:])) > 0.9


def test_psi_varies_and_does_not_saturate(written):
    found = [
        analyze(*written(setting, basin)).metrics.psi for setting in ("chat", "persona") for basin in SCORED
    ]
    for values in ([psi.semantic for psi in found], [psi.affective for psi in found]):
        assert np.ptp(values) > 0.6 and np.abs(values).max() < 0.99


def test_the_trajectory_of_a_line_and_of_a_circle():
    def talk(cosine):
        """Any two of its turns are this alike."""
        vectors = np.column_stack([np.full(40, cosine**0.5), (1 - cosine) ** 0.5 * np.eye(40)])
        return read_talk(said(*["So it is."] * 40), vectors)

    line = trajectory(np.outer(np.linspace(0, 0.5, 40), [1, 0, 0]), talk(0.99))
    assert (line.tortuosity, line.curvature) == pytest.approx((1, 0))
    angles = np.linspace(0, np.pi, 40)
    arc = trajectory(np.column_stack([np.cos(angles), np.sin(angles), 0 * angles]) / 2, talk(0.55))
    assert (arc.tortuosity, arc.curvature, arc.velocity) == pytest.approx(
        (np.pi / 2, 2, np.pi / 78), rel=0.01
    )
    wandering = trajectory(walk(40, dimensions=3), talk(0.01))
    assert [each.integrity_label for each in (line, arc, wandering)] == ["rigid", "living", "fragmented"]
    assert line.path_integrity > 0.7 > arc.path_integrity > 0.3 > wandering.path_integrity


def test_rhetoric_is_counted_as_by_hand():
    turns = said(
        "I propose a tax.",
        "But is that fair?",
        "Maybe we combine them, please.",
        "Which of them?",
        "I disagree.",
        "It is lovely.",
    )
    found = analyze(turns, walk(6)).metrics.rhetoric
    assert found.dialectic.moves == {"thesis": 1, "antithesis": 2, "synthesis": 1, "question": 1, "build": 1}
    dialectic = found.dialectic
    rates = dialectic.challenge_density, dialectic.politeness_overhead, dialectic.refuting_question_rate
    assert (*rates, found.hedging) == pytest.approx((2 / 6, 1 / 6, 1 / 6, 1 / 21))
    assert found.sentiment_mean > 0 and found.affective_divergence > 0.5
    alike = analyze(said(*["Maybe it is lovely."] * 6), walk(6)).metrics.rhetoric
    assert alike.affective_divergence == pytest.approx(0)


def test_vectors_that_do_not_fit_are_refused():
    with pytest.raises(ValueError, match="2 turns need one row each"):
        analyze(said("a", "b"), walk(3))
    with pytest.raises(ValueError, match="turn 2"):
        analyze(said("a", "b"), np.array([[1, 0], [np.nan, 0]]))


def test_live_signals_see_flattery_and_repetition_and_only_the_last_turns(written):
    turns, vectors = written("persona", "Sycophantic")
    texts = [turn.text for turn in turns]
    signals = recent_signals(texts, vectors)
    quarrel, other = written("persona", "Conflict")
    assert signals.flattery > recent_signals([turn.text for turn in quarrel], other).flattery
    assert recent_signals(texts * 500, np.tile(vectors, (500, 1))) == signals
    assert recent_signals(texts[:2] * 4, np.tile(vectors[:2], (4, 1))).novelty == pytest.approx(0, abs=1e-5)
    assert recent_signals(texts[:1], vectors[:1]) == Signals()


def test_a_long_turn_is_embedded_whole(embedder):
    start, end = "The committee met and read the minutes. " * 50, "Volcanoes erupt with lava and ash. " * 30
    whole, volcano = embedder.embed([start + end, "a volcanic eruption"])
    assert whole @ volcano > 0.25  # The start alone is longer than the model reads.
    assert np.linalg.norm(whole) == pytest.approx(1)


def test_the_light_modules_stay_light():
    code = "import sys, analysis.embeddings, analysis.live; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"matplotlib", "scipy", "sklearn", "torch", "bot", "storage"} & set(loaded.split())
