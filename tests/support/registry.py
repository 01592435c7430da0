"""Registries on loopback: a small scriptable one, and the real Verdaccio.

    with Registry() as registry:
        registry.publish(npm_tarball(name="a", version="1.0.0"))
        registry.script("/a", status(500))          # the next request fails, later ones do not
        assay("a", "--registry", registry.url)
"""
import base64
import collections
import hashlib
import io
import json
import os
import socket
import subprocess
import tarfile
import threading
import time
import urllib.parse
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support.downloads import npm_install

Request = collections.namedtuple("Request", "path headers")
ABBREVIATED = "application/vnd.npm.install-v1+json"
# Added to the environment, these make a failing fetch end at once.
IMPATIENT = {"npm_config_fetch_retry_mintimeout": 1, "npm_config_fetch_retry_maxtimeout": 20}


def integrity(content, algorithm="sha512"):
    return f"{algorithm}-{base64.b64encode(hashlib.new(algorithm, content).digest()).decode()}"


def manifest_of(tarball):
    with tarfile.open(fileobj=io.BytesIO(tarball)) as archive:
        member = next(entry for entry in archive if entry.name.split("/")[1:] == ["package.json"])
        return json.load(archive.extractfile(member))


def tarball_path(name, version):
    return f"/{name}/-/{name.split('/')[-1]}-{version}.tgz"


def version_entry(url, tarball, fields):
    manifest = {**({} if {"name", "version"} <= fields.keys() else manifest_of(tarball)), **fields}
    manifest["dist"] = {key: value for key, value in {
        "tarball": url + tarball_path(manifest["name"], manifest["version"]),
        "integrity": integrity(tarball),
        "shasum": hashlib.sha1(tarball).hexdigest(),
        **fields.get("dist", {}),
    }.items() if value is not None}
    if {"preinstall", "install", "postinstall"} & set(manifest.get("scripts") or ()):
        manifest.setdefault("hasInstallScript", True)
    return manifest


# An answer is a function of the request handler. These make the usual ones.

def status(code, body=b"", **headers):
    return lambda handler: handler.answer(code, body, **headers)


def redirect(location, code=302):
    return status(code, Location=location)


def cut_off(body):
    """Promises all of `body`, sends half, and hangs up."""
    def answer(handler):
        handler.answer(200, body[:len(body) // 2], length=len(body))
        handler.close_connection = True
    return answer


def stall(body=None):
    """Sends nothing, or half of `body`, and then keeps the connection open."""
    def answer(handler):
        if body:
            cut_off(body)(handler)
        handler.close_connection = True
        handler.server.registry.closing.wait()
    return answer


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *args):
        pass

    def answer(self, code, body=b"", length=None, **headers):
        self.send_response(code)
        self.send_header("Content-Length", len(body) if length is None else length)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self):
        self.server.registry.handle(self)


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request, client_address):
        """Clients hang up on faults; that is what the faults are for."""


