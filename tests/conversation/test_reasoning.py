"""Reasoning and template markup in each family's form, and names that are also ordinary words."""

import pytest

from bot.drafting.drafts import DraftChecker
from bot.models.reasoning import may_be_thinking, without_reasoning

SAID = "Tea is best."
checker = DraftChecker(["Tala"], ["Tala", "Orin", "Note", "warning", "Mark"], [], [])

THINKING = [
    "<|channel>thought\nOrin: asked. Muse.<channel|>{}",
    "<|channel>thought\n<channel|>{}<turn|>",
    "<|channel|>analysis<|message|>Muse.<|end|><|start|>assistant<|channel|>final<|message|>{}<|return|>",
    "<|start|>assistant<|channel|>analysis<|message|>Muse.<|end|><|start|>assistant<|channel|>final<|message|>{}",
    "<|channel|>commentary<|message|>Muse.<|end|><|channel|>final<|message|>{}",
    "<|channel|>final<|message|>{}",
    "analysisMuse on it.assistantfinal{}",
    "<seed:think>Muse.<seed:cot_budget_reflect>Muse.</seed:cot_budget_reflect></seed:think>{}<seed:eos>",
    "◁think▷Muse.◁/think▷{}",
    "[THINK]Muse.[/THINK]{}</s>",
    "<think>Muse on ```code.</think>{}",
    "<think>Muse.</think>\n<answer>\n{}\n</answer>",
    "<|begin_of_thought|>Muse.<|end_of_thought|><|begin_of_solution|>{}<|end_of_solution|>",
    "<|START_THINKING|>Muse.<|END_THINKING|><|START_RESPONSE|>{}<|END_RESPONSE|>",
    "Here is my thought process:\nMuse.\nHere is my response:\n{}",
    "Here are my reasoning steps:\nMuse.\n[BEGIN FINAL RESPONSE]\n{}\n[END FINAL RESPONSE]",
    "<answer>{}</answer>",
    "<|im_start|>assistant\n{}<|im_end|>",
    "<|start_header_id|>assistant<|end_header_id|>\n\n{}<|eot_id|>",
    "<bos><start_of_turn>model\n{}<end_of_turn>",
]
AROUND = [
    "Muse.</seed:think>{}",
    "Muse.<channel|>{}",
    "Muse on it.\n<answer>{}",
    "{}</answer>",
    "thought\n{}",
    "final{}",
    "### Response:\n{}",
    "{}<|im_end|>\n<think>More",
    *(
        "{}" + end
        for end in (
            *("<｜end▁of▁sentence｜>", "<|endoftext|>More.", "<eos><eos>", "[|endofturn|]", " [end of text]"),
            *(
                "<|im_e",
                "\n\n### Instruction:\nWrite more.",
                " ### Instruction: More.",
                "\n### Response:\nMore.",
            ),
        )
    ),
]


@pytest.mark.parametrize("form", THINKING + AROUND)
def test_only_the_reply_is_left(form):
    raw = form.format(SAID)
    assert checker.check(raw, cut_off=False).text == without_reasoning(raw) == SAID


@pytest.mark.parametrize("form", THINKING)
def test_a_stream_is_neither_stopped_nor_shown_while_it_reasons(form):
    lead = form.partition("{}")[0]
    for so_far in (lead[:end] for end in range(len(lead) + 1)):
        if not may_be_thinking(so_far, habitually=False):
            assert not checker.has_gone_wrong(so_far) and "Muse" not in checker.preview(so_far), so_far


@pytest.mark.parametrize(
    "raw",
    [
        "<|channel>thought\nMuse.",
        "<|channel|>analysis<|message|>Muse.<|end|>",
        "analysisMuse.",
        "◁think▷Muse.",
    ],
)
def test_reasoning_that_never_ends_is_no_reply(raw):
    assert checker.check(raw, cut_off=True).fault == "unfinished reasoning"


@pytest.mark.parametrize(
    "text",
    [
        "Tala is worth about 36 US cents today.",
        "Tala means a cycle of beats in Indian music.",
        "Tala is considered a stable currency.",
        "Tala comes in notes of five and ten.",
        "Tala trades thinly, so the spread is wide.",
        "Tala's value is pegged to a basket.",
        "Tea is best. Note: it must be hot.",
        "Tea is best.\n\n**Note:** it must be hot.\nWarning: it stains.",
        "Note: tea is best.",
        "analysis shows that tea is best. My assistant finally agrees.",
        "Put it between <answer> and </answer> tags, then send it.",
        "Here is my response: tea.",
        "### Instructions for tea\nBoil the water.",
        "In F#, x <| y |> z pipes both ways.",
        "Write `<｜end▁of▁sentence｜>` or `◁/think▷` to close it.",
    ],
)
def test_ordinary_text_is_untouched(text):
    assert checker.check(text, cut_off=False).text == text
    assert not any(checker.has_gone_wrong(text[:end]) for end in range(len(text) + 1) if "`" not in text)


@pytest.mark.parametrize(
    "text",
    [
        "Tala leans back and sighs.",
        "Tala slowly nodded at that.",
        "Tala is smiling at the thought.",
        "Tala crosses her arms and waits.",
        "Tala thinks that tea is best.",
        "Tala owns a well, and he guards it.",
        "Tala's eyes narrow at once.",
        "*Tala counts the coins*",
    ],
)
def test_narration_is_still_refused(text):
    assert checker.check(text, cut_off=False).fault == "narration"


@pytest.mark.parametrize("line", ["- (Note) Yes.", "@Note: Yes.", "Note (smiling): Yes.", "Mark: Yes."])
def test_a_line_that_is_plainly_a_members_is_still_cut(line):
    assert checker.check(f"{SAID}\n{line}", cut_off=False).text == SAID
