"""Evidence of sandbox mechanisms, and the API that drives them."""
import pytest

from support import binaries
from support.archives import npm_tarball, save
from support.cli import assay, report

SDK = """
export type Backend = 'bubblewrap' | 'seatbelt' | 'windows_sandbox' | 'homegrown';
export interface Policy {
    filesystem?: { readonlyPaths?: string[]; disabled?: boolean };
    network?: { allowedDomains?: string[]; allowLocalBinding?: boolean };
    ui?: { clipboard?: 'none' | 'all' };
    timeoutMs?: number;
    mode?: 'enforce' | 'audit';
    enableWeakerIsolation?: boolean;
    auditorium?: string;
}
export interface RunResult { learningMode: boolean }
export declare function getAvailableBackends(): Backend[];
export declare function validatePolicy(policy: Policy): void;
export declare function run(policy: Policy): RunResult;
export declare function runtimeVersion(): string;
export declare class Box { spawn(command: string): void; getAuditLog(): string }
"""


@pytest.fixture
def inspect(tmp_path):
    def run(files, *options):
        return report(save(tmp_path, "p.tgz", npm_tarball(files)), *options, status=0).json
    return run


def by_name(document):
    return {mechanism["name"]: mechanism for mechanism in document["mechanisms"]}


def test_imports_are_stronger_than_strings(inspect):
    linux = binaries.elf(strings=["x--unshare-pid--proc"])
    found = by_name(inspect({
        "linux": linux,
        "mac": binaries.macho(["sandbox_init"]),
        "win.exe": binaries.pe({"USERENV.dll": ["CreateAppContainerProfile"]}),
    }))
    assert {name: item["by_host"] for name, item in found.items()} == {
        "bubblewrap": {"linux": ["mentioned"]},
        "seatbelt": {"macos": ["imported"]},
        "appcontainer": {"windows": ["imported"]},
    }
    assert found["seatbelt"]["evidence"] == [
        {"path": "mac", "type": "import", "value": "_sandbox_init"}]
    assert found["bubblewrap"]["evidence"] == [
        {"path": "linux", "type": "string", "value": "--unshare-pid",
         "offset": linux.index(b"--unshare-pid")}]


def test_a_library_counts_as_an_import(inspect):
    found = by_name(inspect({"p": binaries.elf({"libseccomp.so.2": ["seccomp_version"]})}))
    assert found["seccomp"]["evidence"][0] == {
        "path": "p", "type": "import", "value": "libseccomp.so.2"}


def test_script_strings_count_and_comments_do_not(inspect):
    found = by_name(inspect({"a.js": "// sandbox-exec\nconst x = 1;\nspawn(`\n/usr/bin/bwrap`);"}))
    assert list(found) == ["bubblewrap"]
    assert found["bubblewrap"]["evidence"] == [
        {"path": "a.js", "type": "script", "value": "bwrap", "line": 4}]


@pytest.mark.parametrize("files", [
    lambda: {"a.js": "f('libwrap', 'subwrapper', 'sandbox-executor', 'AppContainer', '--audit')"},
    lambda: {"a.js": "words = ['seatbelt', 'firecracker', 'seccomp']", "README.md": "bwrap"},
    lambda: {"index.d.ts": "export type Host = 'kvm' | 'lxc' | 'wsl'; export function run(): void"},
    lambda: {"index.d.ts": "export type Icon = 'bubblewrap'" + "".join(
        f"|'i{n}'" for n in range(50))},
    lambda: {"a.exe": binaries.pe(["CreateJobObjectW", "AssignProcessToJobObject"])},
    lambda: {"a": binaries.elf(["unshared", "my_setns"], strings=["processmodel.dll"])},
], ids=["lookalikes", "words", "platforms", "icons", "job-object", "other-host"])
def test_ordinary_packages_show_nothing(inspect, files):
    document = inspect(files())
    assert document["mechanisms"] == [] and "sandbox_api" not in document


def test_a_job_object_counts_beside_a_sandbox(inspect):
    found = by_name(inspect({"a.exe": binaries.pe(["CreateJobObjectW", "CreateRestrictedToken"])}))
    assert set(found) == {"job-objects", "restricted-tokens"}


def test_a_guest_says_nothing_about_its_host(inspect):
    guest = binaries.elf(strings=["landlock_restrict_self"], interpreter=None)
    assert list(by_name(inspect({"guest": guest}))) == ["landlock"]
    assert list(by_name(inspect({"host": binaries.elf(strings=["/dev/kvm", guest])}))) == ["kvm"]


def test_a_hypervisor_is_hyperlight_only_beside_it(inspect):
    imports = ["WHvCreatePartition"]
    assert list(by_name(inspect({"a.exe": binaries.pe(imports)}))) == ["hyper-v"]
    found = by_name(inspect({"a.exe": binaries.pe(imports, strings=["hyperlight-host-0.1"]),
                             "b": binaries.elf(strings=["hyperlight_host"])}))
    assert found["hyperlight"]["by_host"] == {"linux": ["mentioned"], "windows": ["imported"]}


def test_the_api_is_read_by_its_names(inspect):
    document = inspect({"index.d.ts": SDK, "index.js": "run(['--audit', '--experimental-x'])"})
    assert {name: item["levels"] for name, item in by_name(document).items()} == {
        "bubblewrap": ["declared"], "seatbelt": ["declared"], "windows-sandbox": ["declared"]}
    api = document["sandbox_api"]
    assert api["backends"] == ["bubblewrap", "seatbelt", "windows_sandbox", "homegrown"]
    assert (api["discovery"], api["validation"], api["execution"]) == (
        ["getAvailableBackends"], ["validatePolicy"], ["Box.spawn", "run"])
    assert api["policy"] == {
        "filesystem": ["filesystem", "readonlyPaths"],
        "network": ["allowLocalBinding", "allowedDomains", "network"],
        "ui": ["clipboard", "ui"], "timeout": ["timeoutMs"]}
    assert [(item["name"], item["reason"]) for item in api["weakening"]] == [
        ("enableWeakerIsolation", "weaker"), ("mode=audit", "audit"), ("--audit", "audit"),
        ("filesystem.disabled", "disables"), ("allowLocalBinding", "allows")]
    assert [item["rule"] for item in document["findings"]] == ["mechanism.weakening-switch"]


def test_an_enum_declares_backends(inspect):
    found = by_name(inspect({"index.d.ts": "export declare enum SandboxKind { None, Lxc }"}))
    assert found["lxc"]["evidence"][0]["in"] == "SandboxKind"


def test_evidence_is_capped_and_the_same_for_any_thread_count(inspect):
    files = {f"f{n}.js": "run('bwrap')" for n in range(130)}
    one, many = (inspect(files, "--jobs", jobs)["mechanisms"] for jobs in (1, 4))
    assert one == many
    assert (len(one[0]["evidence"]), one[0]["more_evidence"]) == (100, 30)


def test_the_text_claims_no_containment(tmp_path):
    target = save(tmp_path, "p.tgz", npm_tarball({"index.d.ts": SDK}))
    summary = assay(target, status=0).out
    assert "proves no containment" in summary and "inferred from names" in summary
    assert "Linux: Bubblewrap (declared)" in summary and "macOS: Seatbelt (declared)" in summary
    assert "index.d.ts:2" in assay(target, "--verbose", status=0).out
