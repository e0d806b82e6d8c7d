"""Handing the server's requests to its worker processes."""

from __future__ import annotations

import asyncio
import logging

from delpasp.batch.process import WorkerLost
from delpasp.batch.process_pool import ProcessPool
from delpasp.http import wire
from delpasp.http.service import Offer, Service
from delpasp.http.wire import Fault, Packet

SPARES = 8
"""How many costly questions may be under way beside the ordinary ones. Each takes a process, and so memory."""
LIFETIME = 32 << 20
"""A worker is replaced after so many bytes of requests, which is some tens of thousands of them."""
_GRACE = 1.0
"""A worker that overruns the time limit by so many seconds cannot stop itself, and is killed."""


class Dispatcher:
    def __init__(self, offer: Offer, workers: int) -> None:
        self._offer = offer
        self.pool = ProcessPool(offer, workers, Service, SPARES, LIFETIME)

    async def respond(self, path: str, body: bytes) -> Packet:
        offer = self._offer
        try:
            # In this time, every worker that is busy now has finished or been killed.
            async with self.pool.borrowed(patience=offer.seconds + 2 * _GRACE) as worker:
                try:
                    async with asyncio.timeout(offer.seconds + _GRACE):
                        packet, worker.is_fit = await worker.call(Service.respond, (path, body))
                except TimeoutError:
                    return offer.out_of_time()
                return packet
        except OSError:  # The wait ran out, or the system has no room for another process.
            return wire.failure(Fault.BUSY, "the expert is too busy; try again later")
        except WorkerLost:
            logging.getLogger(__name__).error("a worker was killed, perhaps for lack of memory")
            return offer.broken()
