"""Tables as spreadsheets save them."""

import csv
import gzip
import io
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rlyard.contract import InputError
from rlyard.families.tsp.files.reading import load_problem

POINTS = [[0.5, 1], [1200.25, -3], [7, 8.125]]
NAMES = ["Zürich", "New York", "C"]


def read(tmp_path, text, layout=None):
    (tmp_path / "a.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_problem(tmp_path / "a.csv", layout)


@pytest.mark.parametrize(
    "text",
    [
        "name,x,y\nZürich,0.5,1\nNew York,1200.25,-3\nC,7,8.125",
        "Name;X;Y\r\nZürich;0,5;1\r\nNew York;1.200,25;-3\r\nC;7;8,125\r\n".encode("cp1252"),
        "name\tx\ty\nZürich\t0.5\t1\nNew York\t1,200.25\t-3\nC\t7\t8.125\n".encode("utf-16"),
        'Stops,26,12\n,,\nCity,X (m),Y (m)\nZürich,0.5,1\n,,\nNew York,"1,200.25",-3\nC,7,8.125\n',
        "\ufeffsep=;\nname;x;y\nZürich;0,5;1\nNew York;1 200,25;\u22123\nC;7;8,125\n",
        "By x, and y\ny,note,x,name,\n1,,0.5,Zürich,\n-3,far,1200.25,New York,\n8.125,,7,C,\n",
        ",name,pop,x,y\n0,Zürich,4,0.5,1\n1,New York,4,1200.25,-3\n2,C,9,7,8.125\n",
        "Zürich, 0.5, 1\nNew York, 1200.25, -3\nC, 7, 8.125\n",
        "# my stops\nZürich     0.5  1\nNew York 1.20025e3 -3\n# last\nC  +7 8.125\n",
        "Tour, 2026\nStadt;Ost;Nord\nZürich;0,5;1\nNew York;1200,25;-3\nC;7;8,125\n",
        ",name,x,y\n,Zürich,0.5,1\n,New York,1200.25,\u22123\n,C,7,8.125\n,Total,1207.75,6.125\n",
        "name,x,y\nZürich,0.5,1\nName,X,Y\nNew York,1200.25,-3\n# name,x,y\nC,7,8.125\n",
        "name,x,y,demand\n,m,m\nZürich,0.5,1,1\nNew York,1200.25,-3,1\nC,7,8.125,1\nTotal,,,3\n",
        "name,x,y\nZürich,0.5,1\nNew York,1200.25,-3\nC,7,8.125\nMean,402.6,2\nSource: a survey\n",
        "Dimension: m\nzip code,name,x,y\n1,Zürich,0.5,1\n2,New York,1200.25,-3\n3,C,7,8.125\n",
        "name x (m) y (m) load\nZürich 0.5 1 5\nNew York 1200.25 -3 5\nC 7 8.125 5\n",
        gzip.compress("name,x,y\nZürich,0.5,1\nNew York,1200.25,-3\nC,7,8.125".encode(), mtime=0),
        "0.5|1|Zürich\n1200.25|-3|New York\n7|8.125|C\n",
        "name,x,y\nZürich,0.5,1\nname,x,y\nNew York,1200.25,-3\nC,7,8.125\n",
    ],
)
def test_named_cities(tmp_path, text):
    problem = read(tmp_path, text)
    assert (problem.ids, problem.instance.data.tolist()) == (NAMES, POINTS)


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("0.5,1\n1200.25,-3\n7,8.125\n", [1, 2, 3]),
        ("0,5;1\n1200,25;-3\n7;8,125\n", [1, 2, 3]),
        ("0,5 1\n1200,25 -3\n7 8,125\n", [1, 2, 3]),
        ("# x y\n0.5 1\n1200.25 -3\n7 8.125\n", [1, 2, 3]),
        ("3\n0.5 1\n1200.25 -3\n7 8.125\nEOF\n", [1, 2, 3]),
        ("x,y,demand\n0.5,1,4\n1200.25,-3,5\n7,8.125,6\n", [1, 2, 3]),
        ("11 0.5 1\n10 1200.25 -3\n12 7 8.125\n", [11, 10, 12]),
        ("0.5 1\n1200.25 -3\n# x y\n7 8.125\n", [1, 2, 3]),
        ("# x y positions\n#by tool v2\n1 0.5 1\n2 1200.25 -3\n3 7 8.125\n", [1, 2, 3]),
        ("# format: id x y\n1 0.5 1\n2 1200.25 -3\n3 7 8.125\n", [1, 2, 3]),
        (",0,1\n0,0.5,1\n1,1200.25,-3\n2,7,8.125\n", [0, 1, 2]),
        ('"x" "y"\n"1" 0.5 1\n"2" 1200.25 -3\n"3" 7 8.125\n', [1, 2, 3]),
        ("id,name,x,y\n9,A,0.5,1\n4,A,1200.25,-3\n0,B,7,8.125\n", [9, 4, 0]),
        ("id,x,y\n007,0.5,1\n7,1200.25,-3\n8,7,8.125\n", ["007", "7", "8"]),
        ("name,x,y\n#1,0.5,1\nNA,1200.25,-3\nNaN,7,8.125\n", ["#1", "NA", "NaN"]),
    ],
)
def test_ids_are_the_files_own_or_else_count_from_one(tmp_path, text, ids):
    problem = read(tmp_path, text)
    assert (problem.ids, problem.instance.data.tolist()) == (ids, POINTS)


