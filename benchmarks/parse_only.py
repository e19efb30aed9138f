"""The floor: a Flask webhook that parses a review and allows it, on the server and JSON parser of `kube-retain serve`.

It is run as a script, with the flags that the sandbox gives to `serve`.
"""

import argparse
from pathlib import Path
from wsgiref.types import WSGIApplication

from webhook.core import jsonvalue
from webhook.server import Options, serve_app


def _create(recording: Path) -> WSGIApplication:
    import flask

    app = flask.Flask(__name__)

    @app.post("/mutate")
    def allow() -> flask.Response:
        review = jsonvalue.loads(flask.request.get_data())
        response = {"uid": review["request"]["uid"], "allowed": True}
        answer = {"apiVersion": review["apiVersion"], "kind": review["kind"], "response": response}
        return flask.Response(jsonvalue.dumps(answer), mimetype="application/json")

    @app.post("/record")
    def record() -> flask.Response:
        recording.write_bytes(flask.request.get_data())
        return allow()

    @app.get("/recorded")
    def recorded() -> bytes:
        return recording.read_bytes()

    @app.get("/readyz")
    def ready() -> str:
        return "ok"

    return app


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    for flag, kind in {"--host": str, "--port": int, "--tls-cert": Path, "--tls-key": Path, "--policy": Path}.items():
        parser.add_argument(flag, type=kind)
    options = Options(**vars(parser.parse_args()))
    serve_app(lambda: _create(options.tls_cert.with_name("review.json")), options)
