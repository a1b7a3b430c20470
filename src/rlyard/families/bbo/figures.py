"""This family's figures, tables and notes in the report."""

from collections.abc import Iterator, Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib import colormaps

from rlyard.contract import Results
from rlyard.families.bbo.problems.catalogue import Function, load_functions
from rlyard.families.bbo.records import Record, is_an_agents, load_runs
from rlyard.families.bbo.reporting.choices import MARKERS, choices
from rlyard.families.bbo.reporting.iohanalyzer import write_archive
from rlyard.families.bbo.reporting.progress import Methods, convergence, runtime_distributions
from rlyard.families.bbo.targets import FINAL_TARGET

ARCHIVE = "iohanalyzer.zip"
_GREYS = ["#000000", "#808080"]
_DASHES = ["-", "--", ":"]


def draw(results: Results) -> None:
    functions = load_functions(results.data["generated"])
    agents = {
        name: folders for name, folders in results.outputs.items() if is_an_agents(folders[0])
    }
    methods: dict[str, list[Record]] = {}
    for name, folders in results.outputs.items():
        for folder in folders:
            for variant, record in load_runs(folder, functions):
                methods.setdefault(f"{name}/{variant}" if variant else name, []).append(record)
    learned = [method for method in methods if method.partition("/")[0] in agents]
    styles = _styles(learned, [method for method in methods if method not in learned])

    results.add_figure(
        "runtimes",
        runtime_distributions(methods, styles),
        "Runtime distributions (ECDFs): the share of all runs' 51 targets that has been reached.",
    )
    results.add_figure(
        "convergence",
        convergence(methods, styles),
        "Convergence on each function, over its instances and all seeds. A run ends at 1e-8.",
    )
    results.add_figure(
        "choices",
        choices(agents),
        "What the trained agents chose, as means over individuals, test instances and seeds.",
    )
    results.add_table("Final error on each function: mean ± deviation", _errors(functions, methods))
    for note in _notes(functions, methods):
        results.add_note(note)
    write_archive(results.path(ARCHIVE), methods)


def _styles(agents: Sequence[str], baselines: Sequence[str]) -> dict[str, dict[str, Any]]:
    """The agents have the colours of the standard figures. Marks tell all apart in grey too."""
    styles: dict[str, dict[str, Any]] = {}
    for place, name in enumerate(agents):
        styles[name] = {"color": colormaps["tab10"](place % 10), "linewidth": 1.6, "zorder": 3}
    for name, grey, dash in zip(reversed(baselines), cycle(_GREYS), cycle(_DASHES)):
        styles[name] = {"color": grey, "linestyle": dash, "linewidth": 1, "mfc": "white"}
    for place, (style, marker) in enumerate(zip(styles.values(), cycle(MARKERS))):
        # They are staggered, since lines often coincide.
        style.update(marker=marker, markersize=4, markevery=(3 + 7 * place % 17, 20))
    return styles


def _errors(functions: Sequence[Function], methods: Methods) -> list[list[str]]:
    rows = [["Function", *methods]]
    for function in functions:
        rows.append([function.name + (" (unseen)" if function.held_out else "")])
        for records in methods.values():
            errors = np.array([r.run.error for r in records if r.function is function])
            if not len(errors):
                rows[-1].append("declined")
                continue
            unit = errors.max()  # the squares of huge errors would overflow
            deviation = unit * (errors / unit).std(ddof=min(1, len(errors) - 1))
            rows[-1].append(f"{errors.mean():.3g} ± {deviation:.2g}")
    return rows


def _notes(functions: Sequence[Function], methods: Methods) -> Iterator[str]:
    yield (
        "The targets are COCO's 51 errors, from 100 down to 1e-8. Every method met the same"
        f" instances with the same budget. {ARCHIVE}, beside this family's summary, has the runs"
        " for IOHanalyzer."
    )
    if unseen := sorted({function.number for function in functions if function.held_out}):
        names = ", ".join(f"f{number}" for number in unseen)
        yield f"bbob_unseen is the part of bbob that no agent trained on: {names}."
    for function in functions:
        if not function.own:
            continue
        reference, scale = function.own.reference, function.own.settings.scale
        if not function.knows_optimum:
            yield (
                f"The optimum of {function.task} is unknown. Its errors are measured from the best"
                f" value seen in a longer search, {reference * scale:.10g}. An agent that trains"
                " on it measures its rewards from the best value seen so far."
            )
        for method, records in methods.items():
            lowest = min((r.run.errors[-1] for r in records if r.function is function), default=0)
            if lowest < -FINAL_TARGET:
                yield (
                    f"On {function.task}, {method} found {(reference + lowest) * scale:.10g}, which"
                    " is lower than errors are measured from. Such a run reaches every target:"
                    " compare best_value instead, or state that value as the optimum."
                )
