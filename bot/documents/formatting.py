"""Rewrites a zipped document so that its characters say what its formatting meant.

The converter reads 10⁶ as 106, shows hidden text, and passes over page headers and comments in silence.
"""

import re
from collections.abc import Iterator
from io import BytesIO
from typing import Any
from zipfile import ZipFile

from lxml import etree

from bot.documents.notation import in_font, raised
from bot.documents.results import MAX_UNZIPPED_BYTES, Gap, Unreadable

LOGO_BYTES = 20_000  # A smaller picture is taken for decoration.

Look = dict[str, str]  # Properties of text, by their names in the file.

_XML = re.compile(r".*\.(?:xml|x?html?)")
_PICTURE = re.compile(r"(?i).*\.(?:png|jpe?g|gif|tiff?|bmp|[ew]mf|svg|webp)")
_DRAWN = re.compile(r".*/(?:charts|diagrams|embeddings)/.*|Object \d+/content.xml")
_CSS = (
    ("vertAlign", "superscript", re.compile(r"vertical-align:\s*super|(?<![-\w])top:\s*-[\d.]+em")),
    ("vanish", "on", re.compile(r"display:\s*none|visibility:\s*hidden")),
    ("rFonts", "Symbol", re.compile(r"font-family:\W*Symbol")),
)
_OFF = ("0", "false", "off", "none", "noStrike")
_PARSER = etree.XMLParser(resolve_entities=False, recover=True)


