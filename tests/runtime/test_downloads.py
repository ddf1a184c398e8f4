"""Against a hub of our own, on loopback, that breaks off."""

import hashlib
import random
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants

from cookref import CookrefError
from cookref.runtime.hub import model_file

MODEL = f"kitchen/model@{'1' * 40}"
WEIGHTS = random.Random(0).randbytes(50_000)


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        exists = self.path.endswith("weights")
        self.send_response(200 if exists else 404)
        self.send_header("X-Repo-Commit", "1" * 40)
        self.send_header("ETag", f'"{hashlib.sha256(WEIGHTS).hexdigest()}"')
        self.send_header("Content-Length", str(len(WEIGHTS)))
        if not exists:
            self.send_header("X-Error-Code", "EntryNotFound")
        self.end_headers()

    def do_GET(self):
        asked = int(self.headers.get("Range", "bytes=0-")[6:-1])
        self.server.starts.append(asked)
        start = asked if self.server.has_ranges else 0
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(WEIGHTS) - start))
        if start:
            self.send_header("Content-Range", f"bytes {start}-{len(WEIGHTS) - 1}/{len(WEIGHTS)}")
        self.end_headers()
        self.wfile.write(WEIGHTS[start : self.server.breaks_at])

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.starts, server.breaks_at, server.has_ranges = [], 30_000, True
        address = f"http://127.0.0.1:{server.server_port}"
        for name, value in {
            "ENDPOINT": address,
            "HUGGINGFACE_CO_URL_TEMPLATE": address + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_HUB_CACHE": str(tmp_path),
            "HF_HUB_OFFLINE": False,
            "HF_HUB_DISABLE_TELEMETRY": True,
            "DOWNLOAD_CHUNK_SIZE": 1000,
        }.items():
            monkeypatch.setattr(constants, name, value)
        monkeypatch.setattr(time, "sleep", lambda seconds: None)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def interrupt(hub):
    with pytest.raises(CookrefError, match=r"(?s)weights of the model kitchen/model.*resumes"):
        model_file(MODEL, "weights")
    hub.starts, hub.breaks_at = [], None


@pytest.mark.parametrize("has_ranges", [True, False])
def test_an_interrupted_download_is_an_error_and_resumes(hub, has_ranges):
    interrupt(hub)
    hub.has_ranges = has_ranges
    for _ in range(2):
        assert model_file(MODEL, "weights").read_bytes() == WEIGHTS
    assert hub.starts == [30_000]


def test_a_damaged_part_is_never_used(hub, tmp_path):
    interrupt(hub)
    (part,) = tmp_path.rglob("*.incomplete")
    part.write_bytes(bytes(30_000))
    with pytest.raises(CookrefError, match="damaged"):
        model_file(MODEL, "weights")
    assert model_file(MODEL, "weights").read_bytes() == WEIGHTS


def test_a_file_that_the_model_lacks_is_no_error(hub):
    assert model_file(MODEL, "vocab.txt") is None
