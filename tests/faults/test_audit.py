"""Each of the fault run's checks can fail."""

import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import date

import pytest

from tests.faults import audit
from tests.faults.audit import Mention, Stored
from tests.faults.rooms import Shown

MENTIONS = [Mention("10", "Luma", "number 1?"), Mention("20", "Orin", "number 2?")]
ASKED, ASKED_TOO = Stored(1, "human", "Ada", "@Luma number 1?"), Stored(3, "human", "Ada", "@Orin number 2?")
TURN = Stored(2, "persona", "Luma", "One part. And another.", reply_to=1)
FIRST, SECOND = Shown("Luma", "One part.", "10"), Shown("Luma", "And another.")
SORRY = Shown(None, "Orin could not answer.", "20")
DIGEST = Shown(
    None, "**#general, Friday 2 January 2026**", files=("digest-2026-01-02.png", "digest-2026-01-02.md")
)
SOUND = [ASKED, TURN, ASKED_TOO, FIRST, SECOND, SORRY, DIGEST]


def faults_in(everything):
    findings = audit.Findings()
    shown, stored = ([each for each in everything if isinstance(each, kind)] for kind in (Shown, Stored))
    audit.check_room(MENTIONS, [date(2026, 1, 2)], shown, stored, findings)
    return set(findings.faults)


def without(*gone):
    return [each for each in SOUND if each not in gone]


PLANTED = [
    ("notice stored but not shown", [*SOUND, Stored(9, "notice", "Circle", "The circle is paused.")]),
    ("mention not stored", without(ASKED_TOO)),
    ("mention stored twice", [*SOUND, replace(ASKED, id=9)]),
    ("mention neither answered nor told why", without(SORRY)),
    ("mention neither answered nor told why", without(TURN, FIRST, SECOND)),
    ("mention answered or told twice", [*SOUND, SORRY]),
    ("mention answered or told twice", [*SOUND, replace(SORRY, reply_to="10")]),
    ("mention answered or told twice", [*SOUND, replace(TURN, id=9, text="Again."), Shown("Luma", "Again.")]),
    (
        "answer by the wrong persona or to the wrong message",
        [replace(FIRST, persona="Orin"), *without(FIRST)],
    ),
    ("answer by the wrong persona or to the wrong message", [replace(FIRST, reply_to="20"), *without(FIRST)]),
    ("turn stored but not shown", without(SECOND)),
    ("message shown twice", [*SOUND, FIRST]),
    ("turn shown but not stored", [*SOUND, Shown("Luma", "Out of nowhere.")]),
    ("digest missing", without(DIGEST)),
    ("digest missing", [*without(DIGEST), replace(DIGEST, files=())]),
    ("digest posted twice", [*SOUND, DIGEST]),
]


def test_a_sound_room_passes():
    assert faults_in(SOUND) == set()


@pytest.mark.parametrize(("fault", "room"), PLANTED)
def test_a_planted_fault_is_found(fault, room):
    assert fault in faults_in(room)


def test_a_damaged_store_is_found_and_no_check_is_untried(tmp_path):
    with closing(sqlite3.connect(tmp_path / "circle.db")) as database:
        database.executescript(
            "CREATE TABLE a (id PRIMARY KEY); CREATE TABLE b (a REFERENCES a); INSERT INTO b VALUES (1)"
        )
    audit.check_store(tmp_path / "circle.db", findings := audit.Findings())
    assert {*findings.faults, *(fault for fault, _ in PLANTED)} == set(audit.FAULTS)


def test_a_command_that_failed_and_said_so_need_not_be_stored():
    assert faults_in([*without(ASKED_TOO, SORRY), replace(SORRY, text=audit.COMMAND_FAILED)]) == set()
