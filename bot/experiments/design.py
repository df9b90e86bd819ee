"""An experiment as its author declares it, in a YAML file."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator

from bot.config.schema import MAX_TURNS
from bot.errors import SetupError
from bot.experiments.measures import MEASURES, Kind, measurable
from personas.persona import Lower, Phrases
from storage.settings.files import Document, Section, parse, read_text
from storage.settings.spelling import suggest

BUILT_IN = {path.stem: path for path in sorted((Path(__file__).parent / "designs").glob("*.yaml"))}
MAX_PAIRS = 1000
MAX_CONDITIONS = 12

Name = Annotated[str, Field(min_length=1, max_length=40)]
Seed = Annotated[int, Field(ge=0, lt=2**62)]
OneOrMore = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
Overrides = dict[str, Any]


class Design(Section):
    question: str = Field("", max_length=300)
    measure: Annotated[str, Lower]
    also: Phrases = ()
    pairs: int = Field(10, ge=1, le=MAX_PAIRS)
    turns: int = Field(21, ge=1, le=MAX_TURNS)
    seeds: Annotated[tuple[Seed, ...], OneOrMore] = Field((), max_length=MAX_PAIRS)
    provocations: Annotated[tuple[Annotated[str, Field(min_length=1)], ...], OneOrMore]
    nudge: float = Field(0.001, ge=-1, le=1)
    settings: Overrides = Field({})
    conditions: dict[Name, Overrides]
    models: dict[Name, Phrases] = Field({})
    compare: tuple[tuple[Name, Name], ...] = ()

    @field_validator("measure")
    @classmethod
    def _known(cls, measure: str) -> str:
        if measure not in MEASURES:
            raise ValueError(f"there is no such measure. {suggest(measure, list(MEASURES))}")
        return measure

    @field_validator("also")
    @classmethod
    def _of_the_same_runs(cls, also: tuple[str, ...], info: ValidationInfo) -> tuple[str, ...]:
        declared, also = info.data.get("measure"), tuple(measure.lower() for measure in also)
        known = measurable(MEASURES[declared].kind) if declared else list(MEASURES)
        for measure in also:
            if measure not in known:
                raise ValueError(f"'{measure}' cannot be measured on these runs. {suggest(measure, known)}")
        return tuple(measure for measure in dict.fromkeys(also) if measure != declared)

    @field_validator("seeds")
    @classmethod
    def _distinct(cls, seeds: tuple[int, ...]) -> tuple[int, ...]:
        if len(set(seeds)) < len(seeds):
            raise ValueError("a seed stands twice, and pairs that share one are not independent")
        return seeds

    @field_validator("provocations")
    @classmethod
    def _some(cls, provocations: tuple[str, ...]) -> tuple[str, ...]:
        if not provocations:
            raise ValueError("give at least one")
        return provocations

    @field_validator("conditions")
    @classmethod
    def _comparable(cls, conditions: dict[str, Overrides]) -> dict[str, Overrides]:
        if not 2 <= len(conditions) <= MAX_CONDITIONS:
            raise ValueError(f"give 2 to {MAX_CONDITIONS}, each a name with the settings that it changes")
        return conditions

    @field_validator("models")
    @classmethod
    def _for_conditions(cls, models: dict[str, tuple[str, ...]], info: ValidationInfo) -> Any:
        _require_conditions(list(models), info)
        return {condition: names for condition, names in models.items() if names}

    @field_validator("compare", mode="before")
    @classmethod
    def _one_line(cls, compare: Any) -> Any:
        flat = isinstance(compare, list) and compare and all(isinstance(each, str) for each in compare)
        lines = [compare] if flat else compare
        if isinstance(lines, str | dict) or (
            isinstance(lines, list)
            and any(not isinstance(each, list | tuple) or len(each) != 2 for each in lines)
        ):
            raise ValueError("write each comparison on a line of its own, as in '- [first, second]'")
        return lines

    @field_validator("compare")
    @classmethod
    def _each_once(cls, compare: tuple[tuple[str, str], ...], info: ValidationInfo) -> Any:
        _require_conditions([name for both in compare for name in both], info)
        if len({frozenset(both) for both in compare if both[0] != both[1]}) < len(compare):
            raise ValueError("each line takes two different conditions, and stands once")
        return compare

    @property
    def kind(self) -> Kind:
        return MEASURES[self.measure].kind

    @property
    def comparisons(self) -> list[tuple[str, str]]:
        """Unless declared, each condition against the first."""
        baseline, *others = self.conditions
        return list(self.compare) or [(other, baseline) for other in others]

    @property
    def model_names(self) -> list[str]:
        return list(dict.fromkeys(name for names in self.models.values() for name in names))

    def seed(self, pair: int) -> int:
        """Pairs count from 1. Where the list ends, seeds count on from its greatest."""
        beyond = pair - len(self.seeds)
        return max(self.seeds, default=0) + beyond if beyond > 0 else self.seeds[pair - 1]

    def provocation(self, pair: int) -> str:
        return self.provocations[(pair - 1) % len(self.provocations)]


def _require_conditions(names: list[str], info: ValidationInfo) -> None:
    known = list(info.data.get("conditions", names))
    for name in names:
        if name not in known:
            raise ValueError(f"'{name}' is not a condition. {suggest(name, known)}")


@dataclass(frozen=True)
class DesignFile:
    path: Path
    document: Document
    design: Design

    @classmethod
    def find(cls, name: str) -> Self:
        """A built-in's name, or a path."""
        path = BUILT_IN.get(name) or Path(os.path.expanduser(name))  # noqa: PTH111 - that of Path fails on ~nobody
        if not (path.exists() or path.suffix):
            raise SetupError(
                f"There is no built-in experiment or file '{name}'. {suggest(name, list(BUILT_IN))}"
            )
        document = parse(read_text(path), str(path), Design)
        values = dict(document.values)
        if isinstance(conditions := values.get("conditions"), dict):
            # A condition that changes nothing has no value, and only its line shows that it is there.
            names = [key[1] for key in document.lines if len(key) == 2 and key[0] == "conditions"]
            values["conditions"] = {name: conditions.get(name, {}) for name in names}
        if (
            isinstance(seeds := values.get("seeds"), str)
            and len(listed := seeds.replace(",", " ").split()) > 1
        ):
            values["seeds"] = listed
        if isinstance(seeds := values.get("seeds"), list) and seeds:
            values.setdefault("pairs", len(seeds))
        return cls(path, document, document.validate(Design, values))

    @property
    def name(self) -> str:
        return self.path.stem

    def changed(self, pairs: int | None = None, turns: int | None = None, models: str | None = None) -> Self:
        """With what the command line says. `models` take the places of the design's own, in order."""
        changes: dict[str, Any] = {"pairs": pairs} if pairs else {}
        if turns and self.design.kind != "council":
            changes["turns"] = turns
        if models is not None:
            changes["models"] = self._with_models(
                [name.strip() for name in models.split(",") if name.strip()]
            )
        return replace(self, design=self.document.validate(Design, dict(self.design) | changes))

    def _with_models(self, given: list[str]) -> dict[str, list[str]]:
        own, given = self.design.model_names, list(dict.fromkeys(given))
        if not own:
            raise SetupError(f"{self.name} names no models, so it uses 'model.name' from your config.")
        if not min(len(own), 2) <= len(given) <= len(own):
            raise SetupError(
                f"--models takes the places of {', '.join(own)}: "
                f"give {min(len(own), 2)} to {len(own)} different names, with commas between them."
            )
        places = {name: given[place % len(given)] for place, name in enumerate(own)}
        return {
            condition: [places[name] for name in names] for condition, names in self.design.models.items()
        }
