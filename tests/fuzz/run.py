"""Usage: run.py SECONDS NAME...  Seeds each fuzzer, then runs it; 0 seconds only replays."""
import hashlib
import importlib
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from support.paths import BUILD

WORK = BUILD / "fuzz"


def fuzz(name, seconds):
    corpus = WORK / "corpus" / name
    corpus.mkdir(parents=True, exist_ok=True)
    for seed in importlib.import_module(f"fuzz.{name}_seeds").seeds():
        (corpus / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
    length = f"-max_total_time={seconds}" if seconds else "-runs=0"
    run = subprocess.run(
        [WORK / f"{name}_fuzz", corpus, length, "-timeout=20", "-rss_limit_mb=2048",
         f"-artifact_prefix={WORK}/{name}-"],
        stderr=subprocess.PIPE, text=True, errors="replace")
    lines = run.stderr.splitlines()
    print(f"{name}: " + "\n".join(lines[-60:] if run.returncode else lines[-1:]), flush=True)
    return run.returncode == 0


if __name__ == "__main__":
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda name: fuzz(name, int(sys.argv[1])), sys.argv[2:]))
    print(f"{sum(results)} passed, {len(results) - sum(results)} failed")
    sys.exit(not all(results))
