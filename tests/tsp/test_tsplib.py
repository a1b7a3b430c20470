import csv
import gzip
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rlyard.contract import InputError
from rlyard.families.tsp.files.folders import read_tsplib_folder
from rlyard.families.tsp.files.tsplib import read_tour, read_tsplib
from rlyard.families.tsp.problem.cases import TourCase, save_cases
from rlyard.families.tsp.problem.checker import tour_length
from rlyard.families.tsp.scoring import score
from rlyard.families.tsp.search.space import distance_matrix
from rlyard.families.tsp.settings import EvaluationSettings
from rlyard.study.work.jobs import ScoringJob, StageJob

KITE = """NAME : kite
COMMENT : Zürich
TYPE : TSP
DIMENSION : 4
EDGE_WEIGHT_TYPE : EUC_2D
NODE_COORD_SECTION
1 0 0
2 3.0e+01 40
3 0 100
4 -30 40.5
EOF
"""
MATRIX = """TYPE: TSP
DIMENSION: {size}
EDGE_WEIGHT_TYPE: EXPLICIT
EDGE_WEIGHT_FORMAT: {layout}
EDGE_WEIGHT_SECTION
{weights}
EOF
"""
LAYOUTS = ["FULL_MATRIX"] + [
    f"{side}{diagonal}_{way}"
    for side in ("UPPER", "LOWER")
    for diagonal in ("", "_DIAG")
    for way in ("ROW", "COL")
]


def read(tmp_path, text):
    (tmp_path / "a.tsp").write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_tsplib(tmp_path / "a.tsp")


@pytest.mark.parametrize(
    ("name", "length"), [("pcb442", 221440), ("gr666", 423710), ("att532", 309636)]
)
def test_the_manuals_check_values(tsplib, name, length):
    instance = read_tsplib(tsplib / f"{name}.tsp").instance
    tour = np.arange(len(instance))
    assert tour_length(instance, tour) == length
    assert distance_matrix(instance)[tour, np.roll(tour, -1)].sum() == length


def test_every_published_tour_has_its_published_length(tsplib):
    with (tsplib / "optima.csv").open() as file:
        optima = {row["name"]: int(row["optimum"]) for row in csv.DictReader(file)}
    tours = sorted(tsplib.glob("*.opt.tour"))
    assert tours
    for path in tours:
        name = path.name.removesuffix(".opt.tour")
        problem = read_tsplib(tsplib / f"{name}.tsp")
        assert tour_length(problem.instance, read_tour(path, problem.ids)) == optima[name]


@pytest.mark.parametrize(("rule", "length"), [("EUC_2D", 234), ("CEIL_2D", 236), ("ATT", 76)])
def test_each_rule_rounds_its_own_way(tmp_path, rule, length):
    assert (
        tour_length(read(tmp_path, KITE.replace("EUC_2D", rule)).instance, np.arange(4)) == length
    )


@given(st.sampled_from(LAYOUTS), st.integers(1, 7), st.integers(1, 9))
def test_every_matrix_layout(tmp_path, layout, size, per_line):
    upper = np.triu(np.random.default_rng(size).integers(1, 99, (size, size)), 1)
    matrix = upper + upper.T
    cells = [(a, b) if "COL" not in layout else (b, a) for a in range(size) for b in range(size)]
    words = [
        str(matrix[row, column])
        for row, column in cells
        if layout == "FULL_MATRIX"
        or (row == column and "DIAG" in layout)
        or (row != column and (row < column) == ("UPPER" in layout))
    ]
    weights = "\n".join(
        " ".join(words[at : at + per_line]) for at in range(0, len(words), per_line)
    )
    problem = read(tmp_path, MATRIX.format(size=size, layout=layout, weights=weights))
    assert np.array_equal(problem.instance.data, matrix)


