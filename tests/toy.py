"""The names of the toy study's stages and files, and common edits to it."""

import hashlib

import pytest
from safetensors.numpy import load_file

SNAKEMAKE, DVC = ("snakemake",), ("dvc", "repro")
under_both_tools = pytest.mark.parametrize("tool", [SNAKEMAKE, DVC], ids=["snakemake", "dvc"])

AGENT = "families/bandit/gradient.py"
WEIGHTS = "results/bandit/agents/gradient/0/weights.safetensors"
SCORES = "results/bandit/scores/gradient/0/scores.csv"
REPORTS = {"figures bandit", "report"}
READER = """
def read_folder(folder, job):
    (job.out / "names.txt").write_text(" ".join(path.name for path in folder.iterdir()))
"""


def stages_of(agent):
    return {f"train bandit {agent} 0", f"evaluate bandit {agent} 0"}


EVERYTHING = {
    *("generate bandit train", "generate bandit test", "baseline bandit first_arm"),
    *stages_of("averager"),
    *stages_of("gradient"),
    *REPORTS,
}


def set_agent(study, name="gradient", **settings):
    with study.editing() as params:
        params["bandit"]["agents"][name].update(settings)


def add_probe(study, imports, values):
    """Makes the agent store a list of numbers, which `probed` reads."""
    study.append(
        AGENT,
        f"\n{imports}\nunprobed = train\n\ndef train(settings, job):\n"
        f"    return unprobed(settings, job) | {{'probe': np.array([{values}], float)}}\n",
    )


def probed(study):
    return load_file(study / WEIGHTS)["probe"].tolist()


def damage_in_cache(study, name, change):
    """As a failing disk would: the entry stays read-only, so DVC goes on trusting it."""
    content = (study / name).read_bytes()
    md5 = hashlib.md5(content).hexdigest()
    entry = study / f".dvc/cache/files/md5/{md5[:2]}/{md5[2:]}"
    assert change(content) != content
    entry.chmod(0o644)
    entry.write_bytes(change(content))
    entry.chmod(0o444)
