"""A batch's workers as those of a Dask cluster."""

from __future__ import annotations

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

from delpasp.batch.tasks import Done, Shipment, Task, perform
from delpasp.batch.workers import Pending, Workers
from delpasp.errors import DelpError, printable
from delpasp.extras import needing
from delpasp.limits import check_time, time_left

with needing("cluster", "--scheduler"):
    import dask.config
    from distributed import Client, KilledWorker

_CONNECTING = 10.0
_QUIET = {"distributed.admin.large-graph-warning-threshold": "1TB"}


def shipped(shipment: Shipment) -> Shipment:
    """As the result of a task, the shipment goes to each worker once. Unlike scattered data, it outlives any worker."""
    return shipment


@contextmanager
def _reported(address: str) -> Iterator[None]:
    """Dask raises whatever its network, its scheduler or a worker's imports did."""
    try:
        yield
    except Exception as error:
        check_time()
        if isinstance(error, KilledWorker):
            reason = "one task killed several workers in turn, perhaps for lack of memory"
        elif isinstance(error, ImportError | AttributeError | RuntimeError):
            reason = f"{error}; its scheduler and workers need the same delpasp and Dask as this machine"
        else:
            reason = str(error) or type(error).__name__
        reason = printable(" ".join(reason.split()))
        raise DelpError(f"the Dask cluster at {printable(address)} failed: {reason}") from None


@contextmanager
def cluster(address: str, shipment: Shipment) -> Iterator[Workers]:
    for name in ("distributed", "distributed.client"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    with _reported(address):
        seconds = min(_CONNECTING, time_left() or _CONNECTING)
        client = Client(address, timeout=seconds, set_as_default=False)  # type: ignore[no-untyped-call]
    with client, dask.config.set(_QUIET):
        with _reported(address):
            common = client.submit(shipped, shipment, pure=False)
            size = len(client.nthreads())  # type: ignore[no-untyped-call]
        ranks = count(0, -1)  # Results are printed in order, but left to itself a worker takes its newest task first.

        def submit(task: Task) -> Pending:
            with _reported(address):
                future = client.submit(perform, task, time_left(), common, pure=False, priority=next(ranks))
                finished = threading.Event()
                future.add_done_callback(lambda _: finished.set())  # type: ignore[no-untyped-call]

            def wait(seconds: float) -> Done:
                # A timeout given to Dask would also cancel the fetching of a result, and start it afresh each time.
                if not finished.wait(seconds):
                    raise TimeoutError
                with _reported(address):
                    done: Done = future.result()
                return done

            return wait

        yield Workers(submit, size)
