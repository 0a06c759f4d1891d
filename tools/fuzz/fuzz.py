#!/usr/bin/env python3
"""Fuzzes the readers and the op counters with libFuzzer, under ASan and UBSan."""

import argparse
import hashlib
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from seeds import ROOT, SEEDS, dictionary

FUZZER = ROOT / "bazel-asan-bin/tests/fuzz/fuzzer"
LIBFUZZER_FLAGS = [
    "-dict=words",
    "-max_len=65536",
    # An input at one of the limits takes seconds and a gigabyte, and the sanitizers multiply both.
    "-timeout=120",
    "-rss_limit_mb=4096",
    # Else a few such inputs take most of the time.
    "-entropic_scale_per_exec_time=1",
]


def prepare(target: str, folder: Path) -> None:
    corpus = folder / "corpus"
    corpus.mkdir(parents=True, exist_ok=True)
    for seed in SEEDS[target]():
        (corpus / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
    (folder / "words").write_text(dictionary(target))


def fuzz(target: str, folder: Path, flags: list[str]) -> bool:
    command = [str(FUZZER), f"--target={target}", *LIBFUZZER_FLAGS, *flags, "corpus"]
    with (folder / "log").open("wb") as log:
        clean = subprocess.run(command, cwd=folder, stdout=log, stderr=log).returncode == 0
    print(f"{target}: {'nothing found' if clean else 'FOUND something'}; see {folder / 'log'}", flush=True)
    return clean


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other flags go to libFuzzer.")
    parser.add_argument("targets", nargs="*", help=f"of {', '.join(SEEDS)}; by default all")
    parser.add_argument("--seconds", type=int, default=600, help="for each target")
    parser.add_argument("--work", type=Path, required=True, help="keeps each target's corpus, log and findings")
    options, flags = parser.parse_known_args()
    targets = options.targets or list(SEEDS)
    if unknown := set(targets) - set(SEEDS):
        parser.error(f"there is no target {', '.join(unknown)}")
    subprocess.run([ROOT / "bazelw", "build", "--config=asan", "//tests/fuzz:fuzzer"], cwd=ROOT, check=True)
    for target in targets:
        prepare(target, options.work / target)
    flags.append(f"-max_total_time={options.seconds}")
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return 0 if all(list(pool.map(lambda target: fuzz(target, options.work / target, flags), targets))) else 1


if __name__ == "__main__":
    sys.exit(main())
