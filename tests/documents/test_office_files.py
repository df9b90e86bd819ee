"""Files as office programs save them. Those named rules, budget and slides went through LibreOffice."""

from pathlib import Path

import pytest

from bot.documents import remarks
from bot.documents.kinds import parse
from tests.documents.samples import FIRST, page, word, zipped

DATA = Path(__file__).with_name("data")
ACCOUNTS = (
    "| Item | Income | Spending |\n| Summer fair | 1200 |  |\n| Raffle |  | 300 |\n| Film night |  | 450 |"
)


def read(name):
    return parse((DATA / name).read_bytes(), None)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("struck.docx", "Dogs are allowed on the green.\n\nThe yearly fee is 55 pounds."),
        ("formula.docx", "10^6 litres.\n\nEach household may draw q=\\frac{750}{n} litres"),
        ("merged.docx", "| Motion | For | Against | Absent |\n| Roof | 9 | 2 | 1 |\n| Car park |  |  | 4 |"),
        ("numbered.docx", "\n2.1 Hoses are banned in July.\n"),
        ("strict.docx", "The footbridge closes for repairs in October."),
        ("dangling.docx", "The footbridge closes for repairs in October."),
        ("form.pdf", "the old bakery\n\nAmount asked: 4,850 pounds\n\nFunded before: ☑"),
        ("table.pdf", ACCOUNTS),
        ("arabic.pdf", "رسوم التأخير 25 دينارا في الشهر."),
        ("polish.txt", "żeby zamknąć ulicę"),
        ("streets.csv", "| trees | lamps |\n| Alder Road | 80 | 18 | 17 | 8 | 13 |\n"),
        (
            "budget.xlsx",
            "Budget 2027\n\n| Item | Share | Due |\n| Roof 10^6 | 25% | 2027-03-04 |\n|  | 0.5 |",
        ),
        ("budget.ods", "Budget 2027\n\n| Item | Share | Due |\n| Roof 10^6 | 25% | 4/3/2027 |\n|  | 0.5 |"),
        ("slides.pptx", "Dogs are allowed 10^6 times.\n\nSecond slide."),
        ("slides.odp", "Dogs are allowed 10^6 times.\n\nSecond slide."),
    ],
)
def test_a_file_says_what_its_reader_sees(name, expected):
    assert expected in read(name).text


@pytest.mark.parametrize("kind", ["docx", "odt", "pdf", "epub"])
def test_one_document_reads_alike_in_each_format(kind):
    document = read(f"rules.{kind}")
    text = document.text
    assert "Dogs are allowed. Cats are welcome. It holds 10^6 litres of H2O on the 3rd.\n" in text
    assert "The dose is 50 µg or 60 µg. See rule_2 [a]." in text
    assert text.count(ACCOUNTS) == 2, "One table is ruled, and one is not."
    assert "pay for itself within ten years, if the bookings hold up as they have done." in text
    assert "The loan is larger than anything the parish has ever taken on and the car park" in text
    assert sorted(range(14), key=lambda number: text.index(f"Paragraph {number} tells")) == list(range(14))
    assert "Secret" not in text and "struck" in document.gaps
    assert text.startswith("DRAFT - NOT APPROVED") == (kind != "epub"), "A book has no page headers."


def test_the_member_and_the_model_are_told_of_scans():
    lease = read("part-scanned.pdf")
    assert remarks.on_gaps(lease, 5000) == "A file was read without its pages that are scans (2–3)."
    assert remarks.with_gaps(lease).startswith("[Not read: pages that are scans (2–3)]\n\nThe lease")


def test_a_footnote_stands_where_it_is_cited():
    space = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    note = '<w:footnote w:id="2"><w:p><w:r><w:t>Not on Sundays.</w:t></w:r></w:p></w:footnote>'
    body = word('<w:p><w:r><w:t>Parking is free.</w:t></w:r><w:r><w:footnoteReference w:id="2"/></w:r></w:p>')
    content = zipped({"word/footnotes.xml": f"<w:footnotes {space}>{note}</w:footnotes>"}, onto=body)
    assert parse(content, None).text == "Parking is free. [Note: Not on Sundays.]"


def test_a_page_keeps_its_asides_and_comments_but_not_what_is_struck_or_hidden():
    more = (
        '<aside>Closed in May.</aside><section id="comments"><p>Too dear.</p></section><p hidden>Secret</p>'
        "<p @click=x>Dogs <del>never</del> get 10<sup>6</sup> treats.<o:p></o:p></p></body>"
    )
    text = parse(page(FIRST).replace("</body>", more).encode(), None).text
    assert text == f"{FIRST}\n\nClosed in May.\n\nToo dear.\n\nDogs get 10^6 treats."


@pytest.mark.parametrize(
    "saved",
    [
        'Item,Cost\nHall,"1,200"\nTea,8\n',
        "Item;Cost;\r\n;;\r\nHall;1,200;\r\nTea;8;\r\n",
        'sep=;\n"Item";"Cost"\n"Hall";"1,200"\n"Tea";"8"',
        "```csv\nItem;Cost\n  \nHall;1,200\nTea;8\n```\n",
        "Item\tCost\nHall\t1,200\n\nTea\t8\n",
    ],
)
def test_a_sheet_of_text_becomes_a_table(saved):
    assert parse(saved.encode(), None).text == "| Item | Cost |\n| Hall | 1,200 |\n| Tea | 8 |"


def test_lines_of_prose_are_no_table():
    text = "Dear Ada, hello\nWell, it rained\nSo, we stayed in"
    assert parse(text.encode(), None).text == text
