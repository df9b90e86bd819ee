"""The encoding of a file that a person saved."""

from collections.abc import Sequence

import chardet

UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")
# Each further candidate is one more way to misread a short text.
COMMON = (
    *UNICODE,
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp1258", "cp874"),
    *("cp932", "euc_jis_2004", "iso2022_jp_2", "gb18030", "big5hkscs", "cp949"),
    *("iso8859-2", "iso8859-5", "iso8859-7", "koi8-r", "koi8-u", "cp866", "cp850", "mac-roman"),
)


def encoding_of(data: bytes, among: Sequence[str] = COMMON) -> str:
    """The name of the likeliest codec. What is text in none of them is called UTF-8."""
    found = chardet.detect(
        data, max_bytes=len(data) or 1, include_encodings=among, compat_names=False, no_match_encoding=None
    )
    name = found["encoding"] or "utf-8"
    return "utf-8" if name not in UNICODE and _is_damaged_utf8(data) else name


def _is_damaged_utf8(data: bytes) -> bool:
    """For one stray byte chardet rules UTF-8 out. A code page seldom makes even a few whole sequences."""
    text = data.decode("utf-8", "ignore")
    whole, strays = len(text) - len(text.encode("ascii", "ignore")), len(data) - len(text.encode())
    return whole >= 2 * strays - 1 > 0
