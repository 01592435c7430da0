import json

from support.code_samples import DECLARATIONS, HEADER, LAYOUTS, SCRIPTS, SETTINGS


def package(manifest, files):
    parts = [json.dumps({"name": "sample", **manifest}), *sum(files.items(), ())]
    return "\1".join(parts).encode()


def seeds():
    yield package({}, {"index.d.ts": DECLARATIONS})
    yield package({}, {"index.d.ts": "namespace a {" * 300, "b.d.ts": "`${" * 300})
    for manifest, files, _ in LAYOUTS.values():
        yield package(manifest, files)
    for text in (HEADER, SETTINGS, *(code for code, _ in SCRIPTS)):
        yield text.encode()
