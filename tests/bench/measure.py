"""Times a command beside its peer: turn and turn about, so that both see the same machine."""
import statistics
import subprocess
import tempfile
import time

from support.paths import BUILD

ASSAY = BUILD / "assay"


def seconds(command, before=None, status=0, **options):
    if before:
        before()
    start = time.perf_counter()
    done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options)
    assert done.returncode == status, f"exit {done.returncode}: {command}"
    return time.perf_counter() - start


def peak_mib(command, before=None, **options):
    """The largest resident set of any one of the command's processes."""
    with tempfile.NamedTemporaryFile("r") as log:
        seconds(["/usr/bin/time", "-f", "%M", "-o", log.name, *command], before, **options)
        return int(log.read().split()[-1]) / 1024


def compare(title, ours, peer=None, target="", runs=11, **options):
    """Prints one table row of medians. `options` are seconds()'s."""
    commands = [ours, peer] if peer else [ours]
    memory = [peak_mib(command, **options) for command in commands]
    rounds = [[seconds(command, **options) for command in commands] for _ in range(runs)]
    medians = [statistics.median(column) for column in zip(*rounds)]
    cells = [f"{wall * 1000:.1f} ms, {mib:.0f} MiB" for wall, mib in zip(medians, memory)]
    cells += [f"{medians[0] / medians[1]:.2f}"] if peer else ["", ""]
    print(f"| {title} | {' | '.join(cells)} | {target} |", flush=True)
    return medians
