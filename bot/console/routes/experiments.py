"""The experiment reports in the data directory, and the runs behind them."""

import asyncio
from pathlib import Path
from urllib.parse import quote

from aiohttp import web

from bot.console.feed import entry_json
from bot.console.routes.councils import council_json
from bot.console.routes.dialogues import turn_json
from bot.console.services import SERVICES
from bot.console.wire import PAGE, Json, Problem, holds_all, number, page, reply, search_terms
from bot.experiments.archive import folders, list_reports, read_report, report_file
from storage import Store
from storage.store import FILE_NAME

routes = web.RouteTableDef()


@routes.get("/api/experiments")
async def experiments(request: web.Request) -> web.Response:
    terms, start = search_terms(request), number(request, "before") or 0

    def matches(report: Json) -> bool:
        return holds_all(" ".join(str(report[key]) for key in ("id", "name", "question", "summary")), terms)

    reports = await asyncio.to_thread(list_reports, request.app[SERVICES].sources.config.data_dir)
    return page(list(filter(matches, reports))[start:], dict, lambda _: start + PAGE, terms)


@routes.get("/api/experiments/{id}")
async def experiment(request: web.Request) -> web.Response:
    return reply(await _report(request))


@routes.get("/api/experiments/{id}/runs/{row}")
async def run(request: web.Request) -> web.Response:
    shown: Json = {"dialogues": [], "council": None}
    for folder in await _stores(request):
        async with Store.open(folder) as store:
            said = [entry_json(each) async for each in store.messages.stream() if each.dialogue]
            shown["dialogues"] += [said] if said else []
            if await store.councils.get(1):
                shown["council"] = await council_json(store, 1)
    return reply(shown)


@routes.get("/api/experiments/{id}/runs/{row}/turns/{turn}")
async def turn(request: web.Request) -> web.Response:
    folders = await _stores(request)
    async with Store.open(folders[-1 if number(request, "twin") else 0]) as store:
        return reply(await turn_json(store, number(request, "turn") or 0))


async def _stores(request: web.Request) -> list[Path]:
    """A run's data directory, and its twin's."""
    report, row = await _report(request), number(request, "row") or 0
    if not (run := dict(enumerate(report.get("runs", []))).get(row)):
        raise Problem(404, f"That report has no run {row}.")
    home = (await asyncio.to_thread(folders, request.app[SERVICES].sources.config.data_dir))[report["id"]]

    def find() -> list[Path]:  # The report may be a stranger's, so no path is built of what it says.
        stores = sorted(path.parent for path in home.glob(f"runs/*/*/{FILE_NAME}"))
        return [each for each in stores if each.parent.relative_to(home).as_posix() == run.get("folder")]

    if not (found := await asyncio.to_thread(find)):
        raise Problem(404, "This run's folder is gone, or the report was copied here without it.")
    return found


async def _report(request: web.Request) -> Json:
    data_dir, wanted = request.app[SERVICES].sources.config.data_dir, request.match_info["id"]
    if not (report := await asyncio.to_thread(read_report, data_dir, wanted)):
        raise Problem(404, f"There is no experiment report '{wanted}'.")
    return report


@routes.get("/api/experiments/{id}/{file}")
async def file(request: web.Request) -> web.StreamResponse:
    data_dir, name = request.app[SERVICES].sources.config.data_dir, request.match_info["file"]
    if not (path := await asyncio.to_thread(report_file, data_dir, request.match_info["id"], name)):
        raise Problem(404, f"That report has no file '{name}'.")
    download = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name)}"}
    return web.FileResponse(path, headers={} if path.suffix == ".png" else download)
