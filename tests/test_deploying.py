"""The two examples of putting a model to work."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path

import pandas as pd

EXAMPLES = Path(__file__).parent.parent / "examples"


def test_a_web_server_answers_several_clients_at_once(model, model_file, news):
    def post(body):
        connection = HTTPConnection(address, timeout=120)
        connection.request("POST", "/", json.dumps(body))
        response = connection.getresponse()
        return response.status, json.load(response)

    command = [sys.executable, EXAMPLES / "serve.py", model_file, "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().strip().removeprefix("http://")
            with ThreadPoolExecutor(4) as pool:
                answers = list(pool.map(post, ([text] for text in news.test_texts)))
            assert post([7]) == (400, {"error": "text 0 is 7, not a string"})
        finally:
            server.kill()
    assert [row["label"] for _, (row,) in answers] == model.predict(news.test_texts).tolist()


def test_a_table_is_labelled_on_dask(model, model_file, news, python, tmp_path):
    table = pd.DataFrame({"id": range(50), "text": [None, *news.test_texts[1:]]})
    table[:20].to_parquet(tmp_path / "a.parquet", index=False)
    table[20:].to_parquet(tmp_path / "b.parquet", index=False)
    python(EXAMPLES / "label_on_dask.py", model_file, tmp_path / "*.parquet", tmp_path / "out")
    result = pd.read_parquet(tmp_path / "out").sort_values("id")
    assert result.predicted.tolist() == model.predict(table.text.fillna("")).tolist()
