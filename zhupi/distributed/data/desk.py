"""Where the driver leaves parcels for the workers.

Ray Data reads a source as far ahead as memory allows. So its Dataset holds only tickets, and an actor trades
one for a parcel when it is free. Ray repeats the task of an actor that died, and the same ticket then gets
the same parcel.
"""

import asyncio
import time
from dataclasses import dataclass

import pyarrow as pa

_PATIENCE_SECONDS = 5


@dataclass(frozen=True)
class Packet:
    """A block of the Dataset. It has one row, so that Ray Data never splits a parcel."""

    ticket: int
    start: int = -1
    rows: bytes | None = None
    """Pickled. None if the ticket got no parcel."""
    seconds: float = 0.0
    failure: bytes | None = None
    """As data, because Ray Data keeps only the text of an exception."""

    def to_table(self) -> pa.Table:
        return pa.Table.from_pylist([vars(self)], _SCHEMA)


_SCHEMA = pa.schema(
    {
        "ticket": pa.int64(),
        "start": pa.int64(),
        "rows": pa.large_binary(),
        "seconds": pa.float64(),
        "failure": pa.binary(),
    }
)


@dataclass
class _Loan:
    rows: bytes
    seconds: float
    due: float


class Desk:
    """An asynchronous actor on the driver's node."""

    def __init__(self, overdue_seconds: float) -> None:
        self._overdue_seconds, self._is_open = overdue_seconds, True
        self._settled_at = time.monotonic()
        self._waiting: asyncio.Queue[tuple[int, bytes] | None] = asyncio.Queue()
        self._loans: dict[int, _Loan] = {}
        self._drawn: dict[int, asyncio.Future[int]] = {}

    async def offer(self, start: int, rows: bytes) -> None:
        self._waiting.put_nowait((start, rows))

    async def settle(self, start: int) -> None:
        self._loans.pop(start, None)
        self._settled_at = time.monotonic()

    async def close(self) -> None:
        self._is_open = False
        for _ in range(sum(not drawn.done() for drawn in self._drawn.values())):
            self._waiting.put_nowait(None)

    async def trade(self, ticket: int) -> Packet:
        if ticket not in self._drawn:
            self._drawn[ticket] = asyncio.ensure_future(self._draw())
        start = await asyncio.shield(self._drawn[ticket])
        return Packet(ticket, start, self._loans[start].rows) if start in self._loans else Packet(ticket)

    async def _draw(self) -> int:
        try:
            parcel = await asyncio.wait_for(self._waiting.get(), _PATIENCE_SECONDS) if self._is_open else None
        except TimeoutError:
            return self._overdue()
        if parcel is None:
            return -1
        start, rows = parcel
        self._loans[start] = _Loan(rows, self._overdue_seconds, time.monotonic() + self._overdue_seconds)
        return start

    def _overdue(self) -> int:
        """An actor whose node is gone may never find another, so an idle one takes its parcel too.

        Not while parcels keep coming back: then the late ones only wait at a slower stage.
        """
        if time.monotonic() < self._settled_at + self._overdue_seconds:
            return -1
        for start, loan in self._loans.items():
            if loan.due < time.monotonic():
                loan.seconds *= 2
                loan.due = time.monotonic() + loan.seconds
                return start
        return -1
