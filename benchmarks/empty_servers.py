"""The ceilings for the service: handlers that only decode the JSON and reply.

They run on uvicorn at its fastest settings: `python -m benchmarks.empty_servers KIND PORT`.
"""

import subprocess
import sys
from contextlib import contextmanager, suppress

import httpx
import msgspec
import uvicorn

from hamsift.service.schema import Text
from tests.serving import eventually, free_port

REPLY = {"verdict": "HAM", "spam_score": 0.0}
UVICORN_OPTIONS = {
    "interface": "asgi3",
    "lifespan": "off",
    "ws": "none",
    "access_log": False,
    "log_config": None,
    "proxy_headers": False,
    "server_header": False,
}


def bare():
    decode, encode = msgspec.json.Decoder(Text).decode, msgspec.json.encode

    async def app(scope, receive, send):
        body, event = b"", {"more_body": True}
        while event.get("more_body"):
            event = await receive()
            body += event.get("body", b"")
        if event["type"] == "http.disconnect":
            return
        decode(body)
        reply = encode(REPLY)
        headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(reply))]
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        await send({"type": "http.response.body", "body": reply})

    return app


def fastapi():
    from fastapi import FastAPI
    from pydantic import BaseModel

    class Body(BaseModel):
        text: str

    app = FastAPI()

    @app.post("/v1/classify")
    async def classify(body: Body):
        return REPLY

    return app


@contextmanager
def running(kind):
    """Gives the server's URL."""
    port = free_port()
    url = f"http://127.0.0.1:{port}"

    def answers():
        with suppress(httpx.TransportError):
            return httpx.post(f"{url}/v1/classify", json={"text": ""}, trust_env=False).is_success

    with subprocess.Popen([sys.executable, "-m", __name__, kind, str(port)]) as process:
        try:
            eventually(answers)
            yield url
        finally:
            process.terminate()


if __name__ == "__main__":
    app = {"bare": bare, "fastapi": fastapi}[sys.argv[1]]()
    uvicorn.run(app, port=int(sys.argv[2]), loop="uvloop", http="httptools", **UVICORN_OPTIONS)
