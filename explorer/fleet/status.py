"""What `gillnet status` shows."""

from collections.abc import Iterator

import msgspec

from explorer.errors import UserError, printable
from explorer.fleet.broker import Broker, Interrupted
from explorer.fleet.messages import JobStatus, Presence


class Fleet(msgspec.Struct):
    workers: list[Presence]
    jobs: list[JobStatus]

    def json(self) -> str:
        return msgspec.json.encode(self).decode()


async def survey(queue: str) -> Fleet:
    async with Broker(queue) as broker:
        try:
            return Fleet(list((await broker.workers()).values()), list((await broker.jobs()).values()))
        except Interrupted as error:
            raise UserError(f"Cannot use Redis at {broker.address}: {error}") from None


def describe(fleet: Fleet) -> Iterator[str]:
    rate = sum(each.rate for each in fleet.workers)
    yield f"Workers: {len(fleet.workers)}, doing {rate:.1f} tasks a second"
    for each in fleet.workers:
        figures = f"tabs {each.slots.get('tab', 0)}, running {each.busy}, done {each.done}, {each.rate:.1f}/s"
        yield printable(f"  {each.name}: {figures}")
    yield f"Jobs: {len(fleet.jobs)}"
    for job in fleet.jobs:
        figures = f"queued {job.waiting}, issued {job.issued}, done {job.done}, workers {len(job.active)}"
        yield printable(f"  {job.title}: {figures}")
