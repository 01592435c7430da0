"""Writes SBOMs and checksum lists. `files` maps each listed path to the bytes that it should have;
`crates` are (name, version) pairs."""
import base64
import hashlib
import json


def hex_of(content, algorithm="sha256"):
    return hashlib.new(algorithm, content).hexdigest()


def sums(files, algorithm="sha256"):
    return "".join(f"{hex_of(content, algorithm)}  {path}\n" for path, content in files.items())


def record(files):
    def row(path, content):
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
        quoted = '"' + path.replace('"', '""') + '"' if "," in path or '"' in path else path
        return f"{quoted},sha256={digest},{len(content)}\r\n"
    return "".join(row(*item) for item in files.items()) + "x-1.dist-info/RECORD,,\r\n"


def conda_paths(files):
    return json.dumps({"paths_version": 1, "paths": [
        {"_path": path, "path_type": "hardlink", "sha256": hex_of(content)}
        for path, content in files.items()]})


def spdx2(files, crates=(), algorithms=("sha1", "sha256")):
    return json.dumps({
        "files": [{"fileName": f"./{path}", "checksums": [
            {"algorithm": name.upper(), "checksumValue": hex_of(content, name)}
            for name in algorithms]} for path, content in files.items()],
        "packages": [{"name": name, "versionInfo": version, "filesAnalyzed": False,
                      "externalRefs": [{"referenceType": "purl",
                                        "referenceLocator": f"pkg:cargo/{name}@{version}"}]}
                     for name, version in crates],
        "spdxVersion": "SPDX-2.3"}, indent=2)


def spdx2_tags(files, crates=()):
    lines = ["SPDXVersion: SPDX-2.3", "DocumentComment: <text>An example:", "FileName: ./decoy",
             f"FileChecksum: SHA256: {hex_of(b'decoy')}", "</text>"]
    for name, version in crates:
        lines += [f"PackageName: {name}", f"PackageVersion: {version}",
                  f"ExternalRef: PACKAGE-MANAGER purl pkg:cargo/{name}@{version}"]
    for path, content in files.items():
        lines += ["", f"FileName: ./{path}", f"FileChecksum: SHA256: {hex_of(content)}"]
    return "\n".join(lines)


def spdx3(files, crates=(), inline=False):
    hashes = {path: {"type": "Hash", "@id": f"_:{path}", "algorithm": "sha256",
                     "hashValue": hex_of(content)} for path, content in files.items()}
    graph = [{"type": "software_File", "name": path,
              "verifiedUsing": [hashes[path] if inline else f"_:{path}"]} for path in files]
    graph += [{"type": "software_Package", "name": name, "software_packageVersion": version}
              for name, version in crates]
    return json.dumps({"@context": ["https://spdx.org/rdf/3.0.1/spdx-context.jsonld"],
                       "@graph": graph + ([] if inline else list(hashes.values()))})


def cyclonedx(files, crates=(), **fields):
    """The files are nested in another component, and get `fields`."""
    nested = [{"type": "file", "name": path, **fields,
               "hashes": [{"alg": "SHA-256", "content": hex_of(content).upper()}]}
              for path, content in files.items()]
    return json.dumps({
        "bomFormat": "CycloneDX", "specVersion": "1.6", "version": 1,
        "metadata": {"tools": [], "component": {"type": "application", "components": nested}},
        "components": [{"type": "library", "name": "title", "purl":
                        f"pkg:cargo/{name}@{version.replace('+', '%2B')}?arch=any"}
                       for name, version in crates]})
