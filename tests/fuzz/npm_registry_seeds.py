import json

from support.registry import integrity

PACKUMENT = json.dumps({
    "dist-tags": {"latest": "1.2.3", "next": "2.0.0-rc.1"},
    "time": {"1.2.3": "2024-01-01T00:00:00Z"},
    "readme": 'a "quoted" } \\',
    "versions": {
        "0.0.1": {"deprecated": "old", "dist": {"shasum": "ab" * 20}},
        "1.2.3": {"dist": {"integrity": integrity(b"")}},
        "2.0.0-rc.1": {}, "2.0.0-rc.02": {}, "2.0.0-rc.a+b": {}, "2.0.0-rc": 1, "\u00e9": {},
    },
})
NPMRC = """; note
registry = "http://example.test/"\r
//example.test/:_authToken=${A}\\${B}${C?}${D} # why
ca[]='one'
ca[]=t\\;wo
registry=null
flag
[section]
"""
FIRST_LINES = [
    "a", "a@next", "a@v1.2.3", "a@2.0.0-rc", "a@^0.0.1", "@s/a@~> 1.x || >=2.0.0-rc.1 <3", "a@9",
    "a@1 - 2.0+b", "a@>1.2 <=4 || *", "a@npm:b@<1", "a@o/r", "a@git@example.test:r", "a@./f",
    "a@https://example.test/r.git", "a@f.tgz", "https://u%40:p@example.test:8443/a b%20?q#f",
    "http://[::1]", "git+ssh://u:p/q@example.test/r",
]


def seeds():
    for line in FIRST_LINES:
        yield f"{line}\n{PACKUMENT}".encode()
    for line in ("A=x", "npm_config_fetch_retries=1", "npm_config_registry=x"):
        yield f"{line}\n{NPMRC}".encode()
    yield b"a\n{}"
