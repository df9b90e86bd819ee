"""`circle doctor` against a real homeserver."""

import json

from tests.privacy import conftest

circle = conftest.circle


async def test_doctor_beside_a_running_circle_and_then_with_all_kinds_of_faults(
    secret, circle, model, tmp_path
):
    home = secret

    def configure(*cast):
        settings = {"model": {"url": model.url, "name": "scripted"}, "cast": {"members": cast}}
        (tmp_path / "config.yaml").write_text(json.dumps(settings))

    configure("Luma", "Orin")
    result = await circle("doctor")
    assert result.code == 0 and result.lines("ok").count("published and cross-signed") == 3
    assert "Circle is encrypted, and all 3 accounts may write" in result.out
    await home.say("@Orin still there?")
    assert await home.speakers(1) == ["Orin"]

    await home.harness.stop()
    configure("Luma", "Orin", "Tala")
    saved = home.folder.read()
    saved.logins["Luma"].token = "no-longer-valid"
    home.folder.write(saved)
    home.folder.key_store(saved.logins["Orin"]).write_text("not a database" * 100)
    home.mod.call("POST", "rooms", home.room, "kick", body={"user_id": home.ids["Orin"]})
    levels = home.mod.call("GET", "rooms", home.room, "state", "m.room.power_levels")
    home.mod.call(
        "PUT", "rooms", home.room, "state", "m.room.power_levels", body=levels | {"events_default": 50}
    )
    result = await circle("doctor")
    for fault in (
        f"no longer accepts the token of {home.ids['Luma']}",
        "are damaged",
        "Tala has no Matrix account",
        f"Not in it: {home.ids['Orin']}",
        f"power level 50. Give that to {home.ids['Orin']}",
    ):
        assert fault in result.out
    assert result.code == 1 and "Failures: 4" in result.out
    assert all(login.token not in result.out for login in saved.logins.values())

    await model.stop()
    saved.homeserver = model.url  # Where nothing listens now.
    home.folder.write(saved)
    failures = (await circle("doctor")).lines("FAIL")
    assert "No homeserver answers" in failures and "are damaged" in failures
