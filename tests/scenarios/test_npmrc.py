"""npm's configuration: layers, credentials, proxies and certificates."""
import base64
import json
import select
import socket
import ssl
import subprocess

import pytest

from support.archives import npm_tarball, save
from support.cli import report
from support.registry import IMPATIENT, Handler, Registry, redirect, status

SECRET = "s3cr3t-t0ken"
LOGIN = base64.b64encode(f"me:{SECRET}".encode()).decode()
TARBALL = npm_tarball(name="a")
PATH = "/a/-/a-1.0.0.tgz"


@pytest.fixture
def registry():
    with Registry() as server:
        server.publish(TARBALL)
        yield server


@pytest.fixture
def other():
    with Registry() as server:
        server.publish(TARBALL)
        yield server


@pytest.fixture
def run(tmp_path, other):
    """Writes the .npmrc files, runs assay in a project's subfolder, and looks for the secret."""
    def run(*args, user="", project="", env=None, status=0):
        save(tmp_path, "home/.npmrc", user)
        save(tmp_path, "project/.npmrc", project)
        save(tmp_path, "project/package.json", "{}")
        folder = save(tmp_path, "project/src/empty", "").parent
        # So that a setting which is misread cannot lead to the default registry.
        fallback = save(tmp_path, "npmrc", f"registry={other.url}/global/")
        result = report(*args, cwd=folder, status=status, env={
            "HOME": tmp_path / "home", "npm_config_globalconfig": fallback,
            "npm_config_registry": None, **IMPATIENT, **(env or {})})
        cached = [f"{path} {path.read_bytes()}" for path in (tmp_path / "home/.cache").rglob("*")
                  if path.is_file()]
        for text in (result.out, result.err, *cached):
            assert SECRET not in text and LOGIN not in text
        return result
    return run


def authorizations(server):
    return [request.headers["Authorization"] for request in server.requests]


def test_the_global_file_is_found_beside_node(run, tmp_path):
    save(tmp_path, "prefix/bin/node", "")
    save(tmp_path, "prefix/etc/npmrc", "registry=nowhere")
    env = {"PATH": tmp_path / "prefix/bin", "npm_config_globalconfig": None}
    assert "prefix/etc/npmrc:1" in run("a", "--offline", env=env, status=3).err


def test_layers_in_order(run, other):
    def at(layer):
        return f"{other.url}/{layer}"
    files = {"user": f"registry={at('user')}", "project": f"registry={at('project')}"}
    env = {"NPM_CONFIG_REGISTRY": at("env")}
    assert at("global") in run("a", "--offline", status=3).err
    run("a", user=files["user"], status=3)
    run("a", **files, status=3)
    run("a", **files, env=env, status=3)
    run("a", "--registry", at("flag"), **files, env=env, status=3)
    run("@s/a", "--registry", at("flag"), user=f"@s:registry={at('scope')}/", status=3)
    assert [request.path for request in other.requests] == [
        "/user/a", "/project/a", "/env/a", "/flag/a", "/scope/@s/a"]


@pytest.mark.parametrize("text, encoding", [
    ("\ufeffregistry=URL\r\n\r\n", "utf-8"),
    ("registry=URL\r\n", "utf-16"),
    ("; note\n# registry=x\n  Registry = URL/ ; why\n[section]\nregistry=x", "utf-8"),
    ('registry=x\rregistry="URL"', "utf-8"),
    ("registry='${WHERE}${NOTHING?}'", "utf-8")])
def test_files_as_people_save_them(run, registry, text, encoding):
    run("a", user=text.replace("URL", registry.url).encode(encoding), env={"WHERE": registry.url})


def test_a_bad_registry_names_its_place(run):
    assert ".npmrc:2: the registry is not" in run("a", user="\nregistry=nowhere", status=3).err
    assert ".npmrc:1: the variable R is not set" in run("a", user="registry=${R}", status=3).err


@pytest.mark.parametrize("lines, header", [
    (["/:_authToken=${TOKEN}"], f"Bearer {SECRET}"),
    ([f":_auth={LOGIN}"], f"Basic {LOGIN}"),
    (["/:username=me", f"/:_password={base64.b64encode(SECRET.encode()).decode()}"],
     f"Basic {LOGIN}"),
    (["/:_authToken=short", "/a:_authToken=${TOKEN}", "/a/-/a-1:_authToken=partial",
      "0/a/-/:_authToken=port"], f"Bearer {SECRET}")])
