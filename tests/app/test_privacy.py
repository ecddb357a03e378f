"""The page answers only its own user, reads no path, and leaves nothing behind."""

import http.client
import socket
from urllib.parse import urlsplit

import pytest

from probanda import InputError, capacity, slr
from probanda.app.procedures import replay_of
from probanda.paths import InMemory

pytestmark = pytest.mark.xdist_group("privacy")


def ask(address, method="GET", path=None, body=None, **headers):
    parts = urlsplit(address)
    connection = http.client.HTTPConnection(parts.hostname, parts.port, timeout=30)
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    connection.request(method, path or parts.path, body, headers)
    with connection.getresponse() as answer:
        return answer.status, answer.read().decode(), answer.headers


def test_only_a_request_with_the_key_from_the_page_itself_is_answered(address):
    parts = urlsplit(address)
    new = f"{parts.path}new/study"
    status, _, headers = ask(address)
    assert (status, parts.hostname) == (200, "127.0.0.1")
    assert "default-src 'none'" in headers["Content-Security-Policy"]
    assert ask(address, "POST", new, Origin=f"http://{parts.netloc}")[0] == 303
    for path in "/", "/static/page.js", f"{parts.path[:-2]}/", "/%C3%A9/":
        assert ask(address, path=path)[0] == 403
    assert ask(address, Host=f"elsewhere.example:{parts.port}")[0] == 403
    for origin in "http://elsewhere.example", "http://127.0.0.1:1", "null":
        assert ask(address, "POST", new, Origin=origin)[0] == 403


def test_an_upload_past_the_limit_is_refused_before_it_is_sent(address):
    assert ask(address, "POST", Content_Length=str(capacity.UPLOAD_BYTES + 1))[0] == 413


def test_a_field_never_names_a_path(address, simulated):
    draft = ask(address, "POST", f"{urlsplit(address).path}new/study")[2]["Location"]
    body = f"action=run&data={simulated / 'study.csv'}"
    kind = {"Content_Type": "application/x-www-form-urlencoded"}
    assert ask(address, "POST", draft, body, **kind)[2]["Location"] == draft
    assert "“Data” must be given." in ask(address, path=draft)[1]


@pytest.mark.parametrize(
    "entry", ["[inputs]\ndata = {}", "[options]\nDATA = [[{}]]", "laboratory = {}", "key = {}"]
)
def test_a_procedure_reads_only_what_was_uploaded(entry, simulated):
    path = repr((simulated / "study.csv").as_posix())
    procedure = InMemory("p.toml", f'job = "study analyse"\n{entry.format(path)}'.encode())
    with pytest.raises(InputError, match=r"needs the file study\.csv"):
        replay_of(procedure, [])


def test_a_procedure_says_if_an_upload_differs_from_its_input(simulated):
    slr.fit(simulated / "scores.csv").save_procedure(simulated / "p.toml")
    procedure = InMemory("p.toml", (simulated / "p.toml").read_bytes())
    content = (simulated / "scores.csv").read_bytes()
    assert replay_of(procedure, [InMemory("renamed.csv", content)]).changes == []
    (change,) = replay_of(procedure, [InMemory("scores.csv", content + b"\n")]).changes
    assert "scores.csv has changed" in change


def test_a_port_in_use_is_passed_over_and_quit_leaves_nothing(start, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with start(tmp_path, "--port", port) as (process, address, printed):
            assert f"Port {port} is in use" in printed
            path = urlsplit(address).path
            cells = "action=cells&cells:data=" + "a,b%0A" * 200_000
            draft = ask(address, "POST", f"{path}new/study")[2]["Location"]
            ask(address, "POST", draft, cells, Content_Type="application/x-www-form-urlencoded")
            assert "199,999 rows" in ask(address, path=draft)[1]
            assert "has stopped" in ask(address, "POST", f"{path}quit")[1]
            assert process.wait(20) == 0
    assert list(tmp_path.iterdir()) == []
