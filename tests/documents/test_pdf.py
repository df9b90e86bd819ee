import textwrap

import pytest

from bot.documents import Document, read_file
from tests.documents.samples import FIRST, SECOND, pdf, picture, refusal


async def test_lines_are_joined_into_paragraphs_across_pages():
    first, second = textwrap.wrap(FIRST, 40), textwrap.wrap(SECOND, 40)
    content = pdf(["Rules", *first, "", *second[:2]], second[2:], title="Café rules")
    broken = f"{' '.join(second[:2])}\f{' '.join(second[2:])}"
    assert await read_file("a", content) == Document(f"Rules\n\n{FIRST}\n\n{broken}")


async def test_a_gap_or_a_bullet_ends_a_full_line():
    content = pdf(["Dogs stay out and", "cats may come in.", "", "Bring these along:", "• a cup and a plate"])
    text = (await read_file("a", content)).text
    assert text == "Dogs stay out and cats may come in.\n\nBring these along:\n\n• a cup and a plate"


async def test_only_the_hyphens_of_layout_are_dropped():
    lines = [
        "This is a good exam-",
        "ple of a very long-",
        "running and an anti-",
        "Roman tale, pages 3-",
        "4.",
    ]
    text = (await read_file("a", pdf(lines))).text
    assert text == "This is a good example of a very long-running and an anti-Roman tale, pages 3-4."


@pytest.mark.parametrize("algorithm", ["RC4-128", "AES-256"])
async def test_only_a_password_to_open_locks_it(algorithm):
    locked = pdf(["Words."], user_password="secret", algorithm=algorithm)
    guarded = pdf(["Words."], user_password="", owner_password="secret", algorithm=algorithm)
    assert await refusal(read_file("a", locked)) == "locked"
    assert (await read_file("a", guarded)).text == "Words."


async def test_a_scan_has_no_text():
    assert await refusal(read_file("a", picture("PDF"))) == "no text"


async def test_half_a_file_is_damaged():
    assert await refusal(read_file("a", pdf(["Words."])[:300])) == "damaged"


async def test_a_book_is_refused_for_its_pages():
    assert await refusal(read_file("a", pdf(*[["A"]] * 1001))) == "too many pages"
