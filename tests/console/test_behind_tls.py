"""The console as it is deployed behind a proxy that adds TLS."""

import asyncio
import ssl
import subprocess
from contextlib import suppress

from playwright.async_api import expect

from tests.console.conftest import QUIET, USUAL_TOKEN, said, write


async def test_behind_tls_the_token_is_asked_for_and_its_cookie_never_travels_in_the_clear(
    console, page, tmp_path
):
    await console.start(room=QUIET)
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    making = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=localhost"
    command = [*making.split(), "-keyout", key, "-out", certificate]
    await asyncio.to_thread(subprocess.run, command, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)

    async def pipe(reader, writer):
        with suppress(OSError):
            while data := await reader.read(65536):
                writer.write(data)
        writer.close()

    async def forward(reader, writer):
        answers, requests = await asyncio.open_connection("127.0.0.1", console.url.rpartition(":")[2])
        await asyncio.gather(pipe(reader, requests), pipe(answers, writer))

    proxy = await asyncio.start_server(forward, "127.0.0.1", 0, ssl=tls)
    url = f"https://127.0.0.1:{proxy.sockets[0].getsockname()[1]}"
    await page.goto(console.url)
    for signs_in_by_link in (False, True):
        context = await page.context.browser.new_context(ignore_https_errors=True)
        behind = await context.new_page()
        await behind.goto(f"{url}/?token={USUAL_TOKEN}" if signs_in_by_link else url)
        if not signs_in_by_link:
            await behind.get_by_label("Token").fill("not-the-consoles-token")
            await behind.keyboard.press("Enter")
            await expect(behind.get_by_role("alert")).to_contain_text("not this console's token")
            await behind.get_by_label("Token").fill(USUAL_TOKEN)
            await behind.keyboard.press("Enter")
        await write(behind, "@Luma hello")
        await expect(said(behind)).to_have_count(2 + 2 * signs_in_by_link)
        [cookie] = await context.cookies()
        assert cookie["secure"] and cookie["httpOnly"] and USUAL_TOKEN not in behind.url + cookie["value"]
        await context.close()
    proxy.close()
