"""A model behind a web server: python examples/serve.py MODEL [PORT]

    curl http://127.0.0.1:8000 --json '["Shares fell", "A late goal"]'

`application` is a WSGI application, so gunicorn or waitress can run it too. One loaded model may
serve any number of threads, and may be loaded before the server forks.
"""

import json
import sys
from socketserver import ThreadingMixIn
from wsgiref.simple_server import WSGIServer, make_server

from newscnn import Classifier

MAX_BYTES = 2**20


def application(model):
    def answer(request):
        size = int(request.get("CONTENT_LENGTH") or 0)
        if not 0 < size <= MAX_BYTES:
            raise ValueError(f"send a JSON list of texts, of at most {MAX_BYTES} bytes")
        texts = json.loads(request["wsgi.input"].read(size))
        if not isinstance(texts, list):
            raise ValueError("send a JSON list of texts")
        return [
            {"label": model.classes_[row.argmax()].item(), "probability": row.max()}
            for row in model.predict_proba(texts)
        ]

    def respond(request, start_response):
        try:
            status, result = "200 OK", answer(request)
        except (ValueError, RecursionError) as error:
            status, result = "400 Bad Request", {"error": str(error)}
        start_response(status, [("Content-Type", "application/json")])
        return [json.dumps(result).encode()]

    return respond


class Server(ThreadingMixIn, WSGIServer):
    daemon_threads = True


if __name__ == "__main__":
    model = Classifier.load(sys.argv[1], workers=1)
    port = int(sys.argv[2]) if len(sys.argv) > 2 else 8000
    with make_server("127.0.0.1", port, application(model), Server) as server:
        print(f"http://127.0.0.1:{server.server_port}", flush=True)
        server.serve_forever()
