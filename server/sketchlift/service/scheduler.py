"""The queue of requests: bounded, fair between clients, and shared by the socket loop and the worker."""

import threading
import time
from collections import deque
from dataclasses import dataclass, field

from ..wire.errors import BusyError, CancelledError, SketchliftError
from ..wire.messages import Message

MOST_WAITING = 64
MOST_WAITING_BYTES = 512 << 20


@dataclass(eq=False)
class Job:
    client: bytes
    request: Message
    arrived: float = field(default_factory=time.monotonic)
    dropped: bool = False


class Scheduler:
    """Clients take turns. A job is known from `submit` until it is dropped or `finish`ed, whichever comes first."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._waiting: dict[bytes, deque[Job]] = {}
        self._known: dict[tuple[bytes, str], Job] = {}
        self._closed = False

    def submit(self, job: Job) -> list[tuple[Job, SketchliftError]]:
        """Returns the jobs that were turned away, perhaps this one, each with the error that it is owed."""
        with self._changed:
            refused: list[tuple[Job, SketchliftError]] = []
            live = job.request.body.get("live")
            for older in [each for each in self._known.values() if live and each.request.body.get("live") == live]:
                refused.append((self._drop(older), CancelledError("A newer request replaced this one.")))
            self._known[job.client, job.request.id] = job
            self._waiting.setdefault(job.client, deque()).append(job)
            while self._is_over_full():
                # The newest job of whoever has most gives way, so that one client cannot shut out the others.
                longest = max(reversed(self._waiting.values()), key=len)
                refused.append(
                    (self._drop(longest[-1]), BusyError("The server's queue is full, so try again shortly."))
                )
            self._changed.notify()
            return refused

    def knows(self, client: bytes, request_id: str) -> bool:
        return (client, request_id) in self._known

    def finish(self, client: bytes, request_id: str) -> Job | None:
        """Forget a job, and stop any work on it. Returns it if it was still owed a last reply."""
        with self._changed:
            job = self._known.get((client, request_id))
            return job and self._drop(job)

    def forget(self, client: bytes) -> list[Job]:
        """Drop all of a client's jobs, and return them."""
        with self._changed:
            return [self._drop(job) for job in list(self._known.values()) if job.client == client]

    def take(self, timeout: float | None) -> Job | None:
        """The next job; None if there is none in time, or if the scheduler is closed."""
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._closed, timeout)
            if self._closed or not self._waiting:
                return None
            client = next(iter(self._waiting))
            jobs = self._waiting.pop(client)
            job = jobs.popleft()
            if jobs:
                self._waiting[client] = jobs
            return job

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def _is_over_full(self) -> bool:
        waiting = [job for jobs in self._waiting.values() for job in jobs]
        return len(waiting) > MOST_WAITING or sum(job.request.size for job in waiting) > MOST_WAITING_BYTES

    def _drop(self, job: Job) -> Job:
        job.dropped = True
        del self._known[job.client, job.request.id]
        if job in (jobs := self._waiting.get(job.client, deque())):
            jobs.remove(job)
            if not jobs:
                del self._waiting[job.client]
        return job
