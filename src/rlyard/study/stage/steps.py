"""The steps that a stage can run. Each takes the parsed params and its command's arguments."""

import logging
import re
from pathlib import Path

from rlyard.study.stage.checkpoints import discard_checkpoints
from rlyard.study.stage.families import with_siblings
from rlyard.study.stage.jobs import ScoringJob, StageJob, save_scores
from rlyard.study.stage.layout import GENERATED, RESULTS, WEIGHTS, Layout
from rlyard.study.stage.params import Block, FamilyParams, family_params, param_error
from rlyard.study.stage.provenance import provenance
from rlyard.study.stage.receipts import guarded
from rlyard.study.stage.training import run_training


def generate(params: Block, family: str, split: str) -> None:
    block = family_params(params, family)
    out = Layout(family).data(split)
    with guarded(params, out, keys=[f"{family}.data.{split}"]):
        block.family.module("generate").generate(block.data(split), StageJob(name=split, out=out))


def read(params: Block, family: str, split: str, name: str) -> None:
    """Reads a folder of the user's own instances."""
    block = family_params(params, family)
    key = f"{family}.{split}_folders.{name}"
    _require_listed(name in block.outline.folders(split), key)
    folder, out = Path(block.outline.folders(split)[name]), Layout(family).data(split, name)
    with guarded(params, out, keys=[key], folders=[folder]):
        block.family.module("generate").read_folder(folder, StageJob(name=name, out=out))


def pin(params: Block, family: str, agent: str) -> None:
    """Leaves only a receipt, with the hashes of the agent's source file and of the files
    that it names: its helpers, its starting weights, and the module in a `module:Class` setting.

    A DVC matrix knows an agent's name but not its `kind`, so training depends on this receipt in
    place of that file.
    """
    block = _block_with(params, family, "agents", agent)
    source = block.family.source(block.module_name("agents", agent))
    source = source.relative_to(Path.cwd()) if source.is_relative_to(Path.cwd()) else source
    files = with_siblings(source)
    if init_from := block.outline.agents[agent].get("init_from"):
        files.append(Path(init_from))
    for value in block.outline.agents[agent].values():
        if named := re.fullmatch(r"([\w.]+):\w+", str(value)):
            files += filter(Path.is_file, [Path(named[1].replace(".", "/") + ".py")])
    with guarded(params, Layout(family).pin(agent), keys=[f"{family}.agents.{agent}"], files=files):
        pass


def train(params: Block, family: str, agent: str, seed: str) -> None:
    block, layout = _block_with(params, family, "agents", agent), Layout(family)
    out, data = layout.training(agent, int(seed)), _data(block, "train")
    keys = [f"{family}.agents.{agent}", f"{family}.train_folders"]
    with guarded(params, out, keys=keys, upstream=[layout.pin(agent), *data.values()]) as inputs:
        run_training(family, agent, *block.method("agents", agent), int(seed), data, out, inputs)


def cell(params: Block, family: str, agent: str, row: str, column: str, seed: str) -> None:
    """Trains with the two searched settings at these values."""
    block, layout = _block_with(params, family, "agents", agent), Layout(family)
    out, data = layout.cell(agent, row, column, int(seed)), _data(block, "train")
    parts = (f"agents.{agent}", "train_folders", "search.rows.setting", "search.columns.setting")
    keys = [f"{family}.{part}" for part in parts]
    with guarded(params, out, keys=keys, upstream=[layout.pin(agent), *data.values()]) as inputs:
        run_training(family, agent, *block.cell(agent, row, column), int(seed), data, out, inputs)


def rank(params: Block, family: str, agent: str) -> None:
    from rlyard.report.search import write_ranking

    search, layout = _block_with(params, family, "agents", agent).outline.search, Layout(family)
    if search is None:
        raise param_error(f"{family}.search", "is missing")
    cells = {
        values: [layout.cell(agent, *values, seed) for seed in search.seeds]
        for values in search.cells()
    }
    out, runs = layout.ranking(agent), [folder for seeds in cells.values() for folder in seeds]
    with guarded(params, out, keys=[f"{family}.search"], upstream=runs):
        settings = (search.rows.setting, search.columns.setting)
        write_ranking(cells, settings, search.curve, search.better, out)
    for folder in runs:
        discard_checkpoints(folder)


