"""Designs, and the configs that they make."""

import shutil
from pathlib import Path

import pytest

from bot.config import Config, load_config
from bot.config.loading import assemble_cast
from bot.errors import SetupError
from bot.experiments.conditions import condition_configs
from bot.experiments.design import BUILT_IN, DesignFile
from bot.experiments.measures import MEASURES
from personas.loading import BUILT_IN as CASTS
from storage.settings.files import DocumentError

PLAIN = "{cast.personality: false}"


def models_of(config):
    return [persona.model.name for persona in assemble_cast(config.cast)]


def test_the_six_built_ins_are_sound_and_long_enough_for_a_verdict():
    assert list(BUILT_IN) == [
        "butterfly",
        "model-diversity",
        "personality",
        "scheduler",
        "steering",
        "topology",
    ]
    for name in BUILT_IN:
        file = DesignFile.find(name)
        design, configs = file.design, condition_configs(file, Config())
        assert design.turns >= MEASURES[design.measure].least_turns and design.pairs >= 6
        assert all(configs[first] != configs[second] for first, second in design.comparisons)
        steered = [condition for condition, config in configs.items() if config.voices.steering]
        assert steered == (["steered"] if name == "steering" else [])
        assert not any(config.voices.soft_retries for config in configs.values())


def test_a_condition_overrides_the_settings_which_override_the_config(design):
    file = design((PLAIN, "{forces: {G: 2}, voices.soft_retries: true}"), more="settings: {forces.dt: 0.2}")
    configs = condition_configs(file, Config(forces={"G": 0.5, "dt": 0.05, "fade": 0.9}, logs={"full": True}))
    assert [(c.forces.G, c.forces.dt, c.forces.fade, c.voices.soft_retries) for c in configs.values()] == [
        (2, 0.2, 0.9, True),
        (0.5, 0.2, 0.9, False),
    ]
    assert not configs["plain"].logs.full


def test_listed_seeds_set_the_pairs_and_more_pairs_get_new_seeds(design):
    file = design(("pairs: 2", "seeds: [9, 4, 7]"))
    assert file.design.pairs == 3
    longer = file.changed(pairs=5).design
    assert [longer.seed(pair) for pair in range(1, 6)] == [9, 4, 7, 10, 11]
    assert longer.provocation(3) == longer.provocation(1) != longer.provocation(2)


def test_a_design_may_be_typed_as_loosely_as_the_config(design):
    file = design(
        ("measure: words", "Measure: Words"),
        ("also: [novelty]", "Also: Novelty, Uptake"),
        ("pairs: 2", "seeds: 9, 4, 7\ncompare: [plain, traits]"),
        (PLAIN, "{Model.reply-tokens: 40, cast: {personas.Luma.Mass: 2}, Voices: {Soft Retries: on}}"),
    )
    found, config = file.design, condition_configs(file, Config())["plain"]
    assert (found.measure, found.also, found.pairs) == ("words", ("novelty", "uptake"), 3)
    assert (found.seeds, found.comparisons) == ((9, 4, 7), [("plain", "traits")])
    assert (config.model.reply_tokens, config.cast.personas["Luma"].mass) == (40, 2)
    assert config.voices.soft_retries


def test_imported_personas_take_part(design):
    Path("data/personas").mkdir(parents=True)
    Path("data/personas/ada.md").write_text("---\nname: Ada\nlens: Engines\n---\nYou are Ada.\n")
    configs = condition_configs(design((PLAIN, "{cast.members: [Ada, Orin]}")), load_config())
    assert [len(models_of(config)) for config in configs.values()] == [2, 8]


@pytest.mark.parametrize(
    ("setting", "said"), [("max_calls: 3", "needs 7 calls"), ("integrator: Zed", "not in the cast")]
)
def test_a_council_that_could_not_sit_is_refused_before_any_run(design, setting, said):
    file = design(("words", "rounds"), ("novelty", ""), ("traits:", f"traits: {{council.{setting}}}"))
    with pytest.raises(DocumentError, match=f"line 9: .*{said}"):
        condition_configs(file, Config())


