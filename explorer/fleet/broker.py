"""Redis: the connection, and the keys and commands that the fleet uses. Every key expires by itself."""

import asyncio
import ssl
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from time import monotonic
from typing import Any, Self, TypeVar, get_args
from urllib.parse import urlsplit

import msgspec
from msgspec.json import decode, encode
from redis import asyncio as redis
from redis.exceptions import AuthenticationError, RedisError, ResponseError

from addon.protocol.records import Lesson
from explorer.errors import UserError
from explorer.fleet.messages import Answer, JobConfig, JobStatus, Order, Presence, SharedSession
from explorer.tasks.task import Lane

T = TypeVar("T")

TICK_SECONDS = 0.25  # between heartbeats, and between looks at who is there
LEASE_SECONDS = 10  # of silence, after which a worker counts as dead
_JOB_SECONDS = 15  # the same, for a coordinator
_BLOCK_MS = 250
_SOCKET_SECONDS = 10
_POSTS_AT_ONCE = 64

_JOBS, _WORKERS, _GROUP, _FIELD = "gillnet:jobs", "gillnet:workers", "workers", b"json"
_STREAMS = (*get_args(Lane), "inbox")
_VITAL = ("config", *_STREAMS)
_ADDRESS_FORM = "--queue must look like redis://:PASSWORD@HOST:6379/0, with the password percent-encoded."


class Interrupted(Exception):
    """Redis did not answer, or no longer knows the job."""


class _Errors:
    """Turns what the client raises into Interrupted, or into a UserError once a refusal has lasted."""

    def __init__(self, address: str) -> None:
        self._address = address
        self._refused: dict[str, tuple[float, float]] = {}  # when each message first came, and last

    @contextmanager
    def __call__(self) -> Iterator[None]:
        task = asyncio.current_task()
        assert task
        cancellations = task.cancelling()
        try:
            yield
        except (RedisError, OSError) as error:
            # The error of a pipeline starts by quoting the command, which may hold a session.
            message = str(error).rpartition("caused error: ")[2] or type(error).__name__
            if isinstance(error, ResponseError) and self._lasts(message):
                raise UserError(f"Redis at {self._address} keeps refusing a command: {message}") from None
            raise Interrupted(message) from None
        finally:
            # The client sends inside asyncio.wait_for, which on Python 3.11 can swallow a cancellation.
            if task.cancelling() > cancellations:
                raise asyncio.CancelledError

    def _lasts(self, message: str) -> bool:
        now = monotonic()
        first, last = self._refused.get(message, (now, now))
        first = first if now - last < LEASE_SECONDS / 2 else now
        self._refused[message] = first, now
        return now - first > _JOB_SECONDS + LEASE_SECONDS  # by then, a job that has ended is forgotten


async def persist(call: Callable[[], Awaitable[T]]) -> T:
    """Repeats a call until Redis takes it."""
    while True:
        with suppress(Interrupted):
            return await call()
        await asyncio.sleep(TICK_SECONDS)


def _key(job: str, part: str = "status") -> str:
    return f"{_JOBS}:{job}:{part}"


def _worker_key(name: str) -> str:
    return f"{_WORKERS}:{name}"


def _number(entry: bytes) -> int:
    return int(entry.partition(b"-")[0])