@pytest.mark.parametrize(
    "saved",
    [
        KITE.replace("\n", "\r\n").encode("utf-8-sig"),
        KITE.replace("\n", "\r").encode("cp1252"),
        KITE.encode("utf-16"),
        KITE.lower().replace(" : ", ":").replace("\n", " \n\n"),
        KITE.replace(" ", "\t").replace("EOF\n", ""),
        KITE.replace("\n1 ", "\n  0001 ").replace("SECTION", "SECTION:").rstrip(),
    ],
)
def test_files_as_people_save_them(tmp_path, saved):
    problem = read(tmp_path, saved)
    assert problem.ids == [1, 2, 3, 4]
    assert problem.instance.data.tolist() == [[0, 0], [30, 40], [0, 100], [-30, 40.5]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        (b"\x00\x01\x02\xff" * 20, "is not text"),
        (KITE.replace(": 4", ": 5"), "DIMENSION is 5, but NODE_COORD_SECTION lists 4"),
        (KITE.replace(": 4", ": 3"), "DIMENSION is 3, but NODE_COORD_SECTION lists 4"),
        (KITE.replace(": 4", ": 99999999999"), "truncated or DIMENSION is wrong"),
        (KITE.replace(": 4", ": four"), "DIMENSION is 'FOUR'"),
        (KITE[: KITE.index(" 40.5")], "line 10: expected an id and two coordinates"),
        (KITE[: KITE.index("0.5")], "may be truncated"),
        (KITE[: KITE.index("NODE")], "there is no NODE_COORD_SECTION"),
        (KITE.replace("100", "NaN"), "line 9: NaN is not a finite number"),
        (KITE.replace("100", "1oo"), "line 9: '1oo' is not a number"),
        (KITE.replace("\n3 ", "\n2 "), "line 9: city 2 is listed twice"),
        (KITE.replace("DIMENSION", "DIMENSON"), "DIMENSION is missing"),
        ("CAPACITY : 9\n" + KITE, "CAPACITY is not supported"),
        (KITE + KITE, "more after EOF"),
        (KITE.replace(": TSP", ": ATSP"), "TYPE ATSP (asymmetric TSP) is not supported"),
        (KITE.replace(": TSP", ": CVRP"), "TYPE CVRP"),
        (KITE.replace("EUC_2D", "EUC_3D"), "EDGE_WEIGHT_TYPE EUC_3D is not supported"),
        (KITE.replace("EOF", "FIXED_EDGES_SECTION\n1 3\n-1\nEOF"), "FIXED_EDGES_SECTION"),
        (KITE.replace("EOF", "EDGE_DATA_SECTION\n1 3\n-1\nEOF"), "EDGE_DATA_SECTION is not"),
        (MATRIX.format(size=2, layout="FULL_MATRIX", weights="0 1 2 0"), "asymmetric matrix"),
        (
            MATRIX.format(size=3, layout="UPPER_ROW", weights="1 2"),
            "needs 3 weights, but there are 2",
        ),
        (MATRIX.format(size=3, layout="DIAGONAL", weights="1"), "FORMAT DIAGONAL is unknown"),
        (MATRIX.format(size=10**6, layout="UPPER_ROW", weights="1"), "a matrix may have 5000"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=rf"a\.tsp.*{re.escape(message)}"):
        read(tmp_path, text)


def test_a_folder_finds_optima_in_all_three_places(tmp_path):
    for name in ("listed", "Solved", "toured", "unknown", "=1+1"):
        (tmp_path / f"{name}.tsp").write_text(KITE)
    (tmp_path / "packed.tsp.gz").write_bytes(gzip.compress(KITE.encode()))
    (tmp_path / "other.tsp").write_text(KITE.replace(": TSP", ": ATSP"))
    (tmp_path / "optima.csv").write_text("Our optima\r\n\r\nName;Optimum\r\nlisted;230,5\r\n")
    (tmp_path / "solutions").write_text("solved : 231\npacked : 232 (CEIL_2D)\nunknown : 7,542\n")
    (tmp_path / "toured.opt.tour").write_text("TYPE : TOUR\nTOUR_SECTION\n1 2\n3 4\n-1\n")

    cases, notes = read_tsplib_folder(tmp_path, StageJob(name="mine", out=tmp_path))
    expected = {"listed": 230.5, "Solved": 231, "packed": 232, "toured": 234, "unknown": None}
    assert {case.instance.name: case.reference for case in cases} == expected | {"'=1+1": None}
    assert notes == [
        "other.tsp: TYPE ATSP (asymmetric TSP) is not supported, only the symmetric TSP"
    ]


def test_a_folder_with_nothing_usable_is_an_error(tmp_path):
    with pytest.raises(InputError, match=r"holds no usable \.tsp file"):
        read_tsplib_folder(tmp_path, StageJob(name="mine", out=tmp_path))


def test_an_optimum_that_a_tour_beats_is_an_error(tmp_path):
    save_cases(tmp_path, [TourCase("mine", read(tmp_path, KITE).instance, 300, "given")])
    data, evaluation = {"mine": tmp_path}, EvaluationSettings()
    job = ScoringJob(name="any", out=tmp_path, seed=0, data=data, evaluation=evaluation)
    with pytest.raises(InputError, match="gives 300 as the optimum of a, but there is a tour"):
        score(lambda problems: [np.arange(4)], job)


def test_a_corrupt_archive_is_named(tmp_path):
    packed = gzip.compress(KITE.encode())
    (tmp_path / "a.tsp.gz").write_bytes(packed[:12] + bytes(20) + packed[32:])
    with pytest.raises(InputError, match=r"a\.tsp\.gz"):
        read_tsplib(tmp_path / "a.tsp.gz")