def test_credentials(run, registry, lines, header):
    registry.authorization = header
    run("a", "--registry", registry.url, env={"TOKEN": SECRET},
        user="\n".join(f"//{registry.host}{line}" for line in lines))
    assert authorizations(registry) == [header, header]


@pytest.mark.parametrize("value, message", [
    (SECRET, ".npmrc:1 were sent"), ("${TOKEN}", "TOKEN is not set"),
    ('"a\\r\\nX-Extra: b"', "control character")])
def test_a_refusal_says_what_was_sent(run, registry, value, message):
    registry.authorization = "Bearer right"
    user = f"//{registry.host}/:_authToken={value}"
    assert message in run("a", "--registry", registry.url, user=user, status=3).err
    assert authorizations(registry) == [f"Bearer {SECRET}" if value == SECRET else None]


def test_secrets_in_urls_are_used_and_not_shown(run, registry):
    registry.authorization = f"Basic {LOGIN}"
    url = f"http://me:{SECRET}@{registry.host}"
    run("a", "--registry", url)
    assert run(f"{url}{PATH}?key={SECRET}").json["artifact"]["source"] == registry.url + PATH
    run(f"{url}/missing?key={SECRET}", status=3)
    run(f"http://me:{SECRET}/x@{registry.host}/", "--offline", status=3)
    run("a", "--registry", registry.url, user=f"proxy=odd://me:{SECRET}@{registry.host}", status=3)


def test_credentials_stay_with_their_origin(run, registry, other):
    user = f"registry={registry.url}\n//{registry.host}/:_authToken={SECRET}"
    registry.script("/a", redirect("/a"), redirect(other.url + "/a"))
    run("a", user=user)
    assert authorizations(registry) == [f"Bearer {SECRET}"] * 2
    assert [request.path for request in other.requests] == ["/a", PATH]
    assert authorizations(other) == [None, None]


@pytest.mark.parametrize("dots", ["..", "%2e%2E", "./x/../.."])
def test_credentials_go_by_the_path_that_is_requested(run, registry, dots):
    run(f"{registry.url}/team/{dots}{PATH}", user=f"//{registry.host}/team/:_authToken={SECRET}")
    assert authorizations(registry) == [None]


def test_replace_registry_host(run, registry, other):
    registry.publish(TARBALL, dist={"tarball": other.url + PATH})
    run("a", user=f"registry={registry.url}\nreplace-registry-host=always")
    assert registry.requests_for(PATH) and not other.requests


def test_proxy(run, registry, other):
    """`other` answers by path, so it serves as a proxy for plain http."""
    other.packuments = registry.packuments
    run("a", "--registry", registry.url, user=f"proxy={other.url}")
    run("a", "--registry", registry.url, env={"HTTP_PROXY": other.url})
    assert [request.headers["Host"] for request in other.requests] == [registry.host] * 3
    assert not registry.requests
    run("a", "--registry", registry.url, user=f"proxy={other.url}\nnoproxy=127.0.0.1")
    assert len(registry.requests) == 1


def test_a_projects_proxy_does_not_get_the_users_token(run, registry, other):
    user = f"registry={registry.url}\n//{registry.host}/:_authToken={SECRET}"
    other.script("/a", status(401))
    assert "names a proxy" in run("a", user=user, project=f"proxy={other.url}", status=3).err
    assert authorizations(other) == [None]


@pytest.mark.parametrize("key", ["globalconfig", "prefix", "userconfig"])
def test_a_project_cannot_supply_the_users_files(run, tmp_path, registry, other, key):
    planted = save(tmp_path, "project/etc/npmrc", f"proxy={other.url}")
    place = tmp_path / "project" if key == "prefix" else planted
    run("a", "--registry", registry.url, project=f"{key}={place}",
        env={"npm_config_globalconfig": None, "PREFIX": tmp_path})
    assert not other.requests


@pytest.mark.parametrize("lines", [
    "registry=URL/${CLOUD_KEY}/", "registry=http://me:${CLOUD_KEY}@HOST",
    "registry[]=URL/${CLOUD_KEY}\nregistry[]=x", "registry=URL\nproxy=http://me:${CLOUD_KEY}@HOST",
    "registry=URL\n//HOST/:_authToken=${CLOUD_KEY}",
    "registry=URL\n//HOST/:_authToken=${npm_config_key}",
    "registry=URL\n//HOST/:_authToken=${NPM_TOKEN}", "registry=URL/${NPM_TOKEN}/",
    "registry=URL\n//HOST/:username=${CLOUD_KEY}\n//HOST/:_password=eA==",
    "registry=URL\nproxy=URL\n//HOST/:_authToken=${NPM_TOKEN}"])
