"""The HTTP interface."""

import secrets
import uuid
from collections.abc import Awaitable, Callable
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, HTTPException, Request, Response, Security
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBearer

from explorer.errors import UserError
from explorer.inputs import has_scheme, web_url
from explorer.service.allowlist import AllowList
from explorer.service.models import SCRIPT_BYTES, Problem, Submission, TaskView
from explorer.service.task_store import TaskStore

_BODY_BYTES = 8 * SCRIPT_BYTES  # JSON can spell a byte with six
_DESCRIPTION_PATH = "/openapi.json"
_TOO_LARGE = f"inject_js may have at most {SCRIPT_BYTES // 1024} KiB."


def _problems(reasons: dict[int, str]) -> dict[int | str, dict[str, Any]]:
    reasons = {401: "The token is missing or wrong.", 422: "The request is not as described."} | reasons
    return {status: {"model": Problem, "description": reason} for status, reason in reasons.items()}


def _refusal(status: int, detail: str, headers: dict[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"detail": detail}, status, headers)


def _turn_away(request: Request, token: str) -> Response | None:
    """Decides by the headers alone, so that no body is read for a stranger or past the limit."""
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    known = scheme.lower() == "bearer" and secrets.compare_digest(
        given.strip().encode("latin-1"), token.encode()
    )
    if not known and request.url.path != _DESCRIPTION_PATH:
        return _refusal(
            401, "Send the service's token as: Authorization: Bearer TOKEN", {"WWW-Authenticate": "Bearer"}
        )
    if "transfer-encoding" in request.headers:
        return _refusal(411, "Send a Content-Length.")
    if int(request.headers.get("content-length", 0)) > _BODY_BYTES:
        return _refusal(413, f"The body is too large. {_TOO_LARGE}")
    return None


async def _explain(_: Request, error: RequestValidationError) -> Response:
    first = error.errors()[0]
    if first["type"] == "json_invalid":
        return _refusal(400, f"The body is not valid JSON: {first['ctx']['error']}.")
    if len(first["loc"]) == 1:
        return _refusal(422, "Send a JSON object, with Content-Type: application/json.")
    return _refusal(422, f"{first['loc'][1]}: {first['msg']}.")


async def _checked_url(field: str, text: str, allowed: AllowList) -> str:
    try:
        url = web_url(text) if has_scheme(text) else ""
    except UserError:
        url = ""
    if not url:
        raise HTTPException(422, f"{field} must be an http or https URL.")
    if objection := await allowed.objection(url):
        raise HTTPException(403, f"{field} {objection}.")
    return url


def make_app(tasks: TaskStore, allowed: AllowList, token: str, most_tasks: int) -> FastAPI:
    app = FastAPI(
        title="Gillnet task service",
        version=version("gillnet"),
        openapi_url=_DESCRIPTION_PATH,
        docs_url=None,  # those pages load their scripts from a third party
        redoc_url=None,
        dependencies=[Security(HTTPBearer(auto_error=False))],  # describes what `admit` enforces
        exception_handlers={RequestValidationError: _explain},
    )

    @app.middleware("http")
    async def admit(request: Request, proceed: Callable[[Request], Awaitable[Response]]) -> Response:
        return _turn_away(request, token) or await proceed(request)

    @app.post(
        "/tasks",
        status_code=202,
        responses={200: {"model": TaskView, "description": "The same task was submitted before."}}
        | _problems(
            {
                400: "The body is not JSON.",
                403: "An address is not on the allow list.",
                409: "Another task has this id.",
                413: _TOO_LARGE,
                429: "The queue is full.",
            }
        ),
    )
    async def submit_task(submission: Submission, response: Response) -> TaskView:
        """Queues a page to be loaded."""
        if len((submission.inject_js or "").encode()) > SCRIPT_BYTES:
            raise HTTPException(413, _TOO_LARGE)
        submission.target_url = await _checked_url("target_url", submission.target_url, allowed)
        if submission.post_notify:
            submission.post_notify = await _checked_url("post_notify", submission.post_notify, allowed)
        id = submission.task_id = submission.task_id or uuid.uuid4().hex
        if (earlier := tasks.submission(id)) == submission:
            response.status_code = 200
        elif earlier:
            raise HTTPException(409, "Another task has this task_id.")
        elif tasks.unfinished() >= most_tasks:
            raise HTTPException(429, f"The queue is full, at {most_tasks} tasks.", {"Retry-After": "5"})
        else:
            tasks.add(submission)
        return await get_task(id)

    @app.get("/tasks/{task_id}", responses=_problems({404: "There is no such task."}))
    async def get_task(task_id: str) -> TaskView:
        """Shows a task's status and, once it has ended, its result."""
        if view := tasks.view(task_id):
            return view
        raise HTTPException(404, "There is no such task.")

    return app
