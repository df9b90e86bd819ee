import pytest

from bot.conversation.write.length import DEPTH_WORDS, words_asked_for


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("explain it in 400 words", 400),
        ("Give me a 1,000-word essay", 1000),
        ("Erkläre es in 300 Wörtern", 300),
        ("объясни в 250 словах", 250),
        ("用400字解释", 400),
        ("give me 6 good reasons", 150),
        ("5 ideas, in 100 words", 100),
        ("@Orin list the risks", DEPTH_WORDS),
        ("explícalo en detalle", DEPTH_WORDS),
        ("Go through it step by step", DEPTH_WORDS),
        ("What happened in 1984?", None),
        ("I have 400 euros and 3 kids", None),
        ("Is she a good listener?", None),
        ("> explain it in 400 words\nwhat a request", None),
    ],
)
def test_a_request_for_depth_or_a_list_is_recognised(text, words):
    assert words_asked_for(text) == words


async def test_whoever_asks_for_400_words_gets_room_for_them_and_keeps_the_list(harness, model):
    await harness.start(room={"follow_up_turns": 0})
    room = await harness.room()
    listed = "\n".join(
        f"{n}. Loop number {n} feeds stock {n + 1}. Why does it grow by {n}?" for n in range(1, 30)
    )
    model.say("Briefly, no.", listed)
    await room.say("@Orin is it so?")
    await room.say("@Orin explain it in 400 words")
    brief, long = (chat["options"]["num_predict"] for chat in model.chats)
    assert brief < 200 < 600 < long and "about 400 words" in model.prompts[1] and room.turns[1].text == listed


async def test_a_room_sets_the_length_of_replies(harness, model):
    room = await harness.room()
    await room.command("/settings reply_words 150")
    await room.say("@Orin is it so?")
    assert len(model.chats) == 2 and all("under 150 words" in prompt for prompt in model.prompts)
    assert all(chat["options"]["num_predict"] > 250 for chat in model.chats)
