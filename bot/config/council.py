"""The `council` section of the config."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, StringConstraints, ValidationError, model_validator

from bot.errors import SetupError
from personas.persona import Lower, Phrases
from storage.settings.files import Section
from storage.settings.spelling import explain

MOST_MEMBERS = 150
LONGEST_PERSPECTIVE = 200

Method = Literal["jaccard", "embedding"]
Pressure = Literal["maintain", "balanced", "integrate"]


class CouncilSettings(Section):
    depth: int = Field(2, ge=2, description="Levels of the tree, the integrator's included.")
    children: int = Field(3, ge=1, description="Members below each parent. Seven fill 3 x 2 or 2 x 6.")
    members: Annotated[Literal["personas", "perspectives"], Lower] = Field(
        "personas", description="personas, or perspectives: eight plain angles such as analytical."
    )
    perspectives: Phrases = Field((), description="Your own angles, which then replace the members.")
    integrator: str | None = Field(
        None, description="The persona who writes the answer. Unset: the most conscientious."
    )
    max_rounds: int = Field(3, ge=1, le=100, description="Rounds at most.")
    convergence_threshold: float | None = Field(
        None,
        ge=0,
        le=1,
        description="It stops when two rounds' answers are this alike. Unset: 0.85 for jaccard, "
        "and a calibrated value for embedding.",
    )
    similarity: Annotated[Method, Lower] = Field(
        "jaccard", description="jaccard (shared words) or embedding (meaning), for the report and stopping."
    )
    stop_similarity: Annotated[Method | None, Lower] = Field(
        None, description="Another similarity for stopping than for the report."
    )
    downward_signals: bool = Field(True, description="Parents advise their children between rounds.")
    lateral_pressure: Annotated[Pressure, Lower] = Field(
        "balanced", description="On hearing their siblings, members maintain, stay balanced or integrate."
    )
    strange_loop_count: int = Field(0, ge=0, le=100, description="Passes of self-critique at the end.")
    domain_instructions: Annotated[str, StringConstraints(max_length=8000)] = Field(
        "", description="Instructions for one more pass, the last."
    )
    words: int = Field(60, ge=10, le=1000, description="The length asked of a member's reply.")
    max_calls: int = Field(1000, ge=1, description="Model calls that one council may make, retries included.")
    chat_calls: int = Field(100, ge=1, description="The same, for a council convened in a room.")
    seed: int | None = Field(None, ge=0, lt=2**63, description="Repeats a run. Unset: each draws one.")

    @model_validator(mode="after")
    def _of_a_workable_size(self) -> Self:
        # The first test keeps the second from working out a number with millions of digits.
        if max(self.depth, self.children) > MOST_MEMBERS or (
            sum(self.children**level for level in range(self.depth)) > MOST_MEMBERS
        ):
            raise ValueError(
                f"a tree of depth {self.depth} with {self.children} children a parent is too large: "
                f"a council has {MOST_MEMBERS} members at most. Lower the depth or the children"
            )
        if any(len(perspective) > LONGEST_PERSPECTIVE for perspective in self.perspectives):
            raise ValueError(f"one of the perspectives is over {LONGEST_PERSPECTIVE} characters. Shorten it")
        return self

    def with_changes(self, **changes: Any) -> Self:
        try:
            return self.model_validate(dict(self) | changes)
        except ValidationError as error:
            problems = " ".join(explain(each, type(self)) for each in error.errors())
            raise SetupError(f"The council's settings are wrong: {problems}") from None

    @property
    def seats_personas(self) -> bool:
        return self.members == "personas" and not self.perspectives

    @property
    def stops_by(self) -> Method:
        return self.stop_similarity or self.similarity

    @property
    def passes(self) -> int:
        """Of the strange loop."""
        return self.strange_loop_count + bool(self.domain_instructions)
