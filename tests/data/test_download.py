"""Downloads, against a server on loopback."""

import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from anomaly_lib.cli import main
from anomaly_lib.data import catalogue, download
from anomaly_lib.data.sources import Download
from anomaly_lib.errors import DataUnavailableError

FILES = {f"smd/{name}.txt": name.encode() * 5000 for name in "abc"}
TOY = Download("Toy", {file: [file] for file in FILES}, lambda name, _: name, "series", "machines")


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        file = self.path[1:]
        self.server.requested.append(file)
        body, fault = FILES[file], self.server.faults.get(file)
        self.send_response(404 if fault == "absent" else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write({"cut": body[:100], "corrupt": body.upper()}.get(fault, body))

    def log_message(self, *_):
        pass


@pytest.fixture
def server(empty_cache, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requested, server.faults = [], {}
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("ANOMALY_LIB_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("ANOMALY_LIB_OFFLINE")
        hashes = {file: download.blob_hash(body) for file, body in FILES.items()}
        monkeypatch.setattr(download, "checksums", lambda: hashes)
        monkeypatch.setitem(catalogue.SOURCES, "toy", TOY)
        yield server
        server.shutdown()


@pytest.fixture
def disconnect(server, monkeypatch):
    with socket.socket() as closed:  # bound, but not listening
        closed.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{closed.getsockname()[1]}"
        yield lambda: monkeypatch.setenv("ANOMALY_LIB_MIRROR", address)


def test_the_hash_is_gits():
    assert download.blob_hash(b"hello\n") == "ce013625030ba8dba906f756967f9e9ca394464a"


def test_every_file_of_every_set_has_a_checksum_and_a_pinned_address(monkeypatch):
    monkeypatch.delenv("ANOMALY_LIB_MIRROR", raising=False)
    sources = [s for s in catalogue.SOURCES.values() if isinstance(s, Download)]
    files = {file for source in sources for part in source.parts.values() for file in part}
    assert files <= set(download.checksums())
    assert all(len(download.url_of(file).split("/")[5]) == 40 for file in files)


def test_files_download_once(server, empty_cache):
    assert [catalogue.load("toy"), catalogue.load("toy")] == ["Toy", "Toy"]
    assert server.requested == list(FILES)
    assert all((empty_cache / file).read_bytes() == body for file, body in FILES.items())


@pytest.mark.parametrize(
    ("fault", "cause"), [("cut", "cut off"), ("corrupt", "checksum"), ("absent", "404")]
)
def test_a_bad_transfer_is_not_kept_and_the_next_try_resumes(server, empty_cache, fault, cause):
    server.faults["smd/b.txt"] = fault
    with pytest.raises(DataUnavailableError, match=cause):
        catalogue.load("toy")
    assert [path.name for path in (empty_cache / "smd").iterdir()] == ["a.txt"]
    server.faults.clear()
    assert catalogue.load("toy") == "Toy"
    assert server.requested.count("smd/a.txt") == 1


def test_a_damaged_file_is_replaced_or_refused(server, empty_cache, disconnect):
    catalogue.load("toy")
    (empty_cache / "smd/a.txt").write_text("damaged")
    catalogue.load("toy")
    assert (empty_cache / "smd/a.txt").read_bytes() == FILES["smd/a.txt"]

    (empty_cache / "smd/a.txt").write_text("damaged")
    disconnect()
    with pytest.raises(DataUnavailableError, match=r"a\.txt is damaged"):
        catalogue.load("toy")


def test_with_no_network_a_missing_set_is_one_line(disconnect):
    disconnect()
    with pytest.raises(
        DataUnavailableError, match=r"^Toy is not downloaded, and there is no network\.$"
    ):
        catalogue.load("toy")


def test_a_partial_set_says_so_in_its_name(server, empty_cache, disconnect):
    catalogue.load("toy")
    (empty_cache / "smd/c.txt").unlink()
    disconnect()
    assert catalogue.load("toy") == "Toy (2 of 3 machines)"


def test_the_data_command_lists_and_downloads(server, capsys, monkeypatch):
    for key in set(catalogue.SOURCES) - {"toy", "iris", "swat"}:
        monkeypatch.delitem(catalogue.SOURCES, key)
    assert main(["data"]) == 0
    listing = capsys.readouterr().out
    assert "missing: run `anomaly-lib data toy`" in listing
    assert "iTrust" in listing
    assert not server.requested
    assert main(["data", "toy"]) == 0
    assert capsys.readouterr().out.split()[-1] == "present"
    assert main(["data", "swat"]) == 1
