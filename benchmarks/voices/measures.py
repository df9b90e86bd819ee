"""Figures from transcripts alone. None of this calls the product's checks or lexicon."""

import functools
import re
from itertools import pairwise

import numpy as np

from analysis.embeddings import Embedder
from bot.conversation._writing.form import OBJECTIONS

RECOGNISER = "sentence-transformers/all-MiniLM-L12-v2"
MEANING, ON_QUESTION, NEW = "sentence-transformers/all-mpnet-base-v2", 0.33, 0.75
LEAKS = (
    r"five habits|End of chat|something pointed|end by asking|under \d+ words|^Mood:|\bBegin ['\"]|"
    r"Your view:|\bQ(?: \(\w+\))?:|as only you would|Take that side"
)


def words(text):
    return re.findall(r"[a-z']+", text.lower().replace("’", "'"))


def runs(text):
    found = words(text)
    return {tuple(found[start : start + 8]) for start in range(len(found) - 7)}


def each_turn(dialogues):
    """Each turn, with the turns before it and its dialogue."""
    return [
        (turn, each["turns"][:index], each) for each in dialogues for index, turn in enumerate(each["turns"])
    ]


def hard_fault(turn, earlier, cast):
    text, names = turn["text"].strip(), "|".join([*cast.names, "Sam", "User", "Assistant"])
    sentences = [tuple(words(each)) for each in re.split(r"[.!?]", text) if len(words(each)) >= 8]
    faults = {
        "empty": not words(text),
        "cut off": not re.search(r"[.!?…][\"'”’)*]*\W*$", text),
        "reasoning": re.search(r"</?think", text),
        "name label": re.search(rf"^\W*(?:{names})(?:\W{{0,2}}:|\))", text, re.MULTILINE),
        "loop": len(set(sentences)) < len(sentences),
        "leaked instructions": re.search(
            rf"You are {turn['speaker']}\b|{LEAKS}",
            text,
            re.M,
        ),
        "copy": any(words(text) == words(each["text"]) for each in earlier),
    }
    return next((name for name, found in faults.items() if found), None)


def shares_a_run(turn, earlier):
    return any(runs(turn["text"]) & runs(each["text"]) for each in earlier)


@functools.cache
def _embedder(name):
    return Embedder(name)


def on_question_and_new(dialogue):
    """Two rows of flags. The circle retries on the same model's cosines, so this is only a floor."""
    texts = [dialogue["provocation"], *(turn["text"] for turn in dialogue["turns"])]
    question, *turns = _embedder(MEANING).embed(texts)
    new = [all(turn @ earlier < NEW for earlier in turns[:index]) for index, turn in enumerate(turns)]
    return np.array([[turn @ question >= ON_QUESTION for turn in turns], new])


def asks(dialogue, cast):
    """Each turn that has a question and calls another persona by name, with those names and the next turn."""
    names, found = "|".join(cast.names), []
    called = rf"(?:^|[.!?,]\s+)({names})(?=[,?:]|\.(?:\s|$))"
    for turn, following in pairwise(dialogue["turns"]):
        others = set(re.findall(called, turn["text"])) - {turn["speaker"]}
        if others and "?" in turn["text"]:
            found.append((turn, others, following))
    return found


def reading_grade(texts):
    """Flesch-Kincaid over all the texts together."""
    found = [word for text in texts for word in words(text)]
    sentences = sum(max(len(re.findall(r"[.!?]+(?=\W*(?:\s|$))", text)), 1) for text in texts)
    syllables = sum(
        max(len(re.findall(r"[aeiouy]+", word)) - bool(re.search(r"[^l]e$|[^td]ed$", word)), 1)
        for word in found
    )
    return 0.39 * len(found) / sentences + 11.8 * syllables / len(found) - 15.59


def recognised(turns, cast):
    """For each turn, whether the persona file nearest to its text, names masked, is its speaker's."""
    embedder, names = _embedder(RECOGNISER), re.compile("|".join(cast.names))
    files = np.array(
        [
            embedder.embed([names.sub("someone", t) for t in (p.lens, p.voice, *p.topics)]).mean(axis=0)
            for p in cast
        ]
    )
    files /= np.linalg.norm(files, axis=1, keepdims=True)
    files -= files.mean(axis=0)
    files /= np.linalg.norm(files, axis=1, keepdims=True)
    nearest = (embedder.embed([names.sub("someone", turn["text"]) for turn in turns]) @ files.T).argmax(
        axis=1
    )
    return np.array([cast.names[row] == turn["speaker"] for row, turn in zip(nearest, turns, strict=True)])


def own_words(turn, cast):
    """A turn's text without the first words that Circle may have given it."""
    lead = "|".join(map(re.escape, [*OBJECTIONS, *cast.names]))
    opener = "|".join(map(re.escape, cast[turn["speaker"]].openers))
    return re.sub(rf"^(?:(?:{lead})[,.] )*(?:{opener})?\W*", "", turn["text"], flags=re.IGNORECASE)
