"""Kills a smoke study at random moments, and checks that it ends as an unbroken one does.

Usage: python scripts/soak.py [--kills 20] [--seed 0] [--family NAME]...
"""

import argparse
import os
import random
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from rlyard.study.commands.init import init_study

TOOLS = (["snakemake"], ["snakemake"], ["dvc", "repro"])
WAYS = (
    ("kill -9 of the tool alone", os.kill, signal.SIGKILL),
    ("kill -9 of every process", os.killpg, signal.SIGKILL),
    ("Ctrl-C", os.killpg, signal.SIGINT),
)
ENVIRONMENT = os.environ | {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    "RLYARD_CHECKPOINT_SECONDS": "0.2",
}


def start(command: list[str], study: Path, log: Path) -> subprocess.Popen[bytes]:
    with log.open("ab") as output:
        return subprocess.Popen(
            command,
            cwd=study,
            env=ENVIRONMENT,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )


def finish(command: list[str], study: Path, log: Path) -> None:
    if start(command, study, log).wait():
        sys.exit(f"{' '.join(command)} failed:\n{log.read_text()[-3000:]}")


def results(study: Path) -> dict[Path, bytes]:
    names = ("weights.safetensors", "scores.csv", "curve.csv")
    files = [file for name in names for file in (study / "results").rglob(name)]
    return {file.relative_to(study): file.read_bytes() for file in files}


def soak(folder: Path, kills: int, rng: random.Random, families: list[str]) -> None:
    calm, shaken, log = folder / "calm", folder / "shaken", folder / "shaken.log"
    for study in (calm, shaken):
        init_study(study, "smoke", families)
    started = time.monotonic()
    finish(["snakemake"], calm, folder / "calm.log")
    whole_run = time.monotonic() - started
    started = time.monotonic()
    finish(["snakemake"], calm, folder / "calm.log")
    longest = 2 * (time.monotonic() - started) + 2 * whole_run / kills  # start-up, and some work

    for number in range(1, kills + 1):
        tool, (way, kill, sign), delay = (
            rng.choice(TOOLS),
            rng.choice(WAYS),
            rng.uniform(0, longest),
        )
        process = start(tool, shaken, log)
        with suppress(subprocess.TimeoutExpired):
            if process.wait(delay):
                sys.exit(f"{tool[0]} failed by itself:\n{log.read_text()[-3000:]}")
            way = "it had finished"
        with suppress(ProcessLookupError):
            kill(process.pid, sign)
        process.wait()
        print(f"{number}: {tool[0]} after {delay:.1f} s: {way}", flush=True)
    finish(["snakemake"], shaken, log)
    finish(["dvc", "repro"], shaken, log)

    ours, theirs, text = results(shaken), results(calm), log.read_text()
    if different := [file for file in ours | theirs if ours.get(file) != theirs.get(file)]:
        sys.exit(f"{len(different)} files differ, such as {different[0]}")
    ended = Counter(re.findall(r"\[([^\]\n]+)\] done in", text))
    print(
        f"All {len(ours)} files of weights, scores and curves are identical."
        f" {text.count('resumes from')} loops resumed from a checkpoint."
        f" Of {len(ended)} stages, {ended.total() - len(ended)} were killed before DVC had stored"
        " them, and ran again."
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--family", action="append", default=[])
    options = parser.parse_args()
    # A background job ignores Ctrl-C, and the tools would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with tempfile.TemporaryDirectory() as temporary:
        soak(Path(temporary), options.kills, random.Random(options.seed), options.family)