class Broker:
    def __init__(self, url: str) -> None:
        if not url:
            raise UserError("Name the Redis server, with --queue redis://HOST or GILLNET_QUEUE.")
        try:
            parts = urlsplit(url.strip())
            if "@" in parts.path + parts.query + parts.fragment:  # a password that was cut in two
                raise ValueError
            self.address = parts.netloc.rpartition("@")[2] or parts.path  # safe to print
            self._redis: Any = redis.from_url(
                parts.geturl(), protocol=2, socket_timeout=_SOCKET_SECONDS, max_connections=1000
            )
        except ValueError:
            raise UserError(_ADDRESS_FORM) from None
        self._talking = _Errors(self.address)

    async def __aenter__(self) -> Self:
        try:
            await self._redis.ping()
        except AuthenticationError:
            problem = f"Redis at {self.address} wants a password, or another one."
        except TypeError:
            problem = "--queue has an option that Redis does not know."
        except (RedisError, OSError) as error:
            problem = f"Cannot use Redis at {self.address}: {error}"
            if isinstance(error.__context__, ssl.SSLCertVerificationError):
                problem = f"The certificate of Redis at {self.address} is not trusted. Add ?ssl_ca_certs=FILE"
        else:
            return self
        await self._redis.aclose()
        raise UserError(problem)

    async def __aexit__(self, *_: object) -> None:
        await self._redis.aclose()

    async def jobs(self) -> dict[str, JobStatus]:
        return await self._roll_call(_JOBS, _key, JobStatus)

    async def workers(self) -> dict[str, Presence]:
        return await self._roll_call(_WORKERS, _worker_key, Presence)

    async def _roll_call(self, index: str, key: Callable[[str], str], kind: type[T]) -> dict[str, T]:
        with self._talking():
            names = sorted(name.decode() for name in await self._redis.smembers(index))
            found = dict(zip(names, await self._redis.mget(map(key, names)) if names else (), strict=True))
            if expired := [name for name in names if not found[name]]:
                await self._redis.srem(index, *expired)
        present = {}
        for name, text in found.items():
            with suppress(msgspec.DecodeError):  # it has expired, or is from another version
                present[name] = decode(text or b"", type=kind)
        return present

    # For a coordinator

    async def open_job(self, job: str, config: JobConfig) -> None:
        pipe = self._redis.pipeline()
        pipe.set(_key(job, "config"), encode(config), ex=_JOB_SECONDS)
        for stream in _STREAMS:
            pipe.xgroup_create(_key(job, stream), _GROUP, id="0", mkstream=True)
            pipe.expire(_key(job, stream), _JOB_SECONDS)
        with self._talking():
            await pipe.execute()

    async def renew_job(self, job: str, status: JobStatus) -> None:
        pipe = self._redis.pipeline()
        for part in (*_VITAL, "session", "lessons"):
            pipe.expire(_key(job, part), _JOB_SECONDS)
        pipe.set(_key(job), encode(status), ex=_JOB_SECONDS).sadd(_JOBS, job).expire(_JOBS, _JOB_SECONDS)
        with self._talking():
            if not all((await pipe.execute())[: len(_VITAL)]):
                raise Interrupted("the job has expired, or Redis has evicted a part of it")

    async def close_jobs(self, prefix: str) -> None:
        with self._talking():
            if keys := [key async for key in self._redis.scan_iter(f"{_JOBS}:{prefix}*", count=1000)]:
                await self._redis.delete(*keys)
        await self.jobs()

    def batch(self, job: str) -> "Batch":
        return Batch(self._redis.pipeline(transaction=False), job, self._talking)

    async def read_posts(self, job: str) -> list[bytes]:
        """Takes them out of Redis: if the coordinator dies now, its successor starts a new job anyway."""
        inbox = _key(job, "inbox")
        with self._talking():
            streams = await self._redis.xread({inbox: 0}, count=_POSTS_AT_ONCE, block=_BLOCK_MS)
            entries = [entry for _, entries in streams for entry in entries]
            if entries:
                await self._redis.xdel(inbox, *(id for id, _ in entries))
        return [fields[_FIELD] for _, fields in entries]

    async def lapsed_orders(self, job: str) -> list[int]:
        pipe = self._redis.pipeline(transaction=False)
        for lane in get_args(Lane):
            pipe.xpending_range(_key(job, lane), _GROUP, "-", "+", 1000, idle=LEASE_SECONDS * 1000)
        with self._talking():
            return [_number(entry["message_id"]) for entries in await pipe.execute() for entry in entries]

    # For a worker

    async def attend(self, presence: Presence) -> None:
        pipe = self._redis.pipeline().set(_worker_key(presence.name), encode(presence), ex=LEASE_SECONDS)
        with self._talking():
            await pipe.sadd(_WORKERS, presence.name).expire(_WORKERS, LEASE_SECONDS).execute()

    async def leave(self, name: str) -> None:
        with self._talking():
            await self._redis.pipeline().delete(_worker_key(name)).srem(_WORKERS, name).execute()

    async def config(self, job: str) -> JobConfig:
        return await self._get(_key(job, "config"), JobConfig)

    async def session(self, job: str) -> SharedSession:
        return await self._get(_key(job, "session"), SharedSession)

    async def lessons(self, job: str, start: int) -> list[Lesson]:
        with self._talking():
            return [
                decode(text, type=Lesson)
                for text in await self._redis.lrange(_key(job, "lessons"), start, -1)
            ]

    async def _get(self, key: str, kind: type[T]) -> T:
        with self._talking():
            if text := await self._redis.get(key):
                return decode(text, type=kind)
        raise Interrupted("the job has ended")

    async def take(self, jobs: Iterable[str], lane: Lane, name: str, most: int) -> list[tuple[str, Order]]:
        """Up to `most` orders of each job."""
        by_key = {_key(job, lane): job for job in jobs}
        with self._talking():
            streams = await self._redis.xreadgroup(_GROUP, name, dict.fromkeys(by_key, ">"), most, _BLOCK_MS)
        return [
            (by_key[key.decode()], decode(fields[_FIELD], type=Order))
            for key, entries in streams
            for _, fields in entries
        ]

    async def extend_leases(self, job: str, lane: Lane, name: str, orders: list[int]) -> set[int]:
        """Returns the orders that still stand. A withdrawn one is gone, so this cannot take it back."""
        with self._talking():
            kept = await self._redis.xclaim(_key(job, lane), _GROUP, name, 0, orders, justid=True)
        return set(map(_number, kept))

    async def post(self, job: str, post: bytes) -> None:
        with self._talking():
            await self._redis.xadd(_key(job, "inbox"), {_FIELD: post}, nomkstream=True)

    async def read_answer(self, job: str, name: str) -> Answer | None:
        with self._talking():
            popped = await self._redis.blpop([_key(job, f"answers:{name}")], 1)
        return decode(popped[1], type=Answer) if popped else None


class Batch:
    """What a coordinator sends in one round trip."""

    def __init__(self, pipe: Any, job: str, talking: _Errors) -> None:
        self._talking = talking
        self._pipe = pipe
        self._job = job

    def issue(self, order: Order) -> None:
        stream = _key(self._job, order.task.lane)
        self._pipe.xadd(stream, {_FIELD: encode(order)}, id=f"{order.id}-0", nomkstream=True)

    def withdraw(self, order: int, lane: Lane) -> None:
        self._pipe.xack(_key(self._job, lane), _GROUP, order).xdel(_key(self._job, lane), order)

    def answer(self, worker: str, answer: Answer) -> None:
        key = _key(self._job, f"answers:{worker}")
        self._pipe.rpush(key, encode(answer)).expire(key, _JOB_SECONDS)

    def teach(self, lessons: Iterable[Lesson]) -> None:
        key = _key(self._job, "lessons")
        self._pipe.rpush(key, *map(encode, lessons)).expire(key, _JOB_SECONDS)

    def share(self, session: SharedSession) -> None:
        self._pipe.set(_key(self._job, "session"), encode(session), ex=_JOB_SECONDS)

    async def send(self) -> None:
        with self._talking():
            await self._pipe.execute()
