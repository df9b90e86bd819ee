"""What scripts/install decides on other machines. Its tools are stand-ins, so nothing is installed."""

import re
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from storage import Store, StoreError
from storage.database import OLDEST_SQLITE

ROOT = Path(__file__).parents[1]
TORCH = re.search(r"^torch==.*", (ROOT / "constraints.txt").read_text("utf-8"), re.MULTILINE)[0]
MAC = {"uname": "Darwin arm64", "sysctl": "1", "sw_vers": "14.6.1"}

# A real Python answers the questions, after `pretence` has run. The rest is only noted.
PYTHON = """
case "$*" in
-) exec {real} -S -c 'import platform, sqlite3, sys; {pretence}; exec(sys.stdin.read())' ;;
"-m venv "*) mkdir -p .venv/bin && cp "$0" .venv/bin/python ;;
"-m pip install "*) echo "$*" >>calls && ! echo "$*" | grep -qE -e "${{UNREACHABLE:-^$}}" ;;
esac
"""


class Machine:
    def __init__(self, folder):
        self.clone, self.tools = folder / "clone", folder / "tools"
        self.tools.mkdir()
        (self.clone / "scripts").mkdir(parents=True)
        for name in ("scripts/install", "pyproject.toml", "constraints.txt"):
            shutil.copy(ROOT / name, self.clone / name)
        for name in "cat cksum cp cut dirname grep mkdir mktemp rm sed".split():
            (self.tools / name).symlink_to(shutil.which(name))
        self.says(uname="Linux x86_64", getconf="glibc 2.36")
        self.python("python3")

    def tool(self, name, script):
        (self.tools / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.tools / name).chmod(0o755)

    def says(self, uname=None, **answers):
        if uname:
            system, processor = uname.split()
            self.tool(
                "uname", f"case $1 in -s) echo {system};; -m) echo {processor};; *) echo {uname};; esac"
            )
        for name, answer in answers.items():
            self.tool(name, f"echo {answer}")

    def python(self, name, pretence="pass"):
        self.tool(name, PYTHON.format(real=sys.executable, pretence=pretence))

    def install(self, status=0, **environment):
        environment |= {"PATH": str(self.tools)}
        done = subprocess.run(
            [self.clone / "scripts/install"], env=environment, capture_output=True, text=True
        )
        assert (done.returncode, done.stdout) == (status, ""), done.stderr
        return done.stderr

    @property
    def calls(self):
        return (self.clone / "calls").read_text().splitlines() if (self.clone / "calls").exists() else []

    def uses(self, name):
        return (self.clone / ".venv/bin/python").read_text() == (self.tools / name).read_text()


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


def test_linux_gets_the_processors_build_from_pips_own_sources_and_only_once(machine):
    machine.install()
    machine.install()
    torch, circle = machine.calls
    assert torch.endswith(f"{TORCH}+cpu") and "--index-url" not in torch
    assert "--constraint constraints.txt" in circle


def test_failing_that_it_comes_from_pytorch_and_failing_that_the_size_is_told(machine):
    assert "CUDA" not in machine.install(UNREACHABLE="quiet")
    assert machine.calls[1].endswith(f"/whl/cpu {TORCH}+cpu")
    shutil.rmtree(machine.clone / ".venv")
    assert "3 GB of CUDA" in machine.install(UNREACHABLE="cpu")


def test_a_build_of_ones_own_choosing_is_taken_and_kept(machine):
    assert "CIRCLE_TORCH_INDEX" in machine.install(1, CIRCLE_TORCH_INDEX="file:///gpu", UNREACHABLE="gpu")
    assert machine.calls[-1].endswith(f"--index-url file:///gpu {TORCH}")
    (machine.clone / f".venv/lib/python3/site-packages/{TORCH.replace('==', '-')}+cu130.dist-info").mkdir(
        parents=True
    )
    machine.install()
    assert len(machine.calls) == 2 and "torch" not in machine.calls[1]


def test_a_recent_mac_takes_the_usual_build(machine):
    machine.says(**MAC)
    machine.install()
    assert len(machine.calls) == 1 and "torch" not in machine.calls[0]


@pytest.mark.parametrize(
    ("answers", "need"),
    [
        (MAC | {"uname": "Darwin x86_64", "sysctl": "0"}, "Intel Macs"),
        (MAC | {"sw_vers": "13.7"}, "macOS 14 or newer"),
        ({"getconf": "glibc 2.17"}, "glibc 2.28"),
        ({"getconf": ""}, "Alpine"),
        ({"uname": "Linux armv7l"}, "64-bit"),
        ({"uname": "MINGW64_NT-10.0 x86_64"}, "WSL"),
    ],
)
def test_a_system_without_wheels_is_told_before_anything_is_installed(machine, answers, need):
    machine.says(**answers)
    assert need in machine.install(1) and not (machine.clone / ".venv").exists()


@pytest.mark.parametrize(
    ("pretence", "fault"),
    [
        ("sys.version_info = 3, 15, 0", "too new"),
        ("sys.version_info = 3, 10, 12", "too old"),
        (f"sqlite3.sqlite_version_info = {OLDEST_SQLITE[0]}, {OLDEST_SQLITE[1] - 1}, 1", "on SQLite"),
        ('sys.platform = "darwin"; platform.machine = lambda: "x86_64"', "built for another processor"),
    ],
)
def test_a_python_that_does_not_fit_is_named_and_passed_over(machine, pretence, fault):
    machine.python("python3", f"import ssl, sysconfig; sysconfig.get_config_vars(); {pretence}")
    told = machine.install(1, UNREACHABLE="uv==")
    assert "Python 3.11 to 3.14" in told and fault in told and "torch" not in "".join(machine.calls)

    (machine.clone / ".venv/bin").mkdir(parents=True)  # As an installation that failed leaves it.
    shutil.copy(machine.tools / "python3", machine.clone / ".venv/bin/python")
    machine.python("python3.12")
    machine.install()
    assert machine.uses("python3.12")


def test_where_none_fits_uv_fetches_one(machine):
    machine.python("python3", "sys.version_info = 3, 15, 0")
    machine.python("fetched")
    machine.tool("uv", "exec fetched -m venv .venv")
    machine.install()
    assert machine.uses("fetched") and len(machine.calls) == 2


async def test_an_old_sqlite_is_named_before_the_store_is_touched(monkeypatch, tmp_path):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(StoreError, match=r"needs SQLite 3\.35 or newer"):
        async with Store.open(tmp_path / "data"):
            pass
    assert not (tmp_path / "data").exists()


def test_the_image_holds_the_packages_and_no_secrets_and_compose_keeps_its_data():
    dockerfile = (ROOT / "Dockerfile").read_text("utf-8")
    copied = {
        name for line in re.findall(r"^COPY (.*)", dockerfile, re.MULTILINE) for name in line.split()[:-1]
    }
    rules = (ROOT / ".dockerignore").read_text("utf-8").splitlines()
    assert "*" in rules and copied == {rule[1:] for rule in rules if rule.startswith("!")}
    assert copied >= {"analysis", "bot", "personas", "storage"} and all((ROOT / n).exists() for n in copied)
    circle = yaml.safe_load((ROOT / "compose.yaml").read_text("utf-8"))["services"]["circle"]
    volumes = yaml.safe_load(re.search(r"^VOLUME (.*)", dockerfile, re.MULTILINE)[1])
    assert [each.partition(":")[2] for each in circle["volumes"]] == volumes
    assert re.findall(r"^WORKDIR (.*)", dockerfile, re.MULTILINE)[-1] in volumes
