"""The full report: every dialogue's story, the evidence for its basins, and all of its figures."""

from collections.abc import Iterator

from analysis.basins.scorer import Window
from analysis.basins.timeline import Basins
from analysis.dialogue import METHOD, NOT_ENGLISH, TOO_SHORT, Analysis
from analysis.digest import sentences
from analysis.digest.contents import Digest
from analysis.digest.mapping import Mapping
from analysis.digest.markup import counted, linked, listed, plain, quoted
from analysis.digest.quotes import LONGEST
from analysis.digest.standing import write_standing
from analysis.digest.story import Story
from analysis.fitted import WORDS_ONLY
from analysis.order import Effect

# These keep the report of any day within what a platform takes as an attachment.
FULL_STORIES = 40
BRIEF_STORIES = 3000
EPISODES = 30
POINTS = 15


def write_report(digest: Digest) -> str:
    tally, stories = digest.tally, digest.stories
    title = f"# {plain(digest.title)}"
    outcomes = Mapping(digest, LONGEST, len(digest.outcomes)).outcomes([], digest.outcomes)
    standing = []
    if digest.standing:
        standing = [
            Mapping(digest, LONGEST, POINTS).outcomes(digest.in_standing)[0],
            write_standing(digest.standing, digest.say, in_full=True),
        ]
    if not stories:
        return _joined([title, *outcomes, *standing])
    parts = [
        title,
        f"{counted(tally.dialogues, 'dialogue')}, {counted(tally.turns, 'turn')}.",
        *outcomes,
        sentences.shares(digest),
        sentences.figures(digest),
        sentences.comparison(digest, digest.past) if digest.past else "",
        *standing,
        digest.coverage,
    ]
    longest = sorted(digest.told_apart, key=lambda story: -story.turns)
    full, brief = set(longest[:FULL_STORIES]), set(longest[FULL_STORIES:BRIEF_STORIES])
    for number, story in enumerate(stories, 1):
        time = f"{sentences.when(story, digest)}, " if story.began else ""
        heading = f"## Dialogue {story.dialogue or number}: {time}{counted(story.turns, 'turn')}"
        if story in full:
            mapping = Mapping(digest, LONGEST, POINTS)
            parts += [heading, *mapping.outcomes([story]), *mapping.story(story), *_story(story)]
        elif story in brief:
            opening = quoted(story.opening, 100) if story.opening else ""
            parts += [heading, f"{opening} {sentences.pattern(story)}".strip()]
            parts += [sentences.steering(moment, 100) for moment in story.steerings]
    if len(stories) > BRIEF_STORIES:
        parts.append(f"The {len(stories) - BRIEF_STORIES:,} shortest dialogues are counted but not listed.")
    parts += [
        "## About these figures",
        "They describe the talk; none of them measures its quality. A p-value is the share of 999 shuffles "
        f"that did as well as the real dialogue. Method {METHOD}, embeddings by "
        f"{plain(str(digest.main.analysis.model))}.",
    ]
    return _joined(parts)


def _joined(parts: list[str]) -> str:
    return "\n\n".join(filter(None, parts)) + "\n"


def _story(story: Story) -> Iterator[str]:
    if story.continued:
        yield "It began before this period. Only the period's turns are counted."
    yield f"{sentences.course(story)} {sentences.pattern(story)}".strip()
    yield from (
        sentences.turning(t, LONGEST) for t in sorted(story.turnings, key=lambda t: t.quote.turn or 0)
    )
    yield sentences.disagreement(story.disagreement, LONGEST) if story.disagreement else ""
    yield from (sentences.open_question(question, LONGEST) for question in story.open_questions)
    yield from (sentences.steering(moment, LONGEST) for moment in story.steerings)
    if basins := story.analysis.basins:
        yield "### Basins"
        yield f"Overall: **{basins.basin}**, with a confidence of {min(basins.confidence, 0.99):.0%}."
        yield from _basins(basins, story)
    yield "### Figures"
    yield "\n".join(f"- {name}: {value}" for name, value in _figures(story.analysis))


