"""What LLVM's tools and osslsigncode say about a binary, in the report's terms."""
import re
import subprocess

from support.binaries import LLVM

PROCESSORS = {"i386": "x86", "arm64": "aarch64", "thumb": "arm", "powerpc64le": "ppc64",
              "powerpc64": "ppc64", "systemz": "s390x"}


def output(tool, *args):
    return subprocess.run([tool, *args], capture_output=True).stdout.decode(errors="replace")


def fields(name, text):
    return re.findall(rf"^\s*{name}: (.*)$", text, re.M)


def elf_facts(path):
    with open(path, "rb") as file:
        is_object = file.read(18)[16:] in (b"\1\0", b"\0\1")
    text = output(LLVM / "llvm-readelf", "--dynamic", "--syms" if is_object else "--dyn-syms", path)
    word = r"(?:<.*?>: \d+|\w+)"
    rows = re.findall(rf"^ *\d+: \w+ +\w+ {word} +({word}) +(\w+) +(?:\[.*?\] +)?(\w+) (.+)",
                      text, re.M)
    rows = [(seen, place, name if is_object else name.partition("@")[0])
            for binding, seen, place, name in rows if binding != "LOCAL"]
    return {"libraries": re.findall(r"\((?:NEEDED|FILTER|AUXILIARY)\).*\[(.*)\]", text),
            "imports": [name for _, place, name in rows if place == "UND"],
            "exports": [name for seen, place, name in rows
                        if place != "UND" and (is_object or seen in ("DEFAULT", "PROTECTED"))]}


def pe_facts(path):
    imports = output(LLVM / "llvm-readobj", "--coff-imports", path)
    exports = output(LLVM / "llvm-readobj", "--coff-exports", path)
    return {"libraries": fields("Name", imports),
            "imports": re.findall(r"Symbol: (\S+) \(", imports),
            "exports": [name for name in fields("Name", exports) if name]}


def macho_facts(path, *which):
    def dump(option):
        return output(LLVM / "llvm-objdump", "--macho", *which, option, path)
    own = dump("--dylib-id").splitlines()[1:]
    used = re.findall(r"^\t(.*) \(compatibility", dump("--dylibs-used"), re.M)
    exports = re.findall(r"^(?:0x\w+ +|\[re-export\] )(\S+)", dump("--exports-trie"), re.M)
    names = [LLVM / "llvm-nm", *which, "--just-symbol-name", path]
    return {"libraries": [name for name in used if name not in own],
            "imports": output(*names, "--undefined-only").split(),
            "exports": exports or output(*names, "--extern-only", "--defined-only").split()}


def wasm_facts(path):
    text = output(LLVM / "obj2yaml", path)

    def values(section, key):
        found = re.search(rf"- Type: +{section}\n(.*?)(?=\n  - Type|\Z)", text, re.S)
        return [value.strip("'\"")
                for value in re.findall(rf"{key}: +(.*)", found[1])] if found else []
    return {"libraries": values("IMPORT", "Module"), "imports": values("IMPORT", "Field"),
            "exports": values("EXPORT", "Name")}


def archive_facts(path):
    def names(*options):
        lines = output(LLVM / "llvm-nm", "--just-symbol-name", *options, path).splitlines()
        return {line for line in lines if line and not line.endswith(":")}
    exports = names("--extern-only", "--defined-only")
    return {"imports": names("--undefined-only") - exports, "exports": exports}


def disagreements(path, native):
    """The keys of a report's item on which the tools say otherwise."""
    header = output(LLVM / "llvm-readobj", path)
    formats = {"elf": "elf", "COFF": "pe", "Mach-O": "macho", "WASM": "wasm"}
    expected = {}
    if native["format"] == "ar":
        listed = {} if native["kind"] == "import-library" else archive_facts(path)
    else:
        expected["format"] = next(name for prefix, name in formats.items()
                                  if fields("Format", header)[0].startswith(prefix))
        apple_name = native["arch"].replace("aarch64", "arm64")
        which = [f"--arch={apple_name}"] if "slice" in native else []
        listed = {"elf": elf_facts, "pe": pe_facts, "macho": macho_facts,
                  "wasm": wasm_facts}[expected["format"]](path, *which)
    processors = {PROCESSORS.get(name, name) for name in fields("Arch", header)} - {"unknown"}
    wrong = {key: value for key, value in expected.items() if native[key] != value}
    if processors and native["arch"].replace("x32", "x86_64") not in {*processors, "any"}:
        wrong["arch"] = processors
    wrong.update({key: sorted(set(names) ^ set(native[key]))[:5] for key, names in listed.items()
                  if set(names) != set(native[key])})
    return wrong


def authenticode(path):
    """The verdict on a PE file's digest, and the digests that were computed."""
    text = output("osslsigncode", "verify", "-ignore-cdp", "-ignore-crl", "-ignore-timestamp",
                  "-in", path)
    signed, computed = (re.findall(rf"{kind} message digest *: (\w+)", text)
                        for kind in ("Current", "Calculated"))
    verdict = "none" if not signed else "match" if signed == computed else "mismatch"
    return verdict, [digest.lower() for digest in computed]
