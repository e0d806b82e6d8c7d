"""A job's workers as processes of this machine."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import Any, TypeVar

from delpasp.batch.process import WorkerLost
from delpasp.batch.process_pool import ProcessPool

R = TypeVar("R")


@contextmanager
def local_jobs(size: int, shared: object) -> Iterator[tuple[int, Callable[..., Callable[[float], Any]]]]:
    """The number of workers, and how to submit a piece to them. However the job ends, they end with it."""
    with asyncio.Runner() as runner, closing(ProcessPool(shared, size)) as pool:
        # Once the job has failed, asyncio need not report each later piece that failed too.
        runner.get_loop().set_exception_handler(lambda *_: None)
        lost: list[WorkerLost] = []

        async def perform(work: Callable[[Any, Any], R], piece: object) -> R:
            try:
                async with pool.borrowed() as worker:
                    return await worker.call(work, piece)
            except WorkerLost as error:
                lost.append(error)
                raise

        def submit(work: Callable[[Any, Any], R], piece: object) -> Callable[[float], R | None]:
            task = runner.get_loop().create_task(perform(work, piece))
            runner.run(asyncio.sleep(0))  # A worker can start on this piece while the next is being prepared.

            def wait(seconds: float) -> R | None:
                runner.run(asyncio.wait([task], timeout=seconds))
                if lost and not task.done():  # The job cannot succeed, so a slow piece need not be waited for.
                    raise lost[0]
                return task.result() if task.done() else None

            return wait

        yield size, submit
