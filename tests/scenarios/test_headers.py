"""The functions of C headers, against the libraries beside them."""
import subprocess

from support.archives import save, tgz
from support.cli import assay, report
from support.code_samples import HEADER


def test_declared_functions_and_who_exports_them(tmp_path):
    source = save(tmp_path, "box.c", "void box_open(void) {} void box_close(void) {}")
    subprocess.run(["gcc", "-shared", "-fPIC", "-o", tmp_path / "libbox.so", source], check=True)
    path = save(tmp_path, "sdk.tgz", tgz({
        "include/box.h": HEADER.replace("\n", "\r\n"), "include/empty.h": "#define A 1",
        "lib/libbox.so": (tmp_path / "libbox.so").read_bytes()}))
    header, = report(path, status=0).json["headers"]
    assert {function["name"]: function["exported_by"] for function in header["functions"]} == {
        "box_open": ["lib/libbox.so"], "box_close": ["lib/libbox.so"], "box_wrapped": [],
        "box_handler": [], "box_old": [], "box_missing": []}
    assert header["functions"][0] == {
        "name": "box_open", "signature": "BOX_API box *box_open(const char *path, long flags)",
        "line": 11, "exported_by": ["lib/libbox.so"]}
    assert "6 functions in 1 C header; bundled libraries export 2 of them" in assay(path).out
    assert "include/box.h:11" in assay(path, "--verbose").out
