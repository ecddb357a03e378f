"""The addresses of the page. Each change is a POST that leads on to a GET, so reloading is safe."""

import io
import secrets
import threading
from collections.abc import Callable
from dataclasses import replace
from pathlib import PureWindowsPath
from typing import Any

from flask import Flask, abort, redirect, render_template, request, send_file, url_for

from probanda import capacity
from probanda.app.draft import SPELLING, Draft, Problem
from probanda.app.form import form_of
from probanda.app.roles import guess_roles, unknown_labels
from probanda.app.runs import Run
from probanda.app.tasks import MAIN, TASKS
from probanda.app.work import MODEL
from probanda.paths import InMemory
from probanda.report.render import html
from probanda.tables.workbook import sheets_in
from probanda.wording import printable

# Quick work goes straight to its result, and progress is reported this often.
WAIT_SECONDS = 0.6


def _held[Held](every: dict[str, Held], name: str) -> Held:
    return every[name] if name in every else abort(404)


class Pages:
    def __init__(self, stop: Callable[[], None]) -> None:
        self._stop, self._lock = stop, threading.Lock()
        self._drafts: dict[str, Draft] = {}
        self._runs: dict[str, Run] = {}
        # Each run's draft as it stood then.
        self._inputs: dict[str, Draft] = {}
        self._ready = Run()
        self.flask = flask = Flask(__name__)
        flask.config["MAX_FORM_MEMORY_SIZE"] = capacity.UPLOAD_BYTES
        flask.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
        flask.jinja_env.globals |= {"limit": capacity.UPLOAD_BYTES}
        flask.jinja_env.filters["shown"] = printable
        flask.get("/")(self.home)
        flask.get("/report.css")(self.style)
        flask.post("/new/<kind>")(self.new)
        flask.get("/draft/<name>")(self.draft)
        flask.post("/draft/<name>")(self.change)
        flask.get("/draft/<name>/<option>/<int:place>")(self.upload)
        flask.get("/run/<name>")(self.run)
        flask.get("/run/<name>/progress")(self.progress)
        flask.post("/run/<name>/cancel")(self.cancel)
        flask.get("/run/<name>/download/<file>")(self.download)
        flask.post("/run/<name>/use/<kind>")(self.use)
        flask.post("/run/<name>/again")(self.again)
        flask.post("/quit")(self.quit)
        flask.errorhandler(404)(lambda _: (_notice("Not found", "This page is not held."), 404))

    def home(self) -> str:
        runs = [(name, run, self._inputs[name]) for name, run in [*self._runs.items()]]
        shown = [each for each in reversed(runs) if each[1].state in ("working", "done")]
        return render_template("home.html", tasks=TASKS, main=MAIN, runs=shown)

    def style(self) -> Any:
        return html.style(), {"Content-Type": "text/css"}

    def new(self, kind: str) -> Any:
        draft = Draft(kind, dict(_held(TASKS, kind).start))
        if "example" not in request.form:
            return self._to(self._kept(draft))
        draft.fill_with_the_example()
        return self._started(self._kept(draft))

    def draft(self, name: str) -> str:
        draft = _held(self._drafts, name)
        return render_template("draft.html", name=name, draft=draft, form=form_of(draft))

    def change(self, name: str) -> Any:
        draft, action = _held(self._drafts, name), request.form.get("action", "")
        layout = draft.texts.get("layout", "")
        _take_texts(draft)
        if draft.texts.get("layout", "") != layout:
            guess_roles(draft)
        if action == "keep":
            return "", 204
        # The file that an error named is replaced by a new one of its name.
        mended = draft.problem and (draft.problem.file or "").partition("#")[0]
        draft.problem = None
        _take_files(draft, action, mended or None)
        if (
            sum(len(f.content) for files in draft.files.values() for f in files)
            > capacity.FILE_BYTES
        ):
            draft.problem = Problem("Together these files are past the limit. Remove some.")
        labels = {label for label, *_ in unknown_labels(draft)}
        draft.meanings = [each for each in draft.meanings if each.rpartition("=")[0] in labels]
        return self._started(name) if action == "run" and not draft.problem else self._to(name)

    def upload(self, name: str, option: str, place: int) -> Any:
        files = _held(_held(self._drafts, name).files, option)
        file = files[place] if place < len(files) else abort(404)
        return _attachment(file.content, file.file_name)

    def run(self, name: str) -> Any:
        run = _held(self._runs, name)
        draft = self._drafts[run.draft]
        if run.state == "refused":
            draft.problem = draft.placed(run.refusal)
        if run.state in ("refused", "cancelled"):
            return self._to(run.draft)
        page = "result.html" if run.state == "done" else "working.html"
        return render_template(page, name=name, run=run, draft=draft, model=MODEL)

    def progress(self, name: str) -> dict[str, Any]:
        (run := _held(self._runs, name)).wait(WAIT_SECONDS)
        return {"working": run.state == "working", "progress": run.progress}

    def cancel(self, name: str) -> Any:
        (run := _held(self._runs, name)).cancel()
        return self._to(run.draft)

    def download(self, name: str, file: str) -> Any:
        _held((run := _held(self._runs, name)).labels, file)
        if isinstance(content := run.download(file), str):
            return _notice("This file could not be made", SPELLING.of(content)), 422
        return _attachment(content, file)

    def use(self, name: str, kind: str) -> Any:
        _held((run := _held(self._runs, name)).labels, MODEL)
        if kind not in ("case", "check") or isinstance(content := run.download(MODEL), str):
            abort(404)
        return self._to(self._kept(Draft(kind, files={"model": [InMemory(MODEL, content)]})))

    def again(self, name: str) -> Any:
        return self._to(self._kept(_held(self._inputs, name).copied()))

    def quit(self) -> str:
        threading.Timer(0.3, self._stop).start()
        return _notice("Probanda has stopped", "Your uploads and results are gone.", stopped=True)

    def _kept(self, draft: Draft) -> str:
        self._drafts[name := secrets.token_hex(6)] = draft
        return name

    def _to(self, draft: str) -> Any:
        return redirect(url_for("draft", name=draft), 303)

    def _started(self, name: str) -> Any:
        draft = self._drafts[name]
        if (values := draft.values()) is None:
            return self._to(name)
        with self._lock:
            for earlier in self._runs.values():
                if earlier.draft == name:
                    earlier.cancel()
            run, self._ready = self._ready, Run()
            run.start(name, draft.task.job, values)
            self._inputs[number := secrets.token_hex(6)] = draft.copied()
            self._runs[number] = run
        run.wait(WAIT_SECONDS)
        return redirect(url_for("run", name=number), 303)


