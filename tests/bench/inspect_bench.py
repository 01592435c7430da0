"""A full inspection, against the time that bsdtar needs to list the archive, and against syft."""
import os
import shutil
import subprocess

from bench.measure import ASSAY, compare
from support.downloads import npm_pack, once

MXC, NEXT = "@microsoft/mxc-sdk@1.0.1", "next@15.5.4"
PROFILED = [NEXT, "typescript@5.9.3", "koffi@2.14.1", "@swc/core-linux-x64-gnu@1.13.5",
            "onnxruntime-node@1.20.1", "date-fns@4.1.0", "playwright-core@1.48.2", "effect@3.10.19",
            "@mui/icons-material@6.4.0", "googleapis@144.0.0", "aws-sdk@2.1692.0",
            "aws-cdk-lib@2.170.0"]
# The code has not been tuned to these.
UNTUNED = ["three@0.180.0", "monaco-editor@0.52.2", "pdfjs-dist@5.4.149",
           "@img/sharp-libvips-linux-x64@1.2.3", "firebase@11.0.2", "mermaid@11.4.1",
           "@tensorflow/tfjs@4.22.0", "echarts@5.5.1", "@angular/core@19.0.1", "prisma@5.22.0",
           "@tabler/icons-react@3.22.0"]
TINY = ["is-number@7.0.0", "ms@2.1.3"]
REPACKED = {"zip": ["--format", "zip"], "tar.xz": ["--xz", "--options", "compression-level=1"],
            "tar.zst": ["--zstd"]}


def against_bsdtar(title, path, *options, peer="-tf", **more):
    compare(title, [ASSAY, path, *options], ["bsdtar", peer, path], **more)


def repacked(ending):
    def pack(folder):
        subprocess.run(["bsdtar", "-cf", folder / f"sdk.{ending}", *REPACKED[ending],
                        f"@{npm_pack(MXC)}"], check=True)
    return once(f"repacked-{ending}", pack) / f"sdk.{ending}"


def against_syft(spec):
    compare(f"{spec} against syft", [ASSAY, npm_pack(spec)],
            ["syft", "scan", f"file:{npm_pack(spec)}"], target="0.125", runs=3,
            env={**os.environ, "SYFT_CHECK_FOR_APP_UPDATE": "false"})


def run():
    against_bsdtar(MXC, npm_pack(MXC), target="0.7")
    for spec in PROFILED + UNTUNED:
        against_bsdtar(spec, npm_pack(spec), target="0.7" if spec == NEXT else "1.0")
    for spec in TINY:
        against_bsdtar(spec, npm_pack(spec), target="3.0", runs=101)
    for spec in MXC, NEXT:
        for output in ("json", "html", "markdown", "sarif", "cyclonedx"):
            against_bsdtar(f"{spec} as {output}", npm_pack(spec), "--format", output, runs=5)
    # Listing a zip reads only its index, so there the peer unpacks to a pipe.
    for ending in REPACKED:
        against_bsdtar(f"MXC repacked as {ending}", repacked(ending), "--as", "archive", runs=5,
                       peer="-xOf" if ending == "zip" else "-tf")
    if shutil.which("syft"):
        for spec in MXC, NEXT:
            against_syft(spec)
    else:
        print("| syft is not on PATH; conda-forge has it | | | | |")