def test_a_cast_folder_is_found_beside_the_design(design):
    shutil.copytree(CASTS["classic"], "study/three")
    file = design((PLAIN, "{cast.folder: three}"), name="study/trial")
    assert [len(models_of(config)) for config in condition_configs(file, Config()).values()] == [3, 7]


def test_other_models_take_the_places_of_the_listed_ones_even_under_the_ensemble_preset():
    file = DesignFile.find("model-diversity").changed(models="small, large")
    one, ensemble = condition_configs(file, load_config(preset="ensemble")).values()
    assert (models_of(one), models_of(ensemble)) == (["small"] * 7, ["small", "large"] * 3 + ["small"])
    with pytest.raises(SetupError, match="give 2 to 4 different names"):
        DesignFile.find("model-diversity").changed(models="small,small")
    with pytest.raises(SetupError, match="names no models"):
        DesignFile.find("steering").changed(models="small")


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("measure: words", "measure: uptak", "line 2: .*Did you mean 'uptake'"),
        ("measure: words", "", "'measure' is missing"),
        ("[novelty]", "[stability]", "line 3: .*'stability' cannot be measured on these runs"),
        ("pairs: 2", "pairs: 0", "line 4: 'pairs' cannot be '0'"),
        ("pairs: 2", "pair: 2", "line 4: .*Did you mean 'pairs'"),
        ("pairs: 2", "seeds: [1, 1]", "line 4: .*a seed stands twice"),
        ("pairs: 2", "compare: [[plain, trait]]", "line 4: .*Did you mean 'traits'"),
        ("pairs: 2", "compare: [[plain, traits], [traits, plain]]", "line 4: .*stands once"),
        ("pairs: 2", "compare: [plain vs traits]", "line 4: .*on a line of its own"),
        (PLAIN, "{cast.folder: ~nobody-at-all/cast}", "line 8: .*nobody-at-all"),
        ("pairs: 2", "models: {other: [a]}", "line 4: .*'other' is not a condition"),
        ("pairs: 2", "settings: {forces.G: -1}", "line 4: 'forces.G' cannot be '-1'"),
        ('["Can a river own itself?", "What is a fair price?"]', "[]", "line 6: .*at least one"),
        ("  traits:\n", "", "line 7: .*give 2 to 12"),
        (PLAIN, "off", "line 8: .*should be a section"),
        (PLAIN, "\n    cast:\n      personalty: false", "line 10: .*Did you mean 'personality'"),
        (PLAIN, "{forces.spring: 99}", "line 8: .*overshoots"),
        (PLAIN, "{room.pace_seconds: 1}", "line 8: 'room' is no section that bears"),
        (PLAIN, "{data_dir: /}", "line 8: 'data_dir' is no section that bears"),
        (PLAIN, "{forces.seed: 3}", "line 8: each pair has its own"),
        (PLAIN, "{embedding.model: other}", "line 8: One embedding model"),
        (PLAIN, "{cast.members: [Lumo]}", "line 8: .*Did you mean 'Luma'"),
    ],
)
def test_a_mistake_is_named_with_its_file_and_line(design, old, new, said):
    with pytest.raises(DocumentError, match=rf"^trial\.yaml.*{said}"):
        condition_configs(design((old, new)), Config())


def test_an_unknown_name_or_file():
    with pytest.raises(SetupError, match="Did you mean 'steering'"):
        DesignFile.find("stearing")
    with pytest.raises(DocumentError, match=r"Cannot read mine\.yaml"):
        DesignFile.find("mine.yaml")
    with pytest.raises(DocumentError, match="Cannot read"):
        DesignFile.find("~nobody-at-all/mine.yaml")
    Path("steering").mkdir()  # As `--out steering` leaves it.
    assert DesignFile.find("steering").path == BUILT_IN["steering"]