def _basins(basins: Basins, story: Story) -> Iterator[str]:
    lines = []
    for episode in basins.sequence[:EPISODES]:
        clearest = max(basins.windows_of(episode), key=lambda window: window.confidence)
        lines.append(
            f"- Turns {story.number_of(episode.first)}–{story.number_of(episode.last)}: **{episode.basin}**. "
            f"Confidence {min(episode.confidence, 0.99):.0%}. {_evidence(clearest, story)}"
        )
    if len(basins.sequence) > EPISODES:
        lines.append(f"- {counted(len(basins.sequence) - EPISODES, 'more episode')}, listed in the JSON")
    yield "\n".join(lines)
    in_order = dict.fromkeys(episode.basin for episode in basins.sequence)
    residence = ", ".join(f"{name} {basins.residence[name]}" for name in in_order)
    yield f"Turns in each: {residence}. {counted(len(basins.sequence) - 1, 'transition')}."
    if basins.scorer == WORDS_ONLY:
        yield "No weights are fitted for this embedding model, so basins and stance rest on the words alone."


def _evidence(window: Window, story: Story) -> str:
    signs = listed([each.feature if each.high else f"a lack of {each.feature}" for each in window.evidence])
    turns = listed(
        [linked(str(story.number_of(number)), story.links.get(number)) for number in sorted(window.turns)]
    )
    return f"Signs: {signs or 'none'}; see turns {turns}."


def _figures(analysis: Analysis) -> Iterator[tuple[str, str]]:
    metrics = analysis.metrics
    wordless = TOO_SHORT if analysis.english else NOT_ENGLISH
    yield "Uptake (closeness to what others just said)", _effect(metrics.uptake)
    yield "Drift (second half against first)", _effect(metrics.drift)
    yield "Voice (speakers sound like themselves)", _effect(metrics.voice)
    yield "Novelty", _number(metrics.novelty)
    yield "Mean stance (above 0 agrees)", _number(metrics.stance_mean, wordless)
    if kept := metrics.persistence:
        verdict = f", {kept.verdict}" if kept.verdict else ""
        yield "Persistence", f"{kept.hurst:.2f} (95% interval {kept.low:.2f} to {kept.high:.2f}){verdict}"
    else:
        yield "Persistence", f"{TOO_SHORT} (it takes 100 turns that differ)"
    yield "Semantic velocity", f"{_number(metrics.velocity_mean)}, SD {_number(metrics.velocity_sd)}"
    yield "Curvature Δκ", _number(metrics.delta_kappa)
    yield "DFA α", _number(metrics.alpha)
    yield "Entropy shift ΔH", _number(metrics.delta_h)
    yield "Voice distinctiveness", _number(metrics.voice_distinctiveness)
    yield "Coherence pattern", metrics.coherence_pattern or TOO_SHORT
    if psi := metrics.psi:
        affective = _number(psi.affective, wordless)
        yield "Ψ", f"semantic {psi.semantic:.2f}, temporal {psi.temporal:.2f}, affective {affective}"
    else:
        yield "Ψ", TOO_SHORT
    if path := metrics.trajectory:
        bends = f"curvature {_number(path.curvature, 'none')}, tortuosity {_number(path.tortuosity, 'none')}"
        yield "Ψ trajectory", f"velocity {path.velocity:.2f}, {bends}"
        yield (
            "Integrity (how far turns stay with what was just said)",
            f"{path.integrity:.2f}, {path.integrity_label}",
        )
    else:
        yield "Ψ trajectory and integrity", wordless
    if analysis.basins:
        yield "Inquiry ratio", _number(analysis.basins.inquiry_ratio, "neither Inquiry nor Mimicry occurred")
    if not (words := metrics.rhetoric):
        yield "Sentiment, hedging and moves", wordless
        return
    yield "Sentiment", f"{words.sentiment_mean:.2f}, variance {words.sentiment_variance:.2f}"
    yield "Hedges in 100 words", f"{100 * words.hedging:.1f}"
    yield "Affective divergence", _number(words.affective_divergence)
    dialectic = words.dialectic
    yield (
        "Challenges and courtesies a turn",
        f"{dialectic.challenge_density:.2f} and {dialectic.politeness_overhead:.2f}",
    )
    yield "Turns with a refuting question", f"{dialectic.refuting_question_rate:.0%}"
    yield "Moves", ", ".join(f"{move} {count}" for move, count in dialectic.moves.items())


def _number(value: float | None, otherwise: str = TOO_SHORT) -> str:
    return otherwise if value is None else f"{value:.2f}"


def _effect(effect: Effect | None) -> str:
    if effect is None:
        return f"{TOO_SHORT}, or too little variety to shuffle"
    return f"{effect.value:z.2f} against {effect.chance:z.2f} by chance (z {effect.z:.1f}, p {effect.p:.3f})"
