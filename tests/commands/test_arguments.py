"""Whom an injection is for."""

import pytest

from bot.commands.arguments import steered


@pytest.mark.parametrize(
    ("typed", "readers", "note"),
    [
        ("@Luma think of cake", "Luma", "think of cake"),
        ("luma: think of cake", "Luma", "think of cake"),
        ("Luma, think of cake", "Luma", "think of cake"),
        ("@Luma, Orin is wrong", "Luma", "Orin is wrong"),
        ("@Luma: @Orin is wrong", "Luma", "@Orin is wrong"),
        ("@Luma @Orin's idea is good", "Luma", "@Orin's idea is good"),
        ("@Luma. Think of cake", "Luma", "Think of cake"),
        ("@Luma @Orin disagree", "Luma Orin", None),
        ("@Luma, @Orin and @Tala should disagree", "Luma Orin Tala", None),
        ("Luma and Orin: disagree", "Luma Orin", None),
        ("Luma, Orin, disagree", "Luma Orin", None),
        ("Luma, Orin and Tala should disagree more", "", None),
        ("Luma, Orin, and Tala should disagree more", "", None),
        ("@Luma and Orin should disagree", "", None),
        ("@Luma's idea deserves more", "", None),
        ("@Luma\u2019s idea deserves more", "", None),
        ("@Luma and Orin's idea deserves more", "", None),
        ("Luma is right", "", None),
        ("Lumas, think", "", None),
    ],
)
def test_names_that_begin_a_sentence_stay_in_it(cast, typed, readers, note):
    assert steered(typed, cast) == (readers.split(), note or typed)
