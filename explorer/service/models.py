"""The service's JSON, from which its OpenAPI description is made."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

SCRIPT_BYTES = 256 * 1024
_URL_LENGTH = 8192

Status = Literal["queued", "issued", "completed", "failed"]


class Submission(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    target_url: str = Field(max_length=_URL_LENGTH, description="The page to load.")
    task_id: str | None = Field(
        default=None,
        pattern=r"^\w[\w.:-]{0,127}$",
        description="Your own id. Repeating a task is then harmless.",
    )
    inject_js: str | None = Field(
        default=None,
        description="Runs once the page has settled. Its value is that of its last expression, awaited.",
    )
    post_notify: str | None = Field(
        default=None,
        max_length=_URL_LENGTH,
        description="The task is posted here, signed, when it has ended.",
    )


class TaskResult(BaseModel):
    url: str = Field(default="", description="Where the page ended up.")
    status_code: int = Field(default=0, description="Of the page; 0 when it did not load.")
    value: Any = Field(default=None, description="The script's value.")
    error: str | None = Field(
        default=None, description="What the script threw, or why the page did not load."
    )
    requests: list[dict[str, Any]] = Field(default=[], description="One of each kind, as in requests.jsonl.")


class TaskView(BaseModel):
    task_id: str
    target_url: str
    status: Status
    result: TaskResult | None = None
    notification: Literal["pending", "delivered", "failed"] | None = None


class Problem(BaseModel):
    detail: str
