"""The server's side of a job that is running, or has run."""

import multiprocessing
import threading
from contextlib import suppress
from typing import Any

from probanda.app.work import wait_for_work

_STOPPED = "The work stopped without a result. The machine may have run out of memory."


class Run:
    """It is made before it is needed, so that its process is ready by then.

    ``state`` is working, done, refused or cancelled. A download holds its bytes, or the reason why
    it could not be made.
    """

    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=wait_for_work, args=[theirs], daemon=True)
        self._process.start()
        theirs.close()
        self._changed, self._ended = threading.Condition(), False
        self._downloads: dict[str, bytes | str] = {}
        self.state, self.draft, self.refusal = "working", "", _STOPPED
        self.progress: tuple[str, int, int] = "Working", 0, 0
        self.title = self.body = ""
        self.labels: dict[str, str] = {}

    def start(self, draft: str, job: str, values: dict[str, Any]) -> None:
        self.draft = draft
        threading.Thread(target=self._follow, args=[job, values], daemon=True).start()

    def cancel(self) -> None:
        with self._changed:
            if self.state == "working":
                self.state = "cancelled"
                self._process.kill()
                self._changed.notify_all()

    def wait(self, seconds: float) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self.state != "working", seconds)

    def download(self, name: str) -> bytes | str:
        with self._changed:
            self._changed.wait_for(lambda: name in self._downloads or self._ended)
            return self._downloads.get(name, self.refusal)

    def _follow(self, job: str, values: dict[str, Any]) -> None:
        with suppress(EOFError, OSError), self._pipe:
            self._pipe.send((job, values))
            while True:
                self._take(*self._pipe.recv())
        self._process.join()
        self._ended = True
        self._take("refused", self.refusal)

    def _take(self, kind: str, *parts: Any) -> None:
        with self._changed:
            if kind == "progress":
                self.progress = parts
            elif kind == "download":
                self._downloads[parts[0]] = parts[1]
            elif kind == "result":
                self.title, self.body, self.labels = parts
            else:
                (self.refusal,) = parts
            if self.state == "working":
                self.state = {"result": "done", "refused": "refused"}.get(kind, "working")
            self._changed.notify_all()
