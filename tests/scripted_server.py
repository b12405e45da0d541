"""A chat server on loopback that answers, or fails, as a test scripts it."""

import json
import threading
import time
from collections import defaultdict
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import parse_qsl, urlsplit

DROP, HANG = "drop the connection", "never answer"


def completion(content, finish="stop", prompt_tokens=1000, **message):
    choice = {"message": {"role": "assistant", "content": content, **message}}
    usage = {"prompt_tokens": prompt_tokens, "completion_tokens": 7}
    return 200, {"choices": [choice | {"finish_reason": finish}], "usage": usage}, {}


def using(content="Fine.", **usage):
    """A completion with these counts of tokens."""
    status, body, headers = completion(content)
    return status, body | {"usage": usage}, headers


def words(body):
    return sum(len(each["content"].split()) for each in body["messages"])


def error(status, message="No.", headers=None, **fields):
    return status, {"error": {"message": message, **fields}}, headers or {}


def turn(body):
    return body["messages"][-1]["content"]


def _asked(body):
    return body.get("messages") or body.get("message")


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        server = self.server
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = json.loads(sent) if sent else dict(parse_qsl(urlsplit(self.path).query))
        with server.lock:
            earlier = next(server.counts[repr(_asked(body))])
            server.heads.append((self.command, self.path, self.headers))
            server.bodies.append(body)
            server.times.append(time.monotonic())
            server.keys.update(
                filter(None, map(self.headers.get, ["Authorization", "Gateway-Key"]))
            )
            server.busy += 1
            server.most_busy = max(server.most_busy, server.busy)
        outcome = server.script(body, earlier)
        with server.lock:
            server.busy -= 1
        if outcome == HANG:
            server.closing.wait()
        if outcome in (DROP, HANG):
            self.close_connection = True
            return
        if isinstance(outcome, dict | list):
            outcome = 200, outcome, {}
        status, content, headers = completion(outcome) if isinstance(outcome, str) else outcome
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        with suppress(OSError):  # the client may have given up
            self.send_response(status)
            fixed = {"Content-Type": "application/json", "Content-Length": len(data)}
            for name, value in (fixed | headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(data)

    do_GET = do_PUT = do_POST

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


@contextmanager
def serving(script=lambda body, earlier: f"About {turn(body)}"):
    """`script` takes a request's body and how often it came before. It gives a text or a fault.

    A dict or a list is sent as it is, as a service of any other kind would.
    """
    with _Server(("127.0.0.1", 0), _Handler) as server:
        server.script, server.lock, server.closing = script, threading.Lock(), threading.Event()
        server.bodies, server.heads, server.times, server.keys = [], [], [], set()
        server.counts = defaultdict(count)
        server.busy = server.most_busy = 0
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
