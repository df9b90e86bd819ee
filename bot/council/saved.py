"""A council's folder: writing it, and scoring it again by the other similarity."""

import json
import os
import re
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from analysis.embeddings import Embedder
from bot.config import Config, load_config
from bot.config.council import CouncilSettings, Method
from bot.council import phases
from bot.council.phases import Json
from bot.council.similarity import Similarity, thresholds_for
from bot.council.tree import Tree
from bot.errors import SetupError
from bot.services import embedder_for

STATE, REPORT = "final_state.json", "mca_report.json"


def folder_name(started: datetime, settings: CouncilSettings, model: str) -> str:
    short = re.sub(r"[^\w.]+", "-", model.rpartition("/")[2])[:60]
    return f"{started:%Y%m%d_%H%M%S}_c{settings.children}_d{settings.depth}_{short}"


def make_folder(folder: Path) -> Path:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise SetupError(
            f"Cannot make the folder {folder}: {error.strerror}. Choose another --out."
        ) from None
    if not os.access(folder, os.W_OK):
        raise SetupError(f"Cannot write in the folder {folder}. Choose another --out.")
    return folder


def write(path: Path, document: Json) -> None:
    """Whole or not at all."""
    partial = path.with_suffix(".partial")
    partial.write_text(json.dumps(document, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
    partial.replace(path)


class _Record(BaseModel):
    response: str
    lateral_response: str | None = None
    absent: bool = False


class _Round(BaseModel):
    agents: dict[str, _Record]


class _Config(BaseModel):
    cpp: int
    depth: int
    convergence_threshold: float | None = None
    similarity_method: Method = "jaccard"
    stop_similarity: Method = "jaccard"  # strange-mca knows no other.


class _Report(BaseModel):
    """As much of one as rescoring needs."""

    config: _Config
    rounds: list[_Round] = Field(min_length=1)
    summary_metrics: Json = {}


def rescore(
    run: Path | str,
    method: Method | None = None,
    *,
    config: Config | None = None,
    embedder: Embedder | None = None,
) -> tuple[Json, Path]:
    """Score a saved run by `method`, or else by the similarity that it did not use. No model writes.

    `run` is its folder or its report. Returns the new report, and where it was written beside the old.
    """
    if method not in (None, "jaccard", "embedding"):
        raise SetupError(f"There is no similarity '{method}'. Choose jaccard or embedding.")
    path = Path(run) / REPORT if Path(run).is_dir() else Path(run)
    path = path.with_name(REPORT) if path.name == STATE else path
    report, known = _read(path)
    method = method or ("jaccard" if known.config.similarity_method == "embedding" else "embedding")
    embedder = embedder or embedder_for(config or load_config())
    shape = CouncilSettings().with_changes(depth=known.config.depth, children=known.config.cpp)
    own = known.config.convergence_threshold if method == known.config.stop_similarity else None
    metrics, analysis = phases.analyse(
        Tree(shape.depth, shape.children),
        [each.model_dump(exclude_none=True)["agents"] for each in known.rounds],
        Similarity(method, embedder),
        thresholds_for(method, embedder.name, own),
    )
    for each, new in zip(report["rounds"], metrics, strict=True):
        each["phase_metrics"] = new
    report["config"] |= {"similarity_method": method, "similarity": method, "embedding_model": embedder.name}
    report["summary_metrics"] = known.summary_metrics | {"phase_analysis": analysis}
    write(target := path.with_name(f"mca_report_{method}.json"), report)
    return report, target


def _read(path: Path) -> tuple[Json, _Report]:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise SetupError(
            f"Cannot read {path}: {error.strerror}. Give the folder that a council wrote."
        ) from None
    try:
        known = _Report.model_validate_json(content)
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"])) or "the file"
        raise SetupError(f"{path} is not a council's report ({where}: {problem['msg']}).") from None
    return json.loads(content), known
