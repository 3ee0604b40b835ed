"""The web application: the static files, and an address under /api for each method of `Routes`."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from pydantic import ValidationError, validate_call
from pydantic_core import from_json, to_json
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from collatio.errors import CollatioError, WorkspaceError
from collatio.reviewing.admission import Admission
from collatio.reviewing.guard import Guard
from collatio.reviewing.images import MovedError
from collatio.reviewing.routes import Routes

_STATIC = Path(__file__).with_name("static")
_MAX_BODY = 64 * 2**20
_STATUSES = {MovedError: 410, WorkspaceError: 503}
_NOT_ADMITTED = "In this browser, open the whole address that collatio review printed when it last started."


def make_app(answers: Routes, admission: Admission) -> ASGIApp:
    """The static files hold nothing of the workspace, so anyone may have them."""

    async def shell(request: Request) -> Response:
        response = FileResponse(_STATIC / "index.html")
        admission.exchange(request, response)
        return response

    routes: list[BaseRoute] = [Route("/", shell), Mount("/static", _Static(directory=_STATIC))]
    for name in dir(answers):
        method, _, path = name.partition("_")
        if method in ("get", "post"):
            endpoint = _endpoint(getattr(answers, name), admission)
            routes.append(Route(f"/api/{path}", endpoint, methods=[method]))
    return Guard(Starlette(routes=routes))


class _Static(StaticFiles):
    def file_response(self, full_path: Any, *arguments: Any, **options: Any) -> Response:
        response = super().file_response(full_path, *arguments, **options)
        # Windows' registry often calls a script text/plain, which no browser runs.
        if str(full_path).endswith(".js"):
            response.headers["Content-Type"] = "text/javascript"
        return response


def _endpoint(
    method: Callable[..., object], admission: Admission
) -> Callable[[Request], Awaitable[Response]]:
    checked = validate_call(method)

    async def endpoint(request: Request) -> Response:
        if not admission.admits(request):
            raise HTTPException(403, _NOT_ADMITTED)
        values: dict[str, object] = dict(request.query_params)
        if request.method == "POST":
            values["body"] = await _body(request)
        try:
            answer = await run_in_threadpool(lambda: checked(**values))
        except ValidationError as error:
            fault = error.errors()[0]
            return PlainTextResponse(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}", 400)
        except CollatioError as error:
            return PlainTextResponse(str(error), _STATUSES.get(type(error), 400))
        if isinstance(answer, Response):
            return answer
        return Response(to_json(answer), media_type="application/json")

    return endpoint


async def _body(request: Request) -> object:
    # Another site cannot send this type without the browser asking first, and nothing here says yes.
    if request.headers.get("content-type", "").partition(";")[0] != "application/json":
        raise HTTPException(415, "Send JSON")
    if int(request.headers.get("content-length", _MAX_BODY + 1)) > _MAX_BODY:
        raise HTTPException(413, f"A request must state its length, of at most {_MAX_BODY // 2**20} MB")
    try:
        return from_json(await request.body())
    except ValueError as error:
        raise HTTPException(400, f"Not valid JSON: {error}") from error
