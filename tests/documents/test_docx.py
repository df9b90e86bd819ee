import docx

from bot.documents import Document, read_file
from bot.documents.results import MAX_UNZIPPED_BYTES
from tests.documents.samples import FIRST, refusal, saved, word, zipped


def run(text):
    return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(text):
    return f"<w:p>{run(text)}</w:p>"


async def test_paragraphs_and_tables_come_in_order():
    document = docx.Document()
    document.core_properties.title = "Rules"
    document.add_paragraph(FIRST)
    document.add_paragraph("")
    table = document.add_table(2, 2)
    table.cell(0, 0).merge(table.cell(0, 1)).text = "Hours"
    table.cell(1, 0).text = "Monday"
    table.cell(1, 1).add_table(1, 1).cell(0, 0).text = "9 to 5"
    document.add_paragraph("Signed,\nthe\tchair")
    text = f"{FIRST}\n\nHours\n\n| Monday | 9 to 5 |\n\nSigned,\nthe chair"
    assert await read_file("a", saved(document.save)) == Document(text)


async def test_tracked_changes_are_read_as_accepted():
    content = word(
        f"<w:p><w:moveFrom>{run('a month')}</w:moveFrom>{run('Pay ')}",
        f"<w:del><w:r><w:delText>four</w:delText></w:r></w:del><w:ins>{run('five ')}</w:ins>",
        f"<w:moveTo>{run('a month')}</w:moveTo></w:p>",
    )
    assert await read_file("a", content) == Document("Pay five a month")


async def test_links_content_controls_and_text_boxes_are_read_once():
    box = f"<w:txbxContent>{paragraph('Boxed')}</w:txbxContent>"
    content = word(
        f"<w:sdt><w:sdtContent>{paragraph('Filled in')}</w:sdtContent></w:sdt>",
        f"<w:p><w:hyperlink>{run('Linked')}</w:hyperlink><w:r><mc:AlternateContent>",
        f"<mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></mc:AlternateContent></w:r></w:p>",
    )
    assert (await read_file("a", content)).text == "Filled in\n\nLinked\n\nBoxed"


async def test_one_that_unzips_to_too_much_is_refused():
    content = zipped({"word/media/blank.bin": bytes(MAX_UNZIPPED_BYTES)}, onto=word(paragraph("Words")))
    assert await refusal(read_file("a", content)) == "too large unpacked"


async def test_empty_and_broken_ones_say_so():
    assert await refusal(read_file("a", word())) == "no text"
    assert await refusal(read_file("a", word(paragraph("Words"))[:5000])) == "damaged"
