"""What every request must pass before the page sees it.

The key is the first part of every address. A cookie would go to other programs on this machine too.
"""

import hmac
from collections.abc import Callable, Iterable
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from probanda import capacity

HEADERS = [
    (
        "Content-Security-Policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; "
        "connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
    ),
    ("X-Content-Type-Options", "nosniff"),
    ("Referrer-Policy", "same-origin"),
    # Case data stay out of the browser's cache, and Back shows what the server holds.
    ("Cache-Control", "no-store"),
]


def guarded(page: WSGIApplication, key: str, port: int) -> WSGIApplication:
    hosts = f"127.0.0.1:{port}", f"localhost:{port}"

    def application(request: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        def with_headers(status: str, headers: Any, error: Any = None) -> Callable[[bytes], object]:
            own = [each for each in headers if each[0] != "Cache-Control"]
            return start(status, [*own, *HEADERS], error)

        given, _, path = request.get("PATH_INFO", "").removeprefix("/").partition("/")
        if refusal := _refusal(request, hosts, hmac.compare_digest(given.encode(), key.encode())):
            with_headers(refusal[0], [("Content-Type", "text/plain; charset=utf-8")])
            return [refusal[1].encode()]
        return page(request | {"SCRIPT_NAME": f"/{key}", "PATH_INFO": f"/{path}"}, with_headers)

    return application


def _refusal(
    request: WSGIEnvironment, hosts: tuple[str, ...], has_key: bool
) -> tuple[str, str] | None:
    own = f"http://{request.get('HTTP_HOST')}"
    if request.get("HTTP_HOST") not in hosts or request.get("HTTP_ORIGIN", own) != own:
        return "403 Forbidden", "Probanda answers only its own page, on this machine."
    if not has_key:
        return "403 Forbidden", "Open the whole address that Probanda showed when it started."
    if int(request.get("CONTENT_LENGTH") or 0) > capacity.UPLOAD_BYTES:
        return "413 Content Too Large", f"The limit is {capacity.UPLOAD_BYTES // 10**6} MB."
    return None
