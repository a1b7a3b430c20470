"""Random small problems, and their optima by exhaustive search."""

from itertools import product

from hypothesis import strategies as st

from rlyard.families.hls.problem.design import Design, with_deadline, with_units
from rlyard.families.hls.problem.graph import build_graph
from rlyard.families.hls.problem.library import Library, UnitClass

areas = st.sampled_from([1, 1, 2.5, 0.1, 0])
unit_classes = st.builds(
    UnitClass, delay=st.integers(1, 3), area=areas, pipelined=st.booleans()
) | st.builds(UnitClass, delay=st.integers(1, 3), area=areas, ii=st.integers(1, 4))
any_classes = unit_classes | unit_classes | st.builds(UnitClass, delay=st.just(0), area=areas)


def held_for(unit):
    return min(unit.delay, 1) if unit.pipelined else unit.ii or unit.delay


@st.composite
def designs(draw, most=6, kinds=unit_classes):
    classes = dict(zip("abc", draw(st.lists(kinds, min_size=1, max_size=3)), strict=False))
    labels = draw(st.lists(st.sampled_from(list(classes)), min_size=1, max_size=most))
    ends = st.integers(0, len(labels) - 1)
    pairs = draw(st.lists(st.tuples(ends, ends), max_size=2 * len(labels)))
    graph = build_graph("g", dict(enumerate(labels)), [sorted(p) for p in pairs if p[0] != p[1]])
    return Design(graph, Library(classes))


@st.composite
def timed(draw, most=6, kinds=unit_classes):
    design = draw(designs(most, kinds))
    return with_deadline(design, design.critical_path + draw(st.integers(0, 3)))


@st.composite
def limited(draw, most=6, kinds=unit_classes):
    design = draw(designs(most, kinds))
    return with_units(design, {name: draw(st.integers(1, 2)) for name in design.classes})


def fits(design, units, deadline):
    """Tries every start of every operation."""
    graph, classes = design.graph, [design.library.classes[label] for label in design.graph.labels]

    def extend(starts, held):
        i = len(starts)
        if i == len(graph):
            return True
        ready = max([starts[a] + classes[a].delay for a, b in graph.edges if b == i], default=0)
        for start in range(ready, deadline - classes[i].delay + 1):
            cycles = range(start, start + held_for(classes[i]))
            wanted = [(graph.labels[i], cycle) for cycle in cycles]
            has_room = all(held.count(slot) < units[slot[0]] for slot in wanted)
            if has_room and extend([*starts, start], held + wanted):
                return True
        return False

    return extend([], [])


def optimum(problem):
    design = problem.design
    if hasattr(problem, "units"):
        units = dict(zip(design.classes, problem.units, strict=True))
        return next(latency for latency in range(99) if fits(design, units, latency))
    counts = product(*(range(design.graph.labels.count(name) + 1) for name in design.classes))
    return next(
        design.area(units)
        for units in sorted(counts, key=design.area)
        if fits(design, dict(zip(design.classes, units, strict=True)), problem.deadline)
    )
