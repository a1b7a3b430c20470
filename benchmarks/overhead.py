"""What Snakemake, DVC and the report cost. Use an idle machine.

Usage: python benchmarks/overhead.py          the toy family, with 3 seeds and with 30
       python benchmarks/overhead.py STUDY    runs a study, and gives the two tools' share
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from ruamel.yaml import YAML

from rlyard.study.init import init_study

TOY = Path(__file__).parents[1] / "examples" / "bandit"
# Snakemake and DVC work in this process, and every stage is a child of it.
SCHEDULER = """
import atexit, json, os, sys
from snakemake.cli import main
atexit.register(lambda: print(json.dumps(os.times())))
main()
"""


def run_study(study: Path) -> tuple[float, float, float]:
    """The CPU seconds of the tools and of the stages, and the seconds on the clock."""
    started = os.times().elapsed
    output = subprocess.run(
        [sys.executable, "-c", SCHEDULER], cwd=study, capture_output=True, text=True, check=True
    )
    times = json.loads(output.stdout.splitlines()[-1])
    return sum(times[:2]), sum(times[2:4]), times[4] - started


def report_cost(study: Path) -> tuple[float, float]:
    """The CPU seconds and peak megabytes of the stage that reads every seed."""
    command = ["sh", "workflow/stage", "figures", "bandit"]
    usage = os.wait4(subprocess.Popen(command, cwd=study, stderr=subprocess.DEVNULL).pid, 0)[2]
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def scale(folder: Path) -> None:
    print(
        "| Seeds | Stages | Tools, CPU s a stage | With nothing to do, s | Report, s | Report, MB |"
    )
    print("|---|---|---|---|---|---|")
    for seeds in (3, 30):
        study, params = folder / str(seeds), YAML().load(TOY / "params.yaml")
        init_study(study, "smoke", ["tsp"])
        shutil.rmtree(study / "workflow/tsp")
        shutil.copytree(TOY, study, dirs_exist_ok=True)
        params["bandit"]["seeds"] = list(range(seeds))
        YAML().dump(params, study / "params.yaml")
        tools, idle = run_study(study)[0], run_study(study)[0]
        stages, (seconds, megabytes) = len([*study.glob("logs/**/*.log")]), report_cost(study)
        print(
            f"| {seeds} | {stages} | {tools / stages:.2f} | {idle:.1f} | {seconds:.1f}"
            f" | {megabytes:.0f} |"
        )


if __name__ == "__main__":
    if len(sys.argv) > 1:
        tools, stages, clock = run_study(Path(sys.argv[1]))
        share = tools / (tools + stages)
        print(f"{clock:.0f} s; CPU s: tools {tools:.0f} ({share:.1%}), stages {stages:.0f}")
    else:
        with tempfile.TemporaryDirectory() as temporary:
            scale(Path(temporary))