@pytest.mark.parametrize(
    ("text", "layout"),
    [
        ("city,lat,lon\nA,52.520,13.405\nB,-33.869,151.209\n", None),
        ("Longitude (°);Latitude (°)\n13,405;52,520\n151,209;-33,869\n", None),
        ("stop_lat,stop_lng\n52.52°,13.405°\n-33.869°,151.209°\n", None),
        ("Latitude (Y),Longitude (X)\n52.52,13.405\n-33.869,151.209\n", None),
        ("city land lat lon pop\nBerlin DE 52.52 13.405 3\nSydney AU -33.869 151.209 5\n", None),
        ("52.52,13.405\n-33.869,151.209\n", "latlon"),
        ("x,y,lat,lon\n1,1,52.52,13.405\n2,2,-33.869,151.209\n", "latlon"),
    ],
)
def test_latitudes_and_longitudes(tmp_path, text, layout):
    instance = read(tmp_path, text, layout).instance
    assert instance.rule == "great_circle"
    assert instance.data.tolist() == [[52.52, 13.405], [-33.869, 151.209]]


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("0,2,3\n2,0,4\n3,4,0\n", [1, 2, 3]),
        (",X,Y,Z\nX,,2,3\nY,2,,4\nZ,3,4,\n", ["X", "Y", "Z"]),
        (",7,8,9\n7,-,2,3\n8,2,-,4\n9,3,4,-\n", [7, 8, 9]),
        (";A;B;C\nA;0;2;3\nB;2;0;4\nC;3;4;0\n", ["A", "B", "C"]),
    ],
)
def test_a_distance_matrix_is_not_taken_for_points(tmp_path, text, ids):
    problem = read(tmp_path, text)
    assert (problem.instance.rule, problem.ids) == ("EXPLICIT", ids)
    assert problem.instance.data.tolist() == [[0, 2, 3], [2, 0, 4], [3, 4, 0]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y\n", "no row holds two coordinates"),
        ("Dear reader,\nno cities here\n", "no row holds two coordinates"),
        ("x,y\n1,2\nNaN,4\n", "line 3: 'NaN' in column 1 is not a finite number"),
        ("x,y\nnan,nan\n1,2\n3,4\n", "line 2: 'nan' in column 1"),
        ("inf,inf\n1,2\n3,4\n", "line 1: 'inf' in column 1"),
        ("A,1,\nB,1,2\nC,3,4\n", "line 1: column 3 is empty or missing"),
        ("x,y\n1,2\n#N/A,#N/A\n", "line 3: '#N/A' in column 1"),
        ("x,y\n1,2\n1e999,4\n", "line 3: '1e999' in column 1 is not a finite number"),
        ("name,x,y\nA,1,2\nB,3", "line 3: column 3 is empty or missing"),
        ('name,x,y\nA,1,2\n"B,3,4\nC,5,6\n', "line 3: a quote is misplaced or never closed"),
        ("4\n1 2\n3 4\n", "line 1: announces 4 cities, but there are 2"),
        ("x,y\n1,5,2,5\n", "line 2: has 4 cells, not 2"),
        ("x;y\n1,5;2\n3.5;4\n", "has another decimal mark"),
        ("x;y\n1,234;20\n30;40\n", "line 2: '1,234' in column 1 could have decimals or thousands"),
        ("1.5,2,3\n4,5,6\n", "has 3 columns of numbers, so the coordinates are unclear"),
        ("10,20,5\n30,45,6\n55,10,7\n60,70,1\n", "the coordinates are unclear"),
        ("Node ID x y demand\n1 10 20 5\n2 30 40 5\n", "the coordinates are unclear"),
        ("Stores (lat, lon)\nA,52.5,13.4\n", "line 1: mentions latitudes but is no header"),
        ("A,?,?\nB,3,4\nC,5,6\n", "line 1: '?' in column 2"),
        ("name,lat,lon\nA,52.5 E,13.4 N\n", "line 2: '52.5 E' in column 2 is no latitude"),
        ("lat,lon,size\n52,13,S\n33,151,S\n", "column 3 could hold hemispheres"),
        ("x,y,z\n1,2,3\n", "only two dimensions"),
        ("x,y,lat,lon\n1,2,3,4\n", "has both x, y and lat, lon"),
        ("lat_a,lon_a,lat_b,lon_b\n1,2,3,4\n", "'lat_a' and 'lat_b' could each be lat"),
        ("lat,lon\n1,2\n151.2,-33.9\n", "line 3: 151.2 is no latitude"),
        ("0,1,2,3\n1,0,4,5\n2,4,0,6\n3,5,,0\n", "line 4: column 3 is empty or missing; write inf"),
    ],
)
def test_a_bad_or_ambiguous_table_is_refused_with_its_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=rf"a\.csv.*{re.escape(message)}"):
        read(tmp_path, text)


