"""From a provocation to the digest, through the fake Discord and a real Ollama."""

from bot.jobs.nightly import Nightly
from tests.support.ollama import TEST_MODEL


async def test_provocation_turns_mention_injection_restart_and_digest(server, fake, harness, real_ollama):
    await server.enabled(
        model={"url": real_ollama, "name": TEST_MODEL, "reply_tokens": 64},
        room={"provoke_turns": 3, "follow_up_turns": 0, "timezone": "Asia/Tokyo"},
        voices={"steering": True},
    )
    room = f"discord:{server.channel.id}"

    await server.command("provoke", server.ada, question="Why does my rent keep going up?")
    await server.rested()
    assert len(server.turns()) == 3

    await server.heard(server.say(f"{server.role('Luma')} what is your favourite game?"))
    assert server.speakers()[3:] == ["Luma"]

    await server.command("inject", text="Think about the people who bake bread.")
    before = harness.circle.joined(room).state.dialogue.bodies.to_json()

    await server.connect()
    await server.command("status")
    assert harness.circle.joined(room).state.dialogue.bodies.to_json() == before
    await server.command("continue", turns=2)
    await server.rested()

    turns = await harness.stored("persona")
    assert [turn.text for turn in turns] == [posted.content for posted in server.turns()]
    assert len(turns) == 6 and {turn.dialogue for turn in turns} == {1}
    prompt, exact = await harness.store.generations.prompt(turns[-1].id)
    assert exact and all(text in prompt.render()[1]["content"] for text in ("my rent", "bake bread"))
    assert (await harness.store.generations.get(turns[-1].id)).model == TEST_MODEL

    harness.clock.advance(days=2)
    with Nightly(harness.circle).scheduled(every_seconds=0.05):
        await fake.until(server.notices, 120)
    await server.connect()
    await Nightly(harness.circle).post_due()
    days = {turn.time.astimezone(harness.config.room.zone).date() for turn in turns}
    digest, *_ = digests = server.notices()
    assert len(digests) == len(days) and "Why does my rent keep going up?" in digest.content
    assert digest.files[0].data.startswith(b"\x89PNG") and not fake.refused
