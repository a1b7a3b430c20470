"""Makes studies and drives them with the real tools."""

import os
import re
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import forking
import pandas as pd
from ruamel.yaml import YAML

from rlyard.study.commands.init import init_study

CHECKOUT = Path(__file__).resolve().parents[1]
PACKAGED = [file.parent.name for file in CHECKOUT.glob("workflow/*/presets.yaml")]
ENVIRONMENT = {
    **{f"GIT_{role}_NAME": "rlyard tests" for role in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{role}_EMAIL": "tests@example.invalid" for role in ("AUTHOR", "COMMITTER")},
}


def done_in(output):
    return set(re.findall(r"\[([^\]\n]+)\] done in", output))


class Study:
    def __init__(self, path, draws=True):
        """Rendering takes most of a small run's time. Unless it `draws`, its figures are blank."""
        self.path, self.draws = path, draws

    @classmethod
    def tsp(cls, path, preset="smoke"):
        init_study(path, preset, ["tsp"])
        return cls(path)

    @classmethod
    def toy(cls, path):
        """The worked example of docs/extending.md as the only family, with one seed."""
        init_study(path, empty=True)
        example, study = CHECKOUT / "examples" / "bandit", cls(path)
        shutil.copytree(example / "families", path / "families", dirs_exist_ok=True)
        shutil.copyfile(example / "params.yaml", path / "params.yaml")
        with study.editing() as params:
            params["bandit"]["seeds"] = [0]
        return study.with_forked_stages()

    @classmethod
    def knapsack(cls, path, name, draws=True):
        """The family in tests/knapsack under this name, with its methods as a user's own files."""
        init_study(path, empty=True)
        source, study = CHECKOUT / "tests" / "knapsack", cls(path, draws)
        for file in [source / "params.yaml", *source.glob("*/*.py")]:
            folder = "." if file.parent == source else f"{file.parent.name}/{name}"
            study.write(f"{folder}/{file.name}", file.read_text().replace("FAMILY_NAME", name))
        return study

    def __truediv__(self, name):
        return self.path / name

    def copy(self, path, draws=True):
        shutil.copytree(self.path, path, symlinks=True)
        return Study(path, draws).with_forked_stages()

    def with_forked_stages(self):
        """For those that DVC or a test starts. A forked Snakemake sees to its own."""
        self.write(".work/python", str(forking.FOLDER / "bin/python3"))
        return self

    @contextmanager
    def editing(self):
        yaml = YAML()
        params = yaml.load(self / "params.yaml")
        yield params
        yaml.dump(params, self / "params.yaml")

    def append(self, name, text):
        with (self / name).open("a") as file:
            file.write(text)

    def write(self, name, text):
        (self / name).parent.mkdir(parents=True, exist_ok=True)
        (self / name).write_text(text)

    def replace(self, name, old, new):
        text = (self / name).read_text()
        assert old in text
        self.write(name, text.replace(old, new))

    def run(self, *command, fails=False, fresh=False, **environment):
        """The command's output, stderr included. Unless `fresh`, each Python in it is a fork."""
        done = subprocess.run(
            [str(word) for word in command],
            cwd=self.path,
            env=self._variables(fresh) | environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=600,
        )
        assert (done.returncode != 0) == fails, done.stdout
        return done.stdout

    def start(self, *command, **environment):
        """Afresh and in a process group of its own, as a shell would start it."""
        return subprocess.Popen(
            command,
            cwd=self.path,
            env=self._variables(fresh=True) | environment,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            # If the tests run in the background, it would inherit their deafness to Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    def _variables(self, fresh):
        is_packaged = any((self / "workflow" / name).is_dir() for name in PACKAGED)
        blank = {} if self.draws else {"RLYARD_TEST_BLANK_FIGURES": "1"}
        return os.environ | ENVIRONMENT | forking.environment(fresh, is_packaged) | blank

    def wait_for(self, pattern, process):
        while not any(self.path.glob(pattern)):
            assert process.poll() is None
            time.sleep(0.02)

    def recomputed(self, *command, **environment):
        """The stages whose command really ran, as `train bandit averager 0`."""
        return done_in(self.run(*command, **environment))

    def scheduled(self, *arguments):
        """The stages that a dry run lists."""
        return set(re.findall(r"^Job \d+: (.+)$", self.run("snakemake", "-n", *arguments), re.M))

    def commit(self):
        self.run("git", "add", "--all")
        self.run("git", "commit", "--quiet", "--message", "Record results")

    def summary(self):
        return pd.read_csv(self / "results/summary.csv")

    def repeatable_files(self):
        patterns = ("weights.safetensors", "scores.csv", "validation.csv", "curve.csv")
        found = [path for pattern in patterns for path in (self / "results").rglob(pattern)]
        return {str(path.relative_to(self.path)): path.read_bytes() for path in found}
