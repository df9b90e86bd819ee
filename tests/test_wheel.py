"""The wheel, installed outside the checkout. It borrows this environment's libraries, to save minutes;
scripts/check-install does without them."""

import ast
import asyncio
import json
import re
import subprocess
import sys
import sysconfig
import tomllib
import venv
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

from tests.cast.samples import png, text_chunk, v2

ROOT = Path(__file__).parents[1]
PACKAGES = ("analysis", "bot", "personas", "storage")
SOURCES = [
    path
    for package in PACKAGES
    for path in (ROOT / package).rglob("*")
    if path.is_file() and "__pycache__" not in path.parts and not path.name.startswith(".")
]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True
    )
    return next(folder.glob("*.whl"))


def test_it_holds_every_file_of_the_packages_and_the_licence(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = set(archive.namelist())
    about = {name for name in names if ".dist-info/" in name}
    assert names - about == {path.relative_to(ROOT).as_posix() for path in SOURCES}
    assert any(name.endswith("/LICENSE") for name in about)


def test_every_library_that_is_imported_is_asked_for_and_pinned():
    def plain(requirement):
        return re.sub(r"[-_.]", "-", re.match(r"[\w.-]*", requirement)[0].lower())

    imported = set()
    for path in (path for path in SOURCES if path.suffix == ".py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                imported.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module)
    libraries = {name.partition(".")[0] for name in imported} - {*PACKAGES, *sys.stdlib_module_names}
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    asked, providers = set(map(plain, project["dependencies"])), packages_distributions()
    libraries -= {"pydantic_core"}  # A part of pydantic.
    assert not {name for name in libraries if asked.isdisjoint(map(plain, providers[name]))}
    pinned = set(map(plain, (ROOT / "constraints.txt").read_text("utf-8").splitlines()))
    assert asked | set(map(plain, project["optional-dependencies"]["test"])) <= pinned


async def test_installed_it_runs_init_a_card_a_chat_with_an_edit_and_a_digest(wheel, model, monkeypatch):
    home = Path("environment").absolute()
    venv.create(home, symlinks=True)
    install = ["--python", home / "bin/python", "install", "--quiet", "--no-deps", "--no-index", wheel]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    # A folder named in a .pth file has its own .pth files ignored, so the checkout stays out of reach.
    next(home.glob("lib/*/site-packages")).joinpath("borrowed.pth").write_text(sysconfig.get_path("purelib"))
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.setenv("OLLAMA_HOST", model.url)
    model.pullable.add("qwen3:4b-instruct")

    async def start(*arguments):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return await asyncio.create_subprocess_exec(home / "bin/circle", *arguments, **pipes)

    async def finish(process, typed=b""):
        out, err = await process.communicate(typed)
        assert process.returncode == 0, err.decode()
        return out.decode()

    async def logged(process, words):
        while line := await process.stderr.readline():
            if words in line.decode():
                return
        pytest.fail(f"Circle ended before it logged {words!r}.")

    await finish(await start("init"))
    chat = await start("chat", "Is the sea fair?", "--turns", "1", "--json")
    try:
        await chat.stdout.readline()
        Path("card.png").write_bytes(png(text_chunk(v2())))
        await finish(await start("personas", "import", "card.png", "--no-model"))
        await logged(chat, "Captain Mara Voss joins")
        said = await finish(chat, b"@Mara will it storm?\n")
    finally:
        if chat.returncode is None:
            chat.kill()
    assert json.loads(said.splitlines()[-1])["speaker"] == "Captain Mara Voss"
    await finish(await start("digest", "--week", "--out", "out"))  # The week, in case midnight has passed.
    assert {path.suffix for path in Path("out").iterdir()} == {".md", ".png", ".json"}
