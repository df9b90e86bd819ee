"""One turn of the force model: pulls build urges, the greatest urge speaks, and the bodies move.

Body j pulls body i towards itself with F = G * m_i * m_j / (d^2 + epsilon). A "pull" here is F / m_i,
so mass makes a persona draw the others without making it talk more. In a debate the question and its open
points pull too, allies pull each other harder, and opponents push. No argument is ever changed.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from analysis.embeddings import Vectors
from analysis.series import Floats
from bot.config import ForceSettings
from bot.forces.space import Space
from bot.forces.state import Bodies, MessageBody, Stakes
from personas import Cast

REMEMBERED_MESSAGES = 8
# The persona whom the newest message pulls hardest gains this many turns' worth of urge, for this choice
# only. After a persona it is a few turns, so talk answers talk and yet nobody waits long. After a person
# it outweighs any wait, so the best fit answers.
HEAD_START_AFTER_PERSONA = 8
HEAD_START_AFTER_PERSON = 300
HEAD_START_OF_OPPONENTS = 10  # More than nearness gives, so that the sides take turns.
HEAD_START_OF_POINTS = 40  # Enough that a point goes to the lens that it touches, however long others waited.
# Urge gained each turn without any pull, so a far-off body still gets to speak.
RESTLESSNESS = 0.05
# The spring acts on tone too, at this share of its strength: moods outlast movements.
TONE_SPRING = 0.25

NO_STAKES = Stakes()

Messages = tuple[MessageBody, ...]


@dataclass(frozen=True, eq=False)
class Decision:
    speaker: str
    bodies: Bodies  # After the step, with the speaker's urge spent.
    urges: Floats  # As they were compared.
    pulls: Floats  # On each persona (rows) from each persona and then each message (columns).
    rule: str = "urge"  # Or round_robin, where urges are turns waited, or weighted, where they are lots.
    stakes: Stakes = NO_STAKES
    question_pulls: Floats | None = None  # On each persona.
    point: int | None = None  # The id of the one that pulled the speaker hardest.
    point_pull: float = 0


class ForceModel:
    def __init__(self, cast: Cast, settings: ForceSettings, space: Space) -> None:
        self.settings = settings
        self.space = space
        self.names = cast.names
        self._rows = {name: row for row, name in enumerate(self.names)}
        self._masses = np.array([persona.mass for persona in cast])
        self._talkativeness = np.array([persona.talkativeness for persona in cast])
        self._resting_tones = np.array([persona.tone for persona in cast])

    def start(self, rng: np.random.Generator) -> Bodies:
        """Everyone at home and at rest, with a trace of urge to break ties."""
        homes = self.space.homes
        urge = rng.uniform(0, RESTLESSNESS, len(homes))
        return Bodies(homes, np.zeros_like(homes), self._resting_tones, urge)

    def hear(self, messages: Messages, bodies: Bodies, embedding: Vectors, speaker: str | None) -> Messages:
        """Add what a persona, or with no `speaker` a person, has said."""
        return self.add_message(messages, bodies, self.space.place(embedding), speaker)

    def add_message(self, messages: Messages, bodies: Bodies, at: Floats, speaker: str | None) -> Messages:
        if speaker is None:
            mass = self.settings.human_mass
        else:
            mass = self.settings.turn_mass * float(self._masses[self._rows[speaker]])
            if self.settings.space == "line":
                at = bodies.position[self._rows[speaker]]
        return (*messages, MessageBody(at, mass, speaker))[-REMEMBERED_MESSAGES:]

    def decide(
        self,
        bodies: Bodies,
        messages: Messages,
        candidates: Collection[str],
        rng: np.random.Generator,
        stakes: Stakes = NO_STAKES,
    ) -> Decision:
        """Choose among `candidates`, of which there must be at least one, and move everyone one step."""
        # With no spring the law is the bare one: nothing would hold opponents from flying apart for ever.
        stakes = stakes if self.settings.spring else NO_STAKES
        pulls, acceleration = self._gravity(bodies, messages, stakes)
        question_pulls, towards_question = self._question_gravity(bodies, stakes)
        points, point_pulls, towards_points = self._point_gravity(bodies, stakes)
        urges, built_up = self._urges(bodies, messages, pulls, question_pulls, point_pulls, stakes, rng)
        speaker = max((name for name in self.names if name in candidates), key=lambda n: urges[self._rows[n]])
        spent, row = built_up.copy(), self._rows[speaker]
        spent[row] = 0
        rule = "urge" if self.settings.scheduler == "forces" else self.settings.scheduler
        moved = self._move(bodies, acceleration + towards_question + towards_points, spent, rng)
        pull = float(point_pulls[row])
        point = stakes.points[points[row]].id if pull else None
        return Decision(speaker, moved, urges, pulls, rule, stakes, question_pulls, point, pull)

    def _urges(
        self,
        bodies: Bodies,
        messages: Messages,
        pulls: Floats,
        question_pulls: Floats,
        point_pulls: Floats,
        stakes: Stakes,
        rng: np.random.Generator,
    ) -> tuple[Floats, Floats]:
        """Those to compare now, and those to carry over."""
        if self.settings.scheduler == "round_robin":
            return bodies.urge + 1, bodies.urge + 1
        if self.settings.scheduler == "weighted":
            # The greatest u^(1/w) falls to each in proportion to w. Its own stream leaves the noise as it is.
            lots = rng.spawn(1)[0].random(len(self.names)) ** (1 / np.maximum(self._talkativeness, 1e-12))
            return lots, bodies.urge
        gain = RESTLESSNESS + pulls.sum(axis=1) + question_pulls
        built_up = bodies.urge + self._talkativeness * gain
        if not messages:
            return built_up, built_up
        head_start = self._head_start(bodies, pulls[:, -1], messages[-1])
        if point_pulls.any():  # They take the place of the last words, as what a turn answers.
            head_start = HEAD_START_OF_POINTS * point_pulls / point_pulls.max()
        elif self.settings.sides:
            contradicted = np.array([stakes.accord(name, messages[-1].speaker) < 0 for name in self.names])
            head_start = head_start + HEAD_START_OF_OPPONENTS * contradicted * np.minimum(
                self._talkativeness, 1
            )
        return built_up + gain.mean() * head_start, built_up

    def _head_start(self, bodies: Bodies, pull: Floats, newest: MessageBody) -> Floats:
        if newest.speaker is None:
            # A run of questions on one subject draws every body there. Judged from halfway home, the
            # persona whose subject it is still stands out.
            squared = (((bodies.position + self.space.homes) / 2 - newest.position) ** 2).sum(axis=1)
            pull = self.settings.G * newest.mass / (squared + self.settings.epsilon)
        listeners = np.array([name != newest.speaker for name in self.names])
        weakest = pull.min(where=listeners, initial=pull.max())
        nearness: Floats = np.maximum(pull - weakest, 0) / max(pull.max() - weakest, 1e-12)
        if newest.speaker is None:
            return HEAD_START_AFTER_PERSON * nearness
        eagerness: Floats = np.minimum(self._talkativeness, 1)
        return HEAD_START_AFTER_PERSONA * nearness * eagerness

    def _gravity(self, bodies: Bodies, messages: Messages, stakes: Stakes) -> tuple[Floats, Floats]:
        settings, count = self.settings, len(self.names)
        positions = np.vstack([bodies.position, *(message.position for message in messages)])
        faded = [m.mass * settings.fade ** (len(messages) - 1 - i) for i, m in enumerate(messages)]
        offsets = positions[None, :, :] - bodies.position[:, None, :]
        squared = np.einsum("ijk,ijk->ij", offsets, offsets)
        pulls = settings.G * np.concatenate([self._masses, faded]) / (squared + settings.epsilon)
        # Nobody is drawn by itself or by its own words.
        np.fill_diagonal(pulls, 0)
        for column, message in enumerate(messages, count):
            if message.speaker is not None:
                pulls[self._rows[message.speaker], column] = 0
        signed = pulls.copy()
        if stakes.sides:
            accord = np.array([[stakes.accord(one, other) for other in self.names] for one in self.names])
            signed[:, :count] *= 1 + settings.sides * accord
        return pulls, np.einsum("ij,ijk->ik", signed / np.maximum(np.sqrt(squared), 1e-12), offsets)

    def _question_gravity(self, bodies: Bodies, stakes: Stakes) -> tuple[Floats, Floats]:
        if stakes.question is None:
            return np.zeros(len(self.names)), np.zeros_like(bodies.position)
        return self._attraction(bodies, stakes.question, self.settings.question_mass)

    def _point_gravity(self, bodies: Bodies, stakes: Stakes) -> tuple[list[int], Floats, Floats]:
        """For each persona: which point pulls it hardest, how hard, and where to. It can take up only one."""
        if not stakes.points:
            return [], np.zeros(len(self.names)), np.zeros_like(bodies.position)
        weights = np.array([[p.weight * (name in p.open_to) for name in self.names] for p in stakes.points])
        places = np.array([point.position for point in stakes.points])[:, None, :]
        pulls, towards = self._attraction(bodies, places, self.settings.point_mass * weights)
        hardest, rows = pulls.argmax(axis=0), np.arange(len(self.names))
        return hardest.tolist(), pulls[hardest, rows], towards[hardest, rows]

    def _attraction(self, bodies: Bodies, position: Floats, mass: float | Floats) -> tuple[Floats, Floats]:
        offsets = position - bodies.position
        squared = (offsets**2).sum(axis=-1)
        pulls = self.settings.G * mass / (squared + self.settings.epsilon)
        return pulls, offsets * (pulls / np.maximum(np.sqrt(squared), 1e-12))[..., None]

    def _move(self, bodies: Bodies, gravity: Floats, urge: Floats, rng: np.random.Generator) -> Bodies:
        settings = self.settings
        restoring = settings.spring * (self.space.homes - bodies.position) - settings.drag * bodies.velocity
        velocity = bodies.velocity + (gravity + restoring) * settings.dt
        position = bodies.position + velocity + rng.normal(0, settings.position_noise, velocity.shape)
        calming = TONE_SPRING * settings.spring * settings.dt * (self._resting_tones - bodies.tone)
        nudge = settings.tone_coupling * velocity[:, 0] + rng.normal(0, settings.tone_noise, len(urge))
        return Bodies(
            position, velocity, np.clip(bodies.tone + calming + nudge, -1, 1), urge, bodies.step + 1
        )

    def describe(self, bodies: Bodies) -> dict[str, dict[str, Any]]:
        """Each persona's place on the topic axis and its tone, with their labels."""
        return {
            name: {
                "topic_interest": topic_interest,
                "tone": tone,
                "subject": label(topic_interest, self.settings.subjects),
                "mood": label(tone, self.settings.moods),
            }
            for name, topic_interest, tone in zip(
                self.names, bodies.position[:, 0].tolist(), bodies.tone.tolist(), strict=True
            )
        }


def label(value: float, labels: Sequence[str]) -> str:
    """The labels divide -1 to 1 evenly; beyond that the end ones hold."""
    return labels[min(max(int((value + 1) / 2 * len(labels)), 0), len(labels) - 1)]
