"""A full inspection, against the time that bsdtar needs to list the archive."""
from bench.measure import ASSAY, compare
from support.downloads import npm_pack

LARGE = ["@microsoft/mxc-sdk@1.0.1", "next@15.5.4", "typescript@5.9.3", "koffi@2.14.1"]
# Never used for tuning.
OTHERS = ["aws-sdk@2.1692.0", "@swc/core-linux-x64-gnu@1.13.5", "three@0.180.0",
          "onnxruntime-node@1.20.1", "@mui/icons-material@6.4.0"]
TINY = ["is-number@7.0.0", "ms@2.1.3"]


def against_bsdtar(title, path, *options, **more):
    compare(title, [ASSAY, path, *options], ["bsdtar", "-tf", path], **more)


def run():
    for spec in LARGE + OTHERS:
        against_bsdtar(spec, npm_pack(spec), target="0.8" if spec == LARGE[0] else "1.0")
    for spec in TINY:
        against_bsdtar(spec, npm_pack(spec), target="3.0", runs=101)
    for spec in LARGE[:2]:
        for output in ("json", "html", "markdown", "sarif", "cyclonedx"):
            against_bsdtar(f"{spec} as {output}", npm_pack(spec), "--format", output, runs=5)