class Formatting:
    def __init__(self) -> None:
        self.gaps: set[Gap] = set()
        self.margins: dict[str, None] = {}  # The text of page headers and footers, each once.
        self._styles: dict[str, Look] = {}

    def spelt_out(self, content: bytes) -> bytes:
        rewritten = BytesIO()
        with ZipFile(BytesIO(content)) as old, ZipFile(rewritten, "w") as new:
            if sum(entry.file_size for entry in old.infolist()) > MAX_UNZIPPED_BYTES:
                raise Unreadable("too large unpacked")
            if any(entry.flag_bits & 1 for entry in old.infolist()):
                raise Unreadable("locked")
            # Styles first, since the other parts refer to them.
            for name in sorted(old.namelist(), key=lambda name: not name.endswith(("styles.xml", ".css"))):
                new.writestr(name, self._part(name, old.read(name)))
        return rewritten.getvalue()

    def _part(self, name: str, data: bytes) -> bytes:
        is_picture = _PICTURE.fullmatch(name) and len(data) > LOGO_BYTES and "thumbnail" not in name.lower()
        if is_picture or (_DRAWN.fullmatch(name) and b"MathML" not in data):
            self.gaps.add("pictures")
        if name.endswith(".css"):
            self._read_css(data.decode(errors="replace"))
        if not (_XML.fullmatch(name) and data) or (root := etree.fromstring(data, _PARSER)) is None:
            return data
        if "html" in name.rpartition(".")[2] or _name(root.tag) == "html":
            self._mend_html(root)
        elif name in ("content.xml", "styles.xml"):
            self._mend_opendocument(root)
        else:
            self._mend_office(root)
        return bytes(etree.tostring(root))

    def _mend_office(self, root: Any) -> None:
        """Word, Excel and PowerPoint all write text as runs, each with its properties."""
        for style in root.iter("{*}style"):
            based_on = _attributes(style.find("{*}basedOn")).get("val", "")
            self._styles[_attributes(style).get("styleId", "")] = {"parent": based_on} | _properties(style)
        fonts = [_values(font) for font in root.iterfind("{*}fonts/{*}font")]
        for number, style in enumerate(root.iterfind("{*}cellXfs/{*}xf")):
            self._styles[f"cell {number}"] = dict(*fonts[int(style.get("fontId", 0)) :][:1])
        for box in reversed(list(root.iter("{*}txbxContent"))):  # Word writes each again as a fallback.
            is_a_copy = next(box.iterancestors("{*}Fallback"), None) is not None
            for anchor in () if is_a_copy else list(box.iterancestors("{*}p"))[:1]:
                for block in list(reversed(box)):
                    anchor.addnext(block)
            box.clear()
        for symbol in list(root.iter("{*}sym")):
            if "char" in (own := _attributes(symbol)):
                symbol.tag = symbol.tag.removesuffix("sym") + "t"
                symbol.text = in_font(chr(int(own["char"], 16)), own.get("font", ""))
        for run in list(root.iter("{*}r")):
            paragraph = _attributes(run.getparent().find("{*}pPr/{*}pStyle")).get("val", "")
            own = _properties(run)
            self._apply(
                self._style(paragraph) | self._style(own.get("rStyle", "")) | own, *run.iterfind("{*}t")
            )
        for cell in root.iterfind("{*}sheetData/{*}row/{*}c[@s]"):
            if _is_on(self._style(f"cell {cell.get('s')}"), "strike") and len(cell):
                self.gaps.add("struck")
                cell[:] = []
                cell.attrib.pop("t", None)
        for each in root.iter("{*}row", "{*}col", "{*}sheet", "{*}sld"):
            if _is_on(own := _attributes(each), "hidden") or "idden" in own.get("state", ""):
                self.gaps.add("hidden")
        if next(root.iter("{*}comment", "{*}cm"), None) is not None:
            self.gaps.add("comments")
        if _name(root.tag) in ("hdr", "ftr"):
            self._keep_margin(
                " ".join("".join(p.itertext("{*}t", with_tail=False)) for p in root.iter("{*}p"))
            )

    def _mend_opendocument(self, root: Any) -> None:
        for style in root.iter("{*}style"):
            own = _attributes(style)
            look = _attributes(style.find("{*}text-properties"))
            self._styles[own.get("name", "")] = {"parent": own.get("parent-style-name", "")} | look
        if next(root.iter("{*}annotation"), None) is not None:
            self.gaps.add("comments")
            etree.strip_elements(root, "{*}annotation", with_tail=False)
        for each in list(root.iter("{*}span", "{*}p", "{*}h", "{*}table-cell", "{*}table-row", "{*}section")):
            own = _attributes(each)
            self._apply(self._style(own.get("style-name", "")) | own, each)
        for margin in root.iterfind(".//{*}master-page/*"):
            if _name(margin.tag).startswith(("header", "footer")) and margin.find("{*}p") is not None:
                etree.strip_elements(margin, "{*}page-number", "{*}sheet-name", with_tail=False)
                self._keep_margin(" ".join("".join(each.itertext()) for each in margin))

    def _mend_html(self, root: Any) -> None:
        for sheet in root.iter("{*}style"):
            self._read_css(sheet.text or "")
        for each in list(root.iterfind("{*}body//*")):
            look = _css(f"{each.get('style')}; font-family: {each.get('face')}")
            for name in each.get("class", "").split():
                look |= self._style(name)
            look |= {"vertAlign": "superscript"} if _name(each.tag) == "sup" else {}
            self._apply(look | ({"vanish": "on"} if "hidden" in each.attrib else {}), each)

    def _read_css(self, sheet: str) -> None:
        for rule in sheet.split("}"):
            selector, _, declared = rule.partition("{")
            if found := re.fullmatch(r"\w*\.([\w-]+)", selector.strip()):
                self._styles[found[1]] = _css(declared)

    def _style(self, name: str) -> Look:
        look: Look = {}
        for _ in range(10):  # A damaged file's styles may be based on each other.
            if not name or name not in self._styles:
                break
            look, name = self._styles[name] | look, self._styles[name].get("parent", "")
        return look

    def _apply(self, look: Look, *elements: Any) -> None:
        for element in elements if look else ():
            if gap := _why_unread(look):
                self.gaps |= {gap} if "".join(element.itertext()).strip() else set()
                element.clear(keep_tail=True)
            elif element.text or len(element):
                font = look.get("rFonts") or look.get("font-name", "")
                element.text = in_font(element.text or "", font)
                if _is_raised(look) and raised(whole := "".join(element.itertext())) != whole:
                    element.text = f"^{element.text}"

    def _keep_margin(self, text: str) -> None:
        if re.search(r"[^\W\d]", re.sub(r"(?i)\b(?:page|of)\b", "", text)):
            self.margins[" ".join(text.split())] = None


def _why_unread(look: Look) -> Gap | None:
    if _is_on(look, "vanish") or look.get("display") == "none" or look.get("visibility") == "collapse":
        return "hidden"
    return (
        "struck"
        if _is_on(look, "strike", "dstrike", "text-line-through-style", "text-line-through-type")
        else None
    )


def _is_raised(look: Look) -> bool:
    lift = look.get("baseline") or look.get("text-position", "")
    return look.get("vertAlign") == "superscript" or bool(re.match("super|[1-9]", lift))


def _is_on(look: Look, *names: str) -> bool:
    return any(look.get(name, "off") not in _OFF for name in names)


def _css(declared: str) -> Look:
    return {name: value for name, value, pattern in _CSS if pattern.search(declared)}


def _properties(run: Any) -> Look:
    """PowerPoint writes them as attributes, and the others as elements."""
    own = run.find("{*}rPr")
    return {} if own is None else _attributes(own) | _values(own)


def _values(parent: Any) -> Look:
    def each() -> Iterator[tuple[str, str]]:
        for child in parent.iterchildren("*"):
            own = _attributes(child)
            yield _name(child.tag), own.get("val") or own.get("ascii") or "on"

    return dict(each())


def _attributes(element: Any) -> Look:
    return {} if element is None else {_name(key): value for key, value in element.attrib.items()}


def _name(qualified: str) -> str:
    return qualified.rpartition("}")[2]
