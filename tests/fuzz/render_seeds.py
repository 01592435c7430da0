import json
import tempfile
from pathlib import Path

from support import documents


def seeds():
    with tempfile.TemporaryDirectory() as folder:
        made = documents.make(Path(folder))
    waiver = {"rule": "archive.setuid", "path": "*/", "reason": "a", "expires": "2999-01-01",
              "sha256": made["report"]["artifact"]["sha256"]}
    stored = [{**finding, "waiver": waiver} for finding in made["report"]["findings"]]
    listed = [waiver, {**waiver, "package": "a@2.0.0"}, {**waiver, "expires": "2001-01-01"}]
    for document in [*made.values(), {**made["report"], "findings": stored},
                     {**made["report"], "waivers": listed}]:
        # The length's parity chooses between summary and detail.
        for padding in "", " ":
            yield (json.dumps(document) + padding).encode()
