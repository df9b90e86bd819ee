"""The experiment reports in the data directory."""

import asyncio
from urllib.parse import quote

from aiohttp import web

from bot.experiments.archive import list_reports, read_report, report_file
from bot.rooms.web.desk import DESK
from bot.rooms.web.wire import PAGE, Json, Problem, number, page, reply, search_terms

routes = web.RouteTableDef()


@routes.get("/api/experiments")
async def experiments(request: web.Request) -> web.Response:
    terms, start = search_terms(request), number(request, "before") or 0

    def matches(report: Json) -> bool:
        text = " ".join(str(report[key]) for key in ("id", "name", "question", "summary")).casefold()
        return all(term.casefold() in text for term in terms)

    reports = await asyncio.to_thread(list_reports, request.app[DESK].sources.config.data_dir)
    return page(list(filter(matches, reports))[start:], dict, lambda _: start + PAGE)


@routes.get("/api/experiments/{id}")
async def experiment(request: web.Request) -> web.Response:
    data_dir, wanted = request.app[DESK].sources.config.data_dir, request.match_info["id"]
    if not (report := await asyncio.to_thread(read_report, data_dir, wanted)):
        raise Problem(404, f"There is no experiment report '{wanted}'.")
    return reply(report)


@routes.get("/api/experiments/{id}/{file}")
async def file(request: web.Request) -> web.StreamResponse:
    data_dir, name = request.app[DESK].sources.config.data_dir, request.match_info["file"]
    if not (path := await asyncio.to_thread(report_file, data_dir, request.match_info["id"], name)):
        raise Problem(404, f"That report has no file '{name}'.")
    download = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name)}"}
    return web.FileResponse(path, headers={} if path.suffix == ".png" else download)
