"""What clang and lld cannot put into a binary by themselves, and ways to damage one."""
import json
import struct
import zlib

from support import binaries
from support.codesigning import load_commands

VERSION_RESOURCE = """1 VERSIONINFO
FILEVERSION 1,2,3,4
{ BLOCK "StringFileInfo" { BLOCK "040904b0" {
    VALUE "CompanyName", "Sample Works"
    VALUE "FileVersion", "1.2.3.4"
} } }
"""


def patched(data, at, layout, *values):
    data = bytearray(data)
    struct.pack_into(layout, data, at, *values)
    return bytes(data)


def flipped(data, at):
    return patched(data, at, "B", data[at] ^ 1)


def section(name, data, variable="extra"):
    """C source that puts `data` into a section of its own."""
    values = ",".join(map(str, data))
    return (f'__attribute__((used, section("{name}"), aligned(16))) '
            f"const unsigned char {variable}[] = {{{values}}};")


def note(owner, kind, value):
    """C source for an ELF note."""
    name = owner.encode() + b"\0"
    data = struct.pack("<III", len(name), len(value), kind) + name + bytes(-len(name) % 4) + value
    return f'__asm__(".section .note.sample,\\"a\\",@note; .p2align 2; ' \
           f'.byte {",".join(map(str, data))}; .text");'


def without_section_headers(elf64):
    return patched(patched(elf64, 0x28, "<Q", 0), 0x3c, "<HH", 0, 0)


def auditable(*packages):
    return zlib.compress(json.dumps({"packages": packages}).encode())


def go_module_text(lines):
    return bytes(range(128, 144)) + "".join(line + "\n" for line in lines).encode() + bytes(16)


def go_build_info(version, lines):
    def string(data):
        size = len(data)
        return bytes([size] if size < 128 else [size & 127 | 128, size >> 7]) + data
    header = b"\xff Go buildinf:\x08\x02".ljust(32, b"\0")
    return header + string(version.encode()) + string(go_module_text(lines))


def old_go_program(version, lines):
    """Before Go 1.18, the build info pointed at its strings."""
    modules = go_module_text(lines)
    return binaries.elf(interpreter=None, source=f"""
        const char modules[] = {{{",".join(map(str, modules))}}};
        const struct {{ const char *text; long size; }}
            version = {{"{version}", {len(version)}}}, info = {{modules, sizeof modules}};
        const struct {{ char magic[16]; const void *version, *info; }}
            build = {{"\\377 Go buildinf:\\10", &version, &info}};""")


def with_link_tables(macho, *tables):
    """Swaps a Mach-O file's symbol table and dyld info for (command, content) pairs."""
    commands = list(load_commands(macho))
    end = 32 + struct.unpack_from("<I", macho, 20)[0]
    kept = [macho[at:at + struct.unpack_from("<I", macho, at + 4)[0]]
            for kind, at in commands if kind not in (0x2, 0xb, 0x80000022)]
    for command, content in tables:
        kept.append(struct.pack("<4I", command, 16, len(macho), len(content)))
        macho += content
    listed = b"".join(kept)
    macho = patched(macho, 16, "<II", len(kept), len(listed))
    return macho[:32] + listed.ljust(end - 32, b"\0") + macho[end:]


def chained_fixups(names, form=1):
    pool, entries = b"", b""
    for name in names:
        entries += {1: struct.pack("<I", len(pool) << 9 | 1),
                    2: struct.pack("<Ii", len(pool) << 9 | 1, 0),
                    3: struct.pack("<QQ", len(pool) << 32 | 1, 0)}[form]
        pool += name.encode() + b"\0"
    header = struct.pack("<8I", 0, 28, 32, 32 + len(entries), len(names), form, 0, 0)
    return 0x80000034, header + entries + pool


def export_trie(content):
    return 0x80000033, content


def as_dotnet(pe32):
    """Gives a file from binaries.pe(arch="i686", strings=[CLR_HEADER]) its .NET directory."""
    optional = struct.unpack_from("<I", pe32, 0x3c)[0] + 24
    at = pe32.index(CLR_HEADER)
    for header in range(optional + 224, optional + 224 + 40 * pe32[optional - 18], 40):
        address, size, offset = struct.unpack_from("<III", pe32, header + 12)
        if offset <= at < offset + size:
            return patched(pe32, optional + 96 + 14 * 8, "<II", address + at - offset, 72)


CLR_HEADER = struct.pack("<IHHIII", 72, 2, 5, 0, 0, 1).ljust(72, b"\0")

LOAD_CONFIG = """
    long long cookie = 1;
    extern char __guard_fids_table[], __guard_fids_count[], __guard_flags[];
    const struct { int size; char a[84]; void *cookie; char b[32]; void *table, *count, *flags; }
        _load_config_used = {152, {0}, &cookie, {0},
                             __guard_fids_table, __guard_fids_count, __guard_flags};
"""

# A module that imports a table, a 64-bit memory, a global and a tag, and names its producer.
WASM_IMPORT_KINDS = (
    b"\0asm\1\0\0\0\1\4\1\x60\0\0"
    b"\2\x1f\4\1m\1t\1\x70\1\1\2\1m\1y\2\4\1\1m\1g\3\x7f\0\1m\1e\4\0\0"
    b"\0\x1c\x09producers\1\x08language\1\4Rust\1\x31"
)
