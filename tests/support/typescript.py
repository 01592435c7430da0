"""TypeScript's compiler as the oracle for entry points and exported names."""
import json
import subprocess
import tarfile
from pathlib import Path

from support.archives import save
from support.cli import report
from support.downloads import npm_install


def files_in(tarball, endings):
    with tarfile.open(tarball) as archive:
        return {member.name.split("/", 1)[1]: archive.extractfile(member).read()
                for member in archive if member.isfile() and member.name.endswith(endings)}


def save_all(folder, files):
    for name, content in files.items():
        save(folder, name, content)


def run_with_compiler(script, *args, stdin=""):
    command = ["node", Path(__file__).with_name(script),
               npm_install("typescript@5.9.3") / "typescript", *args]
    return json.loads(subprocess.run(command, input=stdin, text=True, stdout=subprocess.PIPE,
                                     check=True).stdout)


def candidate_subpaths(manifest, files):
    """Every subpath that `exports` might offer, found without assay's help."""
    exports = manifest.get("exports")
    keys = [key for key in exports if key.startswith(".")] if isinstance(exports, dict) else []
    subpaths = {"."} | {key for key in keys if "*" not in key and not key.endswith("/")}
    for key in (key for key in keys if "*" in key):
        for target in json.dumps(exports[key]).split('"'):
            prefix, star, suffix = target.removeprefix("./").partition("*")
            for name in files if star else []:
                script = name
                for typed, plain in ((".d.ts", ".js"), (".d.mts", ".mjs"), (".d.cts", ".cjs")):
                    script = script.replace(typed, plain)
                for spelling in {script, name} if suffix else {script} - {name}:
                    if spelling.startswith(prefix) and spelling.endswith(suffix):
                        subpaths.add(key.replace("*", spelling[len(prefix):].removesuffix(suffix)))
    return subpaths


def names(module):
    return sorted(export["name"] for export in module["exports"])


def assert_same_exports(tarball, project):
    """Returns the number of entries and of names compared."""
    result = report(tarball)
    assert not result.findings("code.declarations-unread")
    entries = {entry["entry"]: entry for entry in result.json["api"] if not entry.get("ambient")}
    ambient = {entry["entry"]: names(entry) for entry in result.json["api"]
               if entry.get("ambient") and entry["entry"] != "(global)"}
    files = files_in(tarball, ("ts", ".tsx", "package.json"))
    manifest = json.loads(files["package.json"])
    save_all(project / "node_modules" / manifest["name"], files)
    subpaths = sorted(candidate_subpaths(manifest, files) | set(entries))
    expected = run_with_compiler("typescript_exports.js", project.resolve(), manifest["name"],
                                 stdin=json.dumps(subpaths))

    assert sorted(entries) == sorted(expected["entries"])
    for subpath, entry in entries.items():
        for mode, ours in (("import", entry), ("require", {**entry, **entry.get("require", {})})):
            theirs = expected["entries"][subpath][mode]
            assert (subpath, mode, ours["path"]) == (subpath, mode, theirs["path"])
            assert names(ours) == sorted(theirs["names"]), (subpath, mode)
    # A module that is declared under the package's own name is listed as that entry.
    own = {manifest["name"] + subpath[1:] for subpath in entries} - set(ambient)
    assert ambient == {name: sorted(found) for name, found in expected["ambient"].items()
                       if name not in own}
    lists = [*map(names, entries.values()), *ambient.values()]
    return len(lists), sum(map(len, lists))
