"""Links, against two servers on loopback: one that may be dialled, and one that may not."""

import asyncio
import gzip

import aiohttp
import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer

from bot.documents import MAX_FILE_BYTES, Document, Picture, download, read_link
from bot.documents.web import MAX_REDIRECTS
from tests.documents.samples import FIRST, SECOND, page, pdf, picture, refusal


class Site:
    def __init__(self):
        self.requests, self.answers = [], {}
        self.server = RawTestServer(self._answer)

    async def _answer(self, request):
        self.requests.append(request)
        return await self.answers[request.path](request)

    def route(self, handler):
        self.answers[path := f"/{len(self.answers)}"] = handler
        return str(self.server.make_url(path))

    def serve(self, body=b"Words.", status=200, headers=None):
        async def handler(_):
            return web.Response(body=body, status=status, headers=headers)

        return self.route(handler)

    def redirect(self, url, **headers):
        return self.serve(status=302, headers={"Location": url, **headers})

    def unfinished(self, body, *, length=None, hang_up=False):
        async def handler(request):
            response = web.StreamResponse()
            response.content_length = length
            await response.prepare(request)
            await response.write(body)
            if hang_up:
                request.transport.close()
            await asyncio.Event().wait()

        return self.route(handler)

    def read(self, url, **options):
        return read_link(
            url, may_dial=lambda address, port: address.is_loopback and port == self.server.port, **options
        )


@pytest.fixture
async def site():
    async with (made := Site()).server:
        yield made


@pytest.fixture
async def private():
    async with (made := Site()).server:
        yield made
    assert made.requests == []


async def test_a_link_is_read_as_a_file_whatever_type_it_claims(site):
    claim = {"Content-Type": "text/html; charset=utf-8"}
    article = await site.read(site.serve(page(FIRST, SECOND).encode(), headers=claim))
    assert article == Document(f"{FIRST}\n\n{SECOND}")
    assert await site.read(site.serve(pdf(["Words."]), headers=claim)) == Document("Words.")
    assert isinstance(await site.read(site.serve(picture("PNG"), headers=claim)), Picture)


@pytest.mark.parametrize(
    ("text", "encoding", "label"),
    [
        ("Правила клуба", "koi8-r", "KOI8-R"),
        ("会の規則", "shift_jis", "Shift_JIS"),
        (FIRST, "cp1252", "iso-8859-1"),
        (FIRST, "utf-16", "utf-8"),
        (FIRST, "utf-8", "nonsense"),
    ],
    ids=range(5),
)
async def test_the_charset_is_honoured_as_a_browser_would(site, text, encoding, label):
    url = site.serve(text.encode(encoding), headers={"Content-Type": f"text/plain; charset={label}"})
    assert await site.read(url) == Document(text)


async def test_a_bad_byte_does_not_cost_the_page(site):
    url = site.serve("Café ".encode() + b"\xff", headers={"Content-Type": "text/plain; charset=utf-8"})
    assert await site.read(url) == Document("Café \ufffd", ["damaged"])


async def test_by_default_this_machine_is_refused(private):
    assert await refusal(read_link(private.serve())) == "private address"


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
async def test_a_refused_server_is_not_reached_by_address_name_or_redirect(site, private, host):
    url = private.serve().replace("127.0.0.1", host)
    assert await refusal(site.read(url)) == "private address"
    assert await refusal(site.read(site.redirect(url))) == "private address"
    assert len(site.requests) == 1


async def test_an_oddly_spelled_address_is_not_dialled(site, private):
    url = private.serve().replace("127.0.0.1", "127.1")
    assert await refusal(site.read(url)) in ("private address", "unreachable")


async def test_a_few_redirects_are_followed(site):
    url = site.serve()
    for _ in range(MAX_REDIRECTS):
        url = site.redirect(url)
    assert await site.read(url) == Document("Words.")
    assert await refusal(site.read(site.redirect(url))) == "unreachable"


async def test_no_cookie_password_or_proxy_is_used(site, private, monkeypatch, tmp_path):
    (netrc := tmp_path / "netrc").write_text("default login ada password made-up")
    monkeypatch.setenv("NETRC", str(netrc))
    monkeypatch.setenv("http_proxy", private.serve())
    monkeypatch.setenv("no_proxy", "")
    url = site.redirect("/1", **{"Set-Cookie": "seen=1"}).replace("127.0.0.1", "ada:made-up@localhost")
    site.serve()
    assert await site.read(url) == Document("Words.")
    assert not any(
        name in request.headers for request in site.requests for name in ("Cookie", "Authorization")
    )


@pytest.mark.parametrize("scheme", ["ftp", "ws", "file"])
async def test_only_web_links_are_followed(site, scheme):
    url = site.serve().replace("http", scheme)
    assert await refusal(site.read(url)) == "unreachable"
    assert await refusal(site.read(site.redirect(url))) == "unreachable"
    assert [request.path for request in site.requests] == ["/1"]


@pytest.mark.parametrize("url", ["", "words", "http://", "http://[", "http://localhost:99999/"])
async def test_a_malformed_link_is_unreachable(site, url):
    assert await refusal(site.read(url)) == "unreachable"


async def test_a_failing_server_is_unreachable(site):
    assert await refusal(site.read(site.serve(status=404))) == "unreachable"
    assert await refusal(site.read(site.serve(headers={"Content-Encoding": "gzip"}))) == "unreachable"
    assert await refusal(site.read(site.unfinished(b"Wor", length=6, hang_up=True))) == "unreachable"
    assert await refusal(site.read(site.serve().replace("http", "https"))) == "unreachable"


async def test_a_page_that_never_ends_is_too_slow(site):
    assert await refusal(site.read(site.unfinished(b"Wor"), seconds=0.05)) == "too slow"


async def test_size_is_counted_after_decompression(site):
    headers = {"Content-Encoding": "gzip"}
    assert await site.read(site.serve(gzip.compress(b"Words."), headers=headers)) == Document("Words.")
    bomb = site.serve(gzip.compress(bytes(MAX_FILE_BYTES + 1)), headers=headers)
    assert await refusal(site.read(bomb)) == "too large"


async def test_a_download_is_refused_without_waiting_for_its_end(site):
    async def fetch(url):
        async with aiohttp.ClientSession() as session, session.get(url) as response:
            return await download(response, most=6)

    assert await fetch(site.serve(b"Words.")) == b"Words."
    assert await refusal(fetch(site.unfinished(b"W", length=7))) == "too large"
    assert await refusal(fetch(site.unfinished(b"Words.."))) == "too large"
