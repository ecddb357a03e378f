"""A job in a process of its own, which can be stopped at once. It reports through a pipe."""

import io
import json
import os
import signal
import threading
import traceback
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from multiprocessing import parent_process
from pathlib import Path
from typing import Any

from probanda import parallel, procedure, report
from probanda.app.procedures import replay_of
from probanda.errors import InputError
from probanda.jobs import JOBS, Replay
from probanda.paths import path_for_case
from probanda.report import views
from probanda.report.render import html

MODEL = "method.json"
Send = Callable[[tuple[Any, ...]], None]
_USUALLY_NEEDED = "probanda.study", "probanda.slr.jobs.validate", "matplotlib.figure"


def wait_for_work(pipe: Any) -> None:
    """The libraries load while the person is still filling in the form."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_the_server, daemon=True).start()
    for name in _USUALLY_NEEDED:
        import_module(name)
    try:
        job, values = pipe.recv()
    except EOFError:
        return
    try:
        _perform(job, values, pipe.send)
    except InputError as error:
        pipe.send(("refused", error.message.marked))
    except MemoryError:
        pipe.send(("refused", "The machine ran out of memory. Analyse a part of the input."))
    except Exception as error:
        traceback.print_exc()
        pipe.send(("refused", f"This is a fault in Probanda, and not in your input: {error!r}"))


def _end_with_the_server() -> None:
    if server := parent_process():
        server.join()
        os._exit(0)


def _perform(job: str, values: dict[str, Any], send: Send) -> None:
    """The result is sent first, and then each download as it is made."""

    def watch(results: Iterator[Any], total: int, label: str) -> Iterator[Any]:
        send(("progress", label, 0, total))
        for done, each in enumerate(results, 1):
            send(("progress", label, done, total))
            yield each

    parallel.watcher.set(watch)
    if job:
        result = Replay(JOBS[job], values, []).run()
    else:
        result = replay_of(values["procedure"], values.get("inputs", [])).run()
    send(("progress", "Writing the report", 0, 0))
    downloads = _downloads(result)
    if getattr(result, "cases", None):
        title, body = "Case statements", report.as_fragment(result)
    else:
        document = views.document(result)
        title, body = document.title, html.sections(document)
    send(("result", title, body, {name: label for name, (label, _) in downloads.items()}))
    for name, (_, make) in downloads.items():
        try:
            send(("download", name, make()))
        except InputError as error:
            send(("download", name, error.message.marked))


def _downloads(result: Any) -> dict[str, tuple[str, Callable[[], bytes]]]:
    """Each file's name, with its label and what makes it."""
    found: dict[str, tuple[str, Callable[[], bytes]]] = {}
    if hasattr(model := getattr(result, "system", result), "to_bytes"):
        found[MODEL] = "The method", model.to_bytes
    for form, label in ("pdf", "PDF"), ("docx", "Word"):
        if getattr(result, "cases", None):
            found[f"statements-{form}.zip"] = label, partial(_statements, result, form)
        else:
            found[f"report.{form}"] = label, partial(result.render, form)
    return found | {
        "tables.zip": ("Tables", partial(_tables, result)),
        "result.json": ("JSON", lambda: json.dumps(result.to_dict(), allow_nan=False).encode()),
        "procedure.toml": ("Procedure", lambda: procedure.text(result.provenance).encode()),
    }


def _statements(result: Any, form: str) -> bytes:
    cases = enumerate(result.cases.items(), 1)
    return _zipped(
        {str(path_for_case(Path(f"{n}.{form}"), name)): e.render(form) for n, (name, e) in cases}
    )


def _tables(result: Any) -> bytes:
    made = result.tables()
    return _zipped({f"{name}.csv": report.as_csv(made, name).encode() for name in made})


def _zipped(files: dict[str, bytes]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, each in files.items():
            archive.writestr(name, each)
    return content.getvalue()
