"""Figures from transcripts alone. None of this calls the product's checks, lexicon or embedding model."""

import functools
import re

import numpy as np
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from analysis.embeddings import Embedder
from bot.conversation.form import OBJECTIONS

RECOGNISER = "sentence-transformers/all-MiniLM-L12-v2"
JUDGE = "facebook/bart-large-mnli"
LEAKS = r"five habits|End of chat|something pointed|end by asking|under \d+ words|^Mood:|\bBegin ['\"]"
STANCES = [
    "disagrees with the previous speaker",
    "agrees with the previous speaker",
    "asks or explains something",
]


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


def repeats_an_opening(turn, dialogue):
    return sum(words(each["text"])[:3] == words(turn["text"])[:3] for each in dialogue["turns"]) > 1


def takes_up(turn, earlier, provocation, *, by_name=True):
    """It names one of the last two speakers, or uses two content words of theirs not in the provocation."""

    names = "|".join({each["speaker"] for each in (turn, *earlier)})

    def content(text):
        return {
            word[:6]
            for word in words(re.sub(names, "", text))
            if len(word) > 3 and word not in ENGLISH_STOP_WORDS and "'" not in word
        }

    own = content(turn["text"]) - content(provocation)
    others = [each for each in earlier[-2:] if each["speaker"] != turn["speaker"]]
    return any(
        (by_name and each["speaker"] in turn["text"]) or len(own & content(each["text"])) >= 2
        for each in others
    )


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
    embedder, names = Embedder(RECOGNISER), re.compile("|".join(cast.names))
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


@functools.cache
def _judge():
    from transformers import pipeline

    return pipeline("zero-shot-classification", model=JUDGE)


def disagrees(text):
    """Judged on a turn's first 40 words, which is where a stance is taken."""
    verdict = _judge()(" ".join(text.split()[:40]), STANCES, hypothesis_template="The speaker {}.")
    return verdict["labels"][0] == STANCES[0]


def ratio_with_interval(first, second):
    """The ratio of two shares, and its 95% interval by the log method."""
    hits, counts = np.array([sum(first), sum(second)]) + 0.5, np.array([len(first), len(second)]) + 0.5
    ratio = (hits[0] / counts[0]) / (hits[1] / counts[1])
    spread = np.exp(1.96 * np.sqrt((1 / hits - 1 / counts).sum()))
    return ratio, ratio / spread, ratio * spread