class Registry:
    """`packuments` (by name) and `files` (by path) may be edited; `requests` is the log.

    Paths are decoded: "/@scope/name". With `authorization`, any other header value gets a 401.
    `tls` is a server-side ssl.SSLContext.
    """

    def __init__(self, authorization=None, tls=None):
        self.authorization = authorization
        self.packuments, self.files, self.requests = {}, {}, []
        self.scripts = collections.defaultdict(collections.deque)
        self.closing = threading.Event()
        self.server = Server(("127.0.0.1", 0), Handler)
        self.server.registry = self
        if tls:
            self.server.socket = tls.wrap_socket(self.server.socket, server_side=True)
        self.host = f"127.0.0.1:{self.server.server_port}"
        self.url = f"{'https' if tls else 'http'}://{self.host}"
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.closing.set()
        self.server.shutdown()
        self.server.server_close()

    def publish(self, tarball, tag="latest", published="2024-01-01T00:00:00.000Z", **fields):
        """Returns the version's entry: package.json, then `fields`; with both name and version
        among them the tarball is not read. `dist` is merged, and None in it removes a key."""
        entry = version_entry(self.url, tarball, fields)
        name, version = entry["name"], entry["version"]
        packument = self.packuments.setdefault(
            name, {"name": name, "dist-tags": {}, "versions": {}, "time": {}})
        packument["versions"][version] = entry
        packument["time"][version] = published
        if tag:
            packument["dist-tags"][tag] = version
        self.files[tarball_path(name, version)] = tarball
        return entry

    def serve(self, path, content):
        """`content` is bytes, or anything else as JSON. Returns the URL."""
        self.files[path] = content if isinstance(content, bytes) else json.dumps(content).encode()
        return self.url + path

    def script(self, path, *answers):
        """The next requests for `path` get these answers, one each."""
        self.scripts[path].extend(answers)

    def requests_for(self, path):
        return [request for request in self.requests if request.path == path]

    def handle(self, handler):
        path = urllib.parse.unquote(urllib.parse.urlsplit(handler.path).path)
        self.requests.append(Request(path, handler.headers))
        if self.scripts.get(path):
            self.scripts[path].popleft()(handler)
        elif self.authorization not in (None, handler.headers["Authorization"]):
            handler.answer(401)
        elif path in self.files:
            handler.answer(200, self.files[path])
        elif path[1:] in self.packuments:
            self.send_packument(handler, self.packuments[path[1:]])
        else:
            handler.answer(404, b'{"error": "not found"}')

    @staticmethod
    def send_packument(handler, packument):
        if ABBREVIATED in handler.headers.get("Accept", ""):
            packument = {key: value for key, value in packument.items() if key != "time"}
        body = json.dumps(packument).encode()
        etag = f'"{hashlib.md5(body).hexdigest()}"'
        if handler.headers["If-None-Match"] == etag:
            handler.answer(304, ETag=etag)
        else:
            handler.answer(200, body, ETag=etag, Content_Type="application/json")


class Verdaccio:
    """Verdaccio 6 with no uplink, keeping its files in `folder`. If `private`, reading needs
    `token`; `npmrc` is the text of an .npmrc that names the registry and the token."""

    def __init__(self, folder, private=False):
        # This version runs on Debian 12's Node.js 18.
        program = npm_install("verdaccio@6.1.6") / "verdaccio" / "bin" / "verdaccio"
        folder.mkdir(parents=True, exist_ok=True)
        self.storage = folder / "storage"
        (folder / "config.yaml").write_text(json.dumps({
            "storage": str(self.storage),
            "auth": {"htpasswd": {"file": str(folder / "htpasswd")}},
            "uplinks": {},
            "packages": {"**": {"access": "$authenticated" if private else "$all",
                                "publish": "$all"}},
            "web": {"enable": False},
            "max_body_size": "500mb",
            "log": {"type": "stdout", "level": "error"},
        }))
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.host = f"127.0.0.1:{probe.getsockname()[1]}"
        self.url = f"http://{self.host}"
        self.token = None
        self.process = subprocess.Popen(
            ["node", program, "--config", folder / "config.yaml", "--listen", self.host],
            env={"PATH": os.environ["PATH"], "HOME": str(folder)}, stdout=subprocess.DEVNULL)
        try:
            self.wait_until_ready()
            account = {"name": "tester", "password": "only-for-tests"}
            self.token = self.call("/-/user/org.couchdb.user:tester", account)["token"]
        except BaseException:
            self.__exit__()
            raise
        self.npmrc = f'registry={self.url}/\n//{self.host}/:_authToken="{self.token}"\n'

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.kill()
        self.process.wait()

    def wait_until_ready(self):
        deadline = time.monotonic() + 180
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                return self.call("/-/ping")
            except OSError:
                time.sleep(0.1)
        raise RuntimeError("Verdaccio did not start")

    def call(self, path, document=None):
        """A GET, or with `document` a PUT."""
        request = urllib.request.Request(self.url + path)
        if document is not None:
            request.method, request.data = "PUT", json.dumps(document).encode()
            request.add_header("Content-Type", "application/json")
        if self.token:
            request.add_header("Authorization", f"Bearer {self.token}")
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
            return json.load(reply)

    def publish(self, tarball, tag="latest"):
        """Sends what `npm publish` sends, without the cost of starting npm."""
        entry = version_entry(self.url, tarball, {})
        name, version = entry["name"], entry["version"]
        self.call("/" + name.replace("/", "%2f"), {
            "_id": name, "name": name, "dist-tags": {tag: version}, "versions": {version: entry},
            "_attachments": {f"{name}-{version}.tgz": {
                "content_type": "application/octet-stream", "length": len(tarball),
                "data": base64.b64encode(tarball).decode()}},
        })
        return entry