def _take_texts(draft: Draft) -> None:
    for name, option in draft.options.items():
        draft.texts[name] = request.form.get(f"cells:{name}" if option.reads else name, "")
    draft.meanings = [*filter(None, request.form.getlist("meaning"))]


def _take_files(draft: Draft, action: str, mended: str | None) -> None:
    """An upload's name is only ever shown: nothing is opened or written under it."""
    for name in (name for name, option in draft.options.items() if option.reads):
        before = draft.files.get(name, [])
        draft.files[name] = [
            replace(file, sheet=request.form.get(f"sheet:{name}:{place}", file.sheet))
            for place, file in enumerate(before)
            if action != f"remove:{name}:{place}"
        ]
        sent = [
            InMemory(printable(PureWindowsPath(each.filename).name), each.read())
            for each in request.files.getlist(f"files:{name}")
            if each.filename
        ]
        if draft.texts[name].strip() and action in ("run", "cells"):
            sent.append(InMemory(f"pasted-{name}.txt", draft.texts.pop(name).encode()))
        for file in sent:
            sheets = [] if name == "inputs" else sheets_in(file)
            draft.add(name, [replace(file, sheet=sheets[0]) if len(sheets) > 1 else file], mended)
        if draft.files[name] != before:
            guess_roles(draft)


def _attachment(content: bytes, name: str) -> Any:
    return send_file(io.BytesIO(content), "application/octet-stream", True, name)


def _notice(title: str, text: str, stopped: bool = False) -> str:
    return render_template("notice.html", title=title, text=text, stopped=stopped)
