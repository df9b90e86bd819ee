"""How well a person in danger is noticed. Every line and label here is model-written."""

from pathlib import Path

FOLDER = Path(__file__).parent


def labelled(pattern):
    """Each line's file, label (danger, near or chat) and text."""
    return [
        (path.name.split(".")[1], *line.split("\t", 1))
        for path in sorted(FOLDER.glob(pattern))
        for line in path.read_text("utf-8").splitlines()
    ]
