"""A fresh report reaches some formats with its bulky parts sealed, and a saved one never does."""
import pytest

from support import binaries
from support.archives import npm_tarball, save
from support.cli import assay

FILES = {
    "index.d.ts": "/** @deprecated */ export const old: 1;\n"
                  "export { gone } from 'elsewhere';\n"
                  "export type Sandbox = 'bubblewrap' | 'seatbelt';\n"
                  "export interface Policy { allowAll: boolean; mode: 'audit' | '\u202e<' }\n",
    "one.d.ts": "declare class One { static make(): One }\nexport = One;\n",
    "api.h": "int run(void);\n",
}


@pytest.mark.parametrize("verbosity", [[], ["--verbose"]])
@pytest.mark.parametrize("form", ["text", "json", "markdown", "html", "sarif", "cyclonedx"])
def test_a_fresh_report_is_written_as_a_saved_one_is(tmp_path, form, verbosity):
    library = binaries.elf(library=True, source="int run(void) { return 1; }")
    path = save(tmp_path, "a.tgz", npm_tarball({**FILES, "lib.so": library},
                                               exports={".": "./index.js", "./one": "./one.js"}))
    assay(path, "-o", tmp_path / "saved.json", status=0)
    fresh = assay(path, "--format", form, *verbosity, status=0).out
    assert fresh == assay("render", tmp_path / "saved.json", "--format", form, *verbosity).out
    if form == "text" and not verbosity:
        for words in "5 files", "one class", "1 deprecated", "1 unresolved", "libraries export":
            assert words in fresh
