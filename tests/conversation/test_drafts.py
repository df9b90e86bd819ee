import pytest

from bot.drafting.drafts import DraftChecker

EARLIER = "The river does not hurry and yet it arrives at the sea every single day, so why do we run so hard?"
INSTRUCTION = "Write only the words that one speaker says aloud, in the first person."
checker = DraftChecker(
    ["Ada"],
    ["Ada", "Bo", "Cy", "Sam Lee"],
    [EARLIER, "Yes, I do."],
    [INSTRUCTION],
    "Go. Say it, and be brief.",
)


@pytest.mark.parametrize(
    "text",
    [
        "Hi",
        "Yes, I do.",
        "🙂",
        "Here is the thing: tea is best.",
        "*Look* at it. (Pause here if you must.)",
        "As an AI grows more capable, its owner grows richer. We treat it as an AI problem.",
        '"Why?" I ask myself every time a system fails. The answer is usually a delay.',
        '"Less is more," she said, and my grandmother was right about gardens too.',
        "Two parts matter.\nSystem: the rules.\nHuman: the one who bends them.",
        "Response: none at all.",
        "Use <s>old</s> new in HTML.",
        "It costs 10,000,000,000,000,000,000,000,000,000,000,000 coins.",
        "*things* change, and *Markets* Matter.",
        "(A) Tea. (B) Coffee.",
        "Note: it is 10:30.",
        'Bo said "tea is best", and I doubt it.',
        '"To be or not to be."',
        '"Know thyself," said the oracle. I say: "Know thy tea."',
        "> Bo: tea is best. Cy: no.\nI side with Bo.",
        "Bo, you are wrong. Cy, are you there?",
        "I have a question for Bo: why tea?",
        "Three things:\n1. Tea.\n2. Toast.\n- Bo: likes both\n- Cy: neither",
        "Use this:\n```yaml\nBo: 1\nAda: <think>\n```\nDoes it help?",
        "Write `</think>` or `<|im_end|>` to close it.",
        "The river runs. We listen. The river runs. We forget.",
        "No, no, no! Ha ha ha ha.",
        "It costs 1000000000000000000000000000000000000 coins.",
        "| a | b |\n|---------------------------------------|---|",
        "Чай лучше кофе. А ты как думаешь?",
        "お茶が一番です。あなたはどう思いますか？",
        "Ada here, and I disagree.",
        "It is so.\n\nOr is it?",
    ],
)
def test_ordinary_text_survives_untouched(text):
    assert checker.check(text, cut_off=False).text == text
    assert not any(checker.has_gone_wrong(text[:end]) for end in range(len(text) + 1) if "`" not in text)


