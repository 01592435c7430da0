"""Builds small archives. `files` maps a path to its text or bytes, or to (content, mode)."""
import gzip
import io
import json
import tarfile
import zipfile


def entries(files):
    for path, value in files.items():
        content, mode = value if isinstance(value, tuple) else (value, 0o644)
        yield path, content.encode() if isinstance(content, str) else content, mode


def tar(files, prefix=""):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w", format=tarfile.PAX_FORMAT) as archive:
        for path, content, mode in entries(files):
            info = tarfile.TarInfo(prefix + path)
            info.size, info.mode = len(content), mode
            archive.addfile(info, io.BytesIO(content))
    return out.getvalue()


def tgz(files, prefix=""):
    return gzip.compress(tar(files, prefix), mtime=0)


def zip_of(files):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for path, content, mode in entries(files):
            info = zipfile.ZipInfo(path)
            info.external_attr = (0o100000 | mode) << 16
            archive.writestr(info, content, zipfile.ZIP_DEFLATED)
    return out.getvalue()


def npm_tarball(files=None, **manifest):
    """Keyword arguments are package.json's fields."""
    text = json.dumps({"name": "sample", "version": "1.0.0", **manifest})
    return tgz({"package.json": text, **(files or {})}, "package/")


def save(directory, name, content):
    path = directory / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path
