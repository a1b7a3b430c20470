"""Random edits, kills and runs, under both tools, leave nothing stale and lose nothing.

RLYARD_TEST_SEQUENCES=200 tries that many. Every score of the study has a closed form.
"""

import os
import random
import shutil
import signal
import subprocess
from contextlib import suppress

import pytest
from studies import Study
from toy import AGENT, DVC, SNAKEMAKE

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("sequences")]
SCORING = """
Solver = object

def score(solver, job, *, variant, untrained):
    scores = {name: {"payout": solver()} for name in "ab"}
    job.record("sum", scores, cpu_seconds=1, variant=variant, untrained=untrained)
"""
ADDER = """
import os, pathlib
import numpy as np
from rlyard.contract import AgentSettings
from .helper import CONSTANT

class Settings(AgentSettings):
    setting: int

def train(settings, job):
    listed, variable = int(pathlib.Path("listed.txt").read_text()), int(os.environ["VARIABLE"])
    job.record(0, payout=0)
    return {"sum": np.array(settings.setting + 10 * CONSTANT + 100 * listed + 1000 * variable)}

def solver(settings, weights, job):
    return lambda: (weights["sum"] if weights else 0) + job.seed / 10
"""
FOLDERS = ("results/bandit/tables", "results/bandit/figures", "data/bandit/test/generated")
RESULTS = ("results/README.md", "results/summary.csv", "results/bandit/tables/payout.tex")


class Player:
    """Does what users and failing disks do, and knows what the study should then say."""

    def __init__(self, study, seed):
        self.study, self.random, self.words = study, random.Random(seed), []
        self.values = dict.fromkeys(["setting", "constant", "listed", "variable"], 0)
        self.seeds, self.agents = [0], ["one"]

    def save(self):
        self.study.write("families/bandit/helper.py", f"CONSTANT = {self.values['constant']}\n")
        self.study.write("listed.txt", str(self.values["listed"]))
        block = {"kind": "gradient", "setting": self.values["setting"]}
        with self.study.editing() as params:
            params["bandit"].pop("search", None)
            params["bandit"]["seeds"] = self.seeds
            params["bandit"]["agents"] = {
                name: block | {"files": ["listed.txt"], "env": ["VARIABLE"]} for name in self.agents
            }

    def edit(self):
        name = self.random.choice(list(self.values))
        self.values[name] = 1 - self.values[name]  # so that many edits are later undone
        self.save()

    def reshape(self):
        self.seeds = self.random.choice([[0], [1], [0, 1]])
        self.agents = self.random.choice([["one"], ["two"], ["one", "two"]])
        self.save()

    def write_among_outputs(self):
        self.words.append(word := f"my words {len(self.words)}.")
        name = self.random.choice([*RESULTS, *(f"{folder}/mine.txt" for folder in FOLDERS)])
        (self.study / name).parent.mkdir(parents=True, exist_ok=True)
        self.study.append(name, word)

    def delete_an_output(self):
        files = [f for f in sorted((self.study / "results").rglob("*")) if f.is_file()]
        self.random.choice(
            [file for file in files if b"my words" not in file.read_bytes()]
        ).unlink()

    def damage_the_cache(self):
        entries = sorted(self.study.path.glob(".dvc/cache/files/md5/*/*"))
        if self.random.random() < 0.15:
            shutil.rmtree(self.study / ".dvc/cache", ignore_errors=True)
            return
        for entry in self.random.sample(entries, len(entries) // 3):
            entry.chmod(0o644)
            entry.write_bytes(entry.read_bytes().replace(b"0", b"7") + b"DAMAGE")
            entry.chmod(0o444)

    def kill_a_run(self):
        process = self.study.start(*self.random.choice([SNAKEMAKE, DVC]), **self.environment)
        with suppress(subprocess.TimeoutExpired):
            process.wait(self.random.uniform(0.8, 4))
        with suppress(ProcessLookupError):
            self.random.choice([os.kill, os.killpg])(process.pid, signal.SIGKILL)
        process.wait()
        self.study.run("snakemake", "-n", **self.environment)  # as the manual says, for a cut lock

    def run_and_check(self):
        self.study.run(*self.random.choice([SNAKEMAKE, DVC]), **self.environment)
        total = sum(value * 10**place for place, value in enumerate(self.values.values()))
        chance = sum(self.seeds) / len(self.seeds) / 10
        expected = dict.fromkeys(self.agents, total + chance)
        expected |= {f"{name}/untrained": chance for name in self.agents} | {"first_arm": 0}
        found = self.study.summary().set_index("method").estimate.to_dict()
        assert found == pytest.approx(expected)

        def contents(*folders):
            files = (file for name in folders for file in (self.study / name).rglob("*"))
            return b"".join(file.read_bytes() for file in files if file.is_file())

        assert b"DAMAGE" not in contents("results", "data")
        kept = contents("results", "data", "set-aside")
        assert [word for word in self.words if word.encode() not in kept] == []

    @property
    def environment(self):
        return {"VARIABLE": str(self.values["variable"])}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    study = Study.toy(tmp_path_factory.mktemp("sequences") / "study")
    study.draws = False
    study.write("families/bandit/scoring.py", SCORING)
    study.write(AGENT, ADDER)
    Player(study, 0).save()
    study.run(*SNAKEMAKE, VARIABLE="0")
    return study


@pytest.mark.parametrize("seed", range(int(os.environ.get("RLYARD_TEST_SEQUENCES", 2))))
def test_no_sequence_leaves_a_stale_result_or_loses_a_file(finished, tmp_path, seed):
    player = Player(finished.copy(tmp_path / "study", draws=False), seed)
    moves = [player.edit] * 4 + [player.write_among_outputs] * 3 + [player.reshape]
    moves += [player.delete_an_output, player.damage_the_cache, player.damage_the_cache]
    for _ in range(2):
        for move in player.random.choices(moves, k=3):
            move()
        if player.random.random() < 0.25:
            player.kill_a_run()
            player.random.choice(moves)()
        player.run_and_check()