@pytest.mark.parametrize("size", [2, 3, 4, 5])
@pytest.mark.parametrize("named", [False, True])
def test_with_the_matrix_layout_the_diagonal_may_be_anything(tmp_path, size, named):
    matrix = np.add.outer(np.arange(size), np.arange(size))
    rows = [[f"c{k}"] * named + [str(value) for value in row] for k, row in enumerate(matrix + 1)]
    problem = read(tmp_path, "\n".join(map(",".join, rows)), "matrix")
    assert np.array_equal(problem.instance.data, (matrix + 1) * (1 - np.eye(size)))


def test_what_was_assumed_is_said(tmp_path):
    assert read(tmp_path, "x,y\n1,2\n").notes == ()
    assert read(
        tmp_path, "name\tx\ty\n# 1\t0\t0\nA\t1,200\t3,400\nTotal\t9,000\t9,000\n"
    ).notes == (
        "Line 2 was skipped as a comment or title.",
        "Numbers such as 1,200 were read as decimals.",
        "Line 4 was read as a city: it is no total of the rest.",
    )
    assert read(tmp_path, "My stops\nA,1,2\n").notes == (
        "Everything above line 2 was skipped as a title.",
        "No header names the coordinates: columns 2 and 3 are x, y.",
    )


@given(
    st.lists(
        st.from_regex(r'[A-Zé][a-z ,;"#=]{0,8}[a-z]', fullmatch=True), min_size=1, unique=True
    ),
    st.sampled_from([(",", "."), (";", ","), ("\t", ","), ("\t", "."), (",", ",")]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.integers(-9, 9),
)
def test_whatever_a_csv_writer_saves_reads_back(tmp_path, names, marks, encoding, quoting, power):
    points = np.random.default_rng(len(names)).normal(size=(len(names), 2)) * 10.0**power
    text = io.StringIO()
    writer = csv.writer(text, delimiter=marks[0], quoting=quoting)
    writer.writerow(["name", "x", "y"])
    for name, point in zip(names, points.tolist(), strict=True):
        writer.writerow([name, *(repr(value).replace(".", marks[1]) for value in point)])
    problem = read(tmp_path, text.getvalue().encode(encoding))
    assert (problem.ids, problem.instance.data.tolist()) == (names, points.tolist())
