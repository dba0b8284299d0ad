"""The reconciliation endpoint's HTTP side: who may ask, and how much. The app checks the Host header."""

import json
import re
from collections.abc import Mapping
from functools import partial
from urllib.parse import parse_qsl

from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Mount, Route

from canon.errors import CanonError, InputError
from canon.workspace.linking import LIST_SERVICE, Endpoint
from canon.workspace.project import Project
from canon.workspace.workspace import Workspace

MOST_BYTES = 10_000_000
LOOPBACK_ORIGIN = r"https?://(localhost|127\.0\.0\.1|\[::1\])(:[0-9]+)?"
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; sandbox",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def _json(value: object, status: int = 200) -> Response:
    return Response(json.dumps(value), status, _HEADERS, "application/json")


def _refusal(status: int, message: str) -> Response:
    return _json({"status": "error", "message": message}, status)


def _admitted(id_: str, secret: str) -> Project | None:
    try:
        project = Workspace().open(id_)
    except CanonError:
        return None
    return project if Endpoint(project).admits(secret) else None


async def _handle(request: Request) -> Response:
    if not all(re.fullmatch(LOOPBACK_ORIGIN, origin) for origin in request.headers.getlist("origin")):
        return _refusal(403, "Only pages that this computer serves may use the endpoint.")
    project = await run_in_threadpool(_admitted, request.path_params["project"], request.path_params["secret"])
    if project is None:
        return _refusal(404, "There is no such endpoint. Switch it on under “Look up names”, and copy its URL.")
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MOST_BYTES:
            return _refusal(413, f"The request is larger than {MOST_BYTES // 10**6} MB. Send smaller batches.")
    if body and not request.headers.get("content-type", "").lower().startswith("application/x-www-form-urlencoded"):
        return _refusal(415, "Send a form (application/x-www-form-urlencoded) with a field “queries” or “extend”.")
    fields = {**request.query_params, **dict(parse_qsl(body.decode(errors="replace"), keep_blank_values=True))}
    if "callback" in fields:
        return _refusal(400, "JSONP is not offered. Use CORS.")
    return await run_in_threadpool(_answer, project, request, fields)


def _answer(project: Project, request: Request, fields: Mapping[str, str]) -> Response:
    from canon.workspace.reconciliation import Service, TooLargeError, manifest

    parts = request.path_params.get("service", "").strip("/").split("/")
    in_list = parts[0] == LIST_SERVICE
    service = partial(Service, project, in_list=in_list)
    try:
        match parts[in_list:] or [""]:
            case [""] if "queries" in fields:
                return _json(service().reconcile(fields["queries"]))
            case [""] if "extend" in fields:
                return _json(service().extend(fields["extend"]))
            case [""] if request.method == "POST":
                return _refusal(400, "The form needs a field “queries” or “extend”.")
            case [""]:
                address = f"{request.url.scheme}://{request.url.netloc}"
                return _json(manifest(project, address, Endpoint(project).path or "", in_list=in_list))
            case ["suggest", "entity" | "property" | "type" as kind]:
                return _json(service().suggest(kind, fields.get("prefix", ""), _number(fields, "cursor")))
            case ["properties"]:
                return _json(service().properties(fields.get("type", ""), _number(fields, "limit") or None))
            case ["preview"]:
                return HTMLResponse(service().preview(fields.get("id", "")), headers=_HEADERS)
        return _refusal(404, "The endpoint has no such service. Its manifest lists those it has.")
    except CanonError as error:
        return _refusal(
            413 if isinstance(error, TooLargeError) else 400 if isinstance(error, InputError) else 409, str(error)
        )


def _number(fields: Mapping[str, str], name: str) -> int:
    if not re.fullmatch("[0-9]{0,9}", text := fields.get(name, "")):
        raise InputError(f"“{name}” must be a whole number.")
    return int(text or 0)


reconciliation = Mount(
    "/reconcile",
    routes=[
        Route(path, _handle, methods=["GET", "POST"])
        for path in ("/{project}/{secret}", "/{project}/{secret}/{service:path}")
    ],
    middleware=[
        Middleware(
            CORSMiddleware, allow_origin_regex=LOOPBACK_ORIGIN, allow_methods=["GET", "POST"], allow_headers=["*"]
        )
    ],
)
