import gzip
import math
import re
from pathlib import Path

import pytest

from rlyard.contract import InputError
from rlyard.families.tsp import generate
from rlyard.study.commands.init import init_study
from rlyard.study.params.blocks import family_params, read_params
from rlyard.study.params.check import check_outline, check_params, unchecked
from rlyard.study.params.overlap import refuse_overlap

PLACES = [(0, 0), (30, 5), (12, 44), (70, 61), (55, 9)]
MOVED = [*PLACES[:-1], (55, 19)]
REORDERED = [PLACES[0], *PLACES[:0:-1]]


def numbered(rows, form="{}"):
    return "".join(f"{n} {' '.join(map(form.format, row))}\n" for n, row in enumerate(rows, 1))


def geometry(places, form="{}"):
    if form != "matrix":
        return f"EDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n{numbered(places, form)}"
    rows = "\n".join(" ".join(str(round(math.dist(a, b))) for b in places) for a in places)
    keys = "EDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: FULL_MATRIX"
    return f"{keys}\nEDGE_WEIGHT_SECTION\n{rows}\n"


def tsp(places, form="{}"):
    return f"TYPE: TSP\nDIMENSION: 5\n{geometry(places, form)}EOF\n"


def vrp(places, form="{}", capacity=99, more=""):
    demands = numbered([(x,) for x, _ in places])
    head = f"TYPE: CVRP\nDIMENSION: 5\nCAPACITY: {capacity}\n{geometry(places, form)}"
    return f"{head}DEMAND_SECTION\n{demands}{more}DEPOT_SECTION\n1\n-1\nEOF\n"


def chain(multiplied):
    nodes = "".join(f"n{n} [label={'mul' if n == multiplied else 'add'}];" for n in range(40))
    return f"digraph {{ {nodes} {' -> '.join(f'n{n}' for n in range(40))} }}"


WINDOWS = "TIME_WINDOW_SECTION\n" + numbered([(0, 500)] * 5)
SOLOMON = (
    "day\nVEHICLE\nNUMBER CAPACITY\n25 99\nCUSTOMER\n"
    "CUST NO. XCOORD. YCOORD. DEMAND READY TIME DUE DATE SERVICE TIME\n"
) + "".join(f"{n} {x} {y} {x} 0 500 0\n" for n, (x, y) in enumerate(REORDERED))
GRAPH = "digraph { a [label=add]; b [label=mul]; c [label=add]; a -> b; a -> c }"
RENAMED = "digraph g { /* x */ z [label=ADD]; y [label=add]; x [label=mul]; y -> z; y -> x }"


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("overlap") / "study"
    init_study(folder, "smoke", ["tsp", "vrp", "hls", "graph"])
    return folder


@pytest.fixture
def with_files(study, tmp_path, monkeypatch):
    monkeypatch.chdir(study)

    def params_of(family, *files):
        params = {family: read_params()[family]}
        for split, (name, text) in zip(("train", "test"), files, strict=True):
            (folder := tmp_path / split).mkdir(exist_ok=True)
            pack = gzip.compress if name.endswith(".gz") else bytes
            (folder / name).write_bytes(pack(text.encode()))
            (folder / "readme").write_text("alike")
            params[family][f"{split}_folders"] = {"mine": str(folder)}
        return params

    return params_of


@pytest.mark.parametrize(
    ("family", "seen", "name", "same", "other"),
    [
        ("tsp", ("a.tsp.gz", tsp(PLACES)), "b.tsp", tsp(PLACES).replace("\n", "\r\n"), tsp(MOVED)),
        (
            "tsp",
            ("a.tsp", tsp(PLACES)),
            "b.TSP",
            "COMMENT: x\n" + tsp(REORDERED, " {:e}"),
            "broken",
        ),
        ("tsp", ("a.tsp", tsp(PLACES)), "b.tsp", tsp(REORDERED, "matrix"), tsp(MOVED, "matrix")),
        ("vrp", ("a.vrp", vrp(PLACES)), "b.vrp", vrp(REORDERED, "{:.2f}"), vrp(PLACES, "{}", 80)),
        ("vrp", ("a.vrp", vrp(PLACES)), "b.vrp", vrp(REORDERED, "matrix"), vrp(MOVED, "matrix")),
        ("vrp", ("a.txt", SOLOMON), "b.vrp", vrp(PLACES, more=WINDOWS), vrp(PLACES)),
        ("hls", ("a.dot", GRAPH), "b.gv", RENAMED, GRAPH.replace("a -> c", "b -> c")),
        ("hls", ("a.dot", chain(18)), "b.dot", chain(18), chain(19)),
        ("graph", ("a.csv.gz", "1,2.5\n3,4\n"), "b.csv", "1.0,  25e-1\r\n\r\n3,4", "1,2.5\n3,-4\n"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 6 else "",
)
def test_one_instance_cannot_both_train_and_test(with_files, family, seen, name, same, other):
    refuse_overlap(family_params(with_files(family, seen, (name, other)), family))
    both = rf"test/{re.escape(name)} is under train_folders too, as .*train/{re.escape(seen[0])}"
    with pytest.raises(InputError, match=both):
        refuse_overlap(family_params(with_files(family, seen, (name, same)), family))


def test_folders_are_parsed_again_only_after_a_change(with_files, monkeypatch):
    params = with_files("tsp", ("a.tsp", tsp(PLACES)), ("b.tsp", tsp(MOVED)))
    check_params(params)
    with monkeypatch.context() as patch:
        patch.setattr(generate, "identify_instances", lambda _: pytest.fail("parsed again"))
        assert not unchecked(check_params(params))
        Path(params["tsp"]["train_folders"]["mine"], "c.tsp").write_text(tsp(MOVED[::-1]))
        assert unchecked(check_outline(params))
    for _ in range(2):
        with pytest.raises(InputError, match=r"b\.tsp is under train_folders too, as .*c\.tsp"):
            check_params(params)
    params["tsp"]["train_folders"]["mine"] = "absent"
    refuse_overlap(family_params(params, "tsp"))