@pytest.mark.parametrize(
    ("raw", "posted"),
    [
        ("Tea is best.\nBo: I agree.", "Tea is best."),
        ("Tea is best.\n\n**Bo:** I agree.", "Tea is best."),
        ("Tea is best.\n**Sam Lee**: Me too.", "Tea is best."),
        ("Tea is best. Bo (smiling): I agree.", "Tea is best."),
        ("Tea is best.\n### Cy\nI agree.", "Tea is best."),
        ("Tea is best.\nUSER: go on", "Tea is best."),
        ("Tea is best.<|im_end|>\nmore", "Tea is best."),
        ("Ada: Tea is best.", "Tea is best."),
        ("**Ada:** Ada: Tea is best.", "Tea is best."),
        ('[ada]: "Tea is best."', "Tea is best."),
        ("Assistant: Tea is best.", "Tea is best."),
        ("As Ada, tea is best.", "Tea is best."),
        ("Tea is best. What do you think, Ada?", "Tea is best. What do you think?"),
        (
            "Tea is the best drink that anyone has made. Say it, and be brief.",
            "Tea is the best drink that anyone has made.",
        ),
        ("It was 1999. Bo: I agree.", "It was 1999."),
        ("茶最好。Bo: 我同意。", "茶最好。"),
        ('Tea is best.\nBo said: "I agree."', "Tea is best."),
        ("Tea is best.\n**Bo** - I agree.", "Tea is best."),
        ("Tea is best.\n- (Bo) I agree.", "Tea is best."),
        *(
            (f"{label}Tea is best.", "Tea is best.")
            for label in ("[Ada] ", "Ada - ", "Ada\n", "- (Ada) ", "🌿 Ada: ")
        ),
        ("Sure! Here is a response as Ada:\n\nTea is best.", "Tea is best."),
        ("No, Ada, tea is best.", "No, tea is best."),
        ("Ada, tea is best.", "Tea is best."),
        ('"Tea is best. Is it not?"', "Tea is best. Is it not?"),
        ('"Tea is best," I reply firmly. I pause. "Is it not?"', "Tea is best. Is it not?"),
        ('*sighs* "Tea is best," said Ada. "Is it not?"', "Tea is best. Is it not?"),
        ("*squeals* Tea is best.\n*twirls about* Is it not?", "Tea is best.\nIs it not?"),
        ("(Writing as Ada) Tea is best.", "Tea is best."),
        ("(Bo spoke of coffee)\n- Ada: Tea is best.", "Tea is best."),
        ("Tea is best.\n\n- Bo: I agree.", "Tea is best."),
        ('"Ada, tea is best. Is it not?"', "Tea is best. Is it not?"),
        ("(leans back slowly) Tea is best.", "Tea is best."),
        ("<think>plan</think>Hi", "Hi"),
        ("<think>Bo: said\n</think>\n\nHi<THINK>more</THINK>", "Hi"),
        ("plan</think>Hi", "Hi"),
        ("Tea is best. " + "I could drink it all day long without any milk. " * 3, None),
        ("Tea is best. It is " + "very " * 30, "Tea is best."),
        (
            f"{INSTRUCTION} Tea is the best drink that anyone has made.",
            "Tea is the best drink that anyone has made.",
        ),
    ],
)
@pytest.mark.fault(1, 5, 6)
def test_what_can_be_mended_is(raw, posted):
    expected = posted or "Tea is best. I could drink it all day long without any milk."
    assert checker.check(raw, cut_off=False).text == expected


@pytest.mark.parametrize(
    ("raw", "posted"),
    [
        ("Tea is best. And coffee is", "Tea is best."),
        ("Is it? Dr. Who paid 3.5 for", "Is it?"),
        ("Try these.\n1. Tea.\n2.", "Try these.\n1. Tea."),
        ("Look.\n```\nprint('a. b')", "Look."),
        ("お茶が一番です。あなたは", "お茶が一番です。"),
    ],
)
def test_a_cut_off_reply_is_trimmed_to_its_last_whole_sentence(raw, posted):
    assert checker.check(raw, cut_off=True).text == posted


@pytest.mark.parametrize(
    ("raw", "cut_off", "fault"),
    [
        ("", False, "empty"),
        (" ... ", False, "empty"),
        ("(Sending thoughts to Bo)", False, "empty"),
        ("Ada:", False, "empty"),
        ("<think>plan</think>", False, "empty"),
        ("<think>Hi there", False, "unfinished reasoning"),
        ('"Tea is best," said Bo, "and that is that."', False, "lines for someone else"),
        ("- Bo: I agree.\n- Ada: So do I.", False, "lines for someone else"),
        ("Bo: I agree.", False, "lines for someone else"),
        ("Tea is the best because it", True, "cut off"),
        (
            "the river runs down to the sea and the sea gives back the rain to the far green hills\n" * 5,
            False,
            "a loop",
        ),
        ("Okay, the user wants me to answer. I should be brief.", True, "unfinished reasoning"),
        ("The river does not hurry and yet it arrives at the sea. And", True, "a copy of an earlier turn"),
        ("tea " * 40, False, "a loop"),
        ("Ada leans back and sighs.", False, "narration"),
        ("It, and be brief.", False, "leaked instructions"),
        (INSTRUCTION, False, "leaked instructions"),
        ("As an AI language model, I have no view.", False, "leaked instructions"),
        (EARLIER.upper(), False, "a copy of an earlier turn"),
        (f"Well. {EARLIER}", False, "a copy of an earlier turn"),
    ],
)
@pytest.mark.fault(7)
def test_hard_faults_are_never_posted(raw, cut_off, fault):
    checked = checker.check(raw, cut_off=cut_off)
    assert (checked.text, checked.fault) == ("", fault)


def test_a_stream_is_stopped_once_it_goes_wrong_but_not_while_it_reasons():
    assert checker.has_gone_wrong("Tea is best.\nBo:")
    assert not checker.has_gone_wrong("<think>So far\nBo: said")
    assert checker.preview("<think>secret") == ""
