"""A flag, a chat command, a route or a setting of a release keeps working, or has its upgrade step."""

from pathlib import Path

from tests.support.releases import ROOT, python


def test_every_released_flag_command_route_and_setting_is_still_there(release):
    script = Path(__file__).with_name("surface.py")
    before, now = (set(python(source, script).splitlines()) for source in (release, ROOT))
    assert {"circle chat --turns", "/provoke", "GET /api/panels", "config voices.recall"} <= before
    changes = (ROOT / "CHANGELOG.md").read_text("utf-8")
    assert [each for each in before - now if f"`{each.removeprefix('config ')}`" not in changes] == []
