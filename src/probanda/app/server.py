"""Serving the page on this machine alone."""

import logging
import secrets
import signal
import socket
import threading
import webbrowser
from collections.abc import Callable
from contextlib import suppress

from waitress.server import create_server

from probanda import capacity
from probanda.app.guard import guarded
from probanda.app.pages import Pages

LOOPBACK = "127.0.0.1"
THREADS = 16


def serve(port: int = 0, browser: bool = True, say: Callable[[str], None] = print) -> None:
    """Serve until the page's Quit, or an interrupt. Port 0, or one in use, gives any free one."""
    listener = socket.socket()
    try:
        listener.bind((LOOPBACK, port))
    except OSError:
        say(f"Port {port} is in use, or not allowed, so another was taken.")
        listener.bind((LOOPBACK, 0))
    port, key, stopped = listener.getsockname()[1], secrets.token_urlsafe(24), threading.Event()
    # A failed request is logged without its address, which holds the key.
    logging.getLogger("waitress").setLevel(logging.CRITICAL)
    server = create_server(
        guarded(Pages(stopped.set).flask, key, port),
        sockets=[listener],
        threads=THREADS,
        max_request_body_size=capacity.UPLOAD_BYTES,
    )
    threading.Thread(target=server.run, daemon=True).start()
    signal.signal(signal.SIGTERM, lambda *_: stopped.set())
    address = f"http://{LOOPBACK}:{port}/{key}/"
    say(f"Probanda is at {address}\nTo stop it, choose Quit on the page, or press Ctrl+C.")
    if browser:
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    with suppress(KeyboardInterrupt):
        # On Windows, a wait without a limit cannot be interrupted.
        while not stopped.wait(0.5):
            pass