def evaluate(params: Block, family: str, agent: str, seed: str) -> None:
    from rlyard.learn.weights import load_weights

    block, layout = _block_with(params, family, "agents", agent), Layout(family)
    out, data = layout.scores(agent, int(seed)), _data(block, "test")
    trained = layout.training(agent, int(seed))
    keys = [f"{family}.evaluation", f"{family}.test_folders"]
    with guarded(params, out, keys=keys, upstream=[trained, *data.values()]):
        _, settings = block.method("agents", agent)
        weights, _ = load_weights(trained / WEIGHTS, family)
        job = ScoringJob(
            name=agent, out=out, seed=int(seed), data=data, evaluation=block.evaluation()
        )
        block.family.module("evaluate").evaluate(settings, weights, job)
        save_scores([job], out)
        if job.device_used != "cpu":
            logging.getLogger("rlyard").info(provenance(job.device_used))
    discard_checkpoints(trained)  # not sooner: only now is it sure that DVC has the weights


def baseline(params: Block, family: str, name: str) -> None:
    block = _block_with(params, family, "baselines", name)
    out, data = Layout(family).scores(name), _data(block, "test")
    parts = (f"baselines.{name}", "seeds", "evaluation", "test_folders")
    with guarded(params, out, keys=[f"{family}.{part}" for part in parts], upstream=data.values()):
        module, settings = block.method("baselines", name)
        runs = (
            1 if getattr(module, "DETERMINISTIC", False) else getattr(settings, "most_seeds", None)
        )
        jobs = [
            ScoringJob(name=name, out=out, seed=seed, data=data, evaluation=block.evaluation())
            for seed in block.outline.seeds[:runs]
        ]
        for job in jobs:
            module.evaluate(settings, job)
        save_scores(jobs, out)


def figures(params: Block, family: str) -> None:
    from rlyard.report.section import Section

    block, layout = family_params(params, family), Layout(family)
    agents, seeds = block.outline.agents, block.outline.seeds
    section = Section(
        name=family,
        family=block.family.description,
        out=layout.results,
        data=_data(block, "test"),
        trainings={name: {seed: layout.training(name, seed) for seed in seeds} for name in agents},
        evaluation=block.evaluation(),
        outputs={name: [layout.scores(name, seed) for seed in seeds] for name in agents}
        | {name: [layout.scores(name)] for name in block.outline.baselines},
    )
    searched = block.outline.search.agents if block.outline.search else []
    upstream = [
        *(layout.ranking(name) for name in searched),
        *section.data.values(),
        *(layout.pin(name) for name in agents),
        *(folder for runs in section.trainings.values() for folder in runs.values()),
        *(folder for folders in section.outputs.values() for folder in folders),
    ]
    with guarded(params, layout.section, keys=[family], upstream=upstream):
        section.add_standard_figures()
        if block.family.has_module("figures"):
            block.family.module("figures").draw(section)
        for name in searched:
            section.add_search(name, layout.ranking(name))
        section.save(layout.section, params[family])


def report(params: Block) -> None:
    from rlyard.report.page import write_study_report

    sections = [Layout(family).section for family in params]
    with guarded(params, None, keys=params, upstream=sections):
        write_study_report(sections, RESULTS)


def _block_with(params: Block, family: str, group: str, name: str) -> FamilyParams:
    block = family_params(params, family)
    _require_listed(name in getattr(block.outline, group), f"{family}.{group}.{name}")
    return block


def _require_listed(listed: bool, key: str) -> None:
    if not listed:
        raise param_error(key, "was removed during the run; run the pipeline again")


def _data(block: FamilyParams, split: str) -> dict[str, Path]:
    layout = Layout(block.family.name)
    return {name: layout.data(split, name) for name in [GENERATED, *block.outline.folders(split)]}


STEPS = {
    step.__name__: step
    for step in (generate, read, pin, train, cell, rank, evaluate, baseline, figures, report)
}
