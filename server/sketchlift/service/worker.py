"""The thread that feeds jobs to the engine process, and starts and stops that process."""

import contextlib
import logging
import subprocess
import sys
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path

import zmq

from ..wire.errors import SketchliftError, error_from
from ..wire.messages import Message, encode, error_message
from .pipe import receive, send
from .scheduler import Job, Scheduler

log = logging.getLogger("sketchlift.server")
_LONGEST_JOB = 300
_GPU_IDLE = 60


class Engine:
    """A running engine process. It ends when its pipe closes, so it cannot outlive the server."""

    def __init__(self, weights: Path | None, device: str, about: dict[str, str]) -> None:
        """`about` is kept up to date with the device that is in use, and any notice of why."""
        command = [sys.executable, "-P", "-m", "sketchlift.service.engine", device]
        command += [str(weights)] if weights else []
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, pipesize=1 << 20)
        self._about, self._loaded = about, False

    def wait_until_loaded(self) -> None:
        if not self._loaded:
            greeting = self._exchange(None)
            if greeting.kind == "error":
                raise error_from(greeting.body["code"], greeting.body["message"])
            self._about |= greeting.body
            self._loaded = True

    def run(self, job: Job, report: Callable[[Message], None]) -> Message:
        self.wait_until_loaded()
        reply = self._exchange(job.request)
        while reply.kind == "progress":
            report(reply)
            reply = self._exchange(Message("cancel" if job.dropped else "go", ""))
        self._about |= reply.body  # A hello comes before each last reply.
        return self._exchange(None)

    def stop(self) -> None:
        with contextlib.suppress(OSError), self.process:
            self.process.kill()

    def _exchange(self, message: Message | None) -> Message:
        assert self.process.stdin and self.process.stdout
        try:
            if message:
                send(self.process.stdin, message)
            return receive(self.process.stdout)
        except (EOFError, OSError) as error:
            raise SketchliftError("The server's engine crashed or hung, and will be started again.") from error


class Worker:
    """Sends each reply to `outlet`, headed by the client's identity, the request's id and the reply's kind."""

    def __init__(
        self,
        context: zmq.Context,
        outlet: str,
        jobs: Scheduler,
        weights: Path | None,
        idle: float | None,
        device: str = "auto",
    ) -> None:
        self.about: dict[str, str] = {}
        self._jobs, self._new_engine, self._leaving = jobs, partial(Engine, weights, device, self.about), False
        self._engine: Engine | None = self._new_engine()
        try:
            self._engine.wait_until_loaded()
        except BaseException:
            self._engine.stop()
            raise
        # Only the end of a process gives a GPU all its memory back.
        self._idle = idle if idle or self.about["device"] == "cpu" else _GPU_IDLE
        self._thread = threading.Thread(target=self._run, args=[context, outlet])

    def __enter__(self) -> "Worker":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._leaving = True
        self._jobs.close()
        if engine := self._engine:
            engine.process.kill()
        self._thread.join()

    def _run(self, context: zmq.Context, outlet: str) -> None:
        with context.socket(zmq.PUSH) as replies:
            replies.linger = 0
            replies.connect(outlet)

            def report(reply: Message) -> None:
                assert job
                if not job.dropped:
                    replies.send_multipart([job.client, reply.id.encode(), reply.kind.encode(), *encode(reply)])

            while not self._leaving:
                if job := self._jobs.take(self._idle if self._engine else None):
                    report(self._work(job, report))
                else:
                    self._release()
            self._release()

    def _work(self, job: Job, report: Callable[[Message], None]) -> Message:
        try:
            if self._engine is None or self._engine.process.poll() is not None:
                self._release()
                self._engine = self._new_engine()
            watchdog = threading.Timer(_LONGEST_JOB, self._engine.process.kill)
            watchdog.start()
            try:
                return self._engine.run(job, report)
            finally:
                watchdog.cancel()
        except (SketchliftError, OSError) as error:
            self._release()
            failure = error if isinstance(error, SketchliftError) else SketchliftError(f"No engine starts: {error}.")
            return error_message(job.request.id, failure)

    def _release(self) -> None:
        if self._engine:
            self._engine.stop()
            log.info("engine stopped")
        self._engine = None
