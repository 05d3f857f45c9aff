"""The client is pointed at a server on this machine, or at a port of it that is closed."""

import hashlib
import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from sklearn.datasets import _openml

from foldwise.datasets.prepare import prepare
from foldwise.errors import StudyError
from foldwise.settings.datasets import Request

HEAD = "@relation r\n@attribute serial numeric\n@attribute dose numeric\n@attribute arm {a,b}\n@attribute y %s\n@data\n"
DATASETS = {
    1: ("ARFF", HEAD % "{1,2}" + "7,0.5,a,1\n8,?,b,2\n9,2.5,b,1\n5,4,a,2\n"),
    2: ("Sparse_ARFF", HEAD % "{1,2}" + "{0 7,1 0.5}\n{0 8,1 ?,2 b,3 2}\n{0 9,1 2.5,2 b}\n{0 5,1 4,3 2}\n"),
    3: ("ARFF", HEAD % "numeric" + "7,0.5,a,1\n8,?,b,2\n9,2.5,b,3\n5,4,a,2\n"),
}


def answers(address):
    for number, (format, arff) in DATASETS.items():
        about = {"id": str(number), "name": "trial", "version": "1", "format": format, "status": "active"}
        about |= {"creator": "A clinic", "licence": "CC0", "description": "", "url": f"{address}/file/{number}"}
        about["md5_checksum"] = hashlib.md5(arff.encode()).hexdigest()
        kinds = {"serial": "numeric", "dose": "numeric", "arm": "nominal", "y": "numeric" if number == 3 else "nominal"}
        features = [
            {"index": str(j), "name": name, "data_type": kind, "is_ignore": "false", "number_of_missing_values": "0"}
            | {"is_target": json.dumps(name == "y"), "is_row_identifier": json.dumps(name == "serial")}
            for j, (name, kind) in enumerate(kinds.items())
        ]
        yield f"/file/{number}", arff
        yield f"/data/{number}", json.dumps({"data_set_description": about})
        yield f"/features/{number}", json.dumps({"data_features": {"feature": features}})
        yield f"/qualities/{number}", json.dumps({"data_qualities": {"quality": []}})


@pytest.fixture
def point_at(monkeypatch, tmp_path):
    monkeypatch.setenv("SCIKIT_LEARN_DATA", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def point(port):
        for constant, path in (("INFO", "data"), ("FEATURES", "features"), ("QUALITIES", "qualities")):
            monkeypatch.setattr(_openml, f"_DATA_{constant}", f"http://127.0.0.1:{port}/{path}/{{}}")

    return point


@pytest.fixture
def server(point_at):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            self.send_response(200 if self.path in server.pages else 412)
            self.end_headers()
            self.wfile.write(server.pages.get(self.path, "").encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.pages = [], dict(answers(f"http://127.0.0.1:{server.server_port}"))
        point_at(server.server_port)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("number", [1, 2])
def test_a_dataset_has_its_declared_target_types_and_credit(server, number):
    table, summary = prepare(Request(openml=number))
    assert (summary.features, table.columns[0].levels, table.classes) == (("arm", "dose"), ("a", "b"), ("1", "2"))
    assert str(table.x.tolist()) == "[[0.0, 0.5], [1.0, nan], [1.0, 2.5], [0.0, 4.0]]"
    assert (table.y.tolist(), summary.credit) == ([0, 1, 0, 1], f"A clinic; OpenML dataset {number} (trial); CC0.")


def test_a_numeric_target_is_a_number_and_another_may_be_named(server):
    assert prepare(Request(openml=3))[1].task == "regression"
    assert prepare(Request(openml=3, target="arm"))[1].classes == ("a", "b")


def test_a_dataset_is_downloaded_once(server):
    prepare(Request(openml=1))
    server.asked.clear()
    assert (prepare(Request(openml=1))[1].rows, server.asked) == (4, [])


def test_an_unknown_number_and_a_damaged_download_are_named(server):
    with pytest.raises(StudyError, match=r"dataset 99 cannot be loaded.*not found"):
        prepare(Request(openml=99))
    server.pages["/file/1"] += "6,1,a,1\n"
    with pytest.raises(StudyError, match="checksum"):
        prepare(Request(openml=1))


def test_without_a_network_the_message_says_what_to_do(point_at):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        point_at(closed.getsockname()[1])
        with pytest.raises(StudyError, match=r"dataset 1 is not in .* cannot be downloaded.*where there is a network"):
            prepare(Request(openml=1))