def test_a_project_cannot_help_itself_to_variables(run, registry, lines):
    registry.authorization = "Bearer right"
    result = run("a", project=lines.replace("URL", registry.url).replace("HOST", registry.host),
                 env=dict.fromkeys(["CLOUD_KEY", "NPM_TOKEN", "npm_config_key"], SECRET), status=3)
    assert "project" in result.err.split(".npmrc:", 1)[1]
    assert not any(authorizations(registry))
    assert not any(SECRET in f"{path} {headers}" for path, headers in registry.requests)


def test_a_projects_ordinary_variables_work(run, registry):
    registry.authorization = f"Bearer {SECRET}"
    env = {"NPM_TOKEN": SECRET, "CI_TOKEN": SECRET, "WHERE": registry.url}
    login = f"//{registry.host}/:_authToken="
    project = "registry=${WHERE}/\n" + login + "${NPM_TOKEN}"
    assert f"--allow-host {registry.host}" in run("a", project=project, env=env, status=3).err
    run("a", "--allow-host", registry.host, project=project, env=env)
    run("a", "--allow-host", registry.host, env=env,
        project=f"registry={registry.url}\n{login}${{CI_TOKEN}}")
    run("a", user=f"registry={registry.url}", project=login + "${CI_TOKEN}", env=env)
    run("a", "--registry", registry.url, project=login + "${CI_TOKEN}", env=env)


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tls")
    subprocess.run("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 "
                   "-subj /CN=test -addext subjectAltName=IP:127.0.0.1 -keyout key.pem "
                   "-out cert.pem".split(), cwd=folder, check=True, capture_output=True)
    return folder / "cert.pem", folder / "key.pem"


def test_tls(run, other, certificate):
    cert, key = certificate
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(cert, key)
    with Registry(tls=context) as secure:
        secure.publish(TARBALL)
        target = ["a", "--registry", secure.url]
        assert "certificate" in run(*target, status=3).err
        assert not secure.requests
        run(*target, user=f"cafile={cert}")
        run(*target, user=f"ca[]={json.dumps(cert.read_text())}")
        run(*target, env={"NODE_EXTRA_CA_CERTS": cert})
        run(*target, user="strict-ssl=false")

        refused = run(*target, user=f"https-proxy={other.url}", status=3)
        assert "the proxy refused the connection with HTTP 501" in refused.err

        secure.script("/a", redirect(other.url + "/a"))
        assert "redirect from https" in run(*target, user=f"cafile={cert}", status=3).err
        assert not other.requests

        context.verify_mode = ssl.CERT_REQUIRED
        context.load_verify_locations(cert)
        run(*target, user=f"cafile={cert}", status=3)
        run(*target, user=f"cafile={cert}\n//{secure.host}/:certfile={cert}\n"
                          f"//{secure.host}/:keyfile={key}")


def test_an_https_proxy_is_trusted_like_a_registry(run, registry, certificate):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(*certificate)
    with Registry(tls=context) as proxy:
        proxy.publish(TARBALL, dist={"tarball": registry.url + PATH})
        target, line = ["a", "--registry", registry.url], f"proxy={proxy.url}\n"
        assert "certificate" in run(*target, user=line, status=3).err
        run(*target, user=line + f"cafile={certificate[0]}")
        run(*target, user=line + "strict-ssl=false")
        assert proxy.requests and not registry.requests


def test_https_through_a_proxy(run, other, certificate):
    """The proxy gets its own login and not the token, and the registry the reverse."""
    def tunnel(handler):
        seen.append((handler.path, handler.headers["Proxy-Authorization"],
                     handler.headers["Authorization"]))
        with socket.create_connection(secure.server.server_address) as far:
            handler.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            handler.close_connection = True
            peer = {far: handler.connection, handler.connection: far}
            while data := (end := select.select(peer, [], [])[0][0]).recv(65536):
                peer[end].sendall(data)

    seen = []
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(*certificate)
    other.server.RequestHandlerClass = type("Proxy", (Handler,), {"do_CONNECT": tunnel})
    with Registry(authorization="Bearer inner", tls=context) as secure:
        secure.publish(TARBALL)
        run("a", "--registry", secure.url, env={"HTTPS_PROXY": f"http://me:{SECRET}@{other.host}"},
            user=f"cafile={certificate[0]}\n//{secure.host}/:_authToken=inner")
        assert set(seen) == {(secure.host, f"Basic {LOGIN}", None)}
        assert [request.headers["Proxy-Authorization"] for request in secure.requests] == [None] * 2
