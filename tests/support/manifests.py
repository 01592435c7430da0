"""Manifests of the ecosystems beside npm, and packages that hold them."""
import bz2
import json

from support.archives import tar, tgz, zip_of

NUSPEC = """\ufeff<?xml version="1.0" encoding="utf-8"?>
<package xmlns="http://example.test/nuspec.xsd">
  <!-- <metadata><id>Decoy</id></metadata> -->
  <metadata minClientVersion="2.12">
    <id>Sample.Sdk</id>
    <version>1.2.3</version>
    <licenseUrl>https://example.test/licence</licenseUrl>
    <license type="expression">MIT</license>
    <description>A &amp; B &#x43;&#68; &odd; <![CDATA[<id>E</id>]]><!-- no --></description>
    <repository type="git" note='a > b' url="https://example.test/sdk?a=1&amp;b=2" />
    <dependencies>
      <group targetFramework="net8.0"><dependency id="Inner" version="[1.0, )"/></group>
      <dependency id='Outer' version='2.0' />
    </dependencies>
  </metadata>
</package>
"""

METADATA = """Metadata-Version: 2.1
Name: sample-sdk
Version: 1.2.3
Summary: A sample
License: MIT
        and a second line
Project-URL: Source, https://example.test/sdk
Requires-Python: >=3.9
Requires-Dist: plain
Requires-Dist: ranged[fast] (>=2,<3)
Requires-Dist: docs>=1; extra == "docs"
Requires-Dist: cloned @ git+https://example.test/cloned

Requires-Dist: only-in-the-description
"""

CONTROL = """Package: sample-sdk
Version: 1:1.2.3-1
Architecture: amd64
Pre-Depends: early
Depends: libc6 (>= 2.34),
 mawk | gawk
Recommends: nice
Description: A sample
 Depends: only-in-the-description
"""

INDEX = json.dumps({"name": "sample-sdk", "version": "1.2.3", "build": "h0_0", "license": "MIT",
                    "subdir": "linux-64", "depends": ["libgcc >=13", "zlib"],
                    "constrains": ["other <2"]})

POM = "#Generated\r\ngroupId=test.example\r\nartifactId=sample-sdk\r\nversion = 1.2.3\r\n"


def nupkg(files=None, nuspec=NUSPEC):
    return zip_of({"Sample.Sdk.nuspec": nuspec, **(files or {})})


def wheel(files=None):
    return zip_of({"sample_sdk-1.2.3.dist-info/METADATA": METADATA, **(files or {})})


def deb(scripts):
    members = {"debian-binary": b"2.0\n",
               "control.tar.gz": tgz({"control": CONTROL, **scripts}, "./"),
               "data.tar.gz": tgz({"usr/share/doc/sample": "text"}, "./")}
    return b"!<arch>\n" + b"".join(
        f"{name:16}{0:<12}{0:<6}{0:<6}{100644:<8}{len(body):<10}`\n".encode()
        + body + b"\n" * (len(body) % 2) for name, body in members.items())


def conda_tar(files):
    return bz2.compress(tar({"info/index.json": INDEX, **files}))
