#include "inspect/native/natives.h"

const struct rule native_rules[NATIVE_RULE_COUNT + 1] = {
    [NATIVE_RULE_MALFORMED] =
        {"native.malformed", SEVERITY_MEDIUM, "A binary cannot be read in full",
         "Its headers or tables are damaged, or pass a limit, so its imports and contents may be "
         "missing from the report. A loader may accept it all the same. Find out why it is so.",
         .incomplete = true},
    [NATIVE_RULE_UNREAD_FORMAT] =
        {"native.unread-format", SEVERITY_LOW, "Binaries are in a format that assay does not read",
         "They run only on AIX and IBM i, and are not listed among the native code. If you use "
         "those systems, look at them with llvm-readobj."},
    [NATIVE_RULE_DIGEST_MISMATCH] =
        {"native.digest-mismatch", SEVERITY_HIGH, "A binary was changed after it was signed",
         "Its bytes do not hash to the digest in its own signature. Whoever is named as the signer "
         "does not vouch for this file. Get it again from its publisher.",
         .unwaivable = true},
    [NATIVE_RULE_SIGNATURE_INVALID] =
        {"native.signature-invalid", SEVERITY_HIGH, "A code signature does not verify",
         "The signature is damaged, or was not made over this description of the file with the "
         "enclosed certificate's key. Get the file again from its publisher.",
         .unwaivable = true},
    [NATIVE_RULE_SIGNATURE_UNSUPPORTED] =
        {"native.signature-unsupported", SEVERITY_MEDIUM, "A code signature could not be checked",
         "It uses MD5 or an algorithm that assay does not know. Treat the file as unsigned.",
         .incomplete = true},
    [NATIVE_RULE_SIGNATURE_WEAK] =
        {"native.signature-weak", SEVERITY_LOW, "A code signature rests on SHA-1",
         "Two files with one SHA-1 digest can be made, so such a signature is never trusted."},
    [NATIVE_RULE_UNSIGNED_DATA] =
        {"native.unsigned-data", SEVERITY_MEDIUM, "A binary holds data that no signature covers",
         "Bytes in an Authenticode signature's padding, or between the slices of a universal file, "
         "can change while the signature stays valid. Check whether the program reads them."},
    [NATIVE_RULE_SIGNATURE_SLACK] =
        {"native.signature-slack", SEVERITY_LOW, "A Mach-O signature's spare room is not empty",
         "Signing a file again leaves the rest of its old signature there. No digest covers those "
         "bytes, so they can change while the signature stays valid."},
    [NATIVE_RULE_UNSIGNED] =
        {"native.unsigned", SEVERITY_LOW, "Binaries have no signer",
         "These Windows or macOS binaries are unsigned, or signed ad hoc, which names nobody. Only "
         "the archive's own digest or provenance says where they came from."},
    [NATIVE_RULE_ENTITLEMENTS] =
        {"native.entitlements", SEVERITY_LOW, "Entitlements weaken the hardened runtime",
         "They let a program be debugged, load unsigned libraries or run memory that it wrote. "
         "Language runtimes need some of them; check that this program does."},
    [NATIVE_RULE_EMBEDDED] =
        {"native.embedded", SEVERITY_LOW, "A binary holds other executables",
         "It may write them out and run them, or start them in a virtual machine. They are in no "
         "list of files; their imports and contents are reported under `embedded`."},
    [NATIVE_RULE_EMBEDDED_BROKEN] =
        {"native.embedded-signature", SEVERITY_MEDIUM, "An embedded executable's signature fails",
         "It was changed after it was signed, or its host stores it in pieces, as an installer "
         "may. Whoever is named as its signer does not vouch for these bytes."},
    [NATIVE_RULE_WRONG_PLATFORM] =
        {"native.wrong-platform", SEVERITY_MEDIUM,
         "A binary is not for the platform that it is shipped for",
         "Its real system, processor or C library contradicts its folder or package.json. Either "
         "the build went wrong, or the file is not what its place suggests."},
    [NATIVE_RULE_NOT_EXECUTABLE] =
        {"native.not-executable", SEVERITY_MEDIUM, "A program is shipped without its run bit",
         "Starting it fails with EACCES unless something changes its mode first."},
    [NATIVE_RULE_SEARCH_PATH] =
        {"native.unsafe-search-path", SEVERITY_MEDIUM,
         "A binary loads libraries from an unsafe place",
         "The path depends on the working directory, or any user can write there, so someone else "
         "can choose the code that is loaded. Paths should start at $ORIGIN or @loader_path."},
    [NATIVE_RULE_BUILD_PATH] =
        {"native.build-path", SEVERITY_LOW, "Binaries look for libraries where they were built",
         "The path is left over from the build machine. Whoever can create it on yours chooses the "
         "code that is loaded."},
    [NATIVE_RULE_HARDENING] =
        {"native.hardening", SEVERITY_LOW, "Binaries lack a usual protection",
         "A memory bug in them is easier to exploit. Each is a compiler or linker option."},
};
